//! A model as it runs: recordings, with work for the host between them.

use std::rc::Rc;
use std::time::Instant;

use super::Model;
use crate::tensor::Spec;
use crate::{Error, Recording, Result, Tensor};

pub(super) type HostFunction = Rc<dyn Fn(&[Tensor]) -> Result<Vec<Tensor>>>;

/// Takes the first of a recording's outputs, and puts its results in their place.
pub(super) struct HostStep {
    pub function: HostFunction,
    /// The position of its layer.
    pub label: usize,
    pub arguments: usize,
    pub results: Vec<Spec>,
}

/// The recording takes what the stage before gave, and then some of the state. The last one gives the outputs, and then all of the state.
pub(super) struct Stage {
    pub recording: Recording,
    pub reads: Vec<usize>,
    pub host: Option<HostStep>,
}

/// The position of each layer that is done, and when it was.
pub(super) type Timings = Vec<(usize, Instant)>;

impl HostStep {
    fn run(&self, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
        let results = (self.function)(arguments)?;
        for (result, Spec { shape, element, .. }) in results.iter().zip(&self.results) {
            if (result.shape(), result.element_type()) != (shape, *element) {
                return Err(Error::invalid(format!(
                    "it gave {} of shape {:?}, but {element} of shape {shape:?} at load; give the same in every run",
                    result.element_type(),
                    result.shape()
                )));
            }
        }
        Ok(results)
    }
}

impl Model {
    /// The outputs and the next state, for inputs that are checked. The model's own state stays as it is.
    pub(super) fn execute(
        &self,
        mut values: Vec<Tensor>,
        mut timings: Option<&mut Timings>,
    ) -> Result<[Vec<Tensor>; 2]> {
        let (state, monitor, mut own_inputs) = (self.state.borrow().clone(), self.device().monitor(), values.len());
        for Stage { recording, reads, host } in &self.stages {
            values.extend(reads.iter().map(|&index| state[index].clone()));
            monitor.timings.replace(timings.is_some().then(Vec::new));
            let outcome = recording.run_all(&Vec::from_iter(&values));
            // A recording starts with a time for each of its inputs, and only the model's own are layers.
            let others = std::mem::take(&mut own_inputs)..values.len();
            let mut passed = Vec::from_iter(monitor.timings.take().into_iter().flatten().enumerate());
            passed.retain(|(position, _)| !others.contains(position));
            values = outcome?;
            if let Some(step) = host {
                let name = |error: Error| {
                    Error::new(error.kind(), format!("{}: {error}", self.summary.layers[step.label].operator))
                };
                let results = step.run(&values[..step.arguments]).map_err(name)?;
                values.splice(..step.arguments, results);
                passed.push((0, (step.label, Instant::now())));
            }
            timings.iter_mut().for_each(|timings| timings.extend(passed.iter().map(|(_, timing)| timing)));
        }
        let state = values.split_off(self.outputs().len());
        Ok([values, state])
    }
}
