//! The functions of `include/glesium.h`, which is generated from these files.
//!
//! The safety contract of every function is the header's: a pointer is null, or valid for the
//! stated count or up to its terminator, and nothing else writes there during the call.

mod arguments;
mod convolution;
mod device;
mod export;
mod host_texture;
mod image;
mod kernel;
mod library;
mod linear;
mod model;
mod operations;
mod operators;
mod recording;
mod report;
mod shared_image;
mod stream;
mod task;
mod tensor;
mod types;
