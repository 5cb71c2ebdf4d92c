//! Contexts from a desktop's own window system, for where there is no headless EGL.

#[cfg(target_os = "macos")]
mod cgl;
#[cfg(not(target_os = "macos"))]
mod hidden;
#[cfg(any(windows, all(feature = "glx", not(target_os = "macos"))))]
mod native;

#[cfg(target_os = "macos")]
pub(crate) use cgl::open;
#[cfg(not(target_os = "macos"))]
pub(crate) use hidden::open;

use crate::{Error, ErrorKind};

fn no_context(cause: impl std::fmt::Display) -> Error {
    let remedy = "check that a desktop and its graphics driver are running, or choose the cpu backend";
    Error::new(ErrorKind::NoDevice, format!("{cause}; {remedy}"))
}
