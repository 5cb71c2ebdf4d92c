//! Reaches the memory that an `org.glesium.HostData` describes.

use std::ops::Range;
use std::slice;

use bytemuck::Pod;
use jni::objects::{JByteBuffer, JObject, JPrimitiveArray, ReleaseMode, TypeArray};
use jni::refs::Reference;
use jni::{Env, jni_sig, jni_str};

use super::arguments::size;
use crate::ElementType;
use crate::ffi::bridge::data::{self, Input, Output, element_size};
use crate::ffi::bridge::failure::{Failure, Outcome, Status};

/// Takes the address of some elements and their length in bytes, which are valid until it returns.
type Borrower<'a> = &'a mut dyn FnMut(*mut u8, usize) -> Outcome<()>;

pub struct HostData<'l> {
    /// A direct buffer or an array, of the Java type that holds `element_type`.
    memory: JObject<'l>,
    direct: bool,
    element_type: ElementType,
    elements: Range<usize>,
}

impl<'l> HostData<'l> {
    pub fn new(env: &mut Env<'l>, data: &JObject) -> Outcome<HostData<'l>> {
        let mut integer = |name| env.get_field(data, name, jni_sig!("I"))?.i();
        let element_type = data::element_type(integer(jni_str!("elementType"))?)?;
        let offset = size(integer(jni_str!("offset"))?, "the offset")?;
        let count = size(integer(jni_str!("count"))?, "the count")?;
        let direct = env.get_field(data, jni_str!("direct"), jni_sig!("Z"))?;
        let memory = env.get_field(data, jni_str!("memory"), jni_sig!("Ljava/lang/Object;"))?;
        Ok(HostData { memory: memory.l()?, direct: direct.z()?, element_type, elements: offset..offset + count })
    }

    pub fn read<R>(&self, env: &Env, body: impl FnOnce(Input) -> Outcome<R>) -> Outcome<R> {
        let (mut body, mut result) = (Some(body), None);
        self.lend(env, false, &mut |start, length| {
            // SAFETY: `lend` keeps the range valid. It is shared, as one call may read an array twice.
            let bytes = unsafe { slice::from_raw_parts(start, length) };
            result = body.take().map(|body| body(Input { element_type: self.element_type, bytes })).transpose()?;
            Ok(())
        })?;
        Ok(result.expect("a body that did not fail has run"))
    }

    pub fn write(&self, env: &Env, body: impl FnOnce(Output) -> Outcome<()>) -> Outcome<()> {
        let mut body = Some(body);
        self.lend(env, true, &mut |start, length| {
            // SAFETY: as in `read`. Java has refused a read-only buffer, and `check_apart` one
            // that the same call reads.
            let bytes = unsafe { slice::from_raw_parts_mut(start, length) };
            body.take().map_or(Ok(()), |body| body(Output { element_type: self.element_type, bytes }))
        })
    }

    /// Refuses a result that shares memory with this operand.
    pub fn check_apart(&self, env: &Env, out: &HostData) -> Outcome<()> {
        let addresses = |(start, length): (*mut u8, usize)| start.addr()..start.addr() + length;
        match (self.direct_bytes(env)?, out.direct_bytes(env)?) {
            (Some(own), Some(other)) => data::check_apart(&addresses(own), &addresses(other)),
            _ if env.is_same_object(&self.memory, &out.memory)? => data::check_apart(&self.elements, &out.elements),
            _ => Ok(()),
        }
    }

    /// Where a direct buffer's elements start, and their length in bytes.
    fn direct_bytes(&self, env: &Env) -> Outcome<Option<(*mut u8, usize)>> {
        if !self.direct {
            return Ok(None);
        }
        if self.elements.is_empty() {
            // An empty buffer may have no address.
            return Ok(Some((std::ptr::dangling_mut(), 0)));
        }
        // SAFETY: it is only given to the two JNI functions that take any `java.nio.Buffer`.
        let buffer = unsafe { env.as_cast_unchecked::<JByteBuffer>(&self.memory) };
        // JNI lets a VM withhold a buffer, and in particular an unaligned view.
        let withheld = |_| Failure::invalid("the VM gives no access to this direct buffer: align it, or pass an array");
        if self.elements.end > env.get_direct_buffer_capacity(&buffer).map_err(withheld)? {
            return Err(Failure::invalid("the buffer changed during the call"));
        }
        let size = element_size(self.element_type);
        let start = env.get_direct_buffer_address(&buffer).map_err(withheld)?;
        let start = start.wrapping_add(self.elements.start * size);
        Ok(Some((start, self.elements.len() * size)))
    }

    fn lend(&self, env: &Env, changes: bool, body: Borrower) -> Outcome<()> {
        match (self.direct_bytes(env)?, self.element_type) {
            // The range is inside the buffer, which our reference keeps alive.
            (Some((start, length)), _) => body(start, length),
            (None, ElementType::F32) => self.lend_array::<f32>(env, changes, body),
            (None, ElementType::I32 | ElementType::U32) => self.lend_array::<i32>(env, changes, body),
            (None, ElementType::U8) => self.lend_array::<i8>(env, changes, body),
        }
    }

    /// A critical section would save HotSpot's copy, but would stop the collector for as long as
    /// the call waits for the GPU. ART lends a large array without either.
    fn lend_array<T: TypeArray + Pod>(&self, env: &Env, changes: bool, body: Borrower) -> Outcome<()>
    where
        for<'a> JPrimitiveArray<'a, T>: Reference,
    {
        // SAFETY: Java chose the array by the element type, and our reference outlives this alias.
        let array = unsafe { JPrimitiveArray::<T>::from_raw(env, self.memory.as_raw()) };
        let length = self.elements.len() * size_of::<T>();
        if length > 0 && self.elements.len() == array.len(env)? {
            let mode = match changes {
                true => ReleaseMode::CopyBack,
                false => ReleaseMode::NoCopyBack,
            };
            // SAFETY: `check_apart` has refused an array that one call both reads and writes.
            let elements = unsafe { array.get_elements(env, mode) }.map_err(|_| {
                let message = "the VM has no memory to lend this array: pass a direct buffer";
                Failure::new(Status::OutOfMemory, message)
            })?;
            return body(elements.as_ptr().cast(), length);
        }
        // Writing all of it back could undo another thread's writes to the rest of the array.
        let start = self.elements.start as jni::sys::jsize;
        let mut part = crate::error::try_zeroed::<T>(self.elements.len())?;
        array.get_region(env, start, &mut part)?;
        body(part.as_mut_ptr().cast(), length)?;
        if changes {
            array.set_region(env, start, &part)?;
        }
        Ok(())
    }
}
