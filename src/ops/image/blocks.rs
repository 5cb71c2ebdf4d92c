//! Cuts an operation's result into blocks, and plans each.

use super::programs::{ImagePrograms, ImageShader};
use super::sums::TapSum;
use super::{Edge, Effect, Filter, ImageOperation, ImageShape, Stencil};
use crate::caps::{MAX_HALF_SIDE, MIN_SIDE};
use crate::format::{Array, Coding, HostCells, Layout, TexelType};
use crate::plan::{Builder, Grid, Pass, Patch, Slot};
use crate::{Error, ErrorKind, Result};

/// The most sheets that are in use at once: two of pixels, and two sums of three bytes, for each of two filters.
const MOST_SHEETS: usize = 12;
/// Sheets come in multiples of this, so that the pool can reuse them.
const SHEET_STEP: usize = 32;
/// Any blur or resize of 4096 pixels a side. In fp16 each four taps can add 2^-12 of a level to the error.
const MAX_HALF_TAPS: usize = 2 * 4096 + 1;

/// A view of height × width × channels.
pub(super) type Image = Array<Grid>;

/// A rectangle of pixels, which may reach beyond its image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tract {
    pub at: [isize; 2],
    pub size: [usize; 2],
}

impl Tract {
    pub fn whole(size: [usize; 2]) -> Self {
        Self { at: [0, 0], size }
    }

    /// What it shares with `other`, if anything.
    pub fn within(self, other: Self) -> Option<Self> {
        let end = |tract: Self, axis: usize| tract.at[axis] + tract.size[axis] as isize;
        let at = [0, 1].map(|axis| self.at[axis].max(other.at[axis]));
        let size = [0, 1].map(|axis| (end(self, axis).min(end(other, axis)) - at[axis]).max(0) as usize);
        (!size.contains(&0)).then_some(Self { at, size })
    }

    /// With so many more pixels before and after it along `axis`.
    pub(super) fn widened(mut self, axis: usize, [before, after]: [usize; 2]) -> Self {
        self.at[axis] -= before as isize;
        self.size[axis] += before + after;
        self
    }
}

/// Covers `size` with windows of at most `piece`, row by row.
pub(super) fn tiling(size: [usize; 2], piece: [usize; 2]) -> impl Iterator<Item = Tract> {
    let corners = (0..size[1]).step_by(piece[1]).flat_map(move |y| (0..size[0]).step_by(piece[0]).map(move |x| [x, y]));
    corners.map(move |at| Tract {
        at: at.map(|n| n as isize),
        size: [0, 1].map(|axis| piece[axis].min(size[axis] - at[axis])),
    })
}

/// The texel with the first pixel of some window, in a texture that has a texel for each pixel.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub slot: Slot,
    pub at: [usize; 2],
}

impl Place {
    /// That of `part`, if this is that of `window`.
    pub fn of_part(self, window: Tract, part: Tract) -> Self {
        Self { at: [0, 1].map(|axis| self.at[axis].wrapping_add_signed(part.at[axis] - window.at[axis])), ..self }
    }
}

/// Where a block is drawn: in a sheet, or in the result itself, and then through its table if it has one.
#[derive(Clone, Copy)]
pub(super) struct Canvas {
    pub place: Place,
    pub lookup: Option<Slot>,
}

impl From<Place> for Canvas {
    fn from(place: Place) -> Self {
        Self { place, lookup: None }
    }
}

/// Plans a sheet with a window of some image.
pub(super) type SheetMaker<'a> = &'a dyn Fn(&mut ImagePlanner<'_, '_>, Tract) -> Result<Slot>;
type Painter<'a> = &'a dyn Fn(&mut ImagePlanner<'_, '_>, Tract, Canvas) -> Result<()>;

pub(super) struct ImagePlanner<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    pub programs: ImagePrograms,
    /// Of the largest sheet.
    pub side: usize,
    /// The table for the last passes, and the result that they write.
    pub lookup: Option<(Slot, &'a Grid)>,
}

/// The `lookup` of `glsl/image/lookup.glsl`.
fn upload_lookup(builder: &mut Builder<'_>, table: &HostCells) -> Slot {
    let (cell, channels) = (table.coding.cell, table.len / 256);
    let texel = |index: usize| {
        table.as_slice::<u8>()[(index % 256 * channels + index / 256) * cell.size()..][..cell.size()]
            .repeat(cell.lanes())
    };
    let layout = Layout::of_texture([16 * cell.lanes(), 16 * channels]);
    builder.upload(layout, table.coding, (0..table.len).flat_map(texel).collect()).tiles[0]
}

