//! Times work on a resident camera frame, beside the shaders that an app would write by hand.

use std::rc::Rc;

use super::baseline::by_hand;
use super::timing::{Subject, medians};
use crate::format::{Coding, ElementType};
use crate::plan::{Pass, Patch, Program};
use crate::shader::{Shader, glsl};
use crate::{Accuracy, Device, DeviceInfo, Edge, Error, ErrorKind, ResizeFilter, Result, Storage, Tensor, ValueRange};

/// Width and height.
const FRAME: [usize; 2] = [1280, 720];
const MODEL_INPUT: [usize; 2] = [224, 224];

/// One job of an [`ImagesReport`].
#[derive(Clone, Debug, serde::Serialize)]
pub struct ImageJob {
    /// For people.
    pub name: &'static str,
    /// Of its recording.
    pub draws: usize,
    /// As a recording.
    pub ms: f64,
    /// The same for the hand-written shaders.
    pub hand_written_ms: f64,
    /// The first time over the second.
    pub ratio: f64,
    /// The most levels by which it differs from the CPU device's result.
    pub levels_off: f32,
}

/// Times are medians, for 1280×720 RGBA.
#[derive(Clone, Debug, serde::Serialize)]
pub struct ImagesReport {
    /// The device.
    pub device: DeviceInfo,
    /// All jobs.
    pub jobs: Vec<ImageJob>,
}

/// One hand-written draw, and the size that it fills.
type Stage = (Rc<Program>, [usize; 2]);

fn stage(color: &str, size: [usize; 2]) -> Stage {
    let shader = Shader::new("baseline-image").define("COLOR", color).pieces([glsl!("bench/image.glsl")]);
    (Program::new(shader, None), size)
}

/// Weights out to four deviations, with two taps in each fetch.
fn gaussian(sigma: f64, size: [usize; 2]) -> Vec<Stage> {
    let weights =
        Vec::from_iter((0..=(4.0 * sigma + 0.5) as u32).map(|at| (-0.5 * (f64::from(at) / sigma).powi(2)).exp()));
    let total = 2.0 * weights.iter().sum::<f64>() - weights[0];
    let along = |[x, y]: [f64; 2]| {
        let pairs = weights[1..].chunks(2).zip(0..).map(|(pair, index)| {
            let both: f64 = pair.iter().sum();
            let offset = f64::from(2 * index + 2) - pair[0] / both;
            let [weight, x, y] = [both / total, offset * x, offset * y];
            format!(" + {weight:.9} * (tap({x:.9}, {y:.9}) + tap(-{x:.9}, -{y:.9}))")
        });
        stage(&format!("{:.9} * tap(0.0, 0.0){}", weights[0] / total, String::from_iter(pairs)), size)
    };
    [[1.0, 0.0], [0.0, 1.0]].map(along).into()
}

/// Shrinks by four, blurs there and enlarges.
fn shrunken_gaussian(sigma: f64) -> Vec<Stage> {
    let small = FRAME.map(|side| side / 4);
    let mean = stage("0.25 * (tap(1.0, 1.0) + tap(-1.0, -1.0) + tap(1.0, -1.0) + tap(-1.0, 1.0))", small);
    let rest = (sigma * sigma - 15.0 / 12.0 - 16.0 / 6.0).sqrt() / 4.0;
    [vec![mean], gaussian(rest, small), vec![stage("tap(0.0, 0.0)", FRAME)]].concat()
}

fn drawn(image: &Tensor, (program, size): &Stage) -> Result<Tensor> {
    let result = image.device().picture_spec(&[size[1], size[0], 4], ElementType::U8, Coding::BYTES)?;
    by_hand(&[image], result, |plan, inputs, target| {
        [inputs[0].tiles[0], target.tiles[0]].into_iter().for_each(|slot| plan.slots[slot.0].is_exact = true);
        let pass = Pass::new(program, target.tiles[0], 1.0).texture("source", inputs[0].tiles[0]);
        let pass = pass.uniform("scale", size.map(|side| 1.0 / side as f32));
        plan.draw(Pass { filters: true, ..pass.patches([Patch::new([0; 2], *size, [0; 4])]) });
    })
}

