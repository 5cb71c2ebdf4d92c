//! A tensor in another storage or order, and the ends of its values.

use super::{Data, Known, Spec, Tensor};
use crate::format::{Cell, Coding, ElementType, Extent, Format, Storage, Stored, ValueRange, View, check_batch};
use crate::ops::Moves;
use crate::{Reduction, Result};

impl Tensor {
    /// Swaps the last two axes, moving the stored bits. A vector or scalar stays as it is.
    ///
    /// # Errors
    /// If memory runs out, or there are more than 2^22 matrices.
    pub fn transpose(&self) -> Result<Self> {
        let &[.., rows, columns] = self.shape() else { return Ok(self.clone()) };
        let mut shape = self.shape.clone();
        shape[self.shape.len() - 2..].reverse();
        if rows <= 1 || columns <= 1 || self.is_empty() {
            return self.reshape(shape);
        }
        check_batch(self.len() / (rows * columns))?;
        self.showing_all(View::whole(&self.shape).transposed())
    }

    /// A tensor of `shape` with the cells that `view` shows.
    pub(super) fn copy_of(&self, view: View, shape: &[usize]) -> Result<Self> {
        let spec = self.device.spec(shape, self.element, self.data.coding)?;
        Ok(self.moved(self.device.apply(Moves::COPY, &[self.viewed(view)], spec)?))
    }

    /// Marks `result` as holding some of this tensor's cells.
    pub(super) fn moved(&self, result: Self) -> Self {
        result.knowing(|_| Known { extent: None, ..self.known() })
    }

    /// The same `f32` values in another storage, converted on the device.
    ///
    /// Fixed point or `Half` with no given range takes it from a min/max pass. Beyond a given range, fixed point saturates.
    /// Between `Float` and `Rgba8`, every normal number, zero and infinity keeps its bits and NaN stays NaN;
    /// a subnormal may become zero.
    ///
    /// # Errors
    /// If the elements are not `f32`, the device lacks the storage, or fixed point would have to hold
    /// NaN, or an infinity with no range given.
    pub fn to_storage(&self, format: impl Into<Format>) -> Result<Self> {
        let format = self.device.checked_format(format.into())?;
        if format.storage == self.storage() && format.range.is_none() {
            return Ok(self.clone());
        }
        self.check_element::<f32>("changing the storage")?;
        let range = match format.range {
            None if format.storage.is_fixed() => {
                self.extent("to_storage, or an output in fixed point, with no range")?.fixed_range(None)?
            }
            None if format.storage == Storage::Half => self.finite_range()?,
            range => range.unwrap_or(ValueRange::ZERO),
        };
        let spec = self.device.spec(&self.shape, self.element, Coding::spanning(Cell::of(format.storage), range))?;
        Ok(self.stored_as(spec.stored)?.knowing(|known| Known { range_is_given: format.range.is_some(), ..known }))
    }

    /// A copy in any layout, and for `f32` in any coding.
    pub(crate) fn stored_as(&self, stored: Stored) -> Result<Self> {
        let copy = self.device.apply(Moves::COPY, &[self.whole()], Spec { stored, ..self.spec() })?;
        if stored.coding == self.data.coding || !stored.coding.cell.is_scaled() {
            return Ok(self.moved(copy));
        }
        if stored.coding.cell == Cell::Half {
            let held = self.known().magnitude.filter(|&magnitude| magnitude <= stored.coding.span().magnitude());
            let magnitude = held.map(|_| stored.coding.span().magnitude());
            return Ok(copy.knowing(|known| Known { range_is_given: true, magnitude, ..known }));
        }
        copy.knowing(|known| Known { range_is_given: true, ..known }).unless_nan_in(self)
    }

