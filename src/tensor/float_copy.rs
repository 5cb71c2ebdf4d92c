//! Copies of uploaded matrices in float textures, for a chip that samples those and cannot render to them.
//!
//! No shader can fill or transpose such a texture, so the copy passes through the host, once.

use std::rc::Rc;

use super::{Data, Viewed};
use crate::error::try_zeroed;
use crate::format::{Cell, Storage, Stored, View};
use crate::ops::matmul::weights::Weights;
use crate::{Device, ErrorKind, Result};

/// A product with fewer multiply-adds does not repay waiting for the GPU.
const LEAST_WORK: usize = 1 << 21;
/// Nor does one that reads each element fewer times.
const LEAST_READS: usize = 16;

/// A view of some data with the terms of a product along its rows, and its sections as a layer's weights have them.
pub(crate) type FloatCopy = (View, Vec<Rc<Data>>);

/// The sections of the copies of `A` and of `B`, each empty if it gets none. `packed` is the cell of a layer's weights.
pub(super) fn float_copies(
    device: &Device,
    a: &Viewed<'_>,
    b: Option<&Viewed<'_>>,
    packed: Option<Cell>,
    results: usize,
) -> Result<[Vec<Rc<Data>>; 2]> {
    let mut copies = [Vec::new(), Vec::new()];
    let samples = device.caps().is_some_and(|caps| caps.float_sampling && !caps.float_targets);
    let work = results.saturating_mul(a.view.shape[3]);
    // Fixed point would have to be widened to meet floats.
    let is_fixed =
        [Some(a.data.coding.cell), b.map(|b| b.data.coding.cell), packed].into_iter().flatten().any(Cell::is_fixed);
    if !samples || work < LEAST_WORK || is_fixed {
        return Ok(copies);
    }
    let turned = b.map(|b| (b.data, b.view.clone().transposed()));
    for (copy, (data, view)) in copies.iter_mut().zip([(a.data, a.view.clone())].into_iter().chain(turned)) {
        let is_one_matrix = view.axes().take(2).all(|(len, stride)| len == 1 || stride == 0);
        let matrix = View::new(view.offset, &view.shape[2..], &view.strides[2..]);
        // What the GPU computed is left there, so that a chain of operations never waits.
        let is_from_host =
            data.coding.cell == Cell::Word && data.known.get().extent.is_some() && !data.tiles().is_empty();
        let is_stacked = view.len() > matrix.len() && std::ptr::eq(data, a.data);
        if is_from_host && is_one_matrix && !is_stacked && work / matrix.len() >= LEAST_READS {
            *copy = match copy_of(device, data, matrix) {
                Err(error) if error.kind() == ErrorKind::OutOfMemory => Vec::new(),
                sections => sections?,
            };
        }
    }
    Ok(copies)
}

/// Under a memory limit there is none, since a copy would stay when its room is needed.
fn copy_of(device: &Device, data: &Data, matrix: View) -> Result<Vec<Rc<Data>>> {
    let Some(engine) = device.engine().filter(|engine| engine.pool.usage().limit.is_none()) else {
        return Ok(Vec::new());
    };
    if let Some((_, sections)) = data.float_copies.borrow().iter().find(|(view, _)| *view == matrix) {
        return Ok(sections.clone());
    }
    let (mut stored, mut values) = (try_zeroed::<f32>(data.layout.len)?, try_zeroed::<f32>(matrix.len())?);
    engine.download(data.tiles(), data.layout, Cell::Word, bytemuck::cast_slice_mut(&mut stored))?;
    for (row, values) in values.chunks_mut(matrix.shape[1]).enumerate() {
        let terms = stored[matrix.offset + row * matrix.strides[0]..].iter().step_by(matrix.strides[1].max(1));
        values.iter_mut().zip(terms).for_each(|(to, &from)| *to = from);
    }
    let sections =
        upload_sections(device, &Weights::new(&values, matrix.shape[1], Storage::Float, Some(&engine.caps))?)?;
    data.float_copies.borrow_mut().push((matrix, sections.clone()));
    Ok(sections)
}

/// Empty on the CPU device.
pub(super) fn upload_sections(device: &Device, weights: &Weights<'_>) -> Result<Vec<Rc<Data>>> {
    let Some(caps) = device.caps() else { return Ok(Vec::new()) };
    let upload =
        |(layout, cells): (_, Vec<u8>)| Data::upload(device, Stored { layout, coding: weights.coding(caps) }, &cells);
    weights.sections(caps).map(|section| section.and_then(upload).map(Rc::new)).collect()
}
