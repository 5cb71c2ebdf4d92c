//! Bad input gets a typed error that names the cause.

use glesium::ErrorKind::{InvalidArgument, LimitExceeded, ShapeMismatch, TypeMismatch};
use glesium::{ConvOptions, Device, Order, PadMode, Padding, Profile, Result, Tensor};

use crate::setups::open;

#[test]
fn mistakes_are_named_and_leave_the_device_usable() -> Result<()> {
    for device in [Device::cpu(), open(Profile::Es2Rgba8)] {
        let (x, bytes, image) = (device.ones([2, 3])?, device.full([3], 3u8)?, device.ones([2, 2, 1])?);
        for (result, kind, words) in [
            (device.arange(0, 5, 0), InvalidArgument, "step"),
            (device.arange(0.0, f32::NAN, 1.0), InvalidArgument, "finite"),
            (device.arange(0.0, 1e30, 1.0), LimitExceeded, "elements"),
            (device.linspace(0.0, 1e40, 3), InvalidArgument, "ends"),
            (device.eye(usize::MAX), LimitExceeded, "elements"),
            (device.normal([1 << 20, 1 << 20], 0), LimitExceeded, "elements"),
            (x.permute([0, 0]), InvalidArgument, "each axis once"),
            (x.squeeze(1), InvalidArgument, "length 1"),
            (x.unsqueeze(3), InvalidArgument, "no place 3"),
            (device.ones([1; 6])?.unsqueeze(0), LimitExceeded, "limit of 6"),
            (x.broadcast_to([3, 3]), ShapeMismatch, "broadcast_to"),
            (x.flip(2), InvalidArgument, "no axis 2"),
            (x.slice_step(0, .., 0), InvalidArgument, "step is zero"),
            (x.split(1, [usize::MAX, 4]).map(|_| x.clone()), InvalidArgument, "add up to 3"),
            (x.pad([[1, 1]], PadMode::Edge), InvalidArgument, "each axis"),
            (x.pad([[0, usize::MAX], [0, 0]], PadMode::Reflect), LimitExceeded, "elements"),
            (bytes.pad([[1, 1]], PadMode::Constant(-1.0)), TypeMismatch, "does not hold"),
            (device.zeros([0])?.pad([[1, 0]], PadMode::Edge), InvalidArgument, "empty"),
            (Tensor::concat_axis(&[&x, &x.transpose()?], 1), ShapeMismatch, "joined axis"),
            (Tensor::stack(&[&x, &image], 0), ShapeMismatch, "one shape"),
            (Tensor::stack(&[], 0), InvalidArgument, "no tensors"),
            (x.gather_axis(&bytes, 1), InvalidArgument, "index 3"),
            (x.sum([1, 1]), InvalidArgument, "twice"),
            (x.var(2, 0), InvalidArgument, "no axis 2"),
            (x.saturating_add(1), TypeMismatch, "u8"),
            (0.5 * &bytes, TypeMismatch, "does not hold"),
            (bytes.dot(&device.full([1], 1u8)?), ShapeMismatch, "one length"),
            (bytes.softmax(0), TypeMismatch, "f32"),
            (x.layer_norm(None, None, -1.0), InvalidArgument, "variance"),
            (x.to_scalar::<f32>().map(|_| x.clone()), ShapeMismatch, "one element"),
            (x.top_k_axis(3, 0).map(|pair| pair.0), InvalidArgument, "fewer"),
            (x.sort(Order::Ascending), ShapeMismatch, "sort_axis"),
            (image.max_pool2d([3, 3], [1, 1], Padding::Valid), ShapeMismatch, "smaller window"),
            (image.avg_pool2d([1, 1], [0, 1], Padding::Valid), InvalidArgument, "at least 1"),
            (image.conv_transpose2d(&x, &ConvOptions::new()), ShapeMismatch, "four axes"),
            (
                image.conv_transpose2d(&device.ones([1; 4])?, &ConvOptions::new().stride([1 << 16; 2])),
                LimitExceeded,
                "elements",
            ),
            (device.ones([2, 1, 2, 1, 1])?.matmul(&device.ones([1, 2, 1, 1, 1])?), ShapeMismatch, "broadcast_to"),
            (x.fft(), ShapeMismatch, "imaginary"),
            (bytes.rfft(), TypeMismatch, "f32"),
            (device.zeros([0])?.rfft(), InvalidArgument, "no points"),
            (device.ones([2, 2])?.irfft((1 << 20) + 1), LimitExceeded, "1048576"),
            (x.stft(&device.hann(2)?, 0), ShapeMismatch, "hop"),
        ] {
            let error = result.expect_err(words);
            assert!(error.kind() == kind && error.to_string().contains(words), "{words}: {:?}: {error}", error.kind());
        }
        assert_eq!(x.sum(..)?.to_scalar::<f32>()?, 6.0);
    }
    Ok(())
}
