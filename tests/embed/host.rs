//! An application with a GL context of its own, made through EGL with no help from glesium.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;
use std::sync::LazyLock;

use glesium::{Device, DeviceBuilder};
use glow::HasContext;

pub type Pointer = *const c_void;

pub const TEXTURE_EXTERNAL_OES: u32 = 0x8D65;
const EGL_NONE: i32 = 0x3038;

/// Calls an EGL or GL function by name: `call!(glFinish() -> ())`.
macro_rules! call {
    ($name:ident($($value:expr => $type:ty),*) -> $result:ty) => {{
        type Function = unsafe extern "system" fn($($type),*) -> $result;
        let address = $crate::host::symbol(&std::ffi::CString::new(stringify!($name)).unwrap());
        std::mem::transmute::<$crate::host::Pointer, Function>(address)($($value),*)
    }};
}
pub(crate) use call;

pub fn symbol(name: &CStr) -> Pointer {
    type Load = unsafe extern "system" fn(*const c_char) -> Pointer;
    static EGL: LazyLock<libloading::Library> = LazyLock::new(|| {
        // SAFETY: EGL's initialisers are harmless.
        unsafe { libloading::Library::new("libEGL.so.1") }.unwrap()
    });
    // SAFETY: this is the signature of EGL's loader.
    unsafe { EGL.get::<Load>(b"eglGetProcAddress").unwrap()(name.as_ptr()) }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Es,
    Core,
    Compatibility,
}

pub struct Host {
    pub gl: glow::Context,
    pub api: Api,
    display: Pointer,
    context: Pointer,
}

impl Host {
    /// Makes a new context current on this thread.
    pub fn open(api: Api) -> Host {
        const SURFACELESS: u32 = 0x31DD;
        let null = ptr::null();
        // SAFETY: EGL's signature, with nulls only where it allows them.
        Host::on(
            unsafe { call!(eglGetPlatformDisplay(SURFACELESS => u32, null => Pointer, null => Pointer) -> Pointer) },
            api,
        )
    }

    pub fn on(display: Pointer, api: Api) -> Host {
        const MAJOR: i32 = 0x3098;
        const MINOR: i32 = 0x30FB;
        let (client, attributes): (u32, &[i32]) = match api {
            Api::Es => (0x30A0, &[MAJOR, 2, EGL_NONE]),
            Api::Core => (0x30A2, &[MAJOR, 3, MINOR, 3, EGL_NONE]),
            Api::Compatibility => (0x30A2, &[EGL_NONE]),
        };
        let null = ptr::null();
        // SAFETY: EGL's signatures, with nulls only where it allows them.
        unsafe {
            assert_eq!(call!(eglInitialize(display => Pointer, null => Pointer, null => Pointer) -> u32), 1);
            assert_eq!(call!(eglBindAPI(client => u32) -> u32), 1);
            let context = call!(eglCreateContext(display => Pointer, null => Pointer, null => Pointer, attributes.as_ptr() => *const i32) -> Pointer);
            assert!(!context.is_null(), "no {api:?} context");
            make_current(display, context);
            let gl = glow::Context::from_loader_function(|name| symbol(&CString::new(name).unwrap()));
            Host { gl, api, display, context }
        }
    }

    pub fn make_current(&self) {
        make_current(self.display, self.context);
    }

    pub fn is_current(&self) -> bool {
        // SAFETY: EGL's signature.
        unsafe { call!(eglGetCurrentContext() -> Pointer) == self.context }
    }

    pub fn attach(&self, builder: DeviceBuilder) -> Device {
        assert!(self.is_current());
        // SAFETY: the context is current, and the tests drop the device first.
        unsafe { builder.attach() }.unwrap()
    }

    pub fn since(&self, major: u32, minor: u32) -> bool {
        (self.gl.version().major, self.gl.version().minor) >= (major, minor)
    }

    pub fn has(&self, extension: &str) -> bool {
        self.gl.supported_extensions().contains(extension)
    }

