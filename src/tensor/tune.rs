//! Measures what drawing costs on this device, times the variants of the product, and keeps the fastest.

use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::recent::RecentPlans;
use super::{Linear, MatmulOptions, Tensor};
use crate::caps::{Class, Costs, Variant};
use crate::format::Storage;
use crate::{Device, ErrorKind, Result};

const SMALLEST: usize = 64;
const LARGEST: usize = 2048;
/// A product that takes this long is large enough to time.
const LONG_ENOUGH: Duration = Duration::from_millis(60);
/// Runs of each candidate: one that compiles and allocates, and the timed ones.
const RUNS: u32 = 3;
/// A candidate must win by this factor, so that noise does not displace the default.
const MARGIN: f64 = 0.97;
/// With less time than this, the costs are not measured.
const ENOUGH_FOR_COSTS: Duration = Duration::from_secs(1);

/// What [`Device::tune`] found for one kind of product.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct TunedClass {
    /// `float`, `float-layer`, `rgba8`, `fixed16` or `unorm8`.
    pub name: String,
    /// The side of the square product that was timed.
    pub size: usize,
    /// The time before tuning.
    pub before_ms: f64,
    /// The variant that was faster than that, if one was.
    pub chosen: Option<String>,
    /// Each variant that was timed, and its milliseconds.
    pub candidates: Vec<(String, f64)>,
}

/// What [`Device::tune`] did.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct TuneReport {
    /// The kinds of product that there was time for. Empty on the CPU device.
    pub classes: Vec<TunedClass>,
    /// What planners go by from now on. It takes a time limit of a second or more.
    pub costs: Option<Costs>,
    /// The tuning cache that was written.
    pub saved_to: Option<PathBuf>,
}

impl fmt::Display for TuneReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.costs.iter().try_for_each(|costs| writeln!(f, "{costs}"))?;
        for class in &self.classes {
            writeln!(f, "{} at {}: {:.2} ms before", class.name, class.size, class.before_ms)?;
            for (name, ms) in &class.candidates {
                writeln!(
                    f,
                    "  {name:<24}{ms:>10.2} ms{}",
                    if class.chosen.as_ref() == Some(name) { "  chosen" } else { "" }
                )?;
            }
        }
        match &self.saved_to {
            Some(path) => write!(f, "saved to {}", path.display()),
            None => write!(f, "nothing was saved"),
        }
    }
}

/// A square product of one class, on whole numbers that every storage holds exactly.
struct Subject {
    x: Tensor,
    layer: Option<Linear>,
    /// The last row of the result.
    expected: Vec<f64>,
}

impl Subject {
    fn new(device: &Device, class: Class, size: usize) -> Result<Self> {
        let value = |row: usize, column: usize| ((row * 7 + column * 3 + row * column / 5) % 4) as f32;
        let values: Vec<_> = (0..size * size).map(|index| value(index / size, index % size)).collect();
        let storage = match class {
            Class::Float | Class::FloatLayer => Storage::Float,
            Class::Rgba8 => Storage::Rgba8,
            Class::Fixed16 => Storage::Fixed16,
            Class::Unorm8 => Storage::Unorm8,
        };
        let layer =
            (class == Class::FloatLayer).then(|| Linear::builder(device, [size; 2], &values).storage(storage).build());
        let b = |term, column| if layer.is_some() { value(column, term) } else { value(term, column) };
        let expected = (0..size)
            .map(|column| (0..size).map(|term| f64::from(value(size - 1, term) * b(term, column))).sum())
            .collect();
        Ok(Self { x: device.tensor_as([size; 2], &values, storage)?, layer: layer.transpose()?, expected })
    }

    /// The best time of `variant`, or of the present choice. `None` if it does not work here.
    fn time(&mut self, variant: Option<Variant>, runs: u32) -> Result<Option<Duration>> {
        let device = self.x.device().clone();
        let mut options = MatmulOptions::new();
        options.variant = variant;
        let mut best = Duration::MAX;
        for run in 0..runs {
            let start = Instant::now();
            let result = match &mut self.layer {
                Some(layer) => {
                    layer.variant = variant;
                    layer.apply(&self.x)
                }
                None => self.x.matmul_with(&self.x, &options),
            };
            let result = match result {
                Err(error)
                    if variant.is_some() && matches!(error.kind(), ErrorKind::Shader | ErrorKind::OutOfMemory) =>
                {
                    return Ok(None);
                }
                result => result?,
            };
            device.finish()?;
            best = best.min(start.elapsed());
            if run == 0 && variant.is_some() && !self.is_right(&result)? {
                return Ok(None);
            }
        }
        Ok(Some(best))
    }

