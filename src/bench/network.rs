//! 8-bit networks with seeded weights, as a model's importer would make them.

use crate::ops::network::constant::{Constant, Elements, Parameters, Quantization};
use crate::ops::network::{LayerKind, Window};
use crate::selftest::samples;
use crate::tensor::network::layers::Ending;
use crate::{Activation, Device, Result, Storage, Tensor};

/// Of every activation.
pub(super) const STEPS: Quantization = Quantization { scale: 6.0 / 255.0, zero: 0 };

/// Values from 0 to 6 that lie on the steps.
pub(super) fn pixels(len: usize) -> Vec<f32> {
    samples(len, 1).into_iter().map(|value| STEPS.real(((value + 1.0) * 128.0) as u8)).collect()
}

pub(super) fn upload(device: &Device, shape: [usize; 4], pixels: &[f32]) -> Result<Tensor> {
    device.tensor_as(shape, pixels, Storage::Unorm8.with_range(STEPS.range()?))
}

/// A padded layer with a ReLU6, whose results spread over most of their range.
pub(super) fn layer(x: &Tensor, kind: LayerKind, [size, stride]: [usize; 2], outputs: usize) -> Result<Tensor> {
    let (side, channels) = (x.shape()[1], x.shape()[3]);
    let (shape, axis) =
        if kind == LayerKind::Depthwise { ([1, size, size, outputs], 3) } else { ([outputs, size, size, channels], 0) };
    let len = shape.iter().product();
    let codes = samples(len, side as u32).into_iter().map(|value| (value * 127.0 + 128.5) as u8).collect();
    let scales = vec![(outputs as f32 / len as f32).sqrt() / 127.0];
    let parameters = Parameters {
        weights: Constant::new(&shape, Elements::Codes { codes, zero: 128, scales, axis })?,
        bias: vec![2.0; outputs],
    };
    let ending = Ending { activation: Activation::Relu6, range: Some(STEPS.range()?) };
    x.slide_layer(kind, [Window::valid(size, stride, 1)?.same(side); 2], Some(parameters), ending)
}

/// The convolutions of MobileNet v1 at a quarter of its width.
pub(super) fn mobilenet(image: &Tensor) -> Result<Tensor> {
    let blocks = [(1, 16), (2, 32), (1, 32), (2, 64), (1, 64), (2, 128)]
        .into_iter()
        .chain([(1, 128); 5])
        .chain([(2, 256), (1, 256)]);
    blocks.into_iter().try_fold(layer(image, LayerKind::Convolution, [3, 2], 8)?, |x, (stride, outputs)| {
        layer(&layer(&x, LayerKind::Depthwise, [3, stride], x.shape()[3])?, LayerKind::Convolution, [1, 1], outputs)
    })
}
