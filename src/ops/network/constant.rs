//! A model's weights on the host.

#![cfg_attr(not(feature = "tflite"), allow(dead_code, reason = "only a model has every kind of constant"))]

use std::cell::OnceCell;
use std::rc::Rc;

use crate::error::try_zeroed;
use crate::format::{ValueRange, element_count};
use crate::{Error, ErrorKind, Result};

/// 8-bit values: `scale * (code - zero)` for codes from 0 to 255. Signed bytes have 128 added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quantization {
    pub scale: f32,
    pub zero: u8,
}

impl Quantization {
    pub fn real(self, code: u8) -> f32 {
        self.scale * (f32::from(code) - f32::from(self.zero))
    }

    /// The range under which `Unorm8` has the same codes.
    pub fn range(self) -> Result<ValueRange> {
        let range =
            ValueRange::new(self.real(0), self.real(255)).ok().filter(|_| self.scale > 0.0 && self.scale.is_normal());
        range.ok_or_else(|| {
            Error::invalid(format!("{} is no scale for 8-bit values; give a positive, finite one", self.scale))
        })
    }
}

#[derive(Debug)]
pub(crate) enum Elements {
    Floats(Vec<f32>),
    /// `scales[i] * (code - zero)`, where `i` is the index along `axis`, or 0 if there is one scale.
    Codes {
        codes: Vec<u8>,
        zero: u8,
        scales: Vec<f32>,
        axis: usize,
    },
}

/// A row-major array that is known when the network is planned.
#[derive(Debug)]
pub(crate) struct Constant {
    pub shape: Vec<usize>,
    pub elements: Elements,
    /// The real values of codes, once the CPU has needed them.
    expanded: OnceCell<Vec<f32>>,
}

impl Constant {
    pub fn new(shape: &[usize], elements: Elements) -> Result<Rc<Self>> {
        let len = filled_count(shape)?;
        let fits = match &elements {
            Elements::Floats(values) => values.len() == len,
            Elements::Codes { codes, scales, axis, .. } => {
                let counted = scales.len() == 1 || shape.get(*axis) == Some(&scales.len());
                codes.len() == len && counted && scales.iter().all(|&scale| (scale * 255.0).is_finite() && scale >= 0.0)
            }
        };
        if !fits {
            return Err(Error::invalid(format!("a constant's elements or scales do not fit its shape {shape:?}")));
        }
        Ok(Rc::new(Self { shape: shape.to_vec(), elements, expanded: OnceCell::new() }))
    }

    /// The real values, which it keeps.
    pub(super) fn reals(&self) -> Result<&[f32]> {
        match (&self.elements, self.expanded.get()) {
            (Elements::Floats(values), _) | (_, Some(values)) => Ok(values),
            _ => self.values().map(|values| &self.expanded.get_or_init(|| values)[..]),
        }
    }

    /// What it holds once it has been used on the CPU.
    pub(super) fn bytes(&self) -> usize {
        self.shape.iter().product::<usize>() * if matches!(self.elements, Elements::Floats(_)) { 4 } else { 5 }
    }

    /// The real values.
    pub fn values(&self) -> Result<Vec<f32>> {
        let mut values = try_zeroed(self.shape.iter().product())?;
        match &self.elements {
            Elements::Floats(floats) => values.copy_from_slice(floats),
            Elements::Codes { codes, zero, scales, axis } => {
                let run = if scales.len() == 1 { codes.len() } else { self.shape[axis + 1..].iter().product() };
                for ((to, from), &scale) in values.chunks_mut(run).zip(codes.chunks(run)).zip(scales.iter().cycle()) {
                    let quantization = Quantization { scale, zero: *zero };
                    to.iter_mut().zip(from).for_each(|(to, &code)| *to = quantization.real(code));
                }
            }
        }
        Ok(values)
    }
}

/// Weights, and a real bias for each output channel.
#[derive(Clone, Debug)]
pub(crate) struct Parameters {
    pub weights: Rc<Constant>,
    pub bias: Vec<f32>,
}

impl Parameters {
    /// Several scales must lie along the axis of the outputs.
    pub fn check(&self, shape: &[usize], outputs_axis: usize) -> Result<()> {
        if self.weights.shape != shape || self.bias.len() != shape[outputs_axis] {
            return Err(mismatch(format!(
                "weights of shape {:?} and {} biases do not suit the input; weights of shape {shape:?} would",
                self.weights.shape,
                self.bias.len()
            )));
        }
        match &self.weights.elements {
            Elements::Codes { scales, axis, .. } if scales.len() > 1 && *axis != outputs_axis => {
                Err(Error::invalid("weights need one scale, or one for each output channel"))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn filled_count(shape: &[usize]) -> Result<usize> {
    match element_count(shape)? {
        0 => Err(mismatch(format!("shape {shape:?} is empty; a network needs every axis to be at least 1"))),
        len => Ok(len),
    }
}

pub(crate) fn mismatch(message: String) -> Error {
    Error::new(ErrorKind::ShapeMismatch, message)
}
