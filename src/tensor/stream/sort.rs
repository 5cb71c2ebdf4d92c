//! Stable sorting, and the greatest few.

use crate::format::Cell;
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
        let list = self.as_list("top_k")?;
        if k > self.len() {
            return Err(Error::invalid(format!("top_k: {k} is more than the {} elements; ask for fewer", self.len())));
        }
        let shape = [&self.shape[..self.shape.len() - 1], &[k]].concat();
        let indices = list.first_in_order(Order::Descending, k)?.reshape(shape)?;
        Ok((self.device.quietly(|| list.gather(&indices))?, indices))
    }

    fn as_list(&self, operation: &str) -> Result<Self> {
        match self.shape.split_last() {
            Some((&len, before)) if before.iter().all(|&side| side == 1) => self.reshape([len]),
            _ => Err(Error::new(
                ErrorKind::ShapeMismatch,
                format!("{operation} needs a vector, not shape {:?}; reshape it, or slice out the keys", self.shape),
            )),
        }
    }

    /// The positions of the first `count` in `order`.
    fn first_in_order(&self, order: Order, count: usize) -> Result<Self> {
        let keys = self.without_halves()?;
        let sort = Sort { term: keys.term(Test::None), ranking: order.ranking(), gives_elements: false };
        Ok(self
            .device
            .apply(sort, &[keys.whole()], self.count_vector(count)?)?
            .at_most(Some(self.len().saturating_sub(1) as f64)))
    }
}
