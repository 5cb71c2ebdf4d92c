//! Shapes and their limits.

use crate::{Error, ErrorKind, Result};

/// The most axes that a tensor has.
pub const MAX_AXES: usize = 6;
/// The axes of a batch of images. It is not the limit, which is [`MAX_AXES`].
pub const MAX_RANK: usize = 4;
/// The most elements that a tensor has: 2^28, which is 1 GiB of `f32`.
pub const MAX_ELEMENTS: usize = 1 << 28;

/// The most matrices in a batch that is multiplied or transposed, or slices before an axis that is reduced. Each takes its own patches.
const MAX_BATCH: usize = 1 << 22;

pub(crate) fn check_batch(matrices: usize) -> Result<()> {
    if matrices > MAX_BATCH {
        let message = format!("a batch of {matrices} is past the limit of {MAX_BATCH}; split the batch");
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    Ok(())
}

/// The number of elements in `shape`, if it is within the limits.
pub(crate) fn element_count(shape: &[usize]) -> Result<usize> {
    let refuse = |message| Err(Error::new(ErrorKind::LimitExceeded, message));
    if shape.len() > MAX_AXES {
        return refuse(format!(
            "a shape of {} dimensions is past the limit of {MAX_AXES}; merge some axes",
            shape.len()
        ));
    }
    // Empty axes are left out, so that no later product of the others can overflow.
    let mut sides = shape.iter().filter(|&&side| side != 0);
    match sides.try_fold(1usize, |count, &side| count.checked_mul(side)) {
        Some(count) if count <= MAX_ELEMENTS => Ok(if shape.contains(&0) { 0 } else { count }),
        _ => refuse(format!(
            "shape {shape:?} is past the limit of {MAX_ELEMENTS} elements; split the data into several tensors"
        )),
    }
}

/// A shape with ones put before it, or with its first axes merged.
pub(crate) fn padded<const N: usize>(shape: &[usize]) -> [usize; N] {
    let (merged, kept) = shape.split_at(shape.len().saturating_sub(N - 1));
    let mut sides = [1; N];
    sides[0] = merged.iter().product();
    sides[N - kept.len()..].copy_from_slice(kept);
    sides
}
