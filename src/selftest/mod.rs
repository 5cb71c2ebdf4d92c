//! Known-answer checks of every operation, to run on a device in the field.

mod images;
#[cfg(feature = "kernel")]
mod kernels;
pub(crate) mod layers;
mod products;
mod quirks;
mod streams;
mod tensors;

use std::fmt;
use std::time::Instant;

use crate::{Device, DeviceInfo, Element, Storage};

/// Why a check failed: an error, or a wrong answer in words.
type Failure = Box<dyn std::error::Error>;
type Outcome = std::result::Result<(), Failure>;

/// One check of a [`SelfTestReport`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SelfTestCheck {
    /// What was checked.
    pub name: String,
    /// The error or the wrong answer, or `None` if it passed.
    pub failure: Option<String>,
    /// How long it took, with compiling its shaders.
    pub milliseconds: f64,
}

/// The result of [`Device::self_test`]. Its text, or its JSON, is what a bug report needs.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SelfTestReport {
    /// The version of this crate.
    pub glesium_version: String,
    /// The operating system and processor.
    pub target: String,
    /// The device.
    pub device: DeviceInfo,
    /// Every check, in the order run.
    pub checks: Vec<SelfTestCheck>,
    passed: bool,
}

impl SelfTestReport {
    /// Whether every check passed.
    pub fn passed(&self) -> bool {
        self.passed
    }
}

impl fmt::Display for SelfTestReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "glesium {} on {}\n{}\n", self.glesium_version, self.target, self.device)?;
        for check in &self.checks {
            let verdict = if check.failure.is_some() { "FAILED" } else { "ok" };
            writeln!(f, "{verdict:<7}{:<44}{:>7.0} ms", check.name, check.milliseconds)?;
            if let Some(failure) = &check.failure {
                writeln!(f, "       {failure}")?;
            }
        }
        let failed = self.checks.iter().filter(|check| check.failure.is_some()).count();
        write!(f, "\n{} of {} checks passed", self.checks.len() - failed, self.checks.len())
    }
}

/// Runs checks and collects their results.
struct Suite<'a> {
    device: &'a Device,
    checks: Vec<SelfTestCheck>,
}

impl Suite<'_> {
    fn check(&mut self, name: impl Into<String>, check: impl FnOnce(&Device) -> Outcome) {
        let start = Instant::now();
        let failure = check(self.device).err().map(|failure| failure.to_string());
        self.checks.push(SelfTestCheck {
            name: name.into(),
            failure,
            milliseconds: start.elapsed().as_secs_f64() * 1e3,
        });
    }

    /// The storages that the device has.
    fn storages(&self) -> Vec<Storage> {
        Storage::ALL.iter().copied().filter(|&storage| self.device.check_storage(storage).is_ok()).collect()
    }
}

/// Repeatable values spread over (-1, 1).
pub(crate) fn samples(len: usize, seed: u32) -> Vec<f32> {
    let mut state = u64::from(seed);
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    (0..len).map(|_| next()).collect()
}

/// Fails at the first element that is further than its tolerance from `expected(index)`, which gives both.
fn compare(found: &[f32], expected: impl Fn(usize) -> (f64, f64)) -> Outcome {
    for (index, &found) in found.iter().enumerate() {
        let (exact, tolerance) = expected(index);
        let found = f64::from(found);
        if !(found == exact || (found - exact).abs() <= tolerance || (found.is_nan() && exact.is_nan())) {
            return Err(format!("element {index} is {found:e}, and should be {exact:e} within {tolerance:.1e}").into());
        }
    }
    Ok(())
}

/// Fails unless `found` holds the same bits as `expected`.
fn same<T: Element>(found: &[T], expected: impl IntoIterator<Item = T>) -> Outcome {
    let expected: Vec<T> = expected.into_iter().collect();
    let differs = |&at: &usize| found.get(at).map(bytemuck::bytes_of) != expected.get(at).map(bytemuck::bytes_of);
    match (0..found.len().max(expected.len())).find(differs) {
        Some(at) => Err(format!("element {at} is {:?}, and should be {:?}", found.get(at), expected.get(at)).into()),
        None => Ok(()),
    }
}

/// Words in which every bit varies.
fn words(len: usize) -> Vec<u32> {
    (1..=len as u32).map(|index| index.wrapping_mul(0x9E37_79B9)).collect()
}

impl Device {
    /// Checks every operation against known answers, in a few seconds. A failure is in the report, not an error.
    ///
    /// ```
    /// let report = glesium::Device::new()?.self_test();
    /// assert!(report.passed(), "{report}");
    /// # Ok::<(), glesium::Error>(())
    /// ```
    pub fn self_test(&self) -> SelfTestReport {
        let mut suite = Suite { device: self, checks: Vec::new() };
        self.monitor().part(0.0, 0.0, || {
            tensors::check(&mut suite);
            quirks::check(&mut suite);
            products::check(&mut suite);
            streams::check(&mut suite);
            images::check(&mut suite);
            layers::check(&mut suite);
            #[cfg(feature = "kernel")]
            kernels::check(&mut suite);
        });
        SelfTestReport {
            glesium_version: env!("CARGO_PKG_VERSION").to_owned(),
            target: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            device: self.info().clone(),
            passed: suite.checks.iter().all(|check| check.failure.is_none()),
            checks: suite.checks,
        }
    }
}
