//! Confirms by a draw each kind of float texture that the driver offers.

use std::rc::Rc;

use super::Engine;
use super::probe::{draw, pass_of};
use crate::format::{Cell, Coding, ValueRange};
use crate::plan::{Pass, Program};
use crate::shader::{Shader, glsl};
use crate::{ErrorKind, Result};

/// Drops the kinds that fail. Returns why float targets of the driver's own are not used, if they are not.
pub(super) fn confirm(engine: &mut Engine, scale: &Rc<Program>, sample: Shader) -> Result<Option<String>> {
    if engine.caps.half() {
        let offered = engine.caps.float_targets;
        engine.caps.drop_floats();
        return Ok(offered.then(|| "the arithmetic is below single precision".to_owned()));
    }
    let mut objection = None;
    while engine.caps.float_targets {
        engine.gl.float_bits = engine.caps.float_bits;
        let Some(found) = failure(engine, pass_of(scale), [Cell::Float; 2])? else { break };
        objection = objection.or(Some(found));
        engine.pool.trim(&engine.gl.enter()?);
        if engine.caps.float_bits { engine.caps.drop_float_targets() } else { engine.caps.use_float_bits() }
    }
    engine.gl.float_bits = engine.caps.float_bits;
    if engine.caps.float_blending {
        engine.caps.float_blending =
            failure(engine, Pass { blend: true, ..pass_of(scale) }, [Cell::Float; 2])?.is_none();
    }
    if engine.caps.float_sampling && !engine.caps.float_targets {
        let program =
            Program::new(sample.bits(Cell::Float).lanes(Cell::Float).pieces([glsl!("probe/sample.glsl")]), None);
        engine.caps.float_sampling = failure(engine, pass_of(&program), [Cell::Float, Cell::Word])?.is_none();
    }
    if engine.caps.half_targets {
        engine.caps.half_targets = failure(engine, pass_of(scale), [Cell::Half; 2])?.is_none();
    }
    Ok(objection)
}

/// What goes wrong when values in one cell are sampled, multiplied, rendered in another, perhaps blended, and read.
fn failure(engine: &Engine, pass: Pass, cells: [Cell; 2]) -> Result<Option<String>> {
    let finite = match cells[0] {
        Cell::Half => [1.0 + 1.0 / 1024.0, -65_504.0, 1.0 / 16_384.0, 12_344.0],
        _ => [1.000_000_1, -3.1e37, 1.7e-37, 12_345.678],
    };
    let source = [finite, [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::INFINITY]].concat();
    let (factors, draws) = ([2.0, 0.5, 4.0, 0.0], 1 + usize::from(pass.blend));
    let [from, to] = cells.map(|cell| Coding::new(cell, ValueRange::ZERO));
    let (mut given, mut found) = (vec![0; source.len() * from.cell.size()], [0.0; 8]);
    from.encode(&source, &mut given);
    match draw(engine, pass.uniform("factors", factors), cells, [2, 1], &given, draws) {
        Ok(bytes) => to.decode(&bytes, &mut found),
        Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Driver | ErrorKind::Shader) => {
            return Ok(Some("a test draw could not render to them".to_owned()));
        }
        Err(error) => return Err(error),
    }
    let expected = source.iter().zip(factors.iter().cycle()).map(|(value, factor)| value * factor * draws as f32);
    let mut pairs = found.into_iter().zip(expected);
    let wrong = pairs.find(|&(found, expected)| found != expected && !(found.is_nan() && expected.is_nan()));
    Ok(wrong.map(|(found, expected)| format!("a test draw gave {found} for {expected}")))
}
