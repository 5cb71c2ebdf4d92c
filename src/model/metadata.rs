//! What a model's metadata says of its inputs and outputs. Labels are text files in a zip archive at the end of the model.

use super::file::{self, File, check_limit};
use super::schema::values::{FILE_OF_AXIS_LABELS, FILE_OF_VALUE_LABELS};
use super::schema::{associated_file, model_metadata, normalization, process_unit, subgraph_metadata, tensor_metadata};
use super::table::{Table, damaged};
use super::{ModelTensor, Normalization};
use crate::{Error, Result};

/// Of all inputs and outputs together.
const MAX_LABEL_BYTES: usize = 1 << 22;
/// Of units and files in one list, and of channels.
const MAX_ENTRIES: usize = 256;

/// Adds to the inputs and outputs. `own` and `chosen` are the file's outputs and the user's.
/// Running needs none of this, so a fault is only a warning.
pub(super) fn describe(
    bytes: &[u8],
    file: &File,
    [own, chosen]: [&[usize]; 2],
    [inputs, outputs]: &mut [Vec<ModelTensor>; 2],
) {
    let mut read = || {
        let Some(metadata) = file.metadata("TFLITE_METADATA")? else { return Ok(()) };
        let subgraph = Table::root(metadata)?.tables(model_metadata::SUBGRAPH_METADATA)?.get(0, "subgraph")?;
        let (of_inputs, of_outputs) =
            (subgraph.tables(subgraph_metadata::INPUT_TENSORS)?, subgraph.tables(subgraph_metadata::OUTPUT_TENSORS)?);
        let mut archive = Archive { bytes, taken: 0 };
        for (input, table) in inputs.iter_mut().zip(of_inputs.iter("input")) {
            describe_one(input, table?, &mut archive)?;
        }
        for (output, tensor) in outputs.iter_mut().zip(chosen) {
            if let Some(position) = own.iter().take(of_outputs.len).position(|own| own == tensor) {
                describe_one(output, of_outputs.get(position, "output")?, &mut archive)?;
            }
        }
        Result::Ok(())
    };
    if let Err(error) = read() {
        log::warn!("some of the model's metadata is left out: {error}");
    }
}

fn describe_one(end: &mut ModelTensor, table: Table, archive: &mut Archive) -> Result<()> {
    end.description = file::name(table.vector(tensor_metadata::DESCRIPTION, 1)?);
    for unit in table.tables(tensor_metadata::PROCESS_UNITS)?.iter("unit").take(MAX_ENTRIES) {
        let unit = unit?;
        if Some(unit.scalar(process_unit::OPTIONS_TYPE, 0)?) == normalization::KIND {
            let list = |field| {
                Result::Ok(Vec::from_iter(unit.table(process_unit::OPTIONS)?.numbers(field)?.take(MAX_ENTRIES)))
            };
            end.normalization =
                Some(Normalization { mean: list(normalization::MEAN)?, deviation: list(normalization::STD)? });
        }
    }
    // Further files are translations of the first.
    for entry in table.tables(tensor_metadata::ASSOCIATED_FILES)?.iter("file").take(MAX_ENTRIES) {
        let entry = entry?;
        if matches!(entry.scalar(associated_file::TYPE, 0)?, FILE_OF_AXIS_LABELS | FILE_OF_VALUE_LABELS) {
            let text = String::from_utf8_lossy(archive.take(entry.vector(associated_file::NAME, 1)?)?);
            end.labels =
                text.trim_start_matches('\u{FEFF}').lines().map(|line| file::name(line.trim().as_bytes())).collect();
            break;
        }
    }
    Ok(())
}

struct Archive<'a> {
    bytes: &'a [u8],
    taken: usize,
}

impl<'a> Archive<'a> {
    fn take(&mut self, name: &[u8]) -> Result<&'a [u8]> {
        let fault = |cause: &dyn std::fmt::Display| {
            damaged(format_args!("its file {:?} cannot be read: {cause}", file::name(name)))
        };
        let archive = rawzip::ZipArchive::from_slice(self.bytes).map_err(|cause| fault(&cause))?;
        for entry in archive.entries().take(MAX_ENTRIES) {
            let entry = entry.map_err(|cause| fault(&cause))?;
            if entry.file_path().as_ref() != name {
                continue;
            }
            if entry.compression_method() != rawzip::CompressionMethod::STORE {
                return Err(Error::invalid(format!("{:?} is compressed; pack it with `zip -0`", file::name(name))));
            }
            let (start, end) =
                archive.get_entry(entry.wayfinder()).map_err(|cause| fault(&cause))?.compressed_data_range();
            let data = self.bytes.get(start as usize..end as usize).ok_or_else(|| fault(&"it is cut short"))?;
            self.taken += data.len();
            return check_limit(self.taken, MAX_LABEL_BYTES, "bytes of labels").map(|()| data);
        }
        Err(fault(&"it is not packed with the model"))
    }
}
