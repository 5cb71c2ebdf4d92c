//! Stockham's FFT, in which each pass gathers and none reorders, and Bluestein's for lengths with large factors.

use std::f64::consts::TAU;

use crate::ElementType::F32;
use crate::caps::{Caps, HALF_TRUNCATION};
use crate::error::try_zeroed;
use crate::expr::Expr;
use crate::ops::indexed::{Indexed, Source, Thread};
use crate::ops::stream::table::StreamAxis;
use crate::{Device, Result, Storage, Tensor};

pub(super) const LONGEST: usize = 1 << 20;

type Complex<'a> = [Expr<'a>; 2];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Inverse,
}

impl Direction {
    /// The root of unity at `step / period` of a turn. It is exact on the axes.
    fn root(self, step: u64, period: u64) -> [f64; 2] {
        let (sin, cos) = (TAU * (step % period) as f64 / period as f64).sin_cos();
        [cos, if self == Self::Forward { -sin } else { sin }].map(|part| if part.abs() < 1e-12 { 0.0 } else { part })
    }
}

fn times<'a>([a, b]: Complex<'a>, [c, d]: Complex<'a>) -> Complex<'a> {
    [a * c - b * d, a * d + b * c]
}

/// The radices of the passes for `len`, if it has only small factors.
fn radices(mut len: usize, caps: Option<&Caps>) -> Option<Vec<usize>> {
    // In half arithmetic the powers of a root lose too many bits, and two passes of 2 take no more instructions than one of 4.
    let choices: &[usize] = match caps {
        Some(caps) if caps.instructions.is_some() => &[2],
        Some(caps) if caps.half() => &[2, 3, 5],
        _ => &[4, 2, 3, 5],
    };
    let mut radices = Vec::new();
    while len > 1 {
        radices.push(*choices.iter().find(|&&radix| len % radix == 0)?);
        len /= radices[radices.len() - 1];
    }
    Some(radices)
}

/// What makes up for the bits that truncating halves drop, on average, in passes of these radices.
fn gain(radices: &[usize], caps: Option<&Caps>) -> f64 {
    if !caps.is_some_and(Caps::truncates_halves) {
        return 1.0;
    }
    // Term `r` passes `r` products, of two roundings each, and the sums after them.
    let roundings =
        |&radix: &usize| (0..radix).map(|r| 2 * r + (r + 1).min(radix - 1)).sum::<usize>() as f64 / radix as f64;
    // A difference, or a product with a root on an axis, is often exact. This share was measured on noise.
    const INEXACT: f64 = 0.78;
    1.0 + HALF_TRUNCATION * INEXACT * radices.iter().map(roundings).sum::<f64>()
}

impl Device {
    fn complex_table(&self, len: usize, value: impl Fn(usize) -> [f64; 2]) -> Result<Tensor> {
        let mut parts: Vec<f32> = try_zeroed(2 * len)?;
        parts
            .chunks_exact_mut(2)
            .enumerate()
            .for_each(|(at, pair)| pair.copy_from_slice(&value(at).map(|part| part as f32)));
        self.tensor_as([len, 2], &parts, self.floating_storage())
    }
}

impl Tensor {
    /// Complex numbers of `shape`, one from each of `threads`. The sources are this tensor, and then the `tables`.
    pub(super) fn pairs(
        &self,
        threads: &[usize],
        sources: &[Source<'_>],
        tables: &[&Self],
        shape: &[usize],
        write: impl for<'a> FnOnce(&Thread<'a>) -> Complex<'a>,
    ) -> Result<Self> {
        let spec = self.device.spec(shape, F32, self.device.floating_coding())?;
        let arguments = Vec::from_iter([self].iter().chain(tables).map(|tensor| tensor.whole()));
        Ok(self
            .device
            .apply(Indexed::new(threads, sources, F32, |thread| write(thread).into()), &arguments, spec)?
            .of_kernel())
    }

    /// The transform along an axis of complex numbers.
    pub(super) fn transformed(&self, axis: usize, direction: Direction) -> Result<Self> {
        let len = self.shape[axis];
        let scale = if direction == Direction::Inverse { 1.0 / len as f64 } else { 1.0 };
        match radices(len, self.device.caps()) {
            _ if self.is_empty() => Ok(self.clone()),
            Some(radices) => self.in_passes(axis, &radices, direction, scale),
            None => self.by_convolution(axis, direction, scale),
        }
    }

    fn complex_axis(&self, axis: usize) -> StreamAxis {
        StreamAxis::of(&self.shape[..self.shape.len() - 1], axis)
    }

    fn in_passes(&self, axis: usize, radices: &[usize], direction: Direction, scale: f64) -> Result<Self> {
        let (mut done, mut span) = (self.clone(), 1);
        let scale = scale * gain(radices, self.device.caps());
        for (pass, &radix) in radices.iter().enumerate() {
            let share = 1.0 / radices.len() as f64;
            // Scaled last, sums could overflow on their way to a result that does not.
            let scale = Some(scale as f32).filter(|&scale| pass == 0 && scale != 1.0);
            done = self
                .device
                .monitor()
                .part(pass as f64 * share, share, || done.butterflies(axis, [radix, span], direction, scale))?;
            span *= radix;
        }
        Ok(done)
    }

