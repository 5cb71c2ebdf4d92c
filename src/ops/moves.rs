//! Copies, conversions, transposes, slices, fills, padding and joins.

use super::remap::{Conversion, Remap};
use super::{Operation, Pattern, Progress};
use crate::Result;
use crate::format::{Array, HostCells, View};
use crate::plan::{Builder, Grid};

/// Copies each argument in turn to its place in the result, in any layouts and codings.
pub(crate) struct Moves {
    /// With none, the one argument fills the result.
    pub places: Vec<View>,
}

impl Moves {
    pub const COPY: Self = Self { places: Vec::new() };

    fn place(&self, index: usize, from: &View) -> View {
        self.places.get(index).cloned().unwrap_or_else(|| View::whole(&from.shape))
    }
}

impl Operation for Moves {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let (target, mut first) = (&results[0].data, 0);
        for parts in arguments.chunk_by(|one, next| one.data.tiles == next.data.tiles) {
            if let [only] = parts {
                builder.copy(only, &Array { data: target.clone(), view: self.place(first, &only.view) })?;
            } else {
                let mut remap = Remap::new(&parts[0].data, Conversion::to(target.coding));
                for (index, part) in (first..).zip(parts) {
                    remap.fill(builder, &part.view, target, &self.places[index])?;
                }
                remap.emit(builder)?;
            }
            first += parts.len();
        }
        Ok(())
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        _: Progress<'_>,
    ) -> Result<()> {
        let (coding, size) = (results[0].data.coding, results[0].data.coding.cell.size());
        let (target, mut index) = (results[0].data.as_mut_slice::<u8>(), 0);
        for parts in arguments.chunk_by(|one, next| std::ptr::eq(one.data, next.data)) {
            let mut converted = None;
            if parts[0].data.coding != coding {
                let cells = converted.insert(HostCells::zeroed(parts[0].data.len, coding)?);
                coding.encode(&parts[0].data.values()?, cells.as_mut_slice());
            }
            let source = converted.as_ref().unwrap_or(parts[0].data).as_slice::<u8>();
            for part in parts {
                copy_cells(source, target, size, [part.view.clone(), self.place(index, &part.view)]);
                index += 1;
            }
        }
        Ok(())
    }

    fn reads(&self, _: usize, _: &View) -> bool {
        true
    }

    fn pattern(&self) -> Pattern<'_> {
        if self.places.is_empty() { Pattern::Copy } else { Pattern::Other }
    }
}

/// Copies whole cells into a result whose coding gives them another meaning.
#[cfg(feature = "tflite")]
pub(crate) struct Recode;

#[cfg(feature = "tflite")]
impl Operation for Recode {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let alike = Grid { coding: arguments[0].data.coding, ..results[0].data.clone() };
        builder.copy(&arguments[0], &results[0].of(alike))
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        _: Progress<'_>,
    ) -> Result<()> {
        results[0].data.as_mut_slice::<u8>().copy_from_slice(arguments[0].data.as_slice());
        Ok(())
    }
}

/// From the first view to the second, on cells of `size` bytes.
fn copy_cells(source: &[u8], target: &mut [u8], size: usize, mut views: [View; 2]) {
    View::merge(&mut views);
    let [(len, from_step), (_, to_step)] = views.each_mut().map(|view| view.remove(view.shape.len() - 1));
    let (run, runs) = if from_step == 1 && to_step == 1 { (len * size, len.min(1)) } else { (size, len) };
    for row in 0..views[0].len() {
        let [from, to] = views.each_ref().map(|view| view.position(row));
        for at in 0..runs {
            target[(to + at * to_step) * size..][..run]
                .copy_from_slice(&source[(from + at * from_step) * size..][..run]);
        }
    }
}
