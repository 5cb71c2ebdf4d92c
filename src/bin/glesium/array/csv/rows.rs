//! From lines to rows of cells.

use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};

use super::options::{Decimal, Delimiter, Settings};

/// How many lines the delimiter is judged from.
const SAMPLE_LINES: usize = 50;

pub struct Table {
    text: String,
    pub delimiter: Delimiter,
}

impl Table {
    pub fn new(mut text: String, settings: &Settings) -> Self {
        let delimiter = settings.delimiter.unwrap_or_else(|| find_delimiter(&text, settings.decimal));
        if delimiter == Delimiter::Space {
            let squeeze = |line: &str| line.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
            text = text.lines().map(|line| squeeze(line) + "\n").collect();
        }
        Self { text, delimiter }
    }

    pub fn line(&self, number: usize) -> Option<&str> {
        self.text.lines().nth(number.checked_sub(1)?)
    }

    /// The rows that hold anything.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        ReaderBuilder::new()
            .delimiter(self.delimiter.byte())
            .has_headers(false)
            .flexible(true)
            .from_reader(self.text.as_bytes())
            .into_records()
            .map(|record| {
                let cells = record.expect("the text is UTF-8, in memory, and rows may differ");
                let start = cells.position().expect("the reader sets it");
                // The reader's position lies before any empty lines that it skipped.
                let rest = &self.text.as_bytes()[start.byte() as usize..];
                let skipped = rest.iter().take_while(|&&byte| byte == b'\n').count();
                let line = start.line() as usize + skipped;
                Row { line, cells }
            })
            .filter(|row| !row.filled(0).is_empty())
    }
}

/// Goes by the lines of numbers, since a title may hold any punctuation.
fn find_delimiter(text: &str, decimal: Option<Decimal>) -> Delimiter {
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let numeric = lines().filter(|line| looks_numeric(line));
    let mut sample: Vec<&str> = numeric.take(SAMPLE_LINES).collect();
    if sample.is_empty() {
        sample.extend(lines().next_back());
    }
    let has_quotes = sample.iter().any(|line| line.contains('"'));
    let unquoted: Vec<String> =
        sample.iter().map(|line| line.trim().split('"').step_by(2).collect::<Vec<_>>().join("_")).collect();
    let has = |part: &str| unquoted.iter().any(|line| line.contains(part));

    // A comma or a space can lie within a number, so the other marks come first.
    if has(";") {
        Delimiter::Semicolon
    } else if has("|") {
        Delimiter::Pipe
    } else if has("\t") && !has(",\t") && !has("\t,") {
        Delimiter::Tab
    } else if has(",") && (decimal != Some(Decimal::Comma) || has_quotes) {
        Delimiter::Comma
    } else if has(" ") {
        Delimiter::Space
    } else {
        Delimiter::None
    }
}

pub fn looks_numeric(line: &str) -> bool {
    line.contains(|c: char| c.is_ascii_digit())
        && !line.contains(|c: char| c.is_alphabetic() && !matches!(c, 'e' | 'E'))
}

#[derive(Clone)]
pub struct Row {
    pub line: usize,
    cells: StringRecord,
}

impl Row {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell without the spaces, seen or unseen, around it. Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}');
        let cell = self.cells.get(column).unwrap_or("").trim_matches(is_blank);
        // The reader takes a quote after a space for text.
        let unquoted = cell.strip_prefix('"').and_then(|c| c.strip_suffix('"'));
        unquoted.unwrap_or(cell)
    }

    pub fn cells(&self, columns: Range<usize>) -> impl Iterator<Item = &str> {
        columns.map(|column| self.cell(column))
    }

    /// From the first filled cell to the last, leaving out the first `labels` columns.
    pub fn filled(&self, labels: usize) -> Range<usize> {
        let mut filled = (labels..self.len()).filter(|&column| !self.cell(column).is_empty());
        match filled.next() {
            Some(first) => first..filled.next_back().unwrap_or(first) + 1,
            None => labels..labels,
        }
    }

    /// Whether the cells are 0, 1, 2 and so on: the names that pandas gives unnamed columns.
    pub fn counts_up(&self, columns: Range<usize>) -> bool {
        let mut cells = self.cells(columns).enumerate();
        cells.all(|(index, cell)| cell == index.to_string())
    }

    pub fn place(&self, column: usize) -> String {
        format!("line {}, column {}", self.line, column + 1)
    }
}

/// A cell's text for a message: short, and with control characters escaped.
pub fn quote(cell: &str) -> String {
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &cell[..end]),
        None => format!("{cell:?}"),
    }
}
