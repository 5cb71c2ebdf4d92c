//! Lays out the draws of a product.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::blocking::Blocking;
use super::fold::Folder;
use super::kernel::Kernel;
use super::panel::{Form, Panel, Window};
use super::weights::FEED_PADDING;
use super::{Dimensions, Matrix, Method, Operand, Product, Strides, Variant};
use crate::caps::Caps;
use crate::format::{Coding, Layout};
use crate::ops::Activation;
use crate::ops::copy::sheet_layout;
use crate::ops::remap::{Arrangement, Conversion, Finish, Remap, Side};
use crate::plan::{Allocation, Feed, Grid, Pass, Patch, Plan, Program, Role, Slot, Step};
use crate::{Error, ErrorKind, Result};

/// Passes of the kernel in one plan. It bounds the host memory that planning takes.
const MOST_PASSES: usize = 1 << 18;
/// Scratch memory that is not worth saving by smaller blocks.
const SCRATCH_FLOOR: usize = 8 << 20;

/// Adds the draws of `product` to `base`, which declares its grids.
///
/// Blocks shrink until the scratch memory is within `available`, and within 2.75 times the largest matrix.
pub(crate) fn plan_product(
    base: &Plan,
    caps: &Caps,
    product: &Product,
    variant: Variant,
    available: usize,
) -> Result<Plan> {
    let Dimensions { m, k, n, .. } = product.dimensions;
    let largest = (m * k).max(k * n).max(product.output.layout.len);
    let modest = largest.saturating_mul(11).max(SCRATCH_FLOOR);
    let kernel = Kernel::new(variant, product, caps);
    let small = variant.method == Method::Bytes { narrow: true };
    let mut blocking = Blocking::new(&product.dimensions, &kernel, caps);
    if blocking.passes(&product.dimensions) > MOST_PASSES {
        return Err(Error::new(
            ErrorKind::LimitExceeded,
            format!(
                "a {m} x {k} x {n} product would take more than {MOST_PASSES} passes with textures of {} texels; multiply it in parts",
                caps.side
            ),
        ));
    }
    loop {
        let mut planner = Planner {
            plan: base.clone(),
            caps,
            product,
            kernel: &kernel,
            programs: [None, None],
            folder: None,
            blocking,
            small,
            a_panel: None,
            b_panels: HashMap::new(),
        };
        product.output.tiles.iter().for_each(|tile| planner.plan.slots[tile.0].overwritten = true);
        planner.all_blocks();
        let scratch = planner.plan.scratch_bytes();
        let fits = scratch.at_once <= available && scratch.pooled <= modest;
        if fits || !blocking.shrink(&product.dimensions) || blocking.passes(&product.dimensions) > MOST_PASSES / 16 {
            return Ok(planner.plan);
        }
    }
}

fn pieces(range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    range.clone().step_by(len).map(move |start| start..range.end.min(start + len))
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

struct Planner<'a> {
    plan: Plan,
    caps: &'a Caps,
    product: &'a Product,
    kernel: &'a Kernel,
    /// For whole slices and for a ragged one.
    programs: [Option<Rc<Program>>; 2],
    folder: Option<Rc<Folder>>,
    blocking: Blocking,
    small: bool,
    /// By first term: the current panel of the block's rows, and all panels of its columns.
    a_panel: Option<(usize, Panel)>,
    b_panels: HashMap<usize, Panel>,
}

impl<'a> Planner<'a> {
    fn all_blocks(&mut self) {
        let (dimensions, blocking) = (self.product.dimensions, self.blocking);
        for items in pieces(0..dimensions.items(), blocking.items) {
            for columns in pieces(0..dimensions.n, blocking.columns) {
                self.b_panels.clear();
                for rows in pieces(0..dimensions.m, blocking.rows) {
                    self.a_panel = None;
                    let (item_entry, arrangement) = self.kernel.entry(rows.len(), columns.len());
                    let (items, columns) = (items.clone(), columns.clone());
                    let mut block = Block { items, rows, columns, item_entry, arrangement, anchors: None };
                    block.anchors = self.row_range(&block, 0);
                    let own_tile = self.own_tile(&block);
                    let sums = own_tile.map_or_else(|| self.stacks(&block, 1), |tile| vec![tile]);
                    self.sum(&block, 0..dimensions.k.div_ceil(blocking.slice), &sums, 0);
                    if own_tile.is_none() {
                        self.write_out(&block, &sums);
                    }
                }
            }
        }
    }

    fn stacks(&mut self, block: &Block, count: usize) -> Vec<Slot> {
        let [width, height] = block.entry();
        let texel = self.kernel.partial.cell.texel_type();
        (0..self.kernel.targets()).map(|_| self.plan.scratch(self.caps, texel, [width, height * count])).collect()
    }

