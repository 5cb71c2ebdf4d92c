//! Generated `.tflite` models against an f64 oracle, on the CPU device and under every profile.

#![allow(unsafe_code, reason = "the rig stands in for a GL driver")]

mod cases;
#[cfg(target_os = "linux")]
#[path = "../core/child.rs"]
mod child;
#[cfg(feature = "cli")]
mod command;
#[allow(dead_code)]
#[path = "../rigs/context.rs"]
mod context;
#[allow(dead_code)]
#[path = "../rigs/dialect/mod.rs"]
mod dialect;
#[allow(dead_code)]
#[path = "../rigs/driver.rs"]
mod driver;
mod ends;
mod folding;
mod graphs;
mod hosted;
mod loading;
mod net;
mod operators;
mod oracle;
mod planes;
mod running;
#[allow(dead_code)]
#[path = "../core/setups.rs"]
mod setups;
mod state;
mod writer;

use glesium::{Device, Model, Tensor};
use net::Net;

/// The seeded inputs of `net`.
fn inputs(device: &Device, net: &Net) -> Vec<Tensor> {
    let upload = |&input: &i32| {
        let array = &net.arrays[input as usize];
        device.tensor(&array.shape, &Vec::from_iter(array.values.iter().map(|&value| value as f32))).unwrap()
    };
    net.file.inputs.iter().map(upload).collect()
}

fn run(model: &Model, inputs: &[Tensor]) -> Vec<Vec<f32>> {
    model.run_all(&Vec::from_iter(inputs)).unwrap().iter().map(|output| output.to_vec().unwrap()).collect()
}
