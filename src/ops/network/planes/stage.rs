//! Chooses the shader for a layer on planes, and draws it.

use std::ops::Range;
use std::rc::Rc;

use super::atlas::{Atlas, usual_columns};
use super::filter::{Filter, Sheets, Terms};
use super::form::{Closing, Combine, Form, Reading, Supply, WEIGHT_SAMPLERS, float_unit};
use super::sequel::SequelKind;
use super::walk::{Level, Walk};
use crate::caps::{Caps, Family, HALF_TRUNCATION};
use crate::format::{Cell, Coding, LEAST_COMPACT, Layout, pieces};
use crate::ops::network::{Layer, LayerKind};
use crate::plan::{Builder, Feed, Pass, Patch, Uniform, Varyings, uniform};
use crate::{Error, ErrorKind, Result};

/// Terms in the body of a loop, for a window's taps where they mix channels and where they do not.
const USUAL_UNROLLING: [usize; 2] = [9, 25];
/// Terms in a shader with no loop. The first fills the instruction cache of a VideoCore IV.
const LONGEST_UNROLLING: [usize; 3] = [18, 48, 128];
/// In half arithmetic, the most terms or sums in a run, and the largest sum.
const LONGEST_HALF_RUN: usize = 64;
const LARGEST_HALF_SUM: f64 = 60_000.0;
/// Terms times the texels of a side, up to which a cursor of singles drifts by a quarter of a texel at most.
const LONGEST_WAY: usize = 1 << 22;
/// Where sampling the weights in half arithmetic may cost this many steps of a result, they are rounded.
const MOST_NOISE: f64 = 0.5;
/// The root mean square of that cost, in steps of a weight, for sources at a third of their range.
const NOISE_IN_TERM: f64 = 1.4e-4 * 255.0 * 85.0;

pub(super) struct Stage<'a> {
    layer: &'a Layer,
    source: &'a Atlas,
    skip: Option<&'a Atlas>,
    target: &'a Atlas,
    combine: Combine,
    filter: Option<Filter>,
    /// Of the layer's own result, before any sequel.
    own: Coding,
    truncates_halves: bool,
}

/// What a sum of some channels is multiplied by and added to, in one zone of their plane.
struct Tile {
    item: usize,
    plane: usize,
    zone: [Range<usize>; 2],
    gain: [f64; 4],
    bias: [f64; 4],
}

/// Takes a factor that all channels share out of their gains, and gives that.
fn share_scale(tiles: &mut [Tile], form: &Form) -> f64 {
    let largest = tiles.iter().flat_map(|tile| tile.gain).fold(1e-20, f64::max);
    // That leaves halves near one.
    let scale = if form.half { largest.log2().floor().clamp(-14.0, 0.0).exp2() } else { 1.0 };
    for (gain, bias) in tiles.iter_mut().flat_map(|tile| tile.gain.iter_mut().zip(&mut tile.bias)) {
        *gain /= scale;
        if form.starts_from_bias() {
            *gain = gain.max(1e-12);
            *bias /= *gain;
        }
    }
    scale
}

fn unsuited(reason: &str) -> Error {
    Error::new(ErrorKind::LimitExceeded, format!("planes cannot take {reason}"))
}

/// `value` in what a shader writes: for bytes, from 0 for the first code to 1 for the last.
fn written(value: f64, coding: Coding) -> f64 {
    if coding.cell == Cell::Unorm8 { (value / coding.step() + coding.zero_code()) / 255.0 } else { value }
}

fn written_limits(limits: [f32; 2], coding: Coding) -> [f32; 2] {
    limits.map(|limit| match written(limit.into(), coding) {
        code if coding.cell == Cell::Unorm8 => ((code * 255.0).round() / 255.0).clamp(0.0, 1.0) as f32,
        value => value.clamp(-65_504.0, 65_504.0) as f32,
    })
}

