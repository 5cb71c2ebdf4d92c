//! Bounds every float of a lowered program, and finds the powers of two by which a chip's own floats can hold it.

use std::iter::repeat;
use std::ops::RangeInclusive;

use super::Request;
use super::evaluate::function_of;
use super::ir::{Binary, Id, Kind, LoopParts, Op, Unary};
use super::lower::Lowered;
use super::reals::{ROUNDING, Reals, binade};
use super::uniforms::number;
use crate::format::HALF_RANGE;

/// How many nodes are walked, following loops trip by trip, before their state is taken to be anything.
const MOST_STEPS: usize = 200_000;
/// No float needs a larger shift.
const LONGEST_SHIFT: f64 = 142.0;

/// A number that comes with a call. A plan knows its sign and its size, to a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Supplied {
    Argument {
        parameter: usize,
        component: usize,
        kind: Kind,
    },
    /// An element of a fixed-point tensor.
    Element {
        parameter: usize,
    },
}

impl Supplied {
    pub fn reals(self, request: &Request) -> Reals {
        match self {
            Self::Argument { parameter, component, kind } => {
                Reals::like(number(request.call.bits(parameter, component), kind))
            }
            Self::Element { parameter } => request.inputs[parameter].map_or(Reals::ANY, |stored| {
                let (coding, range) = (stored.coding, stored.coding.range);
                let (unit, anchor) = (f64::from(coding.exponent()).exp2(), f64::from(coding.range_uniform()[3].abs()));
                // The decoder itself loses an anchor that fp16 does not hold.
                let least = if anchor < (*HALF_RANGE.start()).into() { coding.step() } else { anchor * unit };
                Reals::sized(binade(least), 17.0 * unit, range.min() <= 0.0 && anchor != 0.0 || range.min() < 0.0)
            }),
        }
    }
}

pub(super) struct Scales<'a> {
    request: &'a Request<'a>,
    lowered: &'a Lowered,
    live: &'a [bool],
    pub reals: Vec<Reals>,
    /// How far each float may be off, for less than a rounding of what is made from it.
    slack: Vec<f64>,
    /// What was taken for granted.
    pub assumed: Vec<(Supplied, Reals)>,
    steps_left: usize,
}

impl<'a> Scales<'a> {
    pub fn new(request: &'a Request<'a>, lowered: &'a Lowered, live: &'a [bool]) -> Self {
        let len = lowered.nodes.len();
        let (reals, slack) = (vec![Reals::ANY; len], vec![f64::MAX; len]);
        let steps_left = if request.extends() { MOST_STEPS } else { 0 };
        let mut scales = Self { request, lowered, live, reals, slack, assumed: Vec::new(), steps_left };
        scales.walk(0..len);
        scales.find_slack();
        scales
    }

    /// Each `shift` for which the node's value, divided by 2^shift, neither overflows nor vanishes to any effect.
    pub fn shifts(&self, id: Id) -> RangeInclusive<i32> {
        let reals = self.reals[id];
        if !reals.is_finite() || !self.request.caps.half() {
            return i32::from(!reals.is_finite())..=0;
        }
        let [smallest, largest] = [HALF_RANGE.start(), HALF_RANGE.end()].map(|&end| f64::from(end));
        let ends = [(reals.magnitude() / largest).log2().ceil(), (self.least(id) / smallest).log2().floor()];
        let [least, most] = ends.map(|shift| shift.clamp(-LONGEST_SHIFT, LONGEST_SHIFT) as i32);
        least..=most
    }

    /// The least size of the node that must not vanish.
    pub fn least(&self, id: Id) -> f64 {
        self.reals[id].least.max(self.slack[id])
    }

    /// Whether an error of a rounding of 1 is lost in all that is made from the node.
    pub fn takes_absolute_error(&self, id: Id) -> bool {
        self.slack[id] >= ROUNDING
    }

    fn walk(&mut self, ids: std::ops::Range<Id>) {
        let nodes = &self.lowered.nodes;
        self.steps_left = self.steps_left.saturating_sub(ids.len());
        let mut id = ids.start;
        while id < ids.end {
            match LoopParts::at(nodes, id) {
                Some(parts) => {
                    if self.live[id] {
                        self.walk_loop(&parts, self.lowered.trips[&id]);
                    }
                    id = parts.end;
                }
                None if self.live[id] && nodes[id].kind == Kind::Float => self.reals[id] = self.bound(id),
                None => {}
            }
            id += 1;
        }
    }

    /// Widens the state by a trip at a time, until it holds all that the trips can make.
    fn walk_loop(&mut self, parts: &LoopParts, trips: u64) {
        let nodes = &self.lowered.nodes;
        let state: Vec<_> = parts.updates().filter(|&(id, _)| self.live[id] && nodes[id].kind == Kind::Float).collect();
        for &(carried, _) in &state {
            self.reals[carried] = self.reals[nodes[carried].op.operands()[0]];
        }
        for _ in 0..trips {
            if self.steps_left == 0 {
                state.iter().for_each(|&(carried, _)| self.reals[carried] = Reals::ANY);
                break;
            }
            self.walk(parts.carried.end..parts.end);
            let widened: Vec<_> =
                state.iter().map(|&(carried, next)| self.reals[carried].hull(self.reals[next])).collect();
            if state.iter().zip(&widened).all(|(&(carried, _), &reals)| self.reals[carried] == reals) {
                return;
            }
            state.iter().zip(widened).for_each(|(&(carried, _), reals)| self.reals[carried] = reals);
        }
        self.walk(parts.carried.end..parts.end);
    }

