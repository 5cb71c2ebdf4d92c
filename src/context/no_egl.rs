//! Stands in for `egl.rs` on Apple's systems, which have no EGL.

use raw_window_handle::{RawDisplayHandle, RawWindowHandle};

use super::{Adapter, Backend, Choice, Context};
use crate::{Error, ErrorKind, Result};

fn no_egl<T>() -> Result<T> {
    Err(Error::new(
        ErrorKind::NoDevice,
        "this system has no EGL; build glesium with its `window` feature and open the default device, or attach to a current context",
    ))
}

pub(crate) fn adapters() -> Result<Vec<Adapter>> {
    no_egl()
}

pub(crate) fn open_headless<T>(
    _backend: Backend,
    _choice: &Choice,
    _accept: impl FnMut(Box<dyn Context>) -> Result<T>,
) -> Result<T> {
    no_egl()
}

/// # Safety
/// As for the EGL form.
pub(crate) unsafe fn open_on(
    _backend: Backend,
    _display: RawDisplayHandle,
    _window: Option<RawWindowHandle>,
) -> Result<Box<dyn Context>> {
    no_egl()
}
