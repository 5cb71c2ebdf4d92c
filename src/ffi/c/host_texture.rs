//! The host's textures and framebuffers.

use super::arguments::{returning, status};
use super::tensor::making;
use super::types::{Device, ElementCode, Tensor};
use crate::ffi::bridge::failure::Status;
use crate::ffi::bridge::{data, host_texture};

/// On an attached device, gives the host's texture as `[height, width, 4]`, with GL's row 0 first:
/// `GLESIUM_U8` for 0 to 255, or `GLESIUM_F32` for 0 to 1. It may be read in place, so leave the
/// texture alone until the tensor is closed.
///
/// It is a `GL_TEXTURE_2D` of 8-bit RGBA, or if `external` a `GL_TEXTURE_EXTERNAL_OES`. `transform`
/// is NULL, or 16 floats, columns first, that map `(s, t, 0, 1)` to the coordinates to sample.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_wrap_texture(
    device: Device,
    name: u32,
    width: u32,
    height: u32,
    external: bool,
    transform: *const f32,
    element_type: ElementCode,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            let transform = transform.cast::<[f32; 16]>();
            let transform = (!transform.is_null()).then(|| transform.read_unaligned());
            let texture = host_texture::describe(name, [width, height], external, transform);
            host_texture::wrap(device.id, texture, data::element_type(element_type)?)
        })
    }
}

/// On an attached device, gives the name of a new RGBA texture that holds an image: bytes, or floats
/// from 0 to 1, shaped `[height, width]` or `[height, width, 1, 3 or 4]`. It is yours to delete.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_to_texture(tensor: Tensor, out: *mut u32) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || host_texture::to_texture(tensor.id)) }
}

/// On an attached device, stretches such an image over a rectangle of the host's framebuffer.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_tensor_draw(
    tensor: Tensor,
    framebuffer: u32,
    x: i32,
    y: i32,
    width: u32,
    height: u32,
) -> Status {
    status(|| host_texture::draw(tensor.id, framebuffer, [x, y], [width, height]))
}
