//! Flags that choose the storage and range of one operand or result.

use glesium::{Format, Storage, ValueRange};

use crate::failure::{Failure, Outcome};
use crate::parse;

#[derive(clap::Args)]
pub struct ResultFormat {
    /// How the result lies in textures; fixed point saturates at its range
    #[arg(long, value_name = "NAME", value_parser = parse::one_of(Storage::ALL))]
    output_storage: Option<Storage>,

    /// The range of a fixed-point result: MIN:MAX or q8.8
    #[arg(long, value_name = "RANGE", value_parser = parse::range, allow_hyphen_values = true)]
    output_range: Option<ValueRange>,
}

impl ResultFormat {
    pub fn format(&self) -> Outcome<Option<Format>> {
        combine(self.output_storage, self.output_range, "--output-range", "--output-storage")
    }
}

/// Joins the values of two flags, whose names are given for the message.
pub fn combine(
    storage: Option<Storage>,
    range: Option<ValueRange>,
    range_flag: &str,
    storage_flag: &str,
) -> Outcome<Option<Format>> {
    match (storage, range) {
        (storage, None) => Ok(storage.map(Format::from)),
        (Some(storage @ (Storage::Fixed16 | Storage::Unorm8 | Storage::Half)), Some(range)) => {
            Ok(Some(storage.with_range(range)))
        }
        _ => Err(Failure::WrongCall(format!(
            "{range_flag} applies to fixed point and halves; add {storage_flag} fixed16, unorm8 or half"
        ))),
    }
}
