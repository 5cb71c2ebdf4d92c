//! Drivers simplify floats as if all were finite: `(x + y) - x` becomes `y`, and `exp(log(x))` becomes `x`. That would
//! turn a NaN into a number, so such an operation takes in a constant that the driver cannot see.
//!
//! Half arithmetic needs none, since its plain floats are known to be finite and its extended ones do not cancel.

use super::Lowerer;
use crate::expr::evaluate::function_of;
use crate::expr::ir::Binary::{self, Add, Mul, Sub};
use crate::expr::ir::{Id, Kind, Op, Unary};

/// How many additions and negations are searched for a term. Mesa's rules see through two.
const DEPTH: usize = 4;

/// A part of a sum, and whether it is subtracted.
type Term = (Id, bool);

impl Lowerer<'_> {
    /// `a op b` of floats, if a driver could simplify a NaN or an infinity out of it.
    pub(super) fn without_cancelling(&mut self, op: Binary, a: Id, b: Id) -> Option<Id> {
        let is_sum = matches!(op, Add | Sub);
        let cancelled = match op {
            _ if self.arithmetic.half => return None,
            Mul if a == b && self.is_function(a, &["sqrt", "inversesqrt"]) => vec![a],
            _ if is_sum || op.is_comparison() => self.opposed_terms((a, false), (b, op != Add)),
            _ => return None,
        };
        if cancelled.is_empty() {
            return None;
        }
        if !is_sum {
            let b = self.with_opaque(Mul, b, 1.0);
            return Some(self.plain(op, a, b));
        }
        // A factor on one side would let a fused multiply-add leave its rounding error where the terms should cancel.
        let mut sum = self.plain(op, a, b);
        for term in cancelled {
            let zero_or_nan = self.with_opaque(Mul, term, 0.0);
            // A second one could cancel the first.
            if self.terms((sum, false), DEPTH + 1, &|(id, _)| id == zero_or_nan).is_empty() {
                sum = self.plain(Add, sum, zero_or_nan);
            }
        }
        Some(sum)
    }

    /// `a` as the operand of `op`, such that a driver cannot take the two for inverses.
    pub(super) fn uncancelled_operand(&mut self, op: Unary, a: Id) -> Id {
        let inverts = is_named(op, &["exp", "exp2"]) && self.is_function(a, &["log", "log2"]);
        if inverts && !self.arithmetic.half { self.with_opaque(Add, a, 0.0) } else { a }
    }

    fn with_opaque(&mut self, op: Binary, a: Id, constant: f32) -> Id {
        let constant = self.graph.add(Op::Opaque(constant.to_bits()), Kind::Float);
        self.plain(op, a, constant)
    }

    fn is_function(&self, id: Id, names: &[&str]) -> bool {
        matches!(self.graph.nodes[id].op, Op::Unary(op, _) if is_named(op, names))
    }

    /// The parts that `left` and `right` have with opposite signs. Finite constants may cancel, and are left out.
    fn opposed_terms(&self, left: Term, right: Term) -> Vec<Id> {
        let is_finite = |id| self.graph.known(id).is_some_and(|bits| f32::from_bits(bits).is_finite());
        self.terms(left, DEPTH, &|(id, negative)| {
            !is_finite(id) && !self.terms(right, DEPTH, &|term| term == (id, !negative)).is_empty()
        })
    }

    /// The largest parts of a sum that are `wanted`.
    fn terms(&self, (id, negative): Term, depth: usize, wanted: &dyn Fn(Term) -> bool) -> Vec<Id> {
        match (&self.graph.nodes[id].op, depth.checked_sub(1)) {
            _ if wanted((id, negative)) => vec![id],
            (&Op::Unary(Unary::Negate, a), Some(depth)) => self.terms((a, !negative), depth, wanted),
            (&Op::Binary(op @ (Add | Sub), a, b), Some(depth)) => {
                [(a, negative), (b, negative != (op == Sub))].map(|part| self.terms(part, depth, wanted)).concat()
            }
            _ => Vec::new(),
        }
    }
}

fn is_named(op: Unary, names: &[&str]) -> bool {
    function_of(op).is_some_and(|function| names.contains(&function.name))
}
