//! The ways that a shader holds a value, and how one becomes another.

use super::Emitter;
use crate::caps::Caps;
use crate::expr::ir::{Id, Kind, Op};
use crate::expr::range::Range;
use crate::expr::uniforms::{ExtendedPart, Rule, UniformSource, extended};

/// What a refusal calls a literal or a length.
const CONSTANT: &str = "a constant or a length in the kernel";

/// `value` as [`Form::Float`] holds it.
pub(super) fn shifted(value: f64, shift: i32) -> f64 {
    value / 2f64.powi(shift)
}

/// The largest number that the device's floats are taken to hold.
pub(in crate::expr) fn largest_float(caps: &Caps) -> f32 {
    if caps.precision.max_exponent <= 15 { 65_504.0 } else { f32::MAX }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// A float of the chip's own, which holds the value divided by 2 to this power.
    Float(i32),
    /// A float as the `Extended` of `glsl/expr`, which has a single's range and NaN on any chip.
    Extended,
    Bool,
    /// An integer in a float.
    Small,
    /// An integer as the `Bits` of `glsl/expr`.
    Bits,
    /// A texel, which for an integer is its four bytes as they are stored.
    Texel,
}

impl Form {
    pub const FLOAT: Self = Self::Float(0);
    pub fn glsl_type(self) -> &'static str {
        match self {
            Self::Float(_) | Self::Small => "float",
            Self::Extended => "Extended",
            Self::Bool => "bool",
            Self::Bits => "Bits",
            Self::Texel => "vec4",
        }
    }
}

pub(super) fn channel(index: usize) -> &'static str {
    &"xyzw"[index..=index]
}

pub(super) fn vector(components: [f32; 4]) -> String {
    format!("vec4({})", components.map(|component| format!("{component:?}")).join(", "))
}

