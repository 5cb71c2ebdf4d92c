//! Sums, means, extremes and counts.

use std::rc::Rc;

use crate::format::{Coding, Storage};
use crate::names::spelled;
use crate::ops::stream::combine::{Combine, Fold, sum_roundings};
use crate::ops::stream::sums::Reduce;
use crate::ops::stream::table::StreamAxis;
use crate::ops::stream::term::{Number, Ranking, Test};
use crate::tensor::Tensor;
use crate::{ElementType, Error, ErrorKind, Result};

/// What [`Tensor::reduce`] computes. NaN and ties behave as in NumPy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// Pairwise for `f32`. Exact for integers, or an error if it does not fit their type; bytes add up to `u32`.
    Sum,
    /// As `Sum`, but integers wrap.
    WrappingSum,
    /// An `f32`, whatever the elements are. NaN if there are none.
    Mean,
    /// The least element, or NaN if there is one.
    Min,
    /// The greatest element, or NaN if there is one.
    Max,
    /// The position of the first `Min`, as `u32`.
    Argmin,
    /// The position of the first `Max`, as `u32`.
    Argmax,
    /// Whether an element is not zero, as a `u8` of 0 or 1.
    Any,
    /// Whether no element is zero, as a `u8` of 0 or 1.
    All,
    /// How many elements are neither infinite nor NaN, as `u32`.
    CountFinite,
    /// For integers: the exact sum is `WrappingSum` plus 2^32 times this, which has the same type.
    Carry,
}

spelled!(Reduction, "reduction", {
    Sum => "sum",
    WrappingSum => "wrapping-sum",
    Mean => "mean",
    Min => "min",
    Max => "max",
    Argmin => "argmin",
    Argmax => "argmax",
    Any => "any",
    All => "all",
    CountFinite => "count-finite",
    Carry => "carry",
});

/// Covers the rounding of any sum, in any arithmetic.
const ROUNDING_MARGIN: f64 = 1.25;

impl Tensor {
    /// Reduces all elements to one, of shape `[]`. A position counts in row-major order.
    ///
    /// ```
    /// use glesium::{Device, Reduction};
    ///
    /// let values = Device::new()?.tensor([2, 3], &[4, 9, 2, 9, 0, 1])?;
    /// assert_eq!(values.reduce(Reduction::Sum)?.to_vec::<i32>()?, [25]);
    /// assert_eq!(values.reduce(Reduction::Argmax)?.to_vec::<u32>()?, [1]);
    /// assert_eq!(values.reduce_axis(Reduction::Min, 1)?.to_vec::<i32>()?, [2, 0]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an integer `Sum` overflows, an extreme of no elements or the `Carry` of floats is asked for, or memory runs out.
    pub fn reduce(&self, how: Reduction) -> Result<Self> {
        self.reduce_streams(how, StreamAxis::flat(self.len()), &[])
    }

