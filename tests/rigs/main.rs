//! The crate on drivers that compute, fail and stall as low-end ones do. They need only Mesa.
#![allow(unsafe_code, reason = "these tests stand in for a GL driver")]

mod arithmetic;
mod context;
mod data;
mod dialect;
#[path = "dialect/tests.rs"]
mod dialect_tests;
mod driver;
#[cfg(all(feature = "kernel", feature = "replay"))]
mod exports;
mod faults;
mod images;
#[cfg(feature = "kernel")]
mod kernels;
mod product;
mod quirks;
mod resources;
mod small_product;
