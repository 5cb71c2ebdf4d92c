//! Between an image's tiles and sheets.
//!
//! The host cuts each row of pixels into patches that read one texture row, so a shader needs no flat index. Where the
//! rows of the image are rows of its texture, those patches merge into one.

use std::collections::BTreeMap;

use super::blocks::{Image, ImagePlanner, Place, Tract};
use super::places::Mapped;
use super::programs::ImageShader;
use super::{Edge, ImageShape};
use crate::format::Cell;
use crate::plan::{ALL_CHANNELS, Pass, Patch, Slot, Uniform, with_inverse};

/// The elements that one patch may run through, all of whose places fp16 holds with room to spare.
const HALF_RUN: usize = 1020;

/// Columns or rows of a window that see pixels a constant step apart.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub at: usize,
    pub len: usize,
    /// `None` for zeros.
    pub first: Option<usize>,
    pub step: isize,
}

/// Along an axis on which the image has `len` pixels.
pub(super) fn runs(window: Tract, axis: usize, len: usize, edge: Edge) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for at in 0..window.size[axis] {
        let pixel = edge.source(window.at[axis] + at as isize, len);
        if let Some(run) = runs.last_mut().filter(|run| run.first.is_some() == pixel.is_some()) {
            let distance = pixel.unwrap_or(0) as isize - run.first.unwrap_or(0) as isize;
            if run.len == 1 && distance.abs() <= 1 {
                run.step = distance;
            }
            if distance == run.step * run.len as isize {
                run.len += 1;
                continue;
            }
        }
        runs.push(Run { at, len: 1, first: pixel, step: 1 });
    }
    runs
}

/// Adds a patch of one row, whose second parameter is its source's row, or else grows a patch above it.
fn add_row(patches: &mut Vec<Patch>, row: Patch) {
    let continues = |above: &&mut Patch| {
        let [x, y, z, w] = above.params;
        let height = above.size[1];
        row == Patch {
            at: [above.at[0], above.at[1] + height],
            size: [above.size[0], 1],
            params: [x, y + height, z, w],
        }
    };
    match patches.iter_mut().rev().take(4).find(continues) {
        Some(above) => above.size[1] += 1,
        None => patches.push(row),
    }
}

/// The colour mask of some lanes, in a texel that has `lanes`.
fn mask(written: std::ops::Range<usize>, lanes: usize) -> u8 {
    if lanes == 1 { ALL_CHANNELS } else { written.map(|lane| 1 << lane).sum() }
}

impl ImagePlanner<'_, '_> {
    fn longest_run(&self) -> usize {
        if self.builder.caps.half() { HALF_RUN } else { usize::MAX }
    }

    /// A sheet with the pixels of `window`. Channels that the image lacks hold anything.
    pub(super) fn gather(&mut self, source: &Image, window: Tract, edge: Edge) -> Place {
        let sheet = self.sheet(window.size);
        self.gather_into(source, window, edge, sheet);
        sheet
    }

    /// From a picture that lies in place, each run of rows and of columns is one patch.
    fn gather_in_place(&mut self, from: Place, size: [usize; 2], window: Tract, edge: Edge, to: Place) {
        let [columns, rows] = [0, 1].map(|axis| runs(window, axis, size[axis], edge));
        let (mut mapped, mut blanks): (Vec<Mapped>, _) = (Vec::new(), Vec::new());
        for (across, down) in rows.iter().flat_map(|down| columns.iter().map(move |across| (across, down))) {
            let patch = Patch::new([to.at[0] + across.at, to.at[1] + down.at], [across.len, down.len], [0; 4]);
            match across.first.zip(down.first) {
                Some((x, y)) => mapped.push((patch, [from.at[0] + x, from.at[1] + y], [across.step, down.step])),
                None => blanks.push(patch),
            }
        }
        let pass = self.pass(ImageShader::Sample, to.into(), 1.0).texture("source", from.slot);
        self.draw_mapped(pass, from.slot, &mapped);
        self.paint(to.into(), [0; 4], blanks);
    }

