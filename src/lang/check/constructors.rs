//! Constructors, which are also the conversions.

use glsl_lang::ast;

use super::Checker;
use super::spelling::{Spelling, array_of};
use super::types::{Rvalue, Type};
use crate::lang::mistake::{Checked, Mistake, Span};
use crate::lang::parse::span_of;

impl<'a> Checker<'a> {
    pub(super) fn construct(
        &mut self,
        specifier: &'a ast::TypeSpecifier,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Rvalue> {
        let Spelling { mut ty, open } = self.spelling(specifier, None)?;
        let values = arguments.iter().map(|argument| self.value(argument)).collect::<Checked<Vec<_>>>()?;
        let first = values.first().ok_or_else(|| Mistake::new(span.clone(), "a constructor needs arguments"))?;
        if open > 0 {
            ty = array_of(Spelling { ty, open: open - 1 }.completed(&first.ty), values.len(), span.clone())?;
        }
        let members = match &ty {
            Type::Array(element, length) => vec![(**element).clone(); *length],
            Type::Struct(own) => own.fields.iter().map(|(_, ty)| ty.clone()).collect(),
            _ => return self.construct_from_components(ty, &values, arguments, span),
        };
        if members.len() != values.len() {
            return Err(Mistake::new(span, format!("{ty} needs {} arguments, not {}", members.len(), values.len())));
        }
        let mut parts = Vec::new();
        for ((value, member), argument) in values.into_iter().zip(&members).zip(arguments) {
            parts.extend(self.expect(value, member, argument)?.parts);
        }
        Ok(Rvalue { ty, parts })
    }

    /// A scalar, a vector or a matrix.
    fn construct_from_components(
        &mut self,
        ty: Type,
        values: &[Rvalue],
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Rvalue> {
        let (kind, mut parts) = (ty.kinds()[0], Vec::new());
        for (value, argument) in values.iter().zip(arguments) {
            if parts.len() >= ty.size() {
                return Err(Mistake::new(span_of(argument), format!("{ty} has no room for this argument")));
            }
            if value.ty.scalar().is_none() {
                return Err(Mistake::new(span_of(argument), format!("{ty} cannot be made from an array or a struct")));
            }
            parts.extend(value.parts.iter().map(|&part| self.graph.convert(part, kind)));
        }
        let parts = match (&ty, values) {
            (&Type::Matrix(columns, rows), [only]) if parts.len() == 1 || matches!(only.ty, Type::Matrix(..)) => {
                let entry = |(column, row): (usize, usize)| match only.ty {
                    Type::Matrix(width, height) if column < width && row < height => parts[column * height + row],
                    Type::Vector(..) if column == row => parts[0],
                    _ => self.graph.float(f32::from(column == row)),
                };
                (0..columns * rows).map(|at| (at / rows, at % rows)).map(entry).collect()
            }
            _ if parts.len() == 1 => parts.repeat(ty.size()),
            _ if parts.len() >= ty.size() => parts[..ty.size()].to_vec(),
            _ => return Err(Mistake::new(span, format!("{ty} needs {} components, not {}", ty.size(), parts.len()))),
        };
        Ok(Rvalue { ty, parts })
    }
}