    /// An RGBA texture with GL's default parameters, which leave it unfit to be sampled.
    pub fn texture(&self, [width, height]: [u32; 2], pixels: &[u8]) -> u32 {
        assert_eq!(pixels.len(), (4 * width * height) as usize);
        let (rgba, pixels) = (glow::RGBA, glow::PixelUnpackData::Slice(Some(pixels)));
        // SAFETY: the length is checked above, and the unpack state is the default.
        unsafe {
            let texture = self.gl.create_texture().unwrap();
            self.gl.bind_texture(glow::TEXTURE_2D, Some(texture));
            (self.gl).tex_image_2d(
                glow::TEXTURE_2D,
                0,
                rgba as i32,
                width as i32,
                height as i32,
                0,
                rgba,
                glow::UNSIGNED_BYTE,
                pixels,
            );
            texture.0.get()
        }
    }

    /// Gives `body` an EGLImage of one of those.
    pub fn with_image<R>(&self, texture: u32, body: impl FnOnce(Pointer) -> R) -> R {
        const EGL_GL_TEXTURE_2D: u32 = 0x30B1;
        const EGL_IMAGE_PRESERVED: isize = 0x30D2;
        let source = ptr::without_provenance(texture as usize);
        let attributes = [EGL_IMAGE_PRESERVED, 1, EGL_NONE as isize];
        // SAFETY: EGL's and GL's signatures, with objects of this context.
        unsafe {
            (self.gl).tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
            let image = call!(eglCreateImage(self.display => Pointer, self.context => Pointer, EGL_GL_TEXTURE_2D => u32, source => Pointer, attributes.as_ptr() => *const isize) -> Pointer);
            assert!(!image.is_null());
            self.gl.finish();
            let result = body(image);
            call!(eglDestroyImage(self.display => Pointer, image => Pointer) -> u32);
            result
        }
    }

    /// A texture behind an EGLImage and `GL_TEXTURE_EXTERNAL_OES`, as a camera's frame comes.
    pub fn camera_frame(&self, size: [u32; 2], pixels: &[u8]) -> u32 {
        // SAFETY: GL's signatures, with objects of this context.
        self.with_image(self.texture(size, pixels), |image| unsafe {
            let texture = self.gl.create_texture().unwrap();
            self.gl.bind_texture(TEXTURE_EXTERNAL_OES, Some(texture));
            call!(glEGLImageTargetTexture2DOES(TEXTURE_EXTERNAL_OES => u32, image => Pointer) -> ());
            texture.0.get()
        })
    }

