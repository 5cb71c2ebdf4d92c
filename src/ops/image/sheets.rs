//! Between an image's tiles and sheets.
//!
//! The host cuts each row of pixels into patches that read one texture row, so a shader needs no flat index. Where the
//! rows of the image are rows of its texture, those patches merge into one.

use std::collections::BTreeMap;

use super::blocks::{Image, ImagePlanner, Tract};
use super::programs::ImageShader;
use super::{Edge, ImageShape};
use crate::format::Cell;
use crate::plan::{ALL_CHANNELS, Pass, Patch, Slot, with_inverse};

/// The elements that one patch may run through, all of whose places fp16 holds with room to spare.
const HALF_RUN: usize = 1020;

/// Columns of a window that see pixels a constant step apart.
#[derive(Clone, Copy)]
struct Columns {
    at: usize,
    len: usize,
    /// `None` for zeros.
    first: Option<usize>,
    step: isize,
}

fn runs(window: Tract, width: usize, edge: Edge) -> Vec<Columns> {
    let mut runs: Vec<Columns> = Vec::new();
    for at in 0..window.size[0] {
        let pixel = edge.source(window.at[0] + at as isize, width);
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
        runs.push(Columns { at, len: 1, first: pixel, step: 1 });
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
    pub(super) fn gather(&mut self, source: &Image, window: Tract, edge: Edge) -> Slot {
        let (layout, ImageShape { size, channels }) = (source.data.layout, ImageShape::of(&source.view));
        let longest = if channels == 4 { usize::MAX } else { self.longest_run() / channels };
        let runs = runs(window, size[0], edge);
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

        let sheet = self.sheet(window.size);
        let program = self.programs.get(if channels == 4 { ImageShader::Copy } else { ImageShader::Unpack });
        let mut passes: Vec<_> = passes.into_iter().collect();
        crate::order::sort_by_rank(&mut passes, |((.., channels), _)| (*channels != ALL_CHANNELS).into());
        for ((tile, step, blank, mask), patches) in passes {
            let pass =
                Pass::new(&program, sheet, 4.0).texture("source", source.data.tiles[tile]).uniform("gain", !blank);
            let pass = match channels {
                4 => pass.uniform("column_step", [step as f32, 0.0]).uniform("row_step", [0.0, 1.0]),
                _ => pass.uniform("column_bytes", step as f32 * channels as f32),
            };
            self.builder.draw(Pass { channels: mask, patches, ..pass });
        }
        sheet
    }

    /// A pass that copies the pixels of `sheet`, with no patches yet.
    pub(super) fn copy(&mut self, sheet: Slot, target: Slot, axes: [[isize; 2]; 2]) -> Pass {
        Pass::new(&self.programs.get(ImageShader::Copy), target, 2.0)
            .texture("source", sheet)
            .uniform("column_step", axes[0].map(|n| n as f32))
            .uniform("row_step", axes[1].map(|n| n as f32))
            .uniform("gain", 1.0)
    }

    /// Puts the first channels of a sheet's pixels at `window` of the target.
    pub(super) fn scatter(&mut self, sheet: Slot, window: Tract, target: &Image) {
        let (layout, cell, channels) = (target.data.layout, target.data.coding.cell, target.view.shape[2]);
        let lookup = self.lookup.filter(|(_, result)| result.tiles == target.data.tiles).map(|(table, _)| table);
        let (lanes, row_len) = (cell.lanes(), window.size[0] * channels);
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
                let params = [done / channels, y, 4 + done % channels - lane, 0];
                let patches = passes.entry((tile, mask(lane..end, lanes))).or_default();
                add_row(patches, Patch::new([column / lanes, row], [texels, 1], params));
                done += texels * (end - lane);
            }
        }

        for ((tile, mask), patches) in passes {
            let tile = target.data.tiles[tile];
            let mut pass = if whole_pixels && lookup.is_none() {
                self.copy(sheet, tile, [[1, 0], [0, 1]])
            } else {
                let program = self.programs.get(ImageShader::Pack { lookup: lookup.map(|_| cell), whole_pixels });
                Pass::new(&program, tile, 16.0)
                    .texture("source", sheet)
                    .uniform("channel_count", with_inverse(channels))
            };
            pass.textures.extend(lookup.map(|table| ("lookup".into(), table)));
            self.builder.draw(Pass { channels: mask, patches, ..pass });
        }
    }
}
