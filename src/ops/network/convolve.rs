//! Convolution and dense layers: directly where a shader can take a whole sum, and otherwise as a product.

use std::rc::Rc;

use super::filter::{ByteFilter, Coefficients, PlacedCoefficients};
use super::merge::Parts;
use super::numbers::{Numbers, Store};
use super::sheet::{Canvas, Region};
use super::slide::{KnownWindow, MOST_ITERATIONS, Sides, Slide, Sweep, sliding};
use crate::Result;
use crate::caps::{Caps, Family};
use crate::format::{Coding, pieces};
use crate::ops::matmul::longest_sum;
use crate::plan::{Builder, Pass, Patch, Program, Uniform, uniform, with_inverse};
use crate::shader::glsl;

/// In half arithmetic, the most groups of channels in one running sum, and the most such sums.
const HALF_RUN: usize = 32;
const HALF_RUNS: usize = 64;

/// A member of the family of `glsl/network/convolve.glsl`.
#[derive(Clone, Copy)]
struct Direct {
    numbers: Numbers,
    targets: usize,
    unroll: usize,
}

#[derive(Clone, Copy)]
enum Route {
    Buffered,
    Direct(Direct),
    Product,
}

/// How many parts the groups of a pixel are summed in.
fn sections(groups: usize, caps: &Caps) -> usize {
    if caps.half() { groups.div_ceil(HALF_RUN) } else { 1 }
}

impl Direct {
    /// `band` is the rows of the source between two targets' pixels.
    fn uniforms(self, groups: usize, band: usize, taps_across: usize, caps: &Caps) -> [Uniform; 5] {
        let sections = sections(groups, caps);
        [
            uniform("source_groups", groups),
            uniform("band_rows", band),
            uniform("sections_in_row", taps_across * sections),
            uniform("section_groups", HALF_RUN),
            uniform("tap_sections", with_inverse(sections)),
        ]
    }

    fn program(self, store: &Store, caps: &Caps) -> Rc<Program> {
        let Self { numbers, targets, unroll } = self;
        let shader = sliding(store.shader(&format!("layer-convolve-{targets}x{unroll}"), targets, caps), true)
            .define("UNROLL", unroll)
            .repeat("EACH_UNROLLED", unroll)
            .repeat("EACH_TARGET", targets)
            .pieces([glsl!("network/convolve.glsl")])
            .longer((64 + targets * (48 + 8 * unroll)) as u32);
        let known = KnownWindow::new(numbers, true);
        let trial = known.trial(known.weighted(4 * unroll)).uniforms(self.uniforms(unroll, 1, 3, caps));
        Program::new(shader, Some(trial.uniforms(store.uniforms(1.0, true))))
    }
}

/// Whether one fragment can sum all of a result's terms, within the error of a product.
fn fits_one_pass(slide: &Slide<'_>, numbers: Numbers, caps: &Caps) -> bool {
    let (side, groups) = (caps.side as usize, slide.input.shape[3].div_ceil(4));
    let [down, across] = slide.windows;
    let taps = down.size * across.size;
    let short = match numbers {
        Numbers::Bytes => !caps.half() || taps * sections(groups, caps) <= HALF_RUNS,
        _ => taps * slide.input.shape[3] <= longest_sum(caps),
    };
    caps.loops()
        && short
        && down.span() <= side
        && across.span().max(taps).saturating_mul(groups) <= side
        && taps * (groups + 4) <= MOST_ITERATIONS
}

/// Whether the work repays the pass that merges several targets.
pub(super) fn is_long(slide: &Slide<'_>, caps: &Caps) -> bool {
    let terms = slide.windows[0].size * slide.windows[1].size * slide.input.shape[3];
    terms >= 32
        && terms.saturating_mul(slide.output.len()) >= if caps.family == Family::Nvidia { 1 << 23 } else { 1 << 20 }
}

