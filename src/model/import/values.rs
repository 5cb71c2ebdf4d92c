//! What stands for each tensor of the file: a constant, or a value of the recording.

use std::rc::Rc;

use super::{Importer, ending};
use crate::model::constants::{MAX_SETTINGS, unsupported};
use crate::model::file::{FileTensor, Operator, check_limit};
use crate::model::table::damaged;
use crate::ops::network::constant::{Constant, Elements};
use crate::{Device, ElementType, MAX_ELEMENTS, Result, Tensor};

/// What is known of a tensor of the file.
#[derive(Clone, Default)]
pub(super) struct Entry {
    pub value: Option<Tensor>,
    pub constant: Option<Rc<Constant>>,
    /// Integers or bools that were worked out on the host.
    pub folded: Option<Tensor>,
    /// The variable that it is a handle of.
    pub variable: Option<usize>,
}

impl From<Tensor> for Entry {
    fn from(value: Tensor) -> Self {
        Self { value: Some(value), ..Self::default() }
    }
}

impl Entry {
    pub fn is_traced(&self) -> bool {
        self.value.as_ref().is_some_and(Tensor::is_traced)
    }

    pub fn traced_bytes(&self) -> usize {
        self.value.as_ref().filter(|value| value.is_traced()).map_or(0, Tensor::size_in_bytes)
    }
}

impl Importer<'_> {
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
            return numbers.copied_to(&device);
        }
        let constant =
            self.constant(index, tensor)?.ok_or_else(|| unsupported("settings that are computed as the model runs"))?;
        // Halves, and bytes with several scales, become floats.
        ending(tensor.quantization().ok().flatten())?.constant(&device, &constant.shape, &constant.values()?)
    }

    /// Whether its values are known before the model runs.
    pub(super) fn is_known(&self, index: usize) -> Result<bool> {
        let (Entry { value, constant, folded, .. }, tensor) = (&self.slots[index], self.file.tensor(index)?);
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
    pub(super) fn check_weights(&mut self, operators: &[Operator]) -> Result<()> {
        for &input in operators.iter().flat_map(|operator| &operator.inputs).flatten() {
            let tensor = self.file.tensor(input)?;
            if !tensor.data.is_empty() {
                self.count_weights(&tensor.shape()?)?;
            }
        }
        self.weights = 0;
        Ok(())
    }

    /// What was worked out on the host, as a constant.
    pub(super) fn folded(&mut self, value: Tensor) -> Result<Entry> {
        self.count_weights(value.shape())?;
        Ok(match value.element_type() {
            ElementType::F32 => Entry {
                constant: Some(Constant::new(value.shape(), Elements::Floats(value.to_vec()?))?),
                ..Entry::default()
            },
            _ => Entry { folded: Some(value), ..Entry::default() },
        })
    }

    /// All that is known of a tensor, in a form that holds in another subgraph too.
    pub(super) fn entry(&mut self, index: usize) -> Result<Entry> {
        let tensor = self.file.tensor(index)?;
        if self.slots[index].variable.is_some() {
            Ok(self.slots[index].clone())
        } else if !self.is_known(index)? {
            self.value(index).map(Entry::from)
        } else if tensor.is_whole() {
            Ok(Entry { folded: Some(self.value_on_host(index)?), ..Entry::default() })
        } else {
            Ok(Entry { constant: self.constant(index, tensor)?, ..Entry::default() })
        }
    }

    pub(super) fn define(&mut self, index: usize, slot: Entry) -> Result<()> {
        match std::mem::replace(&mut self.slots[index], slot) {
            Entry { value: None, constant: None, folded: None, variable: None } => Ok(()),
            _ => Err(damaged(format_args!("tensor {index} is written twice"))),
        }
    }
}
