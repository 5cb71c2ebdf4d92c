//! Sampling an image at the places that a matrix or a map gives.

use super::{Edge, checked_frame, run};
use crate::ElementType::{F32, I32, U32};
use crate::format::View;
use crate::ops::image::{Effect, FURTHEST, ImageShape, Matrix, Tolerance, Warp, in_reach};
use crate::{Error, Result, Tensor};

/// A place counts in so many parts of a pixel.
const PARTS: i32 = 256;

/// `None` for one that flattens the picture.
fn inverse(matrix: Matrix) -> Option<Matrix> {
    let minor = |row: usize, column: usize| {
        let at = |down: usize, across: usize| matrix[(row + down) % 3][(column + across) % 3];
        at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1)
    };
    let determinant: f64 = (0..3).map(|column| matrix[0][column] * minor(0, column)).sum();
    let inverse = [0, 1, 2].map(|row| [0, 1, 2].map(|column| minor(column, row) / determinant));
    inverse.as_flattened().iter().all(|entry| entry.is_finite()).then_some(inverse)
}

pub(super) fn nothing_to_sample(operation: &str, image: &Tensor) -> Error {
    Error::invalid(format!("an image of shape {:?} has nothing to {operation}; give it a pixel", image.shape()))
}

impl Tensor {
    /// An image of `[height, width]` in which each pixel of this one has moved to where `matrix` takes it, sampled bilinearly.
    ///
    /// As in OpenCV's `warpAffine` and `warpPerspective`, the matrix has 6 or 9 numbers by rows, leads from this image to the result,
    /// and takes `(x, y, 1)` with the centres of pixels at whole numbers. The result is within two levels, or three in half arithmetic.
    /// It takes `f32` images too, of any number of channels.
    ///
    /// ```
    /// use glesium::{Device, Edge};
    ///
    /// let row = Device::new()?.tensor([1, 3], &[10u8, 20, 30])?;
    /// let moved = row.warp(&[1.0, 0.0, 1.0, 0.0, 1.0, 0.0], [1, 4], Edge::Zero)?;
    /// assert_eq!(moved.to_vec::<u8>()?, [0, 10, 20, 30]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image or is empty, the matrix has another length or no inverse, the result is past the limits, or memory runs out.
    pub fn warp(&self, matrix: &[f64], size: [usize; 2], edge: Edge) -> Result<Self> {
        let rows = match *matrix {
            [a, b, c, d, e, f] => [[a, b, c], [d, e, f], [0.0, 0.0, 1.0]],
            [a, b, c, d, e, f, g, h, i] => [[a, b, c], [d, e, f], [g, h, i]],
            _ => return Err(Error::invalid(format!("{} numbers are no matrix for a warp; give 6 or 9", matrix.len()))),
        };
        let flat =
            || Error::invalid(format!("the matrix {matrix:?} has no inverse; give finite numbers that keep some area"));
        self.warped(&Warp::new(inverse(rows).ok_or_else(flat)?, self.image_size("warp")?, edge, Tolerance::Loose), size)
    }

    /// The width and height of an image of bytes or of floats.
    pub(super) fn image_size(&self, operation: &str) -> Result<[usize; 2]> {
        if self.element != F32 {
            return Ok(self.frame(operation)?.size);
        }
        self.float_image(operation).map(|image| [image.shape[1], image.shape[0]])
    }

    /// For a result of `[height, width]`.
    pub(super) fn warped(&self, warp: &Warp, size: [usize; 2]) -> Result<Self> {
        if self.is_empty() {
            return Err(nothing_to_sample("warp", self));
        }
        if self.element == F32 {
            let channels = self.float_image("warp")?.shape[2];
            checked_frame(size, channels)?;
            return if size.contains(&0) {
                self.keeping_axes(self.device.zeros([size[0], size[1], channels])?)
            } else {
                self.warp_of_floats(warp, size)
            };
        }
        let from = self.frame("warp")?;
        let to = checked_frame(size, from.channels)?;
        if size.contains(&0) || self.device.caps().is_none_or(|caps| warp.is_drawable(caps, [from.size, to.size])) {
            return self.image_from(Effect::Warp(*warp), to);
        }
        let at = |pixel: usize| [pixel % size[1], pixel / size[1]].map(|n| n as f64);
        let places = |axis: usize| {
            let place = |pixel| (in_reach(warp.place(at(pixel))[axis]) * f64::from(PARTS)).round() as i32;
            self.device.tabulate(&size, place)
        };
        let sampled = self.sampled_at([places(0)?, places(1)?], warp.edge)?;
        let Some((_, fill)) = warp.borders else { return Ok(sampled) };
        let background = self.device.tensor([to.channels], &fill[..to.channels])?.broadcast_to(to.shape())?;
        sampled.composite(
            &background,
            &self.device.tabulate(&size, |pixel| (255.0 * warp.coverage(at(pixel))).round() as u8)?,
        )
    }

