//! The image operations on the CPU device, a row of the result at a time.

use super::blocks::{Tract, gaussians};
use super::{Edge, Effect, Filter, ImageOperation, ImageShape, Resampling, Stencil, TIE_BREAK, Warp};
use crate::Result;
use crate::error::try_zeroed;
use crate::format::{Array, HostCells};
use crate::ops::Progress;

/// Rows between two reports of progress.
const REPORT_EVERY: usize = 16;

#[derive(Clone, Copy)]
struct Pixels<'a> {
    bytes: &'a [u8],
    frame: ImageShape,
    /// From one row to the next.
    stride: usize,
}

impl<'a> Pixels<'a> {
    /// A word counts as four channels.
    fn of(Array { data, view }: &Array<&'a HostCells>) -> Self {
        let (size, frame) = (data.coding.cell.size(), ImageShape::of(view));
        let frame = ImageShape { channels: frame.channels * size, ..frame };
        Self { bytes: &data.as_slice()[view.offset * size..], frame, stride: view.strides[0] * size }
    }

    fn packed(bytes: &'a [u8], frame: ImageShape) -> Self {
        Self { bytes, frame, stride: frame.row_len() }
    }

    fn row(&self, y: usize) -> &'a [u8] {
        &self.bytes[y * self.stride..][..self.frame.row_len()]
    }

    fn pixel(&self, [x, y]: [usize; 2]) -> &'a [u8] {
        &self.row(y)[x * self.frame.channels..][..self.frame.channels]
    }

    /// With zeros for the channels that it lacks.
    fn rgba(&self, at: [usize; 2]) -> [u8; 4] {
        let pixel = self.pixel(at);
        std::array::from_fn(|channel| pixel.get(channel).copied().unwrap_or(0))
    }

    /// The same for any place, inside or not.
    fn seen(&self, at: [isize; 2], edge: Edge) -> [u8; 4] {
        let [x, y] = [0, 1].map(|axis| edge.source(at[axis], self.frame.size[axis]));
        x.zip(y).map_or([0; 4], |(x, y)| self.rgba([x, y]))
    }

    fn between(&self, place: [f64; 2], edge: Edge) -> [f64; 4] {
        let mut levels = [0.0; 4];
        for (at, weight) in super::warp::bilinear(place).into_iter().filter(|&(_, weight)| weight > 0.0) {
            levels.iter_mut().zip(self.seen(at, edge)).for_each(|(level, byte)| *level += weight * f64::from(byte));
        }
        levels
    }
}

impl ImageOperation {
    pub(super) fn on_host(
        &self,
        arguments: &[Array<&HostCells>],
        result: &mut Array<HostCells>,
        report: Progress<'_>,
    ) -> Result<()> {
        let (sources, frame) = (Vec::from_iter(arguments.iter().map(Pixels::of)), ImageShape::of(&result.view));
        let Some(lookup) = &self.lookup else {
            return run(&self.effect, &sources, frame, result.data.as_mut_slice(), report);
        };
        let (mut levels, size) = (try_zeroed(result.data.len)?, lookup.coding.cell.size());
        run(&self.effect, &sources, frame, &mut levels, report)?;
        let channels = (0..frame.channels).cycle();
        for ((cell, level), channel) in result.data.as_mut_slice::<u8>().chunks_mut(size).zip(levels).zip(channels) {
            cell.copy_from_slice(&lookup.as_slice()[(usize::from(level) * frame.channels + channel) * size..][..size]);
        }
        Ok(())
    }
}

