//! Samples an image at the places that a matrix gives: warps, turns, flips and the plainest resize.

use super::blocks::{Canvas, Image, ImagePlanner, Place, Tract};
use super::programs::{ImageShader, Sampler};
use super::{Edge, ImageShape};
use crate::Result;
use crate::caps::Caps;
use crate::plan::{Pass, Patch, Uniform, Varyings, uniform};

/// By rows. It takes a pixel's x, y and 1, where whole numbers are the centres of pixels.
pub(crate) type Matrix = [[f64; 3]; 3];

/// The most that the sampler may be off along one axis, in levels, for a warp to use it. Two axes then keep to two levels.
const MOST_FILTER_ERROR: f64 = 1.2;
/// Further out, the corners of a patch would take the bits that the places inside need.
const MOST_PLACE: f64 = (1 << 17) as f64;
/// Places further from the origin count as this far.
pub(crate) const FURTHEST: f64 = (1 << 21) as f64;
/// Of the nearest corner's depth to the furthest's.
const LEAST_DEPTH: f64 = 1.0 / 64.0;
/// Of the pixels that a repeating edge has gathered, to those of the source and the result.
const MOST_REPEATS: f64 = 16.0;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Tolerance {
    /// Every place is the centre of a pixel inside the image.
    Exact,
    /// One level with singles, and two in half arithmetic.
    Close,
    /// Two levels.
    Loose,
}

#[derive(Clone, Copy)]
pub(crate) struct Warp {
    /// From the result to the source.
    pub matrix: Matrix,
    /// Never `Zero`, which is `Nearest` within borders.
    pub edge: Edge,
    pub tolerance: Tolerance,
    /// Four more rows of the matrix, each a distance into the picture, and the colour that it fades to within one pixel.
    pub borders: Option<([[f64; 3]; 4], [u8; 4])>,
}

fn applied(row: [f64; 3], [x, y]: [f64; 2]) -> f64 {
    row[0] * x + row[1] * y + row[2]
}

fn through(row: [f64; 3], matrix: &Matrix) -> [f64; 3] {
    [0, 1, 2].map(|column| (0..3).map(|inner| row[inner] * matrix[inner][column]).sum())
}

/// The centres of its four corner pixels, or with a `margin` of a half its own corners.
fn corners(block: Tract, margin: f64) -> [[f64; 2]; 4] {
    let ends = |axis: usize| {
        [block.at[axis] as f64 - margin, (block.at[axis] + block.size[axis] as isize - 1) as f64 + margin]
    };
    [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| [ends(0)[x], ends(1)[y]])
}

/// A place that is no number lies far before the image.
pub(crate) fn in_reach(place: f64) -> f64 {
    if place.is_nan() { -FURTHEST } else { place.clamp(-FURTHEST, FURTHEST) }
}

/// The four pixels around a place, with their weights.
pub(crate) fn bilinear(place: [f64; 2]) -> [([isize; 2], f64); 4] {
    let place = place.map(in_reach);
    let first = place.map(f64::floor);
    [[0, 0], [1, 0], [0, 1], [1, 1]].map(|steps: [u8; 2]| {
        let share = |axis: usize| 1.0 - (first[axis] + f64::from(steps[axis]) - place[axis]).abs();
        ([0, 1].map(|axis| first[axis] as isize + isize::from(steps[axis])), share(0) * share(1))
    })
}

impl Warp {
    /// For a source of `size`.
    pub fn new(matrix: Matrix, size: [usize; 2], edge: Edge, tolerance: Tolerance) -> Self {
        let [width, height] = size.map(|side| side as f64);
        let distances = [[1.0, 0.0, 1.0], [0.0, 1.0, 1.0], [-1.0, 0.0, width], [0.0, -1.0, height]];
        let borders = (edge == Edge::Zero).then(|| (distances.map(|row| through(row, &matrix)), [0; 4]));
        Self { matrix, edge: if edge == Edge::Zero { Edge::Nearest } else { edge }, tolerance, borders }
    }

    /// `next` of its result, as one warp, if either only moves whole pixels.
    pub(super) fn then(&self, next: &Self) -> Option<Self> {
        let matrix = self.matrix.map(|row| through(row, &next.matrix));
        match (self.tolerance, next.tolerance) {
            (_, Tolerance::Exact) => Some(Self {
                matrix,
                borders: self.borders.map(|(rows, fill)| (rows.map(|row| through(row, &next.matrix)), fill)),
                ..*self
            }),
            (Tolerance::Exact, _) => Some(Self { matrix, ..*next }),
            _ => None,
        }
    }

    /// They tell it from every other.
    pub(super) fn numbers(&self) -> Vec<f64> {
        let borders =
            self.borders.into_iter().flat_map(|(rows, fill)| rows.into_iter().flatten().chain(fill.map(f64::from)));
        self.matrix
            .into_iter()
            .flatten()
            .chain([self.edge as u8, self.tolerance as u8].map(f64::from))
            .chain(borders)
            .collect()
    }

