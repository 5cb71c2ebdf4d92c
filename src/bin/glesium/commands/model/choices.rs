//! A model's file, and the options that change what is loaded from it.

use std::path::PathBuf;

use glesium::{Model, ModelBuilder, ModelSummary};

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Choices {
    /// A .tflite file
    model: PathBuf,

    /// Take this tensor as an output, in place of the model's own; may be repeated
    #[arg(long, value_name = "NAME")]
    tensor: Vec<String>,

    /// The shape of an input that has open axes, as in 1x100x40; may be repeated. The first input needs no name
    #[arg(long, value_name = "[NAME=]SHAPE", value_parser = named_shape)]
    shape: Vec<(Option<String>, Vec<usize>)>,
}

fn named_shape(text: &str) -> Result<(Option<String>, Vec<usize>), &'static str> {
    let (name, sides) = text.rsplit_once('=').map_or((None, text), |(name, sides)| (Some(name.to_owned()), sides));
    let shape = sides.split('x').map(str::parse).collect::<Result<_, _>>();
    Ok((name, shape.map_err(|_| "write lengths with an x between, as in 1x100x40")?))
}

pub struct Chosen {
    pub file: Vec<u8>,
    pub builder: ModelBuilder,
    pub summary: ModelSummary,
    /// The inputs that were given a shape.
    pub shaped: Vec<String>,
}

impl Choices {
    pub fn read(&self) -> Outcome<Chosen> {
        let file = Model::read(&self.model)?;
        let inspect = |builder: &ModelBuilder| builder.inspect(&file).map_err(|error| self.about(error));
        let mut builder = self.tensor.iter().fold(Model::builder(), ModelBuilder::output);
        let (mut summary, mut shaped) = (inspect(&builder)?, Vec::new());
        for (name, shape) in &self.shape {
            let name = name.as_ref().unwrap_or(&summary.inputs[0].name);
            builder = builder.input_shape(name, shape);
            shaped.push(name.clone());
        }
        if !shaped.is_empty() {
            summary = inspect(&builder)?;
        }
        Ok(Chosen { file, builder, summary, shaped })
    }

    pub fn about(&self, error: glesium::Error) -> Failure {
        Failure::from(error).about(self.model.display())
    }
}
