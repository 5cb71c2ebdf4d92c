//! Times the host's part of a recording's draws, beside the bare GL calls.

use super::baseline::by_hand;
use super::timing::{median, milliseconds};
use crate::plan::{Pass, Patch, Program, Slot};
use crate::shader::{Shader, glsl};
use crate::{Device, Error, ErrorKind, Result, Tensor};

/// Each is of one texel, and reads the one before.
const DRAWS: usize = 128;

/// Times are medians, until the calls return and not until the GPU is done.
#[derive(Clone, Debug, serde::Serialize)]
pub struct RecordingReport {
    /// The device's renderer.
    pub renderer: String,
    /// For one draw of a recording, with its share of `Recording::run`.
    pub recorded_us: f64,
    /// For binding a framebuffer, a program and a texture, setting a uniform and the viewport, and drawing.
    pub bare_us: f64,
    /// For one draw as a plain call.
    pub eager_us: f64,
    /// The first time over the second.
    pub ratio: f64,
}

/// Measures a chain of tiny draws that cannot be fused.
///
/// # Errors
/// On the CPU device, or if the result is wrong.
pub fn recording(device: &Device, rounds: usize) -> Result<RecordingReport> {
    let program = Program::new(Shader::new("baseline-scale").pieces([glsl!("probe/scale.glsl")]), None);
    // Two factors that both leave a byte alone, so that each draw must set its uniform.
    let pass = |draw: usize, source, target| {
        let factors = [1.0 + (draw % 2) as f32 / 1024.0; 4];
        Pass::new(&program, target, 1.0).texture("source", source).uniform("factors", factors).patches([Patch::new(
            [0, 0],
            [1, 1],
            [0; 4],
        )])
    };
    let step = |x: Tensor, draw| {
        by_hand(&[&x], x.spec(), |plan, inputs, target| plan.draw(pass(draw, inputs[0].tiles[0], target.tiles[0])))
    };
    let bytes = [1u8, 20, 60, 100];
    let (x, spare) = (device.tensor([4], &bytes)?, device.tensor([4], &bytes)?);
    let recording = device.record(&[&x], |x| Ok(vec![(0..DRAWS).try_fold(x[0].clone(), step)?]))?;
    let engine = device.engine().ok_or_else(|| Error::invalid("the CPU device has no draws; choose a GPU"))?;
    let textures = [&x, &spare].map(|tensor| &**tensor.data.tiles()[0]);
    let subjects: [&dyn Fn() -> Result<()>; 3] = [
        &|| recording.run(&[&x]).map(drop),
        &|| engine.draw_bare(&[0, 1].map(|draw| pass(draw, Slot(0), Slot(1))), textures, DRAWS),
        &|| (0..DRAWS).try_fold(x.clone(), step).map(drop),
    ];
    let mut times = [(); 3].map(|()| Vec::new());
    for _ in 0..=rounds {
        for (subject, times) in subjects.iter().zip(&mut times) {
            device.finish()?;
            times.push(milliseconds(subject)? * 1e3 / DRAWS as f64);
        }
    }
    if recording.run(&[&x])?.to_vec::<u8>()? != bytes || spare.to_vec::<u8>()? != bytes {
        return Err(Error::new(ErrorKind::Driver, "a chain of copies is wrong; run `glesium selftest`"));
    }
    let [recorded_us, bare_us, eager_us] = times.map(median);
    Ok(RecordingReport {
        renderer: device.info().renderer.clone(),
        recorded_us,
        bare_us,
        eager_us,
        ratio: recorded_us / bare_us,
    })
}
