//! Every operator of one or two operands: its method, the types that it takes, and its formula for each.

use super::{Formula, Operand};
use crate::ElementType::{self, F32, I32, U8, U32};
use crate::{Error, ErrorKind, Result, Tensor};

const FLOATS: &[ElementType] = &[F32];
const SIGNED: &[ElementType] = &[F32, I32];
const INTEGERS: &[ElementType] = &[I32, U32, U8];
const ALL: &[ElementType] = &[F32, I32, U32, U8];

pub(crate) struct Operator {
    pub name: &'static str,
    /// `None` for the type of its operands.
    gives: Option<ElementType>,
    formulas: &'static [(&'static [ElementType], &'static str)],
}

impl Operator {
    /// `b` is the second operand, if it has one.
    pub fn apply(&self, a: &Tensor, b: Option<Operand<'_>>) -> Result<Tensor> {
        let Self { name, gives, formulas } = *self;
        let Some((_, expression)) = formulas.iter().find(|(types, _)| types.contains(&a.element)) else {
            let types: Vec<_> = formulas.iter().flat_map(|(types, _)| *types).map(ElementType::to_string).collect();
            let message = format!("{name} takes {}, not {}; `cast` the tensor", types.join(" or "), a.element);
            return Err(Error::new(ErrorKind::TypeMismatch, message));
        };
        let b = b.map(|b| b.as_type(a.element, name)).transpose()?;
        Formula { name, expression, gives: gives.unwrap_or(a.element) }.apply(a, b.as_slice())
    }
}

/// Makes a method of each row, and a list of the rows for the foreign faces, which call them by name.
macro_rules! operators {
    ($list:ident: $($(#[$doc:meta])* $name:ident($($b:ident: $lifetime:lifetime)?) $(-> $gives:ident)? { $($formulas:tt)* })*) => {
        #[cfg(any(feature = "capi", feature = "jni"))]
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
    (@row $name:ident $($gives:ident)? { $($types:expr => $expression:literal),* }) => {
        Operator { name: stringify!($name), gives: operators!(@option $($gives)?), formulas: &[$(($types, $expression)),*] }
    };
    (@option) => { None };
    (@option $value:expr) => { Some($value) };
}

operators! { BINARY:
    /// Adds. Integers wrap.
    add(other: 'a) { ALL => "a + b" }
    /// Subtracts. Integers wrap.
    sub(other: 'a) { ALL => "a - b" }
    /// Multiplies element by element. Integers wrap.
    mul(other: 'a) { ALL => "a * b" }
    /// Divides. Integers truncate, and give all ones for a divisor of zero.
    div(other: 'a) { ALL => "a / b" }
    /// The remainder, with the dividend's sign. For integers, a divisor of zero leaves the dividend.
    rem(other: 'a) { FLOATS => "sign(a) * mod(abs(a), abs(b))", INTEGERS => "a % b" }
    /// Raises floats to a power, which must be whole where the base is negative.
    pow(exponent: 'a) { FLOATS => "pow(a, b)" }
    /// The lesser of each pair.
    minimum(other: 'a) { ALL => "min(a, b)" }
    /// The greater of each pair.
    maximum(other: 'a) { ALL => "max(a, b)" }
    /// `==`, as a `u8` mask of 0 and 1.
    equal(other: 'a) -> U8 { ALL => "a == b" }
    /// `!=`, as a `u8` mask of 0 and 1.
    not_equal(other: 'a) -> U8 { ALL => "a != b" }
    /// `<`, as a `u8` mask of 0 and 1.
    less(other: 'a) -> U8 { ALL => "a < b" }
    /// `<=`, as a `u8` mask of 0 and 1.
    less_equal(other: 'a) -> U8 { ALL => "a <= b" }
    /// `>`, as a `u8` mask of 0 and 1.
    greater(other: 'a) -> U8 { ALL => "a > b" }
    /// `>=`, as a `u8` mask of 0 and 1.
    greater_equal(other: 'a) -> U8 { ALL => "a >= b" }
    /// `&` of integers or masks.
    bit_and(other: 'a) { INTEGERS => "a & b" }
    /// `|` of integers or masks.
    bit_or(other: 'a) { INTEGERS => "a | b" }
    /// `^` of integers or masks.
    bit_xor(other: 'a) { INTEGERS => "a ^ b" }
    /// `<<`, by the count's low five bits.
    shift_left(count: 'a) { INTEGERS => "a << b" }
    /// `>>`, by the count's low five bits. An `i32` keeps its sign.
    shift_right(count: 'a) { INTEGERS => "a >> b" }
}

operators! { UNARY:
    /// Negates `f32` or `i32`.
    neg() { SIGNED => "-a" }
    /// The magnitude of `f32` or `i32`. That of `i32::MIN` wraps to itself.
    abs() { SIGNED => "abs(a)" }
    /// -1, 0 or 1, by the sign of `f32` or `i32`.
    sign() { SIGNED => "sign(a)" }
    /// Rounds floats down.
    floor() { FLOATS => "floor(a)" }
    /// Rounds floats up.
    ceil() { FLOATS => "ceil(a)" }
    /// Rounds floats towards zero.
    trunc() { FLOATS => "trunc(a)" }
    /// Rounds floats to the nearest whole number, with ties to even.
    round() { FLOATS => "roundEven(a)" }
    /// The square root of floats.
    sqrt() { FLOATS => "sqrt(a)" }
    /// e to the power of floats.
    exp() { FLOATS => "exp(a)" }
    /// The natural logarithm of floats.
    log() { FLOATS => "log(a)" }
    /// The sine of floats in radians.
    sin() { FLOATS => "sin(a)" }
    /// The cosine of floats in radians.
    cos() { FLOATS => "cos(a)" }
    /// The hyperbolic tangent of floats.
    tanh() { FLOATS => "tanh(a)" }
    /// `1 / (1 + exp(-x))` of floats.
    sigmoid() { FLOATS => "(a < 0.0 ? exp(-abs(a)) : 1.0) / (1.0 + exp(-abs(a)))" }
    /// Where floats are NaN, as a `u8` mask of 0 and 1.
    is_nan() -> U8 { FLOATS => "isnan(a)" }
    /// Where floats are infinite, as a `u8` mask of 0 and 1.
    is_infinite() -> U8 { FLOATS => "isinf(a)" }
    /// Flips every bit of integers. To invert a mask, use `equal(0)`.
    bit_not() { INTEGERS => "~a" }
    /// How many bits of each integer are set, in the same type.
    count_ones() { INTEGERS => "bitCount(a)" }
    /// How many zero bits lead each integer, in the same type.
    leading_zeros() { &[I32, U32] => "countLeadingZeros(a)", &[U8] => "countLeadingZeros(a) - 24" }
}
