//! The members of the family of `glsl/network/planes.glsl`.

use std::rc::Rc;

use super::walk::Walk;
use crate::caps::{Caps, Family};
use crate::format::{BOUNDED_UNIT, Cell, Coding, TexelType, ValueRange};
use crate::plan::{Program, Trial, Uniform, Varyings, uniform};
use crate::shader::{Piece, Shader, WORD_CODEC, glsl};

pub(super) const WEIGHT_SAMPLERS: [&str; 4] = ["weights0", "weights1", "weights2", "weights3"];
/// What the second byte of a compact layer's weight counts, in units of the first. It overlaps that by a bit.
pub(super) const LOW_SHARE: f64 = 1.0 / 128.0;
/// Keeps the small residue of the weights' zero point among the normal halves.
const HALF_RESIDUE_SCALE: f64 = 1.0 / 1024.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Combine {
    Mix = 0,
    Weigh = 1,
    Add = 2,
    Largest = 3,
}

/// How a shader takes the source's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    /// As they are sampled, from 0 to 1, with their zero point folded into the bias. Floats are read so too.
    Sampled,
    /// As whole steps from their zero point.
    Whole,
    /// The same, scaled so that sums of whole products stay within fp16, and no product is flushed.
    Scaled,
}

impl Reading {
    /// What one step of a byte is in the shader.
    pub fn unit(self) -> f64 {
        match self {
            Self::Sampled => 1.0 / 255.0,
            Self::Whole => 1.0,
            Self::Scaled => 1.0 / 8192.0,
        }
    }
}

/// Where a shader gets its weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Supply {
    None,
    /// From uniforms, which takes a draw for each plane.
    Fed,
    /// From textures, as they are sampled.
    Sampled,
    /// From textures, rounded to whole steps from their zero point.
    Whole,
}

/// What follows a layer's own clamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Closing {
    /// Nothing, and the target's own saturation is that clamp.
    Saturate,
    Clamp,
    AddSkip,
    LookUp,
}

/// What a float of one is among a shader's terms.
pub(super) fn float_unit(cell: Cell, half: bool) -> f64 {
    match cell {
        Cell::Unsigned if !half => 524_288.0,
        Cell::Bounded => BOUNDED_UNIT.into(),
        _ => 1.0,
    }
}

#[derive(Clone, Debug)]
pub(super) struct Form {
    /// Of the source.
    pub cell: Cell,
    pub skip_cell: Cell,
    pub result_cell: Cell,
    pub combine: Combine,
    pub reading: Reading,
    pub supply: Supply,
    pub closing: Closing,
    pub walk: Walk,
    pub half: bool,
    /// Whether its loops are shaped so that a VideoCore IV keeps both threads: with few registers, and a fetch after them.
    pub spares_threads: bool,
    /// Whether the weights of a term's lanes follow each other in one texture, as llvmpipe finds them soonest.
    /// Otherwise each lane has a texture, and one place serves for all.
    pub interleaves: bool,
}

impl Form {
    /// The lanes of the source that each have their own vector of weights.
    pub fn mixed_lanes(&self) -> usize {
        if self.combine == Combine::Mix { self.cell.lanes() } else { 1 }
    }

    /// The texels of a term in each texture of weights.
    pub fn texels_in_term(&self) -> usize {
        if self.interleaves { self.mixed_lanes() } else { 1 }
    }

    /// In each term.
    pub fn weight_fetches(&self) -> usize {
        if matches!(self.supply, Supply::Sampled | Supply::Whole) { self.mixed_lanes() } else { 0 }
    }

    /// Whether the sum starts from the bias over the gain, which then takes no registers through the loops.
    pub fn starts_from_bias(&self) -> bool {
        self.spares_threads && self.cell == Cell::Unorm8 && self.combine == Combine::Mix
    }

    pub fn feed_vectors(&self) -> usize {
        self.walk.terms() * self.mixed_lanes() + 2
    }

    pub fn fetches(&self) -> usize {
        let last = match self.closing {
            Closing::AddSkip => 1,
            Closing::LookUp => 4,
            Closing::Saturate | Closing::Clamp => 0,
        };
        self.walk.terms() * (1 + self.weight_fetches()) + last + usize::from(self.spares_threads)
    }

    fn samples_codes(&self) -> bool {
        self.supply == Supply::Sampled && self.result_cell != Cell::Half
    }

