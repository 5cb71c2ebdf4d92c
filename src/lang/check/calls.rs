//! Constructors, `.length()`, and calls of the kernel's own and native functions.

use std::rc::Rc;

use glsl_lang::ast::{self, ExprData, FunIdentifierData};

use super::frame::{Binding, Frame, JumpTarget};
use super::pushes::PUSH;
use super::statements::CONSTANT;
use super::types::{Evaluated, Passing, Rvalue, Spelling, Type, within_array_limit};
use super::{Checker, UserFunction};
use crate::ScalarType;
use crate::expr::ir::{Kind, Op};
use crate::lang::mistake::{Checked, Mistake, Span};
use crate::lang::parse::span_of;

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a ast::FunIdentifier,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Evaluated> {
        let callee = match &callee.content {
            FunIdentifierData::TypeSpecifier(ty) => return self.construct(ty, arguments, span).map(Evaluated::Rvalue),
            FunIdentifierData::Expr(callee) => callee,
        };
        match &callee.content {
            ExprData::Variable(name) => self.call_named(name, arguments),
            ExprData::Dot(whole, method) if method.as_str() == "length" && arguments.is_empty() => {
                self.length(whole).map(Evaluated::Rvalue)
            }
            _ => Err(Mistake::new(span_of(callee), "this is not a function")),
        }
    }

    fn length(&mut self, whole: &'a ast::Expr) -> Checked<Rvalue> {
        match self.operand(whole)? {
            Evaluated::Subarray(view) => {
                let length = Op::Length { parameter: view.parameter, axis: view.index.len() };
                Ok(Rvalue::vector(ScalarType::Int, vec![self.graph.add(length, Kind::Int)]))
            }
            Evaluated::Rvalue(Rvalue { ty, .. }) if !ty.is_scalar() => {
                Ok(self.literal(ScalarType::Int, ty.length.unwrap_or(ty.width) as u32))
            }
            other => Err(Mistake::new(span_of(whole), format!("{other} has no length"))),
        }
    }

    fn construct(
        &mut self,
        specifier: &'a ast::TypeSpecifier,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Rvalue> {
        let Spelling { mut ty, open } = self.spelling(specifier, None)?;
        if open > 1 || arguments.is_empty() {
            return Err(Mistake::new(span, "a constructor needs arguments, and builds at most one dimension"));
        }
        if open == 1 {
            ty.length = Some(within_array_limit(arguments.len(), span.clone())?);
        }
        let mut parts = Vec::new();
        for argument in arguments {
            if parts.len() >= ty.size() {
                return Err(Mistake::new(span_of(argument), format!("{ty} has no room for this argument")));
            }
            let value = match ty.length {
                Some(_) => self.value_of_type(argument, Type::vector(ty.scalar, ty.width))?,
                None => self.value(argument)?,
            };
            if value.ty.length.is_some() {
                return Err(Mistake::new(span_of(argument), format!("{ty} cannot be made from an array")));
            }
            parts.extend(value.parts.iter().map(|&part| self.graph.convert(part, ty.scalar.kind())));
        }
        if parts.len() < ty.size() && (parts.len() > 1 || ty.length.is_some()) {
            return Err(Mistake::new(span, format!("{ty} needs {} components, not {}", ty.size(), parts.len())));
        }
        parts.resize(ty.size(), parts[0]);
        Ok(Rvalue { ty, parts })
    }

    fn call_named(&mut self, name: &ast::Identifier, arguments: &'a [ast::Expr]) -> Checked<Evaluated> {
        let (text, span) = (name.as_str(), span_of(name));
        let overloads = self.functions.get(text).cloned().unwrap_or_default();
        let native = self.natives.iter().position(|native| native.name == text);
        if text == PUSH && overloads.is_empty() && native.is_none() {
            return self.push(arguments, span).map(|()| Evaluated::Void);
        }
        // An argument is evaluated once, so whether it is a place is settled before its type is known.
        let (mut operands, mut places) = (Vec::new(), Vec::new());
        for (at, argument) in arguments.iter().enumerate() {
            let mut formals = overloads.iter().map(|f| &f.signature.parameters).filter(|p| p.len() == arguments.len());
            let place =
                if formals.any(|formals| formals[at].passing.writes()) { Some(self.place(argument)?) } else { None };
            operands.push(match &place {
                Some(place) => Evaluated::Rvalue(self.read(place)),
                None => self.operand(argument)?,
            });
            places.push(place);
        }
        let types: Vec<_> = operands.iter().map(Evaluated::to_string).collect();
        self.steps += overloads.len();
        if let Some(function) =
            overloads.iter().find(|f| f.signature.parameters.iter().map(|p| p.spelling()).eq(types.clone()))
        {
            let (result, written) = self.inline(function, operands, span)?;
            let outs = places.iter().zip(&function.signature.parameters).filter(|(_, formal)| formal.passing.writes());
            for (place, value) in outs.filter_map(|(place, _)| place.as_ref()).zip(written) {
                self.write(place, &value);
            }
            return Ok(result);
        }

        let known = !overloads.is_empty() || native.is_some() || super::builtins::is_built_in(text);
        if !known {
            return Err(Mistake::new(span, format!("there is no function named `{text}`")));
        }
        let values = operands.into_iter().map(|operand| match operand {
            Evaluated::Rvalue(value) if value.ty.length.is_none() => Some(value),
            _ => None,
        });
        let result = values.collect::<Option<Vec<_>>>().and_then(|values| match native {
            Some(function) => self.call_native(function, &values),
            None => super::builtins::call(&mut self.graph, text, &values),
        });
        result
            .map(Evaluated::Rvalue)
            .ok_or_else(|| Mistake::new(span, format!("no form of `{text}` takes ({})", types.join(", "))))
    }

    fn call_native(&mut self, function: usize, values: &[Rvalue]) -> Option<Rvalue> {
        let native = &self.natives[function];
        let expected = native.parameters.iter().map(|&width| Type::vector(ScalarType::Float, width));
        if !expected.eq(values.iter().map(|value| value.ty)) {
            return None;
        }
        let arguments: Vec<_> = values.iter().flat_map(|value| value.parts.clone()).collect();
        let active = self.active();
        let parts = (0..native.components).map(|component| {
            self.graph.add(Op::Native { function, arguments: arguments.clone(), component, active }, Kind::Float)
        });
        Some(Rvalue::vector(ScalarType::Float, parts.collect()))
    }

    /// Walks a function's body. Returns its result, and the last values of its `out` and `inout` parameters.
    pub(super) fn inline(
        &mut self,
        function: &Rc<UserFunction<'a>>,
        arguments: Vec<Evaluated>,
        span: Span,
    ) -> Checked<(Evaluated, Vec<Rvalue>)> {
        let name = function.name();
        if self.calls.iter().any(|caller| Rc::ptr_eq(caller, function)) {
            let message =
                format!("`{}` calls itself, and a GPU has no stack: use a loop in place of recursion", name.as_str());
            return Err(Mistake::new(span, message));
        }
        let signature = &function.signature;
        let mut frame = Frame::new(self.graph.boolean(true), self.active());
        frame.result = signature.result;
        frame.slots.extend(signature.result.map(|ty| self.zero(ty).parts).unwrap_or_default());
        frame.slots.push(self.graph.boolean(false));
        let mut written = Vec::new();
        for (formal, argument) in signature.parameters.iter().zip(arguments) {
            let value = match argument {
                _ if formal.passing == Passing::Stream => {
                    frame.bind(&formal.name, Binding::Stream, formal.span.clone())?;
                    continue;
                }
                Evaluated::Subarray(view) => {
                    frame.bind(&formal.name, Binding::Subarray(view), formal.span.clone())?;
                    continue;
                }
                Evaluated::Rvalue(value) if formal.passing != Passing::Out => value,
                _ => self.zero(formal.ty),
            };
            if formal.passing.writes() {
                written.push((formal.ty, frame.slots.len()));
            }
            frame.declare(
                &formal.name,
                value,
                (formal.passing == Passing::Const).then_some(CONSTANT),
                formal.span.clone(),
            )?;
        }
        frame.targets.push(JumpTarget::new(frame.slots.len()));

        let caller = std::mem::replace(&mut self.frame, frame);
        self.calls.push(Rc::clone(function));
        self.statements(&function.definition.statement)?;
        if signature.result.is_some() && self.is_reachable() {
            return Err(Mistake::new(
                span_of(name),
                format!("`{}` can reach its end without a `return`", name.as_str()),
            ));
        }
        self.land();
        self.calls.pop();
        let slots = std::mem::replace(&mut self.frame, caller).slots;
        let value = |(ty, first): (Type, usize)| Rvalue { ty, parts: slots[first..][..ty.size()].to_vec() };
        let result = signature.result.map_or(Evaluated::Void, |ty| Evaluated::Rvalue(value((ty, 0))));
        Ok((result, written.into_iter().map(value).collect()))
    }
}
