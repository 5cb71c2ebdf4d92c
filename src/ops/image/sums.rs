//! The passes of a filter over one block.
//!
//! The taps are cut into spans, each with a sheet of its own, and a span into chunks that one pass adds up. Most
//! filters are one chunk.

use std::rc::Rc;

use super::blocks::{ImagePlanner, Place, SheetMaker, Tract, tiling};
use super::programs::ImageShader;
use super::{Filter, Stencil, TIE_BREAK};
use crate::Result;
use crate::format::{Coding, Layout};
use crate::plan::{Builder, Feed, Pass, Patch, Slot, Uniform, uniform};

/// A filter, with what is the same for all its blocks.
pub(super) struct TapSum<'a> {
    pub filter: &'a Filter,
    pub block: [usize; 2],
    tables: Vec<Slot>,
    /// The axis that a group of four taps lies along.
    axis: usize,
    spans: Vec<Tract>,
    /// The power of two that brings the sum within 128 of zero.
    scale: f64,
    /// From a sum to a level.
    finish: Vec<Uniform>,
}

impl<'a> TapSum<'a> {
    pub fn new(builder: &mut Builder<'_>, filter: &'a Filter, side: usize) -> Self {
        let upload = |(width, bytes): (usize, Vec<u8>)| {
            builder.upload(Layout::of_texture([width, bytes.len() / 4 / width]), Coding::WORD, bytes).tiles[0]
        };
        let tables = filter.tables(side).into_iter().map(upload).collect();
        let (axis, magnitude, middle) = match filter {
            Filter::Stencil(Stencil { size, weights, offset, .. }) => (
                usize::from(size[0] == 1),
                weights.iter().map(|weight| weight.abs()).sum(),
                128.0 * weights.iter().sum::<f64>() + offset,
            ),
            Filter::Resampling(resampling) => (resampling.axis, resampling.gain(), 128.0),
        };
        let scale = (0.98 / magnitude).log2().floor().min(0.0).exp2();
        let zero = (-middle * scale).round();
        // Further out than this, every sum saturates alike.
        let finish = vec![
            uniform("first_sum", zero.clamp(-1024.0, 1024.0) as f32),
            uniform("sum_range", 256.0 * scale as f32),
            uniform("level_scale", scale.recip() as f32),
            uniform("first_level", (middle + zero / scale + TIE_BREAK) as f32),
        ];
        let spans = tiling(filter.taps(), filter.span(side)).collect();
        Self { filter, block: filter.block(side), tables, axis, spans, scale, finish }
    }

    pub fn is_one_span(&self) -> bool {
        self.spans.len() == 1
    }

    /// The pixels that `block` reads for a span of taps.
    fn window(&self, block: Tract, span: Tract) -> Tract {
        let first = [0, 1].map(|axis| self.filter.first(axis, block.at[axis]));
        let last = [0, 1].map(|axis| self.filter.first(axis, block.at[axis] + block.size[axis] as isize - 1));
        Tract {
            at: [0, 1].map(|axis| first[axis] + span.at[axis]),
            size: [0, 1].map(|axis| (last[axis] - first[axis]) as usize + span.size[axis]),
        }
    }

    /// Composed of a span that hold at most `groups` groups each.
    fn chunks(&self, span: Tract, groups: usize) -> impl Iterator<Item = Tract> + use<> {
        let mut size = [0; 2];
        size[self.axis] = span.size[self.axis].min(4 * groups);
        size[1 - self.axis] = groups / size[self.axis].div_ceil(4);
        tiling(span.size, size)
    }

    /// The `feed` for `size` taps of a stencil from `first` on.
    fn feed(&self, stencil: &Stencil, first: [usize; 2], size: [usize; 2], len: usize) -> Feed {
        let mut data = vec![[0.0; 4]; len];
        let groups_in_row = size[self.axis].div_ceil(4);
        for at in (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y])) {
            let weight = stencil.weights[(first[1] + at[1]) * stencil.size[0] + first[0] + at[0]];
            let (tap, row) = (at[self.axis], at[1 - self.axis]);
            data[row * groups_in_row + tap / 4][tap % 4] = (128.0 * self.scale * weight) as f32;
        }
        Feed::Host { data: Rc::new(data), offset: 0, stride: 0, len }
    }
}

