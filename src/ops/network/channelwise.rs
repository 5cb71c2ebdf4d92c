//! Windows that treat each channel by itself: depthwise convolution and pooling.

use std::ops::Range;
use std::rc::Rc;

use super::Window;
use super::filter::{ByteFilter, Coefficients, PlacedCoefficients};
use super::numbers::{Numbers, Store};
use super::sheet::{Canvas, Region};
use super::slide::{KnownWindow, Sides, Slide, Sweep, sliding};
use crate::Result;
use crate::caps::Caps;
use crate::format::{Cell, Coding, pieces};
use crate::ops::{Epilogue, Operation};
use crate::plan::{Builder, Pass, Program, Uniform, uniform};
use crate::shader::glsl;

/// The most taps along an axis in one pass.
pub(crate) const LONGEST_RUN: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Tapping<'a> {
    Weighted(Coefficients<'a>),
    /// Of the taps inside the image.
    Average,
    Max,
}

impl Tapping<'_> {
    /// On bytes the sum is in 64 steps of the input, unless a table has turned it into steps of the result.
    fn uniforms(self, store: &Store, step_ratio: f64, gain: f32, for_trial: bool) -> Vec<Uniform> {
        let steps = if matches!(self, Self::Weighted(_)) { 1.0 } else { 64.0 * step_ratio * f64::from(gain) };
        [store.uniforms(steps, for_trial), vec![uniform("gain", store.numbers.real().uniform(gain))]].concat()
    }

    fn program(self, store: &Store, loops: bool, caps: &Caps) -> Rc<Program> {
        let known = KnownWindow::new(store.numbers, loops);
        let (code, name, gain, expected) = match self {
            Self::Weighted(_) => (0, "depthwise", 1.0, known.weighted(1)),
            Self::Average => (1, "sum", 0.25, 0.25 * (known.taps * known.source + known.start)),
            Self::Max => (2, "max", 1.0, known.source),
        };
        let name = format!("layer-{name}{}", if loops { "" } else { "-one-tap" });
        let shader = sliding(store.shader(&name, 1, caps), loops)
            .define("COMBINE", code)
            .pieces([glsl!("network/window.glsl")])
            .longer(if store.numbers == Numbers::Words { 128 } else { 64 });
        Program::new(shader, Some(known.trial(expected).uniforms(self.uniforms(store, 1.0, gain, true))))
    }

    /// Runs of outputs along an axis whose sums have one gain, and that gain.
    fn zones(self, window: &Window, sides: [usize; 2]) -> Vec<(Range<usize>, f64)> {
        match self {
            Self::Average => window.zones(sides).into_iter().map(|(zone, taps)| (zone, 1.0 / taps as f64)).collect(),
            _ => vec![(0..sides[1], 1.0)],
        }
    }
}

/// How a window is computed.
struct Sweeps<'a> {
    combine: Tapping<'a>,
    /// Of the input and the result, as the shader has them.
    codings: [Coding; 2],
    loaded: Option<PlacedCoefficients>,
    /// The taps that one pass takes, down and across.
    chunk: [usize; 2],
    /// For the passes before the last, and for the last.
    programs: [(Rc<Program>, Store); 2],
}

fn chunk_size(windows: [Window; 2], loops: bool, caps: &Caps) -> [usize; 2] {
    let longest = if loops { LONGEST_RUN } else { 1 };
    windows.map(|window| window.size.min(longest).min((caps.side as usize - 1) / window.dilation + 1))
}

