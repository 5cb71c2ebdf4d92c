//! The CPU form of a layer.

use super::{Layer, LayerKind, Window};
use crate::Result;
use crate::error::try_zeroed;
use crate::format::{Array, HostCells, padded};
use crate::ops::Progress;
use crate::ops::matmul::{cpu::product, in_rows};

/// Elements of patches that are gathered for one product: about what a small core's cache holds.
const PATCH_ELEMENTS: usize = 1 << 16;

impl Layer {
    /// Fills `result`, an image of `shape`.
    pub(super) fn on_host(
        &self,
        arguments: &[Array<&HostCells>],
        shape: [usize; 4],
        result: &mut [f32],
        report: Progress,
    ) -> Result<()> {
        let values = arguments.iter().map(|argument| argument.data.values()).collect::<Result<Vec<_>>>()?;
        let taps =
            Taps { image: &values[0], image_shape: padded(&arguments[0].view.shape), windows: self.windows, shape };
        let given = |index: usize| values.get(index).map_or(&[][..], |values| values);
        let (weights, bias) = match &self.parameters {
            Some(parameters) => (parameters.weights.reals()?, &parameters.bias[..]),
            None => (given(1), given(2)),
        };
        match self.kind {
            LayerKind::Convolution | LayerKind::Dense => {
                taps.convolve(result, report, |rows, sums| dense(rows, weights, shape[3], sums))
            }
            LayerKind::Depthwise => taps.depthwise(weights, result, report),
            LayerKind::Average | LayerKind::Max => taps.pool(self.kind == LayerKind::Max, result, report),
        }?;
        for pixel in result.chunks_mut(shape[3]) {
            pixel.iter_mut().zip(bias).for_each(|(sum, bias)| *sum += bias);
            self.epilogue.activation.apply(pixel);
        }
        Ok(())
    }
}

fn dense(rows: &[f32], weights: &[f32], n: usize, sums: &mut [f32]) -> Result<()> {
    let (m, k) = (sums.len() / n, weights.len() / n);
    if m == 1 {
        // Packing the weights for one row would cost more than the product.
        sums.iter_mut().zip(weights.chunks(k)).for_each(|(to, weights)| *to = dot(rows, weights));
        return Ok(());
    }
    let (a, b) = (
        Array { data: rows, view: in_rows([m, k], k) },
        Array { data: weights, view: in_rows([n, k], k).transposed() },
    );
    product(&a, &b, sums, |_, _| {}, &|_| Ok(()))
}

/// With separate sums, so that the loop vectorises.
fn dot(left: &[f32], right: &[f32]) -> f32 {
    const LANES: usize = 16;
    let (left, right) = (left.chunks_exact(LANES), right.chunks_exact(LANES));
    let rest: f32 = left.remainder().iter().zip(right.remainder()).map(|(a, b)| a * b).sum();
    let mut sums = [0.0; LANES];
    for (left, right) in left.zip(right) {
        sums.iter_mut().zip(left).zip(right).for_each(|((sum, a), b)| *sum += a * b);
    }
    sums.iter().sum::<f32>() + rest
}

struct Taps<'a> {
    image: &'a [f32],
    image_shape: [usize; 4],
    windows: [Window; 2],
    /// Of the result.
    shape: [usize; 4],
}

impl Taps<'_> {
    /// Gives `visit` the index in the window and the channels of each tap of output `pixel` that is inside the image.
    fn for_taps(&self, pixel: usize, mut visit: impl FnMut(usize, &[f32])) {
        let ([_, height, width, channels], [down, across]) = (self.image_shape, &self.windows);
        let (line, x) = (pixel / self.shape[2], pixel % self.shape[2]);
        let (item, y) = (line / self.shape[1], line % self.shape[1]);
        let columns = across.taps_inside(x, width);
        for tap_row in down.taps_inside(y, height) {
            let row = item * height + (y * down.stride + tap_row * down.dilation - down.before);
            for tap_column in columns.clone() {
                let column = x * across.stride + tap_column * across.dilation - across.before;
                let start = (row * width + column) * channels;
                visit(tap_row.wrapping_mul(across.size).wrapping_add(tap_column), &self.image[start..][..channels]);
            }
        }
    }

    fn for_pixels(&self, result: &mut [f32], report: Progress, compute: impl Fn(usize, &mut [f32])) -> Result<()> {
        let [batch, height, width, channels] = self.shape;
        for (line, values) in result.chunks_mut(width * channels).enumerate() {
            report(line as f64 / (batch * height) as f64)?;
            values.chunks_mut(channels).enumerate().for_each(|(x, pixel)| compute(line * width + x, pixel));
        }
        Ok(())
    }

    /// `multiply` gets a row of taps for each of some pixels, and their results to write.
    fn convolve(
        &self,
        result: &mut [f32],
        report: Progress,
        multiply: impl Fn(&[f32], &mut [f32]) -> Result<()>,
    ) -> Result<()> {
        let (channels, outputs) = (self.image_shape[3], self.shape[3]);
        let (terms, pixels) = (self.windows[0].size * self.windows[1].size * channels, result.len() / outputs);
        // Enough rows to pay for packing the weights, unless the rows are huge.
        let band = (PATCH_ELEMENTS / terms).max(64).min((64 * PATCH_ELEMENTS).div_ceil(terms)).min(pixels);
        let in_place = self.windows.iter().all(Window::is_pointwise);
        let mut patches = try_zeroed(if in_place { 0 } else { band * terms })?;
        for (first, result) in (0..pixels).step_by(band).zip(result.chunks_mut(band * outputs)) {
            report(first as f64 / pixels as f64)?;
            let len = result.len() / outputs * terms;
            if in_place {
                multiply(&self.image[first * terms..][..len], result)?;
                continue;
            }
            patches.fill(0.0);
            for (pixel, patch) in (first..).zip(patches[..len].chunks_mut(terms)) {
                self.for_taps(pixel, |tap, values| patch[tap * channels..][..channels].copy_from_slice(values));
            }
            multiply(&patches[..len], result)?;
        }
        Ok(())
    }

    fn depthwise(&self, weights: &[f32], result: &mut [f32], report: Progress) -> Result<()> {
        let outputs = self.shape[3];
        let multiplier = outputs / self.image_shape[3];
        self.for_pixels(result, report, |pixel, sums| {
            self.for_taps(pixel, |tap, values| {
                let weights = &weights[tap * outputs..][..outputs];
                if multiplier == 1 {
                    return sums.iter_mut().zip(weights).zip(values).for_each(|((sum, w), x)| *sum += w * x);
                }
                for ((sums, weights), x) in sums.chunks_mut(multiplier).zip(weights.chunks(multiplier)).zip(values) {
                    sums.iter_mut().zip(weights).for_each(|(sum, w)| *sum += w * x);
                }
            });
        })
    }

    fn pool(&self, takes_max: bool, result: &mut [f32], report: Progress) -> Result<()> {
        self.for_pixels(result, report, |pixel, pooled| match takes_max {
            false => {
                let mut taps = 0u32;
                self.for_taps(pixel, |_, values| {
                    pooled.iter_mut().zip(values).for_each(|(sum, x)| *sum += x);
                    taps += 1;
                });
                pooled.iter_mut().for_each(|sum| *sum /= taps as f32);
            }
            true => {
                pooled.fill(f32::NEG_INFINITY);
                self.for_taps(pixel, |_, values| {
                    for (most, &x) in pooled.iter_mut().zip(values) {
                        *most = if x > *most || x.is_nan() { x } else { *most };
                    }
                });
            }
        })
    }
}
