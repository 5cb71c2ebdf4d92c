//! Puts off an interrupt while a temporary file exists, so that the file is removed first.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::{consts, flag, low_level};

struct Signals {
    /// Whether a signal ends the process at once, as it would with no handler.
    ends_at_once: Arc<AtomicBool>,
    /// The one that came meanwhile, or zero.
    pending: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { ends_at_once: Arc::new(AtomicBool::new(true)), pending: Arc::default() };
    // Without a handler the command still works, so a failure to set one is no reason to stop.
    for &signal in consts::TERM_SIGNALS {
        let _ = flag::register_conditional_default(signal, Arc::clone(&signals.ends_at_once));
        let _ = flag::register_usize(signal, Arc::clone(&signals.pending), signal as usize);
    }
    // A closed terminal lets the command finish, as it must under nohup.
    #[cfg(unix)]
    let _ = flag::register(consts::SIGHUP, Arc::default());
    signals
});

pub fn is_pending() -> bool {
    SIGNALS.pending.load(SeqCst) != 0
}

/// Runs `work`, which should stop early once an interrupt [`is_pending`], and then lets that end the process.
pub fn after<T>(work: impl FnOnce() -> T) -> T {
    SIGNALS.ends_at_once.store(false, SeqCst);
    let result = work();
    SIGNALS.ends_at_once.store(true, SeqCst);
    if is_pending() {
        let _ = low_level::emulate_default_handler(SIGNALS.pending.load(SeqCst) as i32);
    }
    result
}

/// Fails once an interrupt is pending.
pub struct Interruptible<W>(pub W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if is_pending() { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
