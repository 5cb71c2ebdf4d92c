//! Several tensors as one.

use crate::format::{Coding, Layout, View, element_count};
use crate::ops::Moves;
use crate::tensor::{Known, Spec};
use crate::{Error, ErrorKind, Result, Tensor};

impl Tensor {
    /// Joins any number of tensors along their first axis.
    ///
    /// It moves the stored bits. Floats in different storages or ranges are converted to `Rgba8`.
    ///
    /// # Errors
    /// If there are none, they differ in device, type or any other axis, the result is past the limits, or memory runs out.
    pub fn concat(parts: &[&Self]) -> Result<Self> {
        Self::concat_axis(parts, 0)
    }

    /// As [`concat`](Self::concat), along any axis.
    ///
    /// # Errors
    /// As for `concat`, and if there is no such axis.
    pub fn concat_axis(parts: &[&Self], axis: usize) -> Result<Self> {
        let Some(&first) = parts.first() else {
            return Err(Error::invalid("concat was given no tensors; give at least one, which may be empty"));
        };
        let (device, mut len) = (&first.device, 0usize);
        for part in parts {
            device.check_same(&part.device, "concat")?;
            len = len.saturating_add(part.axis("concat", axis)?.len);
            if part.shape_with(axis, 0) != first.shape_with(axis, 0) {
                let remedy =
                    if axis == 0 { "only the first axis may differ" } else { "only the joined axis may differ" };
                return Err(Error::shapes("concat", &first.shape, &part.shape, remedy));
            }
            if part.element != first.element {
                let message = format!("concat cannot join {} and {}; cast one of them", first.element, part.element);
                return Err(Error::new(ErrorKind::TypeMismatch, message));
            }
        }
        let shape = first.shape_with(axis, len);
        let count = element_count(&shape)?;
        let alike = parts.iter().all(|part| part.data.coding == first.data.coding);
        // Rgba8 holds every bit of both floating storages.
        let mut spec = device.spec(&shape, first.element, if alike { first.data.coding } else { Coding::WORD })?;
        let row: usize = shape[axis..].iter().product();
        if count > row {
            // With whole rows in each texture row, a part takes a few tall rectangles.
            spec = spec.laid_out(device, |_, caps| Layout::for_pixels(&[count / row, 1, row], caps));
        }
        let magnitude = parts.iter().try_fold(0.0, |most, part| part.known().magnitude.map(|own| own.max(most)));
        let range_is_given = alike && first.known().range_is_given;
        Ok(Self::joined(parts, axis, spec)?.knowing(|known| Known { magnitude, range_is_given, ..known }))
    }

    /// Joins tensors of one shape along a new axis, which is number `axis` of the result.
    ///
    /// # Errors
    /// As for [`unsqueeze`](Self::unsqueeze) and [`concat`](Self::concat).
    pub fn stack(parts: &[&Self], axis: usize) -> Result<Self> {
        if let Some(other) = parts.iter().find(|part| part.shape != parts[0].shape) {
            return Err(Error::shapes("stack", &parts[0].shape, &other.shape, "give tensors of one shape"));
        }
        let parts = parts.iter().map(|part| part.unsqueeze(axis)).collect::<Result<Vec<_>>>()?;
        Self::concat_axis(&Vec::from_iter(&parts), axis)
    }

    /// `parts`, one after another along `axis` of `result`.
    pub(crate) fn joined(parts: &[&Self], axis: usize, result: Spec) -> Result<Self> {
        let mut end = 0;
        let place = |part: &&Self| {
            end += part.shape[axis];
            View::whole(&result.shape).slice(axis, end - part.shape[axis]..end)
        };
        let moves = Moves { places: parts.iter().map(place).collect() };
        parts[0].device.apply(moves, &Vec::from_iter(parts.iter().map(|part| part.whole())), result)
    }
}
