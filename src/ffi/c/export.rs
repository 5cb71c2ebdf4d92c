//! Exported kernels, and their replay.

use std::ffi::c_char;

use super::arguments::{close, returning, text};
use super::kernel::{given, invocation, making_all};
use super::report::publish;
use super::types::{Argument, Device, Export, Kernel, Options, Replay, Report, Tensor};
use crate::ffi::bridge::export::{self, ReplayObject};
use crate::ffi::bridge::failure::Status;
use crate::ffi::bridge::report::Report as Contents;

fn as_report(text: String) -> Contents {
    Contents::new(text, &serde_json::json!({}))
}

/// Exports what `glesium_kernel_run` would do with these arguments, on a chip of `profile`, such as
/// `mali-400`, or with `native`, on this device. docs/export.md says what a replay may vary.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_kernel_export(
    kernel: Kernel,
    shape: *const usize,
    rank: usize,
    arguments: *const Argument,
    argument_count: usize,
    options: Options,
    profile: *const c_char,
    out: *mut Export,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || {
            let invocation = invocation(kernel, (shape, rank), (arguments, argument_count), options)?;
            export::new(invocation, text(profile, "the profile")?).map(|id| Export { id })
        })
    }
}

/// Reads an export from its text. Its shaders go to the driver as they are, so trust it as you would code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_export_from_json(json: *const c_char, out: *mut Export) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || export::from_json(text(json, "the JSON")?).map(|id| Export { id })) }
}

/// As `glesium_export_from_json`, from a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_export_open(path: *const c_char, out: *mut Export) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || export::open(text(path, "the path")?).map(|id| Export { id })) }
}

/// Frees an export. Its replays go on working.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_export_close(exported: Export) -> Status {
    close::<crate::Export>(exported.id)
}

/// Gives the file's contents, as the text of a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_export_to_json(exported: Export, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || export::to_json(exported.id).map(as_report)) }
}

/// Gives a standalone C file whose symbols start with `name`, as the text of a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_export_to_c(exported: Export, name: *const c_char, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || export::to_c(exported.id, text(name, "the name")?).map(as_report)) }
}

/// Reports the fields of `glesium_kernel_info`, and for a tensor, under `parameters.N.input`: `rank`,
/// `shape.N`, `element_type` and `storage`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_export_info(exported: Export, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || export::info(exported.id)) }
}

/// Checks that the device can run it, and compiles its shaders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_export_load(exported: Export, device: Device, out: *mut Replay) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || export::load(exported.id, device.id).map(|id| Replay { id })) }
}

/// Runs it with new arguments, into a new tensor for each output. `output_count` must be their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_replay_run(
    replay: Replay,
    arguments: *const Argument,
    argument_count: usize,
    out: *mut Tensor,
    output_count: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { making_all(out, || export::run_all(replay.id, &given(arguments, argument_count)?, Some(output_count))) }
}

/// Frees a replay, from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_replay_close(replay: Replay) -> Status {
    close::<ReplayObject>(replay.id)
}
