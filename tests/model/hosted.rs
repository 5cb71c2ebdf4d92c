//! Ways past an operator that is missing, and layers on the host.

use std::cell::Cell;
use std::rc::Rc;

use glesium::{Device, ErrorKind, Model, OperatorCall, Result, Tensor};

use crate::graphs::{CUMSUM, CUSTOM, counter, detector, with_mystery};
use crate::net::ADD;
use crate::setups::on_each;
use crate::writer::{FLOAT32, Field};

const X: [f32; 4] = [1.0, -2.0, 3.0, 0.5];

fn run(model: &Model) -> Vec<Vec<f32>> {
    crate::run(model, &[model.device().tensor([4], &X).unwrap()])
}

/// Its first input backwards, times its second, plus its option.
fn on_the_host(call: &OperatorCall) -> Result<Vec<Tensor>> {
    let (values, factor) = (call.inputs[0].to_vec::<f32>()?, call.inputs[1].to_scalar::<f32>()?);
    let results = Vec::from_iter(values.iter().rev().map(|value| value * factor + f32::from(call.custom_options[0])));
    Ok(vec![call.device.tensor([4], &results)?])
}

#[test]
fn any_tensor_can_be_an_output() {
    let (device, mut file) = (Device::cpu(), with_mystery());
    let load = |bytes: &[u8], name: &str| Model::builder().output(name).output("x").load_bytes(&device, bytes);
    assert_eq!(run(&load(&file.bytes(), "square").unwrap()), [X.map(|x| x * x), X]);
    assert_eq!(load(&file.bytes(), "mystery").unwrap_err().kind(), ErrorKind::Unsupported);
    assert!(load(&file.bytes(), "cube").unwrap_err().to_string().contains("no tensor \"cube\""));
    file.tensors[1].name = "square".into();
    assert!(load(&file.bytes(), "square").unwrap_err().to_string().contains("#1 or #2"));
    assert_eq!(run(&load(&file.bytes(), "#2").unwrap())[0], X.map(|x| x * x));
}

#[test]
fn an_operator_of_the_users_is_recorded_with_the_rest() {
    on_each(|device| {
        let builder =
            Model::builder().operator("Mystery", |call| Ok(vec![call.inputs[0].flip(0)?.mul(&call.inputs[1])?]));
        let model = builder.load_bytes(device, &with_mystery().bytes()).unwrap();
        assert_eq!(run(&model), [[1.75, 25.0, 15.0, 3.5]]);
        device.record(&[&device.zeros([4]).unwrap()], |x| model.run_all(&[&x[0]])).unwrap();
    });
}

#[test]
#[cfg(feature = "kernel")]
fn so_is_a_kernel() {
    const SOURCE: &str = "float kernel(float x[]) { return x[3 - thread.x] + 1.0; }";
    let builder = Model::builder().operator("Mystery", |call| {
        Ok(vec![glesium::Kernel::new(call.device, SOURCE)?.call([4]).arg("x", &call.inputs[0]).run()?])
    });
    on_each(|device| {
        assert_eq!(run(&builder.load_bytes(device, &with_mystery().bytes()).unwrap()), [[2.25, 8.0, 8.0, 2.5]])
    });
}

#[test]
fn a_host_function_runs_between_two_recordings_and_is_reported() {
    on_each(|device| {
        let file = with_mystery().bytes();
        let model = Model::builder().host_operator("Mystery", on_the_host).load_bytes(device, &file).unwrap();
        assert_eq!(run(&model), [[8.75, 32.0, 22.0, 10.5]]);

        let x = device.tensor([4], &X).unwrap();
        let report = model.measure(&[&x]).unwrap();
        let layers = Vec::from_iter(report.layers.iter().map(|layer| (layer.operator.as_str(), layer.on_host)));
        assert_eq!(layers, [("INPUT", false), ("MUL", false), ("Mystery", true), ("ADD", false)]);
        assert!(report.to_string().contains("on the host") && report.layers[2].milliseconds > 0.0);
        assert_eq!(model.compare(&file, &[&x]).unwrap().first_drift, None);
        let error = device.record(&[&x], |x| model.run_all(&[&x[0]])).unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("Mystery on the host"));
    });
}

