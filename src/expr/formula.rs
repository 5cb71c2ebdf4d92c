//! Scalar functions, written in Rust's own operators.

use std::cell::RefCell;

use super::evaluate::math_named;
use super::ir::{Binary, Id, Kind, LoopParts, Op, ScalarNode, Schedule, Unary};
use super::{Nodes, Output, Parameter, ScalarProgram, ScalarType};

/// Where the nodes of one formula are gathered.
#[derive(Default)]
pub(crate) struct Scope(RefCell<Nodes>);

/// A value in a [`Scope`].
#[derive(Clone, Copy)]
pub(crate) struct Expr<'a> {
    pub scope: &'a Scope,
    pub id: Id,
}

/// A function of some scalars, with no loop.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Formula {
    pub nodes: Vec<ScalarNode>,
    pub root: Id,
}

/// An expression, or a number that takes the kind of the one beside it.
pub(crate) trait Beside<'a> {
    fn beside(self, other: Expr<'a>) -> Expr<'a>;
}

impl<'a> Beside<'a> for Expr<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Beside<'a> for f64 {
    fn beside(self, other: Expr<'a>) -> Expr<'a> {
        let kind = other.kind();
        other
            .scope
            .leaf(Op::Constant(if kind == Kind::Float { (self as f32).to_bits() } else { self as i64 as u32 }), kind)
    }
}

impl Scope {
    /// Adds to `nodes` what `write` makes.
    pub fn extending<T>(nodes: &mut Nodes, write: impl FnOnce(&Self) -> T) -> T {
        let scope = Self(std::mem::take(nodes).into());
        let written = write(&scope);
        *nodes = scope.0.into_inner();
        written
    }

    pub fn at(&self, id: Id) -> Expr<'_> {
        Expr { scope: self, id }
    }

    pub fn leaf(&self, op: Op, kind: Kind) -> Expr<'_> {
        Expr { scope: self, id: self.0.borrow_mut().add(op, kind) }
    }

    /// A formula's input number `index`.
    pub fn given(&self, index: usize, of: ScalarType) -> Expr<'_> {
        self.leaf(Op::Given(index), of.kind())
    }

    /// An `int` that comes from a shape. It stays out of the shader's text, so that the shader serves other shapes.
    pub fn size(&self, number: usize) -> Expr<'_> {
        self.leaf(if number < 2 { Op::Constant(number as u32) } else { Op::Size(number as u32) }, Kind::Int)
    }

    /// The thread's index along each axis, in a [`Call`](super::Call) for `shape`.
    pub fn coordinates(&self, shape: &[usize]) -> Vec<Expr<'_>> {
        let thread = |axis| self.leaf(Op::Thread(axis), Kind::Int);
        let (stacked, own) = shape.split_at(shape.len().saturating_sub(2));
        let (mut coordinates, mut rest) = (Vec::from_iter((0..own.len()).map(thread)), None);
        for (axis, &len) in stacked.iter().enumerate().rev() {
            let whole = rest.unwrap_or_else(|| thread(2));
            coordinates.push(if axis == 0 { whole } else { whole % self.size(len) });
            rest = (axis > 0).then(|| whole / self.size(len));
        }
        coordinates.reverse();
        coordinates
    }

    /// What `step` makes of `first` in so many trips. It gets the trip's number, and the value so far.
    pub fn repeat<'a>(
        &'a self,
        trips: usize,
        first: Expr<'a>,
        step: impl FnOnce(Expr<'a>, Expr<'a>) -> Expr<'a>,
    ) -> Expr<'a> {
        let ([zero, one, end], at) = ([0, 1, trips].map(|count| self.size(count)), |id| self.at(id));
        let running = self.leaf(Op::Constant(1), Kind::Bool);
        let start = self.0.borrow_mut().begin_loop(&[zero.id, running.id, first.id]);
        let test = at(start + 1).less(end).with(|nodes, goes_on| nodes.push(Op::While(goes_on), Kind::Bool));
        let trip = at(start + 1).with(|nodes, counter| nodes.push(Op::Counter(counter), Kind::Int));
        let next = [step(trip, at(start + 3)), trip + one].map(|value| value.id);
        at(self.0.borrow_mut().end_loop(start, test.id, vec![next[1], running.id, next[0]])[2])
    }

    /// The program that returns `values` as the components of one result. It takes the scope's nodes.
    pub fn finish(&self, values: &[Expr<'_>], parameters: Vec<Parameter>, gives: ScalarType) -> Generated {
        let values = values.iter().map(|value| value.id).collect();
        Generated { nodes: self.0.take().nodes, values, parameters, gives, keeps_range: false }
    }
}

macro_rules! infix {
    ($($trait:ident $method:ident => $op:ident),*) => {$(
        impl<'a, T: Beside<'a>> std::ops::$trait<T> for Expr<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other)
            }
        }
    )*};
}
infix!(Add add => Add, Sub sub => Sub, Mul mul => Mul, Div div => Div, Rem rem => Rem);
infix!(BitAnd bitand => And, BitOr bitor => Or, BitXor bitxor => Xor, Shl shl => Shl, Shr shr => Shr);

