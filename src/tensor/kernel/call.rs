//! Gathers a call's arguments, and says where its outputs go.

use std::rc::Rc;

use super::{Argument, Derived, Kernel};
use crate::expr::Call;
use crate::format::{Cell, Coding, ValueRange, element_count};
use crate::ops::routine::Invocation;
use crate::signature::listed;
use crate::tensor::Spec;
use crate::{ElementType, Error, ErrorKind, Format, Parameter, Result, ScalarType, Tensor};

/// What an output becomes.
#[derive(Clone, Copy)]
pub(crate) struct Destination {
    pub element: ElementType,
    /// Only for floats; `None` leaves the choice to the device.
    pub format: Option<Format>,
}

impl Kernel {
    /// Runs a checked call, with the tensor of each array parameter.
    pub(super) fn execute(
        &self,
        shape: &[usize],
        call: &Call,
        tensors: &[Option<&Tensor>],
        destinations: &[Destination],
    ) -> Result<Vec<Tensor>> {
        let (device, program) = (self.device(), self.program());
        let targets = program
            .outputs
            .iter()
            .zip(destinations)
            .map(|(output, &destination)| self.target(&output.declared.output_shape(shape), destination));
        let arguments: Vec<_> = tensors.iter().flatten().map(|tensor| tensor.whole()).collect();
        let invocation = Rc::new(Invocation(Rc::clone(&self.filling(destinations)?.0.routine), call.clone()));
        let results = device.apply_all(invocation, &arguments, &targets.collect::<Result<Vec<_>>>()?)?;
        let finish = |(result, destination): (Tensor, &Destination)| {
            let result = result.of_kernel();
            destination.format.map_or(Ok(result.clone()), |format| device.quietly(|| result.to_storage(format)))
        };
        results.into_iter().zip(destinations).map(finish).collect()
    }

    /// Itself, or where a float output goes to bytes, the kernel that gives its levels.
    pub(crate) fn filling(&self, destinations: &[Destination]) -> Result<Self> {
        let outputs = self.program().outputs.iter().zip(destinations).enumerate();
        let levels = outputs.filter(|(_, (output, to))| output.declared.gives_levels_to(to.element));
        let chosen = Vec::from_iter(levels.map(|(at, _)| at));
        if chosen.is_empty() { Ok(self.clone()) } else { self.derived(Derived::Levels(chosen)) }
    }

    /// What the kernel itself writes for an output. Fixed point is made from that, once it is known to hold no NaN.
    pub(crate) fn target(&self, shape: &[usize], Destination { element, format }: Destination) -> Result<Spec> {
        let format = format.map(|format| self.device().checked_format(format)).transpose()?;
        let asked = format
            .filter(|format| !format.storage.is_scaled())
            .map(|format| Coding::new(Cell::of(format.storage), ValueRange::ZERO));
        self.device().spec(shape, element, asked.unwrap_or_else(|| self.device().coding_for(element)))
    }
}

/// A call of a [`Kernel`] that is being put together. Mistakes in it are reported when it runs.
#[derive(Clone, Debug)]
#[must_use]
pub struct KernelCall<'a> {
    pub(crate) kernel: &'a Kernel,
    pub(crate) shape: Vec<usize>,
    /// One for each parameter.
    arguments: Vec<Option<Argument<'a>>>,
    pub(crate) format: Option<Format>,
    gives_bytes: bool,
    mistake: Option<Error>,
}

impl<'a> KernelCall<'a> {
    pub(super) fn new(kernel: &'a Kernel, shape: &[usize]) -> Self {
        Self {
            kernel,
            shape: shape.to_vec(),
            arguments: vec![None; kernel.parameters().len()],
            format: None,
            gives_bytes: false,
            mistake: None,
        }
    }

    /// Gives the parameter `name` its argument.
    pub fn arg(mut self, name: &str, argument: impl Into<Argument<'a>>) -> Self {
        let parameters = self.kernel.parameters();
        let mistake = match parameters.iter().position(|parameter| parameter.name == name) {
            Some(at) => self.arguments[at].replace(argument.into()).map(|_| format!("`{name}` was given twice")),
            None => Some(format!("the kernel has no parameter `{name}`; it takes ({})", listed(parameters))),
        };
        self.mistake = self.mistake.or(mistake.map(Error::invalid));
        self
    }

    /// The format of new float outputs, in place of the device's choice. Values beyond a fixed-point
    /// range saturate; with no range given, a min/max pass finds one.
    pub fn output(mut self, format: impl Into<Format>) -> Self {
        self.format = Some(format.into());
        self
    }

    /// Makes new float outputs `u8` tensors, as a framebuffer would: 0 to 1 becomes the nearest of 0 to 255, values
    /// beyond saturate, and NaN gives 0. A `vec4` then makes an RGBA image.
    pub fn output_bytes(mut self) -> Self {
        self.gives_bytes = true;
        self
    }

    /// What a new tensor for `output` is.
    pub(crate) fn destination(&self, output: &Parameter) -> Destination {
        let is_float = output.scalar_type == ScalarType::Float;
        let element = if is_float && self.gives_bytes { ElementType::U8 } else { output.element_types()[0] };
        Destination { element, format: self.format.filter(|_| is_float) }
    }

