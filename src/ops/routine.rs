//! A program of the scalar IR with its recent plans: what runs every kernel and every elementwise operation.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Progress;
use crate::expr::{Assumption, Call, Generated, KernelPlan, KernelVariant, Request, ScalarProgram, interpret};
use crate::format::{Array, Cell, HostCells, Layout, Stored};
use crate::plan::{Builder, Grid};
use crate::signature::Bound;
use crate::{ErrorKind, Result};

/// Plans kept for each output: enough for every level of a reduction.
const CACHED_PLANS: usize = 32;

/// Programs that a device keeps before it forgets them all.
pub(crate) const MOST_CACHED: usize = 256;

#[derive(Default)]
struct Routines(RefCell<HashMap<Generated, Rc<Routine>>>);

pub(crate) struct Routine {
    pub program: ScalarProgram,
    /// The latest is at the end.
    plans: RefCell<Vec<(PlanKey, Rc<KernelPlan>)>>,
}

/// What two calls must share to share a plan.
#[derive(PartialEq)]
struct PlanKey {
    /// With its scalar arguments zeroed.
    call: Call,
    inputs: Vec<Option<(Layout, Cell)>>,
    output: usize,
    target: Stored,
}

impl PlanKey {
    fn of(request: &Request) -> Self {
        let mut call = request.call.clone();
        for bound in &mut call.arguments {
            if let Bound::Value(bits) = bound {
                *bits = [0; 4];
            }
        }
        let inputs = request.inputs.iter().map(|input| input.map(|stored| (stored.layout, stored.coding.cell)));
        Self { call, inputs: inputs.collect(), output: request.output, target: request.target }
    }
}

/// The array of each parameter that takes one.
fn by_parameter<'a, D>(call: &Call, arguments: &'a [Array<D>]) -> Vec<Option<&'a D>> {
    let mut arrays = arguments.iter().map(|argument| &argument.data);
    call.arguments.iter().map(|bound| matches!(bound, Bound::Array { .. }).then(|| arrays.next())?).collect()
}

impl Routine {
    pub fn new(program: ScalarProgram) -> Rc<Self> {
        Rc::new(Self { program, plans: RefCell::default() })
    }

    /// The device's own for `program`, which has the plans of earlier calls.
    pub fn kept(builder: &Builder<'_>, program: Generated) -> Rc<Self> {
        let routines = builder.target.caches.get::<Routines>();
        let mut routines = routines.0.borrow_mut();
        if routines.len() == MOST_CACHED {
            routines.clear();
        }
        Rc::clone(routines.entry(program).or_insert_with_key(|program| Self::new(program.clone().into())))
    }

    /// Adds the passes that fill one output, with the first variant that the device takes.
    pub fn plan(
        &self,
        builder: &mut Builder<'_>,
        call: &Call,
        arguments: &[Array<Grid>],
        output: usize,
        target: &Grid,
    ) -> Result<Rc<KernelPlan>> {
        let grids = by_parameter(call, arguments);
        let inputs: Vec<_> = grids.iter().map(|grid| grid.map(Grid::stored)).collect();
        let request = Request {
            program: &self.program,
            call,
            inputs: &inputs,
            output,
            target: target.stored(),
            caps: builder.caps,
            exported: false,
        };
        let add = |builder: &mut Builder<'_>, plan: Rc<KernelPlan>| {
            let tiles = arguments.iter().flat_map(|argument| &argument.data.tiles).copied();
            builder.plan.append(plan.bound(&request)?, tiles, target.tiles.iter().copied());
            let named = |&at: &usize| Some((*grids[at]?.tiles.first()?, self.program.describe(at)));
            builder.plan.narrowed.extend(plan.decoded.iter().filter_map(named));
            Ok(plan)
        };
        let (key, mut plans) = (PlanKey::of(&request), self.plans.borrow_mut());
        let plan = match plans.iter().rposition(|(known, plan)| *known == key && plan.accepts(&request)) {
            Some(at) => add(builder, plans.remove(at).1),
            None => {
                let older = builder.caps.in_older_dialect();
                let variants = KernelVariant::all(&request, Assumption::Size);
                // Only a driver's failure is a reason for the older dialect, whose shaders are longer.
                let mut first_of = |request: &Request| {
                    builder.first_of(&variants, |builder, &variant| {
                        add(builder, Rc::new(KernelPlan::new(request, variant)?))
                    })
                };
                first_of(&request).or_else(|error| match &older {
                    Some(caps) if error.kind() == ErrorKind::Shader => first_of(&Request { caps, ..request }),
                    _ => Err(error),
                })
            }
        }?;
        if plans.len() == CACHED_PLANS * self.program.outputs.len() {
            plans.remove(0);
        }
        plans.push((key, Rc::clone(&plan)));
        Ok(plan)
    }

    /// Fills every output. A result in bytes takes the low byte of an integer.
    pub fn compute(
        &self,
        call: &Call,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        report: Progress<'_>,
    ) -> Result<()> {
        fn gather<T: Copy>(cells: &[T], lanes: &mut [u32], bits: impl Fn(T) -> u32) {
            lanes.iter_mut().for_each(|lane| *lane = cells.get(*lane as usize).map_or(0, |&cell| bits(cell)));
        }
        let arrays = by_parameter(call, arguments);
        let words =
            |at: usize| arrays[at].filter(|_| !call.holds_bytes(at)).map_or(Ok(Cow::default()), |cells| cells.values());
        let values = (0..arrays.len()).map(words).collect::<Result<Vec<_>>>()?;
        let read = |parameter: usize, lanes: &mut [u32]| match arrays[parameter] {
            Some(cells) if call.holds_bytes(parameter) => gather(cells.as_slice::<u8>(), lanes, u32::from),
            _ => gather(&values[parameter], lanes, f32::to_bits),
        };
        let mut write = |output: usize, at: usize, words: &[u32]| match &mut results[output].data {
            bytes if bytes.coding.cell == Cell::Unorm8 => {
                bytes.as_mut_slice::<u8>()[at..].iter_mut().zip(words).for_each(|(byte, &word)| *byte = word as u8);
            }
            cells => cells.as_mut_slice()[at..][..words.len()].copy_from_slice(words),
        };
        interpret(&self.program, call, &read, &mut write, &mut |fraction| report(fraction))
    }
}

/// One call of a routine. Its arguments are the tensors, in the order of their parameters.
#[cfg(feature = "kernel")]
pub(crate) struct Invocation(pub Rc<Routine>, pub Call);

#[cfg(feature = "kernel")]
impl super::Operation for Invocation {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let mut outputs = results.iter().enumerate();
        outputs
            .try_for_each(|(output, result)| self.0.plan(builder, &self.1, arguments, output, &result.data).map(drop))
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        report: Progress<'_>,
    ) -> Result<()> {
        self.0.compute(&self.1, arguments, results, report)
    }
}
