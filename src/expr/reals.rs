//! What is known of a float's values, and what each operation does to that.

use super::evaluate::Math;
use super::ir::Binary;
use super::range::Range;

/// What a quotient, and a built-in function, may be off by in the coarsest arithmetic.
const QUOTIENT_ERROR: f64 = 1.0 / 512.0;
const FUNCTION_ERROR: f64 = 1.0 / 64.0;
/// Half the distance between numbers of 11 bits just under 1. A change below it is lost in a rounding.
pub(super) const ROUNDING: f64 = 1.0 / 4096.0;

/// The values from `lo` to `hi`. Its ends have 11 bits, so no rounding in any arithmetic passes them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reals {
    pub lo: f64,
    pub hi: f64,
    /// Anything nearer to zero is zero, or no more than the error of the operation that made it.
    pub least: f64,
    /// A power of two that divides every value, or else zero.
    pub grain: f64,
    pub nan: bool,
}

/// The power of two at or below `size`.
pub(super) fn binade(size: f64) -> f64 {
    f64::from_bits(size.to_bits() & 0x7FF << 52)
}

/// The number of 11 bits at or above `value`.
fn rounded_up(value: f64) -> f64 {
    let unit = binade(value) / 1024.0;
    if unit.is_normal() { (value / unit).ceil() * unit } else { value }
}

impl Reals {
    pub const ANY: Self = Self { lo: f64::NEG_INFINITY, hi: f64::INFINITY, least: 0.0, grain: 0.0, nan: true };

    /// Holds `ends`, and whatever lies within `error` of them.
    fn around(ends: &[f64], error: f64, least: f64, grain: f64) -> Self {
        if ends.iter().any(|end| end.is_nan() || end.abs() * (1.0 + error) > f32::MAX.into()) {
            return Self::ANY;
        }
        let furthest = |sign: f64| {
            let end = ends.iter().map(|end| sign * end + end.abs() * error).fold(f64::NEG_INFINITY, f64::max);
            // What a single does not hold becomes zero.
            sign * if end.abs() < f32::MIN_POSITIVE.into() { end.max(0.0) } else { rounded_up(end) }
        };
        let all = Self { lo: furthest(-1.0), hi: furthest(1.0), least, grain, nan: false };
        Self { least: (-rounded_up(least.min(f64::MAX) * (error - 1.0))).max(all.nearest()).max(grain), ..all }
    }

    pub fn exactly(value: f32) -> Self {
        let number = f64::from(value);
        match number.abs() {
            0.0 => Self { lo: 0.0, hi: 0.0, least: f64::MAX, grain: f64::MAX, nan: false },
            f64::INFINITY => Self { lo: number, hi: number, least: f64::MAX, grain: 0.0, nan: false },
            size => {
                let fraction_bits = 52 - size.to_bits().trailing_zeros().min(52);
                Self::around(&[number], 0.0, 0.0, binade(size) / f64::from(fraction_bits).exp2())
            }
        }
    }

    /// All numbers with the sign and the exponent of `value`.
    pub fn like(value: f32) -> Self {
        let end = binade(value.into()).copysign(value.into());
        if value.is_normal() { Self::around(&[end, 2.0 * end], 0.0, 0.0, 0.0) } else { Self::exactly(value) }
    }

    pub fn whole(range: Range) -> Self {
        Self::around(&[range.lo as f64, range.hi as f64], 0.0, 1.0, 1.0)
    }

    /// Zero, and magnitudes from `least` to `most`.
    pub fn sized(least: f64, most: f64, signed: bool) -> Self {
        Self::around(&[if signed { -most } else { 0.0 }, most], 0.0, least, 0.0)
    }

    pub fn magnitude(self) -> f64 {
        self.hi.max(-self.lo)
    }

    /// The least magnitude, which may be zero.
    pub fn nearest(self) -> f64 {
        self.lo.max(-self.hi).max(0.0)
    }

