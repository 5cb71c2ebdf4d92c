//! Generates a shader's loads and stores from the table of cells.

use super::{Piece, Shader, glsl};
use crate::format::{Cell, wide};

/// Exact powers of two, wide numbers, and the codec of `Storage::Rgba8`, in the order they need each other.
pub(crate) const WORD_CODEC: [Piece; 5] = [
    glsl!("lib/opaque.glsl"),
    glsl!("codec/bytes.glsl"),
    glsl!("lib/pow2.glsl"),
    glsl!("lib/wide.glsl"),
    glsl!("codec/word.glsl"),
];

const COMPACT_CODEC: [Piece; 2] = [glsl!("codec/compact.glsl"), glsl!("codec/compact_wide.glsl")];

/// How a shader holds a real number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Real {
    /// The chip's own float.
    Float,
    /// As in `glsl/lib/wide.glsl`.
    Wide,
}

impl Real {
    /// What serves between two cells: the chip's own floats if either is one.
    pub fn between(source: Cell, target: Cell) -> Self {
        if source == Cell::Float || target == Cell::Float { Self::Float } else { Self::Wide }
    }
    pub fn glsl_type(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Wide => "vec4",
        }
    }

    /// `value` for a `vec4` uniform.
    pub fn uniform(self, value: f32) -> [f32; 4] {
        match self {
            Self::Float => [value; 4],
            Self::Wide => wide(value),
        }
    }
}

impl Shader {
    /// Adds `LANES`, and `lane_of(texel, lane)`, which moves one cell to the first channels.
    pub fn lanes(self, cell: Cell) -> Self {
        self.define("LANES", cell.lanes()).pieces([glsl!("codec/cell.glsl")])
    }

    /// Adds `bits_of(cell)`, which gives the texel of a word.
    pub fn bits(self, cell: Cell) -> Self {
        let floats = (cell == Cell::Float).then_some(glsl!("codec/float.glsl"));
        self.define("bits_of(cell)", cell.row().bits).pieces(WORD_CODEC).pieces(floats)
    }

    /// Adds the type `Real`, with `load(cell)` for `source` and `store(value)` for `target`.
    pub fn codecs(self, real: Real, source: Cell, target: Cell) -> Self {
        let (own, [from_other, to_other]) = match real {
            Real::Float => (0, ["float_from_wide", "wide_from_float"]),
            Real::Wide => (1, ["wide_from_float", "float_from_wide"]),
        };
        let [load, store] = [(source, true), (target, false)].map(|(cell, loads)| {
            let codecs = cell.row().codecs;
            match (codecs[own], codecs[1 - own], loads) {
                (Some(codec), _, _) => if loads { codec.load } else { codec.store }.to_owned(),
                (_, Some(codec), true) => format!("{from_other}({})", codec.load),
                (_, Some(codec), false) => codec.store.replace("value", &format!("{to_other}(value)")),
                (None, None, _) => unreachable!("every cell has a codec"),
            }
        });
        let functions =
            format!("Real load(vec4 cell) {{ return {load}; }}\nvec4 store(Real value) {{ return {store}; }}\n");
        let has_halves = source == Cell::Half || target == Cell::Half;
        self.define("Real", real.glsl_type())
            .flag("SCALED_SOURCE", source.is_scaled())
            .flag("SCALED_TARGET", target.is_scaled())
            .pieces(WORD_CODEC)
            .pieces((real == Real::Float || has_halves).then_some(glsl!("codec/float.glsl")))
            .pieces(has_halves.then_some(glsl!("codec/half.glsl")))
            .pieces(COMPACT_CODEC.into_iter().filter(|_| source.is_compact() || target.is_compact()))
            .pieces([glsl!("codec/split.glsl"), glsl!("codec/fixed.glsl"), glsl!("codec/ranges.glsl")])
            .pieces([Piece::generated(functions)])
    }
}
