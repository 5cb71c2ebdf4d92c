//! Operators that take parts of a tensor.

use std::ops::Bound::{Excluded, Included, Unbounded};

use super::{Row, Use, axis, length};
use crate::model::constants::unsupported;
use crate::model::file::check_limit;
use crate::model::table::damaged;
use crate::{MAX_AXES, Reduction, Result, Tensor};

pub(super) const ROWS: &[Row] = &[
    ("GATHER", Some(23), |op| op.gather()),
    ("GATHER_ND", None, |op| op.gather_by_coordinates()),
    ("SLICE", None, |op| op.slice()),
    ("STRIDED_SLICE", Some(32), |op| op.strided_slice()),
];

pub(super) const ROWS_OF_SEVERAL: &[Row<Vec<Tensor>>] = &[
    ("SPLIT", None, |op| op.split_equally()),
    ("SPLIT_V", None, |op| op.split()),
    ("UNPACK", Some(64), |op| op.unpack()),
];

/// The fields of `StridedSliceOptions`. Each mask has a bit for each entry of the three lists.
mod strided {
    pub const OPEN_STARTS: u16 = 0;
    pub const OPEN_ENDS: u16 = 1;
    pub const ELLIPSIS: u16 = 2;
    pub const NEW_AXES: u16 = 3;
    pub const DROPPED_AXES: u16 = 4;
    pub const ENDS_ARE_LENGTHS: u16 = 5;
}

impl Use<'_, '_> {
    fn gather(&mut self) -> Result<Tensor> {
        let (along, batch_axes) = (axis(self.integer(0)?, self.x.shape().len())?, self.integer(1)?);
        if batch_axes != 0 {
            return Err(unsupported("GATHER with batch_dims"));
        }
        let indices = self.value(1)?;
        self.x.gather_axis(&indices, along)
    }

    fn gather_by_coordinates(&mut self) -> Result<Tensor> {
        let coordinates = self.value(1)?;
        let last = axis(-1, coordinates.shape().len())?;
        let Some((indexed, kept)) = self.x.shape().split_at_checked(coordinates.shape()[last]) else {
            return Err(damaged("the coordinates are more than the axes"));
        };
        let strides = Vec::from_iter((1..=indexed.len()).map(|axis| indexed[axis..].iter().product::<usize>() as i32));
        let positions = coordinates.mul(&self.x.device().tensor([strides.len()], &strides)?)?;
        self.x
            .reshape([&[indexed.iter().product()], kept].concat())?
            .gather(&positions.reduce_axis(Reduction::WrappingSum, last)?)
    }

    /// A size of -1 runs to the end.
    fn slice(&self) -> Result<Tensor> {
        let rank = self.x.shape().len();
        let cut = |x: Tensor, (axis, (start, size)): (usize, (usize, i64))| {
            x.slice(axis, start..if size == -1 { x.shape()[axis] } else { start.saturating_add(length(size)?) })
        };
        self.lengths(1, rank)?.into_iter().zip(self.numbers(2, rank)?).enumerate().try_fold(self.x.clone(), cut)
    }

    fn strided_slice(&self) -> Result<Tensor> {
        let starts = self.settings(1)?;
        check_limit(starts.len(), 2 * MAX_AXES, "entries in a slice")?;
        let (ends, steps) = (self.numbers(2, starts.len())?, self.numbers(3, starts.len())?);
        let has = |field: u16, entry: usize| Result::Ok(self.integer(field)? >> entry & 1 == 1);
        let narrow = |number: i64| number.clamp(i32::MIN.into(), i32::MAX.into()) as isize;
        let (mut x, mut along) = (self.x.clone(), 0);
        for entry in 0..starts.len() {
            if has(strided::ELLIPSIS, entry)? {
                let later = (entry + 1..starts.len())
                    .filter(|&later| has(strided::NEW_AXES, later).is_ok_and(|is_new| !is_new));
                along = x.shape().len().saturating_sub(later.count()).max(along);
                continue;
            }
            let start = if has(strided::OPEN_STARTS, entry)? { Unbounded } else { Included(narrow(starts[entry])) };
            let end = if self.options.flag(strided::ENDS_ARE_LENGTHS)? {
                ends[entry].saturating_add(starts[entry])
            } else {
                ends[entry]
            };
            let end = if has(strided::OPEN_ENDS, entry)? { Unbounded } else { Excluded(narrow(end)) };
            if has(strided::NEW_AXES, entry)? {
                x = x.unsqueeze(along)?;
            } else if has(strided::DROPPED_AXES, entry)? {
                let at = if start == Unbounded { 0 } else { narrow(starts[entry]) };
                x = x.slice_step(along, at..=at, 1)?.squeeze(along)?;
                continue;
            } else {
                x = x.slice_step(along, (start, end), narrow(steps[entry]))?;
            }
            along += 1;
        }
        Ok(x)
    }

    fn split_equally(&mut self) -> Result<Vec<Tensor>> {
        self.x = self.value(1)?;
        let (axis, count) = (axis(self.numbers(0, 1)?[0], self.x.shape().len())?, self.operator.outputs.len());
        self.x.split(axis, vec![self.x.shape()[axis] / count; count])
    }

    /// One length may be -1, for the rest.
    fn split(&mut self) -> Result<Vec<Tensor>> {
        let (axis, sizes) =
            (axis(self.numbers(2, 1)?[0], self.x.shape().len())?, self.numbers(1, self.operator.outputs.len())?);
        let rest = sizes.iter().fold(self.x.shape()[axis] as i64, |rest, &size| rest.saturating_sub(size.max(0)));
        self.x.split(
            axis,
            sizes.iter().map(|&size| length(if size == -1 { rest } else { size })).collect::<Result<Vec<_>>>()?,
        )
    }

    fn unpack(&self) -> Result<Vec<Tensor>> {
        let axis = axis(self.integer(1)?, self.x.shape().len())?;
        self.x.split(axis, vec![1; self.operator.outputs.len()])?.iter().map(|part| part.squeeze(axis)).collect()
    }
}
