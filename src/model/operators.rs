//! Each operator and its options as operations on tensors. Shapes follow from the inputs; those that the file gives are not needed.

use super::codes::{Builtin, INT8, INT32, INT64, UINT8};
use super::constants::{ungrouped, unsupported};
use super::file::{FileTensor, Operator, check_limit};
use super::import::{Importer, ending};
use super::table::{Table, damaged};
use crate::error::try_zeroed;
use crate::ops::network::constant::{Constant, Elements, Parameters, filled_count};
use crate::ops::network::{LayerKind, Window};
use crate::tensor::network::layers::{Alignment, Ending, map_layer};
use crate::{Activation, Error, MAX_RANK, Result, Tensor};

impl Importer<'_> {
    /// `first` is the operator's first input. Gives the value of `result`.
    pub(super) fn translate(
        &mut self,
        builtin: Builtin,
        first: usize,
        operator: &Operator,
        options: Table,
        result: FileTensor,
    ) -> Result<Tensor> {
        let input = |position: usize| {
            let index = operator.inputs.get(position).copied().flatten();
            index.ok_or_else(|| damaged(format_args!("the operator lacks input {position}")))
        };
        let (x, bias, plain) = (self.value(first)?, input(2).ok(), ending(result.quantization()?)?);
        let (shape, activated) = (x.shape(), |activation| Ending { activation, ..plain });
        let fused = |field| fused(options, field).map(activated);
        let value = match builtin {
            Builtin::Convolution => {
                let mut parameters = self.parameters(&x, input(1)?, bias, 0)?;
                let ([outputs, height, width, inputs], [.., channels]) =
                    (image(&parameters.weights.shape)?, image(shape)?);
                let groups = channels / inputs;
                if groups > 1 && outputs % groups == 0 {
                    self.count_weights(&[outputs, height, width, channels])?;
                    parameters.weights = ungrouped(&parameters.weights, groups)?;
                }
                let windows = windows(options, shape, [height, width], pair(options, 4, 1)?)?;
                x.slide_layer(LayerKind::Convolution, windows, Some(parameters), fused(3)?)
            }
            Builtin::Depthwise => {
                let parameters = self.parameters(&x, input(1)?, bias, 3)?;
                let [_, height, width, _] = image(&parameters.weights.shape)?;
                let windows = windows(options, shape, [height, width], pair(options, 5, 1)?)?;
                x.slide_layer(LayerKind::Depthwise, windows, Some(parameters), fused(4)?)
            }
            Builtin::FullyConnected if options.flag(1)? => Err(unsupported("shuffled weights")),
            Builtin::FullyConnected => {
                let rows = x.dense_layer(self.parameters(&x, input(1)?, bias, 0)?, fused(0)?)?;
                let keeps_axes = options.flag(2)? && !shape.is_empty();
                if keeps_axes {
                    rows.reshape([&shape[..shape.len() - 1], &rows.shape()[1..]].concat())
                } else {
                    Ok(rows)
                }
            }
            Builtin::AveragePool | Builtin::MaxPool => {
                let kind = if builtin == Builtin::MaxPool { LayerKind::Max } else { LayerKind::Average };
                x.slide_layer(kind, windows(options, shape, pair(options, 3, 0)?, [1, 1])?, None, fused(5)?)
            }
            Builtin::Add => map_layer(&[&x, &self.value(input(1)?)?], &[], fused(0)?, |x| x[0] + x[1]),
            Builtin::Subtract => map_layer(&[&x, &self.value(input(1)?)?], &[], fused(0)?, |x| x[0] - x[1]),
            Builtin::Multiply => map_layer(&[&x, &self.value(input(1)?)?], &[], fused(0)?, |x| x[0] * x[1]),
            Builtin::Concatenation => {
                let parts = (0..operator.inputs.len())
                    .map(|position| self.value(input(position)?))
                    .collect::<Result<Vec<_>>>()?;
                Tensor::concatenation_layer(
                    &Vec::from_iter(&parts),
                    axis(options.scalar(0, 0i32)?.into(), shape)?,
                    fused(1)?,
                )
            }
            Builtin::Mean => {
                let mut marked = vec![false; shape.len()];
                for given in self.file.tensor(input(1)?)?.settings()? {
                    marked[axis(given, shape)?] = true;
                }
                let (means, kept) = (x.mean_layer(&marked, plain)?, (0..shape.len()).filter(|&axis| !marked[axis]));
                if options.flag(0)? { Ok(means) } else { means.reshape(Vec::from_iter(kept.map(|axis| shape[axis]))) }
            }
            Builtin::Pad => x.pad_layer(bytemuck::cast_slice(&self.lengths(input(1)?, 2 * shape.len())?), plain),
            Builtin::Reshape if plain.range != x.range() => {
                Err(Error::invalid("reshaping cannot change values; keep the scale and zero point"))
            }
            Builtin::Reshape => {
                let given = input(1).ok().map(|index| self.file.tensor(index)).transpose()?;
                let shape = new_shape(given, options, result, x.len())?;
                filled_count(&shape).and_then(|_| x.reshape(shape))
            }
            Builtin::ResizeBilinear => {
                let alignment = match (options.flag(2)?, options.flag(3)?) {
                    (false, false) => Alignment::Origin,
                    (true, false) => Alignment::Corners,
                    (false, true) => Alignment::Centers,
                    (true, true) => return Err(damaged("it aligns both the corners and the centres of pixels")),
                };
                let size = self.lengths(input(1)?, 2)?;
                x.resize_layer([size[0], size[1]], alignment, plain)
            }
            Builtin::Softmax => x.softmax_layer(options.scalar(0, 0.0)?, plain),
            Builtin::HardSwish => map_layer(&[&x], &[], plain, |x| x[0] * ((x[0] + 3.0).clamp(0.0, 6.0) * (1.0 / 6.0))),
            Builtin::Logistic => x.ended(activated(Activation::Sigmoid)),
            Builtin::Tanh => x.ended(activated(Activation::Tanh)),
            Builtin::Relu => x.ended(activated(Activation::Relu)),
            Builtin::Relu6 => x.ended(activated(Activation::Relu6)),
            Builtin::Quantize | Builtin::Dequantize => x.ended(plain),
        }?;
        if plain.range.is_some() { value.unless_nan_in(&x) } else { Ok(value) }
    }

    /// The weights and bias that are applied to `input`.
    fn parameters(
        &mut self,
        input: &Tensor,
        weights: usize,
        bias: Option<usize>,
        outputs_axis: usize,
    ) -> Result<Parameters> {
        let computed = || unsupported("weights or biases that are computed as the model runs");
        let quantization = input.range().map(|_| input.data.coding.step());
        let mut tensor = self.file.tensor(weights)?;
        // Early converters marked the signed weights of float layers as unsigned.
        let is_hybrid = quantization.is_none() && tensor.element == UINT8;
        if is_hybrid && tensor.scales(tensor.data.len())?.zero_points.iter().all(|&zero| zero == 0) {
            tensor.element = INT8;
        }
        let mut weights = self.constant(weights, tensor)?.ok_or_else(computed)?;
        if matches!(&weights.elements, Elements::Codes { scales, axis, .. } if scales.len() > 1 && *axis != outputs_axis)
        {
            weights = Constant::new(&weights.shape, Elements::Floats(weights.values()?))?;
        }
        let outputs = weights.shape.get(outputs_axis).copied().ok_or_else(|| damaged("the weights lack an axis"))?;

        let Some(index) = bias else { return Ok(Parameters { weights, bias: try_zeroed(outputs)? }) };
        let tensor = self.file.tensor(index)?;
        let bias = match (tensor.element, quantization, &weights.elements) {
            // A whole-number bias counts steps of the products.
            (INT32 | INT64, Some(step), Elements::Codes { scales, .. }) => {
                self.count_weights(&tensor.shape()?)?;
                let real = |(steps, &scale): (i64, &f32)| (steps as f64 * step * f64::from(scale)) as f32;
                tensor.integers()?.into_iter().zip(scales.iter().cycle()).map(real).collect()
            }
            _ => self.constant(index, tensor)?.ok_or_else(computed)?.values()?,
        };
        Ok(Parameters { weights, bias })
    }

    /// The `count` lengths in a tensor.
    fn lengths(&self, index: usize, count: usize) -> Result<Vec<usize>> {
        let given = self.file.tensor(index)?.settings()?;
        if given.len() != count {
            return Err(damaged(format_args!("{given:?} should be {count} lengths")));
        }
        given.into_iter().map(length).collect()
    }
}

