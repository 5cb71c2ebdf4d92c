//! `glesium replay`.

use std::path::PathBuf;

use glesium::{ElementType, Export, Parameter};

use super::kernel_io::{Input, KernelIo};
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// What `glesium run --export` wrote
    file: PathBuf,

    #[command(flatten)]
    io: KernelIo,
}

impl Args {
    pub fn run(mut self, globals: &Globals) -> Outcome {
        let export = Export::open(&self.file)?;
        let outputs = self.io.outputs(export.outputs(), globals)?;
        let device = globals.open_device()?;
        let replay = export.load(&device).map_err(|error| Failure::from(error).about(self.file.display()))?;
        let stored_as = |parameter: &Parameter| match export.input(&parameter.name) {
            Some(input) => (input.element_type, Some(globals.storage.unwrap_or(input.storage).into())),
            None => (ElementType::F32, None),
        };
        let inputs = self.io.inputs(&device, export.parameters(), stored_as)?;
        let arguments: Vec<_> = inputs.iter().map(Input::argument).collect();
        outputs.deliver(&progress::show(&device, "running", || replay.run_all(&arguments))?, &device)
    }
}
