//! The convolutions of neural networks.

use super::operations::Sum;
use super::types::{Options, Report, Tensor};
use crate::ffi::bridge::failure::Status;

/// Convolves floats of `[batch, height, width, channels]`, or of the last three, with `weights` of
/// `[outputs, height, width, channels]`. `bias` has one value for each output, or is the zero handle.
///
/// Options: `stride` and `dilation` (`N` or `DOWN:ACROSS`), `padding` (`valid` or `same`), and
/// `activation` (as for `glesium_linear_new`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_conv2d(
    input: Tensor,
    weights: Tensor,
    bias: Tensor,
    options: Options,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { Sum("conv2d", [input, weights, bias], &[], options).compute(out) }
}

/// As `glesium_tensor_conv2d`, for each channel alone. `weights` is `[height, width, outputs]`, with a whole
/// number of outputs for each channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_depthwise_conv2d(
    input: Tensor,
    weights: Tensor,
    bias: Tensor,
    options: Options,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { Sum("depthwise_conv2d", [input, weights, bias], &[], options).compute(out) }
}

/// Reports the fields of `glesium_tensor_matmul_error_bound`, for `glesium_tensor_conv2d`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_conv2d_error_bound(
    input: Tensor,
    weights: Tensor,
    bias: Tensor,
    options: Options,
    out: *mut Report,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { Sum("conv2d", [input, weights, bias], &[], options).error_bound(out) }
}

/// The same for `glesium_tensor_depthwise_conv2d`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_depthwise_conv2d_error_bound(
    input: Tensor,
    weights: Tensor,
    bias: Tensor,
    options: Options,
    out: *mut Report,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { Sum("depthwise_conv2d", [input, weights, bias], &[], options).error_bound(out) }
}
