//! The device: its probe, executables, program cache and texture pool.

mod builder;
mod costs;
mod engine;
mod executable;
mod fill;
mod foreign;
mod info;
mod monitor;
mod pool;
mod probe;
mod probe_filtering;
mod probe_floats;
mod programs;
#[cfg(test)]
mod tests;
mod transfer;
mod trial;
mod tuning;
#[cfg(feature = "tuning-cache")]
mod tuning_cache;

use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

pub use builder::DeviceBuilder;
pub(crate) use engine::{Engine, Tile};
pub(crate) use executable::Executable;
pub use foreign::EglImageHandle;
pub use info::DeviceInfo;
pub use monitor::CancelToken;
pub(crate) use monitor::Monitor;
pub use pool::MemoryUse;
pub use programs::ShaderSource;
pub(crate) use transfer::Transfer;
use tuning::Tuning;

use crate::caps::Caps;
use crate::context::{self, Adapter};
use crate::format::{Coding, Storage};
use crate::plan::Caches;
use crate::{Error, ErrorKind, Result};

/// A GPU, or the CPU, to compute on.
///
/// It is a cheap handle: clones share one context, which lives until the last of them and of their
/// tensors is dropped. It stays on the thread that opened it; a [`Worker`](crate::Worker) serves several threads.
///
/// ```
/// let device = glesium::Device::new()?;
/// println!("{}", device.info());
/// # Ok::<(), glesium::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Rc<Shared>);

struct Shared {
    /// `None` on the CPU.
    engine: Option<Engine>,
    info: DeviceInfo,
    monitor: Monitor,
    tuning: Tuning,
    caches: Caches,
}

fn lacks_storage(storage: Storage, reason: &str) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("this device has no {storage} storage, because {reason}; use rgba8, which holds the same values"),
    )
}

fn check_storage(storage: Storage, caps: &Caps, why_no_floats: &str) -> Result<()> {
    match storage {
        Storage::Float if !caps.float_targets => Err(lacks_storage(storage, why_no_floats)),
        Storage::Half if !caps.half_targets => {
            Err(lacks_storage(storage, "it does not render halves from single arithmetic"))
        }
        _ => Ok(()),
    }
}

impl Device {
    /// Opens the first GPU that works, or else a software GL driver. It never falls back to the CPU device.
    ///
    /// # Errors
    /// As for [`DeviceBuilder::build`].
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// The CPU device, which runs the same API with no GL.
    pub fn cpu() -> Self {
        Self::assemble(None, DeviceInfo::cpu(None, crate::Accuracy::default(), None), None)
    }

    /// Starts choosing a backend, adapter, profile or limits.
    pub fn builder() -> DeviceBuilder {
        DeviceBuilder::default()
    }

    /// The adapters that EGL lists, hardware first.
    ///
    /// # Errors
    /// [`ErrorKind::NoDevice`] if there is no EGL library.
    pub fn adapters() -> Result<Vec<Adapter>> {
        context::adapters()
    }

    fn assemble(engine: Option<Engine>, info: DeviceInfo, tuning_cache: Option<PathBuf>) -> Self {
        let tuning = if engine.is_some() { Tuning::load(&info, tuning_cache) } else { Tuning::default() };
        Self(Rc::new(Shared { engine, info, monitor: Monitor::default(), tuning, caches: Caches::default() }))
    }

    /// What was found, what was chosen, and why.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// The GPU memory that this device holds.
    pub fn memory(&self) -> MemoryUse {
        self.engine().map(Engine::memory).unwrap_or_default()
    }

    /// Caps the bytes of textures and buffers, or with `None` lifts the cap. The CPU device has none.
    ///
    /// # Errors
    /// [`ErrorKind::OutOfMemory`] if more than that is in use.
    pub fn set_memory_limit(&self, bytes: Option<usize>) -> Result<()> {
        self.engine().map_or(Ok(()), |engine| engine.pool.set_limit(&engine.gl.enter()?, bytes))
    }

    /// Gives idle textures back to the driver, and starts [`MemoryUse::peak`] anew.
    ///
    /// # Errors
    /// If the context is lost, or borrowed and not current.
    pub fn trim(&self) -> Result<()> {
        self.engine().map_or(Ok(()), |engine| engine.gl.enter().map(|gl| engine.pool.trim(&gl)))
    }

    /// Waits for all work to end. Reading a tensor waits by itself, so this is only for timing.
    ///
    /// # Errors
    /// If the context is lost, or borrowed and not current.
    pub fn finish(&self) -> Result<()> {
        self.engine().map_or(Ok(()), Engine::finish)
    }

    /// Has every later operation call `callback` between its submissions, with the fraction done, from 0 to 1.
    ///
    /// The callback must make no GL calls. Work that it starts on this device fails.
    pub fn set_progress(&self, callback: impl FnMut(f64) + 'static) {
        self.0.monitor.set_callback(Some(Box::new(callback)));
    }

    /// Removes the callback of [`set_progress`](Self::set_progress).
    pub fn clear_progress(&self) {
        self.0.monitor.set_callback(None);
    }

    /// Has operations look at `token` between submissions, and fail with [`ErrorKind::Cancelled`] once it
    /// is cancelled. Their operands are unchanged, and can still be read.
    pub fn set_cancel_token(&self, token: Option<CancelToken>) {
        self.0.monitor.set_token(token);
    }

    /// Every shader program in use, for a bug report or an offline compiler.
    pub fn shader_sources(&self) -> Vec<ShaderSource> {
        self.engine().map(Engine::shader_sources).unwrap_or_default()
    }

    pub(crate) fn engine(&self) -> Option<&Engine> {
        self.0.engine.as_ref()
    }

    pub(crate) fn monitor(&self) -> &Monitor {
        &self.0.monitor
    }

    pub(crate) fn tuning(&self) -> &Tuning {
        &self.0.tuning
    }

    pub(crate) fn caches(&self) -> &Caches {
        &self.0.caches
    }

    /// `None` on the CPU.
    pub(crate) fn caps(&self) -> Option<&Caps> {
        self.engine().map(|engine| &engine.caps)
    }

    /// Refuses a tensor of `other` in an operation of this device.
    pub(crate) fn check_same(&self, other: &Self, operation: &str) -> Result<()> {
        if Rc::ptr_eq(&self.0, &other.0) {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::WrongDevice,
            format!("{operation}: the tensors belong to different devices; read one back and upload it to the other's"),
        ))
    }

    pub(crate) fn check_storage(&self, storage: Storage) -> Result<()> {
        self.caps().map_or(Ok(()), |caps| check_storage(storage, caps, "it does not render to floats"))
    }

    /// The storage of results.
    pub(crate) fn floating_storage(&self) -> Storage {
        let has_floats = self.info().storage != Storage::Rgba8 && self.check_storage(Storage::Float).is_ok();
        if has_floats { Storage::Float } else { Storage::Rgba8 }
    }

    pub(crate) fn floating_coding(&self) -> Coding {
        if self.floating_storage() == Storage::Float { Coding::FLOAT } else { Coding::WORD }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(self.info()).finish()
    }
}
