//! The flags that every command takes, and the device they describe.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

use clap::ArgAction;
use glesium::{Accuracy, Backend, Device, DeviceBuilder, ErrorKind, Profile, Storage};
use log::{Level, LevelFilter};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::{console, parse};

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command", next_display_order = 100)]
pub struct Globals {
    /// What to compute on [default: GLESIUM_BACKEND, or auto]
    #[arg(long, global = true, value_name = "NAME", value_parser = parse::one_of(Backend::ALL))]
    backend: Option<Backend>,

    /// Lower the device to a class of GPU [default: GLESIUM_PROFILE, or native]
    #[arg(long, global = true, value_name = "NAME", value_parser = parse::one_of(Profile::ALL))]
    profile: Option<Profile>,

    /// Whether a GPU without float targets may give up bits or range for speed [default: GLESIUM_ACCURACY, or full]
    #[arg(long, global = true, value_name = "NAME", value_parser = parse::one_of(Accuracy::ALL))]
    accuracy: Option<Accuracy>,

    /// How inputs lie in textures
    #[arg(long, global = true, value_name = "NAME", default_value = "auto")]
    #[arg(value_parser = parse::auto_or_one_of(Storage::ALL))]
    // The full path keeps clap from reading this as an optional flag: `None` is "auto".
    pub storage: std::option::Option<Storage>,

    /// Print one JSON object in place of text
    #[arg(long, global = true)]
    pub json: bool,

    /// Use this adapter, as numbered by `glesium info`
    #[arg(long, global = true, value_name = "INDEX")]
    adapter: Option<usize>,

    /// Use the GPU behind this node, such as /dev/dri/renderD128
    #[arg(long, global = true, value_name = "PATH", conflicts_with = "adapter")]
    render_node: Option<PathBuf>,

    /// Make no texture wider or taller than this
    #[arg(long, global = true, value_name = "TEXELS")]
    max_texture_size: Option<u32>,

    /// Cap GPU memory, as in 16M or 64MB (units are powers of 1024)
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse::bytes)]
    memory_limit: Option<usize>,

    /// The file that `glesium tune` writes and the other commands read [default: GLESIUM_TUNING_CACHE]
    #[arg(long, global = true, value_name = "FILE", visible_alias = "cache")]
    pub tuning_cache: Option<PathBuf>,

    /// Refuse a GPU that computes in less than single precision
    #[arg(long, global = true)]
    require_single: bool,

    /// Use the CPU when no GPU will do, and say so
    #[arg(long, global = true)]
    cpu_fallback: bool,

    /// Log to standard error; repeat for more detail
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,
}

/// Passes an optional flag on to a builder.
pub trait Given: Sized {
    fn given<T>(self, value: Option<T>, set: impl FnMut(Self, T) -> Self) -> Self {
        value.into_iter().fold(self, set)
    }
}

impl<B> Given for B {}

impl Globals {
    pub fn start_logging(&self) {
        let level = match self.verbose {
            0 => LevelFilter::Warn,
            1 => LevelFilter::Info,
            2 => LevelFilter::Debug,
            _ => LevelFilter::Trace,
        };
        env_logger::Builder::new()
            .filter_level(level)
            .parse_default_env()
            .format(|out, record| match record.level() {
                Level::Warn => writeln!(out, "warning: {}", record.args()),
                level => writeln!(out, "{}: {}", level.as_str().to_lowercase(), record.args()),
            })
            .init();
    }

    pub fn open_device(&self) -> Outcome<Device> {
        let device = self.device_builder().build().map_err(|error| match error.kind() {
            ErrorKind::InvalidArgument => Failure::WrongCall(error.to_string()),
            _ => error.into(),
        })?;
        // The crate warns of a fallback itself, but RUST_LOG can silence that.
        let is_silenced = std::env::var_os("RUST_LOG").is_some();
        if let Some(reason) = device.info().cpu_fallback.as_ref().filter(|_| is_silenced) {
            console::note(format_args!("computing on the CPU: {reason}"));
        }
        Ok(device)
    }

    pub fn device_builder(&self) -> DeviceBuilder {
        Device::builder()
            .require_single_precision(self.require_single)
            .cpu_fallback(self.cpu_fallback)
            .given(self.backend, DeviceBuilder::backend)
            .given(self.profile, DeviceBuilder::profile)
            .given(self.accuracy, DeviceBuilder::accuracy)
            .given(self.storage, DeviceBuilder::storage)
            .given(self.adapter, DeviceBuilder::adapter)
            .given(self.render_node.as_ref(), DeviceBuilder::render_node)
            .given(self.max_texture_size, DeviceBuilder::max_texture_size)
            .given(self.memory_limit, DeviceBuilder::memory_limit)
            .given(self.tuning_cache.as_ref(), DeviceBuilder::tuning_cache)
    }

    /// Prints a report as text, or as JSON under `--json`.
    pub fn print(&self, report: &(impl Display + Serialize)) -> Outcome {
        if self.json { console::print_json(report) } else { console::print(report) }
    }
}
