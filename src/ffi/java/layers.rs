//! What is planned once and run often: dense layers, recordings and models.

use super::arguments::natives;
use super::host_data::HostData;
use crate::ffi::bridge::failure::Outcome;
use crate::ffi::bridge::handles::Handle;
#[cfg(feature = "tflite")]
use crate::ffi::bridge::model;
use crate::ffi::bridge::report::Report;
use crate::ffi::bridge::settings::Settings;
use crate::ffi::bridge::{linear, recording};

natives! {
    fn linear_apply(_, layer: Handle, x: Handle) -> Handle { linear::apply(layer, x) }
    fn linear_info(_, layer: Handle) -> Report { linear::info(layer) }

    fn linear_new(
        env, device: Handle, shape: [usize; 2], weights: HostData<'l>, bias: Option<HostData<'l>>, options: Settings
    ) -> Handle {
        weights.read(env, |weights| match bias {
            Some(bias) => bias.read(env, |bias| linear::new(device, shape, weights, Some(bias), options)),
            None => linear::new(device, shape, weights, None, options),
        })
    }

    fn linear_set_weights(env, layer: Handle, weights: HostData<'l>) -> () {
        weights.read(env, |weights| linear::set_weights(layer, weights))
    }

    fn linear_set_bias(env, layer: Handle, bias: Option<HostData<'l>>) -> () {
        match bias {
            Some(bias) => bias.read(env, |bias| linear::set_bias(layer, Some(bias))),
            None => linear::set_bias(layer, None),
        }
    }

    fn recording_begin(_, device: Handle, inputs: Vec<Handle>) -> Vec<Handle> { recording::begin(device, &inputs) }
    fn recording_finish(_, recording: Handle, outputs: Vec<Handle>) -> () { recording::finish(recording, &outputs) }
    fn recording_info(_, recording: Handle) -> Report { recording::info(recording) }

    fn recording_run(_, recording: Handle, inputs: Vec<Handle>, only_one: bool) -> Vec<Handle> {
        recording::run_all(recording, &inputs, only_one.then_some(1))
    }
}

#[cfg(feature = "tflite")]
natives! {
    fn model_load(_, device: Handle, path: String) -> Handle { model::load(device, &path) }
    fn model_info(_, model: Handle) -> Report { model::info(model) }
    fn model_measure(_, model: Handle, inputs: Vec<Handle>) -> Report { model::measure(model, &inputs) }

    fn model_reset(_, model: Handle) -> () { model::reset(model) }

    fn model_from_bytes(env, device: Handle, data: HostData<'l>, options: Settings) -> Handle {
        data.read(env, |data| model::from_bytes(device, data.bytes, options))
    }

    fn model_inspect(env, data: HostData<'l>, options: Settings) -> Report {
        data.read(env, |data| model::inspect(data.bytes, options))
    }

    fn model_compare(env, model: Handle, data: HostData<'l>, inputs: Vec<Handle>) -> Report {
        data.read(env, |data| model::compare(model, data.bytes, &inputs))
    }

    fn model_run(_, model: Handle, inputs: Vec<Handle>, only_one: bool) -> Vec<Handle> {
        model::run_all(model, &inputs, only_one.then_some(1))
    }
}
