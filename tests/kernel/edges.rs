//! The float built-ins at the ends of the range and on special values, against f64.

use approx::abs_diff_eq;
use glesium::Device;

use crate::support::*;

const SPECIALS: [f32; 7] = [0.0, 1.0, -1.0, 2.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];

/// Sizes from 1e-30 to 1e30 in both signs, closest together around 1, and the specials. Each has 11 bits.
fn arguments() -> Vec<f32> {
    let exponents = (-10..=10).map(|step| step * 10).chain(-16..=33);
    let sizes =
        exponents.flat_map(|exponent| [1.0, 1.37, 1.83].map(|digits| with_eleven_bits(digits * 2f32.powi(exponent))));
    sizes.flat_map(|size| [size, -size]).chain(SPECIALS).collect()
}

fn apply(device: &Device, expression: &str, pairs: &[[f32; 2]]) -> Vec<f32> {
    let a = device.tensor([pairs.len(), 2], pairs.as_flattened()).unwrap();
    let source =
        format!("float kernel(vec2 a[]) {{ float x = a[thread.x].x, y = a[thread.x].y; return {expression}; }}");
    run(device, &source, &[pairs.len()], &[(&a).into()])
}

/// Whether `found` is within `error` of `exact`, where a single holds that.
fn agrees(found: f32, exact: f64, error: f64) -> bool {
    let (found, size) = (f64::from(found), exact.abs());
    match size {
        _ if exact.is_nan() => found.is_nan(),
        _ if size - error > f32::MAX.into() || exact.is_infinite() => found == f64::INFINITY.copysign(exact),
        _ if size + error > f32::MAX.into() => !found.is_nan(),
        _ => abs_diff_eq!(found, exact, epsilon = error + f64::from(f32::MIN_POSITIVE)),
    }
}

/// As `docs/kernels.md` has it: the result and each argument may be off by this much of themselves.
fn relative_error(device: &Device) -> f64 {
    if is_half(device) { 4e-3 } else { 2e-5 }
}

/// How far `f` moves when one argument does so by `by` of itself.
fn sensitivity(f: impl Fn(f64) -> f64, x: f64, by: f64) -> f64 {
    [1.0 - by, 1.0 + by].map(|factor| (f(x * factor) - f(x)).abs()).into_iter().fold(0.0, f64::max)
}

