//! NumPy's broadcasting, in terms of a kernel's three thread axes.

use crate::MAX_RANK;

/// A shape with ones put before it.
pub(crate) fn padded(shape: &[usize]) -> [usize; MAX_RANK] {
    let mut sides = [1; MAX_RANK];
    sides[MAX_RANK - shape.len()..].copy_from_slice(shape);
    sides
}

/// The shape that both stretch to, if there is one.
pub(crate) fn common_shape(left: &[usize], right: &[usize]) -> Option<Vec<usize>> {
    let sides = padded(left).into_iter().zip(padded(right)).skip(MAX_RANK - left.len().max(right.len()));
    sides.map(|(a, b)| if a == 1 { Some(b) } else { (b == 1 || b == a).then_some(a) }).collect()
}

/// Along z, y and x, as a kernel sees a shape.
pub(crate) fn thread_axes(shape: &[usize]) -> [usize; 3] {
    let [outer, inner, rows, columns] = padded(shape);
    [outer * inner, rows, columns]
}

/// The subscripts that read an array of three dimensions for each thread of `to`.
pub(crate) fn subscripts(shape: &[usize], to: &[usize]) -> String {
    let axes = thread_axes(shape).into_iter().zip(thread_axes(to)).zip(["[thread.z]", "[thread.y]", "[thread.x]"]);
    axes.map(|((own, wanted), subscript)| if own == wanted { subscript } else { "[0]" }).collect()
}

/// A copy that stretches the first two of four axes. They share `thread.z`, so a kernel can only follow both or neither.
pub(crate) struct Stretch {
    /// The copy's source and target, as shapes that a kernel can follow.
    pub from: [usize; 3],
    pub to: [usize; 3],
    /// What its target is, among four axes.
    pub shape: [usize; MAX_RANK],
}

impl Stretch {
    /// `None` if a kernel can read `shape` for the threads of `to` as it is.
    pub fn needed(shape: &[usize], to: &[usize]) -> Option<Self> {
        let ([outer, inner, rows, columns], [all_outer, all_inner, ..]) = (padded(shape), padded(to));
        (![1, all_outer * all_inner].contains(&(outer * inner))).then_some(Self {
            from: [outer, inner, rows * columns],
            to: [all_outer, all_inner, rows * columns],
            shape: [all_outer, all_inner, rows, columns],
        })
    }
}
