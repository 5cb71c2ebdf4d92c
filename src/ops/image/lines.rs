//! Filters that one unrolled shader does along each axis: most blurs, erosions and dilations.

use super::blocks::{Canvas, Image, ImagePlanner, Place, Tract};
use super::places::Mapped;
use super::programs::ImageShader;
use super::{Edge, ImageShape, Stencil};
use crate::Result;
use crate::caps::{Accuracy, Caps, HALF_TRUNCATION, MIN_SIDE};
use crate::plan::{Pass, Patch};

/// On each side of the middle. A longer blur takes the loop of `glsl/image/filter.glsl`.
const MOST_FETCHES: usize = 48;
/// Pairs of taps that are added up apart, which keeps the error of half arithmetic from growing with their number.
const GROUP: usize = 4;
/// What each axis of a blur may be off by, in levels, before it is rounded. With half a level between the axes, that is one.
const BUDGET: f64 = 0.25;
/// What the outermost taps may add up to and still be left out, in levels: with singles, and otherwise.
const NEGLIGIBLE: [f64; 2] = [0.04, 0.2];
/// A sampler that is this close, in levels, pairs all taps under fast accuracy.
const CLOSE_ENOUGH: f64 = 1.2;

/// The most pixels on one side that an erosion or dilation takes at once. It fits the smallest sheet, and any chip.
pub(crate) const LONGEST_REACH: usize = MIN_SIDE as usize / 2 - 2;

/// How the taps are combined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Combination {
    Sum,
    Least,
    Largest,
}

pub(super) struct Line {
    combination: Combination,
    /// From the outermost in: how far two fetches lie before and after the pixel, and the weight of each.
    pairs: Vec<([f64; 2], f64)>,
    /// The pixel's own weight, unless the innermost pair has it.
    middle: Option<f64>,
    /// The pixels that it reads before and after.
    reach: [usize; 2],
    /// Whether some fetches lie between two pixels.
    filters: bool,
}

impl Line {
    pub fn extreme(is_largest: bool, reach: [usize; 2]) -> Self {
        let pair = |distance: usize| (reach.map(|most| distance.min(most) as f64), 0.0);
        Self {
            combination: if is_largest { Combination::Largest } else { Combination::Least },
            pairs: (1..=reach[0].max(reach[1])).map(pair).collect(),
            middle: Some(1.0),
            reach,
            filters: false,
        }
    }

    /// One fetch serves two taps wherever the sampler's measured error, times their weight, fits the budget.
    fn gaussian(sigma: f64, caps: &Caps) -> Self {
        let is_fast = caps.accuracy == Accuracy::Fast;
        let mut weights =
            Vec::from_iter((0..=Stencil::gaussian_radius(sigma)).map(|at| (-0.5 * (at as f64 / sigma).powi(2)).exp()));
        let total = |weights: &[f64]| 2.0 * weights.iter().sum::<f64>() - weights[0];
        let (whole, negligible, mut left_out) = (total(&weights), NEGLIGIBLE[usize::from(caps.half() || is_fast)], 0.0);
        while let Some(&last) = weights[1..].last().filter(|&&last| left_out + 2.0 * 255.0 * last / whole <= negligible)
        {
            left_out += 2.0 * 255.0 * last / whole;
            weights.pop();
        }
        let (kept, reach) = (total(&weights), weights.len() - 1);
        weights.iter_mut().for_each(|weight| *weight /= kept);

        // In half arithmetic, a coordinate that is computed has no bits left for a place between two texels.
        let mut pairable = match caps.filtering.filter(|_| !caps.half()) {
            Some(filtering) if is_fast && filtering.between_texels <= CLOSE_ENOUGH => 1.0,
            Some(filtering) => (BUDGET - left_out - filtering.at_centres) / filtering.between_texels.max(f64::EPSILON),
            None => 0.0,
        };
        let mut pairs = Vec::new();
        // Each side may take half of the middle.
        weights[0] /= 2.0;
        while weights.len() > 1 {
            let (distance, outer) = ((weights.len() - 1) as f64, weights.pop().unwrap_or_default());
            let inner = weights.last().copied().filter(|inner| 2.0 * (inner + outer) <= pairable);
            pairable -= 2.0 * (outer + inner.unwrap_or(1.0));
            let inner = inner.and_then(|_| weights.pop()).unwrap_or(0.0);
            pairs.push(([distance - inner / (inner + outer); 2], inner + outer));
        }
        let mut line = Self {
            combination: Combination::Sum,
            filters: pairs.len() < reach || weights.is_empty(),
            pairs,
            middle: weights.first().map(|half| 2.0 * half),
            reach: [reach; 2],
        };
        if caps.truncates_halves() {
            let gain = 1.0 + HALF_TRUNCATION * line.roundings();
            line.pairs.iter_mut().for_each(|(_, weight)| *weight *= gain);
            line.middle = line.middle.map(|middle| middle * gain);
        }
        line
    }

    /// How often the whole sum is rounded, in effect: as a texel, a weight and a product, and in each addition by its share.
    fn roundings(&self) -> f64 {
        let (mut count, mut total) = (3.0 + 1.0, 0.0);
        for group in self.pairs.chunks(GROUP) {
            let mut sum = 0.0;
            for weight in group.iter().flat_map(|&(_, weight)| [weight; 2]) {
                count += if sum > 0.0 { sum + weight } else { 0.0 };
                sum += weight;
            }
            count += if total > 0.0 { total + sum } else { 0.0 };
            total += sum;
        }
        count
    }
}

