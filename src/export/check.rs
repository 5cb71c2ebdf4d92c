//! Holds a file to the rules of the format, so that nothing after this has to doubt it.

use std::collections::{HashMap, HashSet};

use super::damaged;
use super::format::{Array, Input, Kernel, Output, Pass, Program, Stage, Texture, Value};
use crate::caps::{MAX_HALF_SIDE, MAX_SIDE, MIN_SIDE};
use crate::format::element_count;
use crate::plan::ALL_CHANNELS;
use crate::signature::MOST_AXES;
use crate::{ElementType, Parameter, Result, ScalarType, Storage};

const MAX_DECLARATIONS: usize = 128;
const MAX_TILES: usize = 1 << 16;
const MAX_SAMPLERS: usize = 256;
const MAX_COST: f64 = 1e15;
/// The numbers that decode a fixed-point input.
const DECODINGS: usize = 6;

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged(otherwise)) }
}

/// Whether GLSL and C both take `name` as one word.
pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.len() <= 1024
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub(super) fn check(kernel: &Kernel) -> Result<()> {
    let Kernel { needs, parameters, outputs, .. } = kernel;
    require(!outputs.is_empty(), "it has no output")?;
    require(parameters.len() + outputs.len() <= MAX_DECLARATIONS, "it has too many parameters")?;
    require(needs.single_precision || !needs.integers, "it needs integers without single precision")?;
    check_names(parameters.iter().map(|input| &input.name))?;
    check_names(outputs.iter().map(|output| &output.name))?;

    kernel.arrays().try_for_each(|array| check_array(array, needs.single_precision))?;
    let tiles = kernel.arrays().map(|array| array.layout().tile_count());
    require(tiles.sum::<usize>() <= MAX_TILES, "its arrays have too many tiles")?;
    parameters.iter().try_for_each(check_input)?;
    outputs.iter().try_for_each(|output| check_output(kernel, output))
}

fn check_names<'a>(mut names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    require(names.all(|name| is_identifier(name) && seen.insert(name)), "a name is no identifier, or is used twice")
}

fn check_array(array: &Array, single_precision: bool) -> Result<()> {
    require(element_count(&array.shape).is_ok(), "an array is too large")?;
    let side = if single_precision { MAX_SIDE } else { MAX_HALF_SIDE } as usize;
    let pitch = (4..=side).contains(&array.pitch)
        && array.pitch % 4 == 0
        && (single_precision || array.pitch.is_power_of_two());
    let rows = (MIN_SIDE as usize..=side).contains(&array.tile_rows) && array.tile_rows.is_power_of_two();
    require(pitch && rows, "an array's tiles have an impossible size")?;
    let storage = match array.element {
        ElementType::F32 => array.storage != Storage::Half && (single_precision || array.storage != Storage::Float),
        ElementType::I32 | ElementType::U32 => array.storage == Storage::Rgba8,
        ElementType::U8 => array.storage == Storage::Unorm8,
    };
    require(storage, "an array's storage does not suit its elements")
}

fn check_input(input: &Input) -> Result<()> {
    let suits = match (&input.array, input.dimensions) {
        (None, 0) => !input.image,
        (Some(array), 1..=MOST_AXES) => input.declared().bind_tensor(&array.shape, array.element).is_ok(),
        _ => false,
    };
    require(suits, "a parameter does not suit its array")
}

fn check_output(kernel: &Kernel, output: &Output) -> Result<()> {
    let (declared @ Parameter { components, .. }, array) = (&output.declared(), &output.array);
    let shape = *components == 1 || array.shape.last() == Some(components);
    let is_levels = declared.gives_levels_to(array.element);
    let suits = shape && (is_levels || array.element == declared.element_types()[0]) && !array.is_fixed_point();
    require(suits, "an output does not suit its array")?;
    if let Some(fixed) = &output.fixed_point {
        let suits = array.element == ElementType::F32 && fixed.storage.is_fixed() && fixed.format().is_ok();
        require(suits, "an output's fixed-point format is impossible")?;
    }
    match (&output.program, array.layout().len) {
        (None, 0) => Ok(()),
        (Some(program), 1..) => check_program(kernel, array, program),
        _ => Err(damaged("an output has elements and no program, or the reverse")),
    }
}

/// The type of a scalar or vector parameter that has this component.
fn scalar(kernel: &Kernel, parameter: usize, component: usize) -> Option<ScalarType> {
    let input = kernel.parameters.get(parameter)?;
    (input.array.is_none() && component < input.value_type.components).then_some(input.value_type.scalar)
}

fn input_array(kernel: &Kernel, parameter: usize) -> Option<&Array> {
    kernel.parameters.get(parameter)?.array.as_ref()
}

