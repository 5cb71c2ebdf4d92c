//! `glesium bench conv` and `glesium bench layers`.

use std::fmt;

use clap::value_parser;
use glesium::bench::chain::{ChainReport, ChainedLayer, chain};
use glesium::bench::layers::{ConvCase, ConvReport, conv};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::globals::Globals;

#[derive(clap::Args)]
pub struct Args {
    /// The side of the image.
    #[arg(long, default_value_t = 56, value_parser = value_parser!(u16).range(1..))]
    size: u16,
    /// The channels of the input, and of the result.
    #[arg(long, default_value_t = 128, value_parser = value_parser!(u16).range(1..))]
    channels: u16,
    /// The side of the window.
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    kernel: u16,
    /// Time only the layer.
    #[arg(long)]
    no_baselines: bool,
    /// Timings for each median. Slow cases stop after half a minute.
    #[arg(long, default_value_t = 15, value_parser = value_parser!(u16).range(1..))]
    rounds: u16,
}

impl Args {
    pub fn run(self, globals: &Globals) -> Outcome {
        let Self { size, channels, kernel, no_baselines, rounds } = self;
        let [size, channels, kernel, rounds] = [size, channels, kernel, rounds].map(usize::from);
        let case = ConvCase { size, channels, kernel, baseline: !no_baselines, rounds };
        let report = Conv(conv(&globals.open_device()?, &case)?);
        globals.print(&report)?;
        if report.0.within_bound {
            return Ok(());
        }
        Err(Failure::Other("the layer's error is past its bound; run `glesium selftest` and report its output".into()))
    }
}

pub fn run_chain(globals: &Globals, rounds: usize) -> Outcome {
    let report = Chain(chain(&globals.open_device()?, rounds)?);
    globals.print(&report)?;
    // The second layer carries on what the first is off.
    if report.0.layers.iter().all(|layer| layer.steps_off <= 4.0) {
        return Ok(());
    }
    Err(Failure::Other("a layer differs from the CPU device's; run `glesium selftest` and report its output".into()))
}

#[derive(Serialize)]
struct Chain(ChainReport);

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "renderer:  {}", self.0.device.renderer)?;
        self.0.layers.iter().try_for_each(|ChainedLayer { name, ms, hand_written_ms, ratio, .. }| {
            write!(f, "\n{name}: {ms:.4} ms, {ratio:.2} times a hand-written shader's {hand_written_ms:.4}")
        })
    }
}

#[derive(Serialize)]
struct Conv(ConvReport);

impl fmt::Display for Conv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(report @ ConvReport { size, channels, kernel, .. }) = self;
        writeln!(f, "renderer:          {}", report.device.renderer)?;
        writeln!(f, "layer:             {kernel} x {kernel} on {size} x {size} x {channels}, to {channels} channels")?;
        writeln!(f, "without transfers: {:.3} ms, {:.1} GFLOP/s", report.resident_ms, report.gflops)?;
        writeln!(f, "with transfers:    {:.3} ms", report.end_to_end_ms)?;
        writeln!(f, "Tensor::conv2d:    {:.3} ms", report.method_ms)?;
        write!(f, "error:             {:.1e} against f64 on the CPU", report.error)?;
        report.matmul.as_ref().map_or(Ok(()), |product| {
            let (size, gflops, ratio) = (product.size, product.gflops, product.ratio);
            write!(f, "\nmatmul:            {gflops:.1} GFLOP/s at {size}, of which the layer reaches {ratio:.2}")
        })
    }
}
