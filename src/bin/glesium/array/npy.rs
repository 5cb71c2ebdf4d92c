//! NumPy's `.npy` files.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use glesium::{ElementType, MAX_ELEMENTS};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriterBuilder};

use super::scalar::Number;
use super::{Array, Scalar, Shape, count_elements, long_double, reserve};
use crate::console;

/// NumPy's own limit.
const LONGEST_HEADER: usize = 10_000;
const NOT_REAL: &str = "only arrays of bool, integers and floats can be read";

pub fn write<T: npyz::AutoSerialize>(
    shape: &[usize],
    values: impl Iterator<Item = T>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let shape: Vec<u64> = shape.iter().map(|&length| length as u64).collect();
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}

/// The narrowest type that holds every value of the file's own type; for wider integers, `I32`.
pub fn element_type(file: File) -> Result<ElementType, String> {
    let item = Item::of(read_header(&mut BufReader::new(file))?.dtype())?.if_real()?;
    Ok(match (item.name.type_char(), item.size) {
        (TypeChar::Float, _) => ElementType::F32,
        (TypeChar::Bool | TypeChar::Uint, 1) => ElementType::U8,
        (TypeChar::Uint, _) => ElementType::U32,
        _ => ElementType::I32,
    })
}

/// Whether the file holds complex numbers.
pub fn is_complex(file: File) -> Result<bool, String> {
    Ok(Item::of(read_header(&mut BufReader::new(file))?.dtype())?.parts == 2)
}

/// With `takes_complex`, complex numbers get a last axis for their two parts.
pub fn read<T: Scalar>(file: File, path: &Path, takes_complex: bool) -> Result<Array<T>, String> {
    let metadata = file.metadata().map_err(|error| error.to_string())?;
    if !metadata.is_file() {
        return Err("it is not a regular file".into());
    }
    let mut reader = BufReader::new(file);
    let header = read_header(&mut reader)?;
    let item = Item::of(header.dtype()).and_then(|item| if takes_complex { Ok(item) } else { item.if_real() })?;
    let to_usize = |&length| usize::try_from(length).unwrap_or(usize::MAX);
    let shape: Vec<usize> = header.shape().iter().map(to_usize).collect();
    let with_parts = Vec::from_iter(shape.iter().copied().chain((item.parts == 2).then_some(2)));
    let count = count_elements(&with_parts)?;

    let start = reader.stream_position().map_err(|e| e.to_string())?;
    let held = metadata.len().saturating_sub(start);
    let needed = count as u64 * item.size as u64;
    if held < needed {
        return Err(format!(
            "it is cut short: its header says {} of {}, which takes {needed} bytes, but {held} follow",
            Shape(&shape),
            item.name
        ));
    }
    if held > needed {
        let (path, extra) = (path.display(), held - needed);
        console::note(format_args!("{path}: ignoring {extra} bytes after its array"));
    }

    let mut values = read_values(&mut reader, &item, count)?;
    if header.order() == Order::Fortran {
        values = to_row_major(&shape, item.parts, &values)?;
    }
    Ok(Array { shape: with_parts, values })
}

fn read_header(reader: &mut impl Read) -> Result<NpyHeader, String> {
    let mut bytes = Vec::new();
    let mut read_more = |bytes: &mut Vec<u8>, count: usize| {
        let got = reader.by_ref().take(count as u64).read_to_end(bytes);
        match got.map_err(|error| error.to_string())? {
            got if got == count => Ok(()),
            _ => Err("it ends before its .npy header does".to_string()),
        }
    };

    let started = read_more(&mut bytes, 10);
    if bytes.starts_with(b"PK") {
        return Err("it is a zip archive, as .npz files are; save one array with numpy.save".into());
    }
    if !bytes.starts_with(b"\x93NUMPY") {
        return Err("it does not start as a .npy file does; is it text, or empty?".into());
    }
    started?;
    if bytes[6] > 1 {
        read_more(&mut bytes, 2)?;
    }
    let text_start = bytes.len();
    let length = little_endian(&bytes[8..]) as usize;
    if length > LONGEST_HEADER {
        return Err(format!("its header claims {length} bytes, and the limit is {LONGEST_HEADER}"));
    }
    read_more(&mut bytes, length)?;

    screen_header(&String::from_utf8_lossy(&bytes[text_start..]))?;
    NpyHeader::from_reader(&bytes[..]).map_err(|error| {
        let error = error.to_string();
        let first_line = error.lines().next().unwrap_or_default();
        format!("its header is not valid: {first_line}")
    })
}

