//! The tables of a `.tflite` file. Nothing large is copied, so a file that repeats itself costs little.

use super::codes::{BOOL, CUSTOM, INT32, INT64, operator_name};
use super::table::{Table, Tables, damaged};
use crate::{Error, ErrorKind, MAX_AXES, Result};

pub(super) const MAX_FILE_BYTES: usize = 1 << 30;
const MAX_TENSORS: usize = 1 << 16;
const MAX_OPERATORS: usize = 1 << 14;
/// Of one operator, and of the model.
const MAX_ARGUMENTS: usize = 256;
/// Of all operators together.
const MAX_EDGES: usize = 1 << 18;
/// Longer names are cut.
const MAX_NAME_BYTES: usize = 256;
const SCHEMA_VERSION: u32 = 3;

pub(super) fn check_limit(count: usize, limit: usize, what: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    let message = format!("the model has {count} {what}, and the limit is {limit}; use a smaller one");
    Err(Error::new(ErrorKind::LimitExceeded, message))
}

/// Refuses what is no model from its first bytes.
pub(super) fn check_header(bytes: &[u8]) -> Result<()> {
    if bytes.get(4..8) == Some(b"TFL3") {
        return Ok(());
    }
    Err(Error::invalid("this is no TensorFlow Lite model, as it lacks the mark TFL3; give a .tflite file"))
}

/// Text that is safe to print.
fn name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_NAME_BYTES)]).replace(char::is_control, "\u{FFFD}")
}

/// The first subgraph, which is the one that runs.
pub(super) struct File<'a> {
    root: Table<'a>,
    subgraph: Table<'a>,
    pub codes: Tables<'a>,
    pub tensors: Tables<'a>,
    pub has_more_subgraphs: bool,
}

pub(super) struct Operator<'a> {
    /// An index into the file's codes.
    pub code_index: usize,
    /// `None` for one that is left out.
    pub inputs: Vec<Option<usize>>,
    pub outputs: Vec<Option<usize>>,
    table: Table<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct FileTensor<'a> {
    pub element: u8,
    /// Empty unless it is a constant.
    pub data: &'a [u8],
    table: Table<'a>,
}

impl<'a> File<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        check_header(bytes)?;
        check_limit(bytes.len(), MAX_FILE_BYTES, "bytes")?;
        let root = Table::root(bytes)?;
        let version = root.scalar(0, 0u32)?;
        if version != SCHEMA_VERSION {
            let message = format!("the model's schema is version {version}, not {SCHEMA_VERSION}; convert it again");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let (codes, subgraphs) = (root.tables(1)?, root.tables(2)?);
        let subgraph = subgraphs.get(0, "subgraph")?;
        let tensors = subgraph.tables(0)?;
        check_limit(tensors.len, MAX_TENSORS, "tensors")?;
        check_limit(codes.len.max(subgraph.tables(3)?.len), MAX_OPERATORS, "operators")?;
        Ok(Self { root, subgraph, codes, tensors, has_more_subgraphs: subgraphs.len > 1 })
    }

    /// The tensors that are the model's inputs, and its outputs.
    pub fn ends(&self) -> Result<[Vec<usize>; 2]> {
        let all = |field| {
            let indices: Option<Vec<usize>> = self.indices(self.subgraph, field)?.into_iter().collect();
            indices.filter(|indices| !indices.is_empty()).ok_or_else(|| damaged("it lacks an input or an output"))
        };
        Ok([all(1)?, all(2)?])
    }

    pub fn operators(&self) -> Result<Vec<Operator<'a>>> {
        let tables = self.subgraph.tables(3)?;
        let mut edges = 0;
        let operator = |index| {
            let table = tables.get(index, "operator")?;
            let (inputs, outputs) = (self.indices(table, 1)?, self.indices(table, 2)?);
            edges += inputs.len() + outputs.len();
            check_limit(edges, MAX_EDGES, "or more inputs and outputs of operators")?;
            Ok(Operator { code_index: table.scalar(0, 0u32)? as usize, inputs, outputs, table })
        };
        (0..tables.len).map(operator).collect()
    }

    /// The name of the operator with this index among the codes.
    pub fn operator_name(&self, index: usize) -> Result<String> {
        let table = self.codes.get(index, "operator code")?;
        // Old files have only the byte, and new ones hold it at 127 for the larger codes.
        let code = table.scalar(3, 0i32)?.max(table.scalar(0, 0i8)?.into());
        let custom = name(table.vector(1, 1)?);
        Ok(if code == CUSTOM { format!("custom operator {custom:?}") } else { operator_name(code) })
    }

    pub fn tensor(&self, index: usize) -> Result<FileTensor<'a>> {
        let table = self.tensors.get(index, "tensor")?;
        let (buffers, buffer) = (self.root.tables(4)?, table.scalar(2, 0u32)? as usize);
        let buffer = if buffer == 0 && buffers.len == 0 { Table::default() } else { buffers.get(buffer, "buffer")? };
        let place = |field| buffer.scalar(field, 0u64).map(|number| usize::try_from(number).unwrap_or(usize::MAX));
        // A large model keeps its data after the tables. An offset of 1 stands for none.
        let data = if place(1)? > 1 { self.root.bytes(place(1)?, place(2)?)? } else { buffer.vector(0, 1)? };
        Ok(FileTensor { element: table.scalar(1, 0)?, data, table })
    }

    fn indices(&self, table: Table<'a>, field: u16) -> Result<Vec<Option<usize>>> {
        let indices = table.numbers::<i32>(field)?;
        check_limit(indices.len(), MAX_ARGUMENTS, "inputs or outputs in one list")?;
        let checked = |index| match usize::try_from(index) {
            Ok(index) if index < self.tensors.len => Ok(Some(index)),
            _ if index == -1 => Ok(None),
            _ => Err(damaged(format_args!("it refers to tensor {index} and has only {}", self.tensors.len))),
        };
        indices.map(checked).collect()
    }
}