    /// Whether the zero point comes off each weight. Singles can take it off the whole sum.
    fn centres_weights(&self) -> bool {
        self.samples_codes() && (self.half || self.combine == Combine::Weigh)
    }

    /// Whether it sums the source, for the zero point of the weights or for what a half cannot hold of that.
    fn sums_source(&self) -> bool {
        self.samples_codes() && if self.half { self.cell == Cell::Unorm8 } else { self.combine == Combine::Mix }
    }

    /// `zero` is what a weight of zero is sampled as, or its code if the weights are rounded.
    pub fn zero_uniforms(&self, source_zero: f64, zero: f64) -> [Uniform; 3] {
        let offset = match self.supply {
            Supply::Whole => 0.5 - zero,
            _ if !self.centres_weights() => 0.0,
            _ if self.half => -half::f16::from_f64(zero).to_f64(),
            _ => -zero,
        };
        let residue = (-zero - offset) / if self.half { HALF_RESIDUE_SCALE } else { 1.0 };
        [
            uniform("source_offset", (0.5 - source_zero) as f32),
            uniform("weights_offset", offset as f32),
            uniform("weights_residue", if self.sums_source() { residue as f32 } else { 0.0 }),
        ]
    }

    fn instructions(&self) -> usize {
        let decoding = match (self.cell, self.reading) {
            (Cell::Signed, _) => 12,
            (Cell::Unsigned, _) => 7,
            (Cell::Bounded, _) => 4,
            (_, Reading::Sampled) => 0,
            _ => 3,
        };
        let weight = match self.supply {
            Supply::None | Supply::Fed => 1,
            Supply::Sampled => 2 + usize::from(self.centres_weights()),
            Supply::Whole => 4,
        };
        // Interleaved weights each need coordinates of their own.
        let addresses = if self.interleaves && self.supply != Supply::Fed { 4 * (self.mixed_lanes() - 1) } else { 0 };
        let term = 2 + decoding + usize::from(self.sums_source()) + weight * self.mixed_lanes() + addresses;
        let end = if self.cell == Cell::Unorm8 { 20 } else { 56 };
        self.walk.unrolled_terms() * term + 8 * self.walk.loops() + end
    }

    pub fn cost(&self) -> f64 {
        let trips = self.walk.terms() / self.walk.unrolled_terms();
        self.fetches().max(self.instructions() * trips / 4) as f64
    }

    pub fn program(&self, caps: &Caps) -> Rc<Program> {
        let named = |cell: &Cell| format!("CELL_{cell:?}").to_uppercase();
        let Self {
            cell,
            skip_cell,
            result_cell,
            combine,
            reading,
            supply,
            closing,
            walk,
            half,
            spares_threads,
            interleaves,
        } = self;
        let looped = "-looped".repeat(walk.loops());
        let mut shader = Shader::new(format!("layer-planes-{combine:?}-{cell:?}-{}{looped}", walk.unrolled_terms()))
            .define("CELL", named(cell))
            .define("SKIP_CELL", named(skip_cell))
            .define("RESULT_CELL", named(result_cell))
            .define("COMBINE", *combine as u8)
            .option("FED", *supply == Supply::Fed, "-fed")
            .option("ROUNDS_SOURCE", *reading != Reading::Sampled, "-whole-source")
            .define("SOURCE_SCALE", format!("{:.13}", reading.unit()))
            .option("ROUNDS_WEIGHTS", *supply == Supply::Whole, "-whole-weights")
            .flag("ENDS_WITH_FETCH", *spares_threads)
            .flag("STARTS_FROM_BIAS", self.starts_from_bias())
            .flag("INTERLEAVED", *interleaves)
            .flag("IN_ORDER", *half && self.weight_fetches() > 1 && caps.family == Family::Other)
            .flag("CENTRES_WEIGHTS", self.centres_weights())
            .flag("SUMS_SOURCE", self.sums_source())
            .define("RESIDUE_SCALE", format!("{:?}", if *half { HALF_RESIDUE_SCALE } else { 1.0 }))
            .define("LOW_SHARE", format!("{LOW_SHARE:?}"))
            .option("CLAMPS", *closing != Closing::Saturate, "-clamp")
            .option("ADDS_SKIP", *closing == Closing::AddSkip, "-skip")
            .option("LOOKS_UP", *closing == Closing::LookUp, "-table")
            .pieces((*cell != Cell::Unorm8).then_some(glsl!("codec/compact.glsl")))
            .pieces(WORD_CODEC.into_iter().chain([glsl!("codec/float.glsl")]).filter(|_| *cell != Cell::Unorm8))
            .pieces([
                glsl!("lib/opaque.glsl"),
                glsl!("network/planes.glsl"),
                Piece::generated(walk.main(self.weight_fetches() > 0, caps)),
            ])
            .longer(self.instructions() as u32);
        if *supply == Supply::Fed {
            shader = shader.define("FEED_VECTORS", self.feed_vectors()).define("VECTORS_IN_TERM", self.mixed_lanes());
        }
        (shader.takes_mesh, shader.loop_iterations) = (true, walk.iterations() as u32);
        Program::new(shader, Some(self.trial()))
    }

