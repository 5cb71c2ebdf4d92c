//! TensorFlow Lite models.

mod builder;
mod codes;
mod compare;
mod constants;
mod detection;
mod file;
mod flex;
mod import;
mod inputs;
mod metadata;
mod operators;
mod report;
mod schema;
mod sparse;
mod stages;
mod table;

use std::cell::{Cell, RefCell};
use std::fmt;
use std::path::Path;
use std::time::Instant;

pub use builder::{ModelBuilder, OperatorCall};
pub use compare::{ModelComparison, ModelDistance};
pub use report::{ModelLayer, ModelReport, ModelSummary, ModelTensor, Normalization};

use self::stages::Stage;
use crate::{Device, Error, ErrorKind, Result, Tensor};

/// A `.tflite` model, recorded once for a [`Device`] and run many times.
///
/// Inputs and outputs are `f32` tensors of real values, for 8-bit models too, which also take their bytes as `u8`. Integers are `i32`,
/// and bools `u8`. A model can be part of another [`Recording`](crate::Recording), unless it has state or a layer on the host.
/// `docs/models.md` lists the operators, the limits and the accuracy.
///
/// ```
/// let gpu = glesium::Device::new()?;
/// let model = glesium::Model::load(&gpu, "tests/model/fixtures/dense.tflite")?;
/// let y = model.run(&[&gpu.tensor([1, 3], &[1.0, 2.0, 3.0])?])?;
/// assert_eq!(y.to_vec::<f32>()?, [14.5, 0.0]);
/// # Ok::<(), glesium::Error>(())
/// ```
pub struct Model {
    /// One, and one more after each layer on the host.
    stages: Vec<Stage>,
    state: RefCell<Vec<Tensor>>,
    /// With the name of each variable.
    first_state: Vec<(String, Tensor)>,
    /// Each of its layers has its position as its label.
    summary: ModelSummary,
    /// For each layer, the tensor of the file that is its result, if it has one.
    results: Vec<Option<usize>>,
    options: ModelBuilder,
    fingerprint: u64,
    has_run: Cell<bool>,
    /// For each input, whether it was said to saturate.
    has_warned: Vec<Cell<bool>>,
}

impl Model {
    /// Reads a file, compiles its shaders and uploads its weights.
    ///
    /// # Errors
    /// [`ErrorKind::Io`] if the file cannot be read, and otherwise as for [`from_bytes`](Self::from_bytes).
    pub fn load(device: &Device, path: impl AsRef<Path>) -> Result<Self> {
        Self::builder().load(device, path)
    }

    /// As [`load`](Self::load), from the bytes of a file, which are not needed afterwards.
    ///
    /// # Errors
    /// - [`ErrorKind::InvalidArgument`] if the bytes are damaged, or no model.
    /// - [`ErrorKind::Unsupported`] if operators, options or element types do not run. The message lists every one.
    /// - [`ErrorKind::LimitExceeded`] or [`ErrorKind::OutOfMemory`] if the model is too large.
    pub fn from_bytes(device: &Device, bytes: &[u8]) -> Result<Self> {
        Self::builder().load_bytes(device, bytes)
    }

    /// For other outputs, input shapes or operators than the file has, and to inspect one with no GPU.
    pub fn builder() -> ModelBuilder {
        ModelBuilder::default()
    }

    /// What [`run`](Self::run) takes, in order.
    pub fn inputs(&self) -> &[ModelTensor] {
        &self.summary.inputs
    }

    /// What [`run_all`](Self::run_all) gives, in order.
    pub fn outputs(&self) -> &[ModelTensor] {
        &self.summary.outputs
    }

    /// Its inputs and operators, with no times. Those that run on the host are marked.
    pub fn layers(&self) -> &[ModelLayer] {
        &self.summary.layers
    }

    /// The multiply-adds of its convolutions and products in one run, those with padding included.
    pub fn multiply_adds(&self) -> u64 {
        self.summary.multiply_adds
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        self.stages[0].recording.device()
    }

