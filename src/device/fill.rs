//! Gives a whole texture one texel, by a draw: on PowerVR and Adreno 3xx drivers `glClear` is not to be relied on.

use std::rc::Rc;

use super::Engine;
use crate::Result;

use crate::gl::{Current, Linked, Object};
use crate::plan::{Pass, Patch, Program, Slot, fill_program};

pub(super) struct Filler {
    program: Rc<Program>,
    linked: Rc<Linked>,
}

impl Filler {
    /// With `of_bits`, it fills textures that hold floats as integers, and otherwise any other.
    pub fn new(engine: &Engine, gl: &Current<'_>, of_bits: bool) -> Result<Self> {
        let program = fill_program(false, of_bits);
        Ok(Self { linked: engine.programs.get(gl, &engine.caps, &program)?, program })
    }

    pub fn fill(&self, gl: &Current<'_>, texture: &Object, texel: [u8; 4]) -> Result<()> {
        let whole = Patch { at: [0, 0], size: texture.allocation.size(), params: [0; 4] };
        let colour = texel.map(|byte| f32::from(byte) / 255.0);
        let pass = Pass::new(&self.program, Slot(0), 1.0).uniform("colour", colour).patches([whole]);
        // The clear still saves a tiling GPU from loading the old contents.
        gl.begin(&gl.resolve(Rc::clone(&self.linked), &pass), &pass, |_| texture, Some(texel))?.alone(0, None);
        Ok(())
    }
}
