//! The built-ins that take numbers apart and put them together. They work on bits, so they are exact in half arithmetic too.

use super::builtins::{clamp, highest_bit};
use super::types::{Evaluated, Rvalue, Type};
use crate::ScalarType::{self, Float, Int, Uint};
use crate::expr::Nodes;
use crate::expr::evaluate::math_named;
use crate::expr::ir::Binary::{Add, And, Div, Equal, Less, Max, Min, Mul, Or, Shl, Shr, Sub};
use crate::expr::ir::{Id, Kind, Unary};

pub(super) const NAMES: &[&str] = &[
    "modf",
    "frexp",
    "ldexp",
    "uaddCarry",
    "usubBorrow",
    "umulExtended",
    "imulExtended",
    "packHalf2x16",
    "unpackHalf2x16",
    "packUnorm2x16",
    "unpackUnorm2x16",
    "packSnorm2x16",
    "unpackSnorm2x16",
    "packUnorm4x8",
    "unpackUnorm4x8",
    "packSnorm4x8",
    "unpackSnorm4x8",
];
const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0xFF << 23;
const FRACTION: u32 = (1 << 23) - 1;

/// Whether the built-in `name` writes to its argument at this place.
pub(super) fn writes(name: &str, at: usize) -> bool {
    matches!(
        (name, at),
        ("modf" | "frexp", 1) | ("uaddCarry" | "usubBorrow", 2) | ("umulExtended" | "imulExtended", 2 | 3)
    )
}

fn math(g: &mut Nodes, name: &str, x: Id) -> Id {
    g.unary(math_named(name).expect("callers name a function of the table"), x, Kind::Float)
}

/// `count` bits of a word from `shift` on.
fn field(g: &mut Nodes, word: Id, shift: u32, count: u32) -> Id {
    let shifted = g.with_constant(Shr, word, shift);
    g.with_constant(And, shifted, u32::MAX >> (32 - count))
}

/// A `uint` over 2 to the `shift`, which is from 1 to 31, with ties to even.
fn rounded_shift(g: &mut Nodes, value: Id, shift: Id) -> Id {
    let (one, kept) = (g.constant(Kind::Uint, 1), g.binary(Shr, value, shift));
    let (odd, before) = (g.binary(And, kept, one), g.binary(Sub, shift, one));
    let half = g.binary(Shl, one, before);
    let below_half = g.binary(Sub, half, one);
    let raised = g.join(Add, &[value, below_half, odd]);
    g.binary(Shr, raised, shift)
}

/// A float's sign bit, and the other bits.
fn sign_and_size(g: &mut Nodes, x: Id) -> [Id; 2] {
    let bits = g.reinterpret(x, Kind::Uint);
    [SIGN, !SIGN].map(|mask| g.with_constant(And, bits, mask))
}

/// Whether a size is that of a normal number.
fn is_normal(g: &mut Nodes, size: Id) -> Id {
    let above_least = g.with_constant(Sub, size, FRACTION + 1);
    g.with_constant(Less, above_least, INFINITY - FRACTION - 1)
}

fn half_of(g: &mut Nodes, x: Id) -> Id {
    let [sign, size] = sign_and_size(g, x);
    let (exponent, fraction) = (g.with_constant(Shr, size, 23), g.with_constant(And, size, FRACTION));
    let [least, most, top] = [101, 113, 126].map(|n| g.constant(Kind::Uint, n));
    // A subnormal half has no leading one, and is shifted further.
    let (held, is_small) = (clamp(g, exponent, least, most), g.binary(Less, exponent, most));
    let (mantissa, rebased, shift) =
        (g.with_constant(Or, fraction, FRACTION + 1), g.with_constant(Sub, size, 112 << 23), g.binary(Sub, top, held));
    let value = g.select(is_small, mantissa, rebased);
    let rounded = rounded_shift(g, value, shift);
    let (bounded, is_number, nan) = (
        g.with_constant(Min, rounded, 0x7C00),
        g.with_constant(Less, size, INFINITY + 1),
        g.constant(Kind::Uint, 0x7E00),
    );
    let (size, sign) = (g.select(is_number, bounded, nan), g.with_constant(Shr, sign, 16));
    g.binary(Or, sign, size)
}