fn length(given: i64) -> Result<usize> {
    usize::try_from(given).map_err(|_| damaged(format_args!("{given} is no length")))
}

fn axis(given: i64, shape: &[usize]) -> Result<usize> {
    let axis = usize::try_from(if given < 0 { given + shape.len() as i64 } else { given }).ok();
    axis.filter(|&axis| axis < shape.len()).ok_or_else(|| damaged(format_args!("shape {shape:?} has no axis {given}")))
}

fn image(shape: &[usize]) -> Result<[usize; 4]> {
    shape.try_into().map_err(|_| damaged(format_args!("shape {shape:?} should have four axes")))
}

fn fused(options: Table, field: u16) -> Result<Activation> {
    match options.scalar(field, 0u8)? {
        0 => Ok(Activation::None),
        1 => Ok(Activation::Relu),
        2 => Ok(Activation::Clamp { min: -1.0, max: 1.0 }),
        3 => Ok(Activation::Relu6),
        // LiteRT's own kernels disagree about these.
        _ => Err(unsupported("fused activations other than RELU, RELU6 and RELU_N1_TO_1")),
    }
}

/// Height and width, from two fields that have the width first.
fn pair(options: Table, field: u16, default: i32) -> Result<[usize; 2]> {
    Ok([length(options.scalar(field + 1, default)?.into())?, length(options.scalar(field, default)?.into())?])
}

