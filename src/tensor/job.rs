//! Ties a plan's slots to tensors, and runs the first of several plans whose shaders work.

use super::{Data, Place};
use crate::caps::Caps;
use crate::device::{Engine, Tile};
use crate::format::{Coding, Layout};
use crate::plan::{Grid, Plan, Role};
use crate::{Device, Error, ErrorKind, Result};

pub(crate) struct Job<'a> {
    device: &'a Device,
    engine: &'a Engine,
    /// Declares the inputs and outputs, and has no steps.
    pub base: Plan,
    inputs: Vec<Tile>,
}

impl<'a> Job<'a> {
    /// `None` on the CPU device.
    pub fn on(device: &'a Device) -> Option<Self> {
        Some(Self { device, engine: device.engine()?, base: Plan::default(), inputs: Vec::new() })
    }

    pub fn caps(&self) -> &'a Caps {
        &self.engine.caps
    }

    pub fn input(&mut self, data: &Data) -> Grid {
        self.inputs.extend_from_slice(data.tiles());
        let tiles = data.tiles().iter().map(|tile| self.base.slot(tile.allocation, Role::Input)).collect();
        Grid { layout: data.layout, coding: data.coding, tiles }
    }

    /// Fails at once if the outputs so far would pass the memory limit.
    pub fn output(&mut self, shape: &[usize], coding: Coding) -> Result<Grid> {
        let grid = self.base.grid(&self.engine.caps, Layout::for_shape(shape, &self.engine.caps), coding, Role::Output);
        self.engine.pool.reserve(self.base.output_bytes()).map(|()| grid)
    }

    /// The memory that is left for scratch textures.
    pub fn available(&self) -> usize {
        self.engine.pool.available().saturating_sub(self.base.output_bytes())
    }

    /// Goes on to the next plan only when a shader fails, which the device remembers.
    pub fn run_first(&self, plans: impl IntoIterator<Item = Result<Plan>>) -> Result<Vec<Tile>> {
        let mut failure =
            Error::new(ErrorKind::Unsupported, "no shader for this operation fits the device; use the cpu backend");
        for plan in plans {
            match self.engine.run(&plan?, &self.inputs, &|fraction| self.device.monitor().report(fraction)) {
                Err(error) if error.kind() == ErrorKind::Shader => failure = error,
                outcome => return outcome,
            }
        }
        Err(failure)
    }

    /// Runs what `add_steps` plans, or failing that what it plans when told to keep shaders small.
    pub fn run(&self, add_steps: impl Fn(&mut Plan, bool)) -> Result<Vec<Tile>> {
        self.run_first([false, true].into_iter().map(|small| {
            let mut plan = self.base.clone();
            add_steps(&mut plan, small);
            Ok(plan)
        }))
    }
}

impl Data {
    /// The result of a job whose one output is `grid`.
    pub(crate) fn from_output(grid: &Grid, tiles: Vec<Tile>) -> Self {
        Self::new(Place::Tiles(tiles), grid.layout, grid.coding)
    }
}
