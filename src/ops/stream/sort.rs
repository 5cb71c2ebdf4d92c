//! A bitonic sorting network. What it reads does not depend on the data, so each tile meets one other at a time.

use std::rc::Rc;

use super::cpu::Terms;
use super::index::placing;
use super::ranks;
use super::table::{tile_patches, vector_layout};
use super::term::{Ranking, Term};
use crate::Result;
use crate::error::try_zeroed;
use crate::format::{Array, Coding, HostCells, Layout, View, padded};
use crate::ops::{Moves, Operation, Progress};
use crate::plan::{Builder, Grid, Pass, Program, Trial};
use crate::shader::{Shader, glsl};

/// Halving shorter blocks would cost more in patches than it saves in stages.
const SHORTEST_BLOCK: usize = 128;

/// Gives the row-major positions of the first elements in order, for each line along the last axis of its argument. Each line
/// has an equal share of the result.
pub(crate) struct Sort {
    pub term: Term,
    pub ranking: Ranking,
    /// Gives all the elements of one line instead, in a `vector_layout`. They are 32-bit integers, whose keys turn back as they were made.
    pub gives_elements: bool,
}

impl Operation for Sort {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let [lines, len] = padded(&arguments[0].view.shape);
        let count = results[0].view.len() / lines;
        let may_count = !self.gives_elements && builder.caps.loops() && ranks::suits(len, count);
        builder.first_of([true, false].into_iter().filter(|&counts| may_count || !counts), |builder, counts| {
            let mut network = Network::new(builder, &arguments[0], self.term, self.ranking, !self.gives_elements)?;
            if counts {
                return ranks::keep_first(builder, network, lines, count, &results[0]);
            }
            network.keep_least(builder, lines, count)?;
            let Some(indices) = network.indices else {
                start(builder, Some((&network.keys, self.term, self.ranking)), &results[0].data);
                return Ok(());
            };
            let view = View::new(0, &[lines, count], &[indices.layout.len / lines, 1]);
            builder.copy(&Array { data: indices, view }, &Array::whole(results[0].data.clone(), &[lines, count]))
        })
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        _: Progress<'_>,
    ) -> Result<()> {
        let terms = Terms { cells: arguments[0].data.as_slice(), term: self.term };
        let mut indices: Vec<u32> = try_zeroed(arguments[0].data.len)?;
        indices.iter_mut().zip(0..).for_each(|(place, index)| *place = index);
        let [lines, len] = padded(&arguments[0].view.shape);
        let count = results[0].view.len() / lines;
        for (line, words) in indices.chunks_exact_mut(len).zip(results[0].data.as_mut_slice().chunks_exact_mut(count)) {
            line.sort_unstable_by_key(|&index| (terms.key(self.ranking, index as usize), index));
            for (word, &index) in words.iter_mut().zip(&*line) {
                *word = if self.gives_elements { terms.get(index as usize) } else { index };
            }
        }
        Ok(())
    }

    fn reads(&self, _: usize, _: &View) -> bool {
        true
    }
}

/// Keys on their way through the network, perhaps with their indices. Both have a `vector_layout`.
pub(super) struct Network {
    pub keys: Grid,
    pub indices: Option<Grid>,
    programs: [Rc<Program>; 2],
}

impl Network {
    pub fn new(
        builder: &mut Builder<'_>,
        source: &Array<Grid>,
        term: Term,
        ranking: Ranking,
        with_indices: bool,
    ) -> Result<Self> {
        let layout = vector_layout(source.view.len(), builder.caps);
        let source = builder.laid_out(source, layout, source.data.coding)?;
        let mut started = |keys| {
            let vector = builder.scratch(layout, Coding::WORD);
            start(builder, keys, &vector);
            vector
        };
        let keys = started(Some((&source, term, ranking)));
        Ok(Self { keys, indices: with_indices.then(|| started(None)), programs: [false, true].map(exchange_program) })
    }

