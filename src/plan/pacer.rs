//! Sizes submissions so that each ends well before a watchdog would reset the GPU.

use std::time::Duration;

/// Fetches a second of the slowest chip in view, a single Mali-400 core, rounded well down.
const CAUTIOUS_RATE: f64 = 2e7;
/// One quick measurement may be luck, so the estimate grows no faster than this.
const MAX_GROWTH: f64 = 8.0;
/// Keeps a stalled measurement from shrinking submissions until they are all overhead.
const MIN_RATE: f64 = 1e4;

#[derive(Clone, Debug)]
pub(crate) struct Pacer {
    budget: Duration,
    /// Work a second, in the units of `Pass::cost`.
    rate: f64,
}

impl Pacer {
    pub fn new(budget: Duration) -> Self {
        Self { budget, rate: CAUTIOUS_RATE }
    }

    /// The work that fits one submission.
    pub fn allowance(&self) -> f64 {
        self.rate * self.budget.as_secs_f64()
    }

    /// Learns from a submission that was waited for.
    pub fn record(&mut self, work: f64, elapsed: Duration) {
        let measured = work / elapsed.as_secs_f64().max(1e-6);
        // A short submission is mostly overhead, and shows only that the chip is at least that fast.
        if measured > self.rate || elapsed > self.budget {
            self.rate = measured.clamp(MIN_RATE, self.rate * MAX_GROWTH);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_settle_on_the_budget_and_never_overshoot_a_faster_chip() {
        let budget = Duration::from_millis(100);
        for speed in [3e7, 1e9, 5e11] {
            let mut pacer = Pacer::new(budget);
            let mut seconds = 0.0;
            for _ in 0..8 {
                seconds = pacer.allowance() / speed + 1e-4;
                assert!(seconds < 0.101, "{seconds} s at {speed}");
                pacer.record(pacer.allowance(), Duration::from_secs_f64(seconds));
            }
            assert!(seconds > 0.09, "{seconds} s at {speed}");
        }
    }

    #[test]
    fn a_slow_submission_shrinks_the_next() {
        let mut pacer = Pacer::new(Duration::from_millis(100));
        let first = pacer.allowance();
        pacer.record(first, Duration::from_millis(400));
        assert_eq!(pacer.allowance(), first / 4.0);
    }
}
