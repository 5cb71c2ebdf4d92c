//! Seeded random operations against the CPU device, with injected faults, for `glesium soak`.
//!
//! This is not part of the stable API. `docs/soak.md` describes what it checks.

mod case;
mod memory;
mod operations;
mod random;
mod report;
mod round;
mod step;

use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Mutex;
use std::time::Instant;

pub use report::{DeviceRun, Failure, Report};

use self::operations::Exercise;
use self::random::Random;
use self::round::Round;
use crate::gl::faults;
use crate::worker::lock;
use crate::{DeviceBuilder, DeviceInfo, Profile, Result, Worker};

/// Small ones make small tensors lie in many tiles.
const TEXTURE_SIDES: [u32; 4] = [16, 64, u32::MAX, u32::MAX];
/// Profiles are taken this far apart, so that the first few differ most.
const PROFILE_STRIDE: usize = 3;

/// What to run. A step depends on `seed`, `steps_per_device`, `cases` and its own number.
#[derive(Clone, Debug)]
pub struct Soak {
    /// Decides every operation, shape, value and fault.
    pub seed: u64,
    /// How many steps to run, each of one operation.
    pub steps: u64,
    /// After this many, a device loses its context and the next is opened.
    pub steps_per_device: NonZeroU64,
    /// How many combinations of an operation, shapes and storages each device gets.
    pub cases: NonZeroUsize,
    /// How many threads give steps to the worker.
    pub threads: NonZeroUsize,
    /// Leaves out the devices before the one that has this step.
    pub from: u64,
}

impl Soak {
    /// Runs on devices from `builder`, under each profile in turn unless it has one. `progress` hears of the
    /// steps done. It watches the memory of the whole process, which should be doing nothing else.
    ///
    /// # Errors
    /// If a device does not open. What the soak finds is in the report.
    pub fn run(&self, builder: &DeviceBuilder, progress: impl FnMut(u64)) -> Result<Report> {
        self.run_these(&operations::all(), builder, progress)
    }

    fn run_these(
        &self,
        operations: &[Exercise],
        builder: &DeviceBuilder,
        mut progress: impl FnMut(u64),
    ) -> Result<Report> {
        let (start, given) = (Instant::now(), builder.clone().build()?.info().clone());
        let right = operations.iter().map(|operation| (operation.name, 0)).collect();
        let report = Report { seed: self.seed, right, renderer: given.renderer.clone(), ..Report::default() };
        let (report, each) = (Mutex::new(report), self.steps_per_device.get());
        for number in self.from / each..self.steps.div_ceil(each) {
            let worker = Worker::spawn(self.setup(builder.clone(), &given, number).intercept(faults::intercept))?;
            let DeviceInfo { backend, profile, max_texture_size, .. } = worker.info();
            let setup = format!("{backend} {profile} with textures of {max_texture_size}");
            let steps = number * each..self.steps.min((number + 1).saturating_mul(each));
            let end = steps.end;
            let has_halves = worker.call(|gpu| Ok(gpu.check_storage(crate::Storage::Half).is_ok()))?;
            let outcome = Round { soak: self, operations, number, has_halves, steps, report: &report }.run(&worker);
            drop(worker);

            let (mut report, resident_bytes) = (lock(&report), memory::resident_bytes());
            // By then the allocator and the driver have met every profile.
            let settled = report.devices.get(..Profile::ALL.len());
            let baseline = settled.and_then(|devices| devices.iter().filter_map(|device| device.resident_bytes).max());
            let growth = memory::growth(baseline, resident_bytes, "since the first devices were closed");
            report.devices.push(DeviceRun { setup, resident_bytes });
            report.failure = outcome.err().or(growth.map(|problem| Failure {
                step: end - 1,
                operation: None,
                fault: None,
                problem,
            }));
            if report.failure.is_some() {
                break;
            }
            progress(end);
        }
        Ok(Report { seconds: start.elapsed().as_secs_f64(), ..lock(&report).clone() })
    }

    fn setup(&self, builder: DeviceBuilder, given: &DeviceInfo, number: u64) -> DeviceBuilder {
        let side = Random::new([self.seed, 2, number]).pick(&TEXTURE_SIDES).min(given.max_texture_size);
        let in_turn = Profile::ALL[(number % Profile::ALL.len() as u64) as usize * PROFILE_STRIDE % Profile::ALL.len()];
        // Its values take the whole range of a single.
        let builder = builder.accuracy(crate::Accuracy::Full).profile(if given.profile == Profile::Native {
            in_turn
        } else {
            given.profile
        });
        if side == 0 { builder } else { builder.max_texture_size(side) }
    }
}

#[cfg(test)]
mod tests {
    use super::case::Case;
    use super::*;
    use crate::{Backend, Device, Error};

    /// What the soak says of an operation that misbehaves on the GPU.
    fn problem_with(run: fn(&mut Case) -> Result<()>) -> Option<String> {
        let [cases, threads] = [1, 2].map(|count| NonZeroUsize::new(count).unwrap());
        let soak = Soak { seed: 1, steps: 8, steps_per_device: NonZeroU64::MAX, cases, threads, from: 0 };
        let report = soak.run_these(&[Exercise { name: "test", run }], &Device::builder().backend(Backend::Gles), drop);
        report.unwrap().failure.map(|failure| failure.problem)
    }

    fn one_on_the_gpu(case: &Case) -> Result<crate::Tensor> {
        case.device.tensor([1], &[u32::from(case.device.engine().is_some())])
    }

    #[test]
    fn a_wrong_result_a_wrong_error_a_panic_and_a_leak_are_each_found() {
        let found = |run, words| assert!(problem_with(run).is_some_and(|text| text.contains(words)), "{words}");
        found(|case| case.exact(&one_on_the_gpu(case)?), "is 1, and the CPU gives 0");
        found(|case| case.device.engine().map_or(Ok(()), |_| Err(Error::context_lost())), "failed with ContextLost");
        found(|case| case.device.engine().map_or(Ok(()), |_| panic!("on purpose")), "panicked: on purpose");
        found(|case| one_on_the_gpu(case).map(std::mem::forget), "bytes of tensors have leaked");
        assert!(memory::growth(Some(10 << 20), Some(90 << 20), "").is_some());
    }
}
