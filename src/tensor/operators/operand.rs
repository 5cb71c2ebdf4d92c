//! What operators take, and the check of its type.

use super::Typed;
use crate::ops::map::Input;
use crate::{ElementType, Error, ErrorKind, Result, Tensor};

/// A tensor or a number, for an elementwise operator such as [`Tensor::add`].
///
/// Make one with `into()` from `&Tensor`, `f32`, `f64`, `i32`, `u32` or `u8`. Tensors broadcast by NumPy's rules, and
/// must have the same element type. A number takes that type. `docs/operators.md` has the details.
///
/// ```
/// let gpu = glesium::Device::new()?;
/// let (column, row) = (gpu.tensor([2, 1], &[10, 20])?, gpu.tensor([3], &[1, 2, 3])?);
/// assert_eq!(column.add(&row)?.mul(2)?.to_vec::<i32>()?, [22, 24, 26, 42, 44, 46]);
/// # Ok::<(), glesium::Error>(())
/// ```
///
/// # Errors
/// An operator gives [`ErrorKind::ShapeMismatch`] for shapes that do not broadcast, and
/// [`ErrorKind::TypeMismatch`] for a type that it does not take, two different types, or a number that the type
/// does not hold.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a>(TensorOrNumber<'a>);

#[derive(Clone, Copy, Debug)]
enum TensorOrNumber<'a> {
    Tensor(&'a Tensor),
    /// With the type that it takes when there is no tensor beside it.
    Number(f64, ElementType),
}

impl<'a> From<&'a Tensor> for Operand<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        Self(TensorOrNumber::Tensor(tensor))
    }
}

macro_rules! numbers {
    ($($number:ty => $element:ident),*) => {$(
        impl From<$number> for Operand<'_> {
            fn from(number: $number) -> Self {
                Self(TensorOrNumber::Number(number.into(), ElementType::$element))
            }
        }
    )*};
}

numbers!(f32 => F32, f64 => F32, i32 => I32, u32 => U32, u8 => U8);

impl<'a> Operand<'a> {
    /// The type that it and `other` are to share.
    pub(super) fn type_beside(self, other: Self) -> ElementType {
        match (self.0, other.0) {
            (TensorOrNumber::Tensor(tensor), _) | (_, TensorOrNumber::Tensor(tensor)) => tensor.element,
            (TensorOrNumber::Number(_, element), _) => element,
        }
    }

    pub(in crate::tensor) fn as_type(self, element: ElementType, operation: &str) -> Result<Typed<'a>> {
        let message = match self.0 {
            TensorOrNumber::Tensor(tensor) if tensor.element == element => {
                return Ok((Input::Tensor(element), Some(tensor)));
            }
            TensorOrNumber::Tensor(tensor) => {
                format!("{operation}: the tensors hold {element} and {}; `cast` one", tensor.element)
            }
            TensorOrNumber::Number(number, _) => match element.bits_of(number) {
                Some(bits) => return Ok((Input::Number(element, bits), None)),
                None => {
                    format!("{operation}: {element} does not hold {number:?}; change the number, or `cast` the tensor")
                }
            },
        };
        Err(Error::new(ErrorKind::TypeMismatch, message))
    }
}