    /// An image in which each pixel is a bilinear sample of this one, at the `(x, y)` that `map` has for it: OpenCV's `remap`.
    ///
    /// `map` is `f32`, of height × width × 2, with the centres of pixels at whole numbers. Places count in 256ths of a pixel on every
    /// device, so the result is within two levels, or three in half arithmetic. NaN lies far before the image. A recording prepares a
    /// map that is none of its inputs only once, which is most of the work on a small chip.
    ///
    /// # Errors
    /// If this is no image or is empty, `map` is no such tensor of this device, or memory runs out.
    pub fn remap(&self, map: &Self, edge: Edge) -> Result<Self> {
        let channels = self.frame("remap")?.channels;
        self.device.check_same(&map.device, "remap")?;
        map.check_element::<f32>("a map")?;
        let (&[height, width, 2] | &[1, height, width, 2]) = map.shape() else {
            return Err(Error::shapes("remap", &self.shape, &map.shape, "give a map of height × width × 2"));
        };
        let to = checked_frame([height, width], channels)?;
        if self.is_empty() {
            return Err(nothing_to_sample("remap", self));
        }
        if map.is_empty() {
            return self.image_from(Effect::None, to);
        }
        let places = |axis: usize| map.reshape([height, width, 2])?.slice(2, axis..axis + 1)?.squeeze(2)?.in_parts();
        self.sampled_at(self.device.quietly(|| Result::Ok([places(0)?, places(1)?]))?, edge)
    }

    /// Floats as whole parts of a pixel.
    fn in_parts(&self) -> Result<Self> {
        let furthest = FURTHEST as i32 * PARTS;
        if !self.device.caps().is_some_and(|caps| caps.half()) {
            let parts = self.mul(PARTS)?.round()?.clamp(-furthest, furthest)?.cast(I32)?;
            return self.is_nan()?.select(-furthest, &parts);
        }
        // From the bits, since half arithmetic would round the floats to eleven of theirs.
        let bits = self.bit_cast(U32)?;
        let size = bits.bit_and(0x7FFF_FFFF)?;
        let dropped = self.device.full([], 148u32)?.sub(&size.shift_right(23)?.clamp(117, 148)?)?;
        let halves = bits.shift_left(8)?.bit_or(1u32 << 31)?.shift_right(1)?.shift_right(&dropped)?;
        let parts = halves.add(1)?.shift_right(1)?.minimum(furthest)?.cast(I32)?;
        bits.greater(f32::INFINITY.to_bits())?.select(&parts.neg()?, &parts)
    }

    /// `places` are x and y, in parts of a pixel.
    fn sampled_at(&self, places: [Self; 2], edge: Edge) -> Result<Self> {
        let ImageShape { size, channels } = self.frame("remap")?;
        let inside = |axis: usize| {
            let (places, len) = (&places[axis], size[axis] as i32 * PARTS);
            let Some(period) = edge.period(size[axis]).map(|period| period as i32 * PARTS) else {
                return places.clamp(-PARTS, len)?.add(PARTS);
            };
            let within = places.add((FURTHEST as i32 * PARTS / period + 1) * period)?.rem(period)?;
            // A mirrored period runs back from its middle.
            let turn = period - if edge == Edge::Reflect { PARTS } else { 0 };
            if edge == Edge::Wrap { within } else { within.minimum(&within.neg()?.add(turn)?)? }.add(PARTS)
        };
        let [xs, ys] = self.device.quietly(|| Result::Ok([inside(0)?, inside(1)?]))?;
        let to = ImageShape { size: [xs.shape[1], xs.shape[0]], channels };
        let words = View::whole(&[to.size[1], to.size[0], 1]);
        let sources = [self.pixels()?, xs.viewed(words.clone()), ys.viewed(words)];
        self.keeping_axes(run(&self.device, &sources, Effect::Remap(edge), None, to)?)
    }
}
