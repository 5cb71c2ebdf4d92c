//! `glesium infer`.

mod batch;
mod choices;
mod gathered;
pub mod inspect;

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Instant;

use glesium::{DeviceInfo, ModelComparison, ModelDistance, ModelLayer, ModelTensor};
use serde::Serialize;
use serde_json::Value;

use self::batch::{Batch, Input};
use self::choices::{Choices, Chosen};
use crate::array::{Reader, Shape};
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;
use crate::output::Output;
use crate::{console, progress, whole_file};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choices: Choices,

    /// One file for each input of the model. A longer first axis is a batch; in CSV, each row is one input
    #[arg(required = true)]
    x: Vec<PathBuf>,

    /// Write the result to this .npy or .csv file in place of printing it; give it once for each output
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// Read and write 8-bit tensors as the int8 or uint8 that LiteRT has, not as real values
    #[arg(long)]
    raw: bool,

    /// Start each input of a batch from the model's first state, not from the one before
    #[arg(long)]
    reset: bool,

    /// Run the first input on the CPU device too, report the distance and the first layer that drifts, and fail if an output does
    #[arg(long)]
    check: bool,

    /// Report the time, memory, draws and texture fetches of each layer
    #[arg(long)]
    layers: bool,

    /// Time this many more runs of the first input, and report the median
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroU16>,

    /// Write NAME.vert and NAME.frag of each program that was compiled into this folder
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,

    #[command(flatten)]
    reader: Reader,
}

#[derive(Serialize)]
struct Details {
    load_ms: f64,
    model_bytes: usize,
    multiply_adds: u64,
    #[serde(flatten)]
    times: Option<Times>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layers: Option<Vec<ModelLayer>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<ModelComparison>,
}

#[derive(Serialize)]
struct Times {
    resident_ms: f64,
    end_to_end_ms: f64,
}

/// What `--json` prints for a model of several outputs.
#[derive(Serialize)]
struct Several<'a> {
    outputs: Vec<Value>,
    #[serde(flatten)]
    details: Details,
    device: &'a DeviceInfo,
}

impl Args {
    pub fn run(mut self, globals: &Globals) -> Outcome {
        let mut places = self.output.iter().map(|path| Output::at(Some(path), globals)).collect::<Outcome<Vec<_>>>()?;
        let Chosen { file, mut builder, summary, shaped } = self.choices.read()?;
        check_count(&summary.inputs, self.x.len(), "one file for each input")?;
        let mut inputs = Vec::new();
        for (path, input) in self.x.iter().zip(&summary.inputs) {
            let read = Input::read(&mut self.reader, path, input, self.raw)?;
            if let Some(shape) = read.open_shape(input, &summary.outputs).filter(|_| !shaped.contains(&input.name)) {
                builder = builder.input_shape(&input.name, shape);
            }
            inputs.push(read);
        }
        self.shaders.as_deref().map_or(Ok(()), whole_file::create_folder)?;

        let device = globals.open_device()?;
        let start = Instant::now();
        let model =
            builder.raw_outputs(self.raw).load_bytes(&device, &file).map_err(|error| self.choices.about(error))?;
        let load_ms = start.elapsed().as_secs_f64() * 1e3;
        if places.is_empty() {
            places = model.outputs().iter().map(|_| Output::at(None, globals)).collect::<Outcome<_>>()?;
        }

        check_count(model.outputs(), places.len(), "-o once for each output")?;
        let batch = Batch::new(&model, inputs)?;
        let shapes: Vec<_> = model.outputs().iter().map(|output| batch.result_shape(&output.shape)).collect();
        places.iter().zip(&shapes).try_for_each(|(place, shape)| place.check_shape(shape))?;

        let check = self.check.then(|| model.compare(&file, &Vec::from_iter(&batch.upload(0)?))).transpose()?;
        drop(file);
        let results = progress::show(&device, "running", || batch.results(shapes, self.reset))?;
        let times = self.repeat.map(|rounds| batch.time(rounds.get())).transpose()?;
        let layers = self.layers.then(|| model.measure(&Vec::from_iter(&batch.upload(0)?))).transpose()?;
        self.shaders.as_deref().map(|folder| super::shaders::write_shaders(&device, folder)).transpose()?;

        let timing = times.as_ref().map(|Times { resident_ms, end_to_end_ms }| {
            format!("a run takes {resident_ms:.3} ms, or {end_to_end_ms:.3} ms with its upload and readback")
        });
        let drifts = check.as_ref().is_some_and(|check| check.outputs.iter().any(ModelDistance::drifts));
        for text in layers
            .iter()
            .map(ToString::to_string)
            .chain(timing)
            .chain(check.iter().map(ToString::to_string))
            .filter(|_| !globals.json)
        {
            // Standard output may hold the result.
            if self.output.is_empty() { console::note(format_args!("\n{text}")) } else { console::print(text)? }
        }
        let layers = layers.map(|report| report.layers);
        let details = Details {
            load_ms,
            model_bytes: model.size_in_bytes(),
            multiply_adds: model.multiply_adds() * batch.runs as u64,
            times,
            layers,
            check,
        };
        if let [result] = &results[..] {
            result.deliver(places.remove(0), &device, &details)?;
        } else {
            let parts = places.into_iter().zip(&results).zip(model.outputs());
            let outputs = parts
                .map(|((place, result), output)| result.deliver_part(place, &output.name))
                .collect::<Outcome<_>>()?;
            if globals.json {
                console::print_json(&Several { outputs, details, device: device.info() })?;
            }
        }
        let remedy = "use a GPU with single precision, an 8-bit form of the model, or --accuracy full";
        if drifts {
            Err(Failure::Other(format!("an output is too far from the CPU device's; {remedy}")))
        } else {
            Ok(())
        }
    }
}

fn check_count(ends: &[ModelTensor], given: usize, remedy: &str) -> Outcome {
    if ends.len() == given {
        return Ok(());
    }
    let ends: Vec<_> = ends.iter().map(|end| format!("{:?} ({})", end.name, Shape(&end.shape))).collect();
    Err(Failure::WrongCall(format!("give {remedy} of the model, in this order: {}", ends.join(", "))))
}
