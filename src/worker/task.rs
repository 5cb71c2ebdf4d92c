//! A queued job, as its caller sees it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::{fmt, mem, thread};

use super::{Queue, Workspace, lock};
use crate::{CancelToken, Device, Error, ErrorKind, Result};

/// Carries cancellation to a job and progress from it.
pub(crate) struct Control {
    token: CancelToken,
    /// The bits of an `f64`, or `None` where nobody could ask.
    progress: Option<Arc<AtomicU64>>,
}

impl Control {
    pub fn silent() -> Arc<Control> {
        Control::new(None)
    }

    pub fn with_progress() -> Arc<Control> {
        Control::new(Some(Arc::default()))
    }

    fn new(progress: Option<Arc<AtomicU64>>) -> Arc<Control> {
        let token = CancelToken::new();
        Arc::new(Control { token, progress })
    }

    pub fn cancel(&self) {
        self.token.cancel();
    }

    pub fn is_cancelled(&self) -> bool {
        self.token.is_cancelled()
    }

    pub fn progress(&self) -> f64 {
        (self.progress.as_ref()).map_or(0.0, |bits| f64::from_bits(bits.load(Ordering::Relaxed)))
    }

    pub(super) fn connect(&self, device: &Device) {
        device.set_cancel_token(Some(self.token.clone()));
        match self.progress.clone() {
            Some(bits) => {
                device.set_progress(move |done| bits.store(done.to_bits(), Ordering::Relaxed));
            }
            None => device.clear_progress(),
        }
    }
}

/// A job given to [`Worker::submit`](super::Worker::submit). Wait for it, poll it or `.await` it.
pub struct Task<R> {
    queue: Arc<Queue>,
    control: Arc<Control>,
    ending: Arc<Completion<R>>,
}

struct Completion<R> {
    state: Mutex<State<R>>,
    reached: Condvar,
}

enum State<R> {
    Pending(Option<Waker>),
    Done(thread::Result<Result<R>>),
    Taken,
}

impl<R: Send + 'static> Task<R> {
    /// The task is done only after `job` has returned, panicked or been dropped.
    pub(super) fn queue(
        queue: &Arc<Queue>,
        control: Arc<Control>,
        job: impl FnOnce(&Workspace) -> Result<R> + Send + 'static,
    ) -> Task<R> {
        let ending = Arc::new(Completion { state: Mutex::new(State::Pending(None)), reached: Condvar::new() });
        let task = Task { queue: Arc::clone(queue), control: Arc::clone(&control), ending: Arc::clone(&ending) };
        let body = move |workspace: Result<&Workspace>| {
            let outcome = catch_unwind(AssertUnwindSafe(|| workspace?.run(&control, job)));
            let before = mem::replace(&mut *lock(&ending.state), State::Done(outcome));
            ending.reached.notify_all();
            if let State::Pending(Some(waker)) = before {
                waker.wake();
            }
        };
        queue.push(Arc::clone(&task.control), Box::new(body));
        task
    }
}

impl<R> Task<R> {
    /// Waits for the job's result. A panic in the job carries on here.
    ///
    /// # Errors
    /// As for [`Worker::call`](super::Worker::call). A job that waits for a later job of its own worker gets
    /// an error, not a deadlock.
    pub fn wait(self) -> Result<R> {
        self.wait_until_done()?;
        take(lock(&self.ending.state))
    }

    pub(crate) fn wait_until_done(&self) -> Result<()> {
        if self.queue.is_served_here() && !self.is_done() {
            let message = "a job cannot wait for a later job of its device: do that work in place";
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let pending = |state: &mut State<R>| matches!(state, State::Pending(_));
        let waited = (self.ending.reached).wait_while(lock(&self.ending.state), pending);
        drop(waited.unwrap_or_else(PoisonError::into_inner));
        Ok(())
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_done(&self) -> bool {
        !matches!(*lock(&self.ending.state), State::Pending(_))
    }

    /// How much of the job's current operation is done, from 0 to 1; 1 once the job has ended.
    pub fn progress(&self) -> f64 {
        if self.is_done() { 1.0 } else { self.control.progress() }
    }

    /// Stops the job at the GPU's next submission, or before it starts, with
    /// [`ErrorKind::Cancelled`]. A job that has ended keeps its result.
    pub fn cancel(&self) {
        self.queue.cancel(&self.control);
    }
}

fn take<R>(mut state: MutexGuard<'_, State<R>>) -> Result<R> {
    let taken = mem::replace(&mut *state, State::Taken);
    drop(state);
    match taken {
        State::Done(outcome) => outcome.unwrap_or_else(|panic| resume_unwind(panic)),
        State::Pending(_) | State::Taken => {
            Err(Error::new(ErrorKind::InvalidArgument, "the task's result was already taken"))
        }
    }
}

impl<R> Future for Task<R> {
    type Output = Result<R>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<R>> {
        let mut state = lock(&self.ending.state);
        if let State::Pending(waker) = &mut *state {
            *waker = Some(context.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(take(state))
    }
}

impl<R> fmt::Debug for Task<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").field("done", &self.is_done()).finish_non_exhaustive()
    }
}

/// Queues a job that borrows from this thread, and waits for it. That is what lets a caller's
/// buffer reach the GL thread without a copy. Not for use on the GL thread itself.
#[allow(unsafe_code)]
pub(super) fn run_borrowing<R: Send>(
    queue: &Arc<Queue>,
    control: Arc<Control>,
    job: impl FnOnce(&Workspace) -> Result<R> + Send,
) -> Result<R> {
    type Borrowed<'a> = dyn FnMut(&Workspace) + Send + 'a;
    struct Loan(*mut Borrowed<'static>);
    // SAFETY: it stands for a `&mut` to a closure that is `Send`.
    unsafe impl Send for Loan {}

    if queue.is_served_here() {
        // Its workspace is gone, or the caller would have used it.
        return Err(super::closed());
    }
    let (mut job, mut result) = (Some(job), None);
    let mut body = |workspace: &Workspace| result = job.take().map(|job| job(workspace));
    // SAFETY: only the lifetime changes, and `body` outlives the pointer's one use, below.
    let loan = Loan(unsafe { mem::transmute::<*mut Borrowed, *mut Borrowed>(&mut body) });
    Task::queue(queue, control, move |workspace| {
        let loan = loan;
        // SAFETY: off the GL thread, `wait` neither returns nor unwinds until this closure has
        // finished or been dropped, and nothing else touches `body` meanwhile.
        unsafe { (*loan.0)(workspace) };
        Ok(())
    })
    .wait()?;
    result.expect("a task that succeeded has run its job")
}
