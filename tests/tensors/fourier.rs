//! Transforms against the sums that define them.

use std::f64::consts::TAU;

use glesium::{Device, Profile, Result, Tensor};

use crate::host::{Host, with};
use crate::sample::read;
use crate::setups::{on_each, on_each_profile, open};

/// One part of one point, of the transform with this sign in its exponent.
fn point([re, im]: [&[f64]; 2], k: usize, part: usize, sign: f64) -> f64 {
    let term = |at: usize| {
        let (sin, cos) = (sign * TAU * (at * k % re.len()) as f64 / re.len() as f64).sin_cos();
        if part == 0 { re[at] * cos - im[at] * sin } else { re[at] * sin + im[at] * cos }
    };
    (0..re.len()).map(term).sum::<f64>() / if sign > 0.0 { re.len() as f64 } else { 1.0 }
}

fn transform(x: &Host, axis: usize, sign: f64) -> Host {
    let last = x.shape.len() - 1;
    let lines =
        [0, 1].map(|part| crate::sample::streams(&x.take(last, &[part]).values, &with(&x.shape, last, 1), axis));
    let numbers =
        Host { shape: with(&x.shape[..last], axis, 1), values: (0..lines[0].len()).map(|line| line as f64).collect() };
    Host::from_fn(&x.shape, |i| {
        let line = numbers.at(&with(&i[..last], axis, 0)) as usize;
        point([&lines[0][line], &lines[1][line]], i[axis], i[last], sign)
    })
}

fn complex(reals: &Host) -> Host {
    let last = reals.shape.len();
    Host::from_fn(&[&reals.shape[..], &[2]].concat(), |i| if i[last] == 0 { reals.at(&i[..last]) } else { 0.0 })
}

/// The length of the error is at most so many of the documented shares of the result's.
#[track_caller]
fn assert_close(found: Result<Tensor>, expected: &Host, transforms: f64) {
    let found = found.unwrap();
    assert_eq!(found.shape(), expected.shape);
    let length = |values: Vec<f64>| values.iter().map(|value| value * value).sum::<f64>().sqrt();
    let error = length(read(&found).iter().zip(&expected.values).map(|(a, b)| a - b).collect())
        / length(expected.values.clone());
    println!("{:?}: {error:.2e}", expected.shape);
    assert!(error <= transforms * if found.device().info().precision.is_single() { 2e-6 } else { 5e-3 });
}

#[test]
fn any_length_is_transformed_on_every_device() {
    on_each(|device| {
        for shape in [[3, 1, 2], [5, 32, 2], [2, 30, 2], [3, 7, 2]] {
            let (x, host) = Host::reals(device, &shape, 1);
            assert_close(x.fft(), &transform(&host, 1, -1.0), 1.0);
            if shape[1] != 30 {
                assert_close(x.ifft(), &transform(&host, 1, 1.0), 1.0);
            }
        }
        assert_eq!(device.zeros([0, 8, 2]).unwrap().fft().unwrap().shape(), [0, 8, 2]);
    });
}

#[test]
fn long_transforms_keep_the_bound() {
    let devices = [Profile::Native, Profile::VideocoreIv, Profile::Mali400].map(open);
    for len in [4096, 4093, 3645] {
        let expected = transform(&Host::reals(&Device::cpu(), &[len, 2], 2).1, 0, -1.0);
        devices.iter().for_each(|device| assert_close(Host::reals(device, &[len, 2], 2).0.fft(), &expected, 1.0));
    }
}

#[test]
#[ignore = "slow without optimisation"]
fn the_longest_transforms_are_right_at_some_points() {
    // On a software driver the others take minutes.
    let count = if std::env::var_os("GLESIUM_TEST_ALL").is_some() { 3 } else { 1 };
    for device in [Profile::Native, Profile::Es2Rgba8, Profile::Mali400].into_iter().take(count).map(open) {
        for len in [1 << 20, (1 << 20) - 3] {
            let ((x, host), points) =
                (Host::reals(&device, &[len, 2], 3), [0, 1, 2, 77_777, 300_001, len / 2, 999_999, len - 1]);
            let [re, im] = [0, 1].map(|part| host.take(1, &[part]).values);
            let found = x.fft().unwrap().gather(&device.tensor([8], &points.map(|k| k as u32)).unwrap());
            assert_close(found, &Host::from_fn(&[8, 2], |i| point([&re, &im], points[i[0]], i[1], -1.0)), 2.0);
        }
    }
}

#[test]
fn images_and_reals_are_transformed_and_come_back() {
    on_each_profile(|device| {
        let (x, host) = Host::reals(device, &[2, 4, 8, 2], 4);
        assert_close(x.fft2(), &transform(&transform(&host, 2, -1.0), 1, -1.0), 2.0);
        assert_close(x.ifft2(), &transform(&transform(&host, 2, 1.0), 1, 1.0), 2.0);
        for columns in [8, 3] {
            let (x, host) = Host::reals(device, &[4, columns], 5);
            let halves = transform(&complex(&host), 1, -1.0).take(1, &Vec::from_iter(0..=columns / 2));
            assert_close(x.rfft(), &halves, 1.0);
            assert_close(x.rfft2(), &transform(&halves, 0, -1.0), 2.0);
            assert_close(x.rfft2().unwrap().irfft2(columns), &host, 4.0);
        }
        // The imaginary part of the mean is dropped, and the missing points are zero.
        let wave = Host::from_fn(&[8], |i| 1.0 - (TAU * i[0] as f64 / 8.0).sin());
        assert_close(device.tensor([2, 2], &[8.0, 5.0, 0.0, 4.0]).unwrap().irfft(8), &wave, 1.0);
    });
}

#[test]
fn a_spectrogram_is_the_power_of_windowed_frames_and_records() {
    on_each_profile(|device| {
        let ((x, samples), (window, weights)) = (Host::reals(device, &[2, 40], 6), Host::reals(device, &[16], 7));
        let frames = Host::from_fn(&[2, 5, 16], |i| samples.at(&[i[0], 5 * i[1] + i[2]]) * weights.at(&i[2..]));
        let spectra = transform(&complex(&frames), 2, -1.0);
        let power =
            Host::from_fn(&[2, 5, 9], |i| spectra.line(&[i, &[0]].concat(), 3).iter().map(|part| part * part).sum());
        let recording = device.record(&[&x], |x| Ok(vec![x[0].spectrogram(&window, 5)?])).unwrap();
        assert_close(recording.run(&[&x]), &power, 2.0);
        assert_eq!(x.slice(1, 0..15).unwrap().spectrogram(&window, 5).unwrap().shape(), [2, 0, 9]);
    });
}
