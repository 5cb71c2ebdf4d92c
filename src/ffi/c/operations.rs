//! Operations by name, which the typed functions are written on.

use std::ffi::c_char;

use super::arguments::{floats, list, strings, tensors, text};
use super::kernel::making_all;
use super::report::publish;
use super::tensor::making;
use super::types::{Device, Options, Report, Tensor};
use crate::ffi::bridge::failure::{Failure, Outcome, Status};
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
    let word =
        word.map(|word| unsafe { text(word, &format!("the string for {name}")) }.map(str::to_owned)).transpose()?;
    let tensors = Vec::from_iter(tensors.iter().map(|tensor| tensor.id));
    operations::call(name, &tensors, numbers, word.as_slice(), None)
}

/// A product or convolution. The last tensor, an addend, is left out if it is the zero handle.
pub struct Sum<'a>(pub &'a str, pub [Tensor; 3], pub &'a [f64], pub Options);

impl Sum<'_> {
    unsafe fn with<R>(self, body: impl FnOnce(&str, &[Handle], &[f64], &[String]) -> Outcome<R>) -> Outcome<R> {
        let Self(name, tensors, mut numbers, options) = self;
        let (handles, has_addend) = (tensors.map(|tensor| tensor.id), tensors[2].id != 0);
        if let (&[_, beta], false) = (numbers, has_addend) {
            if beta != 0.0 {
                return Err(Failure::invalid("beta is not zero, so c must be a tensor"));
            }
            numbers = &numbers[..1];
        }
        // SAFETY: the caller's contract is the same.
        body(name, &handles[..2 + usize::from(has_addend)], numbers, &unsafe { strings(options, "an option") }?)
    }

    pub unsafe fn compute(self, out: *mut Tensor) -> Status {
        // SAFETY: the caller's contract is the same.
        unsafe {
            making(out, || {
                self.with(|name, tensors, numbers, words| Ok(operations::call(name, tensors, numbers, words, None)?[0]))
            })
        }
    }

    pub unsafe fn error_bound(self, out: *mut Report) -> Status {
        // SAFETY: the caller's contract is the same.
        unsafe { publish(out, || self.with(operations::error_bound)) }
    }
}

pub unsafe fn doubles(data: *const f32, count: usize) -> Outcome<Vec<f64>> {
    // SAFETY: the caller's contract is the same.
    Ok(unsafe { floats(data, count).and_then(|_| list(data, count, "the numbers")) }?
        .into_iter()
        .map(f64::from)
        .collect())
}

/// Makes a tensor by a rule in the list of docs/embedding.md, such as "arange" or "normal". Only noise reads `seed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_make(
    device: Device,
    name: *const c_char,
    numbers: *const f64,
    number_count: usize,
    seed: u64,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            operations::make(device.id, text(name, "the name")?, &list(numbers, number_count, "the numbers")?, seed)
        })
    }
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
            let numbers = list(numbers, number_count, "the numbers")?;
            operations::call(text(name, "the name")?, &inputs, &numbers, &words, Some(output_count))
        })
    }
}
