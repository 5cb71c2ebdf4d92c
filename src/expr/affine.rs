//! Integers as sums of multiples of nodes, which shows what intervals cannot: that `x + 1` and
//! `x - 1` differ by two, or that `row * pitch + column` lies in that row.

use std::collections::BTreeMap;

use super::ir::{Binary, Id, Op, ScalarNode, Unary};
use super::range::Range;

/// How many operations deep a node is taken apart.
const DEPTH: usize = 8;

/// Equal to its node modulo 2^32, and so equal outright if its range lies within an `int`'s.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Affine {
    pub terms: BTreeMap<Id, i64>,
    pub constant: i64,
}

impl Affine {
    pub fn constant(constant: i64) -> Self {
        Self { terms: BTreeMap::new(), constant }
    }

    pub fn term(id: Id) -> Self {
        Self { terms: BTreeMap::from([(id, 1)]), constant: 0 }
    }

    pub fn of(id: Id, nodes: &[ScalarNode], ranges: &[Range]) -> Self {
        Self::expand(id, nodes, ranges, DEPTH)
    }

    fn expand(id: Id, nodes: &[ScalarNode], ranges: &[Range], depth: usize) -> Self {
        let inner = |id| Self::expand(id, nodes, ranges, depth - 1);
        let scaled = |id, factor| Self::default().plus(&inner(id), factor);
        match (ranges[id].single(), &nodes[id].op) {
            (Some(value), _) => Self::constant((value as i32).into()),
            _ if depth == 0 => Self::term(id),
            (_, &Op::Unary(Unary::Reinterpret, a)) if nodes[a].kind.is_integer() => inner(a),
            (_, &Op::Binary(op, a, b)) => match (op, ranges[a].single(), ranges[b].single()) {
                (Binary::Add, ..) => inner(a).plus(&inner(b), 1),
                (Binary::Sub, ..) => inner(a).plus(&inner(b), -1),
                (Binary::Mul, _, Some(factor)) => scaled(a, factor),
                (Binary::Mul, Some(factor), _) => scaled(b, factor),
                (Binary::Shl, _, Some(count)) => scaled(a, 1 << (count & 31)),
                _ => Self::term(id),
            },
            _ => Self::term(id),
        }
    }

    /// `self + factor * other`.
    pub fn plus(mut self, other: &Self, factor: i64) -> Self {
        let add = |to: i64, value: i64| i64::from(to.wrapping_add(value.wrapping_mul(factor)) as i32);
        for (&id, &coefficient) in &other.terms {
            let sum = self.terms.entry(id).or_default();
            *sum = add(*sum, coefficient);
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self.constant = add(self.constant, other.constant);
        self
    }

    pub fn range(&self, ranges: &[Range]) -> Range {
        let terms = self.terms.iter().map(|(&id, &coefficient)| ranges[id].times(Range::exactly(coefficient)));
        terms.fold(Range::exactly(self.constant), Range::plus)
    }
}
