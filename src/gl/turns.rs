//! The workaround `one-context-at-a-time`.
//!
//! Before a transfer, llvmpipe walks the scenes of every context on its screen, and does not lock them against the
//! threads that are drawing.

use std::cell::RefCell;
use std::sync::{Mutex, MutexGuard, PoisonError};

static PROCESS: Mutex<()> = Mutex::new(());

/// A context's hold on the process's lock.
#[derive(Default)]
pub(super) struct Turn {
    pub needed: bool,
    held: RefCell<Option<MutexGuard<'static, ()>>>,
}

impl Turn {
    /// A turn that has begun, for a driver that is not known yet.
    pub fn taken() -> Self {
        let turn = Self { needed: true, ..Self::default() };
        turn.begin();
        turn
    }

    pub fn begin(&self) {
        if self.needed && self.held.borrow().is_none() {
            self.held.replace(Some(PROCESS.lock().unwrap_or_else(PoisonError::into_inner)));
        }
    }

    pub fn end(&self) {
        self.held.take();
    }
}