impl Builder<'_> {
    /// The input has as many channels as the output.
    pub(super) fn window(&mut self, slide: Slide<'_>, combine: Tapping<'_>) -> Result<()> {
        #[derive(Clone, Copy)]
        enum Way {
            Bytes,
            Real { loops: bool },
            ActivatedApart,
        }
        let [input, output] = slide.stacked();
        let stacked = Slide { input: &input, output: &output, ..slide };
        let sizes = slide.windows.map(|window| window.size);
        let weights_shape = [1, sizes[0], sizes[1], output.shape[3]];
        let own = [input.data.coding, output.data.coding];
        let bytes = match combine {
            Tapping::Weighted(coefficients) => ByteFilter::of(coefficients, &slide).map(Some),
            _ => {
                let alike = (1.0 / 256.0..=256.0).contains(&(own[0].step() / own[1].step()));
                (alike && own.iter().all(|coding| coding.cell == Cell::Unorm8)).then_some(None)
            }
        };
        // Bytes cannot hold the sums of some of the taps.
        let in_one_pass = self.caps.loops() && chunk_size(slide.windows, true, self.caps) == sizes;
        let ways = [
            (Way::Bytes, bytes.is_some() && slide.epilogue.limits().is_some() && in_one_pass),
            (Way::Real { loops: true }, self.caps.loops()),
            (Way::Real { loops: false }, slide.epilogue.is_none()),
            (Way::ActivatedApart, !slide.epilogue.is_none()),
        ];
        self.first_of(ways.into_iter().filter_map(|(way, suits)| suits.then_some(way)), |builder, way| {
            let (codings, loops) = match way {
                Way::Bytes => (own, true),
                Way::Real { loops } => ([builder.target.floating; 2], loops),
                Way::ActivatedApart => {
                    let sums = builder.maps(slide.output.shape, builder.target.floating)?;
                    builder.window(Slide { output: &sums, epilogue: &Epilogue::default(), ..slide }, combine)?;
                    return slide.epilogue.as_map().plan(builder, &[sums.array()], &[slide.output.array()]);
                }
            };
            let loaded = match (combine, way, &bytes) {
                (_, Way::Bytes, Some(Some(filter))) => Some(builder.load_bytes(filter, weights_shape)?),
                (Tapping::Weighted(coefficients), ..) => {
                    Some(builder.load(coefficients, weights_shape, weights_shape[3])?)
                }
                _ => None,
            };
            let program = |epilogue| {
                Store::new(builder, codings[1], epilogue)
                    .map(|store| (combine.program(&store, loops, builder.caps), store))
            };
            let (programs, chunk) = (
                [program(&Epilogue::default())?, program(slide.epilogue)?],
                chunk_size(slide.windows, loops, builder.caps),
            );
            builder.window_blocks(&stacked, &Sweeps { combine, codings, loaded, chunk, programs })
        })
    }

    fn window_blocks(&mut self, slide: &Slide<'_>, method: &Sweeps<'_>) -> Result<()> {
        let Sweeps { combine, codings, chunk, .. } = *method;
        let (side, lanes) = (self.caps.side as usize, codings[0].cell.lanes());
        let [batch, _, columns, channels] = slide.output.shape;
        let spans = [0, 1].map(|axis| Window { size: chunk[axis], ..slide.windows[axis] }.span());
        let depth = channels.next_multiple_of(lanes).min(side).min(side / spans[1] * lanes);
        let [down, across] = [0, 1].map(|axis| pieces(0..slide.windows[axis].size, chunk[axis]));
        let passes = down.clone().count() * across.clone().count();
        self.check_room(passes)?;
        let chunks: Vec<_> = down.flat_map(|rows| across.clone().map(move |columns| [rows.clone(), columns])).collect();

        let zones = |axis: usize| {
            combine.zones(&slide.windows[axis], [slide.input.shape[axis + 1], slide.output.shape[axis + 1]])
        };
        let zones = [zones(0), zones(1)];
        let size = slide.block_size(self.caps, spans, [depth; 2], codings, passes == 1 && zones[1][0].0.end == columns);
        let [bands, strips]: [Vec<_>; 2] = [0, 1].map(|axis| {
            let cut =
                |(zone, gain): &(Range<usize>, f64)| pieces(zone.clone(), size[axis]).zip(std::iter::repeat(*gain));
            zones[axis].iter().flat_map(cut).collect()
        });
        let counts = [batch, bands.len(), strips.len(), channels.div_ceil(depth)];
        self.check_room(counts.into_iter().fold(passes, usize::saturating_mul))?;

        for channels in pieces(0..channels, depth) {
            let mut parts = Vec::new();
            for taps in &chunks {
                let [rows, columns] = taps.clone();
                let region = Region { item: 0, rows, columns, channels: channels.clone() };
                let weights = method.loaded.as_ref().map(|loaded| self.weights_sheet(loaded, region)).transpose()?;
                parts.push((taps, Sides { weights, start: None }));
            }
            if let Some(loaded) = &method.loaded {
                parts[0].1.start = self.start_sheet(loaded, channels.clone())?;
            }
            for (item, (rows, row_gain)) in (0..batch).flat_map(|item| bands.iter().map(move |band| (item, band))) {
                for (columns, column_gain) in &strips {
                    let block =
                        Region { item, rows: rows.clone(), columns: columns.clone(), channels: channels.clone() };
                    let gain = (row_gain * column_gain) as f32;
                    self.paint(slide.output, &block, codings[1], |builder, canvas| {
                        builder.window_passes(slide, method, &block, &parts, gain, canvas)
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Each pass adds some taps to what the one before has left, and the last draws on `canvas`.
    fn window_passes(
        &mut self,
        slide: &Slide<'_>,
        method: &Sweeps<'_>,
        block: &Region,
        parts: &[(&[Range<usize>; 2], Sides)],
        gain: f32,
        canvas: &Canvas,
    ) -> Result<()> {
        let mut carried = None;
        for (index, &(taps, sides)) in parts.iter().enumerate() {
            let is_last = index + 1 == parts.len();
            let (target, gain) =
                if is_last { (canvas.clone(), gain) } else { (self.blank_canvas(block, method.codings[1]), 1.0) };
            let per_tap = if method.codings[0].cell == Cell::Word { 12.0 } else { 4.0 };
            let cost = 24.0 + per_tap * (taps[0].len() * taps[1].len()) as f64;
            let ((program, store), step_ratio) =
                (&method.programs[usize::from(is_last)], method.codings[0].step() / method.codings[1].step());
            let per_tap = 1 + usize::from(sides.weights.is_some());
            let pass = Pass::new(program, target.sheet.slot, cost)
                .fetching(per_tap * taps[0].len() * taps[1].len() + store.start_fetches())
                .uniforms(method.combine.uniforms(store, step_ratio, gain, false));
            let sweep = Sweep { slide, block, taps, channels: block.channels.clone(), coding: method.codings[0] };
            let pass = self.sweep(sweep, Sides { start: carried.or(sides.start), ..sides }, &target, pass)?;
            self.draw(pass.patches([target.patch()]));
            carried = Some(target.sheet);
        }
        Ok(())
    }
}
