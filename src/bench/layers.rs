//! Times a convolution layer beside the crate's own matrix multiply, and checks it against f64.

use super::timing::{Subject, medians};
use crate::caps::Family;
use crate::format::element_count;
use crate::ops::network::constant::{Constant, Elements, Parameters};
use crate::ops::network::{LayerKind, Window};
use crate::selftest::layers::convolved;
use crate::selftest::samples;
use crate::tensor::network::layers::Ending;
use crate::{ConvOptions, Device, DeviceInfo, Error, Padding, Recording, Result, Tensor};

/// About this many multiply-adds are repeated in f64, on results from all over the image.
const CHECKED_WORK: usize = 1 << 26;

/// A square layer with a stride of 1, `Padding::Same`, no activation, and as many outputs as inputs.
#[derive(Clone, Copy, Debug)]
pub struct ConvCase {
    /// The side of the image.
    pub size: usize,
    /// The channels of the input, and of the result.
    pub channels: usize,
    /// The side of the window.
    pub kernel: usize,
    /// Also times the crate's matrix multiply.
    pub baseline: bool,
    /// How many timings each median is taken from, at most.
    pub rounds: usize,
}

/// The square product that a layer is measured against.
#[derive(Clone, Debug, serde::Serialize)]
pub struct ProductBaseline {
    /// 2048, or 1024 on a software driver and the CPU.
    pub size: usize,
    /// With both operands on the device.
    pub gflops: f64,
    /// The layer's GFLOP/s over that.
    pub ratio: f64,
}

/// Times are medians. Inputs and weights are uniform in (-1, 1).
#[derive(Clone, Debug, serde::Serialize)]
pub struct ConvReport {
    /// The device.
    pub device: DeviceInfo,
    /// The side of the image.
    pub size: usize,
    /// The channels of the input, and of the result.
    pub channels: usize,
    /// The side of the window.
    pub kernel: usize,
    /// As a model runs the layer: planned once, from a tensor to a tensor, until the device is idle again.
    pub resident_ms: f64,
    /// The same, from a slice on the host to a slice on the host. The weights stay on the device.
    pub end_to_end_ms: f64,
    /// Of `Tensor::conv2d`, which plans each call and reads the weights as they lie.
    pub method_ms: f64,
    /// Of the resident layer. Taps in the padding count.
    pub gflops: f64,
    /// The larger relative Frobenius error of the layer and the method, against f64.
    pub error: f64,
    /// Whether each result that was checked is within `Tensor::conv2d_error_bound`.
    pub within_bound: bool,
    /// `None` unless it was asked for.
    pub matmul: Option<ProductBaseline>,
}

fn recorded(image: &Tensor, kernel: usize, weights: &[f32]) -> Result<Recording> {
    let (size, channels) = (image.shape()[1], image.shape()[3]);
    let weights = Constant::new(&[channels, kernel, kernel, channels], Elements::Floats(weights.to_vec()))?;
    let (parameters, windows) =
        (Parameters { weights, bias: vec![0.0; channels] }, [Window::valid(kernel, 1, 1)?.same(size); 2]);
    image.device().record(&[image], |x| {
        Ok(vec![x[0].slide_layer(LayerKind::Convolution, windows, Some(parameters), Ending::REAL)?])
    })
}

/// Measures `case` in the device's floating storage.
///
/// # Errors
/// If a size is zero or past the limits, or a layer fails.
pub fn conv(device: &Device, case: &ConvCase) -> Result<ConvReport> {
    let ConvCase { size, channels, kernel, rounds, .. } = *case;
    let (shape, weights_shape) = ([1, size, size, channels], [channels, kernel, kernel, channels]);
    if [size, channels, kernel].contains(&0) {
        return Err(Error::invalid("an empty layer takes no time; give sizes of at least 1"));
    }
    let (len, terms) = (element_count(&shape)?, element_count(&weights_shape)? / channels);
    let (image, weights) = (samples(len, 1), samples(terms * channels, 2));
    let upload = |shape: &[usize], values: &[f32]| device.tensor_as(shape, values, device.floating_storage());
    let (x, w) = (upload(&shape, &image)?, upload(&weights_shape, &weights)?);
    let layer = recorded(&x, kernel, &weights)?;
    let options = ConvOptions::new().padding(Padding::Same);

    let mut found = layer.run(&[&x])?.to_vec::<f32>()?;
    let results = [found.clone(), x.conv2d(&w, &options)?.to_vec()?];
    let bound = x.conv2d_error_bound(&w, &options)?;
    let (mut squares, mut mistakes, mut within_bound) = (0.0, [0.0; 2], true);
    // An odd step, so that with a power of two of channels it visits every one.
    for index in (0..len).step_by((len / (CHECKED_WORK / terms).max(1)) | 1) {
        let [exact, sizes] = convolved([size, size, channels], kernel, false, [&image, &weights], index);
        squares += exact * exact;
        for (result, mistakes) in results.iter().zip(&mut mistakes) {
            let mistake = f64::from(result[index]) - exact;
            *mistakes += mistake * mistake;
            within_bound &= mistake.abs() <= bound.relative * sizes + bound.absolute;
        }
    }

    let is_gpu = device.engine().is_some_and(|engine| engine.caps.family != Family::Software);
    let side = if is_gpu { 2048 } else { 1024 };
    let square = case.baseline.then(|| upload(&[side, side], &samples(side * side, 3))).transpose()?;
    let mut subjects: Vec<Subject<'_>> = vec![
        Box::new(|| layer.run(&[&x]).map(drop)),
        Box::new(|| layer.run(&[&upload(&shape, &image)?])?.read_into(&mut found)),
        Box::new(|| x.conv2d(&w, &options).map(drop)),
    ];
    if let Some(square) = &square {
        square.matmul(square)?;
        subjects.push(Box::new(|| square.matmul(square).map(drop)));
    }
    let times = medians(device, &mut subjects, rounds)?;

    let gflops = 2.0 * len as f64 * terms as f64 / times[0] / 1e6;
    let matmul = times.get(3).map(|ms| 2.0 * (side as f64).powi(3) / ms / 1e6);
    Ok(ConvReport {
        device: device.info().clone(),
        size,
        channels,
        kernel,
        resident_ms: times[0],
        end_to_end_ms: times[1],
        method_ms: times[2],
        gflops,
        error: (mistakes[0].max(mistakes[1]) / squares).sqrt(),
        within_bound,
        matmul: matmul.map(|product| ProductBaseline { size: side, gflops: product, ratio: gflops / product }),
    })
}
