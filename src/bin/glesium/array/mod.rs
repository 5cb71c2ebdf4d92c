//! Arrays on the host, and the files that hold them.

mod csv;
mod json;
mod long_double;
mod npy;
mod scalar;
mod typed;

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use glesium::{Device, Format, MAX_AXES, MAX_ELEMENTS, Tensor};

use crate::console;
use crate::failure::{Failure, Outcome};
pub use scalar::Scalar;
pub use typed::Typed;

/// Values in row-major order.
#[derive(Debug, PartialEq)]
pub struct Array<T> {
    pub shape: Vec<usize>,
    pub values: Vec<T>,
}

impl<T: Scalar> Array<T> {
    pub fn download(tensor: &Tensor) -> glesium::Result<Self>
    where
        T: glesium::Element,
    {
        Ok(Self { shape: tensor.shape().to_vec(), values: tensor.to_vec()? })
    }

    pub fn write(&self, kind: FileKind, out: &mut dyn Write) -> io::Result<()> {
        match kind {
            FileKind::Npy => npy::write(&self.shape, self.values.iter().copied(), out),
            FileKind::Float16 => {
                npy::write(&self.shape, self.values.iter().map(|value| half::f16::from_f64(value.widened())), out)
            }
            FileKind::Complex64 => {
                let number =
                    |pair: &[T]| npyz::num_complex::Complex32::new(pair[0].widened() as f32, pair[1].widened() as f32);
                npy::write(&self.shape[..self.shape.len() - 1], self.values.chunks_exact(2).map(number), out)
            }
            FileKind::Csv => csv::write(self, out),
        }
    }

    /// Whether the values lie along one axis, as in a single row or column of a CSV file.
    pub fn is_vector(&self) -> bool {
        self.shape.iter().filter(|&&length| length != 1).count() <= 1
    }
}

impl Array<f32> {
    /// Uploads in `format`, or in the device's own storage. `name` is for messages.
    pub fn upload(&self, device: &Device, format: Option<Format>, name: impl Display) -> Outcome<Tensor> {
        let tensor = match format {
            Some(format) => device.tensor_as(&self.shape, &self.values, format),
            None => device.tensor(&self.shape, &self.values),
        }
        .map_err(|error| Failure::from(error).about(&name))?;

        if let Some(range) = tensor.range() {
            let (min, max) = (range.min(), range.max());
            let outside = self.values.iter().filter(|v| !(min..=max).contains(*v)).count();
            if outside > 0 {
                console::note(format_args!("{name}: {outside} of its values lie outside {min}:{max}, and saturate"));
            }
        }
        Ok(tensor)
    }
}

#[derive(Clone, Copy)]
pub enum FileKind {
    Npy,
    /// A `.npy` file that is to be written with halves.
    Float16,
    /// One that is to be written with a complex number for each pair along the last axis.
    Complex64,
    Csv,
}

impl FileKind {
    pub fn of(path: &Path) -> Outcome<Self> {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("npy") => Ok(Self::Npy),
            Some(extension) if extension.eq_ignore_ascii_case("csv") => Ok(Self::Csv),
            _ => Err(Failure::WrongCall(format!(
                "{}: the name of an array file must end in .npy or .csv",
                path.display()
            ))),
        }
    }
}

/// Reads a command's input files. Flatten it into the command's `Args`.
#[derive(clap::Args)]
pub struct Reader {
    #[command(flatten)]
    csv: csv::Reader,
}

impl Reader {
    /// Reads a file of any real type as `T`, refusing a value that `T` cannot hold.
    pub fn read<T: Scalar>(&mut self, path: &Path) -> Outcome<Array<T>> {
        let kind = FileKind::of(path)?;
        let file = File::open(path).map_err(|error| Failure::in_file(path, error))?;
        match kind {
            FileKind::Csv => self.csv.read(file, path),
            _ => npy::read(file, path, false),
        }
        .map_err(|cause| Failure::in_file(path, cause))
    }

    /// Reads a `.npy` file of complex numbers, with a last axis for their parts. `None` for any other file.
    pub fn read_complex(path: &Path) -> Outcome<Option<Array<f32>>> {
        if matches!(FileKind::of(path)?, FileKind::Csv) || !path.is_file() {
            return Ok(None);
        }
        let open = || File::open(path).map_err(|error| error.to_string());
        let read = || npy::is_complex(open()?)?.then(|| npy::read(open()?, path, true)).transpose();
        read().map_err(|cause| Failure::in_file(path, cause))
    }
}

/// Shows a shape as `2x3`.
pub struct Shape<'a>(pub &'a [usize]);

impl Display for Shape<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            [] => f.write_str("a single number"),
            [length] => write!(f, "a vector of {length}"),
            [first, rest @ ..] => {
                write!(f, "{first}")?;
                rest.iter().try_for_each(|length| write!(f, "x{length}"))
            }
        }
    }
}

/// Counts the elements of a shape that a tensor can have.
pub fn count_elements(shape: &[usize]) -> Result<usize, String> {
    if shape.len() > MAX_AXES {
        return Err(format!("it has {} dimensions, and the limit is {MAX_AXES}", shape.len()));
    }
    // An empty array may not hide absurd lengths behind its zero.
    let extent = shape.iter().fold(1, |n: usize, &l| n.saturating_mul(l.max(1)));
    if extent > MAX_ELEMENTS {
        return Err(format!("it is {}, over the limit of {MAX_ELEMENTS} elements", Shape(shape)));
    }
    Ok(shape.iter().product())
}

/// An empty vector with room for `count` values, or a message where `Vec` would abort.
pub fn reserve<T>(count: usize) -> Result<Vec<T>, String> {
    let mut values = Vec::new();
    match values.try_reserve_exact(count) {
        Ok(()) => Ok(values),
        Err(_) => Err(format!("there is not enough memory for {count} values")),
    }
}
