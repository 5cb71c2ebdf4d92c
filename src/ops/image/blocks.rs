//! Cuts an operation's result into blocks, and plans each.

use super::programs::{ImagePrograms, ImageShader};
use super::sums::TapSum;
use super::{ColorMatrix, Edge, Effect, ImageOperation, ImageShape, Rotation};
use crate::Result;
use crate::caps::{MAX_HALF_SIDE, MIN_SIDE};
use crate::format::{Array, Coding, HostCells, Layout, TexelType};
use crate::plan::{Builder, Grid, Pass, Patch, Slot};
/// The most sheets that are in use at once: two of pixels, and two sums of three bytes, for each of two filters.
const MOST_SHEETS: usize = 12;
/// Sheets come in multiples of this, so that the pool can reuse them.
const SHEET_STEP: usize = 32;

/// A view of height × width × channels.
pub(super) type Image = Array<Grid>;

/// A rectangle of pixels, which may reach beyond its image.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tract {
    pub at: [isize; 2],
    pub size: [usize; 2],
}

/// Covers `size` with windows of at most `piece`, row by row.
pub(super) fn tiling(size: [usize; 2], piece: [usize; 2]) -> impl Iterator<Item = Tract> {
    let corners = (0..size[1]).step_by(piece[1]).flat_map(move |y| (0..size[0]).step_by(piece[0]).map(move |x| [x, y]));
    corners.map(move |at| Tract {
        at: at.map(|n| n as isize),
        size: [0, 1].map(|axis| piece[axis].min(size[axis] - at[axis])),
    })
}

/// Plans a sheet with a window of some image.
pub(super) type SheetMaker<'a> = &'a dyn Fn(&mut ImagePlanner<'_, '_>, Tract) -> Result<Slot>;

pub(super) struct ImagePlanner<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    pub programs: ImagePrograms,
    /// Of the largest sheet.
    side: usize,
    /// The table for the last passes, and the result that they write.
    pub lookup: Option<(Slot, &'a Grid)>,
}

/// The `lookup` of `glsl/image/pack.glsl`.
fn upload_lookup(builder: &mut Builder<'_>, table: &HostCells) -> Slot {
    let (cell, channels) = (table.coding.cell, table.len / 256);
    let texel = |index: usize| {
        table.as_slice::<u8>()[(index % 256 * channels + index / 256) * cell.size()..][..cell.size()]
            .repeat(cell.lanes())
    };
    builder
        .upload(
            Layout::of_texture([16 * cell.lanes(), 16 * channels]),
            table.coding,
            (0..table.len).flat_map(texel).collect(),
        )
        .tiles[0]
}

impl ImageOperation {
    pub(super) fn plan_blocks(&self, builder: &mut Builder<'_>, sources: &[Image], target: &Image) -> Result<()> {
        // The other half of the memory is for tables, and for the image between two long filters.
        let side = (builder.available / 2 / (4 * MOST_SHEETS)).isqrt();
        let side = 1 << side.clamp(MIN_SIDE as usize, builder.caps.side.min(MAX_HALF_SIDE) as usize).ilog2();
        let lookup = self.lookup.as_ref().map(|table| (upload_lookup(builder, table), &target.data));
        let sums: Vec<_> = self.effect.filters().iter().map(|filter| TapSum::new(builder, filter, side)).collect();
        builder.first_of([true, false], |builder, loops| {
            let programs = ImagePrograms::new(builder.caps, loops);
            let (mut planner, source, whole) =
                (ImagePlanner { builder, programs, side, lookup }, &sources[0], [side; 2]);
            match &*self.effect {
                Effect::None => {
                    planner.fill(target, whole, &|planner, block| Ok(planner.gather(source, block, Edge::Nearest)))
                }
                Effect::Rotation(quarters) => {
                    planner.fill(target, whole, &|planner, block| Ok(planner.turn(source, *quarters, block)))
                }
                Effect::Filter(_, edge) => planner.filter(source, &sums[0], *edge, target),
                Effect::Separable(_, edge) => planner.separable(source, [&sums[0], &sums[1]], *edge, target),
                Effect::Color(matrix) => {
                    planner.fill(target, whole, &|planner, block| Ok(planner.color(sources, matrix, block)))
                }
                Effect::Alpha { divides } => planner.fill(target, whole, &|planner, block| {
                    let is_alpha = [1, 2, 3, 4].map(|channels| channels == source.view.shape[2]);
                    let complete = |pass: Pass| pass.uniform("is_alpha", is_alpha).uniform("divides", *divides);
                    Ok(planner.each_pixel(source, block, ImageShader::Alpha, complete))
                }),
            }
        })
    }
}

