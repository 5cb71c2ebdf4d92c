//! `glesium tune`.

use std::thread;
use std::time::Duration;

use glesium::CancelToken;

use crate::failure::Outcome;
use crate::globals::Globals;
use crate::whole_file::{self, WholeFile};
use crate::{interrupt, parse, progress};

#[derive(clap::Args)]
pub struct Args {
    /// Stop trying variants after this long, as in 500ms, 10s or 2min
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = parse::duration)]
    time_limit: Duration,
}

impl Args {
    pub fn run(self, globals: &Globals) -> Outcome {
        if let Some(path) = &globals.tuning_cache {
            whole_file::create_folder(path.parent().unwrap_or(path))?;
            WholeFile::check(path)?;
        }
        let device = globals.open_device()?;
        // Tuning ends by writing the cache, through a temporary file.
        let report = interrupt::after(|| {
            let token = CancelToken::new();
            device.set_cancel_token(Some(token.clone()));
            thread::spawn(move || {
                while !interrupt::is_pending() {
                    thread::sleep(Duration::from_millis(50));
                }
                token.cancel();
            });
            progress::show(&device, "tuning", || device.tune(self.time_limit))
        })?;
        globals.print(&report)
    }
}
