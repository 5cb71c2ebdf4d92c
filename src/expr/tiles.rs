//! Which tiles of its inputs each part of the output reads.
//!
//! A shader has few samplers, and a tensor may have many tiles. Range analysis, run for the threads
//! of one piece of the output, shows the tiles that the piece can touch; a piece that touches too
//! many is halved. A read that can land anywhere even so is swept: the piece is drawn in rounds,
//! each with other tiles bound, and a thread keeps the result of the round that had its tile.

use std::collections::BTreeSet;
use std::ops::Range as Run;

use super::analysis::{Analysis, Facts};
use super::call::coordinates;
use super::ir::{Id, Op};
use super::range::Range;
use super::{Request, limits};
use crate::{Error, ErrorKind, Result};

/// A run of the output's elements within one tile, starting on a texel.
pub(super) struct Portion {
    pub elements: Run<usize>,
    /// The tiles that it reads, for each source.
    tiles: Vec<BTreeSet<usize>>,
}

/// Loads of one tensor that share samplers.
pub(super) struct SamplerGroup {
    parameter: usize,
    loads: Vec<Id>,
    pub samplers: Run<usize>,
    /// The rounds that it takes to show its samplers every tile, if it is swept.
    pub sweep: Option<usize>,
}

pub(super) struct Tiling {
    pub pieces: Vec<Portion>,
    sources: Vec<SamplerGroup>,
}

