//! The GL functions for the host's state that glow lacks, or wraps too narrowly.

use std::ffi::{CStr, c_void};

macro_rules! functions {
    ($($field:ident($($argument:ty),*) = $($name:literal)|+;)*) => {
        /// A loader may return an address for a function that the context lacks, so the version
        /// or an extension must vouch for each before it is called.
        pub(crate) struct Functions {
            $(pub(super) $field: Option<unsafe extern "system" fn($($argument),*)>,)*
        }

        impl Functions {
            pub fn load(mut symbol: impl FnMut(&CStr) -> *const c_void) -> Self {
                Self {$(
                    $field: [$($name),+].into_iter().map(&mut symbol).find(|address| !address.is_null()).map(|address| {
                        // SAFETY: this is the signature that GL gives each of these names.
                        unsafe { std::mem::transmute::<*const c_void, unsafe extern "system" fn($($argument),*)>(address) }
                    }),
                )*}
            }
        }
    };
}

functions! {
    get_attribute(u32, u32, *mut i32) = c"glGetVertexAttribiv";
    get_attribute_pointer(u32, u32, *mut *const c_void) = c"glGetVertexAttribPointerv";
    attribute_pointer(u32, i32, u32, u8, i32, *const c_void) = c"glVertexAttribPointer";
    attribute_divisor(u32, u32) = c"glVertexAttribDivisor" | c"glVertexAttribDivisorARB";
    attribute_divisor_angle(u32, u32) = c"glVertexAttribDivisorANGLE";
    attribute_divisor_ext(u32, u32) = c"glVertexAttribDivisorEXT";
    attribute_divisor_nv(u32, u32) = c"glVertexAttribDivisorNV";
    get_indexed(u32, u32, *mut i32) = c"glGetIntegeri_v";
    blend_equation_indexed(u32, u32, u32) = c"glBlendEquationSeparatei" | c"glBlendEquationSeparateiARB";
    blend_func_indexed(u32, u32, u32, u32, u32) = c"glBlendFuncSeparatei" | c"glBlendFuncSeparateiARB";
    clip_control(u32, u32) = c"glClipControl";
    clip_control_ext(u32, u32) = c"glClipControlEXT";
    clamp_color(u32, u32) = c"glClampColor" | c"glClampColorARB";
    pixel_transfer(u32, f32) = c"glPixelTransferf";
}
