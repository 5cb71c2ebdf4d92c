//! Weights that leave out their zeros. Each level of the format is one axis, or one axis of a block.

use super::file::check_limit;
use super::schema::dimension::{DENSE_SIZE, FORMAT, INDICES, INDICES_TYPE, SEGMENTS, SEGMENTS_TYPE};
use super::schema::index_vector::VALUES;
use super::schema::sparsity::{BLOCK_MAP, DIM_METADATA, TRAVERSAL_ORDER};
use super::schema::values::{INDICES_OF_INT32, INDICES_OF_UINT8, INDICES_OF_UINT16};
use super::table::{Table, damaged};
use crate::error::try_zeroed;
use crate::format::{View, element_count};
use crate::{Error, MAX_AXES, Result};

fn misfit() -> Error {
    damaged("the indices of sparse weights do not fit their shape")
}

fn list(level: Table, type_field: u16, field: u16) -> Result<Vec<usize>> {
    let values = level.table(field)?;
    match level.scalar(type_field, 0u8)? {
        INDICES_OF_INT32 => Ok(values.numbers::<u32>(VALUES)?.map(|value| value as usize).collect()),
        INDICES_OF_UINT16 => Ok(values.numbers::<u16>(VALUES)?.map(usize::from).collect()),
        INDICES_OF_UINT8 => Ok(values.numbers::<u8>(VALUES)?.map(usize::from).collect()),
        _ => Err(misfit()),
    }
}

/// The length of each level, and how far a step along it moves in the dense array.
fn levels(sparsity: Table, shape: &[usize]) -> Result<Vec<(usize, usize)>> {
    let (order, blocked) = (sparsity.numbers::<u32>(TRAVERSAL_ORDER)?, sparsity.numbers::<u32>(BLOCK_MAP)?);
    check_limit(order.len().max(blocked.len()), 2 * MAX_AXES, "levels of sparse weights")?;
    let (order, mut axes) =
        (Vec::from_iter(order.map(|axis| axis as usize)), Vec::from_iter(View::whole(shape).axes()));
    for axis in blocked {
        let level = order.iter().position(|&own| own == axes.len()).ok_or_else(misfit)?;
        let block = sparsity.tables(DIM_METADATA)?.get(level, "level")?.scalar(DENSE_SIZE, 0u32)? as usize;
        let (len, stride) =
            axes.get(axis as usize).copied().filter(|(len, _)| len.checked_rem(block) == Some(0)).ok_or_else(misfit)?;
        axes[axis as usize] = (len / block, stride * block);
        axes.push((block, stride));
    }
    if order.len() != axes.len() || !(0..axes.len()).all(|axis| order.contains(&axis)) {
        return Err(misfit());
    }
    Ok(order.into_iter().map(|axis| axes[axis]).collect())
}

/// The bytes of the dense array of `shape`, from `data` with elements of `size` bytes.
pub(super) fn densified(sparsity: Table, shape: &[usize], data: &[u8], size: usize) -> Result<Vec<u8>> {
    let (count, mut places) = (crate::ops::network::constant::filled_count(shape)?, vec![0u32]);
    for (number, (len, stride)) in levels(sparsity, shape)?.into_iter().enumerate() {
        let (level, mut below) = (sparsity.tables(DIM_METADATA)?.get(number, "level")?, Vec::new());
        if level.flag(FORMAT)? {
            let (segments, indices) = (list(level, SEGMENTS_TYPE, SEGMENTS)?, list(level, INDICES_TYPE, INDICES)?);
            for (&place, ends) in places.iter().zip(segments.windows(2)) {
                let own =
                    indices.get(ends[0]..ends[1]).filter(|own| own.len() <= len && own.iter().all(|&at| at < len));
                below.extend(own.ok_or_else(misfit)?.iter().map(|&at| place + (at * stride) as u32));
            }
        } else {
            below = try_zeroed(element_count(&[places.len(), len])?)?;
            below.iter_mut().enumerate().for_each(|(at, place)| *place = places[at / len] + (at % len * stride) as u32);
        }
        places = below;
    }
    if places.len() * size != data.len() {
        return Err(misfit());
    }
    let mut dense = try_zeroed(count * size)?;
    for (place, element) in places.into_iter().zip(data.chunks_exact(size)) {
        dense[place as usize * size..][..size].copy_from_slice(element);
    }
    Ok(dense)
}
