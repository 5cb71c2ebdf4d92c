//! Rewrites one output of a checked program for one call on one device: threads and loads become
//! texel positions, loops get a fixed count or are unrolled, and integer operations become those
//! that the shader library has.

mod address;
mod cancellation;
mod floats;
mod integers;
mod precise;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use self::address::Split;
pub(super) use self::integers::Arithmetic;
use super::Nodes;
use super::affine::Affine;
use super::analysis::{Analysis, Facts};
use super::ir::{Binary, Id, Kind, LoopParts, Op, PassValue, ScalarNode, Unary, live_nodes};
use super::range::{Range, range_of};
use super::tiles::Tiling;
use super::{Request, ScalarProgram, limits};
use crate::format::Cell;
use crate::{Error, ErrorKind, Result};

/// A loop is worth unrolling up to this many trips and operations in all.
const UNROLLED_TRIPS: u64 = 32;
const UNROLLED_OPERATIONS: u64 = 600;

/// The choices that shape a shader.
pub(super) struct Options<'a> {
    pub unroll: bool,
    /// Whether a pass draws one element of each texel rather than all.
    pub single_lane: bool,
    pub tiling: &'a Tiling,
}

pub(super) struct Lowered {
    pub nodes: Vec<ScalarNode>,
    pub ranges: Vec<Range>,
    /// The checked node that each was first made for, if any.
    pub sources: Vec<Option<Id>>,
    /// The most trips of each loop.
    pub trips: HashMap<Id, u64>,
    /// What goes into each element of the output texel: a float, a byte, or a word.
    pub lanes: Vec<Id>,
    /// Where there are rounds: whether this one has the tiles that the thread read, and the texel to keep if not.
    pub round: Option<[Id; 2]>,
}

impl Lowered {
    /// Marks the nodes that the shader needs.
    pub fn live(&self) -> Vec<bool> {
        live_nodes(&self.nodes, &self.roots())
    }

    pub fn roots(&self) -> Vec<Id> {
        [self.lanes.as_slice(), self.round.as_slice().as_flattened()].concat()
    }

    /// Whether finding a texel takes integers that floats do not hold.
    pub fn has_long_addresses(&self, arithmetic: Arithmetic) -> bool {
        let fetches =
            self.nodes.iter().zip(self.live()).filter(|(node, live)| *live && matches!(node.op, Op::Fetch { .. }));
        let places: Vec<_> = fetches.flat_map(|(node, _)| node.op.operands()).collect();
        let mut parts = live_nodes(&self.nodes, &places).into_iter().zip(&self.nodes).zip(&self.ranges);
        !arithmetic.native
            && parts.any(|((live, node), &range)| live && node.kind.is_integer() && !arithmetic.is_small(range))
    }

    /// The samplers whose values become the chip's own floats, rather than staying bytes.
    pub fn decoded_samplers(&self) -> Vec<usize> {
        let live = self.live();
        let mut decoded = vec![false; self.nodes.len()];
        let mut samplers = Vec::new();
        for (id, node) in self.nodes.iter().enumerate().rev().filter(|&(id, _)| live[id]) {
            match node.op {
                Op::Unary(Unary::Reinterpret, bits) if node.kind == Kind::Float => decoded[bits] = true,
                Op::Dequantize { high, .. } => decoded[high] = true,
                _ if !decoded[id] => {}
                Op::Select(_, a, b) => (decoded[a], decoded[b]) = (true, true),
                Op::Unpack(texel, _) => decoded[texel] = true,
                Op::Fetch { sampler, .. } => samplers.push(sampler),
                _ => {}
            }
        }
        samplers
    }
}

struct Lowerer<'a> {
    request: &'a Request<'a>,
    program: &'a ScalarProgram,
    live: &'a [bool],
    facts: &'a Facts<'a>,
    analysis: &'a Analysis<'a>,
    options: &'a Options<'a>,
    arithmetic: Arithmetic,
    graph: Nodes,
    ranges: Vec<Range>,
    sources: Vec<Option<Id>>,
    trips: HashMap<Id, u64>,
    /// The lowered node of each checked one, in the copy being made.
    copies: Vec<Id>,
    thread: [Id; 3],
    /// What the thread's components are made of.
    forms: HashMap<Id, Affine>,
    splits: Vec<Split>,
    /// For each swept load, whether its tile is bound or not needed.
    found: Vec<Id>,
}

