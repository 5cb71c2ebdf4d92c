//! Why a command stopped, and the exit status that goes with it.

use std::fmt::{self, Display};
use std::path::Path;
use std::process::ExitCode;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// The command line itself is wrong.
    WrongCall(String),
    /// The device ran out of memory, which a command may have a way around.
    OutOfMemory(String),
    Other(String),
}

impl Failure {
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Other(cause.to_string()).about(path.display())
    }

    /// Puts the name of what failed in front of the message.
    pub fn about(mut self, name: impl Display) -> Self {
        let (Self::WrongCall(message) | Self::OutOfMemory(message) | Self::Other(message)) = &mut self;
        *message = format!("{name}: {message}");
        self
    }

    pub fn exit_code(&self) -> ExitCode {
        match self {
            Self::WrongCall(_) => ExitCode::from(2),
            Self::OutOfMemory(_) | Self::Other(_) => ExitCode::FAILURE,
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self::WrongCall(message) | Self::OutOfMemory(message) | Self::Other(message)) = self;
        f.write_str(message)
    }
}

impl From<glesium::Error> for Failure {
    fn from(error: glesium::Error) -> Self {
        match error.kind() {
            glesium::ErrorKind::OutOfMemory => Self::OutOfMemory(format!("{error:#}")),
            _ => Self::Other(format!("{error:#}")),
        }
    }
}
