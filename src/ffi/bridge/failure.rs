//! Errors as a status and a message, and the barrier that turns a panic into one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, ErrorKind};

pub type Outcome<T> = Result<T, Failure>;

/// How a call ended. Later releases may add values.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Success.
    #[cfg_attr(not(feature = "capi"), allow(dead_code))]
    Ok = 0,
    /// An argument is null, too short or otherwise unusable.
    InvalidArgument = 1,
    /// The shapes of the operands do not fit each other or the data.
    ShapeMismatch = 2,
    /// The element type is not the one that the operation needs.
    TypeMismatch = 3,
    /// NaN or infinity was headed for fixed-point storage.
    NotFinite = 4,
    /// A size is past a documented limit.
    LimitExceeded = 5,
    /// The GPU, the host or the device's memory limit has no room.
    OutOfMemory = 6,
    /// No GL context could be opened, or an attached device's context is not current.
    NoDevice = 7,
    /// This device cannot do what was asked.
    Unsupported = 8,
    /// Single precision was required and the GPU computes in less.
    InsufficientPrecision = 9,
    /// No variant of a shader works on this driver.
    Shader = 10,
    /// The GL context is gone. Close the device and open a new one.
    ContextLost = 11,
    /// The call was cancelled, or its device was closed while it ran.
    Cancelled = 12,
    /// An operand belongs to another device.
    WrongDevice = 13,
    /// The GL driver reported an error.
    Driver = 14,
    /// A file could not be read or written.
    Io = 15,
    /// The object, or its device, has been closed.
    Closed = 16,
    /// The handle is zero, of another type, or was never given out.
    InvalidHandle = 17,
    /// A device attached to the host's context was used from another thread.
    WrongThread = 18,
    /// A bug in glesium, stopped before it could end the process.
    Internal = 19,
    /// The source of a kernel has a mistake in it.
    Compile = 20,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub status: Status,
    pub message: String,
}

impl Failure {
    pub fn new(status: Status, message: impl Into<String>) -> Failure {
        let message = message.into();
        Failure { status, message }
    }

    pub fn invalid(message: impl Into<String>) -> Failure {
        Failure::new(Status::InvalidArgument, message)
    }

    pub fn null(name: &str) -> Failure {
        Failure::invalid(format!("{name} is null"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let status = match error.kind() {
            ErrorKind::InvalidArgument => Status::InvalidArgument,
            ErrorKind::ShapeMismatch => Status::ShapeMismatch,
            ErrorKind::TypeMismatch => Status::TypeMismatch,
            ErrorKind::NotFinite => Status::NotFinite,
            ErrorKind::LimitExceeded => Status::LimitExceeded,
            ErrorKind::OutOfMemory => Status::OutOfMemory,
            ErrorKind::NoDevice => Status::NoDevice,
            ErrorKind::Unsupported => Status::Unsupported,
            ErrorKind::InsufficientPrecision => Status::InsufficientPrecision,
            ErrorKind::Shader => Status::Shader,
            ErrorKind::ContextLost => Status::ContextLost,
            ErrorKind::Cancelled => Status::Cancelled,
            ErrorKind::WrongDevice => Status::WrongDevice,
            ErrorKind::Driver => Status::Driver,
            ErrorKind::Io => Status::Io,
            ErrorKind::Closed => Status::Closed,
            ErrorKind::Compile => Status::Compile,
        };
        Failure::new(status, format!("{error:#}"))
    }
}

/// Runs `body`, and lets no panic out. Every exported function goes through it.
pub fn barrier(body: &mut dyn FnMut() -> Outcome<()>) -> Outcome<()> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = (panic.downcast_ref::<String>().map(String::as_str))
            .or_else(|| panic.downcast_ref::<&str>().copied())
            .unwrap_or("no message");
        let message = format!("glesium panicked ({cause}): please report this as a bug");
        log::error!("{message}");
        Err(Failure::new(Status::Internal, message))
    })
}

#[cfg(test)]
mod tests {
    use super::super::{Home, call, device, settings::Settings};
    use super::*;

    #[test]
    fn a_panic_on_the_gl_thread_becomes_a_failure_and_the_device_lives() {
        let settings = Settings::from_pairs(vec!["backend".into(), "cpu".into()]).unwrap();
        let device = device::new(settings).unwrap();
        let failure = barrier(&mut || call(device, |_, _: &Home| -> Outcome<()> { panic!("at {}", 7) }));
        let failure = failure.unwrap_err();
        assert_eq!(failure.status, Status::Internal);
        assert!(failure.message.contains("at 7"), "{}", failure.message);
        device::finish(device).unwrap();
        device::close(device).unwrap();
    }
}
