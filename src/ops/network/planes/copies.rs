//! Between flat tensors and planes, at the ends of a chain of layers.

use std::rc::Rc;

use super::Atlas;
use crate::Result;
use crate::format::{Array, Cell, Coding, Layout, ValueRange, pieces};
use crate::ops::network::sheet::{Canvas, Maps, Region};
use crate::ops::remap::{Conversion, Remap};
use crate::plan::{Builder, Grid, Pass, Program, Trial, with_inverse};
use crate::shader::{Real, Shader, glsl};

/// `image` with each texel as one word, if its texels hold whole planes' worth of channels in `coding`.
fn as_texels(image: &Maps, coding: Coding) -> Option<Grid> {
    let Maps { data, view, shape } = image;
    let is_aligned = view.axes().take(3).all(|(len, stride)| len == 1 || stride % 4 == 0) && view.offset % 4 == 0;
    let layout = Layout { len: data.layout.len.div_ceil(4), pitch: data.layout.pitch / 4, ..data.layout };
    (data.coding == coding && coding.cell == Cell::Unorm8 && is_aligned && shape[3] % 4 == 0 && view.strides[3] == 1)
        .then(|| Grid { layout, coding: Coding::WORD, tiles: data.tiles.clone() })
}

fn unpacking(source: Coding, target: Coding) -> Rc<Program> {
    let mut shader =
        Shader::new(format!("unpack-planes-{:?}", source.cell)).flag("CONVERTS", source != target).longer(32);
    if source != target {
        shader = shader.lanes(source.cell).codecs(Real::Wide, source.cell, target.cell).longer(160);
    }
    let [source, target] = [source, target].map(|coding| match coding.cell {
        Cell::Unorm8 => coding.with_range(ValueRange::around_zero(2.0)),
        _ => coding,
    });
    let units = ["pixel_groups", "fold_rows", "plane_columns"].map(|name| crate::plan::uniform(name, [1.0; 2]));
    let trial = Trial::expecting(target, 1.25, 0.02).texture("source", source, 1.25).uniforms(units);
    Program::new(shader.pieces([glsl!("lib/divide.glsl"), glsl!("network/unpack.glsl")]), Some(trial))
}

impl Atlas {
    pub fn packed(builder: &mut Builder<'_>, image: &Array<Grid>, coding: Coding, border: [usize; 2]) -> Result<Self> {
        let (atlas, image) = (Self::new(builder, &image.view.shape, coding, border)?, Maps::of(image));
        let ([batch, _, _, channels], lanes, strides) = (atlas.shape, atlas.lanes(), &image.view.strides);
        atlas.draw_filler(builder, channels / lanes..atlas.count());
        // One channel of each plane, or all of them in units of four elements.
        let mut copy = |source: &Grid, conversion, lane: usize, unit: usize| {
            let mut remap = Remap::new(source, conversion);
            for (item, channel) in (0..batch).flat_map(|item| (lane..channels).step_by(lanes).map(move |at| (item, at)))
            {
                let first = image.view.offset + item * strides[0] + channel * strides[3];
                let corner = atlas.corner(item, channel / lanes);
                remap.rectangle(
                    atlas.slot,
                    corner,
                    atlas.image(),
                    first / unit,
                    [strides[2] / unit, strides[1] / unit],
                );
            }
            remap.emit(builder)
        };
        match as_texels(&image, coding) {
            Some(texels) => copy(&texels, Conversion::to(Coding::WORD), 0, 4)?,
            None => (0..lanes.min(channels)).try_for_each(|lane| {
                copy(&image.data, Conversion { lane: Some(lane), ..Conversion::to(coding) }, lane, 1)
            })?,
        }
        Ok(atlas)
    }

    /// Fills `image`, which has its shape.
    pub fn unpack(&self, builder: &mut Builder<'_>, image: &Array<Grid>) -> Result<()> {
        let (image, side) = (Maps::of(image), builder.caps.side as usize);
        let coding = if self.coding.cell == Cell::Unorm8 { self.coding } else { Coding::WORD };
        let (program, [batch, rows, columns, channels]) = (unpacking(self.coding, coding), self.shape);
        // A remap reads a texture of no more than `side` elements in a row, and a block starts with a row of planes.
        let in_row = self.planes[0] * self.lanes();
        let depth = if channels <= side { channels } else { side / in_row * in_row };
        if depth == 0 {
            return Err(builder.too_large("a row of planes in several blocks"));
        }
        let whole = Region::across(&image, 0..channels);
        let lies_ready = depth == channels && Canvas::in_place(&image, &whole, coding).is_some();
        let width = if lies_ready { columns } else { side / depth.next_multiple_of(coding.cell.lanes()) };
        builder.check_room(batch * columns.div_ceil(width) * channels.div_ceil(depth))?;
        for (item, channels) in
            (0..batch).flat_map(|item| pieces(0..channels, depth).map(move |channels| (item, channels)))
        {
            for columns in pieces(0..columns, width) {
                let [x, y] = self.corner(item, channels.start / self.lanes());
                let first = [x + columns.start, y];
                let block = Region { item, rows: 0..rows, columns, channels: channels.clone() };
                builder.paint(&image, &block, coding, |builder, canvas| {
                    let mut pass = Pass::new(&program, canvas.sheet.slot, f64::from(program.shader.instructions) / 8.0)
                        .texture("source", self.slot)
                        .uniform("pixel_groups", with_inverse(canvas.groups))
                        .uniform("fold_rows", with_inverse(canvas.fold))
                        .uniform("plane_columns", with_inverse(self.planes[0]))
                        .uniform("plane_pitch", self.pitch)
                        .uniform("first_pixel", first);
                    if self.coding.cell == Cell::Half {
                        pass = pass.uniform("source_exponent", self.coding.exponent());
                    }
                    builder.draw(pass.patches([canvas.patch()]));
                    Ok(())
                })?;
            }
        }
        Ok(())
    }
}
