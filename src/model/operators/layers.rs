//! Convolutions, products, pooling, resizing and spectra.

use super::{Row, Use, image, length};
use crate::error::try_zeroed;
use crate::model::codes::{INT8, INT32, INT64, UINT8};
use crate::model::constants::{ungrouped, unsupported};
use crate::model::schema::values::{PADDING_SAME, PADDING_VALID};
use crate::model::schema::{
    batch_matmul, conv_2d, depthwise_conv_2d, fully_connected, pool_2d, resize_bilinear, resize_nearest,
    transpose_conv, window,
};
use crate::model::table::{damaged, scalars};
use crate::ops::network::constant::{Constant, Elements, Parameters, filled_count};
use crate::ops::network::{LayerKind, Window};
use crate::tensor::network::layers::{Ending, map_layer};
use crate::tensor::network::resize::Alignment;
use crate::{ConvOptions, MatmulOptions, PadMode, Result, Tensor};

pub(super) const ROWS: &[Row] = &[
    ("AVERAGE_POOL_2D", pool_2d::KIND, |op| op.pool(LayerKind::Average)),
    ("BATCH_MATMUL", batch_matmul::KIND, |op| op.batch_matmul()),
    ("COMPLEX_ABS", None, |op| op.complex_magnitude()),
    ("CONV_2D", conv_2d::KIND, |op| op.convolution()),
    ("DEPTHWISE_CONV_2D", depthwise_conv_2d::KIND, |op| op.depthwise()),
    ("FULLY_CONNECTED", fully_connected::KIND, |op| op.fully_connected()),
    ("MAX_POOL_2D", pool_2d::KIND, |op| op.pool(LayerKind::Max)),
    ("RESIZE_BILINEAR", resize_bilinear::KIND, |op| op.resize()),
    ("RESIZE_NEAREST_NEIGHBOR", resize_nearest::KIND, |op| op.resize_to_nearest()),
    ("RFFT2D", None, |op| op.spectrum()),
    ("TRANSPOSE_CONV", transpose_conv::KIND, |op| op.transposed_convolution()),
    ("custom operator \"Convolution2DTransposeBias\"", None, |op| op.mediapipe_transposed_convolution()),
];

impl Use<'_, '_> {
    fn convolution(&mut self) -> Result<Tensor> {
        let mut parameters = self.parameters(0, 2)?;
        let [outputs, height, width, inputs] = image(&parameters.weights.shape)?;
        let channels = image(self.x.shape())?[3];
        let groups = channels / inputs;
        self.terms = height * width * inputs;
        if groups > 1 && outputs % groups == 0 {
            self.importer.count_weights(&[outputs, height, width, channels])?;
            parameters.weights = ungrouped(&parameters.weights, groups)?;
        }
        let windows = self.windows([height, width], self.pair([conv_2d::DILATION_H, conv_2d::DILATION_W], 1)?)?;
        self.real(0)?.slide_layer(
            LayerKind::Convolution,
            windows,
            Some(parameters),
            self.fused(conv_2d::FUSED_ACTIVATION)?,
        )
    }

    fn depthwise(&mut self) -> Result<Tensor> {
        let parameters = self.parameters(3, 2)?;
        let [_, height, width, _] = image(&parameters.weights.shape)?;
        self.terms = height * width;
        let windows = self
            .windows([height, width], self.pair([depthwise_conv_2d::DILATION_H, depthwise_conv_2d::DILATION_W], 1)?)?;
        self.real(0)?.slide_layer(
            LayerKind::Depthwise,
            windows,
            Some(parameters),
            self.fused(depthwise_conv_2d::FUSED_ACTIVATION)?,
        )
    }

    fn fully_connected(&mut self) -> Result<Tensor> {
        if self.options.flag(fully_connected::WEIGHTS_FORMAT)? {
            return Err(unsupported("shuffled weights"));
        }
        let parameters = self.parameters(0, 2)?;
        self.terms = parameters.weights.shape.last().copied().unwrap_or(1);
        let rows = self.real(0)?.dense_layer(parameters, self.fused(fully_connected::FUSED_ACTIVATION)?)?;
        match (self.options.flag(fully_connected::KEEP_NUM_DIMS)?, self.x.shape()) {
            (true, [batch @ .., _]) => rows.reshape([batch, &rows.shape()[1..]].concat()),
            _ => Ok(rows),
        }
    }

    fn pool(&mut self, kind: LayerKind) -> Result<Tensor> {
        let windows = self.windows(self.pair([pool_2d::FILTER_HEIGHT, pool_2d::FILTER_WIDTH], 0)?, [1, 1])?;
        self.real(0)?.slide_layer(kind, windows, None, self.fused(pool_2d::FUSED_ACTIVATION)?)
    }