impl ImageOperation {
    pub(super) fn plan_blocks(&self, builder: &mut Builder<'_>, sources: &[Image], target: &Image) -> Result<()> {
        let lookup = self.lookup.as_ref().map(|table| (upload_lookup(builder, table), &target.data));
        let sources =
            sources.iter().map(|source| super::places::readable(builder, source)).collect::<Result<Vec<_>>>()?;
        // The first rung has long shaders that spare passes, and the last has no loops.
        super::places::write(builder, target, |builder, target| {
            builder.first_of([(true, true), (false, true), (false, false)], |builder, (is_direct, loops)| {
                let lookup = lookup.map(|(table, _)| (table, &target.data));
                ImagePlanner { lookup, ..ImagePlanner::new(builder, loops) }.effect(
                    &self.effect,
                    &sources,
                    target,
                    is_direct,
                )
            })
        })
    }
}

impl<'a, 'b> ImagePlanner<'a, 'b> {
    pub fn new(builder: &'a mut Builder<'b>, loops: bool) -> Self {
        // The other half of the memory is for tables, and for the image between two long filters.
        let side = (builder.available / 2 / (4 * MOST_SHEETS)).isqrt();
        let side = 1 << side.clamp(MIN_SIDE as usize, builder.caps.side.min(MAX_HALF_SIDE) as usize).ilog2();
        Self { programs: ImagePrograms::new(builder.caps, loops), builder, side, lookup: None }
    }

    fn effect(&mut self, effect: &Effect, sources: &[Image], target: &Image, is_direct: bool) -> Result<()> {
        let (source, sheet) = (&sources[0], [self.side; 2]);
        let whole = self.whole_or_sheet(sources, target);
        match effect {
            Effect::None => self.copy_image(source, target),
            Effect::Pixel(function) => self.fill(target, whole, &|planner, block, canvas| {
                planner.each_pixel(function, sources, block, canvas);
                Ok(())
            }),
            Effect::Cube(cube) => self.look_up_in(cube, source, target, whole),
            Effect::Warp(warp) => self.warp(warp, source, target, is_direct),
            Effect::Remap(edge) => {
                self.fill(target, sheet, &|planner, block, canvas| planner.remap(sources, *edge, block, canvas))
            }
            Effect::Filter(filter, edge) => {
                let sum = self.tap_sum(filter)?;
                self.filter(source, &sum, *edge, target)
            }
            Effect::Separable(filters, edge) => self.separable(source, filters, *edge, target),
            &Effect::Blur(sigma, edge) => match self.gaussian_line(sigma.into()).filter(|_| is_direct) {
                Some(line) => self.lines(source, [&line, &line], edge, target),
                None => {
                    self.separable(source, &gaussians(sigma, ImageShape::of(&source.view).size, edge), edge, target)
                }
            },
            &Effect::Extreme { is_largest, reach } => {
                let lines = reach.map(|reach| super::lines::Line::extreme(is_largest, reach));
                self.lines(source, [&lines[0], &lines[1]], Edge::Nearest, target)
            }
            &Effect::Around { is_median, edge } => {
                self.fill(target, sheet.map(|side| side - 2), &|planner, block, canvas| {
                    let from = planner.addressable(source, block.widened(0, [1, 1]).widened(1, [1, 1]), edge);
                    let pass = planner
                        .pass(ImageShader::Around { is_median }, canvas, 24.0)
                        .texture("source", from.slot)
                        .fetching(9);
                    planner.builder.draw(pass.patches([Patch::new(
                        canvas.place.at,
                        block.size,
                        [from.at[0], from.at[1], 0, 0],
                    )]));
                    Ok(())
                })
            }
            Effect::Paint(areas, color) => self.fill(target, whole, &|planner, block, canvas| {
                planner.copy_block(source, block, canvas);
                let parts = areas.iter().filter_map(|area| area.within(block));
                let patches = parts.map(|part| Patch::new(canvas.place.of_part(block, part).at, part.size, [0; 4]));
                planner.paint(canvas, *color, patches.collect());
                Ok(())
            }),
        }
    }

    /// A scratch texture of at least `size` texels.
    pub fn sheet(&mut self, size: [usize; 2]) -> Place {
        Place { slot: self.builder.texture(TexelType::Bytes, self.sheet_size(size)), at: [0, 0] }
    }

    pub fn sheet_size(&self, size: [usize; 2]) -> [usize; 2] {
        let size = size.map(|n| n.next_multiple_of(SHEET_STEP).min(self.side.max(n)) as u32);
        self.builder.caps.texture_size(size).map(|n| n as usize)
    }

    /// The table that `target` is written through.
    pub fn table_for(&self, target: &Image) -> Option<Slot> {
        self.lookup.filter(|(_, result)| result.tiles == target.data.tiles).map(|(table, _)| table)
    }

