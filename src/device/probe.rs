//! Measures a device by drawing. What the driver claims is only a reason to try.

use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use super::{Engine, Executable, Monitor};
use crate::caps::{Caps, MAX_HALF_SIDE, MAX_SURFACE_SIDE, MIN_SIDE, Precision, Profile, Rounding, Workarounds};
use crate::format::{Cell, Layout};
use crate::plan::{Pass, Patch, Plan, Program, Role};
use crate::shader::{Shader, WORD_CODEC, glsl};
use crate::{Error, ErrorKind, Result};

// The flags of `glsl/probe/arithmetic.glsl`, each about 2^n or 2^-n.
const ADDS_TO_ONE: u8 = 1;
const ROUNDS_UP: u8 = 2;
const IS_NOT_FLUSHED: u8 = 4;
const IS_FINITE: u8 = 8;
const EXP2_IS_EXACT: u8 = 16;
const BYTE_IS_EXACT: u8 = 32;
const BYTE_IS_FINE: u8 = 64;

// The flags of `glsl/probe/functions.glsl`.
const SIN_IS_FINE: u8 = 1;
const EXP2_IS_FINE: u8 = 2;
const FLOOR_IS_LONG: u8 = 4;
const HAS_NAN: u8 = 8;

fn unusable(cause: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("this GPU cannot compute correctly: {cause}; use the cpu backend"))
}

/// Fills in the arithmetic, workarounds and addressing, and confirms floats.
/// Returns why floats that the driver offered are not used, if they are not.
pub(super) fn probe(engine: &mut Engine, profile: Profile) -> Result<Option<String>> {
    let claimed = engine.caps.clone();
    let older = claimed.in_older_dialect().map(|older| {
        (Caps { workarounds: Workarounds { glsl_es_100: true, ..older.workarounds }, ..older }, "in GLSL ES 1.00")
    });
    // Drivers keep compiled programs on disk, by their source. One bad entry must not condemn the GPU.
    let again = (claimed, "with shaders that the driver has not cached");
    [again].into_iter().chain(older).fold(measure(engine, profile, 0), |outcome, (caps, how)| match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Shader | ErrorKind::Driver) => {
            log::warn!("probing again {how}: {error}");
            engine.caps = caps;
            engine.pool.trim(&engine.gl.enter()?);
            measure(engine, profile, RandomState::new().hash_one(()))
        }
        outcome => outcome,
    })
}

/// `salt` goes into the source of each shader, and does nothing there.
fn measure(engine: &mut Engine, profile: Profile, salt: u64) -> Result<Option<String>> {
    let shader = |name| Shader::new(name).define("SALT", salt >> 33);
    measure_arithmetic(engine, shader("probe-arithmetic"))?;
    engine.caps.workarounds.fresh_upload_textures |= ignores_uploads_to_targets(engine)?;
    measure_functions(engine, shader("probe-functions"))?;
    let caps = &mut engine.caps;
    let surface_side = caps.side.min(MAX_SURFACE_SIDE);
    profile.lower_arithmetic(caps);
    caps.workarounds.inexact_bytes |= caps.precision.rounding != Rounding::Nearest;
    if caps.half() {
        caps.limit_side(MAX_HALF_SIDE);
        caps.workarounds.power_of_two_textures = true;
        (caps.workarounds.inexact_bytes, caps.workarounds.coarse_bytes) = (false, false);
    }

    let scale = Program::new(shader("probe-scale").pieces([glsl!("probe/scale.glsl")]), None);
    while let Some(mistake) = addressing_mistake(engine, &scale)? {
        let caps = &mut engine.caps;
        if !std::mem::replace(&mut caps.workarounds.power_of_two_textures, true) {
            continue;
        }
        caps.side /= 2;
        if caps.side < MIN_SIDE {
            return Err(unusable(&format!("it does not copy a small texture exactly ({mistake})")));
        }
    }

    super::probe_filtering::measure(engine, surface_side, shader("probe-filtering"))?;
    super::probe_floats::confirm(engine, &scale, shader("probe-sample"))
}

