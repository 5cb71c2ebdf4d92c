//! Operations that are recorded once, and then only drawn.

mod link;
mod trace;

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

pub(crate) use trace::{Recorder, Trace};

use super::apply::{check_narrowed, deal};
use super::check::{Check, Verdict};
use super::{Data, Known, Place, Spec, Tensor};
use crate::device::Executable;
use crate::format::{Array, Stored};
use crate::gl::Current;
use crate::graph::Graph;
use crate::ops::Operation;
use crate::plan::Plan;
use crate::{Device, Error, ErrorKind, Result};

/// Conversions of its inputs that a recording keeps.
const MOST_ADAPTERS: usize = 16;

/// Operations that have been fused, planned and compiled once, to be run on new inputs. See [`Device::record`].
///
/// It holds the textures of its intermediate values, and the tensors that it read besides its inputs.
pub struct Recording {
    // Before the device, so that the textures are back in its pool when that is dropped.
    body: Body,
    /// The body's arguments after the inputs.
    constants: Vec<Rc<Data>>,
    inputs: Vec<Spec>,
    /// What the body fills.
    results: Vec<Spec>,
    outputs: Vec<RecordedOutput>,
    adapters: RefCell<Vec<(Arrival, Rc<Recording>)>>,
    device: Device,
}

/// An input that came stored in another way: its position, its storage, and whether it was known to be finite.
type Arrival = (usize, Stored, bool);

enum Body {
    Host(Rc<Graph>),
    Gpu { plan: Rc<Plan>, executable: Executable, narrowed: Vec<(usize, String)> },
}

enum OutputSource {
    Input(usize),
    Result(usize),
    Constant(Place),
}

struct RecordedOutput {
    source: OutputSource,
    spec: Spec,
    known: Known,
    /// Each with its witness.
    checks: Vec<(OutputSource, Spec, Verdict)>,
}

impl Device {
    /// Records what `operations` does with stand-ins for `inputs`, of which it takes the shape, type and storage.
    ///
    /// Elementwise operations are fused with each other and with the product, convolution or filter before them, and
    /// slices and transposes are read where they lie. Any other tensor or number that is used keeps the value that it
    /// has now, so whatever changes between runs must be an input. `docs/recordings.md` has the details.
    ///
    /// ```
    /// let gpu = glesium::Device::new()?;
    /// let x = gpu.tensor([2], &[0.0, 0.0])?;
    /// let step = gpu.record(&[&x], |x| Ok(vec![x[0].mul(0.5)?.add(1)?.floor()?]))?;
    /// assert_eq!(step.draws(), 1);
    /// assert_eq!(step.run(&[&gpu.tensor([2], &[7.0, 16.0])?])?.to_vec::<f32>()?, [4.0, 9.0]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// What `operations` returns; [`ErrorKind::Unsupported`], naming it, for an operation that must read back; and if
    /// a tensor is another device's, no shader fits the device, or memory runs out.
    pub fn record(
        &self,
        inputs: &[&Tensor],
        operations: impl FnOnce(&[Tensor]) -> Result<Vec<Tensor>>,
    ) -> Result<Recording> {
        let recorder = self.recorder(inputs)?;
        let outputs = operations(&recorder.inputs)?;
        recorder.finish(&outputs)
    }

    pub(crate) fn recorder(&self, inputs: &[&Tensor]) -> Result<Recorder> {
        let spec = |input: &&Tensor| {
            self.check_same(input.device(), "record")?;
            // A range that came from these values would not hold the next.
            let coding = if input.has_own_range() { self.floating_coding() } else { input.data.coding };
            Ok(Spec { stored: Stored { coding, ..input.data.stored() }, ..input.spec() })
        };
        Ok(Recorder::new(self, &inputs.iter().map(spec).collect::<Result<Vec<_>>>()?))
    }
}

impl Recording {
    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The memory that it holds on its device: its constants, and on a GPU the textures that its operations share.
    pub fn size_in_bytes(&self) -> usize {
        let own = match &self.body {
            Body::Host(graph) => graph.held_bytes(),
            Body::Gpu { executable, .. } => executable.kept_bytes,
        };
        let adapters: usize = self.adapters.borrow().iter().map(|(_, adapter)| adapter.size_in_bytes()).sum();
        own + adapters + self.constants.iter().map(|data| data.bytes()).sum::<usize>()
    }

