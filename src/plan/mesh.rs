//! Patches whose corners bring their own varyings, from a vertex buffer that is filled once.

use super::{Allocation, Builder, Patch, Role, Slot, Upload, UploadKind};
use crate::format::{Coding, Layout, Stored};

/// The corners of a rectangle's two triangles.
pub(crate) const CORNERS: [[u32; 2]; 6] = [[0, 0], [1, 0], [0, 1], [0, 1], [1, 0], [1, 1]];

/// What `glsl/dialect/mesh_vertex.glsl` hands on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Varyings {
    pub position: [f32; 2],
    pub params: [f32; 4],
    pub gain: [f32; 4],
    pub bias: [f32; 4],
}

/// The four attributes of one corner.
pub(crate) type MeshVertex = [[f32; 4]; 4];

impl Patch {
    /// `varyings` gets a corner's offset in the patch, in texels.
    pub fn vertices(&self, varyings: impl Fn([f64; 2]) -> Varyings) -> [MeshVertex; 6] {
        CORNERS.map(|corner| {
            let offset = [0, 1].map(|axis| corner[axis] * self.size[axis]);
            let [x, y] = [0, 1].map(|axis| (self.at[axis] + offset[axis]) as f32);
            let Varyings { position, params, gain, bias } = varyings(offset.map(f64::from));
            [[x, y, position[0], position[1]], params, gain, bias]
        })
    }
}

impl Builder<'_> {
    /// A mesh for a pass, from the vertices of each of its patches.
    pub fn upload_mesh(&mut self, vertices: &[[MeshVertex; 6]]) -> Slot {
        let cells = bytemuck::cast_slice(vertices).to_vec();
        let slot = self.plan.slot(Allocation::Vertices { bytes: cells.len() }, Role::Input);
        let stored = Stored { layout: Layout::flat(cells.len() / 4), coding: Coding::FLOAT };
        self.uploads.push(Upload { stored, cells, kind: UploadKind::Vertices });
        slot
    }
}