    fn resize(&mut self) -> Result<Tensor> {
        let flag = |field| self.options.flag(field);
        let alignment = match (flag(resize_bilinear::ALIGN_CORNERS)?, flag(resize_bilinear::HALF_PIXEL_CENTERS)?) {
            (false, false) => Alignment::Origin,
            (true, false) => Alignment::Corners,
            (false, true) => Alignment::Centers,
            (true, true) => return Err(damaged("it aligns both the corners and the centres of pixels")),
        };
        let size = self.lengths(1, 2)?;
        self.real(0)?.resize_layer([size[0], size[1]], alignment, self.plain)
    }

    fn pair(&self, [height, width]: [u16; 2], default: i32) -> Result<[usize; 2]> {
        let side = |field| length(self.options.scalar(field, default)?.into());
        Ok([side(height)?, side(width)?])
    }

    fn strides(&self) -> Result<[usize; 2]> {
        self.pair([window::STRIDE_H, window::STRIDE_W], 0)
    }

    fn pads_to_same(&self) -> Result<bool> {
        match self.options.scalar(window::PADDING, PADDING_SAME)? {
            PADDING_SAME => Ok(true),
            PADDING_VALID => Ok(false),
            other => Err(damaged(format_args!("{other} is no kind of padding"))),
        }
    }

    fn windows(&self, size: [usize; 2], dilation: [usize; 2]) -> Result<[Window; 2]> {
        let (shape, stride) = (image(self.x.shape())?, self.strides()?);
        let along = |axis: usize| {
            let window = Window::valid(size[axis], stride[axis], dilation[axis])?;
            Result::Ok(if self.pads_to_same()? { window.same(shape[1 + axis]) } else { window })
        };
        Ok([along(0)?, along(1)?])
    }

    /// The weights, which are its second input, and the bias at its position.
    fn parameters(&mut self, outputs_axis: usize, bias: usize) -> Result<Parameters> {
        let (weights, bias, input, importer) = (self.input(1)?, self.input(bias).ok(), &self.x, &mut *self.importer);
        let computed = || unsupported("weights or biases that are computed as the model runs");
        let quantization = input.range().map(|_| input.data.coding.step());
        let mut tensor = importer.file.tensor(weights)?;
        // Early converters marked the signed weights of float layers as unsigned.
        let is_hybrid = quantization.is_none() && tensor.element == UINT8;
        if is_hybrid && tensor.scales(tensor.data.len())?.zero_points.iter().all(|&zero| zero == 0) {
            tensor.element = INT8;
        }
        let mut weights = importer.constant(weights, tensor)?.ok_or_else(computed)?;
        if matches!(&weights.elements, Elements::Codes { scales, axis, .. } if scales.len() > 1 && *axis != outputs_axis)
        {
            weights = Constant::new(&weights.shape, Elements::Floats(weights.values()?))?;
        }
        let outputs = weights.shape.get(outputs_axis).copied().ok_or_else(|| damaged("the weights lack an axis"))?;

        let Some(index) = bias else { return Ok(Parameters { weights, bias: try_zeroed(outputs)? }) };
        let tensor = importer.file.tensor(index)?;
        let bias = match (tensor.element, quantization, &weights.elements) {
            // A whole-number bias counts steps of the products.
            (INT32 | INT64, Some(step), Elements::Codes { scales, .. }) => {
                importer.count_weights(&tensor.shape()?)?;
                let real = |(steps, &scale): (i64, &f32)| (steps as f64 * step * f64::from(scale)) as f32;
                tensor.integers()?.into_iter().zip(scales.iter().cycle()).map(real).collect()
            }
            _ => importer.constant(index, tensor)?.ok_or_else(computed)?.values()?,
        };
        Ok(Parameters { weights, bias })
    }

    fn batch_matmul(&mut self) -> Result<Tensor> {
        let (first_is_turned, second_is_turned) =
            (self.options.flag(batch_matmul::ADJ_X)?, self.options.flag(batch_matmul::ADJ_Y)?);
        let options = MatmulOptions::new().transpose_a(first_is_turned).transpose_b(second_is_turned);
        self.terms = self.x.shape().iter().rev().nth(first_is_turned.into()).copied().unwrap_or(1);
        self.real(0)?.matmul_with(&self.real(1)?, &options)
    }

    fn resize_to_nearest(&mut self) -> Result<Tensor> {
        let (aligns_corners, takes_centers) =
            (self.options.flag(resize_nearest::ALIGN_CORNERS)?, self.options.flag(resize_nearest::HALF_PIXEL_CENTERS)?);
        let ([batch, rows, columns, channels], size) = (image(self.x.shape())?, self.lengths(1, 2)?);
        filled_count(self.x.shape()).and(filled_count(&[batch, size[0], size[1], channels]))?;
        let along = |x: &Tensor, axis: usize, inputs: usize, outputs: usize| {
            // In singles, as LiteRT has it, so that ties fall alike.
            let less = usize::from(aligns_corners && outputs > 1);
            let scale = (inputs - less) as f32 / (outputs - less) as f32;
            x.picked(axis, outputs, |at| {
                let place = (at as f32 + if takes_centers { 0.5 } else { 0.0 }) * scale;
                (if aligns_corners { place.round() } else { place } as usize).min(inputs - 1)
            })
        };
        along(&along(&self.x, 2, columns, size[1])?, 1, rows, size[0])
    }

