//! Recordings against plain Rust, on the CPU device and under every profile.

mod casts;
mod fusion;
mod promises;
#[allow(dead_code)]
#[path = "../core/setups.rs"]
mod setups;
mod specials;

use glesium::{Device, Error, ErrorKind, Result, Tensor};

/// Whole numbers from -2 to 2, whose small sums and products every arithmetic holds exactly.
fn small(len: usize, seed: u64) -> Vec<f32> {
    setups::words(len, seed).into_iter().map(|word| (word % 5) as f32 - 2.0).collect()
}

fn upload(device: &Device, shape: &[usize], seed: u64) -> (Tensor, Vec<f32>) {
    let values = small(shape.iter().product(), seed);
    (device.tensor(shape, &values).unwrap(), values)
}

fn floats(tensor: Result<Tensor>) -> Vec<f32> {
    tensor.unwrap().to_vec().unwrap()
}

fn product(a: &[f32], b: &[f32], [m, k, n]: [usize; 3]) -> Vec<f32> {
    (0..m * n).map(|at| (0..k).map(|term| a[at / n * k + term] * b[term * n + at % n]).sum()).collect()
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: ErrorKind, naming: &str) {
    let error: Error = result.err().expect("it should fail");
    assert!(error.kind() == kind && error.to_string().contains(naming), "{:?}: {error}", error.kind());
}
