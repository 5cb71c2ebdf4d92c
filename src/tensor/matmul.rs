//! Matrix multiply, with NumPy's rules for shapes.

use super::Tensor;
use super::product::{Multiplication, SecondFactor};
use crate::caps::Variant;
use crate::format::{Cell, Format, ValueRange, View, common_shape, element_count};
use crate::ops::matmul::{ErrorBound, Matmul, OperandError, error_bound};
use crate::{Error, Result};

/// Turns a product into `alpha · op(A) · op(B) + beta · C`.
///
/// ```
/// use glesium::{Device, MatmulOptions};
///
/// let gpu = Device::new()?;
/// let a = gpu.tensor([2, 2], &[1.0, 2.0, 3.0, 4.0])?;
/// let bias = gpu.tensor([2], &[10.0, 20.0])?;
/// let options = MatmulOptions::new().alpha(2.0).transpose_b(true).add(1.0, &bias);
/// assert_eq!(a.matmul_with(&a, &options)?.to_vec::<f32>()?, [20.0, 42.0, 32.0, 70.0]);
/// # Ok::<(), glesium::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MatmulOptions {
    alpha: f32,
    transposed: [bool; 2],
    addend: Option<(f32, Tensor)>,
    output: Option<Format>,
    pub(super) variant: Option<Variant>,
}

impl Default for MatmulOptions {
    fn default() -> Self {
        Self { alpha: 1.0, transposed: [false; 2], addend: None, output: None, variant: None }
    }
}

impl MatmulOptions {
    /// The plain product.
    pub fn new() -> Self {
        Self::default()
    }

    /// Scales the product.
    pub fn alpha(self, alpha: f32) -> Self {
        Self { alpha, ..self }
    }

    /// Reads `A` with its last two axes swapped. A vector is unaffected.
    pub fn transpose_a(self, transpose: bool) -> Self {
        Self { transposed: [transpose, self.transposed[1]], ..self }
    }

    /// Reads `B` with its last two axes swapped. A vector is unaffected.
    pub fn transpose_b(self, transpose: bool) -> Self {
        Self { transposed: [self.transposed[0], transpose], ..self }
    }

    /// Adds `beta · c`, where `c` broadcasts to the result. As in BLAS, `c` is not read if `beta` is zero.
    pub fn add(self, beta: f32, c: &Tensor) -> Self {
        Self { addend: Some((beta, c.clone())), ..self }
    }

    /// The storage of the result, which is otherwise `Float` or `Rgba8`. Fixed point saturates at its range.
    pub fn output(self, format: impl Into<Format>) -> Self {
        Self { output: Some(format.into()), ..self }
    }
}

/// The shapes of a product, checked. Each view has two batch axes, rows and columns.
struct Shapes {
    result: Vec<usize>,
    operands: [View; 2],
    addend: Option<View>,
}

/// Merges neighbouring batch axes, if that leaves at most two.
fn with_two_batch_axes(views: &[View]) -> Option<Vec<View>> {
    let rows = views[0].shape.len() - 2;
    let mut batches = Vec::from_iter(views.iter().map(|view| View::new(0, &view.shape[..rows], &view.strides[..rows])));
    View::merge(&mut batches);
    let added = 2usize.checked_sub(batches[0].shape.len())?;
    let joined = |(batch, view): (View, &View)| {
        let shape = [&[1][..added], &batch.shape, &view.shape[rows..]].concat();
        View::new(0, &shape, &[&[0][..added], &batch.strides, &view.strides[rows..]].concat())
    };
    Some(batches.into_iter().zip(views).map(joined).collect())
}

impl Shapes {
    fn new(a: &[usize], b: &[usize], options: &MatmulOptions) -> Result<Self> {
        let mismatch = |remedy: &str| Error::shapes("matmul", a, b, remedy);
        let (rank, own_rank) = (a.len().max(b.len()).max(4), a.len().max(b.len()));
        let whole = |shape: &[usize]| View::whole(&[&vec![1; rank - shape.len()], shape].concat());
        // A vector is a row of `A`, or a column of `B`.
        let matrices = |shape: &[usize], which: usize| match shape.len() {
            0 => Err(mismatch("give each operand at least one axis")),
            rank if rank == 1 && which == 1 || rank > 1 && options.transposed[which] => Ok(whole(shape).transposed()),
            _ => Ok(whole(shape)),
        };
        let (left, right, rows) = (matrices(a, 0)?, matrices(b, 1)?, rank - 2);
        let (m, k, terms, n) = (left.shape[rows], left.shape[rows + 1], right.shape[rows], right.shape[rows + 1]);
        if k != terms {
            return Err(mismatch(&format!(
                "the first has {k} columns and the second {terms} rows, so transpose or reshape one of them"
            )));
        }
        let unequal = || mismatch("each batch axis must be the same in both, or 1 in one of them");
        let batch = common_shape(&left.shape[..rows], &right.shape[..rows]).ok_or_else(unequal)?;
        let all = [&batch[..], &[m, n]].concat();
        let kept = Vec::from_iter((0..rows).map(|axis| own_rank >= rank - axis).chain([a.len() > 1, b.len() > 1]));
        let result: Vec<_> = (0..rank).filter(|&axis| kept[axis]).map(|axis| all[axis]).collect();
        element_count(&result)?;
        let batched = |view: View| view.broadcast(&[&batch[..], &view.shape[rows..]].concat()).ok_or_else(unequal);
        let mut views = vec![batched(left)?, batched(right)?];
        if let Some((_, c)) = &options.addend {
            let view = View::whole(c.shape()).broadcast(&result);
            let view =
                view.ok_or_else(|| Error::shapes("matmul", c.shape(), &result, "C must broadcast to the result"))?;
            let mut strides = view.strides.into_iter();
            let strides = kept.iter().map(|&kept| if kept { strides.next().unwrap_or(0) } else { 0 });
            views.push(View::new(0, &all, &Vec::from_iter(strides)));
        }
        if rank > 4 {
            views = with_two_batch_axes(&views).ok_or_else(|| {
                mismatch("the batch axes stretch in more than two runs; `broadcast_to` the operands first")
            })?;
        }
        Ok(Self { result, operands: [views.remove(0), views.remove(0)], addend: views.pop() })
    }
}