    /// Joins each `radix` transforms of `span` points into one.
    fn butterflies(
        &self,
        axis: usize,
        [radix, span]: [usize; 2],
        direction: Direction,
        scale: Option<f32>,
    ) -> Result<Self> {
        let (StreamAxis { outer, len, inner }, joined) = (self.complex_axis(axis), radix * span);
        if radix == 2 && self.device.floating_storage() == Storage::Rgba8 {
            return self.half_butterflies(axis, span, direction, scale);
        }
        let roots = self.device.complex_table(joined, |at| direction.root(at as u64, joined as u64))?;
        let lengths = [[self.len() / 2], [joined]];
        let sources = [
            Source::Tensor(F32, &lengths[0], 2),
            Source::Tensor(F32, &lengths[1], 2),
            Source::Number(scale.unwrap_or(1.0)),
        ];
        self.pairs(&[outer, len / joined, radix, span, inner], &sources, &[&roots], &self.shape, |thread| {
            let ([line, group, part, point, lane], size) =
                (std::array::from_fn(|axis| thread.at[axis]), |count| thread.size(count));
            let first = (line * size(len) + group * size(span) + point) * size(inner) + lane;
            let term =
                |number: usize| [0, 1].map(|part| thread.load(0, &[first + size(number * len / radix * inner)], part));
            let root = [0, 1].map(|component| thread.load(1, &[part * size(span) + point], component));
            let sum = (0..radix - 1).rev().fold(term(radix - 1), |sum, number| {
                let ([re, im], next) = (times(sum, root), term(number));
                [re + next[0], im + next[1]]
            });
            sum.map(|part| if scale.is_some() { part * thread.number(2) } else { part })
        })
    }

    /// The same for a radix of 2 where a texel holds one float, so that a thread works out only its own part.
    fn half_butterflies(&self, axis: usize, span: usize, direction: Direction, scale: Option<f32>) -> Result<Self> {
        let StreamAxis { outer, len, inner } = self.complex_axis(axis);
        // For each part of each root's product: the factor of the same part, and that of the other.
        let factors = self.device.complex_table(4 * span, |at| {
            let [re, im] = direction.root(at as u64 / 2, 2 * span as u64);
            [re, if at % 2 == 0 { -im } else { im }]
        })?;
        let lengths = [[self.len()], [4 * span]];
        let sources = [
            Source::Tensor(F32, &lengths[0], 1),
            Source::Tensor(F32, &lengths[1], 2),
            Source::Number(scale.unwrap_or(1.0)),
        ];
        let pass = Indexed::new(&[outer, len / (2 * span), 2, span, inner, 2], &sources, F32, |thread| {
            let ([line, group, half, point, lane, part], size) =
                (std::array::from_fn(|axis| thread.at[axis]), |count| thread.size(count));
            let first = ((line * size(len) + group * size(span) + point) * size(inner) + lane) * 2.0;
            let second = first + size(len * inner);
            let [own, same, other] =
                [first + part, second + part, second + 1.0 - part].map(|at| thread.load(0, &[at], 0));
            let factors = [0, 1].map(|which| thread.load(1, &[(half * size(span) + point) * 2.0 + part], which));
            let sum = same * factors[0] + other * factors[1] + own;
            vec![if scale.is_some() { sum * thread.number(2) } else { sum }]
        });
        let spec = self.device.spec(&self.shape, F32, self.device.floating_coding())?;
        Ok(self.device.apply(pass, &[self.whole(), factors.whole()], spec)?.of_kernel())
    }

    /// Times a table along `axis`, which is cut or padded with zeros to `len`.
    fn weighted(&self, axis: usize, table: &Self, len: usize) -> Result<Self> {
        let own = self.complex_axis(axis);
        let sides = own.shape();
        let sources = [Source::Tensor(F32, &sides, 2), Source::Tensor(F32, &table.shape[..1], 2)];
        self.pairs(&[own.outer, len, own.inner], &sources, &[table], &self.shape_with(axis, len), |thread| {
            times(
                [0, 1].map(|part| thread.load(0, &thread.at, part)),
                [0, 1].map(|part| thread.load(1, &thread.at[1..2], part)),
            )
        })
    }

    /// A transform is a convolution with a chirp, between two products with it, and that can be padded to a power of two.
    fn by_convolution(&self, axis: usize, direction: Direction, scale: f64) -> Result<Self> {
        let (device, len) = (&self.device, self.shape[axis]);
        let longer = (2 * len - 1).next_power_of_two();
        let chirp = |at: usize| direction.root(at as u64 * at as u64, 2 * len as u64);
        let response = |at: usize| {
            let [re, im] = Some(at.min(longer - at)).filter(|&distance| distance < len).map_or([0.0; 2], chirp);
            [re, -im].map(|part| part * scale)
        };
        // The filter depends only on the length. Half arithmetic cannot spare the error of a third transform.
        let filter = if device.caps().is_some_and(Caps::half) {
            let parts = Device::cpu().complex_table(longer, response)?.transformed(0, Direction::Forward)?.to_vec()?;
            device.tensor_as([longer, 2], &parts, device.floating_storage())?
        } else {
            device.quietly(|| device.complex_table(longer, response)?.transformed(0, Direction::Forward))?
        };
        let (chirp, monitor) = (device.complex_table(len, chirp)?, device.monitor());
        let product = |x: &Self, table, len| device.quietly(|| x.weighted(axis, table, len));
        let spectrum =
            monitor.part(0.0, 0.5, || product(self, &chirp, longer)?.transformed(axis, Direction::Forward))?;
        let filtered =
            monitor.part(0.5, 0.5, || product(&spectrum, &filter, longer)?.transformed(axis, Direction::Inverse))?;
        product(&filtered, &chirp, len)
    }
}
