//! Packs a dense layer's weights on the host, once, into the form that its kernel reads in place.

use super::operand::{Operand, into_planes, prefers_planes};
use crate::caps::Caps;
use crate::error::try_zeroed;
use crate::format::{Cell, Coding, Extent, Layout, Storage, ValueRange};
use crate::{Error, ErrorKind, Result};

/// Terms are padded to a multiple of this: the longest trip of a kernel's loop.
const TERM_PADDING: usize = 16;
/// The same for the weights that feed uniforms.
pub(crate) const FEED_PADDING: usize = 512;

/// Whether every row has its zero at the middle code. Half arithmetic has no use for the bit that this can cost,
/// and a Mali-400 no register for an anchor.
pub(super) fn is_centred(cell: Cell, caps: &Caps) -> bool {
    cell == Cell::Fixed16 && caps.half()
}

/// How floating weights are held on a device whose own floating storage is `Rgba8`, or on one with float targets.
pub(crate) fn quickest_storage(values: &[f32], caps: &Caps) -> Storage {
    match caps.float_sampling {
        // Floats are quicker to read, and take as many bytes.
        true => Storage::Float,
        false if caps.gives_up_bits() && values.iter().all(|value| value.is_finite()) => Storage::Fixed16,
        false => Storage::Rgba8,
    }
}

/// One row in fixed point: `value = (code - anchor) * step`. Zero is always a code, so it pads exactly.
#[derive(Clone, Copy, Debug)]
struct RowRange {
    anchor: f64,
    step: f32,
}

impl RowRange {
    fn of(row: &[f32], cell: Cell, centred: bool) -> Result<Self> {
        let range = Extent::of(row).fixed_range(None).map_err(|_| {
            Error::new(
                ErrorKind::NotFinite,
                "fixed-point weights must be finite; replace NaN and Inf, or use float or rgba8 storage",
            )
        })?;
        let (min, max) = (f64::from(range.min().min(0.0)), f64::from(range.max().max(0.0)));
        if centred {
            return Ok(Self { anchor: 32_768.0, step: ((max.max(-min) / 32_767.0) as f32).max(f32::MIN_POSITIVE) });
        }
        // The anchor is a whole high byte, which spares a shader a register. Moving it there shifts the ends.
        let spare = (cell.last_code() + 1.0) / 256.0;
        let step = (((max - min) / (cell.last_code() - spare)) as f32).max(f32::MIN_POSITIVE);
        Ok(Self { anchor: (-min / f64::from(step) / spare).ceil().min(255.0) * spare, step })
    }

    fn code(&self, value: f32) -> f32 {
        ((f64::from(value) / f64::from(self.step)).round() + self.anchor) as f32
    }
}

/// A matrix of `outputs` rows, about to be packed.
pub(crate) struct Weights<'a> {
    values: &'a [f32],
    inputs: usize,
    cell: Cell,
    /// Of the finite values, if the cell is `Half`.
    finite_range: ValueRange,
    /// Empty unless the cell is fixed point.
    ranges: Vec<RowRange>,
}

impl<'a> Weights<'a> {
    /// Neither `values` nor a row is empty.
    pub fn new(values: &'a [f32], inputs: usize, storage: Storage, caps: Option<&Caps>) -> Result<Self> {
        let cell = Cell::of(storage);
        let centred = caps.is_some_and(|caps| is_centred(cell, caps));
        let fixed_rows = values.chunks(inputs).filter(|_| cell.is_fixed());
        let ranges = fixed_rows.map(|row| RowRange::of(row, cell, centred)).collect::<Result<_>>()?;
        let finite_range = Extent::finite_range(if cell == Cell::Half { values } else { &[] });
        Ok(Self { values, inputs, cell, finite_range, ranges })
    }

    /// A power of two that keeps the sums of codes about as large as the layer's input.
    fn codes_per_unit(&self) -> f32 {
        (self.cell.last_code() as f32 + 1.0) / 4.0
    }

