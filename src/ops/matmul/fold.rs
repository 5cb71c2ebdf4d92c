//! Adds stacked partial sums as a tree, which keeps the error of a long sum near that of a short one.

use crate::Result;
use crate::expr::GlslFunction;
use crate::format::{Cell, Coding};
use crate::ops::epilogue::uniforms_of;
use crate::plan::{Builder, Pass, Patch, Program, Slot, Trial};
use crate::shader::{Real, Shader, glsl};

/// Adds the `count` entries of a stack, into entry `index` of `target`.
pub(super) fn fold(
    builder: &mut Builder<'_>,
    (partial, entry): (Coding, [usize; 2]),
    (source, count): (Slot, usize),
    target: (Slot, usize),
    epilogue: Option<&GlslFunction>,
) -> Result<()> {
    let floats = partial.cell == Cell::Float;
    builder.first_of(if floats { &[8][..] } else { &[4, 2] }, |builder, &fan_in| {
        let sums = count.div_ceil(fan_in);
        let own_epilogue = epilogue.filter(|_| sums == 1);
        let shader = Shader::new(format!("fold-{:?}-{fan_in}", partial.cell))
            .define("FAN_IN", fan_in)
            .epilogue(Real::between(partial.cell, partial.cell), own_epilogue, partial.cell.lanes())
            .pieces([glsl!("ops/fold.glsl")])
            .longer(if floats { 64 } else { 64 + 40 * fan_in as u32 });
        let trial = Trial::expecting(partial, 2.5, 0.0)
            .texture("source", partial, 1.25)
            .uniforms(uniforms_of(own_epilogue, true));
        let program = Program::new(shader, Some(Trial { params: [0, 2, 1, 0], ..trial }));
        let (slot, index) = if sums == 1 {
            target
        } else {
            (builder.texture(partial.cell.texel_type(), [entry[0], entry[1] * sums]), 0)
        };
        let patches = (0..sums).map(|sum| {
            let first = sum * fan_in;
            Patch::new([0, (index + sum) * entry[1]], entry, [first * entry[1], fan_in.min(count - first), entry[1], 0])
        });
        let pass =
            Pass::new(&program, slot, if floats { 32.0 } else { 64.0 }).fetching(fan_in).texture("source", source);
        builder.draw(pass.uniforms(uniforms_of(own_epilogue, false)).patches(patches));
        if sums == 1 { Ok(()) } else { fold(builder, (partial, entry), (slot, sums), target, epilogue) }
    })
}
