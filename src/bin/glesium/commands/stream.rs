//! `glesium reduce`, `scan`, `compact` and `sort`.

use std::path::{Path, PathBuf};

use glesium::{Device, ElementType, Order, Reduction, Scan, Tensor};
use serde_json::json;

use crate::array::{Array, FileKind, Reader, Typed};
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;
use crate::output::{Output, OutputArgs};
use crate::{parse, progress};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Reduce an array, or one of its axes, to a sum, mean, extreme or count
    Reduce {
        /// What to compute. A sum of integers is exact, and has 64 bits
        #[arg(value_parser = parse::one_of(Reduction::ALL))]
        how: Reduction,
        #[command(flatten)]
        files: Files,
        /// Reduce only along this axis; -1 is the last
        #[arg(long, value_name = "N", allow_hyphen_values = true)]
        axis: Option<isize>,
    },
    /// Give the running sums along an axis
    Scan {
        #[command(flatten)]
        files: Files,
        /// Add along this axis, and not the first; -1 is the last
        #[arg(long, value_name = "N", allow_hyphen_values = true)]
        axis: Option<isize>,
        /// Leave each element out of its own sum
        #[arg(long)]
        exclusive: bool,
        /// Let integers wrap at 32 bits
        #[arg(long)]
        wrapping: bool,
    },
    /// Keep the elements where a mask is not zero
    Compact {
        #[command(flatten)]
        files: Files,
        /// An array with the shape of X, or of its first axes
        mask: PathBuf,
        /// Give the positions that are kept, and not the elements
        #[arg(long)]
        indices: bool,
    },
    /// Sort a vector, or each line along an axis, keeping the order of equal elements
    Sort {
        #[command(flatten)]
        files: Files,
        /// Sort along this axis; -1 is the last
        #[arg(long, value_name = "N", allow_hyphen_values = true)]
        axis: Option<isize>,
        /// Put the greatest first
        #[arg(long)]
        descending: bool,
        /// Give the positions that sort it, and not the elements
        #[arg(long)]
        indices: bool,
    },
}

#[derive(clap::Args)]
pub struct Files {
    /// A .npy or .csv file
    x: PathBuf,
    /// Read X as this type [default: the file's own; for CSV, integers if all values are whole]
    #[arg(long = "type", value_name = "NAME", value_parser = parse::one_of(ElementType::ALL))]
    element: Option<ElementType>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reader: Reader,
}

/// One row or one column as a vector, and anything else as it is.
fn as_list(tensor: &Tensor) -> glesium::Result<Tensor> {
    match *tensor.shape() {
        [1, len] | [len, 1] => tensor.reshape([len]),
        _ => Ok(tensor.clone()),
    }
}

/// CSV has no vectors, so there one row or column always stands for one. In a .npy file it does where only a vector will do.
fn upload_list(array: &Typed, device: &Device, path: &Path) -> Outcome<Tensor> {
    let tensor = array.upload(device, path)?;
    Ok(if matches!(FileKind::of(path)?, FileKind::Csv) { as_list(&tensor)? } else { tensor })
}

fn deliver(output: Output, result: &Tensor, bound: Option<f64>) -> Outcome {
    let mut details = json!({ "type": result.element_type() });
    if let Some(bound) = bound.filter(|_| result.element_type() == ElementType::F32) {
        details["error_bound"] = bound.into();
    }
    output.deliver_tensor(None, result, details).map(drop)
}

fn whole_numbers(tensor: &Tensor) -> glesium::Result<Vec<i64>> {
    Ok(match tensor.element_type() {
        ElementType::I32 => tensor.to_vec::<i32>()?.into_iter().map(i64::from).collect(),
        _ => tensor.to_vec::<u32>()?.into_iter().map(i64::from).collect(),
    })
}

/// A negative axis counts from the end.
fn axis_of(x: &Tensor, axis: isize) -> usize {
    let rank = x.shape().len();
    usize::try_from(axis).unwrap_or(rank.checked_add_signed(axis).unwrap_or(rank))
}

