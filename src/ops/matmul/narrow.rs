//! Passes that make a panel of RGBA8 cheaper to read: in planes, or rounded to 16 bits.

use super::operand::Operand;
use super::panel::Panel;
use crate::Result;
use crate::format::{Cell, Coding, TexelType};
use crate::plan::{Builder, Pass, Patch, Program, Slot, Trial};
use crate::shader::{Shader, WORD_CODEC, glsl};

impl Panel {
    /// The same matrices in another texture, from its top. Each has `rows`, and the second result is the rows of all.
    fn restacked(&self, slot: impl FnOnce(usize) -> Slot, rows: usize) -> (Self, usize) {
        let origins: Vec<_> = self.origins.iter().map(|origin| [0, origin[1] - self.origins[0][1]]).collect();
        let height = origins[origins.len() - 1][1] + rows;
        (Self { slot: slot(height), origins, fields: None }, height)
    }

    /// Its matrices are stacked, each of `rows` with so many `terms`, a multiple of four.
    pub fn in_planes(&self, builder: &mut Builder<'_>, cell: Cell, [terms, rows]: [usize; 2]) -> Self {
        let (ways, [x, y]) = (cell.size(), self.origins[0]);
        let width = terms / 4 * ways;
        let (planes, height) = self.restacked(|height| builder.texture(TexelType::Bytes, [width, height]), rows);
        let shader =
            Shader::new(format!("planes-{ways}")).define("WAYS", ways).pieces([glsl!("ops/planes.glsl")]).longer(32);
        let mut trial = Trial::expecting(
            Coding::WORD,
            f32::from_le_bytes([1, 1 + ways as u8, 1 + 2 * ways as u8, 1 + 3 * ways as u8]),
            0.0,
        );
        trial.textures.push(("source".into(), TexelType::Bytes, (1..=4 * ways as u8).collect()));
        let pass = Pass::new(&Program::new(shader, Some(trial)), planes.slot, 2.0 * ways as f64)
            .fetching(ways)
            .texture("source", self.slot);
        builder.draw(pass.patches([Patch::new([0, 0], [width, height], [x, y, 0, 0])]));
        planes
    }

    /// The same for words, as the narrowed operand `to`.
    pub fn narrowed(&self, builder: &mut Builder<'_>, to: Operand, [terms, rows]: [usize; 2]) -> Result<Self> {
        let (cell, [x, y]) = (to.coding.cell, self.origins[0]);
        let width = terms / cell.lanes();
        let (narrowed, height) = self.restacked(|height| builder.texture(cell.texel_type(), [width, height]), rows);
        let fields = largest_fields(builder, (self.slot, [x, y]), [terms, height], true)?;
        let shader = Shader::new(format!("narrow-{cell:?}"))
            .flag("TO_HALVES", cell == Cell::Half)
            .pieces(WORD_CODEC)
            .pieces([glsl!("ops/narrow.glsl")])
            .longer(if builder.caps.workarounds.inexact_exp2 { 200 } else { 170 });
        // A quarter of this is 0x4A80 steps above the middle code, and the first plane holds that low byte.
        const VALUE: f32 = 4.0 * 0x4A80 as f32 / 16_384.0;
        let (output, expected) = if cell == Cell::Half { (to.coding, VALUE / 4.0) } else { (Coding::BYTES, 128.0) };
        let trial = Trial::expecting(output, expected, 0.0).texture("source", Coding::WORD, VALUE).texture(
            "fields",
            Coding::BYTES,
            129.0,
        );
        let pass =
            Pass::new(&Program::new(shader, Some(trial)), narrowed.slot, 32.0).fetching(5).texture("source", self.slot);
        builder.draw(pass.texture("fields", fields).patches([Patch::new([0, 0], [width, height], [x, y, 0, 0])]));
        Ok(Self { fields: Some(fields), ..narrowed })
    }
}

/// A column with the largest exponent field of each row, in a rectangle of `size` from some texel on.
fn largest_fields(
    builder: &mut Builder<'_>,
    (source, [x, y]): (Slot, [usize; 2]),
    size: [usize; 2],
    of_words: bool,
) -> Result<Slot> {
    builder.first_of([16, 4], |builder, fan_in: usize| {
        let shader = Shader::new(format!("largest-field-{fan_in}"))
            .option("OF_WORDS", of_words, "-words")
            .define("FAN_IN", fan_in)
            .repeat("EACH_NEIGHBOUR", fan_in)
            .pieces([glsl!("codec/bytes.glsl"), glsl!("ops/largest_field.glsl")])
            .longer(8 + 14 * fan_in as u32);
        let (coding, value) = if of_words { (Coding::WORD, -5.0) } else { (Coding::BYTES, 129.0) };
        let trial = Trial::expecting(Coding::BYTES, 129.0, 0.0).texture("source", coding, value);
        let fewer = [size[0].div_ceil(fan_in), size[1]];
        let target = builder.texture(TexelType::Bytes, fewer);
        let pass = Pass::new(&Program::new(shader, Some(trial)), target, 2.0 * fan_in as f64)
            .fetching(fan_in)
            .texture("source", source);
        builder.draw(pass.patches([Patch::new([0, 0], fewer, [x, y, size[0] - 1, 0])]));
        if fewer[0] == 1 { Ok(target) } else { largest_fields(builder, (target, [0, 0]), fewer, false) }
    })
}
