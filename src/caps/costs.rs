//! What the basic steps of a plan take on a device, for planners that must choose between right plans.

use std::fmt;

use super::{Caps, Family};

/// What the basic steps of drawing take on a GPU, in nanoseconds. [`Device::tune`](crate::Device::tune) measures them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Costs {
    /// One small draw with new uniforms, into the target of the draw before.
    pub draw_ns: f64,
    /// What a change of the target adds to a small draw.
    pub target_switch_ns: f64,
    /// One fetch of an RGBA8 texel, with finding it and adding it to a weighted sum.
    pub fetch_ns: f64,
    /// One multiply-add of four lanes, with a uniform for an operand.
    pub instruction_ns: f64,
    /// One byte from the host to the GPU.
    pub upload_ns: f64,
    /// One byte from the GPU to the host.
    pub readback_ns: f64,
}

impl fmt::Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "a draw:          {:.2} us", self.draw_ns / 1e3)?;
        writeln!(f, "a target switch: {:.2} us more", self.target_switch_ns / 1e3)?;
        writeln!(f, "a fetch:         {:.4} ns", self.fetch_ns)?;
        writeln!(f, "an instruction:  {:.4} ns, for a multiply-add of four lanes", self.instruction_ns)?;
        write!(f, "a transfer:      {:.0} MB/s up, {:.0} MB/s back", 1e3 / self.upload_ns, 1e3 / self.readback_ns)
    }
}

impl Costs {
    /// Estimates for a device that has not been measured, from the published rates of its class of chip.
    pub(crate) fn assumed(caps: &Caps) -> Self {
        let [draw_ns, fetch_ns, instruction_ns] = match caps.family {
            Family::Nvidia => [100.0, 0.019, 0.006],
            // It loads a uniform as slowly as a texel.
            Family::Software => [30_000.0, 1.5, 1.5],
            Family::Other if caps.float_targets && !caps.float_bits => [10_000.0, 0.2, 0.05],
            // A Mali-400 MP2, a GC2000, a VideoCore IV and an Adreno 306.
            _ if caps.half() => [40_000.0, 3.0, 1.0],
            _ if caps.instructions.is_some() => [40_000.0, 2.0, 0.5],
            _ if caps.workarounds.inexact_exp2 => [40_000.0, 1.1, 0.28],
            _ => [40_000.0, 2.1, 0.42],
        };
        Self {
            draw_ns,
            target_switch_ns: f64::max(draw_ns, 6_000.0),
            fetch_ns,
            instruction_ns,
            upload_ns: 2.0,
            readback_ns: 10.0,
        }
    }

    /// A draw that first sets so many uniform vectors. About 128 of them are taken to double its cost.
    pub(crate) fn fed_draw_ns(&self, vectors: usize) -> f64 {
        self.draw_ns * (1.0 + vectors as f64 / 128.0)
    }

    /// Whether a planner can go by them.
    #[cfg(feature = "tuning-cache")]
    pub(crate) fn are_plausible(&self) -> bool {
        let Self { draw_ns, target_switch_ns, fetch_ns, instruction_ns, upload_ns, readback_ns } = *self;
        [draw_ns, target_switch_ns, fetch_ns, instruction_ns, upload_ns, readback_ns]
            .iter()
            .all(|ns| (0.0..1e10).contains(ns))
    }
}
