//! The CPU form of a product.

use super::{Dimensions, Matrix};
use crate::Result;
use crate::ops::Activation;

/// Multiply-adds between two reports of progress.
const WORK_BETWEEN_REPORTS: usize = 1 << 31;

pub(crate) struct HostProduct<'a> {
    pub dimensions: Dimensions,
    pub a: Matrix<&'a [f32]>,
    pub b: Matrix<&'a [f32]>,
    pub alpha: f32,
    pub addend: Option<(f32, Matrix<&'a [f32]>)>,
    pub activation: Activation,
}

impl HostProduct<'_> {
    /// `report` gets the fraction done, and stops the work by failing.
    pub fn run(&self, output: &mut [f32], report: impl Fn(f64) -> Result<()>) -> Result<()> {
        let dimensions = &self.dimensions;
        let Dimensions { m, k, n, .. } = *dimensions;
        let band = (WORK_BETWEEN_REPORTS / (k * n)).max(1);
        let total_rows = (dimensions.items() * m) as f64;
        for (item, matrix) in output.chunks_mut(m * n).enumerate() {
            for (first_row, rows) in (0..m).step_by(band).zip(matrix.chunks_mut(band.min(m) * n)) {
                report((item * m + first_row) as f64 / total_rows)?;
                let a = Matrix { data: &self.a.data[self.a.strides.index(dimensions, item, first_row, 0)..], ..self.a };
                let b = Matrix { data: &self.b.data[self.b.strides.index(dimensions, item, 0, 0)..], ..self.b };
                multiply([rows.len() / n, k, n], a, b, rows);
                self.finish(item, first_row, rows);
            }
        }
        report(1.0)
    }

    fn finish(&self, item: usize, first_row: usize, rows: &mut [f32]) {
        if self.alpha == 1.0 && self.addend.is_none() && self.activation == Activation::None {
            return;
        }
        for (row, values) in (first_row..).zip(rows.chunks_mut(self.dimensions.n)) {
            for (column, value) in values.iter_mut().enumerate() {
                let addend = self
                    .addend
                    .as_ref()
                    .map_or(0.0, |(beta, c)| beta * c.data[c.strides.index(&self.dimensions, item, row, column)]);
                *value = self.activation.apply(self.alpha * *value + addend);
            }
        }
    }
}

/// The one call into `matrixmultiply`, whose interface is raw pointers.
#[allow(unsafe_code)]
fn multiply([m, k, n]: [usize; 3], a: Matrix<&[f32]>, b: Matrix<&[f32]>, output: &mut [f32]) {
    let holds = |matrix: &Matrix<&[f32]>, rows: usize, columns: usize| {
        (rows - 1) * matrix.strides.row + (columns - 1) * matrix.strides.column < matrix.data.len()
    };
    assert!(holds(&a, m, k) && holds(&b, k, n) && output.len() == m * n);
    let [a_row, a_column, b_row, b_column] =
        [a.strides.row, a.strides.column, b.strides.row, b.strides.column].map(|stride| stride as isize);
    // SAFETY: the assertion keeps every element that the strides reach inside its slice, and the
    // output is borrowed exclusively.
    unsafe {
        let (a, b, c) = (a.data.as_ptr(), b.data.as_ptr(), output.as_mut_ptr());
        matrixmultiply::sgemm(m, k, n, 1.0, a, a_row, a_column, b, b_row, b_column, 0.0, c, n as isize, 1);
    }
}

/// The product of two row-major matrices in f64, against which benchmarks check their results.
#[cfg(feature = "bench")]
#[allow(unsafe_code)]
pub(crate) fn reference([m, k, n]: [usize; 3], a: &[f32], b: &[f32]) -> Result<Vec<f64>> {
    let widened = |values: &[f32], len: usize| {
        let mut wide = crate::error::try_zeroed::<f64>(len)?;
        wide.iter_mut().zip(values).for_each(|(to, &from)| *to = from.into());
        Ok::<_, crate::Error>(wide)
    };
    let (a, b, mut c) = (widened(a, m * k)?, widened(b, k * n)?, widened(&[], m * n)?);
    let (a_row, b_row) = (k as isize, n as isize);
    // SAFETY: each vector was just allocated with all the elements that these strides reach.
    unsafe {
        matrixmultiply::dgemm(m, k, n, 1.0, a.as_ptr(), a_row, 1, b.as_ptr(), b_row, 1, 0.0, c.as_mut_ptr(), b_row, 1)
    };
    Ok(c)
}
