//! The image shaders, and their known answers.

use std::collections::HashMap;
use std::rc::Rc;

use super::lines::{Combination, unrolled};
use super::pixels::Chroma;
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

/// How a warp finds a pixel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sampler {
    Nearest,
    /// By the chip's bilinear sampler.
    Filtered,
    /// From four fetches, in single precision.
    Computed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ImageShader {
    /// Whole pixels, from flat tiles or into them.
    Copy,
    Unpack,
    /// Into bytes as they are, or else into the cells of a lookup table. Fewer than three channels count as two.
    /// It reads a sheet, or `warps` a picture, with borders or without.
    Pack {
        cell: Cell,
        channels: usize,
        warps: Option<bool>,
    },
    Filter {
        table: bool,
        carry: bool,
    },

    // These end in `glsl/image/finish.glsl`.
    Sample,
    Paint,
    Color(Option<Chroma>),
    Alpha,
    Blend {
        is_bitwise: bool,
    },
    Composite,
    Cube,
    Line {
        combination: Combination,
        fetches: usize,
        axis: usize,
        folds: bool,
    },
    Around {
        is_median: bool,
    },
    Warp {
        sampler: Sampler,
        is_bordered: bool,
    },
    Remap,
}

/// Composes each shader once for a plan.
pub(super) struct ImagePrograms {
    /// The most groups of four taps in one pass of a filter.
    pub groups: usize,
    made: HashMap<(ImageShader, bool), Rc<Program>>,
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

