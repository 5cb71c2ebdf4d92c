//! Operators that combine the elements along axes.

use super::{Row, Use, axis};
use crate::model::schema::{reducer, softmax};
use crate::tensor::network::layers::{Ending, map_layer};
use crate::{Axes, Reduction, Result, Tensor};

pub(super) const ROWS: &[Row] = &[
    ("ARG_MAX", None, |op| op.x.argmax(op.given_axis()?)),
    ("ARG_MIN", None, |op| op.x.argmin(op.given_axis()?)),
    ("L2_NORMALIZATION", None, |op| op.unit_vectors()),
    ("LOG_SOFTMAX", None, |op| op.real(0)?.ended(Ending::REAL)?.log_softmax(op.last_axis()?)),
    ("MEAN", reducer::KIND, |op| op.mean()),
    ("REDUCE_ALL", reducer::KIND, |op| op.x.all(op.axes()?)),
    ("REDUCE_ANY", reducer::KIND, |op| op.x.any(op.axes()?)),
    ("REDUCE_MAX", reducer::KIND, |op| op.x.max(op.axes()?)),
    ("REDUCE_MIN", reducer::KIND, |op| op.x.min(op.axes()?)),
    ("REDUCE_PROD", reducer::KIND, |op| op.x.prod(op.axes()?)),
    ("SOFTMAX", softmax::KIND, |op| op.real(0)?.softmax_layer(op.options.scalar(softmax::BETA, 0.0)?, op.plain)),
    ("SUM", reducer::KIND, |op| op.x.reduce_axes(Reduction::WrappingSum, op.axes()?)),
];

pub(super) const ROWS_OF_SEVERAL: &[Row<Vec<Tensor>>] = &[("TOPK_V2", None, |op| {
    op.x.top_k_axis(op.lengths(1, 1)?[0], op.last_axis()?).map(|(best, places)| vec![best, places])
})];

impl Use<'_, '_> {
    fn last_axis(&self) -> Result<usize> {
        axis(-1, self.x.shape().len())
    }

    fn given_axis(&self) -> Result<usize> {
        axis(self.numbers(1, 1)?[0], self.x.shape().len())
    }

    /// Which axes its second input names, perhaps more than once.
    fn marked(&self) -> Result<Vec<bool>> {
        let mut marked = vec![false; self.x.shape().len()];
        for given in self.settings(1)? {
            marked[axis(given, self.x.shape().len())?] = true;
        }
        Ok(marked)
    }

    fn keeps_axes(&self) -> Result<bool> {
        self.options.flag(reducer::KEEP_DIMS)
    }

    fn axes(&self) -> Result<Axes> {
        let marked = self.marked()?;
        let axes = Axes::from(Vec::from_iter((0..marked.len()).filter(|&axis| marked[axis])));
        Ok(if self.keeps_axes()? { axes.keep() } else { axes })
    }

    fn mean(&mut self) -> Result<Tensor> {
        let (x, marked) = (self.real(0)?, self.marked()?);
        let (means, kept) = (x.mean_layer(&marked, self.plain)?, (0..marked.len()).filter(|&axis| !marked[axis]));
        if self.keeps_axes()? { Ok(means) } else { means.reshape(Vec::from_iter(kept.map(|axis| x.shape()[axis]))) }
    }

    fn unit_vectors(&mut self) -> Result<Tensor> {
        let x = self.real(0)?;
        let squares =
            map_layer(&[&x], &[], Ending::REAL, |x| x[0] * x[0])?.sum(Axes::from(self.last_axis()?).keep())?;
        map_layer(&[&x, &squares], &[], self.plain, |x| x[0] * x[1].clamp(1e-12, f64::INFINITY).math("inversesqrt"))
    }
}
