//! Every float has the range of an `f32`, on every chip, unless `Accuracy::Fast` gives that up.

use approx::abs_diff_eq;
use glesium::{Accuracy, Argument, Backend, Device, ErrorKind, Kernel, Profile, Storage, Tensor, ValueRange};

use crate::support::*;

/// A few roundings to 11 bits.
const CLOSE: f64 = 4e-3;

#[track_caller]
fn assert_close(found: &[f32], expected: &[f64], what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (&found, &expected) in found.iter().zip(expected) {
        assert!(
            abs_diff_eq!(f64::from(found), expected, epsilon = CLOSE * expected.abs()),
            "{what}: {found}, not {expected}"
        );
    }
}

fn vector(device: &Device, values: &[f32]) -> Tensor {
    device.tensor([values.len()], values).unwrap()
}

/// `expression` of `x`, which is each of `values`, and of the arguments `k` and `n`.
fn apply(device: &Device, expression: &str, values: &[f32], k: f32, n: i32) -> glesium::Result<Vec<f32>> {
    let source = format!("float kernel(float a[], float k, int n) {{ float x = a[thread.x]; return {expression}; }}");
    try_run(device, &source, &[values.len()], &[(&vector(device, values)).into(), k.into(), n.into()])
}

#[test]
fn nothing_overflows_or_vanishes_on_the_way_to_a_result() {
    let root_half = 0.5f64.sqrt();
    let cases: [(&str, &[f32], &[f64]); 12] = [
        ("normalize(vec2(x)).y", &[200.0, 1e-15, -1e15], &[root_half, root_half, -root_half]),
        ("normalize(vec2(x, 400.0)).x", &[300.0], &[0.6]),
        ("length(vec2(x, 0.0))", &[300.0], &[300.0]),
        ("length(vec2(x, 4e-4))", &[3e-4], &[5e-4]),
        ("x / float(n)", &[38_400.0], &[0.5]),
        ("x / 65535.0", &[32_768.0], &[0.5]),
        ("x / (x + 1e-10)", &[0.0, 1e-10], &[0.0, 0.5]),
        ("x * k", &[3e-20, -2e7], &[3e10, -2e37]),
        ("1.0 / (x * x)", &[1e10], &[1e-20]),
        ("float(int(x * x))", &[300.0, 40_000.0], &[90_000.0, 1.6e9]),
        ("float(uint(x * 3.0)) - float(int(-x * 3.0))", &[1e5, 0.3, 1e9], &[6e5, 0.0, 3e9 + 2_147_483_648.0]),
        ("smoothstep(0.0, 4e8, x) + mix(x, 0.0, 1.0)", &[2e8], &[0.5]),
    ];
    on_every_device(|device| {
        for (expression, values, expected) in cases {
            assert_close(&apply(device, expression, values, 1e30, 76_800).unwrap(), expected, expression);
        }
    });
}

#[test]
fn lengths_and_threads_become_floats_of_any_size() {
    on_every_device(|device| {
        let frame = device.full([76_800], 38_400.0).unwrap();
        let share = "float kernel(float a[]) { return a[thread.x] / float(a.length()); }";
        assert_close(&run(device, share, &[2], &[(&frame).into()]), &[0.5; 2], share);
        let ramp = "float kernel(int n) { return float(thread.x) / float(n); }";
        let expected: Vec<_> = (0..100_000).map(|at| f64::from(at) / 1e5).collect();
        assert_close(&run(device, ramp, &[100_000], &[100_000.into()]), &expected, ramp);
    });
}

#[test]
fn loop_variables_keep_the_range() {
    let power = "float kernel(float by) { float p = 1.0; for (int i = 0; i < 40; i++) p *= by; return p; }";
    let energy = "float kernel(uint a[]) {
        float sum = 0.0;
        for (int i = 0; i < a.length(); i++) sum += float(a[i]) * float(a[i]);
        return sum / 1e9;
    }";
    on_every_device(|device| {
        // One kernel, so that a plan for one size of argument is offered another.
        let kernel = Kernel::new(device, power).unwrap();
        for by in [1.0f32, 4.0, 0.25, -8.0, 0.0] {
            let found = kernel.run([1], &[by.into()]).unwrap().to_vec().unwrap();
            assert_close(&found, &[f64::from(by).powi(40)], power);
        }
        let bytes = device.tensor([48], &[128u8; 48]).unwrap();
        assert_close(&run(device, energy, &[1], &[(&bytes).into()]), &[48.0 * 16_384.0 / 1e9], energy);
    });
}

#[test]
fn fixed_point_inputs_have_any_range() {
    let source = "float kernel(float a[]) { return a[thread.x] * a[thread.x] * 2.0; }";
    on_every_device(|device| {
        let kernel = Kernel::new(device, source).unwrap();
        for step in [1.0f32, 1e-12, 3e9] {
            for (storage, last) in [(Storage::Unorm8, 255.0), (Storage::Fixed16, 65_535.0)] {
                let values = [0.0, step, 100.0 * step, last * step];
                let a = device.tensor_as([4], &values, storage.with_range(ValueRange::new(0.0, last * step).unwrap()));
                let found = kernel.run([4], &[(&a.unwrap()).into()]).unwrap().to_vec().unwrap();
                assert_close(
                    &found,
                    &values.map(|x| 2.0 * f64::from(x).powi(2)),
                    &format!("{storage} in steps of {step}"),
                );
            }
        }
    });
}

