//! The host's textures and framebuffers: checking them, and using them without leaving a trace.

use std::num::NonZeroU32;

use glow::{HasContext, NativeFramebuffer, NativeTexture};

use super::{Current, Object};
use crate::{Error, ErrorKind, Result};

pub(super) const TEXTURE_EXTERNAL_OES: u32 = 0x8D65;

/// Whose an [`Object`] is. Only our own are ever pooled or overwritten, and the host's are never deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Own,
    /// Our texture, on the memory of an EGLImage.
    Imported,
    /// The same, as a `GL_TEXTURE_EXTERNAL_OES`.
    ImportedExternal,
    HostTexture,
    HostExternalTexture,
    /// `None` is the window's.
    HostFramebuffer(Option<NonZeroU32>),
}

impl Origin {
    pub fn is_hosts(self) -> bool {
        !matches!(self, Self::Own | Self::Imported | Self::ImportedExternal)
    }

    pub fn is_external(self) -> bool {
        matches!(self, Self::ImportedExternal | Self::HostExternalTexture)
    }
}

/// What GL will tell of a host's `GL_TEXTURE_2D`, which before ES 3.1 is nothing.
pub(crate) struct Description {
    pub size: [u32; 2],
    pub is_rgba8: bool,
}

impl Current<'_> {
    /// Sets a parameter of a host's texture until this entry into GL ends.
    fn override_parameter(&self, target: u32, texture: NativeTexture, name: u32, value: u32) {
        // SAFETY: the texture is bound to the target, here and in the undo step, which runs before the
        // host's own bindings on unit 0 are put back.
        unsafe {
            let before = self.gl.raw.get_tex_parameter_i32(target, name);
            if before != value as i32 {
                self.gl.raw.tex_parameter_i32(target, name, value as i32);
                self.undo_for_host(move |gl| {
                    gl.raw.active_texture(glow::TEXTURE0);
                    gl.raw.bind_texture(target, Some(texture));
                    gl.raw.tex_parameter_i32(target, name, before);
                });
            }
        }
    }

    /// Binds a texture to the active unit, so that sampling gives its texels as they are, or `filters` between them.
    pub(super) fn bind_source(&self, source: &Object, filters: bool) {
        let external = source.origin.is_external();
        let target = if external { TEXTURE_EXTERNAL_OES } else { glow::TEXTURE_2D };
        let mut sampling = super::object::PLAIN_SAMPLING;
        let (filter, _) = sampling.split_at_mut(2);
        filter.iter_mut().filter(|_| filters).for_each(|(_, value)| *value = glow::LINEAR);
        // SAFETY: the context is current, and GL checks the name.
        unsafe {
            self.gl.raw.bind_texture(target, Some(source.texture()));
            if !source.origin.is_hosts() {
                let changes = source.filters.replace(filters) != filters;
                return filter
                    .iter()
                    .filter(|_| changes)
                    .for_each(|&(name, value)| self.gl.raw.tex_parameter_i32(target, name, value as i32));
            }
        }
        let view = [
            (glow::TEXTURE_BASE_LEVEL, 0),
            (glow::TEXTURE_SWIZZLE_R, glow::RED),
            (glow::TEXTURE_SWIZZLE_G, glow::GREEN),
            (glow::TEXTURE_SWIZZLE_B, glow::BLUE),
            (glow::TEXTURE_SWIZZLE_A, glow::ALPHA),
        ];
        let has_view = !external && self.gl.version.at_least((3, 0), (3, 3));
        for (name, value) in sampling.into_iter().chain(view.into_iter().filter(|_| has_view)) {
            self.override_parameter(target, source.texture(), name, value);
        }
    }

    /// Binds a host's framebuffer, or one that holds a host's texture until this entry into GL ends.
    pub(super) fn bind_host_target(&self, target: &Object) -> Result<()> {
        let gl = &self.gl.raw;
        // SAFETY: the context is current, and GL checks the names.
        let status = unsafe {
            if let Origin::HostFramebuffer(name) = target.origin {
                gl.bind_framebuffer(glow::FRAMEBUFFER, name.map(NativeFramebuffer));
            } else {
                let framebuffer = self.framebuffer_of(target)?;
                self.undo_for_host(move |gl| gl.raw.delete_framebuffer(framebuffer));
            }
            gl.check_framebuffer_status(glow::FRAMEBUFFER)
        };
        if status == glow::FRAMEBUFFER_COMPLETE {
            return Ok(());
        }
        self.check("binding the host's target")?;
        Err(Error::invalid(format!(
            "the host's framebuffer or texture is incomplete (status {status:#06X}); give it an 8-bit RGBA image"
        )))
    }

    /// Refuses a name that is not a texture of the stated kind.
    pub fn describe_texture(&self, source: &Object) -> Result<Option<Description>> {
        let (gl, texture) = (&self.gl.raw, source.texture());
        let external = source.origin == Origin::HostExternalTexture;
        if external && !self.gl.has("GL_OES_EGL_image_external") {
            let message = "this context has no GL_OES_EGL_image_external; wrap a GL_TEXTURE_2D instead";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let (target, kind) = if external {
            (TEXTURE_EXTERNAL_OES, "GL_TEXTURE_EXTERNAL_OES")
        } else {
            (glow::TEXTURE_2D, "GL_TEXTURE_2D")
        };
        // SAFETY: the context is current, each query gives one value, and the version vouches for the last.
        unsafe {
            // Binding an unused name would create a texture, and binding one of another kind is an error.
            let binds = gl.is_texture(texture) && {
                gl.bind_texture(target, Some(texture));
                gl.get_error() == glow::NO_ERROR
            };
            if !binds {
                return Err(Error::invalid(format!(
                    "{} is not a {kind} of this context; pass the name of one",
                    texture.0
                )));
            }
            let level = |name| gl.get_tex_level_parameter_i32(target, 0, name) as u32;
            Ok((!external && self.gl.version.at_least((3, 1), (1, 0))).then(|| Description {
                size: [glow::TEXTURE_WIDTH, glow::TEXTURE_HEIGHT].map(level),
                is_rgba8: [glow::RGBA, glow::RGBA8].contains(&level(glow::TEXTURE_INTERNAL_FORMAT)),
            }))
        }
    }

    /// Refuses a name that is no framebuffer, or one that draws into any of `sources`.
    pub fn check_framebuffer<'a>(&self, name: NonZeroU32, mut sources: impl Iterator<Item = &'a Object>) -> Result<()> {
        let (gl, framebuffer) = (&self.gl.raw, NativeFramebuffer(name));
        // SAFETY: the context is current, and each query gives one value.
        let texture = unsafe {
            if !gl.is_framebuffer(framebuffer) {
                return Err(Error::invalid(format!(
                    "{name} is not a framebuffer of this context; pass one, or 0 for the window"
                )));
            }
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            let attached = |what| {
                gl.get_framebuffer_attachment_parameter_i32(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, what) as u32
            };
            (attached(glow::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == glow::TEXTURE)
                .then(|| attached(glow::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME))
        };
        if sources.any(|source| Some(source.texture().0.get()) == texture) {
            return Err(Error::invalid("a wrapped texture cannot be drawn into itself; draw into another framebuffer"));
        }
        Ok(())
    }

    /// Refuses a picture that the real driver, whatever the profile, cannot hold in one texture.
    pub fn check_picture_size(&self, [width, height]: [u32; 2]) -> Result<()> {
        let mut viewport = [0; 2];
        // SAFETY: the context is current, and the viewport's limit is two values.
        let side = unsafe {
            self.gl.raw.get_parameter_i32_slice(glow::MAX_VIEWPORT_DIMS, &mut viewport);
            self.gl.raw.get_parameter_i32(glow::MAX_TEXTURE_SIZE).min(viewport[0]).min(viewport[1])
        };
        if width.max(height) > side as u32 {
            let message = format!(
                "{width} x {height} pixels is past this driver's limit of {side} a side; use a smaller picture"
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        Ok(())
    }

    /// Frees what we keep beside one of our textures, and returns its name for the host to own.
    pub fn hand_over(&self, texture: Object) -> u32 {
        if let Some(framebuffer) = texture.framebuffer.get() {
            // SAFETY: the context is current, and the framebuffer is ours and is not used again.
            unsafe { self.gl.raw.delete_framebuffer(framebuffer) };
        }
        texture.texture().0.get()
    }
}
