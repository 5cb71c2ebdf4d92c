//! Rearranging a tensor's elements. These operations move the stored bits, and keep the storage.

mod join;
mod pad;
mod pick;

pub use pad::PadMode;

use super::{Known, Tensor};
use crate::format::{View, element_count};
use crate::{Error, Result};

impl Tensor {
    /// With axis `i` of the result being axis `order[i]` of this tensor.
    ///
    /// ```
    /// let pixels = glesium::Device::new()?.tensor([1, 2, 3], &[1, 2, 3, 4, 5, 6])?;
    /// let planes = pixels.permute([2, 0, 1])?;
    /// assert_eq!((planes.shape(), planes.to_vec::<i32>()?), (&[3, 1, 2][..], vec![1, 4, 2, 5, 3, 6]));
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `order` does not name each axis once, or memory runs out.
    pub fn permute(&self, order: impl AsRef<[usize]>) -> Result<Self> {
        let (order, whole) = (order.as_ref(), View::whole(&self.shape));
        if order.len() != self.shape.len() || !(0..order.len()).all(|axis| order.contains(&axis)) {
            let shape = &self.shape;
            return Err(Error::invalid(format!(
                "permute: {order:?} is no order for shape {shape:?}; name each axis once, counting from 0"
            )));
        }
        let [shape, strides] =
            [&whole.shape, &whole.strides].map(|list| Vec::from_iter(order.iter().map(|&axis| list[axis])));
        self.showing_all(View::new(0, &shape, &strides))
    }

    /// What `view` shows, where that has each element at least once.
    pub(super) fn showing_all(&self, view: View) -> Result<Self> {
        let (shape, extent) = (view.shape.clone(), self.known().extent);
        if view.is_whole(self.len()) {
            return self.reshape(shape);
        }
        Ok(self.copy_of(view, &shape)?.knowing(|known| Known { extent, ..known }))
    }

    /// With axis `from` put in place `to`.
    pub(super) fn with_axis_moved(&self, from: usize, to: usize) -> Result<Self> {
        let mut order = Vec::from_iter((0..self.shape.len()).filter(|&axis| axis != from));
        order.insert(to, from);
        self.device.quietly(|| self.permute(order))
    }

    /// Without an axis of length 1. Nothing is copied.
    ///
    /// # Errors
    /// If there is no such axis, or it has another length.
    pub fn squeeze(&self, axis: usize) -> Result<Self> {
        let (len, shape) = (self.axis("squeeze", axis)?.len, &self.shape);
        if len != 1 {
            return Err(Error::invalid(format!(
                "squeeze: axis {axis} of shape {shape:?} is not of length 1; slice or reduce it first"
            )));
        }
        self.reshape([&shape[..axis], &shape[axis + 1..]].concat())
    }

    /// With a new axis of length 1, as number `axis` of the result. Nothing is copied.
    ///
    /// # Errors
    /// If `axis` is more than the number of axes, or there are [`MAX_AXES`](crate::MAX_AXES) already.
    pub fn unsqueeze(&self, axis: usize) -> Result<Self> {
        let Some((before, after)) = self.shape.split_at_checked(axis) else {
            let shape = &self.shape;
            return Err(Error::invalid(format!(
                "unsqueeze: shape {shape:?} has no place {axis}; give at most {}",
                shape.len()
            )));
        };
        self.reshape([before, &[1], after].concat())
    }

    /// Repeated along new first axes and those of length 1, to fill `shape`. Operators do this by themselves, with no copy.
    ///
    /// # Errors
    /// If it does not broadcast to `shape`, that is past the limits, or memory runs out.
    pub fn broadcast_to(&self, shape: impl AsRef<[usize]>) -> Result<Self> {
        let shape = shape.as_ref();
        element_count(shape)?;
        let remedy = "counting from the last, each of its axes must be as in the new shape, or 1";
        let view = View::whole(&self.shape).broadcast(shape);
        self.showing_all(view.ok_or_else(|| Error::shapes("broadcast_to", &self.shape, shape, remedy))?)
    }

    /// Its shape, with `len` along `axis`.
    pub(crate) fn shape_with(&self, axis: usize, len: usize) -> Vec<usize> {
        [&self.shape[..axis], &[len], &self.shape[axis + 1..]].concat()
    }
}
