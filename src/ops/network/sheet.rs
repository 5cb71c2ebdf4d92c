//! Parts of images as shaders address them: where they lie if they can, and otherwise copied.

use std::ops::Range;

use crate::Result;
use crate::format::{Array, Coding, Layout, View, element_count, padded};
use crate::plan::{Builder, Grid, Patch, Sheet};

/// Feature maps: a view of a grid with the axes batch, rows, columns and channels.
#[derive(Clone, Debug)]
pub(super) struct Maps {
    pub data: Grid,
    pub view: View,
    pub shape: [usize; 4],
}

impl Maps {
    pub fn of(array: &Array<Grid>) -> Self {
        let shape = padded(&array.view.shape);
        Self { data: array.data.clone(), view: array.view.broadcast(&shape).expect("only axes of 1 are added"), shape }
    }

    pub fn whole(data: Grid, shape: [usize; 4]) -> Self {
        Self { data, view: View::whole(&shape), shape }
    }

    /// The same elements in another shape, if a view can show them so.
    pub fn reshaped(&self, shape: [usize; 4]) -> Option<Self> {
        Some(Self { data: self.data.clone(), view: View::whole(&shape).after(&self.view)?, shape })
    }

    pub fn len(&self) -> usize {
        self.view.len()
    }

    pub fn array(&self) -> Array<Grid> {
        Array { data: self.data.clone(), view: self.view.clone() }
    }

    /// The rows, columns and channels of a region.
    fn part(&self, region: &Region) -> View {
        let mut view = self.view.clone().slice(0, region.item..region.item + 1);
        view.remove(0);
        view.slice(0, region.rows.clone()).slice(1, region.columns.clone()).slice(2, region.channels.clone())
    }

    /// Where a region lies, if it fills whole texels there.
    fn sheet(&self, region: &Region, coding: Coding) -> Option<Sheet> {
        self.data.sheet(&self.part(region), coding).filter(|_| region.channels.len() % coding.cell.lanes() == 0)
    }
}

/// A box in one image of a batch. It is not empty.
#[derive(Clone, Debug)]
pub(super) struct Region {
    pub item: usize,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// It starts at a multiple of four, or anywhere on words.
    pub channels: Range<usize>,
}

impl Region {
    /// Every row and column of an image's first item.
    pub fn across(image: &Maps, channels: Range<usize>) -> Self {
        Self { item: 0, rows: 0..image.shape[1], columns: 0..image.shape[2], channels }
    }

    fn lens(&self) -> [usize; 3] {
        [self.rows.len(), self.columns.len(), self.channels.len()]
    }
}

/// A sheet that is one rectangle of texels, and so can be drawn.
#[derive(Clone, Debug)]
pub(super) struct Canvas {
    pub sheet: Sheet,
    pub size: [usize; 2],
    /// Texels in a pixel.
    pub groups: usize,
    /// Texture rows for one row of the image.
    pub fold: usize,
}

impl Canvas {
    pub fn in_place(image: &Maps, region: &Region, coding: Coding) -> Option<Self> {
        let (sheet, [rows, columns, channels]) = (image.sheet(region, coding)?, region.lens());
        let groups = channels / coding.cell.lanes();
        let fold = match sheet.column {
            [0, 1] => columns,
            step if columns == 1 || step == [groups, 0] => 1,
            _ => return None,
        };
        let size = [columns / fold * groups, rows * fold];
        (rows == 1 || sheet.row == [0, fold]).then_some(Self { sheet, size, groups, fold })
    }

    pub fn patch(&self) -> Patch {
        Patch::new(self.sheet.origin, self.size, [0; 4])
    }

    /// The elements of `region` in a blank canvas for it.
    fn array(&self, region: &Region, coding: Coding) -> Array<Grid> {
        let lanes = coding.cell.lanes();
        let layout = Layout::of_texture([self.size[0] * lanes, self.size[1]]);
        let view = View::new(0, &region.lens(), &[layout.pitch, self.groups * lanes, 1]);
        Array { data: Grid { layout, coding, tiles: vec![self.sheet.slot] }, view }
    }
}

impl Builder<'_> {
    pub(super) fn maps(&mut self, shape: [usize; 4], coding: Coding) -> Result<Maps> {
        element_count(&shape)?;
        let layout = Layout::for_pixels(&shape, self.caps);
        self.check_room(layout.tile_count()).map(|()| Maps::whole(self.scratch(layout, coding), shape))
    }

    /// Repeats each channel, so that there are `channels` of them.
    pub(super) fn repeat_channels(&mut self, image: &Maps, channels: usize) -> Result<Maps> {
        let [batch, rows, columns, own] = image.shape;
        if own == channels {
            return Ok(image.clone());
        }
        let (repeated, mut from) = (self.maps([batch, rows, columns, channels], image.data.coding)?, image.array());
        from.view.shape.push(channels / own);
        from.view.strides.push(0);
        self.copy(&from, &Array::whole(repeated.data.clone(), &from.view.shape)).map(|()| repeated)
    }

    /// A scratch texture with a row for each row of the region, and each pixel padded to whole texels.
    pub(super) fn blank_canvas(&mut self, region: &Region, coding: Coding) -> Canvas {
        let [rows, columns, channels] = region.lens();
        let groups = channels.div_ceil(coding.cell.lanes());
        let size = [columns * groups, rows];
        let slot = self.texture(coding.cell.texel_type(), size);
        Canvas { sheet: Sheet { slot, origin: [0, 0], column: [groups, 0], row: [0, 1] }, size, groups, fold: 1 }
    }

    /// On floats, the lanes after a pixel's last channel hold zeros.
    pub(super) fn sheet(&mut self, image: &Maps, region: &Region, coding: Coding) -> Result<Sheet> {
        if let Some(sheet) = image.sheet(region, coding) {
            return Ok(sheet);
        }
        let canvas = self.blank_canvas(region, coding);
        if region.channels.len() % coding.cell.lanes() != 0 {
            self.plan.clear(canvas.sheet.slot, [0; 4]);
        }
        let from = Array { data: image.data.clone(), view: image.part(region) };
        self.copy(&from, &canvas.array(region, coding)).map(|()| canvas.sheet)
    }

    /// Has `draw` fill a region of `image`, through a canvas in `coding`.
    pub(super) fn paint(
        &mut self,
        image: &Maps,
        region: &Region,
        coding: Coding,
        draw: impl FnOnce(&mut Self, &Canvas) -> Result<()>,
    ) -> Result<()> {
        if let Some(canvas) = Canvas::in_place(image, region, coding) {
            return draw(self, &canvas);
        }
        let canvas = self.blank_canvas(region, coding);
        draw(self, &canvas)?;
        self.copy(&canvas.array(region, coding), &Array { data: image.data.clone(), view: image.part(region) })
    }
}
