//! Reductions, scans, compaction and sorting.

use std::ffi::c_char;

use super::arguments::{list, returning, status};
use super::operations::{call, named};
use super::tensor::making;
use super::types::Tensor;
use crate::ffi::bridge::failure::{Failure, Outcome, Status};
use crate::ffi::bridge::handles::Handle;
use crate::ffi::bridge::tensor;

/// The body of a function that makes two tensors.
pub unsafe fn making_two(outs: [*mut Tensor; 2], body: impl FnOnce() -> Outcome<Vec<Handle>>) -> Status {
    status(|| {
        if outs.iter().any(|out| out.is_null()) || outs[0] == outs[1] {
            return Err(Failure::invalid("each of the two results needs a pointer of its own"));
        }
        for (out, id) in outs.into_iter().zip(body()?) {
            // SAFETY: it is not null, so the caller vouches for it.
            unsafe { out.write_unaligned(Tensor { id }) };
        }
        Ok(())
    })
}

/// Reduces all the elements to one. `how` is `sum`, `wrapping-sum`, `mean`, `min`, `max`, `argmin`,
/// `argmax`, `any`, `all`, `count-finite` or `carry`. docs/streams.md gives the type of each result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_reduce(tensor: Tensor, how: *const c_char, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "reduce", &[tensor], &[], Some(how)) }
}

/// As `glesium_tensor_reduce`, along one axis, which the result lacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_reduce_axis(
    tensor: Tensor,
    how: *const c_char,
    axis: usize,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "reduce_axis", &[tensor], &[axis as f64], Some(how)) }
}

/// Gives running sums along the first axis. `how` is `inclusive`, `exclusive`, `wrapping-inclusive` or
/// `wrapping-exclusive`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_scan(tensor: Tensor, how: *const c_char, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "scan", &[tensor], &[], Some(how)) }
}

/// Gives how far a sum or mean of `terms` elements can be off, relative to that of their absolute values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_sum_error_bound(tensor: Tensor, terms: usize, out: *mut f64) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || tensor::sum_error_bound(tensor.id, terms)) }
}

/// As `glesium_tensor_sum_error_bound`, for each element of a scan of `terms` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_scan_error_bound(tensor: Tensor, terms: usize, out: *mut f64) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || tensor::scan_error_bound(tensor.id, terms)) }
}

/// Picks along the first axis, by 32-bit `indices`. One that is out of range is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_gather(tensor: Tensor, indices: Tensor, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "gather", &[tensor, indices], &[], None) }
}

/// Keeps the indices of `axis` from `start` up to, but not including, `end`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_slice(
    tensor: Tensor,
    axis: usize,
    start: usize,
    end: usize,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "slice", &[tensor], &[axis as f64, start as f64, end as f64], None) }
}

/// Joins `count` tensors along the first axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_concat(parts: *const Tensor, count: usize, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { making(out, || Ok(call("concat", &list(parts, count, "the parts")?, &[], None)?[0])) }
}

/// Keeps the elements whose `mask` is not zero, in order. Only their count is read back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_compact(tensor: Tensor, mask: Tensor, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "compact", &[tensor, mask], &[], None) }
}

/// As `glesium_tensor_compact`, and also gives where each element was, as `GLESIUM_U32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_compact_with_indices(
    tensor: Tensor,
    mask: Tensor,
    out: *mut Tensor,
    out_indices: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { making_two([out, out_indices], || call("compact_with_indices", &[tensor, mask], &[], None)) }
}

/// Sorts a tensor of one axis, stably. `order` is `ascending` or `descending`. NaN counts as greatest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_sort(tensor: Tensor, order: *const c_char, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "sort", &[tensor], &[], Some(order)) }
}

/// Gives the indices that would sort it, as `GLESIUM_U32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_argsort(tensor: Tensor, order: *const c_char, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "argsort", &[tensor], &[], Some(order)) }
}

/// Sorts `keys`, and moves the first axis of `values` with them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_sort_with_values(
    keys: Tensor,
    values: Tensor,
    order: *const c_char,
    out_keys: *mut Tensor,
    out_values: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { making_two([out_keys, out_values], || call("sort_with_values", &[keys, values], &[], Some(order))) }
}

/// Gives the `k` greatest elements, the greatest first, and their indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_top_k(
    tensor: Tensor,
    k: usize,
    out: *mut Tensor,
    out_indices: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { making_two([out, out_indices], || call("top_k", &[tensor], &[k as f64], None)) }
}

/// Counts the elements in `bins` equal bins from `min` to `max`, as NumPy does, as `GLESIUM_U32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_histogram(
    tensor: Tensor,
    bins: usize,
    min: f64,
    max: f64,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "histogram", &[tensor], &[bins as f64, min, max], None) }
}
