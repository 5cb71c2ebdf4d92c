//! Moving and converting, with the bounds of `docs/tensors.md`.

use super::Case;
use crate::{Format, Result, Storage, ValueRange};

super::operations!(transpose, overwrite, convert);

fn transpose(case: &mut Case) -> Result<()> {
    let shape = case.any_shape();
    let input = if case.form.one_in(2) { case.floats(&shape) } else { case.of_any_type(&shape) }?;
    case.exact(&input.transpose()?)
}

/// A clone keeps its values, whatever they are.
fn overwrite(case: &mut Case) -> Result<()> {
    let shape = case.any_shape();
    let mut values: Vec<_> = (0..shape.iter().product()).map(|_| f32::from_bits(case.data.word())).collect();
    let mut tensor = case.device.tensor_as(&shape, &values, crate::Storage::Rgba8)?;
    let first = tensor.clone();
    values.reverse();
    tensor.write(&values)?;
    let second = tensor.reshape([values.len()])?;
    tensor.fill(case.data.pick(&[0.1, f32::NEG_INFINITY, f32::NAN, f32::MAX]))?;
    [first, second, tensor].iter().try_for_each(|result| case.exact(result))
}

fn convert(case: &mut Case) -> Result<()> {
    let shape = case.any_shape();
    let (input, storage) = (case.floats(&shape)?, case.storage());
    let given = case.form.one_in(2) && storage.is_fixed();
    let format = if given { storage.with_range(ValueRange::new(-0.5, 1.0)?) } else { Format::from(storage) };
    let result = input.to_storage(format)?;
    let coders = [&input, &result].iter().filter(|tensor| tensor.storage().is_fixed()).count();
    // A tie between two halves may go either way.
    let rounding = if storage == Storage::Half { 0.5f64.powi(11) } else { result.data.coding.step() / 2.0 };
    case.within(&result, rounding + 8.0 * case.u() * coders as f64)
}
