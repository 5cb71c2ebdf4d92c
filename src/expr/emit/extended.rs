//! Operations on extended floats, which have a single's range and NaN on chips whose own floats lack them.

use super::Emitter;
use super::forms::Form;
use crate::expr::evaluate::{BeyondHalf, Domain, Math};
use crate::expr::ir::{Binary, Id, Kind, Op, Unary};

impl Emitter<'_> {
    /// The instructions of a function that has one form for half arithmetic and one for single.
    fn by_arithmetic(&self, half: u64, single: u64) -> u64 {
        if self.arithmetic.half { half } else { single }
    }

    /// `value`, which holds `id` with `shift`, as an extended float.
    pub(super) fn extend(&mut self, id: Id, value: &str, shift: i32) -> String {
        let (call, cost) = match self.extends && self.scales.reals[id].is_finite() {
            // In a uniform, so that tensors of other ranges share the shader.
            true if matches!(self.lowered.nodes[id].op, Op::Dequantize { .. }) => {
                (format!("extended_scaled({value}, {})", self.in_uniform(shift as f32)), self.by_arithmetic(20, 0))
            }
            true => (format!("extended_scaled({value}, {shift}.0)"), self.by_arithmetic(20, 0)),
            false => (format!("extended_from_float({value})"), self.by_arithmetic(27, 5)),
        };
        self.name("Extended", call, cost)
    }

    /// The extended `value` of `id` as a float of the chip's own, with `shift`.
    pub(super) fn reduce(&mut self, id: Id, value: &str, shift: i32) -> String {
        let (call, cost) = match self.extends && self.scales.shifts(id).contains(&shift) {
            true => (format!("scaled_from_extended({value}, {shift}.0)"), self.by_arithmetic(3, 0)),
            false => (format!("float_from_extended({value})"), self.by_arithmetic(9, 3)),
        };
        self.name("float", call, cost)
    }

    /// `op` of the float `a`, for any but a [`Math`].
    pub(super) fn extended_unary(&mut self, op: Unary, a: Id, to: Kind) -> (Form, String) {
        let (function, gives, half, single) = match (op, to) {
            (Unary::Negate, _) => ("extended_negate", Form::Extended, 1, 1),
            (Unary::Abs, _) => ("extended_abs", Form::Extended, 1, 1),
            (Unary::IsNan, _) => ("extended_is_nan", Form::Bool, 1, 1),
            (Unary::IsInfinite, _) => ("extended_is_infinite", Form::Bool, 2, 3),
            (Unary::Byte, _) => ("byte_from_extended", Form::Small, 6, 3),
            (Unary::Convert, Kind::Int) => ("signed_from_extended", Form::Bits, 30, 40),
            (Unary::Convert, _) => ("unsigned_from_extended", Form::Bits, 16, 18),
            _ => ("word_from_extended", Form::Texel, 18, 41),
        };
        let operand = self.get(a, Form::Extended);
        self.define(gives, format!("{function}({operand})"), self.by_arithmetic(half, single))
    }

    pub(super) fn extended_binary(&mut self, op: Binary, a: Id, b: Id) -> (Form, String) {
        let (function, half, single) = match op {
            Binary::Add => ("add", 28, 6),
            Binary::Sub => ("subtract", 29, 6),
            Binary::Mul => ("multiply", 16, 8),
            Binary::Div => ("divide", 18, 14),
            Binary::Min => ("min", 12, 5),
            Binary::Max => ("max", 12, 5),
            Binary::Less => ("less", 10, 3),
            Binary::LessEqual => ("less_equal", 10, 3),
            Binary::Equal => ("equal", 10, 3),
            Binary::Pow => ("pow", 130, 62),
            _ => ("atan2", 90, 46),
        };
        self.libraries.extended_math |= matches!(op, Binary::Pow | Binary::Atan2);
        let (a, b) = (self.get(a, Form::Extended), self.get(b, Form::Extended));
        let gives = if op.is_comparison() { Form::Bool } else { Form::Extended };
        self.define(gives, format!("extended_{function}({a}, {b})"), self.by_arithmetic(half, single))
    }

    pub(super) fn extended_math(&mut self, function: &Math, a: Id) -> (Form, String) {
        let a = self.get(a, Form::Extended);
        let x = self.name("float", format!("extended_argument({a})"), self.by_arithmetic(5, 0));
        let plain = format!("extended_scaled({}({x}), 0.0)", function.glsl);
        let value = match function.beyond_half {
            _ if !self.arithmetic.half => plain,
            BeyondHalf::Levels => plain,
            BeyondHalf::KeepsTiny => format!("(extended_is_tiny({a}) ? {a} : {plain})"),
            BeyondHalf::KeepsHuge => format!("(extended_is_whole({a}) ? {a} : {plain})"),
            BeyondHalf::Own => format!("extended_{}({a})", function.name),
        };
        self.libraries.extended_math = true;
        let outside = outside(function.domain, &x, &format!("extended_is_infinite({a})"));
        let cost = self.math_cost(function) + self.by_arithmetic(28, 4);
        self.define(Form::Extended, format!("extended_is_nan({a}){outside} ? EXTENDED_NAN : {value}"), cost)
    }
}

/// More conditions, after ` || `, for `x` to lie outside `domain`.
pub(super) fn outside(domain: Domain, x: &str, is_infinite: &str) -> String {
    match domain {
        Domain::All => String::new(),
        Domain::Finite => format!(" || {is_infinite}"),
        Domain::From(least) => format!(" || {x} < {least:?}"),
        Domain::Unit => format!(" || abs({x}) > 1.0"),
    }
}
