//! What belongs to the library as a whole.

use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

use super::arguments::{LAST_ERROR, UserData, c_string, status};
use super::types::Logger;
use crate::ffi::bridge::failure::{Failure, Status};
use crate::ffi::bridge::handles;

/// The library's version, as `MAJOR.MINOR.PATCH`.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The cause and remedy of this thread's last failure, or "". Valid until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_last_error() -> *const c_char {
    let last = LAST_ERROR.try_with(|last| last.borrow().as_ptr());
    last.unwrap_or(<&std::ffi::CStr>::default().as_ptr())
}

/// How many handles are open in the process, for finding leaks.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_open_handles() -> usize {
    handles::open_count()
}

struct CallbackLog {
    callback: unsafe extern "C" fn(i32, *const c_char, *mut c_void),
    user_data: UserData,
}

impl log::Log for CallbackLog {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let message = c_string(&record.args().to_string());
        let level = record.level() as i32;
        // SAFETY: whoever set it vouched that it can be called on any thread, for good.
        unsafe { (self.callback)(level, message.as_ptr(), self.user_data.pointer()) }
    }

    fn flush(&self) {}
}

/// Sends messages of `max_level` and below to `logger`, which must not call glesium. It can be set
/// once in a process. Without it nothing is logged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_set_logger(logger: Logger, max_level: i32, user_data: *mut c_void) -> Status {
    static LOG: OnceLock<CallbackLog> = OnceLock::new();
    status(|| {
        let callback = logger.ok_or_else(|| Failure::null("the logger"))?;
        let level = log::LevelFilter::iter().find(|&level| level as i32 == max_level.min(5));
        let level = level.ok_or_else(|| Failure::invalid("the log level is negative"))?;
        let user_data = UserData::new(user_data);
        let log = LOG.get_or_init(|| CallbackLog { callback, user_data });
        log::set_logger(log).map_err(|_| Failure::invalid("this process already has a logger"))?;
        log::set_max_level(level);
        Ok(())
    })
}
