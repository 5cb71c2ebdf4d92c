//! Tensors and their readbacks.

use std::ffi::{c_char, c_void};

use super::arguments::{close, floats, input, output, returning, sizes, status, text};
use super::operations::{Sum, call, named};
use super::report::publish;
use super::types::{Device, ElementCode, Options, Readback, Report, Tensor};
use crate::ffi::bridge::data;
use crate::ffi::bridge::failure::{Failure, Outcome, Status};
use crate::ffi::bridge::handles::{self, Handle};
use crate::ffi::bridge::readback::{self, ReadbackObject};
use crate::ffi::bridge::tensor::{self, TensorObject};

/// The body of a function that makes a tensor.
pub unsafe fn making(out: *mut Tensor, body: impl FnOnce() -> Outcome<Handle>) -> Status {
    // SAFETY: the caller's contract is the same.
    unsafe { returning(out, || body().map(|id| Tensor { id })) }
}

/// Uploads `count` elements, rows first. They must be exactly the shape's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_tensor(
    device: Device,
    shape: *const usize,
    rank: usize,
    element_type: ElementCode,
    values: *const c_void,
    count: usize,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            let values = input(values, data::element_type(element_type)?, count)?;
            tensor::new(device.id, &sizes(shape, rank)?, values, None)
        })
    }
}

/// Uploads floats in a format: `float`, `rgba8`, `half`, `fixed16` or `unorm8`, the last three with an
/// optional range, as in `fixed16:-4:4`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_tensor_as(
    device: Device,
    shape: *const usize,
    rank: usize,
    values: *const f32,
    count: usize,
    format: *const c_char,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            let (values, format) = (floats(values, count)?, text(format, "the format")?);
            tensor::new_as(device.id, &sizes(shape, rank)?, values, format)
        })
    }
}

/// Uploads data in which the indices of the first axis lie `row_stride` elements apart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_tensor_strided(
    device: Device,
    shape: *const usize,
    rank: usize,
    element_type: ElementCode,
    values: *const c_void,
    count: usize,
    row_stride: usize,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            let values = input(values, data::element_type(element_type)?, count)?;
            tensor::new(device.id, &sizes(shape, rank)?, values, Some(row_stride))
        })
    }
}

/// Makes a tensor with `value`, which the element type must hold, in every element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_full(
    device: Device,
    shape: *const usize,
    rank: usize,
    element_type: ElementCode,
    value: f64,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            let element_type = data::element_type(element_type)?;
            tensor::full(device.id, &sizes(shape, rank)?, element_type, value)
        })
    }
}

/// Frees a tensor, from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_tensor_close(tensor: Tensor) -> Status {
    close::<TensorObject>(tensor.id)
}

/// Makes a cheap copy, to be closed by itself. Writing to one never changes the other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_clone(tensor: Tensor, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "clone", &[tensor], &[], None) }
}

/// Gives the number of axes in `rank`, and their sizes in `shape`, which has room for `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_shape(
    tensor: Tensor,
    shape: *mut usize,
    capacity: usize,
    rank: *mut usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(rank, || {
            let sizes = &handles::get::<TensorObject>(tensor.id)?.shape;
            if sizes.len() > capacity || (shape.is_null() && !sizes.is_empty()) {
                let message = format!("the shape needs room for {} sizes", sizes.len());
                return Err(Failure::invalid(message));
            }
            for (axis, &size) in sizes.iter().enumerate() {
                shape.add(axis).write_unaligned(size);
            }
            Ok(sizes.len())
        })
    }
}

/// Gives the number of elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_len(tensor: Tensor, out: *mut usize) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || {
            let shape = &handles::get::<TensorObject>(tensor.id)?.shape;
            Ok(shape.iter().fold(1, |len, &size| size.saturating_mul(len)))
        })
    }
}

/// Gives what the elements are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_element_type(tensor: Tensor, out: *mut ElementCode) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || {
            let element_type = handles::get::<TensorObject>(tensor.id)?.element_type;
            Ok(data::element_code(element_type))
        })
    }
}

/// Reports how it is stored. Fields: `storage`, `size_in_bytes`, and for fixed point `range.min`
/// and `range.max`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_info(tensor: Tensor, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || tensor::info(tensor.id)) }
}

