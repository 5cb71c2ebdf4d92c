//! In one shader a driver sees that terms cancel, and simplifies as if they were finite. A NaN must outlast that.

use approx::relative_eq;
use glesium::ElementType::F32;
use glesium::{Result, Tensor};

use crate::floats;
use crate::setups::on_each_profile;

/// Their sums are exact in half arithmetic.
const VALUES: [f32; 7] = [0.0, 1.0, -2.0, 4.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];

type Case = (&'static str, fn(&Tensor, &Tensor) -> Result<Tensor>, fn(f32, f32) -> f32);

#[test]
#[allow(clippy::eq_op)]
fn terms_that_cancel_keep_their_nans() {
    let cases: [Case; 9] = [
        ("x - x", |x, _| x - x, |x, _| x - x),
        ("x - (x - x)", |x, _| x - (x - x), |x, _| x - (x - x)),
        ("-x + (x + y)", |x, y| &(-x)? + (x + y), |x, y| -x + (x + y)),
        ("(x + y) - x - y", |x, y| (x + y)?.sub(x)?.sub(y), |x, y| (x + y) - x - y),
        ("x - y < x", |x, y| (x - y)?.less(x)?.cast(F32), |x, y| f32::from(x - y < x)),
        ("x + y == x", |x, y| (x + y)?.equal(x)?.cast(F32), |x, y| f32::from(x + y == x)),
        ("x != x", |x, _| x.not_equal(x)?.cast(F32), |x, _| f32::from(x != x)),
        ("sqrt(x) * sqrt(x)", |x, _| x.sqrt().and_then(|root| &root * &root), |x, _| x.sqrt() * x.sqrt()),
        ("exp(log(x))", |x, _| x.log()?.exp(), |x, _| x.ln().exp()),
    ];
    let (xs, ys): (Vec<_>, Vec<_>) = VALUES.iter().flat_map(|&x| VALUES.map(|y| (x, y))).unzip();
    on_each_profile(|device| {
        let [x, y] = [&xs, &ys].map(|values| device.tensor([values.len()], values).unwrap());
        let bound = if device.info().precision.is_single() { 2e-5 } else { 4e-3 };
        for (name, recorded, oracle) in cases {
            let recording = device.record(&[&x, &y], |given| Ok(vec![recorded(&given[0], &given[1])?])).unwrap();
            for ((found, &x), &y) in floats(recording.run(&[&x, &y])).into_iter().zip(&xs).zip(&ys) {
                let expected = oracle(x, y);
                // Two built-ins, and what the first one's error does to the second.
                let agrees = relative_eq!(found, expected, max_relative = 4.0 * bound);
                assert!(agrees || (found.is_nan() && expected.is_nan()), "{name} at {x}, {y}: {found}, not {expected}");
            }
        }
    });
}

#[test]
fn a_product_less_itself_is_exactly_zero() {
    on_each_profile(|device| {
        let x = device.tensor([4], &[0.1, -1.7, 3e9, 1e-7]).unwrap();
        let difference = device.record(&[&x], |x| (&x[0] * &x[0]).and_then(|square| Ok(vec![(&square - &square)?])));
        assert_eq!(floats(difference.unwrap().run(&[&x])), [0.0; 4]);
    });
}