    /// The tile of the output that holds just this block, if the sums need nothing more done to them.
    fn own_tile(&self, block: &Block) -> Option<Slot> {
        let Product { output, dimensions, .. } = self.product;
        let unfinished =
            self.product.alpha != 1.0 || self.product.addend.is_some() || self.product.activation != Activation::None;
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
    fn sum(&mut self, block: &Block, slices: Range<usize>, targets: &[Slot], index: usize) {
        if slices.len() == 1 {
            return self.draw_slices(block, slices, targets, index);
        }
        // A power of two, so that groups of slices do not straddle panels.
        let capacity = 1usize << (self.caps.side as usize / block.entry()[1]).ilog2();
        let mut group = 1;
        while slices.len().div_ceil(group) > capacity {
            group *= capacity;
        }
        let count = slices.len().div_ceil(group);
        let stacks = self.stacks(block, count);
        if group == 1 {
            self.draw_slices(block, slices, &stacks, 0);
        } else {
            for (entry, group) in pieces(slices, group).enumerate() {
                self.sum(block, group, &stacks, entry);
            }
        }
        let folder =
            Rc::clone(self.folder.get_or_insert_with(|| Rc::new(Folder::new(self.kernel.partial, self.small))));
        for (stack, target) in stacks.into_iter().zip(targets) {
            folder.fold(&mut self.plan, self.caps, block.entry(), (stack, count), (*target, index));
        }
    }

    /// Draws each slice into its own entry, from `index` on: one pass for those alike in panel and length.
    fn draw_slices(&mut self, block: &Block, slices: Range<usize>, targets: &[Slot], index: usize) {
        let Blocking { panel, slice, .. } = self.blocking;
        let k = self.product.dimensions.k;
        let mut next = slices.start;
        while next < slices.end {
            let start = next * slice / panel * panel;
            let terms = start..k.min(start + panel);
            let len = slice.min(k - next * slice);
            let count = ((terms.end - next * slice) / slice).clamp(1, slices.end - next);
            let run = Run { offset: next * slice - start, len, count, entry: index + next - slices.start };
            self.draw_run(block, terms, &run, targets);
            next += count;
        }
    }

    fn draw_run(&mut self, block: &Block, terms: Range<usize>, run: &Run, targets: &[Slot]) {
        let kernel = self.kernel;
        let ragged = kernel.is_ragged(run.len);
        let program = self.programs[usize::from(ragged)].get_or_insert_with(|| kernel.program(self.caps, ragged));
        let mut pass = Pass { targets: targets.to_vec(), ..Pass::new(program, targets[0], kernel.cost(run.len)) };
        let a = self.a_panel(block, terms.clone());
        let top = run.entry * block.entry()[1];
        if let Arrangement::FoldedColumns(fold) = block.arrangement {
            return self.draw_from_uniforms(block, pass.texture("a", a.slot), terms.start, run, top, fold);
        }

        let b = self.b_panel(block, terms.clone());
        // How far the first texels of a and b move for `terms` terms.
        let advance = |terms: usize| match (kernel.variant.method, kernel.b_transposed) {
            (Method::Squares, _) => [terms / 2, 0, 0, terms / 2],
            (_, true) => [terms / kernel.a.cell.lanes(), 0, terms / kernel.b.cell.lanes(), 0],
            (_, false) => [terms / 4, 0, 0, terms],
        };
        let params = |item: usize, slice: usize| {
            let ([ax, ay], [bx, by]) = (a.origins[item], b.origins[item]);
            let by_terms = advance(run.offset + slice * run.len);
            [ax + by_terms[0], ay, bx + by_terms[2], by + by_terms[3]]
        };
        let [width, height] = block.item_entry;
        let (mut band, mut row_step) = (height, [0, 1, 0, 0]);
        if let Arrangement::FoldedRows(fold) = block.arrangement {
            let stride = self.buffer_stride(terms.len());
            let groups = if kernel.grouped { kernel.feed_len / stride } else { 1 };
            pass.feed = Feed::Buffer { slot: a.slot, stride: groups * stride, len: kernel.feed_len };
            let patch = |rows: Range<usize>| Patch::new([0, top + rows.start], [width, rows.len()], params(0, 0));
            let uniform = [1.0 / fold[1] as f32, fold[1] as f32, stride as f32, 0.0];
            pass = pass.uniform("groups", uniform).patches(pieces(0..height, groups * fold[1]).map(patch));
            (band, row_step) = (fold[0], [0; 4]);
        } else if block.entry()[1] == 1 {
            // One patch for all slices, since a patch one texel tall wastes half of each 2×2 quad.
            row_step = advance(run.len);
            pass.patches.push(Patch::new([0, top], [width, run.count], params(0, 0)));
        } else {
            let items = block.items.len();
            let patch = |at: usize| Patch::new([0, top + at * height], [width, height], params(at % items, at / items));
            pass.patches.extend((0..run.count * items).map(patch));
        }
        if matches!(pass.feed, Feed::None) {
            pass = pass.texture("a", a.slot);
        }
        if let Some(anchors) = &block.anchors {
            let [x, y] = anchors.origins[0];
            pass = pass.texture("anchors", anchors.slot).uniform("anchors_origin", [x as f32, y as f32, 0.0, 0.0]);
        }
        pass.uniforms.extend(kernel.uniforms(run.len, band));
        self.plan.draw(pass.texture("b", b.slot).uniform("row_step", row_step.map(|n| n as f32)));
    }

    /// One draw for each four columns and each chunk of terms, blended together.
    fn draw_from_uniforms(
        &mut self,
        block: &Block,
        pass: Pass,
        first_term: usize,
        run: &Run,
        top: usize,
        fold: [usize; 2],
    ) {
        let Some(data) = self.product.b.packed().and_then(|packed| packed.host_columns.as_ref()) else {
            unreachable!("only layers with weights on the host are given this variant");
        };
        let chunk = self.kernel.feed_len;
        let stride = self.product.dimensions.k.next_multiple_of(FEED_PADDING);
        let height = block.entry()[1];
        for within in (0..run.count * run.len).step_by(chunk) {
            let term = run.offset + within;
            let top = top + within / run.len * height;
            let offset = block.columns.start / 4 * stride + first_term + term;
            let feed = Feed::Host { data: Rc::clone(data), offset, stride, len: chunk };
            let mut pass = Pass { feed, blend: true, cost: self.kernel.cost(chunk), ..pass.clone() };
            pass.uniforms.extend(self.kernel.uniforms(chunk, fold[0]));
            let patches = (0..height).step_by(fold[1]).map(|y| Patch::new([0, top + y], fold, [0, term / 4, 0, 0]));
            self.plan.draw(pass.patches(patches));
        }
    }

    /// Vectors from one draw's rows to the next in the uniform buffer.
    fn buffer_stride(&self, terms: usize) -> usize {
        let vectors = terms.next_multiple_of(self.kernel.granule()) / 4 * self.kernel.targets();
        vectors.next_multiple_of((self.caps.uniform_block_alignment as usize).div_ceil(16).max(1))
    }

    fn window(
        &self,
        matrix: &'a Grid,
        strides: Strides,
        items: Range<usize>,
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Window<'a> {
        Window {
            grid: matrix,
            firsts: items
                .map(|item| strides.index(&self.product.dimensions, item, rows.start, columns.start))
                .collect(),
            strides: [strides.column, strides.row],
            size: [columns.len(), rows.len()],
            zero_padded: false,
        }
    }

    fn form(&self, coding: Coding, padded: [usize; 2]) -> Form {
        let in_squares = self.kernel.variant.method == Method::Squares;
        Form { coding, in_squares, padded, item_rows: None, small: self.small }
    }

    fn a_panel(&mut self, block: &Block, terms: Range<usize>) -> Panel {
        if let Some((_, panel)) = self.a_panel.as_ref().filter(|(start, _)| *start == terms.start) {
            return panel.clone();
        }
        let Matrix { data, strides } = &self.product.a;
        let window = self.window(data, *strides, block.items.clone(), block.rows.clone(), terms.clone());
        let rows = block.rows.len();
        let padded = terms.len().next_multiple_of(self.kernel.granule());
        let is_uniforms = matches!(self.kernel.variant.method, Method::Uniforms { .. });
        let packed_len = if is_uniforms { terms.len().next_multiple_of(4) } else { padded };
        let form = self.form(self.kernel.a, [packed_len, rows]);
        let mut panel = window.panel(&mut self.plan, self.caps, &form);
        if is_uniforms {
            let across = block.item_entry[0] * rows.div_ceil(block.item_entry[0]);
            panel = panel.interleaved(&mut self.plan, self.caps, 0, [rows, packed_len / 4], [across, padded / 4]);
        } else if let Method::Buffered { targets, .. } = self.kernel.variant.method {
            let size = [self.buffer_stride(terms.len()), rows.div_ceil(targets)];
            let texture = panel.interleaved(&mut self.plan, self.caps, targets, size, size).slot;
            // Each draw binds a whole block, so the last one needs room behind it.
            let bytes = 16 * (size[0] * (size[1] - 1) + self.kernel.feed_len.max(size[0]));
            let buffer = self.plan.slot(Allocation::Buffer { bytes, for_host: false }, Role::Scratch);
            self.plan.steps.push(Step::Stage { texture, size: size.map(|n| n as u32), buffer });
            panel = Panel { slot: buffer, origins: vec![[0, 0]] };
        }
        self.a_panel = Some((terms.start, panel.clone()));
        panel
    }

    fn b_panel(&mut self, block: &Block, terms: Range<usize>) -> Panel {
        if let Some(panel) = self.b_panels.get(&terms.start) {
            return panel.clone();
        }
        let (items, columns) = (block.items.clone(), block.columns.clone());
        let transposed = match &self.product.b {
            Operand::Matrix(b) => self.window(&b.data, b.strides.transposed(), items, columns, terms.clone()),
            Operand::Packed(packed) => {
                let side = self.caps.side as usize;
                let section = &packed.sections[terms.start / side];
                let strides = Strides { batch: [0; 2], row: section.layout.pitch, column: 1 };
                let within = terms.start % side;
                Window {
                    zero_padded: true,
                    ..self.window(section, strides, items, columns, within..within + terms.len())
                }
            }
        };
        let padded = terms.len().next_multiple_of(self.kernel.granule());
        let (window, padded) = if self.kernel.b_transposed {
            (transposed, [padded, block.columns.len()])
        } else {
            (transposed.transposed(), [block.columns.len(), padded])
        };
        let form = self.form(self.kernel.b, padded);
        let panel = window.panel(&mut self.plan, self.caps, &form);
        self.b_panels.insert(terms.start, panel.clone());
        panel
    }

    /// The anchors (0) or gains (1) of the block's columns, if a layer has them.
    fn row_range(&mut self, block: &Block, which: usize) -> Option<Panel> {
        let grid = &self.product.b.packed()?.row_ranges.as_ref()?[which];
        Some(self.side_panel(grid, Strides::ROW_VECTOR, block, 0..1, 1))
    }

    /// Values that go with `rows` of a block's sums, at the same positions.
    fn side_panel(
        &mut self,
        grid: &'a Grid,
        strides: Strides,
        block: &Block,
        rows: Range<usize>,
        item_rows: usize,
    ) -> Panel {
        // One row serves all through the clamp at a texture's edge, if the texture has no other.
        let one_row = strides.row == 0 && strides.batch == [0; 2];
        let (items, rows, item_rows) = if one_row { (0..1, 0..1, 1) } else { (block.items.clone(), rows, item_rows) };
        let window = self.window(grid, strides, items, rows, block.columns.clone());
        let form =
            Form { in_squares: false, item_rows: Some(item_rows), ..self.form(self.kernel.partial, window.size) };
        if one_row && grid.layout.len > grid.layout.pitch {
            window.pack(&mut self.plan, self.caps, &form)
        } else {
            window.panel(&mut self.plan, self.caps, &form)
        }
    }

    /// Finishes the sums and writes them to the output. Target `i` holds the `i`-th band of rows.
    fn write_out(&mut self, block: &Block, sums: &[Slot]) {
        let product = self.product;
        let Dimensions { m, n, .. } = product.dimensions;
        let columns = block.columns.len();
        let band = block.rows.len().div_ceil(sums.len());
        let item_rows = if block.arrangement == Arrangement::Squares { band.next_multiple_of(2) } else { band };
        let side = |panel: Panel| Side { slot: panel.slot, origin: panel.origins[0] };
        let gain = self.row_range(block, 1).map(side);
        let sheet = sheet_layout([columns, item_rows * block.items.len()]);
        let layout = Layout { len: sheet.len * sums.len(), ..sheet };
        let source = Grid { layout, coding: self.kernel.partial, tiles: sums.to_vec() };
        // Each band has its own panel of the addend. Without one, a single remap serves them all.
        let together = if product.addend.is_some() { band } else { block.rows.len() };
        for bands in pieces(block.rows.clone(), together) {
            let addend = product
                .addend
                .as_ref()
                .map(|(beta, c)| (*beta, side(self.side_panel(&c.data, c.strides, block, bands.clone(), item_rows))));
            let conversion = Conversion {
                source_arrangement: block.arrangement,
                finish: Finish { alpha: product.alpha, gain, addend, activation: product.activation },
                ..Conversion::new(self.kernel.partial, product.output.coding, self.small)
            };
            let mut remap = Remap::new(self.caps, &source, conversion);
            for rows in pieces(bands, band) {
                let first = (rows.start - block.rows.start) / band * sheet.len;
                for (at, item) in block.items.clone().enumerate() {
                    let start = (item * m + rows.start) * n + block.columns.start;
                    remap.block(&product.output, start, n, [columns, rows.len()], first + at * item_rows * columns);
                }
            }
            remap.emit(&mut self.plan);
        }
    }
}

/// Slices of one panel that one pass draws.
struct Run {
    /// The first one's first term, within the panel.
    offset: usize,
    /// Terms in each.
    len: usize,
    count: usize,
    /// The first one's entry in the stack.
    entry: usize,
}
