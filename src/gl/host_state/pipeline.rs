//! The host's switches and settings: whatever acts on a fragment or on a pixel transfer.

use glow::HasContext;

use super::{NEVER, Saver};

// What glow leaves out: the compatibility profile's names, and two vendors'.
const ALPHA_TEST: u32 = 0x0BC0;
const POLYGON_STIPPLE: u32 = 0x0B42;
const CLAMP_FRAGMENT_COLOR: u32 = 0x891B;
const MAP_COLOR: u32 = 0x0D10;
const COLOR_SCALES: [u32; 4] = [0x0D14, 0x0D18, 0x0D1A, 0x0D1C];
const COLOR_BIASES: [u32; 4] = [0x0D15, 0x0D19, 0x0D1B, 0x0D1D];
const PACK_INVERT_MESA: u32 = 0x8758;
const PACK_REVERSE_ROW_ORDER_ANGLE: u32 = 0x93A4;

impl Saver<'_> {
    pub(super) fn save_pipeline(&mut self) {
        // Before the state that all draw buffers share, so that it is restored after it.
        self.save_draw_buffers();
        self.save_blending();
        self.save_rectangles_and_colours();
        self.save_switches();
        self.save_pixel_store();
        self.save_clip_control();
        if !self.gl.version.embedded {
            self.save_desktop_state();
        }
    }

    /// Turns a switch off, and back to the host's choice whatever we do with it meanwhile.
    fn disable(&mut self, switch: u32) {
        // SAFETY: the caller vouches that the context has this switch.
        unsafe {
            let was_on = self.gl.raw.is_enabled(switch);
            self.gl.raw.disable(switch);
            self.undo(move |gl| if was_on { gl.raw.enable(switch) } else { gl.raw.disable(switch) });
        }
    }

    fn save_switches(&mut self) {
        for switch in [
            glow::BLEND,
            glow::CULL_FACE,
            glow::DEPTH_TEST,
            glow::DITHER,
            glow::SAMPLE_ALPHA_TO_COVERAGE,
            glow::SAMPLE_COVERAGE,
            glow::SCISSOR_TEST,
            glow::STENCIL_TEST,
        ] {
            self.disable(switch);
        }
        if self.since((3, 0), (3, 0)) {
            self.disable(glow::RASTERIZER_DISCARD);
        }
        if self.since((3, 1), (3, 2)) {
            self.disable(glow::SAMPLE_MASK);
        }
        let srgb = ["GL_EXT_sRGB_write_control", "GL_ARB_framebuffer_sRGB", "GL_EXT_framebuffer_sRGB"];
        if self.since(NEVER, (3, 0)) || self.has_any(&srgb) {
            self.disable(glow::FRAMEBUFFER_SRGB);
        }
        let clipping = self.since((3, 0), NEVER) && self.gl.has("GL_EXT_clip_cull_distance");
        if clipping || !self.gl.version.embedded {
            for plane in 0..self.constant(glow::MAX_CLIP_DISTANCES) {
                self.disable(glow::CLIP_DISTANCE0 + plane);
            }
        }
    }

    fn save_blending(&mut self) {
        let [rgb, alpha] = [glow::BLEND_EQUATION_RGB, glow::BLEND_EQUATION_ALPHA].map(|name| self.constant(name));
        let factors = BLEND_FACTORS.map(|name| self.constant(name));
        // SAFETY: plain values that this context gave.
        unsafe {
            self.gl.raw.blend_equation(glow::FUNC_ADD);
            self.undo(move |gl| {
                // The advanced equations are refused by the separate call.
                if rgb == alpha {
                    gl.raw.blend_equation(rgb);
                } else {
                    gl.raw.blend_equation_separate(rgb, alpha);
                }
                gl.raw.blend_func_separate(factors[0], factors[1], factors[2], factors[3]);
            });
        }
    }

    /// Our calls set every draw buffer at once, so those that differ from the first are put back.
    fn save_draw_buffers(&mut self) {
        if !self.since((3, 2), (3, 0)) {
            return;
        }
        let functions = &self.gl.host_functions;
        let set_blending = functions.blend_equation_indexed.zip(functions.blend_func_indexed);
        let of_buffer = |index| {
            let state = |name| self.indexed(name, index)[0] as u32;
            let blending = set_blending
                .is_some()
                .then(|| ([glow::BLEND_EQUATION_RGB, glow::BLEND_EQUATION_ALPHA].map(state), BLEND_FACTORS.map(state)));
            (state(glow::BLEND) != 0, self.indexed(glow::COLOR_WRITEMASK, index).map(|on| on != 0), blending)
        };
        let buffers: Vec<_> = (0..self.constant(glow::MAX_DRAW_BUFFERS)).map(of_buffer).collect();
        for (index, &state) in (0..).zip(&buffers).filter(|&(_, state)| *state != buffers[0]) {
            let (blends, [red, green, blue, alpha], blending) = state;
            // SAFETY: plain values that this context gave for the same buffer.
            self.undo(move |gl| unsafe {
                if blends {
                    gl.raw.enable_draw_buffer(glow::BLEND, index);
                } else {
                    gl.raw.disable_draw_buffer(glow::BLEND, index);
                }
                gl.raw.color_mask_draw_buffer(index, red, green, blue, alpha);
                if let Some(((equations, [a, b, c, d]), (set_equations, set_factors))) = blending.zip(set_blending) {
                    set_equations(index, equations[0], equations[1]);
                    set_factors(index, a, b, c, d);
                }
            });
        }
    }

    fn save_rectangles_and_colours(&mut self) {
        let [viewport, scissor, mask] =
            [glow::VIEWPORT, glow::SCISSOR_BOX, glow::COLOR_WRITEMASK].map(|name| self.integers(name));
        let mut clear = [0.0; 4];
        // SAFETY: the clear colour is four values, and the rest are plain values that this context gave.
        unsafe {
            self.gl.raw.get_parameter_f32_slice(glow::COLOR_CLEAR_VALUE, &mut clear);
            self.gl.raw.color_mask(true, true, true, true);
            self.undo(move |gl| {
                gl.raw.viewport(viewport[0], viewport[1], viewport[2], viewport[3]);
                gl.raw.scissor(scissor[0], scissor[1], scissor[2], scissor[3]);
                gl.raw.color_mask(mask[0] != 0, mask[1] != 0, mask[2] != 0, mask[3] != 0);
                gl.raw.clear_color(clear[0], clear[1], clear[2], clear[3]);
            });
        }
    }

    fn save_pixel_store(&mut self) {
        let windows = self.since((3, 0), (1, 0));
        let groups: [(bool, i32, &[u32]); 6] = [
            (true, 4, &[glow::PACK_ALIGNMENT, glow::UNPACK_ALIGNMENT]),
            (
                windows || self.gl.has("GL_EXT_unpack_subimage"),
                0,
                &[glow::UNPACK_ROW_LENGTH, glow::UNPACK_SKIP_ROWS, glow::UNPACK_SKIP_PIXELS],
            ),
            (
                windows || self.gl.has("GL_NV_pack_subimage"),
                0,
                &[glow::PACK_ROW_LENGTH, glow::PACK_SKIP_ROWS, glow::PACK_SKIP_PIXELS],
            ),
            (!self.gl.version.embedded, 0, &[glow::PACK_SWAP_BYTES, glow::UNPACK_SWAP_BYTES]),
            (self.gl.has("GL_MESA_pack_invert"), 0, &[PACK_INVERT_MESA]),
            (self.gl.has("GL_ANGLE_pack_reverse_row_order"), 0, &[PACK_REVERSE_ROW_ORDER_ANGLE]),
        ];
        for (_, default, names) in groups.into_iter().filter(|group| group.0) {
            for &name in names {
                let value = self.integer(name);
                // SAFETY: the context has this setting, and both values are valid for it.
                unsafe {
                    self.gl.raw.pixel_store_i32(name, default);
                    self.undo(move |gl| gl.raw.pixel_store_i32(name, value));
                }
            }
        }
    }

    /// An upper-left origin would turn every result upside down.
    fn save_clip_control(&mut self) {
        let Some(set) = self.gl.host_functions.clip_control else { return };
        let [origin, depth] = [glow::CLIP_ORIGIN, glow::CLIP_DEPTH_MODE].map(|name| self.constant(name));
        if [origin, depth] != [glow::LOWER_LEFT, glow::NEGATIVE_ONE_TO_ONE] {
            // SAFETY: the context has the function, and these are its defaults and its own values.
            unsafe {
                set(glow::LOWER_LEFT, glow::NEGATIVE_ONE_TO_ONE);
                self.undo(move |_| set(origin, depth));
            }
        }
    }

    fn save_desktop_state(&mut self) {
        self.disable(glow::COLOR_LOGIC_OP);
        self.disable(glow::POLYGON_SMOOTH);
        let compatible = self.has_fixed_functions();
        let [front, back, ..] = self.integers(glow::POLYGON_MODE).map(|mode| mode as u32);
        // SAFETY: only the compatibility profile has a mode for each face.
        unsafe {
            self.gl.raw.polygon_mode(glow::FRONT_AND_BACK, glow::FILL);
            self.undo(move |gl| {
                gl.raw.polygon_mode(glow::FRONT_AND_BACK, front);
                if compatible && back != front {
                    gl.raw.polygon_mode(glow::BACK, back);
                }
            });
        }
        if self.since(NEVER, (3, 0)) || self.gl.has("GL_ARB_color_buffer_float") {
            self.unclamp(glow::CLAMP_READ_COLOR);
            if compatible {
                self.unclamp(CLAMP_FRAGMENT_COLOR);
            }
        }
        if compatible {
            self.disable(ALPHA_TEST);
            self.disable(POLYGON_STIPPLE);
            self.reset_pixel_transfer(&COLOR_SCALES, 1.0);
            self.reset_pixel_transfer(&COLOR_BIASES, 0.0);
            self.reset_pixel_transfer(&[MAP_COLOR], 0.0);
        }
    }

    fn has_fixed_functions(&self) -> bool {
        if self.since(NEVER, (3, 2)) {
            self.constant(glow::CONTEXT_PROFILE_MASK) & glow::CONTEXT_COMPATIBILITY_PROFILE_BIT != 0
        } else if self.since(NEVER, (3, 1)) {
            self.gl.has("GL_ARB_compatibility")
        } else {
            !self.since(NEVER, (3, 0))
                || self.constant(glow::CONTEXT_FLAGS) & glow::CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT == 0
        }
    }

    fn unclamp(&mut self, stage: u32) {
        let Some(set) = self.gl.host_functions.clamp_color else { return };
        let mode = self.constant(stage);
        // SAFETY: the caller vouches that the context has this stage.
        unsafe {
            set(stage, glow::FIXED_ONLY);
            self.undo(move |_| set(stage, mode));
        }
    }

    fn reset_pixel_transfer(&mut self, names: &[u32], default: f32) {
        let Some(set) = self.gl.host_functions.pixel_transfer else { return };
        for &name in names {
            // SAFETY: the caller vouches for the compatibility profile, where each is one value.
            unsafe {
                let value = self.gl.raw.get_parameter_f32(name);
                set(name, default);
                self.undo(move |_| set(name, value));
            }
        }
    }
}

/// In the order that `glBlendFuncSeparate` takes them.
const BLEND_FACTORS: [u32; 4] =
    [glow::BLEND_SRC_RGB, glow::BLEND_DST_RGB, glow::BLEND_SRC_ALPHA, glow::BLEND_DST_ALPHA];
