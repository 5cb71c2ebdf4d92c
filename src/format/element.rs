//! What a tensor holds.

use crate::names::spelled;

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementType {
    /// `f32`.
    F32,
    /// `i32`.
    I32,
    /// `u32`.
    U32,
    /// `u8`.
    U8,
}

impl ElementType {
    /// The bits of `number` in this type, if it holds that. Only `f32` rounds.
    pub(crate) fn bits_of(self, number: f64) -> Option<u32> {
        let whole = |held: f64| (held == number).then_some(number as i64 as u32);
        match self {
            Self::F32 => ((number as f32).is_finite() == number.is_finite()).then_some((number as f32).to_bits()),
            Self::I32 => whole((number as i32).into()),
            Self::U32 => whole((number as u32).into()),
            Self::U8 => whole((number as u8).into()),
        }
    }
}

spelled!(ElementType, "element type", { F32 => "f32", I32 => "i32", U32 => "u32", U8 => "u8" });

mod sealed {
    pub trait Sealed: bytemuck::Pod {}
}

/// A type that tensors hold: `f32`, `i32`, `u32` or `u8`.
#[diagnostic::on_unimplemented(
    message = "tensors hold f32, i32, u32 or u8, not {Self}",
    label = "convert these values"
)]
pub trait Element: sealed::Sealed + Copy + Default + std::fmt::Debug + Send + Sync + 'static {
    /// This type's name at run time.
    const TYPE: ElementType;
}

macro_rules! element {
    ($($type:ty => $name:ident),+) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {
            const TYPE: ElementType = ElementType::$name;
        }
    )+};
}

element!(f32 => F32, i32 => I32, u32 => U32, u8 => U8);
