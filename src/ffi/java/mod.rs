//! The native methods of `org.glesium.Native`. A [`Handle`](super::bridge::handles::Handle) is a
//! Java `long`.

mod arguments;
mod convolution;
mod device;
#[cfg(feature = "replay")]
mod export;
mod host_data;
mod host_texture;
#[cfg(feature = "kernel")]
mod kernel;
mod library;
mod linear;
#[cfg(feature = "tflite")]
mod model;
mod operations;
#[cfg(any(feature = "kernel", feature = "replay"))]
mod signature;
mod tensor;
mod yuv;
