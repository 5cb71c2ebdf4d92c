//! The layout in which streams are worked on, and the way into and out of it.
//!
//! A texture row holds `across` elements of each stream, interleaved. `across` and the rows of a tile are powers of
//! two, so a group of neighbours never straddles a row or a tile, and an index splits into place, row and tile by its
//! bits. Most tensors already lie like this, and are used in place. Many sets of short streams are stacked in bands.

use crate::Result;
use crate::caps::Caps;
use crate::format::{Array, Coding, Layout, Rectangle, View};
use crate::ops::remap::{Conversion, Remap};
use crate::plan::{Builder, Grid, Patch};

/// Transposing pays unless the streams are so few and long that each fills several tiles of one column.
const TILES_WORTH_OWN_TABLE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TableShape {
    pub streams: usize,
    pub len: usize,
    pub across: usize,
    /// With several, `across` is 1 and `len` fits a tile.
    pub bands: usize,
    pub side: usize,
}

impl TableShape {
    /// One stream that lies as `layout` does, if it can.
    pub fn of_vector(layout: Layout, caps: &Caps) -> Self {
        Batch(View::whole(&[1, layout.len, 1])).shape(layout, caps)
    }

    /// The rows from one band to the next.
    pub fn band_rows(&self) -> usize {
        if self.bands > 1 { self.len.next_power_of_two() } else { self.side }
    }

    pub fn layout(&self) -> Layout {
        let len = ((self.bands - 1) * self.band_rows() + self.len) * self.streams;
        Layout { len, pitch: self.streams * self.across, tile_rows: self.side }
    }

    /// The full rows of a tile, or of each band in it, and the elements of each stream in the row after them.
    pub fn end_in(&self, tile: usize) -> [usize; 2] {
        let before = if self.bands > 1 { 0 } else { tile * self.side * self.across };
        let len = (self.len - before).min(self.side * self.across);
        [len / self.across, len % self.across]
    }

    /// The shape with one element for each group of `fan` columns and rows.
    pub fn folded(&self, fan: [usize; 2]) -> Self {
        Self { len: self.len.div_ceil(fan[0] * fan[1]), across: self.across / fan[0], ..*self }
    }

    /// Tiles of which only the elements are ever read.
    pub fn scratch(&self, builder: &mut Builder<'_>, coding: Coding) -> Grid {
        let layout = self.layout();
        let tiles = (0..layout.tile_count()).map(|tile| {
            let len = layout.tile_range(tile).len();
            let size = [len.min(layout.pitch).div_ceil(coding.cell.lanes()), len.div_ceil(layout.pitch)];
            builder.texture(coding.cell.texel_type(), size)
        });
        Grid { layout, coding, tiles: tiles.collect() }
    }
}

/// A patch whose first two parameters are its own corner.
pub(super) fn patch_in_place(part: Rectangle) -> Patch {
    Patch::new(part.at, part.size, [part.at[0], part.at[1], 0, 0])
}

/// Patches for the elements of one tile.
pub(crate) fn tile_patches(layout: Layout, tile: usize) -> impl Iterator<Item = Patch> {
    layout.rectangles(layout.tile_range(tile)).map(patch_in_place)
}

/// An axis of a row-major array, with the products of the axes before and after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StreamAxis {
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
}

impl StreamAxis {
    pub fn of(shape: &[usize], axis: usize) -> Self {
        Self { outer: shape[..axis].iter().product(), len: shape[axis], inner: shape[axis + 1..].iter().product() }
    }

    pub fn flat(len: usize) -> Self {
        Self { outer: 1, len, inner: 1 }
    }

    pub fn shape(self) -> [usize; 3] {
        [self.outer, self.len, self.inner]
    }
}

/// Where the streams of one table lie: a view of bands, terms and streams.
#[derive(Clone, Debug)]
pub(super) struct Batch(pub View);