fn into_a_model(frame: &Tensor) -> Result<Tensor> {
    let small = frame.crop(0..720, 280..1000)?.resize(MODEL_INPUT, ResizeFilter::BilinearAliased)?.quarter_turns(-1)?;
    let steps = Storage::Unorm8.with_range(ValueRange::new(-1.0, 127.0 / 128.0)?);
    small.normalize(&[128.0; 3], &[128.0; 3])?.to_storage(steps)
}

/// Waves with hard edges between them, and a little noise.
fn frame(device: &Device) -> Result<Tensor> {
    let level = |at: usize| {
        let (x, y, channel) = (at / 4 % FRAME[0], at / 4 / FRAME[0], at % 4);
        let wave = (x as f64 / (9 + channel) as f64).sin() * (y as f64 / 13.0).cos();
        (60.0 + 50.0 * wave) as u8 + 120 * ((x / 97 + y / 61) % 2) as u8 + (at * 37 % 23) as u8
    };
    device.tensor([FRAME[1], FRAME[0], 4], &Vec::from_iter((0..4 * FRAME[0] * FRAME[1]).map(level)))
}

fn levels(image: &Tensor) -> Result<Vec<f32>> {
    Ok(match image.element_type() {
        ElementType::F32 => image.to_vec::<f32>()?.into_iter().map(|value| 128.0 * value).collect(),
        _ => image.to_vec::<u8>()?.into_iter().map(f32::from).collect(),
    })
}

/// Measures a colour matrix, two blurs, and the way into a model's input.
///
/// # Errors
/// On the CPU device, with textures too small for the frame, or if memory runs out.
pub fn images(device: &Device, rounds: usize) -> Result<ImagesReport> {
    const MIXTURE: [f32; 20] = [0.9, 0.1, 0., 0., 0., 0., 1., 0., 0., 0., 0., 0., 1., 0., 0., 0., 0., 0., 1., 0.];
    let (x, on_cpu) = (frame(device)?, frame(&Device::cpu())?);
    let Some(caps) = device.caps().filter(|caps| caps.surface_side as usize >= FRAME[0]) else {
        let message = "the baseline needs a GPU that filters textures of 1280 texels; choose another device";
        return Err(Error::new(ErrorKind::Unsupported, message));
    };
    let matrix = "mat4(0.9, 0, 0, 0, 0.1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1) * tap(0.0, 0.0)";
    let turned = "texture2D(source, vec2(0.78125 - place.y * 0.5625, place.x)) * 0.98 + 0.01";
    let wide = if caps.accuracy == Accuracy::Fast { shrunken_gaussian(10.0) } else { gaussian(10.0, FRAME) };
    type Job = fn(&Tensor) -> Result<Tensor>;
    let jobs: [(&str, Job, Vec<Stage>); 4] = [
        ("colour matrix", |x| x.color_matrix(&MIXTURE), vec![stage(matrix, FRAME)]),
        ("blur, sigma 2", |x| x.blur(2.0, Edge::Reflect), gaussian(2.0, FRAME)),
        ("blur, sigma 10", |x| x.blur(10.0, Edge::Reflect), wide),
        ("into a model", into_a_model, vec![stage(turned, MODEL_INPUT)]),
    ];
    let measure = |(name, job, stages): (&'static str, Job, Vec<Stage>)| {
        let own = device.record(&[&x], |x| Ok(vec![job(&x[0])?]))?;
        let written =
            device.record(&[&x], |x| Ok(vec![stages.iter().try_fold(x[0].clone(), |x, stage| drawn(&x, stage))?]))?;
        let pairs = levels(&own.run(&[&x])?)?.into_iter().zip(levels(&job(&on_cpu)?)?);
        let levels_off = pairs.fold(0.0, |worst, (found, expected)| (found - expected).abs().max(worst));
        let mut subjects = [&own, &written].map(|recording| Box::new(|| recording.run(&[&x]).map(drop)) as Subject<'_>);
        subjects.iter_mut().try_for_each(|subject| subject())?;
        let times = medians(device, &mut subjects, rounds)?;
        Ok(ImageJob {
            name,
            draws: own.draws(),
            ms: times[0],
            hand_written_ms: times[1],
            ratio: times[0] / times[1],
            levels_off,
        })
    };
    Ok(ImagesReport { device: device.info().clone(), jobs: jobs.into_iter().map(measure).collect::<Result<_>>()? })
}
