//! Times a generated elementwise kernel beside a hand-written shader on the same storage.

use super::timing::{Subject, medians};
use crate::format::{Cell, element_count};
use crate::plan::{Pass, Patch, Program};
use crate::selftest::samples;
use crate::shader::{Shader, WORD_CODEC, glsl};
use crate::{Device, DeviceInfo, Error, ErrorKind, Kernel, Result};

const KERNEL: &str = "float kernel(float a, float x[], float y[]) { return a * x[thread.x] + y[thread.x]; }";
const FACTOR: f32 = 0.75;

/// Times are medians, of `a * x + y` into a new tensor.
#[derive(Clone, Debug, serde::Serialize)]
pub struct ElementwiseReport {
    /// The device, whose floating storage the tensors have.
    pub device: DeviceInfo,
    /// Elements in each tensor.
    pub len: usize,
    /// Through `Kernel::run`.
    pub kernel_ms: f64,
    /// With `glsl/bench/elementwise.glsl`.
    pub hand_written_ms: f64,
    /// The first time over the second.
    pub ratio: f64,
}

/// Measures both on `len` elements, having checked that both are right.
///
/// # Errors
/// On the CPU device, if memory runs out, or if a result is wrong.
pub fn elementwise(device: &Device, len: usize, rounds: usize) -> Result<ElementwiseReport> {
    element_count(&[len])?;
    let (xs, ys) = (samples(len, 1), samples(len, 2));
    let upload = |values| device.tensor_as([len], values, device.floating_storage());
    let (x, y) = (upload(&xs)?, upload(&ys)?);
    let kernel = Kernel::new(device, KERNEL)?;
    let shader = Shader::new("baseline-elementwise")
        .flag("FLOATS", x.data.coding.cell == Cell::Float)
        .pieces(WORD_CODEC)
        .pieces([glsl!("codec/float.glsl"), glsl!("expr/stored.glsl"), glsl!("bench/elementwise.glsl")]);
    let program = Program::new(shader, None);

    let generated = || kernel.run([len], &[FACTOR.into(), (&x).into(), (&y).into()]);
    let by_hand = || {
        super::baseline::by_hand(&[&x, &y], x.spec(), |plan, inputs, target| {
            for (tile, &slot) in target.tiles.iter().enumerate() {
                let texels = target.layout.tile_texels(tile, target.coding.cell.lanes()).map(|n| n as usize);
                let pass = Pass::new(&program, slot, 3.0)
                    .texture("x", inputs[0].tiles[tile])
                    .texture("y", inputs[1].tiles[tile]);
                plan.draw(pass.uniform("a", [FACTOR; 4]).patches([Patch::new([0, 0], texels, [0; 4])]));
            }
        })
    };
    // Two inputs below one and two operations, each rounded once.
    let tolerance = 8.0 * device.info().precision.unit_roundoff() as f32;
    for result in [generated()?, by_hand()?] {
        let mut errors = result.to_vec::<f32>()?.into_iter().zip(xs.iter().zip(&ys));
        if !errors.all(|(found, (x, y))| (found - (FACTOR * x + y)).abs() <= tolerance) {
            return Err(Error::new(ErrorKind::Driver, "an elementwise sum is wrong; run `glesium selftest`"));
        }
    }
    let mut subjects: [Subject; 2] = [Box::new(|| generated().map(drop)), Box::new(|| by_hand().map(drop))];
    let times = medians(device, &mut subjects, rounds)?;
    let (kernel_ms, hand_written_ms) = (times[0], times[1]);
    Ok(ElementwiseReport {
        device: device.info().clone(),
        len,
        kernel_ms,
        hand_written_ms,
        ratio: kernel_ms / hand_written_ms,
    })
}
