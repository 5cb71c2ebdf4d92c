//! Pooling.

use super::Padding;
use super::layers::Ending;
use crate::format::padded;
use crate::ops::network::{LayerKind, Window};
use crate::{Error, ErrorKind, Result, Tensor};

impl Tensor {
    /// The greatest float of each channel in each window of an image of height × width × channels, or of a batch of them.
    ///
    /// `size` and `stride` are rows, then columns. Padding takes no part in a window.
    ///
    /// ```
    /// use glesium::{Device, Padding};
    ///
    /// let image = Device::new()?.tensor([1, 5, 1], &[1.0, 4.0, 3.0, 2.0, -5.0])?;
    /// assert_eq!(image.max_pool2d([1, 2], [1, 2], Padding::Same)?.to_vec::<f32>()?, [4.0, 3.0, -5.0]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the tensor is not such an image of `f32`, a size or stride is zero or past 65,536, the window does not fit, or memory
    /// runs out.
    pub fn max_pool2d(&self, size: [usize; 2], stride: [usize; 2], padding: Padding) -> Result<Self> {
        self.pooled("max_pool2d", LayerKind::Max, [size, stride], padding)
    }

    /// As [`max_pool2d`](Self::max_pool2d), with the mean of what lies inside the image.
    ///
    /// # Errors
    /// As for `max_pool2d`.
    pub fn avg_pool2d(&self, size: [usize; 2], stride: [usize; 2], padding: Padding) -> Result<Self> {
        self.pooled("avg_pool2d", LayerKind::Average, [size, stride], padding)
    }

    fn pooled(&self, name: &str, kind: LayerKind, [size, stride]: [[usize; 2]; 2], padding: Padding) -> Result<Self> {
        self.check_element::<f32>(name)?;
        let mismatch = |remedy| {
            Error::new(ErrorKind::ShapeMismatch, format!("{name} cannot take shape {:?}; {remedy}", self.shape))
        };
        let &[ref batch @ .., rows, columns, channels] = self.shape() else {
            return Err(mismatch("give height x width x channels, or a batch of that"));
        };
        let along = |axis: usize, side: usize| {
            let window = Window::valid(size[axis], stride[axis], 1)?;
            padding.fitted(window, side).ok_or_else(|| mismatch("use a smaller window, or pad"))
        };
        let (down, across) = (along(0, rows)?, along(1, columns)?);
        let shape = [batch, &[down.1, across.1, channels]].concat();
        if self.is_empty() {
            return self.reshape(shape);
        }
        self.reshape(padded::<4>(&self.shape))?
            .slide_layer(kind, [down.0, across.0], None, Ending::REAL)?
            .reshape(shape)
    }
}
