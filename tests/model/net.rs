//! Builds a model with seeded weights, and computes with the oracle what each of its tensors holds for seeded inputs.

use crate::oracle::{self, Array, Window};
use crate::setups::uniform;
use crate::writer::Field::{Byte, Float, Int, Ints};
use crate::writer::{FLOAT16, FLOAT32, Fields, File, FileTensor, INT8, INT32, INT64, Operator, UINT8};

/// How a model holds its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Float,
    /// Weights are float16, behind a DEQUANTIZE.
    Half,
    /// Weights are int8, and activations are floats.
    Hybrid,
    /// Weights have a scale for each channel.
    Int8,
    /// Weights have one scale, and a zero point.
    Uint8,
}

#[derive(Clone, Copy, Debug)]
pub enum Fused {
    None,
    Relu,
    Unit,
    Relu6,
}

impl Fused {
    fn apply(self, x: &Array) -> Array {
        let [min, max] = [[f64::MIN, f64::MAX], [0.0, f64::MAX], [-1.0, 1.0], [0.0, 6.0]][self as usize];
        x.map(|x| x.clamp(min, max))
    }
}

pub const ADD: i32 = 0;
pub const MUL: i32 = 18;
pub const SUB: i32 = 41;
pub const LOGISTIC: i32 = 14;
pub const RELU: i32 = 19;
pub const RELU6: i32 = 21;
pub const TANH: i32 = 28;
pub const HARD_SWISH: i32 = 117;
const DEQUANTIZE: i32 = 6;
const QUANTIZE: i32 = 114;

/// The scale of 8-bit values, and the code of zero among 0 to 255.
type Steps = (f32, i64);

/// Tensors are named by their index.
pub struct Net {
    /// Of the tensors that are added next.
    pub kind: Kind,
    pub file: File,
    pub arrays: Vec<Array>,
}

fn ints(values: &[usize]) -> Vec<i32> {
    values.iter().map(|&value| value as i32).collect()
}

/// Steps that span a little less than `array`, so that some of it saturates.
fn spanning(array: &Array) -> Steps {
    let (min, max) = array.values.iter().fold((0f64, 1e-3f64), |(min, max), &value| (min.min(value), max.max(value)));
    (((max - min) * 0.97 / 255.0) as f32, (-min / (max - min) * 255.0).round() as i64)
}

fn code(value: f64, (scale, zero): Steps) -> i64 {
    ((value / f64::from(scale)).round() as i64 + zero).clamp(0, 255)
}

impl Net {
    pub fn new(kind: Kind) -> Self {
        Self { kind, file: File::default(), arrays: Vec::new() }
    }

    pub fn is_8_bit(&self) -> bool {
        matches!(self.kind, Kind::Int8 | Kind::Uint8)
    }

    pub fn steps(&self, tensor: usize) -> Option<Steps> {
        let tensor = &self.file.tensors[tensor];
        Some((*tensor.scales.first()?, tensor.zero_point + if tensor.element == INT8 { 128 } else { 0 }))
    }

    pub fn input(&mut self, shape: &[usize], size: f64) -> usize {
        let input = self.computed(self.random(shape, size), None);
        self.file.inputs.push(input as i32);
        input
    }

    /// As after a ReLU, so that its zero point is its first code.
    pub fn positive_input(&mut self, shape: &[usize], size: f64) -> usize {
        let input = self.computed(self.random(shape, size).map(|value| value.max(0.0)), None);
        self.file.inputs.push(input as i32);
        input
    }

    pub fn output(&mut self, tensor: usize) {
        self.file.outputs.push(tensor as i32);
    }

    /// An operand that is in the file.
    pub fn constant(&mut self, shape: &[usize]) -> usize {
        let array = self.random(shape, 2.0);
        if !self.is_8_bit() {
            return self.floats(array);
        }
        let index = self.computed(array, None);
        let (steps, sign) = (self.steps(index).unwrap(), if self.kind == Kind::Int8 { 128 } else { 0 });
        self.file.tensors[index].data =
            self.arrays[index].values.iter().map(|&x| code(x, steps) as u8 ^ sign).collect();
        index
    }

