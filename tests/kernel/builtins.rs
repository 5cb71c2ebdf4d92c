//! The float built-ins, against f64.

use approx::abs_diff_eq;
use glesium::Device;

use crate::support::*;

/// Runs `expression` of `x` and `y` on each pair.
fn apply(device: &Device, expression: &str, pairs: &[[f32; 2]]) -> Vec<f32> {
    let a = device.tensor([pairs.len(), 2], pairs.as_flattened()).unwrap();
    let source =
        format!("float kernel(vec2 a[]) {{ float x = a[thread.x].x, y = a[thread.x].y; return {expression}; }}");
    run(device, &source, &[pairs.len()], &[(&a).into()])
}

#[test]
fn built_ins_are_exact_where_drivers_are_not() {
    type Point = ([f32; 2], f32);
    let cases: [(&str, &[Point]); 7] = [
        ("tanh(x)", &[([1000.0, 0.0], 1.0), ([-1000.0, 0.0], -1.0), ([0.0, 0.0], 0.0), ([f32::INFINITY, 0.0], 1.0)]),
        (
            "pow(x, y)",
            &[
                ([-2.0, 3.0], -8.0),
                ([-2.0, 4.0], 16.0),
                ([2.0, -2.0], 0.25),
                ([0.0, 0.0], 1.0),
                ([0.0, 2.5], 0.0),
                ([-1.0, 101.0], -1.0),
            ],
        ),
        ("pow(x, 3.0)", &[([-2.0, 0.0], -8.0)]),
        (
            "mod(x, y)",
            &[([82.0, 41.0], 0.0), ([41.0, 41.0], 0.0), ([-1.0, 3.0], 2.0), ([5.5, -2.0], -0.5), ([2046.0, 33.0], 0.0)],
        ),
        (
            "round(x) + 16.0 * trunc(y)",
            &[([2.5, 1.9], 18.0), ([-3.5, -1.9], -20.0), ([0.499, 0.0], 0.0), ([1025.0, 0.0], 1025.0)],
        ),
        ("exp2(x) + log2(y)", &[([10.0, 8.0], 1027.0), ([-3.0, 0.25], -1.875)]),
        ("atan(x, y)", &[([0.0, 0.0], 0.0), ([0.0, 5.0], 0.0)]),
    ];
    on_every_device(|device| {
        for (expression, points) in cases {
            let (pairs, expected): (Vec<_>, Vec<_>) = points.iter().copied().unzip();
            assert_eq!(apply(device, expression, &pairs), expected, "{expression} of {pairs:?}");
        }
    });
}

#[test]
fn built_ins_keep_the_documented_accuracy() {
    type Case = (&'static str, [f32; 2], fn(f64, f64) -> f64);
    let cases: [Case; 14] = [
        ("sin(x) + cos(y)", [-3.0, 3.0], |x, y| x.sin() + y.cos()),
        ("tan(x)", [-1.0, 1.0], |x, _| x.tan()),
        ("asin(x) - acos(x)", [-1.0, 1.0], |x, _| x.asin() - x.acos()),
        ("atan(x, y)", [-4.0, 4.0], f64::atan2),
        ("sinh(x) + cosh(y)", [-2.0, 2.0], |x, y| x.sinh() + y.cosh()),
        ("tanh(x) + asinh(y * 64.0)", [-4.0, 4.0], |x, y| x.tanh() + (y * 64.0).asinh()),
        ("atanh(x) + acosh(y + 2.0)", [-0.75, 0.75], |x, y| x.atanh() + (y + 2.0).acosh()),
        ("exp(x) + log(y) + inversesqrt(x)", [0.25, 4.0], |x, y| x.exp() + y.ln() + 1.0 / x.sqrt()),
        ("pow(x, y)", [0.5, 2.5], f64::powf),
        ("smoothstep(-1.0, 1.0, x) + mix(x, y, 0.25) + step(x, y)", [-2.0, 2.0], |x, y| {
            let t = ((x + 1.0) / 2.0).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t) + 0.75 * x + 0.25 * y + f64::from(u8::from(y >= x))
        }),
        ("floor(x) + ceil(y) + fract(x) * sign(y) + radians(degrees(abs(x)))", [-3.0, 3.0], |x, y| {
            x.floor() + y.ceil() + (x - x.floor()) * if y == 0.0 { 0.0 } else { y.signum() } + x.abs()
        }),
        ("distance(vec2(x, y), vec2(1.0)) + normalize(vec2(x, 1.0)).x", [-2.0, 2.0], |x, y| {
            (x - 1.0).hypot(y - 1.0) + x / x.hypot(1.0)
        }),
        ("dot(cross(vec3(x, y, 1.0), vec3(1.0, 2.0, x)), vec3(1.0, 0.5, 0.25))", [-1.0, 1.0], |x, y| {
            (y * x - 2.0) + 0.5 * (1.0 - x * x) + 0.25 * (2.0 * x - y)
        }),
        (
            "reflect(vec2(x, y), vec2(0.0, 1.0)).y + faceforward(2.0, x, 1.0) + refract(vec2(0.6, -0.8), vec2(0.0, 1.0), x).y",
            [0.25, 1.25],
            |x, y| -y - 2.0 - (1.0 - x * x * 0.36).sqrt(),
        ),
    ];
    on_every_device(|device| {
        let bound = if is_half(device) { 1e-2 } else { 2e-5 };
        for (expression, [low, high], exact) in cases {
            let point = |step: usize| low + (high - low) * (step % 33) as f32 / 32.0;
            let pairs: Vec<_> = (0..33).map(|step| [point(step), point(step * 7 + 3)]).collect();
            for (found, [x, y]) in apply(device, expression, &pairs).into_iter().zip(pairs) {
                let expected = exact(x.into(), y.into());
                assert!(
                    abs_diff_eq!(f64::from(found), expected, epsilon = bound * expected.abs().max(1.0)),
                    "{expression} of {x} and {y}: {found}, not {expected}"
                );
            }
        }
    });
}
