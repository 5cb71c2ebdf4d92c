//! Writes a lowered program as GLSL, and estimates what it will cost.
//!
//! No name or text of the user's reaches the shader, apart from the bodies of native functions.

mod branches;
mod extended;
mod floats;
mod forms;
mod integers;
mod remainder;
mod scaled;

use std::collections::{BTreeSet, HashMap};

use self::forms::Form;
pub(super) use self::forms::largest_float;
use super::branches::{Branches, Guard};
use super::ir::{Id, Kind, LoopParts, Op, Part, PassValue, Unary};
use super::lower::{Arithmetic, Lowered};
use super::reals::Reals;
use super::scales::{Scales, Supplied};
use super::uniforms::{Rule, UniformSource, Uniforms};
use super::{Request, ScalarType};
use crate::format::Cell;
use crate::shader::Real;

/// What the shader gives, in every channel, when its `Rule::Trial` uniform is set.
pub(super) const TRIAL_CHANNEL: f32 = 0.2;
/// Mesa unrolls loops of up to 32 trips, and then the shader may not fit. A `break` ends ours in time.
const LEAST_COUNT: u64 = 64;
/// The longest count that a mediump `int` is sure to reach. Longer loops nest.
const GREATEST_COUNT: u64 = 1024;
/// Instructions that take as long as one texture fetch.
const FETCH_WORK: u64 = 8;

/// Which of the longer libraries a shader calls.
#[derive(Clone, Copy, Default)]
pub(super) struct Libraries {
    pub extended: bool,
    pub extended_math: bool,
    pub remainder: bool,
    pub precise: bool,
}

pub(super) struct Emitted {
    pub text: String,
    pub libraries: Libraries,
    /// The sizes of the call's numbers for which it is right.
    pub assumed: Vec<(Supplied, Reals)>,
    /// The ends of the values that are known to become the chip's own floats, and what messages call them.
    pub known_floats: Vec<(&'static str, [f32; 2])>,
    pub uniforms: Uniforms,
    pub samplers: BTreeSet<usize>,
    /// Its length on a chip with vector instructions.
    pub instructions: u64,
    /// The part of that for each node, but for loops' own.
    pub spent: Vec<u64>,
    /// The most loop iterations in one fragment.
    pub iterations: u64,
    /// The work of one fragment, in fetches.
    pub cost: f64,
}

struct Emitter<'a> {
    request: &'a Request<'a>,
    lowered: &'a Lowered,
    arithmetic: Arithmetic,
    /// Whether floats are extended, unless `scales` shows that they need not be.
    extends: bool,
    scales: Scales<'a>,
    /// For an epilogue, what it takes and gives.
    function: Option<Real>,
    /// Whether sizes are written into the text, which saves uniforms and lets the driver fold them.
    bake: bool,
    live: &'a [bool],
    /// The GLSL of each node's value, in the form that it was computed in.
    values: HashMap<Id, (Form, String)>,
    /// The variable that holds each expression in scope.
    named: HashMap<String, String>,
    /// Those expressions, in the order that they came into scope.
    scope: Vec<String>,
    /// For a user's kernel on a chip that can branch.
    branches: Option<Branches<'a>>,
    /// The guards around this point.
    open: Vec<Guard>,
    /// For each variable that holds a sum or a product, the least and greatest size of any regrouping of its parts.
    regroupings: HashMap<String, [f64; 2]>,
    libraries: Libraries,
    known_floats: Vec<(&'static str, [f32; 2])>,
    body: String,
    depth: usize,
    variables: usize,
    uniforms: Uniforms,
    samplers: BTreeSet<usize>,
    natives: BTreeSet<usize>,
    instructions: u64,
    spent: Vec<u64>,
    work: u64,
    iterations: u64,
    /// How often the loops around this point run it.
    repeats: u64,
}

pub(super) fn sampler_name(sampler: usize) -> String {
    format!("s{sampler}")
}

/// Writes `main`, or else the `function` of one real that is called `epilogue`: see `glsl/lib/finished.glsl`.
pub(super) fn emit(request: &Request, lowered: &Lowered, bake: bool, function: Option<Real>) -> Emitted {
    let (live, can_skip) = (lowered.live(), request.caps.loops() && request.program.is_users());
    let mut emitter = Emitter {
        request,
        lowered,
        arithmetic: Arithmetic::of(request.caps),
        // A wide number's NaN must not depend on the chip having one.
        extends: request.extends() || function == Some(Real::Wide),
        scales: Scales::new(request, lowered, &live),
        function,
        bake,
        live: &live,
        values: HashMap::new(),
        named: HashMap::new(),
        scope: Vec::new(),
        branches: can_skip.then(|| Branches::new(&lowered.nodes, &live, &lowered.roots())),
        open: Vec::new(),
        regroupings: HashMap::new(),
        libraries: Libraries::default(),
        known_floats: Vec::new(),
        body: String::new(),
        depth: 1,
        variables: 0,
        uniforms: Uniforms::default(),
        samplers: BTreeSet::new(),
        natives: BTreeSet::new(),
        instructions: 0,
        spent: vec![0; live.len()],
        work: 0,
        iterations: 0,
        repeats: 1,
    };
    emitter.block(0..lowered.nodes.len());
    emitter.store();
    let text = emitter.text();
    let Emitter { libraries, scales, known_floats, uniforms, samplers, instructions, spent, iterations, work, .. } =
        emitter;
    let (assumed, cost) = (scales.assumed, 1.0 + work as f64 / FETCH_WORK as f64);
    Emitted { text, libraries, assumed, known_floats, uniforms, samplers, instructions, spent, iterations, cost }
}

impl Emitter<'_> {
    fn text(&self) -> String {
        let uniforms = (0..self.uniforms.0.len()).map(|index| format!("uniform vec4 {};\n", Uniforms::name(index)));
        let samplers = self.samplers.iter().map(|&sampler| {
            let name = sampler_name(sampler);
            format!("uniform sampler2D {name};\nuniform vec2 {name}_texel;\n")
        });
        let natives = self.natives.iter().map(|&function| {
            let native = &self.request.program.natives[function];
            format!("\n{} native{function}{}\n", ScalarType::Float.name(native.components), native.after_name)
        });
        let head =
            self.function.map_or("void main()".into(), |real| format!("{0} epilogue({0} given)", real.glsl_type()));
        uniforms.chain(samplers).chain(natives).chain([format!("\n{head} {{\n{}}}\n", self.body)]).collect()
    }

