//! A 3-D lookup table of colours.

use super::Edge;
use super::blocks::{Canvas, Image, ImagePlanner, Place, Tract};
use super::cpu::nearest;
use super::programs::ImageShader;
use crate::Result;
use crate::format::{Coding, Layout};
use crate::plan::Slot;

pub(crate) struct Cube {
    /// Along red, green and blue: from 2 to 256.
    pub sides: [usize; 3],
    /// Red changes fastest.
    pub colors: Vec<[u8; 3]>,
}

/// Some cells of a cube, as the textures of `glsl/image/cube.glsl`.
struct Part {
    cube: Slot,
    cells: Slot,
    slice_size: [usize; 2],
    slices_in_row: usize,
}

impl Cube {
    /// The cell that a level lies in, and how many 255ths of the way through it.
    fn cell(&self, axis: usize, level: u8) -> (usize, usize) {
        let place = usize::from(level) * (self.sides[axis] - 1);
        let cell = (place / 255).min(self.sides[axis] - 2);
        (cell, place - 255 * cell)
    }

    fn at(&self, [red, green, blue]: [usize; 3]) -> [u8; 3] {
        let [red, green, blue] =
            [red.min(self.sides[0] - 1), green.min(self.sides[1] - 1), blue.min(self.sides[2] - 1)];
        self.colors[(blue * self.sides[1] + green) * self.sides[0] + red]
    }

    pub(super) fn apply(&self, pixel: [u8; 4]) -> [u8; 4] {
        let (cells, mut sums) = ([0, 1, 2].map(|axis| self.cell(axis, pixel[axis])), [0.0; 3]);
        for corner in 0..8 {
            let is_far = |axis: usize| corner >> axis & 1;
            let share = |axis: usize| cells[axis].1.abs_diff(255 * (1 - is_far(axis))) as f64 / 255.0;
            let (color, weight) =
                (self.at([0, 1, 2].map(|axis| cells[axis].0 + is_far(axis))), share(0) * share(1) * share(2));
            sums.iter_mut().zip(color).for_each(|(sum, level)| *sum += weight * f64::from(level));
        }
        [nearest(sums[0]), nearest(sums[1]), nearest(sums[2]), pixel[3]]
    }
}

impl ImagePlanner<'_, '_> {
    /// Parts that each fit a texture. Neighbours share their last and first entries.
    fn upload_parts(&mut self, cube: &Cube) -> Vec<Part> {
        let side = self.builder.caps.side as usize;
        let slice_size = [cube.sides[0].min(side), cube.sides[1].min(side / 2)];
        let [in_row, rows] = slice_size.map(|len| (side / len).min(cube.sides[2]).min(255));
        let sides = [slice_size[0], slice_size[1], cube.sides[2].min(in_row * rows)];
        let starts = |axis: usize| (0..cube.sides[axis] - 1).step_by(sides[axis] - 1);
        let corners =
            starts(2).flat_map(|blue| starts(1).flat_map(move |green| starts(0).map(move |red| [red, green, blue])));
        let size = [in_row * slice_size[0], sides[2].div_ceil(in_row) * slice_size[1]];
        let part = |first: [usize; 3]| {
            let entry = |texel: usize| {
                let (x, y) = (texel % size[0], texel / size[0]);
                let blue = y / slice_size[1] * in_row + x / slice_size[0];
                let [red, green, blue] =
                    cube.at([first[0] + x % slice_size[0], first[1] + y % slice_size[1], first[2] + blue]);
                [red, green, blue, 0]
            };
            let cell = |texel: usize| {
                let axis = texel / 256;
                let (cell, share) = cube.cell(axis, texel as u8);
                let own = cell.checked_sub(first[axis]).filter(|&own| own + 1 < sides[axis]);
                let wrap = if axis == 2 { in_row } else { 256 };
                own.map_or([0; 4], |own| [own % wrap, share, 255, own / wrap].map(|n| n as u8))
            };
            let mut upload = |size: [usize; 2], texel: &dyn Fn(usize) -> [u8; 4]| {
                self.builder
                    .upload(Layout::of_texture(size), Coding::WORD, (0..size[0] * size[1]).flat_map(texel).collect())
                    .tiles[0]
            };
            Part { cube: upload(size, &entry), cells: upload([16, 48], &cell), slice_size, slices_in_row: in_row }
        };
        corners.map(part).collect()
    }

    pub(super) fn look_up_in(&mut self, cube: &Cube, source: &Image, target: &Image, whole: [usize; 2]) -> Result<()> {
        let parts = self.upload_parts(cube);
        let block = if parts.len() == 1 { whole } else { [self.side; 2] };
        self.fill(target, block, &|planner, block: Tract, canvas| {
            let own = planner.in_place(source, block).filter(|_| parts.len() == 1);
            let from = own.unwrap_or_else(|| planner.gather(source, block, Edge::Nearest));
            let mut before: Place = from;
            for (index, part) in parts.iter().enumerate() {
                let size = planner.size_of(from.slot);
                let to: Canvas = if index + 1 == parts.len() { canvas } else { planner.exact_sheet(size).into() };
                let pass = planner
                    .pass(ImageShader::Cube, to, 32.0)
                    .texture("source", from.slot)
                    .texture("before", before.slot);
                let pass = pass.texture("cube", part.cube).texture("cells", part.cells).fetching(13);
                let pass = pass.uniform("slice_size", part.slice_size).uniform("slices_in_row", part.slices_in_row);
                planner.draw_from(pass, from, block.size, to.place);
                before = to.place;
            }
            Ok(())
        })
    }
}