    /// Runs a kernel that has one output, into a new tensor. A vector output adds a last axis to the shape.
    /// A stream has one axis before that, as long as the pushes make it.
    ///
    /// # Errors
    /// If an argument is missing or does not suit its parameter; [`ErrorKind::LimitExceeded`], naming the
    /// limit, if the kernel's loops, length or reads are more than the device can do, or a thread pushes too often;
    /// [`ErrorKind::InsufficientPrecision`] under [`Accuracy::Fast`](crate::Accuracy::Fast), if a number is known to be
    /// past the range of the chip's floats; and
    /// [`ErrorKind::NotFinite`] if fixed point would have to hold NaN.
    pub fn run(self) -> Result<Tensor> {
        self.expect_outputs(1, "use `run_all`")?;
        Ok(self.run_all()?.remove(0))
    }

    /// Runs it into a new tensor for each of [`Kernel::outputs`].
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_all(self) -> Result<Vec<Tensor>> {
        self.run_to(&Vec::from_iter(self.kernel.outputs().iter().map(|output| self.destination(output))))
    }

    /// Runs a kernel that has one output into `target`, which keeps its type and format. Its clones
    /// keep their values, so one of them may be an argument. A `u8` tensor takes an integer's low byte,
    /// and a float as [`output_bytes`](Self::output_bytes) says.
    ///
    /// # Errors
    /// As for [`run`](Self::run), if `target` does not suit the output, and if that is a stream. It is then unchanged.
    pub fn run_into(self, target: &mut Tensor) -> Result<()> {
        self.run_all_into(&mut [target])
    }

    /// As [`run_into`](Self::run_into), with a target for each of [`Kernel::outputs`].
    ///
    /// # Errors
    /// As for `run_into`. No target changes unless all do.
    pub fn run_all_into(self, targets: &mut [&mut Tensor]) -> Result<()> {
        self.expect_outputs(targets.len(), "give `run_all_into` a tensor for each")?;
        self.refuse_streams(ErrorKind::InvalidArgument, "a target", "use `run` or `run_all`")?;
        let mut destinations = Vec::new();
        for (output, target) in self.kernel.outputs().iter().zip(&*targets) {
            self.kernel.device().check_same(target.device(), "calling a kernel")?;
            if !output.gives_levels_to(target.element_type()) {
                output.check_element_type(target.element_type())?;
            }
            let shape = output.output_shape(&self.shape);
            if shape != target.shape() {
                return Err(Error::shapes(
                    &format!("the output `{output}`"),
                    &shape,
                    target.shape(),
                    "reshape the target",
                ));
            }
            let element = target.element_type();
            destinations.push(Destination { element, format: (element == ElementType::F32).then(|| target.format()) });
        }
        for (target, result) in targets.iter_mut().zip(self.run_to(&destinations)?) {
            **target = result;
        }
        Ok(())
    }

    fn expect_outputs(&self, count: usize, remedy: &str) -> Result<()> {
        let outputs = self.kernel.outputs();
        if outputs.len() == count {
            return Ok(());
        }
        Err(Error::invalid(format!("the kernel's outputs are ({}), which is not {count}; {remedy}", listed(outputs))))
    }

    /// For what must know every output's shape beforehand.
    pub(crate) fn refuse_streams(&self, kind: ErrorKind, what: &str, remedy: &str) -> Result<()> {
        let Some(stream) = self.kernel.outputs().iter().find(|output| output.max_pushes.is_some()) else {
            return Ok(());
        };
        let message = format!("{what} has a fixed shape, and the length of `{stream}` depends on the data; {remedy}");
        Err(Error::new(kind, message))
    }

    /// The checked arguments, and the tensor of each array parameter.
    pub(crate) fn bind(&self) -> Result<(Call, Vec<Option<&'a Tensor>>)> {
        if let Some(mistake) = &self.mistake {
            return Err(mistake.clone());
        }
        for output in &self.kernel.program().outputs {
            element_count(&output.declared.output_shape(&self.shape))?;
        }
        if self.format.is_some() && self.gives_bytes {
            return Err(Error::invalid("float outputs become bytes or take a format, not both; leave one out"));
        }
        if (self.format.is_some() || self.gives_bytes)
            && self.kernel.outputs().iter().all(|output| output.scalar_type != ScalarType::Float)
        {
            return Err(Error::new(ErrorKind::TypeMismatch, "only float outputs take a format; leave it out"));
        }
        let bound = self.kernel.parameters().iter().zip(&self.arguments).map(|(parameter, argument)| {
            let missing = || Error::invalid(format!("`{parameter}` was given nothing; give it an argument"));
            argument.ok_or_else(missing)?.bind(parameter, self.kernel.device())
        });
        let (call, program) = (Call::new(&self.shape, bound.collect::<Result<_>>()?), self.kernel.program());
        for (at, &needed) in (0..call.arguments.len()).rev().zip(program.uniforms.iter().rev()) {
            let (parameter, length) = (&program.parameters[at], call.lengths(at)[0]);
            if needed > 0 && length != needed {
                let message = format!("the uniform `{parameter}` has {needed} elements, not {length}; give it as many");
                return Err(Error::new(ErrorKind::ShapeMismatch, message));
            }
        }
        Ok((call, self.arguments.iter().map(|argument| argument.and_then(Argument::tensor)).collect()))
    }

    /// Runs it into new tensors, with a destination for each output.
    pub(crate) fn run_to(&self, destinations: &[Destination]) -> Result<Vec<Tensor>> {
        let (call, tensors) = self.bind()?;
        self.kernel.execute_within_caps(&self.shape, &call, &tensors, destinations)
    }
}