/// The uniforms and the `pixel` of a line. An odd fetch is that of the middle.
pub(super) fn unrolled(combination: Combination, fetches: usize) -> String {
    let pairs = fetches / 2;
    let mut text = String::from_iter((0..pairs).map(|pair| format!("uniform vec4 taps{pair};\n")));
    let chain = |start: &str, pairs: std::ops::Range<usize>| {
        pairs.fold(start.to_owned(), |so_far, pair| format!("with_taps({so_far}, taps{pair})"))
    };
    if combination != Combination::Sum {
        return text + &format!("vec4 pixel() {{\nreturn {};\n}}\n", chain("texture2D(source, v_position)", 0..pairs));
    }
    text += "uniform vec4 middle;\nvec4 pixel() {\nvec4 sum = vec4(0.0);\n";
    text.extend(crate::format::pieces(0..pairs, GROUP).map(|group| format!("sum += {};\n", chain("vec4(0.0)", group))));
    text + if fetches % 2 == 0 {
        "return sum;\n}\n"
    } else {
        "return sum + texture2D(source, v_position) * middle;\n}\n"
    }
}

impl ImagePlanner<'_, '_> {
    /// `None` for a blur that is too long.
    pub(super) fn gaussian_line(&self, sigma: f64) -> Option<Line> {
        let line =
            (Stencil::gaussian_radius(sigma) <= 3 * MOST_FETCHES).then(|| Line::gaussian(sigma, self.builder.caps))?;
        (line.pairs.len() <= MOST_FETCHES && 4 * line.reach[0] <= self.side).then_some(line)
    }

    /// One line across, and then one down.
    pub(super) fn lines(
        &mut self,
        source: &Image,
        [across, down]: [&Line; 2],
        edge: Edge,
        target: &Image,
    ) -> Result<()> {
        let (size, caps) = (ImageShape::of(&source.view).size, self.builder.caps);
        let tall = Tract::whole(size).widened(1, down.reach);
        let is_direct = !caps.half()
            && matches!(edge, Edge::Reflect | Edge::Mirror | Edge::Nearest)
            && across.reach[0].max(across.reach[1]) < size[0]
            && tall.size[0].max(tall.size[1]) <= caps.side as usize
            && self.has_room_for(tall.size, 1)
            && self.fills_its_texture(source)
            && self.in_place(target, Tract::whole(size)).is_some();
        let block = if is_direct { size } else { [across, down].map(|line| self.side - line.reach[0] - line.reach[1]) };
        self.fill(target, block, &|planner, block, canvas| {
            let tall = block.widened(1, down.reach);
            let between = planner.sheet(tall.size);
            if is_direct {
                planner.across_in_place(source, across, edge, tall, between);
            } else {
                let wide = tall.widened(0, across.reach);
                let from = planner.addressable(source, wide, edge).of_part(wide, tall);
                let pass = planner.line_pass(across, 0, None, from, between.into());
                planner.draw_from(pass, from, tall.size, between);
            }
            let from = between.of_part(tall, block);
            let pass = planner.line_pass(down, 1, None, from, canvas);
            planner.draw_from(pass, from, block.size, canvas.place);
            Ok(())
        })
    }

    /// The shader mirrors the taps at the sides, and patches repeat the rows above and below.
    fn across_in_place(&mut self, source: &Image, line: &Line, edge: Edge, tall: Tract, to: Place) {
        let size = ImageShape::of(&source.view).size;
        let from = Place { slot: source.data.tiles[0], at: [0, 0] };
        let inset = if edge == Edge::Mirror { 0.5 / size[0] as f32 } else { 0.0 };
        let pass = self.line_pass(line, 0, (edge != Edge::Nearest).then_some([inset, 1.0 - inset]), from, to.into());
        let rows = super::sheets::runs(tall, 1, size[1], edge).into_iter();
        let patch = |run: super::sheets::Run| -> Option<Mapped> {
            Some((Patch::new([0, run.at], [size[0], run.len], [0; 4]), [0, run.first?], [1, run.step]))
        };
        self.draw_mapped(pass, from.slot, &Vec::from_iter(rows.filter_map(patch)));
    }

    fn line_pass(&mut self, line: &Line, axis: usize, ends: Option<[f32; 2]>, from: Place, canvas: Canvas) -> Pass {
        let (texel, fetches) =
            (1.0 / self.size_of(from.slot)[axis] as f64, 2 * line.pairs.len() + usize::from(line.middle.is_some()));
        let shader = ImageShader::Line { combination: line.combination, fetches, axis, folds: ends.is_some() };
        let mut pass = self.pass(shader, canvas, 2.0 * fetches as f64).texture("source", from.slot).fetching(fetches);
        for (index, &([before, after], weight)) in line.pairs.iter().enumerate() {
            let offset = |pixels: f64| [0, 1].map(|along| if along == axis { (pixels * texel) as f32 } else { 0.0 });
            let [[x, y], [z, w]] =
                [offset(before), if line.combination == Combination::Sum { [weight as f32; 2] } else { offset(after) }];
            pass = pass.uniform(format!("taps{index}"), [x, y, z, w]);
        }
        if let Some(middle) = line.middle.filter(|_| line.combination == Combination::Sum) {
            pass = pass.uniform("middle", [middle as f32; 4]);
        }
        Pass { filters: line.filters, ..ends.into_iter().fold(pass, |pass, ends| pass.uniform("ends", ends)) }
    }
}
