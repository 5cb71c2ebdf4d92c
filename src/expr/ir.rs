//! The form that a checked kernel takes: a list of scalar operations, each naming earlier ones.
//!
//! Calls are inlined, vectors and local arrays are split into scalars, and branches become
//! selections, so loops are the only control flow. A loop is the run of nodes
//! `Loop, Carried.., (test), While, (body), Repeat`, and is followed by an `Exit` for each value
//! that leaves it.

use std::collections::HashMap;

use super::evaluate::function_of;
use super::range::Range;

/// A range of bytes in a kernel's source.
pub(crate) type Span = std::ops::Range<usize>;

/// The position of a node in its list.
pub(crate) type Id = usize;

/// The type of a node's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Float,
    Int,
    Uint,
    Bool,
    /// Four channels as a sampler gives them. Only lowered programs have these.
    Texel,
}

impl Kind {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Not,
    /// Of a float; integers subtract from zero.
    Negate,
    /// Of a float, or of an `int`, which gives a `uint`.
    Abs,
    /// Between a float and an integer, by value.
    Convert,
    /// The same 32 bits as the node's kind.
    Reinterpret,
    IsNan,
    IsInfinite,
    BitCount,
    /// The position of a `uint`'s highest set bit, or -1.
    HighestBit,
    /// The float function at this position of `evaluate::MATH`.
    Math(usize),
    Sigmoid,
    /// A float that is a whole number, held between 0 and 255, as a `uint`.
    Byte,
    /// As `Convert` of a float, but saturating at this size, so that the integer is small.
    ConvertUpTo(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    /// `%` of integers, `mod` of floats.
    Rem,
    Min,
    Max,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Less,
    LessEqual,
    Equal,
    Pow,
    Atan2,
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::LessEqual | Self::Equal)
    }
}

/// An operation of `glsl/expr/precise.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OnWords {
    Add,
    Multiply,
    Divide,
    Sqrt,
    Floor,
}

/// A number that differs between the passes that share a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PassValue {
    /// Which tile of the output is drawn.
    Tile,
    /// The first texel column (0) or row (1) that is drawn. A uniform is cheaper than `patch_params()`.
    Corner(usize),
    /// Which element of each texel is drawn, where a pass draws only one.
    Lane,
    /// Which tile of its tensor this sampler holds.
    BoundTile(usize),
}

/// Which part of a texel a node takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    /// A channel of a float texture.
    Float(usize),
    /// A channel of a byte texture, from 0 to 255.
    Byte(usize),
    /// All four bytes, lowest first.
    Word,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant(u32),
    /// This input of a formula, or the argument of an epilogue.
    Given(usize),
    /// A component of `thread`.
    Thread(usize),
    /// How many threads there are along an axis.
    Threads(usize),
    /// A component of the thread that pushed an element, from that thread's flat position.
    Origin {
        axis: usize,
        of: Id,
    },
    Length {
        parameter: usize,
        axis: usize,
    },
    Argument {
        parameter: usize,
        component: usize,
    },
    Load {
        parameter: usize,
        index: Vec<Id>,
        component: usize,
    },
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    Select(Id, Id, Id),
    /// `active` is false where the source would not have made the call.
    Native {
        function: usize,
        arguments: Vec<Id>,
        component: usize,
        active: Id,
    },

    /// The `carried` nodes after this one are the loop's state; `test` is its `While` and `end` its `Repeat`.
    Loop {
        carried: usize,
        test: Id,
        end: Id,
    },
    /// Holds this value when the loop starts.
    Carried(Id),
    While(Id),
    /// The carried counter, as the body sees it: it has passed the test.
    Counter(Id),
    /// The next value of each carried node.
    Repeat(Vec<Id>),
    /// The last value of a carried node.
    Exit(Id),

    // Only lowered programs have the rest.
    /// A constant that came from a shape. It travels in a uniform, so that shapes share shaders.
    Size(u32),
    /// A float constant that always travels in a uniform, so that no driver can fold it.
    Opaque(u32),
    /// The fragment's column (0) or row (1) in its tile.
    Position(usize),
    Pass(PassValue),
    /// The same value, which lies in this range wherever it matters.
    Within(Id, Range),
    /// `bits` bits of an integer, starting at bit `shift`.
    Field {
        of: Id,
        shift: u32,
        bits: u32,
    },
    Fetch {
        sampler: usize,
        column: Id,
        row: Id,
    },
    Unpack(Id, Part),
    /// Single arithmetic on the bits of floats.
    Precise(OnWords, Vec<Id>),
    /// The float that two bytes of a fixed-point tensor stand for. For halves, both are the half.
    Dequantize {
        parameter: usize,
        high: Id,
        low: Id,
    },
}

