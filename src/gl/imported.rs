//! Textures on the memory of EGLImages.

use std::ffi::c_void;

use glow::HasContext;

use super::host_texture::TEXTURE_EXTERNAL_OES;
use super::object::PLAIN_SAMPLING;
use super::{Current, Object, Origin};
use crate::format::TexelType;
use crate::plan::Allocation;
use crate::{Error, ErrorKind, Result};

type TargetTexture = unsafe extern "system" fn(u32, *const c_void);

impl Current<'_> {
    /// A texture of `image`. One that is `external` can hold YUV, which the driver converts, and cannot be drawn into.
    ///
    /// # Safety
    /// `image` must be an EGLImage of this context's display.
    pub unsafe fn import(&self, image: *const c_void, size: [u32; 2], external: bool) -> Result<Object> {
        const DURING: &str = "importing an image";
        let (gl, extension) = (&self.gl.raw, if external { "GL_OES_EGL_image_external" } else { "GL_OES_EGL_image" });
        let (target, origin) = if external {
            (TEXTURE_EXTERNAL_OES, Origin::ImportedExternal)
        } else {
            (glow::TEXTURE_2D, Origin::Imported)
        };
        let symbol = self.gl.has(extension).then(|| self.gl.context.symbol(c"glEGLImageTargetTexture2DOES"));
        // SAFETY: that is its signature, the context is current, and the caller vouches for the image.
        unsafe {
            let Some(bind) =
                symbol.and_then(|symbol| std::mem::transmute::<*const c_void, Option<TargetTexture>>(symbol))
            else {
                let message =
                    format!("this device has no {extension}; use the gles backend, or upload the image's bytes");
                return Err(Error::new(ErrorKind::Unsupported, message));
            };
            let texture = gl.create_texture().map_err(|_| self.creation_error(DURING))?;
            let object = Object::of_host(origin, texture.0, Allocation::Texture { texel: TexelType::Bytes, size });
            gl.bind_texture(target, Some(texture));
            PLAIN_SAMPLING.into_iter().for_each(|(name, value)| gl.tex_parameter_i32(target, name, value as i32));
            bind(target, image);
            let Err(error) = self.check(DURING) else { return Ok(object) };
            self.delete(object);
            let refusal = || {
                Error::invalid("the driver cannot make a texture of this image; check its format, or upload its bytes")
            };
            Err(if error.kind() == ErrorKind::Driver { refusal() } else { error })
        }
    }
}
