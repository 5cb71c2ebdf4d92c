//! Functions in raw GLSL ES 1.00 that a kernel may call.

use std::fmt;
use std::sync::Arc;

use glsl_lang::ast::{self, ExprData};
use glsl_lang::visitor::{Host, Visit, Visitor};

use super::ScalarType;
use super::check::{Passing, Signature, is_built_in};
use super::mistake::{Checked, Mistake, Span};
use super::parse::{Syntax, parse, span_of};
use crate::expr::{Native, Twin};

/// A function in raw GLSL ES 1.00, which goes to the driver with only its names changed.
///
/// It takes and returns `float`, `vec2`, `vec3` or `vec4`, and its result depends only on its
/// arguments. Its loops have the form `for (int i = 0; i < 8; i++)`, with literal bounds.
#[derive(Clone)]
pub struct NativeFunction {
    pub(crate) definition: String,
    twin: Option<Twin>,
}

impl NativeFunction {
    /// Takes one whole definition, such as `float wave(float x) { return sin(x); }`.
    pub fn new(definition: impl Into<String>) -> Self {
        Self { definition: definition.into(), twin: None }
    }

    /// Gives the function a form for the CPU device, which otherwise refuses kernels that call it.
    /// `twin` gets the components of all arguments in order, and writes those of the result.
    #[must_use]
    pub fn with_twin(mut self, twin: impl Fn(&[f32], &mut [f32]) + Send + Sync + 'static) -> Self {
        self.twin = Some(Arc::new(twin));
        self
    }
}

impl fmt::Debug for NativeFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NativeFunction").field("definition", &self.definition).finish_non_exhaustive()
    }
}

impl Native {
    pub fn check(function: &NativeFunction) -> Checked<Self> {
        let syntax = parse(&function.definition)?;
        Self::of_syntax(function, &syntax).map_err(|mistake| syntax.origins.of_mistake(mistake))
    }

    fn of_syntax(function: &NativeFunction, syntax: &Syntax) -> Checked<Self> {
        let definition = match syntax.unit.0.as_slice() {
            [ast::Node { content: ast::ExternalDeclarationData::FunctionDefinition(one), .. }] => one,
            _ => return Err(Mistake::new(0..0, "a native function is exactly one function definition")),
        };
        let name = &definition.prototype.name;
        if let Some(&at) = syntax.wide_literals.keys().min() {
            return Err(Mistake::new(at..at + 1, "this integer is too large for GLSL ES 1.00"));
        }
        let signature = Signature::without_constants(&definition.prototype)?;
        let floats = |ty: &super::check::Type| {
            ty.as_vector().and_then(|(scalar, width)| (scalar == ScalarType::Float).then_some(width))
        };
        let parameters = signature.parameters.iter().map(|p| floats(&p.ty).filter(|_| p.passing == Passing::In));
        let (Some(parameters), Some(components)) = (parameters.collect(), signature.result.as_ref().and_then(floats))
        else {
            let message = "a native function takes and returns only float, vec2, vec3 and vec4, by value";
            return Err(Mistake::new(span_of(name), message));
        };
        let mut survey = Survey { repeats: 1, ..Survey::default() };
        for parameter in &signature.parameters {
            survey.declare(&parameter.name, parameter.span.clone());
        }
        definition.statement.visit(&mut survey);
        if let Some(mistake) = survey.mistake {
            return Err(mistake);
        }
        let mut text = syntax.text.clone();
        survey.uses.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        for (span, variable) in survey.uses {
            text.replace_range(span, &format!("local{variable}"));
        }
        Ok(Self {
            name: name.as_str().to_owned(),
            parameters,
            components,
            after_name: text[span_of(name).end..].split_whitespace().collect::<Vec<_>>().join(" "),
            size: survey.size,
            work: survey.work,
            iterations: survey.iterations,
            twin: function.twin.clone(),
        })
    }
}

/// Measures a body, and finds what would let it end early or reach outside itself.
#[derive(Default)]
struct Survey {
    size: u64,
    work: u64,
    iterations: u64,
    /// How often the loops around the visited node run it.
    repeats: u64,
    counters: Vec<String>,
    /// The variables declared so far, and each place that names one of them.
    variables: Vec<String>,
    uses: Vec<(Span, usize)>,
    mistake: Option<Mistake>,
}

impl Survey {
    fn declare(&mut self, name: &str, span: Span) {
        self.variables.push(name.to_owned());
        self.name(name, span);
    }

