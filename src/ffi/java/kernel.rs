//! Users' kernels, their exports, and the replay of those.

use jni::Env;
use jni::objects::{JDoubleArray, JObjectArray, JString};

use super::arguments::{FromJava, doubles, handle, natives, text};
#[cfg(feature = "replay")]
use crate::ffi::bridge::export;
use crate::ffi::bridge::failure::Outcome;
use crate::ffi::bridge::handles::Handle;
use crate::ffi::bridge::report::Report;
use crate::ffi::bridge::signature::Given;
#[cfg(feature = "kernel")]
use crate::ffi::bridge::{kernel, kernel::Function, kernel::Invocation, settings::Settings};

/// What `org.glesium.Arguments` makes: a name or null, then a `Tensor` or a `double[]`, for each in turn.
impl<'l> FromJava<'l> for Vec<Given> {
    type Raw = JObjectArray<'l>;
    fn from_java(env: &mut Env<'l>, arguments: Self::Raw, _: &str) -> Outcome<Self> {
        let convert = |env: &mut Env, at: usize| {
            let (name, value) = (arguments.get_element(env, at)?, arguments.get_element(env, at + 1)?);
            let name = env.cast_local::<JString>(name)?;
            let name = (!name.is_null()).then(|| text(env, &name, "a name")).transpose()?;
            let Ok(array) = env.as_cast::<JDoubleArray>(&value) else {
                return Ok(Given { name, tensor: Some(handle(env, &value, "an argument")?), numbers: Vec::new() });
            };
            Ok(Given { name, tensor: None, numbers: doubles(env, &array)? })
        };
        (0..arguments.len(env)?).step_by(2).map(|at| env.with_local_frame(4, |env| convert(env, at))).collect()
    }
}

#[cfg(feature = "kernel")]
natives! {
    fn kernel_info(_, kernel: Handle) -> Report { kernel::info(kernel) }

    fn kernel_new(_, device: Handle, source: String, natives: Vec<String>, options: Settings) -> Handle {
        kernel::new(device, &source, natives, options)
    }

    fn kernel_run(
        _, kernel: Handle, shape: Vec<usize>, arguments: Vec<Given>, settings: Settings, only_one: bool
    ) -> Vec<Handle> {
        Invocation { kernel, shape, arguments, settings }.run_all(only_one.then_some(1))
    }

    fn kernel_run_into(
        _, kernel: Handle, shape: Vec<usize>, arguments: Vec<Given>, settings: Settings, targets: Vec<Handle>
    ) -> () {
        Invocation { kernel, shape, arguments, settings }.run_all_into(&targets)
    }

    #[cfg(feature = "replay")]
    fn kernel_export(
        _, kernel: Handle, shape: Vec<usize>, arguments: Vec<Given>, settings: Settings, profile: String
    ) -> Handle {
        export::new(Invocation { kernel, shape, arguments, settings }, &profile)
    }

    fn tensor_reduce_by(_, tensor: Handle, kernel: Handle, arguments: Vec<Given>) -> Handle {
        Function { kernel, arguments }.reduce(tensor, None)
    }

    fn tensor_reduce_axis_by(_, tensor: Handle, kernel: Handle, arguments: Vec<Given>, axis: usize) -> Handle {
        Function { kernel, arguments }.reduce(tensor, Some(axis))
    }

    fn tensor_compact_by(_, tensor: Handle, kernel: Handle, arguments: Vec<Given>) -> Handle {
        Function { kernel, arguments }.compact(tensor)
    }

    fn tensor_compact_by_with_indices(_, tensor: Handle, kernel: Handle, arguments: Vec<Given>) -> Vec<Handle> {
        Function { kernel, arguments }.compact_with_indices(tensor)
    }
}

#[cfg(feature = "replay")]
natives! {
    fn export_from_json(_, json: String) -> Handle { export::from_json(&json) }
    fn export_open(_, path: String) -> Handle { export::open(&path) }
    fn export_to_json(_, export: Handle) -> String { export::to_json(export) }
    fn export_to_c(_, export: Handle, name: String) -> String { export::to_c(export, &name) }
    fn export_info(_, export: Handle) -> Report { export::info(export) }
    fn export_load(_, export: Handle, device: Handle) -> Handle { export::load(export, device) }

    fn replay_run(_, replay: Handle, arguments: Vec<Given>, only_one: bool) -> Vec<Handle> {
        export::run_all(replay, &arguments, only_one.then_some(1))
    }
}