impl Op {
    /// Whether, on floats, it can keep a single's bits in half arithmetic.
    pub fn has_precise_form(&self) -> bool {
        const EXACT: [&str; 8] = ["floor", "ceil", "trunc", "round", "roundEven", "fract", "sqrt", "inversesqrt"];
        match *self {
            Self::Unary(op, _) => function_of(op).is_none_or(|function| EXACT.contains(&function.name)),
            Self::Binary(op, ..) => !matches!(op, Binary::Rem | Binary::Pow | Binary::Atan2),
            _ => matches!(self, Self::Select(..) | Self::Exit(_)),
        }
    }

    /// Whether it is the same in every thread, and takes no work.
    pub fn is_fixed(&self) -> bool {
        use Op::{Argument, Constant, Length, Opaque, Pass, Size, Threads};
        matches!(self, Constant(_) | Size(_) | Opaque(_) | Argument { .. } | Length { .. } | Threads(_) | Pass(_))
    }

    /// The earlier nodes that this one reads. `Repeat` is left to whoever handles the loop.
    pub fn operands(&self) -> Vec<Id> {
        match self {
            Self::Load { index: all, .. } | Self::Precise(_, all) => all.clone(),
            Self::Native { arguments, active, .. } => [arguments.as_slice(), &[*active]].concat(),
            Self::Unary(_, a)
            | Self::Carried(a)
            | Self::While(a)
            | Self::Counter(a)
            | Self::Exit(a)
            | Self::Within(a, _)
            | Self::Origin { of: a, .. }
            | Self::Field { of: a, .. }
            | Self::Unpack(a, _) => vec![*a],
            Self::Binary(_, a, b)
            | Self::Fetch { column: a, row: b, .. }
            | Self::Dequantize { high: a, low: b, .. } => vec![*a, *b],
            Self::Select(a, b, c) => vec![*a, *b, *c],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScalarNode {
    pub op: Op,
    pub kind: Kind,
}

impl ScalarNode {
    /// The bits of a value that is known before any thread runs.
    pub fn known(&self) -> Option<u32> {
        match self.op {
            Op::Constant(bits) | Op::Size(bits) => Some(bits),
            _ => None,
        }
    }
}

/// The parts of the loop that starts at a `Loop` node.
pub(crate) struct LoopParts<'a> {
    pub carried: std::ops::Range<Id>,
    /// The `While` node.
    pub test: Id,
    /// The value that it tests.
    pub condition: Id,
    /// The `Repeat` node.
    pub end: Id,
    pub next: &'a [Id],
}

impl<'a> LoopParts<'a> {
    pub fn at(nodes: &'a [ScalarNode], start: Id) -> Option<Self> {
        let Op::Loop { carried, test, end } = nodes[start].op else {
            return None;
        };
        let (&Op::While(condition), Op::Repeat(next)) = (&nodes[test].op, &nodes[end].op) else {
            return None;
        };
        Some(Self { carried: start + 1..start + 1 + carried, test, condition, end, next })
    }

    /// Whether what `carried` holds is used after the loop. If not, it matters only while the loop runs.
    pub fn outlives(&self, carried: Id, live: &[bool]) -> bool {
        live[self.exit(carried)]
    }

    pub fn exit(&self, carried: Id) -> Id {
        self.end + 1 + carried - self.carried.start
    }

    /// Each carried node with its next value.
    pub fn updates(&self) -> impl Iterator<Item = (Id, Id)> + 'a {
        self.carried.clone().zip(self.next.iter().copied())
    }
}

/// Marks the nodes that `roots` depend on. A loop's `Loop` node is marked if any of its state is.
pub(crate) fn live_nodes(nodes: &[ScalarNode], roots: &[Id]) -> Vec<bool> {
    let mut owners = HashMap::new();
    for start in 0..nodes.len() {
        if let Some(parts) = LoopParts::at(nodes, start) {
            owners.extend(parts.updates().map(|(id, next)| (id, [start, parts.test, next])));
        }
    }
    let mut live = vec![false; nodes.len()];
    let mut pending = roots.to_vec();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut live[id], true) {
            pending.extend(nodes[id].op.operands());
            pending.extend(owners.get(&id).into_iter().flatten());
        }
    }
    live
}

/// How a `for` statement counts. Its counter is the loop's first carried node; the second says
/// that no `break` has been taken.
#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    pub bound: Id,
    /// The loop runs while the counter is below the bound, rather than above it.
    pub ascending: bool,
    /// It also runs when the two are equal.
    pub inclusive: bool,
    pub advance: Binary,
    pub step: Id,
    pub span: Span,
    /// Where the loop begins in the preprocessed source, which tells it from the others.
    pub keyword: usize,
}
