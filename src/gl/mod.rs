//! The only callers of glow. Every call goes through [`Current`], which exists only while the context is current.
#![allow(unsafe_code)]

mod draw;
#[cfg(feature = "bench")]
pub(crate) mod faults;
mod host_state;
mod host_texture;
mod imported;
mod load;
mod mapped;
mod object;
mod program;
mod query;
mod required;
mod turns;

use std::cell::{Cell, OnceCell};

pub(crate) use draw::Drawing;
use glow::HasContext;
use host_state::HostState;
pub(crate) use host_texture::Origin;
pub(crate) use load::{Intercept, Loader, Version};
pub(crate) use object::Object;
pub(crate) use program::{Linked, Resolved};
pub(crate) use query::Driver;

use crate::context::Context;
use crate::{Error, ErrorKind, Result};

/// A driver keeps one flag for each kind of error. A lost context may report errors for ever.
const MOST_PENDING_ERRORS: usize = 16;

pub(crate) struct Gl {
    raw: glow::Context,
    version: Version,
    host_functions: host_state::Functions,
    reset_status: Option<unsafe extern "system" fn() -> u32>,
    unmap: Option<load::Unmap>,
    fixtures: OnceCell<draw::Fixtures>,
    /// The latest fence, on a context that is not EGL's.
    fence: Cell<Option<glow::NativeFence>>,
    /// As in `Caps`. It changes only while no Float texture exists.
    pub float_bits: bool,
    entered: Cell<bool>,
    lost: Cell<bool>,
    context: Box<dyn Context>,
    /// After the context, which is destroyed in its turn.
    turn: turns::Turn,
}

impl Drop for Gl {
    fn drop(&mut self) {
        self.turn.begin();
    }
}

/// The context, current and in the state that drawing expects. Dropping it restores the host's.
pub(crate) struct Current<'a> {
    gl: &'a Gl,
    host: Option<HostState>,
    /// The buffer that the vertex attributes point into.
    vertices: Cell<Option<glow::NativeBuffer>>,
}

impl Gl {
    fn has(&self, extension: &str) -> bool {
        self.raw.supported_extensions().contains(extension)
    }

    fn is_version_3(&self) -> bool {
        self.version.at_least((3, 0), (3, 0))
    }

    pub fn is_borrowed(&self) -> bool {
        self.context.is_borrowed()
    }

    pub fn take_turns(&mut self, needed: bool) {
        self.turn.needed = needed;
    }

    pub fn enter(&self) -> Result<Current<'_>> {
        if self.lost.get() {
            return Err(Error::context_lost());
        }
        if self.entered.get() {
            return Err(Error::invalid(
                "the device is in the middle of an operation; do not use it from its own progress callback",
            ));
        }
        self.turn.begin();
        self.context.enter().inspect_err(|error| {
            self.turn.end();
            self.lost.set(error.kind() == ErrorKind::ContextLost);
        })?;
        self.entered.set(true);
        let mut current = Current { gl: self, host: None, vertices: Cell::new(None) };
        if self.is_borrowed() {
            match current.check("the host's own drawing") {
                Err(error) if self.lost.get() => return Err(error),
                Err(error) => log::warn!("cleared a GL error that the host had left: {error}"),
                Ok(()) => {}
            }
            current.host = Some(HostState::save(self));
        }
        current.prepare()?;
        Ok(current)
    }
}

impl Current<'_> {
    /// Reports, and clears, what has gone wrong since the last check.
    pub fn check(&self, during: &str) -> Result<()> {
        let gl = self.gl;
        // SAFETY: the context is current, and neither call takes an argument.
        let (errors, reset): (Vec<_>, _) = unsafe {
            let errors = std::iter::repeat_with(|| gl.raw.get_error()).take_while(|&error| error != glow::NO_ERROR);
            (errors.take(MOST_PENDING_ERRORS).collect(), gl.reset_status.map_or(glow::NO_ERROR, |status| status()))
        };
        if reset != glow::NO_ERROR || errors.contains(&glow::CONTEXT_LOST) {
            gl.lost.set(true);
            return Err(Error::context_lost());
        }
        match errors.first() {
            None => Ok(()),
            Some(_) if errors.contains(&glow::OUT_OF_MEMORY) => Err(Error::new(
                ErrorKind::OutOfMemory,
                format!(
                    "the GPU ran out of memory during {during}; drop some tensors, or set a memory limit so that work is cut smaller"
                ),
            )),
            Some(code) => Err(Error::new(
                ErrorKind::Driver,
                format!(
                    "the driver reported GL error {code:#06X} during {during}; run the self-test and send its report to the maintainers"
                ),
            )),
        }
    }

    /// The error for an object that GL would not create.
    fn creation_error(&self, what: &str) -> Error {
        self.check(what).err().unwrap_or_else(|| {
            Error::new(
                ErrorKind::Driver,
                format!("the driver failed at {what}; check that the context is still current"),
            )
        })
    }

    /// Runs the user's code, which may wait for another device, while other contexts have their turns.
    pub fn out_of_turn<T>(&self, callback: impl FnOnce() -> T) -> T {
        self.gl.turn.end();
        let result = callback();
        self.gl.turn.begin();
        result
    }

    pub fn flush(&self) {
        // SAFETY: the context is current.
        unsafe { self.gl.raw.flush() }
    }

    /// Replaces the one fence with a new one after all commands so far, or with none.
    pub fn set_fence(&self, wanted: bool) {
        let gl = &self.gl.raw;
        // SAFETY: the context is current and has fences, and the old one is its own.
        unsafe {
            let possible = wanted && self.gl.version.at_least((3, 0), (3, 2));
            let fence = possible.then(|| gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).ok()).flatten();
            // glow reports a failure as a null fence.
            if let Some(old) = self.gl.fence.replace(fence.filter(|fence| !fence.0.is_null())) {
                gl.delete_sync(old);
            }
        }
    }

    /// True also when there is no fence.
    pub fn fence_has_passed(&self) -> bool {
        // SAFETY: the context is current, and the fence is its own.
        self.gl
            .fence
            .get()
            .is_none_or(|fence| unsafe { self.gl.raw.client_wait_sync(fence, 0, 0) } != glow::TIMEOUT_EXPIRED)
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the context is current.
        unsafe { self.gl.raw.finish() };
        self.check("drawing")
    }
}

impl Drop for Current<'_> {
    fn drop(&mut self) {
        // A callback that panicked was out of turn.
        self.gl.turn.begin();
        if let Some(host) = self.host.take() {
            host.restore(self.gl);
        }
        self.gl.entered.set(false);
        self.gl.context.leave();
        self.gl.turn.end();
    }
}
