//! One module a command, each with its `Args` and their `run`.

mod fft;
mod image;
mod info;
mod kernel_io;
mod linear;
mod matmul;
mod model;
mod replay;
mod run;
mod selftest;
mod shaders;
mod soak;
mod stream;
mod tune;

use crate::bench;
use crate::failure::Outcome;
use crate::globals::Globals;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the adapters, what the device can do, and what was chosen
    Info(info::Args),
    /// Run known-answer checks of every operation
    Selftest(selftest::Args),
    /// Multiply matrices: alpha·op(A)·op(B) + beta·C
    Matmul(matmul::Args),
    /// Apply a dense layer: activation(A·x + bias)
    Linear(linear::Args),
    /// Run a kernel written in GLSL, and perhaps export it
    Run(run::Args),
    /// Run an exported kernel on new inputs
    Replay(replay::Args),
    #[command(flatten)]
    Stream(stream::Command),
    /// Take the Fourier transform along the last axis
    Fft(fft::Args),
    #[command(flatten)]
    Image(image::Command),
    /// Run a TensorFlow Lite model
    Infer(model::Args),
    /// Describe a TensorFlow Lite model, and list what keeps it from running; needs no GPU
    Inspect(model::inspect::Args),
    /// Run seeded random operations against the CPU device, with injected faults
    Soak(soak::Args),
    /// Time the matrix multiply variants, and save the fastest
    Tune(tune::Args),
    /// Write the shaders that the self-test compiles on this device
    Shaders(shaders::Args),
    /// Time an operation and check its result
    Bench(bench::Args),
}

impl Command {
    pub fn run(self, globals: &Globals) -> Outcome {
        match self {
            Self::Info(args) => args.run(globals),
            Self::Selftest(args) => args.run(globals),
            Self::Matmul(args) => args.run(globals),
            Self::Linear(args) => args.run(globals),
            Self::Run(args) => args.run(globals),
            Self::Replay(args) => args.run(globals),
            Self::Stream(command) => command.run(globals),
            Self::Fft(args) => args.run(globals),
            Self::Image(command) => command.run(globals),
            Self::Infer(args) => args.run(globals),
            Self::Inspect(args) => args.run(globals),
            Self::Soak(args) => args.run(globals),
            Self::Tune(args) => args.run(globals),
            Self::Shaders(args) => args.run(globals),
            Self::Bench(args) => args.run(globals),
        }
    }
}
