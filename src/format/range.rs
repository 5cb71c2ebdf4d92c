//! Ranges of values.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::{Error, ErrorKind, Result};

/// The magnitudes that fp16 holds with all its bits.
pub(crate) const HALF_RANGE: RangeInclusive<f32> = 1.0 / 16_384.0..=65_504.0;

/// Refuses an operand, from `ends[0]` to `ends[1]`, that half arithmetic would make infinite or all zero.
pub(crate) fn check_half_range(operand: &dyn Display, ends: [f32; 2]) -> Result<()> {
    let (smallest, largest) = HALF_RANGE.into_inner();
    let vanishes = ends.iter().all(|end| end.abs() < smallest);
    let lost = |end: &f32| (end.is_finite() && end.abs() > largest) || (vanishes && *end != 0.0);
    let Some(value) = ends.into_iter().find(lost) else { return Ok(()) };
    let message = format!(
        "{operand} holds {value}, and half-precision floats reach only from {smallest:.1e} to {largest}; \
         scale the values, or compute with full accuracy"
    );
    Err(Error::new(ErrorKind::InsufficientPrecision, message))
}

/// The values that fixed-point storage spans, in equal steps. Values outside it saturate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ValueRange {
    min: f32,
    max: f32,
}

impl ValueRange {
    /// Plain Q8.8 for [`Storage::Fixed16`](crate::Storage::Fixed16): from -128 in steps of 1/256.
    pub const Q8_8: Self = Self { min: -128.0, max: 128.0 - 1.0 / 256.0 };

    pub(crate) const BYTES: Self = Self::from_zero(255.0);
    pub(crate) const ZERO: Self = Self::from_zero(0.0);

    /// The range from `min` to `max`, both included.
    ///
    /// # Errors
    /// If either is not finite, or `min` is above `max`.
    pub fn new(min: f32, max: f32) -> Result<Self> {
        if min.is_finite() && max.is_finite() && min <= max {
            Ok(Self { min, max })
        } else {
            Err(Error::invalid(format!("{min} to {max} is no range; give two finite numbers, the smaller first")))
        }
    }

    pub(crate) const fn around_zero(magnitude: f32) -> Self {
        Self { min: -magnitude, max: magnitude }
    }

    pub(crate) const fn from_zero(max: f32) -> Self {
        Self { min: 0.0, max }
    }

    /// The smallest value.
    pub fn min(&self) -> f32 {
        self.min
    }

    /// The largest value.
    pub fn max(&self) -> f32 {
        self.max
    }

    pub(crate) fn magnitude(&self) -> f64 {
        f64::from(self.min.abs().max(self.max.abs()))
    }
}

/// The ends of some data. If it holds NaN, so does at least one of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub min: f32,
    pub max: f32,
}

impl Extent {
    pub fn of(values: &[f32]) -> Self {
        // Integer keys keep the order and let the loop vectorise.
        let key = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
        let keys = bytemuck::cast_slice::<f32, i32>(values).iter().map(|&bits| key(bits));
        let (min, max) = keys.fold((i32::MAX, i32::MIN), |(min, max), key| (min.min(key), max.max(key)));
        let value = |end: i32| if values.is_empty() { 0.0 } else { bytemuck::cast(key(end)) };
        Self { min: value(min), max: value(max) }
    }

    /// The largest absolute value, or infinity if any value is not finite.
    pub fn magnitude(&self) -> f64 {
        ValueRange::new(self.min, self.max).map_or(f64::INFINITY, |range| range.magnitude())
    }

    /// The range of the finite ones among `values`, widened to hold zero.
    pub fn finite_range(values: &[f32]) -> ValueRange {
        ValueRange::around_zero(
            values.iter().map(|value| value.abs()).filter(|size| size.is_finite()).fold(0.0, f32::max),
        )
    }

    /// The range in which to store this data as fixed point.
    pub fn fixed_range(&self, given: Option<ValueRange>) -> Result<ValueRange> {
        let refuse = |message| Error::new(ErrorKind::NotFinite, message);
        if self.min.is_nan() || self.max.is_nan() {
            return Err(refuse("fixed point cannot hold NaN; replace it, or use float or rgba8 storage"));
        }
        given.or_else(|| ValueRange::new(self.min, self.max).ok()).ok_or_else(|| {
            refuse("the data holds an infinity, so it gives no fixed-point range; give a range, or use float or rgba8 storage")
        })
    }
}
