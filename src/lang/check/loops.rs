//! `for` statements: their headers must count, so that the number of trips can be bounded.

use std::collections::BTreeSet;

use glsl_lang::ast::{self, BinaryOpData, ExprData, UnaryOpData};
use glsl_lang::visitor::{Host, Visit, Visitor};

use super::Checker;
use super::frame::{Binding, JumpTarget};
use super::operators::assignment_operator;
use super::types::Type;
use crate::expr::ir::{Binary, Id, Kind, Op, Schedule};
use crate::expr::limits;
use crate::lang::mistake::{Checked, Mistake, Span};
use crate::lang::parse::span_of;

const FORM: &str = "write `for (int i = start; i < end; i++)`, and leave early with `break`";

/// A `for` statement's header, taken apart.
struct Header<'a> {
    counter: &'a str,
    bound: &'a ast::Expr,
    ascending: bool,
    inclusive: bool,
    /// Further conditions, joined to the comparison by `&&`.
    others: Vec<&'a ast::Expr>,
    advance: Binary,
    /// `None` for `++` and `--`.
    step: Option<&'a ast::Expr>,
    span: Span,
}

impl<'a> Header<'a> {
    fn read(rest: &'a ast::ForRestStatement) -> Option<Self> {
        let (counter, advance, step) = match &rest.post_expr.as_ref()?.content {
            ExprData::PostInc(counter) => (counter, Binary::Add, None),
            ExprData::PostDec(counter) => (counter, Binary::Sub, None),
            ExprData::Unary(op, counter) if op.content == UnaryOpData::Inc => (counter, Binary::Add, None),
            ExprData::Unary(op, counter) if op.content == UnaryOpData::Dec => (counter, Binary::Sub, None),
            ExprData::Assignment(counter, op, step) => match (assignment_operator(op), &step.content) {
                (Some(advance), _) => (counter, advance, Some(&**step)),
                (None, ExprData::Binary(op, same, step)) if variable(same) == variable(counter) => {
                    (counter, super::operators::arithmetic_operator(op)?, Some(&**step))
                }
                _ => return None,
            },
            _ => return None,
        };
        let counter = variable(counter)?;
        let ast::ConditionData::Expr(condition) = &rest.condition.as_ref()?.content else { return None };
        let mut others = conjuncts(condition);
        let (at, (bound, ascending, inclusive)) =
            others.iter().enumerate().find_map(|(at, test)| Some((at, comparison(test, counter)?)))?;
        let span = span_of(others.remove(at));
        Some(Self { counter, bound, ascending, inclusive, others, advance, step, span })
    }
}

fn variable(expression: &ast::Expr) -> Option<&str> {
    match &expression.content {
        ExprData::Variable(name) => Some(name.as_str()),
        _ => None,
    }
}

fn conjuncts(mut condition: &ast::Expr) -> Vec<&ast::Expr> {
    let mut found = Vec::new();
    while let ExprData::Binary(ast::Node { content: BinaryOpData::And, .. }, left, right) = &condition.content {
        found.insert(0, &**right);
        condition = left;
    }
    found.insert(0, condition);
    found
}

/// The bound that `test` compares `counter` with, whether it is an upper one, and whether it is inclusive.
fn comparison<'a>(test: &'a ast::Expr, counter: &str) -> Option<(&'a ast::Expr, bool, bool)> {
    let ExprData::Binary(op, left, right) = &test.content else { return None };
    let (less, inclusive) = match op.content {
        BinaryOpData::Lt => (true, false),
        BinaryOpData::Lte => (true, true),
        BinaryOpData::Gt => (false, false),
        BinaryOpData::Gte => (false, true),
        _ => return None,
    };
    if variable(left) == Some(counter) {
        Some((right, less, inclusive))
    } else {
        (variable(right) == Some(counter)).then_some((left, !less, inclusive))
    }
}

/// The variable that `place` is, or is a part of.
fn root(mut place: &ast::Expr) -> Option<&str> {
    while let ExprData::Bracket(whole, _) | ExprData::Dot(whole, _) = &place.content {
        place = whole;
    }
    variable(place)
}

/// The variable that `expression` itself assigns or steps.
pub(crate) fn changed_variable(expression: &ast::Expr) -> Option<&str> {
    match &expression.content {
        ExprData::Assignment(place, ..) | ExprData::PostInc(place) | ExprData::PostDec(place) => root(place),
        ExprData::Unary(op, place) if matches!(op.content, UnaryOpData::Inc | UnaryOpData::Dec) => root(place),
        _ => None,
    }
}