    /// With `groups` above 1, each output reads only its share of the channels.
    pub fn convolution(&mut self, x: usize, [outputs, groups]: [usize; 2], window: Window, fused: Fused) -> usize {
        let weights = self.weights(&[outputs, window.size[0], window.size[1], self.arrays[x].shape[3] / groups], 0);
        let sums = oracle::convolution(&self.arrays[x], &self.arrays[weights], window);
        let own = [(3, Byte(fused as u8)), (4, Int(window.dilation[1] as i32)), (5, Int(window.dilation[0] as i32))];
        self.biased(3, [x, weights], (1, window_fields(window, &own)), sums, fused)
    }

    pub fn depthwise(&mut self, x: usize, multiplier: usize, window: Window, fused: Fused) -> usize {
        let weights = self.weights(&[1, window.size[0], window.size[1], self.arrays[x].shape[3] * multiplier], 3);
        let sums = oracle::depthwise(&self.arrays[x], &self.arrays[weights], window);
        let [down, across] = window.dilation.map(|dilation| Int(dilation as i32));
        let own = [(3, Int(multiplier as i32)), (4, Byte(fused as u8)), (5, across), (6, down)];
        self.biased(4, [x, weights], (2, window_fields(window, &own)), sums, fused)
    }

    pub fn dense(&mut self, x: usize, [outputs, inputs]: [usize; 2], keep_axes: bool, fused: Option<Fused>) -> usize {
        let weights = self.weights(&[outputs, inputs], 0);
        let mut sums = oracle::dense(&self.arrays[x], &self.arrays[weights]);
        if keep_axes {
            sums = sums.reshaped(&[self.arrays[x].shape.split_last().unwrap().1, &[outputs]].concat());
        }
        let options = (8, vec![(0, Byte(fused.unwrap_or(Fused::None) as u8)), (2, Byte(keep_axes.into()))]);
        let Some(fused) = fused else {
            // With no bias at all.
            let result = self.operator(9, &[x, weights], Some(options), sums, None);
            self.file.operators.last_mut().unwrap().inputs.push(-1);
            return result;
        };
        self.biased(9, [x, weights], options, sums, fused)
    }

    pub fn pool(&mut self, x: usize, is_max: bool, window: Window, fused: Fused) -> usize {
        let own = [(3, Int(window.size[1] as i32)), (4, Int(window.size[0] as i32)), (5, Byte(fused as u8))];
        let pooled = fused.apply(&oracle::pool(&self.arrays[x], window, is_max));
        self.operator(if is_max { 17 } else { 1 }, &[x], Some((5, window_fields(window, &own))), pooled, self.steps(x))
    }

    pub fn arithmetic(&mut self, code: i32, left: usize, right: usize, fused: Fused) -> usize {
        let (options, join): (u8, fn(f64, f64) -> f64) = match code {
            ADD => (11, |a, b| a + b),
            SUB => (28, |a, b| a - b),
            _ => (21, |a, b| a * b),
        };
        let result = fused.apply(&oracle::zip(&self.arrays[left], &self.arrays[right], join));
        self.operator(code, &[left, right], Some((options, vec![(0, Byte(fused as u8))])), result, None)
    }

    pub fn mean(&mut self, x: usize, axes: &[i32], keep_axes: bool) -> usize {
        let counted: Vec<usize> = axes.iter().map(|&axis| self.axis(x, axis)).collect();
        let means = oracle::mean(&self.arrays[x], &counted);
        let kept = (0..means.shape.len()).filter(|axis| keep_axes || !counted.contains(axis));
        let shape: Vec<usize> = kept.map(|axis| means.shape[axis]).collect();
        let axes = self.settings(&[axes.len()], axes);
        self.operator(40, &[x, axes], Some((27, vec![(0, Byte(keep_axes.into()))])), means.reshaped(&shape), None)
    }

    pub fn pad(&mut self, x: usize, amounts: &[[usize; 2]], as_int64: bool) -> usize {
        let settings = self.settings(&[amounts.len(), 2], &ints(amounts.as_flattened()));
        if as_int64 {
            let tensor = &mut self.file.tensors[settings];
            tensor.data = amounts.as_flattened().iter().flat_map(|&amount| (amount as i64).to_le_bytes()).collect();
            tensor.element = INT64;
        }
        self.operator(34, &[x, settings], None, oracle::pad(&self.arrays[x], amounts), self.steps(x))
    }

