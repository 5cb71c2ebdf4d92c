//! What a layer on planes can do after its own work, in the same draw.

use std::rc::Rc;

use crate::Activation;
use crate::format::{Array, Cell, Coding, HostCells, View};
use crate::ops::network::{Layer, LayerKind, Window};
use crate::ops::{Node, Pattern, Value};

/// The most by which the steps of a sum and of its terms may differ, for their ratios to be normal halves.
const WIDEST_RATIO: f64 = 60.0;

#[derive(Clone, Debug)]
pub(crate) struct Sequel {
    /// What the layer's own result is rounded to first.
    pub(super) between: Coding,
    pub(super) kind: SequelKind,
}

#[derive(Clone, Debug)]
pub(super) enum SequelKind {
    /// Adds the layer's second argument, and clamps.
    Skip([f32; 2]),
    /// Any function of a byte.
    Table(Rc<[u8]>),
}

/// What `next` makes of each code of its one argument.
fn table(next: &Node) -> Option<Rc<[u8]>> {
    let [from, to] =
        [&next.arguments[0], &next.results[0]].map(|array| HostCells::zeroed(256, array.data.stored.coding).ok());
    let (mut codes, mut results) = (from?, [Array::whole(to?, &[256])]);
    codes.as_mut_slice().iter_mut().zip(0..=u8::MAX).for_each(|(cell, code)| *cell = code);
    next.operation.compute(&[Array::whole(&codes, &[256])], &mut results, &|_| Ok(())).ok()?;
    Some(results[0].data.as_slice().into())
}

impl Layer {
    /// A layer that leaves planes as they are, for an elementwise operation to follow.
    pub fn identity(narrows: bool) -> Self {
        Self { narrows, ..Self::new(LayerKind::Average, [Window::ONE_TAP; 2], None, Activation::None) }
    }

    /// This layer with `next`, which reads its `result`, and any further argument that it then has.
    pub fn followed_by(&self, result: &Array<Value>, next: &Node) -> Option<(Self, Option<Array<Value>>)> {
        let Pattern::Map(map) = next.operation.pattern() else { return None };
        let len = result.view.len();
        let is_whole = |array: &Array<Value>| array.view.is_whole(len) && array.data.stored.layout.len == len;
        if self.sequel.is_some() || !next.arguments.iter().all(is_whole) || !map.is_real() {
            return None;
        }
        let codings = Vec::from_iter(next.arguments.iter().chain(&next.results).map(|array| array.data.stored.coding));
        let (between, last) = (result.data.stored.coding, codings[codings.len() - 1]);
        let is_bytes = codings.iter().all(|coding| coding.cell == Cell::Unorm8 && coding.has_code_for_zero());
        let is_narrow = self.narrows && !between.cell.is_scaled() && !last.cell.is_scaled();
        let with = |kind| Self { sequel: Some(Sequel { between, kind }), ..self.clone() };
        match &next.arguments[..] {
            [_] if is_bytes => Some((with(SequelKind::Table(table(next)?)), None)),
            [_] if is_narrow && self.epilogue.is_none() => {
                let [min, max] = map.clamped_sum()?;
                Some((Self { epilogue: Activation::Clamp { min, max }.into(), ..self.clone() }, None))
            }
            [one, other] if one.data != other.data => {
                let alike = codings
                    .iter()
                    .all(|coding| (1.0 / WIDEST_RATIO..WIDEST_RATIO).contains(&(coding.step() / last.step())));
                let limits = map.clamped_sum().filter(|_| is_narrow || (is_bytes && alike))?;
                let data = if one.data == result.data { other.data } else { one.data };
                Some((with(SequelKind::Skip(limits)), Some(Array { data, view: View::whole(&result.view.shape) })))
            }
            _ => None,
        }
    }
}
