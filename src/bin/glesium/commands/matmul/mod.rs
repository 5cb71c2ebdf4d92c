//! `glesium matmul`.

mod check;
mod compute;
mod product;

use std::path::{Path, PathBuf};

use glesium::{ErrorBound, Storage, ValueRange};
use serde::Serialize;

use crate::array::Reader;
use crate::failure::{Failure, Outcome};
use crate::formats::{self, ResultFormat};
use crate::globals::Globals;
use crate::output::OutputArgs;
use crate::{console, parse, progress};
use check::Check;
use compute::Formats;
use product::{Addend, Factor, Product};

#[derive(clap::Args)]
pub struct Args {
    /// The left factor: a vector, a matrix, or from .npy a batch of them
    a: PathBuf,

    /// The right factor
    b: PathBuf,

    /// Scale the product by this
    #[arg(long, value_name = "NUMBER", default_value = "1")]
    #[arg(value_parser = parse::finite, allow_hyphen_values = true)]
    alpha: f32,

    /// Add this array, C, to the product
    #[arg(short = 'c', long, value_name = "FILE")]
    add: Option<PathBuf>,

    /// Scale C by this [default: 1]
    #[arg(long, value_name = "NUMBER", requires = "add")]
    #[arg(value_parser = parse::finite, allow_hyphen_values = true)]
    beta: Option<f32>,

    /// Swap the last two axes of A
    #[arg(long)]
    transpose_a: bool,

    /// Swap the last two axes of B
    #[arg(long)]
    transpose_b: bool,

    /// Compare every element with an f64 product from the CPU, and fail outside the error bound
    #[arg(long)]
    check: bool,

    /// The storage of A [default: --storage]
    #[arg(long, value_name = "NAME", value_parser = parse::one_of(Storage::ALL))]
    storage_a: Option<Storage>,

    /// The storage of B [default: --storage]
    #[arg(long, value_name = "NAME", value_parser = parse::one_of(Storage::ALL))]
    storage_b: Option<Storage>,

    /// The range of A in fixed point: MIN:MAX or q8.8 [default: from the data]
    #[arg(long, value_name = "RANGE", value_parser = parse::range, allow_hyphen_values = true)]
    range_a: Option<ValueRange>,

    /// The range of B in fixed point
    #[arg(long, value_name = "RANGE", value_parser = parse::range, allow_hyphen_values = true)]
    range_b: Option<ValueRange>,

    #[command(flatten)]
    result: ResultFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reader: Reader,
}

#[derive(Serialize)]
struct Details<'a> {
    error_bound: Option<ErrorBound>,
    streamed: bool,
    multiply_adds: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<[f32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<&'a Check>,
}

impl Args {
    pub fn run(mut self, globals: &Globals) -> Outcome {
        let formats = self.formats(globals)?;
        let output = self.output.check(globals)?;
        let product = self.read_operands()?;
        output.check_shape(&product.shape)?;

        let device = globals.open_device()?;
        let work = || compute::multiply(&device, &product, formats);
        let computed = progress::show(&device, "multiplying", work)?;

        let mut check = None;
        if self.check {
            let bound = computed.bound.map_or_else(|| compute::unstreamed_bound(&device, &product), Ok)?;
            check = Some(Check::run(&product, &computed.result.values, computed.range, &bound));
        }
        match &check {
            Some(check) if !check.passed => {
                return Err(Failure::Other(format!(
                    "the check failed, so no result was written: {check}. Run `glesium selftest`"
                )));
            }
            Some(check) if !globals.json => console::note(check),
            _ => {}
        }
        let details = Details {
            error_bound: computed.bound,
            streamed: computed.bound.is_none(),
            multiply_adds: computed.result.values.len() as u64 * product.sizes[1] as u64,
            range: computed.range.map(|range| [range.min(), range.max()]),
            check: check.as_ref(),
        };
        output.stored_as(computed.storage).deliver(&computed.result, &device, details)
    }

    fn formats(&self, globals: &Globals) -> Outcome<Formats> {
        let [a, b] = [self.storage_a, self.storage_b].map(|storage| storage.or(globals.storage));
        Ok(Formats {
            a: formats::combine(a, self.range_a, "--range-a", "--storage-a")?,
            b: formats::combine(b, self.range_b, "--range-b", "--storage-b")?,
            result: self.result.format()?,
            per_factor: self.storage_a.or(self.storage_b).is_some() || self.range_a.or(self.range_b).is_some(),
        })
    }

    fn read_operands(&mut self) -> Outcome<Product> {
        let mut read_factor = |path: &Path, transposed| -> Outcome<Factor> {
            let (array, name) = (self.reader.read(path)?, path.display().to_string());
            Ok(Factor { array, transposed, name })
        };
        let a = read_factor(&self.a, self.transpose_a)?;
        let b = read_factor(&self.b, self.transpose_b)?;
        let addend = match &self.add {
            Some(path) => Some(Addend {
                array: self.reader.read(path)?,
                beta: self.beta.unwrap_or(1.0),
                name: path.display().to_string(),
            }),
            None => None,
        };
        Product::new(a, b, self.alpha, addend).map_err(Failure::Other)
    }
}