    pub fn concatenate(&mut self, parts: &[usize], axis: i32) -> usize {
        // LiteRT joins int8 tensors only if they are quantized alike.
        let steps = self.steps(parts[0]).filter(|_| self.kind == Kind::Int8);
        let alike = |&part: &usize| match steps {
            Some(_) if self.steps(part) != steps => {
                self.operator(QUANTIZE, &[part], None, self.arrays[part].clone(), steps)
            }
            _ => part,
        };
        let parts: Vec<usize> = parts.iter().map(alike).collect();
        let arrays: Vec<&Array> = parts.iter().map(|&part| &self.arrays[part]).collect();
        let joined = oracle::concatenate(&arrays, self.axis(parts[0], axis));
        self.operator(2, &parts, Some((10, vec![(0, Int(axis))])), joined, steps)
    }

    /// The new shape is in the options or a second input, with its last length left open.
    pub fn reshape(&mut self, x: usize, shape: &[usize], in_options: bool) -> usize {
        let open = [&ints(shape)[..shape.len() - 1], &[-1]].concat();
        let (inputs, options) = match in_options {
            true => (vec![x], Some((17, vec![(0, Ints(open))]))),
            false => (vec![x, self.settings(&[open.len()], &open)], None),
        };
        self.operator(22, &inputs, options, self.arrays[x].clone().reshaped(shape), self.steps(x))
    }

    /// With no `axes`, every one of length 1 goes.
    pub fn squeeze(&mut self, x: usize, axes: &[i32], shape: &[usize]) -> usize {
        let options = Some((30, vec![(0, Ints(axes.to_vec()))]));
        self.operator(43, &[x], options, self.arrays[x].clone().reshaped(shape), self.steps(x))
    }

    pub fn resize(&mut self, x: usize, size: [usize; 2], corners: bool, centers: bool) -> usize {
        let resized = oracle::resize(&self.arrays[x], size, corners, centers);
        let (size, options) =
            (self.settings(&[2], &ints(&size)), vec![(2, Byte(corners.into())), (3, Byte(centers.into()))]);
        self.operator(23, &[x, size], Some((15, options)), resized, self.steps(x))
    }

    pub fn softmax(&mut self, x: usize, beta: f32) -> usize {
        let shares = oracle::softmax(&self.arrays[x], beta.into());
        self.operator(25, &[x], Some((9, vec![(0, Float(beta))])), shares, Some((1.0 / 256.0, 0)))
    }

    pub fn function(&mut self, code: i32, x: usize) -> usize {
        let (function, steps): (fn(f64) -> f64, _) = match code {
            LOGISTIC => (|x| 1.0 / (1.0 + (-x).exp()), Some((1.0 / 256.0, 0))),
            TANH => (f64::tanh, Some((1.0 / 128.0, 128))),
            RELU => (|x| x.max(0.0), None),
            RELU6 => (|x| x.clamp(0.0, 6.0), None),
            _ => (|x| x * (x + 3.0).clamp(0.0, 6.0) / 6.0, None),
        };
        self.operator(code, &[x], None, self.arrays[x].map(function), steps)
    }

    /// QUANTIZE or DEQUANTIZE, after which the model is of another kind.
    pub fn convert(&mut self, x: usize, kind: Kind) -> usize {
        self.kind = kind;
        self.operator(if self.is_8_bit() { QUANTIZE } else { DEQUANTIZE }, &[x], None, self.arrays[x].clone(), None)
    }

    fn axis(&self, x: usize, axis: i32) -> usize {
        axis.rem_euclid(self.arrays[x].shape.len() as i32) as usize
    }

    /// Off centre, so that zero points are not in the middle.
    fn random(&self, shape: &[usize], size: f64) -> Array {
        let values = uniform(shape.iter().product(), self.arrays.len() as u64);
        let value = |value: f32| f64::from(((f64::from(value) * 0.9 + 0.1) * size) as f32);
        Array { shape: shape.to_vec(), values: values.into_iter().map(value).collect() }
    }

    fn push(&mut self, array: Array, tensor: FileTensor) -> usize {
        let name = format!("t{}", self.arrays.len());
        self.file.tensors.push(FileTensor { name, shape: ints(&array.shape), ..tensor });
        self.arrays.push(array);
        self.arrays.len() - 1
    }

