//! Calling kernels: storages, chains, outputs and bad arguments.

use approx::abs_diff_eq;
use glesium::{CancelToken, Device, ErrorKind, Format, Kernel, Profile, Storage, Tensor, ValueRange};

use crate::support::*;

const ADD: &str = "float kernel(float a[], float b[]) { return a[thread.x] + b[thread.x]; }";
const HALVE: &str = "float kernel(float a[]) { return a[thread.x] / 2.0; }";
const ROW_SUMS: &str = "float kernel(float a[], int width) {
    float sum = 0.0;
    for (int i = 0; i < width; i++) sum += a[thread.x * width + i];
    return sum;
}";

fn read(tensor: &Tensor) -> Vec<f32> {
    tensor.to_vec().unwrap()
}

#[test]
fn sums_and_chains_are_exact_or_within_the_fixed_point_bound() {
    let grid: Vec<_> = (1..=37).filter(|&n| n != 4).map(|n| n as f32).collect();
    on_every_device(|device| {
        let [add, halve, row_sums] = [ADD, HALVE, ROW_SUMS].map(|source| Kernel::new(device, source).unwrap());
        for &storage in Storage::ALL.iter().filter(|&&storage| device.tensor_as([0], &[], storage).is_ok()) {
            let steps = [(Storage::Fixed16, 65_535.0), (Storage::Unorm8, 255.0)]
                .iter()
                .find(|row| row.0 == storage)
                .map(|row| row.1);
            let format = |top: f32| {
                steps.map_or(Format::from(storage), |_| storage.with_range(ValueRange::new(0.0, top).unwrap()))
            };
            // Half a step, and three roundings, for each time that a value of this size is stored.
            let error = |top: f32| {
                steps.map_or(0.0, |steps: f32| {
                    top * (0.5 / steps + 3.0 * device.info().precision.unit_roundoff() as f32)
                })
            };
            let near = |found: &Tensor, expected: [f32; 6], bound: f32| {
                assert_eq!(found.storage(), storage);
                assert!(abs_diff_eq!(read(found)[..], expected[..], epsilon = bound), "{storage}: {found}");
            };
            let a = device.tensor_as([6], &[1.0, 2.0, 3.0, 5.0, 6.0, 7.0], format(7.0)).unwrap();
            let b = device.tensor_as([6], &[4.0, 5.0, 6.0, 1.0, 2.0, 3.0], format(7.0)).unwrap();
            let sum = add.call([6]).arg("a", &a).arg("b", &b).output(format(10.0)).run().unwrap();
            near(&sum, [5.0, 7.0, 9.0, 6.0, 8.0, 10.0], 2.0 * error(7.0) + error(10.0));

            let halved = |input: &Tensor| halve.call([6]).arg("a", input).output(format(4.0)).run().unwrap();
            near(&halved(&a), [0.5, 1.0, 1.5, 2.5, 3.0, 3.5], error(7.0) + error(4.0));
            near(&halved(&halved(&a)), [0.25, 0.5, 0.75, 1.25, 1.5, 1.75], error(7.0) + 2.0 * error(4.0));

            let grid = device.tensor_as([6, 6], &grid, format(37.0)).unwrap();
            let sums = row_sums.call([6]).arg("a", &grid).arg("width", 6).output(format(207.0)).run().unwrap();
            near(&sums, [24.0, 63.0, 99.0, 135.0, 171.0, 207.0], 6.0 * error(37.0) + error(207.0));
        }
    });
}

#[test]
fn a_kernel_runs_on_its_own_output_and_leaves_earlier_results_alone() {
    on_every_device(|device| {
        let pascal =
            Kernel::new(device, "uint kernel(uint row[]) { return row[thread.x] + row[thread.x - 1]; }").unwrap();
        let mut row = device.tensor([6], &[1u32, 0, 0, 0, 0, 0]).unwrap();
        let first = pascal.run([6], &[(&row).into()]).unwrap();
        for _ in 0..100 {
            let previous = row.clone();
            pascal.call([6]).arg("row", &previous).run_into(&mut row).unwrap();
        }
        assert_eq!(row.to_vec::<u32>().unwrap(), [1, 100, 4950, 161_700, 3_921_225, 75_287_520]);
        assert_eq!(first.to_vec::<u32>().unwrap(), [1, 1, 0, 0, 0, 0]);
        assert!(device.memory().textures <= 4, "{:?}", device.memory());
    });
}