    fn is_right(&self, result: &Tensor) -> Result<bool> {
        let bound = self.x.matmul_error_bound(&self.x, &MatmulOptions::new())?;
        let found = result.to_vec::<f32>()?;
        let mut last_row = found[found.len() - self.expected.len()..].iter().zip(&self.expected);
        Ok(last_row.all(|(&found, exact)| (f64::from(found) - exact).abs() <= bound.relative * exact + bound.absolute))
    }
}

impl Device {
    /// Measures the device's [`Costs`] and times the variants of matrix multiply, for about `time_limit` in all.
    /// Later products use the fastest, and models that are loaded later are planned for those costs.
    ///
    /// With the `tuning-cache` feature the choice is saved, by renderer, driver version and profile, and
    /// later devices start with it. No candidate is started that is not expected to end within the limit.
    ///
    /// # Errors
    /// If the cache cannot be written (the choice still holds for this device), or a product fails.
    pub fn tune(&self, time_limit: Duration) -> Result<TuneReport> {
        let Some(engine) = self.engine() else { return Ok(TuneReport::default()) };
        let caps = &engine.caps;
        let classes = match (caps.float_targets, Variant::feeds_uniforms(caps)) {
            (true, true) => &[Class::Float, Class::FloatLayer][..],
            (true, false) => &[Class::Float],
            (false, _) => &[Class::Rgba8, Class::Fixed16, Class::Unorm8],
        };
        let start = Instant::now();
        let mut report = TuneReport::default();
        if time_limit >= ENOUGH_FOR_COSTS {
            self.monitor().report(0.0)?;
            self.tuning().set_costs(*report.costs.insert(self.quietly(|| engine.measure_costs(self.monitor()))?));
        }
        for (index, &class) in classes.iter().enumerate() {
            self.monitor().report(index as f64 / classes.len() as f64)?;
            let share = time_limit.saturating_sub(start.elapsed()) / (classes.len() - index) as u32;
            if !share.is_zero() {
                report.classes.push(
                    self.monitor()
                        .part(0.0, 0.0, || self.tune_class(class, Variant::candidates(class, caps), share))?,
                );
            }
        }
        self.monitor().report(1.0)?;
        report.saved_to = self.tuning().save(self.info())?;
        Ok(report)
    }

    fn tune_class(&self, class: Class, candidates: Vec<Variant>, limit: Duration) -> Result<TunedClass> {
        let start = Instant::now();
        let affordable = limit / (RUNS * (candidates.len() as u32 + 2));
        let available = self.engine().map_or(0, |engine| engine.pool.available());
        let mut size = SMALLEST;
        let (mut subject, before) = loop {
            let mut subject = Subject::new(self, class, size)?;
            let time = subject.time(None, RUNS)?.unwrap_or_default();
            // The next size takes eight times as long, and with its scratch textures holds six matrices.
            if size == LARGEST
                || time >= LONG_ENOUGH
                || time * 8 > affordable
                || 6 * 16 * size * size > available
                || start.elapsed() > limit / 2
            {
                break (subject, time);
            }
            size *= 2;
        };

        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        let mut tuned = TunedClass {
            name: class.to_string(),
            size,
            before_ms: milliseconds(before),
            chosen: None,
            candidates: Vec::new(),
        };
        let (mut to_beat, mut longest) = (before.mul_f64(MARGIN), before * RUNS);
        for variant in candidates {
            let began = Instant::now();
            if start.elapsed() + longest > limit {
                break;
            }
            if let Some(time) = subject.time(Some(variant), RUNS)? {
                tuned.candidates.push((variant.to_string(), milliseconds(time)));
                if time < to_beat {
                    (to_beat, tuned.chosen) = (time, Some(variant.to_string()));
                    self.tuning().set(class, variant);
                    self.caches().get::<RecentPlans>().0.take();
                }
            }
            longest = longest.max(began.elapsed());
        }
        Ok(tuned)
    }
}