impl<'a> Stage<'a> {
    pub fn new(layer: &'a Layer, arguments: &'a [Atlas], target: &'a Atlas, caps: &Caps) -> Result<Self> {
        let (source, taps) = (&arguments[0], layer.windows[0].size * layer.windows[1].size);
        let combine = match layer.kind {
            LayerKind::Convolution | LayerKind::Dense => Combine::Mix,
            LayerKind::Depthwise => Combine::Weigh,
            LayerKind::Average => Combine::Add,
            LayerKind::Max => Combine::Largest,
        };
        if combine != Combine::Mix && (source.shape[3], source.lanes()) != (target.shape[3], target.lanes()) {
            return Err(unsuited("a result with other planes than its source"));
        }
        // A border holds zero, which must be no more than any tap inside.
        let starts_at_zero = matches!(source.coding.cell, Cell::Unsigned | Cell::Bounded)
            || (source.coding.cell == Cell::Unorm8 && source.coding.zero_code() == 0.0);
        if combine == Combine::Largest && layer.border() != [0, 0] && !starts_at_zero {
            return Err(unsuited("a padded maximum of signed values"));
        }
        let filter = |parameters| {
            Filter::new(
                parameters,
                combine == Combine::Weigh,
                target.coding.cell,
                taps,
                caps.half().then(|| float_unit(source.coding.cell, true)),
            )?
            .ok_or_else(|| unsuited("these weights"))
        };
        let between = layer.sequel.as_ref().map(|sequel| sequel.between).filter(|coding| coding.cell == Cell::Unorm8);
        let (filter, own) = (layer.parameters.as_deref().map(filter).transpose()?, between.unwrap_or(target.coding));
        let truncates_halves = caps.truncates_halves();
        Ok(Self { layer, source, skip: arguments.get(1), target, combine, filter, own, truncates_halves })
    }

    fn is_bytes(&self) -> bool {
        self.own.cell == Cell::Unorm8
    }

    fn terms(&self) -> Terms {
        match self.combine {
            Combine::Mix => Terms { planes: self.source.planes[0] * self.source.planes[1], lanes: self.source.lanes() },
            _ => Terms { planes: 1, lanes: 1 },
        }
    }

    fn walk(&self, longest: usize) -> Walk {
        let planes =
            [0, 1].map(|axis| Level { count: self.source.planes[axis], axis, texels: self.source.pitch[axis] });
        let taps = [0, 1].map(|axis| {
            let window = self.layer.windows[1 - axis];
            Level { count: window.size, axis, texels: window.dilation }
        });
        Walk::new(&[planes, taps].as_flattened()[if self.combine == Combine::Mix { 0 } else { 2 }..], longest)
    }

    pub fn plan(&self, builder: &mut Builder<'_>) -> Result<()> {
        let (caps, costs) = (builder.caps, builder.target.costs);
        let usual =
            USUAL_UNROLLING[usize::from(self.combine != Combine::Mix)].max(usual_columns(self.source.coding, caps));
        let usual = match caps.family {
            _ if !caps.loops() => LONGEST_UNROLLING[2],
            // Its loops load their uniforms again and again.
            Family::Software if self.walk(1).terms() <= LONGEST_UNROLLING[0] => LONGEST_UNROLLING[0],
            _ => usual,
        };
        let fed = self.form(self.walk(LONGEST_UNROLLING[usize::from(!caps.workarounds.inexact_exp2)]), true, caps);

        let fetches = self.target.shape[1] * self.target.shape[2] * fed.walk.terms() * fed.mixed_lanes();
        let repays = fetches as f64 * (costs.fetch_ns - costs.instruction_ns) > costs.fed_draw_ns(fed.feed_vectors());
        let fed = (self.filter.is_some() && fed.walk.loops() == 0 && repays).then_some(fed);
        let others = [usual, 4, 1].map(|longest| self.form(self.walk(longest), false, caps));
        self.source.draw_borders(builder, self.layer.border());
        builder.first_of(fed.into_iter().chain(others), |builder, form| self.draw(builder, &form))
    }

