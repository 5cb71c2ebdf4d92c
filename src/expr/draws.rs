//! Turns the pieces of an output into passes.

use std::rc::Rc;

use super::Request;
use super::emit::{Emitted, sampler_name};
use super::ir::PassValue;
use super::tiles::{Portion, Tiling};
use super::trial::trial;
use crate::Result;
use crate::plan::{self, ALL_CHANNELS, Grid, Pass, Patch, Plan, Slot, Trial, Uniform};

pub(super) struct Draws<'a> {
    pub request: &'a Request<'a>,
    pub emitted: &'a Emitted,
    pub tiling: &'a Tiling,
    pub inputs: &'a [Option<Grid>],
    pub target: &'a Grid,
    /// Where there are rounds, they go back and forth between the target and this.
    pub spare: Option<Slot>,
}

/// What tells one pass from another.
#[derive(Clone, Copy)]
struct Draw<'a> {
    piece: &'a Portion,
    corner: [usize; 2],
    lane: usize,
    round: usize,
}

impl Draws<'_> {
    /// The tile that `sampler` holds, if it is an input's, and its slot.
    fn bound(&self, piece: &Portion, round: usize, sampler: usize) -> Option<(usize, Slot)> {
        let (parameter, tile) = self.tiling.bound(piece, round, sampler)?;
        let tiles = &self.inputs[parameter].as_ref()?.tiles;
        let tile = tile.min(tiles.len() - 1);
        Some((tile, tiles[tile]))
    }

    fn tile_of(&self, piece: &Portion) -> usize {
        piece.elements.start / self.target.layout.tile_len()
    }

    fn uniforms(&self, Draw { piece, corner, lane, round }: Draw, trial: bool) -> Vec<Uniform> {
        let pass = |value| match value {
            PassValue::Tile => self.tile_of(piece),
            PassValue::Corner(axis) => corner[axis],
            PassValue::Lane => lane,
            PassValue::BoundTile(sampler) => self.bound(piece, round, sampler).map_or(0, |(tile, _)| tile),
        };
        self.emitted.uniforms.values(self.request, trial, pass)
    }

    pub fn piece(&self, plan: &mut Plan, shader: &Rc<plan::Program>, piece: &Portion, single_lane: bool) {
        let (run, layout, lanes) = (&piece.elements, self.target.layout, self.target.coding.cell.lanes());
        // Nothing reads the padding after the last element, and drawing over it saves a draw or two.
        let unit = if run.end == layout.len && run.len() > layout.pitch { layout.pitch } else { lanes };
        let masks = match single_lane && lanes > 1 {
            true => (0..lanes.min(run.len())).map(|lane| 1 << lane).collect(),
            false => vec![ALL_CHANNELS],
        };
        for rectangle in layout.rectangles(run.start..run.end.next_multiple_of(unit)) {
            let [corner, size] = [rectangle.at, rectangle.size].map(|[x, y]| [x / lanes, y]);
            for (lane, &channels) in masks.iter().enumerate() {
                for round in 0..self.tiling.rounds() {
                    let pass = self.pass(shader, Draw { piece, corner, lane, round });
                    plan.draw(Pass { channels, ..pass }.patches([Patch::new(corner, size, [0; 4])]));
                }
            }
        }
    }

    fn pass(&self, shader: &Rc<plan::Program>, draw @ Draw { piece, round, .. }: Draw) -> Pass {
        let tile = self.target.tiles[self.tile_of(piece)];
        let written_in = |round: usize| self.spare.filter(|_| (self.tiling.rounds() - round) % 2 == 0).unwrap_or(tile);
        let mut pass = Pass::new(shader, written_in(round), self.emitted.cost);
        pass.uniforms = self.uniforms(draw, false);
        for &sampler in &self.emitted.samplers {
            let slot = match self.bound(piece, round, sampler) {
                None if round > 0 => Some(written_in(round - 1)),
                // The first round has nothing to keep, so any texture will do.
                bound => bound.or_else(|| self.bound(piece, round, 0)).map(|(_, slot)| slot),
            };
            pass.textures.extend(slot.map(|slot| (sampler_name(sampler).into(), slot)));
        }
        pass
    }

    /// The known answer of the first element of the first pass.
    pub fn trial(&self, live: &[bool]) -> Result<Trial> {
        let (trial, has_answer) = trial(self.request, self.emitted, self.tiling, live)?;
        let first = Draw { piece: &self.tiling.pieces[0], corner: [0; 2], lane: 0, round: 0 };
        Ok(trial.uniforms(self.uniforms(first, !has_answer)))
    }
}