    /// Where a pixel of the result comes from.
    pub fn place(&self, at: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| applied(self.matrix[axis], at) / applied(self.matrix[2], at))
    }

    /// How much of a pixel of the result is the picture's.
    pub fn coverage(&self, at: [f64; 2]) -> f64 {
        let share = |row: [f64; 3]| (applied(row, at) / applied(self.matrix[2], at)).clamp(0.0, 1.0);
        // A pixel on the horizon shows nothing.
        self.borders.map_or(1.0, |(rows, _)| rows.into_iter().map(share).product::<f64>().max(0.0))
    }

    fn sampler(&self, caps: &Caps) -> Option<Sampler> {
        let is_close = caps.filtering.is_some_and(|filtering| filtering.between_texels <= MOST_FILTER_ERROR);
        match self.tolerance {
            Tolerance::Exact => Some(Sampler::Nearest),
            Tolerance::Loose if is_close => Some(Sampler::Filtered),
            _ if caps.half() => is_close.then_some(Sampler::Filtered),
            _ => Some(Sampler::Computed),
        }
    }

    /// Whether a device can draw it from a source of one size into a result of another. Any other needs a map of its places.
    pub fn is_drawable(&self, caps: &Caps, [from, to]: [[usize; 2]; 2]) -> bool {
        let outline = corners(Tract::whole(to), 0.5);
        let depths = outline.map(|corner| applied(self.matrix[2], corner));
        let is_shallow = depths.iter().all(|&depth| depths.iter().all(|&other| depth / other >= LEAST_DEPTH));
        let is_near = outline.iter().flat_map(|&corner| self.place(corner)).all(|place| place.abs() <= MOST_PLACE);
        let area = |size: [usize; 2]| size[0] as f64 * size[1] as f64;
        let is_short = || {
            self.edge == Edge::Nearest
                || area(self.window(Tract::whole(to)).size) <= MOST_REPEATS * (area(from) + area(to))
        };
        self.sampler(caps).is_some() && is_shallow && is_near && is_short()
    }

    /// The pixels that `block` reads.
    fn window(&self, block: Tract) -> Tract {
        let places = corners(block, 0.0).map(|corner| self.place(corner));
        let end =
            |axis: usize, end: fn(f64, f64) -> f64| places.iter().map(|place| place[axis]).reduce(end).unwrap_or(0.0);
        let at = [0, 1].map(|axis| end(axis, f64::min).floor() as isize);
        Tract { at, size: [0, 1].map(|axis| (end(axis, f64::max).ceil() as isize - at[axis]) as usize + 1) }
    }

    /// The uniforms of the computed shader, whose positions start at `block`. `window` lies at `from`.
    fn uniforms(&self, block: Tract, window: Tract, from: Place) -> Vec<Uniform> {
        let shift = |[x, y]: [f64; 2]| [[1.0, 0.0, x], [0.0, 1.0, y], [0.0, 0.0, 1.0]];
        let start = shift(block.at.map(|n| n as f64));
        let to_texels = shift([0, 1].map(|axis| from.at[axis] as f64 - window.at[axis] as f64));
        let depth = applied(self.matrix[2], block.at.map(|n| n as f64));
        let local = |row: [f64; 3]| through(row, &start).map(|n| (n / depth) as f32);
        let [x, y, w] = to_texels.map(|row| local(through(row, &self.matrix)));
        let held = [from.at[0], from.at[1], from.at[0] + window.size[0] - 1, from.at[1] + window.size[1] - 1];
        let mut all = vec![uniform("to_x", x), uniform("to_y", y), uniform("to_w", w), uniform("held", held)];
        if let Some((rows, _)) = self.borders {
            let columns = ["border_x", "border_y", "border_origin"].into_iter().enumerate();
            all.extend(columns.map(|(column, name)| uniform(name, rows.map(|row| local(row)[column]))));
        }
        all.into_iter().chain(self.fill()).collect()
    }

    fn fill(&self) -> Option<Uniform> {
        self.borders.map(|(_, fill)| uniform("fill", fill.map(|byte| f32::from(byte) / 255.0)))
    }
}

/// The part of `window` inside an image, or else the image's pixels that lie nearest to it.
fn held_within(window: Tract, size: [usize; 2]) -> Tract {
    let end = |axis: usize, steps: usize| (window.at[axis] + steps as isize).clamp(0, size[axis] as isize - 1);
    Tract {
        at: [0, 1].map(|axis| end(axis, 0)),
        size: [0, 1].map(|axis| (end(axis, window.size[axis] - 1) - end(axis, 0)) as usize + 1),
    }
}

