//! Products of matrices, and their built-in functions.

use super::builtins::{dot, pairwise};
use super::types::{Rvalue, Type};
use crate::ScalarType::Float;
use crate::expr::Nodes;
use crate::expr::ir::{Binary, Id};

pub(super) const NAMES: &[&str] = &["matrixCompMult", "outerProduct", "transpose", "determinant", "inverse"];

fn matrix(columns: usize, rows: usize, mut at: impl FnMut(usize, usize) -> Id) -> Rvalue {
    Rvalue {
        ty: Type::Matrix(columns, rows),
        parts: (0..columns * rows).map(|index| at(index / rows, index % rows)).collect(),
    }
}

/// A vector is a row on the left, and a column on the right.
pub(super) fn product(g: &mut Nodes, a: &Rvalue, b: &Rvalue) -> Option<Rvalue> {
    let (inner, rows) = if let Type::Matrix(columns, rows) = a.ty { (columns, rows) } else { (a.parts.len(), 1) };
    let (columns, other) = if let Type::Matrix(columns, rows) = b.ty { (columns, rows) } else { (1, b.parts.len()) };
    let entry = |column: usize, row: usize| {
        dot(g, &Vec::from_iter(a.parts[row..].iter().copied().step_by(rows)), &b.parts[column * inner..][..inner])
    };
    let result = (inner == other).then(|| matrix(columns, rows, entry))?;
    Some(if columns.min(rows) == 1 { Rvalue::vector(Float, result.parts) } else { result })
}

fn cofactor(g: &mut Nodes, parts: &[Id], side: usize, column: usize, row: usize) -> Id {
    let others = (0..side * side).filter(|at| at / side != column && at % side != row);
    let minor = determinant(g, &Vec::from_iter(others.map(|at| parts[at])), side - 1);
    if (column + row) % 2 == 0 { minor } else { g.negate(minor) }
}

fn determinant(g: &mut Nodes, parts: &[Id], side: usize) -> Id {
    if side == 1 {
        return parts[0];
    }
    let cofactors = Vec::from_iter((0..side).map(|row| cofactor(g, parts, side, 0, row)));
    dot(g, &parts[..side], &cofactors)
}

pub(super) fn call(g: &mut Nodes, name: &str, values: &[Rvalue]) -> Option<Rvalue> {
    let (a, b) = (&values.first()?.parts, &values.last()?.parts);
    Some(match (name, &*Vec::from_iter(values.iter().map(|value| value.ty.clone()))) {
        ("matrixCompMult", [ty @ Type::Matrix(..), other]) if ty == other => {
            Rvalue { ty: ty.clone(), parts: pairwise(g, Binary::Mul, a, b) }
        }
        ("outerProduct", &[Type::Vector(Float, rows @ 2..), Type::Vector(Float, columns @ 2..)]) => {
            matrix(columns, rows, |column, row| g.binary(Binary::Mul, a[row], b[column]))
        }
        ("transpose", &[Type::Matrix(columns, rows)]) => matrix(rows, columns, |column, row| a[row * rows + column]),
        ("determinant", &[Type::Matrix(side, rows)]) if side == rows => {
            Rvalue::vector(Float, vec![determinant(g, a, side)])
        }
        ("inverse", &[Type::Matrix(side, rows)]) if side == rows => {
            let whole = determinant(g, a, side);
            matrix(side, side, |column, row| {
                let own = cofactor(g, a, side, row, column);
                g.binary(Binary::Div, own, whole)
            })
        }
        _ => return None,
    })
}
