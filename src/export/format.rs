//! The export file, as `docs/export.md` describes it. Files outlive releases, so these
//! types share nothing with the planner's, and a change to them is a new version.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};

use crate::format::{Cell, Layout};
use crate::{ElementType, Format, Parameter, Result, ScalarType, Storage, ValueRange};

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Kernel {
    /// Only for people to read.
    pub profile: String,
    pub needs: Needs,
    pub parameters: Vec<Input>,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Needs {
    pub single_precision: bool,
    pub integers: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    pub name: String,
    #[serde(rename = "type")]
    pub value_type: Type,
    pub dimensions: usize,
    /// From version 2.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub image: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub array: Option<Array>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Output {
    pub name: String,
    #[serde(rename = "type")]
    pub value_type: Type,
    pub array: Array,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fixed_point: Option<FixedPoint>,
    /// An empty output has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<Program>,
}

/// Written as its GLSL name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Type {
    pub scalar: ScalarType,
    pub components: usize,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Array {
    pub shape: Vec<usize>,
    #[serde(deserialize_with = "spelled")]
    pub element: ElementType,
    #[serde(deserialize_with = "spelled")]
    pub storage: Storage,
    pub pitch: usize,
    pub tile_rows: usize,
}

/// What a float output is converted to after its passes.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FixedPoint {
    #[serde(deserialize_with = "spelled")]
    pub storage: Storage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Program {
    pub accepts: Vec<Accepted>,
    /// The array parameters whose floats go through the chip's arithmetic, and are not just moved.
    #[serde(default)]
    pub computes_with: Vec<usize>,
    pub instructions: u32,
    pub loop_iterations: u32,
    pub cost: f64,
    pub scratch: Vec<[u32; 2]>,
    pub passes: Vec<Pass>,
    pub trial: Trial,
    pub shader: Vec<String>,
    /// From version 2: the further shaders of a kernel that is split.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<Stage>,
}

/// One shader. Its fields are those that a program has for its first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stage {
    pub instructions: u32,
    pub loop_iterations: u32,
    pub cost: f64,
    pub trial: Trial,
    pub shader: Vec<String>,
}

/// The values of an integer argument for which a program is right.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Accepted {
    pub parameter: usize,
    pub component: usize,
    pub min: i64,
    pub max: i64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pass {
    /// From version 2: which of its program's stages it draws with, in place of the program's own shader.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<usize>,
    pub target: Texture,
    pub channels: u8,
    pub samplers: BTreeMap<String, Texture>,
    pub uniforms: BTreeMap<String, [Value; 4]>,
    pub patches: Vec<Patch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Texture {
    Input { parameter: usize, tile: usize },
    Output(usize),
    Scratch(usize),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Patch {
    pub at: [u32; 2],
    pub size: [u32; 2],
    pub params: [u32; 4],
}

/// One component of a uniform.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a number, or a rule for one")]
pub(crate) enum Value {
    Constant(Constant),
    Argument { parameter: usize, component: usize, read: Reading },
    Decoding { parameter: usize, decoding: usize },
}

/// A single. JSON has no number for one that is not finite.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a number, or its bits")]
pub(crate) enum Constant {
    Number(f64),
    Bits { bits: u32 },
}

/// How an argument's 32 bits become a float.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reading {
    Float,
    Int,
    Uint,
    Byte0,
    Byte1,
    Byte2,
    Byte3,
}

/// One texel to draw, and the first element that it must hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Trial {
    /// The bytes of every texel.
    pub samplers: BTreeMap<String, [u8; 4]>,
    pub uniforms: BTreeMap<String, [Constant; 4]>,
    pub expected_bits: u32,
    pub tolerance: f64,
}

fn spelled<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> std::result::Result<T, D::Error> {
    String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
}

impl TryFrom<String> for Type {
    type Error = String;

    fn try_from(name: String) -> std::result::Result<Self, String> {
        let scalars = [ScalarType::Float, ScalarType::Int, ScalarType::Uint, ScalarType::Bool];
        let mut all = scalars.into_iter().flat_map(|scalar| (1..=4).map(move |components| Self { scalar, components }));
        all.find(|&known| String::from(known) == name).ok_or_else(|| "unknown type".to_owned())
    }
}

