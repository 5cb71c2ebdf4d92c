//! Tensors and their readbacks.

use jni::objects::{JClass, JIntArray, JObject, JString};
use jni::sys::{jboolean, jdouble, jfloat, jint};
use jni::{Env, EnvUnowned, jni_mangle};

use super::arguments::{Strings, enter, handle, publish, settings, size, sizes, tensor_handle, text};
use super::host_data::{reading, writing};
use crate::ffi::bridge::failure::{Failure, Outcome, Status};
use crate::ffi::bridge::handles::{self, Handle};
use crate::ffi::bridge::tensor::{self, Product, TensorObject};
use crate::ffi::bridge::{data, readback};

fn product(env: &mut Env, [a, b, c]: [JObject; 3], [alpha, beta]: [f32; 2], options: Strings) -> Outcome<Product> {
    Ok(Product {
        a: handle(env, &a, "the left operand")?,
        b: handle(env, &b, "the right operand")?,
        alpha,
        beta,
        c: (!c.is_null()).then(|| handle(env, &c, "c")).transpose()?,
        settings: settings(env, &options)?,
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn device_tensor(env: EnvUnowned, _: JClass, device: JObject, shape: JIntArray, values: JObject) -> Handle {
    enter(env, |env| {
        let (device, shape) = (handle(env, &device, "the device")?, sizes(env, &shape)?);
        reading(env, &values, |values| tensor::new(device, &shape, values, None))
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn device_tensor_as(
    env: EnvUnowned,
    _: JClass,
    device: JObject,
    shape: JIntArray,
    values: JObject,
    format: JString,
) -> Handle {
    enter(env, |env| {
        let (device, shape) = (handle(env, &device, "the device")?, sizes(env, &shape)?);
        let format = text(env, &format)?;
        reading(env, &values, |values| tensor::new_as(device, &shape, values, &format))
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn device_tensor_strided(
    env: EnvUnowned,
    _: JClass,
    device: JObject,
    shape: JIntArray,
    values: JObject,
    row_stride: jint,
) -> Handle {
    enter(env, |env| {
        let (device, shape) = (handle(env, &device, "the device")?, sizes(env, &shape)?);
        let stride = Some(size(row_stride, "the row stride")?);
        reading(env, &values, |values| tensor::new(device, &shape, values, stride))
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn device_full(
    env: EnvUnowned,
    _: JClass,
    device: JObject,
    shape: JIntArray,
    element_type: jint,
    value: jdouble,
) -> Handle {
    enter(env, |env| {
        let (device, shape) = (handle(env, &device, "the device")?, sizes(env, &shape)?);
        tensor::full(device, &shape, data::element_type(element_type)?, value)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_shape<'l>(env: EnvUnowned<'l>, _: JClass, tensor: JObject) -> JIntArray<'l> {
    enter(env, |env| {
        let tensor = handles::get::<TensorObject>(tensor_handle(env, &tensor)?)?;
        // An empty tensor from an export may have any size on its other axes.
        let sizes: Result<Vec<_>, _> = tensor.shape.iter().map(|&size| jint::try_from(size)).collect();
        let too_long = |_| Failure::new(Status::LimitExceeded, "an axis of the result is longer than a Java int holds");
        let sizes = sizes.map_err(too_long)?;
        let shape = JIntArray::new(env, sizes.len())?;
        shape.set_region(env, 0, &sizes)?;
        Ok(shape)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_element_type(env: EnvUnowned, _: JClass, tensor: JObject) -> jint {
    enter(env, |env| {
        let tensor = handles::get::<TensorObject>(tensor_handle(env, &tensor)?)?;
        Ok(data::element_code(tensor.element_type))
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_info<'l>(env: EnvUnowned<'l>, _: JClass, tensor: JObject) -> Strings<'l> {
    enter(env, |env| {
        let report = tensor::info(tensor_handle(env, &tensor)?)?;
        publish(env, report)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_sum_error_bound(env: EnvUnowned, _: JClass, this: JObject, terms: jint) -> jdouble {
    enter(env, |env| tensor::sum_error_bound(tensor_handle(env, &this)?, size(terms, "the number of terms")?))
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_scan_error_bound(env: EnvUnowned, _: JClass, this: JObject, terms: jint) -> jdouble {
    enter(env, |env| tensor::scan_error_bound(tensor_handle(env, &this)?, size(terms, "the number of terms")?))
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_write(env: EnvUnowned, _: JClass, tensor: JObject, values: JObject) {
    enter(env, |env| {
        let tensor = tensor_handle(env, &tensor)?;
        reading(env, &values, |values| tensor::write(tensor, values, None))
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_write_strided(env: EnvUnowned, _: JClass, tensor: JObject, values: JObject, row_stride: jint) {
    enter(env, |env| {
        let tensor = tensor_handle(env, &tensor)?;
        let stride = Some(size(row_stride, "the row stride")?);
        reading(env, &values, |values| tensor::write(tensor, values, stride))
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_fill(env: EnvUnowned, _: JClass, tensor: JObject, value: jdouble) {
    enter(env, |env| tensor::fill(tensor_handle(env, &tensor)?, value))
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_read_into(env: EnvUnowned, _: JClass, tensor: JObject, out: JObject) {
    enter(env, |env| {
        let tensor = tensor_handle(env, &tensor)?;
        writing(env, &out, |out| tensor::read(tensor, out, None))
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_read_strided(env: EnvUnowned, _: JClass, tensor: JObject, out: JObject, row_stride: jint) {
    enter(env, |env| {
        let tensor = tensor_handle(env, &tensor)?;
        let stride = Some(size(row_stride, "the row stride")?);
        writing(env, &out, |out| tensor::read(tensor, out, stride))
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_matmul(
    env: EnvUnowned,
    _: JClass,
    a: JObject,
    b: JObject,
    alpha: jfloat,
    beta: jfloat,
    c: JObject,
    options: Strings,
) -> Handle {
    enter(env, |env| product(env, [a, b, c], [alpha, beta], options)?.compute())
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_matmul_error_bound<'l>(
    env: EnvUnowned<'l>,
    _: JClass,
    a: JObject,
    b: JObject,
    alpha: jfloat,
    beta: jfloat,
    c: JObject,
    options: Strings,
) -> Strings<'l> {
    enter(env, |env| {
        let report = product(env, [a, b, c], [alpha, beta], options)?.error_bound()?;
        publish(env, report)
    })
}

#[jni_mangle("org.glesium.Native")]
pub fn tensor_start_read(env: EnvUnowned, _: JClass, tensor: JObject) -> Handle {
    enter(env, |env| readback::start(tensor_handle(env, &tensor)?))
}

#[jni_mangle("org.glesium.Native")]
pub fn readback_is_ready(env: EnvUnowned, _: JClass, readback: JObject) -> jboolean {
    enter(env, |env| readback::is_ready(handle(env, &readback, "the readback")?))
}

#[jni_mangle("org.glesium.Native")]
pub fn readback_read_into(env: EnvUnowned, _: JClass, readback: JObject, out: JObject) {
    enter(env, |env| {
        let readback = handle(env, &readback, "the readback")?;
        writing(env, &out, |out| readback::read_into(readback, out))
    })
}
