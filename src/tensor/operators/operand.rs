//! What operators take, and the check of its type.

use crate::{Argument, ElementType, Error, ErrorKind, Result, Tensor};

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
pub struct Operand<'a>(Given<'a>);

#[derive(Clone, Copy, Debug)]
enum Given<'a> {
    Tensor(&'a Tensor),
    /// With the type that it takes when there is no tensor beside it.
    Number(f64, ElementType),
}

impl<'a> From<&'a Tensor> for Operand<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        Self(Given::Tensor(tensor))
    }
}

macro_rules! numbers {
    ($($number:ty => $element:ident),*) => {$(
        impl From<$number> for Operand<'_> {
            fn from(number: $number) -> Self {
                Self(Given::Number(number.into(), ElementType::$element))
            }
        }
    )*};
}

numbers!(f32 => F32, f64 => F32, i32 => I32, u32 => U32, u8 => U8);

impl Operand<'_> {
    /// The type that it and `other` are to share.
    pub(super) fn type_beside(self, other: Self) -> ElementType {
        match (self.0, other.0) {
            (Given::Tensor(tensor), _) | (_, Given::Tensor(tensor)) => tensor.element,
            (Given::Number(_, element), _) => element,
        }
    }

    pub(super) fn as_type(self, element: ElementType, operation: &str) -> Result<Value> {
        let message = match self.0 {
            Given::Tensor(tensor) if tensor.element == element => return Ok(Value::Tensor(tensor.clone())),
            Given::Number(number, _) if holds(element, number) => return Ok(Value::Number(number, element)),
            Given::Tensor(tensor) => {
                format!("{operation}: the tensors hold {element} and {}; `cast` one", tensor.element)
            }
            Given::Number(number, _) => {
                format!("{operation}: {element} does not hold {number:?}; change the number, or `cast` the tensor")
            }
        };
        Err(Error::new(ErrorKind::TypeMismatch, message))
    }
}

fn holds(element: ElementType, number: f64) -> bool {
    match element {
        ElementType::F32 => (number as f32).is_finite() == number.is_finite(),
        ElementType::I32 => f64::from(number as i32) == number,
        ElementType::U32 => f64::from(number as u32) == number,
        ElementType::U8 => f64::from(number as u8) == number,
    }
}

/// An operand whose type is settled.
#[derive(Clone)]
pub(super) enum Value {
    Tensor(Tensor),
    Number(f64, ElementType),
}

impl Value {
    pub fn tensor(&self) -> Option<&Tensor> {
        match self {
            Self::Tensor(tensor) => Some(tensor),
            Self::Number(..) => None,
        }
    }

    pub fn element_type(&self) -> ElementType {
        match self {
            Self::Tensor(tensor) => tensor.element,
            Self::Number(_, element) => *element,
        }
    }

    pub fn argument(&self) -> Argument<'_> {
        match self {
            Self::Tensor(tensor) => tensor.into(),
            Self::Number(number, _) => (*number).into(),
        }
    }
}
