//! One output of all the runs of a batch, in the type that its file gets.

use glesium::{Device, ElementType, ModelTensor, Tensor};
use serde_json::{Value, json};

use super::Details;
use crate::array::{self, Array, Scalar};
use crate::failure::{Failure, Outcome};
use crate::output::Output;

pub(super) trait Gathered {
    /// Reads the output of one more run.
    fn add(&mut self, output: &Tensor) -> glesium::Result<()>;

    fn deliver(&self, place: Output, device: &Device, details: &Details) -> Outcome;

    fn deliver_part(&self, place: Output, name: &str) -> Outcome<Value>;
}

struct Of<T>(Array<T>, fn(&Tensor) -> glesium::Result<Vec<T>>);

impl<T: Scalar> Gathered for Of<T> {
    fn add(&mut self, output: &Tensor) -> glesium::Result<()> {
        self.1(output).map(|values| self.0.values.extend(values))
    }

    fn deliver(&self, place: Output, device: &Device, details: &Details) -> Outcome {
        place.deliver(&self.0, device, details)
    }

    fn deliver_part(&self, place: Output, name: &str) -> Outcome<Value> {
        place.deliver_part(name, &self.0, json!({ "name": name }))
    }
}

/// With room for `shape`. Bools are integers, 0 and 1.
pub(super) fn empty(output: &ModelTensor, shape: Vec<usize>) -> Outcome<Box<dyn Gathered>> {
    fn of<T: Scalar + 'static>(
        shape: Vec<usize>,
        read: fn(&Tensor) -> glesium::Result<Vec<T>>,
    ) -> Outcome<Box<dyn Gathered>> {
        let values =
            array::reserve(shape.iter().fold(1, |len, &side| side.saturating_mul(len))).map_err(Failure::Other)?;
        Ok(Box::new(Of(Array { shape, values }, read)))
    }
    match (output.element_type, output.file_type.as_str()) {
        (ElementType::F32, _) => of::<f32>(shape, Tensor::to_vec),
        (_, "uint8") => of::<u8>(shape, Tensor::to_vec),
        (_, "int8") => of::<i8>(shape, |bytes| bytes.to_vec::<u8>().map(bytemuck::cast_vec)),
        _ => of::<i32>(shape, |numbers| numbers.cast(ElementType::I32)?.to_vec()),
    }
}
