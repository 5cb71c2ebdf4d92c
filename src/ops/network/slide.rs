//! The host's side of `glsl/network/slide.glsl`: cuts a sliding window's work into blocks that fit textures.

use std::ops::Range;

use super::Window;
use super::numbers::Numbers;
use super::sheet::{Canvas, Maps, Region};
use crate::Result;
use crate::caps::Caps;
use crate::format::Coding;
use crate::ops::Epilogue;
use crate::plan::{Builder, Pass, Sheet, Trial, with_inverse};
use crate::shader::{Shader, glsl};

/// Iterations of all the loops of one fragment.
pub(super) const MOST_ITERATIONS: usize = 1 << 14;

/// A window's way over an image. Windows are for the rows, then the columns.
#[derive(Clone, Copy)]
pub(super) struct Slide<'a> {
    pub input: &'a Maps,
    pub output: &'a Maps,
    pub windows: [Window; 2],
    pub epilogue: &'a Epilogue,
}

/// The inputs that some taps of some outputs read, along one axis.
struct Reach {
    /// Empty if they read only padding.
    inside: Range<usize>,
    /// The padding before those.
    skipped: usize,
}

impl Reach {
    fn new(window: &Window, outputs: &Range<usize>, taps: &Range<usize>, side: usize) -> Self {
        let padded = |output: usize, tap: usize| output * window.stride + tap * window.dilation;
        let (first, end) = (padded(outputs.start, taps.start), padded(outputs.end - 1, taps.end - 1) + 1);
        let inside = first.saturating_sub(window.before)..end.saturating_sub(window.before).min(side);
        let skipped = if inside.is_empty() { 0 } else { window.before.saturating_sub(first) };
        Self { inside, skipped }
    }
}

/// What one pass reads besides the input.
#[derive(Clone, Copy)]
pub(super) struct Sides {
    pub weights: Option<(Sheet, Coding)>,
    pub start: Option<Sheet>,
}

impl Slide<'_> {
    /// Whether each output reads just the pixel at its own place.
    pub fn is_pointwise(&self) -> bool {
        self.windows.iter().all(Window::is_pointwise)
    }

    /// The input and output as one tall image each, if no window reaches from one row to another.
    pub fn stacked(&self) -> [Maps; 2] {
        let stacked = |image @ &Maps { shape: [batch, rows, columns, channels], .. }: &Maps| {
            image.reshaped([1, batch * rows, columns, channels])
        };
        match [self.input, self.output].map(stacked) {
            [Some(input), Some(output)] if self.windows[0].is_pointwise() => [input, output],
            _ => [self.input.clone(), self.output.clone()],
        }
    }

    /// The most rows and columns of output in a block. `channels` are those that it reads and writes, in `codings`.
    /// With `whole_rows`, a block that spans the output's columns needs no scratch texture of its size.
    pub fn block_size(
        &self,
        caps: &Caps,
        spans: [usize; 2],
        channels: [usize; 2],
        codings: [Coding; 2],
        whole_rows: bool,
    ) -> [usize; 2] {
        let (side, lanes) = (caps.side as usize, codings[0].cell.lanes());
        let has_pixel_rows = |Maps { data, view, shape }: &Maps, coding| {
            data.coding == coding
                && data.layout.pitch == shape[3]
                && data.tiles.len() == 1
                && view.is_whole(data.layout.len)
        };
        let fit = |room: usize, axis: usize| (room - spans[axis]) / self.windows[axis].stride + 1;
        let read =
            fit(if has_pixel_rows(self.input, codings[0]) { side } else { side / channels[0].div_ceil(lanes) }, 1);
        let columns = self.output.shape[2];
        if whole_rows && read >= columns && has_pixel_rows(self.output, codings[1]) {
            return [fit(side, 0), columns];
        }
        // A remap reads a texture of no more than `side` elements in a row.
        [fit(side, 0), read.min(side / channels[1].next_multiple_of(lanes))]
    }
}

/// Some taps of the window, for a block of the output.
pub(super) struct Sweep<'a> {
    pub slide: &'a Slide<'a>,
    pub block: &'a Region,
    pub taps: &'a [Range<usize>; 2],
    /// The channels of the input that it reads, and their coding in the shader.
    pub channels: Range<usize>,
    pub coding: Coding,
}

