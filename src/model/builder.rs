//! The options with which a model is loaded.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use super::codes::custom_name;
use super::import::{Draft, Imported, import};
use super::{Model, ModelSummary, compare, file};
use crate::{Device, Error, ErrorKind, Result, Tensor};

/// What a function of the user's gets for one operator of a model. See [`ModelBuilder::operator`].
#[derive(Debug)]
#[non_exhaustive]
pub struct OperatorCall<'a> {
    /// Where the results must be. [`Model::compare`] calls the function for the CPU device too.
    pub device: &'a Device,
    /// In the file's order, constants too, and without those that it leaves out. 8-bit tensors hold real values.
    pub inputs: &'a [Tensor],
    /// A custom operator's options, as they lie in the file. Most are a FlexBuffer.
    pub custom_options: &'a [u8],
}

type Function = dyn Fn(&OperatorCall<'_>) -> Result<Vec<Tensor>>;

#[derive(Clone)]
pub(super) struct UsersFunction {
    pub function: Rc<Function>,
    pub on_host: bool,
}

/// Loads a [`Model`] with other outputs, shapes or operators than its file has. [`Model::builder`] gives one.
///
/// ```
/// let gpu = glesium::Device::new()?;
/// let model = glesium::Model::builder()
///     .operator("FULLY_CONNECTED", |call| Ok(vec![call.inputs[0].matmul(&call.inputs[1].transpose()?)?]))
///     .output("y")
///     .load(&gpu, "tests/model/fixtures/dense.tflite")?;
/// assert_eq!(model.run(&[&gpu.tensor([3], &[1.0, 2.0, 3.0])?])?.to_vec::<f32>()?, [14.0, 2.0]);
/// # Ok::<(), glesium::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct ModelBuilder {
    pub(super) outputs: Vec<String>,
    /// Tensors that are the outputs in place of all others, for a comparison.
    pub(super) probes: Vec<usize>,
    pub(super) shapes: Vec<(String, Vec<usize>)>,
    pub(super) raw_outputs: bool,
    pub(super) functions: Vec<(String, UsersFunction)>,
}

impl ModelBuilder {
    /// Makes any tensor an output, in place of the file's own. Call it once for each, in the order wanted.
    ///
    /// Only the operators that those tensors need must be supported. `#12` names the tensor of that index.
    pub fn output(mut self, name: impl Into<String>) -> Self {
        self.outputs.push(name.into());
        self
    }

    /// Gives lengths to the [open axes](super::ModelTensor::open_axes) of an input, which otherwise have those in the file.
    pub fn input_shape(mut self, name: impl Into<String>, shape: impl AsRef<[usize]>) -> Self {
        self.shapes.push((name.into(), shape.as_ref().to_vec()));
        self
    }

    /// Has 8-bit outputs come as `u8` tensors of the bytes that LiteRT would give, so those of int8 in two's complement.
    pub fn raw_outputs(self, raw_outputs: bool) -> Self {
        Self { raw_outputs, ..self }
    }

    /// Has `function` stand for the operator of this name, built-in or custom, with one result for each of its outputs.
    ///
    /// It is called as the model loads, with stand-ins as in [`Device::record`], and may use kernels and any operation that records.
    /// Its results are rounded to the types that the file gives them.
    pub fn operator(
        self,
        name: impl Into<String>,
        function: impl Fn(&OperatorCall<'_>) -> Result<Vec<Tensor>> + 'static,
    ) -> Self {
        self.with_function(name.into(), Rc::new(function), false)
    }

    /// As [`operator`](Self::operator), but `function` is called in every run, and may read its inputs.
    ///
    /// It is also called once as the model loads, on zeros, and must always give the shapes and types that it gave then.
    /// A model with such an operator waits for the GPU in each run, and cannot be recorded.
    pub fn host_operator(
        self,
        name: impl Into<String>,
        function: impl Fn(&OperatorCall<'_>) -> Result<Vec<Tensor>> + 'static,
    ) -> Self {
        self.with_function(name.into(), Rc::new(function), true)
    }

    fn with_function(mut self, name: String, function: Rc<Function>, on_host: bool) -> Self {
        self.functions.push((name, UsersFunction { function, on_host }));
        self
    }

    pub(super) fn function_for(&self, operator: &str) -> Option<&UsersFunction> {
        let found = self.functions.iter().rfind(|(name, _)| name == operator || custom_name(name) == operator);
        found.map(|(_, function)| function)
    }

    /// As [`Model::load`], with these options.
    ///
    /// # Errors
    /// As for that; [`ErrorKind::InvalidArgument`] if a name or shape does not suit the model; and what an operator's function returns.
    pub fn load(&self, device: &Device, path: impl AsRef<Path>) -> Result<Model> {
        let path = path.as_ref();
        let bytes = Model::read(path)?;
        self.load_bytes(device, &bytes).map_err(|error| in_file(error, path))
    }

    /// As [`Model::from_bytes`], with these options.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_bytes(&self, device: &Device, bytes: &[u8]) -> Result<Model> {
        let Imported { summary, drafts, state, results } = import(device, bytes, self)?;
        if !summary.missing.is_empty() {
            let remedy = "convert the model without that, take an earlier tensor as the output, or give the operator a function of your own";
            let message = format!("glesium does not run {}; {remedy}", summary.missing.join(", "));
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(Model {
            stages: drafts.into_iter().map(Draft::finish).collect::<Result<_>>()?,
            state: RefCell::new(state.iter().map(|(_, first)| first.clone()).collect()),
            first_state: state,
            has_run: Cell::new(false),
            has_warned: vec![Cell::new(false); summary.inputs.len()],
            summary,
            results,
            options: self.clone(),
            fingerprint: compare::fingerprint(bytes),
        })
    }

    /// Describes a model with these options, on no GPU. What it lacks is listed, and is no error.
    ///
    /// # Errors
    /// As for [`load_bytes`](Self::load_bytes), but for that.
    pub fn inspect(&self, bytes: &[u8]) -> Result<ModelSummary> {
        Ok(import(&Device::cpu(), bytes, self)?.summary)
    }
}

impl fmt::Debug for ModelBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operators = Vec::from_iter(self.functions.iter().map(|(name, _)| name));
        let mut fields = f.debug_struct("ModelBuilder");
        fields.field("outputs", &self.outputs).field("shapes", &self.shapes).field("raw_outputs", &self.raw_outputs);
        fields.field("operators", &operators).finish_non_exhaustive()
    }
}

fn in_file(error: Error, path: &Path) -> Error {
    Error::new(error.kind(), format!("{}: {error}", path.display()))
}

impl Model {
    /// The bytes of a model's file, for [`ModelBuilder::inspect`] and [`compare`](Self::compare).
    ///
    /// # Errors
    /// If the file cannot be read. One that is too large, or no model, is refused before the rest of it is read.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>> {
        read(path.as_ref()).map_err(|error| in_file(error, path.as_ref()))
    }
}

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
