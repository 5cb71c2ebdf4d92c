//! Dense layers.

use serde_json::json;

use super::data::Input;
use super::failure::Outcome;
use super::handles::{Handle, Object};
use super::report::Report;
use super::settings::{FormatText, Settings};
use super::{Call, Home, call};
use crate::{Kept, Linear};

pub struct LinearObject(Kept<Linear>);

impl Object for LinearObject {
    const KIND: &str = "layer";
}

fn using<R: Send>(linear: Handle, body: impl FnOnce(&Call, &mut Linear) -> Outcome<R> + Send) -> Outcome<R> {
    call(linear, |gpu, LinearObject(kept)| gpu.lend(kept, |linear| body(gpu, linear)))
}

pub fn new(
    device: Handle,
    shape: [usize; 2],
    weights: Input,
    bias: Option<Input>,
    mut settings: Settings,
) -> Outcome<Handle> {
    let (weights, bias) = (weights.values()?, bias.map(Input::values).transpose()?);
    call(device, |gpu, _: &Home| {
        let mut b = Linear::builder(gpu, shape, &weights);
        b = settings.apply(b, "activation", |b, activation| b.activation(activation))?;
        b = settings.apply(b, "storage", |b, storage| b.storage(storage))?;
        b = settings.apply(b, "output", |b, FormatText(format)| b.output(format))?;
        settings.finish()?;
        if let Some(bias) = &bias {
            b = b.bias(bias);
        }
        gpu.add(LinearObject(gpu.keep(b.build()?)))
    })
}

pub fn apply(linear: Handle, x: Handle) -> Outcome<Handle> {
    using(linear, |gpu, linear| gpu.add_tensor(linear.apply(&gpu.operand(x)?)?))
}

pub fn set_weights(linear: Handle, weights: Input) -> Outcome<()> {
    let weights = weights.values()?;
    using(linear, |_, linear| Ok(linear.set_weights(&weights)?))
}

pub fn set_bias(linear: Handle, bias: Option<Input>) -> Outcome<()> {
    let bias = bias.map(Input::values).transpose()?;
    using(linear, |_, linear| Ok(linear.set_bias(bias.as_deref())?))
}

pub fn info(linear: Handle) -> Outcome<Report> {
    using(linear, |_, linear| {
        Ok(Report::listing(&json!({
            "inputs": linear.inputs(),
            "outputs": linear.outputs(),
            "size_in_bytes": linear.size_in_bytes(),
        })))
    })
}
