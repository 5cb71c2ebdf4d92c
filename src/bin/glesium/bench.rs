//! `glesium bench`.

use crate::failure::{Failure, Outcome};
use crate::globals::Globals;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _globals: &Globals) -> Outcome {
        Err(Failure::Other("this build has no benchmarks".into()))
    }
}
