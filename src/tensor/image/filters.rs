//! Blurring, convolving, and the other functions of a pixel's neighbours.

use super::{Edge, ResizeFilter, check_weights, past_limit};
use crate::ops::image::{Effect, Filter, ImageShape, LONGEST_REACH, MAX_SIDE, Stencil, Tolerance};
use crate::tensor::check_length;
use crate::{Accuracy, ElementType, Error, Result, Tensor};

/// The most weights in a convolution.
const MAX_WEIGHTS: usize = 4096;
/// The longest side of an erosion's or a dilation's window.
const MAX_WINDOW: usize = 1024;

/// The least deviation, in the pixels of a shrunken image, that hides those pixels when it is enlarged again.
const LEAST_SHRUNKEN_SIGMA: f64 = 2.4;
/// In pixels. Exactly between two, a sampler would round every tie up, and brighten the image by half a level at each halving.
const OFF_THE_TIE: f64 = 1.0 / 128.0;
/// The fewest pixels along a side of such an image.
const LEAST_SHRUNKEN_SIDE: usize = 8;

impl Tensor {
    /// A Gaussian blur of each channel of an image, with a deviation of `sigma` pixels.
    ///
    /// An image is a `u8` tensor of height × width × 1 to 4 channels, or of height × width. The result is within one
    /// level (two with half arithmetic) of `scipy.ndimage.gaussian_filter` on floats, whose weights end at four
    /// deviations. For straight alpha, see [`premultiply_alpha`](Self::premultiply_alpha). It takes `f32` images too, of any
    /// number of channels. Under [`Accuracy::Fast`], a wide blur with [`Edge::Reflect`] is done on a shrunken image, and is within
    /// three levels on a photo.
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
        if sigma.is_nan() || sigma < 0.0 {
            return Err(Error::invalid(format!(
                "{sigma} is no deviation for a blur; give a sigma of 0 or more pixels"
            )));
        }
        if sigma > MAX_SIDE as f32 {
            return Err(past_limit(format!("a sigma of {sigma} is past the limit of {MAX_SIDE}; give a smaller one")));
        }
        if self.element == ElementType::F32 {
            return self.blur_of_floats(sigma.into(), edge);
        }
        let frame = self.frame("blur")?;
        if self.is_empty() || Stencil::gaussian_radius(sigma.into()) == 0 {
            return Ok(self.clone());
        }
        let is_fast = edge == Edge::Reflect && self.device.caps().is_some_and(|caps| caps.accuracy == Accuracy::Fast);
        let most = (f64::from(sigma) / LEAST_SHRUNKEN_SIGMA)
            .min((frame.size[0].min(frame.size[1]) / LEAST_SHRUNKEN_SIDE) as f64);
        match most as usize {
            factor @ 2.. if is_fast => self.shrunken_blur(sigma.into(), factor.ilog2(), frame),
            _ => self.image_from(Effect::Blur(sigma, edge), frame),
        }
    }

    /// Halves the image some times, blurs that and enlarges it. Shrinking and enlarging blur too, which the deviation leaves out.
    fn shrunken_blur(&self, sigma: f64, halvings: u32, frame: ImageShape) -> Result<Self> {
        let (mut small, mut size) = (self.clone(), frame.size);
        for halving in 0..halvings {
            let is_even = size.iter().all(|side| side % 2 == 0);
            size = size.map(|side| side.div_ceil(2));
            // The sampler's mean of four is an area's only where the sides halve exactly.
            small = if is_even {
                small.stretched(size, Tolerance::Loose, if halving % 2 == 0 { OFF_THE_TIE } else { -OFF_THE_TIE })?
            } else {
                small.resize([size[1], size[0]], ResizeFilter::Area)?
            };
        }
        let area = (frame.size[0] * frame.size[1]) as f64 / (size[0] * size[1]) as f64;
        let rest = ((sigma * sigma - (area - 1.0) / 12.0 - area / 6.0) / area).sqrt();
        let blurred = small.image_from(Effect::Blur(rest as f32, Edge::Reflect), ImageShape { size, ..frame })?;
        blurred.stretched(frame.size, Tolerance::Loose, 0.0)
    }

    /// The least of each channel in a window of `[rows, columns]` around each pixel, as OpenCV's `erode` with a rectangle.
    ///
    /// Pixels outside the image do not count. A window of an even side reaches one pixel further before the middle than after it.
    ///
    /// ```
    /// let row = glesium::Device::new()?.tensor([1, 5], &[9u8, 9, 2, 9, 7])?;
    /// assert_eq!(row.erode([1, 3])?.to_vec::<u8>()?, [9, 2, 2, 2, 7]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image, a side of the window is not from 1 to 1024, or memory runs out.
    pub fn erode(&self, window: [usize; 2]) -> Result<Self> {
        self.extreme("erode", false, window)
    }

    /// As [`erode`](Self::erode), with the largest.
    ///
    /// # Errors
    /// As for that.
    pub fn dilate(&self, window: [usize; 2]) -> Result<Self> {
        self.extreme("dilate", true, window)
    }

    /// A large window is several small ones in turn.
    fn extreme(&self, operation: &str, is_largest: bool, [rows, columns]: [usize; 2]) -> Result<Self> {
        let frame = self.frame(operation)?;
        if rows.min(columns) == 0 {
            return Err(Error::invalid(format!(
                "{operation} was given a window with no pixels; give sides of at least 1"
            )));
        }
        if rows.max(columns) > MAX_WINDOW {
            let side = rows.max(columns);
            return Err(past_limit(format!(
                "{operation}: a window side of {side} is past the limit of {MAX_WINDOW}; do it twice"
            )));
        }
        let sides = [columns, rows];
        let mut left =
            [0, 1].map(|axis| [sides[axis] / 2, (sides[axis] - 1) / 2].map(|reach| reach.min(frame.size[axis])));
        let mut image = self.clone();
        while left != [[0; 2]; 2] {
            let reach = left.map(|ends| ends.map(|reach| reach.min(LONGEST_REACH)));
            left = left.map(|ends| ends.map(|reach| reach.saturating_sub(LONGEST_REACH)));
            image = image.image_from(Effect::Extreme { is_largest, reach }, frame)?;
        }
        Ok(image)
    }

    /// The median of each channel in the 3×3 pixels around each, with the edge repeated: OpenCV's `medianBlur` of size 3.
    ///
    /// # Errors
    /// If this is no image, or memory runs out.
    pub fn median_3x3(&self) -> Result<Self> {
        self.image_from(Effect::Around { is_median: true, edge: Edge::Nearest }, self.frame("median_3x3")?)
    }

    /// The length of each channel's 3×3 Sobel gradient, rounded, and saturating at 255. For one derivative, see [`convolve`](Self::convolve).
    ///
    /// # Errors
    /// If this is no image, or memory runs out.
    pub fn sobel(&self, edge: Edge) -> Result<Self> {
        self.image_from(Effect::Around { is_median: false, edge }, self.frame("sobel")?)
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
