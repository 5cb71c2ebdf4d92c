//! What is settled as a model loads: shapes, sparse weights, and which operators count.

use glesium::{Device, ElementType, ErrorKind, Model};

use crate::setups::on_each_profile;
use crate::writer::Field::{Byte, Bytes, Int, Ints, Table, Tables};
use crate::writer::{FLOAT32, File, FileTensor, INT32, INT64, Operator};

const ADD: i32 = 0;
const RESHAPE: i32 = 22;
const SVDF: i32 = 27;
const SPLIT: i32 = 49;
const ARG_MAX: i32 = 56;
const SQRT: i32 = 75;
const SHAPE: i32 = 77;
const DENSIFY: i32 = 124;

fn tensor(element: u8, shape: &[i32], data: &[u8]) -> FileTensor {
    FileTensor { element, shape: shape.to_vec(), data: data.to_vec(), ..FileTensor::default() }
}

fn operator(code: i32, inputs: &[i32], outputs: &[i32]) -> Operator {
    Operator { code, inputs: inputs.to_vec(), outputs: outputs.to_vec(), ..Operator::default() }
}

/// Adds a matrix of 2×4 in blocks of 1×2 to its input. `columns` says where the one block of each row lies.
fn adding_sparse(columns: [u8; 2]) -> File {
    let list = |values: &[u8]| Table(vec![(0, Bytes(values.to_vec()))]);
    let compressed = vec![(0, Byte(1)), (2, Byte(3)), (3, list(&[0, 1, 2])), (4, Byte(3)), (5, list(&columns))];
    let levels = vec![vec![(1, Int(2))], compressed, vec![(1, Int(2))]];
    let weights = FileTensor {
        sparsity: Some(vec![(0, Ints(vec![0, 1, 2])), (1, Ints(vec![1])), (2, Tables(levels))]),
        ..tensor(FLOAT32, &[2, 4], [1f32, 2.0, 3.0, 4.0].map(f32::to_le_bytes).as_flattened())
    };
    let plain = tensor(FLOAT32, &[2, 4], &[]);
    let operators = vec![operator(DENSIFY, &[1], &[2]), operator(ADD, &[0, 2], &[3])];
    File {
        tensors: vec![plain.clone(), weights, plain.clone(), plain],
        operators,
        inputs: vec![0],
        outputs: vec![3],
        ..File::default()
    }
}

#[test]
fn sparse_weights_are_spread_out_or_refused() {
    let device = Device::cpu();
    let model = Model::from_bytes(&device, &adding_sparse([1, 0]).bytes()).unwrap();
    let sums = model.run(&[&device.ones([2, 4]).unwrap()]).unwrap();
    assert_eq!(sums.to_vec::<f32>().unwrap(), [1.0, 1.0, 2.0, 3.0, 4.0, 5.0, 1.0, 1.0]);

    let error = Model::from_bytes(&device, &adding_sparse([2, 0]).bytes()).unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidArgument && error.to_string().contains("sparse"), "{error}");
    let mut direct = adding_sparse([1, 0]);
    direct.operators[1].inputs[1] = 1;
    assert!(Model::from_bytes(&device, &direct.bytes()).unwrap_err().to_string().contains("ADD with sparse weights"));
}

/// Splits the first input's columns, gives one half the second input's shape, and finds the greatest of each row of that.
fn splitting() -> File {
    let (real, whole) = (tensor(FLOAT32, &[], &[]), |element| tensor(element, &[], &[]));
    let ends = [tensor(FLOAT32, &[1, 8], &[]), tensor(FLOAT32, &[2, 2], &[]), tensor(INT32, &[], &1i32.to_le_bytes())];
    let tensors = [&ends[..], &[real.clone(), real.clone(), whole(INT32), real.clone(), whole(INT64), real]].concat();
    let operators = vec![
        operator(SPLIT, &[2, 0], &[3, 4]),
        operator(SHAPE, &[1], &[5]),
        operator(RESHAPE, &[4, 5], &[6]),
        operator(ARG_MAX, &[6, 2], &[7]),
        operator(SVDF, &[6], &[8]),
    ];
    File { tensors, operators, inputs: vec![0, 1], outputs: vec![3, 7, 5], ..File::default() }
}

#[test]
fn shapes_are_folded_integers_come_out_and_an_unused_operator_is_not_missed() {
    on_each_profile(|device| {
        let model = Model::from_bytes(device, &splitting().bytes()).unwrap();
        assert_eq!(
            Vec::from_iter(model.outputs().iter().map(|output| output.element_type)),
            [ElementType::F32, ElementType::I32, ElementType::I32]
        );
        let x = device.tensor([1, 8], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 7.0]).unwrap();
        let results = model.run_all(&[&x, &device.zeros([2, 2]).unwrap()]).unwrap();
        assert_eq!(results[0].to_vec::<f32>().unwrap(), [1.0, 2.0, 3.0, 4.0]);
        assert_eq!([1, 2].map(|output| results[output].to_vec::<i32>().unwrap()), [[1, 0], [2, 2]]);
    });
}

#[test]
fn integers_are_never_taken_for_reals() {
    for last in [
        operator(SQRT, &[7], &[8]),
        operator(ADD, &[6, 7], &[8]),
        operator(ADD, &[7, 6], &[8]),
        operator(ADD, &[7, 7], &[8]),
    ] {
        let mut file = File { outputs: vec![8], ..splitting() };
        file.operators[4] = last;
        let error = Model::from_bytes(&Device::cpu(), &file.bytes()).unwrap_err();
        assert!(["operator 4", "with integers"].iter().any(|words| error.to_string().contains(words)), "{error}");
    }
}
