//! Images whose memory a camera, an encoder or a display shares with the GPU.

#[cfg(any(target_os = "linux", target_os = "android"))]
pub(crate) mod dma_buf;

use std::ffi::c_void;
use std::fmt;

use super::Tensor;
use crate::context::EglDisplay;
use crate::device::{EglImageHandle, Engine, Tile};
use crate::format::element_count;
use crate::{Device, ElementType, Error, ErrorKind, Result};

/// A picture that lies in another's memory, from [`Device::import_egl_image`] or `Device::import_dma_buf`.
///
/// Importing takes a while, so keep one for each buffer of a camera or an encoder. It is not counted in the device's memory.
pub struct SharedImage {
    /// Only `drop` takes it.
    texture: Option<Tile>,
    device: Device,
}

impl Device {
    fn sharing_engine(&self, size: [u32; 2]) -> Result<&Engine> {
        let none = || Error::new(ErrorKind::Unsupported, "the CPU device shares no images; upload their bytes");
        let engine = self.engine().ok_or_else(none)?;
        if element_count(&[size[1] as usize, size[0] as usize, 4])? == 0 {
            return Err(Error::invalid("an image's sides cannot be zero; give its width and height"));
        }
        engine.gl.enter()?.check_picture_size(size).map(|()| engine)
    }

    /// The `EGLDisplay` of its context, on which to create images for [`import_egl_image`](Self::import_egl_image).
    ///
    /// # Errors
    /// If its context is not one of EGL's, or cannot be made current.
    pub fn egl_display(&self) -> Result<*mut c_void> {
        let gl = self.engine().map(|engine| engine.gl.enter()).transpose()?;
        let none =
            || Error::new(ErrorKind::Unsupported, "this device has no EGL context; open one with the gles backend");
        gl.and_then(|_current| EglDisplay::current()).map(|display| display.0).ok_or_else(none)
    }

    /// Shares an `EGLImage`, whose width and height `size` must be. One of YUV must be [external](EglImageHandle::external).
    ///
    /// # Errors
    /// If the device lacks `GL_OES_EGL_image`, or for YUV `GL_OES_EGL_image_external`, or the driver refuses the image.
    pub fn import_egl_image(&self, image: EglImageHandle, size: [u32; 2]) -> Result<SharedImage> {
        Ok(SharedImage { texture: Some(self.sharing_engine(size)?.import_image(image, size)?), device: self.clone() })
    }
}

impl SharedImage {
    fn texture(&self) -> &Tile {
        self.texture.as_ref().expect("only `drop` takes the texture")
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.texture().allocation.size()
    }

    /// Its pixels, as a `u8` tensor of `[height, width, 4]` in the order red, green, blue and alpha, whatever their order in memory.
    ///
    /// RGB is read where it lies, so call [`Device::finish`] or read a result before the buffer goes back to its camera.
    /// YUV, and a picture that the device cannot address, is first sampled by one draw.
    ///
    /// # Errors
    /// If memory runs out for that draw.
    pub fn to_tensor(&self) -> Result<Tensor> {
        let lies_plainly = !self.texture().origin.is_external();
        self.device.tensor_of_texture(self.texture(), lies_plainly, None, ElementType::U8)
    }

    /// Draws a [picture](Tensor::to_texture) of this size into it, and waits until that is done, so that the buffer can be handed on.
    ///
    /// # Errors
    /// If this is YUV or cannot be drawn into, or `picture` is no picture of this size and device.
    pub fn write(&self, picture: &Tensor) -> Result<()> {
        self.device.check_same(picture.device(), "writing a shared image")?;
        if self.texture().origin.is_external() {
            let remedy =
                "import its bytes as RGBA of a quarter of the width, and write the reshaped result of `rgb_to_yuv`";
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("a shared image of YUV cannot be drawn into; {remedy}"),
            ));
        }
        picture.draw_into(self.texture()).and_then(|()| self.device.finish())
    }
}

impl Drop for SharedImage {
    fn drop(&mut self) {
        self.texture = None;
        // Otherwise the pool deletes it later.
        if let Some((engine, Ok(gl))) = self.device.engine().map(|engine| (engine, engine.gl.enter())) {
            engine.pool.delete_released(&gl);
        }
    }
}

impl fmt::Debug for SharedImage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedImage").field("size", &self.size()).finish_non_exhaustive()
    }
}