    /// A pass with no patches yet, of a shader that ends in `glsl/image/finish.glsl`.
    pub fn pass(&mut self, shader: ImageShader, canvas: Canvas, cost: f64) -> Pass {
        let mut pass = Pass::new(&self.programs.get(shader, canvas.lookup.is_some()), canvas.place.slot, cost);
        pass.textures.extend(canvas.lookup.map(|table| ("lookup".into(), table)));
        pass
    }

    pub fn paint(&mut self, canvas: Canvas, color: [u8; 4], patches: Vec<Patch>) {
        let pass =
            self.pass(ImageShader::Paint, canvas, 1.0).uniform("colour", color.map(|byte| f32::from(byte) / 255.0));
        self.builder.draw(pass.patches(patches));
    }

    /// Has `draw` make each block, in the result itself where that can be.
    pub fn fill(&mut self, target: &Image, block: [usize; 2], draw: Painter<'_>) -> Result<()> {
        self.fill_by(target, block, true, draw)
    }

    /// The same, where `draw` can perhaps not look levels up.
    fn fill_by(&mut self, target: &Image, block: [usize; 2], looks_up: bool, draw: Painter<'_>) -> Result<()> {
        let lookup = self.table_for(target);
        self.each_block(target, block, &|planner, window| {
            if let Some(place) = planner.in_place(target, window).filter(|_| looks_up || lookup.is_none()) {
                return draw(planner, window, Canvas { place, lookup });
            }
            let sheet = planner.sheet(window.size);
            draw(planner, window, sheet.into()).map(|()| planner.scatter(sheet, window, target))
        })
    }

    pub fn each_block(
        &mut self,
        target: &Image,
        block: [usize; 2],
        plan: &dyn Fn(&mut Self, Tract) -> Result<()>,
    ) -> Result<()> {
        let (size, before) = (ImageShape::of(&target.view).size, self.builder.len());
        let blocks = size[0].div_ceil(block[0]) * size[1].div_ceil(block[1]);
        for (index, window) in tiling(size, block).enumerate() {
            plan(self, window)?;
            // Blocks at the edges take more passes than the others, but not four times as many.
            self.builder.check_room(
                (self.builder.len() - before).saturating_mul((blocks / (index + 1) / 4).saturating_sub(1)),
            )?;
        }
        Ok(())
    }

    /// Refuses a sum so long that half arithmetic could not keep its error.
    fn tap_sum<'f>(&mut self, filter: &'f Filter) -> Result<TapSum<'f>> {
        let taps: usize = filter.taps().iter().product();
        if self.builder.caps.half() && taps > MAX_HALF_TAPS {
            let remedy = "shrink the image in two steps, or before blurring it";
            let message =
                format!("a sum of {taps} pixels is past the limit of {MAX_HALF_TAPS} for half arithmetic; {remedy}");
            return Err(Error::new(ErrorKind::InsufficientPrecision, message));
        }
        Ok(TapSum::new(self.builder, filter, self.side))
    }

    fn filter(&mut self, source: &Image, sum: &TapSum<'_>, edge: Edge, target: &Image) -> Result<()> {
        self.fill_by(target, sum.block, false, &|planner, block, canvas| {
            planner.filtered(source, sum, edge, block, canvas.place)
        })
    }

    fn filtered(&mut self, source: &Image, sum: &TapSum<'_>, edge: Edge, block: Tract, to: Place) -> Result<()> {
        self.sum(sum, block, &|planner, window| Ok(planner.gather(source, window, edge).slot), to)
    }

    fn separable(&mut self, source: &Image, filters: &[Filter; 2], edge: Edge, target: &Image) -> Result<()> {
        let (first, second) = (&self.tap_sum(&filters[0])?, &self.tap_sum(&filters[1])?);
        if second.is_one_span() {
            let block = [0, 1].map(|axis| first.block[axis].min(second.block[axis]));
            let between: SheetMaker<'_> = &|planner, window| {
                let sheet = planner.sheet(window.size);
                planner.filtered(source, first, edge, window, sheet).map(|()| sheet.slot)
            };
            return self.fill_by(target, block, false, &|planner, block, canvas| {
                planner.sum(second, block, between, canvas.place)
            });
        }
        // Each span would run the first filter again, so its whole result is kept.
        let shape = first.filter.result(ImageShape::of(&source.view)).shape();
        let between =
            Array::whole(self.builder.scratch(Layout::for_shape(&shape, self.builder.caps), Coding::BYTES), &shape);
        self.filter(source, first, edge, &between)?;
        self.filter(&between, second, edge, target)
    }
}

pub(super) fn gaussians(sigma: f32, size: [usize; 2], edge: Edge) -> [Filter; 2] {
    [0, 1].map(|axis| Filter::Stencil(Stencil::gaussian(sigma.into(), axis, size[axis], edge)))
}
