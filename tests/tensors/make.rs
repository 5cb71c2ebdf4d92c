//! Tensors from a rule.

use approx::assert_abs_diff_eq;
use glesium::{Device, Result, Tensor};

use crate::host::Host;
use crate::sample::read;
use crate::setups::on_each_profile;

#[test]
fn ranges_and_matrices_are_numpys() {
    on_each_profile(|device| {
        let floats = |made: Result<Tensor>| made.unwrap().to_vec::<f32>().unwrap();
        Host::from_fn(&[2, 3], |_| 0.0).is(device.zeros([2, 3]));
        Host::from_fn(&[5], |_| 1.0).is(device.ones([5]));
        Host::from_fn(&[5, 5], |at| f64::from(at[0] == at[1])).is(device.eye(5));
        Host::from_fn(&[3], |at| 4e9 + 7.0 * at[0] as f64).is(device.arange(4_000_000_000u32, 4_000_000_015, 7));
        Host::from_fn(&[2], |at| 250.0 + 4.0 * at[0] as f64).is(device.arange(250u8, 255, 4));
        assert!(device.arange(3, 3, 1).unwrap().is_empty() && device.arange(0, 5, -1).unwrap().is_empty());
        assert_eq!(floats(device.arange(1.0, -0.1, -0.5)), [1.0, 0.5, 0.0]);
        assert_eq!([0.3, 0.6, 1.0, 1.01].map(|stop| floats(device.arange(0.0, stop, 0.1)).len()), [3, 6, 10, 11]);
        assert_eq!(floats(device.linspace(2.0, -1.0, 4)), [2.0, 1.0, 0.0, -1.0]);
        assert_eq!((floats(device.linspace(2.0, 9.0, 1)), floats(device.linspace(2.0, 9.0, 0))), (vec![2.0], vec![]));
        assert_eq!(floats(device.hann(4)), [0.0, 0.5, 1.0, 0.5]);
    });
}

#[test]
fn noise_has_its_distribution_and_is_the_same_everywhere() {
    let noises = |device: &Device, seed| {
        [device.uniform([200, 100], seed), device.normal([200, 100], seed)].map(|made| read(&made.unwrap()))
    };
    let [uniform, normal] = noises(&Device::cpu(), 0);
    // The published first outputs of SplitMix64 for a seed of 0.
    assert_eq!(uniform[..2], [0xE220A8, 0x6E789E].map(|top| f64::from(top) / 16_777_216.0));
    let moment =
        |values: &[f64], power| values.iter().map(|value| value.powi(power)).sum::<f64>() / values.len() as f64;
    // Each tolerance is four standard errors.
    for (values, power, exact, tolerance) in [
        (&uniform, 1, 0.5, 0.0082),
        (&uniform, 2, 1.0 / 3.0, 0.0085),
        (&normal, 1, 0.0, 0.029),
        (&normal, 2, 1.0, 0.04),
        (&normal, 4, 3.0, 0.28),
    ] {
        assert_abs_diff_eq!(moment(values, power), exact, epsilon = tolerance);
    }
    assert_ne!(noises(&Device::cpu(), 1)[0], uniform);
    on_each_profile(|device| assert!(noises(device, 0) == [uniform.clone(), normal.clone()]));
}
