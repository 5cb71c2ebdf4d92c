//! The weights of a resize along one axis.

use std::ops::Range;

use crate::names::spelled;

/// With more, the weight of a high byte would be below the normal numbers of fp16.
const MOST_CODES: f64 = (1 << 28) as f64;

/// How [`Tensor::resize`](crate::Tensor::resize) weighs the pixels. All put a pixel's centre at a half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ResizeFilter {
    /// The pixel under the new one's centre: Pillow's `NEAREST`.
    Nearest,
    /// A triangle that widens when the image shrinks, so that every pixel counts: Pillow's `BILINEAR`.
    #[default]
    Bilinear,
    /// The mean over the new pixel's area, in which a pixel that it covers in part counts in part.
    Area,
    /// The mean of the pixels whose centres it covers: Pillow's `BOX`. Shrinking by a whole factor, this is `Area`.
    Box,
    /// Between the two nearest pixels, however much the image shrinks: SciPy's `zoom` of order 1 in `grid_mode`.
    BilinearAliased,
    /// A cubic of four pixels a side, which widens when the image shrinks: Pillow's `BICUBIC`.
    Bicubic,
}

spelled!(ResizeFilter, "filter", {
    Nearest => "nearest",
    Bilinear => "bilinear",
    Area => "area",
    Box => "box",
    BilinearAliased => "bilinear-aliased",
    Bicubic => "bicubic",
});

impl ResizeFilter {
    /// The pixels that may count for a new one at `centre`, which is `scale` of them wide.
    fn reach(self, centre: f64, scale: f64) -> Range<usize> {
        let centres_within = |radius: f64| (centre - radius + 0.5) as usize..(centre + radius + 0.5) as usize;
        match self {
            Self::Nearest => centre as usize..centre as usize + 1,
            Self::Bilinear => centres_within(scale.max(1.0)),
            Self::Area => (centre - scale / 2.0) as usize..(centre + scale / 2.0).ceil() as usize,
            Self::Box => centres_within(scale.max(1.0) / 2.0),
            Self::BilinearAliased => centres_within(1.0),
            Self::Bicubic => centres_within(2.0 * scale.max(1.0)),
        }
    }

    fn weight(self, pixel: f64, centre: f64, scale: f64) -> f64 {
        let distance = pixel - centre + 0.5;
        let widened = distance * scale.max(1.0).recip();
        let weight = match self {
            Self::Nearest => 1.0,
            Self::Bilinear => 1.0 - widened.abs(),
            Self::Area => (pixel + 1.0).min(centre + scale / 2.0) - pixel.max(centre - scale / 2.0),
            Self::Box => f64::from(widened > -0.5 && widened <= 0.5),
            Self::BilinearAliased => 1.0 - distance.abs(),
            // Catmull and Rom's, which alone has negative lobes.
            Self::Bicubic => {
                return match widened.abs() {
                    near if near < 1.0 => 1.0 + near * near * (1.5 * near - 2.5),
                    far => -0.5 * (far.min(2.0) - 1.0) * (far.min(2.0) - 2.0).powi(2),
                };
            }
        };
        weight.max(0.0)
    }
}

/// `result[i] = Σ weights[i][k] * source[first[i] + k]`. Weights past the source's end are zero.
#[derive(Clone)]
pub(crate) struct Resampling {
    pub(super) axis: usize,
    pub taps: usize,
    /// Never decreasing.
    pub first: Vec<usize>,
    pub weights: Vec<f64>,
    /// A power of two that makes the largest weight a number of at most 16 bits.
    pub(super) codes_in_one: f64,
    /// The high byte of the code for a weight of zero, which leaves room for negative ones.
    pub(super) high_byte_of_zero: u8,
}