/// Overwrites every element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_write(
    tensor: Tensor,
    element_type: ElementCode,
    values: *const c_void,
    count: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        status(|| {
            let values = input(values, data::element_type(element_type)?, count)?;
            tensor::write(tensor.id, values, None)
        })
    }
}

/// Overwrites from data whose first-axis indices lie `row_stride` elements apart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_write_strided(
    tensor: Tensor,
    element_type: ElementCode,
    values: *const c_void,
    count: usize,
    row_stride: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        status(|| {
            let values = input(values, data::element_type(element_type)?, count)?;
            tensor::write(tensor.id, values, Some(row_stride))
        })
    }
}

/// Sets every element to `value`, which the element type must hold.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_tensor_fill(tensor: Tensor, value: f64) -> Status {
    status(|| tensor::fill(tensor.id, value))
}

/// Waits for the elements and copies them to `values`, which has room for `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_read_into(
    tensor: Tensor,
    element_type: ElementCode,
    values: *mut c_void,
    count: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        status(|| {
            let values = output(values, data::element_type(element_type)?, count)?;
            tensor::read(tensor.id, values, None)
        })
    }
}

/// Reads with first-axis indices `row_stride` elements apart, leaving the gaps alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_read_strided(
    tensor: Tensor,
    element_type: ElementCode,
    values: *mut c_void,
    count: usize,
    row_stride: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        status(|| {
            let values = output(values, data::element_type(element_type)?, count)?;
            tensor::read(tensor.id, values, Some(row_stride))
        })
    }
}

/// Gives the same elements in another shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_reshape(
    tensor: Tensor,
    shape: *const usize,
    rank: usize,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            let sizes = Vec::from_iter(sizes(shape, rank)?.iter().map(|&size| size as f64));
            Ok(call("reshape", &[tensor], &sizes, None)?[0])
        })
    }
}

/// Swaps the last two axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_transpose(tensor: Tensor, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "transpose", &[tensor], &[], None) }
}

/// Gives the values in another format, spelt as for `glesium_device_tensor_as`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_to_storage(tensor: Tensor, format: *const c_char, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "to_storage", &[tensor], &[], Some(format)) }
}

/// Multiplies by NumPy's rules for matrices, vectors, batches and broadcasting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_matmul(a: Tensor, b: Tensor, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { glesium_tensor_matmul_with(a, b, 1.0, 0.0, Tensor { id: 0 }, std::ptr::null(), out) }
}

/// Computes `alpha op(a) op(b) + beta c`. With a `beta` of 0, `c` may be the zero handle.
///
/// Options: `transpose_a` and `transpose_b` (`true` or `false`), and `output` (a format).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_matmul_with(
    a: Tensor,
    b: Tensor,
    alpha: f32,
    beta: f32,
    c: Tensor,
    options: Options,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { Sum("matmul", [a, b, c], &[alpha.into(), beta.into()], options).compute(out) }
}

/// Reports how far that product can be from the exact one. Fields: `relative` (times an element's
/// sum of `|a||b|`), `absolute`, and `max_error`, which bounds every element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_matmul_error_bound(
    a: Tensor,
    b: Tensor,
    alpha: f32,
    beta: f32,
    c: Tensor,
    options: Options,
    out: *mut Report,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { Sum("matmul", [a, b, c], &[alpha.into(), beta.into()], options).error_bound(out) }
}

/// Starts copying to the host without waiting for the GPU. Later writes do not change the copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_start_read(tensor: Tensor, out: *mut Readback) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || readback::start(tensor.id).map(|id| Readback { id })) }
}

/// Gives whether the GPU has finished, so that reading will not wait for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_readback_is_ready(readback: Readback, out: *mut bool) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || readback::is_ready(readback.id)) }
}

/// Waits for the elements and copies them to `values`, which has room for `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_readback_read_into(
    readback: Readback,
    element_type: ElementCode,
    values: *mut c_void,
    count: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        status(|| {
            let values = output(values, data::element_type(element_type)?, count)?;
            readback::read_into(readback.id, values)
        })
    }
}

/// Frees a readback, from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_readback_close(readback: Readback) -> Status {
    close::<ReadbackObject>(readback.id)
}
