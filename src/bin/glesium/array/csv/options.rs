//! The flags that settle what a CSV file leaves open.

use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading CSV (each is found from the file unless given; FILE= sets it for one file)")]
pub struct Options {
    /// What separates values: comma, semicolon, tab, pipe or space
    #[arg(long, value_name = "[FILE=]NAME")]
    delimiter: Vec<PerFile<Delimiter>>,

    /// The decimal mark: point or comma
    #[arg(long, value_name = "[FILE=]NAME")]
    decimal: Vec<PerFile<Decimal>>,

    /// How many lines lie above the numbers
    #[arg(long, value_name = "[FILE=]N")]
    header_rows: Vec<PerFile<usize>>,

    /// How many columns of row labels lie left of the numbers
    #[arg(long, value_name = "[FILE=]N")]
    label_columns: Vec<PerFile<u16>>,
}

/// What is known about one file before its rows are looked at.
pub struct Settings {
    pub delimiter: Option<Delimiter>,
    pub decimal: Option<Decimal>,
    pub header_rows: Option<usize>,
    pub label_columns: Option<usize>,
}

impl Options {
    pub fn for_file(&self, path: &Path) -> Settings {
        Settings {
            delimiter: choose(&self.delimiter, path),
            decimal: choose(&self.decimal, path),
            header_rows: choose(&self.header_rows, path),
            label_columns: choose(&self.label_columns, path).map(usize::from),
        }
    }
}

/// `VALUE` for every file, or `FILE=VALUE` for one.
#[derive(Clone)]
struct PerFile<T> {
    file: Option<PathBuf>,
    value: T,
}

impl<T: FromStr<Err: Display>> FromStr for PerFile<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (file, value) = match text.rsplit_once('=') {
            // Resolving it here keeps a mistyped name from being ignored.
            Some((file, value)) => match fs::canonicalize(file) {
                Ok(file) => (Some(file), value),
                Err(error) => return Err(format!("{file}: {error}")),
            },
            None => (None, text),
        };
        let value = value.parse().map_err(|error: T::Err| error.to_string())?;
        Ok(Self { file, value })
    }
}

fn choose<T: Copy>(given: &[PerFile<T>], path: &Path) -> Option<T> {
    let last_for = |file: Option<PathBuf>| given.iter().rfind(|flag| flag.file == file);
    let flag = last_for(fs::canonicalize(path).ok()).or_else(|| last_for(None))?;
    Some(flag.value)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Delimiter {
    Comma,
    Semicolon,
    Tab,
    Pipe,
    /// Any run of spaces and tabs.
    Space,
    /// The file has one column.
    None,
}

impl Delimiter {
    pub fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
            Self::Space => b' ',
            // Text with a NUL in it is refused earlier.
            Self::None => 0,
        }
    }
}

impl FromStr for Delimiter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "," | "comma" => Ok(Self::Comma),
            ";" | "semicolon" => Ok(Self::Semicolon),
            "\t" | "\\t" | "tab" => Ok(Self::Tab),
            "|" | "pipe" => Ok(Self::Pipe),
            " " | "space" => Ok(Self::Space),
            _ => Err("expected comma, semicolon, tab, pipe or space"),
        }
    }
}

impl Display for Delimiter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Comma => "comma",
            Self::Semicolon => "semicolon",
            Self::Tab => "tab",
            Self::Pipe => "pipe",
            Self::Space => "space",
            Self::None => "nothing",
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

impl FromStr for Decimal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "." | "point" | "dot" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err("expected point or comma"),
        }
    }
}

impl Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Point => "point",
            Self::Comma => "comma",
        })
    }
}
