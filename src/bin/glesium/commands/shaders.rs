//! `glesium shaders`.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use glesium::{Device, ShaderSource};

use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::globals::Globals;
use crate::whole_file::{self, WholeFile};

#[derive(clap::Args)]
pub struct Args {
    /// The folder for NAME.vert and NAME.frag; it is created if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl Args {
    pub fn run(self, globals: &Globals) -> Outcome {
        let folder = &self.output;
        whole_file::create_folder(folder)?;
        WholeFile::check(&folder.join("probe.frag"))?;

        let device = globals.open_device()?;
        let passed = device.self_test().passed();
        let programs = write_shaders(&device, folder)?;
        if programs.is_empty() {
            return Err(Failure::Other("this device compiled no shaders; choose --backend gles or gl".into()));
        }

        globals.print(&Report { output: folder.display().to_string(), programs })?;
        if passed {
            return Ok(());
        }
        Err(Failure::Other("the self-test failed, so some shaders may be missing; see `glesium selftest`".into()))
    }
}

/// Writes both stages of each program that `device` has compiled, and gives their names.
pub fn write_shaders(device: &Device, folder: &Path) -> Outcome<Vec<String>> {
    let write = |source: ShaderSource| {
        for (extension, text) in [("vert", &source.vertex), ("frag", &source.fragment)] {
            let path = folder.join(format!("{}.{extension}", source.name));
            WholeFile::check(&path)?.write(|out| out.write_all(text.as_bytes()))?;
        }
        Ok(source.name)
    };
    device.shader_sources().into_iter().map(write).collect()
}

#[derive(Serialize)]
struct Report {
    output: String,
    programs: Vec<String>,
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "wrote {} programs to {}", self.programs.len(), self.output)
    }
}
