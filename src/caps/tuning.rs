//! Which member of the matrix multiply family is fastest on a device, as plain data.

/// The block that a fragment computes, and where its operands come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "method", rename_all = "kebab-case"))]
pub(crate) enum Method {
    /// Four columns of `targets` rows, both operands from textures.
    Rows { targets: usize },
    /// The same with `A` in a uniform buffer. A draw's row of fragments is folded to `width`.
    Buffered { targets: usize, width: usize },
    /// A 2×2 block.
    Squares,
    /// Four columns of one row, with `B` in uniforms and chunks added by blending.
    Uniforms { width: usize },
    /// One result on RGBA8. Unless `narrow`, a step takes several terms where that helps.
    Bytes { narrow: bool },
    /// A 2×2 block in halves, which a second pass turns into IEEE 754 bytes.
    Halves,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Variant {
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub method: Method,
    /// Steps written out in the loop's body: a power of two.
    pub unroll: usize,
    pub looped: bool,
}

/// Products that one tuned variant serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub(crate) enum Class {
    Float,
    /// A dense layer whose weights can feed uniforms.
    FloatLayer,
    /// IEEE 754 operands on RGBA8.
    Rgba8,
    Fixed16,
    Unorm8,
}

impl std::fmt::Display for Variant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.method {
            Method::Rows { targets } => write!(f, "rows{targets}"),
            Method::Buffered { targets, width } => write!(f, "buffered{targets}-w{width}"),
            Method::Squares => write!(f, "squares"),
            Method::Halves => write!(f, "halves"),
            Method::Uniforms { width } => write!(f, "uniforms-w{width}"),
            Method::Bytes { narrow } => write!(f, "{}", if narrow { "narrow" } else { "bytes" }),
        }?;
        write!(f, "-{}{}", if self.looped { "loop" } else { "flat" }, self.unroll)
    }
}

impl std::fmt::Display for Class {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Float => "float",
            Self::FloatLayer => "float-layer",
            Self::Rgba8 => "rgba8",
            Self::Fixed16 => "fixed16",
            Self::Unorm8 => "unorm8",
        })
    }
}
