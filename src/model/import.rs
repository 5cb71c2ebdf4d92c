//! From a file to a recording: which operators are needed, whether they run, and what stands for each tensor.

use std::rc::Rc;

use super::codes::{COMPLEX64, FLOAT16, FLOAT32, INT8, UINT8, type_name};
use super::constants::{MAX_SETTINGS, unsupported};
use super::file::{File, FileTensor, Operator, check_limit};
use super::operators::{DENSIFY, DEQUANTIZE, SHAPE, is_supported};
use super::table::damaged;
use super::{Model, ModelLayer, ModelTensor};
use crate::format::Layout;
use crate::ops::network::constant::{Constant, Elements, Quantization};
use crate::tensor::network::layers::Ending;
use crate::tensor::recording::Recorder;
use crate::{Device, ElementType, Error, ErrorKind, MAX_ELEMENTS, Result, Tensor};

/// What is known of a tensor of the file.
#[derive(Clone, Default)]
struct Entry {
    value: Option<Tensor>,
    constant: Option<Rc<Constant>>,
    /// Integers or bools that were worked out on the host.
    folded: Option<Tensor>,
}

pub(super) struct Importer<'a> {
    pub file: File<'a>,
    device: &'a Device,
    /// Where operators on constants run, once.
    pub host: Device,
    slots: Vec<Entry>,
    /// Constants count each time that they are used, as each use may be packed anew.
    weights: usize,
    multiply_adds: u64,
}

pub(super) fn ending(quantization: Option<Quantization>) -> Result<Ending> {
    Ok(Ending { range: quantization.map(Quantization::range).transpose()?, ..Ending::REAL })
}

fn layer(operator: String, name: String, result: &Tensor) -> ModelLayer {
    ModelLayer {
        operator,
        name,
        shape: result.shape().to_vec(),
        milliseconds: 0.0,
        weight_bytes: 0,
        draws: 0,
        fetches: 0,
        output_bytes: result.size_in_bytes(),
    }
}

pub(super) fn import(device: &Device, bytes: &[u8]) -> Result<Model> {
    let file = File::new(bytes)?;
    let ([inputs, outputs], operators) = (file.ends()?, file.operators()?);
    let needed = needed(file.tensors.len, &operators, &outputs);
    check_support(&file, operators.iter().zip(&needed).filter_map(|(operator, needed)| needed.then_some(operator)))?;
    let slots = vec![Entry::default(); file.tensors.len];
    let mut importer = Importer { file, device, host: Device::cpu(), slots, weights: 0, multiply_adds: 0 };

    importer.check_weights(&operators)?;

    let (mut layers, mut specs) = (Vec::new(), Vec::new());
    for &input in &inputs {
        let tensor = importer.file.tensor(input)?;
        let (name, shape) = (tensor.name()?, tensor.shape()?);
        let spec = tensor.quantization().and_then(|held| ending(held)?.spec(device, &shape));
        let spec = spec.map_err(|error| within(error, format!("input {name:?}")))?;
        // As uploads lie, so that one in the model's own storage needs no copy.
        specs.push(spec.laid_out(device, Layout::for_shape));
    }
    let recorder = Recorder::new(device, &specs);
    for (&input, value) in inputs.iter().zip(&recorder.inputs) {
        importer.define(input, Entry { value: Some(value.clone()), ..Entry::default() })?;
        layers.push(layer("INPUT".into(), importer.file.tensor(input)?.name()?, value));
    }
    for (index, operator) in operators.iter().enumerate().filter(|&(index, _)| needed[index]) {
        let name = importer.file.operator_name(operator.code_index)?;
        recorder.trace.label.set(Some(layers.len()));
        let added =
            importer.add(operator, &name).map_err(|error| within(error, format!("operator {index}, {name}")))?;
        layers.extend(added.map(|(value, result)| layer(name, result, &value)));
    }
    let values = outputs.iter().map(|&output| importer.value(output)).collect::<Result<Vec<_>>>()?;
    let (inputs, outputs) = (importer.describe(&inputs)?, importer.describe(&outputs)?);
    Ok(Model { multiply_adds: importer.multiply_adds, recording: recorder.finish(&values)?, layers, inputs, outputs })
}

/// Says where in the model an error lies. Shapes and types that do not fit are the file's fault, not the caller's.
fn within(error: Error, place: String) -> Error {
    let kind = if matches!(error.kind(), ErrorKind::ShapeMismatch | ErrorKind::TypeMismatch) {
        ErrorKind::InvalidArgument
    } else {
        error.kind()
    };
    Error::new(kind, format!("{place}: {error}"))
}

