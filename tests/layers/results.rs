//! Every result is within the stated bound.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use glesium::{Accuracy, Activation, Backend, ConvOptions, Device, Padding, Profile, Storage};
use proptest::prelude::{Strategy, any};

use crate::case::Case;
use crate::setups::{builder, on_each, open, property};

fn cases(side: usize, channels: usize) -> impl Strategy<Value = Case> {
    let pair = |most: usize| [1..=most, 1..=most];
    let shapes = ([1..=2usize, 1..=side, 1..=side, 1..=channels], pair(4), 1..=channels);
    let case = |((mut input, window, outputs), stride, dilation, [depthwise, same, bias, aligned]): (
        ([usize; 4], _, usize),
        _,
        _,
        [bool; 4],
    )| {
        // Whole texels are read in place, and other channels through copies.
        let unit = if aligned { 4 } else { 1 };
        input[3] = input[3].next_multiple_of(unit);
        let outputs = if depthwise { 1 + outputs % 4 / 2 * (outputs % 3) } else { outputs.next_multiple_of(unit) };
        let padding = if same { Padding::Same } else { Padding::Valid };
        Case { depthwise, stride, dilation, padding, bias, ..Case::new(input, window, outputs) }
    };
    (shapes, pair(3), pair(3), any::<[bool; 4]>())
        .prop_map(case)
        .prop_filter("a window fits", |case| !case.shape().contains(&0))
}

#[test]
fn each_kind_is_right_on_every_device() {
    on_each(|device| {
        let case = Case { stride: [2, 1], dilation: [1, 2], ..Case::new([2, 5, 6, 4], [2, 3], 4) };
        case.check(device);
        Case { outputs: 1, ..case.depthwise() }.check(device);
    });
}

#[test]
fn any_shape_is_right() {
    let small = |profile| builder(profile).max_texture_size(16).build().unwrap();
    for device in [open(Profile::Native), small(Profile::Native), small(Profile::Mali400), Device::cpu()] {
        property(12, cases(7, 6), |case| case.check(&device));
    }
}

#[test]
#[ignore = "slow without optimisation"]
fn larger_shapes_are_right_under_more_profiles() {
    for (profile, side) in
        [(Profile::Native, 32), (Profile::Es2Float, 64), (Profile::Vivante, 128), (Profile::Es2Minimum, 64)]
    {
        let device = builder(profile).max_texture_size(side).build().unwrap();
        property(16, cases(if profile == Profile::Es2Minimum { 8 } else { 24 }, 12), |case| case.check(&device));
    }
}

fn fast(profile: Profile) -> Device {
    builder(profile).accuracy(Accuracy::Fast).build().unwrap()
}

fn has_planes(device: &Device) -> bool {
    device.shader_sources().iter().any(|source| source.name.starts_with("layer-planes-"))
}

#[test]
fn fast_accuracy_takes_the_path_of_models_and_keeps_its_bound() {
    for profile in [Profile::Es2Rgba8, Profile::Mali400, Profile::Es2Half, Profile::Vivante] {
        let device = fast(profile);
        for activation in
            [Activation::None, Activation::Relu, Activation::Clamp { min: 0.0, max: 6.0 }, Activation::Tanh]
        {
            let case = Case { activation, ..Case::new([1, 6, 5, 5], [3, 3], 1) };
            Case { outputs: 3, ..case }.check(&device);
            case.depthwise().check(&device);
        }
        assert!(has_planes(&device), "{profile}");
    }
    let small = builder(Profile::Mali400).accuracy(Accuracy::Fast).max_texture_size(32).build().unwrap();
    property(12, cases(9, 10), |case| case.check(&small));
}

#[test]
fn values_that_16_bit_floats_do_not_suit_are_scaled_under_fast_accuracy() {
    let device = fast(Profile::Mali400);
    for (operand, factor) in [(0, 1e9), (0, 1e-9), (1, 1e6), (1, 1e-6)] {
        let case = Case { activation: Activation::None, bias: false, ..Case::new([1, 6, 6, 4], [3, 3], 2) };
        let mut operands = case.operands();
        operands[operand].iter_mut().for_each(|value| *value *= factor);
        case.check_with(&device, &operands);
    }
    assert!(!has_planes(&device));
}

