//! What `run` and `replay` share: `name=FILE|NUMBER` arguments in, and one or more arrays out.

use std::path::Path;

use glesium::{Argument, Device, DeviceInfo, ElementType, Format, PadMode, Parameter, ScalarType, Tensor};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::array::{FileKind, Reader, Scalar};
use crate::console;
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;
use crate::output::Output;
use crate::picture::{PictureReader, is_picture};

#[derive(clap::Args)]
pub struct KernelIo {
    /// A .npy, .csv, .png or .jpg file for each array, and a number for each scalar; a vector is written 1,2,3
    #[arg(value_name = "NAME=FILE|NUMBER", value_parser = named)]
    arguments: Vec<(String, String)>,

    /// Write the result to this .npy, .csv, .png or .jpg file; with several outputs, repeat it as NAME=FILE
    #[arg(short, long, value_name = "FILE")]
    output: Vec<String>,

    #[command(flatten)]
    reader: Reader,
    #[command(flatten)]
    pictures: PictureReader,
}

/// A picture's levels as `parameter` takes them: grey with two axes, and RGB as an opaque `vec4`.
fn levels(
    image: &Tensor,
    parameter: &Parameter,
    (element, format): (ElementType, Option<Format>),
) -> glesium::Result<Tensor> {
    let image = match (image.shape()[2], parameter.components) {
        (1, 1) if parameter.dimensions < 3 => image.squeeze(2)?,
        (3, 4) => image.pad([[0, 0], [0, 0], [0, 1]], PadMode::Constant(255.0))?,
        _ => image.clone(),
    };
    let levels = image.cast(element)?;
    format.filter(|_| element == ElementType::F32).map_or(Ok(levels.clone()), |format| levels.to_storage(format))
}

/// An argument, once it has been read.
pub enum Input {
    Tensor(Tensor),
    Numbers(Vec<f64>),
}

impl Input {
    pub fn argument(&self) -> Argument<'_> {
        match self {
            Self::Tensor(tensor) => tensor.into(),
            Self::Numbers(numbers) => numbers.as_slice().into(),
        }
    }
}

fn named(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=FILE or NAME=NUMBER")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// The value that `given` has for each of `declared`, which messages call `what`.
fn in_order<'a>(given: &'a [(String, String)], declared: &[Parameter], what: &str) -> Outcome<Vec<Option<&'a str>>> {
    let mut values = vec![None; declared.len()];
    for (name, value) in given {
        let Some(at) = declared.iter().position(|parameter| parameter.name == *name) else {
            let all: Vec<_> = declared.iter().map(Parameter::to_string).collect();
            return Err(Failure::WrongCall(format!("the kernel has no {what} `{name}`; it has ({})", all.join(", "))));
        };
        if values[at].replace(value.as_str()).is_some() {
            return Err(Failure::WrongCall(format!("the {what} `{name}` is given twice")));
        }
    }
    Ok(values)
}

fn numbers(parameter: &Parameter, text: &str) -> Outcome<Vec<f64>> {
    fn read<T: Scalar + Into<f64>>(text: &str) -> Result<f64, &'static str> {
        T::from_text(text).map(Into::into).ok_or(T::DESCRIPTION)
    }
    let number = |text: &str| match (parameter.scalar_type, text.trim()) {
        (ScalarType::Float, text) => read::<f32>(text),
        (ScalarType::Int, text) => read::<i32>(text),
        (ScalarType::Uint, text) => match text.strip_prefix("0x").map(|digits| u32::from_str_radix(digits, 16)) {
            Some(Ok(number)) => Ok(number.into()),
            _ => read::<u32>(text),
        },
        (_, "true" | "1") => Ok(1.0),
        (_, "false" | "0") => Ok(0.0),
        _ => Err("true or false"),
    };
    let wrong = |wanted: &str| Failure::WrongCall(format!("`{parameter}` takes {wanted}, not {text:?}"));
    let numbers = text.split(',').map(number).collect::<Result<Vec<_>, _>>().map_err(wrong)?;
    match parameter.components {
        count if count == numbers.len() => Ok(numbers),
        1 => Err(wrong("one number")),
        count => Err(wrong(&format!("{count} numbers with commas between them"))),
    }
}

