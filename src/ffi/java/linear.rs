//! Dense layers.

use jni::objects::{JClass, JIntArray, JObject};
use jni::{EnvUnowned, jni_mangle};

use super::arguments::{Strings, enter, fixed_sizes, handle, publish, settings};
use super::host_data::{HostData, reading};
use crate::ffi::bridge::handles::Handle;
use crate::ffi::bridge::linear;

#[jni_mangle("org.glesium.Native")]
pub fn linear_new(
    env: EnvUnowned,
    _: JClass,
    device: JObject,
    shape: JIntArray,
    weights: JObject,
    bias: JObject,
    options: Strings,
) -> Handle {
    enter(env, |env| {
        let (device, shape) = (handle(env, &device, "the device")?, fixed_sizes(env, &shape)?);
        let settings = settings(env, &options)?;
        let bias = (!bias.is_null()).then(|| HostData::new(env, &bias)).transpose()?;
        let weights = HostData::new(env, &weights)?;
        weights.read(env, |weights| match bias {
            Some(bias) => bias.read(env, |bias| linear::new(device, shape, weights, Some(bias), settings)),
            None => linear::new(device, shape, weights, None, settings),
        })
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn linear_apply(env: EnvUnowned, _: JClass, layer: JObject, x: JObject) -> Handle {
    enter(env, |env| linear::apply(handle(env, &layer, "the layer")?, handle(env, &x, "x")?))
}

#[jni_mangle("org.glesium.Native")]
pub fn linear_set_weights(env: EnvUnowned, _: JClass, layer: JObject, weights: JObject) {
    enter(env, |env| {
        let layer = handle(env, &layer, "the layer")?;
        reading(env, &weights, |weights| linear::set_weights(layer, weights))
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn linear_set_bias(env: EnvUnowned, _: JClass, layer: JObject, bias: JObject) {
    enter(env, |env| {
        let layer = handle(env, &layer, "the layer")?;
        if bias.is_null() {
            return linear::set_bias(layer, None);
        }
        reading(env, &bias, |bias| linear::set_bias(layer, Some(bias)))
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn linear_info<'l>(env: EnvUnowned<'l>, _: JClass, layer: JObject) -> Strings<'l> {
    enter(env, |env| {
        let report = linear::info(handle(env, &layer, "the layer")?)?;
        publish(env, report)
    })
}
