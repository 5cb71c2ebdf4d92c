//! Raw bytes, open axes, indices, metadata, and the comparison with the CPU device.

use std::sync::Mutex;

use glesium::{Device, ElementType, ErrorKind, Model, Profile};

use crate::graphs::{GATHER, counter, floats, labelled_counter, lstm};
use crate::net::{ADD, MUL, SUB};
use crate::setups::{on_each, open};
use crate::writer::{FLOAT32, Field, File, INT8, INT32, UINT8};

const FIXTURE: &[u8] = include_bytes!("fixtures/counter.tflite");
const DEQUANTIZE: i32 = 6;
const SQRT: i32 = 75;
const GATHER_ND: i32 = 107;

/// Gives its 256 inputs as they are and as floats. They have a scale of 1/2, and a zero point of 3.
fn passing(name: &str, element: u8) -> File {
    let mut file = File::default();
    let x = file.input(name, element, &[1, 256]);
    (file.tensors[0].scales, file.tensors[0].zero_point) = (vec![0.5], 3);
    file.outputs = vec![x, file.apply(DEQUANTIZE, &[x], "real", FLOAT32)];
    file
}

#[test]
fn every_byte_goes_in_and_out_as_litert_has_it() {
    let bytes = Vec::from_iter(0..=255u8);
    on_each(|device| {
        for element in [UINT8, INT8] {
            let model = Model::builder().raw_outputs(true).load_bytes(device, &passing("x", element).bytes()).unwrap();
            assert_eq!((model.outputs()[0].element_type, model.inputs()[0].zero_point), (ElementType::U8, Some(3)));
            let number = |byte: u8| if element == INT8 { f32::from(byte as i8) } else { f32::from(byte) };
            let real = Vec::from_iter(bytes.iter().map(|&byte| (number(byte) - 3.0) / 2.0));
            let x = device.tensor([256], &bytes).unwrap();
            let recorded = device.record(&[&x], |x| model.run_all(&[&x[0].bit_or(0)?])).unwrap();
            let of_reals = model.run_all(&[&device.tensor([256], &real).unwrap()]);
            for outputs in [model.run_all(&[&x]), recorded.run_all(&[&x]), of_reals].map(Result::unwrap) {
                assert_eq!(outputs[0].to_vec::<u8>().unwrap(), bytes);
                approx::assert_abs_diff_eq!(outputs[1].to_vec::<f32>().unwrap()[..], real[..], epsilon = 0.25);
            }
        }
    });
}

#[test]
fn saturation_is_logged_once_and_counted() {
    struct Warnings(Mutex<Vec<String>>);
    impl log::Log for Warnings {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            self.0.lock().unwrap().push(record.args().to_string());
        }
        fn flush(&self) {}
    }
    static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
    log::set_logger(&WARNINGS).unwrap();
    log::set_max_level(log::LevelFilter::Warn);

    let device = open(Profile::Es2Rgba8);
    let (fitting, pixels) = (device.ones([256]).unwrap(), device.arange(0.0, 256.0, 1.0).unwrap());
    let computed = fitting.mul(500).unwrap();
    for (name, inputs, count) in
        [("fits", [&fitting; 3], 0), ("later", [&fitting, &pixels, &pixels], 1), ("computed", [&computed; 3], 1)]
    {
        let file = passing(name, UINT8).bytes();
        let model = Model::from_bytes(&device, &file).unwrap();
        inputs.iter().for_each(|input| drop(model.run_all(&[input]).unwrap()));
        let start = format!("input {name:?} has values");
        assert_eq!(WARNINGS.0.lock().unwrap().iter().filter(|text| text.starts_with(&start)).count(), count, "{name}");
        // Its range ends at 126.
        assert_eq!(model.compare(&file, &[&pixels]).unwrap().saturated, [129]);
    }
}

