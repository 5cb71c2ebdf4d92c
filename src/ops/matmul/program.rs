//! A kernel's shaders, and their known answers.

use std::rc::Rc;

use super::Method;
use super::kernel::{Microkernel, Summing};
use super::operand::Operand;
use crate::caps::Caps;
use crate::expr::GlslFunction;
use crate::format::{Cell, Coding};
use crate::ops::epilogue::uniforms_of;
use crate::plan::{Program, Trial};
use crate::shader::{Real, Shader, glsl};

/// The exponent field of 1.
const UNIT_FIELD: f32 = 127.0;

impl Microkernel {
    /// Under [`Method::Halves`], the epilogue is left to [`widening`](Self::widening).
    pub fn program(&self, caps: &Caps, epilogue: Option<&GlslFunction>) -> Rc<Program> {
        let (unroll, of_halves) = (self.variant.unroll, self.variant.method == Method::Halves);
        let mut name = format!("product-{}", self.variant);
        if let Some(sum) = self.sum {
            name += &format!("-{sum:?}-{}-{}", self.a.name(), self.b.name()).replace('_', "-");
        }
        let real = if of_halves { Real::Float } else { Real::between(self.partial.cell, self.partial.cell) };
        let mut shader = Shader::new(name)
            .option("B_TRANSPOSED", self.b_transposed && self.sum.is_none(), "-transposed")
            .option("GROUPED", self.grouped, "-grouped")
            .option("B_ANCHORS", self.anchors, "-anchors")
            .epilogue(real, epilogue, self.results())
            .longer(self.instructions(caps))
            .define("MULTIPLY_ADDS", self.trip() * self.results())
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
            Method::Squares | Method::Halves => {
                shader.flag("OF_HALVES", of_halves).pieces([glsl!("ops/product_squares.glsl")])
            }
            Method::Uniforms { .. } => shader.pieces([glsl!("ops/product_uniforms.glsl")]),
            Method::Bytes { .. } => self
                .scaling_back(shader)
                .define("A_SPAN", format_args!("{:e}", self.a.span(caps.half())))
                .define("B_SPAN", format_args!("{:e}", self.b.span(caps.half())))
                .flag("VECTOR_CHIP", caps.has_vector_unit())
                .flag("FETCH_LAST", caps.workarounds.inexact_exp2 && !caps.has_vector_unit())
                .define("B_IS_UNORM8", self.b.coding.cell == Cell::Unorm8)
                .define("SUM", self.sum.map_or(0, |sum| sum as u8))
                .define("TERMS", self.terms)
                .define("A_TERMS", self.a.name() + "_terms")
                .define("B_TERMS", self.b.name() + "_terms")
                .pieces((self.sum == Some(Summing::Floats)).then_some(glsl!("codec/float.glsl")))
                .pieces([glsl!("codec/split.glsl"), glsl!("ops/product_terms.glsl"), glsl!("ops/product_bytes.glsl")]),
        };
        shader.targets = self.targets() as u32;
        shader.loop_iterations = if self.variant.looped { caps.side } else { 0 };
        Program::new(shader, Some(self.trial().uniforms(uniforms_of(epilogue, true))))
    }

    /// The second pass of [`Method::Halves`].
    pub fn widening(&self, epilogue: Option<&GlslFunction>) -> Rc<Program> {
        let shader = self
            .scaling_back(Shader::new("product-widen").epilogue(Real::Wide, epilogue, 1))
            .lanes(Cell::Half)
            .pieces([glsl!("codec/float.glsl"), glsl!("ops/product_widen.glsl")])
            .longer(112);
        let trial = Trial::expecting(Coding::WORD, -5.0, 0.0).texture("source", Coding::halves(0), -1.25);
        let trial = with_unit_fields(trial).uniform("sum_gain", [1.0, 2.0]).uniforms(uniforms_of(epilogue, true));
        Program::new(shader, Some(trial))
    }

    fn scaling_back(&self, shader: Shader) -> Shader {
        shader
            .option("A_NARROWED", self.a.narrowed, "-narrowed-a")
            .option("B_NARROWED", self.b.narrowed, "-narrowed-b")
            .pieces([glsl!("ops/product_scales.glsl")])
    }

    /// Fitted to what Mesa's etnaviv compiler makes of these shaders.
    fn instructions(&self, caps: &Caps) -> u32 {
        let power = match (caps.workarounds.inexact_exp2, caps.half()) {
            (false, _) => 1,
            (true, false) => 11,
            (true, true) => 24,
        };
        let reading = |operand: Operand| match (operand.coding.cell, operand.planes) {
            (Cell::Split, _) => 20 * self.terms + if self.sum == Some(Summing::Floats) { 4 * power + 4 } else { 0 },
            (Cell::Fixed16, true) => 5,
            (Cell::Fixed16, false) => 12,
            _ => 3,
        };
        let both = reading(self.a) + reading(self.b);
        let ending = 72 + power + 10 * (usize::from(self.a.narrowed) + usize::from(self.b.narrowed));
        let (fixed, step) = match self.sum {
            None => (16, 12 + 6 * self.targets()),
            Some(Summing::Fixed) => (ending + 24 + both, both + 1),
            Some(Summing::Floats) => (ending + 24, both + 1),
            Some(Summing::Finite) => (ending, 8 + (15 + power) * self.terms),
            Some(Summing::Wide) => (ending, 28 + power + self.terms * power + both),
        };
        (fixed + step * self.variant.unroll) as u32
    }

    fn trial(&self) -> Trial {
        let of_halves = self.variant.method == Method::Halves;
        let (mut kernel, (left, a), (right, b)) = (self.clone(), self.a.for_trial(1.5), self.b.for_trial(-0.75));
        (kernel.a, kernel.b) = (left, right);
        let terms = match self.sum {
            Some(Summing::Fixed) if self.has_tail() => self.trip() + 7,
            Some(Summing::Fixed) => self.trip() - 1,
            _ => self.trip() * if self.variant.looped { 2 } else { 1 },
        };
        let expected = a * b * terms as f32;
        let anchor = kernel.b.coding.range_uniform()[0];
        let tolerance = if self.a.coding.cell.is_fixed() || self.b.coding.cell.is_fixed() { 0.02 } else { 0.0 };
        let output = if of_halves { Coding::halves(kernel.sum_gain(terms).values[1] as i8) } else { self.partial };
        let mut trial = with_unit_fields(Trial::expecting(output, expected, tolerance * expected.abs()))
            .texture("anchors", Coding::BYTES, anchor)
            .uniforms(kernel.uniforms(terms, 1));
        for (name, operand, value) in [("a", left, a), ("b", right, b)] {
            trial.textures.push((name.into(), operand.coding.cell.texel_type(), operand.texels_of(value)));
        }
        trial.feed = match self.variant.method {
            Method::Buffered { .. } => Some(([a; 4], self.feed_len, true)),
            Method::Uniforms { .. } => Some(([b; 4], self.feed_len, false)),
            _ => None,
        };
        trial
    }
}

fn with_unit_fields(trial: Trial) -> Trial {
    trial.texture("a_fields", Coding::BYTES, UNIT_FIELD).texture("b_fields", Coding::BYTES, UNIT_FIELD)
}
