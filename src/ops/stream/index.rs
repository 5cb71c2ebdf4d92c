//! Uniforms that let fp16 take 32-bit indices apart and put them together, byte by byte.

use crate::format::Layout;
use crate::plan::{Uniform, uniform};

pub(super) fn bytes(word: u32) -> [f32; 4] {
    word.to_le_bytes().map(f32::from)
}

fn each_byte(value: impl Fn(i32) -> f32) -> [f32; 4] {
    [0, 8, 16, 24].map(value)
}

/// The arguments of `flat_index` in `index.glsl` for one tile, as `NAME_base`, `NAME_down` and `NAME_up`.
pub(super) fn placing(name: &str, layout: Layout, tile: usize) -> [Uniform; 3] {
    let [shift, width] = [layout.pitch, layout.tile_rows].map(|power| power.ilog2() as i32);
    // Bytes that no row reaches get zero, since their factors would leave fp16's range.
    let reached = |low: i32| f32::from(low < shift + width && shift < low + 8);
    [
        uniform(format!("{name}_base"), bytes(layout.tile_range(tile).start as u32)),
        uniform(format!("{name}_down"), each_byte(|low| reached(low) * 2f32.powi((shift - low).min(0)))),
        uniform(format!("{name}_up"), each_byte(|low| 2f32.powi((shift - low).max(0) - 8))),
    ]
}

/// Takes fields off the low end of an index, as `take_field` in `gather.glsl` does.
#[derive(Default)]
pub(super) struct Fields {
    taken: i32,
}

impl Fields {
    fn taken_from(&self, low: i32) -> i32 {
        (self.taken - low).clamp(0, 8)
    }

    /// `NAME_shift` and `NAME_weights` for the next field, which counts up to `size`.
    pub fn take(&mut self, name: &str, size: usize) -> [Uniform; 2] {
        let before = std::mem::replace(self, Self { taken: self.taken + size.ilog2() as i32 });
        let bits = |low| self.taken_from(low) - before.taken_from(low);
        let weight = |low| if bits(low) == 0 { 0.0 } else { 2f32.powi(low + self.taken_from(low) - before.taken) };
        [
            uniform(format!("{name}_shift"), each_byte(|low| 2f32.powi(-bits(low)))),
            uniform(format!("{name}_weights"), each_byte(weight)),
        ]
    }

    /// What the fields so far leave in each byte of `index`.
    pub fn rest(&self, index: usize) -> [f32; 4] {
        each_byte(|low| ((index >> low & 255) >> self.taken_from(low)) as f32)
    }
}
