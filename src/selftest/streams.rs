//! Checks of the stream operations.

use super::{Outcome, Suite, compare, same, samples, words};
use crate::{Device, Order, Reduction, Scan, Storage};

/// Longer than fp16 counts, and not a whole number of rows.
const LEN: usize = 2500;

pub(super) fn check(suite: &mut Suite<'_>) {
    suite.check("sums and scans of floats", real_sums);
    suite.check("sums and scans of integers", integer_sums);
    suite.check("extremes and compaction", selections);
    suite.check("sorting and histograms", orders);
    suite.check("flips, softmax and the greatest few", lines);
    suite.check("a Fourier transform", spectrum);
}

fn lines(device: &Device) -> Outcome {
    let values = samples(2 * 70, 9);
    let x = device.tensor_as([2, 70], &values, Storage::Rgba8)?;
    same(&x.flip(1)?.to_vec()?, values.chunks(70).flat_map(|line| line.iter().rev().copied()))?;
    let greatest = |line: &[f32]| line.iter().copied().fold(f32::MIN, f32::max);
    same(&x.top_k_axis(1, 1)?.0.to_vec()?, values.chunks(70).map(greatest))?;
    let power = |value: &f32| f64::from(*value).exp();
    let share = x.sum_error_bound(70) + if device.info().precision.is_single() { 1e-4 } else { 2e-2 };
    compare(&x.softmax(1)?.to_vec()?, |at| {
        let exact = power(&values[at]) / values[at / 70 * 70..][..70].iter().map(power).sum::<f64>();
        (exact, exact * share)
    })
}

/// A pulse at the second of 8 points goes once round the unit circle.
fn spectrum(device: &Device) -> Outcome {
    let pulse =
        device.tensor_as([8, 2], &Vec::from_iter((0..16).map(|at| f32::from(u8::from(at == 2)))), Storage::Rgba8)?;
    let tolerance = if device.info().precision.is_single() { 2e-6 } else { 5e-3 };
    compare(&pulse.fft()?.to_vec()?, |at| {
        let (sin, cos) = (-std::f64::consts::TAU * (at / 2) as f64 / 8.0).sin_cos();
        ([cos, sin][at % 2], tolerance)
    })
}

fn real_sums(device: &Device) -> Outcome {
    let mut values = samples(LEN, 7);
    // The first round takes the shaders for bounded numbers, and the second those for any.
    for last in [0.5, f32::INFINITY] {
        values[LEN - 1] = last;
        let tensor = device.tensor_as([LEN], &values, Storage::Rgba8)?;
        let (mut sum, mut size) = (0.0, 0.0);
        let step = |&value: &f32| {
            (sum, size) = (sum + f64::from(value), size + f64::from(value.abs().min(1.0)));
            (sum, size * tensor.scan_error_bound(LEN))
        };
        let expected: Vec<_> = values.iter().map(step).collect();
        compare(&tensor.scan(Scan::Inclusive)?.to_vec()?, |index| expected[index])?;
        compare(&tensor.reduce(Reduction::Sum)?.to_vec()?, |_| expected[LEN - 1])?;
    }
    Ok(())
}

fn integer_sums(device: &Device) -> Outcome {
    let values = words(LEN);
    let tensor = device.tensor([LEN], &values)?;
    let sum = |len: usize| values[..len].iter().map(|&value| u64::from(value)).sum::<u64>();
    same(&tensor.scan(Scan::WrappingExclusive)?.to_vec()?, (0..LEN).map(|len| sum(len) as u32))?;
    same(&tensor.reduce(Reduction::Carry)?.to_vec()?, [(sum(LEN) >> 32) as u32])?;
    let bytes = device.full([LEN], 255u8)?;
    compare(&bytes.reduce(Reduction::Mean)?.to_vec()?, |_| (255.0, 255.0 * bytes.sum_error_bound(LEN)))
}

fn selections(device: &Device) -> Outcome {
    let mut reals = samples(LEN, 8);
    (reals[2345], reals[2400]) = (1.000_000_1, 1.000_000_1);
    same(&device.tensor_as([LEN], &reals, Storage::Rgba8)?.reduce(Reduction::Argmax)?.to_vec()?, [2345u32])?;
    let values = words(LEN);
    let mask: Vec<u8> = values.iter().map(|value| (value % 3) as u8).collect();
    let kept = device.tensor([LEN], &values)?.compact(&device.tensor([LEN], &mask)?)?;
    same(&kept.to_vec()?, values.iter().copied().filter(|value| value % 3 != 0))
}

fn orders(device: &Device) -> Outcome {
    let values: Vec<u32> = words(300).into_iter().map(|word| word >> 25).collect();
    let tensor = device.tensor([values.len()], &values)?;
    let places_of = |value| (0u32..).zip(&values).filter(move |(_, own)| **own == value).map(|(place, _)| place);
    same(&tensor.argsort(Order::Ascending)?.to_vec()?, (0..128).flat_map(places_of))?;
    same(&tensor.histogram(128, 0.0..=128.0)?.to_vec()?, (0..128).map(|value| places_of(value).count() as u32))
}
