//! Reductions over any axes, under NumPy's names.

use std::ops::RangeFull;

use super::Reduction;
use crate::format::check_batch;
use crate::ops::stream::table::StreamAxis;
use crate::{ElementType, Error, Result, Tensor};

/// The axes that a reduction runs over. Make them with `into()` from an axis, a list of axes, or `..` for all.
///
/// ```
/// use glesium::{Axes, Device};
///
/// let x = Device::new()?.arange(0, 24, 1)?.reshape([2, 3, 4])?;
/// assert_eq!(x.sum(..)?.to_scalar::<i32>()?, 276);
/// assert_eq!(x.max([0, 2])?.to_vec::<i32>()?, [15, 19, 23]);
/// assert_eq!(x.mean(Axes::from(1).keep())?.shape(), [2, 1, 4]);
/// # Ok::<(), glesium::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Axes {
    /// `None` for all.
    listed: Option<Vec<usize>>,
    are_kept: bool,
}

impl Axes {
    /// Leaves them in the result with a length of 1, as NumPy's `keepdims` does, so that it broadcasts to its source.
    pub fn keep(self) -> Self {
        Self { are_kept: true, ..self }
    }
}

impl From<Vec<usize>> for Axes {
    fn from(axes: Vec<usize>) -> Self {
        Self { listed: Some(axes), are_kept: false }
    }
}

impl From<&[usize]> for Axes {
    fn from(axes: &[usize]) -> Self {
        axes.to_vec().into()
    }
}

impl<const N: usize> From<[usize; N]> for Axes {
    fn from(axes: [usize; N]) -> Self {
        axes.to_vec().into()
    }
}

impl From<usize> for Axes {
    fn from(axis: usize) -> Self {
        [axis].into()
    }
}

impl From<RangeFull> for Axes {
    fn from(_: RangeFull) -> Self {
        Self { listed: None, are_kept: false }
    }
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident => $how:ident)*) => {$(
        $(#[$doc])*
        ///
        /// # Errors
        /// As for [`reduce_axes`](Self::reduce_axes).
        pub fn $name(&self, axes: impl Into<Axes>) -> Result<Self> {
            self.reduce_axes(Reduction::$how, axes)
        }
    )*};
}

impl Tensor {
    /// The tensor with `axes` brought together, the streams that they make, and the shape of one result for each stream.
    fn grouped(&self, operation: &str, axes: Axes) -> Result<(Self, StreamAxis, Vec<usize>)> {
        let (rank, listed) = (self.shape.len(), axes.listed.unwrap_or_else(|| (0..self.shape.len()).collect()));
        listed.iter().try_for_each(|&axis| self.axis(operation, axis).map(drop))?;
        let (reduced, others): (Vec<_>, Vec<_>) = (0..rank).partition(|axis| listed.contains(axis));
        if reduced.len() != listed.len() {
            return Err(Error::invalid(format!("{operation}: the axes {listed:?} hold one twice; name each once")));
        }
        let side = |axis| if others.contains(&axis) { Some(self.shape[axis]) } else { axes.are_kept.then_some(1) };
        let (before, after) = others.split_at(reduced.first().copied().unwrap_or(rank));
        let [outer, len, inner] =
            [before, &reduced, after].map(|axes| axes.iter().map(|&axis| self.shape[axis]).product());
        if inner > 1 {
            check_batch(outer)?;
        }
        let together = self.device.quietly(|| self.permute([before, &reduced, after].concat()))?;
        Ok((together, StreamAxis { outer, len, inner }, (0..rank).filter_map(side).collect()))
    }

    /// Reduces over any [`Axes`]. A position counts in row-major order among those.
    ///
    /// # Errors
    /// As for [`reduce_axis`](Self::reduce_axis), and if an axis is named twice.
    pub fn reduce_axes(&self, how: Reduction, axes: impl Into<Axes>) -> Result<Self> {
        let (together, streams, shape) = self.grouped("reduce", axes.into())?;
        together.reduce_streams(how, streams, &shape)
    }

    reductions! {
        /// The [sums](Reduction::Sum) over some [`Axes`].
        sum => Sum
        /// The [means](Reduction::Mean) over some [`Axes`].
        mean => Mean
        /// The least elements over some [`Axes`].
        min => Min
        /// The greatest elements over some [`Axes`].
        max => Max
        /// The position of the first least element over some [`Axes`].
        argmin => Argmin
        /// The position of the first greatest element over some [`Axes`].
        argmax => Argmax
        /// Whether any element over some [`Axes`] is not zero.
        any => Any
        /// Whether no element over some [`Axes`] is zero.
        all => All
    }

    /// The products over some [`Axes`], and 1 for no elements. Integers wrap, and bytes multiply as `u32`.
    ///
    /// # Errors
    /// If an axis is missing or named twice, or memory runs out.
    pub fn prod(&self, axes: impl Into<Axes>) -> Result<Self> {
        let (together, streams, shape) = self.grouped("prod", axes.into())?;
        together.products(streams, &shape)
    }

    /// The variances over some [`Axes`], as `f32`: the squared distances from the mean, divided by their count less `ddof`.
    ///
    /// A `ddof` of 0 is NumPy's default, and 1 gives the variance of a sample.
    ///
    /// # Errors
    /// As for [`prod`](Self::prod).
    pub fn var(&self, axes: impl Into<Axes>, ddof: usize) -> Result<Self> {
        let (together, streams, shape) = self.grouped("var", axes.into())?;
        let [_, variances] = together.cast(ElementType::F32)?.moments(streams)?;
        let correction = streams.len as f64 / streams.len.saturating_sub(ddof) as f64;
        if ddof == 0 { variances } else { variances.mul(correction)? }.reshape(shape)
    }

    /// The square root of [`var`](Self::var).
    ///
    /// # Errors
    /// As for `var`.
    pub fn std(&self, axes: impl Into<Axes>, ddof: usize) -> Result<Self> {
        self.var(axes, ddof)?.sqrt()
    }

    /// The sum of the products of two vectors, of shape `[]`. With a matrix on either side it is [`matmul`](Self::matmul).
    ///
    /// Integers wrap, and bytes multiply and add as `u32`.
    ///
    /// # Errors
    /// If the vectors differ in length, type or device, an operand has more than two axes, or as for `matmul`.
    pub fn dot(&self, other: &Self) -> Result<Self> {
        let mismatch = |remedy| Err(Error::shapes("dot", &self.shape, &other.shape, remedy));
        match (&self.shape[..], &other.shape[..]) {
            ([one], [two]) if one != two => mismatch("give vectors of one length"),
            ([_], [_]) if [self.element, other.element] == [ElementType::U8; 2] => {
                self.cast(ElementType::U32)?.dot(&other.cast(ElementType::U32)?)
            }
            (&[len], [_]) if self.element == ElementType::F32 => {
                self.mul(other)?.reduce_briefly(Reduction::Sum, StreamAxis::flat(len), &[])
            }
            ([_], [_]) => self.mul(other)?.reduce(Reduction::WrappingSum),
            ([_] | [_, _], [_] | [_, _]) => self.matmul(other),
            _ => mismatch("give vectors or matrices, or use `matmul` for a batch"),
        }
    }
}