impl<'a> Operator<'a> {
    pub fn custom_options(&self) -> Result<&'a [u8]> {
        self.table.vector(5, 1)
    }

    pub fn options(&self, kind: Option<u8>) -> Result<Table<'a>> {
        match (kind, self.table.scalar(3, 0u8)?) {
            (None, _) | (_, 0) => Ok(Table::default()),
            (Some(kind), found) if kind == found => self.table.table(4),
            _ => Err(damaged("the options are those of another operator")),
        }
    }
}

/// The scales and zero points of a tensor: none, one, or one for each index along `axis`.
pub(super) struct Scales {
    pub scales: Vec<f32>,
    pub zero_points: Vec<i64>,
    pub axis: usize,
}

impl<'a> FileTensor<'a> {
    /// Whether it holds integers or bools.
    pub fn is_whole(&self) -> bool {
        matches!(self.element, INT32 | INT64 | BOOL)
    }

    /// How its zeros are left out, if they are.
    pub fn sparsity(&self) -> Result<Option<Table<'a>>> {
        self.table.has(6)?.then(|| self.table.table(6)).transpose()
    }

    pub fn with_data<'b>(&self, data: &'b [u8]) -> FileTensor<'b>
    where
        'a: 'b,
    {
        FileTensor { data, element: self.element, table: self.table }
    }

    pub fn name(&self) -> Result<String> {
        self.table.vector(3, 1).map(name)
    }

    pub fn shape(&self) -> Result<Vec<usize>> {
        let sides = self.table.numbers::<i32>(0)?;
        check_limit(sides.len(), MAX_AXES, "axes in a tensor")?;
        sides.map(|side| usize::try_from(side).map_err(|_| damaged("a shape has a negative length"))).collect()
    }

    /// Why its values cannot be read, whatever their type.
    pub fn obstacle(&self) -> Result<Option<&'static str>> {
        let obstacles = [
            (self.table.scalar(10, 0u32)? != 0, "weights in another file"),
            (self.table.table(4)?.scalar(4, 0u8)? != 0, "custom or blockwise quantization"),
        ];
        Ok(obstacles.into_iter().find_map(|(present, what)| present.then_some(what)))
    }

    /// Fails if there are more than `most`.
    pub fn scales(&self, most: usize) -> Result<Scales> {
        let table = self.table.table(4)?;
        let (scales, zero_points) = (table.numbers(2)?, table.numbers(3)?);
        if scales.len() > most || (zero_points.len() > 1 && zero_points.len() != scales.len()) {
            return Err(damaged(format_args!("tensor {:?} has too many scales or zero points", self.name()?)));
        }
        Ok(Scales {
            scales: scales.collect(),
            zero_points: zero_points.collect(),
            axis: table.scalar(6, 0u32)? as usize,
        })
    }
}
