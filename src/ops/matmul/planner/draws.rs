//! The passes of the kernel.

use std::ops::Range;
use std::rc::Rc;

use super::{Block, ProductPlanner};
use crate::Result;
use crate::caps::Method;
use crate::expr::GlslFunction;
use crate::format::{TexelType, pieces};
use crate::ops::epilogue::uniforms_of;
use crate::ops::matmul::blocking::Blocking;
use crate::ops::matmul::panel::Panel;
use crate::ops::matmul::weights::FEED_PADDING;
use crate::ops::remap::Arrangement;
use crate::plan::{Feed, Pass, Patch, Slot, with_inverse};

/// Slices of one panel that one pass draws.
struct Slices {
    /// The first one's first term, within the panel.
    offset: usize,
    /// Terms in each.
    len: usize,
    count: usize,
    /// The first one's entry in the stack.
    entry: usize,
}

/// Adds the exponents of the rows of those of the two panels that are narrowed.
fn with_fields(mut pass: Pass, [a, b]: [&Panel; 2]) -> Pass {
    pass.textures.extend(
        [("a_fields", a), ("b_fields", b)].into_iter().filter_map(|(name, panel)| Some((name.into(), panel.fields?))),
    );
    pass
}

impl ProductPlanner<'_, '_> {
    /// Draws each slice into its own entry, from `index` on: one pass for those alike in panel and length.
    pub(super) fn draw_slices(
        &mut self,
        block: &Block,
        slices: Range<usize>,
        (targets, index): (&[Slot], usize),
        epilogue: Option<&GlslFunction>,
    ) -> Result<()> {
        let Blocking { panel, slice, .. } = self.blocking;
        let k = self.product.dimensions.k;
        let mut next = slices.start;
        while next < slices.end {
            let start = next * slice / panel * panel;
            let terms = start..k.min(start + panel);
            let len = slice.min(k - next * slice);
            let count = ((terms.end - next * slice) / slice).clamp(1, slices.end - next);
            let run = Slices { offset: next * slice - start, len, count, entry: index + next - slices.start };
            self.draw_run(block, terms, &run, targets, epilogue)?;
            next += count;
        }
        Ok(())
    }

    fn draw_run(
        &mut self,
        block: &Block,
        terms: Range<usize>,
        run: &Slices,
        targets: &[Slot],
        epilogue: Option<&GlslFunction>,
    ) -> Result<()> {
        let kernel = self.kernel;
        if kernel.variant.method == Method::Halves {
            return self.draw_in_halves(block, terms, run, targets[0], epilogue);
        }
        let program = self.programs[usize::from(epilogue.is_some())]
            .get_or_insert_with(|| kernel.program(self.builder.caps, epilogue));
        let pass = Pass::new(program, targets[0], kernel.cost(run.len))
            .fetching(kernel.fetches(run.len))
            .uniforms(uniforms_of(epilogue, false));
        let mut pass = Pass { targets: targets.to_vec(), ..pass };
        let a = self.a_panel(block, terms.clone())?;
        let top = run.entry * block.entry()[1];
        if let Arrangement::FoldedColumns(fold) = block.arrangement {
            self.draw_from_uniforms(block, pass.texture("a", a.slot), terms.start, run, top, fold);
            return Ok(());
        }
        let b = self.b_panel(block, terms.clone())?;
        // How far the first texels of a and b move for `terms` terms.
        let advance = |terms: usize| match (kernel.variant.method, kernel.b_transposed) {
            (Method::Squares, _) => [terms / 2, 0, 0, terms / 2],
            (_, true) => [terms / kernel.a.coding.cell.lanes(), 0, terms / kernel.b.coding.cell.lanes(), 0],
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
            pass = pass
                .uniform("fold_rows", with_inverse(fold[1]))
                .uniform("group_vectors", stride)
                .patches(pieces(0..height, groups * fold[1]).map(patch));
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
            pass = pass.texture("anchors", anchors.slot).uniform("anchors_origin", anchors.origins[0]);
        }
        pass.uniforms.extend(kernel.uniforms(run.len, band));
        self.builder.draw(with_fields(pass, [&a, &b]).texture("b", b.slot).uniform("row_step", row_step));
        Ok(())
    }

    /// Sums blocks of 2×2 in a texture of halves, and widens those into their entries.
    fn draw_in_halves(
        &mut self,
        block: &Block,
        terms: Range<usize>,
        run: &Slices,
        target: Slot,
        epilogue: Option<&GlslFunction>,
    ) -> Result<()> {
        let (kernel, a, b) = (self.kernel, self.a_panel(block, terms.clone())?, self.b_panel(block, terms)?);
        let (entry, squares) = (block.entry(), block.entry().map(|side| side.div_ceil(2)));
        let sums = self.builder.texture(TexelType::Halves, [squares[0], squares[1] * run.count]);
        let program = self.programs[0].get_or_insert_with(|| kernel.program(self.builder.caps, None));
        let summed = |slice: usize| {
            let first = (run.offset + slice * run.len) / 2;
            Patch::new([0, slice * squares[1]], squares, [first, 0, 0, first])
        };
        let pass = Pass::new(program, sums, kernel.cost(run.len))
            .fetching(kernel.fetches(run.len))
            .texture("a", a.slot)
            .texture("b", b.slot);
        let pass = pass.uniforms(kernel.uniforms(run.len, 0)).uniform("row_step", [0usize, 1, 0, 0]);
        self.builder.draw(pass.patches((0..run.count).map(summed)));

        let widened =
            |slice: usize| Patch::new([0, (run.entry + slice) * entry[1]], entry, [slice * squares[1], 0, 0, 0]);
        let pass = with_fields(Pass::new(&kernel.widening(epilogue), target, 16.0), [&a, &b]).texture("source", sums);
        let pass = pass.uniforms([kernel.sum_gain(run.len)]).uniforms(uniforms_of(epilogue, false));
        self.builder.draw(pass.patches((0..run.count).map(widened)));
        Ok(())
    }

    /// One draw for each four columns and each chunk of terms, blended together.
    fn draw_from_uniforms(
        &mut self,
        block: &Block,
        pass: Pass,
        first_term: usize,
        run: &Slices,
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
            let mut pass = Pass { feed, blend: true, cost: self.kernel.cost(chunk), ..pass.clone() }
                .fetching(self.kernel.fetches(chunk));
            pass.uniforms.extend(self.kernel.uniforms(chunk, fold[0]));
            let patches = (0..height).step_by(fold[1]).map(|y| Patch::new([0, top + y], fold, [0, term / 4, 0, 0]));
            self.builder.draw(pass.patches(patches));
        }
    }
}
