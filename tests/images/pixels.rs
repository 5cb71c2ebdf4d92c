//! Blends, tables, drawings, and YUV in tensors.

use glesium::{BlendMode, Device, YuvColors, YuvFrame, YuvLayout};

use crate::oracle::{Image, from_bt601, levels_allowed};
use crate::setups::words;

fn random_bytes(len: usize, seed: u64) -> Vec<u8> {
    words(len, seed).into_iter().map(|word| (word >> 8) as u8).collect()
}

fn random(shape: [usize; 3], seed: u64) -> Image {
    Image { shape, levels: random_bytes(shape.iter().product(), seed).into_iter().map(f64::from).collect() }
}

/// From each mode's formula in RenderScript's replacement toolkit.
fn blended(mode: BlendMode, [s, d]: [i32; 2], [sa, da]: [i32; 2], is_alpha: bool) -> i32 {
    match mode {
        BlendMode::Clear => 0,
        BlendMode::Src => s,
        BlendMode::Dst => d,
        BlendMode::SrcOver => s + d * (255 - sa) / 256,
        BlendMode::DstOver => d + s * (255 - da) / 256,
        BlendMode::SrcIn => s * da / 256,
        BlendMode::DstIn => d * sa / 256,
        BlendMode::SrcOut => s * (255 - da) / 256,
        BlendMode::DstOut => d * (255 - sa) / 256,
        BlendMode::SrcAtop if is_alpha => d,
        BlendMode::SrcAtop => (s * da + d * (255 - sa)) / 256,
        BlendMode::DstAtop if is_alpha => s,
        BlendMode::DstAtop => (d * sa + s * (255 - da)) / 256,
        BlendMode::Xor => s ^ d,
        BlendMode::Multiply => s * d / 256,
        BlendMode::Add => d + s,
        BlendMode::Subtract => d - s,
        _ => unreachable!(),
    }
}

pub fn blends(device: &Device) {
    let (top, bottom) = (random([17, 19, 4], 1), random([17, 19, 4], 2));
    for &mode in BlendMode::ALL {
        let both = |y, x, c| [&top, &bottom].map(|image| image.at(y, x, c) as i32);
        let exact = Image::from_fn(top.shape, |y, x, c| blended(mode, both(y, x, c), both(y, x, 3), c == 3).into());
        let allowed = if mode == BlendMode::Xor { 0 } else { levels_allowed(device) - 1 };
        exact.assert_within(allowed, &top.on(device).blend(&bottom.on(device), mode).unwrap(), &mode.to_string());
    }
    for channels in [3, 4] {
        let [front, back, mask] =
            [(channels, 3), (channels, 4), (1, 5)].map(|(channels, seed)| random([17, 19, channels], seed));
        let exact = Image::from_fn(front.shape, |y, x, c| {
            back.at(y, x, c) + (front.at(y, x, c) - back.at(y, x, c)) * mask.at(y, x, 0) / 255.0
        });
        exact.assert_within(1, &front.on(device).composite(&back.on(device), &mask.on(device)).unwrap(), "composite");
    }
}

pub fn tables(device: &Device) {
    let table = random_bytes(1024, 6);
    for channels in [1, 3, 4] {
        let image = random([17, 19, channels], 7);
        for tables in [1, channels] {
            let exact =
                Image::from_fn(image.shape, |y, x, c| table[c % tables * 256 + image.at(y, x, c) as usize].into());
            exact.assert_within(0, &image.on(device).lookup(&table[..256 * tables]).unwrap(), "lookup");
        }
        let above = Image::from_fn(image.shape, |y, x, c| if image.at(y, x, c) > 99.0 { 255.0 } else { 0.0 });
        above.assert_within(0, &image.on(device).threshold(99).unwrap(), "threshold");
    }
    for (sides @ [reds, greens, blues], size, channels) in [([2, 3, 2], 3, 3), ([17, 17, 17], 4, 4)] {
        let (cube, mut image) = (random_bytes(reds * greens * blues * size, 8), random([9, 11, channels], 9));
        image.levels[..2 * channels].fill(255.0);
        let exact = Image::from_fn(image.shape, |y, x, c| {
            let tent = |axis: usize, at: usize| {
                (1.0 - (image.at(y, x, axis) / 255.0 * (sides[axis] - 1) as f64 - at as f64).abs()).max(0.0)
            };
            let term = |at: usize| {
                tent(0, at % reds)
                    * tent(1, at / reds % greens)
                    * tent(2, at / reds / greens)
                    * f64::from(cube[at * size + c])
            };
            if c == 3 { image.at(y, x, c) } else { (0..reds * greens * blues).map(term).sum() }
        });
        exact.assert_near(&image.on(device).lookup_3d(&cube, sides).unwrap(), "a cube");
    }
}

