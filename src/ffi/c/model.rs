//! TFLite models.

use std::ffi::c_char;

use super::arguments::{bytes, close, returning, settings, status, tensors, text};
use super::kernel::making_all;
use super::report::publish;
use super::types::{Device, Model, Options, Report, Tensor};
use crate::ffi::bridge::failure::Status;
use crate::ffi::bridge::model::{self, ModelObject};
use crate::ffi::bridge::settings::Settings;

/// Reads a `.tflite` file and plans it. A damaged file is `GLESIUM_STATUS_INVALID_ARGUMENT`. One with
/// operators that docs/models.md lacks is `GLESIUM_STATUS_UNSUPPORTED`, and the message lists them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_model_load(device: Device, path: *const c_char, out: *mut Model) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || model::load(device.id, text(path, "the path")?).map(|id| Model { id })) }
}

/// As `glesium_model_load`, from the file's contents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_model_from_bytes(
    device: Device,
    data: *const u8,
    count: usize,
    out: *mut Model,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || {
            model::from_bytes(device.id, bytes(data, count)?, Settings::from_pairs(Vec::new())?).map(|id| Model { id })
        })
    }
}

/// As `glesium_model_from_bytes`, with options. `output` names any tensor, in place of the file's outputs, and `input_shape` is
/// `NAME=1x100x40` for an input with open axes; both may be repeated. With `raw_outputs` as `true`, 8-bit outputs are bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_model_from_bytes_with(
    device: Device,
    data: *const u8,
    count: usize,
    options: Options,
    out: *mut Model,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || model::from_bytes(device.id, bytes(data, count)?, settings(options)?).map(|id| Model { id }))
    }
}

/// Describes a model with those options, on no device. Fields: those of `glesium_model_info` on inputs and outputs, `multiply_adds`,
/// `weight_bytes`, `activation_bytes`, `state_bytes`, and `missing_count` with `missing.N`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_model_inspect(
    data: *const u8,
    count: usize,
    options: Options,
    out: *mut Report,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || model::inspect(bytes(data, count)?, settings(options)?)) }
}

/// Puts its variables and the state of its LSTMs back to what they were before the first run.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_model_reset(model: Model) -> Status {
    status(|| model::reset(model.id))
}

/// Runs it on the CPU device too. `data` is the file that it was loaded from. Fields: `drifting_outputs`, `saturated.N` for each input,
/// and under `outputs.N` and `first_drift`, `name`, `operator`, `error`, `limit`, `expected` and `found`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_model_compare(
    model: Model,
    data: *const u8,
    count: usize,
    inputs: *const Tensor,
    input_count: usize,
    out: *mut Report,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        publish(out, || model::compare(model.id, bytes(data, count)?, &tensors(inputs, input_count, "the inputs")?))
    }
}

/// Frees a model, from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_model_close(model: Model) -> Status {
    close::<ModelObject>(model.id)
}

/// Reports its signature. Fields: `input_count`, `output_count`, `size_in_bytes`, `has_state` and `host_operators.N`; and under
/// `inputs.N` and `outputs.N`, `name`, `rank`, `shape.N`, `file_type`, `open_axes.N`, `label_count`, `labels.N`,
/// `normalization.mean.N` and `normalization.deviation.N`, and for 8 bits `range.min`, `range.max`, `scale` and `zero_point`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_model_info(model: Model, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || model::info(model.id)) }
}

/// Runs it on a tensor for each input, into a new one for each output. Floats are real values, even for an 8-bit
/// model, which also takes its bytes as a tensor of bytes. `output_count` must be the number of outputs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_model_run(
    model: Model,
    inputs: *const Tensor,
    input_count: usize,
    out: *mut Tensor,
    output_count: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making_all(out, || model::run_all(model.id, &tensors(inputs, input_count, "the inputs")?, Some(output_count)))
    }
}

/// Runs it once, waiting after each layer. Fields: `milliseconds`, `bytes` and `layer_count`; and under
/// `layers.N`, `operator`, `name`, `shape.N`, `milliseconds`, `weight_bytes`, `output_bytes`, `draws`, `fetches` and `on_host`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_model_measure(
    model: Model,
    inputs: *const Tensor,
    input_count: usize,
    out: *mut Report,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || model::measure(model.id, &tensors(inputs, input_count, "the inputs")?)) }
}
