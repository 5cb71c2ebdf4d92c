//! Recordings.

use super::arguments::{close, returning, status, tensors};
use super::kernel::making_all;
use super::report::publish;
use super::types::{Device, Recording, Report, Tensor};
use crate::ffi::bridge::failure::{Failure, Status};
use crate::ffi::bridge::recording::{self, RecordingObject};

/// Begins a recording, with a stand-in for each of `count` inputs. Calls on the stand-ins, and on what those
/// give, are recorded and not run. All these tensors are yours to close. See docs/recordings.md.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_recording_begin(
    device: Device,
    inputs: *const Tensor,
    count: usize,
    out_stand_ins: *mut Tensor,
    out: *mut Recording,
) -> Status {
    // SAFETY: the header's contract, which gives `out_stand_ins` room for `count`.
    unsafe {
        returning(out, || {
            if out_stand_ins.is_null() && count > 0 {
                return Err(Failure::null("the pointer for the stand-ins"));
            }
            let made = recording::begin(device.id, &tensors(inputs, count, "the inputs")?)?;
            (0..count).for_each(|at| out_stand_ins.add(at).write_unaligned(Tensor { id: made[at] }));
            Ok(Recording { id: made[count] })
        })
    }
}

/// Ends it, and fuses, plans and compiles what leads to `outputs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_recording_finish(
    recording: Recording,
    outputs: *const Tensor,
    count: usize,
) -> Status {
    // SAFETY: the header's contract.
    status(|| recording::finish(recording.id, &unsafe { tensors(outputs, count, "the outputs") }?))
}

/// Runs it on a tensor for each input, into a new one for each output. `output_count` must be their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_recording_run(
    recording: Recording,
    inputs: *const Tensor,
    input_count: usize,
    out: *mut Tensor,
    output_count: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making_all(out, || {
            recording::run_all(recording.id, &tensors(inputs, input_count, "the inputs")?, Some(output_count))
        })
    }
}

/// Reports `draws` and `size_in_bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_recording_info(recording: Recording, out: *mut Report) -> Status {
    // SAFETY: the header's contract.
    unsafe { publish(out, || recording::info(recording.id)) }
}

/// Frees a recording, finished or not, from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_recording_close(recording: Recording) -> Status {
    close::<RecordingObject>(recording.id)
}