#[test]
fn pixels_may_straddle_texture_rows() {
    let device = builder(Profile::Native).max_texture_size(64).build().unwrap();
    Case::new([1, 45, 23, 3], [3, 3], 3).check(&device);
}

#[test]
fn several_targets_are_joined() {
    let device = open(Profile::Native);
    // A pixel in each texture row, and rows that do not divide into bands; then a stride and odd channels.
    Case::new([1, 13, 12, 32], [3, 3], 24).check(&device);
    Case { stride: [2, 1], ..Case::new([1, 39, 20, 15], [3, 3], 21) }.check(&device);
    // NVIDIA takes several targets only from this much work on.
    Case::new([1, 37, 36, 32], [3, 3], 24).check(&device);
    let names: Vec<_> = device.shader_sources().into_iter().map(|source| source.name).collect();
    assert!(names.iter().any(|name| name.starts_with("layer-convolve-8x")), "{names:?}");
}

#[test]
fn any_storage_and_activation_is_taken() {
    for device in [open(Profile::Native), Device::cpu()] {
        let case = Case::new([1, 4, 4, 4], [3, 3], 4);
        Case { storage: Some(Storage::Unorm8), activation: Activation::Tanh, ..case }.check(&device);
        Case { storage: Some(Storage::Rgba8), activation: Activation::Sigmoid, outputs: 1, ..case.depthwise() }
            .check(&device);
    }
}

#[test]
fn a_window_larger_than_a_pass_or_a_texture_is_summed_in_parts() {
    for profile in [Profile::Native, Profile::Mali400] {
        let device = builder(profile).max_texture_size(64).build().unwrap();
        Case::new([1, 3, 40, 4], [2, 35], 1).depthwise().check(&device);
        let sparse = Case { dilation: [1, 70], stride: [100, 1], ..Case::new([1, 2, 90, 4], [1, 3], 1) };
        sparse.depthwise().check(&device);
        sparse.check(&device);
    }
}

#[test]
fn specials_stay_in_their_windows_and_halves_keep_the_range_of_singles() {
    for device in [open(Profile::Native), open(Profile::Mali400), Device::cpu()] {
        let case = Case { activation: Activation::Relu, ..Case::new([1, 6, 6, 4], [3, 3], 1) };
        for case in [case, case.depthwise()] {
            let mut operands = case.operands();
            operands[0].iter_mut().for_each(|value| *value *= 1e20);
            case.check_with(&device, &operands);
            (operands[0][0], operands[0][143]) = (f32::NAN, f32::INFINITY);
            case.check_with(&device, &operands);
        }
    }
}

#[test]
fn paced_draws_give_the_same_results() {
    let device = builder(Profile::Native).submission_budget(Duration::from_micros(1)).build().unwrap();
    let reports = Rc::new(Cell::new(0));
    let count = Rc::clone(&reports);
    device.set_progress(move |_| count.set(count.get() + 1));
    Case::new([1, 20, 20, 4], [3, 3], 8).check(&device);
    assert!(reports.get() > 4, "only {} submissions", reports.get());
}

#[test]
fn an_image_needs_no_batch_and_an_empty_batch_gives_nothing() {
    for backend in [Backend::Gles, Backend::Cpu] {
        let device = builder(Profile::Native).backend(backend).build().unwrap();
        let (options, weights) = (ConvOptions::new(), device.tensor([1, 2, 1], &[1.0, 10.0]).unwrap());
        let result = device.tensor([1, 3, 1], &[1.0, 2.0, 3.0]).unwrap().depthwise_conv2d(&weights, &options).unwrap();
        assert_eq!((result.shape(), result.to_vec::<f32>().unwrap()), (&[1, 2, 1][..], vec![21.0, 32.0]));
        let empty = device.tensor::<f32>([0, 1, 3, 1], &[]).unwrap();
        assert_eq!(empty.depthwise_conv2d(&weights, &options).unwrap().shape(), [0, 1, 2, 1]);
    }
}
