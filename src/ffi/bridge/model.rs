//! TFLite models.

use serde_json::{Value, json};

use super::failure::{Failure, Outcome};
use super::handles::{Handle, Object};
use super::report::{Report, to_json};
use super::settings::Settings;
use super::{Call, Home, call, check_room};
use crate::{Kept, Model, ModelBuilder, ModelLayer, ModelTensor};

pub struct ModelObject(Kept<Model>);

impl Object for ModelObject {
    const KIND: &str = "model";
}

fn using<R: Send>(model: Handle, body: impl FnOnce(&Call, &Model) -> Outcome<R> + Send) -> Outcome<R> {
    call(model, |gpu, ModelObject(kept)| gpu.lend(kept, |model| body(gpu, model)))
}

pub fn load(device: Handle, path: &str) -> Outcome<Handle> {
    call(device, |gpu, _: &Home| gpu.add(ModelObject(gpu.keep(Model::load(gpu, path)?))))
}

fn builder(mut settings: Settings) -> Outcome<ModelBuilder> {
    let mut builder = settings.all("output").into_iter().fold(Model::builder(), ModelBuilder::output);
    for text in settings.all("input_shape") {
        let parts = text.rsplit_once('=').and_then(|(name, sides)| {
            Some((name, sides.split('x').map(str::parse).collect::<Result<Vec<_>, _>>().ok()?))
        });
        let (name, shape) = parts.ok_or_else(|| {
            Failure::invalid(format!("the option input_shape cannot be {text:?}: write NAME=1x100x40"))
        })?;
        builder = builder.input_shape(name, shape);
    }
    let builder = settings.apply(builder, "raw_outputs", ModelBuilder::raw_outputs)?;
    settings.finish().map(|()| builder)
}

pub fn from_bytes(device: Handle, bytes: &[u8], settings: Settings) -> Outcome<Handle> {
    call(device, |gpu, _: &Home| gpu.add(ModelObject(gpu.keep(builder(settings)?.load_bytes(gpu, bytes)?))))
}

/// The fields that a model and its summary share.
fn described(
    inputs: &[ModelTensor],
    outputs: &[ModelTensor],
    layers: &[ModelLayer],
    mut json: Value,
) -> Outcome<Value> {
    for (kind, tensors) in [("input", inputs), ("output", outputs)] {
        let describe = |tensor: &ModelTensor| {
            let mut json = to_json(tensor)?;
            json["rank"] = tensor.shape.len().into();
            json["label_count"] = tensor.labels.len().into();
            Ok(json)
        };
        json[format!("{kind}_count")] = tensors.len().into();
        json[format!("{kind}s")] = tensors.iter().map(describe).collect::<Outcome<_>>()?;
    }
    json["host_operators"] = layers.iter().filter(|layer| layer.on_host).map(|layer| layer.operator.as_str()).collect();
    Ok(json)
}

pub fn info(model: Handle) -> Outcome<Report> {
    using(model, |_, model| {
        let own = json!({ "size_in_bytes": model.size_in_bytes(), "has_state": model.has_state() });
        Ok(Report::listing(&described(model.inputs(), model.outputs(), model.layers(), own)?))
    })
}

pub fn inspect(bytes: &[u8], settings: Settings) -> Outcome<Report> {
    let summary = builder(settings)?.inspect(bytes)?;
    let mut json = described(&summary.inputs, &summary.outputs, &summary.layers, to_json(&summary)?)?;
    json["missing_count"] = summary.missing.len().into();
    Ok(Report::new(summary, &json))
}

pub fn reset(model: Handle) -> Outcome<()> {
    using(model, |_, model| {
        model.reset();
        Ok(())
    })
}

pub fn compare(model: Handle, file: &[u8], inputs: &[Handle]) -> Outcome<Report> {
    using(model, |gpu, model| {
        let comparison = model.compare(file, &Vec::from_iter(&gpu.operands(inputs)?))?;
        let mut json = to_json(&comparison)?;
        json["drifting_outputs"] = comparison.outputs.iter().filter(|output| output.drifts()).count().into();
        Ok(Report::new(comparison, &json))
    })
}

pub fn run_all(model: Handle, inputs: &[Handle], wanted: Option<usize>) -> Outcome<Vec<Handle>> {
    using(model, |gpu, model| {
        check_room(model.outputs().len(), wanted)?;
        gpu.add_tensors(model.run_all(&Vec::from_iter(&gpu.operands(inputs)?))?)
    })
}

pub fn measure(model: Handle, inputs: &[Handle]) -> Outcome<Report> {
    using(model, |gpu, model| {
        let report = model.measure(&Vec::from_iter(&gpu.operands(inputs)?))?;
        let mut json = to_json(&report)?;
        json["layer_count"] = report.layers.len().into();
        Ok(Report::new(report, &json))
    })
}
