//! Reading and writing a picture where it lies, by a varying, and the copies that other operations need of a surface.

use super::blocks::{Canvas, Image, ImagePlanner, Place, Tract};
use super::programs::ImageShader;
use super::{Edge, ImageShape};
use crate::Result;
use crate::format::{Array, Cell, Layout, TexelType};
use crate::ops::Operation;
use crate::plan::{Allocation, Builder, Grid, Pass, Patch, Role, Slot, Varyings};

/// A patch, the texel that its first fragment reads, and how far that moves for each column and each row.
pub(super) type Mapped = (Patch, [usize; 2], [isize; 2]);

/// A surface as the picture that it was made for.
fn as_picture(grid: &Grid, layout: Layout) -> Image {
    Array::whole(grid.clone(), &[layout.len / layout.pitch, layout.pitch / 4, 4])
}

fn flat_like(builder: &mut Builder<'_>, surface: &Grid) -> Grid {
    builder.scratch(Layout::for_shape(&as_picture(surface, surface.layout).view.shape, builder.caps), surface.coding)
}

/// Between a surface and flat tiles, either way.
fn copy(builder: &mut Builder<'_>, from: &Grid, to: &Grid) -> Result<()> {
    let layout = if from.layout.is_surface() { from.layout } else { to.layout };
    ImagePlanner::new(builder, false).copy_image(&as_picture(from, layout), &as_picture(to, layout))
}

fn flattened(builder: &mut Builder<'_>, surface: &Grid) -> Result<Grid> {
    let flat = flat_like(builder, surface);
    copy(builder, surface, &flat).map(|()| flat)
}

/// Plans any operation. One that takes no surfaces works on flat copies of them.
pub(crate) fn plan_on_any_layout(
    operation: &dyn Operation,
    builder: &mut Builder<'_>,
    arguments: &[Image],
    results: &[Image],
) -> Result<()> {
    if operation.takes_surfaces() || !arguments.iter().chain(results).any(|array| array.data.layout.is_surface()) {
        return operation.plan(builder, arguments, results);
    }
    let mut flat: Vec<Image> = Vec::new();
    for argument in arguments {
        let grid = match arguments.iter().zip(&flat).find(|(earlier, _)| earlier.data.tiles == argument.data.tiles) {
            _ if !argument.data.layout.is_surface() => argument.data.clone(),
            Some((_, copy)) => copy.data.clone(),
            None => flattened(builder, &argument.data)?,
        };
        flat.push(argument.of(grid));
    }
    let stand_in = |result: &Image| {
        if result.data.layout.is_surface() { result.of(flat_like(builder, &result.data)) } else { result.clone() }
    };
    let made = Vec::from_iter(results.iter().map(stand_in));
    operation.plan(builder, &flat, &made)?;
    let mut surfaces = made.iter().zip(results).filter(|(_, result)| result.data.layout.is_surface());
    surfaces.try_for_each(|(made, result)| copy(builder, &made.data, &result.data))
}

/// The texel of its first pixel, if it lies in one texture with a texel for each pixel and a row for each row.
fn origin(Array { data: Grid { layout, coding, tiles }, view }: &Image) -> Option<Place> {
    let at = [view.offset % layout.pitch / 4, view.offset / layout.pitch];
    let has_own_rows =
        (view.strides[0] == layout.pitch || view.shape[0] == 1) && 4 * (at[0] + view.shape[1]) <= layout.pitch;
    let has_own_texels = coding.cell == Cell::Unorm8 && view.shape[2] == 4 && view.offset % 4 == 0;
    (tiles.len() == 1 && has_own_rows && has_own_texels).then(|| Place { slot: tiles[0], at })
}

/// A surface that was reshaped is no longer a picture.
fn is_reshaped_surface(image: &Image) -> bool {
    image.data.layout.is_surface() && origin(image).is_none()
}

pub(super) fn readable(builder: &mut Builder<'_>, image: &Image) -> Result<Image> {
    Ok(if is_reshaped_surface(image) { image.of(flattened(builder, &image.data)?) } else { image.clone() })
}

