//! Counting elements by value.

use std::ops::RangeInclusive;

use crate::ops::stream::search::Histogram;
use crate::ops::stream::term::Test;
use crate::{Error, ErrorKind, Result, Tensor};

const MAX_BINS: usize = 1 << 16;

impl Tensor {
    /// How many elements lie in each of `bins` equal parts of `range`, as `u32`.
    ///
    /// As in NumPy, a bin holds its lower edge and the last also its upper one; NaN and what lies outside are not
    /// counted. The edges are `f64`, and the stored values are compared with them exactly.
    ///
    /// ```
    /// let bytes = glesium::Device::new()?.tensor([5], &[0u8, 63, 64, 200, 255])?;
    /// assert_eq!(bytes.histogram(4, 0.0..=256.0)?.to_vec::<u32>()?, [2, 1, 0, 2]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are no bins or more than 65536, the range is empty or not finite, or memory runs out.
    pub fn histogram(&self, bins: usize, range: RangeInclusive<f64>) -> Result<Self> {
        self.reshape([1, self.len()])?.histograms_of_rows(bins, range)?.reshape([bins])
    }

    /// A [`histogram`](Self::histogram) for each index of the last axis, such as an image's channels: channels × bins.
    ///
    /// # Errors
    /// As for `histogram`, and if there is no axis.
    pub fn channel_histograms(&self, bins: usize, range: RangeInclusive<f64>) -> Result<Self> {
        let axis = self.axis("channel_histograms", self.shape.len().saturating_sub(1))?;
        self.reshape([axis.outer, axis.len])?.with_axis_moved(1, 0)?.histograms_of_rows(bins, range)
    }

    fn histograms_of_rows(&self, bins: usize, range: RangeInclusive<f64>) -> Result<Self> {
        let ((low, high), rows) = (range.into_inner(), self.shape[0]);
        if bins > MAX_BINS {
            let message = format!("{bins} bins are past the limit of {MAX_BINS}; count parts of the range in turn");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        if bins == 0 || !(high - low).is_finite() || low >= high {
            let message = format!(
                "a histogram cannot have {bins} bins from {low} to {high}; give at least one, and two finite ends, the smaller first"
            );
            return Err(Error::invalid(message));
        }
        if self.is_empty() {
            return self.device.full([rows, bins], 0u32);
        }
        let values = self.without_halves()?;
        let step = (high - low) / bins as f64;
        let edge = |bin: usize| {
            values.first_key(|value| if bin < bins { value >= low + bin as f64 * step } else { value > high })
        };
        let histogram = Histogram { term: values.term(Test::None), edges: (0..=bins).map(edge).collect() };
        if rows > 1 && histogram.edges[bins] > u32::MAX.into() {
            let each = (0..rows).map(|row| self.slice(0, row..row + 1)?.histograms_of_rows(bins, low..=high));
            return Self::concat(&Vec::from_iter(&each.collect::<Result<Vec<_>>>()?));
        }
        Ok(self
            .device
            .apply(histogram, &[values.whole()], self.counts(&[rows, bins])?)?
            .at_most(Some(self.shape[1] as f64)))
    }
}
