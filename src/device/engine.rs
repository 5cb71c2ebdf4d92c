//! A GL context with its pool and programs: what runs plans and moves tiles.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::executor::Executor;
use super::pool::{Lease, MemoryUse, Pool};
use super::programs::{Programs, ShaderSource};
use crate::Result;
use crate::caps::{Caps, Family};
use crate::format::{Cell, Layout};
use crate::gl::Gl;
use crate::plan::{Allocation, Pacer, Plan};

/// Small enough to stay in the processor's cache until the GPU has fetched it.
const UPLOAD_BUFFER: usize = 1 << 20;

/// One texture of a tensor.
pub(crate) type Tile = Rc<Lease>;

/// Gets the fraction of the work that is done, and stops the work by failing.
pub(crate) type Report<'a> = &'a dyn Fn(f64) -> Result<()>;

pub(crate) struct Engine {
    pub caps: Caps,
    /// Whether the user asked for single precision, which an exported kernel may lack.
    pub single_required: bool,
    pub pool: Pool,
    pub gl: Gl,
    pub(super) programs: Programs,
    pacer: RefCell<Pacer>,
}

impl Engine {
    pub(super) fn new(gl: Gl, caps: Caps, budget: Duration) -> Self {
        Self {
            caps,
            single_required: false,
            pool: Pool::default(),
            gl,
            programs: Programs::default(),
            pacer: RefCell::new(Pacer::new(budget)),
        }
    }

    /// Runs `plan` on the tiles for its input slots, and returns those of its output slots.
    ///
    /// Every shader is compiled and tried before the first draw, so a failure there changes nothing.
    pub fn run(&self, plan: &Plan, inputs: &[Tile], report: Report<'_>) -> Result<Vec<Tile>> {
        plan.check_limits(&self.caps)?;
        self.pool.reserve(plan.output_bytes().saturating_add(plan.peak_scratch_bytes()))?;
        let gl = self.gl.enter()?;
        let linked =
            plan.programs().map(|program| self.programs.get(&gl, &self.caps, program)).collect::<Result<Vec<_>>>()?;
        Executor::new(&gl, self, &mut self.pacer.borrow_mut(), plan, report).run(inputs, &linked)
    }

    /// Tiles for `layout`, with anything in them.
    pub fn allocate(&self, layout: Layout, cell: Cell) -> Result<Vec<Tile>> {
        let allocations = (0..layout.tile_count()).map(|tile| Allocation::Texture {
            texel: cell.texel_type(),
            size: self.caps.texture_size(layout.tile_texels(tile, cell.lanes())),
        });
        self.pool.reserve(allocations.clone().map(Allocation::bytes).sum())?;
        let gl = self.gl.enter()?;
        allocations.map(|allocation| self.pool.lease(&gl, allocation)).collect()
    }

    /// Writes `cells`, one for each element of `layout`.
    pub fn upload(&self, tiles: &[Tile], layout: Layout, cell: Cell, cells: &[u8]) -> Result<()> {
        // Where the GPU shares the host's memory, a buffer would only add a copy.
        let worth_a_buffer =
            self.caps.pixel_buffers && self.caps.family == Family::Nvidia && cells.len() >= 2 * UPLOAD_BUFFER;
        self.upload_with(worth_a_buffer && self.pool.available() >= UPLOAD_BUFFER, tiles, layout, cell, cells)
    }

    /// As `upload`, through a pixel buffer or else straight from `cells`.
    pub fn upload_with(&self, buffered: bool, tiles: &[Tile], layout: Layout, cell: Cell, cells: &[u8]) -> Result<()> {
        let gl = self.gl.enter()?;
        let buffer = buffered
            .then(|| self.pool.lease(&gl, Allocation::Buffer { bytes: UPLOAD_BUFFER, for_host: true }))
            .transpose()?;
        for part in layout.rectangles(0..layout.len) {
            let size = [part.size[0].div_ceil(cell.lanes()), part.size[1]].map(|n| n as u32);
            let cells = &cells[part.first * cell.size()..][..part.size[0] * part.size[1] * cell.size()];
            let (tile, top) = (&tiles[part.tile], part.at[1] as u32);
            match &buffer {
                // Only the last row can end within a texel.
                _ if part.size[0] % cell.lanes() != 0 => gl.upload(tile, top, size, &[cells, &[0; 16]].concat()),
                Some(buffer) => gl.upload_through(buffer, tile, top, size, cells)?,
                None => gl.upload(tile, top, size, cells),
            }
        }
        gl.check("an upload")
    }

    /// Reads as `upload` writes.
    pub fn download(&self, tiles: &[Tile], layout: Layout, cell: Cell, cells: &mut [u8]) -> Result<()> {
        let gl = self.gl.enter()?;
        for part in layout.rectangles(0..layout.len) {
            let size = [part.size[0].div_ceil(cell.lanes()), part.size[1]].map(|n| n as u32);
            let cells = &mut cells[part.first * cell.size()..][..part.size[0] * part.size[1] * cell.size()];
            if part.size[0] % cell.lanes() == 0 {
                gl.download(&tiles[part.tile], part.at[1] as u32, size, cells)?;
            } else {
                let mut row = vec![0; cells.len() + 16];
                gl.download(&tiles[part.tile], part.at[1] as u32, size, &mut row)?;
                cells.copy_from_slice(&row[..cells.len()]);
            }
        }
        gl.check("a readback")
    }

    pub fn memory(&self) -> MemoryUse {
        MemoryUse { programs: self.programs.count(), ..self.pool.usage() }
    }

    pub fn shader_sources(&self) -> Vec<ShaderSource> {
        self.programs.sources()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        match self.gl.enter() {
            Ok(gl) => {
                self.pool.trim(&gl);
                self.programs.delete(&gl);
                gl.set_fence(false);
                gl.delete_fixtures();
            }
            Err(error) => log::debug!("the device's GL objects are left to their context: {error}"),
        }
    }
}
