//! TFLite models.

use std::ffi::c_char;

use super::arguments::{bytes, close, returning, tensors, text};
use super::kernel::making_all;
use super::report::publish;
use super::types::{Device, Model, Report, Tensor};
use crate::ffi::bridge::failure::Status;
use crate::ffi::bridge::model::{self, ModelObject};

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
    unsafe { returning(out, || model::from_bytes(device.id, bytes(data, count)?).map(|id| Model { id })) }
}

/// Frees a model, from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_model_close(model: Model) -> Status {
    close::<ModelObject>(model.id)
}

/// Reports its signature. Fields: `input_count`, `output_count` and `size_in_bytes`; and under `inputs.N`
/// and `outputs.N`, `name`, `rank`, `shape.N`, and for 8 bits `range.min` and `range.max`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_model_info(model: Model, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || model::info(model.id)) }
}

/// Runs it on a tensor of floats for each input, into a new one for each output. They hold real values,
/// even for an 8-bit model. `output_count` must be the number of outputs.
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
/// `layers.N`, `operator`, `name`, `shape.N`, `milliseconds`, `weight_bytes`, `output_bytes`, `draws` and `fetches`.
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
