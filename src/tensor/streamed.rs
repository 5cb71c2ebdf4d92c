//! A product from host to host, a block at a time.

use std::ops::Range;

use super::check_length;
use crate::format::pieces;
use crate::{Device, Result};

/// With no memory limit, blocks are still kept to this many bytes in all.
const LARGEST_WORKING_SET: usize = 256 << 20;
const SMALLEST_BLOCK: usize = 16;
/// Rows and columns are cut down to this before the terms are, since each cut of those adds a readback.
const NARROW: usize = 64;

/// The rows, terms and columns of the largest blocks whose tensors fit `bytes`.
fn block_sizes(sizes: [usize; 3], bytes: usize) -> [usize; 3] {
    let mut block = sizes.map(usize::next_power_of_two);
    loop {
        let [m, k, n] = block.map(|side| side as u64);
        let longer = if m >= n { 0 } else { 2 };
        let axis = if block[longer] > NARROW || block[1] <= block[longer] { longer } else { 1 };
        // The result, and what it is folded from.
        if 4 * (m * k + k * n + 2 * m * n) <= bytes as u64 || block[axis] <= SMALLEST_BLOCK {
            return block;
        }
        block[axis] /= 2;
    }
}

impl Device {
    /// Multiplies an `m` × `k` by a `k` × `n` matrix from the host into `out`, streaming blocks through the
    /// GPU. It stays under the memory limit even when no operand would fit there as a tensor. Where it must cut
    /// the terms too, the host adds up the blocks' results in `f64`, so that long sums lose nothing more.
    ///
    /// ```
    /// let gpu = glesium::Device::builder().memory_limit(256 << 10).build()?;
    /// let (a, mut out) = (vec![0.5; 256 * 256], vec![0.0; 256 * 256]);
    /// gpu.matmul_streamed([256, 256, 256], &a, &a, &mut out)?;
    /// assert_eq!(out[0], 64.0);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a slice has the wrong length, or as for [`matmul`](crate::Tensor::matmul). After a failure part way, such as
    /// cancellation, `out` holds only some blocks of the result.
    pub fn matmul_streamed(&self, [m, k, n]: [usize; 3], a: &[f32], b: &[f32], out: &mut [f32]) -> Result<()> {
        check_length("a", &[m, k], a.len())?;
        check_length("b", &[k, n], b.len())?;
        check_length("out", &[m, n], out.len())?;
        if k == 0 {
            out.fill(0.0);
        }
        let available = self.engine().map_or(usize::MAX, |engine| engine.pool.available());
        // The other half is for the product's scratch textures.
        let [rows, terms, columns] = block_sizes([m, k, n], available.min(LARGEST_WORKING_SET) / 2);
        let upload = |matrix: &[f32], row_len: usize, rows: &Range<usize>, columns: &Range<usize>| {
            self.tensor_strided([rows.len(), columns.len()], &matrix[rows.start * row_len + columns.start..], row_len)
        };
        let share = 1.0 / (m.div_ceil(rows) as f64 * k.div_ceil(terms) as f64 * n.div_ceil(columns) as f64);
        let mut done = 0.0;
        for columns in pieces(0..n, columns) {
            // With all terms in one block, it serves every block of rows.
            let whole_b = (k > 0 && terms >= k).then(|| upload(b, n, &(0..k), &columns)).transpose()?;
            for rows in pieces(0..m, rows) {
                let mut sums = Vec::new();
                for terms in pieces(0..k, terms) {
                    let b = whole_b.clone().map_or_else(|| upload(b, n, &terms, &columns), Ok)?;
                    let block = self.monitor().part(done, share, || upload(a, k, &rows, &terms)?.matmul(&b))?;
                    done += share;
                    if whole_b.is_some() {
                        block.read_strided(&mut out[rows.start * n + columns.start..], n)?;
                        continue;
                    }
                    sums.resize(block.len(), 0.0);
                    sums.iter_mut().zip(block.to_vec::<f32>()?).for_each(|(sum, part)| *sum += f64::from(part));
                }
                for (row, sums) in rows.zip(sums.chunks(columns.len())) {
                    out[row * n..][columns.clone()].iter_mut().zip(sums).for_each(|(to, &sum)| *to = sum as f32);
                }
            }
        }
        self.monitor().report(1.0)
    }
}
