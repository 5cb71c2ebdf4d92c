//! The image shaders, and their known answers.

use std::collections::HashMap;
use std::rc::Rc;

use crate::caps::Caps;
use crate::format::{Cell, Coding};
use crate::plan::{Program, Trial};
use crate::shader::{Piece, Shader, glsl};

const LEVELS: [Piece; 2] = [glsl!("codec/bytes.glsl"), glsl!("image/levels.glsl")];

/// Groups of four taps in a filter with no loop: enough for 3×3 weights.
const UNROLLED_GROUPS: usize = 3;
/// The uniform vectors that a filter needs besides its weights. On Vivante that includes its constants.
const FILTER_UNIFORMS: usize = 28;
/// Mesa would unroll a shorter loop, into more instructions than small chips have.
const LOOP_GROUPS: std::ops::RangeInclusive<usize> = 33..=64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ImageShader {
    Copy,
    Unpack,
    /// Into bytes as they are, or else into the cells of a lookup table.
    Pack {
        lookup: Option<Cell>,
        whole_pixels: bool,
    },
    Color {
        chroma: bool,
    },
    Alpha,
    Filter {
        table: bool,
        carry: bool,
    },
}

/// Composes each shader once for a plan.
pub(super) struct ImagePrograms {
    /// The most groups of four taps in one pass of a filter.
    pub groups: usize,
    made: HashMap<ImageShader, Rc<Program>>,
}

impl ImagePrograms {
    pub fn new(caps: &Caps, loops: bool) -> Self {
        let room = (caps.uniform_vectors as usize).saturating_sub(FILTER_UNIFORMS).min(caps.loop_iterations as usize);
        let loops = loops && room >= *LOOP_GROUPS.start();
        Self { groups: if loops { room.min(*LOOP_GROUPS.end()) } else { UNROLLED_GROUPS }, made: HashMap::new() }
    }

    pub fn loops(&self) -> bool {
        self.groups > UNROLLED_GROUPS
    }

    pub fn get(&mut self, kind: ImageShader) -> Rc<Program> {
        let groups = self.groups;
        let compose = || {
            let (mut shader, instructions, trial) = match kind {
                ImageShader::Copy => (Shader::new("image-copy").pieces([glsl!("image/copy.glsl")]), 12, moves()),
                ImageShader::Unpack => (Shader::new("image-unpack").pieces([glsl!("image/unpack.glsl")]), 40, moves()),
                ImageShader::Pack { lookup, whole_pixels } => pack(lookup, whole_pixels),
                ImageShader::Color { chroma } => color(chroma),
                ImageShader::Alpha => alpha(),
                ImageShader::Filter { table, carry } => filter(table, carry, groups),
            };
            shader.instructions = instructions;
            Program::new(shader, Some(trial))
        };
        Rc::clone(self.made.entry(kind).or_insert_with(compose))
    }
}

/// A shader, an estimate of its instructions, and its known answer.
type Composed = (Shader, u32, Trial);

fn turns_200_into(coding: Coding, expected: f32) -> Trial {
    Trial::expecting(coding, expected, 0.0).texture("source", Coding::BYTES, 200.0)
}

fn moves() -> Trial {
    turns_200_into(Coding::BYTES, 200.0).uniform("gain", 1.0)
}

fn pack(lookup: Option<Cell>, whole_pixels: bool) -> Composed {
    let coding = Coding::new(lookup.unwrap_or(Cell::Unorm8), Coding::BYTES.range);
    let shader = Shader::new(format!("image-pack-{}", coding.cell.storage()))
        .option("LOOKUP", lookup.is_some(), "-lookup")
        .option("WHOLE_PIXELS", whole_pixels, "-whole")
        .lanes(coding.cell)
        .pieces([glsl!("codec/bytes.glsl"), glsl!("lib/divide.glsl"), glsl!("image/pack.glsl")]);
    let trial = turns_200_into(coding, if lookup.is_some() { 25.0 } else { 200.0 }).texture("lookup", coding, 25.0);
    (shader, 128, Trial { params: [0, 0, 4, 0], ..trial.uniform("channel_count", [2.0, 0.5]) })
}

fn color(chroma: bool) -> Composed {
    let name = if chroma { "image-yuv" } else { "image-color" };
    let shader = Shader::new(name).flag("CHROMA", chroma).pieces(LEVELS).pieces([glsl!("image/color.glsl")]);
    let trial = turns_200_into(Coding::BYTES, 10.0 + 0.75 * 72.0)
        .texture("chroma", Coding::BYTES, 200.0)
        .uniform("row0", [0.5, 0.25, 0.0, 0.0])
        .uniform("middle", [10.0; 4]);
    (shader, 32, trial)
}

fn alpha() -> Composed {
    let shader = Shader::new("image-alpha").pieces(LEVELS).pieces([glsl!("image/alpha.glsl")]);
    (shader, 32, turns_200_into(Coding::BYTES, 157.0).uniform("is_alpha", [0.0, 0.0, 0.0, 1.0]))
}

fn filter(table: bool, carry: bool, groups: usize) -> Composed {
    let loops = groups > UNROLLED_GROUPS;
    let mut shader = Shader::new("image-filter")
        .option("TABLE", table, "-table")
        .option("CARRY", carry, "-carry")
        .option("UNROLLED", !loops, "-unrolled")
        .flag("LOOPS", loops)
        .define("GROUPS", groups)
        .repeat("EACH_GROUP", UNROLLED_GROUPS)
        .pieces(LEVELS)
        .pieces([glsl!("image/filter.glsl")]);
    shader.loop_iterations = if loops { groups as u32 } else { 0 };

    // Twelve taps of 72 that weigh 4/128 each make 27, and the carry adds 2 and a half.
    let mut trial = turns_200_into(Coding::BYTES, 100.0 + 2.0 * if carry { 29.5 } else { 27.0 })
        .texture("table", Coding::BYTES, 8.0)
        .texture("carry0", Coding::BYTES, 130.0)
        .texture("carry1", Coding::BYTES, 128.0)
        .uniform("along", [1.0, 0.0])
        .uniform("group_count", 3.0)
        .uniform("taps_in_row", 12.0)
        .uniform("sum_range", 128.0)
        .uniform("level_scale", 2.0)
        .uniform("first_level", 100.0)
        .uniform("first_group_row", 1.0)
        .uniform("high_byte_weight", 0.5)
        .uniform("carried", [1.0, 1.0 / 256.0, 0.0])
        .uniform("part", [0.0, 0.0, 0.0, 1.0]);
    trial.feed = (!table).then_some(([4.0; 4], groups, false));
    (shader, if loops { 128 } else { 240 }, trial)
}
