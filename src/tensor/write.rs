//! From the host to tensors.

use std::borrow::Cow;
use std::rc::Rc;

use super::{Data, Known, Place, Tensor, check_length};
use crate::error::try_zeroed;
use crate::format::{Cell, Coding, Element, ElementType, Extent, Format, Strided, ValueRange, element_count};
use crate::format::{Stored, View};
use crate::gl::Origin;
use crate::{Device, Error, Result};

/// Up to this many elements, `Float` data is scanned as it is uploaded, which can save a pass on the GPU later.
const SCAN_LIMIT: usize = 1 << 18;

/// Host data as the cells of some storage.
struct Encoded<'a> {
    coding: Coding,
    cells: Cow<'a, [u8]>,
    /// Of the values as stored, if that is known.
    extent: Option<Extent>,
    /// The largest absolute value of `i32` or `u32` data.
    largest_integer: Option<u32>,
}

fn largest_integer<T: Element>(values: &[T]) -> Option<u32> {
    match T::TYPE {
        ElementType::I32 => bytemuck::cast_slice::<T, i32>(values).iter().map(|value| value.unsigned_abs()).max(),
        ElementType::U32 => bytemuck::cast_slice::<T, u32>(values).iter().copied().max(),
        _ => None,
    }
}

impl<'a> Encoded<'a> {
    fn new<T: Element>(values: &'a [T], format: Format) -> Result<Self> {
        let cell = Cell::of(format.storage);
        let as_they_are = |range, extent| Self {
            coding: Coding::new(cell, range),
            cells: Cow::Borrowed(bytemuck::cast_slice(values)),
            extent,
            largest_integer: largest_integer(values),
        };
        if T::TYPE != ElementType::F32 {
            return Ok(as_they_are(if cell.is_fixed() { ValueRange::BYTES } else { ValueRange::ZERO }, None));
        }
        let values: &[f32] = bytemuck::cast_slice(values);
        if !cell.is_scaled() {
            // On RGBA8, knowing that all values are finite allows the faster kernel.
            let scan = cell == Cell::Word || values.len() <= SCAN_LIMIT;
            return Ok(as_they_are(ValueRange::ZERO, scan.then(|| Extent::of(values))));
        }
        let extent = Extent::of(values);
        let range = match (cell, ValueRange::new(extent.min, extent.max)) {
            (Cell::Half, own) => format.range.or(own.ok()).unwrap_or_else(|| Extent::finite_range(values)),
            _ => extent.fixed_range(format.range)?,
        };
        let (coding, mut cells) = (Coding::spanning(cell, range), try_zeroed(values.len() * cell.size())?);
        coding.encode(values, &mut cells);
        let (mut ends, mut stored) = ([extent.min, extent.max], [0; 4]);
        let extent = (cell == Cell::Half).then(|| {
            coding.encode(&ends, &mut stored);
            coding.decode(&stored, &mut ends);
            Extent { min: ends[0], max: ends[1] }
        });
        Ok(Self { coding, cells: Cow::Owned(cells), extent, largest_integer: None })
    }

    fn describe(&self, tensor: Tensor, format: Format) -> Tensor {
        tensor.knowing(|known| {
            let magnitude = self.largest_integer.map(f64::from).or(known.magnitude);
            let known = Known { range_is_given: format.range.is_some(), magnitude, ..known };
            self.extent.map_or(known, |extent| known.with_extent(extent))
        })
    }
}

fn packed<T: Element>(shape: &[usize], data: &[T], row_stride: usize) -> Result<Vec<T>> {
    let rows = Strided::new(shape, row_stride, data.len())?;
    let mut packed = try_zeroed(element_count(shape)?)?;
    rows.gather(data, &mut packed);
    Ok(packed)
}

impl Device {
    /// Uploads `data`, in row-major order. `f32` gets the device's [`storage`](crate::DeviceInfo::storage).
    ///
    /// # Errors
    /// If the length of `data` is not that of `shape`, the shape is past the limits, memory runs out,
    /// or the storage is fixed point and a value is not finite.
    pub fn tensor<T: Element>(&self, shape: impl AsRef<[usize]>, data: &[T]) -> Result<Tensor> {
        self.upload(shape.as_ref(), data, self.format_for(T::TYPE))
    }

