//! Camera frames.

use jni::objects::{JClass, JIntArray, JObject, JString};
use jni::sys::jint;
use jni::{EnvUnowned, jni_mangle};

use super::arguments::{enter, fixed_sizes, handle, size, text};
use super::host_data::{HostData, reading};
use crate::YuvFrame;
use crate::ffi::bridge::handles::Handle;
use crate::ffi::bridge::yuv;

#[jni_mangle("org.glesium.Native")]
#[allow(clippy::too_many_arguments)]
pub fn device_tensor_from_yuv(
    env: EnvUnowned,
    _: JClass,
    device: JObject,
    shape: JIntArray,
    layout: JString,
    data: JObject,
    row_stride: jint,
    colors: JString,
) -> Handle {
    enter(env, |env| {
        let (device, [height, width, channels]) = (handle(env, &device, "the device")?, fixed_sizes(env, &shape)?);
        let (layout, row_stride, colors) =
            (text(env, &layout)?, size(row_stride, "the row stride")?, text(env, &colors)?);
        reading(env, &data, |data| {
            let frame = yuv::packed_frame(&layout, [height, width], data.bytes, row_stride)?;
            yuv::from_yuv(device, frame, Some(&colors), channels)
        })
    })
}

#[jni_mangle("org.glesium.Native")]
#[allow(clippy::too_many_arguments)]
pub fn device_tensor_from_yuv_planes(
    env: EnvUnowned,
    _: JClass,
    device: JObject,
    shape: JIntArray,
    y: JObject,
    u: JObject,
    v: JObject,
    strides: JIntArray,
    colors: JString,
) -> Handle {
    enter(env, |env| {
        let (device, [height, width, channels]) = (handle(env, &device, "the device")?, fixed_sizes(env, &shape)?);
        let ([row, chroma_row, chroma_pixel], colors) = (fixed_sizes(env, &strides)?, text(env, &colors)?);
        let upload = |planes: [&[u8]; 3]| {
            let frame = YuvFrame::planes([height, width], planes, [row, chroma_row], chroma_pixel);
            yuv::from_yuv(device, frame, Some(&colors), channels)
        };
        let (y, u, v) = (HostData::new(env, &y)?, HostData::new(env, &u)?, HostData::new(env, &v)?);
        y.read(env, |y| u.read(env, |u| v.read(env, |v| upload([y.bytes, u.bytes, v.bytes]))))
    })
}
