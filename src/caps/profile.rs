//! Profiles: the limits of a class of chip, laid over whatever device is at hand.

use super::{Caps, Precision, Rounding, Workarounds};
use crate::names::spelled;

/// Makes a device behave as a weaker one, to test for hardware that is not at hand.
///
/// A profile only lowers what the device has. It is never needed on the chip that it is named after,
/// since every device is measured when it opens. `docs/devices.md` lists the limits of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// Nothing is lowered.
    #[default]
    Native,
    /// ES 2.0 with float textures and float blending.
    Es2Float,
    /// ES 2.0 with no extensions.
    Es2Rgba8,
    /// Mali-400 and 450: fp16 arithmetic.
    Mali400,
    /// Raspberry Pi 0 to 3: truncating fp32 with no NaN, coarse built-in functions, 2048-texel textures.
    VideocoreIv,
    /// Vivante GC2000: 256 instructions and 64 uniform vectors.
    Vivante,
    /// The least that the specification allows: mediump, 64-texel textures, 16 uniform vectors, no loops.
    Es2Minimum,
    /// ES 2.0 with float textures that cannot be rendered to.
    Es2FloatSampled,
    /// ES 3.0 with no extensions: floats lie in integer textures.
    Es3Minimum,
    /// ES 2.0 with half-float textures and targets.
    Es2Half,
}

spelled!(Profile, "profile", {
    Native => "native",
    Es2Float => "es2-float",
    Es2Rgba8 => "es2-rgba8",
    Mali400 => "mali-400",
    VideocoreIv => "videocore-iv",
    Vivante => "vivante",
    Es2Minimum => "es2-minimum",
    Es2FloatSampled => "es2-float-sampled",
    Es3Minimum => "es3-minimum",
    Es2Half => "es2-half",
});

impl Profile {
    /// Lowers what the driver reports, before the probe runs.
    pub(crate) fn lower_limits(self, caps: &mut Caps) {
        if self == Self::Native {
            return;
        }
        caps.half_targets &= self == Self::Es2Half;
        if self == Self::Es3Minimum {
            caps.limit_side(2048);
            (caps.draw_buffers, caps.samplers) = (caps.draw_buffers.min(4), caps.samplers.min(16));
            caps.uniform_vectors = caps.uniform_vectors.min(224);
            caps.uniform_block_vectors = caps.uniform_block_vectors.min(1024);
            return if caps.float_sampling && caps.native_integers {
                caps.use_float_bits()
            } else {
                caps.drop_floats()
            };
        }
        caps.drop_modern_shaders();
        caps.pixel_buffers = false;
        caps.samplers = caps.samplers.min(8);
        caps.varyings = caps.varyings.min(8);
        caps.float_sampling &= matches!(self, Self::Es2Float | Self::Es2FloatSampled);
        if self != Self::Es2Float {
            caps.drop_float_targets();
        }
        let (side, uniform_vectors) = match self {
            Self::Mali400 => (4096, 256),
            Self::VideocoreIv => (2048, 256),
            Self::Vivante => (8192, 64),
            Self::Es2Minimum => (64, 16),
            _ => (u32::MAX, u32::MAX),
        };
        caps.limit_side(side);
        caps.uniform_vectors = caps.uniform_vectors.min(uniform_vectors);
        caps.highp &= !matches!(self, Self::Mali400 | Self::Es2Minimum);
        if self == Self::Vivante {
            caps.instructions = Some(caps.instructions.unwrap_or(u32::MAX).min(256));
        }
        if self == Self::Es2Minimum {
            caps.loop_iterations = 0;
        }
    }

    /// Lowers what the probe measured, since most drivers cannot really compute as these chips do.
    pub(crate) fn lower_arithmetic(self, caps: &mut Caps) {
        let measured = caps.precision;
        match self {
            Self::Mali400 | Self::Es2Minimum => {
                caps.precision = Precision {
                    mantissa_bits: measured.mantissa_bits.min(11),
                    max_exponent: measured.max_exponent.min(15),
                    min_exponent: measured.min_exponent.max(-24),
                    ..measured
                };
            }
            Self::VideocoreIv => {
                caps.precision.rounding = Rounding::Truncate;
                caps.workarounds = Workarounds {
                    inexact_exp2: true,
                    coarse_exp2: true,
                    coarse_sin: true,
                    short_floor: !caps.half(),
                    no_nan: !caps.half(),
                    ..caps.workarounds
                };
            }
            _ => {}
        }
    }

    /// The profile for a chip whose compiler has limits that no query or probe shows.
    pub(crate) fn implied_by(renderer: &str) -> Self {
        let renderer = renderer.to_ascii_lowercase();
        let small_vivante = ["gc400", "gc600", "gc800", "gc860", "gc880", "gc1000", "gc2000"];
        let named = |chip: &&str| renderer.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == *chip);
        if small_vivante.iter().any(named) { Self::Vivante } else { Self::Native }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_vivante_chips_imply_a_profile() {
        assert_eq!(Profile::implied_by("Vivante GC2000 rev 5108"), Profile::Vivante);
        assert_eq!(Profile::implied_by("Vivante GC8000 rev 6214"), Profile::Native);
        assert_eq!(Profile::implied_by("Mali-400 MP"), Profile::Native);
    }
}
