//! What is fused still gives the right numbers, in fewer draws.

use glesium::{Backend, ConvOptions, Edge, ElementType, Order, Profile, Reduction, Scan, Tensor};
use proptest::prelude::*;

use crate::setups::{on_each, on_each_profile, open, property, words};
use crate::{floats, product, upload};

#[test]
fn a_chain_is_one_draw_and_runs_on_new_inputs() {
    on_each_profile(|device| {
        let (x, _) = upload(device, &[7, 9], 0);
        let step = device.record(&[&x], |x| Ok(vec![x[0].mul(0.5)?.add(1)?.mul(&x[0])?.abs()?])).unwrap();
        assert_eq!(step.draws(), usize::from(device.info().backend != Backend::Cpu));
        for seed in 1..3 {
            let (next, values) = upload(device, &[7, 9], seed);
            assert_eq!(floats(step.run(&[&next])), Vec::from_iter(values.iter().map(|x| ((x * 0.5 + 1.0) * x).abs())));
        }
    });
}

#[test]
fn a_chain_too_long_for_the_chip_is_split() {
    let device = open(Profile::Vivante);
    let values = words(50, 1);
    let x = device.tensor([50], &values).unwrap();
    let chain =
        |x: &[Tensor]| (0..12).try_fold(x[0].clone(), |y, _| y.add(&x[0])?.add(0x1234_5678u32)).map(|y| vec![y]);
    let step = device.record(&[&x], chain).unwrap();
    assert!((2..24).contains(&step.draws()), "{}", step.draws());
    let expected = values.iter().map(|x| x.wrapping_mul(13).wrapping_add(0x1234_5678u32.wrapping_mul(12)));
    assert_eq!(step.run(&[&x]).unwrap().to_vec::<u32>().unwrap(), Vec::from_iter(expected));
}

#[test]
fn a_bias_and_an_activation_go_into_the_product() {
    on_each(|device| {
        for [m, k, n] in [[5, 7, 6], [1, 40, 24], [24, 20, 1], [32, 36, 32]] {
            let ((a, left), (b, right), (bias, row)) =
                (upload(device, &[k, m], 1), upload(device, &[k, n], 2), upload(device, &[n], 3));
            let layer = |x: &[Tensor]| Ok(vec![x[0].transpose()?.matmul(&b)?.add(&bias)?.maximum(0)?.mul(0.5)?]);
            let step = device.record(&[&a], layer).unwrap();
            let turned = Vec::from_iter((0..m * k).map(|at| left[at % k * m + at / k]));
            let sums = product(&turned, &right, [m, k, n]).into_iter().enumerate();
            assert_eq!(
                floats(step.run(&[&a])),
                Vec::from_iter(sums.map(|(at, sum)| (sum + row[at % n]).max(0.0) * 0.5))
            );
        }
    });
    for device in [Profile::Native, Profile::Es2Rgba8, Profile::Mali400].map(open) {
        let (a, _) = upload(&device, &[32, 32], 1);
        let draws = |more: fn(Tensor) -> glesium::Result<Tensor>| {
            device.record(&[&a], |x| Ok(vec![more(x[0].matmul(&a)?)?])).unwrap().draws()
        };
        assert_eq!(draws(|sums| sums.maximum(0)?.mul(0.5)), draws(Ok));
    }
}

#[test]
fn a_function_goes_into_the_convolution() {
    on_each(|device| {
        let ((x, image), (w, weights)) = (upload(device, &[5, 6, 4], 1), upload(device, &[4, 2, 2, 4], 2));
        let convolve = |x: &[Tensor]| Ok(vec![x[0].conv2d(&w, &ConvOptions::new())?.mul(0.5)?.minimum(3)?]);
        let sum = |at: usize| {
            let pixel = |tap: usize| (at / 20 + tap / 8) * 24 + (at / 4 % 5) * 4 + tap % 8;
            (0..16).map(|tap| image[pixel(tap)] * weights[at % 4 * 16 + tap]).sum::<f32>()
        };
        let expected = Vec::from_iter((0..80).map(|at| (sum(at) * 0.5).min(3.0)));
        assert_eq!(floats(device.record(&[&x], convolve).unwrap().run(&[&x])), expected);
    });
}

#[test]
fn a_function_of_bytes_goes_into_the_filter() {
    on_each_profile(|device| {
        let bytes = Vec::from_iter(words(6 * 8 * 4, 1).into_iter().map(|word| word as u8));
        let image = device.tensor([6, 8, 4], &bytes).unwrap();
        let shifted = |x: &Tensor| x.convolve([1, 3], &[0.0, 0.0, 1.0], 0.0, Edge::Wrap);
        let plain = device.record(&[&image], |x| Ok(vec![shifted(&x[0])?])).unwrap();
        let step = device.record(&[&image], |x| Ok(vec![shifted(&x[0])?.maximum(100)?.bit_xor(0x55)?])).unwrap();
        let expected = (0..bytes.len()).map(|at| bytes[at / 32 * 32 + (at + 28) % 32].max(100) ^ 0x55);
        assert_eq!(step.run(&[&image]).unwrap().to_vec::<u8>().unwrap(), Vec::from_iter(expected));
        // A convolution's shader has no room for a table, so the whole function is one draw after it.
        assert!(step.draws() <= plain.draws() + 1);
        let draws = |then: fn(Tensor) -> glesium::Result<Tensor>| {
            device.record(&[&image], |x| Ok(vec![then(x[0].blur(0.5, Edge::Nearest)?)?])).unwrap().draws()
        };
        assert_eq!(draws(|x| x.maximum(100)?.bit_xor(0x55)), draws(Ok));
    });
}

