//! Operations: each a pure function from shapes and capabilities to a plan, and its CPU form.

mod activation;
#[cfg(feature = "bench")]
pub(crate) mod baseline;
pub(crate) mod copy;
pub(crate) mod extent;
pub(crate) mod matmul;
pub(crate) mod remap;

pub use activation::Activation;