    fn line(&mut self, line: &str) {
        self.body.extend(std::iter::repeat_n("    ", self.depth).chain([line, "\n"]));
    }

    fn spend(&mut self, instructions: u64) {
        self.spend_in_loop(instructions, instructions, 0);
    }

    /// Accounts for code that has `iterations` iterations of its own.
    fn spend_in_loop(&mut self, instructions: u64, work: u64, iterations: u64) {
        self.instructions = self.instructions.saturating_add(instructions);
        self.work = self.work.saturating_add(work.saturating_mul(self.repeats));
        self.iterations = self.iterations.saturating_add(iterations.saturating_mul(self.repeats));
    }

    fn declare(&mut self, ty: &str, expression: &str) -> String {
        self.libraries.extended |= ty == Form::Extended.glsl_type() || expression.contains("extended");
        let name = format!("v{}", self.variables);
        self.variables += 1;
        self.line(&format!("{ty} {name} = {expression};"));
        name
    }

    /// A variable that holds `expression`, which takes `cost` instructions the first time.
    fn name(&mut self, ty: &str, expression: String, cost: u64) -> String {
        if let Some(name) = self.named.get(&expression) {
            return name.clone();
        }
        self.spend(cost);
        let name = self.declare(ty, &expression);
        self.scope.push(expression.clone());
        self.named.insert(expression, name.clone());
        name
    }

    /// Forgets all but the first so many expressions that were named.
    fn leave_scope(&mut self, outer: usize) {
        for expression in self.scope.drain(outer..) {
            self.named.remove(&expression);
        }
    }

    fn define(&mut self, form: Form, expression: String, cost: u64) -> (Form, String) {
        (form, self.name(form.glsl_type(), expression, cost))
    }

    fn block(&mut self, ids: std::ops::Range<Id>) {
        let mut id = ids.start;
        while id < ids.end {
            let branches =
                self.branches.as_ref().filter(|branches| self.request.program.is_users() && branches.takes_work(id));
            if let Some((guard, end)) = branches.and_then(|branches| branches.longest(id..ids.end, &self.open)) {
                self.guarded(guard, id..end);
                id = end;
                continue;
            }
            match LoopParts::at(&self.lowered.nodes, id) {
                Some(parts) => {
                    if self.live[id] {
                        self.counted_loop(id, &parts);
                    }
                    id = parts.end;
                }
                None if self.live[id] => {
                    let (before, value) = (self.instructions, self.node(id));
                    self.spent[id] = self.instructions - before;
                    self.values.extend(value.map(|value| (id, value)));
                }
                None => {}
            }
            id += 1;
        }
    }

