//! Devices.

use jni::objects::{JClass, JIntArray, JObject};
use jni::sys::jlong;
use jni::{EnvUnowned, jni_mangle};

use super::arguments::{Strings, enter, fixed_sizes, handle, publish, settings, size};
use super::host_data::HostData;
use crate::ffi::bridge::device;
use crate::ffi::bridge::failure::Outcome;
use crate::ffi::bridge::handles::Handle;
use crate::ffi::bridge::settings::Settings;

fn attach(settings: Settings) -> Outcome<Handle> {
    let builder = device::builder(settings)?;
    // SAFETY: the device stays on this thread, and each of its calls checks that the context it
    // was attached to is the current one.
    device::adopt_attached(unsafe { builder.attach() }?)
}

#[jni_mangle("org.glesium.Native")]
pub fn device_adapters<'l>(env: EnvUnowned<'l>, _: JClass) -> Strings<'l> {
    enter(env, |env| publish(env, device::adapters()?))
}

#[jni_mangle("org.glesium.Native")]
pub fn device_new(env: EnvUnowned, _: JClass, options: Strings) -> Handle {
    enter(env, |env| device::new(settings(env, &options)?))
}

#[jni_mangle("org.glesium.Native")]
pub fn device_attach(env: EnvUnowned, _: JClass, options: Strings) -> Handle {
    enter(env, |env| attach(settings(env, &options)?))
}

#[jni_mangle("org.glesium.Native")]
pub fn device_info<'l>(env: EnvUnowned<'l>, _: JClass, device: JObject) -> Strings<'l> {
    enter(env, |env| {
        let report = device::info(handle(env, &device, "the device")?)?;
        publish(env, report)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn device_memory<'l>(env: EnvUnowned<'l>, _: JClass, device: JObject) -> Strings<'l> {
    enter(env, |env| {
        let report = device::memory(handle(env, &device, "the device")?)?;
        publish(env, report)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn device_self_test<'l>(env: EnvUnowned<'l>, _: JClass, device: JObject) -> Strings<'l> {
    enter(env, |env| {
        let report = device::self_test(handle(env, &device, "the device")?)?;
        publish(env, report)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn device_tune<'l>(env: EnvUnowned<'l>, _: JClass, device: JObject, milliseconds: jlong) -> Strings<'l> {
    enter(env, |env| {
        let time = size(milliseconds, "the time limit")? as u64;
        let report = device::tune(handle(env, &device, "the device")?, time)?;
        publish(env, report)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn device_set_memory_limit(env: EnvUnowned, _: JClass, device: JObject, bytes: jlong) {
    enter(env, |env| {
        let bytes = size(bytes, "the memory limit")?;
        device::set_memory_limit(handle(env, &device, "the device")?, bytes)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn device_trim(env: EnvUnowned, _: JClass, device: JObject) {
    enter(env, |env| device::trim(handle(env, &device, "the device")?))
}

#[jni_mangle("org.glesium.Native")]
pub fn device_finish(env: EnvUnowned, _: JClass, device: JObject) {
    enter(env, |env| device::finish(handle(env, &device, "the device")?))
}

#[jni_mangle("org.glesium.Native")]
pub fn device_cancel(env: EnvUnowned, _: JClass, device: JObject) {
    enter(env, |env| device::cancel(handle(env, &device, "the device")?))
}

#[jni_mangle("org.glesium.Native")]
pub fn device_matmul_streamed(
    env: EnvUnowned,
    _: JClass,
    device: JObject,
    sizes: JIntArray,
    a: JObject,
    b: JObject,
    out: JObject,
) {
    enter(env, |env| {
        let (device, sizes) = (handle(env, &device, "the device")?, fixed_sizes(env, &sizes)?);
        let (a, b, out) = (HostData::new(env, &a)?, HostData::new(env, &b)?, HostData::new(env, &out)?);
        a.check_apart(env, &out)?;
        b.check_apart(env, &out)?;
        a.read(env, |a| b.read(env, |b| out.write(env, |out| device::matmul_streamed(device, sizes, [a, b], out))))
    })
}