impl ImagePlanner<'_, '_> {
    /// Draws `block` of what `sum` makes of `source`.
    pub(super) fn sum(&mut self, sum: &TapSum<'_>, block: Tract, source: SheetMaker<'_>, to: Place) -> Result<()> {
        let (axis, most_groups) = (sum.axis, self.programs.groups);
        let mut left: usize = sum.spans.iter().map(|&span| sum.chunks(span, most_groups).count()).sum();
        let carry = left > 1;
        // With two bytes each chunk loses up to 1/256, which may add up to an eighth of a level.
        let carried_bytes = if left as f64 / sum.scale <= 32.0 { 2 } else { 3 };
        let program =
            self.programs.get(ImageShader::Filter { table: matches!(sum.filter, Filter::Resampling(_)), carry }, false);
        let mut so_far: Vec<Slot> = Vec::new();
        for (index, &span) in sum.spans.iter().enumerate() {
            let sheet = source(self, sum.window(block, span))?;
            for chunk in sum.chunks(span, most_groups) {
                let skipped = chunk.at.map(|n| n as usize);
                let groups = chunk.size[axis].div_ceil(4) * chunk.size[1 - axis];
                let cost = 8.0 * if self.programs.loops() { groups } else { most_groups } as f64 + 8.0;
                let mut pass = Pass::new(&program, sheet, cost)
                    .texture("source", sheet)
                    .uniform("along", [axis == 0, axis == 1])
                    .uniform("group_count", groups)
                    .uniform("taps_in_row", chunk.size[axis])
                    .uniforms(sum.finish.clone())
                    .patches([Patch::new([0, 0], block.size, [skipped[0], skipped[1], 0, 0])]);
                match sum.filter {
                    Filter::Stencil(stencil) => {
                        let first = [0, 1].map(|axis| span.at[axis] as usize + skipped[axis]);
                        pass.feed = sum.feed(stencil, first, chunk.size, most_groups);
                    }
                    Filter::Resampling(resampling) => {
                        let table = sum.tables[block.at[axis] as usize / sum.block[axis] * sum.spans.len() + index];
                        let high_byte = 128.0 * sum.scale * 256.0 / resampling.codes_in_one;
                        pass = pass
                            .texture("table", table)
                            .uniform("first_group_row", 1 + skipped[axis] / 2)
                            .uniform("high_byte_weight", high_byte as f32)
                            .uniform("high_byte_of_zero", f32::from(resampling.high_byte_of_zero));
                    }
                }
                if carry {
                    pass = carrying(pass, &so_far, sheet);
                }
                left -= 1;
                so_far.clear();
                for part in if left == 0 { 3..4 } else { 0..carried_bytes } {
                    let target = if left == 0 { to } else { self.sheet(block.size) };
                    let mut pass = pass.clone().uniform("part", [0, 1, 2, 3].map(|index| index == part));
                    (pass.targets[0], pass.patches[0].at) = (target.slot, target.at.map(|n| n as u32));
                    self.builder.draw(pass);
                    so_far.push(target.slot);
                }
            }
            self.builder.check_room(0)?;
        }
        Ok(())
    }
}

/// Adds the sum so far. The samplers for the bytes that it lacks get `idle`, and no weight.
fn carrying(mut pass: Pass, so_far: &[Slot], idle: Slot) -> Pass {
    // The shader divides the third by 256 again, as 1/65536 is below the normal numbers of fp16.
    let mut worth = [1.0, 1.0 / 256.0, 1.0 / 256.0];
    worth[so_far.len()..].fill(0.0);
    for (byte, name) in ["carry0", "carry1", "carry2"].into_iter().enumerate() {
        pass = pass.texture(name, so_far.get(byte).copied().unwrap_or(idle));
    }
    pass.uniform("carried", worth)
}