    /// Emits a node. Constants and uniforms wait for their uses, which say what form they need.
    fn node(&mut self, id: Id) -> Option<(Form, String)> {
        let node = &self.lowered.nodes[id];
        Some(match node.op {
            _ if self.origin(id).is_some() => return None,
            Op::Given(_) => self.given(),
            Op::Within(a, _) | Op::Exit(a) => self.natural(a),
            Op::Position(axis) => {
                let corner = [0, 1].map(|axis| Rule::Number(UniformSource::Pass(PassValue::Corner(axis)), Kind::Int));
                let corner = self.uniforms.place(&corner);
                let position = self.name("vec2", format!("patch_position() + {corner}"), 3);
                (Form::Small, format!("{position}.{}", forms::channel(axis)))
            }
            Op::Unary(op, a) => self.unary(op, a, id),
            Op::Binary(op, a, b) => match self.lowered.nodes[a].kind {
                Kind::Float => self.float_binary(op, a, b, id),
                Kind::Bool => self.logic(op, a, b),
                _ => self.integer_binary(op, a, b, id),
            },
            Op::Select(condition, a, b) => {
                let form = self.common_form(id, &[a, b]);
                let (condition, a, b) =
                    (self.get(condition, Form::Bool), self.narrowed(a, form, id), self.narrowed(b, form, id));
                self.define(form, format!("{condition} ? {a} : {b}"), 1)
            }
            Op::Field { of, shift, bits } => self.field(of, shift, bits),
            Op::Fetch { sampler, column, row } => {
                self.samplers.insert(sampler);
                let (name, column, row) =
                    (sampler_name(sampler), self.get(column, Form::Small), self.get(row, Form::Small));
                self.spend_in_loop(0, FETCH_WORK, 0);
                self.define(Form::Texel, format!("fetch({name}, {name}_texel, vec2({column}, {row}))"), 4)
            }
            Op::Unpack(texel, part) => {
                let texel = self.get(texel, Form::Texel);
                match part {
                    Part::Float(at) => (Form::FLOAT, format!("{texel}.{}", forms::channel(at))),
                    Part::Byte(at) => (
                        Form::Small,
                        format!("{}.{}", self.name("vec4", format!("to_bytes({texel})"), 2), forms::channel(at)),
                    ),
                    Part::Word => (Form::Texel, texel),
                }
            }
            Op::Precise(op, ref words) if self.request.program.is_users() => self.on_words(op, words),
            Op::Dequantize { parameter, high, low } => self.dequantize(parameter, high, low, id),
            Op::Native { function, ref arguments, component, .. } => self.native(function, arguments, component),
            _ => return None,
        })
    }

    /// Where a node's value comes from, if that is outside the shader, and the kind that it has there.
    fn origin(&self, id: Id) -> Option<(UniformSource, Kind)> {
        let node = &self.lowered.nodes[id];
        match node.op {
            Op::Constant(bits) | Op::Size(bits) | Op::Opaque(bits) => Some((UniformSource::Fixed(bits), node.kind)),
            Op::Argument { parameter, component } => {
                Some((UniformSource::Argument { parameter, component }, node.kind))
            }
            Op::Pass(value) => Some((UniformSource::Pass(value), node.kind)),
            // The host converts an argument once, for all fragments.
            Op::Unary(Unary::Convert, a) if node.kind == Kind::Float && !self.request.exported => {
                self.origin(a).filter(|(source, _)| matches!(source, UniformSource::Argument { .. }))
            }
            _ => None,
        }
    }

