//! `glesium bench board`.

use std::fmt;

use glesium::bench::board::{BoardJob, BoardReport, Timing, board};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::globals::Globals;

pub fn run(globals: &Globals) -> Outcome {
    let report = Board(board(&globals.open_device()?)?);
    globals.print(&report)?;
    match report.0.jobs.iter().find(|job| !job.agrees) {
        Some(BoardJob { name, difference, .. }) => Err(Failure::Other(format!(
            "the GPU's {name} differs from the CPU's by {difference:.1e}; run `glesium selftest` and report its output"
        ))),
        None => Ok(()),
    }
}

#[derive(Serialize)]
struct Board(BoardReport);

fn cell(Timing { ms, free, .. }: Timing) -> String {
    format!("{ms:.2} ms, {:.0}% free", 100.0 * free)
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(BoardReport { glesium_version, target, device, costs, jobs, skipped, seconds }) = self;
        writeln!(f, "glesium {glesium_version} on {target}\n{device}\n\n{costs}\n")?;
        writeln!(f, "{:<38}{:>22}{:>22}{:>22}  faster", "job", "GPU", "with transfers", "CPU device")?;
        for BoardJob { name, description, gpu, gpu_with_transfers, cpu, .. } in jobs {
            let verdict = match (cpu.ms / gpu.ms, cpu.ms / gpu_with_transfers.ms) {
                (_, gain) if gain >= 1.0 => format!("the GPU, by {gain:.1}"),
                (gain, _) if gain >= 1.0 => format!("the GPU, by {gain:.1} with no transfers"),
                (gain, _) => format!("the CPU, by {:.1}", gain.recip()),
            };
            let [gpu, with_transfers, cpu] = [*gpu, *gpu_with_transfers, *cpu].map(cell);
            writeln!(f, "{:<38}{gpu:>22}{with_transfers:>22}{cpu:>22}  {verdict}", format!("{name}: {description}"))?;
        }
        skipped.iter().try_for_each(|name| writeln!(f, "{name}: left out, for lack of time"))?;
        writeln!(f, "\n\"Free\" is the share of one core that the process left idle meanwhile.")?;
        writeln!(
            f,
            "The CPU device uses one thread and f32; a library with 8-bit SIMD kernels can be several times faster."
        )?;
        write!(f, "This took {seconds:.0} s.")
    }
}