    /// How often a run binds a shader and draws with it, for inputs stored as they were recorded. It is 0 on the CPU device.
    pub fn draws(&self) -> usize {
        if let Body::Gpu { executable, .. } = &self.body { executable.draws } else { 0 }
    }

    /// Runs a recording that has one output, and leaves that on the device.
    ///
    /// Each input has the shape and type that were recorded. One in another storage is converted first.
    ///
    /// # Errors
    /// If an input does not suit, there are several outputs, or memory runs out. What only the GPU can find, such as
    /// NaN going into fixed point or an integer sum that overflows, is reported when a result is read.
    pub fn run(&self, inputs: &[&Tensor]) -> Result<Tensor> {
        if self.outputs.len() != 1 {
            return Err(Error::invalid(format!("there are {} outputs; call run_all", self.outputs.len())));
        }
        Ok(self.run_all(inputs)?.remove(0))
    }

    /// As [`run`](Self::run), for any number of outputs.
    ///
    /// # Errors
    /// As for that, but for the number of outputs.
    pub fn run_all(&self, inputs: &[&Tensor]) -> Result<Vec<Tensor>> {
        self.check_inputs(inputs)?;
        let (device, is_traced) = (&self.device, inputs.iter().any(|input| input.is_traced()));
        let adapt = |(index, &input): (usize, &&Tensor)| {
            let wanted = self.inputs[index].stored;
            match input.merge_checks().map(|()| input.data.stored() == wanted)? {
                true => Ok((input.clone(), None)),
                false if is_traced || input.has_own_range() => Ok((device.quietly(|| input.stored_as(wanted))?, None)),
                false => Ok((input.clone(), Some(self.adapter(index, input)?))),
            }
        };
        let adapted = inputs.iter().enumerate().map(adapt).collect::<Result<Vec<_>>>()?;
        if is_traced {
            return self.record_into(adapted.into_iter().map(|(input, _)| input).collect());
        }
        if let Body::Gpu { narrowed, .. } = &self.body {
            check_narrowed(narrowed, |index| {
                inputs.get(index).map_or_else(|| &self.constants[index - inputs.len()], |input| &input.data)
            })?;
        }
        let gl = device.engine().map(|engine| engine.gl.enter()).transpose()?;
        let convert = |(index, (input, adapter)): (usize, (Tensor, Option<Rc<Self>>))| {
            let converted = match adapter {
                Some(adapter) => device.quietly(|| adapter.execute(gl.as_ref(), vec![input]))?.remove(0),
                None => input,
            };
            device.monitor().passed(index, || gl.as_ref().map_or(Ok(()), Current::finish)).map(|()| converted)
        };
        self.execute(gl.as_ref(), adapted.into_iter().enumerate().map(convert).collect::<Result<_>>()?)
    }

    fn check_inputs(&self, inputs: &[&Tensor]) -> Result<()> {
        if inputs.len() != self.inputs.len() {
            return Err(Error::invalid(format!(
                "the recording takes {} inputs, and was given {}; give one tensor for each",
                self.inputs.len(),
                inputs.len()
            )));
        }
        for (index, (input, Spec { shape, element, .. })) in inputs.iter().zip(&self.inputs).enumerate() {
            self.device.check_same(input.device(), "running a recording")?;
            if input.element != *element {
                let message = format!(
                    "input {index} was recorded with {element}, not {}; cast it, or record again",
                    input.element
                );
                return Err(Error::new(ErrorKind::TypeMismatch, message));
            }
            if input.shape != *shape {
                return Err(Error::shapes(
                    &format!("input {index}"),
                    &input.shape,
                    shape,
                    "give it the second, or record again",
                ));
            }
        }
        Ok(())
    }

