//! EGLImages and dma-bufs.

use std::ffi::{c_char, c_void};

use super::arguments::{close, list, returning, status};
use super::image::optional;
use super::tensor::making;
use super::types::{Device, DmaBufPlane, SharedImage, Tensor};
use crate::ffi::bridge::failure::Status;
use crate::ffi::bridge::shared_image::{self, Described, SharedImageObject};

/// Gives the device's `EGLDisplay`, on which to create images for `glesium_device_import_egl_image`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_egl_display(device: Device, out: *mut *mut c_void) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || Ok(shared_image::egl_display(device.id)? as *mut c_void)) }
}

/// Shares an `EGLImage` of that display, which may be destroyed afterwards. With `is_yuv` the driver
/// converts it, and it can only be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_import_egl_image(
    device: Device,
    image: *mut c_void,
    width: u32,
    height: u32,
    is_yuv: bool,
    out: *mut SharedImage,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || {
            Ok(SharedImage { id: shared_image::import_egl_image(device.id, image as usize, [width, height], is_yuv)? })
        })
    }
}

/// Shares a dma-buf of one to three planes, whose descriptors may be closed afterwards. `fourcc` and
/// `modifier` are DRM's, with `DRM_FORMAT_MOD_INVALID` for none. `colors` is as for
/// `glesium_device_tensor_from_yuv`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_import_dma_buf(
    device: Device,
    width: u32,
    height: u32,
    fourcc: u32,
    modifier: u64,
    planes: *const DmaBufPlane,
    plane_count: usize,
    colors: *const c_char,
    out: *mut SharedImage,
) -> Status {
    let numbers = |plane: &DmaBufPlane| [plane.descriptor.into(), plane.offset.into(), plane.stride.into()];
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || {
            let planes = &Vec::from_iter(list(planes, plane_count, "the planes")?.iter().map(numbers));
            let buffer = Described { size: [width, height], fourcc, modifier, planes, colors: optional(colors)? };
            Ok(SharedImage { id: shared_image::import_dma_buf(device.id, &buffer)? })
        })
    }
}

/// Lets go of a shared image, from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_shared_image_close(image: SharedImage) -> Status {
    close::<SharedImageObject>(image.id)
}

/// Gives its pixels as RGBA bytes of `[height, width, 4]`. They may be read in place, so read a result
/// or finish the device before the buffer goes back to its camera.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_shared_image_to_tensor(image: SharedImage, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { making(out, || shared_image::to_tensor(image.id)) }
}

/// Draws a picture of its size into it, and waits until that is done.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_shared_image_write(image: SharedImage, picture: Tensor) -> Status {
    status(|| shared_image::write(image.id, picture.id))
}
