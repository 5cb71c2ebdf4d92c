//! Wrong calls, limits and empty images.

use glesium::{CancelToken, Device, Edge, ErrorKind, Profile, ResizeFilter, Result, Tensor, YuvFrame};

use crate::oracle::Image;
use crate::setups::{builder, open};

#[track_caller]
fn refused(result: Result<Tensor>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
}

#[test]
fn a_wrong_call_names_its_cause() {
    use ErrorKind::{InvalidArgument, ShapeMismatch, TypeMismatch};
    let (device, edge) = (Device::cpu(), Edge::Reflect);
    let image = Image::noise([4, 6, 3]).on(&device);
    refused(device.full([4, 4], 1i32).unwrap().blur(1.0, edge), TypeMismatch, "u8");
    for shape in [&[72][..], &[3, 4, 6], &[2, 2, 6, 3]] {
        refused(image.reshape(shape).unwrap().quarter_turns(1), ShapeMismatch, "1 to 4 channels");
    }
    refused(image.blur(-1.0, edge), InvalidArgument, "sigma");
    refused(image.blur(f32::NAN, edge), InvalidArgument, "sigma");
    refused(image.convolve([3, 3], &[0.0; 8], 0.0, edge), InvalidArgument, "8 elements");
    refused(image.convolve([0, 3], &[], 0.0, edge), InvalidArgument, "no weights");
    refused(image.convolve([1, 1], &[f32::NAN], 0.0, edge), InvalidArgument, "finite");
    refused(image.color_matrix(&[1.0; 9]), InvalidArgument, "rows of 4");
    refused(image.color_matrix(&[1.0; 20]), InvalidArgument, "1 to 4 rows");
    refused(image.premultiply_alpha(), ShapeMismatch, "no alpha");
    refused(image.crop(0..5, 0..6), InvalidArgument, "0..4");
    refused(image.crop(0..4, std::ops::Range { start: 3, end: 2 }), InvalidArgument, "3..2");
    refused(image.normalize(&[0.0; 4], &[1.0; 4]), InvalidArgument, "1 to 3 channels");
    refused(image.normalize(&[0.0], &[0.0]), InvalidArgument, "from zero");
    refused(image.normalize(&[f32::NAN], &[1.0]), InvalidArgument, "NaN");

    let (grey, mode) = (Image::noise([4, 6, 1]).on(&device), glesium::BlendMode::Add);
    refused(image.warp(&[1.0; 7], [2, 2], edge), InvalidArgument, "6 or 9");
    refused(image.warp(&[1.0, 2.0, 0.0, 2.0, 4.0, 0.0], [2, 2], edge), InvalidArgument, "no inverse");
    refused(image.warp(&[f64::NAN; 9], [2, 2], edge), InvalidArgument, "finite");
    refused(image.remap(&device.zeros([4, 6, 3]).unwrap(), edge), ShapeMismatch, "× 2");
    refused(
        image.turned_crop([0.0; 2], [1.0; 2], f32::NAN, [2, 2], edge).map(|made| made.0),
        InvalidArgument,
        "finite",
    );
    refused(image.blend(&image, mode), ShapeMismatch, "RGBA");
    refused(image.composite(&grey, &grey), ShapeMismatch, "composite");
    refused(image.composite(&image, &image), ShapeMismatch, "composite");
    refused(image.lookup(&[0; 512]), InvalidArgument, "256 or 768");
    refused(image.lookup_3d(&[0; 25], [2; 3]), InvalidArgument, "8 entries");
    refused(image.lookup_3d(&[], [1, 2, usize::MAX]), InvalidArgument, "2 to 256");
    refused(grey.lookup_3d(&[0; 24], [2; 3]), ShapeMismatch, "no colours");
    refused(image.dot_histogram(&[0.6, 0.6]), InvalidArgument, "at most 1");
    refused(image.erode([0, 3]), InvalidArgument, "no pixels");
    refused(image.draw_points(&[[f32::NAN, 0.0]], [0; 4], 1), InvalidArgument, "NaN");

    let convert = |frame, channels| device.tensor_from_yuv(&frame, channels);
    refused(convert(YuvFrame::nv21([4, 4], &[0; 24], 4), 2), InvalidArgument, "3 (RGB)");
    refused(convert(YuvFrame::nv21([4, 4], &[0; 23], 4), 3), InvalidArgument, "U plane");
    refused(convert(YuvFrame::i420([4, 4], &[0; 23], 4), 3), InvalidArgument, "V plane");
    refused(convert(YuvFrame::i420([4, 4], &[0; 24], 3), 3), InvalidArgument, "overlap");
    refused(convert(YuvFrame::nv21([4, 4], &[0; 24], usize::MAX), 3), InvalidArgument, "Y plane");
}