#[test]
fn a_host_function_that_fails_or_changes_its_shape_leaves_the_state() {
    let mut file = counter(FLOAT32);
    let y = file.apply(CUSTOM, &[file.outputs[0]], "y", FLOAT32);
    (file.last().custom_name, file.outputs) = (Some("Cut"), vec![y]);
    let (device, end) = (Device::cpu(), Rc::new(Cell::new(2)));
    let shared = Rc::clone(&end);
    let builder =
        Model::builder().host_operator("Cut", move |call| Ok(vec![call.inputs[0].slice(0, 0..shared.get())?]));
    let model = builder.load_bytes(&device, &file.bytes()).unwrap();
    let run = |length| {
        end.set(length);
        model.run(&[&device.ones([2]).unwrap()]).map(|y| y.to_vec::<f32>().unwrap())
    };
    assert_eq!(run(2).unwrap(), [1.0; 2]);
    assert!(run(3).unwrap_err().to_string().starts_with("Cut: slice"));
    assert!(run(1).unwrap_err().to_string().contains("give the same in every run"));
    assert_eq!(run(2).unwrap(), [2.0; 2]);
}

#[test]
fn a_function_must_give_its_results_on_the_models_device() {
    let load = |function: fn(&OperatorCall) -> Result<Vec<Tensor>>| {
        Model::builder().operator("Mystery", function).load_bytes(&Device::cpu(), &with_mystery().bytes()).unwrap_err()
    };
    assert!(load(|_| Ok(Vec::new())).to_string().contains("gave 0 results; give 1"));
    assert_eq!(load(|_| Ok(vec![Device::cpu().zeros([4])?])).kind(), ErrorKind::WrongDevice);
    assert!(load(on_the_host).to_string().contains("which a recording cannot"));
}

#[test]
fn all_that_is_missing_is_listed_in_one_go() {
    let mut file = with_mystery();
    file.operators.iter_mut().find(|operator| operator.code == ADD).unwrap().options =
        Some((11, vec![(0, Field::Byte(5))]));
    file.outputs[0] = file.apply(CUMSUM, &[file.outputs[0]], "sums", FLOAT32);
    let summary = Model::builder().inspect(&file.bytes()).unwrap();
    let [option, builtin, custom] = &summary.missing[..] else { panic!("{summary}") };
    assert!(option.starts_with("ADD with fused") && builtin == "CUMSUM" && custom.contains("Mystery"), "{summary}");
    let error = Model::from_bytes(&Device::cpu(), &file.bytes()).unwrap_err().to_string();
    assert!(summary.missing.iter().all(|lack| error.contains(lack)), "{error}");
}

#[test]
fn boxes_are_decoded_and_suppressed() {
    // The third box is moved by half its height.
    const BOXES: [f32; 12] = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];
    const SCORES: [f32; 9] = [1.0, 0.5, 0.125, 1.0, 0.375, 0.75, 1.0, 0.25, 0.0];
    let [first, second, third] = [[0.0, 0.0, 2.0, 2.0], [0.0, 0.5, 2.0, 2.5], [5.0, 3.0, 7.0, 7.0]];
    on_each(|device| {
        let run = |is_regular, scores: &[f32]| {
            let model = Model::from_bytes(device, &detector(is_regular).bytes()).unwrap();
            let outputs = model.run_all(&[&device.tensor([3, 4], &BOXES)?, &device.tensor([3, 3], scores)?])?;
            outputs.iter().map(Tensor::to_vec::<f32>).collect::<Result<Vec<_>>>()
        };
        let fast = [[second, third, [0.0; 4]].concat(), vec![1.0, 0.0, 0.0], vec![0.75, 0.25, 0.0], vec![2.0]];
        assert_eq!(run(false, &SCORES).unwrap(), fast);
        // Boxes of different classes leave each other alone.
        let regular = [[second, first, third].concat(), vec![1.0, 0.0, 0.0], vec![0.75, 0.5, 0.25], vec![3.0]];
        assert_eq!(run(true, &SCORES).unwrap(), regular);
        assert_eq!(run(false, &[f32::NAN; 9]).unwrap_err().kind(), ErrorKind::NotFinite);
    });
}
