//! What a kernel's shader finds in its uniforms, as data: a plan can take new arguments without its source.

use super::ir::{Kind, PassValue};
use super::reals::binade;
use super::{Call, Request, Stored};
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
    /// As `Number`, divided by 2 to this power.
    Scaled(UniformSource, Kind, i32),
    /// One of the two components of such a number in its [`extended`] form.
    Extended(UniformSource, Kind, ExtendedPart),
    /// One of six numbers that decode a fixed-point tensor: its `range_uniform`, then two factors of its scale.
    /// The seventh is the whole scale, which halves need.
    Coding { parameter: usize, index: usize },
    /// Zero, except in the trial that checks only that the shader draws.
    Trial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExtendedPart {
    pub half: bool,
    pub index: usize,
}

/// The value of `bits` as a float.
pub(super) fn number(bits: u32, kind: Kind) -> f32 {
    match kind {
        Kind::Float => f32::from_bits(bits),
        Kind::Int => bits as i32 as f32,
        _ => bits as f32,
    }
}

/// `value` as the `Extended` of `glsl/expr/extended_half.glsl`, or of `extended_single.glsl`.
pub(super) fn extended(value: f32, half: bool) -> [f32; 2] {
    const END: f32 = 300.0;
    match (value.is_nan(), half) {
        (true, _) => [0.0, f32::from(!half)],
        (false, false) => [value, 0.0],
        _ if !value.is_normal() => [value.signum(), if value.is_infinite() { END } else { -END }],
        _ => {
            let power = binade(value.into()) as f32;
            // Rounded here, since the driver's rounding could reach 2.
            [(value / power * 1024.0).round().clamp(-2047.0, 2047.0) / 1024.0, power.log2().round()]
        }
    }
}

impl Rule {
    /// Whether its value can differ between two calls that share a plan.
    pub fn follows_call(self) -> bool {
        match self {
            Self::Number(origin, _) | Self::Byte(origin, _) | Self::Scaled(origin, ..) | Self::Extended(origin, ..) => {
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
            Self::Number(origin, kind) => number(bits(origin), kind),
            Self::Byte(origin, byte) => (bits(origin) >> (8 * byte) & 255) as f32,
            Self::Scaled(origin, kind, shift) => (f64::from(number(bits(origin), kind)) / 2f64.powi(shift)) as f32,
            Self::Extended(origin, kind, part) => extended(number(bits(origin), kind), part.half)[part.index],
            Self::Coding { parameter, index } => inputs[parameter].map_or(0.0, |Stored { coding, .. }| {
                // The scale comes in two, as it may be out of range where the values are not.
                let [first, whole] = [(coding.exponent() / 2.0).floor(), coding.exponent()];
                let power = |index: usize| [first, whole - first, whole][index - 4].exp2();
                coding.range_uniform().get(index).copied().unwrap_or_else(|| power(index))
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
