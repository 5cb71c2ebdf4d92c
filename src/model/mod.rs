//! TensorFlow Lite models.

mod codes;
mod constants;
mod file;
mod import;
mod operators;
mod report;
mod sparse;
mod table;

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::time::Instant;

pub use report::{ModelLayer, ModelReport, ModelTensor};

use crate::{Device, ElementType, Error, ErrorKind, Recording, Result, Tensor};

/// A `.tflite` model, recorded once for a [`Device`] and run many times. It can be part of another [`Recording`].
///
/// Inputs and outputs are `f32` tensors of real values, for 8-bit models too. An output of integers is `i32`, and one of bools `u8`.
/// `docs/models.md` lists the operators,
/// the limits and the accuracy.
///
/// ```
/// let gpu = glesium::Device::new()?;
/// let model = glesium::Model::load(&gpu, "tests/model/fixtures/dense.tflite")?;
/// let y = model.run(&[&gpu.tensor([1, 3], &[1.0, 2.0, 3.0])?])?;
/// assert_eq!(y.to_vec::<f32>()?, [14.5, 0.0]);
/// # Ok::<(), glesium::Error>(())
/// ```
pub struct Model {
    recording: Recording,
    /// The inputs and the operators of the file, with no times. Each has its position as its label.
    layers: Vec<ModelLayer>,
    inputs: Vec<ModelTensor>,
    outputs: Vec<ModelTensor>,
    multiply_adds: u64,
}

impl Model {
    /// Reads a file, compiles its shaders and uploads its weights.
    ///
    /// # Errors
    /// [`ErrorKind::Io`] if the file cannot be read, and otherwise as for [`from_bytes`](Self::from_bytes).
    pub fn load(device: &Device, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let model = read(path).and_then(|bytes| Self::from_bytes(device, &bytes));
        model.map_err(|error| Error::new(error.kind(), format!("{}: {error}", path.display())))
    }

    /// As [`load`](Self::load), from the bytes of a file, which are not needed afterwards.
    ///
    /// # Errors
    /// - [`ErrorKind::InvalidArgument`] if the bytes are damaged, or no model.
    /// - [`ErrorKind::Unsupported`] if operators or element types do not run. The message lists every one.
    /// - [`ErrorKind::LimitExceeded`] or [`ErrorKind::OutOfMemory`] if the model is too large.
    pub fn from_bytes(device: &Device, bytes: &[u8]) -> Result<Self> {
        import::import(device, bytes)
    }

    /// What [`run`](Self::run) takes, in order.
    pub fn inputs(&self) -> &[ModelTensor] {
        &self.inputs
    }

    /// What [`run_all`](Self::run_all) gives, in order.
    pub fn outputs(&self) -> &[ModelTensor] {
        &self.outputs
    }

    /// The multiply-adds of its convolutions and dense layers in one run, those with padding included.
    pub fn multiply_adds(&self) -> u64 {
        self.multiply_adds
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        self.recording.device()
    }

    /// The memory that it holds on its device: the weights, and on a GPU the textures that its layers share.
    pub fn size_in_bytes(&self) -> usize {
        self.recording.size_in_bytes()
    }

    /// Runs a model of one output, and leaves that on the device.
    ///
    /// Each input holds real values as `f32`, in any storage, and may leave out leading axes of length 1. Where the
    /// model takes 8 bits, values are rounded to its [`range`](ModelTensor::range), and saturate at the ends.
    ///
    /// # Errors
    /// If the number of inputs, or the shape, element type or device of one, is not the model's; the model has
    /// several outputs; or memory runs out. NaN in an 8-bit input is refused here if the host knows of it, and
    /// otherwise when a result is read.
    pub fn run(&self, inputs: &[&Tensor]) -> Result<Tensor> {
        self.recording.run(&Vec::from_iter(&self.checked(inputs)?))
    }

    /// As [`run`](Self::run), for any number of outputs.
    ///
    /// # Errors
    /// As for that, but for the number of outputs.
    pub fn run_all(&self, inputs: &[&Tensor]) -> Result<Vec<Tensor>> {
        self.recording.run_all(&self.checked(inputs)?.iter().collect::<Vec<_>>())
    }

    /// Runs once, waiting after each layer, and gives the time, memory, draws and fetches of each.
    ///
    /// # Errors
    /// As for [`run_all`](Self::run_all).
    pub fn measure(&self, inputs: &[&Tensor]) -> Result<ModelReport> {
        let (monitor, mut layers) = (self.device().monitor(), self.layers.clone());
        self.device().finish()?;
        monitor.timings.replace(Some(Vec::new()));
        let (mut before, outcome) = (Instant::now(), self.run_all(inputs));
        for (label, passed) in monitor.timings.take().into_iter().flatten() {
            layers[label].milliseconds += (passed - std::mem::replace(&mut before, passed)).as_secs_f64() * 1e3;
        }
        outcome?;
        for (label, share) in self.recording.shares() {
            let layer = &mut layers[label];
            (layer.weight_bytes, layer.draws, layer.fetches) = (share.constant_bytes, share.draws, share.fetches);
        }
        let milliseconds = layers.iter().map(|layer| layer.milliseconds).sum();
        Ok(ModelReport { layers, milliseconds, bytes: self.size_in_bytes() })
    }

    /// The inputs in the model's own shapes.
    fn checked(&self, inputs: &[&Tensor]) -> Result<Vec<Tensor>> {
        if inputs.len() != self.inputs.len() {
            let (given, names) = (inputs.len(), Vec::from_iter(self.inputs.iter().map(|input| &input.name)));
            return Err(Error::invalid(format!("got {given} inputs; give one tensor for each of {names:?}")));
        }
        let check = |(given, ModelTensor { name, shape, .. }): (&&Tensor, &ModelTensor)| {
            self.device().check_same(given.device(), "running a model")?;
            if given.element_type() != ElementType::F32 {
                let element = given.element_type();
                let message = format!("input {name:?} takes real values as f32, not {element}; normalize or cast it");
                return Err(Error::new(ErrorKind::TypeMismatch, message));
            }
            if !past_leading_ones(given.shape()).eq(past_leading_ones(shape)) {
                return Err(Error::shapes(&format!("input {name:?}"), given.shape(), shape, "give it the second"));
            }
            given.reshape(shape)
        };
        inputs.iter().zip(&self.inputs).map(check).collect()
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("inputs", &self.inputs).field("outputs", &self.outputs).finish_non_exhaustive()
    }
}

fn past_leading_ones(shape: &[usize]) -> impl Iterator<Item = &usize> {
    shape.iter().skip_while(|&&side| side == 1)
}

/// Refuses what is too large, or no model, before reading the rest.
fn read(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error| Error::new(ErrorKind::Io, format!("cannot read the model: {error}"));
    let mut source = std::fs::File::open(path).map_err(unreadable)?;
    let len = source.metadata().map_err(unreadable)?.len();
    file::check_limit(usize::try_from(len).unwrap_or(usize::MAX), file::MAX_FILE_BYTES, "bytes")?;
    let mut bytes = Vec::new();
    source.by_ref().take(8).read_to_end(&mut bytes).map_err(unreadable)?;
    file::check_header(&bytes)?;
    let no_room = |_| Error::new(ErrorKind::OutOfMemory, format!("the host has no room for its {len} bytes"));
    bytes.try_reserve_exact(len as usize).map_err(no_room)?;
    // A pipe has no length to check.
    source.take(file::MAX_FILE_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}
