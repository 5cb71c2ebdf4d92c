//! Elementwise operators. Each is a formula of the scalar IR that kernels have.

mod cast;
mod operand;
mod symbols;
pub(crate) mod table;

pub use operand::Operand;

use crate::expr::Expr;
use crate::expr::ir::Kind;
use crate::format::{View, common_shape};
use crate::ops::map::{Input, Map};
use crate::tensor::Viewed;
use crate::{ElementType, Error, ErrorKind, Result, Tensor};

/// An operand whose type is settled.
type Typed<'a> = (Input, Option<&'a Tensor>);

/// A formula of the elements of some operands.
pub(crate) type Elementwise = for<'a> fn(&[Expr<'a>]) -> Expr<'a>;

/// The shape that `tensors` broadcast to, and each as a view of that shape.
pub(super) fn broadcast<'a>(operation: &str, tensors: &[&'a Tensor]) -> Result<(Vec<usize>, Vec<Viewed<'a>>)> {
    let mut shape = Vec::new();
    for tensor in tensors {
        tensors[0].device.check_same(&tensor.device, operation)?;
        let remedy = "counting from the last, each pair of axes must be equal or hold a 1";
        shape = common_shape(&shape, &tensor.shape)
            .ok_or_else(|| Error::shapes(operation, &shape, &tensor.shape, remedy))?;
    }
    let views = tensors
        .iter()
        .filter_map(|tensor| Some(tensor.viewed(View::whole(&tensor.shape).broadcast(&shape)?)))
        .collect();
    Ok((shape, views))
}

/// `formula` of the elements of `operands`, of which at least one is a tensor.
fn mapped(operation: &str, operands: &[Typed<'_>], gives: ElementType, formula: Elementwise) -> Result<Tensor> {
    let tensors = Vec::from_iter(operands.iter().filter_map(|(_, tensor)| *tensor));
    let ((shape, arguments), device) = (broadcast(operation, &tensors)?, &tensors[0].device);
    let map = Map::new(operands.iter().map(|(input, _)| *input).collect(), gives, formula);
    Ok(device.apply(map, &arguments, device.spec(&shape, gives, device.coding_for(gives))?)?.of_kernel())
}

impl Tensor {
    /// `formula` of this tensor's elements and those of the `others`.
    fn elementwise(
        &self,
        operation: &str,
        others: &[Typed<'_>],
        gives: ElementType,
        formula: Elementwise,
    ) -> Result<Self> {
        mapped(operation, &[&[(Input::Tensor(self.element), Some(self))], others].concat(), gives, formula)
    }

    /// The same, where all must be floats.
    pub(super) fn of_floats(&self, operation: &str, others: &[Operand<'_>], formula: Elementwise) -> Result<Self> {
        self.check_element::<f32>(operation)?;
        let others =
            others.iter().map(|other| other.as_type(ElementType::F32, operation)).collect::<Result<Vec<_>>>()?;
        self.elementwise(operation, &others, ElementType::F32, formula)
    }

    /// Holds each element between two limits, as NumPy's `clip`: `high` wins where they cross, and NaN stays NaN.
    ///
    /// # Errors
    /// As [for any operator](Operand#errors).
    pub fn clamp<'a>(&self, low: impl Into<Operand<'a>>, high: impl Into<Operand<'a>>) -> Result<Self> {
        let limits = [low.into().as_type(self.element, "clamp")?, high.into().as_type(self.element, "clamp")?];
        self.elementwise("clamp", &limits, self.element, |x| table::lesser(table::greater(x[0], x[1]), x[2]))
    }
    /// Takes `if_true` where this mask is not zero, and `if_false` elsewhere. All three broadcast.
    ///
    /// The mask is of any integer type. The result has the type of the tensors among the choices, or if both
    /// are numbers, of the first.
    ///
    /// ```
    /// let x = glesium::Device::new()?.tensor([4], &[-2.0, -1.0, 1.0, 2.0])?;
    /// let leaky = x.less(0)?.select(&x.mul(0.25)?, &x)?;
    /// assert_eq!(leaky.to_vec::<f32>()?, [-0.5, -0.25, 1.0, 2.0]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the mask is `f32`, and as [for any operator](Operand#errors).
    pub fn select<'a>(&self, if_true: impl Into<Operand<'a>>, if_false: impl Into<Operand<'a>>) -> Result<Self> {
        if self.element == ElementType::F32 {
            let message = "select needs a mask of integers, not of f32; make one with a comparison";
            return Err(Error::new(ErrorKind::TypeMismatch, message));
        }
        let (if_true, if_false) = (if_true.into(), if_false.into());
        let gives = if_true.type_beside(if_false);
        let choices = [if_true.as_type(gives, "select")?, if_false.as_type(gives, "select")?];
        self.elementwise("select", &choices, gives, |x| x[0].to(Kind::Bool).select(x[1], x[2]))
    }
}
