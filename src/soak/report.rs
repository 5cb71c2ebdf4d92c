//! What a soak did, and where it stopped.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::step::{Step, StepEnd};

/// The outcome of [`Soak::run`](super::Soak::run).
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// The seed that it ran with.
    pub seed: u64,
    /// The steps that ended well.
    pub steps: u64,
    /// How often each operation gave the CPU's result.
    pub right: BTreeMap<&'static str, u64>,
    /// How often a step ended with each kind of error, and had cause to.
    pub refused: BTreeMap<String, u64>,
    /// How many shaders the devices compiled.
    pub shaders: usize,
    /// The renderer.
    pub renderer: String,
    /// Each device in turn.
    pub devices: Vec<DeviceRun>,
    /// How long it took.
    pub seconds: f64,
    /// What stopped it.
    pub failure: Option<Failure>,
}

/// One of the devices that a soak opened.
#[derive(Clone, Debug, Serialize)]
pub struct DeviceRun {
    /// Its backend, profile and longest texture side.
    pub setup: String,
    /// The resident memory of the process once the device was closed, where the system tells.
    pub resident_bytes: Option<u64>,
}

/// A wrong result, a wrong error, a panic or a leak.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    /// The step at which it showed.
    pub step: u64,
    /// The operation, unless it showed between steps.
    pub operation: Option<&'static str>,
    /// The fault that was injected into that step.
    pub fault: Option<String>,
    /// What went wrong.
    pub problem: String,
}

impl Report {
    pub(super) fn count(&mut self, step: &Step, ending: StepEnd) {
        self.steps += 1;
        *match ending {
            StepEnd::Right => self.right.entry(step.operation.name).or_default(),
            StepEnd::Refused(kind) => self.refused.entry(format!("{kind:?}")).or_default(),
        } += 1;
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (operation, count) in &self.right {
            writeln!(f, "right    {operation:<24}{count:>8}")?;
        }
        for (kind, count) in &self.refused {
            writeln!(f, "refused  {kind:<24}{count:>8}")?;
        }
        let resident: Vec<_> = self.devices.iter().filter_map(|device| device.resident_bytes).collect();
        if !resident.is_empty() {
            let each: Vec<_> = resident.iter().map(|bytes| (bytes >> 20).to_string()).collect();
            writeln!(f, "\nresident MiB after each device: {}", each.join(" "))?;
        }
        let Self { steps, seed, shaders, seconds, renderer, .. } = self;
        let devices = self.devices.len();
        write!(
            f,
            "{steps} steps of seed {seed} in {seconds:.0} s, with {shaders} shaders on {devices} devices of {renderer}"
        )
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "step {}", self.step)?;
        self.operation.map_or(Ok(()), |operation| write!(f, ", {operation}"))?;
        self.fault.as_ref().map_or(Ok(()), |fault| write!(f, ", with the fault {fault}"))?;
        write!(f, ": {}", self.problem)
    }
}
