//! Only a context that asked for it is told that the GPU was reset, and its results lost.

use glesium::{Backend, Device};

use crate::check_product;
use crate::child::in_child;
use crate::host::call;

fn check_told_of_resets(backend: Backend) {
    let device = Device::builder().backend(backend).build().unwrap();
    check_product(&device, [3, 4, 5]);
    let mut strategy = 0;
    // SAFETY: GL's signature, and the device has left its context current.
    unsafe { call!(glGetIntegerv(glow::RESET_NOTIFICATION_STRATEGY => u32, &mut strategy => *mut u32) -> ()) };
    assert_eq!(strategy, glow::LOSE_CONTEXT_ON_RESET, "{}", device.info());
}

#[test]
fn a_device_asks_to_be_told_of_resets() {
    let _turn = crate::one_at_a_time();
    check_told_of_resets(Backend::Gles);
    check_told_of_resets(Backend::Gl);
}

#[test]
fn it_does_so_on_egl_1_4_too() {
    let _turn = crate::one_at_a_time();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().display();
    let setup = format!(
        "cc -shared -fPIC tests/embed/egl_1_4.c -o '{path}/libEGL.so.1'
        export LD_LIBRARY_PATH='{path}':$LD_LIBRARY_PATH"
    );
    // The second device also shows that the first was released.
    in_child("resets::it_does_so_on_egl_1_4_too", &setup, || {
        [Backend::Gles; 2].into_iter().for_each(check_told_of_resets)
    });
}
