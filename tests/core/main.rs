//! Devices, tensors, products and layers, on headless EGL under every profile, and on the CPU device.

mod codecs;
mod devices;
mod errors;
mod large;
mod linear;
mod matmul;
mod oracle;
mod setups;
mod shaders;
mod tensors;
#[cfg(feature = "tuning-cache")]
mod tuning;
