//! NumPy's vocabulary against plain Rust, on the CPU device and under every profile.

mod compute;
mod fourier;
mod host;
mod layers;
mod make;
mod mistakes;
mod order;
#[path = "../streams/sample.rs"]
#[allow(dead_code)]
mod sample;
#[path = "../core/setups.rs"]
#[allow(dead_code)]
mod setups;
mod shape;