#[test]
fn only_open_axes_take_a_length() {
    let load = |name: &str, shape: &[usize]| {
        Model::builder().input_shape(name, shape).load_bytes(&Device::cpu(), &lstm().bytes())
    };
    let model = load("x", &[2, 5, 1]).unwrap();
    assert_eq!((&model.inputs()[0].open_axes[..], &model.outputs()[0].shape[..]), (&[0, 1][..], &[2, 5, 1][..]));
    for (name, shape, words) in [
        ("x", &[1, 5, 2][..], "open axes, [0, 1]"),
        ("x", &[5], "open axes"),
        ("x", &[1, 0, 1], "empty"),
        ("y", &[1], "no input"),
    ] {
        let error = load(name, shape).unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidArgument && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn an_index_past_its_own_axis_is_an_error() {
    let file = |code, options| {
        let mut file = File::default();
        let inputs = [floats(&mut file, &[2, 2], &[1.0, 2.0, 3.0, 4.0]), file.input("indices", INT32, &[2])];
        file.outputs = vec![file.apply(code, &inputs, "y", FLOAT32)];
        file.last().options = options;
        file.bytes()
    };
    let by_rows = Some((23, vec![(0, Field::Int(1)), (1, Field::Int(1))]));
    on_each(|device| {
        for (file, expected) in [(file(GATHER_ND, None), &[3.0][..]), (file(GATHER, by_rows.clone()), &[2.0, 3.0])] {
            let model = Model::from_bytes(device, &file).unwrap();
            let run = |indices: [i32; 2]| model.run(&[&device.tensor([2], &indices).unwrap()]).unwrap().to_vec::<f32>();
            assert_eq!(run([1, 0]).unwrap(), expected);
            // In the flat tensor, these would name an element.
            assert!(run([0, 2]).is_err() && run([2, -1]).is_err() && run([1, -1]).is_err());
        }
    });
}

#[test]
fn an_8_bit_result_that_is_no_number_is_an_error() {
    let mut file = File::default();
    let x = file.input("x", INT8, &[2]);
    file.outputs = vec![file.apply(SQRT, &[x], "root", INT8)];
    on_each(|device| {
        let model = Model::from_bytes(device, &file.bytes()).unwrap();
        let run = |x: [f32; 2]| model.run(&[&device.tensor([2], &x).unwrap()]).unwrap().to_vec::<f32>();
        assert_eq!(run([9.0, 100.0]).unwrap(), [3.0, 10.0]);
        assert_eq!(run([9.0, -4.0]).unwrap_err().kind(), ErrorKind::NotFinite);
    });
}

#[test]
fn metadata_gives_labels_and_normalisation() {
    // The fixture ends in an archive from Python's zipfile, whose text has a byte order mark and Windows's line ends.
    let without_labels = labelled_counter(&[]);
    assert_eq!(FIXTURE[..without_labels.len()], without_labels);
    let summary = Model::builder().inspect(FIXTURE).unwrap();
    let (input, normalization) = (&summary.inputs[0], summary.inputs[0].normalization.as_ref().unwrap());
    assert_eq!(
        (&input.description[..], &normalization.mean[..], &normalization.deviation[..]),
        ("What to add", &[127.5][..], &[64.0, 32.0][..])
    );
    assert_eq!(summary.outputs[0].labels, ["few", "many"]);
    assert_eq!((summary.state_bytes, summary.activation_bytes), (2, 6));

    let model = Model::builder().output("before").output("total").load_bytes(&Device::cpu(), FIXTURE).unwrap();
    assert_eq!(Vec::from_iter(model.outputs().iter().map(|output| output.labels.len())), [0, 2]);
    assert_eq!(Model::from_bytes(&Device::cpu(), &without_labels).unwrap().outputs()[0].labels, [""; 0]);
}

/// `((x + 1000) - 1000) * 2`, with the sum stored: half arithmetic loses the fraction of `x` there, which shows in the difference.
pub fn ill_conditioned() -> Vec<u8> {
    let mut file = File::default();
    let (x, large, two) =
        (file.input("x", FLOAT32, &[2]), floats(&mut file, &[], &[1000.0]), floats(&mut file, &[], &[2.0]));
    let sum = file.apply(ADD, &[x, large], "sum", FLOAT32);
    let difference = file.apply(SUB, &[sum, large], "difference", FLOAT32);
    file.outputs = vec![sum, file.apply(MUL, &[difference, two], "y", FLOAT32)];
    file.bytes()
}

#[test]
fn a_comparison_finds_the_first_layer_that_drifts() {
    let file = ill_conditioned();
    let compare = |profile, file_given: &[u8]| {
        let device = open(profile);
        Model::from_bytes(&device, &file)?.compare(file_given, &[&device.tensor([2], &[0.125, 1.0])?])
    };
    let exact = compare(Profile::Es2Rgba8, &file).unwrap();
    assert!(exact.first_drift.is_none() && exact.outputs.iter().all(|output| output.error == 0.0), "{exact}");

    let halves = compare(Profile::Mali400, &file).unwrap();
    let y = &halves.outputs[1];
    assert_eq!((y.error, y.expected, y.found, y.drifts(), halves.outputs[0].drifts()), (0.125, 0.25, 0.0, true, false));
    assert_eq!(halves.first_drift.map(|layer| (layer.name, layer.operator)), Some(("difference".into(), "SUB".into())));
    assert_eq!(compare(Profile::Native, &counter(FLOAT32).bytes()).unwrap_err().kind(), ErrorKind::InvalidArgument);
}
