//! The tables of a `.tflite` file. Nothing large is copied, so a file that repeats itself costs little.

use super::codes::{BOOL, CUSTOM, INT32, INT64, custom_name, operator_name};
use super::schema::{buffer, metadata, model, operator, operator_code, quantization, subgraph, tensor};
use super::table::{Table, Tables, damaged};
use crate::{Error, ErrorKind, MAX_AXES, Result};

pub(super) const MAX_FILE_BYTES: usize = 1 << 30;
const MAX_TENSORS: usize = 1 << 16;
pub(super) const MAX_OPERATORS: usize = 1 << 14;
/// Of one operator, and of the model.
const MAX_ARGUMENTS: usize = 256;
/// Of all operators together.
const MAX_EDGES: usize = 1 << 18;
/// Longer names are cut.
pub(super) const MAX_NAME_BYTES: usize = 256;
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
pub(super) fn name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_NAME_BYTES)]).replace(char::is_control, "\u{FFFD}")
}

/// A file, as seen from one of its subgraphs. The first is the model; others are branches, or give variables their first values.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    root: Table<'a>,
    subgraph: Table<'a>,
    /// The subgraph's index.
    pub number: usize,
    pub codes: Tables<'a>,
    pub tensors: Tables<'a>,
}

pub(super) struct Operator<'a> {
    pub name: String,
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
        let version = root.scalar(model::VERSION, 0u32)?;
        if version != SCHEMA_VERSION {
            let message = format!("the model's schema is version {version}, not {SCHEMA_VERSION}; convert it again");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Self::at(root, 0)
    }

    fn at(root: Table<'a>, number: usize) -> Result<Self> {
        let (codes, subgraph) =
            (root.tables(model::OPERATOR_CODES)?, root.tables(model::SUBGRAPHS)?.get(number, "subgraph")?);
        let tensors = subgraph.tables(subgraph::TENSORS)?;
        check_limit(tensors.len, MAX_TENSORS, "tensors")?;
        check_limit(codes.len.max(subgraph.tables(subgraph::OPERATORS)?.len), MAX_OPERATORS, "operators")?;
        Ok(Self { root, subgraph, number, codes, tensors })
    }

    pub fn subgraph(&self, number: usize) -> Result<Self> {
        Self::at(self.root, number)
    }

    /// The tensors that are the subgraph's inputs, and its outputs.
    pub fn ends(&self) -> Result<[Vec<usize>; 2]> {
        let all = |field| {
            let indices: Option<Vec<usize>> = self.indices(self.subgraph, field)?.into_iter().collect();
            // Only the model itself must have both.
            let indices = indices.filter(|indices| self.number > 0 || !indices.is_empty());
            indices.ok_or_else(|| damaged("it lacks an input or an output"))
        };
        Ok([all(subgraph::INPUTS)?, all(subgraph::OUTPUTS)?])
    }

    pub fn operators(&self) -> Result<Vec<Operator<'a>>> {
        let mut edges = 0;
        let operator = |table: Result<Table<'a>>| {
            let table = table?;
            let (inputs, outputs) = (self.indices(table, operator::INPUTS)?, self.indices(table, operator::OUTPUTS)?);
            edges += inputs.len() + outputs.len();
            check_limit(edges, MAX_EDGES, "or more inputs and outputs of operators")?;
            let code_index = table.scalar(operator::OPCODE_INDEX, 0u32)? as usize;
            Ok(Operator { name: self.operator_name(code_index)?, inputs, outputs, table })
        };
        self.subgraph.tables(subgraph::OPERATORS)?.iter("operator").map(operator).collect()
    }

    /// The name of the operator with this index among the codes.
    pub fn operator_name(&self, index: usize) -> Result<String> {
        let table = self.codes.get(index, "operator code")?;
        // Old files have only the byte, and new ones hold it at 127 for the larger codes.
        let byte = table.scalar(operator_code::DEPRECATED_BUILTIN_CODE, 0i8)?;
        Ok(match table.scalar(operator_code::BUILTIN_CODE, 0i32)?.max(byte.into()) {
            CUSTOM => custom_name(&name(table.vector(operator_code::CUSTOM_CODE, 1)?)),
            code => operator_name(code),
        })
    }

    pub fn tensor(&self, index: usize) -> Result<FileTensor<'a>> {
        let table = self.tensors.get(index, "tensor")?;
        let data = self.buffer(table.scalar(tensor::BUFFER, 0u32)? as usize)?;
        Ok(FileTensor { element: table.scalar(tensor::TYPE, 0)?, data, table })
    }

    /// The bytes of the metadata of this name, if there are any.
    pub fn metadata(&self, name: &str) -> Result<Option<&'a [u8]>> {
        for entry in self.root.tables(model::METADATA)?.iter("metadata") {
            let entry = entry?;
            if entry.vector(metadata::NAME, 1)? == name.as_bytes() {
                return self.buffer(entry.scalar(metadata::BUFFER, 0u32)? as usize).map(Some);
            }
        }
        Ok(None)
    }

    fn buffer(&self, index: usize) -> Result<&'a [u8]> {
        let buffers = self.root.tables(model::BUFFERS)?;
        let table = if index == 0 && buffers.len == 0 { Table::default() } else { buffers.get(index, "buffer")? };
        let place = |field| table.scalar(field, 0u64).map(|number| usize::try_from(number).unwrap_or(usize::MAX));
        // A large model keeps its data after the tables. An offset of 1 stands for none.
        match place(buffer::OFFSET)? {
            0 | 1 => table.vector(buffer::DATA, 1),
            offset => self.root.bytes(offset, place(buffer::SIZE)?),
        }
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
        self.table.vector(operator::CUSTOM_OPTIONS, 1)
    }

    pub fn input(&self, position: usize) -> Result<usize> {
        let index = self.inputs.get(position).copied().flatten();
        index.ok_or_else(|| damaged(format_args!("the operator lacks input {position}")))
    }

    pub fn options(&self, kind: Option<u8>) -> Result<Table<'a>> {
        match (kind, self.table.scalar(operator::OPTIONS_TYPE, 0u8)?) {
            (None, _) | (_, 0) => Ok(Table::default()),
            (Some(kind), found) if kind == found => self.table.table(operator::OPTIONS),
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
        self.table.has(tensor::SPARSITY)?.then(|| self.table.table(tensor::SPARSITY)).transpose()
    }

    pub fn with_data<'b>(&self, data: &'b [u8]) -> FileTensor<'b>
    where
        'a: 'b,
    {
        FileTensor { data, element: self.element, table: self.table }
    }

    pub fn name(&self) -> Result<String> {
        self.table.vector(tensor::NAME, 1).map(name)
    }

    /// The axes whose length the model's user may choose.
    pub fn open_axes(&self) -> Result<Vec<usize>> {
        let sides = self.table.numbers::<i32>(tensor::SHAPE_SIGNATURE)?.take(self.shape()?.len());
        Ok(sides.enumerate().filter_map(|(axis, side)| (side == -1).then_some(axis)).collect())
    }

    pub fn shape(&self) -> Result<Vec<usize>> {
        let sides = self.table.numbers::<i32>(tensor::SHAPE)?;
        check_limit(sides.len(), MAX_AXES, "axes in a tensor")?;
        sides.map(|side| usize::try_from(side).map_err(|_| damaged("a shape has a negative length"))).collect()
    }

    /// Why its values cannot be read, whatever their type.
    pub fn obstacle(&self) -> Result<Option<&'static str>> {
        let obstacles = [
            (self.table.scalar(tensor::EXTERNAL_BUFFER, 0u32)? != 0, "weights in another file"),
            (
                self.table.table(tensor::QUANTIZATION)?.flag(quantization::DETAILS_TYPE)?,
                "custom or blockwise quantization",
            ),
        ];
        Ok(obstacles.into_iter().find_map(|(present, what)| present.then_some(what)))
    }

    /// Fails if there are more than `most`.
    pub fn scales(&self, most: usize) -> Result<Scales> {
        let table = self.table.table(tensor::QUANTIZATION)?;
        let (scales, zero_points) = (table.numbers(quantization::SCALE)?, table.numbers(quantization::ZERO_POINT)?);
        if scales.len() > most || (zero_points.len() > 1 && zero_points.len() != scales.len()) {
            return Err(damaged(format_args!("tensor {:?} has too many scales or zero points", self.name()?)));
        }
        Ok(Scales {
            scales: scales.collect(),
            zero_points: zero_points.collect(),
            axis: table.scalar(quantization::QUANTIZED_DIMENSION, 0u32)? as usize,
        })
    }
}