impl ImagePlanner<'_, '_> {
    pub fn sheet(&mut self, size: [usize; 2]) -> Slot {
        self.builder.texture(TexelType::Bytes, size.map(|n| n.next_multiple_of(SHEET_STEP).min(self.side)))
    }

    fn fill(&mut self, target: &Image, block: [usize; 2], source: SheetMaker<'_>) -> Result<()> {
        let (size, before) = (ImageShape::of(&target.view).size, self.builder.len());
        let blocks = size[0].div_ceil(block[0]) * size[1].div_ceil(block[1]);
        for (index, window) in tiling(size, block).enumerate() {
            let sheet = source(self, window)?;
            self.scatter(sheet, window, target);
            // Blocks at the edges take more passes than the others, but not four times as many.
            self.builder.check_room(
                (self.builder.len() - before).saturating_mul((blocks / (index + 1) / 4).saturating_sub(1)),
            )?;
        }
        Ok(())
    }

    fn filter(&mut self, source: &Image, sum: &TapSum<'_>, edge: Edge, target: &Image) -> Result<()> {
        self.fill(target, sum.block, &|planner, block| planner.filtered(source, sum, edge, block))
    }

    fn filtered(&mut self, source: &Image, sum: &TapSum<'_>, edge: Edge, block: Tract) -> Result<Slot> {
        self.sum(sum, block, &|planner, window| Ok(planner.gather(source, window, edge)))
    }

    fn separable(
        &mut self,
        source: &Image,
        [first, second]: [&TapSum<'_>; 2],
        edge: Edge,
        target: &Image,
    ) -> Result<()> {
        if second.is_one_span() {
            let block = [0, 1].map(|axis| first.block[axis].min(second.block[axis]));
            let between: SheetMaker<'_> = &|planner, window| planner.filtered(source, first, edge, window);
            return self.fill(target, block, &|planner, block| planner.sum(second, block, between));
        }
        // Each span would run the first filter again, so its whole result is kept.
        let shape = first.filter.result(ImageShape::of(&source.view)).shape();
        let between =
            Array::whole(self.builder.scratch(Layout::for_shape(&shape, self.builder.caps), Coding::BYTES), &shape);
        self.filter(source, first, edge, &between)?;
        self.filter(&between, second, edge, target)
    }

    fn turn(&mut self, source: &Image, quarters: usize, block: Tract) -> Slot {
        let turn = Rotation::new(quarters, ImageShape::of(&source.view).size);
        let first = turn.source(block.at);
        let last = turn.source([0, 1].map(|axis| block.at[axis] + block.size[axis] as isize - 1));
        let at = [0, 1].map(|axis| first[axis].min(last[axis]));
        let size = [0, 1].map(|axis| first[axis].abs_diff(last[axis]) + 1);
        let (upright, turned) = (self.gather(source, Tract { at, size }, Edge::Nearest), self.sheet(block.size));
        let [x, y] = [0, 1].map(|axis| first[axis].abs_diff(at[axis]));
        let pass = self.copy(upright, turned, turn.axes).patches([Patch::new([0, 0], block.size, [x, y, 0, 0])]);
        self.builder.draw(pass);
        turned
    }

    fn each_pixel(&mut self, source: &Image, block: Tract, kind: ImageShader, complete: impl Fn(Pass) -> Pass) -> Slot {
        let (pixels, result) = (self.gather(source, block, Edge::Nearest), self.sheet(block.size));
        let pass = Pass::new(&self.programs.get(kind), result, 4.0).texture("source", pixels);
        self.builder.draw(complete(pass.patches([Patch::new([0, 0], block.size, [0; 4])])));
        result
    }

    fn color(&mut self, sources: &[Image], matrix: &ColorMatrix, block: Tract) -> Slot {
        // Blocks begin at even pixels.
        let halved = Tract { at: block.at.map(|n| n / 2), size: block.size.map(|n| n.div_ceil(2)) };
        let chroma = sources.get(1).map(|chroma| self.gather(chroma, halved, Edge::Nearest));
        self.each_pixel(&sources[0], block, ImageShader::Color { chroma: chroma.is_some() }, |mut pass| {
            pass.textures.extend(chroma.map(|sheet| ("chroma".into(), sheet)));
            matrix.uniforms().into_iter().fold(pass, |pass, (name, value)| pass.uniform(name, value))
        })
    }
}
