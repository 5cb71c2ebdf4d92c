//! `glesium bench fft`.

use std::fmt;

use glesium::bench::fourier::{FourierReport, fourier};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::globals::Globals;

#[derive(clap::Args)]
pub struct Args {
    /// Points in each transform.
    #[arg(long, default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    size: u32,
    /// Transforms in the batch.
    #[arg(long, default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    batch: u32,
    /// Timings for each median.
    #[arg(long, default_value_t = 41, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

#[derive(Serialize)]
struct Report(FourierReport);

impl Args {
    pub fn run(self, globals: &Globals) -> Outcome {
        let report =
            Report(fourier(&globals.open_device()?, [self.batch as usize, self.size as usize], self.rounds.into())?);
        globals.print(&report)?;
        if report.0.within_bound {
            return Ok(());
        }
        Err(Failure::Other(
            "the transform's error is past its bound; run `glesium selftest` and report its output".into(),
        ))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FourierReport { renderer, copy_ms, recorded_ms, call_ms, error, .. } = &self.0;
        writeln!(f, "renderer:   {renderer}\na copy:     {copy_ms:.3} ms")?;
        writeln!(f, "recorded:   {recorded_ms:.3} ms, or {:.1} copies", recorded_ms / copy_ms)?;
        write!(f, "plain call: {call_ms:.3} ms, or {:.1} copies\nerror:      {error:.1e}", call_ms / copy_ms)
    }
}
