//! `glesium fft`.

use std::path::PathBuf;

use glesium::Tensor;
use serde_json::json;

use crate::array::{Array, FileKind, Reader};
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;
use crate::output::OutputArgs;
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// A .npy file of complex or real numbers, or a .csv file of real ones
    x: PathBuf,
    /// Transform back, and divide by the length
    #[arg(long)]
    inverse: bool,
    /// The signal is real, and its spectrum has only the first half, as with NumPy's rfft and irfft
    #[arg(long)]
    real: bool,
    /// The length of the real signal [default: 2 × (the spectrum's length − 1)]
    #[arg(long, value_name = "N", requires_all = ["inverse", "real"])]
    length: Option<usize>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reader: Reader,
}

impl Args {
    pub fn run(mut self, globals: &Globals) -> Outcome {
        let output = self.output.check(globals)?;
        let complex = Reader::read_complex(&self.x)?;
        let (is_complex, takes_reals) = (complex.is_some(), self.real && !self.inverse);
        if is_complex && takes_reals {
            return Err(Failure::in_file(&self.x, "it holds complex numbers; leave out --real, or add --inverse"));
        }
        let mut array = complex.map_or_else(|| self.reader.read(&self.x), Ok)?;
        if matches!(FileKind::of(&self.x)?, FileKind::Csv) && array.is_vector() {
            array.shape = vec![array.values.len()];
        }
        let device = globals.open_device()?;
        let mut x = array.upload(&device, None, self.x.display())?;
        if !is_complex && !takes_reals {
            x = Tensor::stack(&[&x, &device.zeros(x.shape())?], x.shape().len())?;
        }
        let points = x.shape().iter().rev().nth(1).copied().unwrap_or(0);
        let result = progress::show(&device, "transforming", || match (self.real, self.inverse) {
            (false, false) => x.fft(),
            (false, true) => x.ifft(),
            (true, false) => x.rfft(),
            (true, true) => x.irfft(self.length.unwrap_or(2 * points.saturating_sub(1))),
        })?;
        let gives_reals = self.real && self.inverse;
        let output = if gives_reals { output } else { output.of_complex_numbers() };
        output.deliver(
            &Array::<f32>::download(&result)?,
            &device,
            json!({ "type": if gives_reals { "f32" } else { "complex64" } }),
        )
    }
}
