//! Operations by name, and recordings of them.

use jni::objects::{JClass, JDoubleArray, JLongArray, JObject, JObjectArray, JString};
use jni::sys::jboolean;
use jni::{EnvUnowned, jni_mangle};

use super::arguments::{Strings, enter, handle, handle_list, longs, publish, strings, text};
use crate::ffi::bridge::data::zeroed;
use crate::ffi::bridge::{operations, recording};

#[jni_mangle("org.glesium.Native")]
pub fn tensor_call<'l>(
    env: EnvUnowned<'l>,
    _: JClass,
    name: JString,
    tensors: JObjectArray,
    numbers: JDoubleArray,
    words: Strings,
) -> JLongArray<'l> {
    enter(env, |env| {
        let (name, tensors, words) =
            (text(env, &name)?, handle_list(env, &tensors, "a tensor")?, strings(env, &words)?);
        let mut values = zeroed(numbers.len(env)?)?;
        numbers.get_region(env, 0, &mut values)?;
        let words = Vec::from_iter(words.iter().map(String::as_str));
        longs(env, &operations::call(&name, &tensors, &values, &words, None)?)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn recording_begin<'l>(env: EnvUnowned<'l>, _: JClass, device: JObject, inputs: JObjectArray) -> JLongArray<'l> {
    enter(env, |env| {
        let made = recording::begin(handle(env, &device, "the device")?, &handle_list(env, &inputs, "an input")?)?;
        longs(env, &made)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn recording_finish(env: EnvUnowned, _: JClass, this: JObject, outputs: JObjectArray) {
    enter(env, |env| recording::finish(handle(env, &this, "the recording")?, &handle_list(env, &outputs, "an output")?))
}

#[jni_mangle("org.glesium.Native")]
pub fn recording_info<'l>(env: EnvUnowned<'l>, _: JClass, this: JObject) -> Strings<'l> {
    enter(env, |env| {
        let report = recording::info(handle(env, &this, "the recording")?)?;
        publish(env, report)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn recording_run<'l>(
    env: EnvUnowned<'l>,
    _: JClass,
    this: JObject,
    inputs: JObjectArray,
    only_one: jboolean,
) -> JLongArray<'l> {
    enter(env, |env| {
        let (this, inputs) = (handle(env, &this, "the recording")?, handle_list(env, &inputs, "an input")?);
        longs(env, &recording::run_all(this, &inputs, only_one.then_some(1))?)
    })
}
