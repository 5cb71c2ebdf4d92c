//! Transposed convolution, as an ordinary one with a set of channels for each place within a stride.
//!
//! No zeros are put between the pixels, so it takes no more multiply-adds than its definition, but for rounding the window up.

use super::{ConvOptions, Padding};
use crate::format::padded;
use crate::ops::network::Window;
use crate::{Error, PadMode, Result, Tensor};

const ZEROS: PadMode = PadMode::Constant(0.0);

impl Tensor {
    /// Spreads each pixel of an image over a window, as TensorFlow's `conv2d_transpose`: pixel `(y, x)` times tap `(i, j)` is
    /// added at `(y * stride + i * dilation, x * stride + j * dilation)`. Operands are as for [`conv2d`](Self::conv2d).
    ///
    /// A side of `n` gives `n * stride` results with [`Padding::Same`], which crops as `conv2d` pads. Otherwise it gives as many
    /// more as the window is longer than the stride. An infinite pixel may also make the neighbours of its window NaN.
    ///
    /// ```
    /// use glesium::{ConvOptions, Device};
    ///
    /// let gpu = Device::new()?;
    /// let (image, weights) = (gpu.tensor([1, 2, 1], &[1.0, 10.0])?, gpu.tensor([1, 1, 3, 1], &[1.0, 2.0, 3.0])?);
    /// let wider = image.conv_transpose2d(&weights, &ConvOptions::new().stride([1, 2]))?;
    /// assert_eq!(wider.to_vec::<f32>()?, [1.0, 2.0, 13.0, 20.0, 30.0]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `conv2d`.
    pub fn conv_transpose2d(&self, weights: &Self, options: &ConvOptions) -> Result<Self> {
        const NAME: &str = "conv_transpose2d";
        options.check_operands(NAME, self, weights)?;
        let mismatch = |remedy: &str| Err(Error::shapes(NAME, &self.shape, &weights.shape, remedy));
        let &[ref batch @ .., rows @ (1..), columns @ (1..), channels @ (1..)] = self.shape() else {
            return mismatch(
                "the input must be height x width x channels, or a batch of that, with a pixel and a channel",
            );
        };
        let &[outputs, down, across, inputs] = weights.shape() else {
            return mismatch("the weights must have four axes");
        };
        if inputs != channels || options.bias.as_ref().is_some_and(|bias| bias.shape != [outputs]) {
            return mismatch(
                "the weights must be outputs x height x width x the input's channels, and the bias a vector of the outputs",
            );
        }
        let window = |axis: usize, size| Window::valid(size, options.stride[axis], options.dilation[axis]);
        let (windows, [tall, wide]) = ([window(0, down)?, window(1, across)?], options.stride);
        let taps = windows.map(|window| window.span().div_ceil(window.stride));

        let mut phases = weights.with_gaps(1, windows[0])?.with_gaps(2, windows[1])?;
        phases = phases.reshape([outputs, taps[0], tall, taps[1], wide, inputs])?.permute([2, 4, 0, 1, 3, 5])?;
        phases = phases.reshape([tall * wide * outputs, taps[0], taps[1], inputs])?.flip(1)?.flip(2)?;
        let mut plain = ConvOptions::new().activation(options.activation);
        if let Some(bias) = &options.bias {
            plain = plain.bias(&bias.broadcast_to([tall * wide, outputs])?.reshape([tall * wide * outputs])?);
        }
        let images = self.reshape(padded::<4>(&self.shape))?;
        let sums = images.pad([[0; 2], [taps[0] - 1; 2], [taps[1] - 1; 2], [0; 2]], ZEROS)?.conv2d(&phases, &plain)?;

        let [count, height, width, _] = padded(&sums.shape);
        let mut result = sums.reshape([count, height, width, tall, wide * outputs])?.permute([0, 1, 3, 2, 4])?;
        result = result.reshape([count, height * tall, width * wide, outputs])?;
        for (axis, (side, window)) in (1..).zip([rows, columns].into_iter().zip(windows)) {
            let (len, overhang) = (side * window.stride, window.span().saturating_sub(window.stride));
            let kept =
                if options.padding == Padding::Same { overhang / 2..overhang / 2 + len } else { 0..len + overhang };
            result = result.slice(axis, kept)?;
        }
        result.reshape([batch, &result.shape[1..]].concat())
    }

    /// Weights with zeros between their taps along `axis` for the window's dilation, and after them up to a whole stride.
    fn with_gaps(&self, axis: usize, window: Window) -> Result<Self> {
        let after = |rank: usize, axis: usize, count: usize| {
            Vec::from_iter((0..rank).map(|own| [0, if own == axis { count } else { 0 }]))
        };
        let spread = self.unsqueeze(axis + 1)?.pad(after(5, axis + 1, window.dilation - 1), ZEROS)?;
        let spread =
            spread.reshape(self.shape_with(axis, window.size * window.dilation))?.slice(axis, 0..window.span())?;
        spread.pad(after(4, axis, window.span().next_multiple_of(window.stride) - window.span()), ZEROS)
    }
}