pub fn histograms(device: &Device) {
    let (image, mut counts) = (random([17, 19, 4], 10), [0u32; 256]);
    for pixel in image.bytes().chunks(4) {
        counts[(77 * usize::from(pixel[0]) + 150 * usize::from(pixel[1]) + 29 * usize::from(pixel[2]) + 127) / 256] +=
            1;
    }
    assert_eq!(image.on(device).dot_histogram(&[0.299, 0.587, 0.114]).unwrap().to_vec::<u32>().unwrap(), counts);
}

pub fn drawings(device: &Device) {
    const COLOR: [u8; 4] = [250, 1, 130, 77];
    for channels in [1, 3, 4] {
        let image = Image::noise([20, 37, channels]);
        let painted = |is_painted: &dyn Fn(usize, usize) -> bool| {
            Image::from_fn(image.shape, |y, x, c| if is_painted(x, y) { COLOR[c].into() } else { image.at(y, x, c) })
        };
        // One inside, one whose corners are swapped and lie outside, and one far away.
        let boxes = [[3.2, 1.8, 20.0, 12.4], [f32::INFINITY, 30.0, 30.0, 15.0], [-1e9, -1e9, -5.0, -5.0]];
        let outlined = painted(&|x, y| {
            let first = (3..20).contains(&x) && (2..12).contains(&y) && !((5..18).contains(&x) && (4..10).contains(&y));
            first || x >= 30 && y >= 15 && (x < 32 || y < 17)
        });
        outlined.assert_within(0, &image.on(device).draw_boxes(&boxes, COLOR, 2).unwrap(), "boxes");
        let dotted = painted(&|x, y| x < 2 && y < 2 || (15..18).contains(&x) && (8..11).contains(&y));
        dotted.assert_within(0, &image.on(device).draw_points(&[[0.5, 0.5], [16.5, 9.7]], COLOR, 3).unwrap(), "points");
    }
}

/// Where the Y, U and V of a pixel lie.
fn places(layout: YuvLayout, [height, width]: [usize; 2], y: usize, x: usize) -> [usize; 3] {
    let (own, luma, quad, pair) = (y * width + x, height * width, y / 2 * (width / 2) + x / 2, (y * width + x) / 2 * 4);
    match layout {
        YuvLayout::Nv12 => [own, luma + 2 * quad, luma + 2 * quad + 1],
        YuvLayout::Nv21 => [own, luma + 2 * quad + 1, luma + 2 * quad],
        YuvLayout::I420 => [own, luma + quad, luma + luma / 4 + quad],
        YuvLayout::Yv12 => [own, luma + luma / 4 + quad, luma + quad],
        YuvLayout::Yuyv => [2 * own, pair + 1, pair + 3],
        _ => [2 * own + 1, pair, pair + 2],
    }
}

