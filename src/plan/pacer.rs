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
    /// Work that earlier plans left with the GPU, of which any part may be done by now.
    queued: f64,
}

impl Pacer {
    pub fn new(budget: Duration) -> Self {
        Self { budget, rate: CAUTIOUS_RATE, queued: 0.0 }
    }

    /// The work that fits one submission.
    pub fn allowance(&self) -> f64 {
        self.rate * self.budget.as_secs_f64()
    }

    /// Hears of work that nobody waits for.
    pub fn leave_queued(&mut self, work: f64) {
        self.queued += work;
    }

    /// Hears that the GPU has done all its work.
    pub fn idle(&mut self) {
        self.queued = 0.0;
    }

    /// Learns from a submission that was waited for. The wait may also have been for what was queued before it.
    pub fn record(&mut self, work: f64, elapsed: Duration) {
        let [least, most] = [work, work + self.queued].map(|done| done / elapsed.as_secs_f64().max(1e-6));
        self.idle();
        // A short submission is mostly overhead, and shows only that the chip is at least that fast.
        if least > self.rate {
            self.rate = least.min(self.rate * MAX_GROWTH);
        } else if elapsed > self.budget {
            self.rate = most.clamp(MIN_RATE, self.rate);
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

    #[test]
    fn waiting_for_earlier_plans_is_not_charged_to_this_one() {
        let mut pacer = Pacer::new(Duration::from_millis(100));
        let first = pacer.allowance();
        pacer.leave_queued(3.0 * first);
        pacer.record(first, Duration::from_millis(400));
        assert_eq!(pacer.allowance(), first);
        pacer.record(first, Duration::from_millis(200));
        assert_eq!(pacer.allowance(), first / 2.0);
    }
}
