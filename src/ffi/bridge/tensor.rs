//! Making, reading and multiplying tensors.

use serde_json::json;

use super::data::{Input, Output, check_type, from_double, with_element};
use super::failure::Outcome;
use super::handles::{Handle, Object};
use super::report::Report;
use super::settings::FormatText;
use super::{Call, Home, call};
use crate::{ElementType, Kept, Tensor};

/// What never changes is copied here, so that asking for it does not wait for the GL thread.
pub struct TensorObject {
    pub kept: Kept<Tensor>,
    pub shape: Vec<usize>,
    pub element_type: ElementType,
}

impl Object for TensorObject {
    const KIND: &str = "tensor";
}

/// Runs `body` with a cheap clone of a tensor, on its device's thread.
pub fn using<R: Send>(tensor: Handle, body: impl FnOnce(&Call, Tensor) -> Outcome<R> + Send) -> Outcome<R> {
    call(tensor, |gpu, object: &TensorObject| body(gpu, gpu.get(&object.kept)?))
}

fn changing(tensor: Handle, body: impl FnOnce(&mut Tensor) -> Outcome<()> + Send) -> Outcome<()> {
    call(tensor, |gpu, object: &TensorObject| gpu.lend(&object.kept, body))
}

pub fn new(device: Handle, shape: &[usize], data: Input, stride: Option<usize>) -> Outcome<Handle> {
    call(device, |gpu, _: &Home| {
        gpu.add_tensor(with_element!(data.element_type, T => match stride {
            None => gpu.tensor::<T>(shape, &data.values()?),
            Some(stride) => gpu.tensor_strided::<T>(shape, &data.values()?, stride),
        })?)
    })
}

pub fn new_as(device: Handle, shape: &[usize], data: Input, format: &str) -> Outcome<Handle> {
    let format = FormatText::parse(format)?;
    call(device, |gpu, _: &Home| gpu.add_tensor(gpu.tensor_as(shape, &data.values()?, format)?))
}

pub fn full(device: Handle, shape: &[usize], of: ElementType, value: f64) -> Outcome<Handle> {
    call(device, |gpu, _: &Home| gpu.add_tensor(with_element!(of, T => gpu.full(shape, from_double::<T>(value)?))?))
}

pub fn info(tensor: Handle) -> Outcome<Report> {
    using(tensor, |_, tensor| {
        Ok(Report::listing(&json!({
            "storage": tensor.storage().to_string(),
            "range": tensor.range().map(|range| json!({ "min": range.min(), "max": range.max() })),
            "size_in_bytes": tensor.size_in_bytes(),
        })))
    })
}

pub fn sum_error_bound(tensor: Handle, terms: usize) -> Outcome<f64> {
    using(tensor, |_, tensor| Ok(tensor.sum_error_bound(terms)))
}

pub fn scan_error_bound(tensor: Handle, terms: usize) -> Outcome<f64> {
    using(tensor, |_, tensor| Ok(tensor.scan_error_bound(terms)))
}

pub fn write(tensor: Handle, data: Input, stride: Option<usize>) -> Outcome<()> {
    changing(tensor, |tensor| {
        Ok(with_element!(data.element_type, T => match stride {
            None => tensor.write::<T>(&data.values()?),
            Some(stride) => tensor.write_strided::<T>(&data.values()?, stride),
        })?)
    })
}

pub fn fill(tensor: Handle, value: f64) -> Outcome<()> {
    changing(tensor, |tensor| Ok(with_element!(tensor.element_type(), T => tensor.fill(from_double::<T>(value)?))?))
}

pub fn read(tensor: Handle, out: Output, stride: Option<usize>) -> Outcome<()> {
    using(tensor, |_, tensor| {
        check_type(out.element_type, tensor.element_type())?;
        with_element!(out.element_type, T => match stride {
            None => out.first(tensor.len())?.fill::<T>(|out| tensor.read_into(out)),
            Some(stride) => out.fill::<T>(|out| tensor.read_strided(out, stride)),
        })
    })
}