#[test]
fn what_is_past_a_limit_is_refused_before_memory_is_taken() {
    let (device, edge, filter) = (open(Profile::Mali400), Edge::Reflect, ResizeFilter::Area);
    let (image, row) = (Image::noise([4, 6, 3]).on(&device), device.tensor([1, 9000], &[0u8; 9000]).unwrap());
    let allocations = device.memory().allocations;
    let past = |result, words| refused(result, ErrorKind::LimitExceeded, words);
    past(image.blur(f32::INFINITY, edge), "65536");
    past(image.resize([1, 65_537], filter), "65536");
    past(image.resize([usize::MAX, usize::MAX], filter), "65536");
    past(image.resize([65_536, 65_536], filter), "268435456");
    past(image.convolve([65, 65], &[0.0; 65 * 65], 0.0, edge), "4096");
    past(image.convolve([1, 2], &[64.0, -65.0], 0.0, edge), "128");
    past(image.dilate([3, 1025]), "1024");
    past(image.warp(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0], [usize::MAX; 2], edge), "65536");
    past(image.letterbox([65_537, 1], [0; 4]).map(|made| made.0), "65536");
    past(image.color_matrix(&[1.0, 0.0, 0.0, 2e4]), "16384");
    past(device.tensor_from_yuv(&YuvFrame::nv21([1 << 20, 1 << 20], &[], 1 << 20), 4), "65536");
    refused(row.resize([1, 1], filter), ErrorKind::InsufficientPrecision, "two steps");
    assert_eq!(device.memory().allocations, allocations);

    let device = builder(Profile::Native).max_texture_size(16).build().unwrap();
    past(Image::noise([4, 6, 4]).on(&device).resize([2000, 2000], filter), "passes");
}

#[test]
fn cancelling_or_running_out_of_memory_leaves_the_device_usable() {
    let image = Image::noise([40, 50, 4]);
    for device in [open(Profile::Es2Rgba8), Device::cpu()] {
        let (tensor, token) = (image.on(&device), CancelToken::new());
        token.cancel();
        device.set_cancel_token(Some(token));
        refused(tensor.quarter_turns(1), ErrorKind::Cancelled, "cancelled");
        device.set_cancel_token(None);
        if device.memory().in_use > 0 {
            device.set_memory_limit(Some(12_000)).unwrap();
            refused(tensor.quarter_turns(1), ErrorKind::OutOfMemory, "limit");
            // Room for the result, and for the smallest sheets only.
            device.set_memory_limit(Some(20_000)).unwrap();
        }
        image.turned_left().assert_within(0, &tensor.quarter_turns(1).unwrap(), "afterwards");
    }
}

#[test]
fn empty_images_give_empty_results_and_grey_ones_keep_two_axes() {
    for device in [open(Profile::Native), Device::cpu()] {
        let shape = |result: Result<Tensor>| result.unwrap().shape().to_vec();
        let (empty, grey) = (device.tensor::<u8>([0, 5, 4], &[]).unwrap(), device.tensor([1, 2], &[1u8, 2]).unwrap());
        assert_eq!(shape(empty.blur(2.0, Edge::Mirror)), [0, 5, 4]);
        assert_eq!(shape(empty.convolve([1, 1], &[1.0], 0.0, Edge::Wrap)), [0, 5, 4]);
        assert_eq!(shape(empty.quarter_turns(1)), [5, 0, 4]);
        assert_eq!(shape(empty.normalize(&[0.0], &[1.0])), [0, 5, 1]);
        assert_eq!(shape(device.tensor_from_yuv(&YuvFrame::nv21([3, 0], &[], 0), 3)), [3, 0, 3]);
        refused(empty.resize([2, 2], ResizeFilter::Nearest), ErrorKind::InvalidArgument, "nothing to resize");
        assert_eq!(shape(grey.resize([3, 0], ResizeFilter::Bilinear)), [3, 0]);
        assert_eq!(shape(grey.crop(0..1, 1..2)), [1, 1]);
        assert_eq!(grey.blur(0.0, Edge::Zero).unwrap().to_vec::<u8>().unwrap(), [1, 2]);
    }
}

#[cfg(feature = "image")]
#[test]
fn buffers_of_the_image_crate_keep_their_channels_and_must_be_bytes() {
    let device = Device::cpu();
    let rgba = image::DynamicImage::from(image::RgbaImage::from_raw(3, 2, (0..24).collect()).unwrap());
    let kinds = [rgba.to_luma8().into(), rgba.to_luma_alpha8().into(), rgba.to_rgb8().into(), rgba.clone()];
    for (index, picture) in kinds.iter().enumerate() {
        let tensor = device.tensor_from_image(picture).unwrap();
        assert_eq!(tensor.shape(), [2, 3, index + 1]);
        assert_eq!(tensor.quarter_turns(-1).unwrap().to_image().unwrap(), picture.rotate90());
    }
    refused(device.tensor_from_image(&rgba.to_rgb16().into()), ErrorKind::TypeMismatch, "to_rgb8");
}