#[test]
fn functions_of_one_argument_hold_over_the_whole_range() {
    type Case = (&'static str, fn(f64) -> f64);
    let exact: [Case; 7] = [
        ("floor", f64::floor),
        ("ceil", f64::ceil),
        ("trunc", f64::trunc),
        ("round", f64::round_ties_even),
        ("sign", |x| if x == 0.0 { 0.0 } else { x.signum() }),
        ("abs", f64::abs),
        ("-", |x| -x),
    ];
    let rounded: [Case; 19] = [
        ("fract", |x| x - x.floor()),
        ("sqrt", f64::sqrt),
        ("inversesqrt", |x| x.sqrt().recip()),
        ("exp", f64::exp),
        ("exp2", f64::exp2),
        ("log", f64::ln),
        ("log2", f64::log2),
        ("sin", f64::sin),
        ("cos", f64::cos),
        ("tan", f64::tan),
        ("asin", f64::asin),
        ("acos", f64::acos),
        ("atan", f64::atan),
        ("sinh", f64::sinh),
        ("cosh", f64::cosh),
        ("tanh", f64::tanh),
        ("asinh", f64::asinh),
        ("acosh", f64::acosh),
        ("atanh", f64::atanh),
    ];
    let pairs: Vec<_> = arguments().into_iter().map(|x| [x, 1.0]).collect();
    on_every_device(|device| {
        let cases = exact.map(|case| (case, 0.0)).into_iter().chain(rounded.map(|case| (case, relative_error(device))));
        for ((name, f), relative) in cases {
            // The product keeps a value from being moved as bytes.
            for (found, &[x, _]) in apply(device, &format!("{name}(x * y)"), &pairs).into_iter().zip(&pairs) {
                let x = f64::from(x);
                let error = match name {
                    "sin" | "cos" | "tan" if x.is_finite() && relative * x.abs() > 0.1 => continue,
                    "fract" => relative * f(x),
                    _ => relative * f(x).abs() + sensitivity(f, x, relative),
                };
                assert!(agrees(found, f(x), error), "{name}({x:e}) is {found:e}, not {:e}", f(x));
            }
        }
    });
}

#[test]
fn functions_of_two_arguments_hold_over_the_whole_range() {
    type Case = (&'static str, fn(f64, f64) -> f64);
    let cases: [Case; 9] = [
        ("x + y", |x, y| x + y),
        ("x - y", |x, y| x - y),
        ("x * y", |x, y| x * y),
        ("x / y", |x, y| x / y),
        ("pow(x, y)", f64::powf),
        ("atan(x, y)", f64::atan2),
        ("min(x * 2.0, y)", |x, y| (x * 2.0).min(y)),
        ("max(x * 2.0, y)", |x, y| (x * 2.0).max(y)),
        ("float(x * 2.0 < y) + 2.0 * float(x * 2.0 == y)", |x, y| {
            f64::from(u8::from(x * 2.0 < y) + 2 * u8::from(x * 2.0 == y))
        }),
    ];
    let few: Vec<_> =
        arguments().into_iter().step_by(7).chain(SPECIALS).chain([3.0, -31.0, 0.5, 40.0, 101.0]).collect();
    let ends = [[1e38, 2e38], [3e38, 3e38], [2e-38, 1e38]].map(|pair| pair.map(with_eleven_bits));
    let pairs: Vec<_> = few.iter().flat_map(|&x| few.iter().map(move |&y| [x, y])).collect();
    on_every_device(|device| {
        let relative = relative_error(device);
        for (expression, f) in cases {
            let pairs = [&pairs[..], if expression == "x / y" { &ends } else { &[] }].concat();
            for (found, &[x, y]) in apply(device, expression, &pairs).into_iter().zip(&pairs) {
                let (x, y) = (f64::from(x), f64::from(y));
                let moved = match expression {
                    "pow(x, y)" if x.abs() != 1.0 => {
                        sensitivity(|x| f(x, y), x, relative) + sensitivity(|y| f(x.abs(), y), y, relative)
                    }
                    "atan(x, y)" => sensitivity(|x| f(x, y), x, relative),
                    "x + y" | "x - y" => relative * x.abs().max(y.abs()),
                    _ => 0.0,
                };
                let error = relative * f(x, y).abs() + moved;
                assert!(
                    agrees(found, f(x, y), error),
                    "{expression} of {x:e} and {y:e} is {found:e}, not {:e}",
                    f(x, y)
                );
            }
        }
    });
}

#[test]
fn a_remainder_is_exact_whatever_its_quotient() {
    let mut random = Random::new(14);
    let mut any = || f32::from_bits(random.word() & 0x807F_FFFF | (40 + random.below(200) as u32) << 23);
    let mut pairs = vec![[1e9, 7.0], [60_000.0, 7.0], [-1e9, 7.0], [3e38, 1e-25], [16_777_215.0, 16_777_213.0]];
    pairs.extend((0..600).map(|_| [any(), any()]));
    pairs.extend(SPECIALS.iter().flat_map(|&x| SPECIALS.map(|y| [x * 5.5, y])));
    let floored = |x: f64, y: f64| if x % y != 0.0 && (x % y < 0.0) != (y < 0.0) { x % y + y } else { x % y };
    on_every_device(|device| {
        let found = apply(device, "mod(x, y)", &pairs);
        assert_eq!(found[..3], [6.0, 3.0, 1.0]);
        for (found, &[x, y]) in found.into_iter().zip(&pairs) {
            let exact = floored(x.into(), y.into());
            // A smaller dividend of the other sign is added to the divisor.
            let rounded = if x.abs() < y.abs() && x * y <= 0.0 { y.abs().min(f32::MAX).into() } else { exact.abs() };
            let error = 4.0 * device.info().precision.unit_roundoff() * rounded;
            assert!(agrees(found, exact, error), "mod({x:e}, {y:e}) is {found:e}, not {exact:e}");
        }
        let literal = apply(device, "mod(x, 7.0) + 8.0 * mod(-x, 4.0)", &[[1e9, 0.0], [-1e30, 0.0], [5.0, 0.0]]);
        assert_eq!(literal, [6.0, floored(-1e30f32 as f64, 7.0) as f32, 29.0]);
        let by_thread = run::<f32>(device, "float kernel() { return mod(float(thread.x), 7.0); }", &[5000], &[]);
        assert_same(&by_thread, &Vec::from_iter((0..5000).map(|at| (at % 7) as f32)), |_| "threads".into());
    });
}

#[test]
fn a_remainder_fits_in_a_long_loop() {
    let source = "float kernel(float a[], int n) {
        float x = a[thread.x];
        for (int i = 0; i < n; i++) x = mod(x * 5.0, 13.0);
        return x;
    }";
    for device in [device(glesium::Profile::Native), device(glesium::Profile::Mali400)] {
        let a = device.tensor([1], &[2.0f32]).unwrap();
        let expected = (0..8001).fold(2, |x, _| x * 5 % 13);
        assert_eq!(run::<f32>(&device, source, &[1], &[(&a).into(), 8001.into()]), [expected as f32]);
    }
}
