//! Times a batch of Fourier transforms beside a plain copy of their data.

use std::f64::consts::TAU;

use super::baseline::by_hand;
use super::timing::{Subject, medians};
use crate::format::element_count;
use crate::plan::{Pass, Patch, Program};
use crate::selftest::samples;
use crate::shader::{Shader, glsl};
use crate::{Device, Result, Tensor};

/// Times are medians, until the GPU is idle.
#[derive(Clone, Debug, serde::Serialize)]
pub struct FourierReport {
    /// The device's name.
    pub renderer: String,
    /// One pass that copies every texel of the complex numbers.
    pub copy_ms: f64,
    /// As a recording.
    pub recorded_ms: f64,
    /// As a plain call, which also makes and uploads its tables.
    pub call_ms: f64,
    /// The relative error of some points of the last transform, against f64.
    pub error: f64,
    /// Whether that is within the documented bound.
    pub within_bound: bool,
}

fn copy(program: &std::rc::Rc<Program>, x: &Tensor) -> Result<Tensor> {
    by_hand(&[x], x.spec(), |plan, inputs, target| {
        for (tile, (&source, &slot)) in inputs[0].tiles.iter().zip(&target.tiles).enumerate() {
            let size = target.layout.tile_texels(tile, target.coding.cell.lanes()).map(|count| count as usize);
            plan.draw(
                Pass::new(program, slot, 1.0).texture("source", source).patches([Patch::new([0; 2], size, [0; 4])]),
            );
        }
    })
}

fn error([signal, spectrum]: [&[f32]; 2]) -> f64 {
    let (len, mut mistakes, mut squares) = (signal.len() / 2, 0.0, 0.0);
    for k in (0..len).step_by((len / 64) | 1) {
        let term = |[re, im]: [f64; 2], (at, pair): (usize, &[f32])| {
            let (sin, cos) = (-TAU * (at as u64 * k as u64 % len as u64) as f64 / len as f64).sin_cos();
            let [a, b] = [pair[0], pair[1]].map(f64::from);
            [re + a * cos - b * sin, im + a * sin + b * cos]
        };
        for (exact, &found) in signal.chunks(2).enumerate().fold([0.0; 2], term).into_iter().zip(&spectrum[2 * k..]) {
            (mistakes, squares) = (mistakes + (f64::from(found) - exact).powi(2), squares + exact * exact);
        }
    }
    (mistakes / squares).sqrt()
}

/// Measures `count` transforms of `len` complex numbers, in the device's floating storage.
///
/// # Errors
/// On the CPU device, if a size is past the limits, or if memory runs out.
pub fn fourier(device: &Device, [count, len]: [usize; 2], rounds: usize) -> Result<FourierReport> {
    let values = samples(element_count(&[count, len, 2])?, 1);
    let x = device.tensor_as([count, len, 2], &values, device.floating_storage())?;
    let program = Program::new(Shader::new("baseline-copy").pieces([glsl!("bench/copy.glsl")]), None);
    let recording = device.record(&[&x], |x| Ok(vec![x[0].fft()?]))?;
    let (spectra, last) = (recording.run(&[&x])?.to_vec::<f32>()?, 2 * len * count.saturating_sub(1));
    let error = error([&values[last..], &spectra[last..]]);
    let mut subjects: [Subject; 3] = [
        Box::new(|| copy(&program, &x).map(drop)),
        Box::new(|| recording.run(&[&x]).map(drop)),
        Box::new(|| x.fft().map(drop)),
    ];
    subjects.iter_mut().try_for_each(|subject| subject())?;
    let (times, info) = (medians(device, &mut subjects, rounds)?, device.info());
    let bound = if info.precision.is_single() { 2e-6 } else { 5e-3 } * if len > 4096 { 2.0 } else { 1.0 };
    Ok(FourierReport {
        renderer: info.renderer.clone(),
        copy_ms: times[0],
        recorded_ms: times[1],
        call_ms: times[2],
        error,
        within_bound: error <= bound,
    })
}
