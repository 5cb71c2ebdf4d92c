//! The inputs of a model's runs, as files give them.

use std::path::Path;
use std::time::Instant;

use glesium::{ElementType, Model, ModelTensor, Storage, Tensor};

use super::Times;
use super::gathered::{self, Gathered};
use crate::array::{Array, FileKind, Reader, Shape, Typed};
use crate::console;
use crate::failure::{Failure, Outcome};

/// A file with one input, or a batch of them.
pub(super) struct Input<'a> {
    path: &'a Path,
    array: Typed,
}

impl<'a> Input<'a> {
    pub fn read(reader: &mut Reader, path: &'a Path, input: &ModelTensor, raw: bool) -> Outcome<Self> {
        let array = match input.file_type.as_str() {
            "int8" if raw => reader
                .read::<i8>(path)
                .map(|Array { shape, values }| Typed::U8(Array { shape, values: bytemuck::cast_vec(values) })),
            "uint8" if raw => reader.read_typed(path, Some(ElementType::U8)),
            _ => reader.read_typed(path, Some(input.element_type)),
        }?;
        // Bytes given where real values are meant would otherwise give a wrong answer quietly.
        if let (Typed::F32(Array { values, .. }), Some(range)) = (&array, input.range) {
            let (outside, path, min, max) = (input.saturated(values), path.display(), range.min(), range.max());
            if outside > 0 {
                console::note(format_args!(
                    "{path}: {outside} of its values lie outside the model's {min}:{max}, and saturate; pass --raw if they are its bytes"
                ));
            }
        }
        Ok(Self { path, array })
    }

    /// The input's shape with this file's lengths in its open axes, if that differs.
    ///
    /// A first axis that is open in every output too is a batch, and keeps its length, as that runs one input at a time.
    pub fn open_shape(&self, input: &ModelTensor, outputs: &[ModelTensor]) -> Option<Vec<usize>> {
        let (found, mut shape) = (self.array.shape(), input.shape.clone());
        let is_batch = shape.len() > 1 && outputs.iter().all(|output| output.open_axes.contains(&0));
        // Axes are matched from the last, since leading ones may be left out.
        for &axis in input.open_axes.iter().filter(|&&axis| axis > 0 || !is_batch) {
            shape[axis] = (axis + found.len()).checked_sub(shape.len()).map_or(shape[axis], |own| found[own]);
        }
        let kind = FileKind::of(self.path).ok()?;
        (shape != input.shape && count_runs(found, &shape, kind).is_some()).then_some(shape)
    }
}

/// The inputs of one run or more.
pub(super) struct Batch<'a> {
    model: &'a Model,
    inputs: Vec<Input<'a>>,
    pub runs: usize,
}

impl<'a> Batch<'a> {
    pub fn new(model: &'a Model, inputs: Vec<Input<'a>>) -> Outcome<Self> {
        let mut counts = Vec::new();
        for (Input { path, array }, input) in inputs.iter().zip(model.inputs()) {
            let (found, needed) = (Shape(array.shape()), Shape(&input.shape));
            let runs = count_runs(array.shape(), &input.shape, FileKind::of(path)?).ok_or_else(|| {
                Failure::in_file(path, format!("it is {found}, but the model takes {needed}, or a batch of those"))
            })?;
            if let Some(first) = counts.first().filter(|&&first| first != runs) {
                return Err(Failure::in_file(
                    path,
                    format!("it holds {runs} inputs, but the first file holds {first}"),
                ));
            }
            counts.push(runs);
        }
        Ok(Self { model, inputs, runs: counts[0] })
    }

    /// Results are joined along their batch axis, or along a new one if they have none.
    pub fn result_shape(&self, shape: &[usize]) -> Vec<usize> {
        match shape {
            _ if self.runs == 1 => shape.to_vec(),
            [batch, rest @ ..] if *batch == 1 || self.model.inputs()[0].shape.first() == Some(batch) => {
                [&[batch.saturating_mul(self.runs)], rest].concat()
            }
            _ => [&[self.runs], shape].concat(),
        }
    }

    pub fn upload(&self, run: usize) -> glesium::Result<Vec<Tensor>> {
        let upload = |(given, ModelTensor { shape, range, .. }): (&Input, &ModelTensor)| {
            let (device, len) = (self.model.device(), shape.iter().product::<usize>());
            let part = run * len..(run + 1) * len;
            match (&given.array, *range) {
                // Rounding here spares the GPU that, and the upload three quarters of its bytes.
                (Typed::F32(array), Some(range)) => {
                    device.tensor_as(shape, &array.values[part], Storage::Unorm8.with_range(range))
                }
                (Typed::F32(array), None) => device.tensor(shape, &array.values[part]),
                (Typed::I32(array), _) => device.tensor(shape, &array.values[part]),
                (Typed::U32(array), _) => device.tensor(shape, &array.values[part]),
                (Typed::U8(array), _) => device.tensor(shape, &array.values[part]),
            }
        };
        self.inputs.iter().zip(self.model.inputs()).map(upload).collect()
    }

    /// Adds the outputs of one run to `results`.
    fn run(&self, run: usize, results: &mut [Box<dyn Gathered>]) -> glesium::Result<()> {
        let outputs = self.model.run_all(&Vec::from_iter(&self.upload(run)?))?;
        results.iter_mut().zip(&outputs).try_for_each(|(result, output)| result.add(output))
    }

    pub fn results(&self, shapes: Vec<Vec<usize>>, resets: bool) -> Outcome<Vec<Box<dyn Gathered>>> {
        let empty = |(output, shape)| gathered::empty(output, shape);
        let mut results = self.model.outputs().iter().zip(shapes).map(empty).collect::<Outcome<Vec<_>>>()?;
        for run in 0..self.runs {
            if resets {
                self.model.reset();
            }
            self.run(run, &mut results)?;
        }
        Ok(results)
    }

    pub fn time(&self, rounds: u16) -> Outcome<Times> {
        let (device, inputs) = (self.model.device(), self.upload(0)?);
        let median = |work: &dyn Fn() -> Outcome| {
            let once = |_| {
                device.finish()?;
                let start = Instant::now();
                work().map(|()| start.elapsed())
            };
            let mut times = (0..rounds).map(once).collect::<Outcome<Vec<_>>>()?;
            times.sort();
            Ok::<_, Failure>(times[times.len() / 2].as_secs_f64() * 1e3)
        };
        let end_to_end = || {
            let results = self.model.outputs().iter().map(|output| gathered::empty(output, output.shape.clone()));
            Ok(self.run(0, &mut results.collect::<Outcome<Vec<_>>>()?)?)
        };
        Ok(Times {
            resident_ms: median(&|| Ok(self.model.run_all(&Vec::from_iter(&inputs)).and_then(|_| device.finish())?))?,
            end_to_end_ms: median(&end_to_end)?,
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
