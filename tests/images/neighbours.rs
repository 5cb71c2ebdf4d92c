//! Erosion, dilation, the median and the gradient.

use glesium::{Device, Edge};

use crate::oracle::Image;

pub fn extremes(device: &Device) {
    for (shape, window @ [rows, columns]) in
        [([21, 17, 4], [3, 3]), ([19, 37, 1], [4, 1]), ([9, 40, 3], [2, 29]), ([5, 3, 4], [1, 1])]
    {
        let image = Image::noise(shape);
        let within = |end: fn(f64, f64) -> f64| {
            Image::from_fn(shape, |y, x, c| {
                let span =
                    |at: usize, side: usize, len: usize| at.saturating_sub(side / 2)..len.min(at + side - side / 2);
                let pixels = span(y, rows, shape[0]).flat_map(|y| span(x, columns, shape[1]).map(move |x| (y, x)));
                pixels.map(|(y, x)| image.at(y, x, c)).reduce(end).unwrap()
            })
        };
        within(f64::min).assert_within(0, &image.on(device).erode(window).unwrap(), "erosion");
        within(f64::max).assert_within(0, &image.on(device).dilate(window).unwrap(), "dilation");
    }
}

pub fn medians_and_gradients(device: &Device) {
    for (shape, edge) in [([21, 17, 4], Edge::Mirror), ([6, 35, 1], Edge::Zero), ([1, 1, 3], Edge::Wrap)] {
        let image = Image::noise(shape);
        let median = Image::from_fn(shape, |y, x, c| {
            let mut around = Vec::from_iter(
                (0..9).map(|at| image.beyond(y as i64 + at / 3 - 1, x as i64 + at % 3 - 1, c, Edge::Nearest)),
            );
            around.sort_by(f64::total_cmp);
            around[4]
        });
        median.assert_within(0, &image.on(device).median_3x3().unwrap(), "median");

        let slope = |weights: [f32; 9]| image.convolved([3, 3], &weights, 0.0, edge);
        let (across, down) = (
            slope([1.0, 0.0, -1.0, 2.0, 0.0, -2.0, 1.0, 0.0, -1.0]),
            slope([1.0, 2.0, 1.0, 0.0, 0.0, 0.0, -1.0, -2.0, -1.0]),
        );
        let lengths = Image::from_fn(shape, |y, x, c| across.at(y, x, c).hypot(down.at(y, x, c)));
        lengths.assert_within(1, &image.on(device).sobel(edge).unwrap(), "Sobel");
    }
}
