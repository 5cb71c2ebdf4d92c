//! These need an X server: `scripts/check-bindings windows` runs them under Xvfb.

use std::process::Command;

use glesium::{Backend, Device, DeviceBuilder, ErrorKind, Profile, Worker};

use crate::{check_product, kind};

/// A variable, and the value with which EGL finds no driver.
#[cfg(feature = "glx")]
const NO_EGL: [&str; 2] = ["__EGL_VENDOR_LIBRARY_FILENAMES", "no-such-driver.json"];

fn hidden() -> DeviceBuilder {
    Device::builder().hidden_window()
}

/// Runs one test below in a process of its own, where `variable` has that value.
fn run_with(variable: &str, value: &str, test: &str) {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "--exact", &format!("window::{test}")])
        .env(variable, value)
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
}

#[test]
#[ignore = "needs an X server"]
fn devices_open_on_any_thread_and_side_by_side() {
    let _turn = crate::one_at_a_time();
    let first = hidden().build().unwrap();
    for backend in [Backend::Gles, Backend::Gl] {
        for &profile in Profile::ALL {
            let device = hidden().backend(backend).profile(profile).build().unwrap();
            assert_eq!(device.info().backend, backend);
            check_product(&device, [5, 7, 3]);
            check_product(&first, [2, 2, 2]);
        }
    }
    let worker = Worker::spawn(hidden()).unwrap();
    assert!(worker.call(|gpu| Ok(gpu.self_test().passed())).unwrap());
}

#[test]
#[ignore = "needs an X server"]
fn the_context_that_a_hidden_window_left_current_is_not_taken_for_a_hosts() {
    let _turn = crate::one_at_a_time();
    let owner = hidden().build().unwrap();
    // SAFETY: the owner's context is current, and would outlive the guest.
    assert_eq!(kind(unsafe { Device::builder().attach() }), Some(ErrorKind::NoDevice));
    check_product(&owner, [4, 3, 5]);
}

/// Makes a context current on a pbuffer, for the rest of the process.
#[cfg(feature = "glx")]
fn become_a_glx_host() {
    use crate::host::Pointer;
    const DRAWABLE_TYPE_PBUFFER: [i32; 3] = [0x8010, 4, 0];
    const ONE_BY_ONE: [i32; 5] = [0x8040, 1, 0x8041, 1, 0];
    const RGBA_TYPE: i32 = 0x8014;
    // SAFETY: the system's libraries, which stay loaded, with Xlib's and GLX's signatures.
    unsafe {
        let glx = Box::leak(Box::new(libloading::Library::new("libGL.so.1").unwrap()));
        macro_rules! call {
            ($name:ident($($value:expr => $type:ty),*) -> $result:ty) => {
                glx.get::<unsafe extern "C" fn($($type),*) -> $result>(stringify!($name).as_bytes()).unwrap()($($value),*)
            };
        }
        let null = std::ptr::null();
        let display = call!(XOpenDisplay(null => Pointer) -> Pointer);
        let configs = call!(glXChooseFBConfig(display => Pointer, 0 => i32, &DRAWABLE_TYPE_PBUFFER => &[i32; 3], &mut 0 => &mut i32) -> *const Pointer);
        let config = *configs.as_ref().unwrap();
        let surface = call!(glXCreatePbuffer(display => Pointer, config => Pointer, &ONE_BY_ONE => &[i32; 5]) -> usize);
        let context = call!(glXCreateNewContext(display => Pointer, config => Pointer, RGBA_TYPE => i32, null => Pointer, 1 => i32) -> Pointer);
        let made = call!(glXMakeContextCurrent(display => Pointer, surface => usize, surface => usize, context => Pointer) -> i32);
        assert_eq!(made, 1);
    }
}

#[cfg(feature = "glx")]
#[test]
#[ignore = "needs an X server"]
fn a_hosts_glx_context_is_borrowed_and_given_back() {
    let _turn = crate::one_at_a_time();
    if std::env::var(NO_EGL[0]).as_deref() != Ok(NO_EGL[1]) {
        return run_with(NO_EGL[0], NO_EGL[1], "a_hosts_glx_context_is_borrowed_and_given_back");
    }
    become_a_glx_host();
    // SAFETY: the host's context is current, and is never destroyed.
    let guest = unsafe { Device::builder().attach() }.unwrap();
    let other = hidden().build().unwrap();
    for device in [&guest, &other, &guest] {
        check_product(device, [4, 3, 5]);
    }
}

#[cfg(feature = "glx")]
#[test]
#[ignore = "needs an X server"]
fn glx_stands_in_where_egl_has_no_driver() {
    let _turn = crate::one_at_a_time();
    for test in [
        "devices_open_on_any_thread_and_side_by_side",
        "the_context_that_a_hidden_window_left_current_is_not_taken_for_a_hosts",
    ] {
        run_with(NO_EGL[0], NO_EGL[1], test);
    }
}

#[test]
#[ignore = "starts itself again without a display"]
fn with_no_display_it_is_an_error() {
    let _turn = crate::one_at_a_time();
    if std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty()) {
        return run_with("DISPLAY", "", "with_no_display_it_is_an_error");
    }
    assert_eq!(kind(hidden().build()), Some(ErrorKind::NoDevice));
}
