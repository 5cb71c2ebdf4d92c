//! How a convolution's window moves, and what is done to its sums.

use crate::names::spelled;
use crate::ops::network::Window;
use crate::{Activation, Result, Tensor};

/// What a convolution does at the edges of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Padding {
    /// Every window lies inside the image.
    #[default]
    Valid,
    /// Zeros are put around the image, so that a side of `n` gives `ceil(n / stride)` results. As in TensorFlow, an
    /// odd row or column of them goes after the image.
    Same,
}

spelled!(Padding, "padding", { Valid => "valid", Same => "same" });

impl Padding {
    /// `window` with this padding along a side, and its number of outputs. `None` if it does not fit.
    pub(super) fn fitted(self, window: Window, side: usize) -> Option<(Window, usize)> {
        let window = if self == Self::Same { window.same(side) } else { window };
        window.outputs(side).map(|outputs| (window, outputs))
    }
}

/// The options of [`Tensor::conv2d`] and [`Tensor::depthwise_conv2d`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ConvOptions {
    pub(super) stride: [usize; 2],
    pub(super) dilation: [usize; 2],
    pub(super) padding: Padding,
    pub(super) bias: Option<Tensor>,
    pub(super) activation: Activation,
}

impl Default for ConvOptions {
    fn default() -> Self {
        Self { stride: [1; 2], dilation: [1; 2], padding: Padding::Valid, bias: None, activation: Activation::None }
    }
}

impl ConvOptions {
    /// Checks that the operands of `operation`, with the bias, are floats on one device.
    pub(super) fn check_operands(&self, operation: &str, input: &Tensor, weights: &Tensor) -> Result<()> {
        [input, weights].into_iter().chain(&self.bias).try_for_each(|operand| {
            input.device().check_same(operand.device(), operation)?;
            operand.check_element::<f32>(operation)
        })
    }

    /// A stride and dilation of 1, with no padding, bias or activation.
    pub fn new() -> Self {
        Self::default()
    }

    /// The rows, and the columns, from one window to the next.
    pub fn stride(self, stride: [usize; 2]) -> Self {
        Self { stride, ..self }
    }

    /// The rows, and the columns, from one tap of a window to the next.
    pub fn dilation(self, dilation: [usize; 2]) -> Self {
        Self { dilation, ..self }
    }

    /// What is done at the edges.
    pub fn padding(self, padding: Padding) -> Self {
        Self { padding, ..self }
    }

    /// A vector with one value to add to each output channel.
    pub fn bias(self, bias: &Tensor) -> Self {
        Self { bias: Some(bias.clone()), ..self }
    }

    /// The function applied to each result, after the bias.
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }
}
