//! `glesium infer`.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Instant;

use glesium::{DeviceInfo, ElementType, Model, ModelLayer, ModelTensor, Storage, Tensor};
use serde::Serialize;
use serde_json::{Value, json};

use crate::array::{self, Array, FileKind, Reader, Shape};
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;
use crate::output::Output;
use crate::{console, progress, whole_file};

#[derive(clap::Args)]
pub struct Args {
    /// A .tflite file
    model: PathBuf,

    /// One file for each input of the model. A longer first axis is a batch; in CSV, each row is one input
    #[arg(required = true)]
    x: Vec<PathBuf>,

    /// Write the result to this .npy or .csv file in place of printing it; give it once for each output
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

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
        let arrays = self.x.iter().map(|path| self.reader.read(path)).collect::<Outcome<Vec<Array<f32>>>>()?;
        self.shaders.as_deref().map_or(Ok(()), whole_file::create_folder)?;

        let device = globals.open_device()?;
        let start = Instant::now();
        let model = Model::load(&device, &self.model)?;
        let load_ms = start.elapsed().as_secs_f64() * 1e3;
        if places.is_empty() {
            places = model.outputs().iter().map(|_| Output::at(None, globals)).collect::<Outcome<_>>()?;
        }
        check_count(model.inputs(), arrays.len(), "one file for each input")?;
        check_count(model.outputs(), places.len(), "-o once for each output")?;
        let batch = Batch::new(&model, &self.x, arrays)?;
        let shapes: Vec<_> = model.outputs().iter().map(|output| batch.result_shape(&output.shape)).collect();
        places.iter().zip(&shapes).try_for_each(|(place, shape)| place.check_shape(shape))?;

        let results = progress::show(&device, "running", || batch.results(shapes))?;
        let times = self.repeat.map(|rounds| batch.time(rounds.get())).transpose()?;
        let layers = self.layers.then(|| model.measure(&Vec::from_iter(&batch.upload(0)?))).transpose()?;
        self.shaders.as_deref().map(|folder| super::shaders::write_shaders(&device, folder)).transpose()?;

        let timing = times.as_ref().map(|Times { resident_ms, end_to_end_ms }| {
            format!("a run takes {resident_ms:.3} ms, or {end_to_end_ms:.3} ms with its upload and readback")
        });
        for text in layers.iter().map(ToString::to_string).chain(timing).filter(|_| !globals.json) {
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
        };
        match &results[..] {
            [Gathered::F32(result)] => return places.remove(0).deliver(result, &device, details),
            [Gathered::I32(result)] => return places.remove(0).deliver(result, &device, details),
            _ => {}
        }
        let parts = places.into_iter().zip(&results).zip(model.outputs());
        let parts = parts.map(|((place, result), ModelTensor { name, .. })| match result {
            Gathered::F32(result) => place.deliver_part(name, result, json!({ "name": name })),
            Gathered::I32(result) => place.deliver_part(name, result, json!({ "name": name })),
        });
        let outputs = parts.collect::<Outcome<_>>()?;
        if globals.json { console::print_json(&Several { outputs, details, device: device.info() }) } else { Ok(()) }
    }
}

fn check_count(ends: &[ModelTensor], given: usize, remedy: &str) -> Outcome {
    if ends.len() == given {
        return Ok(());
    }
    let ends: Vec<_> = ends.iter().map(|end| format!("{:?} ({})", end.name, Shape(&end.shape))).collect();
    Err(Failure::WrongCall(format!("give {remedy} of the model, in this order: {}", ends.join(", "))))
}

/// One output of all runs. Bools are 0 and 1.
enum Gathered {
    F32(Array<f32>),
    I32(Array<i32>),
}

/// The inputs of one run or more.
struct Batch<'a> {
    model: &'a Model,
    arrays: Vec<Array<f32>>,
    runs: usize,
}

impl<'a> Batch<'a> {
    fn new(model: &'a Model, paths: &[PathBuf], arrays: Vec<Array<f32>>) -> Outcome<Self> {
        let mut counts = Vec::new();
        for ((path, array), input) in paths.iter().zip(&arrays).zip(model.inputs()) {
            let (found, needed) = (Shape(&array.shape), Shape(&input.shape));
            let runs = count_runs(&array.shape, &input.shape, FileKind::of(path)?).ok_or_else(|| {
                Failure::in_file(path, format!("it is {found}, but the model takes {needed}, or a batch of those"))
            })?;
            if let Some(first) = counts.first().filter(|&&first| first != runs) {
                return Err(Failure::in_file(
                    path,
                    format!("it holds {runs} inputs, but the first file holds {first}"),
                ));
            }
            note_saturation(path, array, input);
            counts.push(runs);
        }
        Ok(Self { model, arrays, runs: counts[0] })
    }

