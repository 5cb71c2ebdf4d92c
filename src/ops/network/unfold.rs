//! Any convolution as a matrix product: each row of the first operand holds the taps of one output pixel.

use std::ops::Range;

use super::Window;
use super::filter::Coefficients;
use super::sheet::Maps;
use super::slide::Slide;
use crate::Result;
use crate::format::{Array, Cell, Coding, Layout, View, element_count, pieces};
use crate::ops::matmul::weights::{Weights, quickest_storage};
use crate::ops::matmul::{Dimensions, Packed, Product, Right, in_rows};
use crate::ops::{Epilogue, Moves, Operation};
use crate::plan::{Builder, Grid};

/// Elements that are unfolded at a time, where memory allows.
const BLOCK_ELEMENTS: usize = 1 << 20;

/// All of a product but its first operand.
struct Dense {
    weights: Right,
    bias: Option<Array<Grid>>,
    /// The terms of a sum, and the sums in a row.
    size: [usize; 2],
    epilogue: Epilogue,
}

/// Those of `outputs` for which `tap` lies inside the image, and the input that the first of them reads.
fn inside(window: &Window, tap: usize, outputs: &Range<usize>, side: usize) -> Option<(Range<usize>, usize)> {
    let offset = tap * window.dilation;
    let first_at = |position: usize| position.saturating_sub(offset).div_ceil(window.stride);
    let inside = outputs.start.max(first_at(window.before))..outputs.end.min(first_at(window.before + side));
    (!inside.is_empty()).then(|| (inside.clone(), inside.start * window.stride + offset - window.before))
}

