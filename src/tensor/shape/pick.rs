//! Some of the indices along one axis.

use std::ops::{Bound, RangeBounds};

use crate::format::{Cell, View};
use crate::ops::indexed::{Indexed, Source};
use crate::ops::stream::table::StreamAxis;
use crate::{ElementType, Error, Result, Tensor};

impl Tensor {
    /// NumPy's `start:stop:step` along one axis. Negative ends count from the back, and ends outside the axis are cut to it.
    ///
    /// With a negative step it walks down from the range's start, so `(.., -1)` reverses the axis.
    ///
    /// ```
    /// let digits = glesium::Device::new()?.arange(0, 10, 1)?;
    /// assert_eq!(digits.slice_step(0, 1.., 3)?.to_vec::<i32>()?, [1, 4, 7]);
    /// assert_eq!(digits.slice_step(0, -2.., 1)?.to_vec::<i32>()?, [8, 9]);
    /// assert_eq!(digits.slice_step(0, ..5, -2)?.to_vec::<i32>()?, [9, 7]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such axis, the step is zero, or memory runs out.
    pub fn slice_step(&self, axis: usize, range: impl RangeBounds<isize>, step: isize) -> Result<Self> {
        let len = self.axis("slice_step", axis)?.len as isize;
        if step == 0 {
            return Err(Error::invalid("slice_step: the step is zero; give 1 for every element"));
        }
        let (onward, [least, most]) = (step.signum(), if step > 0 { [0, len] } else { [-1, len - 1] });
        let place =
            |at: isize, shift: isize| (if at < 0 { at + len } else { at }).saturating_add(shift).clamp(least, most);
        let start = match range.start_bound() {
            Bound::Included(&at) => place(at, 0),
            Bound::Excluded(&at) => place(at, onward),
            Bound::Unbounded if step > 0 => least,
            Bound::Unbounded => most,
        };
        let stop = match range.end_bound() {
            Bound::Included(&at) => place(at, onward),
            Bound::Excluded(&at) => place(at, 0),
            Bound::Unbounded if step > 0 => most,
            Bound::Unbounded => least,
        };
        let count = (((stop - start) * onward).max(0) as usize).div_ceil(step.unsigned_abs());
        if step < 0 && count > 1 {
            return self.picked(axis, count, |at| (start + at as isize * step) as usize);
        }
        let start = start.max(0) as usize;
        let mut view = View::whole(&self.shape).slice(axis, start..start + count);
        view.strides[axis] *= if count > 1 { step.unsigned_abs() } else { 1 };
        if view.shape == self.shape { Ok(self.clone()) } else { self.copy_of(view.clone(), &view.shape) }
    }

    /// With one axis reversed.
    ///
    /// # Errors
    /// If there is no such axis, or memory runs out.
    pub fn flip(&self, axis: usize) -> Result<Self> {
        self.axis("flip", axis)?;
        self.flipped_image(axis).unwrap_or_else(|| self.slice_step(axis, .., -1))
    }

    /// Cuts an axis into parts of these lengths.
    ///
    /// # Errors
    /// If there is no such axis, the lengths do not add up to its own, or memory runs out.
    pub fn split(&self, axis: usize, lengths: impl AsRef<[usize]>) -> Result<Vec<Self>> {
        let (len, lengths, mut end) = (self.axis("split", axis)?.len, lengths.as_ref(), 0);
        if lengths.iter().try_fold(0usize, |sum, &part| sum.checked_add(part)) != Some(len) {
            return Err(Error::invalid(format!(
                "split: axis {axis} cannot be cut into {lengths:?}; give lengths that add up to {len}"
            )));
        }
        let part = |&len: &usize| {
            end += len;
            self.slice(axis, end - len..end)
        };
        lengths.iter().map(part).collect()
    }

    /// `count` elements along `axis`, from the places that `source` gives.
    pub(crate) fn picked(&self, axis: usize, count: usize, source: impl Fn(usize) -> usize) -> Result<Self> {
        self.gather_axis(&self.device.tabulate(&[count], |at| source(at) as u32)?, axis)
    }

    /// A gather along an axis that has others before it. The indices are words.
    pub(in crate::tensor) fn gather_inside(&self, axis: StreamAxis, indices: &Self, shape: &[usize]) -> Result<Self> {
        let count = indices.len();
        // As integers, the cells pass through no codec.
        let element = match self.data.coding.cell {
            Cell::Float => ElementType::F32,
            Cell::Word => ElementType::U32,
            Cell::Unorm8 => ElementType::U8,
            _ => {
                let in_front = self.reshape(axis.shape())?.with_axis_moved(1, 0)?;
                return in_front.gather(&indices.reshape([count])?)?.with_axis_moved(0, 1)?.reshape(shape);
            }
        };
        let (sides, list) = (axis.shape(), [count]);
        let sources = [Source::Tensor(element, &sides, 1), Source::Tensor(ElementType::U32, &list, 1)];
        let gather = Indexed::new(&[axis.outer, count, axis.inner], &sources, element, |thread| {
            vec![thread.load(0, &[thread.at[0], thread.load(1, &thread.at[1..2], 0), thread.at[2]], 0)]
        });
        let spec = self.device.spec(shape, self.element, self.data.coding)?;
        Ok(self.moved(self.device.apply(gather, &[self.whole(), indices.whole()], spec)?))
    }
}
