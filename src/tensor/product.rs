//! Applies a product whose shapes have been checked. Matrix multiply and dense layers both end here.

use std::rc::Rc;

use super::float_copy::float_copies;
use super::{Data, Tensor, Viewed};
use crate::format::{Array, Cell, Coding, ElementType, Format, ValueRange, View};
use crate::ops::matmul::{Matmul, Packing, in_rows};
use crate::{Device, Result};

/// Sums that are known to stay below this cannot overflow, whatever the rounding.
const SAFE_MAGNITUDE: f64 = 1e37;
/// Below this, no term is past what `pow2_below` takes.
const QUICK_MAGNITUDE: f64 = 1e32;

/// A layer's weights on a GPU.
pub(super) struct PackedWeights {
    pub packing: Packing,
    pub parts: Vec<Rc<Data>>,
    pub largest_row_sum: f64,
}

pub(super) enum SecondFactor<'a> {
    Matrix(Viewed<'a>),
    Packed(&'a PackedWeights),
}

/// The operands are views of two batch axes, rows and columns.
pub(super) struct Multiplication<'a> {
    pub shape: &'a [usize],
    pub a: Viewed<'a>,
    pub b: SecondFactor<'a>,
    pub addend: Option<Viewed<'a>>,
    pub output: Option<Format>,
}

impl Multiplication<'_> {
    pub fn run(self, device: &Device, mut matmul: Matmul) -> Result<Tensor> {
        let format = device.checked_format(self.output.unwrap_or_else(|| device.floating_storage().into()))?;
        let coding = if format.storage.is_scaled() {
            device.floating_coding()
        } else {
            Coding::new(Cell::of(format.storage), ValueRange::ZERO)
        };
        let (spec, sides) = (device.spec(self.shape, ElementType::F32, coding)?, &self.a.view.shape);
        if sides[3] == 0 && spec.bytes() > 0 {
            // An empty sum is one term of zero.
            let zero = device.tensor_as([1], &[0.0], device.floating_storage())?;
            let n = spec.stored.layout.len / sides[..3].iter().product::<usize>();
            let zeros = |rows, columns| zero.viewed(View::new(0, &[sides[0], sides[1], rows, columns], &[0; 4]));
            return Multiplication { a: zeros(sides[2], 1), b: SecondFactor::Matrix(zeros(1, n)), ..self }
                .run(device, matmul);
        }
        let magnitude = |operand: &Viewed<'_>| operand.data.known.get().magnitude;
        let mut arguments = Vec::from_iter([self.a.clone()].into_iter().chain(self.addend.clone()));
        let b = if let SecondFactor::Matrix(b) = &self.b { Some(b) } else { None };
        let packed =
            if let SecondFactor::Packed(weights) = &self.b { Some(weights.parts[0].coding.cell) } else { None };
        let copies = float_copies(device, &self.a, b, packed, spec.stored.layout.len)?;
        matmul.copies = copies.each_ref().map(Vec::len);
        let row_sum = match self.b {
            SecondFactor::Matrix(b) => {
                arguments.push(b.clone());
                magnitude(&b).map(|each| sides[3] as f64 * each)
            }
            SecondFactor::Packed(weights) => {
                matmul.packing = Some(weights.packing.clone());
                arguments
                    .extend(weights.parts.iter().map(|data| Array { data, view: in_rows([1, data.layout.len], 0) }));
                Some(weights.largest_row_sum)
            }
        };
        arguments.extend(copies.iter().flatten().map(|data| Array::whole(data, &[data.layout.len])));
        // The factor covers rounding, even in half arithmetic.
        let sums =
            row_sum.zip(magnitude(&self.a)).map(|(row, each)| 1.25 * row * each).filter(|&sum| sum < SAFE_MAGNITUDE);
        let added = matmul
            .beta
            .zip(self.addend)
            .map_or(Some(0.0), |(beta, c)| Some(1.25 * f64::from(beta.abs()) * magnitude(&c)?));
        let argument = sums
            .zip(added)
            .map(|(sums, added)| f64::from(matmul.alpha.abs()) * sums + added)
            .filter(|&all| all < SAFE_MAGNITUDE);
        let magnitude =
            argument.map(|all| matmul.epilogue.activation.magnitude(all)).filter(|magnitude| magnitude.is_finite());
        let result = device
            .apply(Matmul { finite: sums.is_some_and(|sums| sums < QUICK_MAGNITUDE), ..matmul }, &arguments, spec)?
            .at_most(magnitude);
        device.monitor().part(1.0, 0.0, || result.to_storage(format))
    }
}
