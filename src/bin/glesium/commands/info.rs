//! `glesium info`.

use std::fmt::{self, Display};

use glesium::{Adapter, Device, DeviceInfo};
use serde::Serialize;

use crate::failure::Outcome;
use crate::globals::Globals;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, globals: &Globals) -> Outcome {
        // The CPU device works where there is no EGL to ask.
        let adapters = Device::adapters().inspect_err(|error| log::info!("no adapters: {error}")).unwrap_or_default();
        let device = globals.open_device()?;
        globals.print(&Report { device: device.info(), adapters })
    }
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    device: &'a DeviceInfo,
    adapters: Vec<Adapter>,
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\n", self.device.to_string().trim_end())?;
        if self.adapters.is_empty() {
            return writeln!(f, "adapters: none listed");
        }
        writeln!(f, "adapters:")?;
        for adapter in &self.adapters {
            let kind = if adapter.software { "software" } else { "hardware" };
            write!(f, "  {}: {} ({kind}", adapter.index, adapter.name)?;
            if let Some(node) = &adapter.render_node {
                write!(f, ", {}", node.display())?;
            }
            writeln!(f, ")")?;
        }
        Ok(())
    }
}
