//! The first kernels that anyone tries, after export, under every profile and in every storage.

use approx::abs_diff_eq;
use glesium::{Argument, Device, Export, Kernel, Profile, Replay, Storage, Tensor};

use crate::{builder, words};

const ADD: &str = "float kernel(float a[], float b[]) { return a[thread.x] + b[thread.x]; }";
const HALVE: &str = "float kernel(float a[]) { return a[thread.x] / 2.0; }";
const ROW_SUMS: &str = "float kernel(float m[], int width) {
    float sum = 0.0;
    for (int i = 0; i < width; i++) sum += m[thread.x * width + i];
    return sum;
}";
const COUNTS: &str = "uint kernel(uint a[]) {
    uint v = a[thread.x];
    return uint(countLeadingZeros(v)) * 64u + uint(bitCount(v));
}";

/// Goes through the file's text, from tensors that hold other values than the replay's.
fn exported(device: &Device, source: &str, len: usize, arguments: &[Argument<'_>]) -> Replay {
    let kernel = Kernel::new(device, source).unwrap();
    let named = kernel.parameters().iter().zip(arguments);
    let call = named.fold(kernel.call([len]), |call, (parameter, argument)| call.arg(&parameter.name, *argument));
    let text = call.export(Profile::Native).unwrap_or_else(|error| panic!("{error} on {device:?}")).to_json();
    Export::from_json(text).unwrap().load(device).unwrap()
}

/// How far a value of `tensor` may be from what was uploaded, once a shader has decoded it.
fn input_error(tensor: &Tensor) -> f64 {
    let Some(range) = tensor.range() else { return 0.0 };
    let steps = if tensor.storage() == Storage::Fixed16 { 65_535.0 } else { 255.0 };
    let rounding = 4.0 * tensor.device().info().precision.unit_roundoff() * f64::from(range.max());
    f64::from(range.max() - range.min()) / steps / 2.0 + rounding
}

/// Floating inputs must give `expected` exactly. Otherwise each of `additions` may round too.
#[track_caller]
fn assert_close(found: &Tensor, expected: [f32; 6], input_error: f64, additions: f64) {
    let info = found.device().info();
    let rounding = if input_error > 0.0 { additions * info.precision.unit_roundoff() } else { 0.0 };
    let found = found.to_vec::<f32>().unwrap();
    for (found, expected) in found.iter().zip(expected) {
        let bound = input_error + rounding * f64::from(expected);
        assert!(
            abs_diff_eq!(f64::from(*found), expected.into(), epsilon = bound),
            "{found} for {expected}, bound {bound}, on {info:?}"
        );
    }
}

fn arithmetic(device: &Device) {
    let upload = |values: &[f32]| device.tensor([values.len()], values).unwrap();
    let (a, b) = (upload(&[1.0, 2.0, 3.0, 5.0, 6.0, 7.0]), upload(&[4.0, 5.0, 6.0, 1.0, 2.0, 3.0]));
    let other = upload(&[-900.0; 6]);
    let sum = exported(device, ADD, 6, &[(&other).into(); 2]).run(&[(&a).into(), (&b).into()]).unwrap();
    assert_close(&sum, [5.0, 7.0, 9.0, 6.0, 8.0, 10.0], input_error(&a) + input_error(&b), 1.0);

    let halve = exported(device, HALVE, 6, &[(&sum).into()]);
    assert_close(&halve.run(&[(&a).into()]).unwrap(), [0.5, 1.0, 1.5, 2.5, 3.0, 3.5], input_error(&a), 1.0);
    let chained = halve.run(&[(&sum).into()]).unwrap();
    assert_close(&chained, [2.5, 3.5, 4.5, 3.0, 4.0, 5.0], input_error(&a) + input_error(&b), 1.0);

    let matrix = upload(&(1..=37).filter(|&n| n != 4).map(|n| n as f32).collect::<Vec<_>>());
    let row_sums = exported(device, ROW_SUMS, 6, &[(&upload(&[0.0; 36])).into(), 6.into()]);
    let sums = row_sums.run(&[(&matrix).into(), 6.into()]).unwrap();
    assert_close(&sums, [24.0, 63.0, 99.0, 135.0, 171.0, 207.0], 6.0 * input_error(&matrix), 6.0);
}

fn bit_counts(device: &Device) {
    let edges = (0..32).flat_map(|bit| [(1u32 << bit) - 1, 1 << bit, (1 << bit) + 1]).chain([u32::MAX]);
    let values: Vec<_> = edges.chain(words(3).take(1_000_000)).collect();
    let replay = exported(device, COUNTS, values.len(), &[(&device.full([values.len()], 0u32).unwrap()).into()]);
    let found = replay.run(&[(&device.tensor([values.len()], &values).unwrap()).into()]).unwrap();
    let expected: Vec<_> = values.iter().map(|v| v.leading_zeros() * 64 + v.count_ones()).collect();
    assert!(found.to_vec::<u32>().unwrap() == expected, "{device:?}");
}

#[test]
fn sums_and_halves_in_floating_storage() {
    for &profile in Profile::ALL {
        arithmetic(&builder(profile).build().unwrap());
    }
    arithmetic(&builder(Profile::Native).storage(Storage::Rgba8).build().unwrap());
}

#[test]
fn sums_and_halves_in_fixed_point() {
    for &profile in Profile::ALL {
        for storage in [Storage::Fixed16, Storage::Unorm8] {
            arithmetic(&builder(profile).storage(storage).build().unwrap());
        }
    }
}

#[test]
fn leading_zeros_and_bit_counts_of_a_million_words() {
    for &profile in Profile::ALL {
        bit_counts(&builder(profile).build().unwrap());
    }
}
