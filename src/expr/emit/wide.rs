//! Operations on the wide numbers of `glsl/lib/wide.glsl`, which have the range of a single in any arithmetic.

use super::Emitter;
use super::forms::Form;
use crate::expr::evaluate::MATH;
use crate::expr::ir::{Binary, Id, Kind, Unary};

impl Emitter<'_> {
    /// Whether an operation that needs no arithmetic is best done on wide numbers.
    fn has_wide(&self, ids: &[Id]) -> bool {
        self.keeps_range || ids.iter().any(|id| matches!(self.values.get(id), Some((Form::Wide | Form::Loose, _))))
    }

    /// `None` where the chip's own floats are to do it.
    pub(super) fn wide_unary(&mut self, op: Unary, a: Id, to: Kind) -> Option<(Form, String)> {
        let (function, takes, gives, cost) = match (op, self.lowered.nodes[a].kind, to) {
            (Unary::Reinterpret, _, Kind::Float) if self.keeps_range => ("wide_from_word", Form::Texel, Form::Wide, 24),
            (_, Kind::Int | Kind::Uint | Kind::Bool, _) => return None,
            _ if !self.has_wide(&[a]) => return None,
            (Unary::Reinterpret, ..) => ("word_from_wide", Form::Loose, Form::Texel, 56),
            (Unary::Negate, ..) => ("wide_negate", Form::Wide, Form::Wide, 1),
            (Unary::Abs, ..) => ("wide_abs", Form::Wide, Form::Wide, 2),
            (Unary::IsNan, ..) => ("wide_is_nan", Form::Loose, Form::Bool, 2),
            (Unary::IsInfinite, ..) => ("wide_is_infinite", Form::Loose, Form::Bool, 2),
            (Unary::Sigmoid, ..) => ("wide_sigmoid", Form::Wide, Form::Loose, 18),
            (Unary::Math(index), ..) if MATH[index].name == "tanh" => ("wide_tanh", Form::Wide, Form::Loose, 28),
            (Unary::Math(index), ..) if MATH[index].name == "exp" && self.keeps_range => {
                ("wide_exp", Form::Wide, Form::Loose, 12)
            }
            _ => return None,
        };
        let operand = self.get(a, takes);
        Some(self.define(gives, format!("{function}({operand})"), cost))
    }

    pub(super) fn wide_float_binary(&mut self, op: Binary, a: Id, b: Id) -> Option<(Form, String)> {
        let (pattern, gives, cost) = match op {
            Binary::Rem | Binary::Pow | Binary::Atan2 => return None,
            _ if !self.has_wide(&[a, b]) => return None,
            Binary::Less => ("wide_gap(A, B) < 0.0", Form::Bool, 12),
            Binary::LessEqual => ("wide_gap(A, B) <= 0.0", Form::Bool, 12),
            Binary::Equal => ("wide_gap(A, B) == 0.0", Form::Bool, 12),
            Binary::Min => ("wide_gap(B, A) < 0.0 || wide_is_nan(A) ? B : A", Form::Wide, 15),
            Binary::Max => ("wide_gap(A, B) < 0.0 || wide_is_nan(A) ? B : A", Form::Wide, 15),
            _ if !self.keeps_range => return None,
            Binary::Add => ("plus(A, B)", Form::Loose, 8),
            Binary::Sub => ("plus(A, wide_negate(B))", Form::Loose, 9),
            Binary::Mul => ("times(A, B)", Form::Loose, 7),
            _ => ("wide_divide(A, B)", Form::Loose, 14),
        };
        let (a, b) = (self.get(a, Form::Wide), self.get(b, Form::Wide));
        Some(self.define(gives, pattern.replace('A', &a).replace('B', &b), cost))
    }
}