fn check_program(kernel: &Kernel, array: &Array, program: &Program) -> Result<()> {
    let Program { accepts, scratch, .. } = program;
    for accepted in accepts {
        let whole = scalar(kernel, accepted.parameter, accepted.component).is_some_and(|of| of != ScalarType::Float);
        require(whole && accepted.min <= accepted.max, "a range is empty, or is not of an integer argument")?;
        let held = i64::from(i32::MIN)..=i64::from(u32::MAX);
        require(held.contains(&accepted.min) && held.contains(&accepted.max), "a range is wider than 32 bits")?;
    }
    let arrays = program.computes_with.iter().all(|&parameter| input_array(kernel, parameter).is_some());
    require(arrays, "a program computes with an array that does not exist")?;
    let sides = scratch.as_flattened().iter().all(|side| (1..=MAX_SIDE).contains(side));
    require(sides && scratch.len() <= MAX_TILES, "a scratch texture has an impossible size")?;
    let shaders = program.shaders();
    shaders.iter().try_for_each(check_shader)?;

    let tiles: Vec<_> = array.tiles().collect();
    // The channels of texels that have been drawn, in each texture.
    let mut drawn = HashMap::<Texture, u64>::new();
    for pass in &program.passes {
        let size = match pass.target {
            Texture::Output(tile) => tiles.get(tile),
            Texture::Scratch(index) => scratch.get(index),
            Texture::Input { .. } => None,
        };
        let size = size.ok_or_else(|| damaged("a pass draws into an input, or a texture that does not exist"))?;
        let Stage { trial, .. } = shaders.get(pass.shader()).ok_or_else(|| damaged("a pass has no shader"))?;
        let same_names =
            pass.samplers.keys().eq(trial.samplers.keys()) && pass.uniforms.keys().eq(trial.uniforms.keys());
        require(same_names, "a pass sets other samplers or uniforms than its trial")?;
        check_reads(kernel, pass, &drawn)?;
        let channels = drawn_channels(pass, *size)?;
        *drawn.entry(pass.target).or_default() += channels;
    }
    let (layout, lanes) = (array.layout(), array.cell().lanes());
    let filled = (0..tiles.len()).all(|tile| {
        let channels = (layout.tile_range(tile).len() * 4 / lanes) as u64;
        drawn.get(&Texture::Output(tile)).is_some_and(|&drawn| drawn >= channels)
    });
    require(filled, "its passes leave part of an output undrawn")
}

fn check_reads(kernel: &Kernel, pass: &Pass, drawn: &HashMap<Texture, u64>) -> Result<()> {
    let readable = |texture: &Texture| match *texture {
        Texture::Input { parameter, tile } => {
            input_array(kernel, parameter).is_some_and(|array| tile < array.layout().tile_count())
        }
        _ => *texture != pass.target && drawn.contains_key(texture),
    };
    require(pass.samplers.values().all(readable), "a pass reads its own target, or a texture that holds nothing")?;
    let known = |value: &Value| match *value {
        Value::Constant(_) => true,
        Value::Argument { parameter, component, .. } => scalar(kernel, parameter, component).is_some(),
        Value::Decoding { parameter, decoding } => {
            decoding < DECODINGS && input_array(kernel, parameter).is_some_and(Array::is_fixed_point)
        }
    };
    require(pass.uniforms.values().flatten().all(known), "a uniform comes from an argument that does not exist")
}

/// How many channels of texels `pass` draws in its target of `size`.
fn drawn_channels(pass: &Pass, size: [u32; 2]) -> Result<u64> {
    require((1..=ALL_CHANNELS).contains(&pass.channels) && !pass.patches.is_empty(), "a pass draws nothing")?;
    let mut texels = 0;
    for patch in &pass.patches {
        let inside =
            |axis: usize| patch.size[axis] > 0 && patch.at[axis].saturating_add(patch.size[axis]) <= size[axis];
        let params = patch.params.iter().all(|&param| param < MAX_SIDE);
        require(inside(0) && inside(1) && params, "a patch lies outside its target")?;
        texels += u64::from(patch.size[0] * patch.size[1]);
    }
    require(texels <= u64::from(size[0] * size[1]), "the patches of a pass overlap")?;
    Ok(texels * u64::from(pass.channels.count_ones()))
}

fn check_shader(Stage { cost, trial, shader, .. }: &Stage) -> Result<()> {
    require((1.0..=MAX_COST).contains(cost), "a program's cost is impossible")?;
    require(!shader.is_empty() && shader.iter().all(|line| !line.contains('\0')), "a shader is empty or not text")?;
    check_names(trial.samplers.keys().chain(trial.uniforms.keys()))?;
    require(trial.samplers.len() <= MAX_SAMPLERS, "a shader has too many samplers")?;
    // A shader that draws nothing must not pass.
    let expected = f32::from_bits(trial.expected_bits);
    let telling = trial.tolerance >= 0.0 && (expected.is_nan() || expected.abs() > trial.tolerance as f32);
    require(telling, "a trial expects a cleared texel")
}
