//! What a model tells of itself.

use std::fmt;

use crate::{ElementType, ValueRange};

/// An input or output of a [`Model`](super::Model).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ModelTensor {
    /// Its name in the file.
    pub name: String,
    /// The length of each axis. An image is batch × height × width × channels.
    pub shape: Vec<usize>,
    /// For an 8-bit tensor, the real values of its first and last code.
    pub range: Option<ValueRange>,
    /// `F32` for real values, of 8 bits too; `I32` for integers; and `U8` for bools and for [raw outputs](super::ModelBuilder::raw_outputs).
    pub element_type: ElementType,
    /// Its type as LiteRT spells it: `float32`, `int8`, `uint8`, `int32`, `int64` or `bool`.
    pub file_type: String,
    /// For an 8-bit tensor, the real value of one step.
    pub scale: Option<f32>,
    /// For an 8-bit tensor, the int8 or uint8 that stands for zero.
    pub zero_point: Option<i32>,
    /// The axes whose length is not fixed. An input takes those from [`input_shape`](super::ModelBuilder::input_shape).
    pub open_axes: Vec<usize>,
    /// What the metadata says that it holds, if anything.
    pub description: String,
    /// From the metadata: how pixels become its real values.
    pub normalization: Option<Normalization>,
    /// From the metadata: the name of each class.
    pub labels: Vec<String>,
}

/// A model wants `(pixel - mean) / deviation`, for pixels from 0 to 255. Each list has one number, or one for each channel.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Normalization {
    /// What is taken off.
    pub mean: Vec<f32>,
    /// What the rest is divided by.
    pub deviation: Vec<f32>,
}

/// The result of [`ModelBuilder::inspect`](super::ModelBuilder::inspect). Its text is for people.
///
/// Past an operator that is missing, the figures rest on the shapes in the file, and may leave layers out.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ModelSummary {
    /// What it takes.
    pub inputs: Vec<ModelTensor>,
    /// What it gives.
    pub outputs: Vec<ModelTensor>,
    /// The inputs, and the operators that are left after folding constants. They have no times, weights or draws.
    pub layers: Vec<ModelLayer>,
    /// Those of one run.
    pub multiply_adds: u64,
    /// What its weights and constants take in the file. A device may need more, above all for weights of 16 bits.
    pub weight_bytes: usize,
    /// The most that the results of its layers take at one time, with no padding.
    pub activation_bytes: usize,
    /// What it keeps from one run to the next.
    pub state_bytes: usize,
    /// Every operator, type and option that keeps it from running.
    pub missing: Vec<String>,
}

/// One layer of a [`ModelReport`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ModelLayer {
    /// The operator as LiteRT spells it, or `INPUT` for taking in an input.
    pub operator: String,
    /// The name of its result in the file.
    pub name: String,
    /// The shape of its result.
    pub shape: Vec<usize>,
    /// How long it took, with waiting for the device. That of a layer that was fused into the one before counts there.
    pub milliseconds: f64,
    /// The memory of its weights and constants.
    pub weight_bytes: usize,
    /// The memory of its result, which later layers reuse.
    pub output_bytes: usize,
    /// Its draw calls, with any that copy its arguments. It is 0 on the CPU device, and for a layer that was fused.
    pub draws: usize,
    /// The texels that those fetch.
    pub fetches: u64,
    /// Whether it runs on the host, which waits for the device and reads its inputs back.
    pub on_host: bool,
}

/// The result of [`Model::measure`](super::Model::measure). Its text is a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ModelReport {
    /// Every layer, in the order run.
    pub layers: Vec<ModelLayer>,
    /// The sum of their times. A plain run does not wait between layers, and can be faster.
    pub milliseconds: f64,
    /// The model's [`size_in_bytes`](super::Model::size_in_bytes).
    pub bytes: usize,
}

impl ModelTensor {
    fn describe(&self, role: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LABELS_SHOWN: usize = 4;
        write!(f, "{role:<15}{:?}: {} {:?}", self.name, self.file_type, self.shape)?;
        if !self.open_axes.is_empty() {
            write!(f, ", open axes {:?}", self.open_axes)?;
        }
        if let Some(((scale, zero), range)) = self.scale.zip(self.zero_point).zip(self.range) {
            write!(f, ", scale {scale}, zero point {zero}, so from {} to {}", range.min(), range.max())?;
        }
        if !self.description.is_empty() {
            write!(f, "\n{:17}{}", "", self.description)?;
        }
        if let Some(Normalization { mean, deviation }) = &self.normalization {
            write!(f, "\n{:17}normalisation: mean {mean:?}, deviation {deviation:?}", "")?;
        }
        if !self.labels.is_empty() {
            let (count, shown) = (self.labels.len(), self.labels.len().min(LABELS_SHOWN));
            write!(
                f,
                "\n{:17}{count} labels: {}{}",
                "",
                self.labels[..shown].join(", "),
                if count > shown { ", ..." } else { "" }
            )?;
        }
        writeln!(f)
    }
}

impl fmt::Display for ModelSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inputs.iter().try_for_each(|input| input.describe("input", f))?;
        self.outputs.iter().try_for_each(|output| output.describe("output", f))?;
        let mut counts = std::collections::BTreeMap::<_, usize>::new();
        for layer in self.layers.iter().skip(self.inputs.len()) {
            *counts.entry((&layer.operator, if layer.on_host { " on the host" } else { "" })).or_default() += 1;
        }
        let counts = Vec::from_iter(counts.into_iter().map(|((name, place), count)| format!("{count} {name}{place}")));
        let Self { multiply_adds, weight_bytes, activation_bytes, state_bytes, .. } = self;
        writeln!(f, "operators      {}\nmultiply-adds  {multiply_adds}", counts.join(", "))?;
        writeln!(
            f,
            "memory         {weight_bytes} bytes of weights, {activation_bytes} of results at a time, {state_bytes} of state"
        )?;
        write!(
            f,
            "missing        {}",
            if self.missing.is_empty() { "nothing".to_owned() } else { self.missing.join(", ") }
        )
    }
}

impl fmt::Display for ModelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.layers.iter().map(|layer| layer.operator.len() + 2).fold(19, usize::max);
        writeln!(
            f,
            "{:<width$}{:<20}{:>9}{:>14}{:>14}{:>7}{:>12}",
            "operator", "result", "ms", "weight bytes", "result bytes", "draws", "fetches"
        )?;
        for layer @ ModelLayer { operator, milliseconds, weight_bytes, output_bytes, draws, fetches, .. } in
            &self.layers
        {
            let (shape, place) = (format!("{:?}", layer.shape), if layer.on_host { "  on the host" } else { "" });
            write!(f, "{operator:<width$}{shape:<20}{milliseconds:>9.3}{weight_bytes:>14}{output_bytes:>14}")?;
            writeln!(f, "{draws:>7}{fetches:>12}{place}")?;
        }
        let draws: usize = self.layers.iter().map(|layer| layer.draws).sum();
        write!(f, "{:.3} ms and {draws} draws in all; the model holds {} bytes", self.milliseconds, self.bytes)
    }
}
