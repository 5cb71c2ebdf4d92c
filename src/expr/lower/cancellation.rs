//! Drivers simplify floats as if all were finite: `(x + y) - x` becomes `y`, and `exp(log(x))` becomes `x`. That would
//! turn a NaN into a number, so such an operation takes in a constant that the driver cannot see.
//!
//! Half arithmetic gets none: its extended floats do not cancel, and its plain ones are known to be finite, except
//! under fast accuracy.

use super::Lowerer;
use crate::expr::evaluate::function_of;
use crate::expr::ir::Binary::{self, Add, Mul, Sub};
use crate::expr::ir::{Id, Kind, Op, Unary};

/// How many additions and negations are searched for a term.
const DEPTH: usize = 4;

/// A part of a sum, and whether it is subtracted.
type Term = (Id, bool);

impl Lowerer<'_> {
    /// `a op b` of floats, if a driver could simplify a NaN or an infinity out of it.
    pub(super) fn without_cancelling(&mut self, op: Binary, a: Id, b: Id) -> Option<Id> {
        let cancelled = || self.opposed_terms((a, false), (b, op != Add));
        let hides_b = match op {
            _ if self.arithmetic.half => false,
            Add | Sub => return Some(self.sum_with_nans_of(cancelled(), op, a, b)),
            Mul => a == b && self.is_function(a, &["sqrt", "inversesqrt"]),
            _ => op.is_comparison() && !cancelled().is_empty(),
        };
        hides_b.then(|| {
            let b = self.with_opaque(Mul, b, 1.0);
            self.plain(op, a, b)
        })
    }

    /// `op` of the float `a`, if a driver could take it for the inverse of what made `a`.
    pub(super) fn without_inverting(&mut self, op: Unary, a: Id) -> Option<Id> {
        let inverts = !self.arithmetic.half && is_named(op, &["exp", "exp2"]) && self.is_function(a, &["log", "log2"]);
        inverts.then(|| {
            let a = self.with_opaque(Add, a, 0.0);
            self.graph.unary(op, a, Kind::Float)
        })
    }

    /// `a op b`, or NaN where one of the `cancelled` terms is not finite. A factor on one side would instead let a
    /// fused multiply-add leave its rounding error where the terms should cancel.
    fn sum_with_nans_of(&mut self, cancelled: Vec<Id>, op: Binary, a: Id, b: Id) -> Id {
        let mut sum = self.plain(op, a, b);
        for term in cancelled {
            let zero_or_nan = self.with_opaque(Mul, term, 0.0);
            // A second one could cancel the first.
            if self.terms((sum, false), DEPTH + 1, &|(id, _)| id == zero_or_nan).is_empty() {
                sum = self.plain(Add, sum, zero_or_nan);
            }
        }
        sum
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
