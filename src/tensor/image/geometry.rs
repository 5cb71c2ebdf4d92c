//! Resizing, cropping and turning.

use std::ops::Range;

use super::warp::nothing_to_sample;
use super::{Edge, Placement, ResizeFilter, checked_frame, run};
use crate::format::View;
use crate::ops::image::{Effect, Filter, ImageShape, Resampling, Tolerance, Warp};
use crate::{ElementType, Error, Result, Tensor};

/// Pixels that are too few to matter.
const SMALL: u64 = 1 << 20;

impl Tensor {
    /// An image resized to `[height, width]`, each channel alone.
    ///
    /// The result is within one level (two with half arithmetic) of the filter's definition, and `Nearest` is exact.
    /// For straight alpha, see [`premultiply_alpha`](Self::premultiply_alpha). It takes `f32` images too, of any number of channels.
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
        let channels = if self.element == ElementType::F32 {
            self.float_image("resize")?.shape[2]
        } else {
            self.frame("resize")?.channels
        };
        let (from, to) = (ImageShape { size: self.image_size("resize")?, channels }, checked_frame(size, channels)?);
        match (to.shape().contains(&0), self.element) {
            (true, ElementType::F32) => return self.keeping_axes(self.device.zeros(to.shape())?),
            (true, _) => return self.image_from(Effect::None, to),
            _ if self.is_empty() => return Err(nothing_to_sample("resize", self)),
            _ if to == from => return Ok(self.clone()),
            (_, ElementType::F32) => return self.resize_of_floats(size, filter),
            _ => {}
        }
        // Enlarging widens no triangle.
        let grows = to.size[0] >= from.size[0] && to.size[1] >= from.size[1];
        if filter == ResizeFilter::BilinearAliased || filter == ResizeFilter::Bilinear && grows {
            return self.stretched(to.size, Tolerance::Close, 0.0);
        }
        self.resampled(to, filter)
    }

    /// Between the nearest pixels, to a width and height, and in one draw where the device can. That samples `shift` pixels further on.
    pub(super) fn stretched(&self, size: [usize; 2], tolerance: Tolerance, shift: f64) -> Result<Self> {
        let from = self.frame("resize")?;
        let mut matrix = Placement::stretching(from.size, [0, 0], size).between_centres();
        matrix[..2].iter_mut().for_each(|row| row[2] += shift);
        let warp = Warp::new(matrix, from.size, Edge::Nearest, tolerance);
        match self.device.caps().is_some_and(|caps| warp.is_drawable(caps, [from.size, size])) {
            true => self.image_from(Effect::Warp(warp), ImageShape { size, ..from }),
            false => self.resampled(ImageShape { size, ..from }, ResizeFilter::BilinearAliased),
        }
    }

    fn resampled(&self, to: ImageShape, filter: ResizeFilter) -> Result<Self> {
        let from = self.frame("resize")?;
        let along = |axis: usize| Filter::Resampling(Resampling::new(filter, axis, from.size[axis], to.size[axis]));
        let pixels = |width: usize, height: usize| width as u64 * height as u64;
        let largest =
            [from, to].map(|ImageShape { size, .. }| 4 * pixels(size[0], size[1])).into_iter().fold(SMALL, u64::max);
        // A cubic overshoots and is clamped between the axes, so their order shows. This is Pillow 13's rule.
        let lost = |axis: usize| from.size[axis].saturating_sub(to.size[axis]);
        let is_mainly_flattened = filter == ResizeFilter::Bicubic && lost(1) > 2 * lost(0);
        let operation = match [0, 1].map(|axis| to.size[axis] == from.size[axis]) {
            [true, true] => return Ok(self.clone()),
            [x, y] if x || y => Effect::Filter(along(usize::from(x)), Edge::Nearest),
            // Rows go first, as in Pillow, unless that would make an image far larger than both.
            _ if is_mainly_flattened || pixels(to.size[0], from.size[1]) > largest => {
                Effect::Separable([along(1), along(0)], Edge::Nearest)
            }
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
        let to = ImageShape { size: [part.shape[1], part.shape[0]], ..frame };
        self.keeping_axes(match self.data.layout.is_surface() {
            true => run(&self.device, &[self.viewed(part)], Effect::None, None, to),
            false => self.copy_of(part, &to.shape()),
        }?)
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
        let frame = self.frame("quarter_turns")?;
        let ([right, bottom], turned) = (frame.size.map(|side| side as f64 - 1.0), [frame.size[1], frame.size[0]]);
        match counterclockwise.rem_euclid(4) {
            0 => Ok(self.clone()),
            1 => self.rearranged([[0.0, -1.0, right], [1.0, 0.0, 0.0]], turned),
            2 => self.rearranged([[-1.0, 0.0, right], [0.0, -1.0, bottom]], frame.size),
            _ => self.rearranged([[0.0, 1.0, 0.0], [-1.0, 0.0, bottom]], turned),
        }
    }

    /// An image upside down along axis 0, or mirrored along axis 1. `None` for any other tensor or axis.
    pub(in crate::tensor) fn flipped_image(&self, axis: usize) -> Option<Result<Self>> {
        let size = (self.element == ElementType::U8 && self.shape.len() == 3 && axis < 2)
            .then(|| self.frame("flip").ok())??
            .size;
        let mut rows = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        (rows[1 - axis][1 - axis], rows[1 - axis][2]) = (-1.0, size[1 - axis] as f64 - 1.0);
        Some(self.rearranged(rows, size))
    }

    /// An image of a width and height whose pixels come from the whole places that these rows give.
    fn rearranged(&self, [x, y]: [[f64; 3]; 2], size: [usize; 2]) -> Result<Self> {
        let frame = self.frame("an image operation")?;
        let warp = Warp::new([x, y, [0.0, 0.0, 1.0]], frame.size, Edge::Nearest, Tolerance::Exact);
        self.image_from(Effect::Warp(warp), ImageShape { size, ..frame })
    }
}
