//! The objects that the host has bound.

use std::num::NonZeroU32;
use std::ptr;

use glow::HasContext;

use super::Saver;
use crate::gl::host_texture::TEXTURE_EXTERNAL_OES;

/// The attribute arrays that the vertex shaders read.
const OWN_ATTRIBUTES: u32 = crate::gl::program::ATTRIBUTES.len() as u32;
const TEXTURE_BINDING_EXTERNAL_OES: u32 = 0x8D67;

impl Saver<'_> {
    pub(super) fn save_bindings(&mut self) {
        // First, so that it resumes last: it forbids a change of program while it runs.
        self.pause_transform_feedback();
        self.save_program();
        self.save_framebuffers();
        let active = self.constant(glow::ACTIVE_TEXTURE);
        // SAFETY: here and below, the value is one that this context had in the same place.
        self.undo(move |gl| unsafe { gl.raw.active_texture(active) });
        self.save_texture_unit(0);
        self.save_buffers();
        if self.since((3, 0), (3, 0)) {
            let array = self.name(glow::VERTEX_ARRAY_BINDING).map(glow::NativeVertexArray);
            // SAFETY: as above.
            self.undo(move |gl| unsafe { gl.raw.bind_vertex_array(array) });
        } else {
            self.save_attributes();
        }
    }

    fn name(&self, binding: u32) -> Option<NonZeroU32> {
        NonZeroU32::new(self.constant(binding))
    }

    fn pause_transform_feedback(&mut self) {
        let running = (self.since((3, 0), (4, 0)) || self.gl.has("GL_ARB_transform_feedback2"))
            && self.integer(glow::TRANSFORM_FEEDBACK_ACTIVE) != 0
            && self.integer(glow::TRANSFORM_FEEDBACK_PAUSED) == 0;
        if running {
            // SAFETY: the version or the extension has both calls, and they take no arguments.
            unsafe {
                self.gl.raw.pause_transform_feedback();
                self.undo(|gl| gl.raw.resume_transform_feedback());
            }
        }
    }

    fn save_framebuffers(&mut self) {
        let separate = self.since((3, 0), (3, 0))
            || self.has_any(&[
                "GL_ARB_framebuffer_object",
                "GL_EXT_framebuffer_blit",
                "GL_ANGLE_framebuffer_blit",
                "GL_NV_framebuffer_blit",
            ]);
        let targets: &[_] = if separate {
            &[
                (glow::DRAW_FRAMEBUFFER, glow::DRAW_FRAMEBUFFER_BINDING),
                (glow::READ_FRAMEBUFFER, glow::READ_FRAMEBUFFER_BINDING),
            ]
        } else {
            &[(glow::FRAMEBUFFER, glow::FRAMEBUFFER_BINDING)]
        };
        for &(target, binding) in targets {
            let framebuffer = self.name(binding).map(glow::NativeFramebuffer);
            // SAFETY: the name is one that this context had bound to the same place.
            self.undo(move |gl| unsafe { gl.raw.bind_framebuffer(target, framebuffer) });
        }
    }

    fn save_program(&mut self) {
        let mut program = self.name(glow::CURRENT_PROGRAM).map(glow::NativeProgram);
        // SAFETY: the name is one that this context has in use, and is given back only if it outlives that.
        unsafe {
            if program.take_if(|name| self.gl.raw.get_program_parameter_i32(*name, glow::DELETE_STATUS) != 0).is_some()
            {
                log::warn!("the host's current program was deleted, and ends with its use; no program is left in use");
            }
            self.undo(move |gl| gl.raw.use_program(program));
        }
    }

    /// Leaves `unit` active, with no sampler object.
    pub(super) fn save_texture_unit(&mut self, unit: u32) {
        // SAFETY: plans keep to the units that the context has, each kind of binding is vouched for
        // by a version or an extension, and each name is one that this context had bound to the same place.
        unsafe {
            self.gl.raw.active_texture(glow::TEXTURE0 + unit);
            let plain = self.name(glow::TEXTURE_BINDING_2D).map(glow::NativeTexture);
            let image = self.gl.has("GL_OES_EGL_image_external").then(|| self.name(TEXTURE_BINDING_EXTERNAL_OES));
            self.undo(move |gl| {
                gl.raw.active_texture(glow::TEXTURE0 + unit);
                gl.raw.bind_texture(glow::TEXTURE_2D, plain);
                if let Some(image) = image {
                    gl.raw.bind_texture(TEXTURE_EXTERNAL_OES, image.map(glow::NativeTexture));
                }
            });
            let samplers = self.since((3, 0), (3, 3)) || self.gl.has("GL_ARB_sampler_objects");
            if let Some(sampler) = samplers.then(|| self.name(glow::SAMPLER_BINDING)).flatten() {
                self.gl.raw.bind_sampler(unit, None);
                self.undo(move |gl| gl.raw.bind_sampler(unit, Some(glow::NativeSampler(sampler))));
            }
        }
    }

    fn save_buffers(&mut self) {
        self.unbind_buffer(glow::ARRAY_BUFFER, glow::ARRAY_BUFFER_BINDING);
        if self.since((3, 0), (2, 1)) || self.gl.has("GL_NV_pixel_buffer_object") {
            self.unbind_buffer(glow::PIXEL_PACK_BUFFER, glow::PIXEL_PACK_BUFFER_BINDING);
            self.unbind_buffer(glow::PIXEL_UNPACK_BUFFER, glow::PIXEL_UNPACK_BUFFER_BINDING);
        }
        if self.since((3, 0), (3, 1)) {
            // Binding at an index also sets the general binding, so that is restored after it.
            self.unbind_buffer(glow::UNIFORM_BUFFER, glow::UNIFORM_BUFFER_BINDING);
            let [name, start, size] =
                [glow::UNIFORM_BUFFER_BINDING, glow::UNIFORM_BUFFER_START, glow::UNIFORM_BUFFER_SIZE]
                    .map(|state| self.indexed(state, 0)[0]);
            let buffer = NonZeroU32::new(name as u32).map(glow::NativeBuffer);
            // SAFETY: this context had the same range bound at the same index.
            self.undo(move |gl| unsafe {
                if buffer.is_some() && size > 0 {
                    gl.raw.bind_buffer_range(glow::UNIFORM_BUFFER, 0, buffer, start, size);
                } else {
                    gl.raw.bind_buffer_base(glow::UNIFORM_BUFFER, 0, buffer);
                }
            });
        }
    }

    fn unbind_buffer(&mut self, target: u32, binding: u32) {
        let buffer = self.name(binding).map(glow::NativeBuffer);
        // SAFETY: the caller vouches for the target, and this context had the name bound there.
        unsafe {
            self.gl.raw.bind_buffer(target, None);
            self.undo(move |gl| gl.raw.bind_buffer(target, buffer));
        }
    }

    /// Without a vertex array object of our own, we draw with whichever the host has bound.
    fn save_attributes(&mut self) {
        let functions = &self.gl.host_functions;
        let (Some(get), Some(get_pointer), Some(set_pointer)) =
            (functions.get_attribute, functions.get_attribute_pointer, functions.attribute_pointer)
        else {
            return;
        };
        let set_divisor = functions.attribute_divisor;
        for index in 0..self.constant(glow::MAX_VERTEX_ATTRIBS) {
            // SAFETY: each query writes one value. The host's pointer is only handed back to GL,
            // with the buffer and the layout that it had.
            unsafe {
                let state = |name| {
                    let mut value = 0;
                    get(index, name, &mut value);
                    value
                };
                let enabled = state(glow::VERTEX_ATTRIB_ARRAY_ENABLED) != 0;
                // Some drivers read every enabled array, even one that the program does not use.
                if enabled {
                    self.gl.raw.disable_vertex_attrib_array(index);
                    self.undo(move |gl| gl.raw.enable_vertex_attrib_array(index));
                }
                if index >= OWN_ATTRIBUTES {
                    continue;
                }
                let buffer = NonZeroU32::new(state(glow::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING) as u32);
                let size = state(glow::VERTEX_ATTRIB_ARRAY_SIZE);
                let element = state(glow::VERTEX_ATTRIB_ARRAY_TYPE) as u32;
                let normalized = state(glow::VERTEX_ATTRIB_ARRAY_NORMALIZED) as u8;
                let stride = state(glow::VERTEX_ATTRIB_ARRAY_STRIDE);
                let mut pointer = ptr::null();
                get_pointer(index, glow::VERTEX_ATTRIB_ARRAY_POINTER, &mut pointer);
                self.undo(move |gl| {
                    gl.raw.disable_vertex_attrib_array(index);
                    gl.raw.bind_buffer(glow::ARRAY_BUFFER, buffer.map(glow::NativeBuffer));
                    set_pointer(index, size, element, normalized, stride, pointer);
                    if enabled {
                        gl.raw.enable_vertex_attrib_array(index);
                    }
                });
                if let Some(set_divisor) = set_divisor {
                    let divisor = state(glow::VERTEX_ATTRIB_ARRAY_DIVISOR) as u32;
                    set_divisor(index, 0);
                    self.undo(move |_| set_divisor(index, divisor));
                }
            }
        }
    }
}
