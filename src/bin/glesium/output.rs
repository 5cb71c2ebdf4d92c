//! Where a command's resulting array goes: a file, or standard output.

use std::path::{Path, PathBuf};

use glesium::{Device, DeviceInfo, Element, ElementType, Storage, Tensor};
use serde::Serialize;
use serde_json::Value;

use crate::array::{Array, FileKind, Scalar, Shape};
use crate::console;
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;
use crate::picture::{PictureFile, is_picture};
use crate::whole_file::WholeFile;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write the result to this .npy or .csv file in place of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArgs {
    /// Refuses an unusable path or extension. Call it before the work.
    pub fn check(&self, globals: &Globals) -> Outcome<Output> {
        Output::at(self.output.as_deref(), globals)
    }
}

pub struct Output {
    file: Option<(FileKind, WholeFile)>,
    /// In place of that.
    picture: Option<PictureFile>,
    name: Option<String>,
    json: bool,
}

/// What `--json` prints for every command that gives an array.
#[derive(Serialize)]
#[serde(bound = "T: Scalar, D: Serialize")]
struct Report<'a, T, D> {
    shape: &'a [usize],
    #[serde(flatten)]
    details: D,
    #[serde(skip_serializing_if = "Option::is_none")]
    device: Option<&'a DeviceInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<&'a Array<T>>,
}

/// Whether the largest finite value is zero or a normal half. A file has no scale.
fn fits_float16<T: Scalar>(result: &Array<T>) -> bool {
    let sizes = result.values.iter().map(|value| value.widened().abs());
    let largest = sizes.filter(|size| size.is_finite()).fold(0.0, f64::max);
    largest == 0.0 || (half::f16::MIN_POSITIVE.to_f64()..=half::f16::MAX.to_f64()).contains(&largest)
}

impl Output {
    /// Standard output, or a file whose path and extension are usable.
    pub fn at(path: Option<&Path>, globals: &Globals) -> Outcome<Self> {
        let file = match path {
            Some(path) => Some((FileKind::of(path)?, WholeFile::check(path)?)),
            None => None,
        };
        Ok(Self { file, picture: None, name: path.map(|path| path.display().to_string()), json: globals.json })
    }

    /// As `at`, for a result that goes through `deliver_tensor`.
    pub fn or_picture_at(path: Option<&Path>, globals: &Globals) -> Outcome<Self> {
        let Some(path) = path.filter(|path| is_picture(path)) else { return Self::at(path, globals) };
        let (picture, name) = (Some(PictureFile::check(path)?), Some(path.display().to_string()));
        Ok(Self { file: None, picture, name, json: globals.json })
    }

    /// Refuses a shape that the file cannot hold. Call it as soon as the shape is known.
    pub fn check_shape(&self, shape: &[usize]) -> Outcome {
        match self.file {
            Some((FileKind::Csv, _)) if shape.len() > 2 => Err(Failure::WrongCall(format!(
                "the result is {}, and CSV holds at most two dimensions; write a .npy file",
                Shape(shape)
            ))),
            _ => self.picture.as_ref().map_or(Ok(()), |picture| picture.check_shape(shape)),
        }
    }

    /// For a result that was in `storage`. Halves go into a `.npy` file as float16.
    pub fn stored_as(mut self, storage: Storage) -> Self {
        if let (Some((kind @ FileKind::Npy, _)), Storage::Half) = (&mut self.file, storage) {
            *kind = FileKind::Float16;
        }
        self
    }

    /// For a result whose last axis has the two parts of complex numbers.
    pub fn of_complex_numbers(mut self) -> Self {
        if let Some((kind @ FileKind::Npy, _)) = &mut self.file {
            *kind = FileKind::Complex64;
        }
        self
    }

    /// Writes or prints the result. The fields of `details` join the report of `--json`.
    pub fn deliver<T: Scalar>(self, result: &Array<T>, device: &Device, details: impl Serialize) -> Outcome {
        self.write(result)?;
        if self.json { console::print_json(&self.report(result, details, Some(device.info()))) } else { Ok(()) }
    }

    /// As `deliver`, for one of several results. It is printed under its name, and its report is returned.
    pub fn deliver_part<T: Scalar>(self, name: &str, result: &Array<T>, details: impl Serialize) -> Outcome<Value> {
        if self.name.is_none() && !self.json {
            console::print(format_args!("# {name}"))?;
        }
        self.write(result)?;
        let report = self.json.then(|| self.report(result, details, None));
        // Through text, since a `Value` made directly would widen each f32 and print its noise.
        let text = serde_json::to_string(&report);
        text.and_then(|text| serde_json::from_str(&text)).map_err(|error| Failure::Other(error.to_string()))
    }

    /// Delivers a tensor in its own element type. One of several has a `name`, and gives its part of the report.
    pub fn deliver_tensor(self, name: Option<&str>, result: &Tensor, details: Value) -> Outcome<Value> {
        if let Some(picture) = &self.picture {
            let rounded = if result.element_type() == ElementType::F32 { result.round()? } else { result.clone() };
            picture.write(&rounded.saturating_cast(ElementType::U8)?)?;
        }
        let deliver = match result.element_type() {
            ElementType::F32 => Self::deliver_as::<f32>,
            ElementType::I32 => Self::deliver_as::<i32>,
            ElementType::U32 => Self::deliver_as::<u32>,
            _ => Self::deliver_as::<u8>,
        };
        deliver(self.stored_as(result.storage()), name, result, details)
    }

    fn deliver_as<T: Scalar + Element>(self, name: Option<&str>, result: &Tensor, details: Value) -> Outcome<Value> {
        let array = Array::<T>::download(result)?;
        match name {
            None => self.deliver(&array, result.device(), details).map(|()| Value::Null),
            Some(name) => self.deliver_part(name, &array, details),
        }
    }

    fn write<T: Scalar>(&self, result: &Array<T>) -> Outcome {
        self.check_shape(&result.shape)?;
        match &self.file {
            Some((FileKind::Float16, file)) if !fits_float16(result) => {
                console::note("the result lies outside the range of float16, so it is written as float32");
                file.write(|out| result.write(FileKind::Npy, out))
            }
            Some((kind, file)) => file.write(|out| result.write(*kind, out)),
            None if self.json || self.picture.is_some() => Ok(()),
            None => console::print_with(|out| result.write(FileKind::Csv, out)),
        }
    }

    fn report<'a, T, D>(
        &'a self,
        result: &'a Array<T>,
        details: D,
        device: Option<&'a DeviceInfo>,
    ) -> Report<'a, T, D> {
        let (output, values) = (self.name.as_deref(), self.name.is_none().then_some(result));
        Report { shape: &result.shape, details, device, output, values }
    }
}