/// Refuses a model with everything that it lacks in one message.
fn check_support<'a>(file: &File, operators: impl Iterator<Item = &'a Operator<'a>>) -> Result<()> {
    let mut missing = Vec::new();
    for operator in operators {
        let name = file.operator_name(operator.code_index)?;
        if !is_supported(&name) {
            missing.push(name);
            continue;
        }
        for &index in operator.inputs.iter().chain(&operator.outputs).flatten() {
            let tensor = file.tensor(index)?;
            let is_result = operator.outputs.contains(&Some(index));
            let known = match tensor.element {
                FLOAT32 | INT8 | UINT8 => true,
                FLOAT16 => !is_result || name == DENSIFY,
                // Complex numbers have an axis more than the file says, which only these know of.
                COMPLEX64 => name == "RESHAPE" || name == if is_result { "RFFT2D" } else { "COMPLEX_ABS" },
                _ => tensor.is_whole(),
            };
            let lack = match tensor.sparsity()? {
                _ if !known => Some(type_name(tensor.element)),
                Some(_) if name != DENSIFY => Some("sparse weights".to_owned()),
                _ => tensor.obstacle()?.map(str::to_owned),
            };
            if let Some(lack) = lack {
                missing.push(format!("{name} with {lack}"));
                break;
            }
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    // Branches and loops keep their operators in the other subgraphs.
    for index in (0..file.codes.len).filter(|_| file.has_more_subgraphs) {
        missing.extend(Some(file.operator_name(index)?).filter(|name| !is_supported(name)));
    }
    let missing: std::collections::BTreeSet<String> = missing.into_iter().collect();
    Err(unsupported(Vec::from_iter(missing).join(", ")))
}

/// For each operator, whether an output depends on it.
fn needed(tensors: usize, operators: &[Operator], outputs: &[usize]) -> Vec<bool> {
    let (mut read, mut needed) = (vec![false; tensors], vec![false; operators.len()]);
    outputs.iter().for_each(|&output| read[output] = true);
    for (operator, needed) in operators.iter().zip(&mut needed).rev() {
        *needed = operator.outputs.iter().flatten().any(|&output| read[output]);
        operator.inputs.iter().flatten().for_each(|&input| read[input] |= *needed);
    }
    needed
}

impl<'a> Importer<'a> {
    /// What stands for a tensor.
    pub fn value(&mut self, index: usize) -> Result<Tensor> {
        if let Some(value) = &self.slots[index].value {
            return Ok(value.clone());
        }
        if !self.is_known(index)? {
            return Err(damaged(format_args!(
                "tensor {:?} is read before anything writes it",
                self.file.tensor(index)?.name()?
            )));
        }
        let value = self.known_value(index, self.device.clone())?;
        Ok(self.slots[index].value.insert(value).clone())
    }

    /// The same on the host, for a tensor that is known before the model runs.
    pub fn value_on_host(&mut self, index: usize) -> Result<Tensor> {
        self.known_value(index, self.host.clone())
    }

    fn known_value(&mut self, index: usize, device: Device) -> Result<Tensor> {
        let tensor = self.file.tensor(index)?;
        if tensor.is_whole() {
            let numbers = self.slots[index].folded.clone().map_or_else(|| tensor.whole_numbers(&self.host), Ok)?;
            self.count_weights(numbers.shape())?;
            return match numbers.element_type() {
                ElementType::U8 => device.tensor(numbers.shape(), &numbers.to_vec::<u8>()?),
                _ => device.tensor(numbers.shape(), &numbers.to_vec::<i32>()?),
            };
        }
        let constant =
            self.constant(index, tensor)?.ok_or_else(|| unsupported("settings that are computed as the model runs"))?;
        // Halves, and bytes with several scales, become floats.
        ending(tensor.quantization().ok().flatten())?.constant(&device, &constant.shape, &constant.values()?)
    }

    /// Whether its values are known before the model runs.
    fn is_known(&self, index: usize) -> Result<bool> {
        let (Entry { value, constant, folded }, tensor) = (&self.slots[index], self.file.tensor(index)?);
        let is_in_file = !tensor.data.is_empty() || tensor.is_whole() && tensor.shape()?.contains(&0);
        Ok(constant.is_some()
            || folded.is_some()
            || is_in_file && (value.as_ref()).is_none_or(|value| !value.is_traced()))
    }

    /// A short list of integers, such as axes or a shape.
    pub fn settings(&self, index: usize) -> Result<Vec<i64>> {
        let Some(numbers) = &self.slots[index].folded else { return self.file.tensor(index)?.settings() };
        check_limit(numbers.len(), MAX_SETTINGS, "numbers in a list of axes or sizes")?;
        Ok(numbers.to_vec::<i32>()?.into_iter().map(i64::from).collect())
    }

    /// The values of a tensor, if they are known before the model runs.
    pub fn constant(&mut self, index: usize, tensor: FileTensor) -> Result<Option<Rc<Constant>>> {
        let slot = self.slots[index].clone();
        if slot.constant.is_none() && (slot.value.is_some() || tensor.data.is_empty()) {
            return Ok(None);
        }
        let shape = slot.constant.as_ref().map_or_else(|| tensor.shape(), |constant| Ok(constant.shape.clone()))?;
        self.count_weights(&shape)?;
        let constant = slot.constant.map_or_else(|| tensor.constant(), Ok)?;
        Ok(Some(self.slots[index].constant.insert(constant).clone()))
    }

    /// Call it before allocating them.
    pub fn count_weights(&mut self, shape: &[usize]) -> Result<()> {
        self.weights = self.weights.saturating_add(shape.iter().fold(1, |count, &side| side.saturating_mul(count)));
        check_limit(self.weights, MAX_ELEMENTS, "or more weights")
    }

    /// Many tensors may share one buffer, so even a small file is counted before any is decoded.
    fn check_weights(&mut self, operators: &[Operator]) -> Result<()> {
        for &input in operators.iter().flat_map(|operator| &operator.inputs).flatten() {
            let tensor = self.file.tensor(input)?;
            if !tensor.data.is_empty() {
                self.count_weights(&tensor.shape()?)?;
            }
        }
        self.weights = 0;
        Ok(())
    }

    /// Gives the value and the name of the operator's result, unless that is a constant.
    fn add(&mut self, operator: &Operator<'a>, name: &str) -> Result<Option<(Tensor, String)>> {
        let outputs: Option<Vec<usize>> = operator.outputs.iter().copied().collect();
        let (&[Some(first), ..], Some(outputs @ [output, ..])) = (&operator.inputs[..], outputs.as_deref()) else {
            return Err(damaged("the operator needs an input and an output"));
        };
        let results = outputs.iter().map(|&output| self.file.tensor(output)).collect::<Result<Vec<_>>>()?;
        let (source, result) = (self.file.tensor(first)?, results[0]);
        let constant = match name {
            DENSIFY => Some(self.count_weights(&source.shape()?).and_then(|()| source.densified())?),
            DEQUANTIZE if result.element == FLOAT32 => self.constant(first, source)?,
            _ => None,
        };
        if constant.is_some() {
            return self.define(*output, Entry { constant, ..Entry::default() }).map(|()| None);
        }
        let mut folds = results.iter().all(|result| result.is_whole() || result.element == FLOAT32);
        for &input in operator.inputs.iter().flatten() {
            folds &= name == SHAPE || self.is_known(input)?;
        }
        let x = if folds && name != SHAPE { self.value_on_host(first) } else { self.value(first) }?;
        let values = self.translate(name, operator, x, &results, folds)?;
        for (&output, value) in outputs.iter().zip(&values) {
            let entry =
                if folds { self.folded(value)? } else { Entry { value: Some(value.clone()), ..Entry::default() } };
            self.define(output, entry)?;
        }
        let Some(value) = values.into_iter().next().filter(|_| !folds) else { return Ok(None) };
        if let ("CONV_2D" | "DEPTHWISE_CONV_2D" | "FULLY_CONNECTED", Some(&Some(filter))) =
            (name, operator.inputs.get(1))
        {
            // Each pixel of the result takes every weight once.
            let pixels = value.len() / value.shape().last().map_or(1, |&channels| channels.max(1));
            let each = self
                .file
                .tensor(filter)?
                .shape()?
                .into_iter()
                .fold(1, |count: u64, side| count.saturating_mul(side as u64));
            self.multiply_adds = self.multiply_adds.saturating_add(each.saturating_mul(pixels as u64));
        }
        Ok(Some((value, result.name()?)))
    }

    /// What was worked out on the host, as a constant.
    fn folded(&mut self, value: &Tensor) -> Result<Entry> {
        self.count_weights(value.shape())?;
        Ok(match value.element_type() {
            ElementType::F32 => Entry {
                constant: Some(Constant::new(value.shape(), Elements::Floats(value.to_vec()?))?),
                ..Entry::default()
            },
            _ => Entry { folded: Some(value.clone()), ..Entry::default() },
        })
    }

    fn define(&mut self, index: usize, slot: Entry) -> Result<()> {
        match std::mem::replace(&mut self.slots[index], slot) {
            Entry { value: None, constant: None, folded: None } => Ok(()),
            _ => Err(damaged(format_args!("tensor {index} is written twice"))),
        }
    }

    fn describe(&mut self, tensors: &[usize]) -> Result<Vec<ModelTensor>> {
        let describe = |&index: &usize| {
            let value = self.value(index)?;
            Ok(ModelTensor {
                name: self.file.tensor(index)?.name()?,
                shape: value.shape().to_vec(),
                range: value.range(),
                element_type: value.element_type(),
            })
        };
        tensors.iter().map(describe).collect()
    }
}
