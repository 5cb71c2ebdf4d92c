//! Operators, their symbols, and reductions over any axes.

use std::ops::{Add, Neg};

use glesium::{Axes, Device, ElementType, Profile, Result, Scan, Tensor};

use crate::host::Host;
use crate::sample::{assert_same, read};
use crate::setups::{on_each, on_each_profile, open};

/// The documented bounds of a function, with singles and in half arithmetic.
const FUNCTIONS: [f64; 2] = [2e-5, 4e-3];

/// By its Taylor series, which `f64` sums well enough up to 4.
fn erf(x: f64) -> f64 {
    let terms = (0..120)
        .scan(x, |power, n| Some(std::mem::replace(power, -*power * x * x / f64::from(n + 1)) / f64::from(2 * n + 1)));
    terms.sum::<f64>() * std::f64::consts::FRAC_2_SQRT_PI
}

#[test]
fn functions_of_floats_keep_their_bounds_and_special_values() {
    on_each_profile(|device| {
        let ((x, xs), (y, ys)) = (Host::reals(device, &[300], 1), Host::reals(device, &[300], 2));
        let of = |function: &dyn Fn(f64, f64) -> f64| Host::from_fn(&[300], |i| function(xs.at(i), ys.at(i)));
        of(&|x, _| x.max(0.0)).is_near(x.relu(), 0.0, 0.0);
        of(&|x, y| x.max(-1.5).min(y)).is(x.clamp(-1.5, &y));
        of(&|x, _| erf(x)).is_within(x.erf(), FUNCTIONS, 0.0);
        of(&|x, y| x.atan2(y)).is_within(x.atan2(&y), FUNCTIONS, 1.0);
        of(&|x, _| (x + 5.0).sqrt().recip()).is_within(x.add(5).unwrap().rsqrt(), FUNCTIONS, 0.0);
        Host::from_fn(&[1], |_| erf(1e-20)).is_within(device.tensor([1], &[1e-20]).unwrap().erf(), FUNCTIONS, 0.0);

        let (nan, inf) = (f64::NAN, f64::INFINITY);
        let special = device.tensor([4], &[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0]).unwrap();
        assert_same(&special.relu().unwrap(), &[nan, inf, 0.0, 0.0], "relu");
        assert_same(&special.clamp(-1, 2).unwrap(), &[nan, 2.0, -1.0, 0.0], "clamp");
        assert_same(&special.erf().unwrap(), &[nan, 1.0, -1.0, 0.0], "erf");
        assert_same(&special.rsqrt().unwrap(), &[nan, 0.0, nan, inf], "rsqrt");
    });
}

#[test]
fn bytes_and_casts_saturate() {
    on_each_profile(|device| {
        let levels = [0u8, 1, 2, 15, 16, 17, 127, 128, 254, 255];
        let (column, row) = (device.tensor([10, 1], &levels).unwrap(), device.tensor([10], &levels).unwrap());
        let table = |op: fn(u8, u8) -> u8| Host::from_fn(&[10, 10], |i| op(levels[i[0]], levels[i[1]]).into());
        table(u8::saturating_add).is(column.saturating_add(&row));
        table(u8::saturating_sub).is(column.saturating_sub(&row));
        table(u8::saturating_mul).is(column.saturating_mul(&row));

        let signed = device.tensor([6], &[i32::MIN, -1, 0, 255, 256, i32::MAX]).unwrap();
        for x in [signed.bit_cast(ElementType::U32).unwrap(), signed.clone()] {
            let limits = [
                (ElementType::U8, 0.0, 255.0),
                (ElementType::U32, 0.0, 4294967295.0),
                (ElementType::I32, -2147483648.0, 2147483647.0),
            ];
            for (to, low, high) in limits {
                assert_same(
                    &x.saturating_cast(to).unwrap(),
                    &Vec::from_iter(read(&x).iter().map(|value| value.clamp(low, high))),
                    to,
                );
            }
        }
        assert_same(&signed.relu().unwrap().clamp(-5, 255).unwrap(), &[0.0, 0.0, 0.0, 255.0, 255.0, 255.0], "integers");
    });
}

