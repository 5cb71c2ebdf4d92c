//! `EGL_KHR_fence_sync`, which lets an ES 2.0 context be polled.

use std::ffi::c_void;

use super::platform::{EGL, EglDisplay};

type Handle = *mut c_void;
type CreateSync = unsafe extern "system" fn(Handle, u32, *const i32) -> Handle;
type ClientWaitSync = unsafe extern "system" fn(Handle, Handle, i32, u64) -> i32;
type DestroySync = unsafe extern "system" fn(Handle, Handle) -> u32;

const NONE: i32 = 0x3038;
const SYNC_FENCE: u32 = 0x30F9;
const TIMEOUT_EXPIRED: i32 = 0x30F5;

/// A point in the current context's commands. It belongs to the display, so it needs no context later.
pub(crate) struct EglFence {
    display: Handle,
    sync: Handle,
    wait: ClientWaitSync,
    destroy: DestroySync,
}

impl EglFence {
    /// `None` unless an EGL context with fences is current.
    pub fn insert() -> Option<Self> {
        let display = EglDisplay::current().filter(|display| display.has("EGL_KHR_fence_sync"))?.0;
        // SAFETY: the signatures are those of the extension, which the display has.
        unsafe {
            let create = std::mem::transmute::<*const c_void, Option<CreateSync>>(EGL.extension(c"eglCreateSyncKHR"))?;
            let wait =
                std::mem::transmute::<*const c_void, Option<ClientWaitSync>>(EGL.extension(c"eglClientWaitSyncKHR"))?;
            let destroy =
                std::mem::transmute::<*const c_void, Option<DestroySync>>(EGL.extension(c"eglDestroySyncKHR"))?;
            let sync = create(display, SYNC_FENCE, &NONE);
            (!sync.is_null()).then(|| Self { display, sync, wait, destroy })
        }
    }

    /// An error counts as passed, so that the read which follows reports it.
    pub fn has_passed(&self) -> bool {
        // SAFETY: EGL checks both handles.
        unsafe { (self.wait)(self.display, self.sync, 0, 0) != TIMEOUT_EXPIRED }
    }
}

impl Drop for EglFence {
    fn drop(&mut self) {
        // SAFETY: EGL checks both handles, and nothing uses them again.
        unsafe { (self.destroy)(self.display, self.sync) };
    }
}
