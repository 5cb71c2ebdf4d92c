//! A small product on each storage, checked against f64.
//!
//! `scripts/rigs/arm32` builds this file as a program of its own, so it uses nothing but the crate.

use glesium::{Backend, Device, ErrorKind, MatmulOptions, Storage};

pub fn main() {
    let device = Device::builder().backend(Backend::Gles).build().unwrap();
    println!("{}-bit, on {}", usize::BITS, device.info().renderer);

    let [m, k, n] = [5, 19, 7];
    let a: Vec<f32> = (0..m * k).map(|i| (i as f32 * 0.7).sin()).collect();
    let b: Vec<f32> = (0..k * n).map(|i| (i as f32 * 1.3).cos()).collect();
    let exact = |row: usize, column: usize| -> f64 {
        let term = |i: usize| f64::from(a[row * k + i]) * f64::from(b[i * n + column]);
        (0..k).map(term).sum()
    };
    for &storage in Storage::ALL {
        let left = device.tensor_as([m, k], &a, storage).unwrap();
        let right = device.tensor_as([k, n], &b, storage).unwrap();
        let bound = left.matmul_error_bound(&right, &MatmulOptions::new());
        let bound = bound.unwrap().max_error;
        let product: Vec<f32> = left.matmul(&right).unwrap().to_vec().unwrap();
        assert_eq!(product.len(), m * n);
        for (index, &found) in product.iter().enumerate() {
            let error = (f64::from(found) - exact(index / n, index % n)).abs();
            assert!(error <= bound, "{storage}: {index} is off by {error}");
        }
        println!("{storage}: within {bound:.1e}");
    }

    // With a 32-bit `usize`, this many elements wrap round to none.
    let too_many = device.tensor::<f32>([1 << 16, 1 << 16], &[]).unwrap_err();
    assert_eq!(too_many.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn the_program_of_the_arm_rig_passes_here_too() {
    main();
}
