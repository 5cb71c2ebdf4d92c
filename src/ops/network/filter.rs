//! Weights and biases, as the sliding shaders read them.

use std::ops::Range;

use super::constant::{Elements, Parameters};
use super::rounding::round_together;
use super::sheet::{Maps, Region};
use super::slide::Slide;
use crate::Result;
use crate::error::try_zeroed;
use crate::format::{Array, Cell, Coding, Layout, ValueRange, View};
use crate::plan::{Builder, Grid, Sheet};

/// The inverse of `PRODUCT_SCALE` in `glsl/network/slide.glsl`.
const PRODUCT_UNIT: f64 = 8192.0;
/// Bytes of the table for each channel.
const TABLE_ROWS: usize = 6;

#[derive(Clone, Copy)]
pub(super) enum Coefficients<'a> {
    /// On the host, to be packed and uploaded once.
    Known(&'a Parameters),
    Resident {
        weights: &'a Array<Grid>,
        bias: Option<&'a Array<Grid>>,
    },
}

/// Coefficients in a plan.
pub(super) struct PlacedCoefficients {
    pub weights: Maps,
    /// The bias, or for bytes the table of gains and biases.
    start: Option<Maps>,
    /// What the shader reads each of those as.
    pub codings: [Coding; 2],
}

/// An 8-bit layer that can be computed on bytes.
pub(super) struct ByteFilter<'a> {
    codes: &'a [u8],
    zero: u8,
    /// For each output channel, the steps of the result in one unit of its sum, and its bias in those steps.
    table: Vec<[[u8; 3]; 2]>,
}

/// `value` as `(high - 128 + low / 256) * (root / 16)²`, which fp16 decodes with no `exp2`.
fn table_entry(value: f64) -> Option<[u8; 3]> {
    (0..8).map(|power| 1u8 << power).find_map(|root| {
        let scaled = (value * 65_536.0 / f64::from(root).powi(2)).round();
        let [low, high] = ((scaled + 32_768.0) as u16).to_le_bytes();
        (scaled.abs() < 32_768.0).then_some([high, low, root])
    })
}

impl<'a> ByteFilter<'a> {
    pub fn of(coefficients: Coefficients<'a>, slide: &Slide<'_>) -> Option<Self> {
        let Coefficients::Known(filter) = coefficients else { return None };
        let Elements::Codes { codes, zero, scales, .. } = &filter.weights.elements else { return None };
        let [input, output] = [slide.input, slide.output].map(|image| image.data.coding);
        if input.cell != Cell::Unorm8 || output.cell != Cell::Unorm8 || slide.epilogue.limits().is_none() {
            return None;
        }
        let entries = |(&bias, &scale): (&f32, &f32)| {
            let gain = PRODUCT_UNIT * input.step() * f64::from(scale);
            Some([table_entry(gain / output.step())?, table_entry(f64::from(bias) / output.step())?])
        };
        let table = filter.bias.iter().zip(scales.iter().cycle()).map(entries).collect::<Option<_>>()?;
        Some(Self { codes, zero: *zero, table })
    }
}

/// `values` with each run of `len` padded by `filler` to `padded`.
fn pad_runs<T: bytemuck::Pod>(values: &[T], len: usize, padded: usize, filler: T) -> Result<Vec<T>> {
    let mut runs = try_zeroed(values.len() / len * padded)?;
    for (to, from) in runs.chunks_mut(padded).zip(values.chunks(len)) {
        to[..len].copy_from_slice(from);
        to[len..].fill(filler);
    }
    Ok(runs)
}