/// Fills `cells`, which hold an image of `frame`.
fn run(
    effect: &Effect,
    sources: &[Pixels<'_>],
    frame: ImageShape,
    cells: &mut [u8],
    report: Progress<'_>,
) -> Result<()> {
    let source = sources[0];
    let mut each = |pixel: &dyn Fn([usize; 2]) -> [u8; 4]| each_pixel(cells, frame, report, pixel);
    match effect {
        Effect::None => each(&|at| source.rgba(at)),
        Effect::Pixel(function) => each(&|at| {
            let shared = [0, 1].map(|axis| at[axis] / function.sharing()[axis]);
            let other = |index: usize| sources.get(index).map_or([0; 4], |source| source.rgba(shared));
            function.apply([source.rgba(at), other(1), other(2)])
        }),
        Effect::Cube(cube) => each(&|at| cube.apply(source.rgba(at))),
        Effect::Warp(warp) => each(&|at| warped(warp, source, at.map(|n| n as f64))),
        Effect::Remap(edge) => each(&|at| {
            let place = [1, 2].map(|map| f64::from(u32::from_ne_bytes(sources[map].rgba(at))) / 256.0 - 1.0);
            source.between(place, *edge).map(nearest)
        }),
        &Effect::Around { is_median, edge } => each(&|[x, y]| {
            let around: [_; 9] =
                std::array::from_fn(|at| source.seen([(x + at % 3) as isize - 1, (y + at / 3) as isize - 1], edge));
            [0, 1, 2, 3].map(|channel| if is_median { median } else { sobel }(around.map(|pixel| pixel[channel])))
        }),
        Effect::Paint(areas, color) => {
            each(&|at| source.rgba(at))?;
            for Tract { at, size } in areas.iter().filter_map(|area| area.within(Tract::whole(frame.size))) {
                for row in cells.chunks_exact_mut(frame.row_len()).skip(at[1] as usize).take(size[1]) {
                    let pixels = row.chunks_exact_mut(frame.channels).skip(at[0] as usize).take(size[0]);
                    pixels.for_each(|pixel| pixel.copy_from_slice(&color[..frame.channels]));
                }
            }
            Ok(())
        }
        Effect::Filter(only, edge) => filter(only, *edge, source, cells, report),
        Effect::Separable(filters, edge) => separable(filters, *edge, source, cells, report),
        &Effect::Blur(sigma, edge) => separable(&gaussians(sigma, frame.size, edge), edge, source, cells, report),
        &Effect::Extreme { is_largest, reach } => {
            let along = |source: Pixels<'_>, axis: usize, at: [usize; 2]| {
                let (first, end) =
                    (at[axis].saturating_sub(reach[axis][0]), frame.size[axis].min(at[axis] + reach[axis][1] + 1));
                let pixels = (first..end).map(|own| source.rgba(if axis == 0 { [own, at[1]] } else { [at[0], own] }));
                let combine = if is_largest { u8::max } else { u8::min };
                pixels.fold(source.rgba(at), |best, pixel| {
                    [0, 1, 2, 3].map(|channel| combine(best[channel], pixel[channel]))
                })
            };
            let mut between = try_zeroed(frame.row_len() * frame.size[1])?;
            each_pixel(&mut between, frame, &|done| report(done / 2.0), &|at| along(source, 0, at))?;
            each_pixel(cells, frame, &|done| report(0.5 + done / 2.0), &|at| {
                along(Pixels::packed(&between, frame), 1, at)
            })
        }
    }
}

fn warped(warp: &Warp, source: Pixels<'_>, at: [f64; 2]) -> [u8; 4] {
    let (levels, share) = (source.between(warp.place(at), warp.edge), warp.coverage(at));
    let fill = warp.borders.map_or([0; 4], |(_, fill)| fill);
    [0, 1, 2, 3].map(|channel| nearest(levels[channel] * share + f64::from(fill[channel]) * (1.0 - share) + TIE_BREAK))
}

fn median(levels: [u8; 9]) -> u8 {
    // The least that five or more do not exceed.
    levels.into_iter().filter(|&own| levels.iter().filter(|&&other| other <= own).count() >= 5).min().unwrap_or(0)
}

fn sobel(levels: [u8; 9]) -> u8 {
    let side = |[first, middle, last]: [usize; 3]| {
        f64::from(levels[first]) + 2.0 * f64::from(levels[middle]) + f64::from(levels[last])
    };
    nearest((side([2, 5, 8]) - side([0, 3, 6])).hypot(side([6, 7, 8]) - side([0, 1, 2])))
}

