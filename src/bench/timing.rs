//! Times several things in turn, so that a slow spell of the machine hits them all alike.

use std::time::{Duration, Instant};

use crate::{Device, Result};

/// After this long, the rounds that are left are dropped.
const PATIENCE: Duration = Duration::from_secs(30);

/// A subject this quick is run once more just before each timing.
const BRIEF_MS: f64 = 5.0;

pub(super) type Subject<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

pub(super) fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

pub(super) fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[(times.len() - 1) / 2]
}

/// The median milliseconds of each subject, until the GPU is idle. Each must have run once before.
pub(super) fn medians(device: &Device, subjects: &mut [Subject<'_>], rounds: usize) -> Result<Vec<f64>> {
    let mut times = vec![Vec::new(); subjects.len()];
    let start = Instant::now();
    for round in 0..rounds.max(1) {
        if round > 0 && start.elapsed() > PATIENCE {
            break;
        }
        for (subject, times) in subjects.iter_mut().zip(&mut times) {
            // A GPU that has just been idle takes tens of microseconds to wake.
            if times.last().is_some_and(|&last| last < BRIEF_MS) {
                subject()?;
            }
            device.finish()?;
            times.push(milliseconds(|| subject().and_then(|()| device.finish()))?);
        }
    }
    Ok(times.into_iter().map(median).collect())
}
