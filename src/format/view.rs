//! Strided views of flat arrays, and NumPy's broadcasting.

use std::ops::Range;

/// The element at `index` is number `offset + Σ index[axis] * strides[axis]` of a flat array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct View {
    pub offset: usize,
    pub shape: Vec<usize>,
    pub strides: Vec<usize>,
}

/// A view, and what it looks at: a plan's grid, cells on the host, or a value of a graph.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Array<D> {
    pub data: D,
    pub view: View,
}

impl<D> Array<D> {
    pub fn whole(data: D, shape: &[usize]) -> Self {
        Self { data, view: View::whole(shape) }
    }

    /// The same view of other data.
    pub fn of<E>(&self, data: E) -> Array<E> {
        Array { data, view: self.view.clone() }
    }
}

/// The shape that both broadcast to, if there is one.
pub(crate) fn common_shape(left: &[usize], right: &[usize]) -> Option<Vec<usize>> {
    let side = |shape: &[usize], from_end: usize| shape.iter().rev().nth(from_end).copied().unwrap_or(1);
    let joined = |from_end| match (side(left, from_end), side(right, from_end)) {
        (1, other) | (other, 1) => Some(other),
        (one, other) => (one == other).then_some(one),
    };
    (0..left.len().max(right.len())).rev().map(joined).collect()
}

impl View {
    pub fn new(offset: usize, shape: &[usize], strides: &[usize]) -> Self {
        Self { offset, shape: shape.to_vec(), strides: strides.to_vec() }
    }

