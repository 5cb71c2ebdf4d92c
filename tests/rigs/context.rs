//! An OpenGL ES context of the test's own, on Mesa's software driver.

use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

use glow::HasContext;
use glutin::api::egl::context::PossiblyCurrentContext;
use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, Version};
use glutin::display::GlDisplay;

fn display() -> &'static Display {
    static DISPLAY: OnceLock<Display> = OnceLock::new();
    DISPLAY.get_or_init(|| {
        let device = Device::query_devices()
            .expect("these tests need EGL: run scripts/test")
            .find(|device| device.extensions().contains("EGL_MESA_device_software"))
            .expect("these tests need Mesa's software driver: run scripts/test");
        // SAFETY: no native display is passed, so there is none to outlive.
        unsafe { Display::with_device(&device, None) }.unwrap()
    })
}

/// The driver's own entry point.
pub fn entry_point(name: &CStr) -> *const c_void {
    display().get_proc_address(name)
}

/// Current on the thread that made it, until another is made.
pub struct Context {
    pub gl: glow::Context,
    _current: PossiblyCurrentContext,
}

impl Context {
    pub fn new() -> Self {
        let template =
            ConfigTemplateBuilder::new().with_api(Api::GLES2).with_surface_type(ConfigSurfaceTypes::PBUFFER).build();
        let attributes =
            ContextAttributesBuilder::new().with_context_api(ContextApi::Gles(Some(Version::new(3, 2)))).build(None);
        // SAFETY: neither the template nor the attributes name a window.
        let context = unsafe {
            let config = display().find_configs(template).unwrap().next().unwrap();
            display().create_context(&config, &attributes).unwrap()
        };
        let current = context.make_current_surfaceless().unwrap();
        Self {
            // SAFETY: the loader is that of the context now current.
            gl: unsafe { glow::Context::from_loader_function_cstr(entry_point) },
            _current: current,
        }
    }

    /// Runs a fragment shader once for each input. The shader reads its input from `inputs` at
    /// `position`, and its four results come back as floats, unclamped.
    pub fn shade(&self, vertex: &str, fragment: &str, inputs: &[[f32; 4]]) -> Vec<[f32; 4]> {
        let gl = &self.gl;
        let width = i32::try_from(inputs.len()).unwrap();
        let mut results = vec![[0.0; 4]; inputs.len()];
        // SAFETY: the context is current, and both slices hold one row of `width` RGBA floats.
        unsafe {
            let program = gl.create_program().unwrap();
            for (stage, source) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
                let shader = gl.create_shader(stage).unwrap();
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                let log = gl.get_shader_info_log(shader);
                assert!(gl.get_shader_compile_status(shader), "{log}\n{source}");
                gl.attach_shader(program, shader);
            }
            gl.bind_attrib_location(program, 0, "corner");
            gl.link_program(program);
            gl.use_program(Some(program));

            let [target, _] = [(); 2].map(|()| self.row_of_floats(inputs));
            gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
            let (attachment, kind) = (glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D);
            gl.framebuffer_texture_2d(glow::FRAMEBUFFER, attachment, kind, Some(target), 0);

            let triangle = [-1.0f32, -1.0, 3.0, -1.0, -1.0, 3.0];
            gl.bind_buffer(glow::ARRAY_BUFFER, gl.create_buffer().ok());
            let corners = bytemuck::cast_slice(&triangle);
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, corners, glow::STATIC_DRAW);
            gl.vertex_attrib_pointer_f32(0, 2, glow::FLOAT, false, 0, 0);
            gl.enable_vertex_attrib_array(0);
            gl.viewport(0, 0, width, 1);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);

            let pixels = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut results)));
            gl.read_pixels(0, 0, width, 1, glow::RGBA, glow::FLOAT, pixels);
            assert_eq!(gl.get_error(), glow::NO_ERROR);
        }
        results
    }

    /// Makes a texture and leaves it bound.
    fn row_of_floats(&self, texels: &[[f32; 4]]) -> glow::Texture {
        let (gl, kind) = (&self.gl, glow::TEXTURE_2D);
        let (format, width) = (glow::RGBA32F as i32, texels.len() as i32);
        let pixels = glow::PixelUnpackData::Slice(Some(bytemuck::cast_slice(texels)));
        // SAFETY: the context is current, and the slice holds one row of `width` RGBA floats.
        unsafe {
            let texture = gl.create_texture().unwrap();
            gl.bind_texture(kind, Some(texture));
            gl.tex_image_2d(kind, 0, format, width, 1, 0, glow::RGBA, glow::FLOAT, pixels);
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.tex_parameter_i32(kind, filter, glow::NEAREST as i32);
            }
            texture
        }
    }
}

/// The vertex shader for [`Context::shade`].
pub const VERTEX_SHADER: &str = "#version 100
    attribute vec2 corner;
    varying vec2 position;
    void main() {
        position = corner * 0.5 + 0.5;
        gl_Position = vec4(corner, 0.0, 1.0);
    }";

/// A fragment shader for [`Context::shade`], whose `body` sets `gl_FragColor` from the input `x`.
pub fn fragment_shader(precision: &str, body: &str) -> String {
    format!(
        "#version 100
        precision {precision} float;
        uniform {precision} sampler2D inputs;
        varying highp vec2 position;
        void main() {{
            vec4 x = texture2D(inputs, position);
            {body}
        }}"
    )
}
