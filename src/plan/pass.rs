//! One shader run over some rectangles of its targets.

use std::borrow::Cow;
use std::rc::Rc;

use super::uniform::Components;
use super::{Program, Slot, Uniform, uniform};

pub(crate) type Name = Cow<'static, str>;

/// A colour mask that writes everything. Bit 0 is red.
pub(crate) const ALL_CHANNELS: u8 = 0b1111;

/// Patches smaller than this many texels are drawn together, if a pass has more than a few.
const SMALL_PATCH: f64 = 8192.0;
const FEW_PATCHES: usize = 4;

/// A rectangle of texels, with the four whole numbers that its fragments get from `patch_params()`.
///
/// The parameters must be below the device's texture side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Patch {
    pub at: [u32; 2],
    pub size: [u32; 2],
    pub params: [u32; 4],
}

impl Patch {
    pub fn new(at: [usize; 2], size: [usize; 2], params: [usize; 4]) -> Self {
        Self { at: at.map(|n| n as u32), size: size.map(|n| n as u32), params: params.map(|n| n as u32) }
    }

    pub fn texels(&self) -> f64 {
        f64::from(self.size[0]) * f64::from(self.size[1])
    }
}

/// Fills the shader's `feed` array anew for each patch. Offsets and lengths count vectors.
#[derive(Clone, Debug)]
pub(crate) enum Feed {
    None,
    /// Patch `i` sees a buffer from vector `i * stride`, through the block `feed_block`.
    Buffer {
        slot: Slot,
        stride: usize,
        len: usize,
    },
    /// Patch `i` sees `data` from vector `offset + i * stride`, as plain uniforms.
    Host {
        data: Rc<Vec<[f32; 4]>>,
        offset: usize,
        stride: usize,
        len: usize,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Pass {
    pub program: Rc<Program>,
    /// A sampler called `x` also gets the inverse of its size, in `uniform vec2 x_texel`,
    /// and the step to the next texel of a row in `uniform vec2 x_rightward`.
    pub textures: Vec<(Name, Slot)>,
    pub uniforms: Vec<Uniform>,
    pub feed: Feed,
    pub targets: Vec<Slot>,
    pub channels: u8,
    /// Whether results are added to what the target holds.
    pub blend: bool,
    pub patches: Vec<Patch>,
    /// The work in one fragment, counted in texture fetches or their like in arithmetic.
    pub cost: f64,
    /// The fetches of one fragment, unless that is one from each texture.
    pub fetches: Option<usize>,
    /// The vertices of the patches, if the shader takes a mesh.
    pub mesh: Option<Slot>,
    /// Whether its textures are sampled bilinearly.
    pub filters: bool,
}

impl Pass {
    pub fn new(program: &Rc<Program>, target: Slot, cost: f64) -> Self {
        Self {
            program: Rc::clone(program),
            textures: Vec::new(),
            uniforms: Vec::new(),
            feed: Feed::None,
            targets: vec![target],
            channels: ALL_CHANNELS,
            blend: false,
            patches: Vec::new(),
            cost,
            fetches: None,
            mesh: None,
            filters: false,
        }
    }

    pub fn texture(mut self, name: impl Into<Name>, slot: Slot) -> Self {
        self.textures.push((name.into(), slot));
        self
    }

    pub fn uniform(self, name: impl Into<Name>, numbers: impl Components) -> Self {
        self.uniforms([uniform(name, numbers)])
    }

    pub fn uniforms(mut self, uniforms: impl IntoIterator<Item = Uniform>) -> Self {
        self.uniforms.extend(uniforms);
        self
    }

    pub fn patches(mut self, patches: impl IntoIterator<Item = Patch>) -> Self {
        self.patches.extend(patches);
        self
    }

    pub fn fetching(self, fetches: usize) -> Self {
        Self { fetches: Some(fetches), ..self }
    }

    /// Whether one of its patches may share a draw call with its neighbours.
    pub fn batches(&self, patch: &Patch) -> bool {
        let is_among_many = self.patches.len() > FEW_PATCHES && patch.texels() < SMALL_PATCH;
        matches!(self.feed, Feed::None) && (self.mesh.is_some() || is_among_many)
    }

    /// Its draw calls, if none must be cut up to fit a submission.
    pub fn draw_calls(&self) -> usize {
        self.patches.chunk_by(|one, next| self.batches(one) && self.batches(next)).count()
    }

    /// The texture fetches of all its fragments.
    pub fn all_fetches(&self) -> u64 {
        self.fetches.unwrap_or(self.textures.len()) as u64 * self.patches.iter().map(Patch::texels).sum::<f64>() as u64
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let buffer = if let Feed::Buffer { slot, .. } = self.feed { Some(slot) } else { None };
        self.textures.iter().map(|(_, slot)| *slot).chain(buffer).chain(self.mesh).chain(self.targets.iter().copied())
    }

    pub(super) fn slots_mut(&mut self) -> impl Iterator<Item = &mut Slot> {
        let buffer = if let Feed::Buffer { slot, .. } = &mut self.feed { Some(slot) } else { None };
        self.textures.iter_mut().map(|(_, slot)| slot).chain(buffer).chain(&mut self.mesh).chain(&mut self.targets)
    }

    pub fn work(&self) -> f64 {
        self.cost * self.patches.iter().map(Patch::texels).sum::<f64>()
    }
}
