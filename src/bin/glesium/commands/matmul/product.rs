//! The operands of a product on the host, and how NumPy's rules pair them.

use std::borrow::Cow;

use crate::array::{Array, Shape, count_elements};

/// One factor, as a stack of matrices.
pub struct Factor {
    pub array: Array<f32>,
    pub transposed: bool,
    /// The file, for messages.
    pub name: String,
}

impl Factor {
    fn batch(&self) -> &[usize] {
        let shape = &self.array.shape;
        &shape[..shape.len().saturating_sub(2)]
    }

    /// Rows and columns after any transpose, or `None` for a vector.
    fn sides(&self) -> Option<[usize; 2]> {
        let &[rows, columns] = self.array.shape.last_chunk()?;
        Some(if self.transposed { [columns, rows] } else { [rows, columns] })
    }

    /// The row-major matrix that takes part in product `index` of `batch`.
    fn matrix(&self, index: usize, batch: &[usize]) -> Cow<'_, [f32]> {
        let Some([rows, columns]) = self.sides() else {
            return Cow::Borrowed(&self.array.values);
        };
        let size = rows * columns;
        let stored = &self.array.values[broadcast_index(index, batch, self.batch()) * size..][..size];
        if !self.transposed {
            return Cow::Borrowed(stored);
        }
        (0..size).map(|at| stored[at % columns * rows + at / columns]).collect()
    }

    fn describe(&self) -> String {
        let suffix = if self.transposed { ", transposed" } else { "" };
        format!("{} ({}{suffix})", self.name, Shape(&self.array.shape))
    }
}

/// The term `beta·C`.
pub struct Addend {
    pub array: Array<f32>,
    pub beta: f32,
    pub name: String,
}

/// `alpha·op(A)·op(B) + beta·C`, with shapes that are known to fit.
pub struct Product {
    pub a: Factor,
    pub b: Factor,
    pub alpha: f32,
    pub addend: Option<Addend>,
    /// M, K and N of each product in the batch.
    pub sizes: [usize; 3],
    pub shape: Vec<usize>,
    batch: Vec<usize>,
}

impl Product {
    pub fn new(a: Factor, b: Factor, alpha: f32, addend: Option<Addend>) -> Result<Self, String> {
        let refuse = |cause: &str| format!("cannot multiply {} by {}: {cause}", a.describe(), b.describe());
        if a.array.shape.is_empty() || b.array.shape.is_empty() {
            return Err(refuse("each must be a vector or a matrix; to scale, use --alpha"));
        }
        let [m, k] = a.sides().unwrap_or([1, a.array.shape[0]]);
        let [b_rows, n] = b.sides().unwrap_or([b.array.shape[0], 1]);
        if k != b_rows {
            return Err(refuse(&format!(
                "the columns of the first ({k}) must match the rows of the second ({b_rows}); \
                 see --transpose-a and --transpose-b"
            )));
        }
        let batch =
            broadcast(a.batch(), b.batch()).ok_or_else(|| refuse("their batch dimensions must be equal, or 1"))?;

        let mut shape = batch.clone();
        shape.extend(a.sides().map(|_| m));
        shape.extend(b.sides().map(|_| n));
        count_elements(&shape).map_err(|cause| refuse(&format!("the result is too large: {cause}")))?;
        if let Some(c) = &addend {
            if broadcast(&c.array.shape, &shape).as_ref() != Some(&shape) {
                let (found, wanted) = (Shape(&c.array.shape), Shape(&shape));
                return Err(format!("cannot add {} ({found}) to a product that is {wanted}", c.name));
            }
        }
        let sizes = [m, k, n];
        Ok(Self { a, b, alpha, addend, sizes, shape, batch })
    }

    /// The pairs of row-major matrices to multiply, in the order of the result.
    pub fn pairs(&self) -> impl Iterator<Item = (Cow<'_, [f32]>, Cow<'_, [f32]>)> {
        (0..self.batch.iter().product())
            .map(|index| (self.a.matrix(index, &self.batch), self.b.matrix(index, &self.batch)))
    }

    /// Element `index` of `beta·C`.
    pub fn added(&self, index: usize) -> f64 {
        match &self.addend {
            // As in BLAS, a beta of zero leaves C unread, NaN and all.
            Some(Addend { array, beta, .. }) if *beta != 0.0 => {
                let c = array.values[broadcast_index(index, &self.shape, &array.shape)];
                f64::from(*beta) * f64::from(c)
            }
            _ => 0.0,
        }
    }
}

fn broadcast(left: &[usize], right: &[usize]) -> Option<Vec<usize>> {
    let from_end = |shape: &[usize], axis| shape.iter().rev().nth(axis).copied().unwrap_or(1);
    (0..left.len().max(right.len()))
        .rev()
        .map(|axis| match (from_end(left, axis), from_end(right, axis)) {
            (length, 1) | (1, length) => Some(length),
            (length, other) => (length == other).then_some(length),
        })
        .collect()
}

/// Where position `index` of `whole` lies in an array of shape `part` that was broadcast to it.
fn broadcast_index(mut index: usize, whole: &[usize], part: &[usize]) -> usize {
    let (mut position, mut stride) = (0, 1);
    for (&length, &own_length) in whole.iter().rev().zip(part.iter().rev()) {
        position += index % length % own_length * stride;
        stride *= own_length;
        index /= length;
    }
    position
}
