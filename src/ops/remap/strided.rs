//! Cuts strided views into a remap's rectangles.

use std::ops::Range;

use super::{Conversion, Remap};
use crate::Result;
use crate::format::{Array, Layout, View, pieces};
use crate::plan::{Builder, Grid};

/// Rectangles in one remap. It bounds the host memory that planning takes.
const MOST_RECTANGLES: usize = 1 << 23;
/// A rectangle for each of this many rows costs less than a pass that avoids them.
const FEW_ROWS: usize = 256;
/// Rows of this length are worth a rectangle each.
const LONG_ROW: usize = 1024;
const STAGED_ELEMENTS: usize = 1 << 21;

impl Remap<'_> {
    /// Fills a run of a grid's elements from every `stride`-th source element.
    pub fn run(&mut self, target: &Grid, run: Range<usize>, first: usize, stride: usize) {
        for part in target.layout.rectangles(run.clone()) {
            let first = first + (part.first - run.start) * stride;
            self.rectangle(target.tiles[part.tile], part.at, part.size, first, [stride, stride * target.layout.pitch]);
        }
    }

    /// Fills the view `to` of `target` from the view `from` of the source, which has its shape.
    pub fn fill(&mut self, builder: &Builder<'_>, from: &View, target: &Grid, to: &View) -> Result<()> {
        if to.len() == 0 {
            return Ok(());
        }
        let mut views = [from.clone(), to.clone()];
        View::merge(&mut views);
        let ([mut from, mut to], pitch) = (views, target.layout.pitch);
        let last = to.shape.len() - 1;
        let (width, step) = if to.strides[last] == 1 { (to.remove(last).0, from.remove(last).1) } else { (1, 1) };
        // The axis that runs furthest down the target's columns makes tall rectangles.
        let downward = to.axes().enumerate().filter(|(_, (len, stride))| pitch % stride == 0 && len * stride > pitch);
        let downward = downward.max_by_key(|(_, (len, stride))| len * stride).map(|(axis, _)| axis);
        let downward = downward.map(|axis| (from.remove(axis).1, to.remove(axis)));
        let period = downward.map_or(1, |(_, (_, stride))| pitch / stride);
        if self.rectangles.len() + to.len() * period > MOST_RECTANGLES {
            return Err(builder.too_large(&format!("more than the limit of {MOST_RECTANGLES} rectangles")));
        }
        for index in 0..to.len() {
            let (first, start) = (from.position(index), to.position(index));
            let Some((from_stride, (len, to_stride))) = downward else {
                self.run(target, start..start + width, first, step);
                continue;
            };
            for phase in 0..period {
                let starts = [first + phase * from_stride, start + phase * to_stride];
                self.strip(target, starts, [width, (len - phase).div_ceil(period)], [step, period * from_stride]);
            }
        }
        Ok(())
    }

    /// Fills `size` columns and rows of a grid's texture rows from the element `to` on, across their ends and tiles.
    fn strip(&mut self, target: &Grid, [from, to]: [usize; 2], size: [usize; 2], strides: [usize; 2]) {
        let (layout, mut column) = (target.layout, 0);
        while column < size[0] {
            let width = (size[0] - column).min(layout.pitch - (to + column) % layout.pitch);
            let mut row = 0;
            while row < size[1] {
                let (tile, at) = layout.locate(to + column + row * layout.pitch);
                let height = (size[1] - row).min(layout.tile_rows - at[1]);
                let first = from + column * strides[0] + row * strides[1];
                self.rectangle(target.tiles[tile], at, [width, height], first, strides);
                row += height;
            }
            column += width;
        }
    }
}

impl Builder<'_> {
    /// Copies between two views of one shape, in any layouts and codings.
    pub fn copy(&mut self, from: &Array<Grid>, to: &Array<Grid>) -> Result<()> {
        let mut views = [from.view.clone(), to.view.clone()];
        View::merge(&mut views);
        // Short rows that follow each other across the ends of texture rows would each take a rectangle.
        let straddles = matches!((&views[1].shape[..], &views[1].strides[..]), (&[.., width], &[.., row, 1])
            if row == width && width <= LONG_ROW.min(self.caps.side as usize)
                && to.view.len() > FEW_ROWS * width && to.data.layout.pitch % width != 0);
        if straddles {
            self.copy_staged(&from.data, &to.data, views)
        } else {
            self.copy_views(&from.data, &to.data, &views)
        }
    }

    fn copy_views(&mut self, source: &Grid, target: &Grid, [from, to]: &[View; 2]) -> Result<()> {
        let mut remap = Remap::new(source, Conversion::to(target.coding));
        remap.fill(self, from, target, to)?;
        remap.emit(self)
    }

    /// Through a texture whose rows hold whole rows of the views.
    fn copy_staged(&mut self, source: &Grid, target: &Grid, views: [View; 2]) -> Result<()> {
        let (side, shape) = (self.caps.side as usize, &views[0].shape);
        let (width, item) = (shape[shape.len() - 1], shape[1..].iter().product::<usize>());
        let room = (side / width * width * side).min(STAGED_ELEMENTS).min(self.available / 8).max(width);
        for items in pieces(0..shape[0], (room / item).max(1)) {
            self.check_room(0)?;
            let [mut from, mut to] = views.clone().map(|view| view.slice(0, items.clone()));
            if item > room {
                from.remove(0);
                to.remove(0);
                self.copy_staged(source, target, [from, to])?;
                continue;
            }
            let (len, staged) = (from.len(), View::whole(&from.shape));
            let sheet =
                self.scratch(Layout { len, pitch: len.div_ceil(width * side) * width, tile_rows: side }, source.coding);
            self.copy_views(source, &sheet, &[from, staged.clone()])?;
            self.copy_views(&sheet, target, &[staged, to])?;
        }
        Ok(())
    }

    /// `array` as a grid of `layout` and `coding`: where it lies if it can be, and otherwise copied.
    pub fn laid_out(&mut self, array: &Array<Grid>, layout: Layout, coding: crate::format::Coding) -> Result<Grid> {
        if let Some(grid) = array.as_laid_out(layout).filter(|grid| grid.coding == coding) {
            return Ok(grid);
        }
        let copy = Array::whole(self.scratch(layout, coding), &array.view.shape);
        self.copy(array, &copy).map(|()| copy.data)
    }
}