impl Builder<'_> {
    /// The weights are outputs × rows × columns × inputs. A `dense` layer is given as a 1×1 convolution.
    pub(super) fn convolve(&mut self, slide: Slide<'_>, coefficients: Coefficients<'_>, dense: bool) -> Result<()> {
        let caps = self.caps;
        let [input, output] = slide.stacked();
        let slide = Slide { input: &input, output: &output, ..slide };
        let bytes = ByteFilter::of(coefficients, &slide).filter(|_| fits_one_pass(&slide, Numbers::Bytes, caps));
        let floats = self.target.floating == Coding::FLOAT && !dense && fits_one_pass(&slide, Numbers::Floats, caps);
        let (groups, rows) = (input.shape[3].div_ceil(4), output.shape[1]);
        let direct = |numbers, targets, unroll| Route::Direct(Direct { numbers, targets, unroll });
        let several = |targets: usize| {
            floats && targets <= caps.draw_buffers as usize && 4 * rows >= 3 * targets && is_long(&slide, caps)
        };
        let unroll = if caps.family == Family::Nvidia && groups % 2 == 0 { 2 } else { 1 };
        let buffered = self.buffered(&slide, coefficients);
        let ways = [
            (direct(Numbers::Bytes, 1, 1), bytes.is_some()),
            (Route::Buffered, buffered.is_some()),
            (direct(Numbers::Floats, 8, unroll), several(8)),
            (direct(Numbers::Floats, 4, unroll), several(4)),
            (direct(Numbers::Floats, 1, 1), floats),
            (Route::Product, true),
        ];
        let shape = [1, output.shape[3], slide.windows[0].size * slide.windows[1].size, input.shape[3]];
        // What was fused in is split off again, rather than have the layer take a slower route.
        let tries = if slide.epilogue.fused.is_some() { 1 } else { ways.len() };
        self.first_of(ways.into_iter().filter_map(|(way, suits)| suits.then_some(way)).take(tries), |builder, way| {
            match (way, &bytes, &buffered) {
                (Route::Buffered, _, Some(buffered)) => builder.mix_channels(&slide, buffered),
                (Route::Direct(direct @ Direct { numbers: Numbers::Bytes, .. }), Some(filter), _) => {
                    let loaded = builder.load_bytes(filter, shape)?;
                    builder.convolve_blocks(&slide, direct, &loaded, [input.data.coding, output.data.coding])
                }
                (Route::Direct(direct), ..) => {
                    let loaded = builder.load(coefficients, shape, shape[1])?;
                    builder.convolve_blocks(&slide, direct, &loaded, [Coding::FLOAT; 2])
                }
                _ => builder.unfold_and_multiply(&slide, coefficients),
            }
        })
    }

    fn convolve_blocks(
        &mut self,
        slide: &Slide<'_>,
        direct: Direct,
        loaded: &PlacedCoefficients,
        codings: [Coding; 2],
    ) -> Result<()> {
        let ([batch, rows, columns, outputs], inputs) = (slide.output.shape, slide.input.shape[3]);
        let depth = outputs.min(self.caps.side as usize);
        let size =
            slide.block_size(self.caps, slide.windows.map(|window| window.span()), [inputs, depth], codings, true);
        self.check_room(batch * rows.div_ceil(size[0]) * columns.div_ceil(size[1]) * outputs.div_ceil(depth))?;
        let store = Store::new(self, codings[1], slide.epilogue)?;
        let program = direct.program(&store, self.caps);
        let taps = slide.windows.map(|window| 0..window.size);
        let (groups, area) = (inputs.div_ceil(4), taps[0].len() * taps[1].len());
        let cost = 24.0 + (area * (groups + 1) * (4 + 2 * direct.targets)) as f64;

        for channels in pieces(0..outputs, depth) {
            let filters = Region { item: 0, rows: channels.clone(), columns: 0..area, channels: 0..inputs };
            let weights = Some(self.weights_sheet(loaded, filters)?);
            let sides = Sides { weights, start: self.start_sheet(loaded, channels.clone())? };
            for (item, rows) in (0..batch).flat_map(|item| pieces(0..rows, size[0]).map(move |rows| (item, rows))) {
                for columns in pieces(0..columns, size[1]) {
                    let band = rows.len().div_ceil(direct.targets);
                    let block = Region { item, rows: rows.clone(), columns, channels: channels.clone() };
                    self.paint(slide.output, &block, codings[1], |builder, canvas| {
                        let apart = (band * slide.windows[0].stride).min(builder.caps.side as usize);
                        let pass = Pass::new(&program, canvas.sheet.slot, cost)
                            .fetching(area * groups * (4 + direct.targets) + direct.targets * store.start_fetches())
                            .uniforms(direct.uniforms(groups, apart, taps[1].len(), builder.caps))
                            .uniforms(store.uniforms(1.0, false));
                        let sweep =
                            Sweep { slide, block: &block, taps: &taps, channels: 0..inputs, coding: codings[0] };
                        let pass = builder.sweep(sweep, sides, canvas, pass)?;
                        builder.draw_in_bands(pass, canvas, direct.targets, band * canvas.fold);
                        Ok(())
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Each of the `targets` gets `height` texture rows of the canvas.
    fn draw_in_bands(&mut self, pass: Pass, canvas: &Canvas, targets: usize, height: usize) {
        if targets == 1 {
            return self.draw(pass.patches([canvas.patch()]));
        }
        let size = [canvas.size[0], height];
        let parts = Parts::new(self, targets, size);
        self.draw(Pass { targets: parts.slots.clone(), ..pass }.patches([Patch::new([0, 0], size, [0; 4])]));
        let [left, top] = canvas.sheet.origin;
        let bands = pieces(top..top + canvas.size[1], height).enumerate();
        let patches =
            bands.map(|(index, rows)| Patch::new([left, rows.start], [size[0], rows.len()], [index, 0, 0, 0]));
        self.draw(parts.merge(canvas.sheet.slot, false).patches(patches));
    }
}
