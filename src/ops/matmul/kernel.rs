//! A variant fitted to one product: its panels' codings, its sizes and its uniforms.

use super::blocking::longest_sum;
use super::operand::{Operand, prefers_planes};
use super::weights::is_centred;
use super::{Method, Product, Right, Variant};
use crate::caps::Caps;
use crate::format::{Cell, Coding};
use crate::ops::remap::Arrangement;
use crate::plan::{Uniform, uniform};

/// Vectors in the uniform block, where the device has that many.
const LONGEST_BLOCK: u32 = 4096;

/// With no more terms than this, a draw from a uniform buffer costs less than starting it.
pub(super) const SHORT_ROWS: usize = 128;

/// How a kernel that writes RGBA8 sums. The numbers are those of `glsl/ops/product_terms.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Summing {
    Fixed = 0,
    Finite = 1,
    Wide = 2,
    Floats = 3,
}

impl Product {
    /// Its operands for [`Method::Bytes`], and how that sums them.
    pub(super) fn on_bytes(&self, narrow: bool, caps: &Caps) -> ([Operand; 2], Summing) {
        let own = [0, 1].map(|which| self.coding(which));
        // A layer's fixed-point weights are read as they are.
        let has_codes = self.b.packed().is_some() && own[1].cell.is_fixed();
        let samples_floats = !narrow && !has_codes && own.iter().any(|coding| coding.cell.is_sampled_as_float());
        let narrows = self.narrows && !narrow && own.iter().all(|coding| coding.cell != Cell::Split) && !samples_floats;
        let [a, b] = own.map(|own| {
            let is_kept = if samples_floats { own.cell.is_sampled_as_float() } else { own.cell.is_fixed() && !narrow };
            let coding = if is_kept { own } else { Coding::split(caps.half()) };
            let operand = Operand { planes: !narrow && prefers_planes(coding.cell, caps), ..Operand::plain(coding) };
            if narrows && own.cell == Cell::Word { Operand::narrowed(Cell::Fixed16) } else { operand }
        });
        let sum = match [a, b].map(|operand| operand.coding.cell.is_fixed()) {
            _ if samples_floats => Summing::Floats,
            [true, true] => Summing::Fixed,
            [false, false] if self.finite => Summing::Finite,
            _ => Summing::Wide,
        };
        ([a, b], sum)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Microkernel {
    pub variant: Variant,
    pub a: Operand,
    pub b: Operand,
    /// The coding of partial sums.
    pub partial: Coding,
    /// Whether the terms run along the rows of `B`'s panel, as they do in `A`'s.
    pub b_transposed: bool,
    /// Terms in one step.
    pub terms: usize,
    /// Vectors in the shader's `feed`.
    pub feed_len: usize,
    /// Whether one draw takes as many groups of rows as the `feed` holds.
    pub grouped: bool,
    /// Only for [`Method::Bytes`].
    pub sum: Option<Summing>,
    pub anchors: bool,
    half: bool,
}

impl Microkernel {
    pub fn new(variant: Variant, product: &Product, caps: &Caps) -> Self {
        let float = Self {
            variant,
            a: Operand::plain(Coding::FLOAT),
            b: Operand::plain(Coding::FLOAT),
            half: caps.half(),
            partial: Coding::FLOAT,
            b_transposed: false,
            terms: 4,
            feed_len: 0,
            grouped: false,
            sum: None,
            anchors: false,
        };
        // Transposing `B` first pays only when many rows read it.
        let b_transposed = match &product.b {
            Right::Packed(_) => product.dimensions.m < 512,
            Right::Matrix(b) => b.view.strides[2] == 1 && product.dimensions.m < 64,
        };
        match variant.method {
            Method::Rows { .. } => Self { b_transposed, ..float },
            Method::Buffered { .. } => {
                let feed_len = caps.uniform_block_vectors.min(LONGEST_BLOCK) as usize;
                Self { b_transposed, feed_len, grouped: product.dimensions.k <= SHORT_ROWS, ..float }
            }
            Method::Squares => Self { terms: 2, ..float },
            Method::Uniforms { .. } => Self { feed_len: 4 * variant.unroll, ..float },
            Method::Halves => {
                let own = [0, 1].map(|which| product.coding(which));
                let [a, b] =
                    own.map(
                        |own| if own.cell == Cell::Half { Operand::plain(own) } else { Operand::narrowed(Cell::Half) },
                    );
                Self { a, b, partial: Coding::WORD, terms: 2, ..float }
            }
            Method::Bytes { narrow } => {
                let ([a, b], sum) = product.on_bytes(narrow, caps);
                // Twice that would pass a Vivante's instructions, or the 512 that a VideoCore caches.
                let is_long =
                    [a, b].iter().any(|operand| operand.coding.cell == Cell::Fixed16) && caps.has_short_shaders();
                let longest = match sum {
                    Summing::Fixed if caps.half() || is_long => 8,
                    Summing::Fixed => 16,
                    _ => 4,
                };
                Self {
                    variant: Variant {
                        unroll: variant.unroll.min(if variant.looped { longest } else { 4 }),
                        ..variant
                    },
                    a,
                    b,
                    partial: Coding::WORD,
                    b_transposed: true,
                    terms: if narrow { 1 } else { 4 },
                    sum: Some(sum),
                    anchors: product.b.packed().is_some()
                        && b.coding.cell.is_fixed()
                        && !is_centred(b.coding.cell, caps),
                    ..float
                }
            }
        }
    }

    pub fn targets(&self) -> usize {
        match self.variant.method {
            Method::Rows { targets } | Method::Buffered { targets, .. } => targets,
            _ => 1,
        }
    }

    /// Terms in one trip of the loop.
    pub fn trip(&self) -> usize {
        self.terms * self.variant.unroll
    }

    /// Whether a second loop takes the terms that fill no trip.
    pub fn has_tail(&self) -> bool {
        self.sum == Some(Summing::Fixed) && self.variant.looped
    }

    /// Panels are padded to a multiple of this many terms.
    pub fn granule(&self) -> usize {
        if self.has_tail() { self.terms } else { self.trip() }
    }

    /// The most terms in one partial sum. Fixed point adds up each trip first, so its running sum counts trips.
    pub fn longest_slice(&self, caps: &Caps) -> usize {
        let trips = longest_sum(caps) / 4;
        if self.has_tail() { (trips * self.trip()).min(trips.max(128) * 16) } else { longest_sum(caps) }
    }

    pub fn in_squares(&self) -> bool {
        matches!(self.variant.method, Method::Squares | Method::Halves)
    }

    /// Results that one fragment computes.
    pub fn results(&self) -> usize {
        if self.in_squares() { 4 } else { self.targets() * self.partial.cell.lanes() }
    }

    /// The texels in which each target holds the sums for a block of the result, and their arrangement.
    pub fn entry(&self, rows: usize, columns: usize) -> ([usize; 2], Arrangement) {
        let band = rows.div_ceil(self.targets());
        let across = columns.div_ceil(self.partial.cell.lanes());
        match self.variant.method {
            Method::Rows { .. } | Method::Bytes { .. } | Method::Halves => ([across, band], Arrangement::Rows),
            Method::Squares => ([columns.div_ceil(2), rows.div_ceil(2)], Arrangement::Squares),
            Method::Buffered { width, .. } => {
                let tall = across.div_ceil(width);
                ([width, band * tall], Arrangement::FoldedRows([width, tall]))
            }
            Method::Uniforms { width } => {
                let tall = rows.div_ceil(width);
                ([width, across * tall], Arrangement::FoldedColumns([width, tall]))
            }
        }
    }

    /// The work of a fragment that sums `terms`, in the units of `Pass::cost`.
    pub fn cost(&self, terms: usize) -> f64 {
        let per_term = match self.sum {
            None => 1.0 + self.targets() as f64 / 2.0,
            Some(Summing::Fixed | Summing::Floats) => 2.0,
            Some(Summing::Finite) => 5.0,
            Some(Summing::Wide) => 8.0,
        };
        16.0 + per_term * terms as f64
    }

    /// The fetches of a fragment that sums `terms`.
    pub fn fetches(&self, terms: usize) -> usize {
        match self.variant.method {
            Method::Rows { targets } => terms.div_ceil(4) * (4 + targets),
            Method::Buffered { .. } | Method::Squares | Method::Halves => terms,
            Method::Uniforms { .. } => terms.div_ceil(4),
            Method::Bytes { .. } => {
                [self.a, self.b].iter().map(|operand| terms.div_ceil(operand.coding.cell.lanes())).sum()
            }
        }
    }

    /// The power of two by which a sum of so many products of halves is divided, to be a half again.
    fn shrink(terms: usize) -> f64 {
        65_536.0 * terms.next_power_of_two() as f64
    }

    fn forms(&self) -> [([f32; 2], f64); 2] {
        [self.a, self.b].map(|operand| operand.form(self.half, self.sum != Some(Summing::Fixed)))
    }

    /// The `sum_gain` of `glsl/ops/product_scales.glsl`, for sums of `terms`.
    pub fn sum_gain(&self, terms: usize) -> Uniform {
        let gain: f64 = match self.variant.method {
            Method::Halves => {
                Self::shrink(terms) * f64::from(self.a.coding.exponent() + self.b.coding.exponent()).exp2()
            }
            _ => self.forms().iter().map(|(_, gain)| gain).product(),
        };
        let exponent = gain.log2().ceil();
        uniform("sum_gain", [(gain / exponent.exp2()) as f32, exponent as f32])
    }

    /// The uniforms for summing `terms`, apart from `row_step`.
    pub fn uniforms(&self, terms: usize, band: usize) -> Vec<Uniform> {
        let in_trips = match self.sum {
            Some(Summing::Fixed) if self.has_tail() => terms / self.trip() * self.trip(),
            Some(Summing::Fixed) => 0,
            _ => terms.next_multiple_of(self.trip()),
        };
        let mut all = vec![
            uniform("step_count", in_trips / self.terms),
            uniform("last_terms", terms.saturating_sub(in_trips)),
            uniform("band", band),
        ];
        if self.variant.method == Method::Halves {
            all.push(uniform("shrink", Self::shrink(terms).recip() as f32));
        } else if self.sum.is_some() {
            let [(a, _), (b, _)] = self.forms();
            all.extend([uniform("a_form", a), uniform("b_form", b), self.sum_gain(terms)]);
        }
        all
    }
}
