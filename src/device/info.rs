//! What was found, what was chosen, and why.

use std::fmt;

use crate::caps::{Accuracy, Caps, Precision, Profile};
use crate::context::Backend;
use crate::format::Storage;
use crate::gl::Driver;

/// A device's report on itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The driver's name for the GPU, or `CPU`.
    pub renderer: String,
    /// Who made the driver.
    pub vendor: String,
    /// The GL version, with the driver's own.
    pub version: String,
    /// The backend in use. It is never `Auto`.
    pub backend: Backend,
    /// The profile laid over the device.
    pub profile: Profile,
    /// The storage that [`Device::tensor`](crate::Device::tensor) gives `f32` data.
    pub storage: Storage,
    /// Why it is that one.
    pub storage_reason: String,
    /// The arithmetic, as measured and then lowered by the profile.
    pub precision: Precision,
    /// Whether bits or range may be given up for speed.
    pub accuracy: Accuracy,
    /// The side of the largest texture in use. Larger tensors are tiled.
    pub max_texture_size: u32,
    /// What is used beyond plain ES 2.0: `float-textures`, `float-bits` (they are integer textures),
    /// `float-sampling` (floats that cannot be rendered to), `half-targets`, `float-blending`, `render-targets`,
    /// `uniform-buffers`, `pixel-buffers`, `integers`.
    pub features: Vec<String>,
    /// The faults that are steered around. `docs/devices.md` explains each.
    pub workarounds: Vec<String>,
    /// Whether the context is the host's.
    pub borrowed_context: bool,
    /// Why the GPU is not used, if the device fell back to the CPU.
    pub cpu_fallback: Option<String>,
}

impl DeviceInfo {
    pub(super) fn cpu(forced: Option<Storage>, accuracy: Accuracy, cpu_fallback: Option<String>) -> Self {
        Self {
            renderer: "CPU".to_owned(),
            vendor: "glesium".to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            backend: Backend::Cpu,
            profile: Profile::Native,
            storage: forced.unwrap_or(Storage::Float),
            storage_reason: if forced.is_some() { "it was asked for" } else { "the CPU has floats" }.to_owned(),
            precision: Precision::SINGLE,
            accuracy,
            max_texture_size: 0,
            features: Vec::new(),
            workarounds: Vec::new(),
            borrowed_context: false,
            cpu_fallback,
        }
    }

    pub(super) fn gpu(
        driver: Driver,
        caps: &Caps,
        profile: Profile,
        storage: (Storage, String),
        borrowed_context: bool,
    ) -> Self {
        let features = [
            (caps.float_targets, "float-textures"),
            (caps.float_bits, "float-bits"),
            (caps.float_sampling && !caps.float_targets, "float-sampling"),
            (caps.half_targets, "half-targets"),
            (caps.float_blending, "float-blending"),
            (caps.draw_buffers > 1, "render-targets"),
            (caps.uniform_block_vectors > 0, "uniform-buffers"),
            (caps.pixel_buffers, "pixel-buffers"),
            (caps.native_integers, "integers"),
        ];
        Self {
            renderer: driver.renderer,
            vendor: driver.vendor,
            version: driver.version,
            backend: if driver.embedded { Backend::Gles } else { Backend::Gl },
            profile,
            storage: storage.0,
            storage_reason: storage.1,
            precision: caps.precision,
            accuracy: caps.accuracy,
            max_texture_size: caps.side,
            features: features.iter().filter(|(on, _)| *on).map(|(_, name)| (*name).to_owned()).collect(),
            workarounds: caps.workarounds.names(),
            borrowed_context,
            cpu_fallback: None,
        }
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |names: &[String]| if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        writeln!(f, "renderer:     {} ({})", self.renderer, self.vendor)?;
        writeln!(f, "version:      {}", self.version)?;
        writeln!(
            f,
            "backend:      {}{}",
            self.backend,
            if self.borrowed_context { ", on the host's context" } else { "" }
        )?;
        if let Some(reason) = &self.cpu_fallback {
            writeln!(f, "fell back:    {reason}")?;
        }
        if self.backend != Backend::Cpu {
            writeln!(f, "profile:      {}", self.profile)?;
            writeln!(f, "textures:     up to {0} x {0}", self.max_texture_size)?;
            writeln!(f, "features:     {}", list(&self.features))?;
            writeln!(f, "workarounds:  {}", list(&self.workarounds))?;
        }
        writeln!(f, "arithmetic:   {}", self.precision)?;
        writeln!(f, "accuracy:     {}", self.accuracy)?;
        write!(f, "storage:      {}, because {}", self.storage, self.storage_reason)
    }
}
