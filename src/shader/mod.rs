//! Composes the files under `glsl/`, and generated text, into one source for a dialect.

mod bits;
mod codecs;
pub(crate) mod compact;
mod packing;

use std::borrow::Cow;
use std::fmt::{Display, Write};

pub(crate) use bits::BitTextures;
pub(crate) use codecs::{Real, WORD_CODEC};
#[cfg(test)]
pub(crate) use packing::OPAQUE_ZERO;
pub(crate) use packing::UniformPacking;

use crate::caps::{Caps, Dialect};

/// A file under `glsl/`.
macro_rules! glsl {
    ($path:literal) => {
        const {
            use $crate::shader::compact::compacted;
            const FILE: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/glsl/", $path));
            const TEXT: [u8; compacted::<0>(FILE).1] = compacted(FILE).0;
            $crate::shader::Piece::file(&TEXT)
        }
    };
}
pub(crate) use glsl;

/// FNV-1a, which can run at compile time.
const fn hashed(mut hash: u128, text: &str) -> u128 {
    let mut at = 0;
    while at < text.len() {
        hash = (hash ^ text.as_bytes()[at] as u128).wrapping_mul(1 << 88 | 0x13B);
        at += 1;
    }
    hash
}

const EMPTY_HASH: u128 = 0x6C62_272E_07BB_0142_62B8_2175_6295_C58D;

/// Some GLSL.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub text: Cow<'static, str>,
    pub hash: u128,
}

impl Piece {
    pub const fn file(bytes: &'static [u8]) -> Self {
        let Ok(text) = std::str::from_utf8(bytes) else { panic!("only whole comments were taken from the text") };
        Self { text: Cow::Borrowed(text), hash: hashed(EMPTY_HASH, text) }
    }

    /// Text that was generated or read from an export. Its uniforms are not packed.
    pub fn generated(text: String) -> Self {
        Self { hash: hashed(EMPTY_HASH, &text), text: Cow::Owned(text) }
    }
}

/// Which dialects a shader's text is right in, on a device that has GLSL ES 3.00 and so 1.00 too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialects {
    #[default]
    Any,
    /// It was generated with native integers.
    Own,
    /// It was generated without.
    Older,
}

/// A fragment shader before it is fitted to a dialect.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shader {
    /// For people.
    pub name: String,
    pub defines: String,
    pub pieces: Vec<Piece>,
    pub targets: u32,
    pub dialects: Dialects,
    /// Whether its varyings come from `glsl/dialect/mesh_vertex.glsl`.
    pub takes_mesh: bool,
    /// Whether those are interpolated in perspective. A corner's `w` is then one more than its first gain.
    pub in_perspective: bool,
    /// Planners leave it empty: see `Program::using`.
    pub bits: BitTextures,
    /// An estimate of its length on a chip with vector instructions.
    pub instructions: u32,
    /// Iterations of its loops in one fragment, at most.
    pub loop_iterations: u32,
}

impl Shader {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into().to_lowercase(), targets: 1, ..Self::default() }
    }

    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        // Writing to a `String` cannot fail.
        let _ = writeln!(self.defines, "#define {name} {value}");
        self
    }

    /// Requires a GLSL extension.
    pub fn extension(mut self, name: &str) -> Self {
        self.defines += &format!("#extension {name} : require\n");
        self
    }

    pub fn flag(self, name: &str, on: bool) -> Self {
        self.define(name, u8::from(on))
    }

    /// A flag that, where it is on, also adds `suffix` to the shader's name.
    pub fn option(mut self, name: &str, on: bool, suffix: &str) -> Self {
        self.name.extend(on.then_some(suffix));
        self.flag(name, on)
    }

    /// Defines `name(F)` as `F(0) F(1) ...`, which unrolls without a loop.
    pub fn repeat(self, name: &str, count: usize) -> Self {
        let calls: Vec<_> = (0..count).map(|index| format!("F({index})")).collect();
        self.define(&format!("{name}(F)"), calls.join(" "))
    }

    /// Adds those of `pieces` that it does not have yet.
    pub fn pieces(mut self, pieces: impl IntoIterator<Item = Piece>) -> Self {
        for piece in pieces {
            if self.pieces.iter().all(|own| own.hash != piece.hash) {
                self.pieces.push(piece);
            }
        }
        self
    }

    /// Adds to the estimate of its length.
    pub fn longer(mut self, instructions: u32) -> Self {
        self.instructions = self.instructions.saturating_add(instructions);
        self
    }

    /// A hash of its name and its source.
    pub fn key(&self) -> u128 {
        let head = hashed(hashed(EMPTY_HASH, &self.name), &self.defines);
        self.pieces.iter().fold(head, |hash, piece| hashed(hash.rotate_left(64) ^ piece.hash, "\n"))
    }

    pub fn vertex_source(&self, dialect: Dialect) -> String {
        let stage = if self.takes_mesh { glsl!("dialect/mesh_vertex.glsl") } else { glsl!("dialect/vertex.glsl") };
        let define = if self.in_perspective { "#define PERSPECTIVE\n" } else { "" };
        in_character_set(
            &[version_line(dialect), define, &glsl!("dialect/vertex_keywords.glsl").text, &stage.text].concat(),
        )
    }

    pub fn fragment_source(&self, caps: &Caps) -> (String, UniformPacking) {
        // Its name shows in a GPU debugger, and in the counts of `scripts/rigs/cost`.
        let name = self.name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let mut source = format!("{}// {name}\n", version_line(caps.dialect));
        if self.targets > 1 && caps.dialect == Dialect::Es100 {
            source += "#extension GL_EXT_draw_buffers : require\n";
        }
        let device = Self::new("")
            .define("TARGETS", self.targets)
            .flag("HIGHP", caps.highp)
            .flag("HALF", caps.half())
            .flag("TEXEL_FETCH", caps.native_integers)
            .flag("BIT_CASTS", caps.native_integers && !caps.half())
            .flag("INEXACT_EXP2", caps.workarounds.inexact_exp2)
            .flag("COARSE_EXP2", caps.workarounds.coarse_exp2)
            .flag("COARSE_SIN", caps.workarounds.coarse_sin)
            .flag("SHORT_FLOOR", caps.workarounds.short_floor)
            .flag("INEXACT_BYTES", caps.workarounds.inexact_bytes)
            .flag("COARSE_BYTES", caps.workarounds.coarse_bytes)
            .flag("COARSE_TARGETS", caps.workarounds.coarse_targets);
        source.extend([&*device.defines, &self.defines, &glsl!("dialect/fragment.glsl").text]);
        let (mut packing, mut body) = (UniformPacking::default(), String::new());
        for piece in &self.pieces {
            match &piece.text {
                Cow::Borrowed(file) => packing.rewrite(file, &mut body),
                Cow::Owned(generated) => body += generated,
            }
        }
        if !self.bits.is_empty() {
            source += &glsl!("dialect/bits.glsl").text;
            body = self.bits.rewritten(&body, self.targets);
        }
        (in_character_set(&(source + &body)), packing)
    }
}

/// Blanks the characters that GLSL ES 1.00 lacks. Only comments hold any, but it makes no exception for those.
pub(crate) fn in_character_set(source: &str) -> String {
    let allowed = |c: char| c.is_ascii_whitespace() || (c.is_ascii_graphic() && !r#""$'@\`"#.contains(c));
    source.replace(|c| !allowed(c), " ")
}

fn version_line(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Es100 => "#version 100\n",
        Dialect::Es300 => "#version 300 es\n",
        Dialect::Glsl120 => "#version 120\n",
        Dialect::Glsl330 => "#version 330 core\n",
    }
}
