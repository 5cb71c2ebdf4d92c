//! Fetches elements by a tensor of indices.

use std::ops::Range;
use std::rc::Rc;

use super::index::Fields;
use super::table::{Batch, StreamAxis, TableShape, batches};
use crate::Result;
use crate::caps::Caps;
use crate::format::{Array, Cell, Coding, HostCells, ValueRange, View};
use crate::ops::{Operation, Progress};
use crate::plan::{Builder, Grid, Pass, Patch, Program, Trial, with_inverse};
use crate::shader::{Shader, glsl};

/// The tiles that one pass reads. With the indices and the result so far, that is six of the eight samplers.
const SET: usize = 4;
const TILES: [&str; SET] = ["tile0", "tile1", "tile2", "tile3"];

/// Its arguments are a view of 1 × elements × components, and the indices. One beyond the end gives any element.
pub(crate) struct Gather {
    /// For a run of the indices, a range that holds them all. Only its tiles are read.
    pub reach: Box<dyn Fn(Range<usize>) -> Range<usize>>,
}

fn program(cell: Cell, sets: bool) -> Rc<Program> {
    let mut shader = Shader::new(format!("gather-{}{}", cell.lanes(), if sets { "-sets" } else { "" }))
        .lanes(cell)
        .flag("SETS", sets)
        .pieces([glsl!("codec/bytes.glsl"), glsl!("lib/divide.glsl")])
        .pieces([glsl!("stream/words.glsl"), glsl!("stream/gather.glsl")]);
    shader.instructions = if sets { 90 } else { 50 };
    // Index 0x1230 is in the last tile of set 18, where a tile holds 8 rows of 2.
    let coding = Coding::new(cell, if cell.is_fixed() { ValueRange::BYTES } else { ValueRange::ZERO });
    let mut trial = Trial::expecting(coding, 9.0, 0.01)
        .texture("indices", Coding::WORD, f32::from_bits(0x1230))
        .texture("so_far", coding, 1.0)
        .uniform("components", [1.0; 2]);
    for (tile, name) in TILES.into_iter().enumerate() {
        trial = trial.texture(name, coding, if !sets || tile == SET - 1 { 9.0 } else { 2.0 });
    }
    let mut fields = Fields::default();
    trial
        .uniforms
        .extend([("place", 2), ("row", 8), ("tile", SET)].into_iter().flat_map(|(name, size)| fields.take(name, size)));
    Program::new(shader, Some(trial.uniform("set_bits", fields.rest(0x1200))))
}

/// How many indices to take at a time, so that a plan stays small where each tile must meet very many others.
pub(crate) fn indices_at_once(caps: &Caps, axis: StreamAxis, cell: Cell) -> usize {
    const MOST_PASSES: usize = 1 << 14;
    let side = caps.side as usize;
    let in_tile = side << (side / axis.inner).max(1).ilog2();
    let passes_a_tile = axis.inner.div_ceil(side) * axis.len.div_ceil(SET * in_tile) * cell.lanes();
    in_tile.saturating_mul((MOST_PASSES / passes_a_tile).max(1))
}

impl Operation for Gather {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let (source, target, caps) = (&arguments[0], &results[0].data, builder.caps);
        let (count, coding) = (arguments[1].view.len(), source.data.coding);
        let [from, to] = [&source.view, &View::whole(&[1, count, source.view.shape[2]])]
            .map(|view| batches(view, caps, caps.side as usize, 0));
        let programs = [false, true].map(|sets| program(coding.cell, sets));
        let mut indices: Option<(TableShape, Grid)> = None;
        for (from, to) in from.into_iter().zip(to) {
            let (source_shape, shape) = (from.shape(source.data.layout, caps), to.shape(target.layout, caps));
            let (source, one_stream) =
                (from.read(builder, &source.data, source_shape)?, TableShape { streams: 1, ..shape });
            let list = match indices.take() {
                Some((known, list)) if known == one_stream => list,
                _ => Batch(View::whole(&[1, count, 1])).read(builder, &arguments[1].data, one_stream)?,
            };
            let program = &programs[usize::from(source.tiles.len() > 1)];
            to.write(builder, target, (shape, coding), |builder, table| {
                self.draw(builder, program, (source_shape, &source), &list, (shape, table))
            })?;
            indices = Some((one_stream, list));
        }
        Ok(())
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        _: Progress<'_>,
    ) -> Result<()> {
        let (source, shape) = (arguments[0].data, &arguments[0].view.shape);
        let size = shape[2] * source.coding.cell.size();
        for (element, &index) in
            results[0].data.as_mut_slice::<u8>().chunks_exact_mut(size).zip(arguments[1].data.as_slice::<u32>())
        {
            element.copy_from_slice(&source.as_slice()[(index as usize).min(shape[1] - 1) * size..][..size]);
        }
        Ok(())
    }

    fn reads(&self, argument: usize, _: &View) -> bool {
        argument == 0
    }
}

impl Gather {
    fn draw(
        &self,
        builder: &mut Builder<'_>,
        program: &Rc<Program>,
        (source_shape, source): (TableShape, &Grid),
        indices: &Grid,
        (shape, target): (TableShape, &Grid),
    ) {
        let lanes = source.coding.cell.lanes();
        let mut fields = Fields::default();
        let sizes = [("place", source_shape.across), ("row", shape.side), ("tile", SET)];
        let field_uniforms: Vec<_> = sizes.into_iter().flat_map(|(name, size)| fields.take(name, size)).collect();
        let set_len = source_shape.across * shape.side * SET;
        for (tile, &slot) in target.tiles.iter().enumerate() {
            let reach = (self.reach)(indices.layout.tile_range(tile));
            let sets = reach.start / set_len..reach.end.div_ceil(set_len);
            let rows = target.layout.tile_range(tile).len().div_ceil(target.layout.pitch);
            let size = [target.layout.pitch.div_ceil(lanes), rows];
            // Two textures take turns, since a miss must keep what an earlier set gave and `discard` is unreliable.
            let spares: Vec<_> =
                (1..sets.len().min(3)).map(|_| builder.texture(source.coding.cell.texel_type(), size)).collect();
            let mut so_far = source.tiles[0];
            for set in sets.clone() {
                let drawn = if set + 1 == sets.end { slot } else { spares[(set - sets.start) % 2] };
                for lane in 0..lanes {
                    let patches = target.layout.rectangles(target.layout.tile_range(tile)).filter_map(|part| {
                        let width = part.size[0].checked_sub(lane).filter(|&left| left > 0)?.div_ceil(lanes);
                        Some(Patch::new(part.at, [width, part.size[1]], [0, part.at[1], 0, 0]))
                    });
                    let mut pass = Pass::new(program, drawn, f64::from(program.shader.instructions) / 8.0)
                        .texture("indices", indices.tiles[tile])
                        .uniform("components", with_inverse(shape.streams))
                        .uniform("drawn_lane", lane)
                        .patches(patches);
                    pass.uniforms.extend_from_slice(&field_uniforms);
                    pass.channels = ((1 << (4 / lanes)) - 1) << (lane * 4 / lanes);
                    if let [only] = source.tiles[..] {
                        builder.draw(pass.texture(TILES[0], only));
                        continue;
                    }
                    let members = (set * SET..).map(|member| source.tiles[member.min(source.tiles.len() - 1)]);
                    pass.textures.extend(TILES.into_iter().map(Into::into).zip(members));
                    builder.draw(pass.texture("so_far", so_far).uniform("set_bits", fields.rest(set * set_len)));
                }
                so_far = drawn;
            }
        }
    }
}