    /// Results are joined along their batch axis, or along a new one if they have none.
    fn result_shape(&self, shape: &[usize]) -> Vec<usize> {
        match shape {
            _ if self.runs == 1 => shape.to_vec(),
            [batch, rest @ ..] if *batch == 1 || self.model.inputs()[0].shape.first() == Some(batch) => {
                [&[batch.saturating_mul(self.runs)], rest].concat()
            }
            _ => [&[self.runs], shape].concat(),
        }
    }

    fn upload(&self, run: usize) -> glesium::Result<Vec<Tensor>> {
        let upload = |(array, input): (&Array<f32>, &ModelTensor)| {
            let len = array.values.len() / self.runs;
            let (device, values) = (self.model.device(), &array.values[run * len..][..len]);
            // Rounding here spares the GPU that, and the upload three quarters of its bytes.
            let rounded = |range| device.tensor_as(&input.shape, values, Storage::Unorm8.with_range(range));
            input.range.map_or_else(|| device.tensor(&input.shape, values), rounded)
        };
        self.arrays.iter().zip(self.model.inputs()).map(upload).collect()
    }

    /// The bits of each output.
    fn run(&self, run: usize) -> glesium::Result<Vec<Vec<u32>>> {
        let bits = |output: &Tensor| match output.element_type() {
            ElementType::F32 => Ok(output.to_vec()?.into_iter().map(f32::to_bits).collect()),
            _ => output.cast(ElementType::U32)?.to_vec(),
        };
        self.model.run_all(&Vec::from_iter(&self.upload(run)?))?.iter().map(bits).collect()
    }

    fn results(&self, shapes: Vec<Vec<usize>>) -> Outcome<Vec<Gathered>> {
        let empty = |(shape, output): (Vec<usize>, &ModelTensor)| {
            let len = shape.iter().fold(1, |len, &side| side.saturating_mul(len));
            let result = match output.element_type {
                ElementType::F32 => array::reserve(len).map(|values| Gathered::F32(Array { shape, values })),
                _ => array::reserve(len).map(|values| Gathered::I32(Array { shape, values })),
            };
            result.map_err(Failure::Other)
        };
        let mut results = shapes.into_iter().zip(self.model.outputs()).map(empty).collect::<Outcome<Vec<_>>>()?;
        for run in 0..self.runs {
            for (result, bits) in results.iter_mut().zip(self.run(run)?) {
                match result {
                    Gathered::F32(result) => result.values.extend(bits.into_iter().map(f32::from_bits)),
                    Gathered::I32(result) => result.values.extend(bits.into_iter().map(|word| word as i32)),
                }
            }
        }
        Ok(results)
    }

    fn time(&self, rounds: u16) -> glesium::Result<Times> {
        let (device, inputs) = (self.model.device(), self.upload(0)?);
        let median = |work: &dyn Fn() -> glesium::Result<()>| {
            let once = |_| {
                device.finish()?;
                let start = Instant::now();
                work().map(|()| start.elapsed())
            };
            let mut times = (0..rounds).map(once).collect::<glesium::Result<Vec<_>>>()?;
            times.sort();
            Ok::<_, glesium::Error>(times[times.len() / 2].as_secs_f64() * 1e3)
        };
        Ok(Times {
            resident_ms: median(&|| self.model.run_all(&Vec::from_iter(&inputs)).and_then(|_| device.finish()))?,
            end_to_end_ms: median(&|| self.run(0).map(drop))?,
        })
    }
}

/// How many inputs of shape `needed` an array holds. Axes of length 1 may be added or left out.
fn count_runs(found: &[usize], needed: &[usize], kind: FileKind) -> Option<usize> {
    let squeezed = |shape: &[usize]| Vec::from_iter(shape.iter().copied().filter(|&side| side != 1));
    let len: usize = needed.iter().product();
    // CSV has two axes at most, so there an input may be flat.
    let is_one = |shape: &[usize]| {
        squeezed(shape) == squeezed(needed) || (matches!(kind, FileKind::Csv) && squeezed(shape) == [len])
    };
    match found {
        _ if is_one(found) => Some(1),
        [0, ..] | [] => None,
        [runs, rest @ ..] if is_one(rest) => Some(*runs),
        [rows, rest @ ..] => {
            let (batch, item) = needed.split_first()?;
            (rest == item && !item.is_empty() && rows % batch == 0).then_some(rows / batch)
        }
    }
}

/// Bytes given where real values are meant would otherwise give a wrong answer quietly.
fn note_saturation(path: &Path, array: &Array<f32>, input: &ModelTensor) {
    let Some((min, max)) = input.range.map(|range| (range.min(), range.max())) else { return };
    let step = (max - min) / 255.0;
    let outside = array.values.iter().filter(|&&value| value < min - step || value > max + step).count();
    if outside > 0 {
        let path = path.display();
        console::note(format_args!(
            "{path}: {outside} of its values lie outside the model's {min}:{max}, and saturate"
        ));
    }
}
