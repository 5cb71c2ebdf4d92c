//! Resizing, cropping and turning.

use std::ops::Range;

use super::{Edge, ResizeFilter, checked_frame};
use crate::format::View;
use crate::ops::image::{Effect, Filter, ImageShape, Resampling};
use crate::{Error, Result, Tensor};

/// Pixels that are too few to matter.
const SMALL: u64 = 1 << 20;

impl Tensor {
    /// An image resized to `[height, width]`, each channel alone.
    ///
    /// The result is within one level (two with half arithmetic) of the filter's definition, and `Nearest` is exact.
    /// For straight alpha, see [`premultiply_alpha`](Self::premultiply_alpha).
    ///
    /// ```
    /// use glesium::{Device, ResizeFilter};
    ///
    /// let image = Device::new()?.tensor([2, 4], &[0u8, 20, 100, 100, 40, 60, 200, 200])?;
    /// assert_eq!(image.resize([1, 2], ResizeFilter::Area)?.to_vec::<u8>()?, [30, 150]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image, it is empty and the result is not, the result is past the limits, or memory runs out.
    pub fn resize(&self, size: [usize; 2], filter: ResizeFilter) -> Result<Self> {
        let from = self.frame("resize")?;
        let to = checked_frame(size, from.channels)?;
        if size.contains(&0) {
            return self.image_from(Effect::None, to);
        }
        if self.is_empty() {
            let shape = self.shape();
            return Err(Error::invalid(format!("an image of shape {shape:?} has nothing to resize; give it a pixel")));
        }
        let along = |axis: usize| Filter::Resampling(Resampling::new(filter, axis, from.size[axis], to.size[axis]));
        let pixels = |width: usize, height: usize| width as u64 * height as u64;
        let largest =
            [from, to].map(|ImageShape { size, .. }| 4 * pixels(size[0], size[1])).into_iter().fold(SMALL, u64::max);
        let operation = match [0, 1].map(|axis| to.size[axis] == from.size[axis]) {
            [true, true] => return Ok(self.clone()),
            [x, y] if x || y => Effect::Filter(along(usize::from(x)), Edge::Nearest),
            // Rows go first, as in Pillow, unless that would make an image far larger than both.
            _ if pixels(to.size[0], from.size[1]) > largest => Effect::Separable([along(1), along(0)], Edge::Nearest),
            _ => Effect::Separable([along(0), along(1)], Edge::Nearest),
        };
        self.image_from(operation, to)
    }

    /// Some rows and columns of an image, copied.
    ///
    /// # Errors
    /// If this is no image, a range runs backwards or past the image, or memory runs out.
    pub fn crop(&self, rows: Range<usize>, columns: Range<usize>) -> Result<Self> {
        let frame = self.frame("crop")?;
        let [width, height] = frame.size;
        if rows.start > rows.end || rows.end > height || columns.start > columns.end || columns.end > width {
            return Err(Error::invalid(format!(
                "rows {rows:?} and columns {columns:?} are no part of this image; keep within 0..{height} and 0..{width}"
            )));
        }
        let part = View::whole(&frame.shape()).slice(0, rows).slice(1, columns);
        self.keeping_axes(self.copy_of(part.clone(), &part.shape)?)
    }

    /// An image turned counterclockwise by some quarters, as by NumPy's `rot90`. A negative number turns it clockwise.
    ///
    /// ```
    /// let image = glesium::Device::new()?.tensor([2, 3], &[1u8, 2, 3, 4, 5, 6])?;
    /// assert_eq!(image.quarter_turns(-1)?.to_vec::<u8>()?, [4, 1, 5, 2, 6, 3]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image, or memory runs out.
    pub fn quarter_turns(&self, counterclockwise: i32) -> Result<Self> {
        let mut frame = self.frame("quarter_turns")?;
        let quarters = counterclockwise.rem_euclid(4) as usize;
        if quarters == 0 {
            return Ok(self.clone());
        }
        frame.size.rotate_left(quarters % 2);
        self.image_from(Effect::Rotation(quarters), frame)
    }
}
