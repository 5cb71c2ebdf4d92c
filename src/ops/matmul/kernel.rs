//! A variant fitted to one product: its panels' codings, its shader and its known answer.

use std::rc::Rc;

use super::{Method, Product, Right, Variant};
use crate::caps::Caps;
use crate::expr::GlslFunction;
use crate::format::{Cell, Coding, ValueRange};
use crate::ops::epilogue::uniforms_of;
use crate::ops::remap::Arrangement;
use crate::plan::{Program, Trial, Uniform, uniform};
use crate::shader::{Real, Shader, glsl};

/// Vectors in the uniform block, where the device has that many.
const LONGEST_BLOCK: u32 = 4096;

/// With no more terms than this, a draw from a uniform buffer costs less than starting it.
pub(super) const SHORT_ROWS: usize = 128;

/// How a kernel on RGBA8 sums. The numbers are those of `glsl/ops/product_bytes.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Summing {
    Fixed = 0,
    Finite = 1,
    Wide = 2,
}

#[derive(Clone, Debug)]
pub(super) struct Microkernel {
    pub variant: Variant,
    pub a: Coding,
    pub b: Coding,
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
    /// `None` on Float.
    sum: Option<Summing>,
    anchors: bool,
}

impl Microkernel {
    pub fn new(variant: Variant, product: &Product, caps: &Caps) -> Self {
        let float = Self {
            variant,
            a: Coding::FLOAT,
            b: Coding::FLOAT,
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
            Method::Bytes { narrow } => {
                let panel = |own: Coding| if own.cell.is_fixed() && !narrow { own } else { Coding::split(caps.half()) };
                let (a, b) = (panel(product.a.data.coding), panel(product.b.coding()));
                let sum = match (a.cell.is_fixed(), b.cell.is_fixed()) {
                    (true, true) => Summing::Fixed,
                    (false, false) if product.finite && !caps.half() => Summing::Finite,
                    _ => Summing::Wide,
                };
                Self {
                    a,
                    b,
                    partial: Coding::WORD,
                    b_transposed: true,
                    terms: if narrow || sum == Summing::Finite { 1 } else { 4 },
                    sum: Some(sum),
                    anchors: product.b.packed().is_some_and(|packed| packed.row_ranges.is_some()),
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

    /// Steps in one trip of the loop.
    fn unroll(&self) -> usize {
        // Steps of a single term are cheap, so twice as many fit.
        let doubled = self.sum == Some(Summing::Finite) && self.variant.unroll > 1;
        self.variant.unroll << u8::from(doubled)
    }

    /// Terms in one trip of the loop. Panels are padded to a multiple of it.
    pub fn granule(&self) -> usize {
        self.terms * self.unroll()
    }

    /// Results that one fragment computes.
    pub fn results(&self) -> usize {
        self.targets() * self.partial.cell.lanes()
    }

    /// The texels in which each target holds the sums for a block of the result, and their arrangement.
    pub fn entry(&self, rows: usize, columns: usize) -> ([usize; 2], Arrangement) {
        let band = rows.div_ceil(self.targets());
        let across = columns.div_ceil(self.partial.cell.lanes());
        match self.variant.method {
            Method::Rows { .. } | Method::Bytes { .. } => ([across, band], Arrangement::Rows),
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
            Some(Summing::Fixed) => 2.0,
            Some(Summing::Finite) => 5.0,
            Some(Summing::Wide) => 8.0,
        };
        16.0 + per_term * terms as f64
    }

    /// The uniforms for summing `terms`, apart from `row_step`.
    pub fn uniforms(&self, terms: usize, band: usize) -> Vec<Uniform> {
        let ranges =
            [("a_range", self.a), ("b_range", self.b)].into_iter().filter(|(_, coding)| coding.cell.is_fixed());
        let counts = [
            uniform("step_count", terms.next_multiple_of(self.granule()) / self.terms),
            uniform("term_count", terms),
            uniform("band", band),
            uniform("sum_exponent", self.a.exponent() + self.b.exponent()),
        ];
        ranges.map(|(name, coding)| uniform(name, coding.range_uniform())).chain(counts).collect()
    }

    /// Whether a slice of `terms` needs the shader that masks its padding.
    pub fn is_ragged(&self, terms: usize) -> bool {
        self.sum == Some(Summing::Fixed) && terms % self.granule() != 0
    }

    pub fn program(&self, caps: &Caps, ragged: bool, epilogue: Option<&GlslFunction>) -> Rc<Program> {
        let unroll = self.unroll();
        // A finite sum takes one term a step anyway. Under one name, a refused shader is compiled only once.
        let method =
            if self.sum == Some(Summing::Finite) { Method::Bytes { narrow: false } } else { self.variant.method };
        let mut name = format!("product-{}", Variant { method, ..self.variant });
        if let Some(sum) = self.sum {
            name += &format!("-{sum:?}-{:?}-{:?}", self.a.cell, self.b.cell);
        }
        let mut shader = Shader::new(name)
            .option("B_TRANSPOSED", self.b_transposed && self.sum.is_none(), "-transposed")
            .option("GROUPED", self.grouped, "-grouped")
            .option("B_ANCHORS", self.anchors, "-anchors")
            .option("RAGGED", ragged, "-ragged")
            .epilogue(Real::between(self.partial.cell, self.partial.cell), epilogue, self.results())
            .longer(self.instructions(caps))
            .define("MULTIPLY_ADDS", self.granule() * self.results())
            .flag("LOOPS", self.variant.looped)
            .define("LOOP_BOUND", format!("{}.0", caps.side.max(1024)))
            .define("UNROLL", unroll)
            .repeat("EACH_UNROLLED", unroll)
            .define("FEED_VECTORS", self.feed_len)
            .pieces([glsl!("lib/cursor.glsl"), glsl!("ops/product_operands.glsl")]);
        shader = match self.variant.method {
            Method::Rows { targets } | Method::Buffered { targets, .. } => shader
                .repeat("EACH_TARGET", targets)
                .flag("A_IN_BUFFER", self.feed_len > 0)
                .pieces([glsl!("ops/product_rows.glsl")]),
            Method::Squares => shader.pieces([glsl!("ops/product_squares.glsl")]),
            Method::Uniforms { .. } => shader.pieces([glsl!("ops/product_uniforms.glsl")]),
            Method::Bytes { .. } => {
                let loader = |coding: Coding| format!("{:?}_terms", coding.cell).to_lowercase();
                shader
                    .define("SUM", self.sum.map_or(0, |sum| sum as u8))
                    .define("TERMS", self.terms)
                    .define("A_TERMS", loader(self.a))
                    .define("B_TERMS", loader(self.b))
                    .pieces([glsl!("codec/split.glsl"), glsl!("codec/fixed.glsl"), glsl!("ops/product_bytes.glsl")])
            }
        };
        shader.targets = self.targets() as u32;
        shader.loop_iterations = if self.variant.looped { caps.side } else { 0 };
        Program::new(shader, Some(self.trial(ragged).uniforms(uniforms_of(epilogue, true))))
    }

    /// Fitted to what Mesa's etnaviv compiler makes of these shaders.
    fn instructions(&self, caps: &Caps) -> u32 {
        let power = match (caps.workarounds.inexact_exp2, caps.half()) {
            (false, _) => 1,
            (true, false) => 11,
            (true, true) => 24,
        };
        let splits = [self.a, self.b].iter().filter(|coding| coding.cell == Cell::Split).count();
        let (fixed, step) = match self.sum {
            None => (16, 12 + 6 * self.targets()),
            Some(Summing::Fixed) => (72 + power, 20),
            Some(Summing::Finite) => (72 + power, 28 + power),
            Some(Summing::Wide) => (72 + power, 28 + power + self.terms * (power + 20 * splits)),
        };
        (fixed + step * self.unroll()) as u32
    }

    fn trial(&self, ragged: bool) -> Trial {
        const A: f32 = 1.5;
        const B: f32 = -0.75;
        let known = |coding: Coding| coding.with_range(ValueRange::around_zero(2.0));
        let kernel = Self { a: known(self.a), b: known(self.b), ..self.clone() };
        let terms = self.granule() * if self.variant.looped { 2 } else { 1 } - usize::from(ragged);
        let expected = A * B * terms as f32;
        let [anchor_high, anchor_low, ..] = kernel.b.range_uniform();
        let anchor = f32::from_le_bytes([anchor_low as u8, anchor_high as u8, 0, 0]);
        let tolerance = if self.a.cell.is_fixed() || self.b.cell.is_fixed() { 0.02 } else { 0.0 };
        let mut trial = Trial::expecting(self.partial, expected, tolerance * expected.abs())
            .texture("a", kernel.a, A)
            .texture("b", kernel.b, B)
            .texture("anchors", Coding::WORD, anchor)
            .uniforms(kernel.uniforms(terms, 1));
        trial.feed = match self.variant.method {
            Method::Buffered { .. } => Some(([A; 4], self.feed_len, true)),
            Method::Uniforms { .. } => Some(([B; 4], self.feed_len, false)),
            _ => None,
        };
        trial
    }
}
