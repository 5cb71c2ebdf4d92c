//! The numbers in a file's tensors.

use std::rc::Rc;

use super::codes::{BOOL, FLOAT16, FLOAT32, INT8, INT16, INT32, INT64, UINT8, type_name};
use super::file::{FileTensor, Scales, check_limit};
use super::table::{damaged, scalars};
use crate::error::try_zeroed;
use crate::format::element_count;
use crate::ops::network::constant::{Constant, Elements, Quantization};
use crate::{Device, Error, ErrorKind, Result, Tensor};

/// The longest list of sizes has one for each output of a split.
pub(super) const MAX_SETTINGS: usize = 256;

/// Names something that an operator asks for in vain. The importer gathers these into one message.
pub(super) fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, what)
}

fn gathered<T: bytemuck::Zeroable>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut all = try_zeroed(values.len())?;
    all.iter_mut().zip(values).for_each(|(to, value)| *to = value);
    Ok(all)
}

impl FileTensor<'_> {
    /// How a tensor that a layer computes holds its values.
    pub fn quantization(&self) -> Result<Option<Quantization>> {
        match self.element {
            FLOAT32 => Ok(None),
            INT8 | UINT8 => {
                let Scales { scales, zero_points, .. } = self.scales(1)?;
                // With no scale, the codes are the values.
                let scale = scales.first().copied().unwrap_or(1.0);
                Ok(Some(Quantization { scale, zero: self.code_of(zero_points.first().copied().unwrap_or(0))? }))
            }
            other => Err(unsupported(type_name(other))),
        }
    }

    /// The constant that a DENSIFY makes of it.
    pub fn densified(&self) -> Result<Rc<Constant>> {
        let size = match self.element {
            FLOAT32 => 4,
            FLOAT16 => 2,
            INT8 => 1,
            other => return Err(unsupported(format_args!("sparse weights of {}", type_name(other)))),
        };
        let sparsity = self.sparsity()?.ok_or_else(|| damaged("its input is not sparse"))?;
        self.with_data(&super::sparse::densified(sparsity, &self.shape()?, self.data, size)?).constant()
    }

    /// Its integers or bools on the `host`.
    pub fn whole_numbers(&self, host: &Device) -> Result<Tensor> {
        if self.element == BOOL {
            return host.tensor(self.shape()?, self.checked_data(1)?)?.not_equal(0);
        }
        let narrow =
            |wide| i32::try_from(wide).map_err(|_| unsupported(format_args!("integers past 32 bits, such as {wide}")));
        host.tensor(self.shape()?, &self.integers()?.into_iter().map(narrow).collect::<Result<Vec<_>>>()?)
    }

    pub fn constant(&self) -> Result<Rc<Constant>> {
        let elements = match self.element {
            FLOAT32 => Elements::Floats(gathered(scalars(self.checked_data(4)?))?),
            FLOAT16 => {
                let bits = scalars(self.checked_data(2)?);
                Elements::Floats(gathered(bits.map(|bits| half::f16::from_bits(bits).to_f32_const()))?)
            }
            INT8 | UINT8 => return self.codes(),
            INT16 | INT32 => {
                let scale = f64::from(self.only_scale()?);
                Elements::Floats(gathered(self.integers()?.into_iter().map(|steps| (steps as f64 * scale) as f32))?)
            }
            other => return Err(unsupported(format_args!("weights of {}", type_name(other)))),
        };
        Constant::new(&self.shape()?, elements)
    }

    /// What one step stands for in a tensor of 16 or 32 bits, which has no zero point.
    pub fn only_scale(&self) -> Result<f32> {
        let scale = self.scales(1)?.scales.first().copied().filter(|scale| scale.is_normal() && *scale > 0.0);
        scale.ok_or_else(|| unsupported(format_args!("weights of {} that have no scale", type_name(self.element))))
    }

    /// The whole numbers of a bias.
    pub fn integers(&self) -> Result<Vec<i64>> {
        match self.element {
            _ if self.data.is_empty() && !self.shape()?.contains(&0) => {
                Err(unsupported("shapes, axes or biases that are computed as the model runs"))
            }
            INT16 => gathered(scalars::<i16>(self.checked_data(2)?).map(i64::from)),
            INT32 => gathered(scalars::<i32>(self.checked_data(4)?).map(i64::from)),
            INT64 => gathered(scalars(self.checked_data(8)?)),
            other => Err(damaged(format_args!("tensor {:?} holds {}, not integers", self.name()?, type_name(other)))),
        }
    }

    /// A short list, such as axes or a shape.
    pub fn settings(&self) -> Result<Vec<i64>> {
        check_limit(element_count(&self.shape()?)?, MAX_SETTINGS, "numbers in a list of axes or sizes")?;
        self.integers()
    }

    fn codes(&self) -> Result<Rc<Constant>> {
        let (shape, data) = (self.shape()?, self.checked_data(1)?);
        let Scales { scales, zero_points, axis } = self.scales(data.len())?;
        if scales.is_empty() {
            return Err(unsupported("8-bit tensors that have no scale"));
        }
        let zero_point = zero_points.first().copied().unwrap_or(0);
        if zero_points.iter().any(|&other| other != zero_point) {
            return Err(unsupported("a zero point for each channel"));
        }
        let sign = self.code_of(0)?;
        let codes = gathered(data.iter().map(|byte| byte ^ sign))?;
        Constant::new(&shape, Elements::Codes { codes, zero: self.code_of(zero_point)?, scales, axis })
    }

    fn code_of(&self, zero_point: i64) -> Result<u8> {
        let code = zero_point.saturating_add(if self.element == INT8 { 128 } else { 0 });
        u8::try_from(code).map_err(|_| damaged(format_args!("a zero point of {zero_point} does not fit its 8 bits")))
    }

    fn checked_data(&self, element_size: usize) -> Result<&[u8]> {
        let shape = self.shape()?;
        if element_count(&shape)? * element_size != self.data.len() {
            let (name, bytes) = (self.name()?, self.data.len());
            return Err(damaged(format_args!("the {bytes} bytes of tensor {name:?} do not fit its shape {shape:?}")));
        }
        Ok(self.data)
    }
}

/// Weights of a grouped convolution as those of a plain one, with zeros for the channels of the other groups.
pub(super) fn ungrouped(weights: &Constant, groups: usize) -> Result<Rc<Constant>> {
    fn spread<T: bytemuck::Pod>(values: &[T], zero: T, inputs: usize, groups: usize) -> Result<Vec<T>> {
        let mut wide = try_zeroed(values.len() * groups)?;
        wide.fill(zero);
        for (index, (to, from)) in wide.chunks_mut(inputs * groups).zip(values.chunks(inputs)).enumerate() {
            let group = index * inputs / (values.len() / groups);
            to[group * inputs..][..inputs].copy_from_slice(from);
        }
        Ok(wide)
    }
    let inputs = weights.shape[3];
    let elements = match &weights.elements {
        Elements::Floats(values) => Elements::Floats(spread(values, 0.0, inputs, groups)?),
        &Elements::Codes { ref codes, zero, ref scales, axis } => {
            Elements::Codes { codes: spread(codes, zero, inputs, groups)?, zero, scales: scales.clone(), axis }
        }
    };
    Constant::new(&[&weights.shape[..3], &[inputs * groups]].concat(), elements)
}
