//! Turns what was traced into a recording: planned, compiled, and with its textures.

use std::collections::HashMap;
use std::rc::Rc;

use super::trace::{Recorder, Trace, stray_stand_in};
use super::{Body, OutputSource, RecordedOutput, Recording};
use crate::device::Executable;
use crate::format::Array;
use crate::graph::Graph;
use crate::plan::{Role, Step};
use crate::tensor::apply::Planned;
use crate::tensor::{Data, Spec};
use crate::{Device, ErrorKind, Result, Tensor};

/// Under a memory limit, each operation is planned for less and less of the memory until all of them fit together.
const THRIFTS: [usize; 3] = [1, 4, 32];

impl Recorder {
    pub fn finish(self, outputs: &[Tensor]) -> Result<Recording> {
        let (device, trace, mut results) = (&self.device, &self.trace, Vec::new());
        let mut source = |tensor: &Tensor| {
            device.check_same(tensor.device(), "record")?;
            match Trace::among(&[tensor.whole()])? {
                None => return Ok(OutputSource::Constant(tensor.data.place.clone())),
                Some(other) if !Rc::ptr_eq(other, trace) => return Err(stray_stand_in()),
                Some(_) => {}
            }
            let (value, mut graph) = (trace.value(&tensor.data), trace.graph.borrow_mut());
            if let Some(input) = graph.inputs.iter().position(|input| input.id == value.id) {
                return Ok(OutputSource::Input(input));
            }
            let known = graph.outputs.iter().position(|output| *output == value);
            Ok(OutputSource::Result(known.unwrap_or_else(|| {
                graph.outputs.push(value);
                results.push(tensor.spec());
                results.len() - 1
            })))
        };
        let mut describe = |tensor: &Tensor| {
            let checks = tensor.data.checks.borrow().clone().into_iter();
            let checks = checks
                .map(|check| Ok((source(&check.witness)?, check.witness.spec(), check.verdict)))
                .collect::<Result<_>>()?;
            Ok(RecordedOutput { source: source(tensor)?, spec: tensor.spec(), known: tensor.known(), checks })
        };
        let outputs = outputs.iter().map(&mut describe).collect::<Result<_>>()?;
        let mut graph = trace.graph.take();
        let read = graph.prune();
        let (mut constants, values): (Vec<_>, Vec<_>) =
            trace.constants.take().into_iter().filter(|(_, value)| read.contains(&value.id)).unzip();
        graph.inputs.extend(values);
        let stand_ins: Vec<_> = self.inputs.iter().map(|input| Rc::clone(&input.data)).collect();
        let body = link(device, graph, &stand_ins, &mut constants, &results)?;
        let inputs = self.inputs.iter().map(Tensor::spec).collect();
        Ok(Recording {
            body,
            constants,
            inputs,
            results,
            outputs,
            adapters: Default::default(),
            device: device.clone(),
        })
    }
}

/// Adds what it uploads to `constants`.
fn link(
    device: &Device,
    graph: Graph,
    inputs: &[Rc<Data>],
    constants: &mut Vec<Rc<Data>>,
    results: &[Spec],
) -> Result<Body> {
    let Some(engine) = device.engine() else { return Ok(Body::Host(Rc::new(graph))) };
    let arguments: Vec<_> =
        inputs.iter().chain(&*constants).map(|data| Array::whole(data, &[data.layout.len])).collect();
    let attempt = |thrift| {
        let Planned { plan, uploads, narrowed } = device.plan(engine, &graph, &arguments, results, thrift)?;
        let uploads = device.uploaded(engine, &uploads)?;
        let executable = Executable::link(engine, &engine.gl.enter()?, Rc::clone(&plan), true)?;
        Ok::<_, crate::Error>((Body::Gpu { executable, plan, narrowed }, uploads))
    };
    let retry = |outcome: Result<_>, &thrift| {
        outcome.or_else(|error| if error.kind() == ErrorKind::OutOfMemory { attempt(thrift) } else { Err(error) })
    };
    let (body, uploads) = THRIFTS[1..].iter().fold(attempt(THRIFTS[0]), retry)?;
    constants.extend(uploads);
    Ok(body)
}

/// What one part of a recording takes.
#[derive(Default)]
pub(crate) struct Share {
    /// The memory of the constants that it is the first to read.
    pub constant_bytes: usize,
    pub draws: usize,
    pub fetches: u64,
}

impl Recording {
    /// What the steps of each label take.
    #[cfg_attr(not(feature = "tflite"), allow(dead_code, reason = "only a model reports its layers"))]
    pub(crate) fn shares(&self) -> HashMap<usize, Share> {
        let mut shares: HashMap<usize, Share> = HashMap::new();
        match &self.body {
            Body::Host(graph) => {
                let constants = graph.inputs[self.inputs.len()..].iter().zip(&self.constants);
                let mut unread: HashMap<_, _> = constants.map(|(value, data)| (value.id, data.bytes())).collect();
                for node in &graph.nodes {
                    let read: usize =
                        node.arguments.iter().filter_map(|argument| unread.remove(&argument.data.id)).sum();
                    shares.entry(node.label.unwrap_or(0)).or_default().constant_bytes +=
                        read + node.operation.held_bytes();
                }
            }
            Body::Gpu { plan, .. } => {
                let given = self.inputs.iter().map(|input| input.stored.layout.tile_count()).sum();
                let slots = (0..plan.slots.len()).filter(|&slot| plan.slots[slot].role == Role::Input).skip(given);
                let mut unread: HashMap<_, _> = slots.map(|slot| (slot, plan.slots[slot].allocation.bytes())).collect();
                for steps in plan.steps.split_inclusive(|step| matches!(step, Step::Label(_))) {
                    let Some(Step::Label(label)) = steps.last() else { continue };
                    let share = shares.entry(*label).or_default();
                    share.constant_bytes +=
                        steps.iter().flat_map(Step::slots).filter_map(|slot| unread.remove(&slot.0)).sum::<usize>();
                    for step in steps {
                        let Step::Draw(pass) = step else { continue };
                        share.draws += pass.draw_calls();
                        share.fetches += pass.all_fetches();
                    }
                }
            }
        }
        shares
    }
}