    pub(super) fn gather_into(&mut self, source: &Image, window: Tract, edge: Edge, to: Place) {
        let (layout, ImageShape { size, channels }) = (source.data.layout, ImageShape::of(&source.view));
        // A small picture that is repeated many times would make a large mesh.
        let is_few = layout.is_surface() || (0..2).all(|axis| window.size[axis] <= 4 * size[axis]);
        if let Some(from) = self.in_place(source, Tract::whole(size)).filter(|_| is_few) {
            return self.gather_in_place(from, size, window, edge, to);
        }
        let longest = if channels == 4 { usize::MAX } else { self.longest_run() / channels };
        let runs = runs(window, 0, size[0], edge);
        // By tile, step, whether it is blank, and colour mask.
        let mut passes: BTreeMap<(usize, isize, bool, u8), Vec<Patch>> = BTreeMap::new();
        for y in 0..window.size[1] {
            let row = edge.source(window.at[1] + y as isize, size[1]);
            for run in &runs {
                let (Some(row), Some(first)) = (row, run.first) else {
                    let blank = Patch::new([run.at, y], [run.len, 1], [0, y, 4, 0]);
                    add_row(passes.entry((0, 0, true, ALL_CHANNELS)).or_default(), blank);
                    continue;
                };
                let mut done = 0;
                while done < run.len {
                    let pixel = first.wrapping_add_signed(run.step * done as isize);
                    let index = source.view.offset + row * source.view.strides[0] + pixel * channels;
                    let column = index % layout.pitch;
                    let in_row = channels.min(layout.pitch - column);
                    let fit = match run.step {
                        0 => usize::MAX,
                        _ if in_row < channels => 1,
                        1 => (layout.pitch - column) / channels,
                        _ => column / channels + 1,
                    };
                    let count = fit.min(longest).min(run.len - done);
                    let mut add = |skipped: usize, channels: u8| {
                        let (tile, [column, row]) = layout.locate(index + skipped);
                        let params = [column / 4, row, 4 + column % 4 - skipped, 0];
                        let patches = passes.entry((tile, run.step, false, channels)).or_default();
                        add_row(patches, Patch::new([run.at + done, y], [count, 1], params));
                    };
                    add(0, ALL_CHANNELS);
                    // The rest of this pixel is in the next texture row. Its pass must come after the one above.
                    if in_row < channels {
                        add(in_row, mask(in_row..channels, 4));
                    }
                    done += count;
                }
            }
        }

        let program = self.programs.get(if channels == 4 { ImageShader::Copy } else { ImageShader::Unpack }, false);
        let mut passes: Vec<_> = passes.into_iter().collect();
        crate::order::sort_by_rank(&mut passes, |((.., channels), _)| (*channels != ALL_CHANNELS).into());
        for ((tile, step, blank, mask), mut patches) in passes {
            patches.iter_mut().for_each(|patch| patch.at = [0, 1].map(|axis| patch.at[axis] + to.at[axis] as u32));
            let pass =
                Pass::new(&program, to.slot, 4.0).texture("source", source.data.tiles[tile]).uniform("gain", !blank);
            let pass = match channels {
                4 => pass.uniform("column_step", [step as f32, 0.0]).uniform("row_step", [0.0, 1.0]),
                _ => pass.uniform("column_bytes", step as f32 * channels as f32),
            };
            self.builder.draw(Pass { channels: mask, patches, ..pass });
        }
    }

    /// Puts the first channels of the pixels at `from` at `window` of the target.
    pub(super) fn scatter(&mut self, from: Place, window: Tract, target: &Image) {
        self.scatter_by(from.slot, None, from.at, window, target);
    }

    /// The same, or with `warp` by its computed shader: whether that has borders, and its uniforms.
    pub(super) fn scatter_by(
        &mut self,
        source: Slot,
        warp: Option<(bool, &[Uniform])>,
        at: [usize; 2],
        window: Tract,
        target: &Image,
    ) {
        let (layout, cell, channels) = (target.data.layout, target.data.coding.cell, target.view.shape[2]);
        let (lookup, lanes, row_len) = (self.table_for(target), cell.lanes(), window.size[0] * channels);
        let whole_pixels = cell == Cell::Unorm8 && channels == 4;
        let longest = if whole_pixels { usize::MAX } else { self.longest_run() };
        let mut passes: BTreeMap<(usize, u8), Vec<Patch>> = BTreeMap::new();
        for y in 0..window.size[1] {
            let start = (window.at[1] as usize + y) * target.view.strides[0] + window.at[0] as usize * channels;
            let mut done = 0;
            while done < row_len {
                let (tile, [column, row]) = layout.locate(start + done);
                let (lane, left) = (column % lanes, (row_len - done).min(layout.pitch - column).min(longest));
                let end = lanes.min(lane + left);
                let texels = if lane == 0 { (left / lanes).max(1) } else { 1 };
                let params = [at[0] + done / channels, at[1] + y, 4 + done % channels - lane, 0];
                let patches = passes.entry((tile, mask(lane..end, lanes))).or_default();
                add_row(patches, Patch::new([column / lanes, row], [texels, 1], params));
                done += texels * (end - lane);
            }
        }

        let is_surface = self.builder.plan.slots[source.0]
            .allocation
            .size()
            .iter()
            .any(|&side| side > self.builder.caps.side || self.builder.caps.texture_size([side; 2])[0] != side);
        for ((tile, mask), patches) in passes {
            let to = Place { slot: target.data.tiles[tile], at: [0, 0] };
            let is_copy = whole_pixels && lookup.is_none();
            if is_copy && is_surface {
                let mapped =
                    patches.into_iter().map(|patch| (patch, [0, 1].map(|axis| patch.params[axis] as usize), [1, 1]));
                let pass = self.pass(ImageShader::Sample, to.into(), 1.0).texture("source", source);
                self.draw_mapped(pass, source, &Vec::from_iter(mapped));
                continue;
            }
            let pass = if is_copy {
                let pass = Pass::new(&self.programs.get(ImageShader::Copy, false), to.slot, 2.0).uniform("gain", 1.0);
                pass.uniform("column_step", [1.0, 0.0]).uniform("row_step", [0.0, 1.0])
            } else {
                let shader = ImageShader::Pack {
                    cell,
                    channels: if lanes == 1 { 1 } else { channels.max(2) },
                    warps: warp.map(|warp| warp.0),
                };
                let pass = self
                    .pass(shader, super::blocks::Canvas { place: to, lookup }, 16.0)
                    .uniform("channel_count", with_inverse(channels));
                pass.uniforms(warp.into_iter().flat_map(|(_, uniforms)| uniforms.iter().cloned()))
            };
            self.builder.draw(Pass { channels: mask, patches, ..pass.texture("source", source) });
        }
    }
}
