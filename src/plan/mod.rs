//! A plan is an operation as plain data: the textures that it needs and the draws that fill them.

mod builder;
mod fill;
mod grid;
mod limits;
mod liveness;
mod mesh;
mod pacer;
mod pass;
mod quad;
mod trial;
mod uniform;

pub(crate) use builder::{Builder, Caches, Mark, Target, Upload, UploadKind};
pub(crate) use fill::fill_program;
pub(crate) use grid::{Grid, Sheet};
pub(crate) use liveness::Liveness;
pub(crate) use mesh::{CORNERS, MeshVertex, Varyings};
pub(crate) use pacer::Pacer;
pub(crate) use pass::{ALL_CHANNELS, Feed, Name, Pass, Patch};
pub(crate) use quad::{Area, Quad};
pub(crate) use trial::{Program, Trial};
pub(crate) use uniform::{Uniform, uniform, with_inverse};

use crate::caps::Caps;
use crate::format::{Cell, Layout, TexelType};
use crate::shader::BitTextures;

/// One of a plan's textures or buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot(pub usize);

/// A texture or buffer to allocate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Allocation {
    Texture {
        texel: TexelType,
        size: [u32; 2],
    },
    /// Filled from a texture, and read by the host or else by shaders.
    Buffer {
        bytes: usize,
        for_host: bool,
    },
    /// The mesh of a pass.
    Vertices {
        bytes: usize,
    },
}

impl Allocation {
    pub fn of_tile(caps: &Caps, layout: Layout, cell: Cell, tile: usize) -> Self {
        let size = layout.tile_texels(tile, cell.lanes());
        Self::Texture {
            texel: cell.texel_type(),
            size: if layout.is_surface() { size } else { caps.texture_size(size) },
        }
    }
    pub fn bytes(self) -> usize {
        match self {
            Self::Texture { texel, size } => texel.size() * size[0] as usize * size[1] as usize,
            Self::Buffer { bytes, .. } | Self::Vertices { bytes } => bytes,
        }
    }

    /// The texels of a texture.
    pub fn size(self) -> [u32; 2] {
        match self {
            Self::Texture { size, .. } => size,
            Self::Buffer { .. } | Self::Vertices { .. } => [0; 2],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Supplied by the caller, in the order of the plan's input slots. It is never cleared.
    Input,
    /// Handed to the caller, in the order of the plan's output slots.
    Output,
    /// Lives from its first use to its last. It may be given a larger texture than it asks for.
    Scratch,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotInfo {
    pub allocation: Allocation,
    pub role: Role,
    /// What it is cleared to before its first draw, if texels that are not drawn matter.
    pub clear: Option<[u8; 4]>,
    /// Whether the plan has coordinates for this very size, so that a larger texture will not do.
    pub is_exact: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Draw(Pass),
    /// Copies the first `size` texels of a Float texture into a buffer, on the GPU.
    Stage {
        texture: Slot,
        size: [u32; 2],
        buffer: Slot,
    },
    /// The steps since the last label belong to this part of a recording.
    Label(usize),
}

impl Step {
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let (pass, staged) = match self {
            Self::Draw(pass) => (Some(pass), None),
            Self::Stage { texture, buffer, .. } => (None, Some([*texture, *buffer])),
            Self::Label(_) => (None, None),
        };
        pass.into_iter().flat_map(Pass::slots).chain(staged.into_iter().flatten())
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub slots: Vec<SlotInfo>,
    pub steps: Vec<Step>,
    /// The first tile of each operand that goes through plain half arithmetic, and what messages call it.
    pub narrowed: Vec<(Slot, String)>,
}

impl Plan {
    pub fn slot(&mut self, allocation: Allocation, role: Role) -> Slot {
        self.slots.push(SlotInfo { allocation, role, clear: None, is_exact: false });
        Slot(self.slots.len() - 1)
    }

    /// A texture of at least `size` texels, of which nothing is used that was not drawn.
    pub fn texture(&mut self, caps: &Caps, texel: TexelType, size: [u32; 2], role: Role) -> Slot {
        self.slot(Allocation::Texture { texel, size: caps.texture_size(size) }, role)
    }

    /// Makes the texels of `slot` that are not drawn hold `texel`, and not a stale NaN.
    pub fn clear(&mut self, slot: Slot, texel: [u8; 4]) {
        self.slots[slot.0].clear = Some(texel);
    }

    pub fn draw(&mut self, pass: Pass) {
        if !pass.patches.is_empty() {
            self.steps.push(Step::Draw(pass));
        }
    }

    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.steps.iter().filter_map(|step| if let Step::Draw(pass) = step { Some(pass) } else { None })
    }

    pub fn texel_type(&self, slot: Slot) -> Option<TexelType> {
        if let Allocation::Texture { texel, .. } = self.slots[slot.0].allocation { Some(texel) } else { None }
    }

    /// Whether the slot is a texture of floats, on a device that keeps those as integers.
    pub fn holds_bits(&self, slot: Slot, caps: &Caps) -> bool {
        caps.float_bits && self.texel_type(slot) == Some(TexelType::Floats)
    }

    /// The textures of one of its passes that hold floats as integers.
    pub fn bit_textures(&self, pass: &Pass, caps: &Caps) -> BitTextures {
        let holds_bits = |slot| self.holds_bits(slot, caps);
        let samplers = pass.textures.iter().filter(|(_, slot)| holds_bits(*slot)).map(|(name, _)| name.to_string());
        BitTextures { samplers: samplers.collect(), targets: holds_bits(pass.targets[0]) }
    }

    pub fn output_bytes(&self) -> usize {
        self.slots.iter().filter(|info| info.role == Role::Output).map(|info| info.allocation.bytes()).sum()
    }

    /// Adds the steps of `other`, with `inputs` and `outputs` for its slots of those roles.
    pub fn append(
        &mut self,
        other: Self,
        mut inputs: impl Iterator<Item = Slot>,
        mut outputs: impl Iterator<Item = Slot>,
    ) {
        let place = |info: &SlotInfo| {
            let given = match info.role {
                Role::Input => inputs.next(),
                Role::Output => outputs.next(),
                Role::Scratch => None,
            };
            let slot = given.unwrap_or_else(|| self.slot(info.allocation, info.role));
            info.clear.into_iter().for_each(|texel| self.clear(slot, texel));
            self.slots[slot.0].is_exact |= info.is_exact;
            slot
        };
        let places: Vec<_> = other.slots.iter().map(place).collect();
        self.narrowed.extend(other.narrowed.into_iter().map(|(slot, name)| (places[slot.0], name)));
        for mut step in other.steps {
            match &mut step {
                Step::Draw(pass) => pass.slots_mut().for_each(|slot| *slot = places[slot.0]),
                Step::Stage { texture, buffer, .. } => (*texture, *buffer) = (places[texture.0], places[buffer.0]),
                Step::Label(_) => {}
            }
            self.steps.push(step);
        }
    }
}