    /// The least work that keeps a layer of bytes accurate.
    fn form(&self, walk: Walk, is_fed: bool, caps: &Caps) -> Form {
        let (half, coarse) = (caps.half(), caps.workarounds.coarse_bytes);
        let closing = match self.layer.sequel.as_ref().map(|sequel| &sequel.kind) {
            Some(SequelKind::Skip(_)) => Closing::AddSkip,
            Some(SequelKind::Table(_)) => Closing::LookUp,
            None if self.is_bytes() && self.limits() == [0.0, 1.0] => Closing::Saturate,
            None => Closing::Clamp,
        };
        let supply = match &self.filter {
            None => Supply::None,
            Some(_) if is_fed => Supply::Fed,
            Some(_) => Supply::Sampled,
        };
        let (cell, combine) = (self.source.coding.cell, self.combine);
        let spares_threads = walk.loops() > 0 && caps.has_short_shaders() && !caps.has_vector_unit();
        let interleaves = caps.family == Family::Software && 4 * walk.terms() <= caps.side as usize;
        let (skip_cell, result_cell) = (self.skip.map_or(cell, |skip| skip.coding.cell), self.target.coding.cell);
        let mut form = Form {
            cell,
            skip_cell,
            result_cell,
            combine,
            reading: Reading::Sampled,
            supply,
            closing,
            walk,
            half,
            spares_threads,
            interleaves,
        };
        if !self.is_bytes() || !(half || coarse) {
            return form;
        }
        let terms = (form.walk.terms() * form.mixed_lanes()) as f64;
        let largest_scale =
            self.filter.iter().flat_map(|filter| &filter.scales).fold(0.0, |most, scale| scale.max(most));
        let noise = NOISE_IN_TERM * terms.sqrt() * largest_scale * self.source.coding.step() / self.own.step();

        if supply == Supply::Sampled && (coarse || noise > MOST_NOISE) {
            form.supply = Supply::Whole;
        }
        if coarse || self.source.coding.zero_code() > 0.0 || self.combine == Combine::Add {
            form.reading = if form.supply == Supply::Whole { Reading::Scaled } else { Reading::Whole };
        }
        if half && self.largest_sum(&form) > LARGEST_HALF_SUM {
            form.reading = Reading::Scaled;
            form.supply = if supply == Supply::Sampled { Supply::Whole } else { supply };
        }
        form
    }

    /// What one step of a digit is in the shader.
    fn digit_unit(&self, form: &Form) -> f64 {
        match form.supply {
            Supply::Sampled if self.is_bytes() => 1.0 / 255.0,
            Supply::Fed if self.is_bytes() && form.reading != Reading::Scaled => 1.0 / 256.0,
            _ => 1.0,
        }
    }

    /// Of any sum of bytes that the shader makes.
    fn largest_sum(&self, form: &Form) -> f64 {
        let (zero, terms) = (self.source.coding.zero_code(), form.walk.terms() as f64);
        let weights = match (&self.filter, form.supply) {
            (None, _) => terms,
            (Some(filter), Supply::Sampled) => terms.max(filter.reach() * self.digit_unit(form)),
            (Some(filter), _) => filter.reach() * self.digit_unit(form),
        };
        weights * zero.max(255.0 - zero) * form.reading.unit()
    }

    fn limits(&self) -> [f32; 2] {
        written_limits(self.layer.epilogue.limits().expect("planes take only clamps"), self.own)
    }

    /// The gain and the bias of a channel whose window has so many taps `inside` the image.
    fn scaling(&self, form: &Form, channel: usize, inside: usize) -> [f64; 2] {
        let taps = self.layer.windows[0].size * self.layer.windows[1].size;
        // Truncation shrinks a sum at each addition, and at its products and its gain. The gain makes up for the average.
        let growth = if self.truncates_halves {
            1.0 + HALF_TRUNCATION * (form.walk.additions(form.mixed_lanes()) + 3.0)
        } else {
            1.0
        };
        let (scale, digits, bias) = match (&self.filter, self.combine) {
            _ if channel >= self.target.shape[3] => (0.0, 0.0, 0.0),
            (Some(filter), _) => (filter.scales[channel] * growth, filter.sum(channel), filter.bias[channel].into()),
            (None, Combine::Add) => (1.0 / inside as f64, taps as f64, 0.0),
            (None, _) => (1.0, 1.0, 0.0),
        };
        if !self.is_bytes() {
            let least = if form.cell == Cell::Unsigned && !form.half { f64::from(LEAST_COMPACT) } else { 0.0 };
            return [scale / float_unit(form.cell, form.half), bias - least * digits * scale];
        }
        let (step, zero) = (scale * self.source.coding.step(), self.source.coding.zero_code());
        let folded = if form.reading == Reading::Sampled { zero * digits * step } else { 0.0 };
        [
            step / (form.reading.unit() * self.digit_unit(form) * 255.0 * self.own.step()),
            written(bias - folded, self.own),
        ]
    }