fn from_half(g: &mut Nodes, half: Id) -> Id {
    let (size, sign) = (field(g, half, 0, 15), field(g, half, 15, 1));
    let top = highest_bit(g, size);
    let (top, ten) = (g.reinterpret(top, Kind::Uint), g.constant(Kind::Uint, 10));
    // What a subnormal one is short of a leading one.
    let top = g.binary(Min, top, ten);
    let short = g.binary(Sub, ten, top);
    let (normal, lowered) = (g.binary(Shl, size, short), g.with_constant(Shl, short, 23));
    let placed = g.with_constant(Shl, normal, 13);
    let (rebased, special) = (g.with_constant(Add, placed, 112 << 23), g.with_constant(Or, placed, INFINITY));
    let (finite, is_finite, is_zero) =
        (g.binary(Sub, rebased, lowered), g.with_constant(Less, size, 0x7C00), g.with_constant(Equal, size, 0));
    let other = g.select(is_finite, finite, special);
    let (size, sign) = (g.select(is_zero, size, other), g.with_constant(Shl, sign, 31));
    let bits = g.binary(Or, sign, size);
    g.reinterpret(bits, Kind::Float)
}

/// A result below the normal numbers is zero, as GLSL allows.
fn scaled(g: &mut Nodes, x: Id, power: Id) -> Id {
    let [sign, size] = sign_and_size(g, x);
    let [least, none, all, most] = [-512, 0, 255, 512].map(|n: i32| g.constant(Kind::Int, n as u32));
    let (power, exponent) = (clamp(g, power, least, most), g.with_constant(Shr, size, 23));
    let exponent = g.reinterpret(exponent, Kind::Int);
    let moved = g.binary(Add, exponent, power);
    let moved = clamp(g, moved, none, all);
    let moved = g.reinterpret(moved, Kind::Uint);
    let (bare, fraction) = (g.with_constant(Shl, moved, 23), g.with_constant(And, size, FRACTION));
    let (whole, fits, was_normal) = (g.binary(Or, bare, fraction), is_normal(g, bare), is_normal(g, size));
    let result = g.select(fits, whole, bare);
    let result = g.select(was_normal, result, size);
    let bits = g.binary(Or, sign, result);
    g.reinterpret(bits, Kind::Float)
}

/// A fraction from a half to one, and its exponent. What is not a normal number stays as it is.
fn fraction_and_exponent(g: &mut Nodes, x: Id) -> Vec<Id> {
    let [sign, size] = sign_and_size(g, x);
    let (normal, fraction, half) =
        (is_normal(g, size), g.with_constant(And, size, FRACTION), g.constant(Kind::Uint, 126 << 23));
    let (bits, exponent) = (g.join(Or, &[sign, fraction, half]), g.with_constant(Shr, size, 23));
    let (fraction, exponent) = (g.reinterpret(bits, Kind::Float), g.reinterpret(exponent, Kind::Int));
    let (exponent, zero) = (g.with_constant(Sub, exponent, 126), g.constant(Kind::Int, 0));
    vec![g.select(normal, fraction, x), g.select(normal, exponent, zero)]
}

/// The high and the low word of a product.
fn wide_product(g: &mut Nodes, a: Id, b: Id) -> Vec<Id> {
    let (kind, [x, y]) = (g.kind(a), [a, b].map(|factor| g.reinterpret(factor, Kind::Uint)));
    let [[x0, x1], [y0, y1]] = [x, y].map(|word| [0, 16].map(|shift| field(g, word, shift, 16)));
    let [low, one, other, top] = [(x0, y0), (x1, y0), (x0, y1), (x1, y1)].map(|(x, y)| g.binary(Mul, x, y));
    let middle = [(low, 16), (one, 0), (other, 0)].map(|(word, shift)| field(g, word, shift, 16));
    let middle = g.join(Add, &middle);
    let carried = [one, other, middle].map(|word| g.with_constant(Shr, word, 16));
    let high = g.join(Add, &[top, carried[0], carried[1], carried[2]]);
    let mut high = g.reinterpret(high, kind);
    // As a `uint`, a negative factor was 2^32 too large.
    for (factor, other) in [(a, b), (b, a)].into_iter().filter(|_| kind == Kind::Int) {
        let (is_negative, less) = (g.with_constant(Less, factor, 0), g.binary(Sub, high, other));
        high = g.select(is_negative, less, high);
    }
    vec![high, g.binary(Mul, a, b)]
}

