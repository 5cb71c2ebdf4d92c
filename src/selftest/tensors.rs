//! Checks of transfers, moves and conversions.

use super::{Outcome, Suite, compare, same, samples, words};
use crate::{Device, Element, Storage, Tensor};

pub(super) fn check(suite: &mut Suite<'_>) {
    suite.check("transfers keep every bit", transfers);
    suite.check("integers are moved exactly", |device| {
        let words = words(33 * 70);
        transposes(&device.tensor([33, 70], &words)?, &words)?;
        same(&device.full([5], -7)?.to_vec()?, [-7; 5])
    });
    suite.check("a recording", recording);
    for storage in suite.storages() {
        suite.check(format!("transpose of {storage}"), |device| {
            let tensor = device.tensor_as([12, 20], &samples(240, 1), storage)?;
            transposes::<f32>(&tensor, &tensor.to_vec()?)
        });
        if storage != Storage::Rgba8 {
            suite.check(format!("rgba8 to {storage} and back"), |device| converts(device, storage));
        }
    }
}

fn transfers(device: &Device) -> Outcome {
    let specials = [0.0, -0.0, 1e-45, -1e-40, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MAX, 0.1];
    let tensor = device.tensor_as([9], &specials, device.floating_storage())?;
    same(&tensor.to_vec()?, specials)?;
    same(&tensor.start_read()?.wait()?, specials)?;
    let bytes: Vec<u8> = (0..=255).chain([7]).collect();
    same(&device.tensor([257], &bytes)?.to_vec()?, bytes)
}

/// Whole numbers that every arithmetic holds, through a view, a product and what is fused into that.
fn recording(device: &Device) -> Outcome {
    let value = |index: usize| (index * 5 % 7) as f32 - 3.0;
    let upload = |first: usize| {
        device.tensor_as([4, 4], &Vec::from_iter((first..first + 16).map(value)), device.floating_storage())
    };
    let step = device.record(&[&upload(1)?], |x| Ok(vec![x[0].transpose()?.matmul(&x[0])?.mul(2)?.maximum(-3)?]))?;
    compare(&step.run(&[&upload(0)?])?.to_vec()?, |index| {
        let sum: f32 = (0..4).map(|term| value(4 * term + index / 4) * value(4 * term + index % 4)).sum();
        ((2.0 * sum).max(-3.0).into(), 18.0 * super::products::narrowing(device))
    })
}

fn transposes<T: Element>(tensor: &Tensor, values: &[T]) -> Outcome {
    let (rows, columns) = (tensor.shape()[0], tensor.shape()[1]);
    same(&tensor.transpose()?.to_vec()?, (0..values.len()).map(|index| values[index % rows * columns + index / rows]))
}

fn converts(device: &Device, storage: Storage) -> Outcome {
    let mut values = samples(64, 2);
    if storage == Storage::Float {
        values[..5].copy_from_slice(&[f32::MAX, f32::MIN_POSITIVE, f32::INFINITY, f32::NAN, 0.0]);
    }

    // With nothing known of its values, the device finds the range itself.
    let tensor = device.tensor_as([64], &values, Storage::Rgba8)?.reinterpreted(crate::ElementType::F32);
    let converted = tensor.to_storage(storage)?;
    let steps = if storage == Storage::Fixed16 { 65_535.0 } else { 255.0 };
    let rounding = 8.0 * device.info().precision.unit_roundoff();
    let tolerance = match storage {
        Storage::Half => 1.0 / 4096.0,
        _ if storage.is_fixed() => 1.0 / steps + rounding,
        _ => 0.0,
    };
    let stored = converted.to_vec()?;
    compare(&stored, |index| (values[index].into(), tolerance))?;
    let tolerance = if storage.is_fixed() { rounding } else { 0.0 };
    compare(&converted.to_storage(Storage::Rgba8)?.to_vec()?, |index| (stored[index].into(), tolerance))
}
