//! Elementwise operators.

use std::ffi::c_char;

use super::arguments::text;
use super::tensor::making;
use super::types::{ElementCode, Tensor};
use crate::ffi::bridge::data::element_type;
use crate::ffi::bridge::failure::Status;
use crate::ffi::bridge::operators::{self, Given};

/// Applies the operator with this name in docs/operators.md: `neg`, `sqrt`, `is_nan`, `bit_not`...
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_unary(a: Tensor, name: *const c_char, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { making(out, || operators::unary(a.id, text(name, "the operator")?)) }
}

/// Applies the operator with this name in docs/operators.md: `add`, `less_equal`, `bit_and`...
/// The tensors have one element type, and broadcast by NumPy's rules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_binary(a: Tensor, name: *const c_char, b: Tensor, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { making(out, || operators::binary(a.id, text(name, "the operator")?, Given::Tensor(b.id))) }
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
    unsafe { making(out, || operators::binary(a.id, text(name, "the operator")?, Given::Number(b))) }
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
    unsafe { making(out, || operators::select(mask.id, if_true.id, if_false.id)) }
}

/// Converts the values. Floats truncate and saturate, with NaN as 0; integers keep their low bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_cast(tensor: Tensor, to: ElementCode, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { making(out, || operators::cast(tensor.id, element_type(to)?)) }
}

/// Gives the same 32 bits as another type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_bit_cast(tensor: Tensor, to: ElementCode, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { making(out, || operators::bit_cast(tensor.id, element_type(to)?)) }
}
