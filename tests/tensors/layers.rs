//! Softmax, layer norm, pooling and transposed convolution.

use glesium::{Activation, ConvOptions, Padding};

use crate::host::Host;
use crate::sample::assert_same;
use crate::setups::{on_each, on_each_profile};

#[test]
fn lines_are_normalised() {
    on_each(|device| {
        let (x, host) = Host::reals(device, &[3, 37, 5], 1);
        for axis in [1, 2] {
            let logarithms = Host::from_fn(&host.shape, |i| {
                host.at(i) - host.line(i, axis).iter().map(|x| x.exp()).sum::<f64>().ln()
            });
            logarithms.is_near(x.log_softmax(axis), 64.0, 1.0);
            Host::from_fn(&host.shape, |i| logarithms.at(i).exp()).is_near(x.softmax(axis), 96.0, 0.0);
        }
        let ((scale, scales), (bias, biases)) = (Host::reals(device, &[5], 2), Host::reals(device, &[5], 3));
        let normal = |i: &[usize]| {
            let (line, mean) = (host.line(i, 2), host.line(i, 2).iter().sum::<f64>() / 5.0);
            (host.at(i) - mean) / (line.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 5.0 + 0.25).sqrt()
        };
        let scaled = Host::from_fn(&host.shape, |i| normal(i) * scales.at(&i[2..]) + biases.at(&i[2..]));
        scaled.is_near(x.layer_norm(Some(&scale), Some(&bias), 0.25), 64.0, 4.0);

        let (inf, nan) = (f32::INFINITY, f64::NAN);
        let extremes = device.tensor([4, 2], &[1e30, -1e30, -inf, 3.0, f32::NAN, 1.0, -inf, -inf]).unwrap();
        assert_same(&extremes.softmax(1).unwrap(), &[1.0, 0.0, 0.0, 1.0, nan, nan, nan, nan], "softmax");
    });
}

#[test]
fn windows_are_pooled() {
    on_each_profile(|device| {
        let (x, host) = Host::reals(device, &[2, 7, 6, 3], 1);
        // Same padding puts one row before seven, and no column before six.
        for (padding, shape, before) in [(Padding::Valid, [2, 3, 3, 3], 0), (Padding::Same, [2, 4, 3, 3], 1)] {
            let window = |i: &[usize]| {
                let rows = (2 * i[1]..2 * i[1] + 3).filter_map(|row| row.checked_sub(before).filter(|&row| row < 7));
                Vec::from_iter(rows.flat_map(|row| [0, 1].map(|tap| host.at(&[i[0], row, 2 * i[2] + tap, i[3]]))))
            };
            Host::from_fn(&shape, |i| window(i).into_iter().fold(f64::MIN, f64::max)).is_near(
                x.max_pool2d([3, 2], [2, 2], padding),
                0.0,
                0.0,
            );
            let means = Host::from_fn(&shape, |i| window(i).iter().sum::<f64>() / window(i).len() as f64);
            means.is_near(x.avg_pool2d([3, 2], [2, 2], padding), 20.0, 4.0);
        }
    });
}

#[test]
fn a_transposed_convolution_scatters_each_pixel() {
    on_each_profile(|device| {
        let ((x, image), (w, weights), (b, bias)) = (
            Host::reals(device, &[2, 3, 4, 2], 1),
            Host::reals(device, &[3, 3, 2, 2], 2),
            Host::reals(device, &[3], 3),
        );
        for (stride, dilation, padding, [rows, columns], crop) in
            [([2, 3], [1, 1], Padding::Valid, [7, 12], [0, 0]), ([1, 2], [2, 3], Padding::Same, [3, 8], [2, 1])]
        {
            let sum = |i: &[usize]| {
                let lands = |axis: usize, j: &[usize]| {
                    j[axis] * stride[axis] + j[2 + axis] * dilation[axis] == i[1 + axis] + crop[axis]
                };
                let term = |j: &[usize]| image.at(&[i[0], j[0], j[1], j[4]]) * weights.at(&[i[3], j[2], j[3], j[4]]);
                let terms = Host::from_fn(&[3, 4, 3, 2, 2], |j| if lands(0, j) && lands(1, j) { term(j) } else { 0.0 });
                (terms.values.iter().sum::<f64>() + bias.at(&i[3..])).max(0.0)
            };
            let options = ConvOptions::new()
                .stride(stride)
                .dilation(dilation)
                .padding(padding)
                .bias(&b)
                .activation(Activation::Relu);
            Host::from_fn(&[2, rows, columns, 3], sum).is_near(x.conv_transpose2d(&w, &options), 16.0, 32.0);
        }
    });
}
