//! Every operator of one or two operands: its method, the types that it takes, and its formula for each.

use super::{Elementwise, Operand, mapped};
use crate::ElementType::{self, F32, I32, U8, U32};
use crate::expr::ir::{Binary, Kind, Unary};
use crate::expr::{Expr, Nodes};
use crate::{Error, ErrorKind, Result, Tensor};

const FLOATS: &[ElementType] = &[F32];
const SIGNED: &[ElementType] = &[F32, I32];
const INTEGERS: &[ElementType] = &[I32, U32, U8];
const ALL: &[ElementType] = &[F32, I32, U32, U8];

pub(crate) struct Operator {
    pub name: &'static str,
    /// `None` for the type of its operands.
    gives: Option<ElementType>,
    formulas: &'static [(&'static [ElementType], Elementwise)],
}

impl Operator {
    /// For a name that this crate gives.
    pub fn named(name: &str) -> &'static Self {
        BINARY
            .iter()
            .chain(UNARY)
            .find(|operator| operator.name == name)
            .expect("the crate names only its own operators")
    }

    /// Its formula, if it makes floats of floats.
    #[cfg(feature = "tflite")]
    pub fn of_reals(&self) -> Option<Elementwise> {
        self.formulas.iter().find(|(types, _)| types.contains(&F32) && self.gives.is_none()).map(|row| row.1)
    }

    /// `b` is the second operand, if it has one.
    pub fn apply(&self, a: &Tensor, b: Option<Operand<'_>>) -> Result<Tensor> {
        self.apply_to(a, &Vec::from_iter([a.into()].into_iter().chain(b)))
    }

    /// The `operands` have the type of `a`, which is one of them.
    pub(super) fn apply_to(&self, a: &Tensor, operands: &[Operand<'_>]) -> Result<Tensor> {
        let Self { name, gives, formulas } = *self;
        let Some(&(_, formula)) = formulas.iter().find(|(types, _)| types.contains(&a.element)) else {
            let types: Vec<_> = formulas.iter().flat_map(|(types, _)| *types).map(ElementType::to_string).collect();
            let message = format!("{name} takes {}, not {}; `cast` the tensor", types.join(" or "), a.element);
            return Err(Error::new(ErrorKind::TypeMismatch, message));
        };
        let operands = operands.iter().map(|operand| operand.as_type(a.element, name)).collect::<Result<Vec<_>>>()?;
        mapped(name, &operands, gives.unwrap_or(a.element), formula)
    }
}