    /// The memory that it holds on its device: the weights, its state, and on a GPU the textures that its layers share.
    pub fn size_in_bytes(&self) -> usize {
        let state = self.state.borrow();
        let held = |((_, first), now): (&(_, Tensor), &Tensor)| {
            first.size_in_bytes() + if std::rc::Rc::ptr_eq(&first.data, &now.data) { 0 } else { now.size_in_bytes() }
        };
        let recordings = self.stages.iter().map(|stage| stage.recording.size_in_bytes());
        self.first_state.iter().zip(state.iter()).map(held).chain(recordings).sum()
    }

    /// Whether a run depends on those before it, through variables or an LSTM. That state stays on the device.
    pub fn has_state(&self) -> bool {
        !self.first_state.is_empty()
    }

    /// Puts its state back to what it was before the first run.
    pub fn reset(&self) {
        self.state.replace(self.first_state.iter().map(|(_, first)| first.clone()).collect());
    }

    /// Runs a model of one output, and leaves that on the device.
    ///
    /// Each input holds real values as `f32`, in any storage, and may leave out leading axes of length 1. Where the
    /// model takes 8 bits, values are rounded to its [`range`](ModelTensor::range) and saturate at the ends, with a warning
    /// in the log. Such an input may also be `u8`, with the bytes that LiteRT would take: those of int8 in two's complement.
    ///
    /// # Errors
    /// If the number of inputs, or the shape, element type or device of one, is not the model's; the model has
    /// several outputs; or memory runs out. NaN in an 8-bit input is refused here if the host knows of it, and
    /// otherwise when a result is read. After an error here, the state is what it was before.
    pub fn run(&self, inputs: &[&Tensor]) -> Result<Tensor> {
        if self.outputs().len() != 1 {
            return Err(Error::invalid(format!("there are {} outputs; call run_all", self.outputs().len())));
        }
        Ok(self.run_all(inputs)?.remove(0))
    }

    /// As [`run`](Self::run), for any number of outputs.
    ///
    /// # Errors
    /// As for that, but for the number of outputs.
    pub fn run_all(&self, inputs: &[&Tensor]) -> Result<Vec<Tensor>> {
        if inputs.iter().any(|input| input.is_traced()) {
            self.check_recordable()?;
        }
        let inputs = self.checked(inputs)?;
        self.warn_of_saturation(&inputs)?;
        let [outputs, state] = self.execute(inputs, None)?;
        let handed_out = |(value, output): (Tensor, &ModelTensor)| {
            if output.is_raw() && !output.is_signed() { value.recoded(None) } else { Ok(value) }
        };
        let outputs = outputs.into_iter().zip(self.outputs()).map(handed_out).collect::<Result<_>>()?;
        self.state.replace(state);
        Ok(outputs)
    }

    /// Runs once, waiting after each layer, and gives the time, memory, draws and fetches of each. Its state stays as it is.
    ///
    /// # Errors
    /// As for [`run_all`](Self::run_all).
    pub fn measure(&self, inputs: &[&Tensor]) -> Result<ModelReport> {
        let (inputs, mut layers, mut timings) = (self.checked(inputs)?, self.layers().to_vec(), Vec::new());
        self.device().finish()?;
        let mut before = Instant::now();
        self.execute(inputs, Some(&mut timings))?;
        // The draws that store the state come after the last layer, and count there.
        let last = layers.len() - 1;
        for (label, passed) in timings {
            layers[label.min(last)].milliseconds +=
                (passed - std::mem::replace(&mut before, passed)).as_secs_f64() * 1e3;
        }
        for (label, share) in self.stages.iter().flat_map(|stage| stage.recording.shares()) {
            let layer = &mut layers[label.min(last)];
            layer.weight_bytes += share.constant_bytes;
            layer.draws += share.draws;
            layer.fetches += share.fetches;
        }
        let milliseconds = layers.iter().map(|layer| layer.milliseconds).sum();
        Ok(ModelReport { layers, milliseconds, bytes: self.size_in_bytes() })
    }

    fn check_recordable(&self) -> Result<()> {
        let cause = match self.layers().iter().find(|layer| layer.on_host) {
            Some(layer) => format!("runs {} on the host", layer.operator),
            None if self.has_state() => "keeps state between runs".to_owned(),
            None => return Ok(()),
        };
        let message = format!(
            "this model {cause}, so it cannot be recorded; record the work before it and the work after it apart"
        );
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("inputs", &self.inputs())
            .field("outputs", &self.outputs())
            .finish_non_exhaustive()
    }
}
