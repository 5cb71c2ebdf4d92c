//! A tensor as a plan sees it, and the test of whether a shader can read a view of it where it lies.

use super::{Allocation, Plan, Role, Slot};
use crate::caps::Caps;
use crate::format::{Array, Coding, Layout, Stored, View};

/// A flat array of elements in the tiles of a [`Layout`].
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub layout: Layout,
    pub coding: Coding,
    pub tiles: Vec<Slot>,
}

/// Rows of pixels in one texture. The channels of a pixel run along a texture row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sheet {
    pub slot: Slot,
    pub origin: [usize; 2],
    /// The texels from one column of pixels to the next.
    pub column: [usize; 2],
    pub row: [usize; 2],
}

impl Plan {
    /// Adds a slot for each tile of `layout`.
    pub fn grid(&mut self, caps: &Caps, layout: Layout, coding: Coding, role: Role) -> Grid {
        let tile = |tile| self.slot(Allocation::of_tile(caps, layout, coding.cell, tile), role);
        Grid { layout, coding, tiles: (0..layout.tile_count()).map(tile).collect() }
    }
}

impl Grid {
    pub fn stored(&self) -> Stored {
        Stored { layout: self.layout, coding: self.coding }
    }

    /// Where a view of rows, columns and channels lies, if that is one texture in `coding` with each pixel starting a texel.
    pub fn sheet(&self, view: &View, coding: Coding) -> Option<Sheet> {
        let (layout, lanes, lens) = (self.layout, coding.cell.lanes(), &view.shape);
        let (tile, at) = layout.locate(view.offset);
        let [row, column] = [0, 1].map(|axis| match view.strides[axis] {
            _ if lens[axis] == 1 => [0, 0],
            stride if stride % layout.pitch == 0 => [0, stride / layout.pitch],
            stride => [stride, 0],
        });
        let last = |axis: usize| at[axis] + (lens[0] - 1) * row[axis] + (lens[1] - 1) * column[axis];
        let fits = self.coding == coding
            && (view.strides[2] == 1 || lens[2] == 1)
            && [at[0], row[0], column[0]].iter().all(|count| count % lanes == 0)
            && last(0) + lens[2] <= layout.pitch
            && last(1) < layout.tile_rows;
        let [origin, row, column] = [at, row, column].map(|[x, y]| [x / lanes, y]);
        fits.then(|| Sheet { slot: self.tiles[tile], origin, column, row })
    }
}

impl Array<Grid> {
    /// Its grid as one of `layout`, if that has the same elements in the same texels.
    pub fn as_laid_out(&self, layout: Layout) -> Option<Grid> {
        let own = self.data.layout;
        (own.len == layout.len && self.view.is_whole(own.len) && own.lies_as(&layout))
            .then(|| Grid { layout, ..self.data.clone() })
    }
}