/// Draws from `size` texels into as many elements, `draws` times, and reads them back. `cells` are the source's and the target's.
pub(super) fn draw(
    engine: &Engine,
    pass: Pass,
    [from, cell]: [Cell; 2],
    size: [usize; 2],
    source: &[u8],
    draws: usize,
) -> Result<Vec<u8>> {
    let layout = Layout::of_texture([size[0] * from.lanes(), size[1]]);
    let tiles = engine.allocate(layout, from)?;
    engine.upload(&tiles, layout, from, source)?;
    let (mut plan, texels) = (Plan::default(), layout.tile_texels(0, cell.lanes()));
    let input = plan.slot(tiles[0].allocation, Role::Input);
    let output = plan.texture(&engine.caps, cell.texel_type(), texels, Role::Output);
    let patches = std::iter::repeat_n(Patch { at: [0, 0], size: texels, params: [0; 4] }, draws);
    plan.draw(Pass { targets: vec![output], ..pass.texture("source", input).patches(patches) });
    let mut result = vec![0; layout.len * cell.size()];
    let run = |gl| Executable::link(engine, &gl, plan.into(), false)?.run(engine, &gl, &tiles, &Monitor::default());
    engine.download(&engine.gl.enter().and_then(run)?, layout, cell, &mut result)?;
    Ok(result)
}

pub(super) fn pass_of(program: &Rc<Program>) -> Pass {
    Pass::new(program, crate::plan::Slot(0), 1.0)
}

/// Draws 16×16 texels, of which the nth reads n in its source's blue channel.
fn draw_counting(engine: &Engine, pass: Pass) -> Result<Vec<u8>> {
    let counting: Vec<u8> = (0..=255u8).flat_map(|n| [n.wrapping_mul(77), n.wrapping_mul(201), n, 0]).collect();
    draw(engine, pass, [Cell::Word; 2], [16, 16], &counting, 1).map_err(|error| match error.kind() {
        ErrorKind::Shader => unusable(&format!("it cannot run a shader of the size that the codecs need ({error})")),
        _ => error,
    })
}

/// The pool holds the two textures of the last draw.
fn ignores_uploads_to_targets(engine: &Engine) -> Result<bool> {
    let layout = Layout { len: 256, pitch: 16, tile_rows: 16 };
    let (written, mut read) = ([0xA5; 1024], [0; 1024]);
    let mut ignores = false;
    for tiles in [engine.allocate(layout, Cell::Word)?, engine.allocate(layout, Cell::Word)?] {
        engine.upload(&tiles, layout, Cell::Word, &written)?;
        engine.download(&tiles, layout, Cell::Word, &mut read)?;
        ignores |= read != written;
    }
    Ok(ignores)
}

fn measure_functions(engine: &mut Engine, shader: Shader) -> Result<()> {
    let is_single = !engine.caps.half();
    let pieces = [glsl!("codec/float.glsl"), glsl!("expr/repairs.glsl"), glsl!("probe/functions.glsl")];
    let program = Program::new(shader.pieces(WORD_CODEC).pieces(pieces), None);
    // A fifth of what `docs/kernels.md` allows a built-in; in halves, a little more than the series' own error.
    let [error, large] = if is_single { [4e-6, 5e9] } else { [5e-3, 1024.0] };
    let texels = draw_counting(engine, pass_of(&program).uniform("limits", [error, large, 3.125, 0.0]))?;
    if texels.chunks(4).zip(0..=255).any(|(texel, n)| texel[1] != n) {
        return Err(unusable("a draw of its built-in functions came back wrong"));
    }
    let lacks = |flag: u8| texels.chunks(4).any(|texel| texel[0] & flag == 0);
    engine.caps.workarounds = Workarounds {
        coarse_sin: lacks(SIN_IS_FINE),
        coarse_exp2: lacks(EXP2_IS_FINE),
        // Half arithmetic needs neither.
        short_floor: is_single && lacks(FLOOR_IS_LONG),
        no_nan: is_single && lacks(HAS_NAN),
        ..engine.caps.workarounds
    };
    Ok(())
}

