//! Rearranging keeps every stored bit.

use std::ops::Bound::{Excluded, Included, Unbounded};

use glesium::{Device, ElementType, MatmulOptions, PadMode, Tensor};

use crate::host::{Host, with};
use crate::sample::on_each_device;
use crate::setups::on_each;

#[test]
fn axes_are_permuted_stretched_and_joined() {
    on_each_device(|device, kinds| {
        for &kind in kinds {
            let (x, host) = Host::sample(device, kind, &[2, 3, 1, 5, 2, 7], 1);
            Host::from_fn(&[7, 3, 2, 1, 2, 5], |i| host.at(&[i[4], i[1], i[3], i[5], i[2], i[0]]))
                .is(x.permute([5, 1, 4, 2, 0, 3]));
            let stretched = Host::from_fn(&[2, 3, 3, 5, 2, 7], |i| host.at(&with(i, 2, 0)));
            stretched.is(x.broadcast_to(&stretched.shape));
            host.is(x.squeeze(2).unwrap().unsqueeze(2));

            let (x, host) = Host::sample(device, kind, &[5, 9, 7], 2);
            for axis in 0..3 {
                let len = host.shape[axis];
                let parts = x.split(axis, [2, 0, len - 2]).unwrap();
                host.take(axis, &[0, 1]).is(Ok(parts[0].clone()));
                let turned = host.take(axis, &Vec::from_iter((2..len).chain(0..2)));
                turned.is(Tensor::concat_axis(&[&parts[2], &parts[1], &parts[0]], axis));
            }
            let pairs =
                Host::from_fn(&[5, 9, 7, 2], |i| host.at(&[if i[3] == 0 { i[0] } else { 4 - i[0] }, i[1], i[2]]));
            pairs.is(Tensor::stack(&[&x, &x.flip(0).unwrap()], 3));
        }
    });
}

#[test]
fn any_axis_is_gathered_flipped_and_padded() {
    on_each_device(|device, kinds| {
        for &kind in kinds {
            let (x, host) = Host::sample(device, kind, &[4, 30, 3], 3);
            let bytes = device.tensor([2, 2], &[2u8, 0, 2, 1]).unwrap();
            Host { shape: vec![4, 30, 2, 2], ..host.take(2, &[2, 0, 2, 1]) }.is(x.gather_axis(&bytes, 2));
            host.take(1, &Vec::from_iter((0..30).rev())).is(x.flip(1));
            host.take(1, &[3, 10, 17, 24]).is(x.slice_step(1, 3.., 7));
            // Borders wider than the axis, as NumPy 2 makes them.
            let widths = [[1, 0], [0, 0], [5, 4]];
            host.take(0, &[1, 0, 1, 2, 3])
                .take(2, &[1, 0, 1, 2, 1, 0, 1, 2, 1, 0, 1, 2])
                .is(x.pad(widths, PadMode::Reflect));
            host.take(0, &[0, 0, 1, 2, 3])
                .take(2, &[1, 2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0])
                .is(x.pad(widths, PadMode::Symmetric));
            host.take(0, &[0, 0, 1, 2, 3])
                .take(2, &[0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2])
                .is(x.pad(widths, PadMode::Edge));
            let inside =
                |i: &[usize]| (i[0] >= 1 && (5..8).contains(&i[2])).then(|| host.at(&[i[0] - 1, i[1], i[2] - 5]));
            let (bordered, found) =
                (Host::from_fn(&[5, 30, 12], |i| inside(i).unwrap_or(77.0)), x.pad(widths, PadMode::Constant(77.0)));
            match x.range() {
                Some(range) => bordered.is_near(found, 8.0, range.min().abs().max(range.max().abs()).into()),
                None => bordered.is(found),
            }
        }
    });
}

#[test]
fn slices_follow_python() {
    let device = Device::cpu();
    let x = device.arange(0, 6, 1).unwrap();
    for (range, step, expected) in [
        ((Unbounded, Unbounded), -2, &[5, 3, 1][..]),
        ((Included(-100), Excluded(100)), 4, &[0, 4]),
        ((Included(100), Excluded(-100)), -5, &[5, 0]),
        ((Included(4), Excluded(1)), -1, &[4, 3, 2]),
        ((Included(4), Included(0)), -2, &[4, 2, 0]),
        ((Included(1), Included(-1)), 2, &[1, 3, 5]),
        ((Included(1), Excluded(-1)), 2, &[1, 3]),
        ((Included(4), Excluded(1)), 1, &[]),
        ((Included(1), Excluded(4)), -1, &[]),
        ((Included(6), Unbounded), 1, &[]),
        ((Included(isize::MIN), Included(isize::MAX)), isize::MAX, &[0]),
        ((Unbounded, Unbounded), isize::MIN, &[5]),
    ] {
        assert_eq!(x.slice_step(0, range, step).unwrap().to_vec::<i32>().unwrap(), expected, "{range:?} by {step}");
    }
    assert_eq!(device.zeros([0, 3]).unwrap().flip(0).unwrap().flip(1).unwrap().shape(), [0, 3]);
}

#[test]
fn six_axes_broadcast_and_multiply() {
    on_each(|device| {
        let whole = |shape: &[usize], seed| {
            let (tensor, host) = Host::reals(device, shape, seed);
            (tensor.floor().unwrap(), Host { values: host.values.iter().map(|value| value.floor()).collect(), ..host })
        };
        let ((a, left), (b, right)) = (whole(&[3, 1, 2, 1, 5, 1], 1), whole(&[2, 1, 3, 1, 2], 2));
        let sums = Host::from_fn(&[3, 2, 2, 3, 5, 2], |i| {
            left.at(&[i[0], 0, i[2], 0, i[4], 0]) + right.at(&[i[1], 0, i[3], 0, i[5]])
        });
        sums.is_near(a.add(&b), 0.0, 0.0);
        Host::from_fn(&sums.shape, |i| sums.at(i) + 0.0)
            .is(a.cast(ElementType::I32).unwrap().add(&b.cast(ElementType::I32).unwrap()));

        let ((a, left), (b, right), (c, row)) = (whole(&[2, 3, 2, 4, 5], 3), whole(&[2, 5, 3], 4), whole(&[3], 5));
        let term = |i: &[usize], k| left.at(&with(i, 4, k)) * right.at(&[i[2], k, i[4]]);
        let products = Host::from_fn(&[2, 3, 2, 4, 3], |i| (0..5).map(|k| term(i, k)).sum::<f64>() + row.at(&i[4..]));
        products.is_near(a.matmul_with(&b, &MatmulOptions::new().add(1.0, &c)), 0.0, 0.0);
    });
}
