//! Each operator and its options as operations on tensors. Shapes follow from the inputs; those that the file gives are not needed.

mod elementwise;
mod layers;
mod lstm;
mod reductions;
mod shapes;
mod slices;

use super::codes::{BOOL, COMPLEX64, INT32, INT64, type_name};
use super::constants::unsupported;
use super::file::{FileTensor, Operator};
use super::import::{Importer, ending};
use super::schema::values::{ACTIVATION_NONE, ACTIVATION_RELU, ACTIVATION_RELU_N1_TO_1, ACTIVATION_RELU6};
use super::table::{Table, damaged};
use crate::ops::network::constant::filled_count;
use crate::tensor::network::layers::Ending;
use crate::{Activation, ElementType, Result, Tensor};

/// An operator's name, the code of its kind of options if it reads any, and its result.
type Row<T = Tensor> = (&'static str, Option<u8>, fn(&mut Use<'_, '_>) -> Result<T>);

const ROWS: [&[Row]; 6] = [elementwise::ROWS, layers::ROWS, lstm::ROWS, reductions::ROWS, shapes::ROWS, slices::ROWS];
const ROWS_OF_SEVERAL: [&[Row<Vec<Tensor>>]; 2] = [reductions::ROWS_OF_SEVERAL, slices::ROWS_OF_SEVERAL];

pub(super) const DENSIFY: &str = "DENSIFY";
pub(super) const DEQUANTIZE: &str = "DEQUANTIZE";
pub(super) const LSTM: &str = "UNIDIRECTIONAL_SEQUENCE_LSTM";
pub(super) const SHAPE: &str = "SHAPE";

fn row<T>(tables: &[&'static [Row<T>]], name: &str) -> Option<&'static Row<T>> {
    tables.iter().copied().flatten().find(|row| row.0 == name)
}

pub(super) fn has_row(name: &str) -> bool {
    name == DENSIFY || row(&ROWS, name).is_some() || row(&ROWS_OF_SEVERAL, name).is_some()
}

/// One use of an operator in a file.
struct Use<'a, 'b> {
    importer: &'b mut Importer<'a>,
    operator: &'b Operator<'a>,
    options: Table<'a>,
    /// Whether it is worked out on the host, as the model loads.
    folds: bool,
    /// Its first input.
    x: Tensor,
    /// Its first output.
    result: FileTensor<'a>,
    /// How that is stored, with no activation.
    plain: Ending,
    /// The multiply-adds for each element of that.
    terms: usize,
}

fn ending_of(tensor: FileTensor) -> Result<Ending> {
    if tensor.is_whole() || tensor.element == COMPLEX64 { Ok(Ending::REAL) } else { ending(tensor.quantization()?) }
}

/// `value`, as the file says that `result` is held. NaN in `source`, which it was made from, must not go into 8 bits unnoticed.
pub(super) fn stored(value: &Tensor, result: FileTensor, source: &Tensor) -> Result<Tensor> {
    match (result.element, value.element_type()) {
        (INT32 | INT64, ElementType::I32 | ElementType::U32) => value.cast(ElementType::I32),
        (BOOL, ElementType::U8) => Ok(value.clone()),
        (_, ElementType::F32) if !result.is_whole() => {
            let value = value.ended(ending_of(result)?)?;
            if value.range().is_some() && source.element_type() == ElementType::F32 {
                value.unless_nan_in(source)
            } else {
                Ok(value)
            }
        }
        (wanted, found) => {
            Err(damaged(format_args!("its result is {}, but its inputs give {found}", type_name(wanted))))
        }
    }
}

pub(super) fn check_results(given: usize, wanted: usize) -> Result<()> {
    if given == wanted {
        Ok(())
    } else {
        Err(damaged(format_args!("the operator has {wanted} outputs, and should have {given}")))
    }
}

impl<'a> Importer<'a> {
    /// The values of `results`, which an operator with a row gives from `x` and its other inputs.
    pub(super) fn translate(
        &mut self,
        operator: &Operator<'a>,
        x: Tensor,
        results: &[FileTensor<'a>],
        folds: bool,
    ) -> Result<Vec<Tensor>> {
        let name = &operator.name;
        let (one, several) = (row(&ROWS, name), row(&ROWS_OF_SEVERAL, name));
        let options = operator.options(one.map(|row| row.1).or(several.map(|row| row.1)).flatten())?;
        let mut op = Use {
            importer: self,
            operator,
            options,
            folds,
            x,
            result: results[0],
            plain: ending_of(results[0])?,
            terms: 0,
        };
        let values = match (one, several) {
            (Some(row), _) => vec![row.2(&mut op)?],
            (_, Some(row)) => row.2(&mut op)?,
            _ => return Err(unsupported(name)),
        };
        check_results(values.len(), results.len())?;
        if !folds {
            values.iter().try_for_each(|value| filled_count(value.shape()).map(drop))?;
            op.importer.count_multiply_adds(values[0].len(), op.terms);
        }
        values.iter().zip(results).map(|(value, &result)| stored(value, result, &op.x)).collect()
    }
}

impl Use<'_, '_> {
    fn input(&self, position: usize) -> Result<usize> {
        self.operator.input(position)
    }

    fn value(&mut self, position: usize) -> Result<Tensor> {
        let index = self.input(position)?;
        if self.folds { self.importer.value_on_host(index) } else { self.importer.value(index) }
    }

    fn values(&mut self) -> Result<Vec<Tensor>> {
        (0..self.operator.inputs.len()).map(|position| self.value(position)).collect()
    }

    /// An input that must hold real numbers.
    fn real(&mut self, position: usize) -> Result<Tensor> {
        let value = self.value(position)?;
        match value.element_type() {
            ElementType::F32 => Ok(value),
            _ => Err(unsupported("integers or bools")),
        }
    }

    fn is_real(&self) -> bool {
        self.x.element_type() == ElementType::F32
    }

    /// A short list of integers that is known as the model loads.
    fn settings(&self, position: usize) -> Result<Vec<i64>> {
        self.importer.settings(self.input(position)?)
    }

    /// An input of exactly `count` of those.
    fn numbers(&self, position: usize, count: usize) -> Result<Vec<i64>> {
        let given = self.settings(position)?;
        if given.len() == count { Ok(given) } else { Err(damaged(format_args!("{given:?} should be {count} numbers"))) }
    }

    fn lengths(&self, position: usize, count: usize) -> Result<Vec<usize>> {
        self.numbers(position, count)?.into_iter().map(length).collect()
    }

    fn shape_in(&self, position: usize) -> Result<Vec<usize>> {
        self.settings(position)?.into_iter().map(length).collect()
    }

    fn integer(&self, field: u16) -> Result<i64> {
        Ok(self.options.scalar(field, 0i32)?.into())
    }

    /// With the activation that this field of the options names.
    fn fused(&self, field: u16) -> Result<Ending> {
        let activation = match self.options.scalar(field, ACTIVATION_NONE)? {
            ACTIVATION_NONE => Activation::None,
            ACTIVATION_RELU => Activation::Relu,
            ACTIVATION_RELU_N1_TO_1 => Activation::Clamp { min: -1.0, max: 1.0 },
            ACTIVATION_RELU6 => Activation::Relu6,
            // LiteRT's own kernels disagree about these.
            _ => return Err(unsupported("fused activations other than RELU, RELU6 and RELU_N1_TO_1")),
        };
        Ok(Ending { activation, ..self.plain })
    }
}

fn length(given: i64) -> Result<usize> {
    usize::try_from(given).map_err(|_| damaged(format_args!("{given} is no length")))
}

/// One of `rank` axes. A negative one counts from the end.
fn axis(given: i64, rank: usize) -> Result<usize> {
    let axis = usize::try_from(if given < 0 { given + rank as i64 } else { given }).ok();
    axis.filter(|&axis| axis < rank).ok_or_else(|| damaged(format_args!("there is no axis {given} among {rank}")))
}

fn image(shape: &[usize]) -> Result<[usize; 4]> {
    shape.try_into().map_err(|_| damaged(format_args!("shape {shape:?} should have four axes")))
}
