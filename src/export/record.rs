//! From a kernel's plans to the types of the file.

use std::collections::BTreeSet;

use super::format::{Accepted, Array, Constant, Pass, Patch, Program, Reading, Texture, Trial, Type, Value};
use crate::caps::{Caps, MAX_HALF_SIDE, Profile, Rounding};
use crate::expr::KernelPlan;
use crate::expr::ir::Kind;
use crate::expr::uniforms::{Rule, UniformSource};
use crate::format::{Stored, TexelType};
use crate::plan::{self, Feed, Role};
use crate::{ElementType, Error, ErrorKind, Parameter, Result};

/// What to plan for, so that the shaders are right on every device of their class of arithmetic.
pub(crate) fn portable_caps(device: &Caps, profile: Profile) -> Caps {
    let mut caps = device.clone();
    profile.lower_limits(&mut caps);
    profile.lower_arithmetic(&mut caps);
    caps.precision.rounding = Rounding::Truncate;
    (caps.surface_side, caps.filtering) = (0, None);
    if caps.half() {
        // The device may have fp24, and the next one only fp16.
        Profile::Mali400.lower_arithmetic(&mut caps);
        caps.limit_side(MAX_HALF_SIDE);
        caps.workarounds.power_of_two_textures = true;
        caps.native_integers = false;
        caps.drop_floats();
    }
    // The chips that lack NaN have neither float targets nor integers.
    caps.workarounds.no_nan = !caps.half() && !caps.float_targets && !caps.native_integers;
    caps
}

pub(crate) fn value_type(parameter: &Parameter) -> Type {
    Type { scalar: parameter.scalar_type, components: parameter.components }
}

pub(crate) fn array(shape: &[usize], element: ElementType, Stored { layout, coding }: Stored) -> Array {
    Array {
        shape: shape.to_vec(),
        element,
        storage: coding.cell.storage(),
        pitch: layout.pitch,
        tile_rows: layout.tile_rows,
    }
}

fn constant(value: f32) -> Constant {
    if value.is_finite() { Constant::Number(value.into()) } else { Constant::Bits { bits: value.to_bits() } }
}

/// `planned` is what `rule` gave for the call that was exported.
fn value(rule: Option<&Rule>, planned: f32) -> Value {
    match rule.copied() {
        Some(Rule::Number(UniformSource::Argument { parameter, component }, kind)) => {
            let read = match kind {
                Kind::Float => Reading::Float,
                Kind::Int => Reading::Int,
                _ => Reading::Uint,
            };
            Value::Argument { parameter, component, read }
        }
        Some(Rule::Byte(UniformSource::Argument { parameter, component }, byte)) => {
            let read = [Reading::Byte0, Reading::Byte1, Reading::Byte2, Reading::Byte3][byte as usize];
            Value::Argument { parameter, component, read }
        }
        Some(Rule::Coding { parameter, index }) => Value::Decoding { parameter, decoding: index },
        // No wildcard, so that a new rule cannot be frozen into a constant unnoticed.
        Some(Rule::Number(origin, _) | Rule::Byte(origin, _)) => match origin {
            UniformSource::Fixed(_) | UniformSource::Pass(_) | UniformSource::Argument { .. } => {
                Value::Constant(constant(planned))
            }
        },
        Some(Rule::Scaled(origin, ..) | Rule::Extended(origin, ..)) => match origin {
            UniformSource::Fixed(_) | UniformSource::Pass(_) => Value::Constant(constant(planned)),
            UniformSource::Argument { .. } => unreachable!("an export decodes its arguments from their bytes"),
        },
        Some(Rule::Trial) | None => Value::Constant(constant(planned)),
    }
}

/// `None` for a plan that draws nothing.
pub(crate) fn program(kernel_plan: &KernelPlan, inputs: &[Option<Stored>]) -> Result<Option<Program>> {
    let KernelPlan { plan, uniforms, accepted, decoded, .. } = kernel_plan;
    let Some(first) = plan.passes().next() else { return Ok(None) };
    let fits = |pass: &plan::Pass| {
        pass.program.key == first.program.key
            && matches!(pass.feed, Feed::None)
            && pass.targets.len() == 1
            && !pass.blend
    };
    let bytes_only = |trial: &&plan::Trial| trial.textures.iter().all(|(_, texel, _)| *texel == TexelType::Bytes);
    let Some(trial) = first.program.trial.as_ref().filter(bytes_only).filter(|_| plan.passes().all(fits)) else {
        return Err(Error::new(ErrorKind::Unsupported, "the export format cannot hold this kernel; run it directly"));
    };

    let mut input_tiles = inputs.iter().enumerate().flat_map(|(parameter, input)| {
        (0..input.map_or(0, |stored| stored.layout.tile_count())).map(move |tile| Texture::Input { parameter, tile })
    });
    let (mut output_tiles, mut scratch, mut textures) = ((0..).map(Texture::Output), Vec::new(), Vec::new());
    for slot in &plan.slots {
        textures.extend(match slot.role {
            Role::Input => input_tiles.next(),
            Role::Output => output_tiles.next(),
            Role::Scratch => {
                scratch.push(slot.allocation.size());
                Some(Texture::Scratch(scratch.len() - 1))
            }
        });
    }

    let passes = plan.passes().map(|pass| {
        let vectors =
            pass.uniforms.iter().zip(&uniforms.0).map(|(plan::Uniform { name, values: planned, .. }, rules)| {
                (name.to_string(), std::array::from_fn(|at| value(rules.get(at), planned[at])))
            });
        Pass {
            target: textures[pass.targets[0].0],
            channels: pass.channels,
            samplers: pass.textures.iter().map(|(name, slot)| (name.to_string(), textures[slot.0])).collect(),
            uniforms: vectors.collect(),
            patches: pass.patches.iter().map(|p| Patch { at: p.at, size: p.size, params: p.params }).collect(),
        }
    });
    let accepts = accepted.iter().filter(|accepted| accepted.kind != Kind::Float).map(|accepted| Accepted {
        parameter: accepted.parameter,
        component: accepted.component,
        min: accepted.range.lo,
        max: accepted.range.hi,
    });
    let texels = trial.textures.iter().map(|(name, _, bytes)| (name.to_string(), std::array::from_fn(|at| bytes[at])));
    let shader = &first.program.shader;
    let text = std::iter::once(shader.defines.as_str()).chain(shader.pieces.iter().map(|piece| &*piece.text));
    Ok(Some(Program {
        accepts: accepts.collect(),
        computes_with: decoded.iter().copied().collect::<BTreeSet<_>>().into_iter().collect(),
        instructions: shader.instructions,
        loop_iterations: shader.loop_iterations,
        cost: first.cost,
        scratch,
        passes: passes.collect(),
        trial: Trial {
            samplers: texels.collect(),
            uniforms: trial
                .uniforms
                .iter()
                .map(|uniform| (uniform.name.to_string(), uniform.values.map(constant)))
                .collect(),
            expected_bits: trial.expected.to_bits(),
            tolerance: trial.tolerance.into(),
        },
        shader: text.collect::<String>().lines().map(str::to_owned).collect(),
    }))
}
