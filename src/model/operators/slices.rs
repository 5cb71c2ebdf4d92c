//! Operators that take parts of a tensor.

use std::ops::Bound::{Excluded, Included, Unbounded};

use super::{Row, Use, axis, length};
use crate::model::file::check_limit;
use crate::model::schema::{gather, strided_slice, unpack};
use crate::model::table::damaged;
use crate::{ElementType, MAX_AXES, Result, Tensor};

pub(super) const ROWS: &[Row] = &[
    ("GATHER", gather::KIND, |op| op.gather()),
    ("GATHER_ND", None, |op| op.gather_by_coordinates()),
    ("SLICE", None, |op| op.slice()),
    ("STRIDED_SLICE", strided_slice::KIND, |op| op.strided_slice()),
];

pub(super) const ROWS_OF_SEVERAL: &[Row<Vec<Tensor>>] = &[
    ("SPLIT", None, |op| op.split_equally()),
    ("SPLIT_V", None, |op| op.split()),
    ("UNPACK", unpack::KIND, |op| op.unpack()),
];

/// Refuses indices past `len`, which would name an element of the next line once they are moved.
fn among(indices: Tensor, len: usize) -> Result<Tensor> {
    if indices.element_type() != ElementType::I32 {
        return Err(damaged("the indices are no integers"));
    }
    indices.reinterpreted(ElementType::I32).if_all_below(&indices, len)
}

impl Use<'_, '_> {
    fn gather(&mut self) -> Result<Tensor> {
        let (along, indices) = (axis(self.integer(gather::AXIS)?, self.x.shape().len())?, self.value(1)?);
        let shared = match self.integer(gather::BATCH_DIMS)? {
            0 => return self.x.gather_axis(&indices, along),
            given => length(if given < 0 { given + indices.shape().len() as i64 } else { given })?,
        };
        let shape = self.x.shape();
        if shared > along || indices.shape().get(..shared) != Some(&shape[..shared]) {
            return Err(damaged("the indices and the values differ in their batch axes"));
        }
        // The batches lie end to end along the axis, and each has its indices moved to its own part.
        let count = |sides: &[usize]| sides.iter().product::<usize>();
        let (batches, outer, inner) =
            (count(&shape[..shared]), count(&shape[shared..along]), count(&shape[along + 1..]));
        let (len, each) = (shape[along], count(&indices.shape()[shared..]));
        let lines = self.x.reshape([batches, outer, len, inner])?.permute([1, 0, 2, 3])?.reshape([
            outer,
            batches * len,
            inner,
        ])?;
        let starts =
            self.x.device().tensor([batches, 1], &Vec::from_iter((0..batches).map(|batch| (batch * len) as i32)))?;
        let places = among(indices.reshape([batches, each])?, len)?.add(&starts)?;
        let picked = lines.gather_axis(&places, 1)?.permute([1, 0, 2, 3])?;
        picked.reshape([&shape[..along], &indices.shape()[shared..], &shape[along + 1..]].concat())
    }

    fn gather_by_coordinates(&mut self) -> Result<Tensor> {
        let coordinates = self.value(1)?;
        let last = axis(-1, coordinates.shape().len())?;
        let Some((indexed, kept)) = self.x.shape().split_at_checked(coordinates.shape()[last]) else {
            return Err(damaged("the coordinates are more than the axes"));
        };
        let coordinate = |axis: usize| among(coordinates.slice(last, axis..axis + 1)?.squeeze(last)?, indexed[axis]);
        let inward = |place: Tensor, axis: usize| place.mul(indexed[axis] as i32)?.add(&coordinate(axis)?);
        let places = (1..indexed.len()).try_fold(coordinate(0)?, inward)?;
        self.x.reshape([&[indexed.iter().product()], kept].concat())?.gather(&places)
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
            if has(strided_slice::ELLIPSIS_MASK, entry)? {
                let later = (entry + 1..starts.len())
                    .filter(|&later| has(strided_slice::NEW_AXIS_MASK, later).is_ok_and(|is_new| !is_new));
                along = x.shape().len().saturating_sub(later.count()).max(along);
                continue;
            }
            let start =
                if has(strided_slice::BEGIN_MASK, entry)? { Unbounded } else { Included(narrow(starts[entry])) };
            let end = if self.options.flag(strided_slice::OFFSET)? {
                ends[entry].saturating_add(starts[entry])
            } else {
                ends[entry]
            };
            let end = if has(strided_slice::END_MASK, entry)? { Unbounded } else { Excluded(narrow(end)) };
            if has(strided_slice::NEW_AXIS_MASK, entry)? {
                x = x.unsqueeze(along)?;
            } else if has(strided_slice::SHRINK_AXIS_MASK, entry)? {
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
        let axis = axis(self.integer(unpack::AXIS)?, self.x.shape().len())?;
        self.x.split(axis, vec![1; self.operator.outputs.len()])?.iter().map(|part| part.squeeze(axis)).collect()
    }
}
