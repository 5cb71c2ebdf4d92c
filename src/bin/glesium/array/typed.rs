//! Arrays whose element type the file decides.

use std::fs::File;
use std::path::Path;

use glesium::{Device, ElementType, Tensor};

use super::scalar::Number;
use super::{Array, FileKind, Reader, Scalar, npy};
use crate::console;
use crate::failure::{Failure, Outcome};

pub enum Typed {
    F32(Array<f32>),
    I32(Array<i32>),
    U32(Array<u32>),
    U8(Array<u8>),
}

/// `None` unless `T` holds every value.
fn narrowed<T: Scalar>(wide: &Array<f64>) -> Option<Array<T>> {
    let values = wide.values.iter().map(|&value| T::from_number(Number::Double(value))).collect::<Option<_>>()?;
    Some(Array { shape: wide.shape.clone(), values })
}

/// For whole numbers that no integer type holds, which can only be computed with as floats.
fn check_integers_as_floats(array: &Array<f64>, path: &Path) -> Outcome {
    const CAUSE: &str = "its whole numbers do not all fit in i32, or all in u32";
    match array.values.iter().find(|&&value| f64::from(value as f32) != value) {
        Some(value) => {
            Err(Failure::in_file(path, format!("{CAUSE}, and f32 would round {value}; pass --type f32 to allow that")))
        }
        None => {
            console::note(format_args!("{}: {CAUSE}, so they are read as f32, whose sums are rounded", path.display()));
            Ok(())
        }
    }
}

impl Reader {
    /// Reads a file as `element`, or else in its own type. A CSV file holds integers if all its values are whole.
    pub fn read_typed(&mut self, path: &Path, element: Option<ElementType>) -> Outcome<Typed> {
        let is_csv = matches!(FileKind::of(path)?, FileKind::Csv);
        let own = if is_csv || !path.is_file() {
            None
        } else {
            let file = File::open(path).map_err(|error| Failure::in_file(path, error))?;
            Some(npy::element_type(file).map_err(|cause| Failure::in_file(path, cause))?)
        };
        Ok(match element.or(own) {
            Some(ElementType::I32) if element.is_none() => {
                self.read(path).map(Typed::I32).or_else(|failure| self.read(path).map(Typed::U32).or(Err(failure)))?
            }
            Some(ElementType::I32) => Typed::I32(self.read(path)?),
            Some(ElementType::U32) => Typed::U32(self.read(path)?),
            Some(ElementType::U8) => Typed::U8(self.read(path)?),
            Some(_) => Typed::F32(self.read(path)?),
            None => {
                let wide = self.read(path)?;
                let whole = narrowed(&wide).map(Typed::I32).or_else(|| narrowed(&wide).map(Typed::U32));
                if whole.is_none() && self.csv.saw_only_integers && wide.values.iter().all(|value| value.is_finite()) {
                    check_integers_as_floats(&wide, path)?;
                }
                let too_large = || Failure::in_file(path, format!("a value does not fit in {}", f32::DESCRIPTION));
                whole.or_else(|| narrowed(&wide).map(Typed::F32)).ok_or_else(too_large)?
            }
        })
    }
}

impl Typed {
    pub fn shape(&self) -> &[usize] {
        match self {
            Self::F32(Array { shape, .. })
            | Self::I32(Array { shape, .. })
            | Self::U32(Array { shape, .. })
            | Self::U8(Array { shape, .. }) => shape,
        }
    }
    /// `path` is for messages.
    pub fn upload(&self, device: &Device, path: &Path) -> Outcome<Tensor> {
        match self {
            Self::F32(array) => return array.upload(device, None, path.display()),
            Self::I32(array) => device.tensor(&array.shape, &array.values),
            Self::U32(array) => device.tensor(&array.shape, &array.values),
            Self::U8(array) => device.tensor(&array.shape, &array.values),
        }
        .map_err(|error| Failure::from(error).about(path.display()))
    }
}