impl<'a> Expr<'a> {
    /// The node that `add` makes of this one.
    pub fn with(self, add: impl FnOnce(&mut Nodes, Id) -> Id) -> Self {
        Self { id: add(&mut self.scope.0.borrow_mut(), self.id), ..self }
    }

    pub fn kind(self) -> Kind {
        self.scope.0.borrow().kind(self.id)
    }

    pub fn unary(self, op: Unary, gives: Kind) -> Self {
        self.with(|nodes, a| nodes.unary(op, a, gives))
    }

    pub fn binary(self, op: Binary, other: impl Beside<'a>) -> Self {
        let b = other.beside(self).id;
        self.with(|nodes, a| nodes.binary(op, a, b))
    }

    /// The function of this name in [`MATH`](super::evaluate::MATH).
    pub fn math(self, name: &str) -> Self {
        self.unary(math_named(name).expect("formulas name only built-in functions"), Kind::Float)
    }

    /// As GLSL's constructors convert.
    pub fn to(self, kind: Kind) -> Self {
        self.with(|nodes, a| nodes.convert(a, kind))
    }

    pub fn less(self, other: impl Beside<'a>) -> Self {
        self.binary(Binary::Less, other)
    }

    pub fn min(self, other: impl Beside<'a>) -> Self {
        self.binary(Binary::Min, other)
    }

    pub fn max(self, other: impl Beside<'a>) -> Self {
        self.binary(Binary::Max, other)
    }

    /// `if_true` where this holds.
    pub fn select(self, if_true: Self, if_false: Self) -> Self {
        self.with(|nodes, condition| nodes.select(condition, if_true.id, if_false.id))
    }

    /// Floats between two limits. NaN stays NaN.
    pub fn clamp(self, low: impl Beside<'a>, high: impl Beside<'a>) -> Self {
        let (low, high) = (low.beside(self), high.beside(self));
        self.or_nan(self.less(low).select(low, high.less(self).select(high, self)))
    }

    /// `result`, unless this is NaN, which compilers and built-in functions may lose.
    pub fn or_nan(self, result: Self) -> Self {
        self.unary(Unary::IsNan, Kind::Bool).select(self, result)
    }

    /// The formula that gives this. It takes the scope's nodes.
    pub fn finish(self) -> Formula {
        Formula { nodes: self.scope.0.take().nodes, root: self.id }
    }
}

impl Formula {
    /// Its value in `scope`, with what `replace` gives for a node in that node's place. All inputs must be replaced.
    pub fn rebuilt<'a>(&self, scope: &'a Scope, replace: impl Fn(Id, &Op) -> Option<Expr<'a>>) -> Expr<'a> {
        let mut copies: Vec<Expr<'a>> = Vec::new();
        for (id, ScalarNode { op, kind }) in self.nodes.iter().enumerate() {
            copies.push(replace(id, op).unwrap_or_else(|| match *op {
                Op::Unary(op, a) => copies[a].unary(op, *kind),
                Op::Binary(op, a, b) => copies[a].binary(op, copies[b]),
                Op::Select(condition, a, b) => copies[condition].select(copies[a], copies[b]),
                _ => scope.leaf(op.clone(), *kind),
            }));
        }
        copies[self.root]
    }

    /// Its value for these inputs, whose bits it reads as the kinds that it was written for.
    pub fn of<'a>(&self, inputs: &[Expr<'a>]) -> Expr<'a> {
        self.rebuilt(inputs[0].scope, |id, op| {
            let Op::Given(index) = *op else { return None };
            Some(inputs[index].unary(Unary::Reinterpret, self.nodes[id].kind))
        })
    }

    /// A program that returns it, for one whose leaves are threads, loads and arguments.
    pub fn into_program(self, parameters: Vec<Parameter>, gives: ScalarType, keeps_range: bool) -> Generated {
        Generated { nodes: self.nodes, values: vec![self.root], parameters, gives, keeps_range }
    }
}

/// A program that was written in a [`Scope`], in a form that can be compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Generated {
    nodes: Vec<ScalarNode>,
    values: Vec<Id>,
    parameters: Vec<Parameter>,
    gives: ScalarType,
    keeps_range: bool,
}

impl From<Generated> for ScalarProgram {
    fn from(Generated { nodes, values, parameters, gives, keeps_range }: Generated) -> Self {
        let schedule = |start| {
            let parts = LoopParts::at(&nodes, start)?;
            let [bound, step] = [parts.condition, parts.next[0]].map(|id| nodes[id].op.operands()[1]);
            Some((
                start,
                Schedule {
                    bound,
                    ascending: true,
                    inclusive: false,
                    advance: Binary::Add,
                    step,
                    span: 0..0,
                    keyword: 0,
                },
            ))
        };
        let schedules = (0..nodes.len()).filter_map(schedule).collect();
        let outputs = vec![Output { declared: Parameter::new("result", gives, values.len(), 0), values }];
        Self { parameters, outputs, returns: true, keeps_range, nodes, schedules, ..Self::default() }
    }
}
