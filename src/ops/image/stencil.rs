//! Weights that are the same for every pixel: a Gaussian, or a user's.

use super::Edge;

/// `result[p] = offset + Σ weights[k] * source[p + origin + k]`, with the weights in rows.
#[derive(Clone)]
pub(crate) struct Stencil {
    pub(super) size: [usize; 2],
    pub(super) origin: [isize; 2],
    pub(super) weights: Vec<f64>,
    pub(super) offset: f64,
}

impl Stencil {
    /// A convolution flips its weights, and counts them from the middle one, or the one after the middle.
    pub fn convolution(size: [usize; 2], weights: &[f32], offset: f32) -> Self {
        Self {
            size,
            origin: size.map(|side| -((side as isize - 1) / 2)),
            weights: weights.iter().rev().map(|&weight| weight.into()).collect(),
            offset: offset.into(),
        }
    }

    /// The taps on each side of a Gaussian's middle: four deviations, as in SciPy.
    pub fn gaussian_radius(sigma: f64) -> usize {
        (4.0 * sigma + 0.5) as usize
    }

    /// Its first tap along `axis`, and its weights.
    pub fn taps_along(&self, axis: usize) -> (isize, &[f64]) {
        (self.origin[axis], &self.weights)
    }

    /// A Gaussian along an axis of `len` pixels. Taps that would always read the same pixel are merged, so there are
    /// at most `2 * len + 1`.
    pub fn gaussian(sigma: f64, axis: usize, len: usize, edge: Edge) -> Self {
        let radius = Self::gaussian_radius(sigma) as isize;
        let period = edge.period(len).map(|period| period as isize).filter(|&period| period <= 2 * radius);
        let reach = radius.min(len as isize);
        let (first, taps) = period.map_or((-reach, 2 * reach + 1), |period| (0, period));
        let mut weights = vec![0.0; taps as usize];
        for distance in -radius..=radius {
            let tap = period.map_or(distance.clamp(-reach, reach) + reach, |period| distance.rem_euclid(period));
            weights[tap as usize] += (-0.5 * (distance as f64 / sigma).powi(2)).exp();
        }
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let (mut size, mut origin) = ([1; 2], [0; 2]);
        (size[axis], origin[axis]) = (weights.len(), first);
        Self { size, origin, weights, offset: 0.0 }
    }
}
