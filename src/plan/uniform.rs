//! A named value that a pass gives its shader.

use super::Name;

#[derive(Clone, Debug)]
pub(crate) struct Uniform {
    pub name: Name,
    /// Zero after the first `len`.
    pub values: [f32; 4],
    pub len: usize,
}

/// One to four numbers.
pub(crate) trait Components {
    fn floats(self) -> impl Iterator<Item = f32>;
}

macro_rules! components {
    ($($type:ty => $float:expr),*) => {$(
        impl Components for $type {
            fn floats(self) -> impl Iterator<Item = f32> {
                std::iter::once(self).map($float)
            }
        }
    )*};
}
components!(f32 => |float| float, usize => |whole| whole as f32, bool => f32::from);

impl<T: Components, const N: usize> Components for [T; N] {
    fn floats(self) -> impl Iterator<Item = f32> {
        self.into_iter().flat_map(T::floats)
    }
}

pub(crate) fn uniform(name: impl Into<Name>, numbers: impl Components) -> Uniform {
    let mut values = [0.0; 4];
    let len = values.iter_mut().zip(numbers.floats()).map(|(to, from)| *to = from).count();
    Uniform { name: name.into(), values, len }
}

/// A divisor as `glsl/lib/divide.glsl` takes it.
pub(crate) fn with_inverse(divisor: usize) -> [f32; 2] {
    [divisor as f32, 1.0 / divisor as f32]
}
