//! Whole-tensor moves: converting, filling and transposing.

use super::remap::{Conversion, Remap};
use crate::caps::Caps;
use crate::format::Layout;
use crate::plan::{Grid, Plan, Role};

/// Copies `source` into a grid of any layout and coding. A `stride` of 0 repeats its first element.
pub(crate) fn copy(plan: &mut Plan, caps: &Caps, source: &Grid, target: &Grid, stride: usize, small: bool) {
    let mut remap = Remap::new(caps, source, Conversion::new(source.coding, target.coding, small));
    remap.run(target, 0..target.layout.len, 0, stride);
    remap.emit(plan);
}

/// A scratch texture of `size` columns and rows, as a grid of one tile. Its rows need not fill their last texel.
pub(crate) fn sheet_layout([columns, rows]: [usize; 2]) -> Layout {
    Layout { len: columns * rows, pitch: columns, tile_rows: rows }
}

/// Transposes each of the `rows` × `columns` matrices in `source`.
pub(crate) fn transpose(
    plan: &mut Plan,
    caps: &Caps,
    source: &Grid,
    target: &Grid,
    [rows, columns]: [usize; 2],
    small: bool,
) {
    let conversion = Conversion::new(source.coding, source.coding, small);
    let matrix_len = rows * columns;
    let matrices = source.layout.len / matrix_len;
    if target.layout.pitch == rows {
        // Each texture row of the target is a column of the source, so one pass does it.
        let mut remap = Remap::new(caps, source, conversion);
        for start in (0..matrices).map(|matrix| matrix * matrix_len) {
            for part in target.layout.rectangles(start..start + matrix_len) {
                let first = start + (part.first - start) / rows;
                remap.rectangle(target.tiles[part.tile], part.at, part.size, first, [columns, 1]);
            }
        }
        return remap.emit(plan);
    }

    let side = (caps.side as usize).min(1024);
    let per_sheet = (side / columns).max(1);
    for first_matrix in (0..matrices).step_by(per_sheet) {
        let count = per_sheet.min(matrices - first_matrix);
        for (x, y) in (0..rows).step_by(side).flat_map(|x| (0..columns).step_by(side).map(move |y| (x, y))) {
            let size = [side.min(rows - x), side.min(columns - y)];
            let cell = source.coding.cell;
            let texels = [size[0].div_ceil(cell.lanes()), size[1] * count].map(|n| n as u32);
            let slot = plan.texture(caps, cell.texel_type(), texels, Role::Scratch);
            let sheet =
                Grid { layout: sheet_layout([size[0], size[1] * count]), coding: source.coding, tiles: vec![slot] };
            let mut pack = Remap::new(caps, source, conversion);
            let mut unpack = Remap::new(caps, &sheet, conversion);
            for item in 0..count {
                let start = (first_matrix + item) * matrix_len;
                pack.rectangle(slot, [0, item * size[1]], size, start + x * columns + y, [columns, 1]);
                unpack.block(target, start + y * rows + x, rows, size, item * size[0] * size[1]);
            }
            pack.emit(plan);
            unpack.emit(plan);
        }
    }
}

/// The CPU form of [`transpose`], on cells of `cell_size` bytes.
pub(crate) fn transpose_on_host(source: &[u8], target: &mut [u8], cell_size: usize, [rows, columns]: [usize; 2]) {
    for (index, cell) in target.chunks_exact_mut(cell_size).enumerate() {
        let within = index % (rows * columns);
        let from = index - within + within % rows * columns + within / rows;
        cell.copy_from_slice(&source[from * cell_size..][..cell_size]);
    }
}
