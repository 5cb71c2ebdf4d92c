//! Moves elements between layouts and storages. Every copy, transpose, packing and unpacking is one.
//!
//! A rectangle of the target reads the source at `first + x * strides[0] + y * strides[1]`. The host
//! cuts it into patches that each read one tile and whose arithmetic the device does exactly, so the
//! shader needs no wide integers, no `discard` and one sampler.

mod program;
mod strided;

use std::collections::BTreeMap;

use crate::Result;
use crate::caps::Caps;
use crate::expr::GlslFunction;
use crate::format::{Cell, Coding, Layout};
use crate::plan::{Builder, Grid, Pass, Patch, Slot, with_inverse};

/// How elements, counted in columns and rows, lie in the texels of a scratch texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrangement {
    Rows,
    /// A 2×2 block in each Float texel.
    Squares,
    /// Each row of texels is folded into a block of this size.
    FoldedRows([usize; 2]),
    /// Each column of texels is folded into a block of this size.
    FoldedColumns([usize; 2]),
}

/// A texture in rows, read from the texel `origin` on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub slot: Slot,
    pub origin: [f32; 2],
}

/// What a remap does to its elements. At the end of a product that is `epilogue(alpha * value * gain + beta * addend)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conversion<'a> {
    pub source_arrangement: Arrangement,
    pub target: Coding,
    pub target_in_squares: bool,
    /// With a lane, each element goes to that of a texel of its own, and the target is counted in texels.
    pub lane: Option<usize>,
    pub alpha: f32,
    pub gain: Option<Side>,
    pub addend: Option<(f32, Side)>,
    pub epilogue: Option<&'a GlslFunction>,
}

impl Conversion<'_> {
    pub fn to(target: Coding) -> Self {
        let source_arrangement = Arrangement::Rows;
        Self {
            source_arrangement,
            target,
            target_in_squares: false,
            lane: None,
            alpha: 1.0,
            gain: None,
            addend: None,
            epilogue: None,
        }
    }

    fn scales(&self) -> bool {
        self.alpha != 1.0 || self.gain.is_some() || self.addend.is_some()
    }

    fn changes_values(&self) -> bool {
        self.scales() || self.epilogue.is_some()
    }

    fn converts(&self, source: Coding) -> bool {
        source != self.target || self.changes_values()
    }

    /// The columns and rows of elements in a target texel.
    fn block(&self) -> [usize; 2] {
        match self.lane {
            _ if self.target_in_squares => [2, 2],
            Some(_) => [1, 1],
            None => [self.target.cell.lanes(), 1],
        }
    }
}

/// Part of a target in elements, and where its source starts.
#[derive(Clone, Copy)]
struct Portion {
    at: [usize; 2],
    size: [usize; 2],
    first: usize,
}

/// What the patches of one pass have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SharedByPatches {
    target: usize,
    source_tile: usize,
    strides: [usize; 2],
    whole_texels: bool,
    /// The places written in each texel: from the first up to the second.
    places: [[usize; 2]; 2],
}

pub(crate) struct Remap<'a> {
    source: &'a Grid,
    conversion: Conversion<'a>,
    rectangles: Vec<(Slot, Portion, [usize; 2])>,
}

impl<'a> Remap<'a> {
    pub fn new(source: &'a Grid, conversion: Conversion<'a>) -> Self {
        Self { source, conversion, rectangles: Vec::new() }
    }

    /// Fills `size` elements of `target` from `at` on.
    pub fn rectangle(&mut self, target: Slot, at: [usize; 2], size: [usize; 2], first: usize, strides: [usize; 2]) {
        if size[0] > 0 && size[1] > 0 {
            self.rectangles.push((target, Portion { at, size, first }, strides));
        }
    }

    /// Draws whole texels, or failing that one lane at a time, for the smallest shader.
    pub fn emit(self, builder: &mut Builder<'_>) -> Result<()> {
        let Self { source, conversion, rectangles } = self;
        // Four fixed-point encoders in one shader would outgrow small chips.
        let is_long = conversion.converts(source.coding) && conversion.target.cell.is_fixed();
        builder.first_of([false, true].into_iter().skip(is_long.into()), |builder, lane_by_lane| {
            let mut cutter = Cutter { caps: builder.caps, source, conversion, lane_by_lane, passes: BTreeMap::new() };
            rectangles.iter().for_each(|&(target, region, strides)| cutter.split(target, region, strides));
            cutter.draw(builder);
            Ok(())
        })
    }
}

/// Cuts rectangles into patches.
struct Cutter<'a> {
    caps: &'a Caps,
    source: &'a Grid,
    conversion: Conversion<'a>,
    lane_by_lane: bool,
    passes: BTreeMap<SharedByPatches, Vec<Patch>>,
}

