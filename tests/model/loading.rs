//! Variants of the format, and files that are damaged, unsupported or too large.

use glesium::{Device, Error, ErrorKind, Model, Profile};

use crate::cases::{CASES, build, chain, same};
use crate::net::{Fused, Kind, Net, RELU};
use crate::operators::faults;
use crate::setups::{open, words};
use crate::writer::{FLOAT32, Field, File, FileTensor, INT16, Operator, UINT8};

fn refusal(file: &File) -> Error {
    Model::from_bytes(&Device::cpu(), &file.bytes()).unwrap_err()
}

/// Tensors: the input, the weights, the bias and the result.
fn one_convolution(kind: Kind) -> Net {
    build(kind, |net| {
        let x = net.input(&[1, 4, 4, 2], 1.0);
        vec![net.convolution(x, [3, 1], same([3, 3], [1, 1]), Fused::None)]
    })
}

#[test]
fn the_fixture_is_what_the_writer_makes() {
    let tensor = |name: &str, shape: &[i32], values: &[f32]| FileTensor {
        name: name.into(),
        shape: shape.to_vec(),
        element: FLOAT32,
        data: values.iter().flat_map(|value| value.to_le_bytes()).collect(),
        ..FileTensor::default()
    };
    let options = Some((8, vec![(0, Field::Byte(Fused::Relu as u8))]));
    let file = File {
        tensors: vec![
            tensor("x", &[1, 3], &[]),
            tensor("weights", &[2, 3], &[1.0, 2.0, 3.0, -1.0, 0.0, 1.0]),
            tensor("bias", &[2], &[0.5, -4.0]),
            tensor("y", &[1, 2], &[]),
        ],
        operators: vec![Operator {
            code: 9,
            custom_name: None,
            inputs: vec![0, 1, 2],
            outputs: vec![3],
            options,
            ..Operator::default()
        }],
        inputs: vec![0],
        outputs: vec![3],
        ..File::default()
    };
    assert_eq!(file.bytes(), include_bytes!("fixtures/dense.tflite"));
}

#[test]
fn old_operator_codes_and_data_after_the_tables_are_read() {
    for (old_codes, data_at_end) in [(true, false), (false, true)] {
        let mut net = build(Kind::Half, chain);
        net.file = File { old_codes, data_at_end, ..net.file };
        assert_eq!(faults(&Device::cpu(), &net, true), [""; 0]);
    }
}

#[test]
fn signed_weights_that_an_early_converter_marked_unsigned_are_read() {
    let mut net = one_convolution(Kind::Hybrid);
    net.file.tensors[1].element = UINT8;
    assert_eq!(faults(&Device::cpu(), &net, false), [""; 0]);
}

#[test]
fn layers_that_no_output_needs_are_left_out() {
    let mut net = one_convolution(Kind::Float);
    net.function(RELU, 0);
    let device = Device::cpu();
    let model = Model::from_bytes(&device, &net.file.bytes()).unwrap();
    let report = model.measure(&[&crate::inputs(&device, &net)[0]]).unwrap();
    assert_eq!(Vec::from_iter(report.layers.iter().map(|layer| &layer.operator)), ["INPUT", "CONV_2D"]);
}

#[test]
fn every_missing_operator_is_listed_once() {
    let mut file = one_convolution(Kind::Float).file;
    for (code, custom_name) in [(27, None), (119, None), (27, None), (32, Some("Detect\x1b")), (5000, None)] {
        file.operators.push(Operator {
            code,
            custom_name,
            inputs: vec![3],
            outputs: vec![3],
            options: None,
            ..Operator::default()
        });
    }
    file.tensors[1].element = INT16;
    let error = refusal(&file);
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    for name in ["SVDF", "WHILE", "\"Detect\u{FFFD}\"", "operator 5000", "CONV_2D with int16"] {
        assert_eq!(error.to_string().matches(name).count(), 1, "{name} in: {error}");
    }
}

