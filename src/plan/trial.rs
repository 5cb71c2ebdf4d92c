//! A shader together with the known answer that it must give before it is trusted.

use std::rc::Rc;

use super::uniform::Components;
use super::{Name, Uniform, Varyings, uniform};
use crate::format::{Coding, TexelType};
use crate::shader::{BitTextures, Shader};

#[derive(Debug)]
pub(crate) struct Program {
    pub shader: Shader,
    pub key: u128,
    /// `None` only for shaders whose caller checks their result itself.
    pub trial: Option<Trial>,
}

impl Program {
    pub fn new(shader: Shader, trial: Option<Trial>) -> Rc<Self> {
        Rc::new(Self { key: shader.key(), shader, trial })
    }

    /// The same for textures that hold floats as their bits.
    pub fn using(self: &Rc<Self>, bits: BitTextures) -> Rc<Self> {
        if bits.is_empty() {
            return Rc::clone(self);
        }
        // The defines go into the key.
        let mut shader = self.shader.clone().define("BIT_SAMPLERS", bits.samplers.join(" "));
        if bits.targets {
            shader = shader.define("WRITES_BITS", 1);
        }
        Self::new(Shader { bits, ..shader }, self.trial.clone())
    }
}

/// One draw of one texel, from small textures that repeat a texel or a few. Some drivers drop a shader that is too big,
/// or compile it wrongly, with no GL error; only a result shows that.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub textures: Vec<(Name, TexelType, Vec<u8>)>,
    pub uniforms: Vec<Uniform>,
    /// Every vector of the shader's `feed`, its length, and whether it comes from a buffer.
    pub feed: Option<([f32; 4], usize, bool)>,
    pub params: [u32; 4],
    /// For a shader that takes a mesh.
    pub varyings: Varyings,
    /// How to read the first element of each target. The expected value must not be that of a cleared texel.
    pub output: Coding,
    pub expected: f32,
    pub tolerance: f32,
}

impl Trial {
    pub fn expecting(output: Coding, expected: f32, tolerance: f32) -> Self {
        Self {
            textures: Vec::new(),
            uniforms: Vec::new(),
            feed: None,
            params: [0; 4],
            varyings: Varyings::default(),
            output,
            expected,
            tolerance,
        }
    }

    /// Adds a texture with `value` in every lane.
    pub fn texture(mut self, name: impl Into<Name>, coding: Coding, value: f32) -> Self {
        let texel = coding.cell.texel_type();
        let mut bytes = vec![0; texel.size()];
        coding.encode(&[value; 4][..coding.cell.lanes()], &mut bytes);
        self.textures.push((name.into(), texel, bytes));
        self
    }

    pub fn uniform(self, name: impl Into<Name>, numbers: impl Components) -> Self {
        self.uniforms([uniform(name, numbers)])
    }

    pub fn uniforms(mut self, uniforms: impl IntoIterator<Item = Uniform>) -> Self {
        self.uniforms.extend(uniforms);
        self
    }

    /// The wrong answer in `texel`, if it is one.
    pub fn mistake(&self, texel: &[u8]) -> Option<f32> {
        let mut found = [0.0];
        self.output.decode(&texel[..self.output.cell.size()], &mut found);
        let right = found[0].to_bits() == self.expected.to_bits() || (found[0] - self.expected).abs() <= self.tolerance;
        (!right).then_some(found[0])
    }
}
