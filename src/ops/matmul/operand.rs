//! How an operand lies in the panels that a kernel reads, and what the kernel needs to decode it.

use crate::caps::Caps;
use crate::format::{Cell, Coding, ValueRange};

/// In half arithmetic a range is this wide, so that 512 products stay finite and the least of them are not flushed.
const HALF_SPAN: f64 = 16.0;
/// A range may lie this many of its widths from zero before that changes.
const NEAR: f64 = 1.35;

#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    pub coding: Coding,
    /// Whether each texel holds one byte of four terms.
    pub planes: bool,
    /// Whether its floats are rounded to `coding`, with an exponent for each row.
    pub narrowed: bool,
}

/// Whether a chip reads `cell` faster in planes.
pub(super) fn prefers_planes(cell: Cell, caps: &Caps) -> bool {
    (cell == Cell::Fixed16 && caps.has_vector_unit()) || (cell == Cell::Split && caps.half())
}

/// Regroups each four cells of `size` bytes as `glsl/ops/planes.glsl` does.
pub(super) fn into_planes(cells: &mut [u8], size: usize) {
    for group in cells.chunks_exact_mut(4 * size) {
        let before: [u8; 16] = std::array::from_fn(|at| group[at % group.len()]);
        group.iter_mut().enumerate().for_each(|(at, byte)| *byte = before[at % 4 * size + at / 4]);
    }
}

impl Operand {
    pub fn plain(coding: Coding) -> Self {
        Self { coding, planes: false, narrowed: false }
    }

    /// What `glsl/ops/narrow.glsl` writes, in `Half` or `Fixed16`.
    pub fn narrowed(cell: Cell) -> Self {
        let codes = ValueRange::new(-2.0, 2.0 - 0.5f32.powi(14)).unwrap_or(ValueRange::ZERO);
        let coding = if cell == Cell::Half { Coding::halves(-14) } else { Coding::new(cell, codes) };
        Self { coding, planes: cell != Cell::Half, narrowed: true }
    }

    /// Its function in `glsl/ops/product_terms.glsl`, without the `_terms`.
    pub fn name(self) -> String {
        format!("{:?}{}", self.coding.cell, if self.planes { "_planes" } else { "" }).to_lowercase()
    }

    /// The value of one step of a code's high byte.
    fn high_step(self) -> f64 {
        self.coding.step() * (self.coding.cell.last_code() + 1.0) / 256.0
    }

    /// The width to which a shader scales its range. In half arithmetic that is less for one that lies far from zero.
    pub fn span(self, half: bool) -> f64 {
        let distance = self.coding.range.magnitude() / (255.0 * self.high_step()) / NEAR;
        if half && self.coding.cell.is_fixed() { HALF_SPAN / distance.log2().ceil().max(0.0).exp2() } else { 1.0 }
    }

    /// The same cells on a range near 1 that has the same span, and a telling value of that, `wanted` if it can be.
    pub fn for_trial(self, wanted: f32) -> (Self, f32) {
        let (range, on) = (self.coding.range, |range| Self { coding: self.coding.with_range(range), ..self });
        if !self.coding.cell.is_fixed() || self.span(true) == HALF_SPAN {
            return (on(ValueRange::around_zero(2.0)), wanted);
        }
        let [min, max] =
            [range.min(), range.max()].map(|end| (f64::from(end) / range.magnitude().log2().floor().exp2()) as f32);
        (on(ValueRange::new(min, max).unwrap_or(range)), min)
    }

    /// Its `form` uniform, and the factor from what the shader decodes to its value. With `rounds`, half arithmetic takes
    /// the high byte as a whole number from an anchor.
    ///
    /// For fixed point the form holds a half less the anchor's high byte, and an offset. For halves it holds their scale.
    pub fn form(self, half: bool, rounds: bool) -> ([f32; 2], f64) {
        let Self { coding, .. } = self;
        if !coding.cell.is_fixed() {
            return ([coding.exponent().exp2(), 0.0], 1.0);
        }
        if self.high_step() == 0.0 {
            // The one value is scaled exactly, and so far that no code can change it.
            let exponent = coding.range.magnitude().log2().ceil().max(-200.0) - if half { 4.0 } else { 40.0 };
            return ([0.5, (f64::from(coding.range.min()) / exponent.exp2()) as f32], exponent.exp2());
        }
        let span = self.span(half);
        let rounds = half && (rounds || coding.cell == Cell::Fixed16);
        let gain = self.high_step() * if rounds { 256.0 } else { 255.0 } / span;
        let anchor = if rounds { f64::from(coding.range_uniform()[0]) } else { 0.0 };
        let offset = (f64::from(coding.range.min()) + anchor * self.high_step()) / gain;
        ([0.5 - anchor, offset].map(|part| part as f32), gain)
    }

    /// Texels with `value` in every term.
    pub fn texels_of(self, value: f32) -> Vec<u8> {
        let mut cells = vec![0; 4 * self.coding.cell.size()];
        self.coding.encode(&[value; 4], &mut cells);
        if self.planes {
            into_planes(&mut cells, self.coding.cell.size());
        }
        cells
    }
}
