//! The panels that a block reads.

use std::ops::Range;

use super::{Block, ProductPlanner};
use crate::Result;
use crate::caps::Method;
use crate::format::{Coding, Layout, View};
use crate::ops::matmul::operand::Operand;
use crate::ops::matmul::panel::{Panel, PanelSpec, Submatrix};
use crate::ops::matmul::{Product, Right, in_rows, position};
use crate::plan::{Allocation, Grid, Role, Step};

fn submatrix<'a>(
    grid: &'a Grid,
    view: &View,
    items: Range<usize>,
    rows: Range<usize>,
    columns: Range<usize>,
) -> Submatrix<'a> {
    let firsts = items.map(|item| position(view, item, rows.start, columns.start)).collect();
    Submatrix {
        grid,
        firsts,
        strides: [view.strides[3], view.strides[2]],
        size: [columns.len(), rows.len()],
        zero_padded: false,
    }
}

impl ProductPlanner<'_, '_> {
    /// Vectors from one draw's rows to the next in the uniform buffer.
    pub(super) fn buffer_stride(&self, terms: usize) -> usize {
        let vectors = terms.next_multiple_of(self.kernel.granule()) / 4 * self.kernel.targets();
        vectors.next_multiple_of((self.builder.caps.uniform_block_alignment as usize).div_ceil(16).max(1))
    }

    fn spec(&self, coding: Coding, padded: [usize; 2]) -> PanelSpec {
        PanelSpec { coding, in_squares: self.kernel.in_squares(), padded, item_rows: None }
    }

