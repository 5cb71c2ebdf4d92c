//! `glesium bench images`.

use std::fmt;

use glesium::bench::images::{ImageJob, ImagesReport, images};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::globals::Globals;

/// The most that any of the jobs is documented to be off by.
const MOST_LEVELS: f32 = 3.0;

#[derive(Serialize)]
struct Report(ImagesReport);

pub fn run(globals: &Globals, rounds: usize) -> Outcome {
    let report = Report(images(&globals.open_device()?, rounds)?);
    globals.print(&report)?;
    if report.0.jobs.iter().all(|job| job.levels_off <= MOST_LEVELS) {
        return Ok(());
    }
    Err(Failure::Other("an image is past its bound; run `glesium selftest` and report its output".into()))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, 1280x720 RGBA\n{:16}draws       ms  by hand  ratio  levels off", self.0.device.renderer, "")?;
        for ImageJob { name, draws, ms, hand_written_ms, ratio, levels_off } in &self.0.jobs {
            write!(f, "\n{name:16}{draws:5}{ms:9.3}{hand_written_ms:9.3}{ratio:7.2}{levels_off:12.0}")?;
        }
        Ok(())
    }
}
