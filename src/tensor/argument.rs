//! What callers give a kernel's parameters.

use crate::signature::Bound;
use crate::{Device, Error, ErrorKind, Parameter, Result, ScalarType, Tensor};

/// A tensor for an array parameter, or the numbers of a scalar or vector one.
///
/// Make one with `into()` from `&Tensor`, or from `f32`, `f64`, `i32`, `u32` or `bool`, alone or in an
/// array or slice. A number suits an integer parameter if it is whole and in range, and a `bool` one
/// if it is 0 or 1.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'a>(TensorOrNumbers<'a>);

#[derive(Clone, Copy, Debug)]
enum TensorOrNumbers<'a> {
    Tensor(&'a Tensor),
    /// The first four numbers, and how many there were.
    Numbers([f64; 4], usize),
}

impl<'a> From<&'a Tensor> for Argument<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        Self(TensorOrNumbers::Tensor(tensor))
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl From<&[$number]> for Argument<'_> {
            fn from(numbers: &[$number]) -> Self {
                let first = std::array::from_fn(|at| numbers.get(at).map_or(0.0, |&number| number.into()));
                Self(TensorOrNumbers::Numbers(first, numbers.len()))
            }
        }

        impl<const N: usize> From<[$number; N]> for Argument<'_> {
            fn from(numbers: [$number; N]) -> Self {
                numbers.as_slice().into()
            }
        }

        impl From<$number> for Argument<'_> {
            fn from(number: $number) -> Self {
                [number].into()
            }
        }
    )*};
}

numbers!(f32, f64, i32, u32, bool);

impl<'a> Argument<'a> {
    pub(crate) fn tensor(self) -> Option<&'a Tensor> {
        match self.0 {
            TensorOrNumbers::Tensor(tensor) => Some(tensor),
            TensorOrNumbers::Numbers(..) => None,
        }
    }

    /// Checks that it suits `parameter` of a kernel on `device`.
    pub(crate) fn bind(self, parameter: &Parameter, device: &Device) -> Result<Bound> {
        let refuse = |takes: String| Error::new(ErrorKind::TypeMismatch, format!("`{parameter}` takes {takes}"));
        match (self.0, parameter.dimensions) {
            (TensorOrNumbers::Tensor(_), 0) => {
                Err(refuse("a value, not a tensor; write `[]` after its name".to_owned()))
            }
            (TensorOrNumbers::Tensor(tensor), _) => {
                device.check_same(tensor.device(), "calling a kernel")?;
                parameter.bind_tensor(tensor.shape(), tensor.element_type())
            }
            (TensorOrNumbers::Numbers(..), 1..) => Err(refuse("a tensor, not a number".to_owned())),
            (TensorOrNumbers::Numbers(_, count), _) if count != parameter.components => {
                Err(refuse(format!("{} of its numbers, not {count}", parameter.components)))
            }
            (TensorOrNumbers::Numbers(numbers, _), _) => {
                let mut bits = [0; 4];
                for (bits, number) in bits.iter_mut().zip(numbers) {
                    let most = if parameter.scalar_type == ScalarType::Bool { 1 } else { u32::MAX };
                    *bits = parameter.element_types()[0]
                        .bits_of(number)
                        .filter(|&bits| bits <= most)
                        .ok_or_else(|| refuse(format!("a value that its type holds, and {number} is not one")))?;
                }
                Ok(Bound::Value(bits))
            }
        }
    }
}