    /// ES 2.0 has only loops with a constant count, so the count is one that suffices and the test breaks.
    fn counted_loop(&mut self, start: Id, parts: &LoopParts) {
        let updates: Vec<_> = parts.updates().filter(|&(carried, _)| self.live[carried]).collect();
        for &(carried, _) in &updates {
            let form = self.common_form(carried, &[]);
            let mut first = self.narrowed(self.lowered.nodes[carried].op.operands()[0], form, carried);
            if carried == start + 1 && form == Form::Small && !self.arithmetic.native {
                // A compiler that can count the trips may unroll them, and then the shader may not fit.
                first += " + opaque_zero";
            }
            let name = self.declare(form.glsl_type(), &first);
            self.values.insert(carried, (form, name));
        }
        self.spend(2 * updates.len() as u64);

        let trips = self.lowered.trips[&start];
        let mut counts = vec![trips.next_power_of_two().max(LEAST_COUNT)];
        while counts[0] > GREATEST_COUNT {
            counts[0] = (counts[0] / GREATEST_COUNT).max(LEAST_COUNT);
            counts.insert(1, GREATEST_COUNT);
        }
        let done = (counts.len() > 1).then(|| self.declare("bool", "false"));
        for (level, count) in counts.iter().enumerate() {
            let counter = format!("i{start}_{level}");
            self.line(&format!("for (int {counter} = 0; {counter} < {count}; {counter}++) {{"));
            self.depth += 1;
        }
        // A driver that counts iterations also counts the one that breaks, at every level.
        let (outer_scope, outer_repeats) = (self.scope.len(), self.repeats);
        let runs = trips + 1 + (counts.len() as u64 - 1) * 2 * trips.div_ceil(GREATEST_COUNT);
        self.spend_in_loop(0, 0, runs);
        self.repeats = outer_repeats.saturating_mul(runs);
        self.spend(5 * counts.len() as u64);

        self.block(parts.carried.end..parts.test);
        let condition = self.get(parts.condition, Form::Bool);
        match &done {
            Some(done) => self.line(&format!("if (!{condition}) {{ {done} = true; break; }}")),
            None => self.line(&format!("if (!{condition}) break;")),
        }
        self.block(parts.test + 1..parts.end);
        self.advance(&updates);
        for level in (0..counts.len()).rev() {
            self.depth -= 1;
            self.line("}");
            if let Some(done) = done.as_ref().filter(|_| level > 0) {
                self.line(&format!("if ({done}) break;"));
            }
        }
        self.leave_scope(outer_scope);
        self.repeats = outer_repeats;
    }

    /// Gives the carried variables their next values, all at once: one may be another's.
    fn advance(&mut self, updates: &[(Id, Id)]) {
        let mut assignments = Vec::new();
        for &(carried, next) in updates {
            let (form, name) = self.natural(carried);
            let mut value = self.narrowed(next, form, carried);
            if updates.iter().any(|&(other, _)| self.values[&other].1 == value) {
                value = self.declare(form.glsl_type(), &value);
            }
            assignments.push(format!("{name} = {value};"));
        }
        assignments.iter().for_each(|assignment| self.line(assignment));
    }

    /// An epilogue's argument.
    fn given(&mut self) -> (Form, String) {
        match self.function {
            Some(Real::Wide) => self.define(Form::Extended, "extended_from_wide(given)".to_owned(), 16),
            _ => (Form::FLOAT, "given".to_owned()),
        }
    }

    fn store(&mut self) {
        if let Some(real) = self.function {
            let (form, given) = self.given();
            let (value, trial) = (self.get(self.lowered.lanes[0], form), self.uniforms.place(&[Rule::Trial]));
            // In its shader's trial, an epilogue leaves the known answer alone.
            let result = format!("{trial} > 0.5 ? {given} : {value}");
            return match real {
                Real::Float => self.line(&format!("return {result};")),
                Real::Wide => self.line(&format!("return word_from_extended({result});")),
            };
        }
        let lanes = |this: &mut Self, form| {
            this.lowered.lanes.iter().map(|&id| this.get(id, form)).collect::<Vec<_>>().join(", ")
        };
        let mut texel = match self.request.target.coding.cell {
            Cell::Float => format!("vec4({})", lanes(self, Form::FLOAT)),
            Cell::Unorm8 => format!("from_bytes(vec4({}))", lanes(self, Form::Small)),
            Cell::Word | Cell::Split | Cell::Signed | Cell::Unsigned | Cell::Bounded | Cell::Fixed16 | Cell::Half => {
                lanes(self, Form::Texel)
            }
        };
        if let Some([found, earlier]) = self.lowered.round {
            let choice = format!("{} ? {texel} : {}", self.get(found, Form::Bool), self.get(earlier, Form::Texel));
            texel = self.name("vec4", choice, 1);
        }
        let trial = self.uniforms.place(&[Rule::Trial]);
        self.spend(2 + self.lowered.lanes.len() as u64);
        self.line(&format!("OUTPUT(0) = {trial} > 0.5 ? vec4({TRIAL_CHANNEL:?}) : {texel};"));
    }
}