impl KernelIo {
    /// Reads an argument for each parameter. `stored_as` says how to upload an array.
    pub fn inputs(
        &mut self,
        device: &Device,
        parameters: &[Parameter],
        stored_as: impl Fn(&Parameter) -> (ElementType, Option<Format>),
    ) -> Outcome<Vec<Input>> {
        let texts = in_order(&self.arguments, parameters, "parameter")?;
        let (reader, pictures) = (&mut self.reader, &self.pictures);
        let read = |(parameter, text): (&Parameter, Option<&str>)| {
            let form = if parameter.dimensions == 0 { "NUMBER" } else { "FILE" };
            let missing =
                || Failure::WrongCall(format!("`{parameter}` is given nothing; add {}={form}", parameter.name));
            let text = text.ok_or_else(missing)?;
            if parameter.dimensions == 0 {
                return numbers(parameter, text).map(Input::Numbers);
            }
            let path = Path::new(text);
            if is_picture(path) {
                return Ok(Input::Tensor(levels(
                    &pictures.read(path)?.upload(device)?,
                    parameter,
                    stored_as(parameter),
                )?));
            }
            FileKind::of(path).map_err(|failure| failure.about(format_args!("`{parameter}`")))?;
            match stored_as(parameter) {
                (ElementType::F32, format) => reader.read::<f32>(path)?.upload(device, format, text),
                (element, _) => reader.read_typed(path, Some(element))?.upload(device, path),
            }
            .map(Input::Tensor)
        };
        parameters.iter().zip(texts).map(read).collect()
    }

    /// Refuses an unusable path or name. Call it before the work.
    pub fn outputs(&self, declared: &[Parameter], globals: &Globals) -> Outcome<Outputs> {
        let mut given = Vec::new();
        for text in &self.output {
            // A lone output's path may hold an equals sign of its own.
            given.push(match (named(text), declared) {
                (Ok((name, path)), _) if declared.len() > 1 || name == declared[0].name => (name, path),
                (_, [only]) => (only.name.clone(), text.clone()),
                _ => return Err(Failure::WrongCall(format!("the kernel has several outputs; write -o NAME={text}"))),
            });
        }
        let paths = in_order(&given, declared, "output")?;
        let mut sorted: Vec<_> = paths.iter().flatten().collect();
        sorted.sort();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Failure::WrongCall(format!("two outputs would be written to {}", pair[0])));
        }
        let places = declared
            .iter()
            .zip(paths)
            .map(|(output, path)| Ok((output.name.clone(), Output::or_picture_at(path.map(Path::new), globals)?)));
        Ok(Outputs { places: places.collect::<Outcome<_>>()?, json: globals.json })
    }
}

/// Where each output of a kernel goes.
pub struct Outputs {
    places: Vec<(String, Output)>,
    json: bool,
}

/// What `--json` prints for a kernel with several outputs.
#[derive(Serialize)]
struct Report<'a> {
    outputs: Map<String, Value>,
    device: &'a DeviceInfo,
}

impl Outputs {
    /// Refuses a result that its file cannot hold, so that no file is written unless all can be.
    pub fn check_shapes(&self, results: &[Tensor]) -> Outcome {
        self.places.iter().zip(results).try_for_each(|((_, place), result)| place.check_shape(result.shape()))
    }

    pub fn deliver(self, results: &[Tensor], device: &Device) -> Outcome {
        self.check_shapes(results)?;
        let several = self.places.len() > 1;
        let mut outputs = Map::new();
        for ((name, place), result) in self.places.into_iter().zip(results) {
            let details = json!({ "type": result.element_type(), "storage": result.storage() });
            let report = place.deliver_tensor(several.then_some(&name), result, details)?;
            outputs.insert(name, report);
        }
        if several && self.json { console::print_json(&Report { outputs, device: device.info() }) } else { Ok(()) }
    }
}
