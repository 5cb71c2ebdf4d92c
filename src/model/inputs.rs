//! What a model is given: real values, integers or raw bytes.

use super::{Model, ModelTensor};
use crate::format::Extent;
use crate::{ElementType, Error, ErrorKind, Result, Tensor};

/// An int8 is its code, among 0 to 255, with this bit changed.
pub(super) const SIGN_BIT: u8 = 0x80;

fn past_leading_ones(shape: &[usize]) -> impl Iterator<Item = &usize> {
    shape.iter().skip_while(|&&side| side == 1)
}

impl ModelTensor {
    /// How many of these real values lie more than a step outside its [`range`](Self::range), and so saturate.
    pub fn saturated(&self, values: &[f32]) -> usize {
        let Some((range, step)) = self.range.zip(self.scale) else { return 0 };
        values.iter().filter(|&&value| value < range.min() - step || value > range.max() + step).count()
    }

    pub(super) fn is_signed(&self) -> bool {
        self.file_type == "int8"
    }

    /// Whether it is an 8-bit output that is given as bytes.
    pub(super) fn is_raw(&self) -> bool {
        self.range.is_some() && self.element_type == ElementType::U8
    }

    /// `given`, as the recording takes it.
    fn taking(&self, given: &Tensor) -> Result<Tensor> {
        let Self { name, shape, element_type: wanted, .. } = self;
        let is_raw = self.range.is_some() && given.element_type() == ElementType::U8;
        if given.element_type() != *wanted && !is_raw {
            let (takes, remedy) = match wanted {
                ElementType::F32 if self.range.is_some() => ("real values as f32, or its bytes as u8", "cast it"),
                ElementType::F32 => ("real values as f32", "normalize or cast it"),
                ElementType::U8 => ("bools as u8", "cast it"),
                _ => ("integers as i32", "cast it"),
            };
            let message = format!("input {name:?} takes {takes}, not {}; {remedy}", given.element_type());
            return Err(Error::new(ErrorKind::TypeMismatch, message));
        }
        if !past_leading_ones(given.shape()).eq(past_leading_ones(shape)) {
            let remedy = if self.open_axes.is_empty() {
                "give it the second"
            } else {
                "give it the second, or load the model with another input shape"
            };
            return Err(Error::shapes(&format!("input {name:?}"), given.shape(), shape, remedy));
        }
        if is_raw { self.taking_bytes(&given.reshape(shape)?) } else { given.reshape(shape) }
    }

    /// The real values that its raw bytes stand for.
    pub(super) fn taking_bytes(&self, bytes: &Tensor) -> Result<Tensor> {
        if self.is_signed() { bytes.bit_xor(SIGN_BIT)?.recoded(self.range) } else { bytes.recoded(self.range) }
    }
}

impl Model {
    /// The inputs in the model's own shapes and types.
    pub(super) fn checked(&self, inputs: &[&Tensor]) -> Result<Vec<Tensor>> {
        if inputs.len() != self.inputs().len() {
            let (given, names) = (inputs.len(), Vec::from_iter(self.inputs().iter().map(|input| &input.name)));
            return Err(Error::invalid(format!("got {given} inputs; give one tensor for each of {names:?}")));
        }
        let check = |(given, input): (&&Tensor, &ModelTensor)| {
            self.device().check_same(given.device(), "running a model")?;
            input.taking(given)
        };
        inputs.iter().zip(self.inputs()).map(check).collect()
    }

    /// Warns, once for each input, of real values past its range. Only the first run asks the GPU for those that the host does not know.
    pub(super) fn warn_of_saturation(&self, inputs: &[Tensor]) -> Result<()> {
        let is_first = !self.has_run.replace(true);
        for ((given, input), has_warned) in inputs.iter().zip(self.inputs()).zip(&self.has_warned) {
            let Some(range) = input.range.filter(|&range| given.range() != Some(range) && !given.is_traced()) else {
                continue;
            };
            if has_warned.get() || !log::log_enabled!(log::Level::Warn) || !is_first && given.known().extent.is_none() {
                continue;
            }
            let Extent { min, max } = given.extent("running a model")?;
            if input.saturated(&[min, max]) > 0 {
                has_warned.set(true);
                log::warn!(
                    "input {:?} has values from {min} to {max}, which saturate at the model's {} and {}; normalize them, or give its bytes as u8",
                    input.name,
                    range.min(),
                    range.max()
                );
            }
        }
        Ok(())
    }
}
