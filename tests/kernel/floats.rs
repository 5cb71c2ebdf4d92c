//! Floats that are moved, tested and cast keep their bits; arithmetic keeps the device's precision.

use approx::abs_diff_eq;
use glesium::{Device, Storage, Tensor};

use crate::support::*;

/// Every power of two with its neighbours, in both signs, which takes in zeros, subnormals, infinities and NaNs.
fn edge_floats() -> Vec<f32> {
    let powers = (0..512u32).map(|head| head << 23);
    powers.flat_map(|bits| [bits.wrapping_sub(1), bits, bits + 1]).map(f32::from_bits).collect()
}

fn as_bytes(device: &Device, values: &[f32]) -> Tensor {
    device.tensor_as([values.len()], values, Storage::Rgba8).unwrap()
}

#[test]
fn moved_floats_keep_every_bit() {
    let values = edge_floats();
    let bits: Vec<_> = values.iter().map(|value| value.to_bits()).collect();
    on_every_device(|device| {
        let (a, words) = (as_bytes(device, &values), device.tensor([bits.len()], &bits).unwrap());
        let stored_bits = |source: &str, input: &Tensor| {
            let kernel = glesium::Kernel::new(device, source).unwrap();
            let result = kernel.call(a.shape()).arg("a", input).output(Storage::Rgba8).run().unwrap();
            result.to_vec::<f32>().unwrap().iter().map(|value| value.to_bits()).collect::<Vec<_>>()
        };
        assert_same(&stored_bits("float kernel(float a[]) { return a[thread.x] * 1.0; }", &a), &bits, |_| {
            "a copy".into()
        });
        assert_same(
            &stored_bits("float kernel(uint a[]) { return uintBitsToFloat(a[thread.x]); }", &words),
            &bits,
            |_| "from bits".into(),
        );
        let found = run::<u32>(
            device,
            "uint kernel(float a[]) { return floatBitsToUint(a[thread.x]); }",
            a.shape(),
            &[(&a).into()],
        );
        assert_same(&found, &bits, |_| "to bits".into());
    });
}

#[test]
fn stored_floats_are_classified_and_compared_exactly() {
    let values: Vec<_> = edge_floats().into_iter().filter(|value| !value.is_subnormal()).collect();
    let source = "int kernel(float a[]) {
        float x = a[thread.x], y = a[thread.x + 1];
        return int(isnan(x)) + 2 * int(isinf(x)) + 4 * int(x < y) + 8 * int(x == y);
    }";
    let class = |at: usize| {
        let (x, y) = (values[at], values.get(at + 1).copied().unwrap_or(0.0));
        i32::from(x.is_nan()) + 2 * i32::from(x.is_infinite()) + 4 * i32::from(x < y) + 8 * i32::from(x == y)
    };
    let expected: Vec<_> = (0..values.len()).map(class).collect();
    on_every_device(|device| {
        let a = as_bytes(device, &values);
        assert_same(&run(device, source, a.shape(), &[(&a).into()]), &expected, |at| format!("{:e}", values[at]));
    });
}

#[test]
fn multiplying_by_one_keeps_what_the_arithmetic_holds() {
    on_every_device(|device| {
        let held = |value: &f32| value.is_normal() && (!is_half(device) || with_eleven_bits(*value) == *value);
        let values: Vec<_> = edge_floats().into_iter().filter(held).collect();
        let a = device.tensor([values.len()], &values).unwrap();
        let found = run(
            device,
            "float kernel(float a[], float one) { return a[thread.x] * one; }",
            a.shape(),
            &[(&a).into(), 1.0.into()],
        );
        assert_same(&found, &values, |_| "times one".into());
    });
}

#[test]
fn computed_specials_are_seen() {
    let source = "int kernel(float a[], float b) { float x = a[thread.x] / b; return int(isnan(x)) + 2 * int(isinf(x)) + 4 * int(x > -1e30); }";
    on_every_device(|device| {
        let a = device.tensor([3], &[0.0f32, 1.0, -1.0]).unwrap();
        assert_eq!(run::<i32>(device, source, &[3], &[(&a).into(), 0.0.into()]), [1, 6, 2]);
        assert_eq!(run::<i32>(device, source, &[3], &[(&a).into(), 2.0.into()]), [4, 4, 4]);
    });
}

/// An expression of positive terms, its value in f64, and how many roundings can reach its result.
fn random_expression(random: &mut Random, depth: usize, inputs: &[f32]) -> (String, Vec<f64>, u32) {
    if depth == 0 {
        let scale = random.pick(&[0.75, 1.0, 1.25]);
        return (format!("(x * {scale:?})"), inputs.iter().map(|&x| f64::from(x) * scale).collect(), 2);
    }
    let [(a, left, left_roundings), (b, right, right_roundings)] =
        [(); 2].map(|()| random_expression(random, depth - 1, inputs));
    type Form = (&'static str, fn(f64, f64) -> f64);
    let forms: [Form; 5] = [
        ("(A + B)", |a, b| a + b),
        ("(A * B)", |a, b| a * b),
        ("(A / B)", |a, b| a / b),
        ("max(A, B)", f64::max),
        ("sqrt(A + B)", |a, b| (a + b).sqrt()),
    ];
    let (form, apply) = random.pick(&forms);
    let values = left.iter().zip(right).map(|(&a, b)| apply(a, b)).collect();
    (form.replace('A', &a).replace('B', &b), values, left_roundings + right_roundings + 2)
}

#[test]
fn random_float_expressions_stay_within_their_roundings() {
    let mut random = Random::new(5);
    let inputs: Vec<_> = (0..50).map(|_| 0.7 + random.below(1000) as f32 / 1500.0).collect();
    on_every_device(|device| {
        let a = device.tensor([inputs.len()], &inputs).unwrap();
        for _ in 0..4 {
            let (expression, expected, roundings) = random_expression(&mut random, 3, &inputs);
            let source = format!("float kernel(float a[]) {{ float x = a[thread.x]; return {expression}; }}");
            let bound = f64::from(roundings) * device.info().precision.unit_roundoff();
            for (found, expected) in run::<f32>(device, &source, a.shape(), &[(&a).into()]).into_iter().zip(expected) {
                assert!(
                    abs_diff_eq!(f64::from(found) / expected, 1.0, epsilon = bound),
                    "{source}: {found}, not {expected}"
                );
            }
        }
    });
}
