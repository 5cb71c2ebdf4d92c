//! Every case against the oracle, within the bounds of `docs/models.md`.

use std::path::Path;

use glesium::{Accuracy, Backend, Device, Model, Profile};
use serde_json::json;

use crate::cases::{CASES, build};
use crate::net::{Kind, Net};
use crate::setups::{builder, open};
use crate::{inputs, run};

/// What is wrong with each output of `net`. With `is_deep`, roundings of several layers add up.
pub fn faults(device: &Device, net: &Net, is_deep: bool) -> Vec<String> {
    let model = match Model::from_bytes(device, &net.file.bytes()) {
        Ok(model) => model,
        Err(error) => return vec![error.to_string()],
    };
    let is_single = device.info().precision.is_single();
    let is_narrowed = device.info().accuracy == Accuracy::Fast;
    let mut faults = Vec::new();
    for (position, found) in run(&model, &inputs(device, net)).iter().enumerate() {
        let output = net.file.outputs[position] as usize;
        let expected = &net.arrays[output];
        assert_eq!(model.outputs()[position].shape, expected.shape);
        assert_eq!(found.len(), expected.values.len());
        let errors = found.iter().zip(&expected.values).map(|(&found, expected)| (f64::from(found) - expected).abs());
        let (worst, mean) = (errors.clone().max_by(f64::total_cmp).unwrap(), errors.sum::<f64>() / found.len() as f64);
        let (worst, bound) = match net.steps(output).map(|(scale, _)| f64::from(scale)) {
            None => (worst / expected.largest(), if is_single && !is_narrowed { 1e-4 } else { 2e-2 }),
            Some(step) if is_deep => ((mean / step), if is_single { 3.0 } else { 6.0 }),
            Some(step) => ((worst / step).round(), if is_single { 1.0 } else { 2.0 }),
        };
        if worst > bound || worst.is_nan() {
            faults.push(format!("output {position} is off by {worst}, and the bound is {bound}"));
        }
    }
    faults
}

pub fn check(device: &Device, chosen: impl Fn(Kind) -> bool) {
    let mut all = Vec::new();
    for &(name, kinds, add_layers) in CASES {
        for &kind in kinds.iter().filter(|&&kind| chosen(kind)) {
            let found = faults(device, &build(kind, add_layers), name.starts_with("chain"));
            all.extend(found.iter().map(|fault| format!("{name}, {kind:?}: {fault}")));
        }
    }
    assert!(all.is_empty(), "on {} {}:\n{}", device.info().backend, device.info().profile, all.join("\n"));
}

/// The other kinds differ only in how the file is read, or in zero points.
fn is_basic(kind: Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Int8)
}

#[test]
fn on_the_cpu() {
    check(&Device::cpu(), |_| true);
}

#[test]
fn natively() {
    check(&open(Profile::Native), |_| true);
}

#[test]
fn on_mali_400() {
    check(&open(Profile::Mali400), |_| true);
}

#[test]
fn under_the_other_profiles() {
    for &profile in Profile::ALL.iter().filter(|profile| !matches!(profile, Profile::Native | Profile::Mali400)) {
        check(&open(profile), is_basic);
    }
}

#[test]
#[ignore = "slow"]
fn on_desktop_gl_and_in_tiles() {
    check(&builder(Profile::Native).backend(Backend::Gl).build().unwrap(), is_basic);
    for profile in [Profile::Native, Profile::Mali400] {
        check(&builder(profile).max_texture_size(16).build().unwrap(), is_basic);
    }
}

/// Leaves each case and the oracle's answers in `GLESIUM_MODELS_PARENT`, for the scripts in `scripts/models`.
#[test]
fn every_case_loads_from_a_file() {
    let parent = std::env::var_os("GLESIUM_MODELS_PARENT").unwrap_or(env!("CARGO_TARGET_TMPDIR").into());
    let folder = Path::new(&parent).join("generated-models");
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    for &(name, kinds, add_layers) in CASES {
        for &kind in kinds {
            let (net, path) = (build(kind, add_layers), folder.join(format!("{name}-{kind:?}.tflite")));
            std::fs::write(&path, net.file.bytes()).unwrap();
            let model = Model::load(&Device::cpu(), &path).unwrap();
            assert_eq!((model.inputs().len(), model.outputs().len()), (net.file.inputs.len(), net.file.outputs.len()));

            let values = |ends: &[i32]| Vec::from_iter(ends.iter().map(|&end| &net.arrays[end as usize].values));
            let answers = json!({ "inputs": values(&net.file.inputs), "outputs": values(&net.file.outputs) });
            std::fs::write(path.with_extension("json"), answers.to_string()).unwrap();
        }
    }
}
