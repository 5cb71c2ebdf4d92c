//! CSV as people save it.
//!
//! `text` decodes the file, `rows` splits it, `layout` finds the numbers among titles and labels,
//! `number` reads each, and `doubts` stops where the file could as well mean something else.

mod doubts;
mod layout;
mod number;
mod options;
mod rows;
mod text;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use glesium::MAX_ELEMENTS;

use super::{Array, Scalar};
use crate::console;
use layout::Layout;
use options::{Decimal, Options, Settings};
use rows::{Row, Table};

/// Writes a vector as one column, and puts a blank line between the matrices of a batch.
pub fn write<T: Scalar>(array: &Array<T>, out: &mut dyn Write) -> io::Result<()> {
    let (rows, columns) = match array.shape[..] {
        [.., rows, columns] => (rows, columns),
        _ => (array.values.len(), 1),
    };
    for (index, row) in array.values.chunks(columns.max(1)).enumerate() {
        if index > 0 && index % rows == 0 {
            writeln!(out)?;
        }
        for (column, value) in row.iter().enumerate() {
            let end = if column + 1 == columns { '\n' } else { ',' };
            write!(out, "{value:?}{end}")?;
        }
    }
    Ok(())
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Reader {
    #[command(flatten)]
    options: Options,
    #[arg(skip)]
    neighbours: doubts::Neighbours,
    /// Whether the last file had no number with a decimal mark or an exponent.
    #[arg(skip)]
    pub saw_only_integers: bool,
}

impl Reader {
    pub fn read<T: Scalar>(&mut self, file: File, path: &Path) -> Result<Array<T>, String> {
        let note = |message: String| console::note(format_args!("{}: {message}", path.display()));
        let mut settings = self.options.for_file(path);
        let text = text::read(file, &mut settings)?;
        let table = Table::new(text, &settings);
        let layout = Layout::find(&table, &settings, &note)?;
        let decimal = match settings.decimal {
            Some(decimal) => decimal,
            None => doubts::find_decimal_mark(&table, &layout)?,
        };
        log::info!(
            "{}: numbers start on line {}, split by {}, with a decimal {decimal}",
            path.display(),
            layout.first_line,
            table.delimiter
        );

        let array = read_values(&table, &layout, decimal, &settings)?;
        let marks = ['e', 'E', if decimal == Decimal::Comma { ',' } else { '.' }];
        let is_integer = |cell: &str| !cell.contains(marks);
        self.saw_only_integers = layout.rows(&table).all(|row| row.cells(layout.columns.clone()).all(is_integer));
        doubts::check_numbered_header(&table, &layout, &settings, &note)?;
        doubts::note_gaps(&table, &layout, &note);
        let may_be_split = doubts::check_split_numbers(&table, &layout, &settings)?;
        self.neighbours.meet(path, decimal, may_be_split);
        Ok(array)
    }
}

fn read_values<T: Scalar>(
    table: &Table,
    layout: &Layout,
    decimal: Decimal,
    settings: &Settings,
) -> Result<Array<T>, String> {
    let mut values = Vec::new();
    let width = layout.columns.len();
    for row in layout.rows(table) {
        check_width(&row, layout, settings)?;
        if values.len() + width > MAX_ELEMENTS || values.try_reserve(width).is_err() {
            return Err(format!(
                "line {}: too many values for this machine's memory or the limit of {MAX_ELEMENTS}",
                row.line
            ));
        }
        for column in layout.columns.clone() {
            let value = read_cell(row.cell(column), table, decimal);
            values.push(value.map_err(|cause| format!("{}: {cause}", row.place(column)))?);
        }
    }
    Ok(Array { shape: vec![values.len() / width, width], values })
}

fn check_width(row: &Row, layout: &Layout, settings: &Settings) -> Result<(), String> {
    let filled = row.filled(layout.labels);
    let fits = filled.start >= layout.columns.start && filled.end <= layout.columns.end;
    // An empty cell among the columns gets a message of its own.
    if fits && row.len() >= layout.columns.end {
        return Ok(());
    }
    let left_empty = |column: &usize| !layout.columns.contains(column) && *column < layout.first_length;
    if let Some(column) = filled.clone().find(left_empty) {
        return Err(format!(
            "line {}, column {}: the cell is empty, though line {} has a value there",
            layout.first_line,
            column + 1,
            row.line
        ));
    }
    let remedy = match (filled.len(), layout.columns.len()) {
        (1, 2) | (2, 1) if settings.decimal.is_none() => "; for one column with decimal commas, pass --decimal comma",
        (found, expected) if found > expected => "; to skip a header, pass --header-rows N",
        _ => "",
    };
    Err(format!(
        "line {} has {} value(s), but line {} has {}: every row must be as long as the first{remedy}",
        row.line,
        filled.len(),
        layout.first_line,
        layout.columns.len(),
    ))
}

fn read_cell<T: Scalar>(cell: &str, table: &Table, decimal: Decimal) -> Result<T, String> {
    let shown = || rows::quote(cell);
    match number::standardise(cell, decimal, table.delimiter) {
        Some(text) => T::from_text(&text).ok_or_else(|| format!("{} does not fit in {}", shown(), T::DESCRIPTION)),
        None if cell.is_empty() => Err("the cell is empty; write 0 or nan in it".into()),
        None if number::is_number(cell, table.delimiter) => Err(format!(
            "{} is not a number with a decimal {decimal}; use one mark throughout the file, \
             and see --decimal",
            shown()
        )),
        None => Err(number::explain(cell)),
    }
}
