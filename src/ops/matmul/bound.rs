//! How far a product can be from the exact one. `docs/matmul.md` gives the derivation.

use super::blocking::longest_sum;
use crate::caps::{Caps, Precision};
use crate::format::{Cell, Coding, HALF_RANGE, ValueRange};

/// A worst-case bound on the error of a product, which holds while no result overflows.
///
/// For each element, with `S = |alpha| · Σ|a|·|b| + |beta · c|` over its terms,
/// `|computed − exact| ≤ relative · S + absolute`. "Exact" means the product of the values before they
/// were rounded to 16 bits or fewer, if they lay in its range. Typical errors are far smaller.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ErrorBound {
    /// The share of `S` that rounding can add.
    pub relative: f64,
    /// What fixed point, scaled halves and underflow can add.
    pub absolute: f64,
    /// One number that bounds the error of every element, from the largest values of the operands.
    /// It is infinite if one of them is not finite.
    pub max_error: f64,
}

/// The size of an operand's values, and how far they are from what the user gave.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OperandError {
    pub magnitude: f64,
    error: f64,
    /// The share of each value that rounding to a half adds.
    relative: f64,
    /// The scale of its halves, if it is or may become those.
    scale: Option<f64>,
}

/// The unit roundoff of a half, and its least normal value. A chip may flush what is below that.
const HALF_ROUNDING: f64 = 1.0 / 2048.0;
const LEAST_HALF: f64 = *HALF_RANGE.start() as f64;

/// Decoding fixed point errs by this share of the range's magnitude, and not of the value.
fn decoding(precision: &Precision) -> f64 {
    precision.unit_roundoff() * if precision.is_single() { 8.0 } else { 1.0 }
}

impl OperandError {
    pub fn new(coding: Coding, magnitude: f64, precision: &Precision) -> Self {
        let error = coding.step() / 2.0 + coding.range.magnitude() * decoding(precision) + f64::from(f32::MIN_POSITIVE);
        let stored = Self { magnitude, error: 0.0, relative: 0.0, scale: None }.off_by(error);
        if coding.cell == Cell::Half { stored.as_halves(f64::from(coding.exponent()).exp2()) } else { stored }
    }

    fn off_by(self, error: f64) -> Self {
        Self { magnitude: self.magnitude + error, error: self.error + error, ..self }
    }

    fn as_halves(self, scale: f64) -> Self {
        let magnitude = self.magnitude * (1.0 + HALF_ROUNDING);
        Self { magnitude, relative: HALF_ROUNDING, scale: Some(scale), ..self }.off_by(LEAST_HALF * scale)
    }

    /// The same for floats that a product may round to 16 bits. No row's range reaches past twice the magnitude.
    pub fn narrowed(self, caps: &Caps) -> Self {
        let as_fixed = self.off_by(self.magnitude * (LEAST_HALF / 2.0 + 2.0 * decoding(&caps.precision)));
        if caps.half_targets { as_fixed.as_halves(self.magnitude * LEAST_HALF) } else { as_fixed }
    }
}

/// Roundings between an operand and the result, on the longest path through any variant.
pub(crate) fn roundings(k: usize, caps: Option<&Caps>) -> f64 {
    let levels = f64::from(k.next_power_of_two().ilog2());
    let running = match caps {
        // A step adds four terms. Terms below 2^-14 of the largest may be lost, at an eighth of a rounding each.
        Some(caps) if caps.half() => 3.0 + k.min(longest_sum(caps)) as f64 * (0.25 + 0.125),
        Some(caps) => k.min(longest_sum(caps)) as f64,
        // `matrixmultiply` sums runs of 256 terms, and then the runs.
        None => (k.min(256) + k / 256) as f64,
    };
    // A fold of four adds at most three roundings; decoding, alpha, gain and beta the last twelve.
    running + 2.0 * levels + 12.0
}

/// The bound for sums of `k` terms. `caps` is `None` on the CPU. `output` is `Some` for fixed point
/// and halves, with a zero range if that comes from the results.
pub(crate) fn error_bound(
    caps: Option<&Caps>,
    k: usize,
    alpha: f32,
    operands: [OperandError; 2],
    addend: Option<(f32, OperandError)>,
    output: Option<(Cell, ValueRange)>,
) -> ErrorBound {
    bound_after(roundings(k, caps), caps, k, alpha, operands, addend, output)
}

/// As [`error_bound`], for sums that take this many `roundings`.
pub(crate) fn bound_after(
    roundings: f64,
    caps: Option<&Caps>,
    k: usize,
    alpha: f32,
    [a, b]: [OperandError; 2],
    addend: Option<(f32, OperandError)>,
    output: Option<(Cell, ValueRange)>,
) -> ErrorBound {
    let precision = caps.map_or(Precision::SINGLE, |caps| caps.precision);
    let unit = precision.unit_roundoff();
    // Sums of halves may be written as halves too, by a chip that truncates.
    let sums_in_halves = a.scale.zip(b.scale).filter(|_| caps.is_some_and(|caps| !caps.float_targets));
    let to_halves = [
        a.relative,
        b.relative,
        addend.map_or(0.0, |(_, c)| c.relative),
        sums_in_halves.map_or(0.0, |_| 2.0 * HALF_ROUNDING),
        output.filter(|(cell, _)| *cell == Cell::Half).map_or(0.0, |_| HALF_ROUNDING),
    ];
    let relative = (roundings * unit.ln_1p() + to_halves.iter().sum::<f64>()).exp_m1();
    let terms = f64::from(alpha.abs()) * k as f64;
    let (addend_size, addend_error) =
        addend.map_or((0.0, 0.0), |(beta, c)| (f64::from(beta.abs()) * c.magnitude, f64::from(beta.abs()) * c.error));
    let largest = terms * a.magnitude * b.magnitude + addend_size;
    let underflow = (terms + 1.0) * 8.0 * f64::from(f32::MIN_POSITIVE);
    let stored = terms * (a.error * b.magnitude + b.error * a.magnitude) + addend_error;
    // A GPU may take a subnormal factor for zero, however large what it scales.
    let lost = |factor: f32, size: f64| if caps.is_some() && factor.is_subnormal() { size } else { 0.0 };
    let flushed = lost(alpha, largest - addend_size) + addend.map_or(0.0, |(beta, _)| lost(beta, addend_size));
    let mut absolute =
        stored * (1.0 + relative) + underflow + flushed + sums_in_halves.map_or(0.0, |(a, b)| 8.0 * terms * a * b);
    // A sum can overflow before a small alpha brings it back.
    if alpha.abs() < 1.0 && k as f64 * a.magnitude * b.magnitude > f32::MAX.into() {
        absolute = f64::INFINITY;
    }
    if let Some((cell, range)) = output {
        let (reach, coding) = (largest * (1.0 + relative) + absolute, Coding::spanning(cell, range));
        let magnitude = if range.min() < range.max() { range.magnitude() } else { reach };
        absolute += match coding.step() {
            _ if cell == Cell::Half => LEAST_HALF * (magnitude / 32_000.0).max(f32::MIN_POSITIVE.into()),
            0.0 => reach / cell.last_code() + 8.0 * unit * magnitude,
            step => step / 2.0 + 8.0 * unit * magnitude,
        };
    }
    let or_infinite = |value: f64| if value.is_nan() { f64::INFINITY } else { value };
    ErrorBound { relative, absolute: or_infinite(absolute), max_error: or_infinite(relative * largest + absolute) }
}
