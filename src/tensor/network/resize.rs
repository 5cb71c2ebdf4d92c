//! A model's bilinear resize, one axis after the other.
#![cfg_attr(not(feature = "tflite"), allow(dead_code, reason = "only a model resizes this way"))]

use super::layers::{Ending, map_layer};
use crate::expr::ir::{Binary, Kind, Op};

use crate::format::View;
use crate::ops::Moves;
use crate::ops::indexed::{Indexed, Source};
use crate::ops::network::constant::filled_count;
use crate::ops::stream::table::StreamAxis;
use crate::{ElementType, Error, ErrorKind, Result, Tensor, ValueRange};

const LONGEST_SIDE: usize = 1 << 16;

/// Where output `i` of `n` lies among `m` inputs. Positions are held between 0 and `m - 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alignment {
    /// `i * m / n`.
    Origin,
    /// `i * (m - 1) / (n - 1)`, or 0 if `n` is 1.
    Corners,
    /// `(i + 0.5) * m / n - 0.5`.
    Centers,
}

impl Alignment {
    /// The position is `(i * step + start) / unit`. This gives those three.
    fn ratio(self, inputs: usize, outputs: usize) -> [i64; 3] {
        let [m, n] = [inputs, outputs].map(|side| side as i64);
        match self {
            Self::Origin => [m, 0, n],
            Self::Corners => [m - 1, 0, (n - 1).max(1)],
            Self::Centers => [2 * m, m - n, 2 * n],
        }
    }
}

impl Tensor {
    /// To a height and a width.
    pub(crate) fn resize_layer(&self, size: [usize; 2], alignment: Alignment, ending: Ending) -> Result<Self> {
        let [batch, rows, columns, channels] = self.image_shape()?;
        filled_count(&[batch, size[0], size[1], channels])?;
        if let Some(side) = size.into_iter().find(|&side| side > LONGEST_SIDE) {
            let message = format!("resizing to {side} is past the limit of {LONGEST_SIDE} a side; resize in parts");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let widens_first = size[1] == columns || size[0] != rows && rows * size[1] <= size[0] * columns;
        let [first, second] = if widens_first { [2, 1] } else { [1, 2] };
        let between = Ending { range: ending.range.and(self.range()), ..Ending::REAL };
        let stretch = |image: &Self, axis: usize, ending: Ending| {
            let (mut shape, ratio) = (image.shape.clone(), alignment.ratio(image.shape[axis], size[axis - 1]));
            shape[axis] = size[axis - 1];
            // Where floats hold the indices, finding the neighbours is quicker than copying them, and takes no memory.
            let is_short = image.len().max(shape.iter().product()).max(shape[axis] * ratio[0] as usize) < 1 << 22;
            let is_able = image.device.caps().is_some_and(|caps| caps.loops() && !caps.half());
            match is_short && is_able && ending.range.is_none() && image.data.layout.tile_count() == 1 {
                true => image.interpolated_in_place(axis, ratio, &shape),
                false => image.interpolated_from_copies(axis, ratio, &shape, ending),
            }
        };
        let half_way = if size[first - 1] == self.shape[first] { self.clone() } else { stretch(self, first, between)? };
        stretch(&half_way, second, ending)
    }

    fn interpolated_in_place(&self, axis: usize, ratio: [i64; 3], shape: &[usize]) -> Result<Self> {
        let [from, to] = [&self.shape, shape].map(|shape| StreamAxis::of(shape, axis).shape());
        let mix = Indexed::new(&to, &[Source::Tensor(ElementType::F32, &from, 1)], ElementType::F32, |thread| {
            let [step, start, unit] = ratio.map(|number| thread.scope.leaf(Op::Size(number as u32), Kind::Int));
            let last = thread.size(from[1] - 1);
            let position = (thread.at[1] * step + start).binary(Binary::Max, 0.0).binary(Binary::Min, last * unit);
            let (low, rest) = (position / unit, position % unit);
            let [low, high] = [low, low + rest.binary(Binary::Min, 1.0)]
                .map(|at| thread.load(0, &[thread.at[0], at, thread.at[2]], 0));
            let [near, far] = [unit - rest, rest].map(|part| part.to(Kind::Float) / unit.to(Kind::Float));
            vec![low * near + high * far]
        });
        Ending::REAL.apply(&self.device, mix, &[self.whole()], shape)
    }

    fn interpolated_from_copies(&self, axis: usize, ratio: [i64; 3], shape: &[usize], ending: Ending) -> Result<Self> {
        let ([step, start, unit], outputs) = (ratio.map(|number| number as f64), shape[axis]);
        let position = |index| ((index as f64 * step + start) / unit).clamp(0.0, self.shape[axis] as f64 - 1.0);
        let neighbours = |round: fn(f64) -> f64| {
            let line = |shape: &[usize], at: usize| View::whole(shape).slice(axis, at..at + 1);
            let lines =
                Vec::from_iter((0..outputs).map(|at| self.viewed(line(&self.shape, round(position(at)) as usize))));
            let places = (0..outputs).map(|at| line(shape, at)).collect();
            Ending { range: self.range(), ..Ending::REAL }.apply(&self.device, Moves { places }, &lines, shape)
        };
        let held = Ending { range: ending.range.and(self.range()).map(|_| ValueRange::from_zero(1.0)), ..Ending::REAL };
        let shares = Vec::from_iter((0..outputs).map(|at| position(at).fract() as f32));
        let shares = held.constant(&self.device, &[outputs, 1, 1][..4 - axis], &shares)?;
        map_layer(&[&neighbours(f64::floor)?, &neighbours(f64::ceil)?, &shares], &[1.0], ending, |x| {
            x[0] * (x[3] - x[2]) + x[1] * x[2]
        })
    }
}
