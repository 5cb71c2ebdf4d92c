//! One call of a kernel, without its tensors' contents.

use super::{Parameter, ScalarType};
use crate::format::{Coding, Layout};
use crate::{ElementType, Error, ErrorKind, Result};

/// What a parameter was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    /// The bits of each component.
    Value([u32; 4]),
    /// A tensor, with the length of each of the parameter's dimensions, outermost first, and then ones.
    Array { lengths: [usize; 3], element: ElementType },
}

/// How a tensor lies on a GPU. Bytes are `Cell::Unorm8`, and other integers `Cell::Word`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stored {
    pub layout: Layout,
    pub coding: Coding,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Call {
    /// How many threads there are along x, y and z.
    pub threads: [usize; 3],
    /// One for each parameter.
    pub arguments: Vec<Bound>,
}

impl Call {
    /// `shape` is NumPy's, rows first, and within the element limit. Axes before the last two all run along z.
    pub fn new(shape: &[usize], arguments: Vec<Bound>) -> Self {
        let mut axes = shape.iter().rev().copied();
        Self { threads: [axes.next().unwrap_or(1), axes.next().unwrap_or(1), axes.product()], arguments }
    }

    pub fn thread_count(&self) -> usize {
        self.threads.iter().product()
    }

    /// The x, y and z of the thread at this row-major position.
    pub fn thread_at(&self, index: usize) -> [usize; 3] {
        let [width, height, _] = self.threads;
        [index % width, index / width % height, index / (width * height)]
    }

    pub fn lengths(&self, parameter: usize) -> [usize; 3] {
        match self.arguments[parameter] {
            Bound::Array { lengths, .. } => lengths,
            Bound::Value(_) => [0; 3],
        }
    }

    pub fn holds_bytes(&self, parameter: usize) -> bool {
        matches!(self.arguments[parameter], Bound::Array { element: ElementType::U8, .. })
    }

    pub fn bits(&self, parameter: usize, component: usize) -> u32 {
        match self.arguments[parameter] {
            Bound::Value(bits) => bits[component],
            Bound::Array { .. } => 0,
        }
    }
}

impl Parameter {
    /// The element types of the tensors that it reads or fills, its own first.
    pub(crate) fn element_types(&self) -> &'static [ElementType] {
        match self.scalar_type {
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
        let axes = match shape.split_last() {
            _ if self.components == 1 => shape,
            Some((&last, axes)) if last == self.components => axes,
            _ => return mismatch(format!("a last axis of {}", self.components)),
        };
        if self.dimensions > axes.len().max(1) {
            return mismatch(format!("at least {} axes", self.dimensions + shape.len() - axes.len()));
        }
        let (merged, kept) = axes.split_at(axes.len() + 1 - self.dimensions);
        let mut lengths = [merged.iter().product(), 1, 1];
        lengths[1..self.dimensions].copy_from_slice(kept);
        Ok(Bound::Array { lengths, element })
    }

    /// The shape of this output, for threads of `shape`: a vector adds an axis.
    pub(crate) fn output_shape(&self, shape: &[usize]) -> Vec<usize> {
        shape.iter().copied().chain((self.components > 1).then_some(self.components)).collect()
    }
}
