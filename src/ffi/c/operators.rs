//! Elementwise operators.

use std::ffi::c_char;

use super::arguments::text;
use super::operations::{call, named};
use super::tensor::making;
use super::types::{ElementCode, Tensor};
use crate::ffi::bridge::failure::Status;
use crate::ffi::bridge::operations::check_operator;

unsafe fn operator(out: *mut Tensor, name: *const c_char, tensors: &[Tensor], numbers: &[f64]) -> Status {
    // SAFETY: the caller's contract is the same.
    unsafe {
        making(out, || {
            let name = text(name, "the operator")?;
            check_operator(name, tensors.len() + numbers.len())?;
            Ok(call(name, tensors, numbers, None)?[0])
        })
    }
}

/// Applies the operator with this name in docs/operators.md: `neg`, `sqrt`, `is_nan`, `bit_not`...
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_unary(a: Tensor, name: *const c_char, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { operator(out, name, &[a], &[]) }
}

/// Applies the operator with this name in docs/operators.md: `add`, `less_equal`, `bit_and`...
/// The tensors have one element type, and broadcast by NumPy's rules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_binary(a: Tensor, name: *const c_char, b: Tensor, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { operator(out, name, &[a, b], &[]) }
}

/// As `glesium_tensor_binary`, with a number that the element type of `a` holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_binary_number(
    a: Tensor,
    name: *const c_char,
    b: f64,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { operator(out, name, &[a], &[b]) }
}

/// Takes `if_true` where the integers of `mask` are not zero, and `if_false` elsewhere. All three broadcast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_select(
    mask: Tensor,
    if_true: Tensor,
    if_false: Tensor,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "select", &[mask, if_true, if_false], &[], None) }
}

/// Converts the values. Floats truncate and saturate, with NaN as 0; integers keep their low bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_cast(tensor: Tensor, to: ElementCode, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "cast", &[tensor], &[to.into()], None) }
}

/// Gives the same 32 bits as another type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_bit_cast(tensor: Tensor, to: ElementCode, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "bit_cast", &[tensor], &[to.into()], None) }
}