    /// In fixed point, a cell's value is its scaled code, and the row's anchor and gain do the rest.
    pub fn coding(&self, caps: &Caps) -> Coding {
        match self.cell {
            Cell::Word => Coding::split(caps.half()),
            Cell::Float => Coding::FLOAT,
            Cell::Half => Coding::spanning(Cell::Half, self.finite_range),
            cell if is_centred(cell, caps) => Operand::narrowed(cell).coding,
            cell => Coding::new(cell, ValueRange::from_zero(cell.last_code() as f32 / self.codes_per_unit())),
        }
    }

    /// A bound on the sum of a row's absolute values, as stored. Infinite if a weight is not finite.
    pub fn largest_row_sum(&self) -> f64 {
        let sum = |row: &[f32]| row.iter().map(|&value| f64::from(value.abs())).sum::<f64>();
        let slack = self.ranges.iter().map(|range| f64::from(range.step)).fold(0.0, f64::max) * self.inputs as f64;
        let sums = self.values.chunks(self.inputs).map(sum);
        sums.fold(0.0, |most: f64, sum| if sum.is_nan() { f64::INFINITY } else { most.max(sum) }) + slack
    }

    /// The layout and cells of each run of `caps.side` terms.
    pub fn sections(&self, caps: &Caps) -> impl Iterator<Item = Result<(Layout, Vec<u8>)>> {
        let (side, coding) = (caps.side as usize, self.coding(caps));
        let (power_of_two, planes) = (caps.workarounds.power_of_two_textures, prefers_planes(coding.cell, caps));
        (0..self.inputs).step_by(side).map(move |first| {
            let terms = side.min(self.inputs - first);
            let padded = terms.next_multiple_of(TERM_PADDING);
            let pitch = if power_of_two { padded.next_power_of_two() } else { padded };
            let layout = Layout { len: self.values.len() / self.inputs * pitch, pitch, tile_rows: side };
            let mut cells = try_zeroed::<u8>(layout.len.saturating_mul(coding.cell.size()))?;
            let mut padded_row = vec![0.0; pitch];
            let rows = self.values.chunks(self.inputs).zip(cells.chunks_mut(pitch * coding.cell.size()));
            for (index, (row, cells)) in rows.enumerate() {
                padded_row[..terms].copy_from_slice(&row[first..first + terms]);
                padded_row[terms..].fill(0.0);
                if let Some(range) = self.ranges.get(index) {
                    padded_row
                        .iter_mut()
                        .for_each(|value| *value = range.code(*value) / self.codes_per_unit() + coding.range.min());
                }
                coding.encode(&padded_row, cells);
            }
            if planes {
                into_planes(&mut cells, coding.cell.size());
            }
            Ok((layout, cells))
        })
    }

    /// Each row's anchor, as its high byte, and its gain. `None` unless fixed point.
    pub fn row_ranges(&self) -> Option<(Vec<u32>, Vec<f32>)> {
        let shift = if self.cell == Cell::Unorm8 { 0 } else { 8 };
        self.cell.is_fixed().then(|| {
            self.ranges.iter().map(|range| ((range.anchor as u32) >> shift, range.step * self.codes_per_unit())).unzip()
        })
    }

    /// For each four rows, their weights term by term.
    pub fn host_columns(&self) -> Result<Vec<[f32; 4]>> {
        let stride = self.inputs.next_multiple_of(FEED_PADDING);
        let mut columns = try_zeroed::<[f32; 4]>((self.values.len() / self.inputs).div_ceil(4).saturating_mul(stride))?;
        for (index, row) in self.values.chunks(self.inputs).enumerate() {
            for (vector, &value) in columns[index / 4 * stride..].iter_mut().zip(row) {
                vector[index % 4] = value;
            }
        }
        Ok(columns)
    }

    /// The weights after rounding to their storage, for the CPU device.
    pub fn as_stored(&self) -> Result<Vec<f32>> {
        let mut stored = try_zeroed(self.values.len())?;
        stored.copy_from_slice(self.values);
        if self.cell == Cell::Half {
            let (coding, mut cells) = (Coding::spanning(self.cell, self.finite_range), try_zeroed(2 * stored.len())?);
            coding.encode(self.values, &mut cells);
            coding.decode(&cells, &mut stored);
        }
        for (row, range) in stored.chunks_mut(self.inputs).zip(&self.ranges) {
            row.iter_mut().for_each(|value| *value = (range.code(*value) - range.anchor as f32) * range.step);
        }
        Ok(stored)
    }
}
