//! The remap's shader, uniforms and known answer.

use std::rc::Rc;

use super::{Arrangement, Conversion, Finish, Side};
use crate::caps::Caps;
use crate::format::{Cell, Coding, ValueRange, wide};
use crate::ops::Activation;
use crate::plan::{Name, Program, Trial};
use crate::shader::{Shader, WORD_CODEC, glsl};

fn uses_native_floats(conversion: &Conversion) -> bool {
    conversion.source.cell == Cell::Float || conversion.target.cell == Cell::Float
}

pub(super) fn program(conversion: &Conversion, caps: &Caps, whole_texels: bool) -> Rc<Program> {
    let Conversion { source, target, finish, .. } = conversion;
    let [block_x, block_y] = conversion.block();
    let lanes_written = if conversion.lane_by_lane() { 1 } else { block_x * block_y };
    let (arrangement, arrangement_name) = match conversion.source_arrangement {
        Arrangement::Rows => (0, ""),
        Arrangement::Squares => (1, "-from-squares"),
        Arrangement::FoldedRows(_) => (2, "-from-folded-rows"),
        Arrangement::FoldedColumns(_) => (3, "-from-folded-columns"),
    };
    let (activation, activation_name) = match finish.activation {
        Activation::None => (0, ""),
        Activation::Sigmoid => (2, "-sigmoid"),
        Activation::Tanh => (3, "-tanh"),
        _ => (1, "-clamp"),
    };
    let scaled = finish.alpha != 1.0 && finish.addend.is_none() && finish.gain.is_none();
    let verb = if conversion.converts() { "convert" } else { "move" };
    let mut name = format!("{verb}-{:?}-{:?}{arrangement_name}", source.cell, target.cell).to_lowercase();
    let traits = [
        (conversion.target_in_squares, "-to-squares"),
        (whole_texels, "-whole"),
        (lanes_written < block_x * block_y, "-by-lane"),
        (scaled, "-scaled"),
        (finish.gain.is_some(), "-gain"),
        (finish.addend.is_some(), "-addend"),
        (true, activation_name),
    ];
    name.extend(traits.iter().filter(|(on, _)| *on).map(|(_, text)| *text));

    let mut shader = Shader::new(name)
        .define("SOURCE", source.cell as u8)
        .define("SOURCE_LANES", source.cell.lanes())
        .define("SOURCE_ARRANGEMENT", arrangement)
        .define("TARGET", target.cell as u8)
        .define("TARGET_BLOCK", format!("vec2({block_x}.0, {block_y}.0)"))
        .flag("TARGET_IN_SQUARES", conversion.target_in_squares)
        .define("LANES_WRITTEN", lanes_written)
        .flag("WHOLE_TEXELS", whole_texels)
        .flag("CONVERTS", conversion.converts())
        .flag("NATIVE_FLOATS", uses_native_floats(conversion))
        .flag("SCALED", scaled)
        .flag("GAIN", finish.gain.is_some())
        .flag("ADDEND", finish.addend.is_some())
        .define("ACTIVATION", activation)
        .pieces([glsl!("codec/cell.glsl"), glsl!("lib/divide.glsl"), glsl!("ops/remap_source.glsl")]);
    if conversion.converts() {
        shader = shader
            .pieces(WORD_CODEC)
            .pieces(uses_native_floats(conversion).then_some(glsl!("codec/float.glsl")))
            .pieces([glsl!("codec/split.glsl"), glsl!("codec/fixed.glsl")])
            .pieces([glsl!("lib/activation.glsl"), glsl!("ops/remap_convert.glsl")]);
    }
    shader = shader.pieces([glsl!("ops/remap.glsl")]);
    let per_element = if conversion.converts() { 160 } else { 32 };
    shader.instructions = per_element * if whole_texels { 1 } else { lanes_written as u32 };
    Program::new(shader, Some(trial(conversion, caps)))
}

/// The uniforms that do not depend on positions.
pub(super) fn uniforms(conversion: &Conversion, caps: &Caps) -> Vec<(Name, [f32; 4])> {
    let Conversion { source, target, finish, .. } = conversion;
    let real = |value: f32| if uses_native_floats(conversion) { [value; 4] } else { wide(value) };
    let mut uniforms = Vec::new();
    if let Arrangement::FoldedRows([width, rows]) | Arrangement::FoldedColumns([width, rows]) =
        conversion.source_arrangement
    {
        uniforms.push(("fold", [1.0 / width as f32, width as f32, rows as f32, 0.0]));
    }
    let codings = [(source, "source_range", "source_scale"), (target, "target_range", "target_scale")];
    for (coding, range, scale) in codings {
        if conversion.converts() && coding.cell.is_fixed() {
            uniforms.extend([(range, coding.range_uniform()), (scale, coding.scale_uniform(caps.half()))]);
        }
    }
    if finish.changes_values() {
        let origin = |side: Option<Side>| side.map_or([0.0; 2], |side| side.origin.map(|n| n as f32));
        let ([x, y], [z, w]) = (origin(finish.addend.map(|(_, side)| side)), origin(finish.gain));
        uniforms.extend([("alpha", real(finish.alpha)), ("side_origins", [x, y, z, w])]);
    }
    uniforms.extend(finish.addend.map(|(beta, _)| ("beta", real(beta))));
    if let Some([low, high]) = finish.activation.limits() {
        uniforms.extend([("clamp_low", real(low)), ("clamp_high", real(high))]);
    }
    uniforms.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// The same shader, with ranges and factors that make its answer telling.
fn trial(conversion: &Conversion, caps: &Caps) -> Trial {
    const VALUE: f32 = -1.25;
    const GAIN: f32 = 0.75;
    const ADDEND: f32 = 0.5;
    let known = |coding: Coding, range| if coding.cell.is_fixed() { Coding::new(coding.cell, range) } else { coding };
    let source = known(conversion.source, ValueRange::around_zero(2.0));
    let target = known(conversion.target, ValueRange::around_zero(if conversion.converts() { 3.0 } else { 2.0 }));
    let real = conversion.finish;
    let scales = real.alpha != 1.0 || real.gain.is_some() || real.addend.is_some();
    let finish = Finish {
        alpha: if scales { -0.5 } else { 1.0 },
        addend: real.addend.map(|(_, side)| (1.5, side)),
        activation: real.activation.limits().map_or(real.activation, |_| Activation::Clamp { min: -1.0, max: 0.25 }),
        ..real
    };
    let gain = finish.gain.map_or(1.0, |_| GAIN);
    let addend = finish.addend.map_or(0.0, |(beta, _)| beta * ADDEND);
    let expected = finish.activation.apply(finish.alpha * VALUE * gain + addend);
    let mut trial = Trial::expecting(target, expected, 0.03)
        .texture("source", source, VALUE)
        .texture("gain", source, GAIN)
        .texture("addend", source, ADDEND)
        .uniform("strides", [1.0, 0.0, 0.0, 1.0])
        .uniform("frame", [4.0, 0.25, 0.0, 0.0]);
    trial.uniforms.extend(uniforms(&Conversion { source, target, finish, ..*conversion }, caps));
    trial
}