impl Builder<'_> {
    /// Gives `pass` the textures and uniforms of `slide.glsl`.
    pub(super) fn sweep(&mut self, sweep: Sweep<'_>, sides: Sides, canvas: &Canvas, pass: Pass) -> Result<Pass> {
        let Sweep { slide: Slide { input, windows, .. }, block, taps, channels, coding } = sweep;
        let down = Reach::new(&windows[0], &block.rows, &taps[0], input.shape[1]);
        let across = Reach::new(&windows[1], &block.columns, &taps[1], input.shape[2]);
        let some = |reach: &Reach| if reach.inside.is_empty() { 0..1 } else { reach.inside.clone() };
        let region = Region { item: block.item, rows: some(&down), columns: some(&across), channels };
        let source = self.sheet(input, &region, coding)?;
        let (weights, weights_coding) = sides.weights.unwrap_or((source, coding));
        let start = sides.start.unwrap_or(Sheet { column: [0; 2], row: [0; 2], ..source });
        // A stride longer than a texture is never taken, but must stay finite in fp16.
        let steps = |step: fn(&Window) -> usize| [1, 0].map(|axis| step(&windows[axis]).min(self.caps.side as usize));
        Ok(pass
            .texture("source", source.slot)
            .texture("weights", weights.slot)
            .texture("start", start.slot)
            .uniform("source_steps", [source.column, source.row])
            .uniform("weights_steps", [weights.column, weights.row])
            .uniform("start_steps", [start.column, start.row])
            .uniform("source_origin", source.origin)
            .uniform("weights_origin", weights.origin)
            .uniform("start_origin", start.origin)
            .uniform("has_start", sides.start.is_some())
            .uniform("pixel_groups", with_inverse(canvas.groups))
            .uniform("fold_rows", with_inverse(canvas.fold))
            .uniform("window_stride", steps(|window| window.stride))
            .uniform("dilation", steps(|window| window.dilation))
            .uniform("first_window", [across.skipped, down.skipped].map(|skipped| -(skipped as f32)))
            .uniform("source_size", [across.inside.len(), down.inside.len()])
            .uniform("window_size", [taps[1].len(), taps[0].len()])
            .uniform("source_zero", coding.zero_code() as f32)
            .uniform("weights_zero", weights_coding.zero_code() as f32))
    }
}

/// Adds `slide.glsl` to a shader that has `load` and `store`.
pub(super) fn sliding(shader: Shader, loops: bool) -> Shader {
    let mut shader = shader.flag("LOOPS", loops).pieces([
        glsl!("lib/cursor.glsl"),
        glsl!("lib/divide.glsl"),
        glsl!("network/slide.glsl"),
    ]);
    shader.instructions += 56;
    shader.loop_iterations = if loops { MOST_ITERATIONS as u32 } else { 0 };
    shader
}

/// The values of a trial's textures, and the taps of its window that lie inside the source.
pub(super) struct KnownWindow {
    numbers: Numbers,
    loops: bool,
    pub source: f32,
    weight: f32,
    pub start: f32,
    pub taps: f32,
}

impl KnownWindow {
    pub fn new(numbers: Numbers, loops: bool) -> Self {
        let [source, weight, start] = if numbers == Numbers::Bytes { [6.0, -0.75, 0.0] } else { [1.5, -0.125, 0.5] };
        Self { numbers, loops, source, weight, start, taps: if loops { 4.0 } else { 1.0 } }
    }

    /// The answer of a convolution with this many products at each tap.
    pub fn weighted(&self, products: usize) -> f32 {
        let sum = self.source * self.weight * self.taps * products as f32;
        // A table full of the code for zero holds 32: a bias of 2, and a gain that leaves a sixteenth of the sum.
        if self.numbers == Numbers::Bytes { sum / 16.0 + 2.0 } else { sum + self.start }
    }

    /// With loops, the window is three wide and two tall, and its first column lies in the padding.
    pub fn trial(&self, expected: f32) -> Trial {
        let coding = self.numbers.trial_coding();
        let ([across, down], first) = if self.loops { ([3.0, 2.0], -1.0) } else { ([1.0; 2], 0.0) };
        Trial::expecting(coding, expected, 0.07)
            .texture("source", coding, self.source)
            .texture("weights", coding, self.weight)
            .texture("start", coding, self.start)
            .uniform("source_steps", [1.0, 0.0, 0.0, 1.0])
            .uniform("has_start", true)
            .uniforms(
                ["pixel_groups", "fold_rows", "window_stride", "dilation"]
                    .map(|name| crate::plan::uniform(name, [1.0; 2])),
            )
            .uniform("first_window", [first, 0.0])
            .uniform("source_size", [16.0; 2])
            .uniform("window_size", [across, down])
            .uniform("source_zero", coding.zero_code() as f32)
            .uniform("weights_zero", coding.zero_code() as f32)
    }
}
