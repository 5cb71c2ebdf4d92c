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
    /// `F32` for real values, of 8 bits too; `I32` for integers, and `U8` for bools.
    pub element_type: ElementType,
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

impl fmt::Display for ModelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:<19}{:<20}{:>9}{:>14}{:>14}{:>7}{:>12}",
            "operator", "result", "ms", "weight bytes", "result bytes", "draws", "fetches"
        )?;
        for ModelLayer { operator, shape, milliseconds, weight_bytes, output_bytes, draws, fetches, .. } in &self.layers
        {
            let shape = format!("{shape:?}");
            writeln!(
                f,
                "{operator:<19}{shape:<20}{milliseconds:>9.3}{weight_bytes:>14}{output_bytes:>14}{draws:>7}{fetches:>12}"
            )?;
        }
        let draws: usize = self.layers.iter().map(|layer| layer.draws).sum();
        write!(f, "{:.3} ms and {draws} draws in all; the model holds {} bytes", self.milliseconds, self.bytes)
    }
}
