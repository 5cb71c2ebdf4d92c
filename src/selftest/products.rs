//! Checks of matrix multiply and dense layers, against sums in f64.

use super::{Outcome, Suite, compare, samples};
use crate::{Activation, Device, Linear, MatmulOptions, Storage};

pub(super) fn check(suite: &mut Suite<'_>) {
    let floating = suite.device.floating_storage();
    let halves = suite.storages().into_iter().filter(|&storage| storage == Storage::Half);
    for storage in [floating, Storage::Fixed16, Storage::Unorm8].into_iter().chain(halves) {
        // Enough terms for a trip of the longest loop, and some more.
        suite.check(format!("product of {storage}"), |device| product(device, [storage; 2], [16, 72, 16], false));
    }
    suite.check("ragged product of two storages", |device| {
        product(device, [Storage::Fixed16, Storage::Unorm8], [5, 7, 3], false)
    });
    suite.check("product with alpha and beta", |device| product(device, [floating; 2], [16, 16, 16], true));
    suite.check("long sum", |device| product(device, [floating; 2], [1, 2048, 4], false));
    suite.check("powers of two survive a product", powers_of_two);
    suite.check("an infinity stays in its row", infinity);
    let layers =
        [(floating, Activation::Relu6), (Storage::Fixed16, Activation::Sigmoid), (Storage::Unorm8, Activation::Tanh)];
    for (storage, activation) in layers {
        suite.check(format!("layer of {storage} with {activation}"), |device| layer(device, storage, activation));
    }
}

/// The sum of the products of `terms`, and of their absolute values.
fn sums(terms: impl Iterator<Item = (f32, f32)>) -> (f64, f64) {
    terms
        .map(|(a, b)| f64::from(a) * f64::from(b))
        .fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()))
}

fn product(device: &Device, storages: [Storage; 2], [m, k, n]: [usize; 3], scaled: bool) -> Outcome {
    let (a, b, c) = (samples(m * k, 3), samples(k * n, 4), samples(m * n, 5));
    let (left, right) = (device.tensor_as([m, k], &a, storages[0])?, device.tensor_as([k, n], &b, storages[1])?);
    let (alpha, beta) = if scaled { (-1.5, 0.25) } else { (1.0, 0.0) };
    let options =
        MatmulOptions::new().alpha(alpha).add(beta, &device.tensor_as([m, n], &c, device.floating_storage())?);
    let bound = left.matmul_error_bound(&right, &options)?;
    compare(&left.matmul_with(&right, &options)?.to_vec()?, |index| {
        let terms = (0..k).map(|term| (alpha * a[index / n * k + term], b[term * n + index % n]));
        let (sum, size) = sums(terms.chain([(beta, c[index])]));
        (sum, bound.relative * size + bound.absolute)
    })
}

fn powers_of_two(device: &Device) -> Outcome {
    // In half arithmetic a neighbour is a thousand times further away.
    let last_place = if device.info().precision.is_single() { 1 } else { 1 << 13 };
    let values: Vec<f32> = (2..=253)
        .flat_map(|field| [-last_place, 0, last_place].map(|step| bytemuck::cast((field << 23) + step)))
        .collect();
    let storage = device.floating_storage();
    let rounding = narrowing(device);
    let x = device.tensor_as([values.len(), 1], &values, storage)?;
    compare(&x.matmul(&device.tensor_as([1, 1], &[1.0], storage)?)?.to_vec()?, |index| {
        (values[index].into(), f64::from(values[index]) * rounding)
    })
}

/// How far a product of values that 16 bits hold can be off, as a share of the largest term. It is zero at full accuracy.
pub(super) fn narrowing(device: &Device) -> f64 {
    if device.caps().is_some_and(crate::caps::Caps::gives_up_bits) { 0.5f64.powi(9) } else { 0.0 }
}

fn infinity(device: &Device) -> Outcome {
    let storage = device.floating_storage();
    let a = [1.0, 2.0, 3.0, 4.0, f32::INFINITY, 6.0, 7.0, 8.0, 9.0];
    let b = [1.0, 0.0, 2.0, 1.0, -1.0, 0.0, 0.0, 3.0, 1.0];
    let found = device.tensor_as([3, 3], &a, storage)?.matmul(&device.tensor_as([3, 3], &b, storage)?)?;
    compare(&found.to_vec()?, |index| {
        let sum = sums((0..3).map(|term| (a[index / 3 * 3 + term], b[term * 3 + index % 3]))).0;
        (if narrowing(device) > 0.0 && sum.is_infinite() { f64::NAN } else { sum }, 27.0 * narrowing(device))
    })
}

fn layer(device: &Device, storage: Storage, activation: Activation) -> Outcome {
    let (outputs, inputs) = (8, 16);
    let (weights, bias, x) = (samples(outputs * inputs, 6), samples(outputs, 7), samples(inputs, 8));
    let layer = Linear::builder(device, [outputs, inputs], &weights)
        .bias(&bias)
        .storage(storage)
        .activation(activation)
        .build()?;
    let input = device.tensor_as([inputs], &x, device.floating_storage())?;
    // No activation is steeper than 1, so the bound of the product serves.
    let bound =
        device.tensor_as([outputs, inputs], &weights, storage)?.matmul_error_bound(&input, &MatmulOptions::new())?;
    compare(&layer.apply(&input)?.to_vec()?, |row| {
        let terms = weights[row * inputs..].iter().copied().zip(x.iter().copied());
        let (sum, size) = sums(terms.chain([(1.0, bias[row])]));
        let exact = match activation {
            Activation::Sigmoid => 1.0 / (1.0 + (-sum).exp()),
            Activation::Tanh => sum.tanh(),
            _ => sum.clamp(0.0, 6.0),
        };
        (exact, bound.relative * size + bound.absolute + activation.error(&device.info().precision))
    })
}