    pub fn is_finite(self) -> bool {
        !self.nan && self.magnitude() <= f32::MAX.into()
    }

    pub fn hull(self, other: Self) -> Self {
        Self {
            lo: self.lo.min(other.lo),
            hi: self.hi.max(other.hi),
            least: self.least.min(other.least),
            grain: self.grain.min(other.grain),
            nan: self.nan || other.nan,
        }
    }

    pub fn negated(self) -> Self {
        Self { lo: -self.hi, hi: -self.lo, ..self }
    }

    pub fn abs(self) -> Self {
        Self { lo: self.nearest(), hi: self.magnitude(), ..self }
    }

    fn corners(self, other: Self, f: impl Fn(f64, f64) -> f64) -> [f64; 4] {
        [f(self.lo, other.lo), f(self.lo, other.hi), f(self.hi, other.lo), f(self.hi, other.hi)]
    }

    fn plus(self, other: Self) -> Self {
        let cancels = (self.lo < 0.0 && other.hi > 0.0) || (self.hi > 0.0 && other.lo < 0.0);
        let of_both = self.least.max(other.least) * if cancels { 2.0 * ROUNDING } else { 1.0 };
        let alone = [(self, other), (other, self)].into_iter().filter(|(_, absent)| absent.nearest() == 0.0);
        let least = alone.map(|(term, _)| term.least).fold(of_both, f64::min);
        Self::around(&[self.lo + other.lo, self.hi + other.hi], 0.0, least, self.grain.min(other.grain))
    }

    /// `min` and `max` pass over a NaN.
    fn greater(self, other: Self) -> Self {
        let alone = [(self, other), (other, self)].into_iter().filter(|(_, absent)| absent.nan);
        let lo = alone.map(|(value, _)| value.lo).fold(self.lo.max(other.lo), f64::min);
        let both = Self { lo, nan: self.nan && other.nan, ..self.hull(other) };
        Self { least: both.least.max(both.nearest()), ..both }
    }

    pub fn binary(self, op: Binary, other: Self) -> Self {
        match op {
            Binary::Max => self.greater(other),
            Binary::Min => self.negated().greater(other.negated()).negated(),
            _ if !self.is_finite() || !other.is_finite() => Self::ANY,
            Binary::Add => self.plus(other),
            Binary::Sub => self.plus(other.negated()),
            Binary::Mul => {
                let grain = (self.grain * other.grain).min(f64::MAX);
                Self::around(&self.corners(other, |a, b| a * b), 0.0, self.least * other.least, grain)
            }
            Binary::Div if other.nearest() > 0.0 => {
                Self::around(&self.corners(other, |a, b| a / b), QUOTIENT_ERROR, self.least / other.magnitude(), 0.0)
            }
            Binary::Rem if other.nearest() > 0.0 => {
                let least = self.least.min(other.least * 2.0 * ROUNDING);
                Self::around(&[0.0, other.lo, other.hi], 0.0, least, self.grain.min(other.grain))
            }
            Binary::Pow if self.lo > 0.0 || (self.lo == 0.0 && other.lo > 0.0) => {
                let powers = Self { lo: self.least.min(self.hi), ..self }.corners(other, f64::powf);
                let ends = [powers.as_slice(), &[self.lo.powf(other.lo)]].concat();
                Self::around(&ends, 8.0 * FUNCTION_ERROR, powers.into_iter().fold(f64::MAX, f64::min), 0.0)
            }
            Binary::Atan2 => Self::sized((0.5 * self.least / other.magnitude()).min(0.5), 3.25, true),
            _ => Self::ANY,
        }
    }

