//! Binary searches, which stand in for scatter: each output looks for the input that it comes from.

use super::combine::{Combine, Fold};
use super::cpu::Terms;
use super::index::{bytes, placing};
use super::sort::{Network, Stage};
use super::sums::Reduce;
use super::table::{TableShape, patch_in_place, tile_patches};
use super::term::{Ranking, Term};
use super::tree::{Outputs, Trees};
use crate::Result;
use crate::caps::Caps;
use crate::format::{Array, Coding, HostCells, Layout, View, padded};
use crate::ops::{Operation, Progress};
use crate::plan::{Builder, Grid, Pass, Program, Trial, Uniform, uniform, with_inverse};
use crate::shader::{Shader, glsl};

/// Two dozen fetches, each of which waits for the last.
const SEARCH_COST: f64 = 48.0;

/// A shader with two searches among at most `longest` words. Their steps come in pairs, so that few programs serve.
fn searching(name: &str, caps: &Caps, longest: usize) -> Shader {
    let jumps = (longest + 1).next_power_of_two().ilog2().max(4);
    let jumps = if jumps < 10 { jumps.next_multiple_of(2) } else { jumps };
    // Unrolled, the longest search takes some 330 instructions.
    let looped = caps.instructions.is_some() && caps.loops();
    let mut shader = Shader::new(format!("{name}-{jumps}"))
        .define("FIRST_JUMP", format!("{}.0", 1 << (jumps - 1)))
        .flag("LOOPS", looped)
        .repeat("JUMPS", jumps as usize)
        .pieces([
            glsl!("lib/opaque.glsl"),
            glsl!("codec/bytes.glsl"),
            glsl!("stream/words.glsl"),
            glsl!("stream/rank.glsl"),
        ]);
    (shader.instructions, shader.loop_iterations) = if looped { (100, 2 * jumps) } else { (40 + 24 * jumps, 0) };
    shader
}

fn word(bits: u32) -> f32 {
    f32::from_bits(bits)
}

/// Gives, for each repeat of each element, the element's index, or else which repeat it is.
///
/// Its argument has the running sums of the repeats. That and the result have a `vector_layout`.
pub(crate) struct Expand {
    /// The last sum in each tile.
    pub ends: Vec<u32>,
    pub ordinals: bool,
}

impl Operation for Expand {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        expand(builder, &arguments[0].data, &self.ends, self.ordinals, &results[0].data);
        Ok(())
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        _: Progress<'_>,
    ) -> Result<()> {
        let (outputs, mut start) = (results[0].data.as_mut_slice::<u32>(), 0);
        for (&end, index) in arguments[0].data.as_slice::<u32>().iter().zip(0..) {
            (start..end)
                .for_each(|output| outputs[output as usize] = if self.ordinals { output - start } else { index });
            start = end;
        }
        Ok(())
    }
}

/// The uniforms of `expand.glsl` that tell where the element `last` of a tile lies.
fn ending_at(last: usize, pitch: usize) -> [Uniform; 3] {
    [uniform("last_column", pitch - 1), uniform("last_row", last / pitch), uniform("last_in_last_row", last % pitch)]
}

fn expand(builder: &mut Builder<'_>, sums: &Grid, ends: &[u32], ordinals: bool, target: &Grid) {
    let layout = sums.layout;
    let longest = layout.pitch.min(layout.len).max(layout.tile_range(0).len().div_ceil(layout.pitch)) - 1;
    let shader = searching(if ordinals { "expand-ordinals" } else { "expand" }, builder.caps, longest)
        .flag("ORDINALS", ordinals)
        .pieces([glsl!("stream/index.glsl"), glsl!("stream/expand.glsl")]);
    // Output 291 lies beyond every sum, and so belongs to the tile's last element.
    let sample = Layout { len: 512, pitch: 16, tile_rows: 16 };
    let mut trial = Trial::expecting(Coding::WORD, word(if ordinals { 291 - 200 } else { 256 + 3 * 16 + 5 }), 0.0)
        .texture("sorted", Coding::WORD, word(200))
        .uniforms(ending_at(3 * 16 + 5, 16));
    trial.uniforms.extend(placing("own", sample, 1).into_iter().chain(placing("sorted", sample, 1)));
    trial.params = [3, 2, 0, 0];
    let program = Program::new(shader, Some(trial));

    let mut before = 0;
    for (tile, &end) in ends.iter().enumerate() {
        for part in target.layout.rectangles(before as usize..end as usize) {
            let mut pass = Pass::new(&program, target.tiles[part.tile], SEARCH_COST)
                .texture("sorted", sums.tiles[tile])
                .uniforms(ending_at(layout.tile_range(tile).len() - 1, layout.pitch))
                .uniform("before", bytes(before).map(|byte| byte / 255.0))
                .patches([patch_in_place(part)]);
            pass.uniforms
                .extend(placing("own", target.layout, part.tile).into_iter().chain(placing("sorted", layout, tile)));
            builder.draw(pass);
        }
        before = end;
    }
}

/// Up to this many keys, a histogram takes the time of its draws.
const FEW_KEYS: usize = 1 << 17;

