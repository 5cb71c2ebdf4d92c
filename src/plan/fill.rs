//! The shader that gives texels one colour.

use std::rc::Rc;

use super::{Program, Trial};
use crate::format::Coding;
use crate::shader::{BitTextures, Shader, glsl};

/// With `of_bits`, it fills textures that hold floats as integers, and otherwise any other.
pub(crate) fn fill_program(takes_mesh: bool, of_bits: bool) -> Rc<Program> {
    let (coding, expected) = if of_bits { (Coding::FLOAT, 0.2) } else { (Coding::BYTES, 51.0) };
    let trial = Trial::expecting(coding, expected, 0.0).uniform("colour", [0.2; 4]);
    let shader = Shader::new(if takes_mesh { "fill-mesh" } else { "fill" }).pieces([glsl!("ops/fill.glsl")]);
    Program::new(Shader { takes_mesh, ..shader }, Some(trial))
        .using(BitTextures { samplers: Vec::new(), targets: of_bits })
}
