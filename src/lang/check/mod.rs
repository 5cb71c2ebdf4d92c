//! Checks a syntax tree and, in the same walk, turns it into a [`ScalarProgram`].
//!
//! The walk follows every path at once. A variable maps to the nodes that hold its value, and
//! where two paths meet, a selection chooses between their values.

mod builtins;
mod calls;
mod expressions;
mod frame;
mod loops;
mod operators;
mod pushes;
mod statements;
mod types;

use std::collections::HashMap;
use std::rc::Rc;

use glsl_lang::ast;

pub(crate) use self::builtins::is_built_in;
use self::frame::Frame;
pub(crate) use self::loops::changed_variable;
use self::pushes::Pushes;
use self::types::{Evaluated, Formal, Rvalue, Subarray};
pub(crate) use self::types::{Passing, Signature, Type};
use super::mistake::{Checked, Mistake, Span};
use super::parse::{parse, span_of};
use super::{Output, Parameter, ScalarProgram, limits};
use crate::expr::Nodes;
use crate::expr::ir::{Id, Op, Schedule};
use crate::expr::streams::Stream;
use crate::expr::{Native, Source};

pub(super) const KERNEL: &str = "kernel";

struct UserFunction<'a> {
    definition: &'a ast::FunctionDefinition,
    signature: Signature,
}

impl<'a> UserFunction<'a> {
    fn name(&self) -> &'a ast::Identifier {
        &self.definition.prototype.name
    }
}

struct Checker<'a> {
    wide_literals: &'a HashMap<usize, u32>,
    natives: &'a [Native],
    functions: HashMap<&'a str, Vec<Rc<UserFunction<'a>>>>,
    /// The bits of each global constant.
    constants: HashMap<&'a str, (Type, Vec<u32>)>,
    graph: Nodes,
    schedules: HashMap<Id, Schedule>,
    frame: Frame,
    pushes: Pushes,
    /// The functions being inlined, outermost first.
    calls: Vec<Rc<UserFunction<'a>>>,
    depth: usize,
    loop_depth: usize,
    steps: usize,
}

/// The program starts at the function named `entry_point`.
pub(crate) fn check(source: &Source, entry_point: &str, natives: Vec<Native>) -> Checked<ScalarProgram> {
    let syntax = parse(&source.text)?;
    let mut checker = Checker::new(&syntax.wide_literals, &natives);
    let functions = checker.declare(&syntax.unit)?;
    let (entries, helpers): (Vec<_>, Vec<_>) = functions.iter().partition(|f| f.name().as_str() == entry_point);
    checker.pushes = Pushes::new(entries.first().map_or(&[], |entry| &entry.signature.parameters));
    // Each helper is checked once alone, so that those never called are checked too.
    for helper in helpers {
        checker.check_alone(helper)?;
    }
    let entry = match entries.as_slice() {
        [entry] => entry,
        [] => return Err(Mistake::new(0..0, "there is no function named `kernel`")),
        [_, second, ..] => return Err(Mistake::new(span_of(second.name()), "`kernel` is defined twice")),
    };
    let (outputs, streams) = checker.entry_point(entry)?;
    let inputs = entry.signature.parameters.iter().filter(|formal| !formal.is_output());
    let parameters = inputs.map(|formal| parameter(&formal.name, formal.ty, formal.dimensions())).collect();
    let returns = entry.signature.result.is_some();
    let (nodes, schedules) = (checker.graph.nodes, checker.schedules);
    Ok(ScalarProgram {
        source: source.clone(),
        past_limit: Some(|source, span, message| source.error(&Mistake::limit(span, message))),
        parameters,
        outputs,
        streams,
        returns,
        keeps_range: false,
        nodes,
        schedules,
        natives,
    })
}

impl<'a> Checker<'a> {
    fn new(wide_literals: &'a HashMap<usize, u32>, natives: &'a [Native]) -> Self {
        let mut graph = Nodes::default();
        let always = graph.boolean(true);
        Self {
            wide_literals,
            natives,
            functions: HashMap::new(),
            constants: HashMap::new(),
            graph,
            schedules: HashMap::new(),
            frame: Frame::new(always, always),
            pushes: Pushes::default(),
            calls: Vec::new(),
            depth: 0,
            loop_depth: 0,
            steps: 0,
        }
    }