impl Tensor {
    /// The matrix product, by the rules of NumPy's `matmul`: a vector counts as a row on the left and a
    /// column on the right, and leading axes are a batch that broadcasts. The operands may be in any storages.
    ///
    /// # Errors
    /// If the shapes do not match, an operand is not `f32` or is on another device, or memory runs out.
    pub fn matmul(&self, b: &Self) -> Result<Self> {
        self.matmul_with(b, &MatmulOptions::new())
    }

    /// As [`matmul`](Self::matmul), with scaling, transposes, a sum, or another storage for the result.
    ///
    /// # Errors
    /// As for `matmul`, and for [`to_storage`](Self::to_storage) if the result is fixed point or halves.
    pub fn matmul_with(&self, b: &Self, options: &MatmulOptions) -> Result<Self> {
        let Shapes { result, operands: [left, right], addend } = self.product_shapes(b, options)?;
        let given = options.addend.as_ref().filter(|(beta, _)| *beta != 0.0);
        let (beta, addend) = given.zip(addend).map(|((beta, c), view)| (*beta, c.viewed(view))).unzip();
        let MatmulOptions { alpha, output, variant, .. } = *options;
        Multiplication {
            shape: &result,
            a: self.viewed(left),
            b: SecondFactor::Matrix(b.viewed(right)),
            addend,
            output,
        }
        .run(&self.device, Matmul { alpha, beta, variant, ..Matmul::default() })
    }

    /// How far [`matmul_with`](Self::matmul_with) can be from the exact result on this device.
    ///
    /// It multiplies nothing, but may wait for a min/max pass over an operand.
    ///
    /// ```
    /// use glesium::{Device, MatmulOptions};
    ///
    /// let a = Device::new()?.full([64, 64], 0.1)?;
    /// let bound = a.matmul_error_bound(&a, &MatmulOptions::new())?;
    /// let found = f64::from(a.matmul(&a)?.to_vec::<f32>()?[0]);
    /// assert!((found - 64.0 * f64::from(0.1f32).powi(2)).abs() <= bound.max_error);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `matmul_with`.
    pub fn matmul_error_bound(&self, b: &Self, options: &MatmulOptions) -> Result<ErrorBound> {
        let k = self.product_shapes(b, options)?.operands[0].shape[3];
        let addend = options
            .addend
            .as_ref()
            .filter(|(beta, _)| *beta != 0.0)
            .map(|(beta, c)| c.operand_error().map(|c| (*beta, c)));
        let output = options.output.filter(|format| format.storage.is_scaled());
        let output = output.map(|format| (Cell::of(format.storage), format.range.unwrap_or(ValueRange::ZERO)));
        let factor = |tensor: &Self| {
            let narrows = self.device.caps().filter(|caps| caps.gives_up_bits() && !tensor.is_scaled());
            tensor.operand_error().map(|error| narrows.map_or(error, |caps| error.narrowed(caps)))
        };
        Ok(error_bound(self.device.caps(), k, options.alpha, [factor(self)?, factor(b)?], addend.transpose()?, output))
    }

    /// How large its values are, and how far storing them may have moved them. It may wait for a min/max pass.
    pub(crate) fn operand_error(&self) -> Result<OperandError> {
        let magnitude = match self.range() {
            Some(range) => range.magnitude(),
            None => self.extent("an error bound")?.magnitude(),
        };
        Ok(OperandError::new(self.data.coding, magnitude, &self.device.info().precision))
    }

    fn product_shapes(&self, b: &Self, options: &MatmulOptions) -> Result<Shapes> {
        for operand in [self, b].into_iter().chain(options.addend.as_ref().map(|(_, c)| c)) {
            self.device.check_same(&operand.device, "matmul")?;
            operand.check_element::<f32>("matmul")?;
        }
        Shapes::new(&self.shape, &b.shape, options)
    }
}
