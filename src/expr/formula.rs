//! Scalar functions, written in Rust's own operators.

use std::cell::RefCell;

use super::evaluate::math_named;
use super::ir::{Binary, Id, Kind, Op, ScalarNode, Unary};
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
    pub fn leaf(&self, op: Op, kind: Kind) -> Expr<'_> {
        Expr { scope: self, id: self.0.borrow_mut().add(op, kind) }
    }

    /// A formula's input number `index`.
    pub fn given(&self, index: usize, of: ScalarType) -> Expr<'_> {
        self.leaf(Op::Given(index), of.kind())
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

    /// Its value for these inputs.
    pub fn of<'a>(&self, inputs: &[Expr<'a>]) -> Expr<'a> {
        self.rebuilt(inputs[0].scope, |_, op| if let Op::Given(index) = *op { Some(inputs[index]) } else { None })
    }

    /// A program that returns it, for one whose leaves are threads, loads and arguments.
    pub fn into_program(self, parameters: Vec<Parameter>, gives: ScalarType, keeps_range: bool) -> ScalarProgram {
        let outputs = vec![Output { declared: Parameter::new("result", gives, 1, 0), values: vec![self.root] }];
        ScalarProgram { parameters, outputs, returns: true, keeps_range, nodes: self.nodes, ..ScalarProgram::default() }
    }
}
