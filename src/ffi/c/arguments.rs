//! Checks C's arguments on the way in, and turns outcomes into statuses on the way out.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ops::Range;
use std::slice;

use super::types::{Options, Tensor};
use crate::ffi::bridge::data::{Input, Output, element_size};
use crate::ffi::bridge::failure::{Failure, Outcome, Status, barrier};
use crate::ffi::bridge::handles::{self, Handle, Object};
use crate::ffi::bridge::settings::Settings;
use crate::{ElementType, MAX_AXES};

/// A longer list is taken for a mistake, such as a negative count.
const LONGEST_LIST: usize = 1 << 20;

thread_local! {
    pub static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The caller's pointer for a callback, which the header says may be used on another thread.
#[derive(Clone, Copy)]
pub struct UserData(*mut c_void);

// SAFETY: it is only ever handed back to the caller's callback.
unsafe impl Send for UserData {}
// SAFETY: as for `Send`.
unsafe impl Sync for UserData {}

impl UserData {
    pub fn new(pointer: *mut c_void) -> UserData {
        UserData(pointer)
    }

    pub fn pointer(self) -> *mut c_void {
        self.0
    }
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

pub fn set_last_error(message: CString) {
    // This fails only while the thread is ending, when nobody can ask any more.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
}

/// The body of a function that returns only a status.
pub fn status(body: impl FnOnce() -> Outcome<()>) -> Status {
    let mut body = Some(body);
    report_failure(&mut || body.take().map_or(Ok(()), |body| body()))
}

fn report_failure(body: &mut dyn FnMut() -> Outcome<()>) -> Status {
    match barrier(body) {
        Ok(()) => Status::Ok,
        Err(failure) => {
            set_last_error(c_string(&failure.message));
            failure.status
        }
    }
}

/// The body of a function with a result, which is written only on success.
pub unsafe fn returning<T>(out: *mut T, body: impl FnOnce() -> Outcome<T>) -> Status {
    status(|| {
        if out.is_null() {
            return Err(Failure::null("the pointer for the result"));
        }
        let value = body()?;
        // SAFETY: it is not null, so the caller vouches for it.
        unsafe { out.write_unaligned(value) };
        Ok(())
    })
}

pub fn close<T: Object>(handle: Handle) -> Status {
    status(|| handles::get::<T>(handle).and_then(|_| handles::remove(handle)))
}

/// The addresses of `count` elements, if a buffer could be that large.
pub fn addresses(data: *const c_void, of: ElementType, count: usize) -> Outcome<Range<usize>> {
    if data.is_null() && count > 0 {
        return Err(Failure::null("the buffer"));
    }
    let end = (count.checked_mul(element_size(of)))
        .filter(|&bytes| isize::try_from(bytes).is_ok())
        .and_then(|bytes| data.addr().checked_add(bytes))
        .ok_or_else(|| Failure::invalid(format!("no buffer holds {count} elements: was it negative?")))?;
    Ok(data.addr()..end)
}

pub unsafe fn input<'a>(data: *const c_void, of: ElementType, count: usize) -> Outcome<Input<'a>> {
    let bytes = match addresses(data, of, count)?.len() {
        0 => &[],
        // SAFETY: it is not null and the length is possible; the caller vouches for the rest.
        length => unsafe { slice::from_raw_parts(data.cast(), length) },
    };
    let element_type = of;
    Ok(Input { element_type, bytes })
}

pub unsafe fn floats<'a>(data: *const f32, count: usize) -> Outcome<Input<'a>> {
    // SAFETY: the caller's contract is the same.
    unsafe { input(data.cast(), ElementType::F32, count) }
}

pub unsafe fn bytes<'a>(data: *const u8, count: usize) -> Outcome<&'a [u8]> {
    // SAFETY: the caller's contract is the same.
    Ok(unsafe { input(data.cast(), ElementType::U8, count) }?.bytes)
}

pub unsafe fn output<'a>(data: *mut c_void, of: ElementType, count: usize) -> Outcome<Output<'a>> {
    let bytes = match addresses(data, of, count)?.len() {
        0 => &mut [],
        // SAFETY: it is not null and the length is possible; the caller vouches for the rest.
        length => unsafe { slice::from_raw_parts_mut(data.cast(), length) },
    };
    let element_type = of;
    Ok(Output { element_type, bytes })
}

pub unsafe fn sizes(shape: *const usize, rank: usize) -> Outcome<Vec<usize>> {
    if rank > MAX_AXES {
        let message = format!("a tensor has at most {MAX_AXES} axes, not {rank}");
        return Err(Failure::new(Status::LimitExceeded, message));
    }
    if shape.is_null() && rank > 0 {
        return Err(Failure::null("the shape"));
    }
    // SAFETY: the caller vouches for `rank` sizes.
    let size = |axis| unsafe { shape.add(axis).read_unaligned() };
    Ok((0..rank).map(size).collect())
}

pub unsafe fn text<'a>(text: *const c_char, name: &str) -> Outcome<&'a str> {
    if text.is_null() {
        return Err(Failure::null(name));
    }
    // SAFETY: it is not null, so the caller vouches for its terminator.
    let text = unsafe { CStr::from_ptr(text) };
    (text.to_str()).map_err(|_| Failure::invalid(format!("{name} is not UTF-8: {text:?}")))
}

/// Copies a list of arguments, numbers or handles.
pub unsafe fn list<T: Copy>(items: *const T, count: usize, name: &str) -> Outcome<Vec<T>> {
    if count > LONGEST_LIST {
        return Err(Failure::new(
            Status::LimitExceeded,
            format!("{name}: a count of {count} is past the limit of {LONGEST_LIST}"),
        ));
    }
    if items.is_null() && count > 0 {
        return Err(Failure::null(&format!("the pointer to {name}")));
    }
    // SAFETY: the caller vouches for `count` items.
    Ok((0..count).map(|at| unsafe { items.add(at).read_unaligned() }).collect())
}

pub unsafe fn tensors(tensors: *const Tensor, count: usize, name: &str) -> Outcome<Vec<Handle>> {
    // SAFETY: the caller's contract is the same.
    Ok(unsafe { list(tensors, count, name) }?.iter().map(|tensor| tensor.id).collect())
}

pub unsafe fn settings(options: Options) -> Outcome<Settings> {
    // SAFETY: the caller's contract is the same.
    Settings::from_pairs(unsafe { strings(options, "an option") }?)
}

pub unsafe fn strings(list: *const *const c_char, name: &str) -> Outcome<Vec<String>> {
    let mut words = Vec::new();
    // SAFETY: the caller vouches for a list of strings that ends in null, where this stops.
    unsafe {
        while !list.is_null() && !(*list.add(words.len())).is_null() {
            words.push(text(*list.add(words.len()), name)?.to_owned());
        }
    }
    Ok(words)
}