/// The options of every windowed operator start with the padding and the strides.
fn windows(options: Table, shape: &[usize], size: [usize; 2], dilation: [usize; 2]) -> Result<[Window; 2]> {
    let (shape, stride) = (image(shape)?, pair(options, 1, 0)?);
    let along = |axis: usize| {
        let window = Window::valid(size[axis], stride[axis], dilation[axis])?;
        match options.scalar(0, 0u8)? {
            0 => Ok(window.same(shape[1 + axis])),
            1 => Ok(window),
            other => Err(damaged(format_args!("{other} is no kind of padding"))),
        }
    };
    Ok([along(0)?, along(1)?])
}

/// From the second input, or else the options, or else the result. One length may be -1, for the rest of `len`.
fn new_shape(given: Option<FileTensor>, options: Table, result: FileTensor, len: usize) -> Result<Vec<usize>> {
    let sides: Vec<i64> = match given {
        Some(tensor) if tensor.element == INT32 && tensor.shape()?.len() == 1 => tensor.settings()?,
        _ if options.has(0)? => {
            let sides = options.numbers::<i32>(0)?;
            check_limit(sides.len(), MAX_RANK, "axes in a tensor")?;
            sides.map(i64::from).collect()
        }
        _ => return result.shape(),
    };
    // How early converters wrote the shape of a single number.
    if sides == [0] && len == 1 {
        return Ok(Vec::new());
    }
    let open = sides.iter().position(|&side| side == -1);
    let known = |(axis, &side): (usize, &i64)| if Some(axis) == open { Ok(1) } else { length(side) };
    let mut shape = sides.iter().enumerate().map(known).collect::<Result<Vec<_>>>()?;
    if let Some(axis) = open {
        shape[axis] = shape.iter().fold(len, |rest, &side| rest / side.max(1));
    }
    Ok(shape)
}
