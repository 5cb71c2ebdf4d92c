//! Warps, maps, letterboxes and turned crops.

use glesium::{Device, Edge, Tensor};

use crate::oracle::{Image, levels_allowed};
use crate::setups::uniform;

/// Two levels, or three in half arithmetic.
pub fn allowed(device: &Device) -> u8 {
    levels_allowed(device) + 1
}

/// Where a result's pixel comes from, by Cramer's rule, if `matrix` leads from the source to the result.
pub fn source_of(matrix: &[f64], x: f64, y: f64) -> [f64; 2] {
    let last = if matrix.len() == 9 { [matrix[6], matrix[7], matrix[8]] } else { [0.0, 0.0, 1.0] };
    let [[a, b, c], [d, e, f]] =
        [(0, x), (3, y)].map(|(row, at)| [0, 1, 2].map(|column| matrix[row + column] - at * last[column]));
    [(b * f - c * e) / (a * e - b * d), (c * d - a * f) / (a * e - b * d)]
}

pub const TURNED: [f64; 6] = [1.1, -0.4, 3.3, 0.5, 0.9, -4.1];
pub const TILTED: [f64; 9] = [1.2, 0.1, -2.0, -0.05, 1.3, 1.5, 0.004, 0.011, 1.0];

pub fn matrices(device: &Device) {
    let cases: [(&[f64], [usize; 3]); 4] = [
        (&TURNED, [19, 23, 4]),
        (&TILTED, [17, 37, 3]),
        (&[0.3, 0.0, 9.0, 0.0, -0.25, 12.0], [16, 32, 4]),
        (&[9.0, 1.0, -40.0, 0.0, 9.0, 5.5], [1, 9, 1]),
    ];
    for (matrix, shape) in cases {
        let image = Image::noise(shape);
        for &edge in Edge::ALL {
            let exact = image.sampled([21, 26], edge, |x, y| source_of(matrix, x, y));
            exact.assert_within(
                allowed(device),
                &image.on(device).warp(matrix, [21, 26], edge).unwrap(),
                &format!("{matrix:?}, {edge}"),
            );
        }
    }
}

pub fn maps(device: &Device) {
    let size @ [height, width] = [9, 21];
    let mut map = Vec::from_iter(uniform(2 * height * width, 3).iter().map(|place| 15.0 + 45.0 * place));
    map[..8].copy_from_slice(&[0.0, -0.0, 1e-30, -0.75, 20_003.25, -70_001.5, 22.0, 18.0]);
    let places = device.tensor([height, width, 2], &map).unwrap();
    for (&edge, channels) in Edge::ALL.iter().zip([4, 3, 1, 2, 4]) {
        let image = Image::noise([19, 23, channels]);
        let exact = image
            .sampled(size, edge, |x, y| [0, 1].map(|axis| map[2 * (y as usize * width + x as usize) + axis].into()));
        exact.assert_within(
            allowed(device),
            &image.on(device).remap(&places, edge).unwrap(),
            &format!("a map, {edge}"),
        );
    }
    let (image, nowhere) =
        (Image::noise([5, 6, 4]), device.tensor([1, 3, 2], &[f32::NAN, 1.0, 2.0, f32::INFINITY, -1e30, 0.0]).unwrap());
    let nearest = Image::from_fn([1, 3, 4], |_, x, c| image.at([1, 4, 0][x], [0, 2, 0][x], c));
    nearest.assert_within(0, &image.on(device).remap(&nowhere, Edge::Nearest).unwrap(), "no number");

    // A horizon in view, and a picture that is repeated thousands of times, take a map from the host.
    let image = Image::noise([19, 23, 3]);
    for (matrix, edge) in [
        (&[1.0, 0.0, 0.3, 0.0, 1.0, 0.2, 0.0, 0.21, 1.0][..], Edge::Zero),
        (&[0.013, 0.0, 0.0, 0.0, 0.017, 0.0], Edge::Wrap),
    ] {
        let exact = image.sampled(size, edge, |x, y| source_of(matrix, x, y));
        exact.assert_within(
            allowed(device),
            &image.on(device).warp(matrix, size, edge).unwrap(),
            &format!("{matrix:?}"),
        );
    }
}

pub fn placements(device: &Device) {
    const FILL: [u8; 4] = [114, 0, 255, 9];
    let image = Image::noise([18, 40, 4]);
    // It shrinks to 25 by 11, with 4 rows above it and 5 below.
    let fitted = image.sampled([20, 25], Edge::Nearest, |x, y| [(x + 0.5) * 1.6 - 0.5, (y - 3.5) * 18.0 / 11.0 - 0.5]);
    let boxed =
        Image::from_fn(fitted.shape, |y, x, c| if (4..15).contains(&y) { fitted.at(y, x, c) } else { FILL[c].into() });
    let (found, placement) = image.on(device).letterbox([20, 25], FILL).unwrap();
    boxed.assert_within(allowed(device), &found, "a letterbox");
    assert_eq!(placement.box_in_source([5.0, 4.0, 25.0, 15.0]), [8.0, 0.0, 40.0, 18.0]);

    // As a model's input, upside down.
    let input = |x: &[Tensor]| Ok(vec![x[0].letterbox([20, 25], FILL)?.0.flip(0)?.slice(2, 0..3)?]);
    let recorded = device.record(&[&image.on(device)], input).unwrap().run(&[&image.on(device)]).unwrap();
    Image::from_fn([20, 25, 3], |y, x, c| boxed.at(19 - y, x, c)).assert_within(allowed(device), &recorded, "recorded");

    // A quarter turn clockwise leads its rows down the image, and its top to the right.
    let (found, placement) = image
        .on(device)
        .turned_crop([30.0, 8.0], [6.0, 20.0], std::f32::consts::FRAC_PI_2, [6, 10], Edge::Zero)
        .unwrap();
    image.sampled([6, 10], Edge::Zero, |x, y| [32.0 - y, 2.0 * x - 1.5]).assert_within(
        allowed(device),
        &found,
        "a turned crop",
    );
    approx::assert_abs_diff_eq!(placement.point_in_source([0.0, 0.0])[..], [33.0, -2.0][..], epsilon = 1e-5);
    approx::assert_abs_diff_eq!(
        placement.box_in_source([0.0, 0.0, 10.0, 6.0])[..],
        [27.0, -2.0, 33.0, 18.0][..],
        epsilon = 1e-5
    );
}