fn reduce(x: &Tensor, how: Reduction, axis: Option<isize>, output: Output) -> Outcome {
    let axis = axis.map(|axis| axis_of(x, axis));
    let reduce = |how| {
        progress::show(x.device(), "reducing", || axis.map_or_else(|| x.reduce(how), |axis| x.reduce_axis(how, axis)))
    };
    if how == Reduction::Sum && x.element_type() != ElementType::F32 {
        let (low, high) = (reduce(Reduction::WrappingSum)?, reduce(Reduction::Carry)?);
        let values = whole_numbers(&low)?.into_iter().zip(whole_numbers(&high)?).map(|(low, high)| low + (high << 32));
        return output.deliver(
            &Array { shape: low.shape().to_vec(), values: values.collect() },
            x.device(),
            json!({ "type": "i64" }),
        );
    }
    let result = reduce(how)?;
    let adds = matches!(how, Reduction::Sum | Reduction::WrappingSum | Reduction::Mean);
    deliver(output, &result, adds.then(|| x.sum_error_bound(axis.map_or(x.len(), |axis| x.shape()[axis]))))
}

impl Command {
    pub fn run(mut self, globals: &Globals) -> Outcome {
        let mask_path = if let Self::Compact { mask, .. } = &self { Some(mask.clone()) } else { None };
        let keeps_columns = matches!(
            self,
            Self::Reduce { axis: Some(1), .. } | Self::Scan { axis: Some(1), .. } | Self::Sort { axis: Some(1), .. }
        );
        let (Self::Reduce { files, .. }
        | Self::Scan { files, .. }
        | Self::Compact { files, .. }
        | Self::Sort { files, .. }) = &mut self;
        let output = files.output.check(globals)?;
        let array = files.reader.read_typed(&files.x, files.element)?;
        // As f32, a tiny double would become zero, and a large integer would not fit.
        let mask = mask_path.as_ref().map(|path| files.reader.read::<f64>(path)).transpose()?;
        let mask = mask.map(|Array { shape, values }| {
            Typed::U8(Array { shape, values: values.iter().map(|&value| u8::from(value != 0.0)).collect() })
        });

        let device = globals.open_device()?;
        let x = if keeps_columns { array.upload(&device, &files.x) } else { upload_list(&array, &device, &files.x) }?;
        drop(array);
        match self {
            Self::Reduce { how, axis, .. } => reduce(&x, how, axis, output),
            Self::Scan { exclusive, wrapping, axis, .. } => {
                let axis = axis_of(&x, axis.unwrap_or(0));
                let how = match (exclusive, wrapping) {
                    (false, false) => Scan::Inclusive,
                    (true, false) => Scan::Exclusive,
                    (false, true) => Scan::WrappingInclusive,
                    (true, true) => Scan::WrappingExclusive,
                };
                let sums = progress::show(&device, "scanning", || x.scan_axis(how, axis))?;
                deliver(output, &sums, Some(x.scan_error_bound(x.shape()[axis])))
            }
            Self::Compact { mask: path, indices, .. } => {
                let mask = upload_list(&mask.expect("a mask was read for this command"), &device, &path)?;
                let (x, mask) =
                    if x.shape().starts_with(mask.shape()) { (x, mask) } else { (as_list(&x)?, as_list(&mask)?) };
                let (kept, places) = progress::show(&device, "compacting", || x.compact_with_indices(&mask))?;
                deliver(output, if indices { &places } else { &kept }, None)
            }
            Self::Sort { descending, indices, axis, .. } => {
                let (x, order) = (
                    if axis.is_some() { x } else { as_list(&x)? },
                    if descending { Order::Descending } else { Order::Ascending },
                );
                if axis.is_none() && x.shape().iter().rev().skip(1).any(|&len| len != 1) {
                    return Err(Failure::Other(format!("sort needs a vector, not shape {:?}; give --axis", x.shape())));
                }
                let (axis, sort) =
                    (axis_of(&x, axis.unwrap_or(-1)), if indices { Tensor::argsort_axis } else { Tensor::sort_axis });
                deliver(output, &progress::show(&device, "sorting", || sort(&x, order, axis))?, None)
            }
        }
    }
}
