//! Lays out a product, block by block.

mod draws;
mod operands;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::blocking::Blocking;
use super::fold::fold;
use super::kernel::Microkernel;
use super::panel::Panel;
use super::{Dimensions, Product, Variant};
use crate::Result;
use crate::caps::Class;
use crate::expr::GlslFunction;
use crate::format::{Layout, View, check_batch, pieces};
use crate::ops::remap::{Arrangement, Conversion, Remap, Side};
use crate::plan::{Builder, Grid, Liveness, Program, Slot};
use crate::shader::Real;

/// Blocks are not made so small that the kernel takes more passes than this.
const MANY_PASSES: usize = 1 << 14;
/// Scratch memory that is not worth saving by smaller blocks.
const SCRATCH_FLOOR: usize = 8 << 20;

impl Product {
    /// Adds its draws, with the first variant that the device takes, or with the `only` one.
    pub fn plan(self, builder: &mut Builder<'_>, only: Option<Variant>) -> Result<()> {
        let (product, caps) = (self.simplified(), builder.caps);
        check_batch(product.dimensions.items())?;
        let ladder = || Variant::ladder(&product, caps, (builder.target.tuned)(Class::of(&product, caps)));
        builder.first_of(only.map_or_else(ladder, |only| vec![only]), |builder, variant| {
            // The shader that ends a sum may have no room for the epilogue, which a remap then applies.
            let places = [true, false].into_iter().take(if product.epilogue.is_none() { 1 } else { 2 });
            builder.first_of(places, |builder, ends_in_place| product.plan_blocks(builder, variant, ends_in_place))
        })
    }

    /// Blocks shrink until the scratch memory is within what is available, and within 2.75 times the largest matrix.
    fn plan_blocks(&self, builder: &mut Builder<'_>, variant: Variant, ends_in_place: bool) -> Result<()> {
        let dimensions @ Dimensions { m, k, n, .. } = &self.dimensions;
        let modest = (m * k).max(k * n).max(self.output.layout.len).saturating_mul(11).max(SCRATCH_FLOOR);
        let kernel = &Microkernel::new(variant, self, builder.caps);
        let epilogue = self.epilogue.function(builder, Real::between(kernel.partial.cell, self.output.coding.cell))?;
        let (mut blocking, mark) = (Blocking::new(dimensions, kernel, builder.caps), builder.mark());
        builder.check_room(blocking.passes(dimensions))?;
        loop {
            let (programs, a_panel, b_panels) = Default::default();
            let (product, epilogue) = (self, epilogue.as_deref());
            ProductPlanner { builder, product, kernel, epilogue, programs, blocking, a_panel, b_panels }
                .all_blocks(ends_in_place)?;
            let scratch = Liveness::new(&builder.plan, mark).footprint(&builder.plan);
            let fits = scratch.at_once <= builder.available && scratch.pooled <= modest;
            if fits || !blocking.shrink(dimensions) || blocking.passes(dimensions) > MANY_PASSES {
                return Ok(());
            }
            builder.undo(mark);
        }
    }
}

/// A block of the result.
struct Block {
    items: Range<usize>,
    rows: Range<usize>,
    columns: Range<usize>,
    /// The texels of one matrix's sums in each target.
    item_entry: [usize; 2],
    arrangement: Arrangement,
    anchors: Option<Panel>,
}

impl Block {
    /// The texels of all its sums in each target.
    fn entry(&self) -> [usize; 2] {
        [self.item_entry[0], self.item_entry[1] * self.items.len()]
    }
}

struct ProductPlanner<'a, 'b> {
    builder: &'a mut Builder<'b>,
    product: &'a Product,
    kernel: &'a Microkernel,
    epilogue: Option<&'a GlslFunction>,
    /// Without and with the epilogue.
    programs: [Option<Rc<Program>>; 2],
    blocking: Blocking,
    /// By first term: the current panel of the block's rows, and all panels of its columns.
    a_panel: Option<(usize, Panel)>,
    b_panels: HashMap<usize, Panel>,
}

