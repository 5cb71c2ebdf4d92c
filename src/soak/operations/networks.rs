//! Convolutions, and small networks as a model's file gives them, with the bounds of `docs/models.md`.

use super::Case;
use crate::ops::network::constant::{Constant, Elements, Parameters, Quantization};
use crate::ops::network::{LayerKind, Window};
use crate::tensor::network::layers::{Ending, map_layer};
use crate::{Activation, ConvOptions, Padding, Result};

super::operations!(conv2d, depthwise_conv2d, network);

/// Height, width and channels. Every window here fits it.
fn image_shape(case: &mut Case) -> [usize; 3] {
    [case.side().clamp(5, 12), case.side().clamp(5, 17), case.form.within(1..=6)]
}

fn options(case: &mut Case, outputs: usize) -> Result<ConvOptions> {
    let [stride, dilation] = [(); 2].map(|()| [case.form.within(1..=2), case.form.within(1..=2)]);
    let options = ConvOptions::new().stride(stride).dilation(dilation).bias(&case.floats(&[outputs])?);
    let activation = case.form.pick(&[Activation::None, Activation::Relu, Activation::Relu6]);
    Ok(options.padding(case.form.pick(&[Padding::Valid, Padding::Same])).activation(activation))
}

fn conv2d(case: &mut Case) -> Result<()> {
    let (shape, outputs) = (image_shape(case), case.form.within(1..=9));
    let weights = [outputs, case.form.within(1..=3), case.form.within(1..=3), shape[2]];
    let (image, weights, options) = (case.floats(&shape)?, case.floats(&weights)?, options(case, outputs)?);
    case.within(&image.conv2d(&weights, &options)?, image.conv2d_error_bound(&weights, &options)?.max_error)
}

fn depthwise_conv2d(case: &mut Case) -> Result<()> {
    let shape = image_shape(case);
    let weights @ [.., outputs] = [case.form.within(1..=3), 3, shape[2] * case.form.within(1..=2)];
    let (image, weights, options) = (case.floats(&shape)?, case.floats(&weights)?, options(case, outputs)?);
    let bound = image.depthwise_conv2d_error_bound(&weights, &options)?.max_error;
    case.within(&image.depthwise_conv2d(&weights, &options)?, bound)
}

/// Float or 8-bit weights and a bias, which keep results within 1 for inputs within 1.
fn filter(case: &mut Case, shape: &[usize]) -> Result<Parameters> {
    let count: usize = shape.iter().product();
    let scale = 0.75 * shape[0] as f32 / count as f32;
    let elements = if case.form.one_in(2) {
        Elements::Floats(case.values(count).into_iter().map(|weight| weight * scale).collect())
    } else {
        let codes = (0..count).map(|_| case.data.word() as u8).collect();
        Elements::Codes { codes, zero: 128, scales: vec![scale / 128.0], axis: 0 }
    };
    let bias = case.values(shape[0]).into_iter().map(|bias| bias / 4.0).collect();
    Ok(Parameters { weights: Constant::new(shape, elements)?, bias })
}

/// A convolution with a shortcut, a pool, and a classifier.
fn network(case: &mut Case) -> Result<()> {
    let [height, width, channels] = image_shape(case);
    let (shape, classes) = ([1, height, width, channels], case.form.within(2..=7));
    let (window, image) = (Window::valid(3, 1, 1)?, case.floats(&shape)?);
    let (weights, classifier) = (filter(case, &[channels, 3, 3, channels])?, filter(case, &[classes, channels])?);
    let pooling = case.form.pick(&[LayerKind::Max, LayerKind::Average]);
    let range = case.form.one_in(2).then(|| Quantization { scale: 1.0 / 256.0, zero: 0 }.range()).transpose()?;
    let network = case.device.record(&[&image], |x| {
        let (windows, relu) =
            ([height, width].map(|side| window.same(side)), Ending { activation: Activation::Relu, range: None });
        let convolved = x[0].slide_layer(LayerKind::Convolution, windows, Some(weights), relu)?;
        let joined = map_layer(&[&convolved, &x[0]], &[], Ending::REAL, |x| x[0] * x[1])?;
        let pooled = joined.slide_layer(pooling, [Window::valid(2, 2, 1)?; 2], None, Ending::REAL)?;
        Ok(vec![
            convolved,
            pooled.dense_layer(classifier, Ending::REAL)?.softmax_layer(1.0, Ending { range, ..Ending::REAL })?,
        ])
    })?;
    let bound = if case.device.info().precision.is_single() { 1e-4 } else { 2e-2 };
    for output in network.run_all(&[&image])? {
        case.within(&output, bound + output.data.coding.step() / 2.0)?;
    }
    Ok(())
}
