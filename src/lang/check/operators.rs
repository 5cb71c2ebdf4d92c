//! Operators and conversions. As in GLSL ES, nothing converts implicitly.

use glsl_lang::ast::{self, AssignmentOpData, BinaryOpData, UnaryOpData};

use super::Checker;
use super::expressions::expect;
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
        let apply: fn(&mut Nodes, Id) -> Id = match (&op.content, value.ty.scalar, value.ty.length) {
            (UnaryOpData::Not, ..) if value.ty == Type::BOOL => Nodes::not,
            (UnaryOpData::Complement, ScalarType::Int | ScalarType::Uint, None) => Nodes::complement,
            (UnaryOpData::Minus, scalar, None) if scalar != ScalarType::Bool => Nodes::negate,
            (UnaryOpData::Add, scalar, None) if scalar != ScalarType::Bool => |_, a| a,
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
            return self.arithmetic(operator, &a, &b, span_of(op));
        }
        let result = if matches!(op.content, BinaryOpData::And | BinaryOpData::Or | BinaryOpData::Xor) {
            let a = expect(a, Type::BOOL, left)?.parts[0];
            let (operator, needed) = match op.content {
                BinaryOpData::And => (Binary::And, a),
                BinaryOpData::Or => (Binary::Or, self.graph.not(a)),
                _ => (Binary::Xor, self.graph.boolean(true)),
            };
            let (b, ()) = self.branch(needed, |this| this.condition(right), |_| Ok(()))?;
            self.graph.binary(operator, a, b)
        } else {
            let b = self.value_of_type(right, a.ty)?;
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
        if operator != Binary::Equal && (!a.ty.is_scalar() || a.ty == Type::BOOL) {
            let message = format!("{} has no order: compare numbers, or vectors with `lessThan` and its like", a.ty);
            return Err(Mistake::new(span_of(op), message));
        }
        let each: Vec<_> =
            low.parts.iter().zip(&high.parts).map(|(&a, &b)| self.graph.binary(operator, a, b)).collect();
        let all = self.graph.join(Binary::And, &each);
        Ok(if op.content == BinaryOpData::NonEqual { self.graph.not(all) } else { all })
    }

    pub(super) fn arithmetic(&mut self, op: Binary, a: &Rvalue, b: &Rvalue, span: Span) -> Checked<Rvalue> {
        let (left, right) = (a.ty, b.ty);
        let shift = matches!(op, Binary::Shl | Binary::Shr);
        let takes = |ty: Type| match ty.scalar {
            _ if ty.length.is_some() => false,
            ScalarType::Bool => false,
            ScalarType::Float => matches!(op, Binary::Add | Binary::Sub | Binary::Mul | Binary::Div),
            _ => true,
        };
        let remedy = if !takes(left) || !takes(right) {
            if op == Binary::Rem && left.scalar == ScalarType::Float { ": use `mod`" } else { "" }
        } else if left.scalar != right.scalar && !shift {
            ": nothing converts by itself, so write `2.0`, `2u`, `float(i)` or the like"
        } else if left.width != right.width && right.width != 1 && (left.width != 1 || shift) {
            ": their sizes differ"
        } else {
            let parts = (0..left.width.max(right.width)).map(|at| self.graph.binary(op, a.part(at), b.part(at)));
            return Ok(Rvalue::vector(left.scalar, parts.collect()));
        };
        Err(Mistake::new(span, format!("this operator does not apply to {left} and {right}{remedy}")))
    }
}
