//! The speed and memory targets, each a ratio within one run.

use std::fmt;

use glesium::bench::{self, Case, MatmulReport};
use glesium::{Profile, Storage};
use serde::Serialize;

use super::{KERNEL_ROUNDS, ROUNDS, check_error};
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;

const FULL: [usize; 3] = [2048; 3];
/// Products of a millisecond or less vary more, and cost little to repeat.
const BRIEF_ROUNDS: usize = 41;

#[derive(Serialize)]
struct Row {
    case: String,
    ms: f64,
    ratio: f64,
    of: &'static str,
    target: f64,
    at_most: bool,
    met: bool,
}

#[derive(Serialize)]
pub struct Table {
    renderer: String,
    rows: Vec<Row>,
}

impl Table {
    fn at_least(&mut self, case: &str, ms: f64, ratio: f64, of: &'static str, target: f64) {
        self.rows.push(Row { case: case.to_owned(), ms, ratio, of, target, at_most: false, met: ratio >= target });
    }

    fn at_most(&mut self, case: &str, ms: f64, ratio: f64, of: &'static str, target: f64) {
        self.rows.push(Row { case: case.to_owned(), ms, ratio, of, target, at_most: true, met: ratio <= target });
    }

    fn against(&mut self, case: &str, report: &MatmulReport, name: &'static str, target: f64) -> Outcome {
        let baseline = report.baselines.iter().find(|baseline| baseline.name == name);
        let missing =
            || Failure::Other(format!("this device cannot run the {name} baseline; use `glesium bench matmul`"));
        self.at_least(case, report.resident_ms, baseline.ok_or_else(missing)?.speedup, name, target);
        Ok(())
    }
}

pub fn measure(globals: &Globals) -> Outcome<Table> {
    let run = |profile, storage: Option<Storage>, sizes: [usize; 3], layer, baselines| {
        let builder = globals.device_builder().profile(profile);
        let device = storage.into_iter().fold(builder, |builder, storage| builder.storage(storage)).build()?;
        let rounds = if sizes.iter().all(|&side| side >= 512) { ROUNDS.into() } else { BRIEF_ROUNDS };
        let report = bench::matmul(&device, &Case { sizes, layer, baselines, rounds })?;
        check_error(&report).map(|()| report)
    };
    let native = |sizes, baselines| run(Profile::Native, None, sizes, false, baselines);
    let mut table = Table { renderer: globals.open_device()?.info().renderer.clone(), rows: Vec::new() };
    for profile in [Profile::Native, Profile::Es2Float, Profile::Es2Rgba8] {
        let report = bench::elementwise(&globals.device_builder().profile(profile).build()?, 1 << 24, KERNEL_ROUNDS)?;
        let case = format!("elementwise kernel, `{profile}`");
        table.at_most(&case, report.kernel_ms, report.ratio, "a hand-written shader", 1.15);
    }
    let draws = bench::recording(&globals.open_device()?, KERNEL_ROUNDS)?;
    table.at_most("a recording's draw, on the host", draws.recorded_us / 1e3, draws.ratio, "the bare GL calls", 2.0);
    if table.renderer.contains("llvmpipe") {
        table.against("512²", &native([512; 3], true)?, "textbook", 5.0)?;
        table.against("1024²", &native([1024; 3], true)?, "packed", 1.1)?;
        return Ok(table);
    }

    let best = native(FULL, true)?;
    for (name, target) in [("textbook", 15.0), ("packed", 3.3), ("ceiling", 0.65)] {
        table.against("2048²", &best, name, target)?;
    }
    let extra = (best.end_to_end_ms - best.resident_ms) / best.transfer_ms;
    table.at_most("2048², host to host", best.end_to_end_ms, extra, "the bare transfers, beyond resident", 1.3);
    let mut memory = best.memory_in_matrices;
    for (case, layer, target) in [("`es2-float`", false, 0.95), ("`es2-float`, `Linear`", true, 1.5)] {
        let report = run(Profile::Es2Float, None, FULL, layer, true)?;
        table.against(case, &report, "packed", target)?;
        memory = memory.max(report.memory_in_matrices);
    }
    for (storage, target) in [(Storage::Rgba8, 1.9), (Storage::Fixed16, 4.0), (Storage::Unorm8, 8.0)] {
        let report = run(Profile::Es2Rgba8, Some(storage), FULL, false, true)?;
        table.against(&format!("`es2-rgba8`, {storage}"), &report, "textbook-rgba8", target)?;
        memory = memory.max(report.memory_in_matrices);
    }
    // The baselines that need float targets ran on the native device.
    let packed_ms = best.baselines.iter().find(|baseline| baseline.name == "packed").map_or(0.0, |packed| packed.ms);
    for (profile, storage, target) in [(Profile::Es3Minimum, None, 1.8), (Profile::Es2Half, Some(Storage::Half), 1.6)] {
        let report = run(profile, storage, FULL, false, false)?;
        table.at_least(&format!("`{profile}`"), report.resident_ms, packed_ms / report.resident_ms, "packed", target);
        memory = memory.max(report.memory_in_matrices);
    }
    let sampled = run(Profile::Es2FloatSampled, None, FULL, false, true)?;
    table.against("`es2-float-sampled`", &sampled, "textbook-rgba8", 4.8)?;
    memory = memory.max(sampled.memory_in_matrices);
    table.at_most("peak memory of those", best.resident_ms, memory, "one matrix", 6.0);
    for sizes @ [m, k, n] in [[2047; 3], [2048, 64, 2048], [64, 2048, 2048]] {
        let report = native(sizes, false)?;
        table.at_least(
            &format!("{m}×{k}×{n}"),
            report.resident_ms,
            report.gflops / best.gflops,
            "the GFLOP/s of 2048²",
            0.5,
        );
    }
    table.against("2048² × one vector", &native([2048, 2048, 1], true)?, "packed", 2.0)?;
    Ok(table)
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n| case | ms | measured | target | |\n|---|---|---|---|---|", self.renderer)?;
        for Row { case, ms, ratio, of, target, at_most, met } in &self.rows {
            let (relation, verdict) = (if *at_most { "≤" } else { "≥" }, if *met { "met" } else { "**missed**" });
            write!(f, "\n| {case} | {ms:.2} | {ratio:.2}× {of} | {relation} {target} | {verdict} |")?;
        }
        Ok(())
    }
}
