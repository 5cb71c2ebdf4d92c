//! Convolutions of one tensor with another.

use super::layers::Ending;
use super::{ConvOptions, narrow};
use crate::caps::Caps;
use crate::format::{ElementType, View, element_count, padded};
use crate::ops::matmul::{ErrorBound, bound_after, roundings};
use crate::ops::network::{Layer, LayerKind, Window};
use crate::{Error, Result, Tensor};

/// A convolution whose shapes have been checked.
struct Convolution<'a> {
    input: &'a Tensor,
    weights: &'a Tensor,
    options: &'a ConvOptions,
    depthwise: bool,
    windows: [Window; 2],
    /// The result's, which has a batch axis only if the input has one.
    shape: Vec<usize>,
}

impl<'a> Convolution<'a> {
    fn new(input: &'a Tensor, weights: &'a Tensor, options: &'a ConvOptions, depthwise: bool) -> Result<Self> {
        let name = if depthwise { "depthwise_conv2d" } else { "conv2d" };
        options.check_operands(name, input, weights)?;
        options.activation.checked()?;
        let mismatch = |remedy: &str| Error::shapes(name, input.shape(), weights.shape(), remedy);
        let &[ref batch @ .., rows, columns, channels @ (1..)] = input.shape() else {
            return Err(mismatch("the input must be height x width x channels, or a batch of that, with a channel"));
        };
        let (sizes, outputs) = match (depthwise, weights.shape()) {
            (false, &[outputs, down, across, inputs]) if inputs == channels => ([down, across], outputs),
            (false, _) => return Err(mismatch("the weights must be outputs x height x width x the input's channels")),
            (true, &[down, across, outputs] | &[1, down, across, outputs]) if outputs % channels == 0 => {
                ([down, across], outputs)
            }
            (true, _) => {
                return Err(mismatch("the weights must be height x width x a multiple of the input's channels"));
            }
        };
        if let Some(bias) = options.bias.as_ref().filter(|bias| bias.shape() != [outputs]) {
            let remedy = format!("the bias must be a vector of {outputs}, one for each output channel");
            return Err(Error::shapes(name, weights.shape(), bias.shape(), &remedy));
        }
        let along = |axis: usize, side: usize| {
            let window = Window::valid(sizes[axis], options.stride[axis], options.dilation[axis])?;
            let fitted = options.padding.fitted(window, side);
            fitted.ok_or_else(|| mismatch("the window must fit the image; use a smaller one, or pad"))
        };
        let (down, across) = (along(0, rows)?, along(1, columns)?);
        let shape = [batch, &[down.1, across.1, outputs]].concat();
        element_count(&shape)?;
        Ok(Self { input, weights, options, depthwise, windows: [down.0, across.0], shape })
    }

    fn run(&self) -> Result<Tensor> {
        let (device, kind) =
            (self.input.device(), if self.depthwise { LayerKind::Depthwise } else { LayerKind::Convolution });
        let (&outputs, image) = self.shape.split_last().expect("an image has channels");
        if device.caps().is_some_and(Caps::gives_up_bits) {
            let (coefficients, size) = ((self.weights, self.options.bias.as_ref()), [image.iter().product(), outputs]);
            if let Some(parameters) = narrow::parameters(self.input, coefficients, size, self.depthwise)? {
                let ending = Ending { activation: self.options.activation, ..Ending::REAL };
                let images = self.input.reshape(padded::<4>(self.input.shape()))?;
                return images.slide_layer(kind, self.windows, Some(parameters), ending)?.reshape(&self.shape);
            }
        }
        let operands = [self.input, self.weights].into_iter().chain(&self.options.bias);
        let arguments: Vec<_> =
            operands.clone().map(|operand| operand.viewed(View::whole(&padded::<4>(operand.shape())))).collect();
        let layer = Layer::new(kind, self.windows, None, self.options.activation);
        device.apply(layer, &arguments, device.spec(&self.shape, ElementType::F32, device.floating_coding())?)
    }