    fn transposed_convolution(&mut self) -> Result<Tensor> {
        let (size, is_same) = (image(&self.shape_in(0)?)?, self.pads_to_same()?);
        self.x = self.real(2)?;
        let (parameters, stride) = (self.parameters(0, 3)?, self.strides()?);
        let taps = image(&parameters.weights.shape)?;
        let kept = |axis: usize| {
            let window = Window::valid(taps[1 + axis], stride[axis], 1)?;
            Result::Ok([if is_same { window.same(size[1 + axis]).before } else { 0 }, size[1 + axis]])
        };
        self.spread(&parameters, stride, [kept(0)?, kept(1)?])?.ended(self.fused(transpose_conv::FUSED_ACTIVATION)?)
    }

    /// Its options are three integers: the padding, where 1 is SAME, and the strides across and down.
    fn mediapipe_transposed_convolution(&mut self) -> Result<Tensor> {
        let &[padding, across, down] = &Vec::from_iter(scalars::<i32>(self.operator.custom_options()?).take(3))[..]
        else {
            return Err(damaged("the options are cut short"));
        };
        let (parameters, stride) = (self.parameters(0, 2)?, [length(down.into())?, length(across.into())?]);
        let (taps, sides) = (image(&parameters.weights.shape)?, image(self.real(0)?.shape())?);
        let kept = |axis: usize| {
            let (Window { size, stride, .. }, steps) =
                (Window::valid(taps[1 + axis], stride[axis], 1)?, sides[1 + axis] - 1);
            let cropped = if padding == 1 { size.saturating_sub(steps % stride + 1) } else { 0 };
            Result::Ok([cropped / 2, stride.saturating_mul(steps).saturating_add(size) - cropped])
        };
        self.spread(&parameters, stride, [kept(0)?, kept(1)?])
    }

    /// The transposed convolution of `x`. `kept` has the first and the number of its rows, and of its columns.
    fn spread(
        &mut self,
        Parameters { weights, bias }: &Parameters,
        stride: [usize; 2],
        kept: [[usize; 2]; 2],
    ) -> Result<Tensor> {
        let pixels = self.x.len() / image(self.x.shape())?[3];
        self.importer.count_multiply_adds(pixels, weights.shape.iter().product());
        let (sides, upload) = (image(self.x.shape())?, |shape: &[usize], values: &[f32]| {
            Ending::REAL.constant(self.x.device(), shape, values)
        });
        let ends = kept.map(|[first, count]| first.saturating_add(count));
        // Results past the last window hold only the bias.
        let missing = |axis: usize| {
            let reach = sides[1 + axis]
                .saturating_mul(stride[axis])
                .saturating_add(weights.shape[1 + axis].saturating_sub(stride[axis]));
            [0, ends[axis].saturating_sub(reach).div_ceil(stride[axis])]
        };
        let x = self.x.pad([[0; 2], missing(0), missing(1), [0; 2]], PadMode::Constant(0.0))?;
        let options = ConvOptions::new().stride(stride).bias(&upload(&[bias.len()], bias)?);
        let whole = x.conv_transpose2d(&upload(&weights.shape, &weights.values()?)?, &options)?;
        whole.slice(1, kept[0][0]..ends[0])?.slice(2, kept[1][0]..ends[1])
    }

    /// The last two axes are cut or padded to the lengths in its second input.
    fn spectrum(&mut self) -> Result<Tensor> {
        let (mut x, rank) = (self.real(0)?, self.x.shape().len());
        let (rows, mut widths) = (super::axis(-2, rank)?, vec![[0; 2]; rank]);
        for (axis, len) in (rows..).zip(self.lengths(1, 2)?) {
            x = x.slice(axis, 0..len.min(x.shape()[axis]))?;
            widths[axis][1] = len - x.shape()[axis];
        }
        x.pad(widths, PadMode::Constant(0.0))?.rfft2()
    }

    fn complex_magnitude(&mut self) -> Result<Tensor> {
        let (x, last) = (self.real(0)?, super::axis(-1, self.x.shape().len())?);
        let parts = x.split(last, [1, 1])?;
        map_layer(&[&parts[0], &parts[1]], &[], self.plain, |x| (x[0] * x[0] + x[1] * x[1]).math("sqrt"))?.squeeze(last)
    }
}
