//! Blurring, resizing and warping images of `f32`, such as a model's masks, by the operations that all tensors have.

use super::{Edge, ResizeFilter, checked_frame};
use crate::error::try_zeroed;
use crate::format::element_count;
use crate::ops::image::{Resampling, Stencil, Warp, bilinear};
use crate::tensor::network::layers::{Ending, map_layer};
use crate::{ConvOptions, Error, ErrorKind, PadMode, Result, Tensor};

impl Tensor {
    /// Itself as height × width × any number of channels.
    pub(super) fn float_image(&self, operation: &str) -> Result<Self> {
        let shape = match *self.shape() {
            [height, width] => [height, width, 1],
            [height, width, channels] | [1, height, width, channels] => [height, width, channels],
            _ => {
                let remedy = "reshape it to height × width × channels";
                let message = format!("{operation} needs an image, and shape {:?} is none; {remedy}", self.shape());
                return Err(Error::new(ErrorKind::ShapeMismatch, message));
            }
        };
        checked_frame([shape[0], shape[1]], shape[2]).and_then(|_| self.reshape(shape))
    }

    pub(super) fn blur_of_floats(&self, sigma: f64, edge: Edge) -> Result<Self> {
        let image = self.float_image("blur")?;
        if self.is_empty() || Stencil::gaussian_radius(sigma) == 0 {
            return Ok(self.clone());
        }
        let along = |image: Self, axis: usize| {
            let (len, channels) = (image.shape[axis], image.shape[2]);
            let stencil = Stencil::gaussian(sigma, 0, len, edge);
            let (first, weights) = stencil.taps_along(0);
            let mut sides = [[0; 2]; 3];
            sides[axis] = [first.unsigned_abs(); 2];
            let padded = match edge {
                Edge::Zero => image.pad(sides, PadMode::Constant(0.0)),
                _ => {
                    image.picked(axis, len + weights.len() - 1, |at| edge.source(at as isize + first, len).unwrap_or(0))
                }
            };
            let shape = if axis == 0 { [1, weights.len(), 1, channels] } else { [1, 1, weights.len(), channels] };
            let weights = self.device.tabulate(&shape, |at| weights[at / channels] as f32)?;
            padded?.unsqueeze(0)?.depthwise_conv2d(&weights, &ConvOptions::new())?.squeeze(0)
        };
        self.keeping_axes([1, 0].into_iter().try_fold(image, along)?)
    }

    /// The sum along `axis` of this times `weights`. A value that has no weight does not count, even if it is no number.
    fn weighed(&self, shape: &[usize], weights: &[f32], axis: usize) -> Result<Self> {
        let weights = Ending::REAL.constant(&self.device, shape, weights)?;
        let term =
            map_layer(&[self, &weights], &[], Ending::REAL, |x| (x[1] * x[1]).less(1e-30).select(x[1], x[0] * x[1]));
        term?.sum(axis)
    }

    pub(super) fn resize_of_floats(&self, size: [usize; 2], filter: ResizeFilter) -> Result<Self> {
        let along = |image: Self, axis: usize| {
            let (from, to) = (image.shape[axis], size[axis]);
            if from == to {
                return Ok(image);
            }
            let Resampling { taps, first, weights, .. } = Resampling::new(filter, 0, from, to);
            let picked = image.picked(axis, to * taps, |at| (first[at / taps] + at % taps).min(from - 1))?;
            if taps == 1 {
                return Ok(picked);
            }
            let lines = picked.reshape([&image.shape[..axis], &[to, taps], &image.shape[axis + 1..]].concat())?;
            let shape = [&[to, taps][..], &[1; 2][axis..]].concat();
            lines.weighed(&shape, &Vec::from_iter(weights.iter().map(|&weight| weight as f32)), axis + 1)
        };
        self.keeping_axes([1, 0].into_iter().try_fold(self.float_image("resize")?, along)?)
    }

    /// The host finds the four pixels of each place, and their weights.
    pub(super) fn warp_of_floats(&self, warp: &Warp, [height, width]: [usize; 2]) -> Result<Self> {
        let image = self.float_image("warp")?;
        let (size, channels) = ([image.shape[1], image.shape[0]], image.shape[2]);
        element_count(&[height, width, 4, channels])?;
        let (mut indices, mut weights) =
            (try_zeroed::<u32>(4 * height * width)?, try_zeroed::<f32>(4 * height * width)?);
        for pixel in 0..height * width {
            let at = [pixel % width, pixel / width].map(|n| n as f64);
            for (corner, (place, weight)) in bilinear(warp.place(at)).into_iter().enumerate() {
                let [x, y] = [0, 1].map(|axis| warp.edge.source(place[axis], size[axis]).unwrap_or(0));
                (indices[4 * pixel + corner], weights[4 * pixel + corner]) =
                    ((y * size[0] + x) as u32, (weight * warp.coverage(at)) as f32);
            }
        }
        let corners = image
            .reshape([size[0] * size[1], channels])?
            .gather(&self.device.tensor([height * width, 4], &indices)?)?;
        self.keeping_axes(corners.weighed(&[height * width, 4, 1], &weights, 1)?.reshape([height, width, channels])?)
    }
}
