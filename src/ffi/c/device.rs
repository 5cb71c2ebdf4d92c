//! Devices.

use std::ffi::{CStr, c_void};

use super::arguments::{addresses, floats, output, returning, settings, status};
use super::report::publish;
use super::types::{Device, Loader, Options, Report};
use crate::ElementType::F32;
use crate::ffi::bridge::data::check_apart;
use crate::ffi::bridge::device;
use crate::ffi::bridge::failure::Status;

/// Lists what can be opened, hardware first. Fields: `count`, and `adapters.N.` followed by
/// `index`, `name`, `render_node` or `software`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_adapters(out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, device::adapters) }
}

/// Opens a device with its own context and thread. It needs no display server.
///
/// Options: `backend`, `profile`, `accuracy`, `storage`, `adapter`, `render_node`, `max_texture_size`,
/// `memory_limit`, `submission_budget_ms`, `require_single_precision`, `cpu_fallback` and
/// `tuning_cache`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_new(options: Options, out: *mut Device) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || device::new(settings(options)?).map(|id| Device { id })) }
}

/// Opens a device in the GL context that is current on this thread. Every call leaves that
/// context's state as it found it. Use and close the device on this thread, while the context is
/// current. `loader` is used only during this call, and may be NULL to find GL's functions unaided.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_attach(
    options: Options,
    loader: Loader,
    user_data: *mut c_void,
    out: *mut Device,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || {
            let builder = device::builder(settings(options)?)?;
            let attached = match loader {
                Some(load) => builder.attach_with(|name: &CStr| load(name.as_ptr(), user_data)),
                None => builder.attach(),
            };
            device::adopt_attached(attached?).map(|id| Device { id })
        })
    }
}

/// Cancels what is running, then closes the device and every object made on it.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_device_close(device: Device) -> Status {
    status(|| device::close(device.id))
}

/// Reports what the device found and chose. Fields: `renderer`, `vendor`, `version`, `backend`,
/// `profile`, `storage`, `storage_reason`, `precision.mantissa_bits` and more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_info(device: Device, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || device::info(device.id)) }
}

/// Reports GPU memory. Fields: `in_use`, `pooled`, `peak` and `limit` in bytes; `textures`,
/// `programs` and `allocations`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_memory(device: Device, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || device::memory(device.id)) }
}

/// Caps GPU memory at `bytes`; 0 removes the cap.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_device_set_memory_limit(device: Device, bytes: usize) -> Status {
    status(|| device::set_memory_limit(device.id, bytes))
}

/// Frees the textures kept for reuse.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_device_trim(device: Device) -> Status {
    status(|| device::trim(device.id))
}

/// Waits until the GPU has done everything asked of it.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_device_finish(device: Device) -> Status {
    status(|| device::finish(device.id))
}

/// Cancels every call and task that is running or waiting, from any thread. Later ones run as usual.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_device_cancel(device: Device) -> Status {
    status(|| device::cancel(device.id))
}

/// Checks every operation against known answers. The field `passed` gives the verdict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_self_test(device: Device, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || device::self_test(device.id)) }
}

/// Times the ways to multiply for about `milliseconds`, and keeps and saves the fastest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_tune(device: Device, milliseconds: u32, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || device::tune(device.id, milliseconds.into())) }
}

/// Multiplies an `m` by `k` matrix with a `k` by `n` one, host to host and a block at a time, for
/// operands that do not fit in GPU memory. `out` must not overlap them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_matmul_streamed(
    device: Device,
    m: usize,
    k: usize,
    n: usize,
    a: *const f32,
    a_count: usize,
    b: *const f32,
    b_count: usize,
    out: *mut f32,
    out_count: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        status(|| {
            let result = addresses(out.cast(), F32, out_count)?;
            check_apart(&addresses(a.cast(), F32, a_count)?, &result)?;
            check_apart(&addresses(b.cast(), F32, b_count)?, &result)?;
            let operands = [floats(a, a_count)?, floats(b, b_count)?];
            let out = output(out.cast(), F32, out_count)?;
            device::matmul_streamed(device.id, [m, k, n], operands, out)
        })
    }
}
