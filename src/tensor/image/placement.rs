//! From a frame to a model's input, and from the model's boxes and points back to the frame.

use super::Edge;
use super::warp::nothing_to_sample;
use crate::ops::image::{Matrix, Tolerance, Warp};
use crate::{Error, Result, Tensor};

/// Where the result of [`Tensor::letterbox`] or [`Tensor::turned_crop`] lies in the image that it was made from.
///
/// Coordinates are `[x, y]` in pixels from an image's top left corner, so the centre of its first pixel is at `[0.5, 0.5]`.
/// Multiply a model's coordinates from 0 to 1 by the width and height of its input first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement([[f64; 3]; 2]);

impl Placement {
    /// The rows of the matrix that takes the result's `(x, y, 1)` to the source's `x` and `y`.
    pub fn matrix(&self) -> [[f64; 3]; 2] {
        self.0
    }

    /// Where a point of the result lies in the source.
    pub fn point_in_source(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        self.0.map(|row| (row[0] * f64::from(x) + row[1] * f64::from(y) + row[2]) as f32)
    }

    /// The least upright box in the source that holds a box of the result. Both are `[left, top, right, bottom]`.
    pub fn box_in_source(&self, [left, top, right, bottom]: [f32; 4]) -> [f32; 4] {
        let corners =
            [[left, top], [right, top], [left, bottom], [right, bottom]].map(|corner| self.point_in_source(corner));
        let end = |axis: usize, end: fn(f32, f32) -> f32| {
            corners.iter().fold(corners[0][axis], |best, corner| end(best, corner[axis]))
        };
        [end(0, f32::min), end(1, f32::min), end(0, f32::max), end(1, f32::max)]
    }

    /// Of a source of one width and height, stretched over `size` pixels from `at` on.
    pub(super) fn stretching(source: [usize; 2], at: [usize; 2], size: [usize; 2]) -> Self {
        let [x, y] = [0, 1].map(|axis| source[axis] as f64 / size[axis].max(1) as f64);
        Self([[x, 0.0, -x * at[0] as f64], [0.0, y, -y * at[1] as f64]])
    }

    /// With the centres of pixels at whole numbers.
    pub(super) fn between_centres(&self) -> Matrix {
        let [x, y] = self.0.map(|[across, down, origin]| [across, down, origin + 0.5 * (across + down) - 0.5]);
        [x, y, [0.0, 0.0, 1.0]]
    }
}

impl Tensor {
    /// Fits an image into `[height, width]` with its proportions kept, in the middle of bars that have the first channels of `fill`.
    ///
    /// It is sampled as by [`warp`](Self::warp), and so as by OpenCV's `INTER_LINEAR`. In a recording, this and
    /// [`normalize`](Self::normalize) are one draw into a model's input.
    ///
    /// ```
    /// let frame = glesium::Device::new()?.tensor([2, 4], &[200u8; 8])?;
    /// let (input, placement) = frame.letterbox([4, 4], [114; 4])?;
    /// assert_eq!(input.to_vec::<u8>()?, [[114; 4], [200; 4], [200; 4], [114; 4]].concat());
    /// assert_eq!(placement.box_in_source([0.0, 1.0, 2.0, 3.0]), [0.0, 0.0, 2.0, 2.0]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image of bytes or is empty, the result is past the limits, or memory runs out.
    pub fn letterbox(&self, [height, width]: [usize; 2], fill: [u8; 4]) -> Result<(Self, Placement)> {
        let (from, to) = (self.frame("letterbox")?.size, [width, height]);
        if self.is_empty() {
            return Err(nothing_to_sample("letterbox", self));
        }
        let scale = (width as f64 / from[0] as f64).min(height as f64 / from[1] as f64);
        let size = [0, 1].map(|axis| ((from[axis] as f64 * scale).round() as usize).max(1).min(to[axis]));
        let at = [0, 1].map(|axis| (to[axis] - size[axis]) / 2);
        let placement = Placement::stretching(from, at, size);
        // Twice the distance from the bars, and some more, so that each pixel is clearly on one side.
        let [[left, top], [right, bottom]] =
            [at, [at[0] + size[0], at[1] + size[1]]].map(|corner| corner.map(|n| 2.0 * n as f64));
        let rows = [[2.0, 0.0, 1.5 - left], [0.0, 2.0, 1.5 - top], [-2.0, 0.0, right - 0.5], [0.0, -2.0, bottom - 0.5]];
        let warp = Warp {
            borders: Some((rows, fill)),
            ..Warp::new(placement.between_centres(), from, Edge::Nearest, Tolerance::Loose)
        };
        Ok((self.warped(&warp, [height, width])?, placement))
    }

    /// A turned rectangle of an image, upright in `size` pixels, as a landmark model wants its region of interest.
    ///
    /// `centre` is its `[x, y]`, and `extent` and `size` are `[height, width]`. `angle` is how far the rectangle is turned clockwise in
    /// this image, in radians. It is sampled as by [`warp`](Self::warp).
    ///
    /// # Errors
    /// If this is no image or is empty, a number is not finite, the result is past the limits, or memory runs out.
    pub fn turned_crop(
        &self,
        centre: [f32; 2],
        extent: [f32; 2],
        angle: f32,
        size: [usize; 2],
        edge: Edge,
    ) -> Result<(Self, Placement)> {
        if !centre.iter().chain(&extent).chain([&angle]).all(|number| number.is_finite()) {
            return Err(Error::invalid(format!(
                "a rectangle of {extent:?} at {centre:?}, turned by {angle}, is nowhere; give finite numbers"
            )));
        }
        let (sine, cosine) = f64::from(angle).sin_cos();
        let [down, across] = [0, 1].map(|axis| f64::from(extent[axis]) / size[axis].max(1) as f64);
        let row =
            |x: f64, y: f64, centre: f32| [x, y, f64::from(centre) - (x * size[1] as f64 + y * size[0] as f64) / 2.0];
        let placement =
            Placement([row(cosine * across, -sine * down, centre[0]), row(sine * across, cosine * down, centre[1])]);
        let warp = Warp::new(placement.between_centres(), self.image_size("turned_crop")?, edge, Tolerance::Loose);
        Ok((self.warped(&warp, size)?, placement))
    }
}
