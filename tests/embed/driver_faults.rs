//! What the specifications allow a driver to do, and Mesa never does.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::ptr;

use glesium::{Device, ErrorKind, Result};

use crate::check_product;
use crate::host::{Api, Host, Pointer, call, symbol};

/// A device whose driver has `address` for the function `replaced`.
fn attach_replacing(replaced: &CStr, address: Pointer) -> Result<Device> {
    // SAFETY: the callers have a context current, and give null or a function of the right signature.
    unsafe { Device::builder().attach_with(|name| if name == replaced { address } else { symbol(name) }) }
}

#[test]
fn a_missing_function_is_named_and_nothing_panics() {
    let _turn = crate::one_at_a_time();
    let _host = Host::open(Api::Core);
    let for_drawing = [c"glGetStringi", c"glDrawBuffers", c"glUnmapBuffer", c"glFenceSync", c"glViewport"];
    let for_the_host = [c"glIsEnabled", c"glPixelStorei", c"glPolygonMode", c"glBindSampler", c"glIsTexture"];
    for name in for_drawing.into_iter().chain(for_the_host) {
        let error = attach_replacing(name, ptr::null()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains(name.to_str().unwrap()), "{error}");
    }
}

#[test]
fn a_buffer_that_is_spoilt_while_mapped_is_not_believed() {
    let _turn = crate::one_at_a_time();
    extern "system" fn spoil_and_unmap(target: u32) -> u8 {
        // SAFETY: GL's signature.
        unsafe { call!(glUnmapBuffer(target => u32) -> u8) };
        0
    }
    extern "system" fn map_rubbish(target: u32, offset: isize, len: isize, access: u32) -> Pointer {
        static RUBBISH: [u8; 64] = [0xEE; 64];
        assert!(access == glow::MAP_READ_BIT && len as usize <= RUBBISH.len());
        // SAFETY: GL's signature.
        unsafe { call!(glMapBufferRange(target => u32, offset => isize, len => isize, access => u32) -> Pointer) };
        RUBBISH.as_ptr().cast()
    }
    let load = |name: &CStr| match name.to_bytes() {
        b"glUnmapBuffer" => spoil_and_unmap as Pointer,
        b"glMapBufferRange" => map_rubbish as Pointer,
        _ => symbol(name),
    };
    let _host = Host::open(Api::Core);
    // SAFETY: the context is current, and both stand-ins have GL's signatures.
    let device = unsafe { Device::builder().attach_with(load) }.unwrap();
    let readback = device.tensor([3], &[1, 2, 3]).unwrap().start_read::<i32>().unwrap();
    assert_eq!(readback.wait().unwrap(), [1, 2, 3]);
}

thread_local! {
    /// How many more sources of the probe's copy are to draw black. Each is compiled once on a device.
    static TO_SPOIL: Cell<usize> = const { Cell::new(0) };
}

extern "system" fn spoil_the_probe(shader: u32, _: i32, text: *const *const c_char, len: *const i32) {
    // SAFETY: glow passes one string, with its length.
    let bytes = unsafe { std::slice::from_raw_parts((*text).cast(), *len as usize) };
    let mut source = String::from_utf8(bytes.to_vec()).unwrap();
    if source.contains("* factors;") && TO_SPOIL.replace(TO_SPOIL.get().saturating_sub(1)) > 0 {
        source = source.replace("* factors;", "* 0.0;");
    }
    let (text, len) = (source.as_ptr(), source.len() as i32);
    // SAFETY: GL's signature.
    unsafe { call!(glShaderSource(shader => u32, 1 => i32, &text => *const *const u8, &len => *const i32) -> ()) };
}

#[test]
fn a_gpu_is_refused_only_if_the_probe_fails_with_other_sources_too() {
    let _turn = crate::one_at_a_time();
    let host = Host::open(Api::Es);
    TO_SPOIL.set(1);
    let device = attach_replacing(c"glShaderSource", spoil_the_probe as Pointer).unwrap();
    let copies: Vec<_> =
        device.shader_sources().into_iter().filter(|one| one.name.starts_with("probe-scale")).collect();
    assert!(copies.len() == 2 && copies[0].fragment != copies[1].fragment);
    assert_eq!(device.info(), host.attach(Device::builder()).info());
    check_product(&device, [2, 3, 4]);

    // The third is in GLSL ES 1.00.
    TO_SPOIL.set(3);
    let error = attach_replacing(c"glShaderSource", spoil_the_probe as Pointer).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("came back as [0, 0, 0, 0]"), "{error}");
}