/// The header's parser recurses on brackets and multiplies the lengths unchecked.
fn screen_header(text: &str) -> Result<(), String> {
    if text.contains('[') {
        return Err(format!("it holds records or times; {NOT_REAL}"));
    }
    if text.matches(['(', '{']).count() > 2 {
        return Err("its header is not valid: it has nested brackets".into());
    }
    let extent = text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
        .map(|word| word.parse::<f64>().map(|length| length.max(1.0)))
        .product::<Result<f64, _>>()
        .map_err(|_| "its header is not valid: a length is not a decimal number")?;
    if extent > 2f64.powi(53) {
        return Err(format!("its shape is over the limit of {MAX_ELEMENTS} elements"));
    }
    Ok(())
}

fn little_endian(bytes: &[u8]) -> u128 {
    let mut wide = [0; 16];
    wide[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(wide)
}

/// The type of one element in the file.
struct Item {
    name: TypeStr,
    /// Of each part.
    size: usize,
    /// 2 for a complex number, and otherwise 1.
    parts: usize,
}

impl Item {
    fn of(dtype: DType) -> Result<Self, String> {
        use TypeChar::{Bool, Complex, Float, Int, Uint};
        match dtype {
            DType::Plain(name) if matches!(name.type_char(), Bool | Int | Uint | Float | Complex) => {
                let parts = if name.type_char() == Complex { 2 } else { 1 };
                Ok(Self { size: name.size_field() as usize / parts, name, parts })
            }
            other => Err(format!("its dtype is {}; {NOT_REAL}", other.descr())),
        }
    }

    fn if_real(self) -> Result<Self, String> {
        if self.parts == 1 { Ok(self) } else { Err(format!("it holds complex numbers ({}); {NOT_REAL}", self.name)) }
    }

    fn read_bits(&self, reader: &mut impl Read) -> Result<u128, String> {
        let bytes = &mut [0; 16][..self.size];
        reader.read_exact(bytes).map_err(|e| e.to_string())?;
        if self.name.endianness() == Endianness::Big {
            bytes.reverse();
        }
        Ok(little_endian(bytes))
    }

    /// Decodes any type of up to eight bytes.
    fn decode(&self, bits: u128) -> Number {
        let unused = 128 - 8 * self.size;
        match (self.name.type_char(), self.size) {
            (TypeChar::Float, 2) => Number::Single(half::f16::from_bits(bits as u16).into()),
            (TypeChar::Float | TypeChar::Complex, 4) => Number::Single(f32::from_bits(bits as u32)),
            (TypeChar::Float | TypeChar::Complex, _) => Number::Double(f64::from_bits(bits as u64)),
            (TypeChar::Int, _) => Number::Integer(((bits << unused) as i128) >> unused),
            (TypeChar::Bool, _) => Number::Integer((bits != 0).into()),
            _ => Number::Integer(bits as i128),
        }
    }
}

fn read_values<T: Scalar>(reader: &mut impl Read, item: &Item, count: usize) -> Result<Vec<T>, String> {
    let mut values = reserve(count)?;
    let mut push = |number: Number| {
        let Some(value) = T::from_number(number) else {
            let (index, wanted) = (values.len(), T::DESCRIPTION);
            return Err(format!("element {index} is {number}, which does not fit in {wanted}"));
        };
        values.push(value);
        Ok(())
    };
    if item.size == 16 {
        let mut items = reserve(count)?;
        for _ in 0..count {
            items.push(item.read_bits(reader)?);
        }
        for value in long_double::decode(&items)? {
            push(Number::Double(value))?;
        }
    } else {
        for _ in 0..count {
            push(item.decode(item.read_bits(reader)?))?;
        }
    }
    Ok(values)
}

fn to_row_major<T: Copy>(shape: &[usize], parts: usize, column_major: &[T]) -> Result<Vec<T>, String> {
    let mut values = reserve(column_major.len())?;
    values.extend((0..column_major.len()).map(|at| {
        // The last axis is the lowest digit of one position and the highest of the other.
        let (mut position, mut source) = (at / parts, 0);
        for &length in shape.iter().rev() {
            source = source * length + position % length;
            position /= length;
        }
        column_major[source * parts + at % parts]
    }));
    Ok(values)
}
