//! Dense layers.

use super::arguments::{close, floats, returning, settings, status};
use super::report::publish;
use super::tensor::making;
use super::types::{Device, Linear, Options, Report, Tensor};
use crate::ffi::bridge::data::Input;
use crate::ffi::bridge::failure::{Outcome, Status};
use crate::ffi::bridge::linear::{self, LinearObject};

unsafe fn optional<'a>(bias: *const f32, count: usize) -> Outcome<Option<Input<'a>>> {
    if bias.is_null() && count == 0 {
        return Ok(None);
    }
    // SAFETY: the caller's contract is the same.
    unsafe { floats(bias, count) }.map(Some)
}

/// Uploads a layer with one row of `inputs` weights for each output. For no bias, pass NULL and 0.
///
/// Options: `activation` (`none`, `relu`, `relu6`, `clamp:MIN:MAX`, `sigmoid` or `tanh`), `storage`
/// for the weights, and `output` (a format).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_linear_new(
    device: Device,
    outputs: usize,
    inputs: usize,
    weights: *const f32,
    weight_count: usize,
    bias: *const f32,
    bias_count: usize,
    options: Options,
    out: *mut Linear,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || {
            let (weights, bias) = (floats(weights, weight_count)?, optional(bias, bias_count)?);
            let id = linear::new(device.id, [outputs, inputs], weights, bias, settings(options)?)?;
            Ok(Linear { id })
        })
    }
}

/// Frees a layer, from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_linear_close(linear: Linear) -> Status {
    close::<LinearObject>(linear.id)
}

/// Applies the layer to one vector, or to each vector along the last axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_linear_apply(linear: Linear, x: Tensor, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { making(out, || linear::apply(linear.id, x.id)) }
}

/// Replaces the matrix with one of the same size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_linear_set_weights(linear: Linear, weights: *const f32, count: usize) -> Status {
    // SAFETY: the header's contract.
    unsafe { status(|| linear::set_weights(linear.id, floats(weights, count)?)) }
}

/// Replaces the bias; NULL and 0 remove it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_linear_set_bias(linear: Linear, bias: *const f32, count: usize) -> Status {
    // SAFETY: the header's contract.
    unsafe { status(|| linear::set_bias(linear.id, optional(bias, count)?)) }
}

/// Reports its size. Fields: `inputs`, `outputs` and `size_in_bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_linear_info(linear: Linear, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || linear::info(linear.id)) }
}
