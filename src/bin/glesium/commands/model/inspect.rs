//! `glesium inspect`.

use glesium::ModelLayer;

use super::choices::Choices;
use crate::console;
use crate::failure::Outcome;
use crate::globals::Globals;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choices: Choices,

    /// List each layer with the name of its result, which --tensor takes
    #[arg(long)]
    layers: bool,
}

impl Args {
    pub fn run(self, globals: &Globals) -> Outcome {
        let summary = self.choices.read()?.summary;
        if globals.json {
            return console::print_json(&summary);
        }
        for ModelLayer { operator, shape, name, .. } in summary.layers.iter().filter(|_| self.layers) {
            console::print(format_args!("{operator:<30}{:<22}{name}", format!("{shape:?}")))?;
        }
        console::print(format_args!("{}{summary}", if self.layers { "\n" } else { "" }))
    }
}
