//! Borders.

use crate::format::{Layout, View, element_count};
use crate::ops::Moves;
use crate::ops::map::Input;
use crate::tensor::Spec;
use crate::{ElementType, Error, Operand, Result, Tensor};

/// What [`Tensor::pad`] puts around `a b c d`. The names are NumPy's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PadMode {
    /// This number, which the element type must hold.
    Constant(f64),
    /// `a a | a b c d | d d`
    Edge,
    /// `c b | a b c d | c b`
    Reflect,
    /// `b a | a b c d | d c`
    Symmetric,
}

impl Tensor {
    /// With so many elements before and after each axis.
    ///
    /// A constant turns halves and fixed point into the device's floating storage, since their range may not hold it.
    ///
    /// ```
    /// use glesium::{Device, PadMode};
    ///
    /// let row = Device::new()?.tensor([3], &[1, 2, 3])?;
    /// assert_eq!(row.pad([[2, 1]], PadMode::Reflect)?.to_vec::<i32>()?, [3, 2, 1, 2, 3, 2]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is not one pair for each axis, the type does not hold the constant, an empty axis has no edge to repeat, the
    /// result is past the limits, or memory runs out.
    pub fn pad(&self, widths: impl AsRef<[[usize; 2]]>, mode: PadMode) -> Result<Self> {
        let widths = widths.as_ref();
        if widths.len() != self.shape.len() {
            let (given, shape) = (widths.len(), &self.shape);
            return Err(Error::invalid(format!(
                "pad: {given} pairs of widths do not fit shape {shape:?}; give one for each axis"
            )));
        }
        let shape = self.padded_shape(widths);
        element_count(&shape)?;
        if let PadMode::Constant(value) = mode {
            return self.with_constant_border(widths, value, &shape);
        }
        let padded = |done: Self, axis: usize| {
            let (len, before) = (self.shape[axis] as i64, widths[axis][0] as i64);
            let mirrored = |at: i64, period: i64, turn: i64| at.rem_euclid(period).min(turn - at.rem_euclid(period));
            if len == 0 {
                return Err(Error::invalid(format!(
                    "pad: axis {axis} is empty, so it has no edge; pad with a constant"
                )));
            }
            done.picked(axis, shape[axis], |at| match (mode, at as i64 - before) {
                (PadMode::Reflect, at) if len > 1 => mirrored(at, 2 * len - 2, 2 * len - 2) as usize,
                (PadMode::Symmetric, at) => mirrored(at, 2 * len, 2 * len - 1) as usize,
                (_, at) => at.clamp(0, len - 1) as usize,
            })
        };
        (0..shape.len()).filter(|&axis| widths[axis] != [0; 2]).try_fold(self.clone(), padded)
    }

    fn with_constant_border(&self, widths: &[[usize; 2]], value: f64, shape: &[usize]) -> Result<Self> {
        let (Input::Number(_, bits), _) = Operand::from(value).as_type(self.element, "pad")? else {
            unreachable!("a number stays one")
        };
        if shape == self.shape {
            return Ok(self.clone());
        }
        let (device, coding) = (&self.device, self.device.coding_for(self.element));
        let (border, coding) = match self.element {
            ElementType::U8 => (device.tensor([1], &[bits as u8])?, coding),
            _ => (device.tensor([1], &[bits])?, if self.is_scaled() { coding } else { self.data.coding }),
        };
        let spec = device.spec(shape, self.element, coding)?.laid_out(device, Layout::for_pixels);
        let magnitude = self.known().magnitude.filter(|_| value.is_finite()).map(|own| own.max(value.abs()));
        Ok(self.bordered(widths, &border, spec)?.at_most(magnitude))
    }

    pub(in crate::tensor) fn padded_shape(&self, widths: &[[usize; 2]]) -> Vec<usize> {
        let sides = self.shape.iter().zip(widths);
        sides.map(|(side, [before, after])| side.saturating_add(*before).saturating_add(*after)).collect()
    }

    /// In the middle of `result`, which elsewhere has the one element of `border`.
    pub(in crate::tensor) fn bordered(&self, widths: &[[usize; 2]], border: &Self, result: Spec) -> Result<Self> {
        let (shape, len) = (&result.shape, result.stored.layout.len);
        let inside = (0..shape.len())
            .fold(View::whole(shape), |view, axis| view.slice(axis, widths[axis][0]..shape[axis] - widths[axis][1]));
        let arguments = [border.viewed(View::new(0, &[len], &[0])), self.whole()];
        self.device.apply(Moves { places: vec![View::whole(&[len]), inside] }, &arguments, result)
    }
}