/// Counts the elements of each line of a matrix in each bin, by searching sorted blocks of their keys.
///
/// With several lines, no bin may hold the last key, with which they are padded.
pub(crate) struct Histogram {
    pub term: Term,
    /// The least ascending key of each bin, and then the first beyond the last.
    pub edges: Vec<u64>,
}

impl Operation for Histogram {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let mut network = Network::new(builder, &arguments[0], self.term, Ranking::ASCENDING, false)?;
        let limits: Vec<_> =
            self.edges.windows(2).map(|bin| if bin[0] < bin[1] { [bin[0], bin[1] - 1] } else { [1, 0] }).collect();
        // No fewer keys than bins, up to 1024 and where a row allows.
        let pitch = network.keys.layout.pitch;
        let mut block = limits.len().next_power_of_two().clamp(16, 1024).min(pitch);
        let [lines, len] = padded(&arguments[0].view.shape);
        // A quarter of that takes about as many fetches, and far fewer draws.
        if network.keys.layout.len <= FEW_KEYS {
            block = (block / 4).max(16).min(block);
        }
        if lines > 1 {
            block = block.min(len.next_power_of_two().max(4));
            network.pad_lines(builder, lines, len.next_multiple_of(block))?;
        }
        network.run(builder, Stage::sorting(block))?;
        let at_once = builder.caps.side as usize / (pitch / block);
        for (first, part) in (0..).step_by(at_once).zip(limits.chunks(at_once)) {
            let keys = [0, 1].iter().flat_map(|&end| part.iter().flat_map(move |bin| (bin[end] as u32).to_le_bytes()));
            let limits = builder.upload(Layout::of_texture([part.len(), 2]), Coding::WORD, keys.collect());
            let (shape, table) = count_in_blocks(builder, &network.keys, &limits, block);
            let fold = Fold { combine: Combine::IntegerSum, term: Term::COUNT };
            if lines == 1 {
                let outputs = Outputs { totals: Some(&results[0].data), notes: None };
                Trees::grow(builder, |trees, builder| {
                    trees.reduce(builder, fold, (shape, table.clone()), outputs, first)
                })?;
                continue;
            }
            let place = View::whole(&[lines, self.edges.len() - 1]).slice(1, first..first + part.len());
            let sums = [Array::whole(
                builder.scratch(Layout::for_shape(&place.shape, builder.caps), Coding::WORD),
                &place.shape,
            )];
            let blocks = Array::whole(table, &[lines, shape.len / lines, part.len()]);
            Reduce { fold, totals: true }.plan(builder, &[blocks], &sums)?;
            builder.copy(&sums[0], &Array { data: results[0].data.clone(), view: place })?;
        }
        Ok(())
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        _: Progress<'_>,
    ) -> Result<()> {
        let (counts, terms) =
            (results[0].data.as_mut_slice::<u32>(), Terms { cells: arguments[0].data.as_slice(), term: self.term });
        let ([_, len], bins) = (padded(&arguments[0].view.shape), self.edges.len() - 1);
        for index in 0..arguments[0].data.len {
            let key = u64::from(terms.key(Ranking::ASCENDING, index));
            if let Some(bin) = self.edges.partition_point(|&edge| edge <= key).checked_sub(1).filter(|&bin| bin < bins)
            {
                counts[index / len * bins + bin] += 1;
            }
        }
        Ok(())
    }

    fn reads(&self, _: usize, _: &View) -> bool {
        true
    }
}

/// A table of how many `keys` each sorted block has in each bin. `limits` has a column for each bin.
fn count_in_blocks(builder: &mut Builder<'_>, keys: &Grid, limits: &Grid, block: usize) -> (TableShape, Grid) {
    let sizes = |bins: usize, block: usize, [rows, tail]: [usize; 2], across: usize| {
        let ends = [("block_keys", block), ("full_rows", rows), ("keys_in_tail", tail), ("keys_in_row", across)];
        ends.map(|(name, count)| uniform(name, count)).into_iter().chain([uniform("bin_count", with_inverse(bins))])
    };
    let shader = searching("bins", builder.caps, block).pieces([glsl!("lib/divide.glsl"), glsl!("stream/bins.glsl")]);
    let trial = Trial::expecting(Coding::WORD, word(3), 0.0).texture("sorted", Coding::WORD, 2.5).texture(
        "limits",
        Coding::WORD,
        2.5,
    );
    let (program, bins) = (Program::new(shader, Some(trial.uniforms(sizes(1, 4, [0, 3], 4)))), limits.layout.pitch);
    let sorted = TableShape { across: keys.layout.pitch, ..TableShape::of_vector(keys.layout, builder.caps) };
    let shape = TableShape { streams: bins, ..sorted.folded([block, 1]) };
    let table = shape.scratch(builder, Coding::WORD);
    for (tile, &slot) in table.tiles.iter().enumerate() {
        let pass = Pass::new(&program, slot, SEARCH_COST)
            .texture("sorted", keys.tiles[tile])
            .texture("limits", limits.tiles[0]);
        builder.draw(
            pass.uniforms(sizes(bins, block, sorted.end_in(tile), sorted.across))
                .patches(tile_patches(table.layout, tile)),
        );
    }
    (shape, table)
}
