//! The native methods of `org.glesium.Native`. A [`Handle`](super::bridge::handles::Handle) is a
//! Java `long`.

mod arguments;
mod device;
mod export;
mod host_data;
mod host_texture;
mod kernel;
mod library;
mod linear;
mod operators;
mod tensor;
