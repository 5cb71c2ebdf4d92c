//! Measures how exactly a chip interpolates a varying and filters by it, along the longest row and column of a picture.

use std::rc::Rc;

use super::{Engine, Executable, Monitor};
use crate::Result;
use crate::caps::Filtering;
use crate::format::{Cell, Layout};
use crate::plan::{Allocation, Pass, Patch, Plan, Program, Role, Varyings};
use crate::shader::{Shader, glsl};

/// In levels between black and white: a quarter of a texel, within which the nearest texel is still the right one.
const MOST_ERROR: f64 = 64.0;

pub(super) fn measure(engine: &mut Engine, side: u32, shader: Shader) -> Result<()> {
    let program = Program::new(Shader { takes_mesh: true, ..shader }.pieces([glsl!("probe/filtering.glsl")]), None);
    // Each is far from its neighbours, by an amount that rounds in its own way.
    let levels =
        Vec::from_iter((1..side).map(|at| (at.wrapping_mul(0x9E37_79B9) >> 28) as u8 ^ [0, 255][at as usize % 2]));
    let (across, down) = (errors(engine, &program, &levels, 0)?, errors(engine, &program, &levels, 1)?);
    let [between_texels, at_centres, stored] = [0, 1, 2].map(|kind| across[kind].max(down[kind]));
    // Half arithmetic is itself coarser.
    engine.caps.workarounds.coarse_targets = stored > 0.0 && !engine.caps.half();
    let is_usable = between_texels.max(at_centres) < MOST_ERROR;
    engine.caps.filtering = is_usable.then_some(Filtering { between_texels, at_centres });
    engine.caps.surface_side = if is_usable { side } else { 0 };
    log::debug!(
        "the bilinear sampler is off by {between_texels:.2} levels between texels, and {at_centres:.2} at their centres"
    );
    Ok(())
}

/// The largest error along `axis` at places that drift from one texel's centre to the next; at the centres; and of the target's rounding.
fn errors(engine: &Engine, program: &Rc<Program>, levels: &[u8], axis: usize) -> Result<[f64; 3]> {
    let (len, count) = (levels.len(), levels.len() - 1);
    let turned = |along: usize, across: usize| if axis == 0 { [along, across] } else { [across, along] };
    let (source, target) = (Layout::of_surface(turned(len, 1)), Layout::of_surface(turned(count, 2)));
    let place = |line: usize, at: f64| at + if line == 0 { at / count as f64 } else { 0.0 };

    let patches = [0, 1].map(|line| Patch::new(turned(0, line), turned(count, 1), [0; 4]));
    let vertices = [0, 1].map(|line| {
        patches[line].vertices(|offset| {
            let mut position = [0.5; 2];
            position[axis] = ((place(line, offset[axis] - 0.5) + 0.5) / len as f64) as f32;
            Varyings { position, ..Varyings::default() }
        })
    });
    let mut tiles = engine.allocate(source, Cell::Unorm8)?;
    engine.upload(&tiles, source, Cell::Unorm8, &Vec::from_iter(levels.iter().flat_map(|&level| [level; 4])))?;
    tiles.push(engine.vertices(bytemuck::cast_slice(&vertices))?);
    let mut plan = Plan::default();
    let [texture, mesh] = [0, 1].map(|input| plan.slot(tiles[input].allocation, Role::Input));
    let output = plan.slot(Allocation::of_tile(&engine.caps, target, Cell::Unorm8, 0), Role::Output);
    plan.draw(Pass {
        mesh: Some(mesh),
        filters: true,
        ..Pass::new(program, output, 1.0).texture("source", texture).patches(patches)
    });

    let mut texels = vec![[0u8; 4]; 2 * count];
    let run = |gl| Executable::link(engine, &gl, plan.into(), false)?.run(engine, &gl, &tiles, &Monitor::default());
    engine.download(&engine.gl.enter().and_then(run)?, target, Cell::Unorm8, texels.as_flattened_mut())?;
    let error = |line: usize, at: usize| {
        let [whole, fraction, ..] = texels[if axis == 0 { line * count + at } else { 2 * at + line }].map(f64::from);
        let share = place(line, at as f64) - at as f64;
        let exact = f64::from(levels[at]) * (1.0 - share) + f64::from(levels[at + 1]) * share;
        (whole + (fraction - 128.0) / 128.0 - exact).abs()
    };
    let [between, centres] = [0, 1].map(|line| (0..count).map(|at| error(line, at)).fold(0.0, f64::max));
    Ok([between, centres, texels.iter().any(|&[whole, _, up, down]| up != whole || down != whole).into()])
}
