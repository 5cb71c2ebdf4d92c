//! Each operator and its options as operations on tensors. Shapes follow from the inputs; those that the file gives are not needed.

use super::codes::{INT8, INT32, INT64, UINT8};
use super::constants::{ungrouped, unsupported};
use super::file::{FileTensor, Operator, check_limit};
use super::import::{Importer, ending};
use super::table::{Table, damaged};
use crate::error::try_zeroed;
use crate::ops::network::constant::{Constant, Elements, Parameters, filled_count};
use crate::ops::network::{LayerKind, Window};
use crate::tensor::network::layers::{Ending, map_layer};
use crate::tensor::network::resize::Alignment;
use crate::tensor::operators::Elementwise;
use crate::{Activation, Error, MAX_RANK, Result, Tensor};

/// An operator's name, the code of its kind of options if it reads any, and its result.
type Row = (&'static str, Option<u8>, fn(&mut Use<'_, '_>) -> Result<Tensor>);

const OPERATORS: &[Row] = &[
    ("ADD", Some(11), |op| op.arithmetic(|x| x[0] + x[1])),
    ("AVERAGE_POOL_2D", Some(5), |op| op.pool(LayerKind::Average)),
    ("CONCATENATION", Some(10), |op| op.concatenation()),
    ("CONV_2D", Some(1), |op| op.convolution()),
    ("DEPTHWISE_CONV_2D", Some(2), |op| op.depthwise()),
    (DEQUANTIZE, None, |op| op.activated(Activation::None)),
    ("FULLY_CONNECTED", Some(8), |op| op.fully_connected()),
    ("HARD_SWISH", None, |op| op.map(|x| x[0] * ((x[0] + 3.0).clamp(0.0, 6.0) * (1.0 / 6.0)))),
    ("LOGISTIC", None, |op| op.activated(Activation::Sigmoid)),
    ("MAX_POOL_2D", Some(5), |op| op.pool(LayerKind::Max)),
    ("MEAN", Some(27), |op| op.mean()),
    ("MUL", Some(21), |op| op.arithmetic(|x| x[0] * x[1])),
    ("PAD", None, |op| op.x.pad_layer(bytemuck::cast_slice(&op.lengths(2 * op.x.shape().len())?), op.plain)),
    ("QUANTIZE", None, |op| op.activated(Activation::None)),
    ("RELU", None, |op| op.activated(Activation::Relu)),
    ("RELU6", None, |op| op.activated(Activation::Relu6)),
    ("RESHAPE", Some(17), |op| op.reshape()),
    ("RESIZE_BILINEAR", Some(15), |op| op.resize()),
    ("SOFTMAX", Some(9), |op| op.x.softmax_layer(op.options.scalar(0, 0.0)?, op.plain)),
    ("SQUEEZE", Some(30), |op| op.squeeze()),
    ("SUB", Some(28), |op| op.arithmetic(|x| x[0] - x[1])),
    ("TANH", None, |op| op.activated(Activation::Tanh)),
];

pub(super) const DEQUANTIZE: &str = "DEQUANTIZE";

pub(super) fn is_supported(name: &str) -> bool {
    OPERATORS.iter().any(|row| row.0 == name)
}

/// One use of an operator in a file.
struct Use<'a, 'b> {
    importer: &'b mut Importer<'a>,
    operator: &'b Operator<'a>,
    options: Table<'a>,
    /// Its first input.
    x: Tensor,
    result: FileTensor<'a>,
    /// How its result is stored, with no activation.
    plain: Ending,
}

impl<'a> Importer<'a> {
    /// The value of `result`, which a supported operator gives from `x` and its other inputs.
    pub(super) fn translate(
        &mut self,
        name: &str,
        operator: &Operator<'a>,
        x: Tensor,
        result: FileTensor<'a>,
    ) -> Result<Tensor> {
        let &(_, options, translate) = OPERATORS.iter().find(|row| row.0 == name).ok_or_else(|| unsupported(name))?;
        let (options, plain) = (operator.options(options)?, ending(result.quantization()?)?);
        let mut op = Use { importer: self, operator, options, x, result, plain };
        let value = translate(&mut op)?;
        if plain.range.is_some() { value.unless_nan_in(&op.x) } else { Ok(value) }
    }
}

impl Use<'_, '_> {
    fn input(&self, position: usize) -> Result<usize> {
        let index = self.operator.inputs.get(position).copied().flatten();
        index.ok_or_else(|| damaged(format_args!("the operator lacks input {position}")))
    }

    /// With the activation that this field of the options names.
    fn fused(&self, field: u16) -> Result<Ending> {
        let activation = match self.options.scalar(field, 0u8)? {
            0 => Activation::None,
            1 => Activation::Relu,
            2 => Activation::Clamp { min: -1.0, max: 1.0 },
            3 => Activation::Relu6,
            // LiteRT's own kernels disagree about these.
            _ => return Err(unsupported("fused activations other than RELU, RELU6 and RELU_N1_TO_1")),
        };
        Ok(Ending { activation, ..self.plain })
    }

    fn activated(&self, activation: Activation) -> Result<Tensor> {
        self.x.ended(Ending { activation, ..self.plain })
    }

    fn map(&self, formula: Elementwise) -> Result<Tensor> {
        map_layer(&[&self.x], &[], self.plain, formula)
    }

    fn arithmetic(&mut self, formula: Elementwise) -> Result<Tensor> {
        map_layer(&[&self.x, &self.importer.value(self.input(1)?)?], &[], self.fused(0)?, formula)
    }

    fn convolution(&mut self) -> Result<Tensor> {
        let mut parameters = self.parameters(0)?;
        let [outputs, height, width, inputs] = image(&parameters.weights.shape)?;
        let channels = image(self.x.shape())?[3];
        let groups = channels / inputs;
        if groups > 1 && outputs % groups == 0 {
            self.importer.count_weights(&[outputs, height, width, channels])?;
            parameters.weights = ungrouped(&parameters.weights, groups)?;
        }
        let windows = self.windows([height, width], self.pair(4, 1)?)?;
        self.x.slide_layer(LayerKind::Convolution, windows, Some(parameters), self.fused(3)?)
    }

    fn depthwise(&mut self) -> Result<Tensor> {
        let parameters = self.parameters(3)?;
        let [_, height, width, _] = image(&parameters.weights.shape)?;
        let windows = self.windows([height, width], self.pair(5, 1)?)?;
        self.x.slide_layer(LayerKind::Depthwise, windows, Some(parameters), self.fused(4)?)
    }

    fn fully_connected(&mut self) -> Result<Tensor> {
        if self.options.flag(1)? {
            return Err(unsupported("shuffled weights"));
        }
        let parameters = self.parameters(0)?;
        let rows = self.x.dense_layer(parameters, self.fused(0)?)?;
        match (self.options.flag(2)?, self.x.shape()) {
            (true, [batch @ .., _]) => rows.reshape([batch, &rows.shape()[1..]].concat()),
            _ => Ok(rows),
        }
    }

    fn pool(&self, kind: LayerKind) -> Result<Tensor> {
        self.x.slide_layer(kind, self.windows(self.pair(3, 0)?, [1, 1])?, None, self.fused(5)?)
    }

    fn concatenation(&mut self) -> Result<Tensor> {
        let parts = (0..self.operator.inputs.len()).map(|position| self.importer.value(self.input(position)?));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let axis = axis(self.options.scalar(0, 0i32)?.into(), self.x.shape())?;
        Tensor::concatenation_layer(&Vec::from_iter(&parts), axis, self.fused(1)?)
    }

    fn mean(&self) -> Result<Tensor> {
        let (shape, mut marked) = (self.x.shape(), vec![false; self.x.shape().len()]);
        for given in self.importer.file.tensor(self.input(1)?)?.settings()? {
            marked[axis(given, shape)?] = true;
        }
        let (means, kept) = (self.x.mean_layer(&marked, self.plain)?, (0..shape.len()).filter(|&axis| !marked[axis]));
        if self.options.flag(0)? { Ok(means) } else { means.reshape(Vec::from_iter(kept.map(|axis| shape[axis]))) }
    }

    fn reshaped(&self, shape: Vec<usize>) -> Result<Tensor> {
        if self.plain.range != self.x.range() {
            return Err(Error::invalid("reshaping cannot change values; keep the scale and zero point"));
        }
        filled_count(&shape).and_then(|_| self.x.reshape(shape))
    }

    /// With no axes given, all of length 1 go.
    fn squeeze(&self) -> Result<Tensor> {
        let shape = self.x.shape();
        let given =
            self.options.numbers::<i32>(0)?.map(|given| axis(given.into(), shape)).collect::<Result<Vec<_>>>()?;
        let stays = |axis: &usize| if given.is_empty() { shape[*axis] != 1 } else { !given.contains(axis) };
        self.reshaped((0..shape.len()).filter(stays).map(|axis| shape[axis]).collect())
    }

    fn reshape(&self) -> Result<Tensor> {
        let given = self.input(1).ok().map(|index| self.importer.file.tensor(index)).transpose()?;
        self.reshaped(new_shape(given, self.options, self.result, self.x.len())?)
    }

    fn resize(&self) -> Result<Tensor> {
        let alignment = match (self.options.flag(2)?, self.options.flag(3)?) {
            (false, false) => Alignment::Origin,
            (true, false) => Alignment::Corners,
            (false, true) => Alignment::Centers,
            (true, true) => return Err(damaged("it aligns both the corners and the centres of pixels")),
        };
        let size = self.lengths(2)?;
        self.x.resize_layer([size[0], size[1]], alignment, self.plain)
    }

    /// Height and width, from two fields that have the width first.
    fn pair(&self, field: u16, default: i32) -> Result<[usize; 2]> {
        let side = |field| length(self.options.scalar(field, default)?.into());
        Ok([side(field + 1)?, side(field)?])
    }

    /// The options of every windowed operator start with the padding and the strides.
    fn windows(&self, size: [usize; 2], dilation: [usize; 2]) -> Result<[Window; 2]> {
        let (shape, stride) = (image(self.x.shape())?, self.pair(1, 0)?);
        let along = |axis: usize| {
            let window = Window::valid(size[axis], stride[axis], dilation[axis])?;
            match self.options.scalar(0, 0u8)? {
                0 => Ok(window.same(shape[1 + axis])),
                1 => Ok(window),
                other => Err(damaged(format_args!("{other} is no kind of padding"))),
            }
        };
        Ok([along(0)?, along(1)?])
    }

    /// The weights and bias, which are its second and third inputs.
    fn parameters(&mut self, outputs_axis: usize) -> Result<Parameters> {
        let (weights, bias, input, importer) = (self.input(1)?, self.input(2).ok(), &self.x, &mut *self.importer);
        let computed = || unsupported("weights or biases that are computed as the model runs");
        let quantization = input.range().map(|_| input.data.coding.step());
        let mut tensor = importer.file.tensor(weights)?;
        // Early converters marked the signed weights of float layers as unsigned.
        let is_hybrid = quantization.is_none() && tensor.element == UINT8;
        if is_hybrid && tensor.scales(tensor.data.len())?.zero_points.iter().all(|&zero| zero == 0) {
            tensor.element = INT8;
        }
        let mut weights = importer.constant(weights, tensor)?.ok_or_else(computed)?;
        if matches!(&weights.elements, Elements::Codes { scales, axis, .. } if scales.len() > 1 && *axis != outputs_axis)
        {
            weights = Constant::new(&weights.shape, Elements::Floats(weights.values()?))?;
        }
        let outputs = weights.shape.get(outputs_axis).copied().ok_or_else(|| damaged("the weights lack an axis"))?;

        let Some(index) = bias else { return Ok(Parameters { weights, bias: try_zeroed(outputs)? }) };
        let tensor = importer.file.tensor(index)?;
        let bias = match (tensor.element, quantization, &weights.elements) {
            // A whole-number bias counts steps of the products.
            (INT32 | INT64, Some(step), Elements::Codes { scales, .. }) => {
                importer.count_weights(&tensor.shape()?)?;
                let real = |(steps, &scale): (i64, &f32)| (steps as f64 * step * f64::from(scale)) as f32;
                tensor.integers()?.into_iter().zip(scales.iter().cycle()).map(real).collect()
            }
            _ => importer.constant(index, tensor)?.ok_or_else(computed)?.values()?,
        };
        Ok(Parameters { weights, bias })
    }

    /// The `count` lengths in its second input.
    fn lengths(&self, count: usize) -> Result<Vec<usize>> {
        let given = self.importer.file.tensor(self.input(1)?)?.settings()?;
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