#[test]
fn a_supplied_output_keeps_its_type_and_format() {
    on_every_device(|device| {
        let mut bytes = device.full([5], 0u8).unwrap();
        Kernel::new(device, "int kernel() { return thread.x * 100 - 1; }")
            .unwrap()
            .call([5])
            .run_into(&mut bytes)
            .unwrap();
        assert_eq!(bytes.to_vec::<u8>().unwrap(), [255, 99, 199, 43, 143]);

        let range = ValueRange::new(0.0, 255.0).unwrap();
        let mut fixed = device.tensor_as([3], &[0.0; 3], Storage::Unorm8.with_range(range)).unwrap();
        let scale = Kernel::new(device, "float kernel(float by) { return float(thread.x) * by; }").unwrap();
        scale.call([3]).arg("by", 200.0).run_into(&mut fixed).unwrap();
        assert_eq!(
            (read(&fixed), fixed.storage(), fixed.range()),
            (vec![0.0, 200.0, 255.0], Storage::Unorm8, Some(range))
        );

        assert_refused(scale.call([3]).arg("by", f32::NAN).run_into(&mut fixed), ErrorKind::NotFinite, "NaN");
        assert_refused(scale.call([4]).arg("by", 1.0).run_into(&mut fixed), ErrorKind::ShapeMismatch, "[4]");
        let mut words = device.full([5], 0u32).unwrap();
        assert_refused(scale.call([5]).arg("by", 1.0).run_into(&mut words), ErrorKind::TypeMismatch, "f32");
        assert_eq!(read(&fixed), [0.0, 200.0, 255.0]);
    });
}

#[test]
fn new_arguments_ranges_and_sizes_share_a_shader() {
    let device = device(Profile::Es2Rgba8);
    let kernel = Kernel::new(&device, "float kernel(float a[], float by) { return a[thread.x] * by; }").unwrap();
    let run_with = |len: usize, top: f32| {
        let a = device
            .tensor_as([len], &vec![top; len], Storage::Unorm8.with_range(ValueRange::new(0.0, top).unwrap()))
            .unwrap();
        assert_eq!(read(&kernel.run([len], &[(&a).into(), top.into()]).unwrap()), vec![top * top; len]);
    };
    run_with(1001, 255.0);
    let programs = device.memory().programs;
    [(1001, 510.0), (777, 255.0), (30_001, 1020.0)].into_iter().for_each(|(len, top)| run_with(len, top));
    assert_eq!(device.memory().programs, programs);
}

#[test]
fn empty_and_scalar_shapes_work() {
    on_every_device(|device| {
        let source = "ivec2 kernel() { return thread.xz + 4; }";
        assert_eq!(run::<i32>(device, source, &[], &[]), [4, 4]);
        assert_eq!(run::<i32>(device, source, &[3, 0], &[]), [0; 0]);
        assert_eq!(run::<i32>(device, "int kernel() { return thread.z; }", &[2, 2, 1, 1], &[]), [0, 1, 2, 3]);
    });
}