    /// In row-major order, from the first element on.
    pub fn whole(shape: &[usize]) -> Self {
        let strides = (0..shape.len()).map(|axis| shape[axis + 1..].iter().product()).collect();
        Self { offset: 0, shape: shape.to_vec(), strides }
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether its elements follow each other, with no gaps.
    pub fn is_run(&self) -> bool {
        let mut axes = self.axes().rev().filter(|&(len, _)| len != 1);
        axes.try_fold(1, |next, (len, stride)| (stride == next).then_some(next * len)).is_some()
    }

    /// Whether it is all of an array of `len`, in order.
    pub fn is_whole(&self, len: usize) -> bool {
        self.offset == 0 && self.len() == len && self.is_run()
    }

    /// The length and the stride of each axis.
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> + ExactSizeIterator {
        self.shape.iter().copied().zip(self.strides.iter().copied())
    }

    pub fn slice(mut self, axis: usize, range: Range<usize>) -> Self {
        self.offset += range.start * self.strides[axis];
        self.shape[axis] = range.len();
        self
    }

    /// With its last two axes swapped.
    pub fn transposed(mut self) -> Self {
        let first = self.shape.len() - 2;
        self.shape[first..].reverse();
        self.strides[first..].reverse();
        self
    }

    /// Takes an axis out, and gives its length and stride.
    pub fn remove(&mut self, axis: usize) -> (usize, usize) {
        (self.shape.remove(axis), self.strides.remove(axis))
    }

    /// Repeated along new axes, and those of length 1.
    pub fn broadcast(&self, shape: &[usize]) -> Option<Self> {
        let added = shape.len().checked_sub(self.shape.len())?;
        let mut strides = vec![0; shape.len()];
        for (axis, (len, stride)) in (added..).zip(self.axes()).filter(|(_, (len, _))| *len != 1) {
            strides[axis] = (len == shape[axis]).then_some(stride)?;
        }
        Some(Self { offset: self.offset, shape: shape.to_vec(), strides })
    }

    /// The position of its element number `index`, counted in row-major order.
    pub fn position(&self, index: usize) -> usize {
        let place = |(index, position), (len, stride)| (index / len, position + index % len * stride);
        self.axes().rev().fold((index, self.offset), place).1
    }

    /// Gives views of one shape as few axes as will do for them all, and at least one.
    pub fn merge(views: &mut [Self]) {
        for axis in (0..views[0].shape.len()).rev() {
            let joins = |view: &Self| {
                let next = view.shape.get(axis + 1).map(|len| len * view.strides[axis + 1]);
                view.shape[axis] == 1 || next == Some(view.strides[axis])
            };
            if views.iter().all(joins) {
                for view in views.iter_mut() {
                    let (len, _) = view.remove(axis);
                    view.shape.iter_mut().skip(axis).take(1).for_each(|next| *next *= len);
                }
            }
        }
        for view in views.iter_mut().filter(|view| view.shape.is_empty()) {
            (view.shape, view.strides) = (vec![1], vec![1]);
        }
    }

    /// What this view would see of a copy of `inner`, as a view of what `inner` looks at. There is none if a step
    /// along an axis of this one could carry from one axis of `inner` to the next.
    pub fn after(&self, inner: &Self) -> Option<Self> {
        let mut inner = [inner.clone()];
        Self::merge(&mut inner);
        let [inner] = inner;
        let reaches = Self::whole(&inner.shape);
        let fits = reaches.axes().enumerate().all(|(axis, (len, unit))| {
            let digit = |position: usize| if axis == 0 { position / unit } else { position / unit % len };
            let moved: usize = self.axes().map(|(own, stride)| own.saturating_sub(1) * digit(stride)).sum();
            digit(self.offset) + moved < len
        });
        let stride = |(len, stride)| if len > 1 { inner.position(stride) - inner.offset } else { 0 };
        fits.then(|| Self::new(inner.position(self.offset), &self.shape, &Vec::from_iter(self.axes().map(stride))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn positions(view: &View) -> Vec<usize> {
        (0..view.len()).map(|index| view.position(index)).collect()
    }

    fn samples(shapes: &[&[usize]]) -> Vec<View> {
        let variants = |view: View| {
            let last = view.shape.len() - 1;
            let part = view.clone().slice(last, 1..view.shape[last]);
            let row = view.clone().slice(0, 1..2).broadcast(&view.shape).unwrap();
            [view.clone().transposed(), part.clone().transposed(), part, row, view]
        };
        shapes.iter().flat_map(|shape| variants(View::whole(shape))).collect()
    }

    #[test]
    fn a_view_of_a_view_sees_what_it_would_in_a_copy() {
        let mut composed = 0;
        for inner in samples(&[&[4, 6], &[2, 3, 4], &[3, 3, 4], &[4, 7]]) {
            let copy = positions(&inner);
            for outer in samples(&[&inner.shape, &[2, inner.len() / 2], &[3, inner.len() / 3]]) {
                let Some(both) = outer.after(&inner) else {
                    assert!(inner.shape != outer.shape || outer != View::whole(&inner.shape));
                    continue;
                };
                assert_eq!(positions(&both), Vec::from_iter(positions(&outer).iter().map(|&at| copy[at])));
                composed += 1;
            }
        }
        assert!(composed > 100, "{composed}");
    }

    #[test]
    fn merging_keeps_every_position() {
        for view in samples(&[&[2, 3, 4], &[3, 1, 2], &[2, 2]]) {
            let mut both = [view.clone(), View::whole(&view.shape)];
            View::merge(&mut both);
            assert_eq!(positions(&both[0]), positions(&view));
            assert_eq!(both[0].shape.len() == 1 && both[0].strides == [1], view.is_run());
        }
    }

    #[test]
    fn shapes_broadcast_as_in_numpy() {
        assert_eq!(common_shape(&[8, 1, 6, 1], &[7, 1, 5]), Some(vec![8, 7, 6, 5]));
        assert_eq!(common_shape(&[0, 1], &[1, 3]), Some(vec![0, 3]));
        assert_eq!(common_shape(&[2, 1], &[8, 4, 3]), None);
        assert_eq!(positions(&View::whole(&[2, 1]).broadcast(&[2, 2, 2]).unwrap()), [0, 0, 1, 1, 0, 0, 1, 1]);
    }
}
