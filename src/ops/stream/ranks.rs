//! The first few of each line by counting: an element's rank is how many of its block come before it.
//!
//! A level takes three draws, and keeps a quarter of each block or less. A network takes two for each of dozens of stages.

use super::sort::Network;
use super::table::vector_layout;
use crate::ElementType::U32;
use crate::Result;
use crate::expr::ir::{Binary, Kind};
use crate::format::{Array, Coding};
use crate::ops::Operation;
use crate::ops::indexed::{Indexed, Source};
use crate::plan::{Builder, Grid};

const BLOCK: usize = 64;

/// Whether it can give the first `count` of `len`, and does no more work than a network would.
pub(super) fn suits(len: usize, count: usize) -> bool {
    len <= BLOCK || count <= BLOCK / 4
}

fn flat(vector: &Grid) -> Array<Grid> {
    Array::whole(vector.clone(), &[vector.layout.len])
}

/// For each element of blocks of `len`, how many in its block come before it.
fn ranks(blocks: usize, len: usize) -> Indexed {
    Indexed::new(&[blocks, len], &[Source::Tensor(U32, &[blocks, len], 1)], U32, |thread| {
        let own = thread.load(0, &thread.at, 0);
        vec![
            thread
                .scope
                .repeat(len, thread.size(0), |place, before| {
                    let other = thread.load(0, &[thread.at[0], place], 0);
                    let ties_first = other.binary(Binary::Equal, own) & place.less(thread.at[1]);
                    before + (other.less(own) | ties_first).to(Kind::Int)
                })
                .to(Kind::Uint),
        ]
    })
}

/// From ranks and a vector, both in lines of blocks, the first of each block in order. Further blocks hold the last key.
fn first_by_rank(from: [usize; 3], to: [usize; 3]) -> Indexed {
    Indexed::new(&to, &[Source::Tensor(U32, &from, 1); 2], U32, |thread| {
        let [line, block, rank] = [0, 1, 2].map(|axis| thread.at[axis]);
        let place = thread.scope.repeat(from[2], thread.size(0), |place, found| {
            (thread.load(0, &[line, block, place], 0) & 255.0)
                .to(Kind::Int)
                .binary(Binary::Equal, rank)
                .select(place, found)
        });
        let last_key = thread.size(0).to(Kind::Uint) | f64::from(u32::MAX);
        vec![block.less(thread.size(from[1])).select(thread.load(1, &[line, block, place], 0), last_key)]
    })
}

/// Fills `result` with the indices of the first `count` keys in each of `lines`.
pub(super) fn keep_first(
    builder: &mut Builder<'_>,
    mut network: Network,
    lines: usize,
    count: usize,
    result: &Array<Grid>,
) -> Result<()> {
    let in_blocks = |len: usize| [lines, len.div_ceil(BLOCK), len.next_power_of_two().min(BLOCK)];
    let mut shape = in_blocks(network.keys.layout.len / lines);
    network.pad_lines(builder, lines, shape[1] * shape[2])?;
    let (mut keys, Some(mut indices)) = (network.keys, network.indices) else { unreachable!("ranks give indices") };
    loop {
        let places = builder.scratch(keys.layout, Coding::WORD);
        ranks(lines * shape[1], shape[2]).plan(builder, &[flat(&keys)], &[flat(&places)])?;
        if shape[1] == 1 {
            return first_by_rank(shape, [lines, 1, count]).plan(
                builder,
                &[flat(&places), flat(&indices)],
                std::slice::from_ref(result),
            );
        }
        let kept = count.next_power_of_two();
        let next = in_blocks(shape[1] * kept);
        for vector in [&mut indices, &mut keys] {
            let target = builder.scratch(vector_layout(next.iter().product(), builder.caps), Coding::WORD);
            let pick = first_by_rank(shape, [lines, next[1] * next[2] / kept, kept]);
            pick.plan(builder, &[flat(&places), flat(vector)], &[flat(&target)])?;
            *vector = target;
        }
        shape = next;
    }
}
