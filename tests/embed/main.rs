//! The worker, and glesium inside someone else's GL context. `scripts/check-bindings` tests the C
//! and Java faces, and runs the tests here that need an X server.

// These tests play the host, which calls EGL and GL itself.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
#[path = "../core/child.rs"]
mod child;
mod driver_faults;
mod host;
mod host_state;
mod host_textures;
mod hostile;
#[cfg(target_os = "linux")]
mod resets;
mod shared_images;
#[cfg(feature = "window")]
mod window;
mod worker;

use std::sync::{Mutex, MutexGuard, PoisonError};

use glesium::{Device, ErrorKind};

/// Every test here starts with this. Run in parallel, they have hung a real GPU.
fn one_at_a_time() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kind<T>(result: glesium::Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

/// Checks a product of small integers, which is exact in any arithmetic, against Rust's.
fn check_product(device: &Device, [m, k, n]: [usize; 3]) {
    let values = |len, step| (0..len).map(|i| (i * step % 5) as f32 - 2.0).collect::<Vec<_>>();
    let (a, b) = (values(m * k, 3), values(k * n, 2));
    let element = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
    let expected: Vec<f32> = (0..m * n).map(element).collect();
    let product = (device.tensor([m, k], &a).unwrap()).matmul(&device.tensor([k, n], &b).unwrap()).unwrap();
    assert_eq!(product.to_vec::<f32>().unwrap(), expected, "{}", device.info());
    assert_eq!(product.start_read::<f32>().unwrap().wait().unwrap(), expected);
}
