//! Operators. As in GLSL ES nothing converts implicitly, but for a whole-number literal where a float is wanted.

use glsl_lang::ast::{self, AssignmentOpData, BinaryOpData, UnaryOpData};

use super::Checker;
use super::types::{Rvalue, Type};
use crate::ScalarType;
use crate::expr::Nodes;
use crate::expr::ir::{Binary, Id};
use crate::lang::mistake::{Checked, Mistake, Span};
use crate::lang::parse::span_of;

/// The operators that have an assigning form.
const ARITHMETIC: [(BinaryOpData, AssignmentOpData, Binary); 10] = [
    (BinaryOpData::Add, AssignmentOpData::Add, Binary::Add),
    (BinaryOpData::Sub, AssignmentOpData::Sub, Binary::Sub),
    (BinaryOpData::Mult, AssignmentOpData::Mult, Binary::Mul),
    (BinaryOpData::Div, AssignmentOpData::Div, Binary::Div),
    (BinaryOpData::Mod, AssignmentOpData::Mod, Binary::Rem),
    (BinaryOpData::LShift, AssignmentOpData::LShift, Binary::Shl),
    (BinaryOpData::RShift, AssignmentOpData::RShift, Binary::Shr),
    (BinaryOpData::BitAnd, AssignmentOpData::And, Binary::And),
    (BinaryOpData::BitOr, AssignmentOpData::Or, Binary::Or),
    (BinaryOpData::BitXor, AssignmentOpData::Xor, Binary::Xor),
];

pub(super) fn arithmetic_operator(op: &ast::BinaryOp) -> Option<Binary> {
    ARITHMETIC.iter().find(|row| row.0 == op.content).map(|row| row.2)
}

pub(super) fn assignment_operator(op: &ast::AssignmentOp) -> Option<Binary> {
    ARITHMETIC.iter().find(|row| row.1 == op.content).map(|row| row.2)
}

impl<'a> Checker<'a> {
    pub(super) fn prefix_operator(&mut self, op: &ast::UnaryOp, operand: &'a ast::Expr) -> Checked<Rvalue> {
        let value = self.value(operand)?;
        let apply: fn(&mut Nodes, Id) -> Id = match (&op.content, value.ty.scalar()) {
            (UnaryOpData::Not, _) if value.ty == Type::BOOL => Nodes::not,
            (UnaryOpData::Complement, Some(ScalarType::Int | ScalarType::Uint)) => Nodes::complement,
            (UnaryOpData::Minus, Some(scalar)) if scalar != ScalarType::Bool => Nodes::negate,
            (UnaryOpData::Add, Some(scalar)) if scalar != ScalarType::Bool => |_, a| a,
            _ => return Err(Mistake::new(span_of(op), format!("this operator does not apply to {}", value.ty))),
        };
        Ok(Rvalue { ty: value.ty, parts: value.parts.iter().map(|&part| apply(&mut self.graph, part)).collect() })
    }

    pub(super) fn infix_operator(
        &mut self,
        op: &ast::BinaryOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Checked<Rvalue> {
        let a = self.value(left)?;
        if let Some(operator) = arithmetic_operator(op) {
            let b = self.value(right)?;
            let a = self.beside(a, left, &b.ty);
            let b = self.beside(b, right, &a.ty);
            return self.arithmetic(operator, &a, &b, span_of(op));
        }
        let result = if matches!(op.content, BinaryOpData::And | BinaryOpData::Or | BinaryOpData::Xor) {
            let a = self.expect(a, &Type::BOOL, left)?.parts[0];
            let (operator, needed) = match op.content {
                BinaryOpData::And => (Binary::And, a),
                BinaryOpData::Or => (Binary::Or, self.graph.not(a)),
                _ => (Binary::Xor, self.graph.boolean(true)),
            };
            let (b, ()) = self.branch(needed, |this| this.condition(right), |_| Ok(()))?;
            self.graph.binary(operator, a, b)
        } else {
            let b = self.value(right)?;
            let a = self.beside(a, left, &b.ty);
            let b = self.expect(b, &a.ty, right)?;
            self.comparison(op, &a, &b)?
        };
        Ok(Rvalue::vector(ScalarType::Bool, vec![result]))
    }

    fn comparison(&mut self, op: &ast::BinaryOp, a: &Rvalue, b: &Rvalue) -> Checked<Id> {
        let (operator, low, high) = match op.content {
            BinaryOpData::Lt => (Binary::Less, a, b),
            BinaryOpData::Gt => (Binary::Less, b, a),
            BinaryOpData::Lte => (Binary::LessEqual, a, b),
            BinaryOpData::Gte => (Binary::LessEqual, b, a),
            _ => (Binary::Equal, a, b),
        };
        if operator != Binary::Equal && !(a.ty.is_integer() || a.ty == Type::FLOAT) {
            let message = format!("{} has no order: compare numbers, or vectors with `lessThan` and its like", a.ty);
            return Err(Mistake::new(span_of(op), message));
        }
        let each: Vec<_> =
            low.parts.iter().zip(&high.parts).map(|(&a, &b)| self.graph.binary(operator, a, b)).collect();
        let all = self.graph.join(Binary::And, &each);
        Ok(if op.content == BinaryOpData::NonEqual { self.graph.not(all) } else { all })
    }

    pub(super) fn arithmetic(&mut self, op: Binary, a: &Rvalue, b: &Rvalue, span: Span) -> Checked<Rvalue> {
        let (left, right) = (&a.ty, &b.ty);
        let shift = matches!(op, Binary::Shl | Binary::Shr);
        let takes = |ty: &Type| match ty.scalar() {
            None | Some(ScalarType::Bool) => false,
            Some(ScalarType::Float) => matches!(op, Binary::Add | Binary::Sub | Binary::Mul | Binary::Div),
            _ => true,
        };
        let has_matrix = [left, right].iter().any(|ty| matches!(ty, Type::Matrix(..)));
        let is_alike = if has_matrix { left == right } else { left.size() == right.size() };
        let remedy = if !takes(left) || !takes(right) {
            if op == Binary::Rem && left.scalar() == Some(ScalarType::Float) { ": use `mod`" } else { "" }
        } else if left.scalar() != right.scalar() && !shift {
            ": nothing converts by itself, so write `2.0`, `2u`, `float(i)` or the like"
        } else if op == Binary::Mul && has_matrix && left.size().min(right.size()) > 1 {
            match super::matrices::product(&mut self.graph, a, b) {
                Some(product) => return Ok(product),
                None => ": the first's columns must be as many as the second's rows",
            }
        } else if !is_alike && right.size() != 1 && (left.size() != 1 || shift) {
            ": their sizes differ"
        } else {
            let ty = if left.size() < right.size() { right } else { left }.clone();
            return Ok(Rvalue {
                parts: (0..ty.size()).map(|at| self.graph.binary(op, a.part(at), b.part(at))).collect(),
                ty,
            });
        };
        Err(Mistake::new(span, format!("this operator does not apply to {left} and {right}{remedy}")))
    }
}
