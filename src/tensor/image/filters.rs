//! Blurring and convolving.

use super::{Edge, check_weights, past_limit};
use crate::ops::image::{Effect, Filter, MAX_SIDE, Stencil};
use crate::tensor::check_length;
use crate::{Error, Result, Tensor};

/// The most weights in a convolution.
const MAX_WEIGHTS: usize = 4096;

impl Tensor {
    /// A Gaussian blur of each channel of an image, with a deviation of `sigma` pixels.
    ///
    /// An image is a `u8` tensor of height × width × 1 to 4 channels, or of height × width. The result is within one
    /// level (two with half arithmetic) of `scipy.ndimage.gaussian_filter` on floats, whose weights end at four
    /// deviations. For straight alpha, see [`premultiply_alpha`](Self::premultiply_alpha).
    ///
    /// ```
    /// use glesium::{Device, Edge};
    ///
    /// let row = Device::new()?.tensor([1, 5], &[0u8, 0, 100, 0, 0])?;
    /// assert_eq!(row.blur(1.0, Edge::Reflect)?.to_vec::<u8>()?, [6, 24, 40, 24, 6]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image, `sigma` is not from 0 to 65,536, or memory runs out.
    pub fn blur(&self, sigma: f32, edge: Edge) -> Result<Self> {
        let frame = self.frame("blur")?;
        if sigma.is_nan() || sigma < 0.0 {
            return Err(Error::invalid(format!(
                "{sigma} is no deviation for a blur; give a sigma of 0 or more pixels"
            )));
        }
        if sigma > MAX_SIDE as f32 {
            return Err(past_limit(format!("a sigma of {sigma} is past the limit of {MAX_SIDE}; give a smaller one")));
        }
        if self.is_empty() || Stencil::gaussian_radius(sigma.into()) == 0 {
            return Ok(self.clone());
        }
        let filters = [0, 1].map(|axis| Filter::Stencil(Stencil::gaussian(sigma.into(), axis, frame.size[axis], edge)));
        self.image_from(Effect::Separable(filters, edge), frame)
    }

    /// Convolves each channel of an image with `weights`, in `[rows, columns]`, and adds `offset` levels.
    ///
    /// As in `scipy.ndimage.convolve` the weights are flipped; reverse them for a correlation, as OpenCV's `filter2D`
    /// is. Results are rounded, and saturate at 0 and 255. For `f32` layers, see [`conv2d`](Self::conv2d).
    ///
    /// ```
    /// use glesium::{Device, Edge};
    ///
    /// let row = Device::new()?.tensor([1, 4], &[10u8, 20, 50, 40])?;
    /// let slope = row.convolve([1, 3], &[1.0, 0.0, -1.0], 128.0, Edge::Nearest)?;
    /// assert_eq!(slope.to_vec::<u8>()?, [138, 168, 148, 118]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image, the weights do not fill their shape, there are none or more than 4096, their absolute
    /// values add up to more than 128, the offset is beyond ±16,384, or memory runs out.
    pub fn convolve(&self, [rows, columns]: [usize; 2], weights: &[f32], offset: f32, edge: Edge) -> Result<Self> {
        let frame = self.frame("convolve")?;
        match check_length("the slice of weights", &[rows, columns], weights.len())? {
            0 => return Err(Error::invalid("convolve was given no weights; give at least one")),
            1..=MAX_WEIGHTS => check_weights("convolve", weights, offset)?,
            count => {
                return Err(past_limit(format!(
                    "{count} weights are past the limit of {MAX_WEIGHTS}; convolve with a row and then with a column"
                )));
            }
        }
        let filter = Filter::Stencil(Stencil::convolution([columns, rows], weights, offset));
        self.image_from(Effect::Filter(filter, edge), frame)
    }
}
