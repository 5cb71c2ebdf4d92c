//! Users' kernels, and their calls.

use serde_json::{Value, json};

use super::failure::{Failure, Outcome};
use super::handles::{self, Handle, Object};
use super::report::Report;
use super::settings::{FormatText, Settings};
use super::tensor::TensorObject;
use super::{Call, Home, call};
use crate::{Argument, Kept, Kernel, KernelCall, NativeFunction, Parameter, Tensor};

pub struct KernelObject(Kept<Kernel>);

impl Object for KernelObject {
    const KIND: &str = "kernel";
}

pub fn new(device: Handle, source: &str, natives: Vec<String>, mut settings: Settings) -> Outcome<Handle> {
    let builder = settings.apply(Kernel::builder(source), "name", |builder, name: String| builder.name(name))?;
    settings.finish()?;
    let builder = natives.into_iter().fold(builder, |builder, native| builder.native(NativeFunction::new(native)));
    call(device, |gpu, _: &Home| gpu.add(KernelObject(gpu.keep(builder.build(gpu)?))))
}

pub fn signature(parameters: &[Parameter], outputs: &[Parameter]) -> Value {
    let describe = |parameter: &Parameter| {
        json!({
            "name": parameter.name,
            "scalar_type": parameter.scalar_type.name(1),
            "components": parameter.components,
            "dimensions": parameter.dimensions,
        })
    };
    json!({
        "parameter_count": parameters.len(),
        "parameters": Value::from_iter(parameters.iter().map(describe)),
        "output_count": outputs.len(),
        "outputs": Value::from_iter(outputs.iter().map(describe)),
    })
}

pub fn info(kernel: Handle) -> Outcome<Report> {
    call(kernel, |gpu, KernelObject(kept)| {
        let kernel = gpu.get(kept)?;
        Ok(Report::listing(&signature(kernel.parameters(), kernel.outputs())))
    })
}

/// An argument as a face gives it: a tensor, or with no tensor, numbers.
pub struct Given {
    /// `None` for the parameter at its own place in the list.
    pub name: Option<String>,
    pub tensor: Option<Handle>,
    pub numbers: Vec<f64>,
}

/// Runs `body` with each argument and the name of its parameter.
pub fn with_arguments<R>(
    gpu: &Call,
    given: &[Given],
    parameters: &[Parameter],
    body: impl FnOnce(Vec<(&str, Argument)>) -> Outcome<R>,
) -> Outcome<R> {
    let tensors = given.iter().map(|given| given.tensor.map(|handle| gpu.operand(handle)).transpose());
    let tensors = tensors.collect::<Outcome<Vec<_>>>()?;
    let too_many = || Failure::invalid(format!("the kernel takes {} arguments, not {}", parameters.len(), given.len()));
    let mut arguments = Vec::new();
    for (at, (given, tensor)) in given.iter().zip(&tensors).enumerate() {
        let name = given.name.as_ref().or(parameters.get(at).map(|parameter| &parameter.name)).ok_or_else(too_many)?;
        arguments.push((name.as_str(), tensor.as_ref().map_or(given.numbers.as_slice().into(), Argument::from)));
    }
    body(arguments)
}

/// Refuses a face's room for `wanted` results, if it stated one, unless that is how many there are.
pub fn check_room(outputs: &[Parameter], wanted: Option<usize>) -> Outcome<()> {
    match wanted {
        Some(wanted) if wanted != outputs.len() => Err(Failure::invalid(format!(
            "the kernel has {} outputs, not {wanted}: run it for all of them",
            outputs.len()
        ))),
        _ => Ok(()),
    }
}

/// Gives every tensor a handle, or none.
pub fn add_tensors(gpu: &Call, tensors: Vec<Tensor>) -> Outcome<Vec<Handle>> {
    let mut added = Vec::new();
    for tensor in tensors {
        let handle =
            gpu.add_tensor(tensor).inspect_err(|_| added.iter().for_each(|&old| drop(handles::remove(old))))?;
        added.push(handle);
    }
    Ok(added)
}

pub struct Invocation {
    pub kernel: Handle,
    pub shape: Vec<usize>,
    pub arguments: Vec<Given>,
    pub settings: Settings,
}

impl Invocation {
    pub fn with<R: Send>(mut self, body: impl FnOnce(&Call, &Kernel, KernelCall) -> Outcome<R> + Send) -> Outcome<R> {
        call(self.kernel, move |gpu, KernelObject(kept)| {
            let kernel = gpu.get(kept)?;
            with_arguments(gpu, &self.arguments, kernel.parameters(), |arguments| {
                let named = arguments.into_iter();
                let ready = named.fold(kernel.call(&self.shape), |ready, (name, argument)| ready.arg(name, argument));
                let ready = self.settings.apply(ready, "output", |ready, FormatText(format)| ready.output(format))?;
                self.settings.finish()?;
                body(gpu, &kernel, ready)
            })
        })
    }

    pub fn run_all(self, wanted: Option<usize>) -> Outcome<Vec<Handle>> {
        self.with(|gpu, kernel, ready| {
            check_room(kernel.outputs(), wanted)?;
            add_tensors(gpu, ready.run_all()?)
        })
    }

    pub fn run_all_into(self, targets: &[Handle]) -> Outcome<()> {
        if (1..targets.len()).any(|at| targets[..at].contains(&targets[at])) {
            return Err(Failure::invalid("one tensor cannot take two outputs: give each its own"));
        }
        self.with(|gpu, _, ready| {
            let mut results = targets.iter().map(|&target| gpu.operand(target)).collect::<Outcome<Vec<_>>>()?;
            ready.run_all_into(&mut Vec::from_iter(&mut results))?;
            targets.iter().zip(results).try_for_each(|(&target, result)| {
                gpu.lend(&handles::get::<TensorObject>(target)?.kept, |tensor| {
                    *tensor = result;
                    Ok(())
                })
            })
        })
    }
}