    fn name(&mut self, name: &str, span: Span) {
        match self.variables.iter().position(|variable| variable == name) {
            Some(variable) => self.uses.push((span, variable)),
            None if is_built_in(name) || name == "matrixCompMult" => {}
            None => {
                let message =
                    format!("`{name}` is not declared: a native function may use only its arguments and built-ins");
                self.mistake = Some(Mistake::new(span, message));
            }
        }
    }
}

impl Visitor for Survey {
    fn visit_expr(&mut self, expr: &ast::Expr) -> Visit {
        match &expr.content {
            ExprData::Variable(name) => self.name(name.as_str(), span_of(name)),
            ExprData::FloatConst(_) | ExprData::IntConst(_) | ExprData::Dot(..) => {}
            _ => {
                self.size += 1;
                self.work = self.work.saturating_add(self.repeats);
            }
        }
        let changed = super::check::changed_variable(expr);
        if changed.is_some_and(|name| self.counters.iter().any(|counter| counter == name)) {
            self.mistake = Some(Mistake::new(span_of(expr), "a loop's body may not change its counter"));
        }
        Visit::Children
    }

    fn visit_init_declarator_list(&mut self, list: &ast::InitDeclaratorList) -> Visit {
        for name in list.head.name.iter().chain(list.tail.iter().map(|next| &next.ident.ident)) {
            self.declare(name.as_str(), span_of(name));
        }
        Visit::Children
    }

    fn visit_jump_statement(&mut self, jump: &ast::JumpStatement) -> Visit {
        if jump.content == ast::JumpStatementData::Discard {
            self.mistake = Some(Mistake::new(span_of(jump), "`discard` would leave a result unwritten"));
        }
        Visit::Children
    }

    fn visit_iteration_statement(&mut self, statement: &ast::IterationStatement) -> Visit {
        let Some(LiteralLoop { counter, mentions, trips, body }) = literal_loop(statement) else {
            let message = "a native function's loops have the form `for (int i = 0; i < 8; i++)`, with literal bounds";
            self.mistake = Some(Mistake::new(span_of(statement), message));
            return Visit::Parent;
        };
        mentions.into_iter().for_each(|span| self.declare(counter, span));
        let outer = self.repeats;
        self.repeats = outer.saturating_mul(trips + 1);
        self.iterations = self.iterations.saturating_add(self.repeats);
        self.counters.push(counter.to_owned());
        body.visit(self);
        self.counters.pop();
        self.repeats = outer;
        Visit::Parent
    }
}

/// `for (int i = A; i < B; i++)`, where B is one that a half-precision counter reaches.
struct LiteralLoop<'a> {
    counter: &'a str,
    /// Where the header names the counter.
    mentions: [Span; 3],
    trips: u64,
    body: &'a ast::Statement,
}

fn literal_loop(statement: &ast::IterationStatement) -> Option<LiteralLoop<'_>> {
    let ast::IterationStatementData::For(init, rest, body) = &statement.content else { return None };
    let ast::ForInitStatementData::Declaration(declaration) = &init.content else { return None };
    let ast::DeclarationData::InitDeclaratorList(list) = &declaration.content else { return None };
    let ast::InitializerData::Simple(start) = &list.head.initializer.as_ref()?.content else { return None };
    let ast::ConditionData::Expr(test) = &rest.condition.as_ref()?.content else { return None };
    let ExprData::Binary(op, tested, end) = &test.content else { return None };
    let (&ExprData::IntConst(start), &ExprData::IntConst(end)) = (&start.content, &end.content) else { return None };
    let stepped = match &rest.post_expr.as_ref()?.content {
        ExprData::PostInc(stepped) => stepped,
        ExprData::Unary(op, stepped) if op.content == ast::UnaryOpData::Inc => stepped,
        _ => return None,
    };
    let counter = list.head.name.as_ref()?.as_str();
    let is_counter = |expr: &ast::Expr| matches!(&expr.content, ExprData::Variable(name) if name.as_str() == counter);
    let mentions = [span_of(list.head.name.as_ref()?), span_of(tested), span_of(stepped)];
    let counts = op.content == ast::BinaryOpData::Lt && is_counter(tested) && is_counter(stepped);
    (counts && list.tail.is_empty() && end <= 1024).then(|| LiteralLoop {
        counter,
        mentions,
        trips: (end - start).max(0) as u64,
        body,
    })
}
