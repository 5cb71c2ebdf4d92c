//! Checks of the operations on images.

use super::{Outcome, Suite, compare, samples};
use crate::{BlendMode, Device, Edge, ResizeFilter, Result, Tensor, YuvColors, YuvFrame, YuvLayout};

/// A row long enough that a sum over it takes several passes on every device.
const LONG: usize = 300;

pub(super) fn check(suite: &mut Suite<'_>) {
    suite.check("images are turned and cropped exactly", |device| {
        let (image, bytes) = noise(device, [9, 7, 3])?;
        let turned = image.quarter_turns(1)?.crop(1..7, 0..9)?;
        within(&turned, 0.0, |at| bytes[at / 3 % 9 * 21 + (5 - at / 27) * 3 + at % 3])
    });
    suite.check("blur and convolution", stencils);
    suite.check("resize", |device| {
        let (image, bytes) = noise(device, [2, LONG, 1])?;
        let mean = |bytes: &[f64]| bytes.iter().sum::<f64>() / bytes.len() as f64;
        near(&image.resize([2, LONG / 3], ResizeFilter::Area)?, |at| mean(&bytes[3 * at..][..3]))?;
        near(&image.resize([2, 1], ResizeFilter::Area)?, |at| mean(&bytes[LONG * at..][..LONG]))
    });
    suite.check("colour matrix, alpha and YUV", colors);
    suite.check("blurs that the sampler helps with", short_blurs);
    suite.check("warp, remap and letterbox", warps);
    suite.check("erosion, median and Sobel", neighbours);
    suite.check("blending, compositing and drawing", layers);
    suite.check("lookup tables", tables);
    suite.check("normalising an image", |device| {
        let (image, bytes) = noise(device, [5, 3, 4])?;
        let (mean, deviation) = ([120.5, 99.0, 3.25], [58.0, 255.0, 0.5]);
        compare(&image.normalize(&mean, &deviation)?.to_vec()?, |at| {
            let exact = (bytes[at / 3 * 4 + at % 3] - f64::from(mean[at % 3])) / f64::from(deviation[at % 3]);
            (exact, 4.0 * f64::from(f32::EPSILON) * exact.abs())
        })
    });
}

fn noise(device: &Device, shape: [usize; 3]) -> Result<(Tensor, Vec<f64>)> {
    let bytes: Vec<u8> = samples(shape.iter().product(), 8).iter().map(|value| (128.0 + 128.0 * value) as u8).collect();
    Ok((device.tensor(shape, &bytes)?, bytes.into_iter().map(f64::from).collect()))
}

fn within(image: &Tensor, levels: f64, exact: impl Fn(usize) -> f64) -> Outcome {
    let found: Vec<f32> = image.to_vec::<u8>()?.into_iter().map(f32::from).collect();
    compare(&found, |at| (exact(at).clamp(0.0, 255.0).round(), levels))
}

fn near(image: &Tensor, exact: impl Fn(usize) -> f64) -> Outcome {
    within(image, if image.device().info().precision.is_single() { 1.0 } else { 2.0 }, exact)
}

fn stencils(device: &Device) -> Outcome {
    let (row, bytes) = noise(device, [1, LONG, 4])?;
    let pixel = |at: usize, shift: isize| bytes[(at as isize + 4 * shift).rem_euclid(4 * LONG as isize) as usize];
    let sharpened = row.convolve([1, 3], &[-1.0, 2.5, -0.5], 3.0, Edge::Wrap)?;
    near(&sharpened, |at| 3.0 - pixel(at, 1) + 2.5 * pixel(at, 0) - 0.5 * pixel(at, -1))?;
    let weights: Vec<_> = (-140..=140).map(|shift| (shift, (-0.5 * (shift as f64 / 35.0).powi(2)).exp())).collect();
    let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
    let blurred = |at| weights.iter().map(|&(shift, weight)| weight * pixel(at, shift)).sum::<f64>() / total;
    near(&row.blur(35.0, Edge::Wrap)?, blurred)
}

/// One channel of a row of RGBA pixels, with its ends repeated.
fn along(bytes: &[f64], at: usize, shift: isize) -> f64 {
    bytes[4 * (at / 4).saturating_add_signed(shift).min(bytes.len() / 4 - 1) + at % 4]
}

fn short_blurs(device: &Device) -> Outcome {
    let (row, bytes) = noise(device, [1, 64, 4])?;
    let mirrored = |at: usize, shift: isize| match at as isize / 4 + shift {
        before @ ..0 => bytes[4 * (-1 - before) as usize + at % 4],
        place => bytes[4 * place.min(127 - place) as usize + at % 4],
    };
    [2.0, 10.0].into_iter().try_for_each(|sigma: f64| {
        let weights = || (-40..=40).map(|shift| (shift, (-0.5 * (shift as f64 / sigma).powi(2)).exp()));
        let total: f64 = weights().map(|(_, weight)| weight).sum();
        let blurred = |at| weights().map(|(shift, weight)| weight * mirrored(at, shift)).sum::<f64>() / total;
        near(&row.blur(sigma as f32, Edge::Reflect)?, blurred)
    })
}

