//! Sorting, the greatest few and histograms, for many lines at once.

use glesium::{Order, Profile, Result, Tensor};

use crate::host::Host;
use crate::sample::{Kind, ascending, on_each_device};
use crate::setups::{on_each_profile, open};

fn places(line: &[f64], order: Order, count: usize) -> Vec<usize> {
    let mut places = Vec::from_iter(0..line.len());
    places.sort_by(
        |&a, &b| if order == Order::Ascending { ascending(line[a], line[b]) } else { ascending(line[b], line[a]) },
    );
    places[..count].to_vec()
}

fn first(host: &Host, axis: usize, order: Order, count: usize) -> [Host; 2] {
    [true, false].map(|values| {
        host.each_line(axis, count, |line| {
            places(&line, order, count).into_iter().map(|at| if values { line[at] } else { at as f64 }).collect()
        })
    })
}

#[test]
fn lines_are_sorted_along_any_axis() {
    on_each_device(|device, kinds| {
        for (&kind, order) in kinds.iter().zip([Order::Ascending, Order::Descending].into_iter().cycle()) {
            let (x, host) = Host::sample(device, kind, &[3, 150, 2], 1);
            for axis in [0, 1] {
                let [values, positions] = first(&host, axis, order, host.shape[axis]);
                values.is(x.sort_axis(order, axis));
                positions.is(x.argsort_axis(order, axis));
            }
            for k in [0, 5, 20] {
                let ([values, positions], found) = (first(&host, 1, Order::Descending, k), x.top_k_axis(k, 1).unwrap());
                values.is(Ok(found.0));
                positions.is(Ok(found.1));
            }
        }
    });
}

fn counts(host: &Host, bins: usize, [low, high]: [f64; 2]) -> Host {
    let (channels, bin) = (host.shape[host.shape.len() - 1], |value: f64| {
        (((value - low) / (high - low) * bins as f64) as usize).min(bins - 1)
    });
    let values =
        |channel: usize| host.values[channel..].iter().step_by(channels).filter(|value| (low..=high).contains(*value));
    Host::from_fn(&[channels, bins], |i| values(i[0]).filter(|&&value| bin(value) == i[1]).count() as f64)
}

#[test]
fn each_channel_has_its_histogram() {
    on_each_profile(|device| {
        for (kind, shape, bins, [low, high]) in [
            (Kind::U8, &[13, 11, 3][..], 256, [0.0, 256.0]),
            (Kind::U32, &[50, 2], 4, [0.0, 4294967296.0]),
            (Kind::Float(device.info().storage), &[3, 5], 8, [-4.0, 4.0]),
        ] {
            let (x, host) = Host::sample(device, kind, shape, 2);
            counts(&host, bins, [low, high]).is(x.channel_histograms(bins, low..=high));
        }
    });
}

#[test]
fn small_jobs_take_few_draws() {
    let device = open(Profile::Es2Rgba8);
    let recorded = |x: &Tensor, most: usize, job: &dyn Fn(&Tensor) -> Result<Vec<Tensor>>| {
        let recording = device.record(&[x], |x| job(&x[0])).unwrap();
        println!("{} draws of {most}", recording.draws());
        assert!(recording.draws() <= most);
        recording.run_all(&[x]).unwrap()
    };
    let ((logits, _), (row, _)) = (Host::reals(&device, &[8, 100], 1), Host::reals(&device, &[100], 2));
    recorded(&logits, 8, &|x| Ok(vec![x.softmax(1)?]));
    recorded(&logits, 8, &|x| Ok(vec![x.layer_norm(Some(&row), Some(&row), 1e-5)?]));
    let (scores, host) = Host::reals(&device, &[10_000], 3);
    let found = recorded(&scores, 60, &|x| x.top_k(10).map(|(best, places)| vec![best, places]));
    first(&host, 0, Order::Descending, 10).into_iter().zip(found).for_each(|(expected, found)| expected.is(Ok(found)));
    let (image, host) = Host::sample(&device, Kind::U8, &[120, 160, 4], 4);
    let mut found = recorded(&image, 40, &|x| Ok(vec![x.channel_histograms(256, 0.0..=256.0)?]));
    counts(&host, 256, [0.0, 256.0]).is(Ok(found.remove(0)));
}