/// The names that a piece of code reads, and those that it may change.
struct Effects<'c, 'a> {
    checker: &'c Checker<'a>,
    read: BTreeSet<String>,
    changed: BTreeSet<String>,
    returns: bool,
}

impl<'c, 'a> Effects<'c, 'a> {
    fn new(checker: &'c Checker<'a>) -> Self {
        Self { checker, read: BTreeSet::new(), changed: BTreeSet::new(), returns: false }
    }
}

impl Visitor for Effects<'_, '_> {
    fn visit_expr(&mut self, expression: &ast::Expr) -> Visit {
        self.read.extend(variable(expression).map(str::to_owned));
        self.changed.extend(changed_variable(expression).map(str::to_owned));
        if let ExprData::FunCall(callee, arguments) = &expression.content {
            let overloads = callee.as_ident().and_then(|name| self.checker.functions.get(name.as_str()));
            for function in overloads.into_iter().flatten() {
                let written = arguments.iter().zip(&function.signature.parameters).filter(|(_, p)| p.passing.writes());
                self.changed.extend(written.filter_map(|(argument, _)| root(argument)).map(str::to_owned));
            }
        }
        Visit::Children
    }

    fn visit_jump_statement(&mut self, jump: &ast::JumpStatement) -> Visit {
        self.returns |= matches!(jump.content, ast::JumpStatementData::Return(_));
        Visit::Children
    }
}

impl<'a> Checker<'a> {
    pub(super) fn iteration(&mut self, statement: &'a ast::IterationStatement) -> Checked<()> {
        let start = span_of(statement).start;
        let ast::IterationStatementData::For(init, rest, body) = &statement.content else {
            return Err(Mistake::new(start..start + 1, format!("a loop needs a bound: {FORM}")));
        };
        let keyword = start..start + "for".len();
        let header = Header::read(rest).ok_or_else(|| {
            Mistake::new(keyword.clone(), format!("this loop does not count towards a bound: {FORM}"))
        })?;
        if self.loop_depth == limits::LOOP_DEPTH {
            return Err(Mistake::limit(keyword, format!("loops nest more than {} deep", limits::LOOP_DEPTH)));
        }
        self.loop_depth += 1;
        self.scoped(|this| {
            match &init.content {
                ast::ForInitStatementData::Declaration(declaration) => this.declaration(declaration, false)?,
                ast::ForInitStatementData::Expression(first) => {
                    first.iter().try_for_each(|e| this.operand(e).map(drop))?
                }
            }
            this.counted_loop(&header, body)
        })?;
        self.loop_depth -= 1;
        Ok(())
    }

    /// The slots that the loop may change, the counter's among them, and whether it may return.
    fn changed_slots(&self, header: &Header<'a>, body: &ast::Statement) -> Checked<(Vec<usize>, bool)> {
        let mut effects = Effects::new(self);
        header.others.iter().for_each(|test| test.visit(&mut effects));
        if !effects.changed.is_empty() {
            return Err(Mistake::new(header.span.clone(), "a loop's condition may not change a variable"));
        }
        body.visit(&mut effects);
        effects.changed.insert(header.counter.to_owned());
        for fixed in [Some(header.bound), header.step].into_iter().flatten() {
            let mut own = Effects::new(self);
            fixed.visit(&mut own);
            if let Some(name) = own.read.intersection(&effects.changed).chain(&own.changed).next() {
                let message = format!("a loop's bound and step must stay fixed, but this loop changes `{name}`");
                return Err(Mistake::new(span_of(fixed), message));
            }
        }
        let mut slots = Vec::new();
        if effects.returns {
            slots.extend(0..=self.frame.returned_slot());
        }
        for name in &effects.changed {
            if let Some(&Binding::Variable { ty, first_slot, locked: None }) = self.frame.find(name) {
                slots.extend(first_slot..first_slot + ty.size());
            }
        }
        Ok((slots, effects.returns))
    }

