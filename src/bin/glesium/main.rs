//! The `glesium` command.
//!
//! To add a command, write a module in `commands` with its `Args` and a `run` method, and name it
//! in `commands::Command`. `array` reads and writes its files, and `output` delivers its result.

mod array;
mod bench;
mod commands;
mod console;
mod failure;
mod formats;
mod globals;
mod interrupt;
mod output;
mod parse;
mod picture;
mod progress;
mod whole_file;

use std::process::ExitCode;

use clap::Parser;

/// Computes on OpenGL ES 2.0 GPUs and any desktop GL, with the error stated.
#[derive(Parser)]
#[command(name = "glesium", version, after_help = EXIT_STATUS)]
struct Call {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    globals: globals::Globals,
}

const EXIT_STATUS: &str = "Exit status: 0 on success, 2 for a wrong call, 1 for any other failure.";

fn main() -> ExitCode {
    let Call { command, globals } = Call::parse();
    globals.start_logging();
    match command.run(&globals) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            console::error(&failure);
            failure.exit_code()
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_flag_clashes_with_another() {
        super::Call::command().debug_assert();
    }
}