    pub fn through(self, function: &Math) -> Self {
        if !self.is_finite() {
            return Self::ANY;
        }
        let ripple = |least: f64, most, signed| Self::sized(least.min(ROUNDING), most, signed);
        // Each of the rest is monotonic on either side of zero.
        let inner = self.least.max(f32::MIN_POSITIVE.into());
        let points = [self.lo, -inner, 0.0, inner, self.hi].into_iter().filter(|x| (self.lo..=self.hi).contains(x));
        let (points, values): (Vec<_>, Vec<_>) = points.map(|x| (x, f64::from((function.evaluate)(x as f32)))).unzip();
        match function.name {
            "sin" => ripple(0.5 * self.least, 1.0 + FUNCTION_ERROR, true),
            "cos" => ripple(1.0, 1.0 + FUNCTION_ERROR, true),
            "tan" if self.magnitude() > 1.5 => Self::ANY,
            "fract" => Self { grain: self.grain.min(1.0), ..ripple(self.least, 1.0, false) },
            "floor" | "ceil" | "trunc" | "round" | "roundEven" | "sign" => Self::around(&values, 0.0, 1.0, 1.0),
            "log" | "log2" | "acos" | "acosh" => {
                // They vanish at 1, where their error is no longer relative.
                let [lo, hi] = [-1.0, 1.0].map(|side| Self::exactly(side * FUNCTION_ERROR as f32));
                let all = Self::around(&values, FUNCTION_ERROR, 0.0, 0.0).binary(Binary::Add, lo.hull(hi));
                if all.is_finite() { Self { least: all.nearest().max(ROUNDING), grain: 0.0, ..all } } else { Self::ANY }
            }
            _ => {
                let sizes = points.iter().zip(&values).filter(|(x, value)| **x != 0.0 || **value != 0.0);
                let least = sizes.map(|(_, value)| value.abs()).fold(f64::MAX, f64::min);
                Self::around(&values, FUNCTION_ERROR, least, 0.0)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use half::f16;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::expr::evaluate::{self, MATH};
    use crate::expr::ir::Kind;

    fn value() -> impl Strategy<Value = f32> {
        let any_size = (-2047..2048, -40..20).prop_map(|(digits, exponent)| digits as f32 * 2f32.powi(exponent));
        prop_oneof![(-4..5).prop_map(|whole| whole as f32), -3f32..3.0, any_size]
    }

    /// `value` with 11 bits, whatever its exponent.
    fn coarse(value: f32) -> f32 {
        let scale = binade(value.into()) as f32;
        if value.is_normal() { f16::from_f32(value / scale).to_f32() * scale } else { value }
    }

    fn holds(claimed: Reals, found: f32, least_matters: bool) -> bool {
        let found = f64::from(coarse(found));
        let sized = !least_matters || found == 0.0 || found.abs() >= claimed.least;
        let whole = claimed.grain == 0.0 || found % claimed.grain == 0.0;
        if found.is_nan() { claimed.nan } else { (claimed.lo..=claimed.hi).contains(&found) && sized && whole }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn results_lie_in_their_bounds(a in [value(), value(), value()], b in [value(), value(), value()]) {
            use Binary::*;
            let [a, b] = [a, b].map(|values| values.map(coarse));
            let [left, right] = [a, b].map(|values| values.map(Reals::exactly).into_iter().reduce(Reals::hull).unwrap());
            for op in [Add, Sub, Mul, Div, Rem, Min, Max, Pow, Atan2] {
                let found = f32::from_bits(evaluate::binary(op, Kind::Float, a[0].to_bits(), b[0].to_bits()));
                let claimed = left.binary(op, right);
                prop_assert!(holds(claimed, found, found.is_normal()), "{op:?}: {found:e} is outside {claimed:?}");
            }
            for function in MATH {
                let (found, claimed) = ((function.evaluate)(a[0]), left.through(function));
                let near_a_root = matches!(function.name, "sin" | "cos") && a[0].abs() > 1.0;
                let least_matters = found.is_normal() && !near_a_root;
                prop_assert!(holds(claimed, found, least_matters), "{}: {found:e} is outside {claimed:?}", function.name);
            }
        }
    }
}
