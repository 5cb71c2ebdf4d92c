//! A progress bar for long work, shown only on a terminal.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use glesium::Device;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const STEPS: u64 = 1000;

/// Runs `work`, showing how far the device's running operation has come.
pub fn show<T>(device: &Device, label: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar =
        ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden()).with_style(style).with_message(label);

    let started = Instant::now();
    let moving = bar.clone();
    device.set_progress(move |fraction| {
        if moving.is_hidden() && started.elapsed() > DELAY {
            moving.set_draw_target(ProgressDrawTarget::stderr());
        }
        moving.set_position((fraction * STEPS as f64) as u64);
    });
    let result = work();
    device.clear_progress();
    bar.finish_and_clear();
    result
}
