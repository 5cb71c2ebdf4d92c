//! Panels: the parts of operands that a kernel reads, packed only when they cannot be read in place.

use crate::Result;
use crate::format::{Coding, TexelType, View};
use crate::ops::remap::{Conversion, Remap};
use crate::plan::{Builder, Grid, Pass, Patch, Program, Slot, Trial};
use crate::shader::{Shader, glsl};

/// The same rectangle of some matrices in a grid.
pub(super) struct Submatrix<'a> {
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
pub(super) struct PanelSpec {
    pub coding: Coding,
    pub in_squares: bool,
    /// The window's size with the padding that must hold zeros.
    pub padded: [usize; 2],
    /// Rows from one matrix to the next, when the reader cannot be told each one's origin.
    pub item_rows: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Panel {
    pub slot: Slot,
    /// The first texel of each matrix.
    pub origins: Vec<[usize; 2]>,
    /// If it is narrowed, a column with the exponent field of each row's scale.
    pub fields: Option<Slot>,
}

impl Submatrix<'_> {
    pub fn transposed(self) -> Self {
        Self {
            strides: [self.strides[1], self.strides[0]],
            size: [self.size[1], self.size[0]],
            zero_padded: false,
            ..self
        }
    }

    pub fn panel(&self, builder: &mut Builder<'_>, spec: &PanelSpec) -> Result<Panel> {
        self.in_place(spec).map_or_else(|| self.pack(builder, spec), Ok)
    }

    fn in_place(&self, spec: &PanelSpec) -> Option<Panel> {
        let ([columns, rows], [across, down]) = (self.size, self.strides);
        let fits = !spec.in_squares
            && (spec.padded == self.size || self.zero_padded)
            && (spec.item_rows.is_none() || self.firsts.len() == 1)
            && (down == self.grid.layout.pitch || rows == 1);
        let sheet = |first| self.grid.sheet(&View::new(first, &[rows, 1, columns], &[down, 0, across]), spec.coding);
        let slot = sheet(self.firsts[0]).filter(|_| fits)?.slot;
        let origin = |&first: &usize| sheet(first).filter(|sheet| sheet.slot == slot).map(|sheet| sheet.origin);
        Some(Panel { slot, origins: self.firsts.iter().map(origin).collect::<Option<_>>()?, fields: None })
    }

    pub fn pack(&self, builder: &mut Builder<'_>, spec: &PanelSpec) -> Result<Panel> {
        let block = if spec.in_squares { [2, 2] } else { [spec.coding.cell.lanes(), 1] };
        let item_rows = spec.item_rows.unwrap_or(spec.padded[1].next_multiple_of(block[1]));
        let shared = spec.item_rows.is_none() && self.firsts.iter().all(|&first| first == self.firsts[0]);
        let count = if shared { 1 } else { self.firsts.len() };
        let texels = [spec.padded[0].div_ceil(block[0]), count * item_rows / block[1]];
        let slot = builder.texture(spec.coding.cell.texel_type(), texels);
        if spec.padded != self.size {
            builder.plan.clear(slot, spec.coding.zero_texel());
        }
        let mut remap =
            Remap::new(self.grid, Conversion { target_in_squares: spec.in_squares, ..Conversion::to(spec.coding) });
        for (item, &first) in self.firsts[..count].iter().enumerate() {
            remap.rectangle(slot, [0, item * item_rows], self.size, first, self.strides);
        }
        let origins = (0..self.firsts.len()).map(|item| [0, item % count * item_rows / block[1]]).collect();
        remap.emit(builder).map(|()| Panel { slot, origins, fields: None })
    }
}

impl Panel {
    /// Regroups a Float panel by `glsl/ops/interleave.glsl`, filling `drawn` texels of a texture of `size`.
    /// With zero `ways` the texels are transposed.
    pub fn interleaved(&self, builder: &mut Builder<'_>, ways: usize, drawn: [usize; 2], size: [usize; 2]) -> Self {
        let mut shader =
            Shader::new(format!("interleave-{ways}")).define("WAYS", ways).pieces([glsl!("ops/interleave.glsl")]);
        shader.instructions = 16;
        let trial = Trial::expecting(Coding::FLOAT, 2.5, 0.0).texture("source", Coding::FLOAT, 2.5);
        let slot = builder.texture(TexelType::Floats, size);
        if drawn != size {
            builder.plan.clear(slot, [0; 4]);
        }
        let [x, y] = self.origins[0];
        builder.draw(
            Pass::new(&Program::new(shader, Some(trial)), slot, 2.0)
                .texture("source", self.slot)
                .uniform("band_rows", drawn[1])
                .patches([Patch::new([0, 0], drawn, [x, y, 0, 0])]),
        );
        Self { slot, origins: vec![[0, 0]], fields: None }
    }
}