#[test]
fn streams_take_views_and_give_several_outputs() {
    on_each(|device| {
        let (x, values) = upload(device, &[6, 10], 1);
        let streams = |x: &[Tensor]| {
            let row = x[0].slice(0, 2..3)?.reshape([10])?;
            let columns = x[0].transpose()?.slice(0, 1..4)?.reduce_axis(Reduction::Sum, 1)?;
            let picked = row.gather(&row.argsort(Order::Descending)?)?;
            Ok(vec![columns, row.scan(Scan::Inclusive)?, picked, x[0].clone(), row.cast(ElementType::I32)?])
        };
        let outputs = device.record(&[&x], streams).unwrap().run_all(&[&x]).unwrap();
        let (row, mut sorted) = (&values[20..30], values[20..30].to_vec());
        sorted.sort_by(|a, b| b.total_cmp(a));
        let columns = Vec::from_iter((1..4).map(|column| values.iter().skip(column).step_by(10).sum::<f32>()));
        let sums = Vec::from_iter((1..=10).map(|len| row[..len].iter().sum::<f32>()));
        for (output, expected) in outputs.iter().zip([&columns, &sums, &sorted, &values]) {
            assert_eq!(&output.to_vec::<f32>().unwrap(), expected);
        }
        assert_eq!(outputs[4].to_vec::<i32>().unwrap(), Vec::from_iter(row.iter().map(|&x| x as i32)));
    });
}

#[cfg(feature = "kernel")]
#[test]
fn kernels_layers_and_other_recordings_are_recorded() {
    on_each_profile(|device| {
        let ((x, values), weights) = (upload(device, &[3, 8], 1), crate::small(4 * 8, 2));
        let layer = glesium::Linear::builder(device, [4, 8], &weights).build().unwrap();
        let kernel =
            glesium::Kernel::new(device, "float kernel(float a[]) { return a[11 - thread.x] + 1.0; }").unwrap();
        let inner = device.record(&[&x], |x| Ok(vec![layer.apply(&x[0])?])).unwrap();
        let both = |x: &[Tensor]| Ok(vec![kernel.run([12], &[(&inner.run(&[&x[0].neg()?])?.reshape([12])?).into()])?]);
        let outer = device.record(&[&x], both).unwrap();
        drop((inner, layer, kernel));
        let turned = Vec::from_iter((0..32).map(|at| weights[at % 4 * 8 + at / 4]));
        let expected = Vec::from_iter(product(&values, &turned, [3, 8, 4]).iter().rev().map(|sum| 1.0 - sum));
        assert_eq!(floats(outer.run(&[&x])), expected);
    });
}

/// A square matrix on a device, and the same in Rust.
type Both = (Tensor, Vec<f32>);

const SIDE: usize = 6;

/// Applies step number `which`. Values stay whole numbers within ±7.
fn step(which: u8, (a, x): &Both, (b, y): &Both) -> glesium::Result<Both> {
    let each = |f: &dyn Fn(usize) -> f32| Vec::from_iter((0..SIDE * SIDE).map(|at| f(at).clamp(-7.0, 7.0)));
    let bounded = |tensor: Tensor| tensor.maximum(-7)?.minimum(7);
    let sums = product(x, y, [SIDE; 3]);
    Ok(match which {
        0 => (bounded(a.add(b)?)?, each(&|at| x[at] + y[at])),
        1 => (bounded(a.mul(b)?)?, each(&|at| x[at] * y[at])),
        2 => (a.transpose()?, each(&|at| x[at % SIDE * SIDE + at / SIDE])),
        3 => (bounded(a.matmul(b)?)?, each(&|at| sums[at])),
        4 => (bounded(a.sub(&b.slice(0, 2..3)?)?)?, each(&|at| x[at] - y[2 * SIDE + at % SIDE])),
        5 => (a.less(b)?.select(b, &a.neg()?)?, each(&|at| if x[at] < y[at] { y[at] } else { -x[at] })),
        6 => (Tensor::concat(&[&a.slice(0, 3..6)?, &b.slice(0, 0..3)?])?, [&x[18..], &y[..18]].concat()),
        7 => (bounded(a.matmul(b)?.add(&a.slice(0, 1..2)?)?)?, each(&|at| sums[at] + x[SIDE + at % SIDE])),
        _ => (a.minimum(&b.slice(1, 4..5)?)?, each(&|at| x[at].min(y[at / SIDE * SIDE + 4]))),
    })
}

#[test]
fn random_graphs_give_what_rust_gives() {
    on_each(|device| {
        property(6, prop::collection::vec((0u8..9, 0usize..3, 0usize..8), 3..9), |steps| {
            let (inputs, mut expected) = ([1, 2].map(|seed| upload(device, &[SIDE, SIDE], seed)), Vec::new());
            let graph = |x: &[Tensor]| {
                let mut all = Vec::from_iter(x.iter().cloned().zip(inputs.iter().map(|input| input.1.clone())));
                for &(which, a, b) in &steps {
                    all.push(step(which, &all[all.len() - 1 - a % all.len()], &all[b % all.len()])?);
                }
                let outputs;
                (outputs, expected) = [all.len() - 1, all.len() - 3].map(|at| all[at].clone()).into_iter().unzip();
                Ok(outputs)
            };
            let given = [&inputs[0].0, &inputs[1].0];
            let outputs = device.record(&given, graph).unwrap().run_all(&given).unwrap();
            assert_eq!(Vec::from_iter(outputs.into_iter().map(|output| floats(Ok(output)))), expected, "{steps:?}");
        });
    });
}
