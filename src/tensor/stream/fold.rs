//! Folds that are written as formulas: products, and the short sums and extremes inside softmax and its kin.
//!
//! They read a tensor where it lies, sixteen terms in a loop, so a row of 100 takes two draws where a tree takes five.

use super::Reduction;
use crate::expr::Expr;
use crate::expr::ir::{Binary, Op};
use crate::ops::indexed::{Indexed, Source};
use crate::ops::stream::table::StreamAxis;
use crate::{ElementType, Result, Tensor};

/// As in a tree, whose error bound counts on it.
const LOOPED_TERMS: usize = 16;
/// Up to this many elements, a reduction takes the time of its draws.
const FEW_ELEMENTS: usize = 1 << 14;

impl Tensor {
    /// Half arithmetic would lose too much in a long sum, and its chips run a few long threads slowly.
    fn folds_in_loops(&self) -> bool {
        let is_able = self.device.caps().is_some_and(|caps| caps.loops() && !caps.half());
        is_able && (1..=FEW_ELEMENTS).contains(&self.len()) && self.data.layout.tile_count() == 1
    }

    /// Joins the elements of each stream, times `scale`, with `op`, for which `neutral` changes nothing.
    fn folded(
        &self,
        axis: StreamAxis,
        (op, neutral): (Binary, f64),
        scale: Option<f32>,
        shape: &[usize],
    ) -> Result<Self> {
        let (loops, is_small_chip) =
            (self.folds_in_loops(), self.device.caps().is_some_and(|caps| caps.instructions.is_some()));
        let terms = if loops {
            LOOPED_TERMS
        } else if is_small_chip {
            2
        } else {
            4
        };
        let above = StreamAxis { len: axis.len.div_ceil(terms), ..axis };
        let gives = if self.element == ElementType::U8 { ElementType::U32 } else { self.element };
        let (own, next) = (axis.shape(), above.shape());
        let sources = [Source::Tensor(self.element, &own, 1), Source::Number(scale.unwrap_or(1.0))];
        let level = Indexed::new(&next, &sources, gives, |thread| {
            let neutral =
                thread.scope.leaf(Op::Constant(gives.bits_of(neutral).unwrap_or(0)), gives.scalar_type().kind());
            let term = |place| {
                let at: Expr<'_> = thread.at[1] * thread.size(terms) + place;
                let value = thread.load(0, &[thread.at[0], at, thread.at[2]], 0);
                at.less(thread.size(axis.len))
                    .select(if scale.is_some() { value * thread.number(1) } else { value }, neutral)
            };
            let count = terms.min(axis.len);
            vec![match loops {
                true => thread.scope.repeat(count, neutral, |place, so_far| so_far.binary(op, term(place))),
                false => {
                    (1..count).fold(term(thread.size(0)), |so_far, place| so_far.binary(op, term(thread.size(place))))
                }
            }]
        });
        let spec =
            self.device.spec(if above.len == 1 { shape } else { &next }, gives, self.device.coding_for(gives))?;
        let joined = self.device.apply(level, &[self.whole()], spec)?.of_kernel();
        if above.len == 1 { Ok(joined) } else { joined.folded(above, (op, neutral), None, shape) }
    }

    pub(super) fn products(&self, axis: StreamAxis, shape: &[usize]) -> Result<Self> {
        match (axis.len, self.element) {
            (0, ElementType::F32) => self.device.repeat(shape, 1.0, self.device.floating_storage().into()),
            (0, ElementType::I32) => self.device.full(shape, 1),
            (0, _) => self.device.full(shape, 1u32),
            _ => self.folded(axis, (Binary::Mul, 1.0), None, shape),
        }
    }

    /// As `reduce_streams` of floats, in fewer draws where they are few. An extreme may pass over NaN.
    pub(in crate::tensor) fn reduce_briefly(&self, how: Reduction, axis: StreamAxis, shape: &[usize]) -> Result<Self> {
        match Some(how).filter(|_| self.folds_in_loops()) {
            Some(Reduction::Sum) => self.folded(axis, (Binary::Add, 0.0), None, shape),
            Some(Reduction::Mean) => self.folded(axis, (Binary::Add, 0.0), Some((axis.len as f32).recip()), shape),
            Some(Reduction::Max) => self.folded(axis, (Binary::Max, f32::MIN.into()), None, shape),
            _ => self.reduce_streams(how, axis, shape),
        }
    }

    /// The mean and the variance of each stream of floats, in shape `[outer, 1, inner]`.
    pub(in crate::tensor) fn moments(&self, axis: StreamAxis) -> Result<[Self; 2]> {
        let shape = [axis.outer, 1, axis.inner];
        let means = self.reduce_briefly(Reduction::Mean, axis, &shape)?;
        let squares =
            self.reshape(axis.shape())?.of_floats("var", &[(&means).into()], |x| (x[0] - x[1]) * (x[0] - x[1]))?;
        Ok([means, squares.reduce_briefly(Reduction::Mean, axis, &shape)?])
    }
}
