//! Matrix multiply: `activation(alpha · A · B + beta · C)`, in blocks, on every storage.
//!
//! For each block of the result, the operands are packed into panels (or read where they lie), a
//! kernel sums slices of the terms into a stack, the stack is folded, and a remap writes the block out.

mod blocking;
mod bound;
pub(crate) mod cpu;
mod fold;
mod kernel;
mod narrow;
mod operand;
mod operation;
mod panel;
mod planner;
mod program;
mod variant;
pub(crate) mod weights;

use std::rc::Rc;

pub(crate) use blocking::longest_sum;
pub use bound::ErrorBound;
pub(crate) use bound::{OperandError, bound_after, error_bound, roundings};
pub(crate) use operation::{Matmul, Packing};

use super::Epilogue;
use crate::caps::{Method, Variant};
use crate::format::{Array, Cell, Coding, View};
use crate::plan::Grid;

/// The sizes of a batch of products, each `m` × `k` times `k` × `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dimensions {
    pub batch: [usize; 2],
    pub m: usize,
    pub k: usize,
    pub n: usize,
}

impl Dimensions {
    /// From the view of `A`, and the number of results.
    pub fn new(a: &View, results: usize) -> Self {
        let (batch, m) = ([a.shape[0], a.shape[1]], a.shape[2]);
        Self { batch, m, k: a.shape[3], n: results / (batch[0] * batch[1] * m) }
    }

    pub fn items(&self) -> usize {
        self.batch[0] * self.batch[1]
    }
}

/// Where a row and a column lie in one matrix of a batch. Operands have two batch axes.
fn position(matrices: &View, item: usize, row: usize, column: usize) -> usize {
    let index = [item / matrices.shape[1], item % matrices.shape[1], row, column];
    matrices.offset + index.iter().zip(&matrices.strides).map(|(index, stride)| index * stride).sum::<usize>()
}

/// One matrix with rows `stride` apart, as an operand. With a stride of 0, one row serves for all.
pub(crate) fn in_rows([rows, columns]: [usize; 2], stride: usize) -> View {
    View::new(0, &[1, 1, rows, columns], &[0, 0, stride, 1])
}

/// The weights of a dense layer, packed by [`weights`]: the transpose of `B`.
#[derive(Clone, Debug)]
pub(crate) struct Packed {
    /// Each holds a device's side of terms from every row, padded with zeros.
    pub sections: Vec<Grid>,
    /// Each row's anchor and gain, for fixed point.
    pub row_ranges: Option<[Grid; 2]>,
    pub host_columns: Option<Rc<Vec<[f32; 4]>>>,
}

/// The operand `B`.
#[derive(Clone, Debug)]
pub(crate) enum Right {
    Matrix(Array<Grid>),
    Packed(Packed),
}

impl Right {
    fn coding(&self) -> Coding {
        match self {
            Self::Matrix(matrix) => matrix.data.coding,
            Self::Packed(packed) => packed.sections[0].coding,
        }
    }

    fn packed(&self) -> Option<&Packed> {
        match self {
            Self::Matrix(_) => None,
            Self::Packed(packed) => Some(packed),
        }
    }

    /// Whether this operand keeps a product off the Float kernels.
    fn needs_bytes(&self) -> bool {
        self.packed().is_some() && self.coding().cell != Cell::Float
    }
}

/// A product to plan. No dimension is zero.
#[derive(Clone, Debug)]
pub(crate) struct Product {
    pub dimensions: Dimensions,
    pub a: Array<Grid>,
    pub b: Right,
    pub alpha: f32,
    pub addend: Option<(f32, Array<Grid>)>,
    pub epilogue: Epilogue,
    pub output: Grid,
    /// Whether the host knows that no operand or partial sum is infinite or NaN.
    pub finite: bool,
    /// Whether words may be rounded to 16 bits.
    pub narrows: bool,
    /// For `A` and for `B`, the sections of a copy in float textures, if it has one. They lie as those of [`Packed`] do.
    pub copies: [Vec<Grid>; 2],
}

impl Product {
    /// The coding in which `A` (0) or `B` (1) is best read.
    fn coding(&self, which: usize) -> Coding {
        self.copies[which]
            .first()
            .map_or_else(|| [self.a.data.coding, self.b.coding()][which], |section| section.coding)
    }

    /// The same product in the shape that plans best: one tall matrix for a batch with one `B`,
    /// and a row for a column of results.
    fn simplified(mut self) -> Self {
        let Dimensions { batch, m, n, .. } = self.dimensions;
        let rows = self.dimensions.items() * m;
        let stacked = |view: &View| View::whole(&[1, 1, rows, view.shape[3]]).after(view);
        let one_b =
            !matches!(&self.b, Right::Matrix(b) if (0..2).any(|axis| batch[axis] > 1 && b.view.strides[axis] > 0));
        let addend = self.addend.as_ref().map(|(_, c)| stacked(&c.view));
        if let (true, Some(a), None | Some(Some(_))) = (one_b && rows > m, stacked(&self.a.view), &addend) {
            (self.dimensions.batch, self.dimensions.m, self.a.view) = ([1, 1], rows, a);
            self.addend.iter_mut().zip(addend.flatten()).for_each(|((_, c), view)| c.view = view);
        }
        if let (1, Right::Matrix(b)) = (n, &mut self.b) {
            std::mem::swap(&mut self.a, b);
            self.copies.reverse();
            self.dimensions = Dimensions { m: 1, n: self.dimensions.m, ..self.dimensions };
            for matrix in [&mut self.a, b].into_iter().chain(self.addend.as_mut().map(|(_, c)| c)) {
                matrix.view = matrix.view.clone().transposed();
            }
        }
        self
    }
}
