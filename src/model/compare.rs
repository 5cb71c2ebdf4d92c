//! How far a device's results lie from the CPU device's, and where in the model that begins.

use std::fmt;
use std::hash::{DefaultHasher, Hasher};

use super::{Model, ModelBuilder};
use crate::{Device, ElementType, Error, Result, Tensor};

/// Of the largest value for floats, and of the elements for integers.
const MOST_SHARE: f64 = 2e-2;
const MOST_STEPS: f64 = 3.0;
/// Layers are looked at in groups of about so many elements, so that a small GPU has room for their results.
const ELEMENTS_AT_ONCE: usize = 1 << 22;

/// How far one tensor lies from the CPU device's.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ModelDistance {
    /// The tensor's name in the file.
    pub name: String,
    /// The operator that gives it.
    pub operator: String,
    /// For floats, the largest difference over the largest value; for 8 bits, the mean difference in steps; and for integers and
    /// bools, the share that differ. It is infinite if only one device has NaN or an infinity somewhere.
    pub error: f64,
    /// The error past which a tensor [drifts](Self::drifts): 3 steps, or else 0.02.
    pub limit: f64,
    /// The CPU device's value where the two differ most.
    pub expected: f64,
    /// This device's value there.
    pub found: f64,
}

impl ModelDistance {
    /// Whether the error is past the limit.
    pub fn drifts(&self) -> bool {
        self.error > self.limit
    }

    fn between(name: &str, operator: &str, found: &Tensor, expected: &Tensor) -> Result<Self> {
        let (step, is_float) = (
            expected.range().map(|range| f64::from(range.max() - range.min()) / 255.0),
            expected.element_type() == ElementType::F32,
        );
        let (found, expected) = (widened(found)?, widened(expected)?);
        let (mut worst, mut sum, mut differing, mut largest) = ((0.0, 0), 0.0, 0, 0f64);
        for (at, (&found, &expected)) in found.iter().zip(&expected).enumerate() {
            let difference = match (found - expected).abs() {
                _ if found == expected || found.is_nan() && expected.is_nan() => 0.0,
                difference if difference.is_nan() => f64::INFINITY,
                difference => difference,
            };
            worst = if difference > worst.0 { (difference, at) } else { worst };
            (sum, differing) = (sum + difference, differing + usize::from(difference > 0.0));
            largest = if expected.is_finite() { largest.max(expected.abs()) } else { largest };
        }
        let (error, limit) = match step {
            Some(step) => (sum / step / expected.len() as f64, MOST_STEPS),
            None if is_float => (worst.0 / largest.max(f32::MIN_POSITIVE.into()), MOST_SHARE),
            None => (differing as f64 / expected.len().max(1) as f64, MOST_SHARE),
        };
        let [found, expected] = [found, expected].map(|values| values.get(worst.1).copied().unwrap_or_default());
        Ok(Self { name: name.to_owned(), operator: operator.to_owned(), error, limit, expected, found })
    }
}

fn widened(tensor: &Tensor) -> Result<Vec<f64>> {
    Ok(match tensor.element_type() {
        ElementType::F32 => tensor.to_vec::<f32>()?.into_iter().map(f64::from).collect(),
        ElementType::U8 => tensor.to_vec::<u8>()?.into_iter().map(f64::from).collect(),
        _ => tensor.to_vec::<i32>()?.into_iter().map(f64::from).collect(),
    })
}

impl fmt::Display for ModelDistance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, operator, error, expected, found, .. } = self;
        write!(f, "{name:?} of {operator} is off by ")?;
        if self.limit == MOST_STEPS { write!(f, "{error:.2} steps on average") } else { write!(f, "{error:.1e}") }?;
        if *error > 0.0 { write!(f, "; at worst it has {} for {}", *found as f32, *expected as f32) } else { Ok(()) }
    }
}

/// The result of [`Model::compare`]. Its text has a line for each output.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ModelComparison {
    /// One for each output.
    pub outputs: Vec<ModelDistance>,
    /// The first layer whose result drifts, if any does.
    pub first_drift: Option<ModelDistance>,
    /// For each input, how many of its values [saturate](super::ModelTensor::saturated).
    pub saturated: Vec<usize>,
}