/// The streams along the middle axis of `view`, in order, in batches of at most `widest` side by side. They may be
/// stacked if they fit `tallest` rows.
pub(super) fn batches(view: &View, caps: &Caps, widest: usize, tallest: usize) -> Vec<Batch> {
    let (StreamAxis { outer, len, inner }, mut batches) = (StreamAxis::of(&view.shape, 1), Vec::new());
    let mut add = |batch: View| match batch.len() {
        0 => {}
        _ if len <= tallest => batches.push(Batch(batch)),
        _ => batches.extend((0..batch.shape[0]).map(|band| Batch(batch.clone().slice(0, band..band + 1)))),
    };
    let mut cut = |all: View| {
        let (streams, step) = (all.shape[2], all.strides[2]);
        add(View::new(all.offset, &[streams / widest, len, widest], &[widest * step, all.strides[1], step]));
        add(all.slice(2, streams / widest * widest..streams));
    };
    if inner == 1 && outer > 1 && len / outer <= TILES_WORTH_OWN_TABLE * caps.side as usize {
        cut(View::new(view.offset, &[1, len, outer], &[0, view.strides[1], view.strides[0]]));
    } else if inner > widest {
        (0..outer).for_each(|index| cut(view.clone().slice(0, index..index + 1)));
    } else {
        add(view.clone());
    }
    batches
}

impl Batch {
    /// A shape for it, and one that an array in `layout` already has if there is any.
    pub fn shape(&self, layout: Layout, caps: &Caps) -> TableShape {
        let (side, StreamAxis { outer: bands, len, inner: streams }) =
            (caps.side as usize, StreamAxis::of(&self.0.shape, 1));
        let widest = if bands == 1 && (streams == 1 || self.0.is_run()) { 1 << (side / streams).ilog2() } else { 1 };
        let own = layout.pitch / streams;
        let suits = layout.len > layout.pitch && own * streams == layout.pitch && own.is_power_of_two();
        let across = if suits && own <= widest { own } else { widest }.min(len.next_power_of_two());
        TableShape { streams, len, across, bands, side }
    }

    fn of(&self, array: &Grid) -> Array<Grid> {
        Array { data: array.clone(), view: self.0.clone() }
    }

    fn in_table(&self, table: &Grid, shape: TableShape) -> Array<Grid> {
        Array {
            data: table.clone(),
            view: View::new(0, &self.0.shape, &[shape.band_rows() * shape.streams, shape.streams, 1]),
        }
    }

    /// A table with these streams of `array`.
    pub fn read(&self, builder: &mut Builder<'_>, array: &Grid, shape: TableShape) -> Result<Grid> {
        if let Some(table) = self.of(array).as_laid_out(shape.layout()) {
            return Ok(table);
        }
        let table = shape.scratch(builder, array.coding);
        builder.copy(&self.of(array), &self.in_table(&table, shape)).map(|()| table)
    }

    /// Has `draw` fill a table in `coding`, which then becomes these streams of `array`.
    pub fn write(
        &self,
        builder: &mut Builder<'_>,
        array: &Grid,
        (shape, coding): (TableShape, Coding),
        draw: impl FnOnce(&mut Builder<'_>, &Grid),
    ) -> Result<()> {
        let in_place = self.of(array).as_laid_out(shape.layout()).filter(|table| table.coding == coding);
        let table = in_place.clone().unwrap_or_else(|| shape.scratch(builder, coding));
        draw(builder, &table);
        if in_place.is_some() { Ok(()) } else { builder.copy(&self.in_table(&table, shape), &self.of(array)) }
    }
}

/// Copies a table of words with one element a stream into `array`, from `first` on. Narrow cells take the low bytes.
pub(super) fn write_results(
    builder: &mut Builder<'_>,
    table: &Grid,
    streams: usize,
    array: &Grid,
    first: usize,
) -> Result<()> {
    let (len, cell) = (table.layout.len, array.coding.cell);
    let (coding, stride) = if cell.is_fixed() { (array.coding, cell.lanes()) } else { (Coding::WORD, 1) };
    let layout = Layout { len: len * stride, pitch: streams * stride, ..table.layout };
    let source = Grid { layout, coding, tiles: table.tiles.clone() };
    let mut remap = Remap::new(&source, Conversion::to(array.coding));
    remap.run(array, first..first + len, 0, stride);
    remap.emit(builder)
}

/// A layout for one stream that is also that of a table.
pub(crate) fn vector_layout(len: usize, caps: &Caps) -> Layout {
    let layout = Layout::for_shape(&[len], caps);
    Layout { pitch: layout.pitch.next_power_of_two(), ..layout }
}