    /// Binds a new framebuffer that draws into `texture`.
    pub fn framebuffer(&self, texture: u32) -> u32 {
        let texture = Some(glow::NativeTexture(texture.try_into().unwrap()));
        // SAFETY: objects of this context.
        unsafe {
            let framebuffer = self.gl.create_framebuffer().unwrap();
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            (self.gl).framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, texture, 0);
            framebuffer.0.get()
        }
    }

    /// The pack state must be the default.
    pub fn pixels(&self, texture: u32, [width, height]: [u32; 2]) -> Vec<u8> {
        let mut pixels = vec![0; (4 * width * height) as usize];
        self.framebuffer(texture);
        let into = glow::PixelPackData::Slice(Some(&mut pixels));
        // SAFETY: there is room for exactly these pixels.
        unsafe { (self.gl).read_pixels(0, 0, width as i32, height as i32, glow::RGBA, glow::UNSIGNED_BYTE, into) };
        pixels
    }

    /// Finds every name that `glGet` takes here by trying them all, so that the tests do not share
    /// glesium's idea of which state there is.
    pub fn state_names(&self) -> Vec<u32> {
        const CHANGES_BY_ITSELF: [u32; 3] =
            [glow::TIMESTAMP, glow::DEBUG_LOGGED_MESSAGES, glow::DEBUG_NEXT_LOGGED_MESSAGE_LENGTH];
        // Two vendors' counts of free memory, and the device's IDs, which crash llvmpipe.
        const LEFT_OUT: [std::ops::RangeInclusive<u32>; 3] = [0x87FB..=0x87FD, 0x9047..=0x904B, 0x9596..=0x959A];
        let mut room = [0.0; 1024];
        let steady =
            |name: &u32| !CHANGES_BY_ITSELF.contains(name) && !LEFT_OUT.iter().any(|names| names.contains(name));
        // SAFETY: no state is anywhere near that long.
        let known = |&name: &u32| unsafe {
            self.gl.get_parameter_f32_slice(name, &mut room);
            self.gl.get_error() == glow::NO_ERROR
        };
        (0x0B00..0x0E00).chain(0x2A00..0x3010).chain(0x8000..0x9700).filter(steady).filter(known).collect()
    }

    /// The value of each of `names`, and the state of every texture unit, attribute and index.
    pub fn snapshot(&self, names: &[u32]) -> BTreeMap<String, Vec<u64>> {
        let mut state = BTreeMap::new();
        // SAFETY: each query has room for its values. One that this context lacks writes nothing.
        unsafe {
            assert_eq!(self.gl.get_error(), glow::NO_ERROR, "an error was left for the host");
            let get = |name| {
                let mut room = [0.0; 1024];
                self.gl.get_parameter_f32_slice(name, &mut room);
                room[..16].iter().map(|value| value.to_bits().into()).collect::<Vec<u64>>()
            };
            state.extend(names.iter().map(|&name| (format!("{name:#06x}"), get(name))));
            let active = self.gl.get_parameter_i32(glow::ACTIVE_TEXTURE) as u32;
            for index in 0..16 {
                self.gl.active_texture(glow::TEXTURE0 + index);
                for name in [glow::TEXTURE_BINDING_2D, glow::SAMPLER_BINDING, 0x8D67] {
                    state.insert(format!("unit {index} {name:#06x}"), get(name));
                }
                for name in (0x8622..=0x8625).chain([0x886A, 0x889F, 0x88FD, 0x88FE]) {
                    let mut value = [0.0; 4];
                    self.gl.get_vertex_attrib_parameter_f32_slice(index, name, &mut value);
                    state.insert(format!("attribute {index} {name:#06x}"), vec![value[0] as u64]);
                }
                let mut pointer = 0;
                call!(glGetVertexAttribPointerv(index => u32, glow::VERTEX_ATTRIB_ARRAY_POINTER => u32, &mut pointer => *mut usize) -> ());
                state.insert(format!("attribute {index} pointer"), vec![pointer as u64]);
                for &name in names.iter().filter(|_| self.since(3, 0) && index < 3) {
                    let mut values = [0; 16];
                    call!(glGetIntegeri_v(name => u32, index => u32, values.as_mut_ptr() => *mut u32) -> ());
                    state.insert(format!("index {index} {name:#06x}"), values.map(u64::from).into());
                }
            }
            self.gl.active_texture(active);
            while self.gl.get_error() != glow::NO_ERROR {}
        }
        state
    }

    /// Runs `body`, and fails if any state differs afterwards.
    pub fn assert_undisturbed<R>(&self, names: &[u32], what: &str, body: impl FnOnce() -> R) -> R {
        let before = self.snapshot(names);
        let result = body();
        assert!(self.is_current(), "{what} changed the current context");
        let after = self.snapshot(names);
        let changed: Vec<_> = before.keys().filter(|&name| before[name] != after[name]).collect();
        assert!(changed.is_empty(), "{what} on {:?} changed {changed:?}", self.api);
        result
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if self.is_current() {
            make_current(self.display, ptr::null());
        }
        // SAFETY: EGL's signature, and nothing uses the context any more.
        unsafe { call!(eglDestroyContext(self.display => Pointer, self.context => Pointer) -> u32) };
    }
}

fn make_current(display: Pointer, context: Pointer) {
    let none = ptr::null();
    // SAFETY: EGL's signature; Mesa needs no surface.
    let made = unsafe {
        call!(eglMakeCurrent(display => Pointer, none => Pointer, none => Pointer, context => Pointer) -> u32)
    };
    assert_eq!(made, 1);
}
