//! What a kernel takes and gives, as callers see it. A replay needs this too, and has no parser.
#![cfg_attr(not(any(feature = "kernel", feature = "replay")), allow(dead_code, reason = "only kernels bind arguments"))]

use std::fmt;

use crate::{ElementType, Error, ErrorKind, Result};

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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in the source. The value that `kernel` returns is called `result`.
    pub name: String,
    /// The type of each component.
    pub scalar_type: ScalarType,
    /// 1 for a scalar, and 2 to 4 for a vector.
    pub components: usize,
    /// How many `[]` follow the name: 1 to 4 for an input that takes a tensor, and otherwise 0.
    pub dimensions: usize,
    /// Whether it is a `sampler2D`, which takes a `u8` image. The other fields then describe its levels, as `uint [][][]`.
    pub is_image: bool,
    /// For an output that the kernel pushes to, how often one thread may.
    pub max_pushes: Option<usize>,
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_image {
            return write!(f, "sampler2D {}", self.name);
        }
        let element = self.scalar_type.name(self.components);
        write!(f, "{element} {}{}", self.name, "[]".repeat(self.dimensions))?;
        self.max_pushes.map_or(Ok(()), |maximum| write!(f, "[{maximum}]"))
    }
}

/// Their declarations, with commas between.
pub(crate) fn listed(parameters: &[Parameter]) -> String {
    parameters.iter().map(Parameter::to_string).collect::<Vec<_>>().join(", ")
}

/// The most `[]` after a parameter's name.
pub(crate) const MOST_AXES: usize = 4;

/// What a parameter was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    /// The bits of each component.
    Value([u32; 4]),
    /// A tensor, with the length of each of the parameter's dimensions, outermost first, and then ones.
    Array { lengths: [usize; MOST_AXES], element: ElementType },
}

impl Bound {
    pub fn array(sides: &[usize], element: ElementType) -> Self {
        Self::Array { lengths: std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(1)), element }
    }
}

impl Parameter {
    pub(crate) fn new(name: &str, scalar_type: ScalarType, components: usize, dimensions: usize) -> Self {
        Self { name: name.to_owned(), scalar_type, components, dimensions, is_image: false, max_pushes: None }
    }

    pub(crate) fn image(name: &str) -> Self {
        Self { is_image: true, ..Self::new(name, ScalarType::Uint, 1, 3) }
    }

    /// Whether, as an output, it fills a tensor of `element` as a framebuffer would: 0 to 1 becomes 0 to 255.
    pub(crate) fn gives_levels_to(&self, element: ElementType) -> bool {
        self.scalar_type == ScalarType::Float && element == ElementType::U8
    }

    /// The element types of the tensors that it reads or fills, its own first.
    pub(crate) fn element_types(&self) -> &'static [ElementType] {
        match self.scalar_type {
            _ if self.is_image => &[ElementType::U8],
            ScalarType::Float => &[ElementType::F32],
            ScalarType::Int => &[ElementType::I32, ElementType::U8],
            ScalarType::Uint => &[ElementType::U32, ElementType::U8],
            ScalarType::Bool => &[ElementType::U8, ElementType::I32, ElementType::U32],
        }
    }

    pub(crate) fn check_element_type(&self, element: ElementType) -> Result<()> {
        if self.element_types().contains(&element) {
            return Ok(());
        }
        let wanted: Vec<_> = self.element_types().iter().map(ElementType::to_string).collect();
        let message = format!(
            "`{self}` needs a tensor of {}, not of {element}; change the one or the other",
            wanted.join(" or ")
        );
        Err(Error::new(ErrorKind::TypeMismatch, message))
    }

    /// Binds a tensor to this array parameter. Spare leading axes merge into its first dimension.
    pub(crate) fn bind_tensor(&self, shape: &[usize], element: ElementType) -> Result<Bound> {
        let mismatch = |needs: String| {
            Err(Error::new(
                ErrorKind::ShapeMismatch,
                format!("`{self}` needs {needs}, not shape {shape:?}; reshape the tensor"),
            ))
        };
        self.check_element_type(element)?;
        if self.is_image {
            return match shape {
                [_, _] | [_, _, 1..=4] if !shape.contains(&0) => Ok(Bound::array(shape, element)),
                _ => mismatch("rows of pixels, each of 1 to 4 channels".to_owned()),
            };
        }
        let axes = match shape.split_last() {
            _ if self.components == 1 => shape,
            Some((&last, axes)) if last == self.components => axes,
            _ => return mismatch(format!("a last axis of {}", self.components)),
        };
        if self.dimensions > axes.len().max(1) {
            return mismatch(format!("at least {} axes", self.dimensions + shape.len() - axes.len()));
        }
        let (merged, kept) = axes.split_at(axes.len() + 1 - self.dimensions);
        Ok(Bound::array(&[&[merged.iter().product()], kept].concat(), element))
    }
}