    /// Uploads `data` in a chosen storage.
    ///
    /// ```
    /// use glesium::{Device, Storage, ValueRange};
    ///
    /// let q8_8 = Storage::Fixed16.with_range(ValueRange::Q8_8);
    /// let tensor = Device::new()?.tensor_as([3], &[0.5, -1.25, 1000.0], q8_8)?;
    /// assert_eq!(tensor.to_vec::<f32>()?, [0.5, -1.25, 127.99609375]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`tensor`](Self::tensor), and if the device lacks the storage. With a given range, infinities saturate.
    pub fn tensor_as(&self, shape: impl AsRef<[usize]>, data: &[f32], format: impl Into<Format>) -> Result<Tensor> {
        self.upload(shape.as_ref(), data, self.checked_format(format.into())?)
    }

    /// Uploads data with gaps: index `i` of the first axis starts at `data[i * row_stride]`.
    ///
    /// # Errors
    /// As for [`tensor`](Self::tensor), and if the stride is shorter than a row or `data` ends early.
    pub fn tensor_strided<T: Element>(
        &self,
        shape: impl AsRef<[usize]>,
        data: &[T],
        row_stride: usize,
    ) -> Result<Tensor> {
        self.tensor(shape.as_ref(), &packed(shape.as_ref(), data, row_stride)?)
    }

    /// A tensor with `value` in every element.
    ///
    /// # Errors
    /// As for [`tensor`](Self::tensor).
    pub fn full<T: Element>(&self, shape: impl AsRef<[usize]>, value: T) -> Result<Tensor> {
        self.repeat(shape.as_ref(), value, self.format_for(T::TYPE))
    }

    fn format_for(&self, element: ElementType) -> Format {
        if element == ElementType::F32 { self.info().storage } else { self.coding_for(element).cell.storage() }.into()
    }

    pub(crate) fn checked_format(&self, format: Format) -> Result<Format> {
        if format.range.is_some() && !format.storage.is_scaled() {
            return Err(Error::invalid(format!(
                "{} storage has no range; leave it out, or use fixed16, unorm8 or half",
                format.storage
            )));
        }
        self.check_storage(format.storage).map(|()| format)
    }

    pub(super) fn upload<T: Element>(&self, shape: &[usize], values: &[T], format: Format) -> Result<Tensor> {
        check_length("the data", shape, values.len())?;
        let encoded = Encoded::new(values, format)?;
        let data = Data::upload(self, self.picture_spec(shape, T::TYPE, encoded.coding)?.stored, &encoded.cells)?;
        Ok(encoded.describe(Tensor::new(self, shape, T::TYPE, data), format))
    }

    pub(super) fn repeat<T: Element>(&self, shape: &[usize], value: T, format: Format) -> Result<Tensor> {
        let (len, one) = (element_count(shape)?, self.upload(&[1], &[value], format)?);
        Ok(one.copy_of(View::new(0, &[len], &[0]), shape)?.knowing(|_| one.known()))
    }
}

impl Tensor {
    /// Overwrites every element. A fixed-point range stays if it was given, and otherwise follows the new data.
    ///
    /// # Errors
    /// As for [`Device::tensor`], and if `T` is not the element type. The tensor is then unchanged.
    pub fn write<T: Element>(&mut self, data: &[T]) -> Result<()> {
        self.check_element::<T>("write")?;
        check_length("the data", &self.shape, data.len())?;
        let format = self.format();
        let unshared = Rc::strong_count(&self.data) == 1
            && !self.is_traced()
            && self.data.tiles().iter().all(|tile| Rc::strong_count(tile) == 1 && tile.origin == Origin::Own);
        match self.device.engine() {
            Some(engine) if unshared => {
                let (encoded, old) = (Encoded::new(data, format)?, &self.data);
                engine.upload(old.tiles(), old.layout, old.coding.cell, &encoded.cells)?;
                let data =
                    Data::new(Place::Tiles(old.tiles().to_vec()), Stored { coding: encoded.coding, ..old.stored() });
                *self = encoded.describe(Self::new(&self.device, &self.shape, self.element, data), format);
            }
            _ => *self = self.device.upload(&self.shape, data, format)?,
        }
        Ok(())
    }

    /// As [`write`](Self::write), from data laid out as for [`Device::tensor_strided`].
    ///
    /// # Errors
    /// As for those two.
    pub fn write_strided<T: Element>(&mut self, data: &[T], row_stride: usize) -> Result<()> {
        self.write(&packed(&self.shape, data, row_stride)?)
    }

    /// Sets every element to `value`.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    pub fn fill<T: Element>(&mut self, value: T) -> Result<()> {
        self.check_element::<T>("fill")?;
        *self = self.device.repeat(&self.shape, value, self.format())?;
        Ok(())
    }
}
