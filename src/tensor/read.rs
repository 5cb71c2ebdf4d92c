//! From tensors to the host.

use std::fmt;
use std::marker::PhantomData;

use super::{Tensor, check_length};
use crate::device::Transfer;
use crate::error::try_zeroed;
use crate::format::{Element, Strided};
use crate::{ElementType, Result};

impl Tensor {
    /// Waits for the tensor, and reads it in row-major order.
    ///
    /// # Errors
    /// If `T` is not the element type, or the context is lost;
    /// and what a [`Recording`](crate::Recording) left to be checked.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        self.read_new(None)
    }

    /// Waits for a tensor of one element, such as a sum, and reads that.
    ///
    /// # Errors
    /// As for [`to_vec`](Self::to_vec), and if there is not exactly one element.
    pub fn to_scalar<T: Element>(&self) -> Result<T> {
        if self.len() != 1 {
            let message = format!("to_scalar needs one element, not shape {:?}; use `to_vec`", self.shape);
            return Err(crate::Error::new(crate::ErrorKind::ShapeMismatch, message));
        }
        Ok(self.to_vec()?[0])
    }

    /// As [`to_vec`](Self::to_vec), into a slice of exactly [`len`](Self::len) elements.
    ///
    /// # Errors
    /// As for `to_vec`, and if the length differs.
    pub fn read_into<T: Element>(&self, out: &mut [T]) -> Result<()> {
        self.check_element::<T>("this read")?;
        check_length("the slice to read into", &self.shape, out.len())?;
        self.read(out, None)
    }

    /// Reads index `i` of the first axis to `out[i * row_stride]`, leaving the gaps as they are.
    ///
    /// # Errors
    /// As for [`to_vec`](Self::to_vec), and if the stride is shorter than a row or `out` ends early.
    pub fn read_strided<T: Element>(&self, out: &mut [T], row_stride: usize) -> Result<()> {
        let rows = Strided::new(&self.shape, row_stride, out.len())?;
        rows.scatter(&self.to_vec()?, out);
        Ok(())
    }

    /// Starts reading the tensor as it is now, and returns without waiting for the GPU.
    ///
    /// ```
    /// let gpu = glesium::Device::new()?;
    /// let readback = gpu.full([2], 7.0)?.start_read::<f32>()?;
    /// while !readback.is_ready()? {
    ///     std::thread::yield_now(); // or draw a frame
    /// }
    /// assert_eq!(readback.wait()?, [7.0, 7.0]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`to_vec`](Self::to_vec).
    pub fn start_read<T: Element>(&self) -> Result<Readback<T>> {
        self.check_element::<T>("this read")?;
        self.check_readable("start_read")?;
        let data = &self.data;
        let transfer =
            self.device.engine().map(|engine| Transfer::start(engine, data.tiles(), data.layout, data.coding.cell));
        Ok(Readback { transfer: transfer.transpose()?, tensor: self.clone(), element: PhantomData })
    }

    fn read_new<T: Element>(&self, transfer: Option<&Transfer>) -> Result<Vec<T>> {
        self.check_element::<T>("this read")?;
        let mut values = try_zeroed(self.len())?;
        self.read(&mut values, transfer).map(|()| values)
    }

    fn read<T: Element>(&self, out: &mut [T], transfer: Option<&Transfer>) -> Result<()> {
        self.pass_checks("to_vec, or any other read,")?;
        let (data, known) = (&self.data, self.known());
        let read_cells = |cells: &mut [u8]| match (self.device.engine(), transfer) {
            (Some(engine), Some(transfer)) => {
                transfer.finish(engine, data.tiles(), data.layout, data.coding.cell, cells)
            }
            (Some(engine), None) => engine.download(data.tiles(), data.layout, data.coding.cell, cells),
            (None, _) => {
                data.host_cells().into_iter().for_each(|own| cells.copy_from_slice(own.as_slice()));
                Ok(())
            }
        };
        if !self.is_scaled() {
            read_cells(bytemuck::cast_slice_mut(out))?;
            if known.may_overflow && T::TYPE == ElementType::F32 {
                warn_of_overflow(bytemuck::cast_slice(out));
            }
            return Ok(());
        }
        let mut cells = try_zeroed(self.len() * data.coding.cell.size())?;
        read_cells(&mut cells)?;
        data.coding.decode(&cells, bytemuck::cast_slice_mut(out));
        Ok(())
    }
}

/// It is only a warning, since a kernel may also make an infinity on purpose.
fn warn_of_overflow(values: &[f32]) {
    // A chip with no infinities stops at the largest half.
    let count = values.iter().filter(|value| !value.is_finite() || value.abs() == 65_504.0).count();
    if count > 0 {
        log::warn!(
            "{count} results of a kernel or a layer are infinite, NaN or 65504, where half precision overflows; \
             scale the values, or compute with full accuracy"
        );
    }
}

/// A read that [`Tensor::start_read`] has started.
pub struct Readback<T> {
    transfer: Option<Transfer>,
    tensor: Tensor,
    element: PhantomData<T>,
}

impl<T: Element> Readback<T> {
    /// Whether the GPU is done, so that [`wait`](Self::wait) only has to copy. It never blocks.
    ///
    /// A driver with no fences of any kind cannot tell, and there this is always true.
    ///
    /// # Errors
    /// If the context is lost, or borrowed and not current.
    pub fn is_ready(&self) -> Result<bool> {
        self.transfer
            .as_ref()
            .zip(self.tensor.device.engine())
            .map_or(Ok(true), |(transfer, engine)| transfer.is_ready(engine))
    }

    /// Waits if it must, and returns the elements.
    ///
    /// # Errors
    /// As for [`Tensor::to_vec`].
    pub fn wait(self) -> Result<Vec<T>> {
        self.tensor.read_new(self.transfer.as_ref())
    }
}

impl<T> fmt::Debug for Readback<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Readback").field(&self.tensor).finish()
    }
}
