//! Operations on images.
//!
//! An image's bytes lie end to end in its tiles, so a row of pixels may begin anywhere. The result is made a block at
//! a time: the pixels that a block needs are gathered into a **sheet**, a scratch texture with one pixel in each texel
//! and the edges filled in; shaders go from sheet to sheet; and the last is scattered into the result's tiles.

mod blocks;
mod color;
mod cpu;
mod edge;
mod filter;
mod programs;
mod resampling;
mod sheets;
mod stencil;
mod sums;

use std::rc::Rc;

pub(crate) use color::ColorMatrix;
pub use edge::Edge;
pub(crate) use filter::Filter;
pub(crate) use resampling::Resampling;
pub use resampling::ResizeFilter;
pub(crate) use stencil::Stencil;

use super::{Node, Operation, Pattern, Progress};
use crate::caps::Caps;
use crate::format::{Array, Coding, HostCells, View};
use crate::plan::{Builder, Grid};
use crate::{Error, ErrorKind, Result};

/// The most pixels along a side of an image.
pub(crate) const MAX_SIDE: usize = 1 << 16;
/// Any blur or resize of 4096 pixels a side. In fp16 each four taps can add 2^-12 of a level to the error.
const MAX_HALF_TAPS: usize = 2 * 4096 + 1;

/// Added before rounding, so that a sum that is half way between two levels goes up on every device.
const TIE_BREAK: f64 = 1.0 / 1024.0;

/// The shape of an image. Here and in all this module, x comes before y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ImageShape {
    pub size: [usize; 2],
    pub channels: usize,
}

impl ImageShape {
    fn of(view: &View) -> Self {
        Self { size: [view.shape[1], view.shape[0]], channels: view.shape[2] }
    }
    pub fn row_len(&self) -> usize {
        self.size[0] * self.channels
    }

    pub fn shape(&self) -> [usize; 3] {
        [self.size[1], self.size[0], self.channels]
    }
}

/// An effect on images of bytes, which are views of height × width × channels.
#[derive(Clone)]
pub(crate) struct ImageOperation {
    pub effect: Rc<Effect>,
    /// What each level then becomes: 256 rows of one cell for each channel of the result.
    pub lookup: Option<Rc<HostCells>>,
}

impl Operation for ImageOperation {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        self.effect.check_precision(builder.caps)?;
        self.plan_blocks(builder, arguments, &results[0])
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        report: Progress<'_>,
    ) -> Result<()> {
        self.on_host(arguments, &mut results[0], report)
    }

    /// Any rows of whole pixels.
    fn reads(&self, _: usize, view: &View) -> bool {
        let is_aligned = view.shape[2] < 4 || (view.offset % 4 == 0 && view.strides[0] % 4 == 0);
        view.clone().slice(0, 0..1).is_run() && is_aligned
    }

    fn pattern(&self) -> Pattern<'_> {
        if matches!(*self.effect, Effect::None) { Pattern::PerChannel } else { Pattern::Other }
    }

    /// A function of each byte becomes part of the lookup table.
    fn join(&self, own: &Node, next: &Node) -> Option<Node> {
        let (mut view, coding) = (own.results[0].view.clone(), next.results[0].data.stored.coding);
        let [argument] = &next.arguments[..] else { return None };
        let shape = [256, 1, view.shape[2]];
        match next.operation.pattern() {
            Pattern::Copy | Pattern::Map(_) if own.gives(argument) && coding.cell.lanes() != 2 => {}
            Pattern::PerChannel if argument.view == view => view = next.results[0].view.clone(),
            _ => return None,
        }
        let mut levels = HostCells::zeroed(256 * shape[2], Coding::BYTES).ok()?;
        levels.as_mut_slice::<u8>().chunks_mut(shape[2]).zip(0..=255).for_each(|(row, level)| row.fill(level));
        let mut table = [Array::whole(HostCells::zeroed(256 * view.shape[2], coding).ok()?, &[256, 1, view.shape[2]])];
        next.operation
            .compute(&[Array::whole(self.lookup.as_deref().unwrap_or(&levels), &shape)], &mut table, &|_| Ok(()))
            .ok()?;
        let [table] = table;
        let mut joined =
            own.joined(next, Self { lookup: Some(Rc::new(table.data)), ..self.clone() }, own.arguments.clone());
        joined.results[0].view = view;
        Some(joined)
    }
}

pub(crate) enum Effect {
    /// The first channels as they are.
    None,
    /// Counterclockwise, by one to three quarters.
    Rotation(usize),
    Filter(Filter, Edge),
    /// One filter along each axis, with bytes between them.
    Separable([Filter; 2], Edge),
    /// A second source, of half the size, holds the second and third channel.
    Color(ColorMatrix),
    /// Multiplies the other channels by the last, or divides them.
    Alpha {
        divides: bool,
    },
}

impl Effect {
    fn filters(&self) -> &[Filter] {
        match self {
            Self::Filter(filter, _) => std::slice::from_ref(filter),
            Self::Separable(filters, _) => filters,
            _ => &[],
        }
    }

    /// Refuses a sum so long that half arithmetic could not keep its error.
    fn check_precision(&self, caps: &Caps) -> Result<()> {
        let taps = self.filters().iter().map(|filter| filter.taps().iter().product()).max().unwrap_or(0);
        if !caps.half() || taps <= MAX_HALF_TAPS {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::InsufficientPrecision,
            format!(
                "a sum of {taps} pixels is past the limit of {MAX_HALF_TAPS} for half arithmetic; shrink the image in \
                 two steps, or before blurring it"
            ),
        ))
    }
}

/// Where a turned image's pixel comes from: `corner + x * axes[0] + y * axes[1]`.
struct Rotation {
    corner: [isize; 2],
    axes: [[isize; 2]; 2],
}

impl Rotation {
    fn new(quarters: usize, source_size: [usize; 2]) -> Self {
        let [right, bottom] = source_size.map(|side| side as isize - 1);
        match quarters {
            1 => Self { corner: [right, 0], axes: [[0, 1], [-1, 0]] },
            2 => Self { corner: [right, bottom], axes: [[-1, 0], [0, -1]] },
            _ => Self { corner: [0, bottom], axes: [[0, -1], [1, 0]] },
        }
    }

    fn source(&self, [x, y]: [isize; 2]) -> [isize; 2] {
        [0, 1].map(|axis| self.corner[axis] + x * self.axes[0][axis] + y * self.axes[1][axis])
    }
}
