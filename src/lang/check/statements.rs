//! Statements and declarations.

use glsl_lang::ast::{self, JumpStatementData, SelectionRestStatementData, StatementData};

use super::Checker;
use super::expressions::THREAD;
use super::types::{Passing, Rvalue, Spelling, Type, passing};
use crate::lang::mistake::{Checked, Mistake};
use crate::lang::parse::span_of;

pub(super) const CONSTANT: &str = "it is a constant";

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, block: &'a ast::CompoundStatement) -> Checked<()> {
        block.statement_list.iter().try_for_each(|statement| self.statement(statement))
    }

    pub(super) fn statement(&mut self, statement: &'a ast::Statement) -> Checked<()> {
        self.nested(span_of(statement), |this| match &statement.content {
            StatementData::Declaration(declaration) => this.declaration(declaration, false),
            StatementData::Expression(expression) => expression.0.iter().try_for_each(|e| this.operand(e).map(drop)),
            StatementData::Compound(block) => this.scoped(|this| this.statements(block)),
            StatementData::Selection(selection) => this.selection(selection),
            StatementData::Iteration(iteration) => this.iteration(iteration),
            StatementData::Jump(jump) => this.jump_statement(jump),
            StatementData::Switch(_) | StatementData::CaseLabel(_) => {
                Err(Mistake::new(span_of(statement), "kernels have no `switch`: use `if` and `else`"))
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
        match (&jump.content, self.frame.result) {
            (JumpStatementData::Discard, _) => {
                return refuse("kernels have no `discard`: every thread gives a value".into());
            }
            (JumpStatementData::Break | JumpStatementData::Continue, _) if !self.frame.in_loop() => {
                return refuse("`break` and `continue` belong inside a loop".into());
            }
            (JumpStatementData::Break, _) => self.jump(1),
            (JumpStatementData::Continue, _) => self.jump(0),
            (JumpStatementData::Return(None), Some(ty)) => return refuse(format!("this function must return {ty}")),
            (JumpStatementData::Return(Some(_)), None) => return refuse("a void function returns no value".into()),
            (JumpStatementData::Return(expression), result) => {
                if let (Some(expression), Some(ty)) = (expression, result) {
                    let value = self.value_of_type(expression, ty)?;
                    self.frame.slots[..ty.size()].copy_from_slice(&value.parts);
                }
                let returned = self.frame.returned_slot();
                self.frame.slots[returned] = self.graph.boolean(true);
                self.leave_function();
            }
        }
        Ok(())
    }

    pub(super) fn declaration(&mut self, declaration: &'a ast::Declaration, global: bool) -> Checked<()> {
        let list = match &declaration.content {
            ast::DeclarationData::InitDeclaratorList(list) => list,
            // Functions may come in any order, and precision is the device's.
            ast::DeclarationData::FunctionPrototype(_) | ast::DeclarationData::Precision(..) => return Ok(()),
            _ => return Err(Mistake::new(span_of(declaration), "kernels do not have this kind of declaration")),
        };
        let head = &list.head;
        let constant = match passing(head.ty.qualifier.as_ref())? {
            Passing::Const => true,
            Passing::In if !global => false,
            _ if global => {
                let message = "a global must be `const`: inputs and outputs are the parameters of `kernel`";
                return Err(Mistake::new(span_of(head), message));
            }
            _ => return Err(Mistake::new(span_of(head), "only a parameter can be `out` or `inout`")),
        };
        let Some(first) = &head.name else {
            return self.spelling(&head.ty.ty, None).map(drop);
        };
        let rest = list.tail.iter().map(|next| (&next.ident.ident, &next.ident.array_spec, &next.initializer));
        for (name, array, initializer) in [(first, &head.array_specifier, &head.initializer)].into_iter().chain(rest) {
            if constant && initializer.is_none() {
                return Err(Mistake::new(span_of(name), "a constant needs a value"));
            }
            let spelling = self.spelling(&head.ty.ty, array.as_ref())?;
            let value = self.first_value(name, spelling, initializer.as_ref())?;
            if global {
                self.declare_constant(name, &value)?;
            } else {
                self.frame.declare(name.as_str(), value, constant.then_some(CONSTANT), span_of(name))?;
            }
        }
        Ok(())
    }

    fn first_value(
        &mut self,
        name: &ast::Identifier,
        Spelling { ty, open }: Spelling,
        initializer: Option<&'a ast::Initializer>,
    ) -> Checked<Rvalue> {
        match (initializer.map(|initializer| &initializer.content), open) {
            (None, 0) => Ok(self.zero(ty)),
            (Some(ast::InitializerData::Simple(expression)), 0) => self.value_of_type(expression, ty),
            (Some(ast::InitializerData::Simple(expression)), 1) => {
                let value = self.value(expression)?;
                let length = value.ty.length.or(Some(1));
                super::expressions::expect(value, Type { length, ..ty }, expression)
            }
            (Some(ast::InitializerData::List(_)), _) => {
                Err(Mistake::new(span_of(name), "write a constructor, such as `float[](1.0, 2.0)`, in place of braces"))
            }
            _ => Err(Mistake::new(span_of(name), "a local array has one dimension, and needs a size")),
        }
    }

    fn declare_constant(&mut self, name: &'a ast::Identifier, value: &Rvalue) -> Checked<()> {
        let bits: Option<Vec<u32>> = value.parts.iter().map(|&part| self.graph.known(part)).collect();
        let bits = bits.ok_or_else(|| Mistake::new(span_of(name), "a global's value must be a constant expression"))?;
        match self.constants.insert(name.as_str(), (value.ty, bits)) {
            None if name.as_str() != THREAD => Ok(()),
            _ => Err(Mistake::new(span_of(name), format!("`{}` is already declared", name.as_str()))),
        }
    }
}
