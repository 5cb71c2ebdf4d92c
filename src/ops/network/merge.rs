//! The render targets of a pass that has several, and the pass that joins them.

use crate::format::{Coding, TexelType};
use crate::plan::{Builder, Pass, Program, Slot, Trial, Uniform, uniform};
use crate::shader::{Shader, glsl};

const SAMPLERS: [&str; 8] = ["part0", "part1", "part2", "part3", "part4", "part5", "part6", "part7"];

pub(super) struct Parts {
    pub slots: Vec<Slot>,
}

/// How the parts of `glsl/network/mix_channels.glsl` are made of blocks.
pub(super) fn block_uniforms(size: [usize; 2], quarter_pixels: usize, count: usize) -> [Uniform; 3] {
    [uniform("block_size", size), uniform("quarter_pixels", quarter_pixels), uniform("block_count", count)]
}

impl Parts {
    pub fn new(builder: &mut Builder<'_>, count: usize, size: [usize; 2]) -> Self {
        Self { slots: (0..count).map(|_| builder.texture(TexelType::Floats, size)).collect() }
    }

    /// A pass of `glsl/network/merge.glsl`, with no patches yet.
    pub fn merge(&self, target: Slot, in_blocks: bool) -> Pass {
        let mut shader = Shader::new(if in_blocks { "layer-merge-blocks" } else { "layer-merge-bands" })
            .flag("IN_BLOCKS", in_blocks)
            .flag("LOOPS", false)
            .pieces([glsl!("lib/cursor.glsl"), glsl!("network/merge.glsl")]);
        shader.instructions = 96;
        let trial = Trial::expecting(Coding::FLOAT, 2.5, 0.0)
            .texture(SAMPLERS[0], Coding::FLOAT, 2.5)
            .uniforms(block_uniforms([1; 2], 1, 1))
            .uniform("pixels_in_row", 1.0);
        let mut pass = Pass::new(&Program::new(shader, Some(trial)), target, 4.0).fetching(1);
        pass.textures
            .extend(SAMPLERS.into_iter().zip(self.slots.iter().cycle()).map(|(name, &slot)| (name.into(), slot)));
        pass
    }
}