fn measure_arithmetic(engine: &mut Engine, shader: Shader) -> Result<()> {
    let pieces = [glsl!("codec/split.glsl"), glsl!("probe/arithmetic.glsl")];
    let program = Program::new(shader.pieces(WORD_CODEC).pieces(pieces), None);
    let texels = draw_counting(engine, pass_of(&program).uniform("seeds", [1.0, 2.0, 0.5, 1.5]))?;
    if texels.chunks(4).zip(0..=255).any(|(texel, n)| texel[1..3] != [n, n]) {
        return Err(unusable(
            "a draw of known bytes came back wrong, so its shaders are too short or too coarse for the codecs",
        ));
    }

    let has = |n: usize, flag: u8| texels[4 * n] & flag != 0;
    // The first n, from `start` on, at which a flag is gone.
    let end_of = |flag: u8, start: usize| (start..255).find(|&n| !has(n, flag)).unwrap_or(255);
    let mantissa_bits = end_of(ADDS_TO_ONE, 1);
    let max_exponent = end_of(IS_FINITE, 2) - 1;
    let min_exponent = end_of(IS_NOT_FLUSHED, 0) - 1;
    // Three quarters of the last place round up, and three eighths do not.
    let nearest = has(mantissa_bits, ROUNDS_UP) && !has((mantissa_bits + 1).min(255), ROUNDS_UP);
    let precision = Precision {
        mantissa_bits: mantissa_bits as u32,
        rounding: if nearest { Rounding::Nearest } else { Rounding::Truncate },
        max_exponent: max_exponent as i32,
        min_exponent: -(min_exponent as i32),
        subnormals: min_exponent > max_exponent + 1,
    };
    if !precision.holds_half() {
        return Err(unusable(&format!("its arithmetic ({precision}) is below half precision")));
    }
    engine.caps.precision = precision;
    engine.caps.sampling_errors = std::array::from_fn(|n| {
        let sample = n as f32 / 256.0 + (f32::from(texels[4 * n + 3]) / 255.0 - 0.25) / 128.0;
        ((sample - n as f32 / 255.0) * 65_536.0).round() as i8
    });
    engine.caps.workarounds.inexact_exp2 = end_of(EXP2_IS_EXACT, 0) <= if precision.is_single() { 126 } else { 14 };
    engine.caps.workarounds.inexact_bytes = (0..256).any(|n| !has(n, BYTE_IS_EXACT));
    engine.caps.workarounds.coarse_bytes = (0..256).any(|n| !has(n, BYTE_IS_FINE));
    Ok(())
}

/// The first texel of the longest row, or of the longest column, that a copy gets wrong.
fn addressing_mistake(engine: &Engine, scale: &Rc<Program>) -> Result<Option<String>> {
    let odd = usize::from(!engine.caps.workarounds.power_of_two_textures);
    let (long, short) = (engine.caps.side as usize - odd, 2 + odd);
    let words: Vec<u32> = (0..(long * short) as u32).map(|index| index.wrapping_mul(0x9E37_79B9)).collect();
    let source = bytemuck::cast_slice(&words);
    for size in [[long, short], [short, long]] {
        let copy = draw(engine, pass_of(scale).uniform("factors", [1.0; 4]), [Cell::Word; 2], size, source, 1)?;
        let mut texels = copy.chunks(4).zip(source.chunks(4)).enumerate();
        if let Some((index, (found, expected))) = texels.find(|(_, (found, expected))| found != expected) {
            return Ok(Some(format!("texel {index} of {size:?} came back as {found:?}, not {expected:?}")));
        }
    }
    Ok(None)
}