#[test]
fn symbols_chain_and_leave_the_methods_alone() -> Result<()> {
    for device in [Device::cpu(), open(Profile::Native), open(Profile::Mali400)] {
        let (a, b) = (device.tensor([2], &[1.0, 4.0])?, device.tensor([2], &[2.0, 8.0])?);
        let floats = |result: Result<Tensor>| result?.to_vec::<f32>();
        assert_eq!(floats(&a * 2.0 + &b - b.clone())?, [2.0, 8.0]);
        assert_eq!((1.0 - &a)?.to_vec::<f32>()?, [0.0, -3.0]);
        assert_eq!(floats(-&a * &b / b.clone())?, [-1.0, -4.0]);
        assert_eq!(floats(&b / (&a + &a))?, [1.0, 1.0]);
        assert_eq!(floats(8 / (&a + b.neg()?)?)?, [-8.0, -2.0]);
        assert!((&a + device.zeros([3])? + &b).is_err());
        // With the traits in scope, these still borrow.
        assert_eq!(
            (floats(a.add(&b))?, floats(a.neg())?, floats(Add::add(&a, 1))?),
            (vec![3.0, 12.0], vec![-1.0, -4.0], vec![2.0, 5.0])
        );
        assert_eq!(floats(Neg::neg(&a))?, [-1.0, -4.0]);
        let step = device.record(&[&a], |x| Ok(vec![(1.0 - (&x[0] * &b + &x[0])?)?]))?;
        assert!(step.draws() <= 1);
        assert_eq!(floats(step.run(&[&b]))?, [-5.0, -71.0]);
    }
    Ok(())
}

#[test]
fn reductions_run_over_any_axes() {
    on_each(|device| {
        let (x, host) = Host::reals(device, &[3, 4, 7, 5], 3);
        let terms = |i: &[usize]| Host::from_fn(&[3, 7], |j| host.at(&[j[0], i[0], j[1], i[1]])).values;
        let of = |reduce: &dyn Fn(Vec<f64>) -> f64| Host::from_fn(&[4, 5], |i| reduce(terms(i)));
        let (sum, most) =
            (|terms: &[f64]| terms.iter().sum::<f64>(), |terms: &[f64]| terms.iter().copied().fold(f64::MIN, f64::max));
        of(&|terms| sum(&terms)).is_near(x.sum([2, 0]), 32.0, 84.0);
        Host { shape: vec![1, 4, 1, 5], ..of(&|terms| most(&terms)) }.is(x.max(Axes::from([0, 2]).keep()));
        of(&|terms| terms.iter().position(|&term| term == most(&terms)).unwrap() as f64).is(x.argmax([0, 2]));
        let spread = |terms: Vec<f64>| terms.iter().map(|term| (term - sum(&terms) / 21.0).powi(2)).sum::<f64>();
        of(&|terms| spread(terms) / 21.0).is_near(x.var([0, 2], 0), 40.0, 0.0);
        of(&|terms| (spread(terms) / 20.0).sqrt()).is_near(x.std([0, 2], 1), 40.0, 0.0);
        of(&|terms| terms.iter().product()).is_near(x.prod([0, 2]), 21.0, 0.0);
        host.is(x.min([0usize; 0]));
        host.each_line(2, 7, |line| (1..=7).map(|len| sum(&line[..len])).collect()).is_near(
            x.scan_axis(Scan::Inclusive, 2),
            48.0,
            28.0,
        );

        let flat = x.reshape([420]).unwrap();
        Host::from_fn(&[], |_| host.values.iter().map(|x| x * x).sum()).is_near(flat.dot(&flat), 49.0, 0.0);
        let odd = device.arange(-41, 60, 2).unwrap();
        assert_eq!(odd.prod(..).unwrap().to_scalar::<i32>().unwrap(), (-41..60).step_by(2).fold(1, i32::wrapping_mul));
        let bytes = device.full([3], 200u8).unwrap();
        assert_eq!(
            [bytes.prod(0), bytes.dot(&bytes)].map(|made| made.unwrap().to_scalar::<u32>().unwrap()),
            [8_000_000, 120_000]
        );
        let empty = device.zeros([2, 0]).unwrap();
        assert_same(&empty.prod(1).unwrap(), &[1.0; 2], "no factors");
        assert_same(&empty.var(1, 0).unwrap(), &[f64::NAN; 2], "no terms");
        assert!(empty.prod(0).unwrap().is_empty() && empty.softmax(1).unwrap().is_empty());
    });
}
