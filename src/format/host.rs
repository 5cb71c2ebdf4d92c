//! An array's cells on the CPU device.

use std::borrow::Cow;

use super::Coding;
use crate::Result;
use crate::error::try_zeroed;

#[derive(Debug)]
pub(crate) struct HostCells {
    /// Words, so that the cells can be viewed as floats.
    words: Vec<u32>,
    pub len: usize,
    pub coding: Coding,
}

impl HostCells {
    pub fn zeroed(len: usize, coding: Coding) -> Result<Self> {
        Ok(Self { words: try_zeroed((len * coding.cell.size()).div_ceil(4))?, len, coding })
    }

    pub fn as_slice<T: bytemuck::Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&bytemuck::cast_slice::<_, u8>(&self.words)[..self.len * self.coding.cell.size()])
    }

    pub fn as_mut_slice<T: bytemuck::Pod>(&mut self) -> &mut [T] {
        let bytes = self.len * self.coding.cell.size();
        bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<_, u8>(&mut self.words)[..bytes])
    }

    /// The values of `f32` elements.
    pub fn values(&self) -> Result<Cow<'_, [f32]>> {
        if !self.coding.cell.is_scaled() {
            return Ok(Cow::Borrowed(self.as_slice()));
        }
        let mut values = try_zeroed(self.len)?;
        self.coding.decode(self.as_slice(), &mut values);
        Ok(Cow::Owned(values))
    }

    /// Has `compute` write the values of `f32` elements, which start as zeros.
    pub fn fill(&mut self, compute: impl FnOnce(&mut [f32]) -> Result<()>) -> Result<()> {
        let (coding, scaled) = (self.coding, self.coding.cell.is_scaled());
        let mut values = try_zeroed(if scaled { self.len } else { 0 })?;
        compute(if scaled { &mut values } else { self.as_mut_slice() })?;
        if scaled {
            coding.encode(&values, self.as_mut_slice());
        }
        Ok(())
    }
}
