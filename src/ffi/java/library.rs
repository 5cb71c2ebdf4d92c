//! Loading the library, closing objects, and the controls of tasks.

use super::arguments::natives;
use crate::ffi::bridge::failure::{Failure, Outcome, Status};
use crate::ffi::bridge::handles::{self, Handle, Object};
use crate::ffi::bridge::{CONTROL, Home, device};
use crate::worker::Control;

/// Sends the log to logcat, under the tag `glesium`.
#[cfg(target_os = "android")]
#[unsafe(no_mangle)]
pub extern "system" fn JNI_OnLoad(_: *mut jni::sys::JavaVM, _: *mut std::ffi::c_void) -> i32 {
    let config = android_logger::Config::default().with_tag("glesium").with_max_level(log::LevelFilter::Info);
    android_logger::init_once(config);
    jni::sys::JNI_VERSION_1_6
}

impl Object for Control {
    const KIND: &str = "task";
}

fn close_any(object: Handle, close_device: fn(Handle) -> Outcome<()>) -> Outcome<()> {
    match handles::get::<Home>(object) {
        Ok(_) => close_device(object),
        Err(_) => handles::remove(object),
    }
}

natives! {
    fn require_feature(_, name: String) -> () {
        let built = [
            ("kernel", cfg!(feature = "kernel")),
            ("replay", cfg!(feature = "replay")),
            ("tflite", cfg!(feature = "tflite")),
            ("tuning-cache", cfg!(feature = "tuning-cache")),
        ];
        let message = || format!("this libglesium.so was built without the `{name}` feature: add it, and build again");
        built.contains(&(&name, true)).then_some(()).ok_or_else(|| Failure::new(Status::Unsupported, message()))
    }

    fn close(_, object: i64) -> () { close_any(object as Handle, device::close) }
    fn abandon(_, object: i64) -> () { close_any(object as Handle, device::close_from_any_thread) }
    fn open_handles(_) -> i32 { Ok(handles::open_count() as i32) }
    fn control_new(_) -> Handle { handles::insert(Control::with_progress(), None) }
    fn control_cancel(_, task: Handle) -> () { handles::get::<Control>(task).map(|control| control.cancel()) }
    fn control_progress(_, task: Handle) -> f64 { Ok(handles::get::<Control>(task)?.progress()) }

    fn control_enter(_, task: Option<Handle>) -> () {
        task.map(handles::get).transpose().map(|control| CONTROL.set(control))
    }
}