impl Builder<'_> {
    pub(super) fn unfold_and_multiply(&mut self, slide: &Slide<'_>, coefficients: Coefficients<'_>) -> Result<()> {
        let [batch, rows, columns, outputs] = slide.output.shape;
        let terms = slide.windows[0].size * slide.windows[1].size * slide.input.shape[3];
        let dense = self.dense(coefficients, [terms, outputs], slide.epilogue)?;
        let all = batch * rows * columns;
        if let Some(matrix) = slide.is_pointwise().then(|| slide.input.reshaped([1, 1, all, terms])).flatten() {
            return self.multiply_into(matrix.array(), &dense, slide.output, 0..all);
        }
        // Each element is converted once, and then only moved.
        let coding =
            if self.target.floating.cell == Cell::Float { Coding::FLOAT } else { Coding::split(self.caps.half()) };
        let mut input = slide.input.clone();
        if input.data.coding != coding {
            input = self.maps(input.shape, coding)?;
            self.copy(&slide.input.array(), &input.array())?;
        }
        let budget = BLOCK_ELEMENTS.min(self.available / 32);
        let band = (budget / element_count(&[columns, terms])?).max(1);
        self.check_room(batch * rows / band)?;
        for items in pieces(0..batch, (band / rows).max(1)) {
            for band in pieces(0..rows, band) {
                let matrix = self.unfold(&Slide { input: &input, ..*slide }, &items, &band)?;
                let first = (items.start * rows + band.start) * columns;
                self.multiply_into(matrix, &dense, slide.output, first..first + items.len() * band.len() * columns)?;
            }
        }
        Ok(())
    }

    fn dense(&mut self, coefficients: Coefficients<'_>, size: [usize; 2], epilogue: &Epilogue) -> Result<Dense> {
        let (caps, floating) = (self.caps, self.target.floating);
        let (weights, bias) = match coefficients {
            Coefficients::Resident { weights, bias } => {
                let view = View { offset: weights.view.offset, ..in_rows([size[1], size[0]], size[0]).transposed() };
                (Right::Matrix(Array { data: weights.data.clone(), view }), bias.cloned())
            }
            Coefficients::Known(filter) => {
                let [values, bias] = self.real_values(filter)?;
                let weights = Weights::new(&values, size[0], quickest_storage(&values, caps), Some(caps))?;
                let mut sections = Vec::new();
                for section in weights.sections(caps) {
                    let (layout, cells) = section?;
                    sections.push(self.upload(layout, weights.coding(caps), cells));
                }
                let column = Layout::for_shape(&size[1..], caps);
                let bias = self.constant(column, floating, &bias)?;
                let row_ranges = weights.row_ranges().map(|(anchors, gains)| {
                    [bytemuck::cast_slice(&anchors), bytemuck::cast_slice::<_, u8>(&gains)]
                        .map(|words| self.upload(column, Coding::WORD, words.to_vec()))
                });
                (
                    Right::Packed(Packed { sections, row_ranges, host_columns: None }),
                    Some(Array::whole(bias, &size[1..])),
                )
            }
        };
        Ok(Dense { weights, bias, size, epilogue: epilogue.clone() })
    }

    /// The taps of the outputs in `rows` of `items`.
    fn unfold(&mut self, slide: &Slide<'_>, items: &Range<usize>, rows: &Range<usize>) -> Result<Array<Grid>> {
        let Slide { input, windows: [down, across], .. } = slide;
        let (side, [_, height, width, channels]) = (self.caps.side as usize, input.shape);
        let (columns, terms) = (slide.output.shape[2], down.size * across.size * channels);
        let (pixels, stride) = (items.len() * rows.len() * columns, terms.next_multiple_of(4));
        let len = element_count(&[pixels, stride])?;
        let pitch = if stride <= side { stride } else { side };
        let (layout, coding) = (Layout { len, pitch, tile_rows: side }, input.data.coding);
        self.check_room(layout.tile_count() + down.size * across.size / 32)?;
        let (grid, mut parts, mut places) = (self.scratch(layout, coding), Vec::new(), Vec::new());
        if [down, across].iter().any(|window| window.before + window.after > 0) {
            let zero = self.constant(Layout::for_shape(&[1], self.caps), coding, &[0.0])?;
            parts.push(Array { data: zero, view: View::new(0, &[len], &[0]) });
            places.push(View::whole(&[len]));
        }
        let all = View::new(
            0,
            &[items.len(), rows.len(), columns, terms],
            &[rows.len() * columns * stride, columns * stride, stride, 1],
        );
        for tap in 0..down.size * across.size {
            let Some((ys, top)) = inside(down, tap / across.size, rows, height) else { continue };
            let Some((xs, left)) = inside(across, tap % across.size, &(0..columns), width) else { continue };
            let mut view = input
                .view
                .clone()
                .slice(0, items.clone())
                .slice(1, top..top + ys.len())
                .slice(2, left..left + xs.len());
            (view.strides[1], view.strides[2]) = (view.strides[1] * down.stride, view.strides[2] * across.stride);
            parts.push(Array { data: input.data.clone(), view });
            let place = all.clone().slice(1, ys.start - rows.start..ys.end - rows.start).slice(2, xs);
            places.push(place.slice(3, tap * channels..(tap + 1) * channels));
        }
        let matrix = Array { data: grid, view: in_rows([pixels, terms], stride) };
        Moves { places }.plan(self, &parts, std::slice::from_ref(&matrix)).map(|()| matrix)
    }

    /// Computes `pixels` of the output, from a row of `a` each.
    fn multiply_into(&mut self, a: Array<Grid>, dense: &Dense, output: &Maps, pixels: Range<usize>) -> Result<()> {
        let ([k, n], m, floating) = (dense.size, pixels.len(), self.target.floating);
        let in_place = m * n == output.len() && output.data.coding == floating;
        let result = if in_place { output.data.clone() } else { self.maps([1, 1, m, n], floating)?.data };
        let repeated = |bias: &Array<Grid>| {
            (1.0, Array { data: bias.data.clone(), view: View { offset: bias.view.offset, ..in_rows([m, n], 0) } })
        };
        let (dimensions, addend) = (Dimensions { batch: [1, 1], m, k, n }, dense.bias.as_ref().map(repeated));
        let (b, epilogue) = (dense.weights.clone(), dense.epilogue.clone());
        // The other half is for the unfolded taps.
        let available = self.available;
        self.available /= 2;
        let planned = Product {
            dimensions,
            a,
            b,
            alpha: 1.0,
            addend,
            epilogue,
            output: result.clone(),
            finite: false,
            narrows: self.caps.gives_up_bits(),
            copies: Default::default(),
        }
        .plan(self, None);
        self.available = available;
        if in_place || planned.is_err() {
            return planned;
        }
        let to = Array { data: output.data.clone(), view: View::new(pixels.start * n, &[m * n], &[1]) };
        self.copy(&Array::whole(result, &[m * n]), &to)
    }
}
