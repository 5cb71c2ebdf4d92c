//! The panels that a block reads.

use std::ops::Range;

use super::{Block, Planner};
use crate::caps::Method;
use crate::format::Coding;
use crate::ops::matmul::panel::{Form, Panel, Window};
use crate::ops::matmul::{Matrix, Operand, Strides};
use crate::plan::{Allocation, Grid, Role, Step};

impl<'a> Planner<'a> {
    /// Vectors from one draw's rows to the next in the uniform buffer.
    pub(super) fn buffer_stride(&self, terms: usize) -> usize {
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

    pub(super) fn a_panel(&mut self, block: &Block, terms: Range<usize>) -> Panel {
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

    pub(super) fn b_panel(&mut self, block: &Block, terms: Range<usize>) -> Panel {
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
    pub(super) fn row_range(&mut self, block: &Block, which: usize) -> Option<Panel> {
        let grid = &self.product.b.packed()?.row_ranges.as_ref()?[which];
        Some(self.side_panel(grid, Strides::ROW_VECTOR, block, 0..1, 1))
    }

    /// Values that go with `rows` of a block's sums, at the same positions.
    pub(super) fn side_panel(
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
}
