//! Convolutions, and the layers of a model.

mod convolution;
pub(crate) mod layers;
mod narrow;
mod normalize;
mod options;
mod pool;
pub(crate) mod resize;
#[cfg(test)]
mod tests;
mod transposed;

pub use options::{ConvOptions, Padding};
