//! Where a command's resulting array goes: a file, or standard output.

use std::path::PathBuf;

use glesium::{Device, DeviceInfo};
use serde::Serialize;

use crate::array::{Array, FileKind, Scalar, Shape};
use crate::console;
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;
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
        let file = match &self.output {
            Some(path) => Some((FileKind::of(path)?, WholeFile::check(path)?)),
            None => None,
        };
        Ok(Output { file, name: self.output.as_ref().map(|path| path.display().to_string()), json: globals.json })
    }
}

pub struct Output {
    file: Option<(FileKind, WholeFile)>,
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
    device: &'a DeviceInfo,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<&'a Array<T>>,
}

impl Output {
    /// Refuses a shape that the file cannot hold. Call it as soon as the shape is known.
    pub fn check_shape(&self, shape: &[usize]) -> Outcome {
        match self.file {
            Some((FileKind::Csv, _)) if shape.len() > 2 => Err(Failure::WrongCall(format!(
                "the result is {}, and CSV holds at most two dimensions; write a .npy file",
                Shape(shape)
            ))),
            _ => Ok(()),
        }
    }

    /// Writes or prints the result. The fields of `details` join the report of `--json`.
    pub fn deliver<T: Scalar>(self, result: &Array<T>, device: &Device, details: impl Serialize) -> Outcome {
        self.check_shape(&result.shape)?;
        match &self.file {
            Some((kind, file)) => file.write(|out| result.write(*kind, out))?,
            None if self.json => {}
            None => console::print_with(|out| result.write(FileKind::Csv, out))?,
        }
        if !self.json {
            return Ok(());
        }
        console::print_json(&Report {
            shape: &result.shape,
            details,
            device: device.info(),
            output: self.name.as_deref(),
            values: self.file.is_none().then_some(result),
        })
    }
}
