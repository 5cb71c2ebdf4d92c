//! Variables, branches and LSTMs.

use approx::assert_abs_diff_eq;
use glesium::{Device, ErrorKind, Model, Profile};

use crate::graphs::{CUMSUM, GATES, counter, guarded_lookup, lstm};
use crate::setups::{on_each, open};
use crate::writer::{FLOAT32, Field, UINT8};

#[test]
fn state_lasts_from_run_to_run_until_a_reset() {
    on_each(|device| {
        for element in [FLOAT32, UINT8] {
            let file = counter(element).bytes();
            let (model, step) = (Model::from_bytes(device, &file).unwrap(), device.tensor([2], &[3.0, 5.0]).unwrap());
            let run = || model.run(&[&step]).unwrap();
            let (first, second) = (run(), run());
            // None of these is a run.
            model.measure(&[&step]).unwrap();
            assert_eq!(model.compare(&file, &[&step]).unwrap().outputs[0].error, 0.0);
            model.run(&[&device.zeros([3]).unwrap()]).unwrap_err();
            let third = run();
            model.reset();
            let totals = [first, second, third, run()].map(|total| total.to_vec::<f32>().unwrap());
            assert_eq!(totals, [[3.0, 5.0], [6.0, 10.0], [9.0, 15.0], [3.0, 5.0]]);
        }
    });
}

#[test]
fn a_long_stream_compiles_and_allocates_nothing() {
    let device = open(Profile::Mali400);
    let (model, step) = (Model::from_bytes(&device, &counter(FLOAT32).bytes()).unwrap(), device.ones([2]).unwrap());
    let stream = |runs| (0..runs).map(|_| model.run(&[&step]).unwrap().to_vec::<f32>().unwrap()).last().unwrap();
    stream(3);
    let before = device.memory();
    assert_eq!(stream(200), [203.0; 2]);
    let after = device.memory();
    assert_eq!((after.programs, after.allocations, after.in_use), (before.programs, before.allocations, before.in_use));
}

#[test]
fn a_model_with_state_cannot_be_recorded() {
    let device = Device::cpu();
    let model = Model::from_bytes(&device, &counter(FLOAT32).bytes()).unwrap();
    let error = device.record(&[&device.ones([2]).unwrap()], |x| model.run_all(&[&x[0]])).unwrap_err();
    assert!(model.has_state() && error.kind() == ErrorKind::Unsupported && error.to_string().contains("keeps state"));
}

#[test]
fn an_assignment_is_needed_only_if_its_variable_is_read() {
    let mut file = counter(FLOAT32);
    let total = file.outputs[0];
    file.operators.iter_mut().find(|operator| operator.outputs == [total]).unwrap().code = CUMSUM;
    let missing = |output: &str| Model::builder().output(output).inspect(&file.bytes()).unwrap().missing;
    assert_eq!(missing("step"), [""; 0]);
    assert_eq!(missing("before"), ["CUMSUM"]);
}

#[test]
fn only_the_branch_that_is_taken_writes_or_fails() {
    on_each(|device| {
        let model = Model::from_bytes(device, &guarded_lookup().bytes()).unwrap();
        let run = |flag: u8, index: [i32; 2]| {
            model
                .run(&[&device.tensor([], &[flag]).unwrap(), &device.tensor([2], &index).unwrap()])
                .unwrap()
                .to_vec::<f32>()
        };
        assert_eq!(run(1, [0, 2]).unwrap(), [10.0, 30.0]);
        assert_eq!(run(0, [-1, 99]).unwrap(), [9.0, 29.0]);
        assert_eq!(run(255, [1, 1]).unwrap(), [30.0, 50.0]);
        assert!(run(1, [0, 3]).unwrap_err().to_string().contains("index 3"));
        // The sum holds no true value from then on.
        run(0, [0, 0]).unwrap_err();
        model.reset();
        assert_eq!(run(0, [0, 0]).unwrap(), [-1.0, -1.0]);
    });
}

#[test]
fn a_subgraph_that_enters_itself_is_refused() {
    let mut file = guarded_lookup();
    let mut inner = file.clone();
    inner.operators.retain(|operator| operator.outputs == file.outputs);
    inner.last().inputs = vec![0, 0, 1];
    inner.last().options = Some((92, vec![(0, Field::Int(1)), (1, Field::Int(1))]));
    (file.last().inputs, file.subgraphs[0]) = (vec![0, 0, 1], inner);
    let error = Model::from_bytes(&Device::cpu(), &file.bytes()).unwrap_err();
    assert!(error.kind() == ErrorKind::LimitExceeded && error.to_string().contains("subgraphs"), "{error}");
}

fn lstm_oracle(inputs: &[f32]) -> Vec<f32> {
    let (mut output, mut cell) = (0f64, 0f64);
    let step = |&x: &f32| {
        let sums = GATES
            .map(|[weight, recurrent, bias]| f64::from(weight * x) + f64::from(recurrent) * output + f64::from(bias));
        let gate = |index: usize| 1.0 / (1.0 + (-sums[index]).exp());
        cell = gate(1) * cell + gate(0) * sums[2].tanh();
        output = gate(3) * cell.tanh();
        output as f32
    };
    inputs.iter().map(step).collect()
}

#[test]
fn an_lstm_goes_on_where_it_stopped() {
    const X: [f32; 6] = [1.0, -2.0, 0.5, 3.0, 0.0, -1.0];
    on_each(|device| {
        let model = Model::builder().input_shape("x", [1, 3, 1]).load_bytes(device, &lstm().bytes()).unwrap();
        let run = |part: &[f32]| model.run(&[&device.tensor([3, 1], part).unwrap()]).unwrap().to_vec::<f32>().unwrap();
        let (found, expected) = (Vec::from_iter(X.chunks(3).flat_map(run)), lstm_oracle(&X));
        let bound = if device.info().precision.mantissa_bits >= 24 { 1e-4 } else { 2e-2 };
        let largest = expected.iter().fold(0f32, |largest, value| largest.max(value.abs()));
        assert_abs_diff_eq!(found[..], expected[..], epsilon = bound * largest);
        assert_eq!(model.multiply_adds(), 3 * 8);
    });
}

#[test]
fn too_many_steps_are_refused() {
    let error =
        Model::builder().input_shape("x", [1, 20_000, 1]).load_bytes(&Device::cpu(), &lstm().bytes()).unwrap_err();
    assert!(error.kind() == ErrorKind::LimitExceeded && error.to_string().contains("16384"), "{error}");
}