/// Makes a method of each row, and a list of the rows for the foreign faces, which call them by name.
macro_rules! operators {
    ($list:ident: $($(#[$doc:meta])* $name:ident($($b:ident: $lifetime:lifetime)?) $(-> $gives:ident)? { $($formulas:tt)* })*) => {
        pub(crate) const $list: &[Operator] = &[$(operators!(@row $name $($gives)? { $($formulas)* })),*];

        impl Tensor {$(
            $(#[$doc])*
            ///
            /// # Errors
            /// As [for any operator](Operand#errors).
            pub fn $name$(<$lifetime>)?(&self $(, $b: impl Into<Operand<$lifetime>>)?) -> Result<Self> {
                operators!(@row $name $($gives)? { $($formulas)* }).apply(self, operators!(@option $($b.into())?))
            }
        )*}
    };
    (@row $name:ident $($gives:ident)? { $($types:expr => |$($operand:ident),+| $formula:expr),* }) => {
        Operator {
            name: stringify!($name),
            gives: operators!(@option $($gives)?),
            formulas: &[$(($types, |operands| {
                let &[$($operand),+] = operands else { unreachable!("a row names its operands") };
                $formula
            })),*],
        }
    };
    (@option) => { None };
    (@option $value:expr) => { Some($value) };
}

/// Of an `int` it is a `uint`.
fn magnitude(a: Expr<'_>) -> Expr<'_> {
    a.unary(Unary::Abs, if a.kind() == Kind::Float { Kind::Float } else { Kind::Uint })
}

fn zeros_above(a: Expr<'_>, top_bit: f64) -> Expr<'_> {
    a.to(Kind::Uint).unary(Unary::HighestBit, Kind::Int).with(Nodes::negate) + top_bit
}

/// The lesser of two, or NaN if either is.
pub(super) fn lesser<'a>(a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    if a.kind() == Kind::Float { b.or_nan(a.or_nan(b.less(a).select(b, a))) } else { a.binary(Binary::Min, b) }
}

pub(super) fn greater<'a>(a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    if a.kind() == Kind::Float { b.or_nan(a.or_nan(a.less(b).select(b, a))) } else { a.binary(Binary::Max, b) }
}

/// `tanh` of an odd polynomial, fitted to a relative error of 1e-7 up to 4, where a single has reached 1.
pub(crate) fn error_function(a: Expr<'_>) -> Expr<'_> {
    const LOWER_TERMS: [f64; 5] = [8.76398641e-5, -6.19789578e-4, -1.91826895e-4, 0.102769055, 1.12837927];
    let x = a.clamp(-4.0, 4.0);
    let square = x * x;
    (LOWER_TERMS.iter().fold(square * 1.41893593e-7 - 5.6690265e-6, |sum, &term| sum * square + term) * x).math("tanh")
}

operators! { BINARY:
    /// Adds. Integers wrap.
    add(other: 'a) { ALL => |a, b| a + b }
    /// Subtracts. Integers wrap.
    sub(other: 'a) { ALL => |a, b| a - b }
    /// Multiplies element by element. Integers wrap.
    mul(other: 'a) { ALL => |a, b| a * b }
    /// Divides. Integers truncate, and give all ones for a divisor of zero.
    div(other: 'a) { ALL => |a, b| a / b }
    /// The remainder, with the dividend's sign. For integers, a divisor of zero leaves the dividend.
    rem(other: 'a) { FLOATS => |a, b| a.math("sign") * (magnitude(a) % magnitude(b)), INTEGERS => |a, b| a % b }
    /// Raises floats to a power, which must be whole where the base is negative.
    pow(exponent: 'a) { FLOATS => |a, b| a.binary(Binary::Pow, b) }
    /// The lesser of each pair, or NaN if either is.
    minimum(other: 'a) { ALL => |a, b| lesser(a, b) }
    /// The greater of each pair, or NaN if either is.
    maximum(other: 'a) { ALL => |a, b| greater(a, b) }
    /// The angle of the point whose y is this float and whose x is the other, from -π to π.
    atan2(x: 'a) { FLOATS => |a, b| a.binary(Binary::Atan2, b) }
    /// Adds bytes, and stops at 255.
    saturating_add(other: 'a) { &[U8] => |a, b| (a + b).binary(Binary::Min, 255.0) }
    /// Subtracts bytes, and stops at 0.
    saturating_sub(other: 'a) { &[U8] => |a, b| (a.to(Kind::Int) - b.to(Kind::Int)).binary(Binary::Max, 0.0) }
    /// Multiplies bytes, and stops at 255.
    saturating_mul(other: 'a) { &[U8] => |a, b| (a * b).binary(Binary::Min, 255.0) }
    /// `==`, as a `u8` mask of 0 and 1.
    equal(other: 'a) -> U8 { ALL => |a, b| a.binary(Binary::Equal, b) }
    /// `!=`, as a `u8` mask of 0 and 1.
    not_equal(other: 'a) -> U8 { ALL => |a, b| a.binary(Binary::Equal, b).with(Nodes::not) }
    /// `<`, as a `u8` mask of 0 and 1.
    less(other: 'a) -> U8 { ALL => |a, b| a.less(b) }
    /// `<=`, as a `u8` mask of 0 and 1.
    less_equal(other: 'a) -> U8 { ALL => |a, b| a.binary(Binary::LessEqual, b) }
    /// `>`, as a `u8` mask of 0 and 1.
    greater(other: 'a) -> U8 { ALL => |a, b| b.less(a) }
    /// `>=`, as a `u8` mask of 0 and 1.
    greater_equal(other: 'a) -> U8 { ALL => |a, b| b.binary(Binary::LessEqual, a) }
    /// `&` of integers or masks.
    bit_and(other: 'a) { INTEGERS => |a, b| a & b }
    /// `|` of integers or masks.
    bit_or(other: 'a) { INTEGERS => |a, b| a | b }
    /// `^` of integers or masks.
    bit_xor(other: 'a) { INTEGERS => |a, b| a ^ b }
    /// `<<`, by the count's low five bits.
    shift_left(count: 'a) { INTEGERS => |a, b| a << b }
    /// `>>`, by the count's low five bits. An `i32` keeps its sign.
    shift_right(count: 'a) { INTEGERS => |a, b| a >> b }
}

operators! { UNARY:
    /// Negates `f32` or `i32`.
    neg() { SIGNED => |a| a.with(Nodes::negate) }
    /// The magnitude of `f32` or `i32`. That of `i32::MIN` wraps to itself.
    abs() { SIGNED => |a| magnitude(a) }
    /// -1, 0 or 1, by the sign of `f32` or `i32`. NaN stays NaN.
    sign() { FLOATS => |a| a.math("sign"), &[I32] => |a| a.binary(Binary::Max, -1.0).binary(Binary::Min, 1.0) }
    /// Rounds floats down.
    floor() { FLOATS => |a| a.math("floor") }
    /// Rounds floats up.
    ceil() { FLOATS => |a| a.math("ceil") }
    /// Rounds floats towards zero.
    trunc() { FLOATS => |a| a.math("trunc") }
    /// Rounds floats to the nearest whole number, with ties to even.
    round() { FLOATS => |a| a.math("roundEven") }
    /// The square root of floats.
    sqrt() { FLOATS => |a| a.math("sqrt") }
    /// One over the square root of floats.
    rsqrt() { FLOATS => |a| a.math("inversesqrt") }
    /// The error function of floats.
    erf() { FLOATS => |a| error_function(a) }
    /// Zero in place of each negative `f32` or `i32`. NaN stays NaN.
    relu() { FLOATS => |a| a.clamp(0.0, f64::INFINITY), &[I32] => |a| a.binary(Binary::Max, 0.0) }
    /// e to the power of floats.
    exp() { FLOATS => |a| a.math("exp") }
    /// The natural logarithm of floats.
    log() { FLOATS => |a| a.math("log") }
    /// The sine of floats in radians.
    sin() { FLOATS => |a| a.math("sin") }
    /// The cosine of floats in radians.
    cos() { FLOATS => |a| a.math("cos") }
    /// The hyperbolic tangent of floats.
    tanh() { FLOATS => |a| a.math("tanh") }
    /// `1 / (1 + exp(-x))` of floats.
    sigmoid() { FLOATS => |a| a.unary(Unary::Sigmoid, Kind::Float) }
    /// Where floats are NaN, as a `u8` mask of 0 and 1.
    is_nan() -> U8 { FLOATS => |a| a.unary(Unary::IsNan, Kind::Bool) }
    /// Where floats are infinite, as a `u8` mask of 0 and 1.
    is_infinite() -> U8 { FLOATS => |a| a.unary(Unary::IsInfinite, Kind::Bool) }
    /// Flips every bit of integers. To invert a mask, use `equal(0)`.
    bit_not() { INTEGERS => |a| a.with(Nodes::complement) }
    /// How many bits of each integer are set, in the same type.
    count_ones() { INTEGERS => |a| a.to(Kind::Uint).unary(Unary::BitCount, Kind::Int) }
    /// How many zero bits lead each integer, in the same type.
    leading_zeros() { &[I32, U32] => |a| zeros_above(a, 31.0), &[U8] => |a| zeros_above(a, 7.0) }
}
