//! Jobs that run on a device's thread while their caller goes on.

use std::ffi::{CString, c_void};
use std::sync::{Arc, OnceLock};

use super::arguments::{LAST_ERROR, UserData, c_string, returning, set_last_error, status};
use super::types::{Device, Job, Task};
use crate::ffi::bridge::Home;
use crate::ffi::bridge::failure::{Failure, Outcome, Status};
use crate::ffi::bridge::handles::{self, Object};

/// What a job returned, and the GL thread's last error at that moment.
struct Ending {
    code: i32,
    message: CString,
}

struct Submitted {
    task: crate::Task<()>,
    /// Stays empty if the job never starts.
    ending: Arc<OnceLock<Ending>>,
}

impl Object for Submitted {
    const KIND: &str = "task";
}

fn submit(device: Device, job: Job, user_data: UserData) -> Outcome<Task> {
    let job = job.ok_or_else(|| Failure::null("the job"))?;
    let home = handles::get::<Home>(device.id)?;
    if home.attached {
        let message = "an attached device has no thread of its own: call it directly";
        return Err(Failure::new(Status::WrongThread, message));
    }
    let ending = Arc::new(OnceLock::new());
    let shared = Arc::clone(&ending);
    let task = home.worker.submit(move |_| {
        set_last_error(c_string("the job returned a failure of its own"));
        // SAFETY: the caller vouched that it can be called with this pointer on another thread.
        let code = unsafe { job(device, user_data.pointer()) };
        let message = LAST_ERROR.take();
        shared.get_or_init(|| Ending { code, message });
        Ok(())
    });
    handles::insert(Arc::new(Submitted { task, ending }), None).map(|id| Task { id })
}

/// Queues `job` to run on the device's thread, and returns at once. The job may call any function
/// here, and ends with whatever callback you want. If it is cancelled before it starts, it never runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_submit(
    device: Device,
    job: Job,
    user_data: *mut c_void,
    out: *mut Task,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || submit(device, job, UserData::new(user_data))) }
}

/// Waits for the job and returns its status, with its last error as this thread's.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_task_wait(task: Task) -> i32 {
    let mut code = None;
    let waited = status(|| {
        let submitted = handles::get::<Submitted>(task.id)?;
        submitted.task.wait_until_done()?;
        let never_ran = || Failure::new(Status::Cancelled, "the job was cancelled before it began");
        let ending = submitted.ending.get().ok_or_else(never_ran)?;
        if ending.code != Status::Ok as i32 {
            set_last_error(ending.message.clone());
        }
        code = Some(ending.code);
        Ok(())
    });
    code.unwrap_or(waited as i32)
}

/// Gives whether `glesium_task_wait` would return at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_task_is_done(task: Task, out: *mut bool) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || Ok(handles::get::<Submitted>(task.id)?.task.is_done())) }
}

/// Gives how much of the job's current operation is done, from 0 to 1; 1 once the job has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_task_progress(task: Task, out: *mut f64) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || Ok(handles::get::<Submitted>(task.id)?.task.progress())) }
}

/// Makes the job's current and later calls fail with `GLESIUM_STATUS_CANCELLED`. This never blocks.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_task_cancel(task: Task) -> Status {
    status(|| {
        handles::get::<Submitted>(task.id)?.task.cancel();
        Ok(())
    })
}

/// Cancels the job, waits for it to end, and frees the task. After that its `user_data` is unused.
/// A job cannot close its own task.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_task_close(task: Task) -> Status {
    status(|| {
        let submitted = handles::get::<Submitted>(task.id)?;
        submitted.task.cancel();
        submitted.task.wait_until_done()?;
        handles::remove(task.id)
    })
}
