//! How far a product can be from the exact one. `docs/matmul.md` gives the derivation.

use super::blocking::longest_sum;
use crate::caps::{Caps, Precision};
use crate::format::Coding;

/// A worst-case bound on the error of a product, which holds while no result overflows.
///
/// For each element, with `S = |alpha| · Σ|a|·|b| + |beta · c|` over its terms,
/// `|computed − exact| ≤ relative · S + absolute`. "Exact" means the product of the values before they
/// were rounded to fixed point, if they lay in its range. Typical errors are far smaller.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ErrorBound {
    /// The share of `S` that rounding can add.
    pub relative: f64,
    /// What fixed-point storage and underflow can add.
    pub absolute: f64,
    /// One number that bounds the error of every element, from the largest values of the operands.
    /// It is infinite if one of them is not finite.
    pub max_error: f64,
}

/// The size of an operand's values, and how far they are from what the user gave.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OperandError {
    magnitude: f64,
    error: f64,
}

impl OperandError {
    pub fn new(coding: Coding, magnitude: f64, precision: &Precision) -> Self {
        // Decoding fixed point errs by a share of the range, and not of the value.
        let decoding =
            coding.range.magnitude() * precision.unit_roundoff() * if precision.is_single() { 8.0 } else { 1.0 };
        let error = coding.step() / 2.0 + decoding + f64::from(f32::MIN_POSITIVE);
        Self { magnitude: magnitude + error, error }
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

/// The bound for sums of `k` terms. `caps` is `None` on the CPU. `output` is `Some` for fixed point,
/// with a zero range if that comes from the results.
pub(crate) fn error_bound(
    caps: Option<&Caps>,
    k: usize,
    alpha: f32,
    operands: [OperandError; 2],
    addend: Option<(f32, OperandError)>,
    output: Option<Coding>,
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
    output: Option<Coding>,
) -> ErrorBound {
    let precision = caps.map_or(Precision::SINGLE, |caps| caps.precision);
    let unit = precision.unit_roundoff();
    let relative = (roundings * unit.ln_1p()).exp_m1();
    let terms = f64::from(alpha.abs()) * k as f64;
    let (addend_size, addend_error) =
        addend.map_or((0.0, 0.0), |(beta, c)| (f64::from(beta.abs()) * c.magnitude, f64::from(beta.abs()) * c.error));
    let largest = terms * a.magnitude * b.magnitude + addend_size;
    let underflow = (terms + 1.0) * 8.0 * f64::from(f32::MIN_POSITIVE);
    let stored = terms * (a.error * b.magnitude + b.error * a.magnitude) + addend_error;
    // A GPU may take a subnormal factor for zero, however large what it scales.
    let lost = |factor: f32, size: f64| if caps.is_some() && factor.is_subnormal() { size } else { 0.0 };
    let flushed = lost(alpha, largest - addend_size) + addend.map_or(0.0, |(beta, _)| lost(beta, addend_size));
    let mut absolute = stored * (1.0 + relative) + underflow + flushed;
    // A sum can overflow before a small alpha brings it back.
    if alpha.abs() < 1.0 && k as f64 * a.magnitude * b.magnitude > f32::MAX.into() {
        absolute = f64::INFINITY;
    }
    if let Some(coding) = output {
        let reach = largest * (1.0 + relative) + absolute;
        let (half_step, magnitude) = match coding.step() {
            0.0 => (reach / coding.cell.last_code(), reach),
            step => (step / 2.0, coding.range.magnitude()),
        };
        absolute += half_step + 8.0 * unit * magnitude;
    }
    let or_infinite = |value: f64| if value.is_nan() { f64::INFINITY } else { value };
    ErrorBound { relative, absolute: or_infinite(absolute), max_error: or_infinite(relative * largest + absolute) }
}