    fn tiles(&self, form: &Form, planes: Range<usize>) -> Vec<Tile> {
        let zones = [1, 0].map(|axis| {
            let sides = [self.source.shape[axis + 1], self.target.shape[axis + 1]];
            if self.combine == Combine::Add { self.layer.windows[axis].zones(sides) } else { vec![(0..sides[1], 1)] }
        });
        let (mut tiles, lanes) = (Vec::new(), self.target.lanes());
        for plane in planes {
            for ((columns, across), (rows, down)) in
                zones[1].iter().flat_map(|rows| zones[0].iter().map(move |columns| (columns, rows)))
            {
                let scalings: [_; 4] =
                    std::array::from_fn(|at| self.scaling(form, plane * lanes + at % lanes, across * down));
                let [gain, bias] = [0, 1].map(|part| scalings.map(|scaling| scaling[part]));
                let of_item = |item| Tile { item, plane, zone: [columns.clone(), rows.clone()], gain, bias };
                tiles.extend((0..self.target.shape[0]).map(of_item));
            }
        }
        tiles
    }

    fn closing_uniforms(&self) -> Vec<Uniform> {
        let (Some(skip), Some(SequelKind::Skip(limits))) =
            (self.skip, self.layer.sequel.as_ref().map(|sequel| &sequel.kind))
        else {
            return vec![uniform("limits", [self.limits(), [0.0; 2]])];
        };
        let (terms, sum) = ([self.own, skip.coding], self.target.coding);
        let factors = terms.map(|term| (term.step() / sum.step() / 255.0) as f32);
        let mut all = vec![uniform("limits", [self.limits(), written_limits(*limits, sum)])];
        if self.is_bytes() {
            all.push(uniform("skip_factors", [factors, terms.map(|term| 0.5 - term.zero_code() as f32)]));
            all.push(uniform("skip_offset", written(0.0, sum) as f32));
        }
        all
    }

    fn draw(&self, builder: &mut Builder<'_>, form: &Form) -> Result<()> {
        let (caps, terms) = (builder.caps, form.walk.terms());
        let stays_exact = match form.half {
            true => {
                form.walk.longest_run() <= LONGEST_HALF_RUN
                    && (!self.is_bytes() || self.largest_sum(form) <= LARGEST_HALF_SUM)
            }
            false => {
                terms.saturating_mul((terms * form.texels_in_term()).max(self.source.size[0]).max(self.source.size[1]))
                    <= LONGEST_WAY
            }
        };
        let together = if form.weight_fetches() > 0 { Sheets::capacity(form, caps) } else { self.target.count() };
        if !stays_exact || together == 0 {
            return Err(unsuited("so long a sum"));
        }
        let program = form.program(caps);
        let mut pass = Pass::new(&program, self.target.slot, form.cost())
            .texture("source", self.source.slot)
            .fetching(form.fetches());
        pass.textures.extend(self.skip.map(|skip| ("skip".into(), skip.slot)));
        if let Some(SequelKind::Table(table)) = self.layer.sequel.as_ref().map(|sequel| &sequel.kind) {
            let cells = table.iter().flat_map(|&code| [code; 4]).collect();
            if caps.side < 256 {
                return Err(unsuited("a table in so small a texture"));
            }
            pass = pass.texture("table", builder.upload(Layout::of_texture([256, 1]), Coding::WORD, cells).tiles[0]);
        }
        let zero = match &self.filter {
            Some(filter) if form.supply == Supply::Whole => filter.zero.into(),
            Some(filter) if form.supply == Supply::Sampled => filter.sampled_zero(form.cell, caps),
            _ => 0.0,
        };
        pass =
            pass.uniforms(form.zero_uniforms(self.source.coding.zero_code(), zero)).uniforms(self.closing_uniforms());
        pieces(0..self.target.count(), together)
            .try_for_each(|planes| self.draw_planes(builder, form, pass.clone(), planes))
    }

