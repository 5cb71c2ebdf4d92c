//! Operations by name, which the typed functions are written on.

use std::ffi::c_char;

use super::arguments::{floats, list, strings, tensors, text};
use super::kernel::making_all;
use super::tensor::making;
use super::types::{Options, Tensor};
use crate::ffi::bridge::failure::{Outcome, Status};
use crate::ffi::bridge::handles::Handle;
use crate::ffi::bridge::operations;

/// The body of a function that is the operation `name`, with `word` if it takes one.
pub unsafe fn named(
    out: *mut Tensor,
    name: &str,
    tensors: &[Tensor],
    numbers: &[f64],
    word: Option<*const c_char>,
) -> Status {
    // SAFETY: the caller's contract is the same.
    unsafe { making(out, || Ok(call(name, tensors, numbers, word)?[0])) }
}

pub unsafe fn call(
    name: &str,
    tensors: &[Tensor],
    numbers: &[f64],
    word: Option<*const c_char>,
) -> Outcome<Vec<Handle>> {
    // SAFETY: the caller's contract is the same.
    let word = word.map(|word| unsafe { text(word, &format!("the string for {name}")) }).transpose()?;
    let tensors = Vec::from_iter(tensors.iter().map(|tensor| tensor.id));
    operations::call(name, &tensors, numbers, word.as_slice(), None)
}

pub unsafe fn doubles(data: *const f32, count: usize) -> Outcome<Vec<f64>> {
    // SAFETY: the caller's contract is the same.
    Ok(unsafe { floats(data, count).and_then(|_| list(data, count, "the numbers")) }?
        .into_iter()
        .map(f64::from)
        .collect())
}

/// Applies any operation in the list of docs/embedding.md to the first of `inputs`. The other tensors, the
/// numbers and the words, which end with NULL, are its further arguments. `output_count` must be the
/// number of its results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_call(
    name: *const c_char,
    inputs: *const Tensor,
    input_count: usize,
    numbers: *const f64,
    number_count: usize,
    words: Options,
    out: *mut Tensor,
    output_count: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making_all(out, || {
            let (inputs, words) = (tensors(inputs, input_count, "the inputs")?, strings(words, "a word")?);
            let (numbers, words) =
                (list(numbers, number_count, "the numbers")?, Vec::from_iter(words.iter().map(String::as_str)));
            operations::call(text(name, "the name")?, &inputs, &numbers, &words, Some(output_count))
        })
    }
}
