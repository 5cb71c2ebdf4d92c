//! From one element type to another.

use crate::ElementType::{self, F32, I32, U8, U32};
use crate::expr::ir::{Binary, Kind};
use crate::{Error, ErrorKind, Result, Storage, Tensor};

impl Tensor {
    /// Converts as Rust's `as` does. Floats truncate and saturate, with NaN as 0; integers keep their low bits.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn cast(&self, to: ElementType) -> Result<Self> {
        match (self.element, to) {
            (from, _) if from == to => Ok(self.clone()),
            (I32 | U32, I32 | U32) => self.bit_cast(to),
            (F32, U8) => self.elementwise("cast", &[], to, |x| x[0].to(Kind::Uint).binary(Binary::Min, 255.0)),
            _ => self.elementwise("cast", &[], to, |x| x[0]),
        }
    }

    /// As [`cast`](Self::cast), but an integer that the new type does not hold becomes the nearest that it does.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn saturating_cast(&self, to: ElementType) -> Result<Self> {
        let formula: super::Elementwise = match (self.element, to) {
            (I32, U8) => |x| x[0].binary(Binary::Max, 0.0).binary(Binary::Min, 255.0),
            (I32, U32) => |x| x[0].binary(Binary::Max, 0.0),
            (U32, U8) => |x| x[0].binary(Binary::Min, 255.0),
            (U32, I32) => |x| x[0].binary(Binary::Min, f64::from(i32::MAX)),
            _ => return self.cast(to),
        };
        self.elementwise("cast", &[], to, formula)
    }

    /// The same 32 bits as another type. Floats go through [`Storage::Rgba8`], from which nothing is copied.
    ///
    /// # Errors
    /// If one type is `u8` and the other is not, and as for [`to_storage`](Self::to_storage).
    pub fn bit_cast(&self, to: ElementType) -> Result<Self> {
        match (self.element, to) {
            (from, _) if from == to => Ok(self.clone()),
            (from @ U8, _) | (from, U8) => {
                let message = format!("bit_cast needs types of one size, not {from} and {to}; use `cast`");
                Err(Error::new(ErrorKind::TypeMismatch, message))
            }
            _ => Ok(self.to_storage(Storage::Rgba8)?.reinterpreted(to)),
        }
    }
}
