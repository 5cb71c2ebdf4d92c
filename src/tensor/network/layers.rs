//! The layers of a model, made of the operations that tensors have.
//!
//! Each is defined on real numbers, and has one result that is not empty. Images are batch × height × width × channels.

#![cfg_attr(not(feature = "tflite"), allow(dead_code, reason = "only a model has every kind of layer"))]

use std::rc::Rc;

use crate::ElementType::F32;
use crate::caps::Caps;
use crate::format::{Cell, Coding, Layout};
use crate::ops::map::{Input, Map};
use crate::ops::network::constant::{Parameters, filled_count, mismatch};
use crate::ops::network::{LONGEST_RUN, Layer, LayerKind, Window};

use crate::ops::{Moves, Operation};
use crate::tensor::operators::{Elementwise, broadcast};
use crate::tensor::{Known, Spec, Viewed};
use crate::{Activation, Axes, Device, Error, Result, Storage, Tensor, ValueRange};

/// What becomes of a layer's results: they are activated, and with a range rounded to 8 bits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ending {
    pub activation: Activation,
    pub range: Option<ValueRange>,
}

impl Ending {
    pub const REAL: Self = Self { activation: Activation::None, range: None };

    pub fn spec(self, device: &Device, shape: &[usize]) -> Result<Spec> {
        filled_count(shape)?;
        let coding = self.range.map_or(device.floating_coding(), |range| Coding::new(Cell::Unorm8, range));
        Ok(device.spec(shape, F32, coding)?.laid_out(device, Layout::for_pixels))
    }

    /// For an operation that does the activation itself.
    pub(super) fn apply(
        self,
        device: &Device,
        operation: impl Operation + 'static,
        arguments: &[Viewed<'_>],
        shape: &[usize],
    ) -> Result<Tensor> {
        Ok(device.apply(operation, arguments, self.spec(device, shape)?)?.with_given_range())
    }

    /// Has `compute` give a result in some range, or none, and then activates that.
    fn after(self, compute: impl FnOnce(Self) -> Result<Tensor>) -> Result<Tensor> {
        if self.activation == Activation::None { compute(self) } else { compute(Self::REAL)?.ended(self) }
    }

    pub fn constant(self, device: &Device, shape: &[usize], values: &[f32]) -> Result<Tensor> {
        device.tensor_as(
            shape,
            values,
            self.range.map_or(device.floating_storage().into(), |range| Storage::Unorm8.with_range(range)),
        )
    }
}

/// `formula` of some tensors, broadcast, and then of some numbers. It has the range of a single on every device.
pub(crate) fn map_layer(tensors: &[&Tensor], numbers: &[f32], ending: Ending, formula: Elementwise) -> Result<Tensor> {
    let (shape, arguments) = broadcast("arithmetic", tensors)?;
    let inputs = tensors.iter().map(|_| Input::Tensor(F32)).chain(numbers.iter().copied().map(Input::float));
    let map = Map::new(inputs.collect(), F32, formula).then(&ending.activation.as_map());
    ending.apply(&tensors[0].device, map, &arguments, &shape)
}

impl Tensor {
    fn with_given_range(self) -> Self {
        self.knowing(|known| Known { range_is_given: true, ..known })
    }

    pub(super) fn image_shape(&self) -> Result<[usize; 4]> {
        self.shape[..].try_into().map_err(|_| mismatch(format!("shape {:?} should have four axes", self.shape)))
    }

    /// Only activated and rounded.
    pub(crate) fn ended(&self, ending: Ending) -> Result<Self> {
        match (ending.activation, self.range(), ending.range) {
            (Activation::None, own, wanted) if own == wanted => Ok(self.clone()),
            (Activation::None, None, _) | (Activation::None, _, None) => {
                ending.apply(&self.device, Moves::COPY, &[self.whole()], &self.shape)
            }
            _ => map_layer(&[self], &[], ending, |x| x[0]),
        }
    }

