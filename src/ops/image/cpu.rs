//! The image operations on the CPU device, a row of the result at a time.

use super::{Edge, Effect, Filter, ImageOperation, ImageShape, Resampling, Rotation, Stencil, TIE_BREAK};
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
}

impl<'a> Pixels<'a> {
    fn row(&self, y: usize) -> &'a [u8] {
        &self.bytes[y * self.frame.row_len()..][..self.frame.row_len()]
    }

    fn pixel(&self, [x, y]: [usize; 2]) -> &'a [u8] {
        &self.row(y)[x * self.frame.channels..][..self.frame.channels]
    }
}

impl ImageOperation {
    pub(super) fn on_host(
        &self,
        arguments: &[Array<&HostCells>],
        result: &mut Array<HostCells>,
        report: Progress<'_>,
    ) -> Result<()> {
        let sources: Vec<_> = arguments
            .iter()
            .map(|image| Pixels { bytes: image.data.as_slice(), frame: ImageShape::of(&image.view) })
            .collect();
        let frame = ImageShape::of(&result.view);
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
    match effect {
        Effect::None => {
            each_pixel(cells, frame, report, |at, pixel| pixel.copy_from_slice(&source.pixel(at)[..frame.channels]))
        }
        Effect::Rotation(quarters) => {
            let turn = Rotation::new(*quarters, source.frame.size);
            each_pixel(cells, frame, report, |at, pixel| {
                pixel.copy_from_slice(source.pixel(turn.source(at.map(|n| n as isize)).map(|n| n as usize)));
            })
        }
        Effect::Filter(only, edge) => filter(only, *edge, source, cells, report),
        Effect::Separable([first, second], edge) => {
            let frame = first.result(source.frame);
            let mut between = try_zeroed(frame.row_len() * frame.size[1])?;
            filter(first, *edge, source, &mut between, &|done| report(done / 2.0))?;
            filter(second, *edge, Pixels { bytes: &between, frame }, cells, &|done| report(0.5 + done / 2.0))
        }
        Effect::Color(matrix) => each_pixel(cells, frame, report, |at, pixel| {
            let mut input = [0; 4];
            input[..source.frame.channels].copy_from_slice(source.pixel(at));
            if let Some(chroma) = sources.get(1) {
                input[1..3].copy_from_slice(chroma.pixel(at.map(|n| n / 2)));
            }
            for (channel, byte) in pixel.iter_mut().enumerate() {
                *byte = nearest(matrix.level(channel, input));
            }
        }),
        Effect::Alpha { divides } => each_pixel(cells, frame, report, |at, pixel| {
            pixel.copy_from_slice(source.pixel(at));
            let (colours, alpha) = pixel.split_at_mut(frame.channels - 1);
            let ratio = match (f64::from(alpha[0]), divides) {
                (alpha, false) => alpha / 255.0,
                (0.0, true) => 1.0,
                (alpha, true) => 255.0 / alpha,
            };
            colours.iter_mut().for_each(|byte| *byte = nearest(f64::from(*byte) * ratio));
        }),
    }
}

/// The cast saturates at both ends.
fn nearest(level: f64) -> u8 {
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

fn each_pixel<T>(
    cells: &mut [T],
    frame: ImageShape,
    report: Progress<'_>,
    fill: impl Fn([usize; 2], &mut [T]),
) -> Result<()> {
    each_row(cells, frame, report, |y, row| {
        row.chunks_exact_mut(frame.channels).enumerate().for_each(|(x, pixel)| fill([x, y], pixel));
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
