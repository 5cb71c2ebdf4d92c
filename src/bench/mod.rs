//! What `glesium bench` measures. This is not part of the stable API.

mod baseline;
#[cfg(feature = "kernel")]
mod elementwise;
mod matmul;
mod startup;
mod timing;

#[cfg(feature = "kernel")]
pub use elementwise::{ElementwiseReport, elementwise};
pub use matmul::{Baseline, Case, MatmulReport, matmul};
pub use startup::{StartupReport, startup};
