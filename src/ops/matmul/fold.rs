//! Adds stacked partial sums as a tree, which keeps the error of a long sum near that of a short one.

use std::rc::Rc;

use crate::caps::Caps;
use crate::format::{Cell, Coding};
use crate::plan::{Pass, Patch, Plan, Program, Slot, Trial};
use crate::shader::{Shader, WORD_CODEC, glsl};

pub(super) struct Folder {
    program: Rc<Program>,
    partial: Coding,
    fan_in: usize,
}

impl Folder {
    pub fn new(partial: Coding, small: bool) -> Self {
        let floats = partial.cell == Cell::Float;
        let fan_in = match (floats, small) {
            (true, _) => 8,
            (false, false) => 4,
            (false, true) => 2,
        };
        let mut shader = Shader::new(format!("fold-{:?}-{fan_in}", partial.cell).to_lowercase())
            .flag("FLOATS", floats)
            .define("FAN_IN", fan_in)
            .pieces(WORD_CODEC)
            .pieces([glsl!("ops/fold.glsl")]);
        shader.instructions = if floats { 64 } else { 64 + 40 * fan_in as u32 };
        let trial =
            Trial { params: [0, 2, 1, 0], ..Trial::expecting(partial, 2.5, 0.0).texture("source", partial, 1.25) };
        Self { program: Program::new(shader, Some(trial)), partial, fan_in }
    }

    /// Adds the `count` entries of a stack, into entry `index` of `target`.
    pub fn fold(&self, plan: &mut Plan, caps: &Caps, entry: [usize; 2], stack: (Slot, usize), target: (Slot, usize)) {
        let (source, count) = stack;
        let sums = count.div_ceil(self.fan_in);
        let mut next_stack = || plan.scratch(caps, self.partial.cell.texel_type(), [entry[0], entry[1] * sums]);
        let (slot, index) = if sums == 1 { target } else { (next_stack(), 0) };
        let patches = (0..sums).map(|sum| {
            let first = sum * self.fan_in;
            let params = [first * entry[1], self.fan_in.min(count - first), entry[1], 0];
            Patch::new([0, (index + sum) * entry[1]], entry, params)
        });
        let cost = if self.partial.cell == Cell::Float { 32.0 } else { 64.0 };
        plan.draw(Pass::new(&self.program, slot, cost).texture("source", source).patches(patches));
        if sums > 1 {
            self.fold(plan, caps, entry, (slot, sums), target);
        }
    }
}
