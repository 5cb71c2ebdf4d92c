//! Samples an image at places that only the device knows. Each block takes a pass for each window of the image.

use super::blocks::{Canvas, Image, ImagePlanner, Tract, tiling};
use super::programs::ImageShader;
use super::{Edge, ImageShape};
use crate::Result;
use crate::format::{Array, Coding, Layout, View};
use crate::plan::{Grid, Patch};

/// An image of one word for each pixel, as the four channels of that word's bytes.
fn as_bytes(Array { data, view }: &Image) -> Image {
    let layout = Layout { len: 4 * data.layout.len, pitch: 4 * data.layout.pitch, ..data.layout };
    let view = View::new(4 * view.offset, &[view.shape[0], view.shape[1], 4], &[4 * view.strides[0], 4, 1]);
    Array { data: Grid { layout, coding: Coding::BYTES, tiles: data.tiles.clone() }, view }
}

impl ImagePlanner<'_, '_> {
    pub(super) fn remap(&mut self, sources: &[Image], edge: Edge, block: Tract, canvas: Canvas) -> Result<()> {
        let [xs, ys] = [1, 2].map(|map| self.gather(&as_bytes(&sources[map]), block, Edge::Nearest).slot);
        // Places run from one pixel before the image to one after it, and each reads the next pixel too.
        let places = ImageShape::of(&sources[0].view).size.map(|side| side + 2);
        let (mut windows, mut before) = (tiling(places, [self.side - 1; 2]).peekable(), xs);
        while let Some(served) = windows.next() {
            let window = Tract { at: served.at.map(|n| n - 1), size: served.size.map(|n| n + 1) };
            let source = self.gather(&sources[0], window, edge).slot;
            let to = if windows.peek().is_some() { self.sheet(block.size).into() } else { canvas };
            let [x, y] = served.at.map(|n| n as usize);
            let pass =
                self.pass(ImageShader::Remap, to, 24.0).texture("source", source).texture("before", before).fetching(7);
            let pass = pass.texture("xs", xs).texture("ys", ys).uniform("start", [x / 256, y / 256, x % 256, y % 256]);
            self.builder.draw(pass.uniform("places", served.size).patches([Patch::new(
                to.place.at,
                block.size,
                [0; 4],
            )]));
            self.builder.check_room(0)?;
            before = to.place.slot;
        }
        Ok(())
    }
}