    /// One that `looks_up` has a sampler called `lookup`.
    pub fn get(&mut self, kind: ImageShader, looks_up: bool) -> Rc<Program> {
        let groups = self.groups;
        let compose = || {
            let (mut shader, instructions, trial) = match kind {
                ImageShader::Copy => (Shader::new("image-copy").pieces([glsl!("image/copy.glsl")]), 12, moves()),
                ImageShader::Unpack => (Shader::new("image-unpack").pieces([glsl!("image/unpack.glsl")]), 40, moves()),
                ImageShader::Pack { cell, channels, warps } => pack(cell, channels, warps, looks_up),
                ImageShader::Filter { table, carry } => filter(table, carry, groups),
                _ => finished(of_pixels(kind), looks_up),
            };
            shader.instructions = instructions;
            Program::new(shader, Some(trial))
        };
        Rc::clone(self.made.entry((kind, looks_up)).or_insert_with(compose))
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

fn with_lookup(shader: Shader, looks_up: bool) -> Shader {
    shader.option("LOOKUP", looks_up, "-lookup").pieces(Some(glsl!("image/lookup.glsl")).filter(|_| looks_up))
}

fn finished((shader, instructions, trial): Composed, looks_up: bool) -> Composed {
    let trial = if looks_up { Trial { expected: 25.0, ..trial.texture("lookup", Coding::BYTES, 25.0) } } else { trial };
    (with_lookup(shader, looks_up).pieces([glsl!("image/finish.glsl")]), instructions + 24 * u32::from(looks_up), trial)
}

/// The shaders that have a `pixel`.
fn of_pixels(kind: ImageShader) -> Composed {
    let plain = |name: &str| Shader::new(format!("image-{name}")).pieces(LEVELS);
    let mapped = |name: &str| Shader { takes_mesh: true, ..plain(name) };
    let gives = |expected: f32| Trial { tolerance: 1.0, ..turns_200_into(Coding::BYTES, expected) };
    match kind {
        ImageShader::Paint => (
            plain("paint").pieces([glsl!("image/paint.glsl")]),
            2,
            Trial::expecting(Coding::BYTES, 51.0, 0.0).uniform("colour", [0.2; 4]),
        ),
        ImageShader::Color(chroma) => color(chroma, mapped(if chroma.is_some() { "yuv" } else { "color" })),
        ImageShader::Alpha => {
            let trial = turns_200_into(Coding::BYTES, 157.0).uniform("is_alpha", [0.0, 0.0, 0.0, 1.0]);
            (mapped("alpha").pieces([glsl!("image/alpha.glsl")]), 32, trial)
        }
        ImageShader::Blend { is_bitwise } => {
            let shader = mapped("blend").option("BITWISE", is_bitwise, "-xor").repeat("EACH_BIT", 8);
            let trial =
                gives(if is_bitwise { f32::from(200u8 ^ 96) } else { 75.0 }).texture("second", Coding::BYTES, 96.0);
            (shader.pieces([glsl!("image/blend.glsl")]), 96, trial.uniform("of_source", [0.0, 0.0, 1.0, 0.0]))
        }
        ImageShader::Composite => {
            let trial = gives(120.0).texture("second", Coding::BYTES, 100.0).texture("third", Coding::BYTES, 51.0);
            (mapped("composite").pieces([glsl!("image/composite.glsl")]), 12, trial)
        }
        ImageShader::Cube => {
            let trial = [("before", 9.0), ("cube", 77.0), ("cells", 255.0)].into_iter();
            let trial = trial.fold(gives(77.0), |trial, (name, level)| trial.texture(name, Coding::BYTES, level));
            (mapped("cube").pieces([glsl!("image/cube.glsl")]), 128, trial)
        }
        ImageShader::Line { combination, fetches, axis, folds } => line(combination, fetches, axis, folds, mapped),
        ImageShader::Around { is_median } => {
            let shader = plain(if is_median { "median" } else { "sobel" })
                .flag("MEDIAN", is_median)
                .pieces([glsl!("image/around.glsl")]);
            // A rise from one column to the next.
            let columns = [[10; 4], [30; 4], [40; 4], [40; 4]].concat();
            let mut trial = Trial::expecting(Coding::BYTES, if is_median { 30.0 } else { 120.0 }, 1.0);
            trial.textures.push(("source".into(), Cell::Unorm8.texel_type(), columns));
            (shader, 96, trial)
        }
        ImageShader::Warp { sampler, is_bordered } => {
            let is_computed = sampler == Sampler::Computed;
            let shader = Shader { takes_mesh: !is_computed, in_perspective: !is_computed, ..plain("warp") };
            let (shader, trial) = warping(shader, is_computed, is_bordered, gives(200.0));
            (shader, if is_computed { 64 } else { 12 }, trial)
        }
        ImageShader::Remap => {
            let trial = ["before", "xs", "ys"]
                .into_iter()
                .fold(gives(200.0), |trial, name| trial.texture(name, Coding::BYTES, 0.0));
            (plain("remap").pieces([glsl!("image/remap.glsl")]), 80, trial.uniform("places", [8.0; 2]))
        }
        _ => (mapped("sample").pieces([glsl!("image/sample.glsl")]), 2, turns_200_into(Coding::BYTES, 200.0)),
    }
}

/// Adds `glsl/image/warp.glsl`, and to a trial what leaves its texel as it is.
fn warping(shader: Shader, is_computed: bool, is_bordered: bool, mut trial: Trial) -> (Shader, Trial) {
    let shader = shader.option("COMPUTED", is_computed, "-computed").option("BORDERED", is_bordered, "-bordered");
    trial.varyings.params = [2.0; 4];
    (
        shader.pieces([glsl!("image/warp.glsl")]),
        trial.uniform("to_w", [0.0, 0.0, 1.0]).uniform("border_origin", [2.0; 4]),
    )
}

fn pack(cell: Cell, channels: usize, warps: Option<bool>, looks_up: bool) -> Composed {
    let coding = Coding::new(cell, Coding::BYTES.range);
    let name = format!("image-pack-{}{}", cell.storage(), ["", "", "", "-rgb", "-whole"][channels]);
    let shader = Shader::new(name)
        .define("CHANNELS", channels)
        .lanes(cell)
        .pieces([glsl!("codec/bytes.glsl"), glsl!("lib/divide.glsl")]);
    let trial = turns_200_into(coding, if looks_up { 25.0 } else { 200.0 }).texture("lookup", coding, 25.0);
    let trial = Trial { params: [0, 0, 4, 0], ..trial.uniform("channel_count", [2.0, 0.5]) };
    let (shader, trial) = match warps {
        Some(is_bordered) => warping(shader, true, is_bordered, trial),
        None => (shader.flag("COMPUTED", false), trial),
    };
    (with_lookup(shader, looks_up).pieces([glsl!("image/pack.glsl")]), if warps.is_some() { 200 } else { 128 }, trial)
}

fn color(chroma: Option<Chroma>, shader: Shader) -> Composed {
    let [y, u, v] =
        chroma.map_or([0; 3], |chroma| chroma.channels).map(|channel| ["x", "y", "z", "w"][usize::from(channel)]);
    let images = chroma.map_or(0, |chroma| 1 + u8::from(chroma.is_planar));
    let shader = shader.define("CHROMA", images).define("LUMA", y).define("U_AND_V", format_args!("{u}{v}"));
    let trial = turns_200_into(Coding::BYTES, 10.0 + 0.75 * 72.0)
        .texture("second", Coding::BYTES, 200.0)
        .texture("third", Coding::BYTES, 200.0)
        .uniform("row0", [0.5, 0.25, 0.0, 0.0])
        .uniform("middle", [10.0; 4]);
    (shader.pieces([glsl!("image/color.glsl")]), 32, trial)
}

fn line(combination: Combination, fetches: usize, axis: usize, folds: bool, new: impl Fn(&str) -> Shader) -> Composed {
    let pairs = fetches / 2;
    let (name, extreme) = match combination {
        Combination::Sum => ("blur", None),
        Combination::Least => ("erode", Some("min")),
        Combination::Largest => ("dilate", Some("max")),
    };
    let shader =
        new(&format!("{name}-{fetches}")).option("ACROSS", axis == 0, "-across").option("FOLDS", folds, "-folded");
    let shader = extreme.into_iter().fold(shader, |shader, function| shader.define("EXTREME", function));
    // Half the sum comes from the pairs, so that one which ends early shows.
    let trial = Trial {
        tolerance: 2.0,
        ..turns_200_into(Coding::BYTES, if extreme.is_some() || pairs > 0 && fetches % 2 == 1 { 200.0 } else { 100.0 })
    };
    let weight = if extreme.is_some() { 0.0 } else { 0.25 / pairs as f32 };
    let taps = |pair: usize| crate::plan::uniform(format!("taps{pair}"), [0.0, 0.0, weight, weight]);
    let trial = trial.uniforms((0..pairs).map(taps)).uniform("middle", [0.5; 4]);
    let pieces = [glsl!("image/line.glsl"), Piece::generated(unrolled(combination, fetches))];
    (shader.pieces(pieces), 8 + pairs as u32 * if folds { 10 } else { 6 }, trial)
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
