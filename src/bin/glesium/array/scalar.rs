//! The element types of arrays, and checked conversions into them.

use std::fmt::{self, Debug, Display};

use serde::Serialize;

/// A value as a file holds it, before any rounding.
#[derive(Clone, Copy)]
pub enum Number {
    Integer(i128),
    /// Apart from `Double`, so that a NaN keeps its bits.
    Single(f32),
    Double(f64),
}

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Single(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
        }
    }
}

/// `Debug` gives the shortest text that reads back as the same value.
pub trait Scalar: Copy + Debug + Serialize + npyz::AutoSerialize {
    /// Completes "... does not fit in".
    const DESCRIPTION: &str;

    /// Floats round; integers take only what they hold exactly.
    fn from_number(number: Number) -> Option<Self>;

    /// Exact for every float.
    fn widened(self) -> f64;

    /// Converts a number in Rust's syntax.
    fn from_text(text: &str) -> Option<Self> {
        Self::from_number(Number::Double(text.parse().ok()?))
    }
}

impl Scalar for f32 {
    const DESCRIPTION: &str = "f32, whose range ends at ±3.4e38";

    fn from_number(number: Number) -> Option<Self> {
        match number {
            Number::Integer(value) => Some(value as f32),
            Number::Single(value) => Some(value),
            Number::Double(value) => Some(value as f32).filter(|single| single.is_finite() == value.is_finite()),
        }
    }

    fn widened(self) -> f64 {
        self.into()
    }

    // Going through f64 would round twice.
    fn from_text(text: &str) -> Option<Self> {
        let value: f32 = text.parse().ok()?;
        let overflowed = value.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
        (!overflowed).then_some(value)
    }
}

impl Scalar for f64 {
    const DESCRIPTION: &str = "f64";

    fn from_number(number: Number) -> Option<Self> {
        Some(match number {
            Number::Integer(value) => value as f64,
            Number::Single(value) => value.into(),
            Number::Double(value) => value,
        })
    }

    fn widened(self) -> f64 {
        self
    }
}

macro_rules! integer_scalar {
    ($type:ty, $description:literal) => {
        impl Scalar for $type {
            const DESCRIPTION: &str = $description;

            fn from_number(number: Number) -> Option<Self> {
                whole(number)?.try_into().ok()
            }

            fn widened(self) -> f64 {
                self as f64
            }
        }
    };
}

integer_scalar!(i64, "i64");
integer_scalar!(i32, "i32, a whole number from -2147483648 to 2147483647");
integer_scalar!(u32, "u32, a whole number from 0 to 4294967295");
integer_scalar!(i8, "int8, a whole number from -128 to 127");
integer_scalar!(u8, "u8, a whole number from 0 to 255");

fn whole(number: Number) -> Option<i128> {
    match number {
        Number::Integer(value) => Some(value),
        Number::Single(value) => whole(Number::Double(value.into())),
        Number::Double(value) => (value.fract() == 0.0).then_some(value as i128),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_take_only_what_they_hold() {
        assert_eq!(u32::from_text("4294967295"), Some(u32::MAX));
        assert_eq!(i32::from_text("-2147483648"), Some(i32::MIN));
        assert_eq!(u8::from_text("2.55e2"), Some(255));
        for text in ["256", "-1", "1.5", "nan", "inf", "1e300"] {
            assert_eq!(u8::from_text(text), None, "{text}");
        }
        assert_eq!(i32::from_number(Number::Integer(1 << 31)), None);
    }

    #[test]
    fn text_is_rounded_once() {
        // A hair above the midpoint of 1 and its successor; f64 would land on the midpoint.
        let value = f32::from_text("1.00000005960464477539062500001");
        assert_eq!(value, Some(1.0 + f32::EPSILON));
    }
}
