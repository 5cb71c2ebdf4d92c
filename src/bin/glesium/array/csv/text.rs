//! From a file's bytes to plain lines.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;

use encoding_rs::UTF_8;

use super::number;
use super::options::Settings;

const LARGEST_FILE: u64 = 1 << 30;
/// DOS programs end a file with this.
const END_OF_FILE: char = '\x1A';

/// Returns the text with `\n` line ends. Lines that are no part of the table are left empty, so
/// that the others keep their numbers. A `sep=` line sets the delimiter, unless a flag did.
pub fn read(file: File, settings: &mut Settings) -> Result<String, String> {
    let too_large = || Err("it is over the limit of 1 GiB for CSV; use a .npy file".to_string());
    if file.metadata().is_ok_and(|data| data.len() > LARGEST_FILE) {
        return too_large();
    }
    let mut bytes = Vec::new();
    let length = file.take(LARGEST_FILE + 1).read_to_end(&mut bytes);
    if length.map_err(|error| error.to_string())? as u64 > LARGEST_FILE {
        return too_large();
    }
    let decoded = decode(&bytes)?;

    let mut text = String::with_capacity(decoded.len() + 1);
    let lines = decoded.trim_end_matches(END_OF_FILE).lines();
    for (index, line) in lines.flat_map(|line| line.split('\r')).enumerate() {
        if let Some(name) = line.trim_matches('"').strip_prefix("sep=") {
            settings.delimiter = settings.delimiter.or(name.parse().ok());
        } else if index >= settings.header_rows.unwrap_or(0) && !is_remark(line) {
            text.push_str(line);
        }
        text.push('\n');
    }
    Ok(text)
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, &'static str> {
    if bytes.starts_with(b"\x93NUMPY") {
        return Err("it is a .npy file; rename it");
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err("it is a workbook or a zip archive; export the sheet as CSV");
    }
    // It follows a byte-order mark. Digits are the same in every legacy code page, and their other bytes become U+FFFD.
    let (text, ..) = UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err("it is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8");
    }
    Ok(text)
}

/// A comment or a Markdown fence. `#N/A` and its like are cells that failed, not comments.
fn is_remark(line: &str) -> bool {
    let line = line.trim_start();
    let first_cell = || line.split([',', ';', '\t', '|', ' ']).next().unwrap_or(line);
    line.starts_with("```") || (line.starts_with('#') && !number::is_missing(first_cell()))
}