pub fn yuv_both_ways(device: &Device) {
    let size @ [height, width] = [18, 22];
    for &layout in YuvLayout::ALL {
        let shape = layout.shape(size);
        let data = random_bytes(shape.iter().product(), 11);
        let (tensor, frame) =
            (device.tensor(&shape, &data).unwrap(), YuvFrame::new(layout, size, &data, shape[1..].iter().product()));
        for channels in [1, 3, 4] {
            let exact = Image::from_fn([height, width, channels], |y, x, c| {
                let [luma, u, v] = places(layout, size, y, x).map(|at| data[at]);
                if channels == 1 { luma.into() } else { from_bt601(luma, u, v)[c] }
            });
            let allowed = if channels == 1 { 0 } else { levels_allowed(device) };
            exact.assert_within(
                allowed,
                &tensor.yuv_to_rgb(layout, YuvColors::Bt601, channels).unwrap(),
                &layout.to_string(),
            );
            exact.assert_within(allowed, &device.tensor_from_yuv(&frame, channels).unwrap(), &layout.to_string());
        }
        if shape.len() == 3 {
            continue;
        }
        let image = random([height, width, 3 + usize::from(layout == YuvLayout::Nv12)], 12);
        let found = image.on(device).rgb_to_yuv(layout, YuvColors::Bt601).unwrap();
        assert_eq!(found.shape(), shape);
        let found = found.to_vec::<u8>().unwrap();
        // ITU-R BT.601's published factors.
        let rows =
            [[65.481, 128.553, 24.966, 16.0], [-37.797, -74.203, 112.0, 128.0], [112.0, -93.786, -18.214, 128.0]];
        for (y, x, plane) in (0..3 * height * width).map(|at| (at / 3 / width, at / 3 % width, at % 3)) {
            let mean = |c| (0..4).map(|at| image.at(y / 2 * 2 + at / 2, x / 2 * 2 + at % 2, c) / 4.0).sum::<f64>();
            let level = rows[plane][3]
                + (0..3)
                    .map(|c| rows[plane][c] / 255.0 * if plane == 0 { image.at(y, x, c) } else { mean(c) })
                    .sum::<f64>();
            assert!(
                found[places(layout, size, y, x)[plane]].abs_diff(level.round() as u8) <= levels_allowed(device),
                "{layout} {plane}"
            );
        }
    }
    // An odd width, in rows with a gap.
    let rows = [81, 90, 81, 240, 235, 128, 0, 128, 9, 9, 16, 128, 16, 128, 81, 90, 0, 240];
    let found = device.tensor_from_yuv(&YuvFrame::yuyv([2, 3], &rows, 10), 3).unwrap();
    let [red, white, black] = [[254.4, 0.0, 0.0], [255.0; 3], [0.0; 3]];
    Image { shape: [2, 3, 3], levels: [red, red, white, black, black, red].concat() }.assert_near(&found, "YUYV");
}

#[test]
fn suppression_keeps_the_best_of_boxes_that_overlap() {
    let device = crate::setups::open(glesium::Profile::Mali400);
    // The second overlaps the first by 0.6, and the third, which has its corners swapped, by a third.
    let corners = [
        [0.0, 0.0, 4.0, 4.0],
        [1.0, 0.0, 5.0, 4.0],
        [7.0, 4.0, 3.0, 0.0],
        [9.0, 9.0, 9.0, 9.0],
        [20.0, 0.0, 21.0, 1.0],
    ];
    let (boxes, scores) = (
        device.tensor([1, 5, 4], corners.as_flattened()).unwrap(),
        device.tensor([5], &[0.5, 0.9, 0.5, -1.0, 0.1]).unwrap(),
    );
    let kept = |overlap, least, most| {
        boxes.non_max_suppression(&scores, overlap, least, most).unwrap().to_vec::<u32>().unwrap()
    };
    assert_eq!(kept(0.7, -5.0, usize::MAX), [1, 0, 2, 4, 3]);
    assert_eq!(kept(0.5, 0.1, 9), [1, 2, 4]);
    assert_eq!(kept(0.3, 0.2, 9), [1]);
    assert_eq!((kept(0.7, 0.0, 2), kept(0.7, 1.0, 2)), (vec![1, 0], vec![]));
}