    /// Reduces along one axis, which the result lacks.
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce), if there is no such axis, and if it is an inner one after more than 2^22 indices.
    pub fn reduce_axis(&self, how: Reduction, axis: usize) -> Result<Self> {
        self.reduce_axes(how, axis)
    }

    /// The relative error of a `Sum` of `terms` reals on this device: a fraction of the sum of their absolute values.
    /// For a `Mean`, it is a fraction of the mean of those. Subnormal numbers may add 2^-125 for each term.
    pub fn sum_error_bound(&self, terms: usize) -> f64 {
        let precision = self.device.info().precision;
        sum_roundings(terms, !precision.is_single()) * precision.unit_roundoff()
    }

    /// A bound on any sum of `terms` of its elements, if one is known that the sum's type holds.
    pub(super) fn sum_magnitude(&self, terms: usize) -> Option<f64> {
        let (margin, limit) = match self.element {
            ElementType::F32 => (ROUNDING_MARGIN, 2f64.powi(126)),
            ElementType::I32 => (1.0, i32::MAX.into()),
            _ => (1.0, u32::MAX.into()),
        };
        self.known().magnitude.map(|each| each * terms as f64 * margin).filter(|&sum| sum <= limit)
    }

    /// How to add `terms` of its elements, and the type and coding of the sum.
    pub(super) fn summing(&self, terms: usize) -> (Fold, ElementType, Coding) {
        let term = self.term(Test::None);
        if term.number == Number::Real {
            let combine = Combine::RealSum { bounded: self.sum_magnitude(terms).is_some(), scale: 1.0 };
            return (Fold { combine, term }, ElementType::F32, self.data.coding);
        }
        let element = if term.number == Number::Signed { ElementType::I32 } else { ElementType::U32 };
        (Fold { combine: Combine::IntegerSum, term }, element, Coding::WORD)
    }

    pub(crate) fn reduce_streams(&self, how: Reduction, axis: StreamAxis, shape: &[usize]) -> Result<Self> {
        use Reduction::*;
        if self.storage() == Storage::Half {
            return self.without_halves()?.reduce_streams(how, axis, shape);
        }
        let least = |descending, test| Fold {
            combine: Combine::Least(Ranking { descending, nan_first: true }),
            term: self.term(test),
        };
        let fold = |fold, totals, element, coding| {
            self.device.apply(Reduce { fold, totals }, &[self.along(axis)], self.device.spec(shape, element, coding)?)
        };
        match how {
            Min | Max | Argmin | Argmax if axis.len == 0 => Err(Error::invalid(format!(
                "the {how} of no elements is undefined, and shape {:?} has none along that axis; check for this first",
                self.shape
            ))),
            Min | Max => Ok(self.moved(fold(least(how == Max, Test::None), true, self.element, self.data.coding)?)),
            Argmin | Argmax => Ok(fold(least(how == Argmax, Test::None), false, ElementType::U32, Coding::WORD)?
                .at_most(Some((axis.len - 1) as f64))),
            CountFinite if self.number() != Number::Real || axis.len == 0 => self.device.full(shape, axis.len as u32),
            CountFinite => {
                let count = Fold { combine: Combine::IntegerSum, term: self.term(Test::Finite) };
                Ok(fold(count, true, ElementType::U32, Coding::WORD)?.at_most(Some(axis.len as f64)))
            }
            Any | All if axis.len == 0 => self.device.full(shape, u8::from(how == All)),
            Any | All => fold(least(how == Any, Test::NonZero), true, ElementType::U8, Coding::BYTES),
            _ if self.range().is_some() => self.without_codes()?.reduce_streams(how, axis, shape),
            Mean => self.means(axis, shape),
            Sum | WrappingSum | Carry => self.sums(how, axis, shape),
        }
    }

    fn means(&self, axis: StreamAxis, shape: &[usize]) -> Result<Self> {
        let term = self.term(Test::None);
        let coding = if term.number == Number::Real { self.data.coding } else { self.device.floating_coding() };
        if axis.len == 0 {
            return self.device.repeat(shape, f32::NAN, coding.cell.storage().into());
        }
        let bounded = self.sum_magnitude(axis.len).is_some() || term.number != Number::Real;
        let fold = Fold { combine: Combine::RealSum { bounded, scale: 1.0 / axis.len as f64 }, term };
        let means = self.device.apply(
            Reduce { fold, totals: true },
            &[self.along(axis)],
            self.device.spec(shape, ElementType::F32, coding)?,
        )?;
        Ok(means.at_most(self.known().magnitude.filter(|_| bounded).map(|each| each * ROUNDING_MARGIN)))
    }

    fn sums(&self, how: Reduction, axis: StreamAxis, shape: &[usize]) -> Result<Self> {
        let (fold, element, coding) = self.summing(axis.len);
        let magnitude = self.sum_magnitude(axis.len);
        if how == Reduction::Carry && element == ElementType::F32 {
            return Err(Error::new(ErrorKind::TypeMismatch, "a sum of f32 has no carry; use the plain sum"));
        }
        if axis.len == 0 {
            let zeros = self.device.repeat(shape, 0.0, coding.cell.storage().into())?;
            return Ok(Self { element, ..zeros });
        }
        let checked = how == Reduction::Sum && element != ElementType::F32 && magnitude.is_none();
        let specs = vec![self.device.spec(shape, element, coding)?; 1 + usize::from(checked)];
        let mut results = self.device.apply_all(
            Rc::new(Reduce { fold, totals: how != Reduction::Carry }),
            &[self.along(axis)],
            &specs,
        )?;
        let sums = results.remove(0).at_most(magnitude);
        let Some(carries) = results.pop() else { return Ok(sums) };
        let overflow = move || {
            let message = format!(
                "a sum of {} integers does not fit in {element}; take its wrapping sum and its carry, or the mean",
                axis.len
            );
            Err(Error::new(ErrorKind::LimitExceeded, message))
        };
        sums.provided(self.device.quietly(|| carries.reduce(Reduction::Any))?, move |any: u8| {
            if any == 0 { Ok(()) } else { overflow() }
        })
    }
}
