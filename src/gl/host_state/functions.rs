//! The GL functions for the host's state that glow lacks, or wraps too narrowly.

use std::ffi::{CStr, c_void};

use crate::gl::Version;

const ALWAYS: (u32, u32) = (0, 0);
const NEVER: (u32, u32) = Version::NEVER;

/// What shows that a context has a function. A loader may return an address for any name.
enum Voucher {
    /// The ES and the desktop version.
    Since((u32, u32), (u32, u32)),
    Extension(&'static str),
}

macro_rules! functions {
    ($($field:ident($($argument:ty),*) = $($name:literal $voucher:expr),+;)*) => {
        /// Each is there only if the context has it.
        #[derive(Default)]
        pub(crate) struct Functions {
            $(pub(super) $field: Option<unsafe extern "system" fn($($argument),*)>,)*
        }

        impl Functions {
            pub fn load(mut symbol: impl FnMut(&CStr) -> *const c_void, version: Version, has: impl Fn(&str) -> bool) -> Self {
                use Voucher::{Extension, Since};
                let mut find = |names: &[(&CStr, Voucher)]| {
                    let vouched = names.iter().filter(|(_, voucher)| match *voucher {
                        Since(es, desktop) => version.at_least(es, desktop),
                        Extension(name) => has(name),
                    });
                    vouched.map(|(name, _)| symbol(name)).find(|address| !address.is_null())
                };
                Self {$(
                    $field: find(&[$(($name, $voucher)),+]).map(|address| {
                        // SAFETY: this is the signature that GL gives each of these names.
                        unsafe { std::mem::transmute::<*const c_void, unsafe extern "system" fn($($argument),*)>(address) }
                    }),
                )*}
            }
        }
    };
}

functions! {
    get_attribute(u32, u32, *mut i32) = c"glGetVertexAttribiv" Since(ALWAYS, ALWAYS);
    get_attribute_pointer(u32, u32, *mut *const c_void) = c"glGetVertexAttribPointerv" Since(ALWAYS, ALWAYS);
    attribute_pointer(u32, i32, u32, u8, i32, *const c_void) = c"glVertexAttribPointer" Since(ALWAYS, ALWAYS);
    attribute_divisor(u32, u32) =
        c"glVertexAttribDivisorARB" Extension("GL_ARB_instanced_arrays"),
        c"glVertexAttribDivisorANGLE" Extension("GL_ANGLE_instanced_arrays"),
        c"glVertexAttribDivisorEXT" Extension("GL_EXT_instanced_arrays"),
        c"glVertexAttribDivisorNV" Extension("GL_NV_instanced_arrays");
    get_indexed(u32, u32, *mut i32) = c"glGetIntegeri_v" Since((3, 0), (3, 0));
    blend_equation_indexed(u32, u32, u32) =
        c"glBlendEquationSeparatei" Since((3, 2), (4, 0)),
        c"glBlendEquationSeparateiARB" Extension("GL_ARB_draw_buffers_blend");
    blend_func_indexed(u32, u32, u32, u32, u32) =
        c"glBlendFuncSeparatei" Since((3, 2), (4, 0)),
        c"glBlendFuncSeparateiARB" Extension("GL_ARB_draw_buffers_blend");
    clip_control(u32, u32) =
        c"glClipControl" Since(NEVER, (4, 5)),
        c"glClipControl" Extension("GL_ARB_clip_control"),
        c"glClipControlEXT" Extension("GL_EXT_clip_control");
    clamp_color(u32, u32) = c"glClampColor" Since(NEVER, (3, 0)), c"glClampColorARB" Extension("GL_ARB_color_buffer_float");
    pixel_transfer(u32, f32) = c"glPixelTransferf" Since(NEVER, ALWAYS);
}