impl ImagePlanner<'_, '_> {
    pub(super) fn warp(&mut self, warp: &Warp, source: &Image, target: &Image, is_direct: bool) -> Result<()> {
        let (from, to) = (ImageShape::of(&source.view), ImageShape::of(&target.view));
        let (is_placed, held) = (self.in_place(target, Tract::whole(to.size)).is_some(), Tract::whole(from.size));
        let own = self.in_place(source, held).filter(|_| warp.edge == Edge::Nearest);
        // A network's input is sampled by the draw that lays its bytes end to end.
        let packs = is_direct
            && !is_placed
            && !self.builder.caps.half()
            && (to.channels == 3 || target.data.coding.cell.lanes() == 1);
        if let Some(place) = own.filter(|_| packs) {
            return self.each_block(target, [self.side; 2], &|planner, block| {
                planner.scatter_by(
                    place.slot,
                    Some((warp.borders.is_some(), &warp.uniforms(block, held, place))),
                    [0, 0],
                    block,
                    target,
                );
                Ok(())
            });
        }
        let block = if is_placed && own.is_some() { to.size } else { [self.side; 2] };
        let sampler = warp.sampler(self.builder.caps).unwrap_or(Sampler::Filtered);
        self.fill(target, block, &|planner, block, canvas| planner.warp_block(warp, sampler, source, block, canvas))
    }

    /// Cuts the block until what each part reads lies in place, or fits a sheet.
    fn warp_block(
        &mut self,
        warp: &Warp,
        sampler: Sampler,
        source: &Image,
        block: Tract,
        canvas: Canvas,
    ) -> Result<()> {
        let (read, size) = (warp.window(block), ImageShape::of(&source.view).size);
        let window = if warp.edge == Edge::Nearest { held_within(read, size) } else { read };
        // Past the window, the sampler's own clamp must find the image's edge.
        let clamps = window != read && sampler == Sampler::Filtered;
        let from = match self.in_place(source, window).filter(|_| !clamps || self.fills_its_texture(source)) {
            Some(place) => place,
            None if window.size[0].max(window.size[1]) <= self.side => {
                let sheet =
                    if sampler == Sampler::Filtered { self.exact_sheet(window.size) } else { self.sheet(window.size) };
                self.gather_into(source, window, warp.edge, sheet);
                sheet
            }
            None => {
                let line = |axis: usize| Tract {
                    size: [0, 1].map(|own| if own == axis { block.size[own] } else { 1 }),
                    ..block
                };
                let extent = |axis: usize| (block.size[axis] > 1, warp.window(line(axis)).size.into_iter().max());
                let (axis, mut halves) = (usize::from(extent(1) > extent(0)), [block; 2]);
                halves[0].size[axis] /= 2;
                halves[1].at[axis] += halves[0].size[axis] as isize;
                halves[1].size[axis] -= halves[0].size[axis];
                return halves.into_iter().try_for_each(|half| {
                    self.warp_block(
                        warp,
                        sampler,
                        source,
                        half,
                        Canvas { place: canvas.place.of_part(block, half), ..canvas },
                    )
                });
            }
        };

        let patch = Patch::new(canvas.place.at, block.size, [0; 4]);
        let shader = ImageShader::Warp { sampler, is_bordered: warp.borders.is_some() };
        let shader = if sampler == Sampler::Nearest { ImageShader::Sample } else { shader };
        let pass = self.pass(shader, canvas, 4.0).texture("source", from.slot).patches([patch]);
        if sampler == Sampler::Computed {
            self.builder.draw(Pass { cost: 16.0, ..pass.uniforms(warp.uniforms(block, window, from)).fetching(4) });
            return self.builder.check_room(0);
        }
        let (texels, nearest) = (self.size_of(from.slot), applied(warp.matrix[2], block.at.map(|n| n as f64)));
        let vertices = patch.vertices(|offset| {
            let at = [0, 1].map(|axis| block.at[axis] as f64 + offset[axis] - 0.5);
            let (place, depth) = (warp.place(at), applied(warp.matrix[2], at));
            let texel = |axis: usize| place[axis] - window.at[axis] as f64 + from.at[axis] as f64 + 0.5;
            Varyings {
                position: [0, 1].map(|axis| (texel(axis) / texels[axis] as f64) as f32),
                params: warp.borders.map_or([0.0; 4], |(rows, _)| rows.map(|row| (applied(row, at) / depth) as f32)),
                gain: [(nearest / depth - 1.0) as f32, 0.0, 0.0, 0.0],
                ..Varyings::default()
            }
        });
        let mesh = Some(self.builder.upload_mesh(&[vertices]));
        self.builder.draw(Pass { mesh, filters: sampler == Sampler::Filtered, ..pass.uniforms(warp.fill()) });
        self.builder.check_room(0)
    }
}