fn separable(
    [first, second]: &[Filter; 2],
    edge: Edge,
    source: Pixels<'_>,
    cells: &mut [u8],
    report: Progress<'_>,
) -> Result<()> {
    let frame = first.result(source.frame);
    let mut between = try_zeroed(frame.row_len() * frame.size[1])?;
    filter(first, edge, source, &mut between, &|done| report(done / 2.0))?;
    filter(second, edge, Pixels::packed(&between, frame), cells, &|done| report(0.5 + done / 2.0))
}

/// The cast saturates at both ends.
pub(super) fn nearest(level: f64) -> u8 {
    (level + 0.5) as u8
}

fn each_row<T>(
    cells: &mut [T],
    frame: ImageShape,
    report: Progress<'_>,
    mut fill: impl FnMut(usize, &mut [T]),
) -> Result<()> {
    for (y, row) in cells.chunks_exact_mut(frame.row_len()).enumerate() {
        if y % REPORT_EVERY == 0 {
            report(y as f64 / frame.size[1] as f64)?;
        }
        fill(y, row);
    }
    Ok(())
}

fn each_pixel(
    cells: &mut [u8],
    frame: ImageShape,
    report: Progress<'_>,
    pixel: &dyn Fn([usize; 2]) -> [u8; 4],
) -> Result<()> {
    each_row(cells, frame, report, |y, row| {
        row.chunks_exact_mut(frame.channels)
            .enumerate()
            .for_each(|(x, own)| own.copy_from_slice(&pixel([x, y])[..frame.channels]));
    })
}

fn filter(filter: &Filter, edge: Edge, source: Pixels<'_>, cells: &mut [u8], report: Progress<'_>) -> Result<()> {
    let frame = filter.result(source.frame);
    let mut sums = vec![0.0; frame.row_len()];
    each_row(cells, frame, report, |y, row| {
        match filter {
            Filter::Stencil(stencil) => stencil_row(stencil, edge, source, y, &mut sums),
            Filter::Resampling(resampling) => resampled_row(resampling, source, y, &mut sums),
        }
        row.iter_mut().zip(&sums).for_each(|(byte, sum)| *byte = nearest(sum + TIE_BREAK));
    })
}

fn add(sums: &mut [f64], weight: f64, bytes: &[u8]) {
    sums.iter_mut().zip(bytes).for_each(|(sum, &byte)| *sum += weight * f64::from(byte));
}

fn stencil_row(stencil: &Stencil, edge: Edge, source: Pixels<'_>, y: usize, sums: &mut [f64]) {
    let ImageShape { size: [width, height], channels } = source.frame;
    sums.fill(stencil.offset);
    for (down, weights) in stencil.weights.chunks(stencil.size[0]).enumerate() {
        let Some(y) = edge.source((y + down) as isize + stencil.origin[1], height) else { continue };
        for (across, &weight) in weights.iter().enumerate() {
            // The outputs whose tap lies inside the row take it as one run, and the others one by one.
            let shift = across as isize + stencil.origin[0];
            let [start, end] = [-shift, width as isize - shift].map(|x| x.clamp(0, width as isize) as usize);
            if start < end {
                let inside = &source.row(y)[start.wrapping_add_signed(shift) * channels..];
                add(&mut sums[start * channels..end * channels], weight, inside);
            }
            for x in (0..start).chain(end..width) {
                if let Some(seen) = edge.source(x as isize + shift, width) {
                    add(&mut sums[x * channels..], weight, source.pixel([seen, y]));
                }
            }
        }
    }
}

fn resampled_row(resampling: &Resampling, source: Pixels<'_>, y: usize, sums: &mut [f64]) {
    let ImageShape { size: [width, height], channels } = source.frame;
    sums.fill(0.0);
    if resampling.axis == 1 {
        for (&weight, y) in resampling.weights_of(y).iter().zip(resampling.first[y]..height) {
            add(sums, weight, source.row(y));
        }
        return;
    }
    for (x, sums) in sums.chunks_exact_mut(channels).enumerate() {
        for (&weight, x) in resampling.weights_of(x).iter().zip(resampling.first[x]..width) {
            add(sums, weight, source.pixel([x, y]));
        }
    }
}
