//! What a device can do, as plain data that a profile can lower.

mod accuracy;
mod costs;
mod precision;
mod profile;
mod tuning;
mod workarounds;

pub use accuracy::Accuracy;
pub use costs::Costs;
pub(crate) use precision::HALF_TRUNCATION;
pub use precision::{Precision, Rounding};
pub use profile::Profile;
pub(crate) use tuning::{Class, Method, Variant};
pub(crate) use workarounds::Workarounds;

/// The smallest texture side that the planners work with.
pub(crate) const MIN_SIDE: u32 = 16;
/// The largest texture side in use. Its square, 2^24, is the last exact index in a single.
pub(crate) const MAX_SIDE: u32 = 4096;
/// The largest side whose texel centres fp16 holds exactly.
pub(crate) const MAX_HALF_SIDE: u32 = 1024;

/// The longest side of a picture that is kept in one texture. That is 16 MiB.
pub(crate) const MAX_SURFACE_SIDE: u32 = 2048;

/// How far the bilinear sampler is off at worst, in levels of 255, along one axis and with a varying as its coordinate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Filtering {
    pub between_texels: f64,
    pub at_centres: f64,
}

/// The shading language that sources are compiled as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Es100,
    Es300,
    Glsl120,
    Glsl330,
}

/// Which family of chip this is, where that decides which of several right plans is fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Nvidia,
    Software,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Caps {
    pub dialect: Dialect,
    pub family: Family,
    /// Whether shaders ask for `highp`. What they get is in `precision`.
    pub highp: bool,
    /// `texelFetch`, bit casts and 32-bit integers.
    pub native_integers: bool,
    /// The largest texture side whose every texel is addressed exactly: a power of two.
    pub side: u32,
    /// The largest side of a texture that only a varying addresses, which need not be a power of two. Zero if that is not exact.
    pub surface_side: u32,
    /// `None` where there are no such textures.
    pub filtering: Option<Filtering>,
    pub uniform_vectors: u32,
    pub samplers: u32,
    pub varyings: u32,
    /// Fragment instructions, where the chip is known to have few.
    pub instructions: Option<u32>,
    /// Loop iterations in one fragment, all loops together. Zero where there are no loops.
    pub loop_iterations: u32,
    /// RGBA32F can be uploaded and sampled.
    pub float_sampling: bool,
    /// Floats can also be rendered and read back.
    pub float_targets: bool,
    /// They lie in RGBA32UI, as their bits.
    pub float_bits: bool,
    /// RGBA16F can be sampled, rendered and read back.
    pub half_targets: bool,
    pub float_blending: bool,
    pub draw_buffers: u32,
    /// Vectors in a uniform block. Zero where there are none.
    pub uniform_block_vectors: u32,
    pub uniform_block_alignment: u32,
    pub pixel_buffers: bool,
    pub precision: Precision,
    /// How far each byte is sampled from its 255ths, in units of 2^-16. It need not be rounded as arithmetic is.
    pub sampling_errors: [i8; 256],
    pub accuracy: Accuracy,
    pub workarounds: Workarounds,
}

impl Caps {
    /// Whether shaders keep to what fp16 holds exactly. fp20 and fp24 chips take this path too.
    pub fn half(&self) -> bool {
        !self.precision.is_single()
    }

    /// Whether its half arithmetic drops bits, so that sums come out too small on average.
    pub fn truncates_halves(&self) -> bool {
        self.half() && self.precision.rounding == Rounding::Truncate
    }

    /// A byte as the chip samples it.
    pub fn sampled(&self, byte: u8) -> f64 {
        let error =
            if self.half() || self.workarounds.coarse_bytes { self.sampling_errors[usize::from(byte)] } else { 0 };
        f64::from(byte) / 255.0 + f64::from(error) / 65_536.0
    }

    /// Whether kernels may compute in floats that have less than a single's range.
    pub fn gives_up_range(&self) -> bool {
        self.half() && self.accuracy == Accuracy::Fast
    }

    /// Whether products may round floats to 16 bits.
    pub fn gives_up_bits(&self) -> bool {
        !self.float_targets && self.accuracy == Accuracy::Fast
    }

    /// Whether an instruction works on four lanes, as on a Mali-400 or a small Vivante, so that moving one lane is dear.
    pub fn has_vector_unit(&self) -> bool {
        self.half() || self.instructions.is_some()
    }

    /// Whether a long loop body would spill, be refused, or halve the threads of a VideoCore, which its `exp2` gives away.
    pub fn has_short_shaders(&self) -> bool {
        self.has_vector_unit() || self.workarounds.inexact_exp2
    }

    /// Whether the GPU may load a target's old contents unless it is cleared. Elsewhere a clear only costs time.
    pub fn tiles(&self) -> bool {
        self.family == Family::Other
    }

    /// Whether `glClear` may give a texture contents that matter. No probe shows a clear that fails only now and then.
    pub fn trusts_clear(&self) -> bool {
        self.family == Family::Nvidia
    }

    pub fn loops(&self) -> bool {
        self.loop_iterations > 0
    }

    /// The size to allocate for `size` texels.
    pub fn texture_size(&self, size: [u32; 2]) -> [u32; 2] {
        if self.workarounds.power_of_two_textures { size.map(u32::next_power_of_two) } else { size }
    }

    pub fn limit_side(&mut self, side: u32) {
        self.side = self.side.min(1 << side.max(1).ilog2());
    }

    /// Leaves only what the shaders of ES 2.0 can use.
    pub fn drop_modern_shaders(&mut self) {
        if self.dialect == Dialect::Es300 {
            self.dialect = Dialect::Es100;
        }
        self.native_integers = false;
        self.draw_buffers = 1;
        self.uniform_block_vectors = 0;
        if self.float_bits {
            self.drop_float_targets();
        }
    }

    /// The same chip in GLSL ES 1.00, if it is using 3.00.
    pub fn in_older_dialect(&self) -> Option<Self> {
        let mut older = (self.dialect == Dialect::Es300).then(|| self.clone())?;
        older.drop_modern_shaders();
        Some(older)
    }

    pub fn drop_float_targets(&mut self) {
        (self.float_targets, self.float_bits, self.float_blending) = (false, false, false);
    }

    /// Leaves only RGBA8.
    pub fn drop_floats(&mut self) {
        self.drop_float_targets();
        (self.float_sampling, self.half_targets) = (false, false);
    }

    /// Keeps floats as their bits, if there are integer textures.
    pub fn use_float_bits(&mut self) {
        (self.float_targets, self.float_bits, self.float_blending) =
            (self.native_integers, self.native_integers, false);
    }
}
