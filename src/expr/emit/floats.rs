//! Operations on floats and booleans, and conversions.

use super::Emitter;
use super::forms::{Form, channel};
use crate::ScalarType;
use crate::expr::evaluate::MATH;
use crate::expr::ir::{Binary, Id, Kind, Unary};
use crate::expr::uniforms::Rule;

impl Emitter<'_> {
    pub(super) fn unary(&mut self, op: Unary, a: Id, id: Id) -> (Form, String) {
        let (from, to, native) = (self.lowered.nodes[a].kind, self.lowered.nodes[id].kind, self.arithmetic.native);
        if let Some(wide) = self.wide_unary(op, a, to) {
            return wide;
        }
        let (load_cost, store_cost) = if self.arithmetic.half { (46, 86) } else { (20, 39) };
        let is_texel = self.values.get(&a).is_some_and(|(form, _)| *form == Form::Texel);
        let (function, takes, gives, cost) = match (op, from, to) {
            (Unary::Not, ..) => ("!", Form::Bool, Form::Bool, 1),
            (Unary::Negate, ..) => ("-", Form::Float, Form::Float, 0),
            (Unary::Abs, Kind::Float, _) => ("abs", Form::Float, Form::Float, 0),
            (Unary::Abs, ..) if self.prefers_small(&[a]) => ("abs", Form::Small, Form::Small, 0),
            (Unary::Abs, ..) => ("bits_magnitude", Form::Bits, Form::Bits, 14),
            (Unary::Math(index), ..) => (MATH[index].glsl, Form::Float, Form::Float, MATH[index].cost),
            (Unary::Sigmoid, ..) => ("safe_sigmoid", Form::Float, Form::Float, 8),
            (Unary::Byte, ..) => ("byte_of", Form::Float, Form::Small, 2),
            (Unary::IsNan, ..) => ("float_is_nan", Form::Float, Form::Bool, 5),
            (Unary::IsInfinite, ..) => ("float_is_infinite", Form::Float, Form::Bool, 1),
            (Unary::BitCount, ..) => ("bits_count", Form::Bits, Form::Small, 22),
            (Unary::HighestBit, ..) => ("bits_highest", Form::Bits, Form::Small, 16),

            (Unary::Convert, Kind::Float, Kind::Int) => ("signed_from_float", Form::Float, Form::Bits, 38),
            (Unary::Convert, Kind::Float, _) => ("unsigned_from_float", Form::Float, Form::Bits, 16),
            (Unary::Convert, ..) if self.is_small(a) => return (Form::Float, self.get(a, Form::Small)),
            (Unary::Convert, Kind::Int, _) => ("float_from_signed", Form::Bits, Form::Float, 20),
            (Unary::Convert, ..) => ("float_from_unsigned", Form::Bits, Form::Float, 4),

            (Unary::Reinterpret, Kind::Float, _) if native => ("floatBitsToUint", Form::Float, Form::Bits, 0),
            (Unary::Reinterpret, Kind::Float, _) => ("store_float", Form::Float, Form::Texel, store_cost),
            (Unary::Reinterpret, _, Kind::Float) if native && !is_texel => {
                ("uintBitsToFloat", Form::Bits, Form::Float, 0)
            }
            (Unary::Reinterpret, _, Kind::Float) => ("load_float", Form::Texel, Form::Float, load_cost),
            (Unary::Reinterpret, ..) => {
                // A small float holds the value, which the two kinds share only where it is not negative.
                return match self.natural(a) {
                    (Form::Small, _) if self.lowered.ranges[a].lo < 0 => (Form::Bits, self.get(a, Form::Bits)),
                    same => same,
                };
            }
        };
        let operand = self.get(a, takes);
        self.define(gives, format!("{function}({operand})"), cost)
    }

    /// An operation that GLSL spells alike for floats and for the integers that they hold.
    pub(super) fn common_binary(&mut self, op: Binary, form: Form, a: Id, b: Id) -> Option<(Form, String)> {
        let (a, b) = (self.get(a, form), self.get(b, form));
        let expression = match op {
            Binary::Add => format!("{a} + {b}"),
            Binary::Sub => format!("{a} - {b}"),
            Binary::Mul => format!("{a} * {b}"),
            Binary::Min => format!("min({a}, {b})"),
            Binary::Max => format!("max({a}, {b})"),
            Binary::Less => format!("{a} < {b}"),
            Binary::LessEqual => format!("{a} <= {b}"),
            Binary::Equal => format!("{a} == {b}"),
            _ => return None,
        };
        Some(self.define(if op.is_comparison() { Form::Bool } else { form }, expression, 1))
    }

    pub(super) fn float_binary(&mut self, op: Binary, a: Id, b: Id) -> (Form, String) {
        self.wide_float_binary(op, a, b).or_else(|| self.common_binary(op, Form::Float, a, b)).unwrap_or_else(|| {
            let (a, b) = (self.get(a, Form::Float), self.get(b, Form::Float));
            let (expression, cost) = match op {
                Binary::Rem => (format!("safe_mod({a}, {b})"), 14),
                Binary::Pow => (format!("safe_pow({a}, {b})"), 36),
                Binary::Atan2 => (format!("safe_atan({a}, {b})"), 40),
                _ => (format!("{a} / {b}"), 2),
            };
            self.define(Form::Float, expression, cost)
        })
    }

    pub(super) fn logic(&mut self, op: Binary, a: Id, b: Id) -> (Form, String) {
        let operator = match op {
            Binary::And => "&&",
            Binary::Or => "||",
            Binary::Xor => "!=",
            _ => "==",
        };
        let (a, b) = (self.get(a, Form::Bool), self.get(b, Form::Bool));
        self.define(Form::Bool, format!("{a} {operator} {b}"), 1)
    }

    pub(super) fn dequantize(&mut self, parameter: usize, high: Id, low: Id) -> (Form, String) {
        let rule = |index| Rule::Coding { parameter, index };
        let (range, scale) = (self.uniforms.place(&[0, 1, 2, 3].map(rule)), self.uniforms.place(&[4, 5].map(rule)));
        let (high, low) = (self.get(high, Form::Small), self.get(low, Form::Small));
        self.define(Form::Float, format!("float_from_fixed({high}, {low}, {range}, {scale})"), 7)
    }

    pub(super) fn native(&mut self, function: usize, arguments: &[Id], component: usize) -> (Form, String) {
        let native = &self.request.program.natives[function];
        let mut scalars = arguments.iter();
        let mut vectors = Vec::new();
        for &width in &native.parameters {
            let parts: Vec<_> = scalars.by_ref().take(width).map(|&id| self.get(id, Form::Float)).collect();
            vectors.push(format!("{}({})", ScalarType::Float.name(width), parts.join(", ")));
        }
        let call = format!("native{function}({})", vectors.join(", "));
        if !self.named.contains_key(&call) {
            // Compilers unroll short loops, and all of them for a chip that has none.
            let unrolled = native.iterations <= 33 || !self.request.caps.loops();
            let instructions = if unrolled { native.work } else { native.size };
            self.spend_in_loop(instructions.saturating_mul(2), native.work.saturating_mul(2), native.iterations);
            self.natives.insert(function);
        }
        let result = self.name(&ScalarType::Float.name(native.components), call, 0);
        (Form::Float, if native.components == 1 { result } else { format!("{result}.{}", channel(component)) })
    }
}