    /// The indices move first, so that three vectors are all that is ever held.
    pub fn run(&mut self, builder: &mut Builder<'_>, stages: impl Iterator<Item = Stage>) -> Result<()> {
        let stages: Vec<_> = stages.collect();
        builder.check_room(stages.len() * self.keys.tiles.len())?;
        for stage in stages {
            self.indices = self
                .indices
                .as_ref()
                .map(|indices| exchange(builder, &self.programs[1], stage, &self.keys, Some(indices)));
            self.keys = exchange(builder, &self.programs[0], stage, &self.keys, None);
        }
        Ok(())
    }

    /// Lengthens each of its `lines` to `longer`, with keys and indices that come after all others.
    pub fn pad_lines(&mut self, builder: &mut Builder<'_>, lines: usize, longer: usize) -> Result<()> {
        let len = self.keys.layout.len / lines;
        if len == longer {
            return Ok(());
        }
        let last = builder.upload(Layout::of_texture([1, 1]), Coding::WORD, vec![u8::MAX; 4]);
        let (layout, whole) = (Layout { len: lines * longer, ..self.keys.layout }, View::whole(&[lines, longer]));
        let places = vec![whole.clone().slice(1, len..longer), whole.slice(1, 0..len)];
        for vector in self.indices.iter_mut().chain([&mut self.keys]) {
            let padding = Array { data: last.clone(), view: View::new(0, &[lines, longer - len], &[0, 0]) };
            let parts = [padding, Array::whole(vector.clone(), &[lines, len])];
            *vector = builder.scratch(layout, Coding::WORD);
            Moves { places: places.clone() }.plan(builder, &parts, &[Array::whole(vector.clone(), &[layout.len])])?;
        }
        Ok(())
    }

    /// Sorts blocks that hold `count`, then merges them in pairs and drops the greater half, until each line has one.
    fn keep_least(&mut self, builder: &mut Builder<'_>, lines: usize, count: usize) -> Result<()> {
        let len = self.keys.layout.len / lines;
        if lines > 1 {
            self.pad_lines(builder, lines, len.next_power_of_two())?;
        }
        let block = count.max(SHORTEST_BLOCK).min(len).next_power_of_two();
        self.run(builder, Stage::sorting(block))?;
        while self.keys.layout.len > lines * block {
            let (pairs, rest) = (self.keys.layout.len / (2 * block), (self.keys.layout.len % (2 * block)).min(block));
            let mut stages = Stage::merging(2 * block);
            self.run(builder, stages.by_ref().take(1))?;
            let halves =
                |period: usize| [View::new(0, &[pairs, block], &[period, 1]), View::new(pairs * period, &[rest], &[1])];
            for vector in self.indices.iter_mut().chain([&mut self.keys]) {
                let parts = halves(2 * block).map(|view| Array { data: vector.clone(), view });
                *vector = builder.scratch(vector_layout(pairs * block + rest, builder.caps), Coding::WORD);
                Moves { places: halves(block).into() }.plan(
                    builder,
                    &parts,
                    &[Array::whole(vector.clone(), &[vector.layout.len])],
                )?;
            }
            self.run(builder, stages)?;
        }
        Ok(())
    }
}

/// Pairs up the elements of each block of `size`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    size: usize,
    /// The first with the last, and not with the first of the second half.
    mirrored: bool,
}

impl Stage {
    /// The stages that merge two sorted halves in each block of `size`.
    pub fn merging(size: usize) -> impl Iterator<Item = Self> {
        (1..=size.ilog2()).rev().map(move |bits| Self { size: 1 << bits, mirrored: 1 << bits == size })
    }

    /// The stages that sort each block of `size`, a power of two.
    pub fn sorting(size: usize) -> impl Iterator<Item = Self> {
        (1..=size.ilog2()).flat_map(|bits| Self::merging(1 << bits))
    }
}

