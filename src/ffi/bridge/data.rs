//! The caller's memory, as bytes whose element type is known only at run time.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::Pod;

use super::failure::{Failure, Outcome, Status};
use crate::{Element, ElementType};

/// Evaluates `$body` with `$T` as the Rust type of an [`ElementType`].
macro_rules! with_element {
    ($element_type:expr, $T:ident => $body:expr) => {
        $crate::ffi::bridge::data::with_element!(
            $element_type, $T, $body, F32 f32, I32 i32, U32 u32, U8 u8
        )
    };
    ($element_type:expr, $T:ident, $body:expr, $($variant:ident $rust:ty),*) => {
        match $element_type {
            $($crate::ElementType::$variant => {
                type $T = $rust;
                $body
            })*
        }
    };
}
pub(crate) use with_element;

/// Element types by the code that both faces use.
const ELEMENT_TYPES: [ElementType; 4] = [ElementType::F32, ElementType::I32, ElementType::U32, ElementType::U8];

pub fn element_type(code: i32) -> Outcome<ElementType> {
    let known = usize::try_from(code).ok().and_then(|i| ELEMENT_TYPES.get(i));
    (known.copied()).ok_or_else(|| Failure::invalid(format!("{code} is not an element type")))
}

pub fn element_code(element_type: ElementType) -> i32 {
    let before = ELEMENT_TYPES.iter().take_while(|&&t| t != element_type);
    before.count() as i32
}

pub fn element_size(element_type: ElementType) -> usize {
    with_element!(element_type, T => size_of::<T>())
}

/// Elements to read.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub element_type: ElementType,
    pub bytes: &'a [u8],
}

/// Room for elements.
pub struct Output<'a> {
    pub element_type: ElementType,
    pub bytes: &'a mut [u8],
}

impl<'a> Input<'a> {
    /// The elements where they lie, or a copy if they are not aligned.
    pub fn values<T: Element>(self) -> Outcome<Cow<'a, [T]>> {
        check_type(self.element_type, T::TYPE)?;
        match bytemuck::try_cast_slice(self.bytes) {
            Ok(values) => Ok(Cow::Borrowed(values)),
            Err(_) => aligned_copy(self.bytes).map(Cow::Owned),
        }
    }
}

impl<'a> Output<'a> {
    /// Keeps the first `count` elements, or refuses a buffer that has fewer.
    pub fn first(self, count: usize) -> Outcome<Output<'a>> {
        let size = element_size(self.element_type);
        let room = self.bytes.len() / size;
        if room < count {
            let message = format!("the buffer has room for {room} elements but needs {count}");
            return Err(Failure::invalid(message));
        }
        Ok(Output { element_type: self.element_type, bytes: &mut self.bytes[..count * size] })
    }

    /// Lets `write` fill the elements where they lie, or through a copy if they are not aligned.
    pub fn fill<T: Element>(self, write: impl FnOnce(&mut [T]) -> crate::Result<()>) -> Outcome<()> {
        check_type(self.element_type, T::TYPE)?;
        if let Ok(values) = bytemuck::try_cast_slice_mut(self.bytes) {
            return Ok(write(values)?);
        }
        let mut values = aligned_copy(self.bytes)?;
        write(&mut values)?;
        self.bytes.copy_from_slice(bytemuck::cast_slice(&values));
        Ok(())
    }
}

pub fn check_type(given: ElementType, needed: ElementType) -> Outcome<()> {
    if given == needed {
        return Ok(());
    }
    let message = format!("the buffer holds {given} elements where {needed} is needed");
    Err(Failure::new(Status::TypeMismatch, message))
}

/// Refuses a result that would overwrite an operand. Both are ranges of addresses.
pub fn check_apart(input: &Range<usize>, output: &Range<usize>) -> Outcome<()> {
    if input.start.max(output.start) < input.end.min(output.end) {
        return Err(Failure::invalid("the result's buffer overlaps an operand's: give it one of its own"));
    }
    Ok(())
}

fn aligned_copy<T: Pod>(bytes: &[u8]) -> Outcome<Vec<T>> {
    let mut values = crate::error::try_zeroed(bytes.len() / size_of::<T>())?;
    bytemuck::cast_slice_mut(&mut values).copy_from_slice(bytes);
    Ok(values)
}

/// An element that the faces pass as a double, which holds every one of them exactly.
pub fn from_double<T: Element>(value: f64) -> Outcome<T> {
    let bits = T::TYPE.bits_of(value).ok_or_else(|| Failure::invalid(format!("{} cannot hold {value:?}", T::TYPE)))?;
    Ok(bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()]))
}
