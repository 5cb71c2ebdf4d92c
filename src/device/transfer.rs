//! A readback that has been started and not yet waited for.

use super::{Engine, Tile};
use crate::context::EglFence;
use crate::format::{Cell, Layout};
use crate::plan::Allocation;
use crate::{ErrorKind, Result};

pub(crate) struct Transfer {
    /// A pixel buffer for each tile, or none: then the tiles are read once the GPU is done with them.
    buffers: Vec<Tile>,
    fence: Option<EglFence>,
}

impl Transfer {
    pub fn start(engine: &Engine, tiles: &[Tile], layout: Layout, cell: Cell) -> Result<Self> {
        let gl = engine.gl.enter()?;
        let stage = |(index, tile): (usize, &Tile)| {
            let size = layout.tile_texels(index, cell.lanes());
            let bytes = Allocation::Texture { texel: cell.texel_type(), size }.bytes();
            let buffer = engine.pool.lease(&gl, Allocation::Buffer { bytes, for_host: true })?;
            gl.stage(tile, size, &buffer).map(|()| buffer)
        };
        // Halves may have to be read as singles.
        let stages = engine.caps.pixel_buffers && cell != Cell::Half;
        let buffers = match tiles.iter().enumerate().filter(|_| stages).map(stage).collect::<Result<_>>() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Vec::new(),
            staged => staged?,
        };
        let fence = EglFence::insert();
        gl.set_fence(fence.is_none());
        gl.flush();
        gl.check("starting a readback").map(|()| Self { buffers, fence })
    }

    pub fn is_ready(&self, engine: &Engine) -> Result<bool> {
        let gl = engine.gl.enter()?;
        Ok(self.fence.as_ref().map_or_else(|| gl.fence_has_passed(), EglFence::has_passed))
    }

    pub fn finish(&self, engine: &Engine, tiles: &[Tile], layout: Layout, cell: Cell, cells: &mut [u8]) -> Result<()> {
        if !self.buffers.is_empty() {
            let gl = engine.gl.enter()?;
            let mut parts = self.buffers.iter().zip(cells.chunks_mut(layout.tile_len() * cell.size()));
            let done = parts.all(|(buffer, cells)| gl.read_buffer(buffer, cells));
            gl.check("a readback")?;
            if done {
                return Ok(());
            }
        }
        engine.download(tiles, layout, cell, cells)
    }
}