    fn bound(&mut self, id: Id) -> Reals {
        let (nodes, reals) = (&self.lowered.nodes, &self.reals);
        match nodes[id].op {
            Op::Constant(bits) | Op::Size(bits) | Op::Opaque(bits) => Reals::exactly(f32::from_bits(bits)),
            Op::Argument { parameter, component } => {
                self.assume(Supplied::Argument { parameter, component, kind: Kind::Float }).unwrap_or(Reals::ANY)
            }
            Op::Dequantize { parameter, .. } => self.assume(Supplied::Element { parameter }).unwrap_or(Reals::ANY),
            Op::Unary(Unary::Convert, a) => {
                let assumed = match nodes[a].op {
                    Op::Argument { parameter, component } => {
                        self.assume(Supplied::Argument { parameter, component, kind: nodes[a].kind })
                    }
                    _ => None,
                };
                assumed.map_or(Reals::whole(self.lowered.ranges[a]), |reals| Reals { grain: 1.0, ..reals })
            }
            Op::Unary(Unary::Negate, a) => reals[a].negated(),
            Op::Unary(Unary::Abs, a) => reals[a].abs(),
            Op::Unary(op, a) => function_of(op).map_or(Reals::ANY, |function| reals[a].through(function)),
            Op::Binary(Binary::Mul, a, b) if a == b => reals[a].abs().binary(Binary::Mul, reals[a].abs()),
            Op::Binary(op, a, b) => reals[a].binary(op, reals[b]),
            Op::Select(_, a, b) => reals[a].hull(reals[b]),
            Op::Exit(carried) => reals[carried],
            _ => Reals::ANY,
        }
    }

    /// Nothing is assumed for an export, nor where it would gain nothing.
    fn assume(&mut self, supplied: Supplied) -> Option<Reals> {
        let reals = (self.request.extends() && !self.request.exported).then(|| supplied.reals(self.request))?;
        if !self.assumed.contains(&(supplied, reals)) {
            self.assumed.push((supplied, reals));
        }
        Some(reals)
    }

    fn find_slack(&mut self) {
        let nodes = &self.lowered.nodes;
        self.lowered.lanes.iter().for_each(|&id| self.slack[id] = 0.0);
        for (id, node) in nodes.iter().enumerate().rev() {
            let passed = match &node.op {
                Op::Repeat(next) => next.iter().map(|&id| (id, 0.0)).collect(),
                _ if !self.live[id] => Vec::new(),
                op => {
                    op.operands().into_iter().zip(self.slack_of_operands(id).into_iter().chain(repeat(0.0))).collect()
                }
            };
            passed.into_iter().for_each(|(operand, slack)| self.slack[operand] = self.slack[operand].min(slack));
        }
    }

    /// Operands after these have none.
    fn slack_of_operands(&self, id: Id) -> Vec<f64> {
        let (own, reals) = (self.slack[id], &self.reals);
        let beside = |other: Id| ROUNDING * reals[other].nearest().min(f32::MAX.into());
        match self.lowered.nodes[id].op {
            Op::Binary(Binary::Add | Binary::Sub, a, b) => [b, a].map(|other| beside(other).max(own / 2.0)).into(),
            Op::Binary(Binary::Mul, a, b) => {
                [b, a].map(|other| own / reals[other].magnitude().max(f64::EPSILON)).into()
            }
            Op::Binary(Binary::Div, _, b) => vec![own * reals[b].nearest().min(f32::MAX.into())],
            Op::Binary(Binary::Min | Binary::Max, ..) => vec![own; 2],
            Op::Binary(op, a, b) if op.is_comparison() => vec![beside(b), beside(a)],
            Op::Select(..) => vec![0.0, own, own],
            Op::Unary(Unary::Negate | Unary::Abs, _) => vec![own],
            Op::Unary(Unary::IsNan | Unary::IsInfinite, _) => vec![f64::MAX],
            Op::Unary(Unary::Convert | Unary::ConvertUpTo(_) | Unary::Byte, _) => vec![ROUNDING],
            Op::Unary(op, a) => match function_of(op).map(|function| function.name) {
                Some("exp" | "exp2" | "sigmoid" | "cos" | "cosh" | "acos" | "trunc" | "round" | "roundEven") => {
                    vec![ROUNDING]
                }
                Some("floor") if reals[a].lo >= 0.0 => vec![ROUNDING],
                Some("sin" | "atan" | "tanh" | "asinh") => vec![own],
                Some("sqrt") => vec![own * own],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }
}
