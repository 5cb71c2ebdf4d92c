//! What a kernel's shader finds in its uniforms, as data: a plan can take new arguments without its source.

use super::ir::{Kind, PassValue};
use super::{Call, Request, Stored};
use crate::format::wide;
use crate::plan::{Uniform, uniform};

/// A 32-bit value that the shader needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UniformSource {
    Fixed(u32),
    Argument { parameter: usize, component: usize },
    Pass(PassValue),
}

/// How to fill one component of a uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// The bits, read as this kind, and converted to a float.
    Number(UniformSource, Kind),
    /// One of the four bytes, lowest first.
    Byte(UniformSource, u32),
    /// One of the four components of a float as a wide number.
    Wide(UniformSource, usize),
    /// One of six numbers that decode a fixed-point tensor: its `range_uniform`, then two factors of its scale.
    Coding { parameter: usize, index: usize },
    /// Zero, except in the trial that checks only that the shader draws.
    Trial,
}

impl Rule {
    /// Whether its value can differ between two calls that share a plan.
    pub fn follows_call(self) -> bool {
        match self {
            Self::Number(origin, _) | Self::Byte(origin, _) | Self::Wide(origin, _) => {
                matches!(origin, UniformSource::Argument { .. })
            }
            Self::Coding { .. } => true,
            Self::Trial => false,
        }
    }

    pub fn value(self, call: &Call, inputs: &[Option<Stored>], pass: impl Fn(PassValue) -> usize) -> f32 {
        let bits = |origin| match origin {
            UniformSource::Fixed(bits) => bits,
            UniformSource::Argument { parameter, component } => call.bits(parameter, component),
            UniformSource::Pass(value) => pass(value) as u32,
        };
        match self {
            Self::Number(origin, Kind::Float) => f32::from_bits(bits(origin)),
            Self::Number(origin, Kind::Int) => bits(origin) as i32 as f32,
            Self::Number(origin, _) => bits(origin) as f32,
            Self::Byte(origin, byte) => (bits(origin) >> (8 * byte) & 255) as f32,
            Self::Wide(origin, component) => wide(f32::from_bits(bits(origin)))[component],
            Self::Coding { parameter, index } => inputs[parameter].map_or(0.0, |Stored { coding, .. }| {
                // The scale comes in two, as it may be out of range where the values are not.
                let [first, whole] = [(coding.exponent() / 2.0).floor(), coding.exponent()];
                coding
                    .range_uniform()
                    .get(index)
                    .copied()
                    .unwrap_or(if index == 4 { first } else { whole - first }.exp2())
            }),
            Self::Trial => 0.0,
        }
    }
}

/// The rules of the uniforms `u0`, `u1` and so on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Uniforms(pub Vec<Vec<Rule>>);

impl Uniforms {
    pub fn name(index: usize) -> String {
        format!("u{index}")
    }

    pub(super) fn values(&self, request: &Request, trial: bool, pass: impl Fn(PassValue) -> usize) -> Vec<Uniform> {
        let value = |&rule: &Rule| {
            if trial && rule == Rule::Trial { 1.0 } else { rule.value(request.call, request.inputs, &pass) }
        };
        let vectors = self.0.iter().map(|rules| [0, 1, 2, 3].map(|at| rules.get(at).map_or(0.0, value)));
        vectors.enumerate().map(|(index, vector)| uniform(Self::name(index), vector)).collect()
    }

    /// Finds room for one to four neighbouring components, and returns the GLSL that reads them.
    pub(super) fn place(&mut self, rules: &[Rule]) -> String {
        let existing = self.0.iter().enumerate().find_map(|(index, vector)| {
            vector.windows(rules.len()).position(|found| found == rules).map(|at| (index, at))
        });
        let (index, at) = existing.unwrap_or_else(|| {
            let index = self.0.iter().position(|vector| vector.len() + rules.len() <= 4).unwrap_or(self.0.len());
            self.0.resize(self.0.len().max(index + 1), Vec::new());
            self.0[index].extend(rules);
            (index, self.0[index].len() - rules.len())
        });
        format!("{}.{}", Self::name(index), &"xyzw"[at..at + rules.len()])
    }
}
