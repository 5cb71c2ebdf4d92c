//! Checks for the faults that real chips and drivers are known to have. `docs/devices.md` lists them.

use super::{Outcome, Suite, compare, same, samples, words};
use crate::{Device, ElementType, Result, Storage, Tensor};

pub(super) fn check(suite: &mut Suite<'_>) {
    if !suite.device.caps().is_some_and(|caps| caps.gives_up_range()) {
        suite.check("floats have the range of a single", range);
        suite.check("large floats are whole", large_floats);
        suite.check("NaN is made and kept", not_a_number);
    }
    suite.check("zero stays zero", zeros);
    suite.check("sin and cos", |device| {
        function(device, Tensor::sin, f64::sin, [-3.125, 3.125])?;
        function(device, Tensor::cos, f64::cos, [-3.125, 3.125])
    });
    suite.check("exp and log", |device| {
        function(device, Tensor::exp, f64::exp, [-1.0, 1.0])?;
        function(device, Tensor::log, f64::ln, [0.25, 4.0])
    });
    suite.check("old contents do not leak into padding", padding);
    suite.check("an upload replaces a result", upload_after_drawing);
}

/// In bytes, so that the codecs have their part.
fn vector(device: &Device, values: &[f32]) -> Result<Tensor> {
    device.tensor_as([values.len()], values, Storage::Rgba8)
}

fn range(device: &Device) -> Outcome {
    let values = [3e-15, 0.005, 300.0, -1e18];
    let x = vector(device, &values)?;
    let rounding = 8.0 * device.info().precision.unit_roundoff();
    compare(&x.mul(&x)?.to_vec()?, |at| (f64::from(values[at]).powi(2), rounding * f64::from(values[at]).powi(2)))
}

fn large_floats(device: &Device) -> Outcome {
    let values = [3.0 * 2f32.powi(30), -2f32.powi(100), 2.5, -2.5];
    let x = vector(device, &values)?;
    same(&x.floor()?.to_vec()?, values.map(f32::floor))?;
    same(&x.cast(ElementType::U32)?.to_vec()?, values.map(|value| value as u32))
}

fn not_a_number(device: &Device) -> Outcome {
    let (a, b) = ([0.0, f32::NAN, f32::NAN, f32::INFINITY], [f32::INFINITY, 0.0, 2.0, -2.0]);
    compare(&vector(device, &a)?.mul(&vector(device, &b)?)?.to_vec()?, |at| ((a[at] * b[at]).into(), 0.0))
}

fn zeros(device: &Device) -> Outcome {
    let doubled = vector(device, &[0.0, 1.25, -3.0])?.mul(2)?.to_storage(Storage::Rgba8)?;
    same(&doubled.to_vec()?, [0.0f32, 2.5, -6.0])
}

/// Holds an operator to the bound of `docs/operators.md`.
fn function(
    device: &Device,
    apply: fn(&Tensor) -> Result<Tensor>,
    exact: fn(f64) -> f64,
    [low, high]: [f32; 2],
) -> Outcome {
    let values: Vec<_> = (0..=64u8).map(|step| low + (high - low) * f32::from(step) / 64.0).collect();
    let bound = if device.info().precision.is_single() { 2e-5 } else { 1e-2 };
    compare(&apply(&vector(device, &values)?)?.to_vec()?, |at| {
        let exact = exact(values[at].into());
        (exact, bound * exact.abs().max(1.0))
    })
}

/// A ragged product takes the textures of one that was full of NaN.
fn padding(device: &Device) -> Outcome {
    let storage = device.floating_storage();
    let poison = device.tensor_as([8, 8], &[f32::NAN; 64], storage)?;
    drop(poison.matmul(&poison.transpose()?)?);
    let values: Vec<_> = samples(56, 9).into_iter().map(|value| (4.0 * value).round()).collect();
    let (a, b) = (device.tensor_as([8, 7], &values, storage)?, device.tensor_as([7, 8], &values, storage)?);
    let tolerance = 16.0 * super::products::narrowing(device);
    compare(&a.matmul(&b)?.to_vec()?, |at| {
        ((0..7).map(|term| values[at / 8 * 7 + term] * values[term * 8 + at % 8]).sum::<f32>().into(), tolerance)
    })
}

fn upload_after_drawing(device: &Device) -> Outcome {
    let words = words(24);
    let mut drawn = device.tensor([4, 6], &[7u32; 24])?.transpose()?;
    drawn.write(&words)?;
    same(&drawn.to_vec()?, words)
}