#[test]
fn each_fault_is_named() {
    use ErrorKind::{InvalidArgument, LimitExceeded, Unsupported};
    fn set_option(file: &mut File, field: usize, value: Field) {
        file.operators[0].options.as_mut().unwrap().1[field].1 = value;
    }
    type Fault = (fn(&mut File), ErrorKind, &'static str);
    let faults: [Fault; 20] = [
        (|file| file.tensors[1].data.truncate(7), InvalidArgument, "7 bytes of tensor \"t1\""),
        (|file| file.tensors[0].shape[3] = 1, InvalidArgument, "operator 0, CONV_2D: weights of shape"),
        (|file| file.tensors[0].shape[1] = -4, InvalidArgument, "negative"),
        (|file| file.tensors[0].shape[1] = 0, InvalidArgument, "empty"),
        (|file| file.tensors[0].scales[0] = f32::NAN, InvalidArgument, "no scale"),
        (|file| file.tensors[1].scales.truncate(2), InvalidArgument, "scales"),
        (|file| file.tensors[3].zero_point = 300, InvalidArgument, "zero point"),
        (|file| file.operators[0].inputs[1] = 99, InvalidArgument, "tensor 99"),
        (|file| file.operators[0].inputs[0] = 3, InvalidArgument, "read before"),
        (|file| file.operators[0].inputs.truncate(1), InvalidArgument, "lacks input 1"),
        (|file| file.operators.push(file.operators[0].clone()), InvalidArgument, "written twice"),
        (|file| file.outputs.clear(), InvalidArgument, "lacks an input or an output"),
        (|file| set_option(file, 1, Field::Int(0)), InvalidArgument, "stride"),
        (|file| set_option(file, 3, Field::Byte(5)), Unsupported, "fused"),
        (|file| file.operators[0].inputs[1] = 0, Unsupported, "computed as the model runs"),
        (|file| file.tensors[0].element = INT16, Unsupported, "int16"),
        (|file| set_option(file, 4, Field::Int(i32::MAX)), LimitExceeded, "window"),
        (|file| file.tensors[0].shape = vec![1, 1 << 20, 1 << 20, 2], LimitExceeded, "elements"),
        (|file| file.tensors[0].shape.extend([1; 3]), LimitExceeded, "7 axes"),
        (|file| file.tensors[1].shape[0] = 1 << 30, LimitExceeded, "weights"),
    ];
    for (damage, kind, words) in faults {
        let mut file = one_convolution(Kind::Int8).file;
        damage(&mut file);
        let error = refusal(&file);
        assert!(error.kind() == kind && error.to_string().contains(words), "{words}: {error:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn limits_are_refused_in_little_time_and_memory() {
    crate::child::in_child("loading::limits_are_refused_in_little_time_and_memory", crate::child::CAPS, || {
        type Excess = (fn(&mut File), &'static str);
        let excesses: [Excess; 6] = [
            (|file| file.tensors.resize(65_537, FileTensor::default()), "65536"),
            (|file| file.operators.resize(16_385, Operator::default()), "16384"),
            (|file| file.outputs = vec![3; 257], "256"),
            (|file| file.operators.resize(1100, Operator { inputs: vec![0; 256], ..Operator::default() }), "262144"),
            (|file| file.tensors[0].shape = vec![1, 1 << 14, 1 << 13, 2], "268435456"),
            (
                |file| {
                    (file.tensors[1].shape, file.tensors[1].data) = (vec![1 << 18], vec![0; 1 << 20]);
                    file.operators.resize(1025, file.operators[0].clone());
                },
                "268435456",
            ),
        ];
        let devices = [Device::cpu(), open(Profile::Native)];
        for (exceed, limit) in excesses {
            let mut file = one_convolution(Kind::Float).file;
            exceed(&mut file);
            let bytes = file.bytes();
            for device in &devices {
                let error = Model::from_bytes(device, &bytes).unwrap_err();
                assert!(error.kind() == ErrorKind::LimitExceeded && error.to_string().contains(limit), "{error}");
            }
        }
    });
}

#[test]
fn what_is_no_model_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |name: &str| Model::load(&Device::cpu(), folder.path().join(name)).unwrap_err();
    assert_eq!(refusal("absent.tflite").kind(), ErrorKind::Io);
    assert!(refusal("absent.tflite").to_string().contains("absent.tflite"));
    for (name, text) in [("empty", ""), ("page", "<!doctype html>")] {
        std::fs::write(folder.path().join(name), text).unwrap();
        assert!(refusal(name).to_string().contains("no TensorFlow Lite model"));
    }
    std::fs::File::create(folder.path().join("huge")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert_eq!(refusal("huge").kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for data_at_end in [false, true] {
        let bytes = File { data_at_end, ..one_convolution(Kind::Int8).file }.bytes();
        // The last three bytes may be padding.
        for len in 0..bytes.len() - 3 {
            let error = Model::from_bytes(&Device::cpu(), &bytes[..len]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidArgument, "at {len}: {error}");
        }
    }
}

/// Changes a few bytes of each case. What still loads must run, or fail with an error.
fn mutate(device: &Device, rounds: u64) {
    let (mut ran, mut refused) = (0, 0);
    let layers = CASES.iter().map(|&(_, kinds, add_layers)| {
        [kinds[0], kinds[kinds.len() - 1]].map(|kind| build(kind, add_layers).file.bytes())
    });
    let others = crate::graphs::all().into_iter().map(|(_, bytes)| [bytes.clone(), bytes]);
    for (case, originals) in (0..).zip(layers.chain(others)) {
        for round in 0..rounds {
            let mut bytes = originals[round as usize % 2].clone();
            for pair in words(2 + 2 * (round as usize % 3), case * rounds + round).chunks(2) {
                let at = pair[0] as usize % bytes.len();
                let choices =
                    [0, 1, 255, 127, bytes[at].wrapping_add(1), bytes[at].wrapping_sub(4), (pair[1] >> 8) as u8];
                bytes[at] = choices[pair[1] as usize % choices.len()];
            }
            // Sizes are looked at where that costs nothing.
            let Ok(model) = Model::from_bytes(&Device::cpu(), &bytes) else {
                refused += 1;
                continue;
            };
            if model.inputs().iter().chain(model.outputs()).any(|end| end.shape.iter().product::<usize>() > 2000) {
                continue;
            }
            let Ok(model) = Model::from_bytes(device, &bytes) else { continue };
            let filled = |input: &glesium::ModelTensor| {
                device.full(&input.shape, 0.5f32).unwrap().cast(input.element_type).unwrap()
            };
            let inputs = Vec::from_iter(model.inputs().iter().map(filled));
            if let Ok(outputs) = model.run_all(&Vec::from_iter(&inputs)) {
                assert!(outputs.iter().zip(model.outputs()).all(|(found, told)| found.shape() == told.shape));
                ran += 1;
            }
        }
    }
    assert!(ran > rounds && refused > rounds, "{ran} ran and {refused} were refused");
}

#[test]
fn mutated_files_never_panic() {
    mutate(&Device::cpu(), 150);
}

#[test]
#[ignore = "slow"]
fn many_mutated_files_never_panic() {
    mutate(&Device::cpu(), 1000);
    mutate(&open(Profile::Mali400), 30);
}
