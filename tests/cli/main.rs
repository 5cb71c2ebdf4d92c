//! The `glesium` command, run as a user runs it.

mod calls;
mod csv;
mod devices;
mod edges;
mod images;
mod kernels;
mod limits;
mod linear;
mod matmul;
mod npy;
mod output;
mod streams;
mod support;