/// The result, and the value for each place that is written.
pub(super) fn call_writing(g: &mut Nodes, name: &str, values: &[Rvalue]) -> Option<(Evaluated, Vec<(usize, Rvalue)>)> {
    type Form = (&'static [ScalarType], fn(&mut Nodes, Id, Id) -> Vec<Id>);
    let (scalars, apply): Form = match name {
        "modf" => (&[Float; 2], |g, x, _| {
            let whole = math(g, "trunc", x);
            let (rest, is_infinite, zero) =
                (g.binary(Sub, x, whole), g.unary(Unary::IsInfinite, x, Kind::Bool), g.float(0.0));
            vec![g.select(is_infinite, zero, rest), whole]
        }),
        "frexp" => (&[Float, Int], |g, x, _| fraction_and_exponent(g, x)),
        "uaddCarry" => (&[Uint; 3], |g, a, b| {
            let sum = g.binary(Add, a, b);
            let wrapped = g.binary(Less, sum, a);
            vec![sum, g.convert(wrapped, Kind::Uint)]
        }),
        "usubBorrow" => (&[Uint; 3], |g, a, b| {
            let wraps = g.binary(Less, a, b);
            vec![g.binary(Sub, a, b), g.convert(wraps, Kind::Uint)]
        }),
        "umulExtended" => (&[Uint; 4], wide_product),
        _ => (&[Int; 4], wide_product),
    };
    let width = values[0].ty.size();
    if !values.iter().map(|value| value.ty.clone()).eq(scalars.iter().map(|&scalar| Type::Vector(scalar, width))) {
        return None;
    }
    let each = Vec::from_iter((0..width).map(|at| apply(g, values[0].parts[at], values[1].parts[at])));
    let made = |which: usize, like: &Rvalue| Rvalue {
        ty: like.ty.clone(),
        parts: each.iter().map(|both| both[which]).collect(),
    };
    Some(match values {
        [_, _, high, low] => (Evaluated::Void, vec![(2, made(0, high)), (3, made(1, low))]),
        _ => (Evaluated::Rvalue(made(0, &values[0])), vec![(values.len() - 1, made(1, values.last()?))]),
    })
}

pub(super) fn call(g: &mut Nodes, name: &str, values: &[Rvalue], types: &[(ScalarType, usize)]) -> Option<Rvalue> {
    if let ("ldexp", &[(Float, width), (Int, other)]) = (name, types) {
        let parts = values[0].parts.iter().zip(&values[1].parts).map(|(&x, &power)| scaled(g, x, power));
        return (width == other).then(|| Rvalue::vector(Float, parts.collect()));
    }
    let (bits, is_half, is_signed) =
        (if name.ends_with("4x8") { 8 } else { 16 }, name.contains("Half"), name.contains("Snorm"));
    let (count, steps) = (32 / bits, g.float(((1 << (bits - u32::from(is_signed))) - 1) as f32));
    let (least, most) = (g.float(-f32::from(is_signed)), g.float(1.0));
    match *types {
        [(Float, width)] if name.starts_with("pack") && width == count as usize => {
            let placed = values[0].parts.iter().zip(0..).map(|(&x, at)| {
                let code = if is_half {
                    half_of(g, x)
                } else {
                    let held = clamp(g, x, least, most);
                    let stretched = g.binary(Mul, held, steps);
                    let whole = math(g, "round", stretched);
                    // Half arithmetic may have rounded the product past the last step.
                    let (whole, last) = (g.convert(whole, Kind::Int), g.convert(steps, Kind::Int));
                    let first = g.negate(last);
                    let whole = clamp(g, whole, first, last);
                    let code = g.reinterpret(whole, Kind::Uint);
                    field(g, code, 0, bits)
                };
                g.with_constant(Shl, code, at * bits)
            });
            let placed = Vec::from_iter(placed);
            Some(Rvalue::vector(Uint, vec![g.join(Or, &placed)]))
        }
        [(Uint, 1)] if name.starts_with("unpack") => {
            let parts = (0..count).map(|at| {
                let code = field(g, values[0].parts[0], at * bits, bits);
                if is_half {
                    return from_half(g, code);
                }
                let (code, sign) = (g.reinterpret(code, Kind::Int), u32::from(is_signed) << (bits - 1));
                let flipped = g.with_constant(crate::expr::ir::Binary::Xor, code, sign);
                let whole = g.with_constant(Sub, flipped, sign);
                let whole = g.convert(whole, Kind::Float);
                let share = g.binary(Div, whole, steps);
                g.binary(Max, share, least)
            });
            Some(Rvalue::vector(Float, parts.collect()))
        }
        _ => None,
    }
}
