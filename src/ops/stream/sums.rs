//! Reductions and scans, as operations on a view of three axes whose middle one is combined.

use super::combine::Fold;
use super::cpu;
use super::table::{Batch, StreamAxis, TableShape, batches, tile_patches};
use super::term::{Number, Term};
use super::tree::{Outputs, Trees};
use crate::Result;
use crate::format::{Array, Cell, Coding, HostCells, View};
use crate::ops::{Operation, Progress};
use crate::plan::{Builder, Grid, Pass, Program};
use crate::shader::glsl;

/// Its results are the totals of the streams, their notes, or both.
#[derive(Debug)]
pub(crate) struct Reduce {
    pub fold: Fold,
    pub totals: bool,
}

impl Operation for Reduce {
    fn options(&self) -> Option<String> {
        Some(format!("{self:?}"))
    }

    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let (source, caps, side) = (&arguments[0], builder.caps, builder.caps.side as usize);
        let notes = results.get(usize::from(self.totals)).map(|notes| &notes.data);
        let outputs = Outputs { totals: self.totals.then_some(&results[0].data), notes };
        // Narrow results are picked out of rows of words, which the remap then sees as several times as long.
        let widest = if results[0].data.coding.cell.is_fixed() { side / Cell::Unorm8.lanes() } else { side };
        Trees::grow(builder, |trees, builder| {
            let mut done = 0;
            for batch in batches(&source.view, caps, widest, side) {
                let shape = batch.shape(source.data.layout, caps);
                let table = batch.read(builder, &source.data, shape)?;
                trees.reduce(builder, self.fold, (shape, table), outputs, done)?;
                done += shape.streams * shape.bands;
            }
            Ok(())
        })
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        _: Progress<'_>,
    ) -> Result<()> {
        let axis = StreamAxis::of(&arguments[0].view.shape, 1);
        for (which, result) in (usize::from(!self.totals)..).zip(results) {
            let size = result.data.coding.cell.size();
            for (stream, cell) in result.data.as_mut_slice::<u8>().chunks_exact_mut(size).enumerate() {
                cell.copy_from_slice(
                    &cpu::reduce(self.fold, arguments[0].data.as_slice(), axis, stream)[which].to_le_bytes()[..size],
                );
            }
        }
        Ok(())
    }

    fn reads(&self, _: usize, _: &View) -> bool {
        true
    }
}

/// The first axis has length 1. A second result, if there is one, is not zero if an integer wrapped.
#[derive(Debug)]
pub(crate) struct PrefixSums {
    pub fold: Fold,
    pub inclusive: bool,
}

impl Operation for PrefixSums {
    fn options(&self) -> Option<String> {
        Some(format!("{self:?}"))
    }

    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let (source, sums, caps) = (&arguments[0], &results[0].data, builder.caps);
        let [from, to] =
            [&source.view, &View::whole(&source.view.shape)].map(|view| batches(view, caps, caps.side as usize, 0));
        Trees::grow(builder, |trees, builder| {
            from.iter().zip(&to).try_for_each(|(from, to)| {
                let shape = to.shape(sums.layout, caps);
                let table = from.read(builder, &source.data, shape)?;
                to.write(builder, sums, (shape, Coding::WORD), |builder, sums| {
                    trees.scan(builder, self.fold, (shape, table), self.inclusive, sums)
                })
            })
        })?;
        results.get(1).map_or(Ok(()), |wraps| self.count_wraps(builder, source, sums, &wraps.data))
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        _: Progress<'_>,
    ) -> Result<()> {
        let axis = StreamAxis::of(&arguments[0].view.shape, 1);
        let wrapped =
            cpu::scan(self.fold, arguments[0].data.as_slice(), axis, self.inclusive, results[0].data.as_mut_slice());
        results[1..].iter_mut().for_each(|wraps| wraps.data.as_mut_slice()[0] = u32::from(wrapped));
        Ok(())
    }

    fn reads(&self, _: usize, _: &View) -> bool {
        true
    }
}

impl PrefixSums {
    /// Counts the steps that overflowed, of which there is at least one.
    fn count_wraps(&self, builder: &mut Builder<'_>, source: &Array<Grid>, sums: &Grid, wraps: &Grid) -> Result<()> {
        let term = self.fold.term;
        let shader =
            term.shader("scan-overflow").pieces([glsl!("stream/overflow.glsl")]).longer(50 + term.instructions());
        let trial = term.trial(1, 0.0).texture("sums", Coding::WORD, f32::from_bits(7)).uniform("term_sign", -1.0);
        let (program, shape) = (Program::new(shader, Some(trial)), TableShape::of_vector(sums.layout, builder.caps));
        // An exclusive scan never adds its last element.
        let checked = TableShape { len: shape.len - if self.inclusive { 0 } else { source.view.shape[2] }, ..shape };
        let source = builder.laid_out(source, shape.layout(), source.data.coding)?;
        let sums = Batch(View::whole(&[1, shape.len, 1])).read(builder, sums, shape)?;
        let flags = checked.scratch(builder, Coding::WORD);
        for (tile, &slot) in flags.tiles.iter().enumerate() {
            let pass = Pass::new(&program, slot, 8.0)
                .texture("source", source.tiles[tile])
                .texture("sums", sums.tiles[tile])
                .uniform("term_sign", if self.inclusive { -1.0 } else { 1.0 })
                .uniform("is_signed", term.number == Number::Signed);
            builder.draw(pass.patches(tile_patches(flags.layout, tile)));
        }
        let (fold, outputs) = (Fold { term: Term::COUNT, ..self.fold }, Outputs { totals: Some(wraps), notes: None });
        Trees::grow(builder, |trees, builder| trees.reduce(builder, fold, (checked, flags.clone()), outputs, 0))
    }
}