    /// A tensor with no data in the file. In an 8-bit model it is rounded to `steps`, or to steps that suit it.
    fn computed(&mut self, array: Array, steps: Option<Steps>) -> usize {
        if !self.is_8_bit() {
            return self.push(array, FileTensor::default());
        }
        let (scale, zero) = steps.unwrap_or_else(|| spanning(&array));
        let rounded = array.map(|value| (code(value, (scale, zero)) - zero) as f64 * f64::from(scale));
        let (element, zero_point) = if self.kind == Kind::Int8 { (INT8, zero - 128) } else { (UINT8, zero) };
        self.push(rounded, FileTensor { element, scales: vec![scale], zero_point, ..FileTensor::default() })
    }

    fn operator(
        &mut self,
        code: i32,
        inputs: &[usize],
        options: Option<(u8, Fields)>,
        result: Array,
        steps: Option<Steps>,
    ) -> usize {
        let result = self.computed(result, steps);
        let (inputs, outputs) = (ints(inputs), vec![result as i32]);
        self.file.operators.push(Operator { code, custom_name: None, inputs, outputs, options, ..Operator::default() });
        result
    }

    fn settings(&mut self, shape: &[usize], values: &[i32]) -> usize {
        let data = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let array = Array { shape: shape.to_vec(), values: Vec::new() };
        self.push(array, FileTensor { element: INT32, data, ..FileTensor::default() })
    }

    fn floats(&mut self, array: Array) -> usize {
        if self.kind != Kind::Half {
            let data = array.values.iter().flat_map(|&value| (value as f32).to_le_bytes()).collect();
            return self.push(array, FileTensor { element: FLOAT32, data, ..FileTensor::default() });
        }
        let array = array.map(|value| half::f16::from_f64(value).to_f64());
        let data = array.values.iter().flat_map(|&value| half::f16::from_f64(value).to_le_bytes()).collect();
        let halves = self.push(array.clone(), FileTensor { element: FLOAT16, data, ..FileTensor::default() });
        self.operator(DEQUANTIZE, &[halves], None, array, None)
    }

    fn weights(&mut self, shape: &[usize], outputs_axis: usize) -> usize {
        let terms = shape.iter().product::<usize>() / shape[outputs_axis];
        let size = 3.0 / (terms as f64).sqrt();
        let array = self.random(shape, size);
        let (element, zero_point, channels) = match self.kind {
            Kind::Float | Kind::Half => return self.floats(array),
            Kind::Hybrid | Kind::Int8 => (INT8, 0, shape[outputs_axis]),
            Kind::Uint8 => (UINT8, 110, 1),
        };
        let scales: Vec<f32> = (0..channels).map(|channel| (size / 127.0 / (1 + channel % 3) as f64) as f32).collect();
        let steps = array.map(|value| (value / size * 127.0).round());
        let data = steps.values.iter().map(|&steps| (steps as i64 + zero_point) as u8).collect();
        let real = Array::from_fn(shape, |at| steps.at(at) * f64::from(scales[at[outputs_axis] % channels]));
        let scales_axis = if channels > 1 { outputs_axis as i32 } else { 0 };
        self.push(real, FileTensor { element, data, scales, zero_point, scales_axis, ..FileTensor::default() })
    }

    fn biased(
        &mut self,
        code: i32,
        [x, weights]: [usize; 2],
        options: (u8, Fields),
        sums: Array,
        fused: Fused,
    ) -> usize {
        let mut array = self.random(&sums.shape[sums.shape.len() - 1..], 1.0);
        let bias = match self.steps(x) {
            None => self.floats(array),
            Some((scale, _)) => {
                let scales: Vec<f32> = self.file.tensors[weights].scales.iter().map(|own| own * scale).collect();
                let mut data = Vec::new();
                for (value, &scale) in array.values.iter_mut().zip(scales.iter().cycle()) {
                    let steps = (*value / f64::from(scale)).round();
                    data.extend((steps as i32).to_le_bytes());
                    *value = steps * f64::from(scale);
                }
                self.push(array, FileTensor { element: INT32, data, scales, ..FileTensor::default() })
            }
        };
        let result = fused.apply(&oracle::zip(&sums, &self.arrays[bias], |sum, bias| sum + bias));
        self.operator(code, &[x, weights, bias], Some(options), result, None)
    }
}

fn window_fields(window: Window, own: &[(u16, crate::writer::Field)]) -> Fields {
    let [down, across] = window.stride.map(|stride| Int(stride as i32));
    [&[(0, Byte((!window.same).into())), (1, across), (2, down)], own].concat()
}