pub(super) fn lower(
    request: &Request,
    live: &[bool],
    facts: &Facts,
    analysis: &Analysis,
    options: &Options,
) -> Result<Lowered> {
    let program = request.program;
    let mut lowerer = Lowerer {
        request,
        program,
        live,
        facts,
        analysis,
        options,
        arithmetic: Arithmetic::of(request.caps),
        graph: Nodes::default(),
        ranges: Vec::new(),
        sources: Vec::new(),
        trips: HashMap::new(),
        copies: vec![0; program.nodes.len()],
        thread: [0; 3],
        forms: HashMap::new(),
        splits: Vec::new(),
        found: Vec::new(),
    };
    let lanes = lowerer.texel()?;
    let round = (options.tiling.rounds() > 1).then(|| lowerer.round());
    lowerer.update_ranges();
    let Lowerer { graph, ranges, sources, trips, .. } = lowerer;
    Ok(Lowered { nodes: graph.nodes, ranges, sources, trips, lanes, round })
}

impl Lowerer<'_> {
    fn texel(&mut self) -> Result<Vec<Id>> {
        let cell = self.request.target.coding.cell;
        let lanes = if self.options.single_lane {
            let lane = self.input(Op::Pass(PassValue::Lane), Kind::Int, Range::below(cell.lanes()));
            vec![self.linear(lane)]
        } else {
            (0..cell.lanes() as i64).map(Affine::constant).collect()
        };
        // The components of a vector share a thread, and so one copy of the kernel.
        let mut copied: HashMap<[Id; 3], Vec<Id>> = HashMap::new();
        let mut results = Vec::new();
        for lane in lanes {
            let component = self.enter_thread(&lane);
            if let Entry::Vacant(entry) = copied.entry(self.thread) {
                self.copy(0..self.program.nodes.len())?;
                let values = self.program.outputs[self.request.output].values.iter().map(|&id| self.copies[id]);
                entry.insert(values.collect());
            }
            let values = &copied[&self.thread];
            let value = match self.graph.kind(values[0]) {
                Kind::Float if cell == Cell::Word => self.pick_word(component, values),
                _ => self.pick(component, values),
            };
            results.push(self.stored_form(value, cell));
        }
        Ok(results)
    }

    fn stored_form(&mut self, mut value: Id, cell: Cell) -> Id {
        if self.graph.kind(value) == Kind::Bool {
            let [zero, one] = [0, 1].map(|bits| self.graph.constant(Kind::Uint, bits));
            value = self.select(value, one, zero);
        }
        match cell {
            Cell::Float => value,
            Cell::Unorm8 => self.with_constant(Binary::And, value, 255),
            Cell::Word | Cell::Split | Cell::Signed | Cell::Unsigned | Cell::Bounded | Cell::Fixed16 | Cell::Half => {
                self.reinterpret(value, Kind::Uint)
            }
        }
    }

    fn copy(&mut self, ids: std::ops::Range<Id>) -> Result<()> {
        let mut id = ids.start;
        while id < ids.end {
            match LoopParts::at(&self.program.nodes, id) {
                Some(parts) => {
                    if self.live[id] {
                        self.copy_loop(id, &parts)?;
                    }
                    id = parts.end;
                }
                None if self.live[id] => {
                    self.sources.resize(self.graph.nodes.len(), None);
                    self.copies[id] = self.copy_node(id);
                    self.sources.resize(self.graph.nodes.len(), Some(id));
                }
                None => {}
            }
            if self.graph.nodes.len() > limits::OPERATIONS {
                return Err(self.too_long());
            }
            id += 1;
        }
        Ok(())
    }

    fn too_long(&self) -> Error {
        let cause = if self.request.caps.loops() { "" } else { ", since the device has no loops" };
        let message = format!(
            "the kernel unrolls to more than the limit of {} operations{cause}; shorten its loops",
            limits::OPERATIONS
        );
        Error::new(ErrorKind::LimitExceeded, message)
    }

    fn copy_node(&mut self, id: Id) -> Id {
        let op = &self.program.nodes[id].op;
        let mut operands: Vec<_> = op.operands().iter().map(|&operand| self.copies[operand]).collect();
        if !self.is_precise(id) || !op.has_precise_form() {
            return self.rewritten(id, &operands);
        }
        operands.iter_mut().for_each(|operand| *operand = self.as_stored(*operand));
        let copy = self.precise(op, &operands).unwrap_or_else(|| self.rewritten(id, &operands));
        self.as_stored(copy)
    }

    fn rewritten(&mut self, id: Id, operands: &[Id]) -> Id {
        let ScalarNode { op, kind } = &self.program.nodes[id];
        match *op {
            Op::Constant(bits) => self.graph.constant(*kind, bits),
            Op::Given(_) | Op::Size(_) => self.graph.add(op.clone(), *kind),
            Op::Thread(axis) => self.thread[axis],
            Op::Threads(axis) => self.size(self.facts.call.origin_threads()[axis] as i64),
            Op::Origin { axis, .. } => self.origin(operands[0])[axis],
            Op::Length { parameter, axis } => self.size(self.facts.call.lengths(parameter)[axis] as i64),
            Op::Argument { .. } => self.input(op.clone(), *kind, self.analysis.ranges[id]),
            Op::Load { parameter, component, .. } => self.load(id, parameter, operands, component, *kind),
            Op::Unary(op, _) => self.unary(op, operands[0], *kind),
            Op::Binary(op, _, b) => match self.program.nodes[b].op {
                Op::Size(len) if matches!(op, Binary::Div | Binary::Rem) && self.forms.contains_key(&operands[0]) => {
                    self.coordinate_parts(operands[0], len as usize)[usize::from(op == Binary::Rem)]
                }
                _ => self.binary(op, operands[0], operands[1]),
            },
            Op::Select(..) => self.select(operands[0], operands[1], operands[2]),
            Op::Native { function, ref arguments, component, .. } => {
                let (arguments, active) = (operands[..arguments.len()].to_vec(), self.graph.boolean(true));
                self.graph.add(Op::Native { function, arguments, component, active }, *kind)
            }
            Op::Counter(_) => self.within(operands[0], self.analysis.ranges[id]),
            // An `Exit`: `copy_loop` left the last value as the carried node's copy.
            _ => operands[0],
        }
    }

    fn copy_loop(&mut self, start: Id, parts: &LoopParts) -> Result<()> {
        let mut updates = Vec::new();
        for (carried, next) in parts.updates().filter(|&(carried, _)| self.live[carried]) {
            self.copies[carried] = self.copies[self.program.nodes[carried].op.operands()[0]];
            if self.analysis.ranges[carried].single().is_none() {
                updates.push((carried, next));
            }
        }
        let trips = self.analysis.trips(start);
        // A loop over a length or an argument stays a loop, so that other sizes share the shader.
        let bound = self.copies[self.program.schedules[&start].bound];
        let fixed =
            self.graph.nodes.get(bound).is_some_and(|node| !matches!(node.op, Op::Size(_) | Op::Argument { .. }));
        let short = trips <= UNROLLED_TRIPS && trips * (parts.end - start) as u64 <= UNROLLED_OPERATIONS;
        if trips <= 1 || !self.request.caps.loops() || (self.options.unroll && fixed && short) {
            return self.unroll(parts, &updates, trips);
        }

        let first: Vec<_> = updates.iter().map(|&(carried, _)| self.carried_form(carried, carried)).collect();
        let copy = self.graph.begin_loop(&first);
        self.update_ranges();
        for (&(carried, _), id) in updates.iter().zip(copy + 1..) {
            self.ranges[id] = self.analysis.ranges[carried];
            self.carry(carried, id);
        }
        self.copy(parts.carried.end..parts.test)?;
        let test = self.graph.push(Op::While(self.copies[parts.condition]), Kind::Bool);
        self.copy(parts.test + 1..parts.end)?;
        let next = updates.iter().map(|&(carried, next)| self.carried_form(carried, next)).collect();
        for (&(carried, _), last) in updates.iter().zip(self.graph.end_loop(copy, test, next)) {
            self.carry(carried, last);
        }
        self.trips.insert(copy, trips);
        Ok(())
    }

    fn carries_word(&self, carried: Id) -> bool {
        self.is_precise(carried) && self.program.nodes[carried].kind == Kind::Float
    }

    /// The copy of `value`, as a loop holds it in `carried`.
    fn carried_form(&mut self, carried: Id, value: Id) -> Id {
        if self.carries_word(carried) { self.word(self.copies[value]) } else { self.copies[value] }
    }

    fn carry(&mut self, carried: Id, held: Id) {
        self.copies[carried] = if self.carries_word(carried) { self.float_of(held) } else { held };
    }

    fn unroll(&mut self, parts: &LoopParts, updates: &[(Id, Id)], trips: u64) -> Result<()> {
        if trips > limits::OPERATIONS as u64 {
            return Err(self.too_long());
        }
        let mut running = self.graph.boolean(true);
        for _ in 0..trips {
            self.copy(parts.carried.end..parts.test)?;
            running = self.binary(Binary::And, running, self.copies[parts.condition]);
            if self.graph.known(running) == Some(0) {
                break;
            }
            self.copy(parts.test + 1..parts.end)?;
            let next: Vec<_> = updates.iter().map(|&(carried, next)| self.carried_form(carried, next)).collect();
            for (&(carried, _), mut next) in updates.iter().zip(next) {
                if parts.outlives(carried, self.live) {
                    let before = self.carried_form(carried, carried);
                    next = self.select(running, next, before);
                }
                self.carry(carried, next);
            }
        }
        Ok(())
    }

    fn update_ranges(&mut self) {
        for node in &self.graph.nodes[self.ranges.len()..] {
            self.ranges.push(range_of(node, &self.graph.nodes, &self.ranges));
        }
    }

    fn range(&mut self, id: Id) -> Range {
        self.update_ranges();
        self.ranges[id]
    }

    /// `id`, or the constant that its range shows it to be.
    fn settled(&mut self, id: Id) -> Id {
        match self.range(id).single() {
            Some(value) if self.graph.known(id).is_none() => {
                self.graph.folded(self.graph.kind(id), value as u32, &self.graph.nodes[id].op.operands())
            }
            _ => id,
        }
    }

    /// A value from outside the shader, which the plan keeps within `range`.
    fn input(&mut self, op: Op, kind: Kind, range: Range) -> Id {
        match range.single() {
            Some(value) if kind == Kind::Bool => self.graph.boolean(value != 0),
            Some(value) => self.graph.add(Op::Size(value as u32), kind),
            None => {
                let id = self.graph.add(op, kind);
                self.update_ranges();
                self.ranges[id] = range;
                id
            }
        }
    }

    /// An `int` that came from a shape. The smallest ones are too common to be worth a uniform.
    fn size(&mut self, value: i64) -> Id {
        let op = if value.abs() <= 2 { Op::Constant } else { Op::Size };
        self.graph.add(op(value as u32), Kind::Int)
    }

    /// Narrows `id` to `range`. Wherever it lies outside, what comes of it must go unused.
    fn within(&mut self, id: Id, range: Range) -> Id {
        if self.graph.known(id).is_some() && range.contains(self.range(id)) {
            return id;
        }
        let narrowed = self.graph.add(Op::Within(id, range), self.graph.kind(id));
        self.settled(narrowed)
    }

    fn select(&mut self, condition: Id, a: Id, b: Id) -> Id {
        let id = self.graph.select(condition, a, b);
        self.settled(id)
    }

    /// The one of `choices` that `index` names.
    fn pick(&mut self, index: Id, choices: &[Id]) -> Id {
        let rest = choices.iter().enumerate().skip(1);
        rest.fold(choices[0], |picked, (at, &choice)| self.or_choice(Some(picked), index, at, choice))
    }

    /// `choice` where `index` is `at`, and elsewhere what was picked before, if anything was.
    fn or_choice(&mut self, picked: Option<Id>, index: Id, at: usize, choice: Id) -> Id {
        let Some(picked) = picked else { return choice };
        let meant = self.with_constant(Binary::Equal, index, at as u32);
        self.select(meant, choice, picked)
    }

    fn reinterpret(&mut self, a: Id, kind: Kind) -> Id {
        self.unary(Unary::Reinterpret, a, kind)
    }

    fn unary(&mut self, op: Unary, a: Id, kind: Kind) -> Id {
        let id = match self.graph.kind(a) {
            Kind::Float => self.unary_from_bits(op, a, kind).or_else(|| self.without_inverting(op, a)),
            Kind::Int if op == Unary::Abs && self.range(a).lo >= 0 => Some(self.graph.reinterpret(a, kind)),
            _ => None,
        };
        let id = id.unwrap_or_else(|| self.graph.unary(op, a, kind));
        self.settled(id)
    }

    fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let id = match self.graph.kind(a) {
            _ if self.graph.known(a).and(self.graph.known(b)).is_some() => None,
            Kind::Float => self.float_binary(op, a, b),
            Kind::Int | Kind::Uint => self.integer_binary(op, a, b),
            _ => None,
        };
        id.unwrap_or_else(|| self.plain(op, a, b))
    }

    /// An operation that needs no rewriting.
    fn plain(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let id = self.graph.binary(op, a, b);
        self.settled(id)
    }

    fn with_constant(&mut self, op: Binary, a: Id, bits: u32) -> Id {
        let b = self.graph.constant(self.graph.kind(a), bits);
        self.binary(op, a, b)
    }
}
