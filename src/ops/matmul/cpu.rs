//! The CPU form of a product.

use super::{Dimensions, position};
use crate::Result;
use crate::format::Array;
use crate::ops::Progress;

/// Multiply-adds between two reports of progress.
const WORK_BETWEEN_REPORTS: usize = 1 << 31;

/// `finish` gets the number and the sums of each row.
pub(crate) fn product(
    a: &Array<&[f32]>,
    b: &Array<&[f32]>,
    output: &mut [f32],
    finish: impl Fn(usize, &mut [f32]),
    report: Progress<'_>,
) -> Result<()> {
    let dimensions @ Dimensions { m, k, n, .. } = Dimensions::new(&a.view, output.len());
    let band = (WORK_BETWEEN_REPORTS / (k * n)).max(1);
    let strides = [a, b].map(|matrix| [matrix.view.strides[2], matrix.view.strides[3]]);
    for (item, matrix) in output.chunks_mut(m * n).enumerate() {
        for (first_row, rows) in (0..m).step_by(band).zip(matrix.chunks_mut(band.min(m) * n)) {
            report((item * m + first_row) as f64 / (dimensions.items() * m) as f64)?;
            let (a, b) = (&a.data[position(&a.view, item, first_row, 0)..], &b.data[position(&b.view, item, 0, 0)..]);
            multiply([rows.len() / n, k, n], [a, b], strides, rows);
            (item * m + first_row..).zip(rows.chunks_mut(n)).for_each(|(row, sums)| finish(row, sums));
        }
    }
    Ok(())
}

/// The one call into `matrixmultiply`, whose interface is raw pointers.
#[allow(unsafe_code)]
fn multiply([m, k, n]: [usize; 3], [a, b]: [&[f32]; 2], strides: [[usize; 2]; 2], output: &mut [f32]) {
    let last = |[row, column]: [usize; 2], rows: usize, columns: usize| (rows - 1) * row + (columns - 1) * column;
    assert!(last(strides[0], m, k) < a.len() && last(strides[1], k, n) < b.len() && output.len() == m * n);
    let [[a_row, a_column], [b_row, b_column]] = strides.map(|both| both.map(|stride| stride as isize));
    // SAFETY: the assertion keeps every element that the strides reach inside its slice, and the
    // output is borrowed exclusively.
    unsafe {
        let (a, b, c) = (a.as_ptr(), b.as_ptr(), output.as_mut_ptr());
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
