//! Statements and declarations.

use glsl_lang::ast::{self, JumpStatementData, SelectionRestStatementData, StatementData};

use super::Checker;
use super::frame::{Binding, Landing};
use super::spelling::{Spelling, passing};
use super::types::{Passing, Rvalue};
use crate::expr::limits;
use crate::lang::mistake::{Checked, Mistake};
use crate::lang::parse::span_of;

pub(super) const CONSTANT: &str = "it is a constant";

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, block: &'a ast::CompoundStatement) -> Checked<()> {
        block.statement_list.iter().try_for_each(|statement| self.statement(statement))
    }

    pub(super) fn statement(&mut self, statement: &'a ast::Statement) -> Checked<()> {
        self.nested(span_of(statement), |this| match &statement.content {
            StatementData::Declaration(declaration) => this.declaration(declaration),
            StatementData::Expression(expression) => expression.0.iter().try_for_each(|e| this.operand(e).map(drop)),
            StatementData::Compound(block) => this.scoped(|this| this.statements(block)),
            StatementData::Selection(selection) => this.selection(selection),
            StatementData::Iteration(iteration) => this.iteration(iteration),
            StatementData::Jump(jump) => this.jump_statement(jump),
            StatementData::Switch(switch) => this.switch(switch),
            StatementData::CaseLabel(_) => {
                Err(Mistake::new(span_of(statement), "a label belongs directly inside a `switch`"))
            }
        })
    }

    fn selection(&mut self, selection: &'a ast::SelectionStatement) -> Checked<()> {
        let condition = self.condition(&selection.cond)?;
        let (then, otherwise) = match &selection.rest.content {
            SelectionRestStatementData::Statement(then) => (then, None),
            SelectionRestStatementData::Else(then, otherwise) => (then, Some(otherwise)),
        };
        self.branch(condition, |this| this.statement(then), |this| otherwise.map_or(Ok(()), |s| this.statement(s)))?;
        Ok(())
    }

    fn jump_statement(&mut self, jump: &'a ast::JumpStatement) -> Checked<()> {
        let refuse = |message: String| Err(Mistake::new(span_of(jump), message));
        match (&jump.content, self.frame.result.clone()) {
            (JumpStatementData::Discard, _) => {
                return refuse("kernels have no `discard`: every thread gives a value".into());
            }
            (JumpStatementData::Break | JumpStatementData::Continue, _) => {
                let is_break = jump.content == JumpStatementData::Break;
                let landings = if is_break { &[Landing::Loop, Landing::Switch][..] } else { &[Landing::Trip] };
                if self.frame.innermost(landings).is_none() {
                    return refuse("`break` and `continue` belong inside a loop".into());
                }
                self.jump(landings);
            }
            (JumpStatementData::Return(None), Some(ty)) => return refuse(format!("this function must return {ty}")),
            (JumpStatementData::Return(Some(_)), None) => return refuse("a void function returns no value".into()),
            (JumpStatementData::Return(expression), result) => {
                let returned = self.returned_slot();
                if let (Some(expression), Some(ty)) = (expression, result) {
                    let value = self.value_of_type(expression, &ty)?;
                    self.frame.slots[returned + 1..][..ty.size()].copy_from_slice(&value.parts);
                }
                self.frame.slots[returned] = self.graph.boolean(true);
                self.leave_function();
            }
        }
        Ok(())
    }

    pub(super) fn declaration(&mut self, declaration: &'a ast::Declaration) -> Checked<()> {
        let list = match &declaration.content {
            ast::DeclarationData::InitDeclaratorList(list) => list,
            // Functions may come in any order, and precision is the device's.
            ast::DeclarationData::FunctionPrototype(_) | ast::DeclarationData::Precision(..) => return Ok(()),
            ast::DeclarationData::Block(_) => {
                return Err(Mistake::new(
                    span_of(declaration),
                    "kernels have no interface blocks: inputs are the parameters of `kernel`",
                ));
            }
            _ => return Err(Mistake::new(span_of(declaration), "kernels have no declaration of a qualifier alone")),
        };
        let (head, is_global) = (&list.head, self.calls.is_empty());
        let says_in = |part: &ast::TypeQualifierSpec| matches!(part.content, ast::TypeQualifierSpecData::Storage(_));
        let constant = match passing(head.ty.qualifier.as_ref())? {
            Passing::Const => true,
            Passing::In if !is_global || !head.ty.qualifier.iter().flat_map(|own| &own.qualifiers).any(says_in) => {
                false
            }
            _ if is_global => {
                let message = "a global cannot be `in` or `out`: inputs and outputs are the parameters of `kernel`";
                return Err(Mistake::new(span_of(head), message));
            }
            _ => return Err(Mistake::new(span_of(head), "only a parameter can be `out` or `inout`")),
        };
        let base = self.base_type(&head.ty.ty)?;
        let first = head.name.iter().map(|name| (name, &head.array_specifier, &head.initializer));
        let rest = list.tail.iter().map(|next| (&next.ident.ident, &next.ident.array_spec, &next.initializer));
        for (name, array, initializer) in first.chain(rest) {
            if constant && initializer.is_none() {
                return Err(Mistake::new(span_of(name), "a constant needs a value"));
            }
            let spelling = self.with_dimensions(base.clone(), &head.ty.ty, array.as_ref())?;
            let value = self.first_value(name, &spelling, initializer.as_ref())?;
            if is_global {
                self.declare_global(name, value, constant)?;
            } else {
                self.frame.declare(name.as_str(), value, constant.then_some(CONSTANT), span_of(name))?;
            }
        }
        Ok(())
    }

    pub(super) fn first_value(
        &mut self,
        name: &ast::Identifier,
        spelling: &Spelling,
        initializer: Option<&'a ast::Initializer>,
    ) -> Checked<Rvalue> {
        match initializer.map(|initializer| &initializer.content) {
            None if spelling.open == 0 => Ok(self.zero(&spelling.ty)),
            None => Err(Mistake::new(span_of(name), "a local array needs a size")),
            Some(ast::InitializerData::Simple(expression)) => {
                let value = self.value(expression)?;
                let ty = spelling.completed(&value.ty);
                self.expect(value, &ty, expression)
            }
            Some(ast::InitializerData::List(_)) => {
                Err(Mistake::new(span_of(name), "write a constructor, such as `float[](1.0, 2.0)`, in place of braces"))
            }
        }
    }

    fn declare_global(
        &mut self,
        name: &ast::Identifier,
        Rvalue { ty, parts }: Rvalue,
        is_constant: bool,
    ) -> Checked<()> {
        let bits: Option<Vec<u32>> = parts.iter().map(|&part| self.graph.known(part)).collect();
        let bits = bits.ok_or_else(|| Mistake::new(span_of(name), "a global's value must be a constant expression"))?;
        if is_constant {
            return self.bind(name.as_str(), Binding::Constant(ty, bits.into()), span_of(name));
        }
        let first_slot = self.first_values.len();
        if first_slot + bits.len() > limits::VARIABLES {
            return Err(Mistake::limit(
                span_of(name),
                format!("the global variables may hold {} scalars in all", limits::VARIABLES),
            ));
        }
        self.first_values.extend(ty.kinds().into_iter().zip(bits));
        self.frame.slots.extend(parts);
        self.bind(name.as_str(), Binding::Variable { ty, first_slot, locked: None }, span_of(name))
    }
}
