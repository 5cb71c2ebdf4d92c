//! The arithmetic that a device really has.

use std::fmt;

use crate::names::spelled;

/// The share of a half that truncating it takes off, on average.
pub(crate) const HALF_TRUNCATION: f64 = 0.72 / 2048.0;

/// How a device rounds the result of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// To the nearest number, as IEEE 754 does by default.
    Nearest,
    /// Any other way, which in practice is towards zero. Errors are twice as large, and add up.
    Truncate,
}

spelled!(Rounding, "rounding", { Nearest => "nearest", Truncate => "truncate" });

/// A device's arithmetic, as measured by drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Precision {
    /// Significant bits, the leading one included: 24 for a single and 11 for a half.
    pub mantissa_bits: u32,
    /// How results are rounded.
    pub rounding: Rounding,
    /// The largest finite power of two is 2 to this power.
    pub max_exponent: i32,
    /// The smallest power of two that is not flushed to zero is 2 to this power.
    pub min_exponent: i32,
    /// Whether the chip's own arithmetic keeps subnormal numbers.
    pub subnormals: bool,
}

impl Precision {
    pub(crate) const SINGLE: Self = Self {
        mantissa_bits: 24,
        rounding: Rounding::Nearest,
        max_exponent: 127,
        min_exponent: -149,
        subnormals: true,
    };

    /// Whether this has the bits and the range of an IEEE 754 single.
    pub fn is_single(&self) -> bool {
        self.mantissa_bits >= 24 && self.max_exponent >= 127 && self.min_exponent <= -126
    }

    /// Whether this has at least the bits and range of a half, which every codec needs.
    pub(crate) fn holds_half(&self) -> bool {
        self.mantissa_bits >= 11 && self.max_exponent >= 15 && self.min_exponent <= -14
    }

    /// The largest relative error of one operation in glesium's shaders on this device.
    ///
    /// A device between half and single precision runs the half-precision shaders, and counts as half.
    pub fn unit_roundoff(&self) -> f64 {
        let nearest = 0.5f64.powi(if self.is_single() { 24 } else { 11 });
        if self.rounding == Rounding::Nearest { nearest } else { 2.0 * nearest }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} mantissa bits, {}, 2^{} to 2^{}, subnormals {}",
            self.mantissa_bits,
            if self.rounding == Rounding::Nearest { "rounding to nearest" } else { "truncating" },
            self.min_exponent,
            self.max_exponent,
            if self.subnormals { "kept" } else { "flushed" },
        )
    }
}
