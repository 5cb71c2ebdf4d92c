//! Products and dense layers, with the bounds of `docs/matmul.md`.

use super::Case;
use crate::{Activation, Linear, MatmulOptions, Result, Storage, ValueRange};

super::operations!(matmul, matmul_with, matmul_streamed, linear);

fn matmul(case: &mut Case) -> Result<()> {
    let [m, k, n] = [case.side(), case.side(), case.side()];
    let (long, batch) = (case.length(), case.form.within(0..=3));
    let shapes: [[&[usize]; 2]; 5] = [
        [&[m, k], &[k, n]],
        [&[m.min(3), long], &[long]],
        [&[k], &[k, n]],
        [&[batch, m.min(8), k], &[k, n]],
        [&[batch, 1, m.min(5), k], &[2, k, n.min(5)]],
    ];
    let [a, b] = case.form.pick(&shapes);
    let (a, b) = (case.floats(a)?, case.floats(b)?);
    case.within(&a.matmul(&b)?, a.matmul_error_bound(&b, &MatmulOptions::new())?.max_error)
}

fn matmul_with(case: &mut Case) -> Result<()> {
    let [m, k, n] = [case.side(), case.side(), case.side()];
    let [turn_a, turn_b, row] = [(); 3].map(|()| case.form.one_in(2));
    let a = case.floats(&if turn_a { [k, m] } else { [m, k] })?;
    let b = case.floats(&if turn_b { [n, k] } else { [k, n] })?;
    let c = case.floats(&[if row { 1 } else { m }, n])?;
    let options = MatmulOptions::new().transpose_a(turn_a).transpose_b(turn_b);
    let options = options.alpha(case.data.float()).add(case.data.float(), &c).output(case.storage());
    case.within(&a.matmul_with(&b, &options)?, a.matmul_error_bound(&b, &options)?.max_error)
}

fn matmul_streamed(case: &mut Case) -> Result<()> {
    let [m, k, n] = [case.side(), case.side(), case.side()];
    let (device, a, b) = (case.device, case.values(m * k), case.values(k * n));
    let mut c = vec![0.0; m * n];
    device.matmul_streamed([m, k, n], &a, &b, &mut c)?;
    let [a, b] = [([m, k], a), ([k, n], b)].map(|(shape, values)| device.tensor(shape, &values));
    let bound = a?.matmul_error_bound(&b?, &MatmulOptions::new())?.max_error;
    // Each further block of terms adds a rounding, and a block holds at least one term.
    let roundings = (k * k) as f64 * f64::from(f32::EPSILON) / 2.0;
    case.within(&device.tensor_as([m, n], &c, Storage::Rgba8)?, bound + roundings)
}

fn linear(case: &mut Case) -> Result<()> {
    let [outputs, inputs, batch] = [case.side(), case.side(), case.form.pick(&[1, 1, 3, 17])];
    let (device, storage) = (case.device, case.storage());
    let activation = case.form.pick(&[Activation::None, Activation::Relu, Activation::Sigmoid, Activation::Tanh]);
    let (mut weights, bias) = (case.values(outputs * inputs), case.values(outputs));
    let builder = Linear::builder(device, [outputs, inputs], &weights);
    let mut layer = builder.bias(&bias).storage(storage).activation(activation).build()?;
    if case.data.one_in(2) {
        weights.reverse();
        layer.set_weights(&weights)?;
    }
    let x = case.floats(&[batch, inputs])?;
    let y = layer.apply(&x)?;

    let format = if storage.is_scaled() { storage.with_range(ValueRange::new(-1.0, 1.0)?) } else { storage.into() };
    let (a, bias) = (device.tensor_as([outputs, inputs], &weights, format)?, device.tensor([outputs], &bias)?);
    let product = x.matmul_error_bound(&a, &MatmulOptions::new().transpose_b(true).add(1.0, &bias))?;
    case.within(&y, product.max_error + activation.error(&device.info().precision))
}
