//! Reductions and scans: levels of groups, folded along the rows of a table and then down its columns.

use std::rc::Rc;

use super::combine::{FEW_TERMS, Fold, Yield, group_uniforms};
use super::table::{TableShape, tile_patches, write_results};
use super::term::Term;
use crate::Result;
use crate::caps::Caps;
use crate::format::{Array, Coding, View};
use crate::plan::{Builder, Grid, Pass, Patch, Program, Slot};

/// Above this many elements a scan's level is bound by its fetches, and below by the cost of a pass.
const LARGE_LEVEL: usize = 1 << 16;

/// A table, and how its groups are combined.
struct Level {
    fold: Fold,
    shape: TableShape,
    table: Grid,
    /// The columns and rows of a group.
    fan: [usize; 2],
    /// The terms that its shader has room for.
    slots: usize,
    /// The elements that each term stands for.
    span: usize,
}

impl Level {
    fn new(fold: Fold, shape: TableShape, table: Grid, widest: usize, span: usize) -> Self {
        let most = widest.min(shape.len.next_power_of_two());
        let fan = if shape.across > 1 { [most.min(shape.across), 1] } else { [1, most] };
        let slots = if fan[0] * fan[1] > FEW_TERMS { widest } else { FEW_TERMS };
        Self { fold, shape, table, fan, slots, span }
    }

    fn terms(&self) -> usize {
        self.fan[0] * self.fan[1]
    }

    fn is_last(&self) -> bool {
        self.shape.len <= self.terms()
    }

    /// The tile of the level above that holds the groups of `tile`, and their first row there.
    fn parent_of(&self, tile: usize) -> (usize, usize) {
        (tile / self.fan[1], tile % self.fan[1] * self.shape.side / self.fan[1])
    }
}

/// Adds the passes of any number of trees, making each program once.
pub(super) struct Trees<'a> {
    caps: &'a Caps,
    small: bool,
    programs: Vec<((Term, Yield, usize), Rc<Program>)>,
}