impl Emitter<'_> {
    pub(super) fn is_small(&self, id: Id) -> bool {
        self.arithmetic.is_small(self.lowered.ranges[id])
    }

    /// Whether an operation on these nodes is best done in floats. With native integers, that is
    /// only where they are floats already.
    pub(super) fn prefers_small(&self, ids: &[Id]) -> bool {
        let is_float = |id: &Id| self.values.get(id).is_none_or(|(form, _)| *form == Form::Small);
        ids.iter().all(|id| self.is_small(*id) && (!self.arithmetic.native || is_float(id)))
    }

    /// The form for `id`, which is a copy of one of `sources`.
    pub(super) fn common_form(&self, id: Id, sources: &[Id]) -> Form {
        let form = |id: &Id| self.values.get(id).map(|(form, _)| *form);
        let forms: Vec<_> = sources.iter().filter_map(form).collect();
        match self.lowered.nodes[id].kind {
            Kind::Float => self.shared_shift(&[id], sources).map_or(Form::Extended, Form::Float),
            Kind::Bool => Form::Bool,
            Kind::Texel => Form::Texel,
            _ if self.is_small(id) && !(self.arithmetic.native && forms.contains(&Form::Bits)) => Form::Small,
            _ if !forms.is_empty() && forms.iter().all(|&form| form == Form::Texel) => Form::Texel,
            _ => Form::Bits,
        }
    }

    /// A node's value in whichever form costs nothing.
    pub(super) fn natural(&mut self, id: Id) -> (Form, String) {
        self.values.get(&id).cloned().unwrap_or_else(|| {
            let form = self.common_form(id, &[]);
            (form, self.get(id, form))
        })
    }

    pub(super) fn get(&mut self, id: Id, form: Form) -> String {
        self.narrowed(id, form, id)
    }

    /// The value of `id` in `form`, for use only where it lies in the range of `user`.
    pub(super) fn narrowed(&mut self, id: Id, form: Form, user: Id) -> String {
        if let Some(origin) = self.origin(id) {
            return self.outside_value(id, origin, form);
        }
        let (from, value) = self.values[&id].clone();
        let cost = |limbs, native| if self.arithmetic.native { native } else { limbs };
        let (function, cost, source) = match (from, form) {
            _ if from == form => return value,
            (Form::Float(held), Form::Float(wanted)) => return self.rescaled(id, value, held, wanted),
            (Form::Float(shift), Form::Extended) => return self.extend(id, &value, shift),
            (Form::Extended, Form::Float(shift)) => return self.reduce(id, &value, shift),
            (Form::Small, Form::Bits) if !self.arithmetic.native && Range::BYTE.contains(self.lowered.ranges[id]) => {
                return self.name("Bits", format!("vec4({value}, 0.0, 0.0, 0.0)"), 2);
            }
            (Form::Small, Form::Bits) => ("bits_from_small", cost(5, 1), value),
            (_, Form::Bits) => ("bits_from_texel", cost(2, 8), value),
            (_, Form::Texel) => ("texel_from_bits", cost(1, 4), self.get(id, Form::Bits)),
            _ if self.lowered.ranges[id].lo < 0 && self.lowered.ranges[user].lo < 0 => {
                ("small_from_signed", cost(4, 1), self.get(id, Form::Bits))
            }
            _ => ("small_from_bits", 1, self.get(id, Form::Bits)),
        };
        self.name(form.glsl_type(), format!("{function}({source})"), cost)
    }

    fn outside_value(&mut self, id: Id, (origin, kind): (UniformSource, Kind), form: Form) -> String {
        let (known, half) = (self.lowered.nodes[id].known(), self.arithmetic.half);
        let literal = known.filter(|_| self.is_literal(id));
        self.known_floats
            .extend(known.filter(|_| form == Form::FLOAT).map(|bits| (CONSTANT, [f32::from_bits(bits); 2])));
        match (form, literal) {
            (Form::Bool, Some(bits)) => (bits != 0).to_string(),
            (Form::Bool, None) => format!("({} > 0.5)", self.uniforms.place(&[Rule::Number(origin, kind)])),
            (Form::Float(shift), Some(bits)) => self.float_literal(shifted(f32::from_bits(bits).into(), shift) as f32),
            (Form::Extended, Some(bits)) => {
                format!(
                    "vec2({})",
                    extended(f32::from_bits(bits), half).map(|part| self.float_literal(part)).join(", ")
                )
            }
            (Form::Extended, None) if self.request.exported && known.is_none() => {
                // An export can give a shader only a float's value or its bytes, and only those hold every float.
                let bytes = self.bytes_from_outside(id);
                let call = match half {
                    true => format!("extended_from_word(from_bytes({bytes}))"),
                    false => {
                        format!("extended_flagged({}, {bytes})", self.uniforms.place(&[Rule::Number(origin, kind)]))
                    }
                };
                self.name("Extended", call, if half { 22 } else { 8 })
            }
            (Form::Extended, None) => {
                self.uniforms.place(&[0, 1].map(|index| Rule::Extended(origin, kind, ExtendedPart { half, index })))
            }
            (Form::FLOAT, None) if self.extends && !self.scales.reals[id].is_finite() => {
                let value = self.get(id, Form::Extended);
                self.reduce(id, &value, 0)
            }
            (Form::Small, Some(_)) => self.float_literal(self.lowered.ranges[id].lo as f32),
            (Form::FLOAT | Form::Small, None) => self.uniforms.place(&[Rule::Number(origin, kind)]),
            (Form::Float(shift), None) => self.uniforms.place(&[Rule::Scaled(origin, kind, shift)]),
            (Form::Bits, Some(bits)) if self.arithmetic.native => format!("{bits}u"),
            (Form::Bits, Some(bits)) => vector(bits.to_le_bytes().map(f32::from)),
            (Form::Texel, Some(0)) => "vec4(0.0)".to_owned(),
            (Form::Texel, _) => {
                let bits = self.get(id, Form::Bits);
                self.name("vec4", format!("texel_from_bits({bits})"), 1)
            }
            (Form::Bits, None) if self.arithmetic.native && self.is_small(id) => {
                let small = self.get(id, Form::Small);
                self.name("Bits", format!("bits_from_small({small})"), 1)
            }
            (Form::Bits, None) => {
                let bytes = self.bytes_from_outside(id);
                if self.arithmetic.native { self.name("Bits", format!("bits_from_bytes({bytes})"), 7) } else { bytes }
            }
        }
    }

    /// The four bytes of a constant or an argument.
    pub(super) fn bytes_from_outside(&mut self, id: Id) -> String {
        match (self.lowered.nodes[id].known(), self.origin(id)) {
            (Some(bits), _) if self.is_literal(id) => vector(bits.to_le_bytes().map(f32::from)),
            (_, Some((origin, _))) => self.uniforms.place(&[0, 1, 2, 3].map(|byte| Rule::Byte(origin, byte))),
            (_, None) => unreachable!("constants and arguments have an origin"),
        }
    }

    /// Whether a known node's value is written into the shader's text.
    pub(super) fn is_literal(&self, id: Id) -> bool {
        self.bake || matches!(self.lowered.nodes[id].op, Op::Constant(_))
    }

    /// A float that was worked out from the known node `source`.
    pub(super) fn derived(&mut self, value: f32, source: Id) -> String {
        if self.is_literal(source) { self.float_literal(value) } else { self.in_uniform(value) }
    }

    /// A float that the compiler cannot fold.
    pub(super) fn in_uniform(&mut self, value: f32) -> String {
        self.uniforms.place(&[Rule::Number(UniformSource::Fixed(value.to_bits()), Kind::Float)])
    }

    fn float_literal(&self, value: f32) -> String {
        if value.is_nan() {
            "NOT_A_NUMBER".to_owned()
        } else if value.abs() > largest_float(self.request.caps) {
            format!("({:?} / opaque_zero)", value.signum())
        } else if value.is_sign_negative() {
            format!("({value:?})")
        } else {
            format!("{value:?}")
        }
    }
}
