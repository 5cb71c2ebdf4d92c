//! The header's types. None of them will ever need to grow.

use std::ffi::{c_char, c_void};

/// A GPU to compute on.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Device {
    pub id: u64,
}

/// An array of up to six axes on a device.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Tensor {
    pub id: u64,
}

/// A copy to the host that has been started.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Readback {
    pub id: u64,
}

/// A dense layer, `activation(A x + b)`, whose matrix is uploaded and packed once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Linear {
    pub id: u64,
}

/// A picture in the memory of a camera, an encoder or a display.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SharedImage {
    pub id: u64,
}

/// One plane of a dma-buf. The offset and the stride count bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DmaBufPlane {
    pub descriptor: i32,
    pub offset: u32,
    pub stride: u32,
}

/// A function in a subset of GLSL ES 3.00, which gives one element of its output in each thread.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Kernel {
    pub id: u64,
}

/// What a kernel's parameter is given: `{.name = "a", .tensor = a}`, or for a scalar or vector
/// `{.name = "k", .numbers = (double[]){2}, .count = 1}`. Its type must hold the numbers.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Argument {
    /// NULL for the parameter at the argument's own place in the list.
    pub name: *const c_char,
    pub tensor: Tensor,
    pub numbers: *const f64,
    pub count: usize,
}

/// A kernel's shaders and passes for given shapes. It outlives its device.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Export {
    pub id: u64,
}

/// An export that is ready to run on a device.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Replay {
    pub id: u64,
}

/// A TFLite model, planned for its device, with its weights uploaded.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Model {
    pub id: u64,
}

/// Operations that are fused, planned and compiled once, and then run on new inputs.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Recording {
    pub id: u64,
}

/// Something that was reported at one moment, as text, as JSON and by field. It outlives its device.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Report {
    pub id: u64,
}

/// A job given to `glesium_device_submit`. It outlives its device.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Task {
    pub id: u64,
}

/// One of `GLESIUM_F32`, `GLESIUM_I32`, `GLESIUM_U32` and `GLESIUM_U8`.
pub type ElementCode = i32;

/// Names and values in turn, then NULL: `{"profile", "mali-400", NULL}`. NULL is no options.
pub type Options = *const *const c_char;

/// Returns `GLESIUM_STATUS_OK`, or any other status for `glesium_task_wait` to return.
pub type Job = Option<unsafe extern "C" fn(device: Device, user_data: *mut c_void) -> i32>;

/// Returns the address of a GL function, or NULL.
pub type Loader = Option<unsafe extern "C" fn(name: *const c_char, user_data: *mut c_void) -> *const c_void>;

/// Hears one message, on any thread. `level` is 1 for errors, 2 warnings, 3 information, 4 debugging.
pub type Logger = Option<unsafe extern "C" fn(level: i32, message: *const c_char, user_data: *mut c_void)>;