fn warps(device: &Device) -> Outcome {
    let (row, bytes) = noise(device, [1, 9, 4])?;
    let levels = if device.info().precision.is_single() { 2.0 } else { 3.0 };
    let sample = |at: usize, x: f64| {
        let pixel = |shift: isize| along(&bytes, at % 4, x.floor() as isize + shift);
        pixel(0) + (x - x.floor()) * (pixel(1) - pixel(0))
    };
    let moved = row.warp(&[1.0, 0.0, 0.25, 0.0, 1.0, 0.0], [1, 9], Edge::Nearest)?;
    within(&moved, levels, |at| sample(at, (at / 4) as f64 - 0.25))?;
    let slanted = row.warp(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, -0.02, 0.0, 1.0], [1, 9], Edge::Reflect)?;
    within(&slanted, levels, |at| sample(at, (at / 4) as f64 / (1.0 + 0.02 * (at / 4) as f64)))?;
    let mapped =
        row.remap(&device.tensor_as([1, 2, 2], &[6.5, 0.0, 1.25, 0.0], device.floating_storage())?, Edge::Nearest)?;
    within(&mapped, levels, |at| sample(at, [6.5, 1.25][at / 4]))?;
    within(&row.letterbox([3, 9], [7; 4])?.0, levels, |at| if at / 36 == 1 { bytes[at - 36] } else { 7.0 })
}

fn neighbours(device: &Device) -> Outcome {
    let (row, bytes) = noise(device, [1, 9, 4])?;
    let three = |at: usize| [-1, 0, 1].map(|shift| along(&bytes, at, shift));
    let [least, largest] =
        [f64::min, f64::max].map(|end| move |at: usize| three(at).into_iter().reduce(end).unwrap_or(0.0));
    within(&row.erode([3, 3])?, 0.0, least)?;
    within(&row.dilate([3, 3])?, 0.0, largest)?;
    within(&row.median_3x3()?, 0.0, |at| three(at).iter().sum::<f64>() - least(at) - largest(at))?;
    near(&row.sobel(Edge::Nearest)?, |at| 4.0 * (three(at)[2] - three(at)[0]).abs())
}

fn layers(device: &Device) -> Outcome {
    let ((image, bytes), (mask, shares)) = (noise(device, [2, 5, 4])?, noise(device, [2, 5, 1])?);
    let (below, under) = (image.flip(0)?, |at: usize| bytes[(at + 20) % 40]);
    near(&image.blend(&below, BlendMode::SrcOver)?, |at| {
        bytes[at] + (under(at) * (255.0 - bytes[at | 3]) / 256.0).floor()
    })?;
    within(&image.blend(&below, BlendMode::Xor)?, 0.0, |at| f64::from(bytes[at] as u8 ^ under(at) as u8))?;
    near(&image.composite(&below, &mask)?, |at| under(at) + (bytes[at] - under(at)) * shares[at / 4] / 255.0)?;
    within(&image.draw_points(&[[1.5, 0.5]], [9; 4], 1)?, 0.0, |at| if at / 4 == 1 { 9.0 } else { bytes[at] })
}

fn tables(device: &Device) -> Outcome {
    let (image, bytes) = noise(device, [2, 5, 3])?;
    within(&image.threshold(99)?, 0.0, |at| if bytes[at] > 99.0 { 255.0 } else { 0.0 })?;
    // Each corner has red and blue exchanged.
    let cube = Vec::from_iter((0..24).map(|at| 255 * ((at / 3) >> (2 - at % 3) & 1)));
    near(&image.lookup_3d(&cube, [2; 3])?, |at| bytes[at + 2 - 2 * (at % 3)])
}

fn colors(device: &Device) -> Outcome {
    let (image, bytes) = noise(device, [3, 5, 2])?;
    near(&image.color_matrix(&[0.75, -0.5, 60.0])?, |at| 0.75 * bytes[2 * at] - 0.5 * bytes[2 * at + 1] + 60.0)?;
    near(&image.premultiply_alpha()?, |at| bytes[at] * if at % 2 == 0 { bytes[at + 1] / 255.0 } else { 1.0 })?;
    let (luma, v, u) = ([40, 90, 150, 210], 150, 100);
    let data = [&luma[..], &[v, u]].concat();
    let frame = YuvFrame::nv21([2, 2], &data, 2).colors(YuvColors::Bt601Full);
    let tint = [1.402 * 22.0, 0.344_136 * 28.0 - 0.714_136 * 22.0, -1.772 * 28.0];
    let packed = [luma[0], u, luma[1], v, luma[2], u, luma[3], v];
    for frame in [frame, YuvFrame::yuyv([2, 2], &packed, 4).colors(YuvColors::Bt601Full)] {
        near(&device.tensor_from_yuv(&frame, 3)?, |at| f64::from(luma[at / 3]) + tint[at % 3])?;
    }
    let red = device.tensor([2, 2, 3], &[200u8, 0, 0].repeat(4))?.rgb_to_yuv(YuvLayout::Nv12, YuvColors::Bt601Full)?;
    near(&red, |at| [59.8, 128.0 - 33.747, 228.0][at.saturating_sub(3)])
}