    /// Evaluates the global constants, and returns the functions in their order.
    fn declare(&mut self, unit: &'a ast::TranslationUnit) -> Checked<Vec<Rc<UserFunction<'a>>>> {
        let mut functions = Vec::new();
        for declaration in &unit.0 {
            match &declaration.content {
                ast::ExternalDeclarationData::FunctionDefinition(definition) => {
                    functions.push(self.declare_function(definition)?);
                }
                ast::ExternalDeclarationData::Declaration(declaration) => self.declaration(declaration, true)?,
                ast::ExternalDeclarationData::Preprocessor(_) => {
                    return Err(Mistake::new(span_of(declaration), "there is no preprocessor"));
                }
            }
        }
        Ok(functions)
    }

    fn declare_function(&mut self, definition: &'a ast::FunctionDefinition) -> Checked<Rc<UserFunction<'a>>> {
        let mut signature = self.signature(&definition.prototype)?;
        for formal in signature.parameters.iter_mut().filter(|_| definition.prototype.name.as_str() == KERNEL) {
            if formal.passing == Passing::Out && formal.ty.length.is_some() {
                formal.passing = Passing::Stream;
            }
        }
        let function = Rc::new(UserFunction { definition, signature });
        let name = function.name().as_str();
        let types = |f: &UserFunction| f.signature.parameters.iter().map(Formal::spelling).collect::<Vec<_>>();
        let overloads = self.functions.entry(name).or_default();
        if overloads.iter().any(|other| types(other) == types(&function)) || self.natives.iter().any(|n| n.name == name)
        {
            return Err(Mistake::new(span_of(function.name()), format!("`{name}` is defined twice")));
        }
        overloads.push(Rc::clone(&function));
        Ok(function)
    }

    /// Inlines `function` into an empty graph, with the inputs of a kernel as its arguments.
    fn check_alone(&mut self, function: &Rc<UserFunction<'a>>) -> Checked<(Evaluated, Vec<Rvalue>)> {
        self.graph = Nodes::default();
        self.schedules.clear();
        let always = self.graph.boolean(true);
        self.frame = Frame::new(always, always);
        self.start_pushes();
        let mut arguments = Vec::new();
        let mut parameter = 0;
        for formal in &function.signature.parameters {
            let kind = formal.ty.scalar.kind();
            arguments.push(match formal.passing {
                Passing::Out => Evaluated::Rvalue(self.zero(formal.ty)),
                Passing::Stream => Evaluated::Void,
                Passing::Subarray(dimensions) => {
                    Evaluated::Subarray(Subarray { parameter, element: formal.ty, index: Vec::new(), dimensions })
                }
                _ => {
                    let parts = (0..formal.ty.size())
                        .map(|component| self.graph.add(Op::Argument { parameter, component }, kind));
                    Evaluated::Rvalue(Rvalue { ty: formal.ty, parts: parts.collect() })
                }
            });
            parameter += usize::from(!formal.is_output());
        }
        self.inline(function, arguments, span_of(function.name()))
    }

    fn entry_point(&mut self, function: &Rc<UserFunction<'a>>) -> Checked<(Vec<Output>, Vec<Stream>)> {
        let span = span_of(function.name());
        let formals = &function.signature.parameters;
        for formal in formals {
            if formal.passing == Passing::InOut || (formal.ty.length.is_some() && formal.passing != Passing::Stream) {
                let message = "a parameter of `kernel` is a value, an `out` value or stream, or an array without a size, as in `float a[]`";
                return Err(Mistake::new(formal.span.clone(), message));
            }
        }
        let (returned, written) = self.check_alone(function)?;
        let mut outputs = Vec::new();
        if let Evaluated::Rvalue(value) = returned {
            if value.ty.length.is_some() {
                return Err(Mistake::new(span, "`kernel` returns a scalar or a vector, not an array"));
            }
            if let Some(clash) = formals.iter().find(|f| f.is_output() && f.name == "result") {
                return Err(Mistake::new(clash.span.clone(), "the returned value is already called `result`"));
            }
            outputs.push(Output { declared: parameter("result", value.ty, 0), values: value.parts });
        }
        let (mut written, mut streams) = (written.into_iter(), Vec::new());
        for formal in formals.iter().filter(|formal| formal.is_output()) {
            if formal.passing == Passing::Stream {
                let (counts, stream) = self.finish_stream(streams.len(), outputs.len());
                outputs.push(counts);
                streams.push(stream);
            } else if let Some(value) = written.next() {
                outputs.push(Output { declared: parameter(&formal.name, formal.ty, 0), values: value.parts });
            }
        }
        if outputs.is_empty() {
            return Err(Mistake::new(span, "`kernel` gives nothing: return a value, or add an `out` parameter"));
        }
        Ok((outputs, streams))
    }

    fn zero(&mut self, ty: Type) -> Rvalue {
        Rvalue { ty, parts: vec![self.graph.constant(ty.scalar.kind(), 0); ty.size()] }
    }

    /// Runs one level of the walk, within the limits on depth and size.
    fn nested<T>(&mut self, span: Span, walk: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth == limits::TREE_DEPTH {
            let message = format!("operators, statements and calls nest more than {} deep", limits::TREE_DEPTH);
            return Err(Mistake::limit(span, message));
        }
        self.depth += 1;
        let result = walk(self)?;
        self.depth -= 1;
        self.steps += 1 + self.frame.slots.len() / 64;
        if self.steps > limits::CHECKER_STEPS || self.graph.nodes.len() > limits::OPERATIONS {
            let message = format!("with its calls inlined, the kernel has more than {} operations", limits::OPERATIONS);
            return Err(Mistake::limit(span, message));
        }
        Ok(result)
    }
}

impl Formal {
    fn is_output(&self) -> bool {
        matches!(self.passing, Passing::Out | Passing::Stream)
    }

    fn dimensions(&self) -> usize {
        match self.passing {
            Passing::Subarray(dimensions) => dimensions,
            _ => 0,
        }
    }

    /// The type, spelt as [`Evaluated`] displays an argument that suits it.
    fn spelling(&self) -> String {
        format!("{}{}", self.ty, "[]".repeat(self.dimensions()))
    }
}

fn parameter(name: &str, ty: Type, dimensions: usize) -> Parameter {
    Parameter::new(name, ty.scalar, ty.width, dimensions)
}