    fn draw_planes(&self, builder: &mut Builder<'_>, form: &Form, mut pass: Pass, planes: Range<usize>) -> Result<()> {
        let mut tiles = self.tiles(form, planes.clone());
        let most = if form.half { LARGEST_HALF_SUM } else { 1e20 };
        if !tiles.iter().flat_map(|tile| [tile.gain, tile.bias]).flatten().all(|number| number.abs() < most) {
            return Err(unsuited("so large a gain or bias"));
        }
        let scale = share_scale(&mut tiles, form);
        let sheets = self.filter.as_ref().filter(|_| form.weight_fetches() > 0);
        let sheets = sheets.map(|filter| filter.sheets(builder, form, self.terms(), planes.clone())).transpose()?;
        // So that a number of eleven bits is not truncated to the one below, once it has been interpolated.
        let margin = if form.half { 1.0 + 1.0 / 65_536.0 } else { 1.0 };
        let (mut vertices, mut feed) = (Vec::new(), Vec::new());
        for tile in &tiles {
            let [gain, bias] = [tile.gain, tile.bias].map(|lanes| lanes.map(|n| (n * margin) as f32));
            if let Some(filter) = self.filter.as_ref().filter(|_| form.supply == Supply::Fed) {
                feed.extend(
                    filter.feed(form, self.terms(), tile.plane, self.digit_unit(form) as f32).chain([gain, bias]),
                );
            }
            let weights = sheets.as_ref().map(|sheets| (sheets.first_of(tile.plane - planes.start), sheets.size));
            let corner = self.target.corner(tile.item, tile.plane);
            let patch = Patch::new(
                [0, 1].map(|axis| corner[axis] + tile.zone[axis].start),
                tile.zone.clone().map(|zone| zone.len()),
                [0; 4],
            );
            vertices.push(patch.vertices(|offset| Varyings {
                gain,
                bias,
                ..self.coordinates(tile, offset, weights, form.half)
            }));
            pass.patches.push(patch);
        }
        let along = sheets.as_ref().map_or(0.0, |sheets| 1.0 / sheets.size[0] as f64);
        let [across, down] = self.source.size.map(|side| 1.0 / side as f64);
        pass = pass
            .uniforms(form.walk.uniforms([across, down, along * form.texels_in_term() as f64], false))
            .uniform("lane_offsets", [0.0, 1.0, 2.0, 3.0].map(|lane| (lane * along) as f32))
            .uniform("sum_scale", scale as f32);
        pass.textures.extend(
            WEIGHT_SAMPLERS.map(Into::into).into_iter().zip(sheets.into_iter().flat_map(|sheets| sheets.slots)),
        );
        if form.supply == Supply::Fed {
            pass.feed =
                Feed::Host { data: Rc::new(feed), offset: 0, stride: form.feed_vectors(), len: form.feed_vectors() };
        }
        pass.mesh = Some(builder.upload_mesh(&vertices));
        builder.draw(pass);
        Ok(())
    }

    /// Where the first term lies, and the skip connection, for a place `offset` texels into a tile.
    fn coordinates(
        &self,
        tile: &Tile,
        offset: [f64; 2],
        weights: Option<([usize; 2], [usize; 2])>,
        half: bool,
    ) -> Varyings {
        // Halves hold only the edges and centres of the last texels, and what is a little past a centre truncates to it.
        let centre = if half { 0.625 } else { 0.5 };
        let pixel = [0, 1].map(|axis| tile.zone[axis].start as f64 + offset[axis] - 0.5);
        let first = self.source.corner(tile.item, if self.combine == Combine::Mix { 0 } else { tile.plane });
        let [x, y] = self.source.coordinates([0, 1].map(|axis| {
            let window = self.layer.windows[1 - axis];
            // One output takes no stride, and a long one would only cost precision.
            let stride = if self.target.image()[axis] == 1 { 0 } else { window.stride };
            (first[axis] - window.before) as f64 + pixel[axis] * stride as f64 + centre
        }));
        let [along, row] = weights
            .map_or([0.0; 2], |(at, size)| [0, 1].map(|axis| ((at[axis] as f64 + centre) / size[axis] as f64) as f32));
        let position = self.skip.map_or([0.0; 2], |skip| {
            let corner = skip.corner(tile.item, tile.plane);
            skip.coordinates([0, 1].map(|axis| corner[axis] as f64 + pixel[axis] + centre))
        });
        Varyings { position, params: [x, y, along, row], ..Varyings::default() }
    }
}