    /// A convolution with `parameters`, or pooling, which has a dilation of 1 and less padding than its window.
    pub(crate) fn slide_layer(
        &self,
        kind: LayerKind,
        windows: [Window; 2],
        parameters: Option<Parameters>,
        ending: Ending,
    ) -> Result<Self> {
        let ([batch, height, width, channels], [down, across]) =
            (self.image_shape()?, windows.map(|window| window.size));
        let outputs = parameters.as_ref().map_or(channels, |parameters| parameters.bias.len());
        match (kind, &parameters) {
            (LayerKind::Depthwise, Some(parameters)) => {
                parameters.check(&[1, down, across, outputs.next_multiple_of(channels)], 3)?
            }
            (LayerKind::Dense, Some(parameters)) => parameters.check(&[outputs, channels], 0)?,
            (_, Some(parameters)) => parameters.check(&[outputs, down, across, channels], 0)?,
            (_, None) => {}
        }
        let fit = |window: Window, side| {
            window.outputs(side).ok_or_else(|| {
                mismatch(format!("a window of {} does not fit a side of {side}; pad the input", window.span()))
            })
        };
        let shape = [batch, fit(windows[0], height)?, fit(windows[1], width)?, outputs];
        let narrows = self.device.caps().is_some_and(Caps::gives_up_bits);
        // Planes only clamp, and gain more than an epilogue would.
        if narrows && ending.activation.limits().is_none() && ending.activation != Activation::None {
            return ending.after(|ending| self.slide_layer(kind, windows, parameters, ending));
        }
        let layer = Layer { narrows, ..Layer::new(kind, windows, parameters.map(Rc::new), ending.activation) };
        Ok(ending
            .apply(&self.device, layer, &[self.whole()], &shape)?
            .unless_it_overflowed(narrows && ending.range.is_none()))
    }

    /// Weights are outputs × inputs. This tensor is taken as rows of `inputs`, and the result is rows × outputs.
    pub(crate) fn dense_layer(&self, parameters: Parameters, ending: Ending) -> Result<Self> {
        let (inputs, outputs) = (parameters.weights.shape.last().copied().unwrap_or(1), parameters.bias.len());
        if self.len() % inputs != 0 {
            return Err(mismatch(format!("shape {:?} does not divide into rows of {inputs}", self.shape)));
        }
        let rows = self.reshape([1, 1, self.len() / inputs, inputs])?;
        rows.slide_layer(LayerKind::Dense, [Window::ONE_TAP; 2], Some(parameters), ending)?
            .reshape([rows.shape[2], outputs])
    }

    /// Over each axis that is marked, which stays with a length of 1.
    pub(crate) fn mean_layer(&self, marked: &[bool], ending: Ending) -> Result<Self> {
        if let (&[_, rows, columns, _], [false, true, true, false]) = (self.shape(), marked) {
            if rows.max(columns) <= LONGEST_RUN && self.device.caps().is_some_and(|caps| caps.loops()) {
                return self.slide_layer(
                    LayerKind::Average,
                    [Window::valid(rows, 1, 1)?, Window::valid(columns, 1, 1)?],
                    None,
                    ending,
                );
            }
        }
        let axes = Vec::from_iter((0..marked.len()).filter(|&axis| marked[axis]));
        if axes.is_empty() { self.ended(ending) } else { self.mean(Axes::from(axes).keep())?.ended(ending) }
    }

    /// With so many zeros before and after each axis.
    pub(crate) fn pad_layer(&self, padding: &[[usize; 2]], ending: Ending) -> Result<Self> {
        ending.after(|ending| {
            let spec = ending.spec(&self.device, &self.padded_shape(padding))?;
            Ok(self.bordered(padding, &ending.constant(&self.device, &[1], &[0.0])?, spec)?.with_given_range())
        })
    }

    /// The parts may have different ranges.
    pub(crate) fn concatenation_layer(parts: &[&Self], axis: usize, ending: Ending) -> Result<Self> {
        let (first, mut shape) = (&parts[0].shape, parts[0].shape.clone());
        for Self { shape: other, .. } in &parts[1..] {
            if other.len() != first.len() || (0..first.len()).any(|at| at != axis && other[at] != first[at]) {
                return Err(Error::shapes("concatenation", first, other, "only the joined axis may differ"));
            }
            shape[axis] = shape[axis].saturating_add(other[axis]);
        }
        ending.after(|ending| Ok(Self::joined(parts, axis, ending.spec(&parts[0].device, &shape)?)?.with_given_range()))
    }

    /// Of `beta * x`, along the last axis.
    pub(crate) fn softmax_layer(&self, beta: f32, ending: Ending) -> Result<Self> {
        let Some(last) = self.shape.len().checked_sub(1).filter(|_| beta.is_finite()) else {
            return Err(mismatch(format!("there is no softmax with a beta of {beta} over shape {:?}", self.shape)));
        };
        let [_, powers, sums] = self.ended(Ending::REAL)?.exponentials(beta, last)?;
        map_layer(&[&powers, &sums], &[], ending, |x| x[0] / x[1])
    }
}