impl fmt::Display for ModelComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, count) in self.saturated.iter().enumerate().filter(|(_, count)| **count > 0) {
            writeln!(f, "input {index} has {count} values that saturate")?;
        }
        for output in &self.outputs {
            writeln!(f, "output {output}{}", if output.drifts() { ", which is too far" } else { "" })?;
        }
        match &self.first_drift {
            Some(layer) => write!(f, "the first layer that drifts from the CPU device: {layer}"),
            None => f.write_str("no layer drifts from the CPU device"),
        }
    }
}

/// Tells one file from another within a process.
pub(super) fn fingerprint(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

impl Model {
    /// Runs on this device and on the CPU device, and gives each output's distance and the first layer that drifts.
    ///
    /// Half arithmetic can put an ill-conditioned model far off, so try yours with real inputs. `file` has the bytes that the model
    /// was loaded from, which it does not keep. Both runs start from the model's state, and leave that as it is. To find the
    /// layer, parts of the model are loaded again with every result stored, which takes some times as long as loading did.
    ///
    /// ```
    /// use glesium::{Device, Model};
    /// let (gpu, file) = (Device::new()?, Model::read("tests/model/fixtures/dense.tflite")?);
    /// let comparison = Model::from_bytes(&gpu, &file)?.compare(&file, &[&gpu.tensor([3], &[0.1, 0.2, 0.3])?])?;
    /// assert!(comparison.outputs[0].error < 2e-2 && comparison.first_drift.is_none());
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `file` is another, and as for [`from_bytes`](Self::from_bytes) and [`run_all`](Self::run_all).
    pub fn compare(&self, file: &[u8], inputs: &[&Tensor]) -> Result<ModelComparison> {
        if fingerprint(file) != self.fingerprint {
            return Err(Error::invalid("these bytes are not the model's; give those that it was loaded from"));
        }
        let (cpu, inputs) = (Device::cpu(), self.checked(inputs)?);
        let saturated = |(given, input): (&Tensor, &super::ModelTensor)| {
            input.range.map_or(Ok(0), |_| Ok(input.saturated(&given.to_vec()?)))
        };
        let saturated = inputs.iter().zip(self.inputs()).map(saturated).collect::<Result<_>>()?;
        let run_on = |device: &Device, probes: &[usize]| {
            let options = ModelBuilder { probes: probes.to_vec(), raw_outputs: false, ..self.options.clone() };
            self.run_twin(&options.load_bytes(device, file)?, &inputs)
        };

        let [found, _] = self.execute(inputs.clone(), None)?;
        let distance = |((output, found), expected): ((&super::ModelTensor, Tensor), Tensor)| {
            let layer = self.summary.layers.iter().rfind(|layer| layer.name == output.name);
            let found = if output.is_raw() && output.is_signed() { output.taking_bytes(&found)? } else { found };
            ModelDistance::between(&output.name, layer.map_or("the model", |layer| &layer.operator), &found, &expected)
        };
        let outputs = self.outputs().iter().zip(found).zip(run_on(&cpu, &[])?).map(distance).collect::<Result<_>>()?;

        let mut layers = self
            .summary
            .layers
            .iter()
            .zip(&self.results)
            .filter_map(|(layer, result)| Some((layer, (*result)?)))
            .peekable();
        let mut first_drift = None;
        while first_drift.is_none() && layers.peek().is_some() {
            let (mut group, mut probes, mut elements) = (Vec::new(), Vec::new(), 0);
            while let Some((layer, result)) = layers.next_if(|_| elements < ELEMENTS_AT_ONCE) {
                elements += layer.shape.iter().product::<usize>();
                group.push(layer);
                probes.push(result);
            }
            for ((layer, found), expected) in
                group.iter().zip(run_on(self.device(), &probes)?).zip(run_on(&cpu, &probes)?)
            {
                if first_drift.is_none() {
                    first_drift = Some(ModelDistance::between(&layer.name, &layer.operator, &found, &expected)?)
                        .filter(ModelDistance::drifts);
                }
            }
        }
        Ok(ModelComparison { outputs, first_drift, saturated })
    }

    /// Runs `twin`, which comes from the same file, from this model's state.
    fn run_twin(&self, twin: &Self, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
        for ((name, _), value) in self.first_state.iter().zip(self.state.borrow().iter()) {
            if let Some(index) = twin.first_state.iter().position(|(other, _)| other == name) {
                twin.state.borrow_mut()[index] = value.copied_to(twin.device())?;
            }
        }
        let inputs = inputs.iter().map(|input| input.copied_to(twin.device())).collect::<Result<_>>()?;
        twin.execute(inputs, None).map(|[outputs, _]| outputs)
    }
}
