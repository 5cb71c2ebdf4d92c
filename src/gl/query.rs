//! What the driver says of itself. The probe then checks what can be checked.

use glow::HasContext;

use super::Current;
use crate::caps::{Accuracy, Caps, Dialect, Family, MAX_SIDE, Precision, Workarounds};

/// llvmpipe ends all loops of a fragment, silently, after this many iterations. No other driver allows fewer.
const LOOP_ITERATIONS: u32 = 65_535;

/// The driver's claims.
#[derive(Clone, Debug)]
pub(crate) struct Driver {
    pub renderer: String,
    pub vendor: String,
    pub version: String,
    pub embedded: bool,
    /// The extension or version that offers float textures, if any does.
    pub floats_offered_by: Option<&'static str>,
}

impl Current<'_> {
    /// `names` are the renderer, vendor and version. The arithmetic in the result is a placeholder.
    pub fn query(&self, [renderer, vendor, version_text]: [String; 3]) -> (Driver, Caps) {
        let gl = self.gl;
        let version = gl.version;
        let integers = |name| {
            let mut values = [0; 2];
            // SAFETY: the context is current, and nothing asked for here has more than two values.
            unsafe { gl.raw.get_parameter_i32_slice(name, &mut values) };
            values.map(|value| value.max(0) as u32)
        };
        let integer = |name| integers(name)[0];
        let offered = |candidates: &[&'static str]| candidates.iter().copied().find(|extension| gl.has(extension));

        let modern = version.at_least((3, 0), (3, 3));
        let dialect = match (version.embedded, modern) {
            (true, false) => Dialect::Es100,
            (true, true) => Dialect::Es300,
            (false, false) => Dialect::Glsl120,
            (false, true) => Dialect::Glsl330,
        };
        let floats_offered_by = match dialect {
            Dialect::Es100 => offered(&["GL_OES_texture_float"]),
            Dialect::Es300 => {
                offered(&["GL_EXT_color_buffer_float"]).or(version.at_least((3, 2), (0, 0)).then_some("OpenGL ES 3.2"))
            }
            _ => offered(&["GL_ARB_texture_float"]).or(gl.is_version_3().then_some("OpenGL 3.0")),
        };
        let half_targets = match dialect {
            Dialect::Es100 => gl.has("GL_OES_texture_half_float") && gl.has("GL_EXT_color_buffer_half_float"),
            Dialect::Es300 => floats_offered_by.is_some() || gl.has("GL_EXT_color_buffer_half_float"),
            _ => floats_offered_by.is_some() && (gl.is_version_3() || gl.has("GL_ARB_half_float_pixel")),
        };
        let lower = renderer.to_ascii_lowercase();
        let family = if ["llvmpipe", "softpipe", "swiftshader"].iter().any(|name| lower.contains(name)) {
            Family::Software
        } else if vendor.starts_with("NVIDIA") && modern {
            Family::Nvidia
        } else {
            Family::Other
        };
        let vectors =
            |in_vectors, in_components| if version.embedded { integer(in_vectors) } else { integer(in_components) / 4 };
        let draw_buffers = dialect != Dialect::Es100 || gl.has("GL_EXT_draw_buffers");
        let mut caps = Caps {
            dialect,
            family,
            highp: true,
            native_integers: modern,
            side: MAX_SIDE,
            surface_side: 0,
            filtering: None,
            uniform_vectors: vectors(glow::MAX_FRAGMENT_UNIFORM_VECTORS, glow::MAX_FRAGMENT_UNIFORM_COMPONENTS),
            samplers: integer(glow::MAX_TEXTURE_IMAGE_UNITS),
            // A core profile has no query for it that all drivers accept, and guarantees 15.
            varyings: if dialect == Dialect::Glsl330 {
                15
            } else if version.embedded {
                integer(glow::MAX_VARYING_VECTORS)
            } else {
                8
            },
            instructions: None,
            loop_iterations: LOOP_ITERATIONS,
            float_sampling: floats_offered_by.is_some() || modern,
            float_targets: floats_offered_by.is_some(),
            float_bits: false,
            half_targets,
            float_blending: floats_offered_by.is_some() && (dialect != Dialect::Es300 || gl.has("GL_EXT_float_blend")),
            draw_buffers: if draw_buffers {
                integer(glow::MAX_DRAW_BUFFERS).min(integer(glow::MAX_COLOR_ATTACHMENTS)).max(1)
            } else {
                1
            },
            uniform_block_vectors: if modern { integer(glow::MAX_UNIFORM_BLOCK_SIZE) / 16 } else { 0 },
            uniform_block_alignment: if modern { integer(glow::UNIFORM_BUFFER_OFFSET_ALIGNMENT) } else { 0 },
            pixel_buffers: modern,
            precision: Precision::SINGLE,
            sampling_errors: [0; 256],
            accuracy: Accuracy::default(),
            workarounds: Workarounds::of_renderer(&renderer),
        };
        if !caps.float_targets {
            caps.use_float_bits();
        }
        let [wide, tall] = integers(glow::MAX_VIEWPORT_DIMS);
        caps.limit_side(integer(glow::MAX_TEXTURE_SIZE).min(wide).min(tall));
        (Driver { renderer, vendor, version: version_text, embedded: version.embedded, floats_offered_by }, caps)
    }
}
