//! Users' kernels.

use jni::objects::{JClass, JDoubleArray, JIntArray, JLongArray, JObject, JObjectArray, JString};
use jni::sys::jboolean;
use jni::{Env, EnvUnowned, jni_mangle};

use super::arguments::{Strings, enter, handle, publish, settings, sizes, strings, text};
use crate::ffi::bridge::failure::Outcome;
use crate::ffi::bridge::handles::Handle;
use crate::ffi::bridge::kernel::{self, Given, Invocation};

/// What `org.glesium.Arguments` makes: a name or null, then a `Tensor` or a `double[]`, for each in turn.
pub fn given(env: &mut Env, arguments: &JObjectArray) -> Outcome<Vec<Given>> {
    let convert = |env: &mut Env, at: usize| {
        let (name, value) = (arguments.get_element(env, at)?, arguments.get_element(env, at + 1)?);
        let name = env.cast_local::<JString>(name)?;
        let name = (!name.is_null()).then(|| text(env, &name)).transpose()?;
        let Ok(array) = env.as_cast::<JDoubleArray>(&value) else {
            return Ok(Given { name, tensor: Some(handle(env, &value, "an argument")?), numbers: Vec::new() });
        };
        let mut numbers = vec![0.0; array.len(env)?];
        array.get_region(env, 0, &mut numbers)?;
        Ok(Given { name, tensor: None, numbers })
    };
    (0..arguments.len(env)?).step_by(2).map(|at| env.with_local_frame(4, |env| convert(env, at))).collect()
}

pub fn invocation(
    env: &mut Env,
    kernel: &JObject,
    shape: &JIntArray,
    arguments: &JObjectArray,
    options: &Strings,
) -> Outcome<Invocation> {
    Ok(Invocation {
        kernel: handle(env, kernel, "the kernel")?,
        shape: sizes(env, shape)?,
        arguments: given(env, arguments)?,
        settings: settings(env, options)?,
    })
}

pub fn longs<'l>(env: &mut Env<'l>, handles: &[Handle]) -> Outcome<JLongArray<'l>> {
    let array = JLongArray::new(env, handles.len())?;
    array.set_region(env, 0, bytemuck::cast_slice(handles))?;
    Ok(array)
}

#[jni_mangle("org.glesium.Native")]
pub fn kernel_new(
    env: EnvUnowned,
    _: JClass,
    device: JObject,
    source: JString,
    natives: Strings,
    options: Strings,
) -> Handle {
    enter(env, |env| {
        let (device, source) = (handle(env, &device, "the device")?, text(env, &source)?);
        kernel::new(device, &source, strings(env, &natives)?, settings(env, &options)?)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn kernel_info<'l>(env: EnvUnowned<'l>, _: JClass, kernel: JObject) -> Strings<'l> {
    enter(env, |env| {
        let report = kernel::info(handle(env, &kernel, "the kernel")?)?;
        publish(env, report)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn kernel_run<'l>(
    env: EnvUnowned<'l>,
    _: JClass,
    kernel: JObject,
    shape: JIntArray,
    arguments: JObjectArray,
    options: Strings,
    only_one: jboolean,
) -> JLongArray<'l> {
    enter(env, |env| {
        let results = invocation(env, &kernel, &shape, &arguments, &options)?.run_all(only_one.then_some(1))?;
        longs(env, &results)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn kernel_run_into(
    env: EnvUnowned,
    _: JClass,
    kernel: JObject,
    shape: JIntArray,
    arguments: JObjectArray,
    options: Strings,
    targets: JObjectArray,
) {
    enter(env, |env| {
        let mut handles = Vec::new();
        for at in 0..targets.len(env)? {
            let target = targets.get_element(env, at)?;
            handles.push(handle(env, &target, "a target")?);
            env.delete_local_ref(target);
        }
        invocation(env, &kernel, &shape, &arguments, &options)?.run_all_into(&handles)
    })
}
