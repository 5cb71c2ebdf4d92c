//! How a window moves along one axis of an image.

use std::ops::Range;

use crate::{Error, ErrorKind, Result};

/// The most that a window's size, stride, dilation or padding may be.
const MAX_WINDOW: usize = 1 << 16;

/// How a window moves along one axis. Output `i`, tap `t` reads `i * stride + t * dilation - before`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub size: usize,
    pub stride: usize,
    pub dilation: usize,
    /// Padding before the first element.
    pub before: usize,
    /// Padding after the last.
    pub after: usize,
}

impl Window {
    pub const ONE_TAP: Self = Self { size: 1, stride: 1, dilation: 1, before: 0, after: 0 };
    /// With no padding.
    pub fn valid(size: usize, stride: usize, dilation: usize) -> Result<Self> {
        let window = Self { size, stride, dilation, before: 0, after: 0 };
        window.check().map(|()| window)
    }

    /// Padded so that `side` inputs give `ceil(side / stride)` outputs. An odd element of padding goes after.
    pub fn same(self, side: usize) -> Self {
        let padding = (side.saturating_sub(1) / self.stride * self.stride + self.span()).saturating_sub(side);
        Self { before: padding / 2, after: padding - padding / 2, ..self }
    }

    /// From the first tap to the last.
    pub fn span(&self) -> usize {
        (self.size - 1) * self.dilation + 1
    }

    fn check(&self) -> Result<()> {
        if [self.size, self.stride, self.dilation].contains(&0) {
            return Err(Error::invalid("a window's size, stride and dilation must each be at least 1"));
        }
        let span = (self.size - 1).saturating_mul(self.dilation).saturating_add(1);
        if [span, self.stride, self.dilation, self.before, self.after].iter().any(|&part| part > MAX_WINDOW) {
            let message = format!("a window's span, stride or padding is past the limit of {MAX_WINDOW}");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        Ok(())
    }

    /// How many outputs `side` inputs give, if the window fits them.
    pub fn outputs(&self, side: usize) -> Option<usize> {
        let room = (side + self.before + self.after).checked_sub(self.span()).filter(|_| side > 0)?;
        Some(room / self.stride + 1)
    }

    /// Whether each output reads just the input at its own place.
    pub(super) fn is_pointwise(&self) -> bool {
        Self { dilation: 1, ..*self } == Self::ONE_TAP
    }

    /// Runs of the outputs that have equally many taps inside the inputs, and how many that is.
    pub(super) fn zones(&self, [inputs, outputs]: [usize; 2]) -> Vec<(Range<usize>, usize)> {
        let mut zones: Vec<(Range<usize>, usize)> = Vec::new();
        for output in 0..outputs {
            let taps = self.taps_inside(output, inputs).len();
            match zones.last_mut() {
                Some((zone, same)) if *same == taps => zone.end += 1,
                _ => zones.push((output..output + 1, taps)),
            }
        }
        zones
    }

    /// The taps of output `index` that fall inside `side` inputs.
    pub(super) fn taps_inside(&self, index: usize, side: usize) -> Range<usize> {
        let taps_before = |edge: usize| edge.saturating_sub(index * self.stride).div_ceil(self.dilation);
        taps_before(self.before)..taps_before(self.before + side).min(self.size)
    }
}
