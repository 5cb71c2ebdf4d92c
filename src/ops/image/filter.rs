//! Which pixels a weighted sum reads, and how it is cut up to fit a sheet.

use super::{ImageShape, Resampling, Stencil};

#[derive(Clone)]
pub(crate) enum Filter {
    Stencil(Stencil),
    Resampling(Resampling),
}

impl Filter {
    pub(super) fn result(&self, source: ImageShape) -> ImageShape {
        let mut size = source.size;
        if let Self::Resampling(resampling) = self {
            size[resampling.axis] = resampling.first.len();
        }
        ImageShape { size, ..source }
    }

    pub(super) fn taps(&self) -> [usize; 2] {
        match self {
            Self::Stencil(stencil) => stencil.size,
            Self::Resampling(resampling) => {
                [0, 1].map(|axis| if axis == resampling.axis { resampling.taps } else { 1 })
            }
        }
    }

    /// The first pixel that an output reads along an axis.
    pub(super) fn first(&self, axis: usize, output: isize) -> isize {
        match self {
            Self::Stencil(stencil) => output + stencil.origin[axis],
            Self::Resampling(resampling) if axis == resampling.axis => resampling.first[output as usize] as isize,
            Self::Resampling(_) => output,
        }
    }

    /// The taps that are read from one sheet of `side` texels. They leave at least half of it to the block.
    pub(super) fn span(&self, side: usize) -> [usize; 2] {
        self.taps().map(|taps| taps.min(side / 2))
    }

    /// The most outputs whose pixels for a span fit such a sheet.
    pub(super) fn block(&self, side: usize) -> [usize; 2] {
        let room = self.span(side).map(|span| side - span);
        [0, 1].map(|axis| match self {
            Self::Resampling(resampling) if axis == resampling.axis => resampling.outputs_within(room[axis]).min(side),
            _ => room[axis] + 1,
        })
    }

    /// For each block along a resampling's axis, a table for each span: its width, and its bytes.
    pub(super) fn tables(&self, side: usize) -> Vec<(usize, Vec<u8>)> {
        let Self::Resampling(resampling) = self else { return Vec::new() };
        let (len, axis) = (resampling.first.len(), resampling.axis);
        let (block, span) = (self.block(side)[axis], self.span(side)[axis]);
        let of_block = |start: usize| {
            let outputs = start..len.min(start + block);
            resampling.tables(outputs.clone(), span).into_iter().map(move |table| (outputs.len(), table))
        };
        (0..len).step_by(block).flat_map(of_block).collect()
    }
}
