//! Where the numbers lie, below any titles and headers and right of any row labels.

use std::ops::Range;

use super::number::{self, is_number};
use super::options::{Delimiter, Settings};
use super::rows::{self, Row, Table};

/// More rows than this without one of numbers is a table of something else.
const MOST_HEADINGS: usize = 1000;

pub struct Layout {
    pub first_line: usize,
    /// How many cells the first row of numbers has, empty ones included.
    pub first_length: usize,
    pub labels: usize,
    pub columns: Range<usize>,
    /// The row on the line just above the numbers.
    pub header: Option<Row>,
}

impl Layout {
    pub fn find(table: &Table, settings: &Settings, note: &dyn Fn(String)) -> Result<Self, String> {
        let delimiter = table.delimiter;
        let mut labels = settings.label_columns.unwrap_or(0);
        let mut above: Vec<Row> = Vec::new();
        let mut rows = table.rows().take(MOST_HEADINGS).peekable();
        while let Some(row) = rows.next() {
            let finds_labels = settings.label_columns.is_none() && settings.header_rows.is_none();
            let is_labelled = |next: &Row| finds_labels && heads_labels(&row, next, delimiter);
            if let Some(first) = rows.next_if(is_labelled) {
                note(format!(
                    "line {} has no name for column 1, so that column is taken for row labels; \
                     pass --label-columns 0 to keep it",
                    row.line
                ));
                labels = 1;
                return Self::below(above, &first, labels, delimiter, note);
            }
            let is_first = settings.header_rows.is_some() && !row.filled(labels).is_empty();
            if is_first || holds_numbers(&row, labels, delimiter) {
                let layout = Self::below(above, &row, labels, delimiter, note)?;
                layout.check_names(settings, note)?;
                return Ok(layout);
            }
            above.push(row);
        }
        Err(explain_no_numbers(&above, labels, delimiter))
    }

    pub fn rows(&self, table: &Table) -> impl Iterator<Item = Row> {
        table.rows().skip_while(|row| row.line < self.first_line)
    }

    fn below(
        mut headings: Vec<Row>,
        first: &Row,
        labels: usize,
        delimiter: Delimiter,
        note: &dyn Fn(String),
    ) -> Result<Self, String> {
        let columns = first.filled(labels);
        for (index, heading) in headings.iter().enumerate() {
            check_heading(heading, labels, columns.len(), delimiter, note)?;
            // In one column, only its place or its digits tell a value in words from the column's name.
            let cell = heading.cell(heading.filled(labels).start);
            let has_number = cell.split_whitespace().any(|word| is_number(word, delimiter));
            if columns.len() == 1 && heading.filled(labels).len() == 1 && (index > 0 || has_number) {
                note(format!(
                    "line {} is skipped as a title; if {} is a value, write it as a number",
                    heading.line,
                    rows::quote(cell)
                ));
            }
        }
        Ok(Self {
            first_line: first.line,
            first_length: first.len(),
            labels,
            columns,
            header: headings.pop().filter(|row| row.line + 1 == first.line),
        })
    }

    /// Compares the header's names with the columns of numbers.
    fn check_names(&self, settings: &Settings, note: &dyn Fn(String)) -> Result<(), String> {
        let Some(header) = &self.header else {
            return Ok(());
        };
        let names = header.filled(self.labels);
        if names.len() > 1 && names.end > self.columns.end && self.first_length > self.columns.end {
            return Err(format!(
                "line {}, column {}: the cell is empty, though line {} names its column",
                self.first_line,
                self.columns.end + 1,
                header.line
            ));
        }
        if names == (1..self.columns.end) && self.columns.start == 0 && settings.label_columns.is_none() {
            return Err(format!(
                "line {} has no name for column 1; pass --label-columns 1 if it holds row labels, \
                 or --label-columns 0 if it holds values",
                header.line
            ));
        }
        if names.len() > 1 && names.len() != self.columns.len() {
            note(format!(
                "line {} is skipped as a title: it has {} cells, and the rows below have {}",
                header.line,
                names.len(),
                self.columns.len()
            ));
        }
        Ok(())
    }
}

fn holds_numbers(row: &Row, labels: usize, delimiter: Delimiter) -> bool {
    let filled = row.filled(labels);
    let mut cells = row.cells(filled.clone());
    !filled.is_empty() && cells.all(|cell| cell.is_empty() || is_number(cell, delimiter))
}

/// Whether `row` is the header that pandas and R write over row labels: one with an empty corner.
fn heads_labels(row: &Row, next: &Row, delimiter: Delimiter) -> bool {
    let names = row.filled(0);
    if names.start != 1 || next.filled(0) != (0..names.end) || !holds_numbers(next, 1, delimiter) {
        return false;
    }
    let is_name = |cell: &str| !cell.is_empty() && !number::resembles_value(cell, delimiter);
    let label = next.cell(0);
    (row.counts_up(names.clone()) || row.cells(names).all(is_name)) && (matches!(label, "0" | "1") || is_name(label))
}

/// Makes sure that a row about to be skipped is not a damaged row of numbers.
fn check_heading(
    row: &Row,
    labels: usize,
    width: usize,
    delimiter: Delimiter,
    note: &dyn Fn(String),
) -> Result<(), String> {
    let filled = row.filled(labels);
    let swallows_rows = |cell: &str| cell.lines().skip(1).any(rows::looks_numeric);
    if row.cells(0..row.len()).any(swallows_rows) {
        return Err(format!("line {}: a quote opens here and is not closed", row.line));
    }
    let is_value = |cell: &&str| number::resembles_value(cell, delimiter);
    let values = row.cells(filled.clone()).filter(is_value).count();
    let has_words =
        |cell: &str| cell.contains(|c: char| c.is_alphabetic() || c == number::UNDECODED) && !number::is_missing(cell);
    let is_title = filled.len() != width && has_words(row.cell(filled.start)) && values < 2;
    match values {
        0 => Ok(()),
        _ if is_title => {
            if row.cells(filled).any(|cell| is_number(cell, delimiter)) {
                note(format!("line {} is skipped as a title, though it holds a number", row.line));
            }
            Ok(())
        }
        _ => Err(format!(
            "{}. If this line is a header, pass --header-rows N to skip the first N lines",
            explain_row(row, labels, delimiter)
        )),
    }
}

/// Names the first cell that keeps a row from being one of numbers.
fn explain_row(row: &Row, labels: usize, delimiter: Delimiter) -> String {
    let filled = row.filled(labels);
    let is_text = |&column: &usize| !row.cell(column).is_empty() && !is_number(row.cell(column), delimiter);
    let column = filled.clone().find(is_text).unwrap_or(filled.start);
    format!("{}: {}", row.place(column), number::explain(row.cell(column)))
}

fn explain_no_numbers(rows: &[Row], labels: usize, delimiter: Delimiter) -> String {
    let has_value = |row: &&Row| {
        let mut cells = row.cells(row.filled(labels));
        cells.any(|cell| number::resembles_value(cell, delimiter))
    };
    let Some(row) = rows.iter().find(has_value) else {
        return "it holds no numbers".into();
    };
    let cause = explain_row(row, labels, delimiter);
    if holds_numbers(row, labels + 1, delimiter) {
        let labels = labels + 1;
        format!("{cause}. If this column holds row labels, pass --label-columns {labels}")
    } else {
        cause
    }
}
