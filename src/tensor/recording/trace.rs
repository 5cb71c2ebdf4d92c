//! Gathers the operations on a recording's stand-ins into a graph.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::format::Array;
use crate::graph::Graph;
use crate::ops::{Node, Operation, Value};
use crate::tensor::{Data, Known, Place, Spec, Viewed};
use crate::{Device, Error, Result, Tensor};

#[derive(Default)]
pub(crate) struct Trace {
    pub(super) graph: RefCell<Graph>,
    /// The tensors from outside that it reads, which keep the values that they had then.
    pub(super) constants: RefCell<Vec<(Rc<Data>, Value)>>,
    /// For the nodes from now on.
    pub label: Cell<Option<usize>>,
    ended: Cell<bool>,
}

pub(super) fn stray_stand_in() -> Error {
    Error::invalid(
        "a tensor from inside `record` has no values, and was used outside its own recording; return it from there, and use what `run` gives",
    )
}

/// A recording that is being made. Its stand-ins are of no use once this is dropped.
pub(crate) struct Recorder {
    pub(super) device: Device,
    pub trace: Rc<Trace>,
    pub inputs: Vec<Tensor>,
}

impl Recorder {
    pub fn new(device: &Device, inputs: &[Spec]) -> Self {
        let mut recorder = Self { device: device.clone(), trace: Rc::default(), inputs: Vec::new() };
        inputs.iter().for_each(|spec| drop(recorder.add_input(spec)));
        recorder
    }

    /// Gives the stand-in for one more input.
    pub fn add_input(&mut self, spec: &Spec) -> Tensor {
        let mut graph = self.trace.graph.borrow_mut();
        let value = graph.value(spec.stored);
        graph.inputs.push(value);
        let place = Place::Traced(Rc::clone(&self.trace), value.id);
        self.inputs.push(spec.of(&self.device, place).knowing(|known| Known { range_is_given: true, ..known }));
        self.inputs[self.inputs.len() - 1].clone()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.trace.ended.set(true);
        // A stand-in that is kept must not keep the constants.
        self.trace.graph.take();
        self.trace.constants.take();
    }
}

impl Trace {
    /// The recording that some of `arguments` belong to.
    pub fn among<'a>(arguments: &[Viewed<'a>]) -> Result<Option<&'a Rc<Self>>> {
        let mut traces = arguments
            .iter()
            .filter_map(|argument| if let Place::Traced(trace, _) = &argument.data.place { Some(trace) } else { None });
        match traces.next() {
            Some(trace) if trace.ended.get() || traces.any(|other| !Rc::ptr_eq(trace, other)) => Err(stray_stand_in()),
            trace => Ok(trace),
        }
    }

    /// The value of `data`, which is this recording's or else becomes one of its constants.
    pub(super) fn value(&self, data: &Rc<Data>) -> Value {
        if let Place::Traced(_, id) = data.place {
            return Value { id, stored: data.stored() };
        }
        let mut constants = self.constants.borrow_mut();
        constants.iter().find(|(known, _)| Rc::ptr_eq(known, data)).map(|(_, value)| *value).unwrap_or_else(|| {
            let value = self.graph.borrow_mut().value(data.stored());
            constants.push((Rc::clone(data), value));
            value
        })
    }

    pub fn add(
        self: &Rc<Self>,
        operation: Rc<dyn Operation>,
        arguments: &[Viewed<'_>],
        results: &[Spec],
    ) -> Vec<Place> {
        let arguments = arguments.iter().map(|argument| argument.of(self.value(argument.data))).collect();
        let mut graph = self.graph.borrow_mut();
        let results: Vec<_> = results.iter().map(|spec| Array::whole(graph.value(spec.stored), &spec.shape)).collect();
        let places = results.iter().map(|result| Place::Traced(Rc::clone(self), result.data.id)).collect();
        graph.nodes.push(Node { operation, arguments, results, label: self.label.get() });
        places
    }
}
