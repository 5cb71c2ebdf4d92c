//! What `glesium bench` measures. This is not part of the stable API.

mod baseline;
mod matmul;
mod startup;
mod timing;

pub use matmul::{Baseline, Case, MatmulReport, matmul};
pub use startup::{StartupReport, startup};
