//! Moving elements, by index and by range.

use std::ops::Range;

use super::Reduction;
use crate::format::{View, check_batch, element_count, pieces};
use crate::ops::stream::gather::{Gather, indices_at_once};
use crate::ops::stream::table::StreamAxis;
use crate::tensor::Tensor;
use crate::{ElementType, Error, ErrorKind, Result};

impl Tensor {
    /// The elements along the first axis that `indices` name, as NumPy's `self[indices]`. It moves the stored bits.
    ///
    /// ```
    /// let gpu = glesium::Device::new()?;
    /// let points = gpu.tensor([3, 2], &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0])?;
    /// let picked = points.gather(&gpu.tensor([2], &[2u32, 0])?)?;
    /// assert_eq!(picked.to_vec::<f32>()?, [4.0, 5.0, 0.0, 1.0]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an index is negative or past the end, the indices are not integers or are on another device, the
    /// result is past the limits, or memory runs out.
    pub fn gather(&self, indices: &Self) -> Result<Self> {
        self.gather_axis(indices, 0)
    }

    /// As [`gather`](Self::gather), along any axis: NumPy's `take`. The shape of `indices` takes that axis's place.
    ///
    /// # Errors
    /// As for `gather`, and if there is no such axis.
    pub fn gather_axis(&self, indices: &Self, axis: usize) -> Result<Self> {
        let streams = self.axis("gather", axis)?;
        self.device.check_same(&indices.device, "gather")?;
        let shape = [&self.shape[..axis], &indices.shape, &self.shape[axis + 1..]].concat();
        element_count(&shape)?;
        let indices = match indices.element {
            ElementType::F32 => {
                let message = "gather needs indices of u32, i32 or u8, not f32; cast them";
                return Err(Error::new(ErrorKind::TypeMismatch, message));
            }
            ElementType::U8 => self.device.quietly(|| indices.cast(ElementType::U32))?.at_most(Some(255.0)),
            _ => indices.clone(),
        };
        if streams.len == 0 && !indices.is_empty() {
            return Err(Error::invalid("gather: no index is among 0 elements; clamp or compact the indices first"));
        }
        let gather = if streams.outer == 1 { Self::gather_in_parts } else { Self::gather_inside };
        gather(self, streams, &indices, &shape)?.if_all_below(&indices, streams.len)
    }

    fn gather_in_parts(&self, axis: StreamAxis, indices: &Self, shape: &[usize]) -> Result<Self> {
        let caps = self.device.caps().filter(|_| !self.is_empty());
        let at_once = caps.map_or(usize::MAX, |caps| indices_at_once(caps, axis, self.data.coding.cell));
        if indices.len() <= at_once {
            return self.gather_within(axis, indices, shape, move |_| 0..axis.len);
        }
        let list = indices.reshape([indices.len()])?;
        let part = |run: Range<usize>| {
            let [start, share] = [run.start, run.len()].map(|count| count as f64 / list.len() as f64);
            let (shape, indices) = ([run.len(), axis.inner], self.device.quietly(|| list.slice(0, run))?);
            self.device
                .monitor()
                .part(start, share, || self.gather_within(axis, &indices, &shape, move |_| 0..axis.len))
        };
        let parts = pieces(0..list.len(), at_once).map(part).collect::<Result<Vec<_>>>()?;
        self.device.quietly(|| Self::concat(&parts.iter().collect::<Vec<_>>()))?.reshape(shape)
    }

    /// This result, provided that `indices` are among `len`. It asks the GPU, unless the host knows enough.
    pub(crate) fn if_all_below(self, indices: &Self, len: usize) -> Result<Self> {
        let is_signed = indices.element == ElementType::I32;
        if indices.is_empty() || !is_signed && indices.known().magnitude.is_some_and(|most| most < len as f64) {
            return Ok(self);
        }
        let worst = self.device.quietly(|| indices.reinterpreted(ElementType::U32).reduce(Reduction::Max))?;
        self.provided(worst, move |worst: u32| {
            let index = if is_signed { i64::from(worst as i32) } else { worst.into() };
            let beyond = || {
                Error::invalid(format!(
                    "gather: index {index} is not among {len} elements; clamp or compact the indices first"
                ))
            };
            if (worst as usize) < len { Ok(()) } else { Err(beyond()) }
        })
    }

    /// `reach` gives, for a run of the indices, a range that holds them all.
    pub(super) fn gather_within(
        &self,
        axis: StreamAxis,
        indices: &Self,
        shape: &[usize],
        reach: impl Fn(Range<usize>) -> Range<usize> + 'static,
    ) -> Result<Self> {
        let spec = self.device.spec(shape, self.element, self.data.coding)?;
        Ok(self.moved(self.device.apply(
            Gather { reach: Box::new(reach) },
            &[self.along(axis), indices.whole()],
            spec,
        )?))
    }

    /// A copy of the part in `range` along one axis. It moves the stored bits.
    ///
    /// ```
    /// let pairs = glesium::Device::new()?.tensor([3, 2], &[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!(pairs.slice(1, 0..1)?.to_vec::<i32>()?, [1, 3, 5]);
    /// let turned = glesium::Tensor::concat(&[&pairs.slice(0, 2..3)?, &pairs.slice(0, 0..2)?])?;
    /// assert_eq!(turned.to_vec::<i32>()?, [5, 6, 1, 2, 3, 4]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such axis, the range is not within it, it comes after more than 2^22 indices, or memory runs out.
    pub fn slice(&self, axis: usize, range: Range<usize>) -> Result<Self> {
        let StreamAxis { outer, len, inner } = self.axis("slice", axis)?;
        if range.start > range.end || range.end > len {
            let shape = &self.shape;
            return Err(Error::invalid(format!(
                "slice: {range:?} is not within axis {axis} of shape {shape:?}; keep to 0..{len}"
            )));
        }
        if range.len() == len {
            return Ok(self.clone());
        }
        if range.len() * inner > 1 {
            check_batch(outer)?;
        }
        let part = View::whole(&self.shape).slice(axis, range);
        self.copy_of(part.clone(), &part.shape)
    }
}
