//! A model's inputs and outputs, as the file has them and as its user chose them.

use super::{Importer, ending};
use crate::format::Layout;
use crate::model::ModelTensor;
use crate::model::builder::ModelBuilder;
use crate::model::codes::{BOOL, FLOAT32, INT8, type_name};
use crate::model::file::{self, File, FileTensor};
use crate::model::inputs::SIGN_BIT;
use crate::ops::network::constant::filled_count;
use crate::tensor::Spec;
use crate::{ElementType, Error, Result, Tensor};

/// The tensor among `candidates` that has this name, or whose index follows a `#`.
fn named(file: &File, candidates: &[usize], name: &str, what: &str) -> Result<usize> {
    let (cut, mut found) = (file::name(name.as_bytes()), Vec::new());
    for &index in candidates {
        found.extend((file.tensor(index)?.name()? == cut).then_some(index));
    }
    let numbered = name.strip_prefix('#').and_then(|number| number.parse().ok());
    found.extend(numbered.filter(|index| found.is_empty() && candidates.contains(index)));
    match found[..] {
        [index] => Ok(index),
        [] => {
            Err(Error::invalid(format!("the model has no {what} {name:?}; `glesium inspect --layers` lists the names")))
        }
        [first, second, ..] => Err(Error::invalid(format!(
            "several tensors are named {name:?}; give an index, as in #{first} or #{second}"
        ))),
    }
}

pub(super) fn chosen_outputs(file: &File, options: &ModelBuilder, own: &[usize]) -> Result<Vec<usize>> {
    if !options.probes.is_empty() {
        return Ok(options.probes.clone());
    }
    if options.outputs.is_empty() {
        return Ok(own.to_vec());
    }
    let all = Vec::from_iter(0..file.tensors.len);
    options.outputs.iter().map(|name| named(file, &all, name, "tensor")).collect()
}

/// The shape in the file, or one that differs from it in open axes.
fn shape_of(input: FileTensor, given: Option<&[usize]>) -> Result<Vec<usize>> {
    let (own, open) = (input.shape()?, input.open_axes()?);
    let Some(given) = given else { return Ok(own) };
    if given.len() != own.len() || (0..own.len()).any(|axis| given[axis] != own[axis] && !open.contains(&axis)) {
        let remedy = if open.is_empty() {
            "none of its axes is open".to_owned()
        } else {
            format!("change only its open axes, {open:?}")
        };
        return Err(Error::invalid(format!("shape {given:?} cannot take the place of {own:?}; {remedy}")));
    }
    Ok(given.to_vec())
}

fn described(tensor: FileTensor, value: Option<&Tensor>) -> Result<ModelTensor> {
    let range = value.and_then(Tensor::range);
    let held = range.and(tensor.quantization().ok().flatten());
    let element_type = value.map_or(ElementType::F32, Tensor::element_type);
    let is_float = value.is_some() && element_type == ElementType::F32 && held.is_none();
    Ok(ModelTensor {
        name: tensor.name()?,
        shape: value.map_or_else(|| tensor.shape(), |value| Ok(value.shape().to_vec()))?,
        range,
        element_type,
        file_type: type_name(if is_float { FLOAT32 } else { tensor.element }),
        scale: held.map(|held| held.scale),
        zero_point: held.map(|held| i32::from(held.zero) - if tensor.element == INT8 { 128 } else { 0 }),
        open_axes: tensor.open_axes()?,
        description: String::new(),
        normalization: None,
        labels: Vec::new(),
    })
}

impl Importer<'_> {
    /// How a value that comes from outside a recording lies: as uploads do, so that one in the model's own storage needs no copy.
    pub(super) fn spec_of(&self, tensor: FileTensor, shape: &[usize]) -> Result<Spec> {
        if tensor.is_whole() {
            let element = if tensor.element == BOOL { ElementType::U8 } else { ElementType::I32 };
            return filled_count(shape).and_then(|_| self.device.spec(shape, element, self.device.coding_for(element)));
        }
        Ok(ending(tensor.quantization()?)?.spec(self.device, shape)?.laid_out(self.device, Layout::for_shape))
    }

    pub(super) fn take_inputs(&mut self, inputs: &[usize]) -> Result<Vec<ModelTensor>> {
        let chosen =
            self.options.shapes.iter().map(|(name, shape)| Ok((named(&self.file, inputs, name, "input")?, &shape[..])));
        let chosen = chosen.collect::<Result<Vec<_>>>()?;
        let take = |&input: &usize| {
            let (tensor, given) = (self.file.tensor(input)?, chosen.iter().rfind(|(index, _)| *index == input));
            self.lacks_lengths |= given.is_none()
                && tensor
                    .open_axes()?
                    .last()
                    .is_some_and(|&last| last > 0 || tensor.shape().is_ok_and(|shape| shape.len() == 1));
            let spec = shape_of(tensor, given.map(|(_, shape)| *shape)).and_then(|shape| self.spec_of(tensor, &shape));
            let spec = self.unless_missing(spec, "an input", &format!("input {:?}", tensor.name()?))?;
            let value = spec.map(|spec| self.draft.recorder.add_input(&spec));
            if let Some(value) = &value {
                self.draft.recorder.trace.label.set(Some(self.layers.len()));
                // Any byte but 0 is true, and the operators on bools count on a 1.
                self.define(input, if tensor.element == BOOL { value.not_equal(0)? } else { value.clone() }.into())?;
            }
            self.add_layer("INPUT", Some(input), false)?;
            described(tensor, value.as_ref())
        };
        inputs.iter().map(take).collect()
    }

    pub(super) fn give_outputs(&mut self, outputs: &[usize]) -> Result<Vec<ModelTensor>> {
        let give = |&output: &usize| {
            let (tensor, value) = (self.file.tensor(output)?, self.value(output));
            let value = self.unless_missing(value, "an output", &format!("output {:?}", tensor.name()?))?;
            let mut end = described(tensor, value.as_ref())?;
            if self.options.raw_outputs && end.range.is_some() {
                end.element_type = ElementType::U8;
            }
            // The sign is changed here, where that is planned once. The bytes need no draw.
            let signed = |value: Tensor| {
                if end.is_raw() && end.is_signed() { value.recoded(None)?.bit_xor(SIGN_BIT) } else { Ok(value) }
            };
            self.draft.outputs.extend(value.map(signed).transpose()?);
            Ok(end)
        };
        outputs.iter().map(give).collect()
    }
}
