//! Progress and cancellation.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::{Error, ErrorKind, Result};

/// Stops a device's work from any thread. See [`Device::set_cancel_token`](crate::Device::set_cancel_token).
///
/// ```
/// use glesium::{CancelToken, Device, ErrorKind};
///
/// let (gpu, token) = (Device::new()?, CancelToken::new());
/// let a = gpu.full([8, 8], 1.0)?;
/// gpu.set_cancel_token(Some(token.clone()));
/// token.cancel();
/// assert_eq!(a.matmul(&a).unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), glesium::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels this token and all its clones, for good.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

type Callback = Box<dyn FnMut(f64)>;

#[derive(Default)]
pub(crate) struct Monitor {
    callback: Cell<Option<Callback>>,
    /// Set when the callback is changed, so that one that removes itself stays removed.
    changed: Cell<bool>,
    token: RefCell<Option<CancelToken>>,
    /// The part of a longer operation that the running one is: where it starts, and its share.
    span: Cell<Option<(f64, f64)>>,
    /// While a recording is being timed: each label that has been passed, and when.
    pub timings: RefCell<Option<Vec<(usize, Instant)>>>,
}

impl Monitor {
    pub fn set_callback(&self, callback: Option<Callback>) {
        self.callback.set(callback);
        self.changed.set(true);
    }

    pub fn set_token(&self, token: Option<CancelToken>) {
        self.token.replace(token);
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.token.borrow().as_ref().is_some_and(CancelToken::is_cancelled) {
            return Err(Error::new(
                ErrorKind::Cancelled,
                "the operation was cancelled; give the device a new token, or none, to go on",
            ));
        }
        Ok(())
    }

    pub fn report(&self, fraction: f64) -> Result<()> {
        let (start, share) = self.span.get().unwrap_or((0.0, 1.0));
        if let Some(mut callback) = self.callback.take() {
            self.changed.set(false);
            if share > 0.0 {
                callback((start + share * fraction).min(1.0));
            }
            if !self.changed.get() {
                self.callback.set(Some(callback));
            }
        }
        self.check_cancelled()
    }

    /// Notes the time at a label, if that is wanted, after a `wait` for the work before it.
    pub fn passed(&self, label: usize, wait: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut timings = self.timings.borrow_mut();
        timings.as_mut().map_or(Ok(()), |timings| wait().map(|()| timings.push((label, Instant::now()))))
    }

    /// Runs `work` as the part of the current operation that begins at `start`. With no share, it reports nothing.
    pub fn part<T>(&self, start: f64, share: f64, work: impl FnOnce() -> T) -> T {
        /// Puts the span back, after a panic too.
        struct Outer<'a>(&'a Monitor, Option<(f64, f64)>);

        impl Drop for Outer<'_> {
            fn drop(&mut self) {
                self.0.span.set(self.1);
            }
        }

        let outer = Outer(self, self.span.get());
        let (outer_start, outer_share) = outer.1.unwrap_or((0.0, 1.0));
        self.span.set(Some((outer_start + outer_share * start, outer_share * share)));
        work()
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    #[test]
    fn a_part_that_panics_leaves_no_span() {
        let monitor = super::Monitor::default();
        assert!(catch_unwind(AssertUnwindSafe(|| monitor.part(0.5, 0.0, || panic!("in a callback")))).is_err());
        assert_eq!(monitor.span.get(), None);
    }
}
