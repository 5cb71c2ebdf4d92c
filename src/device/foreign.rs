//! Devices on a display, window or context that the caller supplies, and textures on the caller's images.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};

use raw_window_handle::{RawDisplayHandle, RawWindowHandle};

use super::{Device, DeviceBuilder, Engine, Tile};
use crate::Result;
use crate::context::{self, Borrowed};
use crate::gl::Current;

impl Engine {
    /// # Safety
    /// `image` must be an EGLImage of this context's display.
    unsafe fn imported(&self, gl: &Current<'_>, image: *const c_void, size: [u32; 2], external: bool) -> Result<Tile> {
        self.pool.delete_released(gl);
        // SAFETY: the caller's contract is the same.
        unsafe { gl.import(image, size, external) }.map(|texture| self.pool.borrow_from_host(texture))
    }

    pub fn import_image(&self, image: EglImageHandle, size: [u32; 2]) -> Result<Tile> {
        // SAFETY: whoever made the handle vouched for it.
        unsafe { self.imported(&self.gl.enter()?, image.raw, size, image.is_external) }
    }

    #[cfg(any(target_os = "linux", target_os = "android"))]
    pub fn import_dma_buf(&self, layout: context::DmaBufLayout, external: bool) -> Result<Tile> {
        let (gl, size) = (self.gl.enter()?, layout.size.map(|side| side as u32));
        let image = context::EglImage::of_dma_buf(layout)?;
        // SAFETY: it was just made, on the display of the current context.
        unsafe { self.imported(&gl, image.raw, size, external) }
    }
}

/// An `EGLImage`, for [`Device::import_egl_image`].
#[derive(Clone, Copy, Debug)]
pub struct EglImageHandle {
    raw: *const c_void,
    is_external: bool,
}

impl EglImageHandle {
    /// # Safety
    /// `image` must be an `EGLImage` of the [display](Device::egl_display) of each device that is given this, and must not be destroyed
    /// before it is imported. It may be afterwards.
    pub unsafe fn new(image: *const c_void) -> Self {
        Self { raw: image, is_external: false }
    }

    /// Samples it as a `GL_TEXTURE_EXTERNAL_OES`, as YUV needs. The driver then converts it, and it can only be read.
    #[must_use]
    pub fn external(self) -> Self {
        Self { is_external: true, ..self }
    }
}

impl DeviceBuilder {
    /// Has [`build`](Self::build) open its context on a hidden window, and not through headless EGL.
    ///
    /// That is the default on Windows, and on macOS, where no window is needed. It takes the one event loop
    /// that winit allows a process, so a program that uses winit should [`attach`](Self::attach) instead.
    #[cfg(all(feature = "window", not(target_os = "android")))]
    pub fn hidden_window(mut self) -> Self {
        self.choice = context::Choice::HiddenWindow;
        self
    }

    /// Opens an EGL context of its own on the caller's display, for drivers with no headless platform.
    ///
    /// Nothing is drawn to the window. It is used only where the driver has neither surfaceless contexts nor pbuffers.
    ///
    /// # Errors
    /// As for [`build`](Self::build).
    ///
    /// # Safety
    /// The handles must be valid, and must outlive the device and all its tensors.
    pub unsafe fn build_on(self, display: RawDisplayHandle, window: Option<RawWindowHandle>) -> Result<Device> {
        // SAFETY: the caller vouches for the handles.
        self.open(|backend, finish| finish(unsafe { context::open_on(backend, display, window) }?, None))
    }

    /// Borrows the context that is current on this thread, whether EGL, GLX, WGL or CGL made it.
    ///
    /// Every call saves the context's state and restores it. A call while the context is not current
    /// fails. Drop the device and its tensors while it is current, or their textures stay until it is destroyed.
    /// A new context that gets the old one's handle is recognised, and gives [`ErrorKind::ContextLost`](crate::ErrorKind::ContextLost).
    ///
    /// GL gives no way to put back a program that was deleted while in use, or to keep draws out of a running query
    /// or conditional render, so make no call in those states.
    ///
    /// # Errors
    /// [`ErrorKind::NoDevice`](crate::ErrorKind::NoDevice) if no context is current, and otherwise as for [`build`](Self::build).
    ///
    /// # Safety
    /// The host must not delete or change GL objects that it did not create.
    pub unsafe fn attach(self) -> Result<Device> {
        self.open(|_, finish| finish(Box::new(Borrowed::current()?), None))
    }

    /// As [`attach`](Self::attach), with GL's functions from the host's own loader.
    ///
    /// # Errors
    /// As for `attach`.
    ///
    /// # Safety
    /// As for `attach`. The loader must return null or the current context's function of that name, which
    /// must stay loaded. If the context is not one of the system's, it must be current at every call.
    pub unsafe fn attach_with(self, mut loader: impl FnMut(&CStr) -> *const c_void) -> Result<Device> {
        self.open(|_, finish| finish(Box::new(Borrowed::current()?), Some(&mut loader)))
    }
}