/// The shader that `source` compiles to on a Mali-400, for bytes, without the libraries before it.
fn shader_for_bytes(source: &str, arguments: &[Argument]) -> String {
    let device = device(Profile::Mali400);
    let bytes = device.tensor([4], &[0u8, 1, 128, 255]).unwrap();
    Kernel::new(&device, source).unwrap().run([4], &[&[(&bytes).into()], arguments].concat()).unwrap();
    let shader = device.shader_sources().pop().unwrap().fragment;
    shader[shader.rfind("void main").unwrap()..].to_owned()
}

#[test]
fn what_provably_fits_is_computed_in_the_chips_own_floats() {
    for body in [
        "uint(clamp(x / 255.0 * k - 0.1, 0.0, 1.0) * 255.0 + 0.5)",
        "uint(pow(x / 255.0, 0.45) * 255.0)",
        "uint(255.0 * exp(-x * x / 9000.0))",
        "uint(mod(x, 7.0))",
        // These need a scale.
        "uint(x * x * x * 1e-5)",
        "uint(x * 1e-9 * k * 1e9)",
    ] {
        let source = format!("uint kernel(uint a[], float k) {{ float x = float(a[thread.x]); return {body}; }}");
        let shader = shader_for_bytes(&source, &[1.2.into()]);
        assert!(!shader.contains("xtended") && !shader.contains("remainder"), "{body}:\n{shader}");
    }
    let unbounded = "uint kernel(uint a[]) { return uint(1.0 / float(a[thread.x])); }";
    assert!(shader_for_bytes(unbounded, &[]).contains("extended_divide"));
}

fn fast() -> Device {
    Device::builder().backend(Backend::Gles).profile(Profile::Mali400).accuracy(Accuracy::Fast).build().unwrap()
}

#[test]
fn fast_accuracy_refuses_what_is_known_not_to_fit() {
    let device = fast();
    assert_eq!(device.info().accuracy, Accuracy::Fast);
    let refused = |expression, values: &[f32], k, n, words| {
        assert_refused(apply(&device, expression, values, k, n), ErrorKind::InsufficientPrecision, words);
    };
    assert_eq!(apply(&device, "x * k", &[0.5, f32::INFINITY], 65_504.0, 0).unwrap(), [32_752.0, f32::INFINITY]);
    assert_eq!(apply(&device, "x * k", &[1.0, 1e-9], 0.0, 0).unwrap(), [0.0; 2]);
    assert_eq!(apply(&device, "min(abs(x), k)", &[1e30, -3e5], 1e6, 0).unwrap(), [1e6, 3e5]);
    refused("x * k", &[1.0], 1e5, 0, "`float k` holds 100000");
    refused("x * k", &[1.0], 1e-7, 0, "`float k` holds 0.0000001");
    refused("x / float(n)", &[1.0], 0.0, 76_800, "`int n` holds 76800");
    refused("x * k", &[0.0, 1e-5], 1000.0, 0, "`float a[]` holds 0.00001");
    refused("x * k", &[1.0, -129_024.0], 0.25, 0, "`float a[]` holds -129024");
    refused("x / 65535.0", &[1.0], 0.0, 0, "a constant or a length in the kernel holds 65535");
    refused("x + 1e-10", &[1.0], 0.0, 0, "compute with full accuracy");
    let ramp = try_run::<f32>(&device, "float kernel() { return float(thread.x) * 0.5; }", &[100_000], &[]);
    assert_refused(ramp, ErrorKind::InsufficientPrecision, "an integer that the kernel converts");

    let x = vector(&device, &[1.0]);
    assert_refused(x.add(1e-5), ErrorKind::InsufficientPrecision, "the number given to an operator holds");
    assert_refused(vector(&device, &[1e6]).add(1), ErrorKind::InsufficientPrecision, "the tensor given to an operator");
}

#[test]
fn a_query_does_not_change_what_a_later_call_does() {
    let device = fast();
    let large = vector(&device, &[300.0]).reshape([1, 1]).unwrap();
    let product = large.matmul(&large).unwrap();
    let halve = || product.mul(0.5).and_then(|half| half.to_vec::<f32>()).map_err(|error| error.kind());
    let before = halve();
    product.matmul_error_bound(&large, &glesium::MatmulOptions::default()).unwrap();
    product.to_storage(Storage::Fixed16).unwrap();
    assert_eq!(halve(), before);
}

#[test]
fn an_export_keeps_the_range_for_any_argument() {
    let source =
        "float kernel(float a[], float b[], float k, int n) { return a[thread.x] * b[thread.x] * k / float(n); }";
    for profile in [Profile::Mali400, Profile::VideocoreIv] {
        let device = device(profile);
        let fixed = |top: f32| device.tensor_as([2], &[0.0, top], Storage::Fixed16).unwrap();
        let (kernel, a, unit) = (Kernel::new(&device, source).unwrap(), vector(&device, &[1.0, 2e-20]), fixed(1.0));
        let call = kernel.call([2]).arg("a", &a).arg("b", &unit).arg("k", 1.0).arg("n", 1);
        let replay = call.export(profile).unwrap().load(&device).unwrap();
        let run = |b: &Tensor| replay.run(&[(&a).into(), b.into(), 1e30.into(), 400_000.into()]);
        assert_close(&run(&fixed(2e6)).unwrap().to_vec().unwrap(), &[0.0, 1e11], source);
        if is_half(&device) {
            assert_refused(run(&fixed(1e12)), ErrorKind::InsufficientPrecision, "fixed-point range of `float b[]`");
        }
    }
}
