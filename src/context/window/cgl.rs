//! macOS. A CGL context needs no window, which is as well: windows belong to the main thread there,
//! and a worker that waited for it could wait for ever.

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::ptr;

use super::no_context;
use crate::Result;
use crate::context::platform::NATIVE;
use crate::context::{Backend, Context};

type Handle = *mut c_void;

#[link(name = "OpenGL", kind = "framework")]
unsafe extern "C" {
    fn CGLChoosePixelFormat(attributes: *const u32, format: *mut Handle, screens: *mut i32) -> i32;
    fn CGLReleasePixelFormat(format: Handle);
    fn CGLCreateContext(format: Handle, shared: Handle, context: *mut Handle) -> i32;
    fn CGLReleaseContext(context: Handle);
    fn CGLGetCurrentContext() -> Handle;
    fn CGLSetCurrentContext(context: Handle) -> i32;
}

const ALLOW_OFFLINE_RENDERERS: u32 = 96;
const OPENGL_PROFILE: u32 = 99;
/// It gives the newest core profile, which is 3.3 or 4.1.
const CORE_PROFILE: u32 = 0x3200;

struct Cgl {
    context: Handle,
    previous: Cell<Handle>,
}

pub(crate) fn open(backend: Backend) -> Result<Box<dyn Context>> {
    if backend == Backend::Gles {
        return Err(no_context("macOS has no OpenGL ES, so choose the gl backend"));
    }
    let attributes = [ALLOW_OFFLINE_RENDERERS, OPENGL_PROFILE, CORE_PROFILE, 0];
    let (mut format, mut context) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the list ends in zero, and the format is used only if there is one.
    let status = unsafe {
        let mut status = CGLChoosePixelFormat(attributes.as_ptr(), &mut format, &mut 0);
        if !format.is_null() {
            status = CGLCreateContext(format, ptr::null_mut(), &mut context);
            CGLReleasePixelFormat(format);
        }
        status
    };
    if context.is_null() {
        return Err(no_context(format!("CGL gave no context (error {status})")));
    }
    let previous = Cell::new(ptr::null_mut());
    Ok(Box::new(Cgl { context, previous }))
}

impl Context for Cgl {
    fn enter(&self) -> Result<()> {
        // SAFETY: the context is alive, and is used on this thread alone.
        let status = unsafe {
            self.previous.set(CGLGetCurrentContext());
            CGLSetCurrentContext(self.context)
        };
        match status {
            0 => Ok(()),
            _ => Err(no_context(format!("the context cannot be made current (error {status})"))),
        }
    }

    fn leave(&self) {
        // SAFETY: it is what this thread had current, or null.
        unsafe { CGLSetCurrentContext(self.previous.get()) };
    }

    fn symbol(&self, name: &CStr) -> *const c_void {
        NATIVE.symbol(name)
    }

    fn is_borrowed(&self) -> bool {
        false
    }
}

impl Drop for Cgl {
    fn drop(&mut self) {
        // SAFETY: `leave` has made it current nowhere, and nothing uses it again.
        unsafe { CGLReleaseContext(self.context) };
    }
}
