//! What the threads of a worker share: the jobs that wait, and the one that runs.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread::{self, ThreadId};

use super::{Control, Workspace, cancelled, closed, lock};
use crate::Result;

/// Called exactly once: with the workspace, or with the reason why the job will not run.
pub(super) type JobBody = Box<dyn FnOnce(Result<&Workspace>) + Send>;

struct Job {
    control: Arc<Control>,
    body: JobBody,
}

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
    /// The thread that holds the device.
    server: OnceLock<ThreadId>,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Job>,
    running: Option<Arc<Control>>,
    /// Keys of kept values whose tickets were dropped.
    released: Vec<u64>,
    closed: bool,
}

impl Queue {
    pub fn claim_for_this_thread(&self) {
        self.server.get_or_init(|| thread::current().id());
    }

    pub fn is_served_here(&self) -> bool {
        self.server.get() == Some(&thread::current().id())
    }

    pub fn push(&self, control: Arc<Control>, body: JobBody) {
        let mut state = lock(&self.state);
        if state.closed {
            drop(state);
            return body(Err(closed()));
        }
        state.waiting.push_back(Job { control, body });
        self.changed.notify_one();
    }

    /// Runs jobs until the queue is closed and empty.
    pub fn serve(&self, workspace: &Workspace) {
        loop {
            let idle = |state: &mut State| state.waiting.is_empty() && state.released.is_empty() && !state.closed;
            let mut state = (self.changed.wait_while(lock(&self.state), idle)).unwrap_or_else(PoisonError::into_inner);
            let job = state.waiting.pop_front();
            if job.is_none() && state.closed {
                return;
            }
            // Under the same lock, so that `cancel_all` finds the job in one place or the other.
            state.running = job.as_ref().map(|job| Arc::clone(&job.control));
            drop(state);
            match job {
                Some(job) => (job.body)(Ok(workspace)),
                None => workspace.drop_released(),
            }
        }
    }

    pub fn set_running(&self, control: Option<Arc<Control>>) {
        lock(&self.state).running = control;
    }

    /// Cancels one job. If it has not started, it fails now rather than in its turn.
    pub fn cancel(&self, control: &Arc<Control>) {
        control.cancel();
        let mut state = lock(&self.state);
        let position = (state.waiting.iter()).position(|job| Arc::ptr_eq(&job.control, control));
        let job = position.and_then(|position| state.waiting.remove(position));
        drop(state);
        refuse(job);
    }

    pub fn cancel_all(&self) {
        let mut state = lock(&self.state);
        if let Some(control) = &state.running {
            control.cancel();
        }
        let jobs = mem::take(&mut state.waiting);
        drop(state);
        refuse(jobs);
    }

    /// Takes no more jobs. Those that wait still run.
    pub fn close(&self) {
        lock(&self.state).closed = true;
        self.changed.notify_one();
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.state).closed
    }

    pub fn release(&self, key: u64) {
        lock(&self.state).released.push(key);
        self.changed.notify_one();
    }

    pub fn take_released(&self) -> Vec<u64> {
        mem::take(&mut lock(&self.state).released)
    }
}

/// Call without the lock: dropping a job may drop tickets, which take it.
fn refuse(jobs: impl IntoIterator<Item = Job>) {
    for job in jobs {
        (job.body)(Err(cancelled()));
    }
}
