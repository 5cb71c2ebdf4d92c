//! These need an X server: `scripts/check-bindings windows` runs them under Xvfb.

use std::process::Command;

use glesium::{Backend, Device, DeviceBuilder, ErrorKind, Profile, Worker};

use crate::{check_product, kind};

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
fn attaching_finds_the_context_that_a_hidden_window_left_current() {
    let owner = hidden().build().unwrap();
    // SAFETY: the owner's context is current, and outlives the guest.
    let guest = unsafe { Device::builder().attach() }.unwrap();
    let other = hidden().build().unwrap();
    for device in [&guest, &owner, &other, &guest] {
        check_product(device, [4, 3, 5]);
    }
}

#[cfg(feature = "glx")]
#[test]
#[ignore = "needs an X server"]
fn glx_stands_in_where_egl_has_no_driver() {
    for test in
        ["devices_open_on_any_thread_and_side_by_side", "attaching_finds_the_context_that_a_hidden_window_left_current"]
    {
        run_with("__EGL_VENDOR_LIBRARY_FILENAMES", "no-such-driver.json", test);
    }
}

#[test]
#[ignore = "starts itself again without a display"]
fn with_no_display_it_is_an_error() {
    if std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty()) {
        return run_with("DISPLAY", "", "with_no_display_it_is_an_error");
    }
    assert_eq!(kind(hidden().build()), Some(ErrorKind::NoDevice));
}