impl Builder<'_> {
    /// The weights and the bias, already rounded where the device would round each by itself.
    pub(super) fn real_values(&self, filter: &Parameters) -> Result<[Vec<f32>; 2]> {
        let (mut weights, mut bias) = (filter.weights.values()?, filter.bias.clone());
        let rounds = self.caps.half() && self.target.floating == Coding::WORD;
        if let (true, &[_, rows, columns, channels]) = (rounds, &filter.weights.shape[..]) {
            round_together(&mut weights, &mut bias, rows * columns, channels);
        }
        Ok([weights, bias])
    }

    /// Uploads real values with each pixel padded to whole texels, so that they are read in place.
    fn padded_constant(&mut self, values: &[f32], mut shape: [usize; 4]) -> Result<Maps> {
        let (coding, channels) = (self.target.floating, shape[3]);
        shape[3] = channels.next_multiple_of(coding.cell.lanes());
        let grid =
            self.constant(Layout::for_pixels(&shape, self.caps), coding, &pad_runs(values, channels, shape[3], 0.0)?)?;
        Ok(Maps::whole(grid, shape))
    }

    fn padded_bytes(&mut self, codes: &[u8], mut shape: [usize; 4], zero: u8) -> Result<Maps> {
        let range = ValueRange::new(-f32::from(zero), f32::from(255 - zero))?;
        let channels = shape[3];
        shape[3] = channels.next_multiple_of(4);
        let cells = pad_runs(codes, channels, shape[3], zero)?;
        Ok(Maps::whole(
            self.upload(Layout::for_pixels(&shape, self.caps), Coding::new(Cell::Unorm8, range), cells),
            shape,
        ))
    }

    /// The weights as an image of `shape`, and the bias for `outputs` channels, as real values.
    pub(super) fn load(
        &mut self,
        coefficients: Coefficients<'_>,
        shape: [usize; 4],
        outputs: usize,
    ) -> Result<PlacedCoefficients> {
        let (weights, start) = match coefficients {
            Coefficients::Known(filter) => {
                let [weights, bias] = self.real_values(filter)?;
                (self.padded_constant(&weights, shape)?, Some(self.padded_constant(&bias, [1, 1, 1, outputs])?))
            }
            Coefficients::Resident { weights, bias } => {
                let view = View { offset: weights.view.offset, ..View::whole(&shape) };
                (Maps { data: weights.data.clone(), view, shape }, bias.map(Maps::of))
            }
        };
        Ok(PlacedCoefficients { weights, start, codings: [self.target.floating; 2] })
    }

    pub(super) fn load_bytes(&mut self, filter: &ByteFilter<'_>, shape: [usize; 4]) -> Result<PlacedCoefficients> {
        let weights = self.padded_bytes(filter.codes, shape, filter.zero)?;
        let row = |row: usize| filter.table.iter().map(move |entries| entries.as_flattened()[row]);
        let cells: Vec<u8> = (0..TABLE_ROWS).flat_map(row).collect();
        let table = self.padded_bytes(&cells, [1, TABLE_ROWS, 1, filter.table.len()], 0)?;
        Ok(PlacedCoefficients { codings: [weights.data.coding, table.data.coding], weights, start: Some(table) })
    }

    /// A region of the weights, with the padding after its channels if the weights have that.
    pub(super) fn weights_sheet(&mut self, loaded: &PlacedCoefficients, region: Region) -> Result<(Sheet, Coding)> {
        let coding = loaded.codings[0];
        let region = Region { channels: widened(region.channels, &loaded.weights, coding), ..region };
        Ok((self.sheet(&loaded.weights, &region, coding)?, coding))
    }

    pub(super) fn start_sheet(&mut self, loaded: &PlacedCoefficients, channels: Range<usize>) -> Result<Option<Sheet>> {
        let Some(start) = &loaded.start else { return Ok(None) };
        let coding = loaded.codings[1];
        let sheet = self.sheet(start, &Region::across(start, widened(channels, start, coding)), coding)?;
        Ok(Some(if start.shape[1] == 1 { Sheet { column: [0; 2], row: [0; 2], ..sheet } } else { sheet }))
    }
}

fn widened(channels: Range<usize>, image: &Maps, coding: Coding) -> Range<usize> {
    channels.start..channels.end.next_multiple_of(coding.cell.lanes()).min(image.shape[3])
}
