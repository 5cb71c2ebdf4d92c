//! What a kernel takes and gives, as callers see it.

use std::fmt;

use super::ir::Kind;

/// The type of one component of a kernel's parameter or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScalarType {
    /// `float` and `vec2` to `vec4`.
    Float,
    /// `int` and `ivec2` to `ivec4`.
    Int,
    /// `uint` and `uvec2` to `uvec4`.
    Uint,
    /// `bool` and `bvec2` to `bvec4`.
    Bool,
}

impl ScalarType {
    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::Float => Kind::Float,
            Self::Int => Kind::Int,
            Self::Uint => Kind::Uint,
            Self::Bool => Kind::Bool,
        }
    }

    /// The GLSL name of the type with this many components.
    pub(crate) fn name(self, components: usize) -> String {
        let (scalar, prefix) = match self {
            Self::Float => ("float", ""),
            Self::Int => ("int", "i"),
            Self::Uint => ("uint", "u"),
            Self::Bool => ("bool", "b"),
        };
        if components == 1 { scalar.to_owned() } else { format!("{prefix}vec{components}") }
    }
}

/// An input or an output of a kernel. It displays as it was declared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in the source. The value that `kernel` returns is called `result`.
    pub name: String,
    /// The type of each component.
    pub scalar_type: ScalarType,
    /// 1 for a scalar, and 2 to 4 for a vector.
    pub components: usize,
    /// How many `[]` follow the name: 1 to 3 for an input that takes a tensor, and otherwise 0.
    pub dimensions: usize,
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = self.scalar_type.name(self.components);
        write!(f, "{element} {}{}", self.name, "[]".repeat(self.dimensions))
    }
}
