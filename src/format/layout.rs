//! Where a tensor's elements lie: row-major, in rows of `pitch`, in tiles of `tile_rows` rows.

use std::ops::Range;

use crate::caps::Caps;

/// The `tile_rows` that mark a surface. No texture has so many.
const SURFACE_ROWS: usize = 1 << 16;

/// Counted in elements, so that one layout serves every storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub len: usize,
    /// Elements in a texture row: a whole number of texels.
    pub pitch: usize,
    pub tile_rows: usize,
}

impl Layout {
    /// Where it can, a texture row is a row of the tensor, so that a product reads it in place.
    pub fn for_shape(shape: &[usize], caps: &Caps) -> Self {
        let len: usize = shape.iter().product();
        let side = caps.side as usize;
        let suits = |&pitch: &usize| {
            (4..=side).contains(&pitch)
                && pitch % 4 == 0
                && (pitch.is_power_of_two() || !caps.workarounds.power_of_two_textures)
                && (len / pitch <= side || pitch > side / 4)
        };
        let natural = (0..shape.len()).rev().map(|axis| shape[axis..].iter().product()).find(suits);
        let square = || (2 * len.isqrt()).next_power_of_two().clamp(4, side);
        Self { len, pitch: natural.unwrap_or_else(square), tile_rows: side }
    }

    /// A layout in which layers can read and write an image of `shape` where it lies, if there is one.
    pub fn for_pixels(shape: &[usize], caps: &Caps) -> Self {
        let side = caps.side as usize;
        let len: usize = shape.iter().product();
        let channels = shape.last().copied().unwrap_or(1);
        let row = shape.iter().rev().take(2).product();
        let holds = |pitch: &usize| pitch % 4 == 0 && *pitch <= side && len.div_ceil(*pitch) <= side;
        // Whole pixels in a texture row at least keep the patches of a copy few.
        let pixels = || {
            let unit = (1..=4).map(|count| count * channels).find(|unit| unit % 4 == 0 && *unit <= side)?;
            Some((2 * len.isqrt()).next_multiple_of(unit).min(side / unit * unit))
        };
        let pitch = [row, channels].into_iter().find(holds).or_else(pixels);
        pitch.map_or_else(|| Self::for_shape(shape, caps), |pitch| Self { len, pitch, tile_rows: side })
    }

    /// For an RGBA picture, one texel for each pixel and one row for each row, if every shader can address that.
    pub fn for_picture([width, height]: [usize; 2], caps: &Caps) -> Option<Self> {
        let side = caps.side as usize;
        (4 * width <= side && height <= side).then_some(Self {
            len: 4 * width * height,
            pitch: 4 * width,
            tile_rows: side,
        })
    }

    /// The same for a larger picture, in a texture of exactly its size. Only the operations on images can address a **surface**.
    pub fn of_surface([width, height]: [usize; 2]) -> Self {
        Self { len: 4 * width * height, pitch: 4 * width, tile_rows: SURFACE_ROWS }
    }

    pub fn is_surface(&self) -> bool {
        self.tile_rows == SURFACE_ROWS
    }

    /// One tile of so many columns and rows. Only such a layout's rows need not fill their last texel.
    pub fn of_texture([columns, rows]: [usize; 2]) -> Self {
        Self { len: columns * rows, pitch: columns, tile_rows: rows }
    }

    /// Whether two layouts of one length put each element in the same texel.
    pub fn lies_as(&self, other: &Self) -> bool {
        let same_tiles = self.tile_rows == other.tile_rows || self.tile_count().max(other.tile_count()) == 1;
        (self.pitch == other.pitch && same_tiles) || self.len <= self.pitch.min(other.pitch)
    }

    /// One row, for data that lies in no texture.
    pub fn flat(len: usize) -> Self {
        Self { len, pitch: len.max(1), tile_rows: 1 }
    }

    pub fn tile_len(&self) -> usize {
        self.pitch * self.tile_rows
    }

    pub fn tile_count(&self) -> usize {
        self.len.div_ceil(self.tile_len())
    }

    /// The elements that a tile holds.
    pub fn tile_range(&self, tile: usize) -> Range<usize> {
        tile * self.tile_len()..self.len.min((tile + 1) * self.tile_len())
    }

    /// The texels that a tile uses, with `lanes` elements in each.
    pub fn tile_texels(&self, tile: usize, lanes: usize) -> [u32; 2] {
        [self.pitch.div_ceil(lanes) as u32, self.tile_range(tile).len().div_ceil(self.pitch) as u32]
    }

    /// The tile, column and row of an element.
    pub fn locate(&self, index: usize) -> (usize, [usize; 2]) {
        let row = index / self.pitch;
        (row / self.tile_rows, [index % self.pitch, row % self.tile_rows])
    }

    /// Cuts a run of elements into rectangles that each lie in one tile.
    pub fn rectangles(&self, run: Range<usize>) -> impl Iterator<Item = Rectangle> + use<> {
        let layout = *self;
        let mut first = run.start;
        std::iter::from_fn(move || {
            let left = run.end.checked_sub(first).filter(|&left| left > 0)?;
            let (tile, at) = layout.locate(first);
            let size = if at[0] == 0 && left >= layout.pitch {
                [layout.pitch, (left / layout.pitch).min(layout.tile_rows - at[1])]
            } else {
                [left.min(layout.pitch - at[0]), 1]
            };
            let rectangle = Rectangle { tile, at, size, first };
            first += size[0] * size[1];
            Some(rectangle)
        })
    }
}

/// Cuts `range` into runs of `len`, of which the last may be shorter.
pub(crate) fn pieces(range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    range.clone().step_by(len).map(move |start| start..range.end.min(start + len))
}

/// Part of a tile, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rectangle {
    pub tile: usize,
    pub at: [usize; 2],
    pub size: [usize; 2],
    /// The index of its first element.
    pub first: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rectangles_cover_a_run_once_and_in_order() {
        let layout = Layout { len: 100, pitch: 8, tile_rows: 4 };
        for (start, end) in [(0, 100), (3, 5), (5, 70), (32, 64), (7, 7)] {
            let mut covered = Vec::new();
            for Rectangle { tile, at, size, .. } in layout.rectangles(start..end) {
                assert!(at[0] + size[0] <= 8 && at[1] + size[1] <= 4);
                for row in at[1]..at[1] + size[1] {
                    covered.extend((at[0]..at[0] + size[0]).map(|column| tile * 32 + row * 8 + column));
                }
            }
            assert_eq!(covered, (start..end).collect::<Vec<_>>());
        }
    }
}
