//! The context that the host has made current.

use std::ffi::{CStr, c_void};

use super::Context;
use super::platform::Platform;
use crate::{Error, ErrorKind, Result};

/// `None` when the host's own loader reaches a GL that the system's libraries do not know of.
pub(crate) struct Borrowed(Option<(&'static Platform, *mut c_void)>);

impl Borrowed {
    pub fn current() -> Self {
        Self(Platform::with_current_context())
    }
}

impl Context for Borrowed {
    fn enter(&self) -> Result<()> {
        match self.0 {
            Some((platform, context)) if platform.current() != context => Err(Error::new(
                ErrorKind::NoDevice,
                "the context that this device was attached to is not current; make it current first, or attach a new device if it is gone",
            )),
            _ => Ok(()),
        }
    }

    fn leave(&self) {}

    fn symbol(&self, name: &CStr) -> *const c_void {
        self.0.map_or(std::ptr::null(), |(platform, _)| platform.symbol(name))
    }

    fn is_borrowed(&self) -> bool {
        true
    }
}
