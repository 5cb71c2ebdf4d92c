//! The storages that users choose between.

use super::{Cell, ValueRange};
use crate::names::spelled;

/// How a tensor's elements lie in its textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// Four singles in each texel. Needs float render targets, or the integer ones of OpenGL ES 3.0.
    Float,
    /// The four bytes of one value in each RGBA8 texel. Every device has it; `i32` and `u32` always use it.
    Rgba8,
    /// Two 16-bit steps of a [`ValueRange`] in each RGBA8 texel.
    Fixed16,
    /// Four 8-bit steps of a [`ValueRange`] in each RGBA8 texel. `u8` always uses it.
    Unorm8,
    /// Four IEEE 754 halves in each RGBA16F texel, times one power of two, which is chosen for the largest value.
    /// Needs half-float render targets.
    Half,
}

spelled!(Storage, "storage", {
    Float => "float",
    Rgba8 => "rgba8",
    Fixed16 => "fixed16",
    Unorm8 => "unorm8",
    Half => "half",
});

impl Storage {
    /// This fixed-point storage with a given range, in place of one taken from the data.
    /// `Half` takes its scale from the range, and values far beyond that become infinite.
    pub fn with_range(self, range: ValueRange) -> Format {
        Format { storage: self, range: Some(range) }
    }

    pub(crate) fn is_fixed(self) -> bool {
        Cell::of(self).is_fixed()
    }

    pub(crate) fn is_scaled(self) -> bool {
        Cell::of(self).is_scaled()
    }
}

/// A [`Storage`], and for fixed point or `Half` optionally its range.
///
/// Make one with [`Storage::with_range`], or pass a plain `Storage` to take the range from the data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub(crate) storage: Storage,
    pub(crate) range: Option<ValueRange>,
}

impl From<Storage> for Format {
    fn from(storage: Storage) -> Self {
        Self { storage, range: None }
    }
}