    /// A recording that stores input `index` as this one needs it.
    fn adapter(&self, index: usize, input: &Tensor) -> Result<Rc<Self>> {
        let (wanted, known, mut adapters) = (self.inputs[index].stored, input.known(), self.adapters.borrow_mut());
        if let Some(extent) = known.extent.filter(|_| wanted.coding.cell.is_fixed()) {
            extent.fixed_range(Some(wanted.coding.range))?;
        }
        let key = (index, input.data.stored(), known.magnitude.is_some() || !wanted.coding.cell.is_fixed());
        if let Some((_, adapter)) = adapters.iter().find(|(other, _)| *other == key) {
            return Ok(Rc::clone(adapter));
        }
        let recorder = Recorder::new(&self.device, &[input.spec()]);
        let converted = recorder.inputs[0].clone().at_most(key.2.then_some(f64::MAX)).stored_as(wanted)?;
        let adapter = Rc::new(recorder.finish(&[converted.at_most(None)])?);
        if adapters.len() == MOST_ADAPTERS + self.inputs.len() {
            adapters.remove(0);
        }
        adapters.push((key, Rc::clone(&adapter)));
        Ok(adapter)
    }

    fn arguments<'a>(&'a self, inputs: &'a [Tensor]) -> impl Iterator<Item = &'a Rc<Data>> {
        inputs.iter().map(|input| &input.data).chain(&self.constants)
    }

    /// Becomes one operation of the recording that `inputs` belong to.
    fn record_into(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        let arguments: Vec<_> = self.arguments(&inputs).map(|data| Array::whole(data, &[data.layout.len])).collect();
        let body: Rc<dyn Operation> = match &self.body {
            Body::Host(graph) => graph.clone(),
            Body::Gpu { plan, .. } => plan.clone(),
        };
        let results = self.device.apply_all(body, &arguments, &self.results)?;
        Ok(self.hand_out(&inputs, &Vec::from_iter(results.iter().map(|result| result.data.place.clone()))))
    }

    fn execute(&self, gl: Option<&Current<'_>>, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        let monitor = self.device.monitor();
        let places = match (&self.body, self.device.engine().zip(gl)) {
            (Body::Gpu { executable, .. }, Some((engine, gl))) => {
                let tiles: Vec<_> = self.arguments(&inputs).flat_map(|data| data.tiles()).cloned().collect();
                deal(executable.run(engine, gl, &tiles, monitor)?, &self.results)
            }
            (Body::Host(graph), _) => {
                let arguments: Vec<_> =
                    self.arguments(&inputs).map(|data| Array::whole(data, &[data.layout.len])).collect();
                let (report, passed) = (|done| monitor.report(done), |label| monitor.passed(label, || Ok(())));
                self.device.compute(&arguments, &self.results, |arguments, results| {
                    graph.run(arguments, results, &report, &passed)
                })?
            }
            (Body::Gpu { .. }, None) => unreachable!("a recording is linked for its own device"),
        };
        Ok(self.hand_out(&inputs, &places))
    }

    /// The outputs, from where the body put its results.
    fn hand_out(&self, inputs: &[Tensor], results: &[Place]) -> Vec<Tensor> {
        let tensor = |source: &OutputSource, spec: &Spec| {
            let place = match source {
                OutputSource::Input(index) => &inputs[*index].data.place,
                OutputSource::Result(index) => &results[*index],
                OutputSource::Constant(place) => place,
            };
            spec.of(&self.device, place.clone())
        };
        let may_overflow = inputs.iter().any(|input| input.known().may_overflow);
        let output = |RecordedOutput { source, spec, known, checks }: &RecordedOutput| {
            let output = tensor(source, spec).knowing(|_| *known).unless_it_overflowed(may_overflow);
            let check = |(source, spec, verdict): &(_, _, Verdict)| Check {
                witness: tensor(source, spec),
                verdict: Rc::clone(verdict),
            };
            output.data.checks.replace(checks.iter().map(check).collect());
            inputs.iter().for_each(|input| output.inherit_checks(&input.data));
            output
        };
        self.outputs.iter().map(output).collect()
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = Vec::from_iter(self.inputs.iter().map(|input| &input.shape));
        let outputs = Vec::from_iter(self.outputs.iter().map(|output| &output.spec.shape));
        f.debug_struct("Recording").field("inputs", &inputs).field("outputs", &outputs).finish_non_exhaustive()
    }
}