    fn counted_loop(&mut self, header: &Header<'a>, body: &'a ast::Statement) -> Checked<()> {
        let (ty, counter_slot) = match self.frame.find(header.counter) {
            Some(&Binding::Variable { ty, first_slot, locked: None })
                if ty.is_scalar() && ty.scalar.kind().is_integer() =>
            {
                (ty, first_slot)
            }
            _ => {
                return Err(Mistake::new(
                    header.span.clone(),
                    "a loop's counter must be an int or uint variable of its own",
                ));
            }
        };
        let (slots, returns) = self.changed_slots(header, body)?;
        let kind = ty.scalar.kind();
        let [bound, step] = self.without_pushes(&header.span, |this| this.bound_and_step(header, ty))?;

        let mut first = vec![self.frame.slots[counter_slot], self.active()];
        first.extend(slots.iter().map(|&slot| self.frame.slots[slot]));
        let (pushed, first_pushed) = (self.pushes.state.clone(), first.len());
        first.extend(&pushed);
        let (before, path, entered) = (self.frame.slots.clone(), self.frame.path, self.frame.entered);
        let start = self.graph.begin_loop(&first);
        for (&slot, carried) in slots.iter().zip(start + 3..) {
            self.frame.slots[slot] = carried;
        }
        let carried_pushes = start + 1 + first_pushed..start + 1 + first.len();
        self.pushes.state = carried_pushes.clone().collect();
        let test = self.loop_test(header, start, bound);
        let counter = self.graph.push(Op::Counter(start + 1), kind);
        let advanced = self.graph.binary(header.advance, counter, step);
        self.frame.slots[counter_slot] = counter;

        let always = self.graph.boolean(true);
        (self.frame.path, self.frame.entered) = (always, always);
        self.frame.targets.extend([JumpTarget::new(before.len()), JumpTarget::new(before.len())]);
        self.scoped(|this| {
            let locked = Some("it counts the loop around this statement");
            this.frame.bind(
                header.counter,
                Binding::Variable { ty, first_slot: counter_slot, locked },
                header.span.clone(),
            )?;
            this.loop_body(header, body)
        })?;
        self.land();
        self.frame.slots[counter_slot] = advanced;
        let mut next = vec![advanced, self.frame.path];
        self.land();
        next.extend(slots.iter().map(|&slot| self.frame.slots[slot]));
        next.extend(&self.pushes.state);

        let last = self.graph.end_loop(start, test, next);
        // A stream that the loop leaves alone does not depend on it.
        for (at, (state, carried)) in self.pushes.state.iter_mut().zip(carried_pushes).enumerate() {
            *state = if *state == carried { pushed[at] } else { last[first_pushed + at] };
        }
        (self.frame.slots, self.frame.path, self.frame.entered) = (before, path, entered);
        for (&slot, &value) in slots.iter().zip(&last[2..]) {
            self.frame.slots[slot] = value;
        }
        let Header { ascending, inclusive, advance, .. } = *header;
        self.schedules
            .insert(start, Schedule { bound, ascending, inclusive, advance, step, span: header.span.clone() });
        if returns {
            let returned = self.frame.slots[self.frame.returned_slot()];
            let leave = |this: &mut Self| {
                this.leave_function();
                Ok(())
            };
            self.branch(returned, leave, |_| Ok(()))?;
        }
        Ok(())
    }

    fn bound_and_step(&mut self, header: &Header<'a>, ty: Type) -> Checked<[Id; 2]> {
        let bound = self.value_of_type(header.bound, ty)?.parts[0];
        let step = match header.step {
            None => self.graph.constant(ty.scalar.kind(), 1),
            Some(step) if matches!(header.advance, Binary::Shl | Binary::Shr) => self.integer(step, "a shift count")?,
            Some(step) => self.value_of_type(step, ty)?.parts[0],
        };
        Ok([bound, step])
    }

    fn loop_test(&mut self, header: &Header<'a>, start: Id, bound: Id) -> Id {
        let (counter, unbroken) = (start + 1, start + 2);
        let op = if header.inclusive { Binary::LessEqual } else { Binary::Less };
        let (low, high) = if header.ascending { (counter, bound) } else { (bound, counter) };
        let within = self.graph.binary(op, low, high);
        let condition = self.graph.binary(Binary::And, unbroken, within);
        self.graph.push(Op::While(condition), Kind::Bool)
    }

    fn loop_body(&mut self, header: &Header<'a>, body: &'a ast::Statement) -> Checked<()> {
        for other in &header.others {
            let condition = self.without_pushes(&span_of(other), |this| this.condition(other))?;
            let stop = |this: &mut Self| {
                this.jump(1);
                Ok(())
            };
            self.branch(condition, |_| Ok(()), stop)?;
        }
        self.statement(body)
    }
}