/// Has `plan` write `target`, or a flat image that is then copied there.
pub(super) fn write(
    builder: &mut Builder<'_>,
    target: &Image,
    plan: impl FnOnce(&mut Builder<'_>, &Image) -> Result<()>,
) -> Result<()> {
    if !is_reshaped_surface(target) {
        return plan(builder, target);
    }
    let flat = flat_like(builder, &target.data);
    plan(builder, &target.of(flat.clone())).and_then(|()| copy(builder, &flat, &target.data))
}

impl ImagePlanner<'_, '_> {
    /// Where `window` lies in the image's own texture, if it is all inside and has a texel for each pixel.
    pub(super) fn in_place(&mut self, image: &Image, window: Tract) -> Option<Place> {
        let whole = Tract::whole(ImageShape::of(&image.view).size);
        let place = origin(image).filter(|_| window.within(whole) == Some(window))?;
        self.builder.plan.slots[place.slot.0].is_exact = true;
        Some(place.of_part(whole, window))
    }

    /// The size of a texture, which it then has exactly.
    pub(super) fn size_of(&mut self, slot: Slot) -> [usize; 2] {
        let info = &mut self.builder.plan.slots[slot.0];
        info.is_exact = true;
        info.allocation.size().map(|n| n as usize)
    }

    /// Whether an image fills its texture, so that the sampler's clamp repeats the image's own edges.
    pub(super) fn fills_its_texture(&mut self, image: &Image) -> bool {
        origin(image).is_some_and(|place| self.size_of(place.slot) == ImageShape::of(&image.view).size)
    }

    /// A scratch texture that only a varying addresses.
    pub(super) fn exact_sheet(&mut self, size: [usize; 2]) -> Place {
        let slot = self
            .builder
            .plan
            .slot(Allocation::Texture { texel: TexelType::Bytes, size: size.map(|n| n as u32) }, Role::Scratch);
        self.size_of(slot);
        Place { slot, at: [0, 0] }
    }

    pub(super) fn has_room_for(&self, size: [usize; 2], count: usize) -> bool {
        count * 4 * size[0] * size[1] <= self.builder.available / 2
    }

    /// The block for a function of pixels: all of the result if that and a source lie in place, and otherwise a sheet.
    pub(super) fn whole_or_sheet(&mut self, sources: &[Image], target: &Image) -> [usize; 2] {
        let size = ImageShape::of(&target.view).size;
        let is_direct = origin(target).is_some()
            && origin(&sources[0]).is_some_and(|place| {
                sources.len() == 1 || place.at == [0, 0] && self.size_of(place.slot)[0] < 2 * size[0]
            });
        if is_direct && self.has_room_for(size, sources.len() - 1) { size } else { [self.side; 2] }
    }

    /// `window` of each source, in textures that one coordinate addresses. A pixel of all but the first covers `sharing` of that.
    pub(super) fn alike(&mut self, sources: &[Image], sharing: [usize; 2], window: Tract) -> Vec<Place> {
        let own = self.in_place(&sources[0], window);
        let own = own.filter(|place| {
            sources.len() == 1
                || place.at == [0, 0] && window.at == [0, 0] && window.size == ImageShape::of(&sources[0].view).size
        });
        let first = own.unwrap_or_else(|| self.gather(&sources[0], window, Edge::Nearest));
        // Blocks begin at even pixels, and sheets have even sides.
        let shared = |sides: [usize; 2]| [0, 1].map(|axis| sides[axis].div_ceil(sharing[axis]));
        let size = shared(self.size_of(first.slot));
        let part = Tract { at: [0, 1].map(|axis| window.at[axis] / sharing[axis] as isize), size: shared(window.size) };
        let other = |image: &Image| {
            let own = self.in_place(image, part).filter(|place| place.at == [0, 0] && self.size_of(place.slot) == size);
            own.unwrap_or_else(|| {
                let sheet = self.exact_sheet(size);
                self.gather_into(image, part, Edge::Nearest, sheet);
                sheet
            })
        };
        [first].into_iter().chain(sources[1..].iter().map(other)).collect()
    }

    /// `window` in a texture whose texels a shader can find by arithmetic.
    pub(super) fn addressable(&mut self, image: &Image, window: Tract, edge: Edge) -> Place {
        let own = self.in_place(image, window).filter(|_| !self.builder.caps.half() || !image.data.layout.is_surface());
        own.unwrap_or_else(|| self.gather(image, window, edge))
    }

    /// Draws patches whose one varying is a coordinate of `source`.
    pub(super) fn draw_mapped(&mut self, pass: Pass, source: Slot, mapped: &[Mapped]) {
        let size = self.size_of(source);
        let vertices = |(patch, first, step): &Mapped| {
            patch.vertices(|offset| {
                let texel = |axis: usize| first[axis] as f64 + 0.5 + step[axis] as f64 * (offset[axis] - 0.5);
                Varyings {
                    position: [0, 1].map(|axis| (texel(axis) / size[axis] as f64) as f32),
                    ..Varyings::default()
                }
            })
        };
        if !mapped.is_empty() {
            let mesh = Some(self.builder.upload_mesh(&Vec::from_iter(mapped.iter().map(vertices))));
            self.builder.draw(Pass { mesh, ..pass.patches(mapped.iter().map(|(patch, ..)| *patch)) });
        }
    }

    /// The same for one rectangle of `size` pixels.
    pub(super) fn draw_from(&mut self, pass: Pass, from: Place, size: [usize; 2], to: Place) {
        self.draw_mapped(pass, from.slot, &[(Patch::new(to.at, size, [0; 4]), from.at, [1, 1])]);
    }

    pub(super) fn copy_block(&mut self, source: &Image, block: Tract, canvas: Canvas) {
        if canvas.lookup.is_none() {
            return self.gather_into(source, block, Edge::Nearest, canvas.place);
        }
        let from = self.alike(std::slice::from_ref(source), [1, 1], block)[0];
        let pass = self.pass(ImageShader::Sample, canvas, 6.0).texture("source", from.slot);
        self.draw_from(pass, from, block.size, canvas.place);
    }

    pub(super) fn copy_image(&mut self, source: &Image, target: &Image) -> Result<()> {
        let (block, lookup) = (self.whole_or_sheet(std::slice::from_ref(source), target), self.table_for(target));
        let moves_texels = lookup.is_none() && target.view.shape[2] == 4;
        self.each_block(target, block, &|planner, window| {
            match (planner.in_place(target, window), planner.in_place(source, window).filter(|_| moves_texels)) {
                (Some(place), _) => planner.copy_block(source, window, Canvas { place, lookup }),
                (None, from) => {
                    let from = from.unwrap_or_else(|| planner.addressable(source, window, Edge::Nearest));
                    planner.scatter(from, window, target);
                }
            }
            Ok(())
        })
    }
}
