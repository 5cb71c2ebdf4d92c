//! Running sums.

use std::rc::Rc;

use crate::names::spelled;
use crate::ops::stream::combine::Fold;
use crate::ops::stream::sums::PrefixSums;
use crate::ops::stream::table::StreamAxis;
use crate::tensor::{Spec, Tensor};
use crate::{ElementType, Error, ErrorKind, Result};

/// Which running sums [`Tensor::scan`] gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scan {
    /// Each element plus all before it, as NumPy's `cumsum`.
    #[default]
    Inclusive,
    /// All before each element, starting with zero.
    Exclusive,
    /// As `Inclusive`, but integers wrap.
    WrappingInclusive,
    /// As `Exclusive`, but integers wrap.
    WrappingExclusive,
}

spelled!(Scan, "scan", {
    Inclusive => "inclusive",
    Exclusive => "exclusive",
    WrappingInclusive => "wrapping-inclusive",
    WrappingExclusive => "wrapping-exclusive",
});

impl Tensor {
    /// The running sums along the first axis. Those of integers are exact, and bytes add up to `u32`.
    ///
    /// ```
    /// use glesium::{Device, Scan};
    ///
    /// let lengths = Device::new()?.tensor([4], &[3u32, 0, 2, 5])?;
    /// assert_eq!(lengths.scan(Scan::Exclusive)?.to_vec::<u32>()?, [0, 3, 3, 5]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no axis, a sum of integers overflows where it may not wrap, or memory runs out.
    pub fn scan(&self, how: Scan) -> Result<Self> {
        self.scan_axis(how, 0)
    }

    /// As [`scan`](Self::scan), along any axis.
    ///
    /// # Errors
    /// As for `scan`.
    pub fn scan_axis(&self, how: Scan, axis: usize) -> Result<Self> {
        let (number, axis) = (axis, self.axis("scan", axis)?);
        if axis.outer != 1 {
            return self.with_axis_moved(number, 0)?.scan(how)?.with_axis_moved(0, number);
        }
        let source = self.without_codes()?;
        let (fold, element, coding) = source.summing(axis.len);
        let magnitude = source.sum_magnitude(axis.len);
        let inclusive = matches!(how, Scan::Inclusive | Scan::WrappingInclusive);
        let checked =
            matches!(how, Scan::Inclusive | Scan::Exclusive) && element != ElementType::F32 && magnitude.is_none();
        let sums =
            source.running_sums(fold, axis, self.device.spec(&self.shape, element, coding)?, inclusive, checked)?;
        Ok(sums.at_most(magnitude))
    }

    /// As [`sum_error_bound`](Self::sum_error_bound), for each running sum of a scan along `terms` elements.
    pub fn scan_error_bound(&self, terms: usize) -> f64 {
        2.0 * self.sum_error_bound(terms)
    }

    /// With `checked`, an integer that wraps is an error.
    pub(super) fn running_sums(
        &self,
        fold: Fold,
        axis: StreamAxis,
        result: Spec,
        inclusive: bool,
        checked: bool,
    ) -> Result<Self> {
        // An exclusive scan never adds its last element.
        let may_wrap = checked && self.len() > if inclusive { 0 } else { axis.inner };
        let specs = Vec::from_iter([result].into_iter().chain(may_wrap.then_some(self.counts(&[])?)));
        let mut results =
            self.device.apply_all(Rc::new(PrefixSums { fold, inclusive }), &[self.along(axis)], &specs)?;
        let sums = results.remove(0);
        let Some(wraps) = results.pop() else { return Ok(sums) };
        let overflow = move || {
            let message = format!(
                "a running sum of {} integers does not fit in 32 bits; use a wrapping scan, or scan shorter slices",
                axis.len
            );
            Err(Error::new(ErrorKind::LimitExceeded, message))
        };
        sums.provided(wraps, move |wraps: u32| if wraps == 0 { Ok(()) } else { overflow() })
    }
}
