//! `glesium linear`.

use std::path::{Path, PathBuf};

use glesium::{Activation, Linear, LinearBuilder, Storage, ValueRange};
use serde::Serialize;

use crate::array::{Array, FileKind, Reader, Shape};
use crate::failure::{Failure, Outcome};
use crate::formats::{self, ResultFormat};
use crate::globals::{Given, Globals};
use crate::output::OutputArgs;
use crate::{parse, progress};

#[derive(clap::Args)]
pub struct Args {
    /// The weights: one row for each output
    a: PathBuf,

    /// One input vector, or one vector a row
    x: PathBuf,

    /// A vector with one value for each output
    #[arg(long, value_name = "FILE")]
    bias: Option<PathBuf>,

    /// none, relu, relu6, sigmoid, tanh or clamp:MIN:MAX
    #[arg(long, value_name = "NAME", default_value = "none")]
    activation: Activation,

    /// The storage of the weights [default: --storage]
    #[arg(long, value_name = "NAME", value_parser = parse::one_of(Storage::ALL))]
    storage_a: Option<Storage>,

    /// The storage of X [default: --storage]
    #[arg(long, value_name = "NAME", value_parser = parse::one_of(Storage::ALL))]
    storage_x: Option<Storage>,

    /// The range of X in fixed point: MIN:MAX or q8.8 [default: from the data]
    #[arg(long, value_name = "RANGE", value_parser = parse::range, allow_hyphen_values = true)]
    range_x: Option<ValueRange>,

    #[command(flatten)]
    result: ResultFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reader: Reader,
}

#[derive(Serialize)]
struct Details {
    storage: String,
    layer_bytes: usize,
    multiply_adds: u64,
}

impl Args {
    pub fn run(mut self, globals: &Globals) -> Outcome {
        let x_storage = self.storage_x.or(globals.storage);
        let x_format = formats::combine(x_storage, self.range_x, "--range-x", "--storage-x")?;
        let result_format = self.result.format()?;
        let output = self.output.check(globals)?;

        let weights: Array<f32> = self.reader.read(&self.a)?;
        let &[outputs, inputs] = &weights.shape[..] else {
            let shape = Shape(&weights.shape);
            let cause = format!("the weights must be a matrix with a row for each output, not {shape}");
            return Err(Failure::in_file(&self.a, cause));
        };
        let mismatch = |path: &Path, shape: &[usize], need: String| {
            let (found, weights) = (Shape(shape), Shape(&weights.shape));
            let name = self.a.display();
            Failure::in_file(path, format!("it is {found}, but {name} is {weights}, so {need}"))
        };

        let mut x: Array<f32> = self.reader.read(&self.x)?;
        // CSV has no vectors, and one is saved as a column.
        if matches!(FileKind::of(&self.x)?, FileKind::Csv) && inputs > 1 && x.shape == [inputs, 1] {
            x.shape.pop();
        }
        let Some((_, batch)) = x.shape.split_last().filter(|(last, _)| **last == inputs) else {
            let need = format!("each input vector must have {inputs} values");
            return Err(mismatch(&self.x, &x.shape, need));
        };
        output.check_shape(&[batch, &[outputs]].concat())?;

        let mut bias = None;
        if let Some(path) = &self.bias {
            let vector: Array<f32> = self.reader.read(path)?;
            if !vector.is_vector() || vector.values.len() != outputs {
                let need = format!("the bias must be one row or column of {outputs} values");
                return Err(mismatch(path, &vector.shape, need));
            }
            bias = Some(vector.values);
        }

        let device = globals.open_device()?;
        let layer = Linear::builder(&device, [outputs, inputs], &weights.values)
            .activation(self.activation)
            .given(bias.as_deref(), LinearBuilder::bias)
            .given(self.storage_a.or(globals.storage), LinearBuilder::storage)
            .given(result_format, LinearBuilder::output)
            .build()?;
        let x = x.upload(&device, x_format, self.x.display())?;
        let y = progress::show(&device, "applying", || layer.apply(&x))?;
        let details = Details {
            storage: y.storage().to_string(),
            layer_bytes: layer.size_in_bytes(),
            multiply_adds: y.len() as u64 * inputs as u64,
        };
        output.stored_as(y.storage()).deliver(&Array::<f32>::download(&y)?, &device, details)
    }
}
