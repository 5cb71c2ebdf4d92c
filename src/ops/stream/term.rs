//! How a stored element is read as a term, and how terms are ordered.

use super::index::bytes;
use crate::format::{Cell, Coding, ValueRange};
use crate::plan::{Trial, Uniform, uniform};
use crate::shader::{Shader, glsl};

/// What the bits of a cell mean. Bytes and fixed-point codes are unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Real,
    Signed,
    Unsigned,
}

/// Turns an element into 0 or 1. The numbers are those of `load.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Test {
    None = 0,
    NonZero = 1,
    Finite = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Term {
    pub cell: Cell,
    pub number: Number,
    pub test: Test,
    /// The bits of an integer or a fixed-point code that mean zero.
    pub zero: u32,
}

impl Term {
    pub const COUNT: Self = Self::word(Number::Unsigned);

    pub const fn word(number: Number) -> Self {
        Self { cell: Cell::Word, number, test: Test::None, zero: 0 }
    }

    /// What the term means once it is tested.
    pub fn tested(self) -> Number {
        if self.test == Test::None { self.number } else { Number::Unsigned }
    }

    /// The term that a cell with these bits gives.
    pub fn of(self, bits: u32) -> u32 {
        match (self.test, self.number) {
            (Test::None, _) => bits,
            (Test::NonZero, Number::Real) => u32::from(bits << 1 != 0),
            (Test::NonZero, _) => u32::from(bits != self.zero),
            (Test::Finite, _) => u32::from(f32::from_bits(bits).is_finite()),
        }
    }

    /// A shader called `name` that has `word` and `stored` of `load.glsl`.
    pub(super) fn shader(self, name: &str) -> Shader {
        let real = self.number == Number::Real;
        let test = ["", "-nonzero", "-finite"][self.test as usize];
        Shader::new(format!("{name}-{:?}{}{test}", self.cell, if real { "-real" } else { "" }))
            .flag("FLOAT_CELLS", self.cell == Cell::Float)
            .flag("REAL", real)
            .define("TEST", self.test as u8)
            .bits(self.cell)
            .lanes(self.cell)
            .pieces([glsl!("stream/words.glsl"), glsl!("stream/load.glsl")])
    }

    /// An estimate of what `word` adds to a shader.
    pub(super) fn instructions(self) -> u32 {
        let lanes = if self.cell.lanes() > 1 { 10 } else { 0 };
        3 + lanes + if self.test == Test::None { 0 } else { 8 }
    }

    /// Bits that make a telling trial: negative where they can be, and large enough to carry.
    pub(super) fn sample(self) -> u32 {
        match self.number {
            Number::Real => (-2.75f32).to_bits(),
            _ => 0xC3D2_E1F0 & u32::MAX >> (32 - 8 * self.cell.size()),
        }
    }

    /// A trial whose `source` holds the sample.
    pub(super) fn trial(self, expected: u32, tolerance: f32) -> Trial {
        let coding = Coding::new(self.cell, ValueRange::from_zero(self.cell.last_code() as f32));
        let value = if self.cell.is_fixed() { self.sample() as f32 } else { f32::from_bits(self.sample()) };
        Trial::expecting(Coding::WORD, f32::from_bits(expected), tolerance)
            .texture("source", coding, value)
            .uniform("zero_code", bytes(self.zero))
    }
}

/// An order of terms, as a map to unsigned keys that ascend. The two zeros share a key, as do all NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ranking {
    pub descending: bool,
    pub nan_first: bool,
}

impl Ranking {
    pub const ASCENDING: Self = Self { descending: false, nan_first: false };
    const SIGN: u32 = 1 << 31;

    pub fn key(self, number: Number, bits: u32) -> u32 {
        let ascending = match number {
            Number::Real if f32::from_bits(bits).is_nan() => return if self.nan_first { 0 } else { u32::MAX },
            Number::Real if bits > Self::SIGN => !bits,
            Number::Real => bits | Self::SIGN,
            Number::Signed => bits ^ Self::SIGN,
            Number::Unsigned => bits,
        };
        if self.descending { !ascending } else { ascending }
    }

    /// The bits that have an ascending key.
    pub fn bits_of(number: Number, key: u32) -> u32 {
        match number {
            Number::Real if key < Self::SIGN => !key,
            Number::Real | Number::Signed => key ^ Self::SIGN,
            Number::Unsigned => key,
        }
    }

    /// The uniforms of `key.glsl`.
    pub(super) fn uniforms(self, number: Number) -> [Uniform; 3] {
        let nan_byte = if self.nan_first { 0.0 } else { 255.0 };
        [
            uniform("keys_are_signed", number == Number::Signed),
            uniform("descends", self.descending),
            uniform("nan_byte", nan_byte),
        ]
    }
}