impl Cutter<'_> {
    /// The largest column that `divide` takes back into a row exactly.
    fn longest_reach(&self) -> usize {
        let pitch = self.source.layout.pitch;
        match (self.caps.half(), pitch.is_power_of_two()) {
            (false, _) => 1 << 21,
            (true, true) => 2047,
            (true, false) => (1023 + pitch).min(2040),
        }
    }

    fn split(&mut self, target: Slot, region: Portion, strides: [usize; 2]) {
        let Layout { pitch, .. } = self.source.layout;
        let tile_len = self.source.layout.tile_len();
        let spans = [0, 1].map(|axis| (region.size[axis] - 1) * strides[axis]);
        let reaches = [0, 1].map(|axis| (region.size[axis] - 1) * (strides[axis] % pitch));
        let culprits = if region.first % tile_len + spans[0] + spans[1] >= tile_len {
            spans
        } else if region.first % pitch + reaches[0] + reaches[1] > self.longest_reach() {
            reaches
        } else {
            return self.add_texels(target, region, strides);
        };
        let axis = usize::from(culprits[1] >= culprits[0]);
        let half = region.size[axis] / 2;
        // A cut between texels saves the draws with colour masks.
        let aligned = (region.at[axis] + half).next_multiple_of(self.conversion.block()[axis]) - region.at[axis];
        let cut = if aligned < region.size[axis] { aligned } else { half };
        let (mut before, mut after) = (region, region);
        before.size[axis] = cut;
        after.size[axis] -= cut;
        after.at[axis] += cut;
        after.first += cut * strides[axis];
        self.split(target, before, strides);
        self.split(target, after, strides);
    }

    /// Turns elements into texels: those written whole, and those at the edges written through a mask.
    fn add_texels(&mut self, target: Slot, region: Portion, strides: [usize; 2]) {
        let block = self.conversion.block();
        let zones = |axis: usize| {
            let elements = region.at[axis]..region.at[axis] + region.size[axis];
            zones(elements, block[axis], self.lane_by_lane)
        };
        let (across, down) = (zones(0), zones(1));
        for (x, y) in across.iter().flat_map(|x| down.iter().map(move |y| (x, y))) {
            let skipped = |zone: &Zone, axis: usize| zone.texel * block[axis] + zone.places[0] - region.at[axis];
            let first = region.first + skipped(x, 0) * strides[0] + skipped(y, 1) * strides[1];
            let (source_tile, [column, row]) = self.source.layout.locate(first);
            let key = SharedByPatches {
                target: target.0,
                source_tile,
                strides,
                whole_texels: x.places[0] == 0 && self.reads_whole_texels(column, strides),
                places: [[x.places[0], y.places[0]], [x.places[1], y.places[1]]],
            };
            let patch = Patch::new([x.texel, y.texel], [x.texels, y.texels], [column, row, 0, 0]);
            self.passes.entry(key).or_default().push(patch);
        }
    }

    /// Whether each target texel comes from one source texel, lane for lane.
    fn reads_whole_texels(&self, column: usize, strides: [usize; 2]) -> bool {
        let (conversion, source) = (&self.conversion, self.source.coding);
        let lanes = source.cell.lanes();
        source.cell == conversion.target.cell
            && (source.cell == Cell::Float || !conversion.converts(source))
            && !(self.lane_by_lane || conversion.target_in_squares || conversion.lane.is_some() || lanes == 1)
            && matches!(conversion.source_arrangement, Arrangement::Rows | Arrangement::FoldedRows(_))
            && strides[0] == 1
            && [column, strides[1], self.source.layout.pitch].iter().all(|n| n % lanes == 0)
    }

    fn draw(mut self, builder: &mut Builder<'_>) {
        let (conversion, pitch, mut programs) = (self.conversion, self.source.layout.pitch, [None, None]);
        for (key, patches) in std::mem::take(&mut self.passes) {
            let program = programs[usize::from(key.whole_texels)].get_or_insert_with(|| self.program(key.whole_texels));
            // A stride longer than a tile is never taken, but must stay finite in fp16.
            let [x, y] = key.strides.map(|stride| [stride % pitch, (stride / pitch).min(self.caps.side as usize)]);
            let [first, end] = key.places;
            // On low-end chips, ending a product about doubles a conversion's length.
            let weight = if conversion.changes_values() { 2.0 } else { 1.0 };
            let mut pass = Pass::new(program, Slot(key.target), weight * f64::from(program.shader.instructions) / 8.0)
                .texture("source", self.source.tiles[key.source_tile])
                .uniform("column_step", x)
                .uniform("row_step", y)
                .uniform("pitch", with_inverse(pitch))
                .uniform("first_place", first)
                .uniforms(conversion.uniforms(self.source.coding, self.caps, false))
                .patches(patches);
            pass.textures.extend(conversion.gain.map(|side| ("gain".into(), side.slot)));
            pass.textures.extend(conversion.addend.map(|(_, side)| ("addend".into(), side.slot)));
            pass.channels = match conversion.lane {
                Some(lane) => channel_mask([conversion.target.cell.lanes(), 1], [lane, 0], [lane + 1, 1]),
                None => channel_mask(conversion.block(), first, end),
            };
            let elements = if key.whole_texels || self.lane_by_lane { 1 } else { conversion.block().iter().product() };
            pass.fetches = Some(elements * pass.textures.len());
            builder.draw(pass);
        }
    }
}

/// Texels along one axis in which the same places are written.
struct Zone {
    texel: usize,
    texels: usize,
    places: [usize; 2],
}

fn zones(elements: std::ops::Range<usize>, block: usize, one_place_each: bool) -> Vec<Zone> {
    let (start, end) = (elements.start, elements.end);
    let mut zones = Vec::new();
    if one_place_each {
        for first in start..end.min(start + block) {
            let place = first % block;
            zones.push(Zone {
                texel: first / block,
                texels: (end - first).div_ceil(block),
                places: [place, place + 1],
            });
        }
        return zones;
    }
    let mut first = start;
    while first < end {
        let (place, left) = (first % block, end - first);
        let (texels, last) =
            if place == 0 && left >= block { (left / block, block) } else { (1, block.min(place + left)) };
        zones.push(Zone { texel: first / block, texels, places: [place, last] });
        first += texels * (last - place);
    }
    zones
}

fn channel_mask(block: [usize; 2], first: [usize; 2], end: [usize; 2]) -> u8 {
    let channels_in_lane = 4 / (block[0] * block[1]);
    let written = |channel: &usize| {
        let lane = channel / channels_in_lane;
        (first[0]..end[0]).contains(&(lane % block[0])) && (first[1]..end[1]).contains(&(lane / block[0]))
    };
    (0..4).filter(written).map(|channel| 1 << channel).sum()
}