    fn error_bound(&self) -> Result<ErrorBound> {
        let device = self.input.device();
        let precision = device.info().precision;
        let of = Tensor::operand_error;
        let caps = device.caps();
        let taps = self.windows[0].size * self.windows[1].size;
        let terms = if self.depthwise { taps } else { taps * self.input.shape()[self.input.shape().len() - 1] };
        // A depthwise sum may add its taps one by one, and in half arithmetic lose a quarter of a rounding more at each.
        let roundings = if self.depthwise { 1.25 * taps as f64 + 12.0 } else { roundings(terms, caps) };
        let bias = self.options.bias.as_ref().map(|bias| of(bias).map(|bias| (1.0, bias))).transpose()?;
        let (factors, narrows) = ([of(self.input)?, of(self.weights)?], caps.filter(|caps| caps.gives_up_bits()));
        let narrowed = factors.map(|factor| narrows.map_or(factor, |caps| factor.narrowed(caps)));
        let mut bound = bound_after(roundings, caps, terms, 1.0, narrowed, bias, None);
        if let Some(caps) = narrows {
            let largest_bias = bias.map_or(0.0, |(_, bias)| bias.magnitude);
            narrow::widen(&mut bound, caps, terms, [factors[0].magnitude, factors[1].magnitude, largest_bias]);
        }
        // No activation is steeper than 1. In half arithmetic, the limits of a clamp are rounded too.
        let limits = self.options.activation.limits().into_iter().flatten().filter(|limit| limit.is_finite());
        let limit = limits.fold(0.0, |most: f64, limit| most.max(limit.abs().into()));
        let added = self.options.activation.error(&precision) + limit * precision.unit_roundoff();
        bound.absolute += added;
        bound.max_error += added;
        Ok(bound)
    }
}

impl Tensor {
    /// Convolves an image of height × width × channels, or a batch of them, with `weights` of
    /// outputs × height × width × channels. As in every neural network, the weights are not flipped.
    ///
    /// The operands are `f32` in any storage, and the result is in `Float` or `Rgba8`.
    ///
    /// ```
    /// use glesium::{ConvOptions, Device, Padding};
    ///
    /// let gpu = Device::new()?;
    /// let image = gpu.tensor([1, 4, 1], &[1.0, 2.0, 4.0, 8.0])?;
    /// let slope = gpu.tensor([1, 1, 3, 1], &[-1.0, 0.0, 1.0])?;
    /// let result = image.conv2d(&slope, &ConvOptions::new().padding(Padding::Same))?;
    /// assert_eq!(result.to_vec::<f32>()?, [2.0, 3.0, 6.0, -4.0]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shapes do not go together, an operand is not `f32` or is on another device, a size, stride or dilation
    /// is zero, a stride or a window's span is past 65,536, or memory runs out.
    pub fn conv2d(&self, weights: &Self, options: &ConvOptions) -> Result<Self> {
        Convolution::new(self, weights, options, false)?.run()
    }

    /// Convolves each channel by itself, with `weights` of height × width × outputs, which may have a leading axis of 1.
    ///
    /// The outputs are a multiple `m` of the input's channels, and output channel `c` reads input channel `c / m`.
    ///
    /// # Errors
    /// As for [`conv2d`](Self::conv2d).
    pub fn depthwise_conv2d(&self, weights: &Self, options: &ConvOptions) -> Result<Self> {
        Convolution::new(self, weights, options, true)?.run()
    }

    /// How far [`conv2d`](Self::conv2d) can be from the exact result, the bias counting as one more term.
    /// It may wait for the GPU, to find the operands' largest values.
    ///
    /// # Errors
    /// As for `conv2d`.
    pub fn conv2d_error_bound(&self, weights: &Self, options: &ConvOptions) -> Result<ErrorBound> {
        Convolution::new(self, weights, options, false)?.error_bound()
    }

    /// As [`conv2d_error_bound`](Self::conv2d_error_bound), for [`depthwise_conv2d`](Self::depthwise_conv2d).
    ///
    /// # Errors
    /// As for `conv2d`.
    pub fn depthwise_conv2d_error_bound(&self, weights: &Self, options: &ConvOptions) -> Result<ErrorBound> {
        Convolution::new(self, weights, options, true)?.error_bound()
    }
}
