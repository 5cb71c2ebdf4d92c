//! A camera's photo, and the longest sums. Run them with `-- --ignored`.

use glesium::{Device, Edge, Profile, ResizeFilter, Tensor, YuvFrame};

use crate::oracle::{Image, Taps, from_bt601, gaussian, levels_allowed, resampling};
use crate::setups::{builder, open, words};

const HEIGHT: usize = 3024;
const WIDTH: usize = 4032;

/// Checks every pixel of some rows and some columns, which cross every seam that there could be.
fn assert_lines(found: &Tensor, exact: impl Fn(usize, usize, usize) -> f64) {
    let (&[height, width, channels], bytes) = (found.shape(), found.to_vec::<u8>().unwrap()) else {
        panic!("no image")
    };
    let lines = |len: usize| (0..len).step_by(1019).chain([len - 1]);
    let rows = lines(height).flat_map(|y| (0..width).map(move |x| (y, x)));
    for (y, x) in rows.chain(lines(width).flat_map(|x| (0..height).map(move |y| (y, x)))) {
        for channel in 0..channels {
            let (byte, expected) = (bytes[(y * width + x) * channels + channel], exact(y, x, channel).round() as u8);
            assert!(byte.abs_diff(expected) <= levels_allowed(found.device()), "{byte} at {x}, {y}, not {expected}");
        }
    }
}

/// Random bytes, and a device with room for a photo, a result of its size, and 8 MiB.
fn set_up(profile: Profile, channels: usize) -> (Vec<u8>, Device) {
    let len = HEIGHT * WIDTH * channels;
    let bytes = bytemuck::cast_slice(&words(len / 4, 6)).to_vec();
    (bytes, builder(profile).memory_limit(2 * len + (8 << 20)).build().unwrap())
}

fn assert_weighed(found: &Tensor, down: &Taps, across: &Taps, level: impl Fn(usize, usize, usize) -> f64) {
    let row = |y, x: usize, c| across[x].iter().map(|&(x, weight)| weight * level(y, x, c)).sum::<f64>();
    assert_lines(found, |y, x, c| down[y].iter().map(|&(y, weight)| weight * row(y, x, c)).sum());
}

#[test]
#[ignore = "large"]
fn a_photo_is_blurred_and_turned_without_seams_on_2048_texel_textures() {
    let (bytes, device) = set_up(Profile::VideocoreIv, 3);
    let level = |y: usize, x: usize, channel: usize| f64::from(bytes[(y * WIDTH + x) * 3 + channel]);
    let photo = device.tensor([HEIGHT, WIDTH, 3], &bytes).unwrap();
    let taps = |len| gaussian(len, 0.8, Edge::Reflect);
    assert_weighed(&photo.blur(0.8, Edge::Reflect).unwrap(), &taps(HEIGHT), &taps(WIDTH), level);
    assert_lines(&photo.quarter_turns(1).unwrap(), |y, x, channel| level(x, WIDTH - 1 - y, channel));
}

#[test]
#[ignore = "large"]
fn a_camera_frame_is_converted_and_shrunk_without_seams_in_half_arithmetic() {
    let (bytes, device) = set_up(Profile::Mali400, 4);
    let frame = device.tensor_from_yuv(&YuvFrame::nv21([HEIGHT, WIDTH], &bytes, WIDTH), 4).unwrap();
    assert_lines(&frame, |y, x, channel| {
        let v = (HEIGHT + y / 2) * WIDTH + x / 2 * 2;
        from_bt601(bytes[y * WIDTH + x], bytes[v + 1], bytes[v])[channel]
    });
    let (rgba, small) = (frame.to_vec::<u8>().unwrap(), frame.resize([225, 301], ResizeFilter::Bilinear).unwrap());
    let taps = |from, to| resampling(from, to, ResizeFilter::Bilinear);
    assert_weighed(&small, &taps(HEIGHT, 225), &taps(WIDTH, 301), |y, x, c| rgba[(y * WIDTH + x) * 4 + c].into());
}

#[test]
#[ignore = "large"]
fn a_full_frame_is_warped_and_remapped_with_every_bit_of_its_places() {
    use crate::warps::{allowed, source_of};
    const MATRIX: [f64; 9] = [0.95, -0.2, 130.0, 0.22, 1.02, -190.0, 2e-5, -3e-5, 1.0];
    let (size, image) = ([1080, 1920], Image::noise([1080, 1920, 4]));
    let exact = |edge| image.sampled(size, edge, |x, y| source_of(&MATRIX, x, y));
    let exact = [Edge::Zero, Edge::Reflect].map(|edge| (edge, exact(edge)));
    // The last rows, where places are largest.
    let map = Vec::from_iter(
        (1072 * 1920..1080 * 1920)
            .flat_map(|at| source_of(&MATRIX, (at % 1920).into(), (at / 1920).into()).map(|n| n as f32)),
    );
    for device in [Profile::VideocoreIv, Profile::Mali400, Profile::Vivante].map(open) {
        let frame = image.on(&device);
        for (edge, exact) in &exact {
            exact.assert_within(allowed(&device), &frame.warp(&MATRIX, size, *edge).unwrap(), "a warp");
        }
        let found = frame.remap(&device.tensor([8, 1920, 2], &map).unwrap(), Edge::Reflect).unwrap();
        exact[1].1.cropped(1072..1080, 0..1920).assert_within(allowed(&device), &found, "a map");
    }
}

#[test]
#[ignore = "large"]
fn a_camera_frame_is_blurred_to_the_documented_levels() {
    let image = Image::noise([720, 1280, 4]);
    let exact = [2.0, 10.0].map(|sigma| (sigma, image.blurred(sigma.into(), Edge::Reflect)));
    for device in [Profile::VideocoreIv, Profile::Mali400, Profile::Vivante].map(open) {
        exact.iter().for_each(|(sigma, exact)| {
            exact.assert_near(&image.on(&device).blur(*sigma, Edge::Reflect).unwrap(), "a blur")
        });
    }
}

#[test]
#[ignore = "large"]
fn the_longest_sums_do_not_drift_in_half_arithmetic() {
    let ramps = Image::from_fn([2, 4096, 4], |y, x, c| [255.0, 3.0, (x / 16) as f64, (60 * y + 150) as f64][c]);
    for profile in [Profile::Mali400, Profile::Es2Minimum] {
        let device = open(profile);
        for filter in [ResizeFilter::Area, ResizeFilter::Bilinear] {
            ramps.resized([2, 1], filter).assert_near(&ramps.on(&device).resize([2, 1], filter).unwrap(), "to a pixel");
        }
    }
    let tall = Image::noise([1201, 3, 3]);
    let found = tall.on(&open(Profile::Mali400)).resize([3, 1001], ResizeFilter::Bilinear).unwrap();
    tall.resized([3, 1001], ResizeFilter::Bilinear).assert_near(&found, "columns first");

    // The most taps that half arithmetic takes.
    let column = Image::from_fn([4096, 1, 1], |y, _, _| ramps.at(0, y, 2));
    let found = column.on(&open(Profile::Mali400)).blur(1024.0, Edge::Nearest).unwrap().to_vec::<u8>().unwrap();
    let weights: Vec<_> = (-4096..=4096).map(|d| (d, (-0.5 * (f64::from(d) / 1024.0).powi(2)).exp())).collect();
    let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
    for y in (0..4096).step_by(45) {
        let sum: f64 = weights.iter().map(|(d, weight)| weight * column.levels[(y + d).clamp(0, 4095) as usize]).sum();
        assert!(found[y as usize].abs_diff((sum / total).round() as u8) <= 2, "row {y}");
    }
}