impl Tiling {
    pub fn new(request: &Request, live: &[bool], facts: &Facts) -> Result<Self> {
        let mut tiling = Self { pieces: Vec::new(), sources: Vec::new() };
        for (id, node) in request.program.nodes.iter().enumerate().filter(|&(id, _)| live[id]) {
            let Op::Load { parameter, .. } = node.op else { continue };
            match tiling.sources.iter_mut().find(|source| source.parameter == parameter) {
                _ if tile_count(request, parameter) == 0 => {}
                Some(source) => source.loads.push(id),
                None => tiling.sources.push(SamplerGroup { parameter, loads: vec![id], samplers: 0..0, sweep: None }),
            }
        }
        let available = request.caps.samplers as usize;
        if tiling.sources.len() > available {
            let message = format!(
                "the kernel reads {} tensors, and the device has {available} samplers; join some, or split the kernel",
                tiling.sources.len()
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        while let Err(widest) = tiling.cut(request, live, facts) {
            let parameter =
                tiling.sources.iter().find(|source| source.loads.contains(&widest)).map_or(0, |s| s.parameter);
            if !tiling.sweep(request, widest) || tiling.sources.len() >= available {
                let message = format!(
                    "{} lies in {} textures, and the kernel's reads cannot be shown to stay within the device's {available} samplers; read it near `thread` or outside loops, or use smaller tensors",
                    request.program.describe(parameter),
                    tile_count(request, parameter),
                );
                return Err(Error::new(ErrorKind::LimitExceeded, message));
            }
        }
        if tiling.pieces.len().saturating_mul(tiling.rounds() - 1) > limits::PASSES {
            let message = format!(
                "to read anywhere in so many textures, the kernel needs more than the limit of {} passes; use smaller tensors, or a kernel for each such read",
                limits::PASSES
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        Ok(tiling)
    }

    pub fn source_of(&self, load: Id) -> Option<&SamplerGroup> {
        self.sources.iter().find(|source| source.loads.binary_search(&load).is_ok())
    }

    pub fn parameter_of(&self, sampler: usize) -> Option<usize> {
        self.sources.iter().find(|source| source.samplers.contains(&sampler)).map(|source| source.parameter)
    }

    /// How many times each piece is drawn.
    pub fn rounds(&self) -> usize {
        self.sources.iter().filter_map(|source| source.sweep).fold(1, usize::saturating_mul)
    }

    /// The sampler that holds the result of the round before.
    pub fn earlier_sampler(&self) -> usize {
        self.sources.last().map_or(0, |source| source.samplers.end)
    }

    /// The parameter and the tile of it that `sampler` holds. Spare samplers of a sweep may name one past the last.
    pub fn bound(&self, piece: &Portion, mut round: usize, sampler: usize) -> Option<(usize, usize)> {
        for (source, tiles) in self.sources.iter().zip(&piece.tiles) {
            let rounds = source.sweep.unwrap_or(1);
            if source.samplers.contains(&sampler) {
                let at = sampler - source.samplers.start;
                let tile = match source.sweep {
                    Some(_) => round % rounds * source.samplers.len() + at,
                    None => tiles.iter().nth(at).or(tiles.first()).copied().unwrap_or(0),
                };
                return Some((source.parameter, tile));
            }
            round /= rounds;
        }
        None
    }

    /// Gives a load, and the other components of its element, a swept source. A load in a loop
    /// cannot have one, since it needs many tiles in the same round.
    fn sweep(&mut self, request: &Request, load: Id) -> bool {
        let nodes = &request.program.nodes;
        let in_loop = nodes[..load].iter().any(|node| matches!(node.op, Op::Loop { end, .. } if end > load));
        let Op::Load { parameter, ref index, .. } = nodes[load].op else { return false };
        let Some(source) = self.sources.iter_mut().find(|s| !in_loop && s.sweep.is_none() && s.loads.contains(&load))
        else {
            return false;
        };
        // The components of a `vec3` can lie in two tiles.
        let whole = request.program.parameters[parameter].components != 3;
        let (loads, rest) =
            source.loads.iter().partition(|&&id| id == load || (whole && nodes[id].op.operands() == *index));
        source.loads = rest;
        self.sources.retain(|source| !source.loads.is_empty());
        self.sources.push(SamplerGroup { parameter, loads, samplers: 0..0, sweep: Some(1) });
        true
    }

    /// Cuts the output into pieces and shares out the samplers, or names the load that prevents it.
    fn cut(&mut self, request: &Request, live: &[bool], facts: &Facts) -> std::result::Result<(), Id> {
        let (layout, lanes) = (request.target.layout, request.target.coding.cell.lanes());
        let swept = self.sources.iter().filter(|source| source.sweep.is_some()).count();
        let available = request.caps.samplers as usize - swept.min(1);
        let tiled =
            self.sources.iter().any(|source| source.sweep.is_none() && tile_count(request, source.parameter) > 1);

        // Each source has a sampler, even in a piece that reads nothing through it.
        let mut least = vec![1; self.sources.len()];
        let mut counts = least.clone();
        let whole_tiles: Vec<_> = (0..layout.tile_count()).rev().map(|tile| layout.tile_range(tile)).collect();
        let mut pending = whole_tiles.clone();
        let most_pieces = pending.len() + limits::PASSES;
        self.pieces.clear();
        while let Some(elements) = pending.pop() {
            let (tiles, widest) = if tiled {
                self.tiles_read(request, live, facts, &elements)
            } else {
                (vec![BTreeSet::new(); counts.len()], 0)
            };
            let raised = |counts: &[usize]| {
                let needed: Vec<_> = counts.iter().zip(&tiles).map(|(&count, tiles)| count.max(tiles.len())).collect();
                Some(needed).filter(|needed| needed.iter().sum::<usize>() <= available)
            };
            if let Some(needed) = raised(&counts) {
                counts = needed;
                self.pieces.push(Portion { elements, tiles });
            } else if elements.len() > lanes && self.pieces.len() < most_pieces {
                let unit = if elements.len() > layout.pitch { layout.pitch } else { lanes };
                let middle = elements.start + elements.len().div_ceil(unit) / 2 * unit;
                pending.extend([middle..elements.end, elements.start..middle]);
            } else {
                // Earlier pieces may have taken samplers that this one cannot do without.
                least = raised(&least).filter(|needed| *needed != least).ok_or(widest)?;
                (counts, pending) = (least.clone(), whole_tiles.clone());
                self.pieces.clear();
            }
        }

        let spare = available - counts.iter().sum::<usize>();
        let mut next = 0;
        for (source, mut count) in self.sources.iter_mut().zip(counts) {
            if let Some(rounds) = &mut source.sweep {
                let tiles = tile_count(request, source.parameter);
                *rounds = tiles.div_ceil(count + spare / swept);
                count = tiles.div_ceil(*rounds);
            }
            source.samplers = next..next + count;
            next += count;
        }
        Ok(())
    }

    /// The tiles that each source that is not swept can read, and the load that can read the most.
    fn tiles_read(
        &self,
        request: &Request,
        live: &[bool],
        facts: &Facts,
        elements: &Run<usize>,
    ) -> (Vec<BTreeSet<usize>>, Id) {
        let program = request.program;
        let components = program.outputs[request.output].values.len();
        let (mut tiles, mut widest) = (vec![BTreeSet::new(); self.sources.len()], (0, 0));
        for facts in narrowed(facts, elements.start / components..elements.end.div_ceil(components)) {
            let ranges = Analysis::new(program, live, &facts).ranges;
            for (source, tiles) in self.sources.iter().zip(&mut tiles).filter(|(source, _)| source.sweep.is_none()) {
                for &load in &source.loads {
                    let read = tiles_of_load(request, load, &ranges).unwrap_or(0..0);
                    widest = widest.max((read.len(), load));
                    // One more than there are samplers is enough to show that they do not suffice.
                    tiles.extend(read.take(request.caps.samplers as usize + 1));
                }
            }
        }
        (tiles, widest.1)
    }
}

fn tile_count(request: &Request, parameter: usize) -> usize {
    request.inputs[parameter].map_or(0, |stored| stored.layout.tile_count())
}

/// `None` if the load is always out of range.
fn tiles_of_load(request: &Request, load: Id, ranges: &[Range]) -> Option<Run<usize>> {
    let Op::Load { parameter, ref index, component } = request.program.nodes[load].op else { return None };
    let flat = index.iter().zip(request.call.lengths(parameter)).try_fold(Range::ZERO, |flat, (&id, length)| {
        Some(flat.times(Range::exactly(length as i64)).plus(ranges[id].intersect(Range::below(length))?))
    })?;
    let (components, tile_len) =
        (request.program.parameters[parameter].components, request.inputs[parameter]?.layout.tile_len());
    let tile = |at: i64| (at as usize * components + component) / tile_len;
    Some(tile(flat.lo)..tile(flat.hi) + 1)
}

/// Facts that between them cover a run of threads.
fn narrowed<'a>(facts: &Facts<'a>, run: Run<usize>) -> Vec<Facts<'a>> {
    let each = boxes(facts.call.threads, run.clone()).into_iter().map(|threads| Facts { threads, ..facts.clone() });
    let Some(origins) = &facts.call.origins else { return each.collect() };
    let sources: Vec<_> = origins.of(run).into_iter().flat_map(|run| boxes(origins.threads, run)).collect();
    each.flat_map(|facts| sources.iter().map(move |&origins| Facts { origins, ..facts.clone() })).collect()
}

/// Cuts a run of threads into at most five boxes of x, y and z.
fn boxes(threads: [usize; 3], run: Run<usize>) -> Vec<[Range; 3]> {
    let [width, height, _] = threads;
    let (mut first, mut boxes) = (run.start, Vec::new());
    while first < run.end {
        let ([x, y, _], left) = (coordinates(threads, first), run.end - first);
        let count = if x > 0 || left < width {
            left.min(width - x)
        } else if y > 0 || left < width * height {
            (left / width).min(height - y) * width
        } else {
            left - left % (width * height)
        };
        let (low, high) = (coordinates(threads, first), coordinates(threads, first + count - 1));
        boxes.push(std::array::from_fn(|axis| Range::new(low[axis] as i64, high[axis] as i64)));
        first += count;
    }
    boxes
}
