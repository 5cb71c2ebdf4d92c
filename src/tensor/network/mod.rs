//! Convolutions, and the layers of a model.

mod convolution;
pub(crate) mod layers;
mod narrow;
mod options;
pub(crate) mod resize;
#[cfg(test)]
mod tests;

pub use options::{ConvOptions, Padding};
