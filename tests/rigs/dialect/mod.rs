//! The test dialect: GLSL ES 1.00 rewritten to compute as a low-end chip does.
//!
//! Every operation truncates, to fp32 or to fp16, and `exp2` and `log2` are a few bits off. The result
//! is GLSL ES 3.20, whose bit casts do the rounding.

mod rewriter;

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use glsl_lang::ast::TranslationUnit;
use glsl_lang::parse::{DefaultParse, ParseOptions};
use glsl_lang::transpiler::glsl::{FormattingState, show_translation_unit};
use glsl_lang::visitor::HostMut;

use crate::driver::Stage;
use rewriter::Rewriter;

/// How far `exp2` and `log2` are off, in units in the last place.
pub const NUDGE: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// As a VideoCore IV rounds.
    TruncatingSingle,
    /// That, with the chip's quirks: a `floor` through 32 bits, no NaN from products, and coarse built-ins.
    VideoCore,
    /// As a Mali-400 at its worst. Subnormals are flushed, and texels and varyings are narrowed too.
    TruncatingHalf,
}

impl Dialect {
    pub fn rewrite(self, stage: Stage, source: &str) -> String {
        let source = preprocess(source);
        match stage {
            Stage::Vertex => {
                format!("#version 320 es\n#define attribute in\n#define varying out\n{source}")
            }
            Stage::Fragment => self.prelude() + &rewrite_operations(&source),
        }
    }

    fn prelude(self) -> String {
        let half = self == Self::TruncatingHalf;
        let nudge = match self {
            Self::TruncatingSingle => NUDGE,
            Self::VideoCore => 2048,
            Self::TruncatingHalf => NUDGE << 13,
        };
        let mut prelude = format!(
            "#version 320 es
            #define RIG_HALF {}
            #define RIG_QUIRKS {}
            #define RIG_NUDGE {nudge}u
            #define varying in
            #define texture2D texture
            precision highp float;
            precision highp int;
            precision highp sampler2D;
            out vec4 rig_colour;\n",
            u8::from(half),
            u8::from(self == Self::VideoCore)
        );
        let types = [
            ["1", "float", "uint", "int"],
            ["2", "vec2", "uvec2", "ivec2"],
            ["3", "vec3", "uvec3", "ivec3"],
            ["4", "vec4", "uvec4", "ivec4"],
        ];
        for values in types {
            for (name, value) in ["SIZE", "REAL", "BITS", "WHOLE"].into_iter().zip(values) {
                writeln!(prelude, "#undef {name}\n#define {name} {value}").unwrap();
            }
            prelude += include_str!("operations.glsl");
        }
        prelude
    }
}

fn rewrite_operations(source: &str) -> String {
    let options = ParseOptions { default_version: 100, ..ParseOptions::default() };
    let (mut unit, ..) =
        TranslationUnit::parse_with_options(source, &options).unwrap_or_else(|error| panic!("{error} in:\n{source}"));
    unit.visit_mut(&mut Rewriter::default());
    let mut text = String::new();
    show_translation_unit(&mut text, &unit, FormattingState::default()).unwrap();
    text
}

/// GLSL's preprocessor is a subset of C's, and whoever links Rust has a C compiler.
pub fn preprocess(source: &str) -> String {
    let body =
        source.trim_start().strip_prefix("#version 100").unwrap_or_else(|| panic!("not GLSL ES 1.00:\n{source}"));
    let mut compiler = Command::new("cc")
        .args(["-E", "-P", "-w", "-undef", "-nostdinc", "-D__VERSION__=100"])
        .args(["-DGL_ES=1", "-DGL_FRAGMENT_PRECISION_HIGH=1", "-xc", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("the test dialect needs `cc`");
    let mut input = compiler.stdin.take().unwrap();
    input.write_all(body.as_bytes()).unwrap();
    drop(input);
    let output = compiler.wait_with_output().unwrap();
    assert!(output.status.success(), "cannot preprocess:\n{source}");
    String::from_utf8(output.stdout).unwrap()
}
