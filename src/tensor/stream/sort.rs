//! Stable sorting, and the greatest few.

use crate::format::{Cell, View, padded};
use crate::names::spelled;
use crate::ops::stream::sort::Sort;
use crate::ops::stream::term::{Number, Ranking, Test};
use crate::tensor::{Spec, Tensor};
use crate::{Error, ErrorKind, Result};

/// Which way to sort. NaN counts as greater than every number, and the two zeros as equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// The least first.
    #[default]
    Ascending,
    /// The greatest first.
    Descending,
}

spelled!(Order, "order", { Ascending => "ascending", Descending => "descending" });

impl Order {
    fn ranking(self) -> Ranking {
        Ranking { descending: self == Self::Descending, nan_first: self == Self::Descending }
    }
}

impl Tensor {
    /// The elements of a vector in order. Equal ones keep their order, and the stored bits are moved.
    ///
    /// ```
    /// use glesium::{Device, Order};
    ///
    /// let scores = Device::new()?.tensor([4], &[0.5, 2.0, -1.0, 2.0])?;
    /// assert_eq!(scores.sort(Order::Ascending)?.to_vec::<f32>()?, [-1.0, 0.5, 2.0, 2.0]);
    /// let (best, places) = scores.top_k(2)?;
    /// assert_eq!((best.to_vec::<f32>()?, places.to_vec::<u32>()?), (vec![2.0, 2.0], vec![1, 3]));
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an axis before the last is longer than 1, or memory runs out.
    pub fn sort(&self, order: Order) -> Result<Self> {
        let (term, list) = (self.term(Test::None), self.as_list("sort")?);
        if term.number == Number::Real || term.cell != Cell::Word {
            let indices = self.argsort(order)?;
            return self.device.quietly(|| list.gather(&indices));
        }
        // Equal integers cannot be told apart, so they need no indices.
        let (sort, spec) =
            (Sort { term, ranking: order.ranking(), gives_elements: true }, self.count_vector(self.len())?);
        self.moved(self.device.apply(sort, &[list.whole()], Spec { element: self.element, ..spec })?)
            .reshape(&self.shape)
    }

    /// The `u32` positions that would [`sort`](Self::sort) it.
    ///
    /// # Errors
    /// As for [`sort`](Self::sort).
    pub fn argsort(&self, order: Order) -> Result<Self> {
        self.as_list("argsort")?.first_in_order(order, self.len())?.reshape(&self.shape)
    }

    /// Sorts these keys, and the first axis of `values` along with them.
    ///
    /// # Errors
    /// As for [`sort`](Self::sort), and if `values` has another length or device.
    pub fn sort_with_values(&self, values: &Self, order: Order) -> Result<(Self, Self)> {
        let keys = self.as_list("sort")?;
        self.device.check_same(&values.device, "sort")?;
        if values.shape.first() != Some(&self.len()) {
            return Err(Error::shapes("sort", &self.shape, &values.shape, "give one value for each key"));
        }
        let indices = keys.first_in_order(order, self.len())?;
        self.device.quietly(|| Ok((keys.gather(&indices)?.reshape(&self.shape)?, values.gather(&indices)?)))
    }

    /// The `k` greatest elements of a vector, the greatest first, and their `u32` positions. Among equals the earlier wins.
    ///
    /// # Errors
    /// As for [`sort`](Self::sort), and if there are fewer than `k`.
    pub fn top_k(&self, k: usize) -> Result<(Self, Self)> {
        self.as_list("top_k")?;
        self.top_k_axis(k, self.shape.len() - 1)
    }

    /// As [`sort`](Self::sort), for each line along one axis.
    ///
    /// # Errors
    /// If there is no such axis, or memory runs out.
    pub fn sort_axis(&self, order: Order, axis: usize) -> Result<Self> {
        let len = self.axis("sort", axis)?.len;
        if len == self.len() {
            return self.reshape([len])?.sort(order)?.reshape(&self.shape);
        }
        let (lines, positions) = self.lines_in_order(order, len, axis)?;
        lines.elements_at(&positions, axis)
    }

    /// The `u32` positions along one axis that would [sort](Self::sort_axis) each line.
    ///
    /// # Errors
    /// As for [`sort_axis`](Self::sort_axis).
    pub fn argsort_axis(&self, order: Order, axis: usize) -> Result<Self> {
        let (lines, positions) = self.lines_in_order(order, self.axis("argsort", axis)?.len, axis)?;
        lines.within_lines(&positions, axis)
    }

    /// As [`top_k`](Self::top_k), for each line along one axis.
    ///
    /// # Errors
    /// As for [`sort_axis`](Self::sort_axis), and if the axis is shorter than `k`.
    pub fn top_k_axis(&self, k: usize, axis: usize) -> Result<(Self, Self)> {
        let len = self.axis("top_k", axis)?.len;
        if k > len {
            return Err(Error::invalid(format!("top_k: {k} is more than the {len} elements; ask for fewer")));
        }
        let (lines, positions) = self.lines_in_order(Order::Descending, k, axis)?;
        Ok((lines.elements_at(&positions, axis)?, lines.within_lines(&positions, axis)?))
    }

    /// The tensor with `axis` last, and the row-major positions there of the first `count` of each line.
    fn lines_in_order(&self, order: Order, count: usize, axis: usize) -> Result<(Self, Self)> {
        let lines = self.with_axis_moved(axis, self.shape.len() - 1)?;
        let positions = lines.first_in_order(order, count)?.reshape(lines.shape_with(self.shape.len() - 1, count))?;
        Ok((lines, positions))
    }

    fn elements_at(&self, positions: &Self, axis: usize) -> Result<Self> {
        self.device
            .quietly(|| self.reshape([self.len()])?.gather(positions))?
            .with_axis_moved(self.shape.len() - 1, axis)
    }

    fn within_lines(&self, positions: &Self, axis: usize) -> Result<Self> {
        let last = self.shape.len() - 1;
        let (len, mut places) = (self.shape[last], positions.clone());
        if len < self.len() {
            let starts = self.device.tabulate(&self.shape_with(last, 1), |line| (line * len) as u32)?;
            places = self.device.quietly(|| positions.sub(&starts))?.at_most(Some((len - 1) as f64));
        }
        places.with_axis_moved(last, axis)
    }

    fn as_list(&self, operation: &str) -> Result<Self> {
        match self.shape.split_last() {
            Some((&len, before)) if before.iter().all(|&side| side == 1) => self.reshape([len]),
            _ => Err(Error::new(
                ErrorKind::ShapeMismatch,
                format!(
                    "{operation} needs a vector, not shape {:?}; reshape it, or use `{operation}_axis`",
                    self.shape
                ),
            )),
        }
    }

    /// The row-major positions of the first `count` in `order`, for each line along the last axis.
    fn first_in_order(&self, order: Order, count: usize) -> Result<Self> {
        let (keys, lines) = (self.without_halves()?, padded::<2>(&self.shape));
        let sort = Sort { term: keys.term(Test::None), ranking: order.ranking(), gives_elements: false };
        Ok(self
            .device
            .apply(sort, &[keys.viewed(View::whole(&lines))], self.count_vector(lines[0] * count)?)?
            .at_most(Some(self.len().saturating_sub(1) as f64)))
    }
}
