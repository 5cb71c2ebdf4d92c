//! The one error type.

use std::fmt;

/// The result of every fallible call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, for a program to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument makes no sense: a wrong length, an empty range, an unknown name.
    InvalidArgument,
    /// Two shapes do not go together.
    ShapeMismatch,
    /// A tensor holds another element type than the call needs.
    TypeMismatch,
    /// NaN, or an infinity with no range given, was to go into fixed point.
    NotFinite,
    /// A stated size limit was passed.
    LimitExceeded,
    /// The GPU, the host or the device's memory limit has no room.
    OutOfMemory,
    /// No GL library, adapter or current context was found.
    NoDevice,
    /// The device lacks something that the call needs.
    Unsupported,
    /// Single precision was required, and the device has less.
    InsufficientPrecision,
    /// No variant of a shader compiled and gave its known answer.
    Shader,
    /// The GL context is gone, and every tensor with it.
    ContextLost,
    /// The operation was stopped by its [`CancelToken`](crate::CancelToken).
    Cancelled,
    /// A tensor belongs to another device.
    WrongDevice,
    /// The driver reported an error of its own.
    Driver,
    /// A file could not be read or written.
    Io,
    /// A worker or handle was already closed.
    Closed,
    /// A kernel's source has a mistake. The message gives its line and column, and an excerpt.
    Compile,
}

/// An error, whose message names the cause and the remedy.
///
/// The device stays usable after every kind but [`ErrorKind::ContextLost`]. Formatted with `{:#}`, the message leaves
/// out any method that it would name for a Rust programmer.
///
/// ```
/// let a = glesium::Device::cpu().full([2, 3], 1.0)?;
/// let error = a.matmul(&a).unwrap_err();
/// assert_eq!(error.kind(), glesium::ErrorKind::ShapeMismatch);
/// assert!(error.to_string().contains("transpose or reshape"));
/// # Ok::<(), glesium::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// Boxed, since every `?` in the crate moves an error.
    details: Box<Details>,
}

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    /// A method that carries out the remedy.
    method: Option<&'static str>,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.details.message)?;
        self.details.method.filter(|_| !f.alternate()).map_or(Ok(()), |method| write!(f, " (see `{method}`)"))
    }
}

/// What `unwrap` and a failing `main` print, so the message keeps its lines and quotes.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.details.kind)
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self::of(kind, message.to_string())
    }

    #[cold]
    fn of(kind: ErrorKind, message: String) -> Self {
        Self { details: Box::new(Details { kind, message, method: None }) }
    }

    pub(crate) fn see(mut self, method: &'static str) -> Self {
        self.details.method = Some(method);
        self
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub(crate) fn shapes(operation: &str, left: &[usize], right: &[usize], remedy: &str) -> Self {
        Self::new(
            ErrorKind::ShapeMismatch,
            format!("{operation}: shapes {left:?} and {right:?} do not match; {remedy}"),
        )
    }

    pub(crate) fn context_lost() -> Self {
        Self::new(
            ErrorKind::ContextLost,
            "the GL context was lost, and its tensors with it; open a new device and upload them again",
        )
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.details.kind
    }
}

/// A vector of zeros, or an error where `vec!` would abort.
pub(crate) fn try_zeroed<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(len).map_err(|()| {
        Error::new(ErrorKind::OutOfMemory, format!("the host has no room for {len} elements; use smaller arrays"))
    })
}