#[test]
fn bad_calls_are_refused_and_the_kernel_goes_on_working() {
    for device in [Device::cpu(), device(Profile::Es2Rgba8)] {
        let kernel = Kernel::new(&device, "float kernel(float m[][], uint n) { return m[0][n]; }").unwrap();
        let m = device.tensor([1, 2], &[3.0f32, 4.0]).unwrap();
        let call = || kernel.call([1]).arg("m", &m);
        assert_refused(call().run(), ErrorKind::InvalidArgument, "`uint n` was given nothing");
        assert_refused(call().arg("k", 1).run(), ErrorKind::InvalidArgument, "no parameter `k`");
        assert_refused(call().arg("m", &m).run(), ErrorKind::InvalidArgument, "twice");
        assert_refused(call().arg("n", -1).run(), ErrorKind::TypeMismatch, "-1");
        assert_refused(call().arg("n", 0.5).run(), ErrorKind::TypeMismatch, "0.5");
        assert_refused(call().arg("n", [1, 2]).run(), ErrorKind::TypeMismatch, "`uint n`");
        assert_refused(call().arg("n", &m).run(), ErrorKind::TypeMismatch, "not a tensor");
        assert_refused(
            call().arg("n", 0).output(Storage::Rgba8.with_range(ValueRange::Q8_8)).run(),
            ErrorKind::InvalidArgument,
            "no range",
        );
        assert_refused(kernel.run([1], &[(&m).into()]), ErrorKind::InvalidArgument, "takes 2");

        let with = |m: Tensor| kernel.run([1], &[(&m).into(), 0.into()]);
        assert_refused(with(device.full([2], 0.0f32).unwrap()), ErrorKind::ShapeMismatch, "at least 2 axes");
        assert_refused(with(device.full([1, 2], 0i32).unwrap()), ErrorKind::TypeMismatch, "not of i32");
        assert_refused(with(Device::cpu().full([1, 2], 0.0f32).unwrap()), ErrorKind::WrongDevice, "devices");
        assert_refused(kernel.run([usize::MAX, 2], &[(&m).into(), 0.into()]), ErrorKind::LimitExceeded, "elements");

        let token = CancelToken::new();
        token.cancel();
        device.set_cancel_token(Some(token));
        assert_refused(call().arg("n", 1).run(), ErrorKind::Cancelled, "cancelled");
        device.set_cancel_token(None);
        assert_eq!(read(&call().arg("n", 1).run().unwrap()), [4.0]);
    }
}

#[test]
fn a_step_too_large_for_the_chip_is_refused_with_the_limit() {
    let long = format!("float long_step(float x) {{ {} return x; }}", "x = sin(x) * x + 0.5;".repeat(100));
    let kernel =
        Kernel::builder("float kernel(float x) { return long_step(x); }").native(glesium::NativeFunction::new(long));
    assert_refused(
        kernel.build(&device(Profile::Vivante)).unwrap().run([2], &[3.into()]),
        ErrorKind::LimitExceeded,
        "limit is 256",
    );
}

#[test]
fn a_branch_that_guards_long_work_is_skipped() {
    let source = format!(
        "uint kernel(uint a[]) {{ uint x = a[thread.x]; if (x < 5u) return x; if (x != 7u) {{ {} }} return x; }}",
        "x = x * x + 3u; x += x >> 7;".repeat(40)
    );
    let mixed = |x: u32| {
        (0..40).fold(x, |x, _| {
            let square = x.wrapping_mul(x).wrapping_add(3);
            square.wrapping_add(square >> 7)
        })
    };
    // The CPU device takes threads in batches, and the first of these skips it all.
    let words = Vec::from_iter((0..200).map(|at| at / 20));
    for device in [Device::cpu(), device(Profile::Native), device(Profile::VideocoreIv)] {
        let found = run::<u32>(&device, &source, &[200], &[(&device.tensor([200], &words).unwrap()).into()]);
        assert_eq!(found, Vec::from_iter(words.iter().map(|&x| if x < 5 || x == 7 { x } else { mixed(x) })));
        for shader in device.shader_sources().iter().filter(|shader| shader.name.starts_with("kernel")) {
            let main = shader.fragment.lines().skip_while(|line| !line.starts_with("void main"));
            let (guarded, others): (Vec<_>, Vec<_>) =
                main.filter(|line| line.contains("bits_multiply")).partition(|line| line.starts_with("        "));
            assert_eq!((guarded.len(), others.len()), (40, 0), "{}", shader.fragment);
        }
    }
}