impl<'a> Trees<'a> {
    /// Has `add` plan trees that all combine in the same way: with long groups, or failing that with short ones.
    pub fn grow(builder: &mut Builder<'a>, add: impl Fn(&mut Self, &mut Builder<'a>) -> Result<()>) -> Result<()> {
        builder.first_of([false, true], |builder, small| {
            add(&mut Self { caps: builder.caps, small, programs: Vec::new() }, builder)
        })
    }

    /// A pass over one tile of `level`, with no patches yet.
    fn pass(&mut self, level: &Level, product: Yield, tile: usize, target: Slot) -> Pass {
        let key = (level.fold.term, product, level.slots);
        let known = self.programs.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            self.programs.push((key, level.fold.program(self.caps, product, level.slots)));
            self.programs.len() - 1
        });
        let program = &self.programs[known].1;
        let (shape, fan) = (level.shape, level.fan);
        Pass::new(program, target, f64::from(program.shader.instructions) / 8.0)
            .fetching(level.slots)
            .texture("source", level.table.tiles[tile])
            .uniforms(group_uniforms(shape.streams, shape.band_rows(), fan, shape.end_in(tile), shape.across))
            .uniforms(level.fold.uniforms(product, level.span, level.is_last()))
    }

    /// Draws one value for each group. `notes` are those of the level below, if there is one.
    fn fold(&mut self, builder: &mut Builder<'_>, level: &Level, product: Yield, notes: Option<&Grid>, target: &Grid) {
        let share = target.layout.tile_len() / level.fan[1];
        for tile in 0..level.table.tiles.len() {
            let (parent, top) = level.parent_of(tile);
            let parts = target.layout.rectangles(tile * share..target.layout.len.min((tile + 1) * share));
            let patches = parts.map(|part| Patch::new(part.at, part.size, [part.at[0], part.at[1] - top, 0, 0]));
            let mut pass = self.pass(level, product, tile, target.tiles[parent]).patches(patches);
            if product == Yield::Notes {
                pass = pass.texture("notes", notes.unwrap_or(&level.table).tiles[tile]);
            }
            builder.draw(pass);
        }
    }

    /// Reduces each stream of a table into `outputs`, from element `first` on.
    pub fn reduce(
        &mut self,
        builder: &mut Builder<'_>,
        fold: Fold,
        (shape, table): (TableShape, Grid),
        outputs: Outputs,
        first: usize,
    ) -> Result<()> {
        let caps = self.caps;
        let small = self.small;
        let level_of = |fold: Fold, shape, table: Grid, span| {
            let widest = fold.widest(caps, table.layout.len, small);
            Level::new(fold, shape, table, widest, span)
        };
        let mut level = level_of(fold, shape, table, 1);
        let mut notes = None;
        while !level.is_last() {
            let shape = level.shape.folded(level.fan);
            let mut draw = |product, below: Option<&Grid>| {
                let target = shape.scratch(builder, Coding::WORD);
                self.fold(builder, &level, product, below, &target);
                target
            };
            notes = outputs.notes.map(|_| draw(Yield::Notes, notes.as_ref()));
            let (fold, totals) = (level.fold.above(), draw(Yield::Totals, None));
            level = level_of(fold, shape, totals, level.span * level.terms());
        }
        let shape = level.shape.folded(level.fan);
        for (product, array) in [(Yield::Totals, outputs.totals), (Yield::Notes, outputs.notes)] {
            let Some(array) = array else { continue };
            let in_place = shape.bands == 1 && array.coding == Coding::WORD;
            let results = Array { data: array.clone(), view: View::new(first, &[shape.streams], &[1]) };
            let view = results.as_laid_out(shape.layout()).filter(|_| in_place);
            let target = view.clone().unwrap_or_else(|| shape.scratch(builder, Coding::WORD));
            self.fold(builder, &level, product, notes.as_ref(), &target);
            if view.is_none() {
                write_results(builder, &target, shape.streams, array, first)?;
            }
        }
        Ok(())
    }

    /// Draws the running sums of a table into `target`: totals go up the tree, and what precedes each group comes down.
    pub fn scan(
        &mut self,
        builder: &mut Builder<'_>,
        fold: Fold,
        (shape, table): (TableShape, Grid),
        inclusive: bool,
        target: &Grid,
    ) {
        let caps = self.caps;
        let widest = fold.widest(caps, table.layout.len, self.small || table.layout.len > LARGE_LEVEL);
        let level = Level::new(fold, shape, table, widest, 1);
        let (above, reads_totals) = (shape.folded(level.fan), inclusive && fold.reads_totals());
        let mut sums_above = |wanted: bool| wanted.then(|| above.scratch(builder, Coding::WORD));
        let (totals, parents) = (sums_above(reads_totals || !level.is_last()), sums_above(!level.is_last()));
        if let Some(totals) = &totals {
            self.fold(builder, &level, Yield::Totals, None, totals);
            if let Some(parents) = &parents {
                self.scan(builder, fold.above(), (above, totals.clone()), false, parents);
            }
        }
        for (tile, &slot) in target.tiles.iter().enumerate() {
            let (parent, top) = level.parent_of(tile);
            // The top level has no parent, but its sampler needs some texture.
            let mut pass = (self.pass(&level, Yield::Prefixes(inclusive), tile, slot))
                .texture("parent", parents.as_ref().map_or(level.table.tiles[tile], |parents| parents.tiles[parent]))
                .uniform("parent_row", top)
                .uniform("has_parent", parents.is_some());
            pass.textures
                .extend(totals.iter().filter(|_| reads_totals).map(|totals| ("totals".into(), totals.tiles[parent])));
            builder.draw(pass.patches(tile_patches(target.layout, tile)));
        }
    }
}

/// Where a reduction's results go, one for each stream.
#[derive(Clone, Copy)]
pub(super) struct Outputs<'a> {
    pub totals: Option<&'a Grid>,
    pub notes: Option<&'a Grid>,
}
