//! The public handle, and the methods that check their arguments and apply an operation.

mod apply;
#[cfg(any(feature = "kernel", feature = "replay"))]
pub(crate) mod argument;
mod check;
mod convert;
mod data;
mod display;
#[cfg(feature = "replay")]
pub(crate) mod export;
mod float_copy;
mod fourier;
pub(crate) mod host_texture;
pub(crate) mod image;
#[cfg(feature = "kernel")]
pub(crate) mod kernel;
mod linear;
mod make;
mod matmul;
#[cfg(feature = "ndarray")]
mod ndarray;
pub(crate) mod network;
pub(crate) mod operators;
mod product;
mod read;
mod recent;
pub(crate) mod recording;
pub(crate) mod shape;
pub(crate) mod shared_image;
pub(crate) mod stream;
mod streamed;
mod tune;
mod write;

use std::rc::Rc;

pub(crate) use apply::{Spec, Viewed};
pub(crate) use data::{Data, Known, Place};
pub use linear::{Linear, LinearBuilder};
pub use matmul::MatmulOptions;
pub use read::Readback;
pub use tune::{TuneReport, TunedClass};

use crate::format::{Element, ElementType, Format, Storage, ValueRange, element_count};
use crate::{Device, Error, ErrorKind, Result};

/// An array of up to six axes on a [`Device`], in row-major order.
///
/// Cloning is cheap, and writing to a tensor never changes its clones. Dropping the last one returns
/// its textures to the device's pool.
///
/// ```
/// let gpu = glesium::Device::new()?;
/// let tensor = gpu.tensor([2, 3], &[1, 2, 3, 4, 5, 6])?.transpose()?;
/// assert_eq!(tensor.shape(), [3, 2]);
/// assert_eq!(tensor.to_vec::<i32>()?, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), glesium::Error>(())
/// ```
#[derive(Clone)]
pub struct Tensor {
    // Before the device, so that the textures are back in its pool when it is dropped.
    pub(crate) data: Rc<Data>,
    device: Device,
    shape: Vec<usize>,
    element: ElementType,
}

impl Tensor {
    pub(crate) fn new(device: &Device, shape: &[usize], element: ElementType, data: Data) -> Self {
        Self { data: Rc::new(data), device: device.clone(), shape: shape.to_vec(), element }
    }

    /// The length of each axis, the slowest first.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.data.layout.len
    }

    /// Whether an axis has length zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The type of the elements.
    pub fn element_type(&self) -> ElementType {
        self.element
    }

    /// How the elements lie in textures.
    pub fn storage(&self) -> Storage {
        self.data.coding.cell.storage()
    }

    /// The range of fixed-point `f32` elements.
    pub fn range(&self) -> Option<ValueRange> {
        (self.element == ElementType::F32 && self.storage().is_fixed()).then_some(self.data.coding.range)
    }

    /// The memory that it takes on its device, with padding.
    pub fn size_in_bytes(&self) -> usize {
        self.data.bytes()
    }

    /// The device that it is on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The same elements in another shape. Nothing is copied.
    ///
    /// # Errors
    /// If the number of elements differs.
    pub fn reshape(&self, shape: impl AsRef<[usize]>) -> Result<Self> {
        let shape = shape.as_ref();
        if element_count(shape)? != self.len() {
            return Err(Error::shapes("reshape", &self.shape, shape, "keep the number of elements"));
        }
        Ok(Self { shape: shape.to_vec(), ..self.clone() })
    }

    /// Whether its `f32` values are fixed point or halves.
    fn is_scaled(&self) -> bool {
        self.element == ElementType::F32 && self.storage().is_scaled()
    }

    /// Whether it is scaled for a range that was taken from its values.
    fn has_own_range(&self) -> bool {
        self.is_scaled() && !self.known().range_is_given
    }

    /// What new values for it are stored in.
    fn format(&self) -> Format {
        let is_given = self.is_scaled() && !self.has_own_range();
        Format { storage: self.storage(), range: is_given.then(|| self.data.coding.span()) }
    }

    fn check_element<T: Element>(&self, operation: &str) -> Result<()> {
        if T::TYPE == self.element {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::TypeMismatch,
            format!("{operation} needs a tensor of {}, but this one holds {}; cast it first", T::TYPE, self.element),
        ))
    }
}

fn check_length(what: &str, shape: &[usize], given: usize) -> Result<usize> {
    let len = element_count(shape)?;
    if given != len {
        return Err(Error::invalid(format!(
            "{what} has {given} elements, but shape {shape:?} has {len}; give exactly that many"
        )));
    }
    Ok(len)
}
