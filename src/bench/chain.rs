//! Times an 8-bit layer in the middle of a network, beside a shader that is written for its one shape.

use super::baseline::by_hand;
use super::network;
use super::timing::{Subject, medians};
use crate::format::{Coding, ElementType, Layout, Stored};
use crate::ops::network::LayerKind;
use crate::plan::{Pass, Patch, Program};
use crate::shader::{Shader, glsl};
use crate::tensor::{Data, Spec};
use crate::{Device, DeviceInfo, Error, ErrorKind, Recording, Result, Tensor};

const SHAPE: [usize; 4] = [1, 56, 56, 48];
/// The layers of two chains. What the longer takes more leaves out their ends.
const LENGTHS: [usize; 2] = [2, 18];

/// One kind of layer of a [`ChainReport`].
#[derive(Clone, Debug, serde::Serialize)]
pub struct ChainedLayer {
    /// `pointwise` or `depthwise`.
    pub name: &'static str,
    /// What one more layer adds to a recording.
    pub ms: f64,
    /// The same for the hand-written shader, with its weights in a texture.
    pub hand_written_ms: f64,
    /// The first time over the second.
    pub ratio: f64,
    /// The most steps by which two such layers differ from the CPU device's.
    pub steps_off: f32,
}

/// Times are medians, for 56×56×48.
#[derive(Clone, Debug, serde::Serialize)]
pub struct ChainReport {
    /// The device.
    pub device: DeviceInfo,
    /// Both kinds.
    pub layers: Vec<ChainedLayer>,
}

fn chain_of(x: &Tensor, length: usize, step: &dyn Fn(&Tensor) -> Result<Tensor>) -> Result<Recording> {
    x.device().record(&[x], |x| Ok(vec![(0..length).try_fold(x[0].clone(), |x, _| step(&x))?]))
}

fn texture(device: &Device, size: [usize; 2]) -> Result<Tensor> {
    let stored = Stored { layout: Layout::of_texture(size), coding: Coding::WORD };
    let bytes = Vec::from_iter((0..4 * stored.layout.len).map(|at| (at * 37 % 251) as u8));
    Ok(Spec { shape: vec![stored.layout.len], element: ElementType::U32, stored }
        .of(device, Data::upload(device, stored, &bytes)?.place))
}

fn measure(device: &Device, kind: LayerKind, rounds: usize) -> Result<ChainedLayer> {
    let (is_depthwise, planes, pixels) =
        (kind == LayerKind::Depthwise, SHAPE[3] / 4, network::pixels(SHAPE.iter().product()));
    let (name, size, terms) = if is_depthwise { ("depthwise", 3, 9) } else { ("pointwise", 1, planes) };
    let layer = |x: &Tensor| network::layer(x, kind, [size, 1], SHAPE[3]);
    let shader = Shader::new(format!("baseline-{name}")).flag("DEPTHWISE", is_depthwise).repeat("EACH_TERM", terms);
    let (program, weights) =
        (Program::new(shader.pieces([glsl!("bench/layer.glsl")]), None), texture(device, [64, 16])?);
    let written = |x: &Tensor| {
        by_hand(&[x, &weights], x.spec(), |plan, inputs, target| {
            let read = |plane: usize| if is_depthwise { [0, 64 * plane, plane, 0] } else { [1, 1, plane, 0] };
            let patches = (0..planes).map(|plane| Patch::new([1, 1 + 64 * plane], [SHAPE[2], SHAPE[1]], read(plane)));
            let pass = Pass::new(&program, target.tiles[0], 2.0 * terms as f64).texture("source", inputs[0].tiles[0]);
            plan.draw(pass.texture("weights", inputs[1].tiles[0]).patches(patches));
        })
    };
    let (x, stacked) = (network::upload(device, SHAPE, &pixels)?, texture(device, [64, 1024])?);
    let mut chains = Vec::new();
    for length in LENGTHS {
        chains.extend([(chain_of(&x, length, &layer)?, &x), (chain_of(&stacked, length, &written)?, &stacked)]);
    }
    let expected = (0..LENGTHS[0])
        .try_fold(network::upload(&Device::cpu(), SHAPE, &pixels)?, |x, _| layer(&x))?
        .to_vec::<f32>()?;
    let found = chains[0].0.run(&[&x])?.to_vec::<f32>()?;
    let worst = found.iter().zip(expected).fold(0.0, |worst, (found, expected)| (found - expected).abs().max(worst));
    let mut subjects =
        Vec::from_iter(chains.iter().map(|(chain, x)| Box::new(|| chain.run(&[x]).map(drop)) as Subject<'_>));
    subjects.iter_mut().try_for_each(|subject| subject())?;
    let times = medians(device, &mut subjects, rounds)?;
    let [ms, hand_written_ms] = [0, 1].map(|at| (times[at + 2] - times[at]) / (LENGTHS[1] - LENGTHS[0]) as f64);
    Ok(ChainedLayer {
        name,
        ms,
        hand_written_ms,
        ratio: ms / hand_written_ms,
        steps_off: (worst / network::STEPS.scale).round(),
    })
}

/// Measures a 1×1 convolution and a depthwise 3×3 one.
///
/// # Errors
/// On the CPU device, with textures of under 1024 texels, or if a layer fails.
pub fn chain(device: &Device, rounds: usize) -> Result<ChainReport> {
    if device.caps().is_none_or(|caps| caps.side < 1024) {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "the baseline needs a GPU with textures of 1024 texels; choose another device",
        ));
    }
    let layers = [LayerKind::Convolution, LayerKind::Depthwise].into_iter().map(|kind| measure(device, kind, rounds));
    Ok(ChainReport { device: device.info().clone(), layers: layers.collect::<Result<_>>()? })
}
