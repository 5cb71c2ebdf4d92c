//! Builds a list of nodes, folding constants and sharing repeated operations as it goes.

use std::collections::HashMap;

use super::evaluate;
use super::ir::{Binary, Id, Kind, Op, ScalarNode, Unary};

#[derive(Default)]
pub(crate) struct Nodes {
    pub nodes: Vec<ScalarNode>,
    /// The nodes that are in scope: those of a finished loop are not.
    shared: HashMap<ScalarNode, Id>,
}

impl Nodes {
    pub fn kind(&self, id: Id) -> Kind {
        self.nodes[id].kind
    }

    pub fn known(&self, id: Id) -> Option<u32> {
        self.nodes[id].known()
    }

    /// Adds a node that is never shared with an equal one.
    pub fn push(&mut self, op: Op, kind: Kind) -> Id {
        self.nodes.push(ScalarNode { op, kind });
        self.nodes.len() - 1
    }

    /// Adds a node, or finds an equal one.
    pub fn add(&mut self, op: Op, kind: Kind) -> Id {
        let next = self.nodes.len();
        *self.shared.entry(ScalarNode { op, kind }).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            next
        })
    }

    pub fn constant(&mut self, kind: Kind, bits: u32) -> Id {
        self.add(Op::Constant(bits), kind)
    }

    pub fn float(&mut self, value: f32) -> Id {
        self.constant(Kind::Float, value.to_bits())
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        self.constant(Kind::Bool, value.into())
    }

    /// The result of folding `operands`, which depends on a shape if one of them does.
    pub fn folded(&mut self, kind: Kind, bits: u32, operands: &[Id]) -> Id {
        let sized = operands.iter().any(|&id| matches!(self.nodes[id].op, Op::Size(_)));
        let op = if sized && kind != Kind::Bool { Op::Size(bits) } else { Op::Constant(bits) };
        self.add(op, kind)
    }

    pub fn unary(&mut self, op: Unary, a: Id, kind: Kind) -> Id {
        if let Some(bits) = self.known(a) {
            return self.folded(kind, evaluate::unary(op, self.kind(a), kind, bits), &[a]);
        }
        match (op, &self.nodes[a].op) {
            (Unary::Reinterpret, _) if self.kind(a) == kind => a,
            (Unary::Reinterpret, &Op::Unary(Unary::Reinterpret, inner)) => self.unary(op, inner, kind),
            (Unary::Not | Unary::Negate, &Op::Unary(previous, inner)) if previous == op => inner,
            _ => self.add(Op::Unary(op, a), kind),
        }
    }

    pub fn not(&mut self, a: Id) -> Id {
        self.unary(Unary::Not, a, Kind::Bool)
    }

    pub fn reinterpret(&mut self, a: Id, kind: Kind) -> Id {
        self.unary(Unary::Reinterpret, a, kind)
    }

    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        use Binary::{Add, And, Div, Equal, Mul, Or, Shl, Shr, Sub, Xor};
        let operand = self.kind(a);
        let kind = if op.is_comparison() { Kind::Bool } else { operand };
        let ones = if operand == Kind::Bool { 1 } else { u32::MAX };
        match (op, self.known(a), self.known(b)) {
            (_, Some(x), Some(y)) => self.folded(kind, evaluate::binary(op, operand, x, y), &[a, b]),
            (Add | Mul | And | Or | Xor | Equal, Some(_), None) => self.binary(op, b, a),
            (Mul | Div, _, Some(0x3f80_0000)) if operand == Kind::Float => a,
            _ if operand == Kind::Float => self.add(Op::Binary(op, a, b), kind),
            (Add | Sub | Or | Xor | Shl | Shr, _, Some(0)) | (Mul | Div, _, Some(1)) => a,
            (Mul | And, _, Some(0)) => b,
            (And, _, Some(y)) if y == ones => a,
            (Or, _, Some(y)) if y == ones => b,
            (And | Or, ..) if a == b => a,
            _ => self.add(Op::Binary(op, a, b), kind),
        }
    }

    /// `a op constant`, with a constant of `a`'s kind.
    pub fn with_constant(&mut self, op: Binary, a: Id, bits: u32) -> Id {
        let b = self.constant(self.kind(a), bits);
        self.binary(op, a, b)
    }

    pub fn select(&mut self, condition: Id, a: Id, b: Id) -> Id {
        let kind = self.kind(a);
        match (self.known(condition), &self.nodes[condition].op) {
            (Some(0), _) => b,
            (Some(_), _) => a,
            _ if a == b => a,
            (_, &Op::Unary(Unary::Not, inverse)) => self.select(inverse, b, a),
            _ if kind == Kind::Bool && self.known(a) == Some(1) => self.binary(Binary::Or, condition, b),
            _ if kind == Kind::Bool && self.known(b) == Some(0) => self.binary(Binary::And, condition, a),
            _ => self.add(Op::Select(condition, a, b), kind),
        }
    }

    /// Starts a loop whose state has these first values. Its carried nodes follow the one returned.
    pub fn begin_loop(&mut self, first: &[Id]) -> Id {
        let start = self.push(Op::Loop { carried: first.len(), test: 0, end: 0 }, Kind::Bool);
        for &value in first {
            self.push(Op::Carried(value), self.kind(value));
        }
        start
    }

    /// Ends the loop that began at `start`, and returns the last values of its state.
    pub fn end_loop(&mut self, start: Id, test: Id, next: Vec<Id>) -> Vec<Id> {
        let carried = next.len();
        let end = self.push(Op::Repeat(next), Kind::Bool);
        self.nodes[start].op = Op::Loop { carried, test, end };
        for node in &self.nodes[start..] {
            self.shared.remove(node);
        }
        (start + 1..=start + carried).map(|id| self.push(Op::Exit(id), self.kind(id))).collect()
    }

    pub fn negate(&mut self, a: Id) -> Id {
        match self.kind(a) {
            Kind::Float => self.unary(Unary::Negate, a, Kind::Float),
            kind => {
                let zero = self.constant(kind, 0);
                self.binary(Binary::Sub, zero, a)
            }
        }
    }

    /// As a subtraction, its range is exact.
    pub fn complement(&mut self, a: Id) -> Id {
        let ones = self.constant(self.kind(a), u32::MAX);
        self.binary(Binary::Sub, ones, a)
    }

    pub fn not_equal(&mut self, a: Id, b: Id) -> Id {
        let equal = self.binary(Binary::Equal, a, b);
        self.not(equal)
    }

    /// Converts by value, as a constructor does.
    pub fn convert(&mut self, a: Id, to: Kind) -> Id {
        match (self.kind(a), to) {
            (from, _) if from == to => a,
            (from, Kind::Bool) => {
                let zero = self.constant(from, 0);
                self.not_equal(a, zero)
            }
            (Kind::Bool, _) => {
                let one = self.constant(to, if to == Kind::Float { 1f32.to_bits() } else { 1 });
                let zero = self.constant(to, 0);
                self.select(a, one, zero)
            }
            (Kind::Float, _) | (_, Kind::Float) => self.unary(Unary::Convert, a, to),
            _ => self.reinterpret(a, to),
        }
    }

    /// Joins one or more values with `op`, from the left.
    pub fn join(&mut self, op: Binary, parts: &[Id]) -> Id {
        parts[1..].iter().fold(parts[0], |joined, &part| self.binary(op, joined, part))
    }
}
