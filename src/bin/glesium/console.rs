//! Standard output and standard error. Commands use these in place of `println!` and `eprintln!`,
//! which panic on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use serde::Serialize;

use crate::failure::{Failure, Outcome};

/// Writes to standard output. A reader that left early, as `head` does, is no failure.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::Other(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints text that ends in exactly one line end.
pub fn print(text: impl Display) -> Outcome {
    print_with(|out| writeln!(out, "{}", text.to_string().trim_end()))
}

pub fn print_json(value: &impl Serialize) -> Outcome {
    print_with(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

/// Tells the user something that is no part of the result.
pub fn note(message: impl Display) {
    tell("note", message);
}

pub fn error(message: impl Display) {
    tell("error", message);
}

fn tell(label: &str, message: impl Display) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{label}: {message}");
}