    /// Some terms of some rows of packed sections, which are the same for each item of a block.
    fn of_sections<'a>(
        &self,
        sections: &'a [Grid],
        block: &Block,
        rows: Range<usize>,
        terms: &Range<usize>,
    ) -> Submatrix<'a> {
        let side = self.builder.caps.side as usize;
        let (section, within) = (&sections[terms.start / side], terms.start % side);
        let view = in_rows([rows.end, side], section.layout.pitch);
        Submatrix {
            zero_padded: true,
            ..submatrix(section, &view, block.items.clone(), rows, within..within + terms.len())
        }
    }

    /// The panel of an operand whose terms run along the rows of `part`, padded to so many. With `down`, they run down its columns.
    fn panel_of(&mut self, operand: Operand, part: Submatrix<'_>, padded: usize, down: bool) -> Result<Panel> {
        let ([terms, rows], in_squares) = (part.size, self.kernel.in_squares());
        let turned = |this: &mut Self, part: Submatrix<'_>| {
            let (part, size) = if down { (part.transposed(), [rows, padded]) } else { (part, [padded, rows]) };
            part.panel(this.builder, &this.spec(operand.coding, size))
        };
        // Packed weights are in planes already.
        if !operand.narrowed && (!operand.planes || part.zero_padded) {
            return turned(self, part);
        }
        let size = [if in_squares { terms.next_multiple_of(4) } else { padded }, rows];
        let coding = if operand.narrowed { Coding::WORD } else { operand.coding };
        let spec = PanelSpec { in_squares: false, ..self.spec(coding, size) };
        let stacked =
            if part.firsts.len() == 1 { part.panel(self.builder, &spec)? } else { part.pack(self.builder, &spec)? };
        if !operand.narrowed {
            return Ok(stacked.in_planes(self.builder, coding.cell, size));
        }
        let narrowed = stacked.narrowed(self.builder, operand, size)?;
        if !in_squares {
            return Ok(narrowed);
        }
        let grid = Grid { layout: Layout::of_texture(size), coding: operand.coding, tiles: vec![narrowed.slot] };
        let squares = turned(self, submatrix(&grid, &in_rows([rows, terms], size[0]), 0..1, 0..rows, 0..terms))?;
        Ok(Panel { fields: narrowed.fields, ..squares })
    }

    pub(super) fn a_panel(&mut self, block: &Block, terms: Range<usize>) -> Result<Panel> {
        if let Some((_, panel)) = self.a_panel.as_ref().filter(|(start, _)| *start == terms.start) {
            return Ok(panel.clone());
        }
        let Product { a, copies, .. } = self.product;
        let part = match &copies[0][..] {
            [] => submatrix(&a.data, &a.view, block.items.clone(), block.rows.clone(), terms.clone()),
            sections => self.of_sections(sections, block, block.rows.clone(), &terms),
        };
        let rows = block.rows.len();
        let padded = terms.len().next_multiple_of(self.kernel.granule());
        let is_uniforms = matches!(self.kernel.variant.method, Method::Uniforms { .. });
        let packed_len = if is_uniforms { terms.len().next_multiple_of(4) } else { padded };
        let mut panel = self.panel_of(self.kernel.a, part, packed_len, false)?;
        if is_uniforms {
            let across = block.item_entry[0] * rows.div_ceil(block.item_entry[0]);
            panel = panel.interleaved(self.builder, 0, [rows, packed_len / 4], [across, padded / 4]);
        } else if let Method::Buffered { targets, .. } = self.kernel.variant.method {
            let size = [self.buffer_stride(terms.len()), rows.div_ceil(targets)];
            let texture = panel.interleaved(self.builder, targets, size, size).slot;
            // Each draw binds a whole block, so the last one needs room behind it.
            let bytes = 16 * (size[0] * (size[1] - 1) + self.kernel.feed_len.max(size[0]));
            let buffer = self.builder.plan.slot(Allocation::Buffer { bytes, for_host: false }, Role::Scratch);
            self.builder.plan.steps.push(Step::Stage { texture, size: size.map(|n| n as u32), buffer });
            panel = Panel { slot: buffer, origins: vec![[0, 0]], fields: None };
        }
        self.a_panel = Some((terms.start, panel.clone()));
        Ok(panel)
    }

    pub(super) fn b_panel(&mut self, block: &Block, terms: Range<usize>) -> Result<Panel> {
        if let Some(panel) = self.b_panels.get(&terms.start) {
            return Ok(panel.clone());
        }
        let (items, columns) = (block.items.clone(), block.columns.clone());
        let transposed = match (&self.product.b, &self.product.copies[1][..]) {
            (Right::Matrix(b), []) => submatrix(&b.data, &b.view.clone().transposed(), items, columns, terms.clone()),
            (Right::Matrix(_), sections) => self.of_sections(sections, block, columns, &terms),
            (Right::Packed(packed), _) => self.of_sections(&packed.sections, block, columns, &terms),
        };
        let padded = terms.len().next_multiple_of(self.kernel.granule());
        let panel = self.panel_of(self.kernel.b, transposed, padded, !self.kernel.b_transposed)?;
        self.b_panels.insert(terms.start, panel.clone());
        Ok(panel)
    }

    /// The anchors (0) or gains (1) of the block's columns, if a layer has them.
    pub(super) fn row_range(&mut self, block: &Block, which: usize) -> Result<Option<Panel>> {
        let ranges = self.product.b.packed().and_then(|packed| packed.row_ranges.as_ref());
        ranges
            .map(|ranges| self.side_panel(&ranges[which], &in_rows([1, self.product.dimensions.n], 0), block, None))
            .transpose()
    }

    /// Values that go with some rows of a block's sums, at the same positions: each matrix takes so many texture rows.
    /// With no rows given, one row of values lies in the first of its texture.
    pub(super) fn side_panel(
        &mut self,
        grid: &Grid,
        view: &View,
        block: &Block,
        rows: Option<(Range<usize>, usize)>,
    ) -> Result<Panel> {
        let (items, one_row) = (if rows.is_some() { block.items.clone() } else { 0..1 }, rows.is_none());
        let (rows, item_rows) = rows.unwrap_or((0..1, 1));
        let part = submatrix(grid, view, items, rows, block.columns.clone());
        let spec =
            PanelSpec { in_squares: false, item_rows: Some(item_rows), ..self.spec(self.kernel.partial, part.size) };
        if one_row && part.firsts[0] >= grid.layout.pitch {
            part.pack(self.builder, &spec)
        } else {
            part.panel(self.builder, &spec)
        }
    }
}