    /// Every term is the same, and the gain and the bias make three eighths of their sum.
    fn trial(&self) -> Trial {
        let is_bytes = self.cell == Cell::Unorm8;
        let [coding, skip, result] = [self.cell, self.skip_cell, self.result_cell].map(|cell| match cell {
            Cell::Unorm8 => Coding::new(cell, ValueRange::from_zero(1.0)),
            cell => Coding::plain(cell),
        });
        let terms = match self.combine {
            Combine::Largest => 1.0,
            _ => (self.walk.unrolled_terms() << self.walk.loops()) as f64,
        };
        // A fed shader has one number for its weights, gain and bias, so its sum is set by that.
        let (code, source_zero, fed) = (51.0, 17.0, 0.25);
        let source = if self.reading == Reading::Sampled {
            code / 255.0 * float_unit(self.cell, self.half)
        } else {
            (code - source_zero) * self.reading.unit()
        };
        let (weight, zero) = match self.supply {
            Supply::None => (1.0, 0.0),
            Supply::Fed => (fed, 0.0),
            Supply::Sampled if self.result_cell == Cell::Half => (0.8, 0.0),
            Supply::Sampled => (0.3, 0.5),
            Supply::Whole => (4.0, 200.0),
        };
        let lanes = match (self.result_cell, self.supply) {
            (cell, Supply::Sampled) if cell.is_compact() => self.mixed_lanes() as f64 * (1.0 + LOW_SHARE),
            _ => self.mixed_lanes() as f64,
        };
        let sum = terms * lanes * source * weight;
        let [scale, gain, bias] = match self.half {
            true => [sum.recip(), 0.25, 0.125],
            false if self.starts_from_bias() => [1.0, 0.25 / sum, 0.5 * sum],
            false => [1.0, 0.25 / sum, 0.125],
        };
        let (own, feed) = match self.supply {
            // Without a scale of its own, the sum decides which number gives that result.
            Supply::Fed if !self.half => {
                let each = sum / fed;
                (0.375, ((1.0 + 1.5 * each).sqrt() - 1.0) / (2.0 * each))
            }
            Supply::Fed => (2.0 * fed, fed),
            _ => (0.375, 0.0),
        };
        let expected = match self.closing {
            Closing::Saturate | Closing::Clamp => own,
            Closing::AddSkip => own + 0.2,
            Closing::LookUp => 0.8,
        };
        let weights =
            if self.result_cell == Cell::Half { result } else { Coding::new(Cell::Unorm8, ValueRange::from_zero(1.0)) };
        let mut trial = Trial::expecting(result, expected as f32, 0.03)
            .texture("source", coding, 0.2)
            .texture("skip", skip, 0.2)
            .uniforms(self.walk.uniforms([0.0; 3], true))
            .uniforms(self.zero_uniforms(source_zero, zero))
            .uniform("sum_scale", scale as f32)
            .uniform("limits", [0.1, 0.9, 0.1, 0.9])
            .uniform("skip_factors", [1.0 / 255.0, 1.0 / 255.0, 0.5, 0.5]);
        trial = WEIGHT_SAMPLERS.into_iter().fold(trial, |trial, name| trial.texture(name, weights, 0.8));
        trial.textures.extend(is_bytes.then(|| ("table".into(), TexelType::Bytes, vec![204; 4])));
        trial.varyings = Varyings { gain: [gain as f32; 4], bias: [bias as f32; 4], ..Varyings::default() };
        trial.feed = (self.supply == Supply::Fed).then(|| ([feed as f32; 4], self.feed_vectors(), false));
        trial
    }
}
