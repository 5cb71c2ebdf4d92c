//! Floats that are only moved, tested or converted keep their stored bits, so they lose nothing
//! where the chip's arithmetic is narrower than they are.

use super::Lowerer;
use crate::Rounding;
use crate::expr::ir::Binary::{self, Add, And, Div, Equal, Less, Max, Min, Mul, Or, Pow, Shl, Shr, Sub, Xor};
use crate::expr::ir::{Id, Kind, Op, Unary};

pub(super) const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0x7f80_0000;
const FRACTION_BITS: u32 = 23;
/// The exponent field of 1.0.
const BIAS: u32 = 127;
/// How many operations are seen through, on the way to a stored value.
pub(super) const DEPTH: usize = 6;

impl Lowerer<'_> {
    /// `op` of the float `a`, computed from its bits where those are at hand and that is better.
    pub(super) fn unary_from_bits(&mut self, op: Unary, a: Id, kind: Kind) -> Option<Id> {
        let wanted = matches!(op, Unary::Reinterpret | Unary::IsNan | Unary::IsInfinite)
            || (op == Unary::Convert && self.arithmetic.half);
        if !wanted || self.graph.known(a).is_some() {
            return None;
        }
        let bits = self.exact_bits(a, DEPTH)?;
        Some(match op {
            Unary::IsNan => self.is_nan(bits),
            Unary::IsInfinite => {
                let magnitude = self.with_constant(And, bits, !SIGN);
                self.with_constant(Equal, magnitude, INFINITY)
            }
            Unary::Convert => self.truncate(bits, kind),
            _ => self.graph.reinterpret(bits, kind),
        })
    }

    pub(super) fn float_binary(&mut self, op: Binary, a: Id, b: Id) -> Option<Id> {
        match (op, self.graph.known(b).map(f32::from_bits)) {
            (Pow, Some(exponent)) if exponent.fract() == 0.0 && exponent.abs() < 32.0 => {
                Some(self.power(a, exponent as i32))
            }
            // An unrolled loop adds many of these, for reads past the end. Drivers would drop them from plain floats.
            (Add | Sub, Some(0.0)) => Some(a),
            (Add, None) if self.graph.known(a) == Some(0) => Some(b),
            (Binary::Rem, _) if self.arithmetic.half => {
                // A remainder depends on every bit of its operands, so they come as words where they can.
                let [a, b] = [a, b].map(|id| match self.graph.nodes[id].op {
                    Op::Constant(_) | Op::Size(_) | Op::Argument { .. } => id,
                    _ => self.exact_bits(id, DEPTH).map_or(id, |bits| self.graph.reinterpret(bits, Kind::Float)),
                });
                Some(self.plain(op, a, b))
            }
            _ if op.is_comparison() && self.arithmetic.half => {
                // A converted integer is as well compared as a float, and far more cheaply.
                let converted = |id: Id| matches!(self.graph.nodes[id].op, Op::Unary(Unary::Convert, _));
                if converted(a) || converted(b) {
                    return None;
                }
                let (a, b) = (self.exact_bits(a, DEPTH)?, self.exact_bits(b, DEPTH)?);
                Some(self.compare(op, a, b))
            }
            _ => self.without_cancelling(op, a, b),
        }
    }

    /// The bits of the one of `choices` that `index` names. Those that must be encoded share one encoder.
    pub(super) fn pick_word(&mut self, index: Id, choices: &[Id]) -> Id {
        let exact: Vec<_> = choices.iter().map(|&choice| self.exact_bits(choice, DEPTH)).collect();
        let computed = (0..choices.len()).filter(|&at| exact[at].is_none());
        let picked = computed.fold(None, |picked, at| Some(self.or_choice(picked, index, at, choices[at])));
        let mut word = picked.map(|float| self.graph.reinterpret(float, Kind::Uint));
        for (at, bits) in exact.into_iter().enumerate() {
            word = bits.map(|bits| self.or_choice(word, index, at, bits)).or(word);
        }
        word.unwrap_or(choices[0])
    }

    fn power(&mut self, base: Id, exponent: i32) -> Id {
        let one = self.graph.float(1.0);
        let (mut product, mut square) = (one, base);
        for bit in 0..5 {
            if exponent.abs() >> bit & 1 == 1 {
                product = self.plain(Mul, product, square);
            }
            square = self.binary(Mul, square, square);
        }
        if exponent < 0 { self.plain(Div, one, product) } else { product }
    }

    /// The `uint` that holds the bits of a float, if they can be had without the chip's arithmetic.
    pub(super) fn exact_bits(&mut self, id: Id, depth: usize) -> Option<Id> {
        let depth = depth.checked_sub(1)?;
        let half = self.arithmetic.half;
        Some(match self.graph.nodes[id].op {
            Op::Constant(_) | Op::Size(_) => self.graph.reinterpret(id, Kind::Uint),
            Op::Unary(Unary::Reinterpret, bits) => self.graph.reinterpret(bits, Kind::Uint),
            _ if self.arithmetic.native => return None,
            Op::Argument { parameter, component } => self.graph.add(Op::Argument { parameter, component }, Kind::Uint),
            Op::Select(condition, a, b) => {
                let (a, b) = (self.exact_bits(a, depth)?, self.exact_bits(b, depth)?);
                self.select(condition, a, b)
            }
            Op::Unary(op @ (Unary::Negate | Unary::Abs), a) => {
                let bits = self.exact_bits(a, depth)?;
                if op == Unary::Abs {
                    self.with_constant(And, bits, !SIGN)
                } else {
                    self.with_constant(Xor, bits, SIGN)
                }
            }
            Op::Binary(op @ (Min | Max), a, b) if half => {
                let (a, b) = (self.exact_bits(a, depth)?, self.exact_bits(b, depth)?);
                let better = if op == Min { self.compare(Less, b, a) } else { self.compare(Less, a, b) };
                let missing = self.is_nan(a);
                let take = self.binary(Or, better, missing);
                self.select(take, b, a)
            }
            Op::Unary(Unary::Convert, integer) => {
                let range = self.range(integer);
                let truncates = self.request.caps.precision.rounding == Rounding::Truncate && range.bits() > 24;
                let inexact = if half {
                    !self.arithmetic.is_small(range)
                } else {
                    truncates && self.request.caps.instructions.is_none()
                };
                inexact.then(|| self.nearest_float(integer))?
            }
            _ => return None,
        })
    }

    fn is_nan(&mut self, bits: Id) -> Id {
        let (magnitude, infinity) = (self.with_constant(And, bits, !SIGN), self.graph.constant(Kind::Uint, INFINITY));
        self.binary(Less, infinity, magnitude)
    }

    fn is_negative(&mut self, bits: Id) -> Id {
        let signed = self.reinterpret(bits, Kind::Int);
        self.with_constant(Less, signed, 0)
    }

    /// `magnitude` as an `int`, with the sign of the float whose bits these are.
    fn with_sign_of(&mut self, bits: Id, magnitude: Id) -> Id {
        let (magnitude, zero) = (self.reinterpret(magnitude, Kind::Int), self.graph.constant(Kind::Int, 0));
        let (negative, negated) = (self.is_negative(bits), self.binary(Sub, zero, magnitude));
        self.select(negative, negated, magnitude)
    }

    fn compare(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let [(a, a_nan), (b, b_nan)] = [a, b].map(|bits| {
            let magnitude = self.with_constant(And, bits, !SIGN);
            (self.with_sign_of(bits, magnitude), self.is_nan(bits))
        });
        let (holds, unordered) = (self.binary(op, a, b), self.binary(Or, a_nan, b_nan));
        let ordered = self.graph.not(unordered);
        self.binary(And, holds, ordered)
    }

    /// The integer part of the float with these bits, saturating. NaN gives zero.
    fn truncate(&mut self, bits: Id, kind: Kind) -> Id {
        let shifted = self.with_constant(Shr, bits, FRACTION_BITS);
        let exponent = self.with_constant(And, shifted, 255);
        let fraction = self.with_constant(Shl, bits, 31 - FRACTION_BITS);
        let mantissa = self.with_constant(Or, fraction, SIGN);
        let places = self.with_constant(Sub, exponent, BIAS);
        let count = self.with_constant(Xor, places, 31);
        let magnitude = self.binary(Shr, mantissa, count);

        let (negative, is_nan) = (self.is_negative(bits), self.is_nan(bits));
        let below_one = self.with_constant(Less, exponent, BIAS);
        let mut vanishes = self.binary(Or, below_one, is_nan);
        let [zero, least, most] = [0, SIGN, !SIGN].map(|bits| self.graph.constant(kind, bits));
        let (value, extreme, width) = if kind == Kind::Int {
            (self.with_sign_of(bits, magnitude), self.select(negative, least, most), 31)
        } else {
            vanishes = self.binary(Or, vanishes, negative);
            (magnitude, self.graph.constant(kind, u32::MAX), 32)
        };
        let fits = self.with_constant(Less, exponent, BIAS + width);
        let saturated = self.select(fits, value, extreme);
        self.select(vanishes, zero, saturated)
    }

    /// The bits of the float nearest to an integer, ties to even.
    fn nearest_float(&mut self, integer: Id) -> Id {
        let signed = self.graph.kind(integer) == Kind::Int;
        let magnitude = if signed { self.unary(Unary::Abs, integer, Kind::Uint) } else { integer };
        let highest = self.unary(Unary::HighestBit, magnitude, Kind::Int);
        let highest = self.with_constant(Max, highest, 0);
        let (highest, top) = (self.reinterpret(highest, Kind::Uint), self.graph.constant(Kind::Uint, 31));
        let count = self.binary(Sub, top, highest);
        let aligned = self.binary(Shl, magnitude, count);

        let (mantissa, rest) = (self.with_constant(Shr, aligned, 8), self.with_constant(And, aligned, 255));
        let odd = self.with_constant(And, mantissa, 1);
        let biased = self.binary(Add, rest, odd);
        let biased = self.with_constant(Add, biased, 127);
        let carry = self.with_constant(Shr, biased, 8);
        let rounded = self.binary(Add, mantissa, carry);

        // The mantissa's leading one adds the last 1 to the exponent.
        let exponent = self.with_constant(Add, highest, BIAS - 1);
        let negative = self.with_constant(Less, integer, 0);
        let with_sign = self.with_constant(Add, exponent, 256);
        let head = self.select(negative, with_sign, exponent);
        let bits = self.append(head, rounded, FRACTION_BITS);
        let (is_zero, zero) = (self.with_constant(Equal, magnitude, 0), self.graph.constant(Kind::Uint, 0));
        self.select(is_zero, zero, bits)
    }
}