impl ProductPlanner<'_, '_> {
    fn all_blocks(&mut self, ends_in_place: bool) -> Result<()> {
        let (dimensions, blocking) = (self.product.dimensions, self.blocking);
        for items in pieces(0..dimensions.items(), blocking.items) {
            for columns in pieces(0..dimensions.n, blocking.columns) {
                self.b_panels.clear();
                for rows in pieces(0..dimensions.m, blocking.rows) {
                    self.a_panel = None;
                    let (item_entry, arrangement) = self.kernel.entry(rows.len(), columns.len());
                    let (items, columns) = (items.clone(), columns.clone());
                    let mut block = Block { items, rows, columns, item_entry, arrangement, anchors: None };
                    block.anchors = self.row_range(&block, 0)?;
                    let slices = 0..dimensions.k.div_ceil(blocking.slice);
                    if let Some(tile) = self.own_tile(&block).filter(|_| ends_in_place) {
                        self.sum(&block, slices, (&[tile], 0), self.epilogue)?;
                    } else {
                        let sums = self.stacks(&block, 1);
                        self.sum(&block, slices, (&sums, 0), None)?;
                        self.write_out(&block, &sums)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn stacks(&mut self, block: &Block, count: usize) -> Vec<Slot> {
        let [width, height] = block.entry();
        let texel = self.kernel.partial.cell.texel_type();
        (0..self.kernel.targets()).map(|_| self.builder.texture(texel, [width, height * count])).collect()
    }

    /// The tile of the output that holds just this block, if the sums need no more than the epilogue.
    fn own_tile(&self, block: &Block) -> Option<Slot> {
        let Product { output, dimensions, .. } = self.product;
        let unfinished = self.product.alpha != 1.0 || self.product.addend.is_some();
        let as_rows = self.kernel.targets() == 1
            && block.arrangement == Arrangement::Rows
            && self.kernel.partial == output.coding;
        let first = (block.items.start * dimensions.m + block.rows.start) * dimensions.n;
        let elements = first..first + block.items.len() * block.rows.len() * dimensions.n;
        let (tile, _) = output.layout.locate(first);
        let fills = block.columns.len() == dimensions.n
            && output.layout.pitch == dimensions.n
            && output.layout.tile_range(tile) == elements;
        (as_rows && fills && !unfinished && block.anchors.is_none()).then(|| output.tiles[tile])
    }

    /// Puts the sum of `slices` into entry `index` of the targets.
    fn sum(
        &mut self,
        block: &Block,
        slices: Range<usize>,
        (targets, index): (&[Slot], usize),
        epilogue: Option<&GlslFunction>,
    ) -> Result<()> {
        if slices.len() == 1 {
            return self.draw_slices(block, slices, (targets, index), epilogue);
        }
        // A power of two, so that groups of slices do not straddle panels.
        let capacity = 1usize << (self.builder.caps.side as usize / block.entry()[1]).ilog2();
        let mut group = 1;
        while slices.len().div_ceil(group) > capacity {
            group *= capacity;
        }
        let count = slices.len().div_ceil(group);
        let stacks = self.stacks(block, count);
        if group == 1 {
            self.draw_slices(block, slices, (&stacks, 0), None)?;
        } else {
            pieces(slices, group)
                .enumerate()
                .try_for_each(|(entry, group)| self.sum(block, group, (&stacks, entry), None))?;
        }
        let entries = (self.kernel.partial, block.entry());
        stacks
            .into_iter()
            .zip(targets)
            .try_for_each(|(stack, &target)| fold(self.builder, entries, (stack, count), (target, index), epilogue))
    }

    /// Finishes the sums and writes them to the output. Target `i` holds the `i`-th band of rows.
    fn write_out(&mut self, block: &Block, sums: &[Slot]) -> Result<()> {
        let product = self.product;
        let Dimensions { m, n, .. } = product.dimensions;
        let columns = block.columns.len();
        let band = block.rows.len().div_ceil(sums.len());
        let item_rows = if block.arrangement == Arrangement::Squares { band.next_multiple_of(2) } else { band };
        // Starting above its texture, a single row serves for all.
        let above = -(self.builder.caps.side as f32);
        let side = |Panel { slot, origins, .. }, one_row| Side {
            slot,
            origin: [origins[0][0] as f32, if one_row { above } else { origins[0][1] as f32 }],
        };
        let gain = self.row_range(block, 1)?.map(|panel| side(panel, true));
        let sheet = Layout::of_texture([columns, item_rows * block.items.len()]);
        let layout = Layout { len: sheet.len * sums.len(), ..sheet };
        let source = Grid { layout, coding: self.kernel.partial, tiles: sums.to_vec() };
        // Each band has its own panel of the addend. Without one, a single remap serves them all.
        let one_row = product
            .addend
            .as_ref()
            .is_none_or(|(_, c)| c.view.axes().take(3).all(|(len, stride)| len == 1 || stride == 0));
        for bands in pieces(block.rows.clone(), if one_row { block.rows.len() } else { band }) {
            let mut conversion = Conversion::to(product.output.coding);
            (conversion.source_arrangement, conversion.alpha) = (block.arrangement, product.alpha);
            (conversion.gain, conversion.epilogue) = (gain, self.epilogue);
            if let Some((beta, c)) = &product.addend {
                let panel = self.side_panel(&c.data, &c.view, block, (!one_row).then(|| (bands.clone(), item_rows)))?;
                conversion.addend = Some((*beta, side(panel, one_row)));
            }
            let mut remap = Remap::new(&source, conversion);
            for rows in pieces(bands, band) {
                let shape = [block.items.len(), rows.len(), columns];
                let from = View::new(
                    (rows.start - block.rows.start) / band * sheet.len,
                    &shape,
                    &[item_rows * columns, columns, 1],
                );
                let to =
                    View::new((block.items.start * m + rows.start) * n + block.columns.start, &shape, &[m * n, n, 1]);
                remap.fill(self.builder, &from, &product.output, &to)?;
            }
            remap.emit(self.builder)?;
        }
        Ok(())
    }
}