impl From<Type> for String {
    fn from(value_type: Type) -> Self {
        value_type.scalar.name(value_type.components)
    }
}

impl Type {
    fn declare(self, name: &str, dimensions: usize) -> Parameter {
        Parameter::new(name, self.scalar, self.components, dimensions)
    }
}

impl Kernel {
    /// The earliest version that holds it, so that the most releases read it.
    pub fn version(&self) -> u64 {
        let is_new = |output: &Output| {
            output.declared().gives_levels_to(output.array.element)
                || output.program.as_ref().is_some_and(|program| !program.stages.is_empty())
        };
        1 + u64::from(
            self.parameters.iter().any(|input| input.image || input.dimensions > 3) || self.outputs.iter().any(is_new),
        )
    }

    /// Those of the inputs, and then those of the outputs.
    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        let inputs = self.parameters.iter().filter_map(|input| input.array.as_ref());
        inputs.chain(self.outputs.iter().map(|output| &output.array))
    }
}

impl Input {
    pub fn declared(&self) -> Parameter {
        if self.image { Parameter::image(&self.name) } else { self.value_type.declare(&self.name, self.dimensions) }
    }
}

impl Output {
    pub fn declared(&self) -> Parameter {
        self.value_type.declare(&self.name, 0)
    }
}

impl Pass {
    /// Its place in [`Program::shaders`].
    pub fn shader(&self) -> usize {
        self.stage.map_or(0, |stage| stage.saturating_add(1))
    }
}

impl Program {
    /// Its own, and then its stages.
    pub fn shaders(&self) -> Vec<Stage> {
        let Self { instructions, loop_iterations, cost, .. } = *self;
        let own = Stage { instructions, loop_iterations, cost, trial: self.trial.clone(), shader: self.shader.clone() };
        std::iter::once(own).chain(self.stages.iter().cloned()).collect()
    }

    /// Whether its floats have a single's range in half arithmetic too.
    pub fn keeps_range(&self) -> bool {
        self.shader.contains(&format!("#define {} 1", crate::expr::KEEPS_RANGE))
    }
    /// The parameter and component of each argument that reaches the shader as a float.
    pub fn float_arguments(&self) -> BTreeSet<(usize, usize)> {
        let values = self.passes.iter().flat_map(|pass| pass.uniforms.values().flatten());
        let float = |value: &Value| match *value {
            Value::Argument { parameter, component, read: Reading::Float } => Some((parameter, component)),
            _ => None,
        };
        values.filter_map(float).collect()
    }
}

impl Array {
    pub fn layout(&self) -> Layout {
        Layout { len: self.shape.iter().product(), pitch: self.pitch, tile_rows: self.tile_rows }
    }

    pub fn cell(&self) -> Cell {
        Cell::of(self.storage)
    }

    pub fn is_fixed_point(&self) -> bool {
        self.element == ElementType::F32 && self.storage.is_fixed()
    }

    /// The texels of each tile.
    pub fn tiles(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let (layout, lanes) = (self.layout(), self.cell().lanes());
        (0..layout.tile_count()).map(move |tile| layout.tile_texels(tile, lanes))
    }
}

impl FixedPoint {
    pub fn format(&self) -> Result<Format> {
        let range = self.range.map(|[min, max]| ValueRange::new(min as f32, max as f32)).transpose()?;
        Ok(Format { storage: self.storage, range })
    }
}

impl Constant {
    pub fn value(self) -> f32 {
        match self {
            Self::Number(number) => number as f32,
            Self::Bits { bits } => f32::from_bits(bits),
        }
    }
}

impl Reading {
    pub fn of(self, bits: u32) -> f32 {
        let bytes = bits.to_le_bytes().map(f32::from);
        match self {
            Self::Float => f32::from_bits(bits),
            Self::Int => bits as i32 as f32,
            Self::Uint => bits as f32,
            Self::Byte0 => bytes[0],
            Self::Byte1 => bytes[1],
            Self::Byte2 => bytes[2],
            Self::Byte3 => bytes[3],
        }
    }
}
