//! The known answer of a kernel's shader: what the interpreter gives its first element, from uniform textures.

use std::cell::Cell as Flag;

use super::Request;
use super::emit::{Emitted, TRIAL_CHANNEL, sampler_name};
use super::evaluate::function_of;
use super::interpret::first_values;
use super::ir::{Kind, Op};
use super::tiles::Tiling;
use crate::Result;
use crate::format::{Cell, Coding, HALF_RANGE, TexelType};
use crate::plan::Trial;

/// Every byte of the textures of even and of odd parameters. As floats they are about 0.75 and 3.
const BYTES: [u8; 2] = [0x3F, 0x40];
/// The most work, in fetches, that is worth repeating on the CPU: once for integers, and `RUNS` times for floats.
const MOST_WORK: [f64; 2] = [1e5, 2e3];
/// The first is undisturbed.
const RUNS: usize = 16;
/// An answer that roundings can move by more than this part of itself says too little.
const LOOSEST: f32 = 0.4;

/// The trial without its uniforms, and whether it has an answer. If not, it shows only that the shader draws.
pub(super) fn trial(request: &Request, emitted: &Emitted, tiling: &Tiling, live: &[bool]) -> Result<(Trial, bool)> {
    let known = known_answer(request, emitted, tiling, live)?;
    let has_answer = known.is_some();
    let mut trial = known.unwrap_or_else(|| match request.target.coding.cell {
        Cell::Float => Trial::expecting(Coding::FLOAT, TRIAL_CHANNEL, 1e-3),
        _ => Trial::expecting(Coding::WORD, f32::from_le_bytes([(TRIAL_CHANNEL * 255.0).round() as u8; 4]), 0.0),
    });
    let texture = |&sampler: &usize| {
        (sampler_name(sampler).into(), TexelType::Bytes, vec![BYTES[tiling.parameter_of(sampler).unwrap_or(0) % 2]; 4])
    };
    trial.textures = emitted.samplers.iter().map(texture).collect();
    Ok((trial, has_answer))
}

/// The bits of each element that the shader reads for `parameter`.
fn element(request: &Request, parameter: usize) -> u32 {
    let (byte, mut value) = (BYTES[parameter % 2], [0.0]);
    match request.inputs[parameter].map(|stored| stored.coding) {
        _ if request.call.holds_bytes(parameter) => return byte.into(),
        Some(coding) if coding.cell == Cell::Half => value = [f32::from(byte) / 255.0 * coding.exponent().exp2()],
        Some(coding) if coding.cell != Cell::Float => coding.decode(&[byte; 4][..coding.cell.size()], &mut value),
        _ => value = [f32::from(byte) / 255.0],
    }
    value[0].to_bits()
}

/// Floats have no one right answer. So the interpreter also runs with each of them disturbed, by several times what
/// the chip may round it, and how far that moves the answer is the tolerance.
fn known_answer(request: &Request, emitted: &Emitted, tiling: &Tiling, live: &[bool]) -> Result<Option<Trial>> {
    let Request { program, call, output, target, caps, exported, .. } = *request;
    let has_floats = program.nodes.iter().zip(live).any(|(node, live)| *live && node.kind == Kind::Float);
    // An export's reader compares the bits of a word, and the trial's textures hold no origin that a shader is made for.
    let is_comparable = !(exported && (has_floats || target.coding.cell != Cell::Word)) && call.origins.is_none();
    let is_known = is_comparable && tiling.rounds() == 1 && (program.natives.is_empty() || !has_floats);
    if !is_known || emitted.cost > MOST_WORK[usize::from(has_floats)] {
        return Ok(None);
    }
    let read = |parameter, lanes: &mut [u32]| {
        lanes.iter_mut().for_each(|lane| *lane = if *lane == u32::MAX { 0 } else { element(request, parameter) });
    };
    let held = if caps.gives_up_range() { HALF_RANGE } else { 1e-36..=1e36 };
    let (error, coins, is_held) = (if caps.half() { 4e-3 } else { 4e-5 }, Flag::new(1u32), Flag::new(true));
    let disturb = |op: &Op, lanes: &mut [u32]| {
        let is_function = matches!(op, &Op::Unary(op, _) if function_of(op).is_some());
        coins.set(coins.get().wrapping_mul(747_796_405).wrapping_add(2_891_336_453));
        // One run goes always up and one always down, as a chip that truncates does.
        let signs = coins.get() >> 16 & !0b110 | 0b010;
        for (run, bits) in lanes.iter_mut().enumerate() {
            let value = f32::from_bits(*bits);
            is_held.set(is_held.get() && (value == 0.0 || held.contains(&value.abs())));
            // Near its zeros, the error of a built-in is not relative.
            let size = if is_function { value + 1f32.copysign(value) } else { value };
            *bits = (value
                + size
                    * if run == 0 {
                        0.0
                    } else if signs >> run & 1 == 1 {
                        error
                    } else {
                        -error
                    })
            .to_bits();
        }
    };
    let root = program.outputs[output].values[0];
    let runs = first_values(program, call, live, &read, &disturb, if has_floats { RUNS } else { 1 }, root)?;
    let coding = if target.coding.cell == Cell::Unorm8 { Coding::BYTES } else { target.coding };
    let is_whole = program.nodes[root].kind != Kind::Float;
    let value = |bits: u32| if coding.cell == Cell::Unorm8 { f32::from(bits as u8) } else { f32::from_bits(bits) };
    let answer = value(runs[0]);
    let tolerance = 2.0 * runs.iter().map(|&bits| (value(bits) - answer).abs()).fold(0.0, f32::max);
    let is_telling = match is_whole && coding.cell == Cell::Word {
        true => runs.iter().all(|&bits| bits == runs[0]) && runs[0] << 1 != 0,
        false => tolerance < LOOSEST * answer.abs(),
    };
    Ok((is_telling && is_held.get()).then(|| Trial::expecting(coding, answer, tolerance)))
}
