//! `glesium selftest`.

use crate::failure::{Failure, Outcome};
use crate::globals::Globals;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, globals: &Globals) -> Outcome {
        let report = globals.open_device()?.self_test();
        globals.print(&report)?;
        if report.passed() {
            return Ok(());
        }
        Err(Failure::Other(
            "the self-test failed, so do not trust results from this device with these settings; \
             the report names the checks"
                .into(),
        ))
    }
}
