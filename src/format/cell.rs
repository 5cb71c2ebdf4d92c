//! The one table of the ways in which an element lies in a texel.

use super::Storage;

/// The kinds of texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TexelType {
    Bytes,
    Halves,
    Floats,
}

impl TexelType {
    pub const fn size(self) -> usize {
        match self {
            Self::Bytes => 4,
            Self::Halves => 8,
            Self::Floats => 16,
        }
    }

    pub fn renders_on(self, caps: &crate::caps::Caps) -> bool {
        match self {
            Self::Bytes => true,
            Self::Halves => caps.half_targets,
            Self::Floats => caps.float_targets,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    Float,
    Half,
    /// The four bytes of a value: `Storage::Rgba8`.
    Word,
    /// An operand of a product on RGBA8; see `glsl/codec/split.glsl`.
    Split,
    /// The compact floats of `glsl/codec/compact.glsl`, for activations in planes.
    Signed,
    Unsigned,
    Bounded,
    Fixed16,
    Unorm8,
}

/// GLSL expressions between a `cell`, moved to a texel's first channels, and its `value`.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    pub load: &'static str,
    pub store: &'static str,
}

pub(crate) struct CellRow {
    storage: Storage,
    texel: TexelType,
    /// Bytes in one element.
    size: usize,
    /// The largest code of fixed point, and otherwise zero.
    last_code: u16,
    /// Its codec for the chip's own floats, and for wide numbers. Where one is missing, the other is converted.
    pub codecs: [Option<Codec>; 2],
    /// The cell's bits, as the texel of a word.
    pub bits: &'static str,
}

const fn codec(load: &'static str, store: &'static str) -> Option<Codec> {
    Some(Codec { load, store })
}

impl Cell {
    pub const fn row(self) -> CellRow {
        use TexelType::{Bytes, Floats, Halves};
        let half = codec("wide_from_half(cell.x, source_exponent)", "half_from_wide(value, target_scale.y)");
        let word = codec("wide_from_word(cell)", "word_from_wide(value)");
        let signed = codec("wide_from_signed(cell.xy)", "unless_lost(value, signed_texel(compact_value(value)))");
        let unsigned = codec("wide_from_unsigned(cell.xy)", "unless_lost(value, unsigned_texel(compact_value(value)))");
        let bounded = codec("wide_from_bounded(cell.xy)", "unless_lost(value, bounded_texel(compact_value(value)))");
        let fixed16 = codec(
            "wide_from_fixed(cell.xy, source_range, source_exponent)",
            "fixed16_from_wide(value, target_range, target_scale)",
        );
        let unorm8 = codec(
            "wide_from_fixed(vec2(0.0, cell.x), source_range, source_exponent)",
            "unorm8_from_wide(value, target_range, target_scale)",
        );
        let (storage, texel, size, last_code, codecs, bits) = match self {
            Self::Float => {
                (Storage::Float, Floats, 4, 0, [codec("cell.x", "vec4(value)"), None], "word_from_float(cell.x)")
            }
            // Streams widen halves first.
            Self::Half => (Storage::Half, Halves, 2, 0, [None, half], ""),
            Self::Word => {
                (Storage::Rgba8, Bytes, 4, 0, [codec("float_from_word(cell)", "word_from_float(value)"), word], "cell")
            }
            Self::Split => {
                (Storage::Rgba8, Bytes, 4, 0, [None, codec("wide_from_split(cell)", "split_from_wide(value)")], "cell")
            }
            Self::Signed => (Storage::Rgba8, Bytes, 2, 0, [None, signed], ""),
            Self::Unsigned => (Storage::Rgba8, Bytes, 2, 0, [None, unsigned], ""),
            Self::Bounded => (Storage::Rgba8, Bytes, 2, 0, [None, bounded], ""),
            Self::Fixed16 => (Storage::Fixed16, Bytes, 2, 65_535, [None, fixed16], "vec4(cell.xy, 0.0, 0.0)"),
            Self::Unorm8 => (Storage::Unorm8, Bytes, 1, 255, [None, unorm8], "vec4(cell.x, 0.0, 0.0, 0.0)"),
        };
        CellRow { storage, texel, size, last_code, codecs, bits }
    }

    pub fn of(storage: Storage) -> Self {
        match storage {
            Storage::Float => Self::Float,
            Storage::Half => Self::Half,
            Storage::Rgba8 => Self::Word,
            Storage::Fixed16 => Self::Fixed16,
            Storage::Unorm8 => Self::Unorm8,
        }
    }

    pub fn storage(self) -> Storage {
        self.row().storage
    }

    pub fn is_fixed(self) -> bool {
        self.row().last_code > 0
    }

    /// Whether it rounds a value to 16 bits or fewer, on a scale that a whole tensor shares.
    pub fn is_scaled(self) -> bool {
        self.is_fixed() || self == Self::Half
    }

    pub fn is_compact(self) -> bool {
        matches!(self, Self::Signed | Self::Unsigned | Self::Bounded)
    }

    /// Whether a shader samples it as the chip's own floats.
    pub fn is_sampled_as_float(self) -> bool {
        self.texel_type() != TexelType::Bytes
    }

    pub fn texel_type(self) -> TexelType {
        self.row().texel
    }

    pub fn size(self) -> usize {
        self.row().size
    }

    /// Elements in one texel.
    pub fn lanes(self) -> usize {
        self.texel_type().size() / self.size()
    }

    pub fn last_code(self) -> f64 {
        self.row().last_code.into()
    }
}
