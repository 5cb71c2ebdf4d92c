//! Panels: the parts of operands that a kernel reads, packed only when they cannot be read in place.

use crate::caps::Caps;
use crate::format::{Coding, TexelType};
use crate::ops::remap::{Conversion, Remap};
use crate::plan::{Grid, Pass, Patch, Plan, Program, Slot, Trial};
use crate::shader::{Shader, glsl};

/// The same rectangle of some matrices in a grid.
pub(super) struct Window<'a> {
    pub grid: &'a Grid,
    /// The first element in each matrix.
    pub firsts: Vec<usize>,
    /// From one column to the next, and from one row to the next.
    pub strides: [usize; 2],
    pub size: [usize; 2],
    /// Whether zeros follow each row.
    pub zero_padded: bool,
}

/// What a kernel needs of a panel.
pub(super) struct Form {
    pub coding: Coding,
    pub in_squares: bool,
    /// The window's size with the padding that must hold zeros.
    pub padded: [usize; 2],
    /// Rows from one matrix to the next, when the reader cannot be told each one's origin.
    pub item_rows: Option<usize>,
    pub small: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Panel {
    pub slot: Slot,
    /// The first texel of each matrix.
    pub origins: Vec<[usize; 2]>,
}

impl Window<'_> {
    pub fn transposed(self) -> Self {
        Self {
            strides: [self.strides[1], self.strides[0]],
            size: [self.size[1], self.size[0]],
            zero_padded: false,
            ..self
        }
    }

    pub fn panel(&self, plan: &mut Plan, caps: &Caps, form: &Form) -> Panel {
        self.in_place(form).unwrap_or_else(|| self.pack(plan, caps, form))
    }

    fn in_place(&self, form: &Form) -> Option<Panel> {
        let layout = self.grid.layout;
        let lanes = form.coding.cell.lanes();
        let [columns, rows] = self.size;
        let fits = self.grid.coding == form.coding
            && !form.in_squares
            && (form.padded == self.size || self.zero_padded)
            && (form.item_rows.is_none() || self.firsts.len() == 1)
            && (self.strides[0] == 1 || columns == 1)
            && (self.strides[1] == layout.pitch || rows == 1);
        let (home, _) = layout.locate(self.firsts[0]);
        let origin = |&first: &usize| {
            let (tile, [column, row]) = layout.locate(first);
            let inside = column + columns <= layout.pitch && row + rows <= layout.tile_rows;
            (fits && inside && tile == home && column % lanes == 0).then_some([column / lanes, row])
        };
        Some(Panel { slot: self.grid.tiles[home], origins: self.firsts.iter().map(origin).collect::<Option<_>>()? })
    }

    pub fn pack(&self, plan: &mut Plan, caps: &Caps, form: &Form) -> Panel {
        let block = if form.in_squares { [2, 2] } else { [form.coding.cell.lanes(), 1] };
        let item_rows = form.item_rows.unwrap_or(form.padded[1].next_multiple_of(block[1]));
        let shared = form.item_rows.is_none() && self.firsts.iter().all(|&first| first == self.firsts[0]);
        let count = if shared { 1 } else { self.firsts.len() };
        let texels = [form.padded[0].div_ceil(block[0]), count * item_rows / block[1]];
        let slot = plan.scratch(caps, form.coding.cell.texel_type(), texels);
        plan.slots[slot.0].clear = form.coding.zero_texel();
        plan.slots[slot.0].overwritten = form.padded == self.size;

        let conversion = Conversion::new(self.grid.coding, form.coding, form.small);
        let mut remap = Remap::new(caps, self.grid, Conversion { target_in_squares: form.in_squares, ..conversion });
        for (item, &first) in self.firsts[..count].iter().enumerate() {
            remap.rectangle(slot, [0, item * item_rows], self.size, first, self.strides);
        }
        remap.emit(plan);
        let origins = (0..self.firsts.len()).map(|item| [0, item % count * item_rows / block[1]]).collect();
        Panel { slot, origins }
    }
}

impl Panel {
    /// Regroups a Float panel by `glsl/ops/interleave.glsl`, filling `drawn` texels of a texture of `size`.
    /// With zero `ways` the texels are transposed.
    pub fn interleaved(&self, plan: &mut Plan, caps: &Caps, ways: usize, drawn: [usize; 2], size: [usize; 2]) -> Self {
        let mut shader =
            Shader::new(format!("interleave-{ways}")).define("WAYS", ways).pieces([glsl!("ops/interleave.glsl")]);
        shader.instructions = 16;
        let trial = Trial::expecting(Coding::FLOAT, 2.5, 0.0).texture("source", Coding::FLOAT, 2.5);
        let slot = plan.scratch(caps, TexelType::Floats, size);
        plan.slots[slot.0].overwritten = drawn == size;
        let [x, y] = self.origins[0];
        plan.draw(
            Pass::new(&Program::new(shader, Some(trial)), slot, 2.0)
                .texture("source", self.slot)
                .uniform("band", [drawn[1] as f32; 4])
                .patches([Patch::new([0, 0], drawn, [x, y, 0, 0])]),
        );
        Self { slot, origins: vec![[0, 0]] }
    }
}