/// Draws the key of each element of `source`, or with no ranking its index. Both grids have one `vector_layout`.
fn start(builder: &mut Builder<'_>, keys: Option<(&Grid, Term, Ranking)>, target: &Grid) {
    let (term, ranking) = keys.map_or((Term::COUNT, Ranking::ASCENDING), |(_, term, ranking)| (term, ranking));
    let mut shader = (term.shader(if keys.is_some() { "sort-keys" } else { "sort-indices" }))
        .flag("INDICES", keys.is_none())
        .pieces([glsl!("stream/key.glsl"), glsl!("stream/index.glsl"), glsl!("stream/start_sort.glsl")]);
    shader.instructions = 40 + term.instructions();
    let expected = if keys.is_some() { ranking.key(term.number, term.sample()) } else { 16 * 16 + 2 * 16 + 3 };
    let mut trial = term.trial(expected, 0.0).uniforms(ranking.uniforms(term.number));
    trial.uniforms.extend(placing("own", Layout { len: 512, pitch: 16, tile_rows: 16 }, 1));
    trial.params = [3, 2, 0, 0];
    let program = Program::new(shader, Some(trial));

    let layout = target.layout;
    for (tile, &slot) in target.tiles.iter().enumerate() {
        let mut pass = Pass::new(&program, slot, 6.0).uniforms(ranking.uniforms(term.number));
        pass.textures.extend(keys.map(|(source, ..)| ("source".into(), source.tiles[tile])));
        pass.uniforms.extend(placing("own", layout, tile));
        builder.draw(pass.patches(tile_patches(layout, tile)));
    }
}

/// The shader that moves keys, or the one that moves their indices.
fn exchange_program(indices: bool) -> Rc<Program> {
    let mut shader = Shader::new(if indices { "sort-exchange-indices" } else { "sort-exchange" })
        .flag("INDICES", indices)
        .pieces([glsl!("codec/bytes.glsl"), glsl!("stream/words.glsl"), glsl!("stream/exchange.glsl")]);
    shader.instructions = 64;
    let trial = Trial::expecting(Coding::WORD, if indices { 7.0 } else { 2.0 }, 0.0)
        .texture("keys", Coding::WORD, 3.0)
        .texture("other_keys", Coding::WORD, 2.0)
        .texture("indices", Coding::WORD, 5.0)
        .texture("other_indices", Coding::WORD, 7.0)
        .uniform("block", [2.0, 1.0])
        .uniform("inverse_block", [0.5, 1.0])
        .uniform("other_end", [0.0, 1.0]);
    Program::new(shader, Some(trial))
}

/// Draws the keys after `stage`, or their indices if those are given.
fn exchange(
    builder: &mut Builder<'_>,
    program: &Rc<Program>,
    stage: Stage,
    keys: &Grid,
    indices: Option<&Grid>,
) -> Grid {
    let (layout, target) = (keys.layout, builder.scratch(keys.layout, Coding::WORD));
    let (width, rows, tiles) =
        (stage.size, (stage.size / layout.pitch).max(1), (stage.size / layout.tile_len()).max(1));
    // Swapping halves changes one bit of an index, and mirroring every bit below it too.
    let within = |size: usize, limit: usize| {
        if size <= limit {
            size
        } else if stage.mirrored {
            limit
        } else {
            1
        }
    };
    let [x, y] = [within(width, layout.pitch), within(rows, layout.tile_rows)].map(|size| size as f32);
    for (tile, &slot) in target.tiles.iter().enumerate() {
        let other = tile ^ if stage.mirrored { tiles - 1 } else { tiles / 2 };
        let exists = other < keys.tiles.len();
        let end = if exists { layout.tile_range(other).len() } else { 0 };
        let tile_order = f32::from(other.cmp(&tile) as i8);
        let other = if exists { other } else { tile };
        let mut pass = Pass::new(program, slot, 8.0)
            .texture("keys", keys.tiles[tile])
            .texture("other_keys", keys.tiles[other])
            .uniform("block", [x, y])
            .uniform("inverse_block", [1.0 / x, 1.0 / y])
            .uniform("mirrors", stage.mirrored)
            .uniform("tile_order", tile_order)
            .uniform("other_end", [end % layout.pitch, end / layout.pitch])
            .patches(tile_patches(layout, tile));
        if let Some(indices) = indices {
            pass = pass.texture("indices", indices.tiles[tile]).texture("other_indices", indices.tiles[other]);
        }
        builder.draw(pass);
    }
    target
}
