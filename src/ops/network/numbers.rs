//! The host's side of `glsl/network/numbers.glsl`.

use std::rc::Rc;

use crate::Result;
use crate::caps::Caps;
use crate::expr::GlslFunction;
use crate::format::{Cell, Coding, ValueRange};
use crate::ops::Epilogue;
use crate::ops::epilogue::uniforms_of;
use crate::plan::{Builder, Uniform, uniform};
use crate::shader::{Real, Shader, WORD_CODEC, glsl};

/// What a shader reads, computes with and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Numbers {
    Floats = 0,
    Words = 1,
    Bytes = 2,
}

impl Numbers {
    pub fn of(coding: Coding) -> Self {
        match coding.cell {
            Cell::Float => Self::Floats,
            Cell::Unorm8 => Self::Bytes,
            Cell::Word | Cell::Split | Cell::Signed | Cell::Unsigned | Cell::Bounded | Cell::Fixed16 | Cell::Half => {
                Self::Words
            }
        }
    }

    /// The coding of a trial's textures. Bytes count sixteenths from -8.
    pub fn trial_coding(self) -> Coding {
        match self {
            Self::Floats => Coding::FLOAT,
            Self::Words => Coding::WORD,
            Self::Bytes => Coding::new(Cell::Unorm8, ValueRange::new(-8.0, 7.9375).unwrap_or(ValueRange::ZERO)),
        }
    }

    pub fn real(self) -> Real {
        if self == Self::Words { Real::Wide } else { Real::Float }
    }
}

/// How a shader's `store` ends its sums: by an epilogue, or on bytes by a clamp that is part of the rounding.
pub(super) struct Store {
    pub numbers: Numbers,
    coding: Coding,
    epilogue: Option<Rc<GlslFunction>>,
    limits: [f32; 2],
}

impl Store {
    pub fn new(builder: &Builder<'_>, coding: Coding, epilogue: &Epilogue) -> Result<Self> {
        let (numbers, limits) = (Numbers::of(coding), epilogue.limits().unwrap_or_default());
        let epilogue = if numbers == Numbers::Bytes { None } else { epilogue.function(builder, numbers.real())? };
        Ok(Self { numbers, coding, epilogue, limits })
    }

    /// A shader that has `load` and `store`, for so many targets.
    pub fn shader(&self, name: &str, targets: usize, caps: &Caps) -> Shader {
        let Self { numbers, coding, .. } = *self;
        let powers = if caps.workarounds.inexact_exp2 { 8 } else { 0 };
        let shader = Shader { targets: targets as u32, ..Shader::new(format!("{name}-{numbers:?}")) };
        shader
            .define("NUMBERS", numbers as u8)
            .pieces(WORD_CODEC)
            .pieces([glsl!("codec/float.glsl")])
            .epilogue(numbers.real(), self.epilogue.as_deref(), coding.cell.lanes() * targets)
            .pieces([glsl!("network/numbers.glsl")])
            .longer(if numbers == Numbers::Words { 56 + powers } else { 8 })
    }

    /// The fetches for what a sum starts from: a bias, or on bytes the table.
    pub fn start_fetches(&self) -> usize {
        if self.numbers == Numbers::Bytes { 6 } else { 1 }
    }

    /// On bytes, one unit of the shader's values stands for `steps` of the result.
    pub fn uniforms(&self, steps: f64, for_trial: bool) -> Vec<Uniform> {
        if self.numbers != Numbers::Bytes {
            return uniforms_of(self.epilogue.as_deref(), for_trial);
        }
        let (coding, limits) =
            if for_trial { (self.numbers.trial_coding(), [-7.0, 7.0]) } else { (self.coding, self.limits) };
        let zero = coding.zero_code() as f32;
        let limits = limits.map(|limit| ((f64::from(limit) / coding.step()) as f32).round().clamp(-zero, 255.0 - zero));
        vec![uniform("steps_in_unit", steps as f32), uniform("result_zero", zero), uniform("result_limits", limits)]
    }
}