    /// This fixed-point tensor, provided that `source`, which it was made from, holds no NaN.
    pub(crate) fn unless_nan_in(self, source: &Self) -> Result<Self> {
        let verdict = |extent: Extent| extent.fixed_range(Some(ValueRange::ZERO)).map(drop);
        match source.known() {
            Known { magnitude: Some(_), .. } => Ok(self),
            _ if !source.is_traced() => verdict(source.extent("")?).map(|()| self),
            _ => self.provided(source.reinterpreted(source.element).reduce(Reduction::Max)?, move |max| {
                verdict(Extent { min: max, max })
            }),
        }
    }

    /// The same cells as another element type, with nothing known of their values.
    pub(crate) fn reinterpreted(&self, element: ElementType) -> Self {
        let same =
            Self::new(&self.device, &self.shape, element, Data::new(self.data.place.clone(), self.data.stored()));
        same.inherit_checks(&self.data);
        same
    }

    /// The same values on another device, by way of the host. Floats keep their range, if they have one.
    #[cfg(feature = "tflite")]
    pub(crate) fn copied_to(&self, device: &crate::Device) -> Result<Self> {
        match (self.element, self.range()) {
            (ElementType::F32, Some(range)) => {
                device.tensor_as(&self.shape, &self.to_vec()?, self.storage().with_range(range))
            }
            (ElementType::F32, None) => device.tensor_as(&self.shape, &self.to_vec()?, device.floating_storage()),
            (ElementType::I32, _) => device.tensor(&self.shape, &self.to_vec::<i32>()?),
            (ElementType::U32, _) => device.tensor(&self.shape, &self.to_vec::<u32>()?),
            (ElementType::U8, _) => device.tensor(&self.shape, &self.to_vec::<u8>()?),
        }
    }

    /// The same bytes as `u8` elements, or as `f32` ones in a range. Only a recording copies them.
    #[cfg(feature = "tflite")]
    pub(crate) fn recoded(&self, range: Option<ValueRange>) -> Result<Self> {
        let (element, coding) = range
            .map_or((ElementType::U8, Coding::BYTES), |range| (ElementType::F32, Coding::new(Cell::Unorm8, range)));
        let spec = Spec { shape: self.shape.clone(), element, stored: Stored { coding, ..self.data.stored() } };
        // A value of a graph has one coding, and so has a place on the host.
        let same = match &self.data.place {
            super::Place::Tiles(_) => spec.of(&self.device, self.data.place.clone()),
            _ => self.device.apply(crate::ops::Recode, &[self.whole()], spec)?,
        };
        same.inherit_checks(&self.data);
        Ok(same.knowing(|known| Known { range_is_given: true, ..known }))
    }

    /// A range that holds its finite values, for the scale of halves. It may wait for the GPU.
    fn finite_range(&self) -> Result<ValueRange> {
        const PURPOSE: &str = "to_storage, or an output in half, with no range";
        let range = |extent: Extent| ValueRange::new(extent.min, extent.max);
        range(self.extent(PURPOSE)?).or_else(|_| {
            let finite = || self.abs()?.less(f32::INFINITY)?.select(self, 0.0);
            range(self.device.quietly(finite)?.extent(PURPOSE)?)
        })
    }

    /// The least and greatest of its `f32` values, for `purpose`. Unless they are known, this waits for the GPU.
    /// They are not remembered, since a query must not change what later calls do.
    pub(crate) fn extent(&self, purpose: &str) -> Result<Extent> {
        self.check_readable(purpose)?;
        Ok(match (self.known().extent, self.data.host_cells()) {
            (Some(known), _) => known,
            (_, Some(cells)) => Extent::of(&cells.values()?),
            _ if self.is_empty() => Extent::of(&[]),
            _ => {
                // Finding an infinity is no cause for the warning that reading a kernel's result gives.
                let values = self.reinterpreted(ElementType::F32);
                let find = |end| self.device.quietly(|| values.reduce(end));
                let (min, max) = (find(Reduction::Min)?, find(Reduction::Max)?);
                Extent { min: min.to_vec()?[0], max: max.to_vec()?[0] }
            }
        })
    }
}
