//! The user's own operators, and those that run on the host between two recordings.

use std::rc::Rc;

use super::values::Entry;
use super::{Draft, Importer};
use crate::model::builder::{OperatorCall, UsersFunction};
use crate::model::codes::plain_name;
use crate::model::constants::unsupported;
use crate::model::detection::Detector;
use crate::model::file::Operator;
use crate::model::operators::stored;
use crate::model::stages::{HostFunction, HostStep};
use crate::tensor::Spec;
use crate::tensor::recording::Recorder;
use crate::{ElementType, Error, Result, Tensor};

pub(super) const DETECTION: &str = "custom operator \"TFLite_Detection_PostProcess\"";

impl<'a> Importer<'a> {
    pub(super) fn users_operator(
        &mut self,
        UsersFunction { function, on_host }: &UsersFunction,
        operator: &Operator<'a>,
        outputs: &[usize],
        is_read_later: &dyn Fn(usize) -> bool,
    ) -> Result<Vec<Entry>> {
        let inputs = operator.inputs.iter().flatten().map(|&input| self.value(input)).collect::<Result<Vec<_>>>()?;
        let (function, device, custom_options) =
            (Rc::clone(function), self.device.clone(), operator.custom_options()?.to_vec());
        let (name, wanted) = (plain_name(&operator.name).to_owned(), outputs.len());
        let call = move |inputs: &[Tensor]| {
            let results = function(&OperatorCall { device: &device, inputs, custom_options: &custom_options })?;
            results.iter().try_for_each(|result| device.check_same(result.device(), &name))?;
            if results.len() != wanted {
                return Err(Error::invalid(format!(
                    "the function for {name} gave {} results; give {wanted}",
                    results.len()
                )));
            }
            Ok(results)
        };
        let results = if *on_host {
            let zeros =
                |input: &Tensor| if input.is_traced() { input.spec().zeros(self.device) } else { Ok(input.clone()) };
            let tried = call(&inputs.iter().map(zeros).collect::<Result<Vec<_>>>()?)?;
            let spec = |result: &Tensor| {
                self.device.spec(result.shape(), result.element_type(), self.device.coding_for(result.element_type()))
            };
            let specs = tried.iter().map(spec).collect::<Result<Vec<_>>>()?;
            self.leave_for_host(Rc::new(call), inputs, &specs, is_read_later)?
        } else {
            call(&inputs)?
        };
        let held =
            |(value, &output): (&Tensor, &usize)| stored(value, self.file.tensor(output)?, value).map(Entry::from);
        results.iter().zip(outputs).map(held).collect()
    }

    /// Its results are floats, whatever the file says.
    pub(super) fn detection(
        &mut self,
        operator: &Operator<'a>,
        is_read_later: &dyn Fn(usize) -> bool,
    ) -> Result<Vec<Entry>> {
        let (inputs, anchors) =
            (vec![self.value(operator.input(0)?)?, self.value(operator.input(1)?)?], operator.input(2)?);
        let anchors = self.constant(anchors, self.file.tensor(anchors)?)?;
        let anchors = anchors.ok_or_else(|| unsupported("anchors that are computed as the model runs"))?;
        let detector = Detector::new(operator.custom_options()?, &inputs[0], &inputs[1], anchors.values()?)?;
        let spec = |shape: &Vec<usize>| self.device.spec(shape, ElementType::F32, self.device.floating_coding());
        let specs = detector.result_shapes().iter().map(spec).collect::<Result<Vec<_>>>()?;
        let function = Rc::new(move |inputs: &[Tensor]| detector.run(&inputs[0], &inputs[1]));
        Ok(self.leave_for_host(function, inputs, &specs, is_read_later)?.into_iter().map(Entry::from).collect())
    }

    /// Ends the stage with `function` of `arguments`, and begins the next. Gives the stand-ins for the function's results.
    fn leave_for_host(
        &mut self,
        function: HostFunction,
        arguments: Vec<Tensor>,
        results: &[Spec],
        is_read_later: &dyn Fn(usize) -> bool,
    ) -> Result<Vec<Tensor>> {
        if self.depth > 0 {
            return Err(unsupported("work for the host inside a branch"));
        }
        let mut ended = std::mem::replace(&mut self.draft, Draft::new(Recorder::new(self.device, results)));
        let (recorder, label) = (&mut self.draft.recorder, self.layers.len());
        recorder.trace.label.set(Some(label));
        let stand_ins = recorder.inputs.clone();
        ended.host = Some(HostStep { function, label, arguments: arguments.len(), results: results.to_vec() });
        ended.outputs = arguments;

        // What is still needed passes from one recording to the next where it lies.
        self.variables.iter_mut().for_each(|variable| variable.at_start = None);
        let slots = self
            .slots
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| is_read_later(*index))
            .map(|(_, slot)| &mut slot.value);
        let live = slots.chain(self.variables.iter_mut().map(|variable| &mut variable.assigned));
        for value in live.flatten().filter(|value| value.is_traced()) {
            let stand_in = recorder.add_input(&value.spec()).knowing(|_| value.known());
            ended.outputs.push(std::mem::replace(value, stand_in));
        }
        self.earlier.push(ended);
        Ok(stand_ins)
    }
}