impl Resampling {
    pub fn new(filter: ResizeFilter, axis: usize, from: usize, to: usize) -> Self {
        let scale = from as f64 / to as f64;
        // A centre can fall exactly between two pixels. Pillow's choice there follows from how it finds the centre.
        let centres: Vec<f64> = if filter == ResizeFilter::Nearest {
            std::iter::successors(Some(scale / 2.0), |centre| Some(centre + scale)).take(to).collect()
        } else {
            (0..to).map(|index| (index as f64 + 0.5) * scale).collect()
        };
        let inside = |reach: Range<usize>| reach.start.min(from - 1)..reach.end.min(from);
        let reaches: Vec<_> = centres.iter().map(|&centre| inside(filter.reach(centre, scale))).collect();
        let taps = reaches.iter().map(Range::len).max().unwrap_or(0).max(1);
        let mut weights = vec![0.0; to * taps];
        for ((row, reach), &centre) in weights.chunks_mut(taps).zip(&reaches).zip(&centres) {
            for (weight, pixel) in row.iter_mut().zip(reach.clone()) {
                *weight = filter.weight(pixel as f64, centre, scale);
            }
            let total: f64 = row.iter().sum();
            if total > 0.0 {
                row.iter_mut().for_each(|weight| *weight /= total);
            } else {
                // Rounding put the only pixel of a box just outside it.
                row[0] = 1.0;
            }
        }
        let [least, largest] = [f64::min, f64::max].map(|end| weights.iter().copied().fold(0.0, end));
        let codes_in_one = (65_000.0 / (largest - least)).log2().floor().exp2().min(MOST_CODES);
        let high_byte_of_zero = if least < 0.0 { ((1.0 - least * codes_in_one) / 256.0).ceil() as u8 } else { 0 };
        let first = reaches.iter().map(|reach| reach.start).collect();
        Self { axis, taps, first, weights, codes_in_one, high_byte_of_zero }
    }

    /// The most that the absolute weights of one result add up to.
    pub(super) fn gain(&self) -> f64 {
        self.weights.chunks(self.taps).map(|row| row.iter().map(|weight| weight.abs()).sum()).fold(1.0, f64::max)
    }

    pub(super) fn weights_of(&self, output: usize) -> &[f64] {
        &self.weights[output * self.taps..][..self.taps]
    }

    /// The most outputs in a row whose first taps always lie within `room` pixels of each other.
    pub(super) fn outputs_within(&self, room: usize) -> usize {
        let first = &self.first;
        let beyond = |output: usize| first.partition_point(|&pixel| pixel <= first[output] + room);
        let cut_short = (0..first.len()).filter(|&output| beyond(output) < first.len());
        cut_short.map(|output| beyond(output) - output).min().unwrap_or(first.len())
    }

    /// The `table` of `glsl/image/filter.glsl`, for each `span` of the taps of some outputs.
    pub(super) fn tables(&self, outputs: Range<usize>, span: usize) -> Vec<Vec<u8>> {
        let row_len = 4 * outputs.len();
        let (zeros, zero) = (
            [vec![self.high_byte_of_zero; row_len], vec![0; row_len]].concat(),
            256.0 * f64::from(self.high_byte_of_zero),
        );
        let table = |start: usize| [vec![0; row_len], zeros.repeat(span.min(self.taps - start).div_ceil(4))].concat();
        let mut tables: Vec<_> = (0..self.taps).step_by(span).map(table).collect();
        for (column, output) in outputs.clone().enumerate() {
            let start = (self.first[output] - self.first[outputs.start]) as u16;
            // What one weight loses to rounding goes to the next, so that they still add up to one.
            let mut owed = 0.0;
            for (table, weights) in tables.iter_mut().zip(self.weights_of(output).chunks(span)) {
                table[4 * column..][..2].copy_from_slice(&start.to_le_bytes());
                for (tap, weight) in weights.iter().enumerate() {
                    owed += weight * self.codes_in_one;
                    let code = (owed + zero + 0.5) as u16;
                    owed -= f64::from(code) - zero;
                    let high = (1 + tap / 4 * 2) * row_len + 4 * column + tap % 4;
                    [table[high], table[high + row_len]] = code.to_be_bytes();
                }
            }
        }
        tables
    }
}
