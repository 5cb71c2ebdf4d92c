//! Numbers as they are written in cells.

use std::borrow::Cow;

use super::options::{Decimal, Delimiter};
use super::rows::quote;

const MINUS_SIGNS: [char; 2] = ['\u{2212}', '\u{2013}'];
/// What a byte that is not UTF-8 becomes.
pub const UNDECODED: char = char::REPLACEMENT_CHARACTER;
/// Marks that group thousands under either decimal mark. The first is how those of Windows-1252 arrive.
const NEUTRAL_GROUPING: [char; 7] = [UNDECODED, ' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '\u{2019}'];

/// Rewrites a cell in Rust's syntax, if it is a number with this decimal mark.
pub fn standardise(cell: &str, decimal: Decimal, delimiter: Delimiter) -> Option<Cow<'_, str>> {
    let (mark, grouping) = match decimal {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    if !cell.contains(grouping) && cell.parse::<f64>().is_ok() {
        return Some(cell.into());
    }
    if let Some(digit) = truth_value(cell) {
        return Some(digit.into());
    }

    let cell = cell.replace(MINUS_SIGNS, "-");
    let (sign, unsigned) = cell.split_at(usize::from(cell.starts_with(['-', '+'])));
    let (whole, rest) = unsigned.split_at(unsigned.find(mark).unwrap_or(unsigned.len()));
    // Between commas, "1 234" is more likely half of "1 234,5", or two values.
    let allows_neutral = delimiter != Delimiter::Comma || !rest.is_empty();
    let is_grouping = |c| c == grouping || (allows_neutral && NEUTRAL_GROUPING.contains(&c));
    let whole = match whole.chars().find(|&c| is_grouping(c)) {
        Some(separator) => ungroup(whole, separator)?,
        None => whole.to_string(),
    };
    let text = format!("{sign}{whole}{}", rest.replacen(mark, ".", 1));
    text.parse::<f64>().is_ok().then_some(text.into())
}

fn truth_value(cell: &str) -> Option<&'static str> {
    let (_, digit) = [("false", "0"), ("true", "1")].into_iter().find(|(word, _)| cell.eq_ignore_ascii_case(word))?;
    Some(digit)
}

/// Joins `1,234,567`, and nothing whose groups are not thousands.
fn ungroup(whole: &str, separator: char) -> Option<String> {
    let mut groups = whole.split(separator);
    let first = groups.next()?;
    let is_grouped = is_digits(first)
        && first.len() <= 3
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && is_digits(group));
    is_grouped.then(|| whole.replace(separator, ""))
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a cell is a number with either decimal mark.
pub fn is_number(cell: &str, delimiter: Delimiter) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| standardise(cell, decimal, delimiter).is_some())
}

/// Whether a cell is what programs write where a value is missing or failed.
pub fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 7] = ["NA", "N/A", "#N/A", "#NV", "NULL", "NONE", "?"];
    let is_error = |name: &str| name.ends_with(['!', '?']) && !name.contains(char::is_lowercase);
    WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
        || cell.strip_prefix('#').is_some_and(is_error)
        || (cell.len() > 3 && cell.bytes().all(|byte| byte == b'#'))
}

/// Whether a cell is more like a value, sound or damaged, than like the name of a column.
pub fn resembles_value(cell: &str, delimiter: Delimiter) -> bool {
    let first_sign = cell.chars().find(|c| c.is_alphanumeric());
    let is_fraction = |word: &str| word.contains(['.', ',']) && is_number(word, delimiter);
    is_number(cell, delimiter)
        || is_missing(cell)
        || first_sign.is_some_and(char::is_numeric)
        || cell.split_whitespace().any(is_fraction)
}

/// Says why a cell is no number, and what to do about it.
pub fn explain(cell: &str) -> String {
    let holds_several = cell.contains([' ', ',', ';', '\t', '|']) && !cell.contains(char::is_alphabetic);
    let remedy = if is_missing(cell) {
        "write 0 or nan for a missing value"
    } else if cell.contains(UNDECODED) {
        "it holds a byte that is not UTF-8, so save the file as UTF-8, with plain numbers"
    } else if cell.starts_with('(') || cell.ends_with('-') {
        "write a negative number with a minus sign in front"
    } else if holds_several {
        "if the values were split in the wrong places, pass --delimiter and --decimal"
    } else {
        "write plain numbers, such as -1.5 or 2e-3, with no units"
    };
    format!("{} is not a number; {remedy}", quote(cell))
}
