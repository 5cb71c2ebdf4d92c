//! The stream operations of a tensor. Its first axis counts the elements, and further axes are their components.

mod axes;
mod compact;
mod fold;
mod histogram;
mod reduce;
mod scan;
mod select;
mod sort;

pub use axes::Axes;
pub use reduce::Reduction;
pub use scan::Scan;
pub use sort::Order;

use super::{Spec, Tensor, Viewed};
use crate::format::{Coding, Storage, View};
use crate::ops::stream::table::{StreamAxis, vector_layout};
use crate::ops::stream::term::{Number, Ranking, Term, Test};
use crate::{ElementType, Error, Result};

impl Tensor {
    fn along(&self, axis: StreamAxis) -> Viewed<'_> {
        self.viewed(View::whole(&axis.shape()))
    }

    /// For a result of `u32`.
    fn counts(&self, shape: &[usize]) -> Result<Spec> {
        self.device.spec(shape, ElementType::U32, Coding::WORD)
    }

    /// The same, in rows of a power of two.
    fn count_vector(&self, len: usize) -> Result<Spec> {
        Ok(self.counts(&[len])?.laid_out(&self.device, |_, caps| vector_layout(len, caps)))
    }
    fn number(&self) -> Number {
        match self.element {
            ElementType::F32 if self.range().is_none() => Number::Real,
            ElementType::I32 => Number::Signed,
            _ => Number::Unsigned,
        }
    }

    fn term(&self, test: Test) -> Term {
        let mut zero = 0;
        if test == Test::NonZero && self.range().is_some() {
            let code = self.first_key(|value| value >= 0.0);
            zero = if code < self.first_key(|value| value > 0.0) { code as u32 } else { u32::MAX };
        }
        Term { cell: self.data.coding.cell, number: self.number(), test, zero }
    }

    /// The least ascending key whose value has `reached` an edge, or one past the last key of a number.
    fn first_key(&self, reached: impl Fn(f64) -> bool) -> u64 {
        let (coding, number) = (self.data.coding, self.number());
        let value = |key: u64| {
            let bits = Ranking::bits_of(number, key as u32);
            match number {
                Number::Signed => f64::from(bits as i32),
                Number::Unsigned if !coding.cell.is_fixed() => f64::from(bits),
                _ => {
                    let mut value = [0.0];
                    coding.decode(&bits.to_le_bytes()[..coding.cell.size()], &mut value);
                    f64::from(value[0])
                }
            }
        };
        let [mut from, mut to] = match number {
            Number::Real => {
                [f32::NEG_INFINITY, f32::INFINITY].map(|end| Ranking::ASCENDING.key(number, end.to_bits()).into())
            }
            _ => [0, (1 << (8 * coding.cell.size())) - 1],
        };
        to += 1;
        while from < to {
            let middle = (from + to) / 2;
            if reached(value(middle)) { to = middle } else { from = middle + 1 }
        }
        from
    }

    /// The same, unless it is fixed point or halves: codes can be ordered and tested, but not added.
    fn without_codes(&self) -> Result<Self> {
        if !self.is_scaled() {
            return Ok(self.clone());
        }
        self.device.quietly(|| self.to_storage(self.device.floating_storage()))
    }

    /// The same, unless it is halves, which the shaders of streams only move.
    fn without_halves(&self) -> Result<Self> {
        if self.storage() == Storage::Half { self.without_codes() } else { Ok(self.clone()) }
    }

    pub(super) fn axis(&self, operation: &str, axis: usize) -> Result<StreamAxis> {
        if axis >= self.shape.len() {
            let (shape, remedy) =
                (&self.shape, if self.shape.is_empty() { "reshape it to [1]" } else { "count from 0" });
            return Err(Error::invalid(format!("{operation}: shape {shape:?} has no axis {axis}; {remedy}")));
        }
        Ok(StreamAxis::of(&self.shape, axis))
    }
}
