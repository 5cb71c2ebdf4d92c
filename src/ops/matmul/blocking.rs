//! How a product is cut up to fit a device's textures, precision and memory.

use super::kernel::Microkernel;
use super::{Dimensions, Method};
use crate::caps::{Caps, Family, Rounding};

/// Fewer fragments than this leave a GPU idle, so the terms are shared out among more.
const BUSY_FRAGMENTS: usize = 4096;
/// Sharing out stops here, where folding would cost more than it saves.
const SHORTEST_SHARE: usize = 128;

/// The most terms in one running sum. Error grows with it, and fastest where arithmetic truncates.
pub(crate) fn longest_sum(caps: &Caps) -> usize {
    match (caps.half(), caps.precision.rounding) {
        (true, Rounding::Nearest) => 64,
        (true, _) => 32,
        (false, Rounding::Nearest) => 4096,
        (false, _) => 256,
    }
}

/// `columns`, `panel` and `slice` are powers of two, so that they line up with tiles and each other.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blocking {
    /// Matrices of the batch that share one set of draws.
    pub items: usize,
    pub rows: usize,
    pub columns: usize,
    /// Terms packed at a time.
    pub panel: usize,
    /// Terms in one partial sum.
    pub slice: usize,
}

impl Blocking {
    /// The largest blocks that the device's textures hold.
    pub fn new(dimensions: &Dimensions, kernel: &Microkernel, caps: &Caps) -> Self {
        let Dimensions { m, k, n, .. } = *dimensions;
        let side = caps.side as usize;
        let method = kernel.variant.method;
        let mut panel = side.min(k.next_power_of_two().max(kernel.granule()));
        if let Method::Buffered { targets, .. } = method {
            panel = panel.min(4 * kernel.feed_len.min(side) / targets);
        }
        let mut slice = panel.min(kernel.longest_slice(caps)).max(kernel.granule());
        if !matches!(method, Method::Buffered { .. } | Method::Uniforms { .. }) {
            if !kernel.variant.looped {
                slice = kernel.granule();
            }
            let fragments = (dimensions.items() * m * n).div_ceil(kernel.results());
            // A CPU has few threads, but still shades 4×4 fragments at a time.
            let busy = if caps.family == Family::Software { 4 * n.div_ceil(kernel.results()) } else { BUSY_FRAGMENTS };
            // Each target is folded by a pass of its own.
            while slice > SHORTEST_SHARE * kernel.targets().min(4) && fragments.saturating_mul(k.div_ceil(slice)) < busy
            {
                slice /= 2;
            }
        }

        let mut blocking = Self { items: 1, rows: m.min(side), columns: n.next_power_of_two().min(side), panel, slice };
        let stacked = k.div_ceil(slice).min(4);
        let height = |blocking: &Self| kernel.entry(blocking.rows, blocking.columns.min(n)).0[1] * stacked;
        while height(&blocking) > side {
            let folded_columns = matches!(method, Method::Uniforms { .. }) && blocking.columns > 4;
            if folded_columns || blocking.rows == 1 {
                blocking.columns /= 2;
            } else {
                blocking.halve_rows();
            }
        }
        if matches!(method, Method::Rows { .. } | Method::Bytes { .. } | Method::Squares) {
            let b_rows = if kernel.b_transposed { n } else { k.next_multiple_of(kernel.granule()) };
            let tallest = height(&blocking).max(m.next_multiple_of(2)).max(b_rows);
            blocking.items = (side / tallest).clamp(1, dimensions.items());
        }
        blocking
    }

    /// About how many passes of the kernel the product takes.
    pub fn passes(&self, dimensions: &Dimensions) -> usize {
        let Dimensions { m, k, n, .. } = *dimensions;
        let cuts = [(dimensions.items(), self.items), (m, self.rows), (n, self.columns), (k, self.panel)];
        cuts.iter().fold(1, |passes, (whole, part)| passes.saturating_mul(whole.div_ceil(*part)))
    }

    fn halve_rows(&mut self) {
        self.rows = self.rows.next_power_of_two() / 2;
    }

    /// Halves whatever holds the most scratch memory. Returns false at the smallest blocks.
    pub fn shrink(&mut self, dimensions: &Dimensions) -> bool {
        let k = dimensions.k;
        let columns = self.columns.min(dimensions.n);
        let partials = k.div_ceil(self.slice).min(8);
        let for_rows = self.rows * (self.panel.min(k) + partials * columns);
        // `B` is kept packed, all its terms, while the blocks of rows go by.
        let for_columns = columns.saturating_mul(if self.rows < dimensions.m { k } else { self.panel.min(k) });
        if self.items > 1 {
            self.items /= 2;
        } else if self.rows > 8 && (for_rows >= for_columns || self.columns <= 4) {
            self.halve_rows();
        } else if self.columns > 4 {
            self.columns /= 2;
        } else {
            return false;
        }
        true
    }
}
