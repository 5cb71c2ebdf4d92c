//! Sorting, the greatest few, and histograms.

use glesium::{Device, Order};

use crate::sample::{Kind, ascending, assert_same, case, on_each_device, sample};
use crate::setups::property;

/// Rust's sort is stable.
fn sorted_places(values: &[f64], order: Order) -> Vec<usize> {
    let mut places: Vec<_> = (0..values.len()).collect();
    places.sort_by(|&a, &b| {
        if order == Order::Ascending { ascending(values[a], values[b]) } else { ascending(values[b], values[a]) }
    });
    places
}

pub fn check_sort(device: &Device, kind: Kind, len: usize, seed: u64) {
    let (keys, values) = sample(device, kind, &[len], seed, true);
    let order = Order::ALL[seed as usize % 2];
    let places = sorted_places(&values, order);
    let pairs = device.tensor([len, 2], &(0..2 * len as u32).collect::<Vec<_>>()).unwrap();
    let (sorted, pairs) = keys.sort_with_values(&pairs, order).unwrap();
    let expected: Vec<_> = places.iter().map(|&place| values[place]).collect();
    assert_same(&sorted, &expected, (kind, len, order));
    assert_same(
        &pairs,
        &places.iter().flat_map(|&place| [2 * place, 2 * place + 1]).map(|n| n as f64).collect::<Vec<_>>(),
        (kind, len, order),
    );
    if len < 300 {
        assert_same(&keys.sort(order).unwrap(), &expected, (kind, len, order));
        assert_same(
            &keys.argsort(order).unwrap(),
            &places.iter().map(|&place| place as f64).collect::<Vec<_>>(),
            (kind, len, order),
        );
    }
}

pub fn check_top(device: &Device, kind: Kind, len: usize, k: usize) {
    let (keys, values) = sample(device, kind, &[1, len], 8, true);
    let places = &sorted_places(&values, Order::Descending)[..k];
    let (best, indices) = keys.top_k(k).unwrap();
    assert_eq!([best.shape(), indices.shape()], [[1, k]; 2]);
    assert_same(&best, &places.iter().map(|&place| values[place]).collect::<Vec<_>>(), (kind, len, k));
    assert_same(&indices, &places.iter().map(|&place| place as f64).collect::<Vec<_>>(), (kind, len, k));
}

pub fn check_histogram(device: &Device, kind: Kind, len: usize, bins: usize) {
    let (tensor, values) = sample(device, kind, &[len], 1, bins % 2 == 1);
    let (low, high) = match kind {
        Kind::Float(_) => (-0.5, 1.0),
        Kind::U8 => (0.0, 255.0),
        _ => (-1e9, f64::from(u32::MAX)),
    };
    let mut expected = vec![0.0; bins];
    let edges: Vec<_> = (0..bins).map(|bin| low + bin as f64 * ((high - low) / bins as f64)).collect();
    for value in values.into_iter().filter(|value| (low..=high).contains(value)) {
        expected[edges.partition_point(|&edge| edge <= value) - 1] += 1.0;
    }
    assert_same(&tensor.histogram(bins, low..=high).unwrap(), &expected, (kind, len, bins));
}

#[test]
fn sorts_stably_and_counts_by_value() {
    on_each_device(|device, kinds| {
        for (index, kind) in kinds.iter().copied().enumerate() {
            property(2, case(257), |(len, seed)| check_sort(device, kind, len + index, seed + index as u64));
            check_histogram(device, kind, 100 * index + 63, [3, 256, 15, 300, 1, 70, 255, 9][index]);
        }
        property(4, case(1281), |(len, seed)| check_sort(device, Kind::I32, len, seed));
        for len in [0, 1, 1281] {
            check_sort(device, Kind::U8, len, 0);
            check_histogram(device, Kind::U32, len, 10);
        }
        for (len, k) in [(5, 0), (5, 5), (129, 1), (700, 3), (900, 200)] {
            check_top(device, Kind::U8, len, k);
        }
    });
}
