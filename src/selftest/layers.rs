//! Checks of the layers of a network, against sums in f64.

use super::{Outcome, Suite, compare, samples};
use crate::ops::network::constant::{Constant, Elements, Parameters, Quantization};
use crate::ops::network::{LayerKind, Window};
use crate::tensor::network::layers::{Ending, map_layer};
use crate::{Activation, ConvOptions, Device, Padding, Storage};

/// The side of the image, and its channels, as many as every layer gives.
const SIDE: usize = 4;
const CHANNELS: usize = 4;
const SHAPE: [usize; 4] = [1, SIDE, SIDE, CHANNELS];
const LEN: usize = SIDE * SIDE * CHANNELS;

pub(super) fn check(suite: &mut Suite<'_>) {
    suite.check("convolution", |device| convolution(device, false));
    suite.check("depthwise convolution", |device| convolution(device, true));
    suite.check("8-bit layers", eight_bit_layers);
    suite.check("softmax", softmax);
}

fn weights_shape(depthwise: bool) -> [usize; 4] {
    [if depthwise { 1 } else { CHANNELS }, 3, 3, CHANNELS]
}

/// Result `index` of a padded convolution with as many outputs as inputs, and the sum of its terms' sizes.
pub(crate) fn convolved(
    shape: [usize; 3],
    size: usize,
    depthwise: bool,
    operands: [&[f32]; 2],
    index: usize,
) -> [f64; 2] {
    let ([rows, columns, channels], [image, weights]) = (shape, operands);
    let (row, column, output) = (index / channels / columns, index / channels % columns, index % channels);
    let mut sums = [0.0; 2];
    for tap in 0..size * size {
        let inside = |at: usize, side: usize| at.checked_sub((size - 1) / 2).filter(|&at| at < side);
        let (Some(y), Some(x)) = (inside(row + tap / size, rows), inside(column + tap % size, columns)) else {
            continue;
        };
        let (filter, inputs) = if depthwise { (0, output..output + 1) } else { (output, 0..channels) };
        for input in inputs {
            let weight = weights[(filter * size * size + tap) * channels + input];
            let term = f64::from(image[(y * columns + x) * channels + input]) * f64::from(weight);
            sums = [sums[0] + term, sums[1] + term.abs()];
        }
    }
    sums
}

fn convolution(device: &Device, depthwise: bool) -> Outcome {
    let shape = weights_shape(depthwise);
    let (image, weights, bias) = (samples(LEN, 21), samples(shape.iter().product(), 22), samples(CHANNELS, 23));
    let upload = |shape: &[usize], values| device.tensor_as(shape, values, device.floating_storage());
    let (x, w) = (upload(&SHAPE, &image)?, upload(&shape, &weights)?);
    let options =
        ConvOptions::new().padding(Padding::Same).bias(&upload(&[CHANNELS], &bias)?).activation(Activation::Relu6);
    let (found, bound) = match depthwise {
        true => (x.depthwise_conv2d(&w, &options)?, x.depthwise_conv2d_error_bound(&w, &options)?),
        false => (x.conv2d(&w, &options)?, x.conv2d_error_bound(&w, &options)?),
    };
    compare(&found.to_vec()?, |index| {
        let [sum, size] = convolved([SIDE, SIDE, CHANNELS], 3, depthwise, [&image, &weights], index);
        let bias = f64::from(bias[index % CHANNELS]);
        ((sum + bias).clamp(0.0, 6.0), bound.relative * (size + bias.abs()) + bound.absolute)
    })
}

fn eight_bit_layers(device: &Device) -> Outcome {
    let [input, result] = [(1.0 / 128.0, 120), (1.0 / 16.0, 130)].map(|(scale, zero)| Quantization { scale, zero });
    let codes = |len, seed| samples(len, seed).into_iter().map(|value| (value * 127.0 + 128.0) as u8);
    let image: Vec<f32> = codes(LEN, 24).map(|code| input.real(code)).collect();
    let (scales, bias) = ([0.008, 0.001, 0.005, 0.003], samples(CHANNELS, 25));
    let filter = |depthwise: bool| {
        let shape = weights_shape(depthwise);
        let (codes, axis) = (codes(shape.iter().product(), 26).collect(), if depthwise { 3 } else { 0 });
        let weights = Constant::new(&shape, Elements::Codes { codes, zero: 128, scales: scales.to_vec(), axis });
        weights.map(|weights| Parameters { weights, bias: bias.clone() })
    };
    let (full, depthwise) = (filter(false)?, filter(true)?);
    let weights = [full.weights.values()?, depthwise.weights.values()?];
    let windows = [Window::valid(3, 1, 1)?.same(SIDE); 2];

    let x = device.tensor_as(SHAPE, &image, Storage::Unorm8.with_range(input.range()?))?;
    let ending = Ending { range: Some(result.range()?), ..Ending::REAL };
    let found = [
        x.slide_layer(LayerKind::Convolution, windows, Some(full), ending)?,
        x.slide_layer(
            LayerKind::Depthwise,
            windows,
            Some(depthwise),
            Ending { activation: Activation::Relu, ..ending },
        )?,
        map_layer(&[&x, &x], &[], ending, |x| x[0] + x[1])?,
        x.slide_layer(
            LayerKind::Average,
            [Window::valid(SIDE, 1, 1)?; 2],
            None,
            Ending { range: x.range(), ..ending },
        )?,
    ];

    // Rounding takes half a step, and half arithmetic up to one more.
    let steps = if device.info().precision.is_single() { 0.55 } else { 1.5 };
    let within = |quantization: Quantization| steps * f64::from(quantization.scale);
    let sum = |depthwise: bool, index: usize| {
        let operands = [&image[..], &weights[usize::from(depthwise)]];
        convolved([SIDE, SIDE, CHANNELS], 3, depthwise, operands, index)[0] + f64::from(bias[index % CHANNELS])
    };
    compare(&found[0].to_vec()?, |index| (sum(false, index), within(result)))?;
    compare(&found[1].to_vec()?, |index| (sum(true, index).max(0.0), within(result)))?;
    compare(&found[2].to_vec()?, |index| (2.0 * f64::from(image[index]), within(result)))?;
    compare(&found[3].to_vec()?, |channel| {
        let total: f64 = image[channel..].iter().step_by(CHANNELS).map(|&value| f64::from(value)).sum();
        (total / (SIDE * SIDE) as f64, within(input))
    })
}

fn softmax(device: &Device) -> Outcome {
    // These would overflow if the largest were not taken off first.
    let logits = [100.0, 102.0, 99.0, 101.5, -3.0, 0.0, 1.0, -200.0];
    let found = device.tensor_as([2, 4], &logits, device.floating_storage())?.softmax_layer(1.0, Ending::REAL)?;
    let power = |&logit: &f32| f64::from(logit).exp();
    compare(&found.to_vec()?, |index| {
        let sum: f64 = logits[index / 4 * 4..][..4].iter().map(power).sum();
        (power(&logits[index]) / sum, Activation::Sigmoid.error(&device.info().precision))
    })
}
