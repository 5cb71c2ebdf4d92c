//! An image as planes, side by side in one texture, with a border around each.

use std::ops::Range;

use crate::Result;
use crate::caps::Caps;
use crate::format::{Cell, Coding, padded};
use crate::plan::{Builder, Pass, Patch, Role, Slot, Varyings, fill_program};

/// The most planes in a row, unless the texture would then be too tall. A shader unrolls such a row.
pub(super) fn usual_columns(coding: Coding, caps: &Caps) -> usize {
    // Only a Mali-400 has room for 32 channels of compact floats.
    if coding.cell.is_compact() && caps.half() { 16 } else { 8 }
}

/// A plane holds as many channels of an image as fit a texel. Pairs are for the columns, then the rows.
#[derive(Clone, Debug)]
pub(crate) struct Atlas {
    pub slot: Slot,
    pub coding: Coding,
    /// Batch, rows, columns and channels.
    pub shape: [usize; 4],
    /// The texels around each plane that a window may read. Neighbours share them.
    pub(super) border: [usize; 2],
    /// The planes of one image of the batch. The last row may have room for more than there are.
    pub(super) planes: [usize; 2],
    /// From one plane to the next.
    pub(super) pitch: [usize; 2],
    origin: [usize; 2],
    /// Of the texture.
    pub(super) size: [usize; 2],
}

impl Atlas {
    pub(super) fn new(builder: &mut Builder<'_>, shape: &[usize], coding: Coding, border: [usize; 2]) -> Result<Self> {
        let (shape @ [batch, rows, columns, channels], side) = (padded(shape), builder.caps.side as usize);
        let (image, count) = ([columns, rows], channels.div_ceil(coding.cell.lanes()));
        // GPUs shade blocks of 2×2 texels, so a plane starts on one where that saves some.
        let aligned =
            |axis: usize, texels: usize| if image[axis] % 2 == 0 { texels.next_multiple_of(2) } else { texels };
        let origin = [0, 1].map(|axis| aligned(axis, border[axis]));
        let pitch = [0, 1].map(|axis| aligned(axis, image[axis] + border[axis]));
        let extent = |planes: [usize; 2]| {
            let counts = [planes[0], planes[1].saturating_mul(batch)];
            [0, 1]
                .map(|axis| (counts[axis] - 1).saturating_mul(pitch[axis]) + origin[axis] + image[axis] + border[axis])
        };
        let usual = usual_columns(coding, builder.caps);
        let grids = (1..=usual).chain((2..=side / usual).map(|runs| runs * usual));
        let fitting = grids
            .map(|across| [across, count.div_ceil(across)])
            .filter(|&planes| extent(planes).iter().all(|&n| n <= side));
        // A shader also reads the planes that only fill up the last row, and each row costs it half a plane more.
        let planes = fitting.min_by_key(|&[across, down]| (across.max(usual), down * (2 * across + 1)));
        let planes = planes.ok_or_else(|| builder.too_large("planes in several textures"))?;
        let size = builder.caps.texture_size(extent(planes).map(|n| n as u32));
        let slot = builder.plan.texture(builder.caps, coding.cell.texel_type(), size, Role::Scratch);
        builder.plan.slots[slot.0].is_exact = true;
        Ok(Self { slot, coding, shape, border, planes, pitch, origin, size: size.map(|n| n as usize) })
    }

    /// Whether it is an image of `shape` with at least that border, in `coding` or in another of floats.
    pub fn serves(&self, shape: &[usize], coding: Coding, border: [usize; 2]) -> bool {
        let is_coded = self.coding == coding || (self.coding.cell != Cell::Unorm8 && coding.cell != Cell::Unorm8);
        self.shape == padded(shape) && is_coded && (0..2).all(|axis| self.border[axis] >= border[axis])
    }

    pub(super) fn lanes(&self) -> usize {
        self.coding.cell.lanes()
    }

    /// The planes that hold channels.
    pub(super) fn count(&self) -> usize {
        self.shape[3].div_ceil(self.lanes())
    }

    pub(super) fn image(&self) -> [usize; 2] {
        [self.shape[2], self.shape[1]]
    }

    /// The first texel of a plane.
    pub(super) fn corner(&self, item: usize, plane: usize) -> [usize; 2] {
        let place = [plane % self.planes[0], item * self.planes[1] + plane / self.planes[0]];
        [0, 1].map(|axis| self.origin[axis] + place[axis] * self.pitch[axis])
    }

    /// The texture coordinates of a place, in texels.
    pub(super) fn coordinates(&self, texels: [f64; 2]) -> [f32; 2] {
        [0, 1].map(|axis| (texels[axis] / self.size[axis] as f64) as f32)
    }

    /// Makes the borders hold zero, as far as `reach` from each plane.
    pub(super) fn draw_borders(&self, builder: &mut Builder<'_>, reach: [usize; 2]) {
        let (image, counts) = (self.image(), [self.planes[0], self.planes[1] * self.shape[0]]);
        let end = |axis: usize, plane: usize| self.origin[axis] + plane * self.pitch[axis] + image[axis];
        let ends = [0, 1].map(|axis| end(axis, counts[axis] - 1) + self.border[axis]);
        let strips = |axis: usize| {
            (0..=counts[axis]).filter(move |_| reach[axis] > 0).map(move |gap| {
                let (mut at, mut size) = ([0; 2], ends);
                at[axis] = gap.checked_sub(1).map_or(0, |before| end(axis, before));
                size[axis] = ends[axis].min(self.origin[axis] + gap * self.pitch[axis]) - at[axis];
                Patch::new(at, size, [0; 4])
            })
        };
        self.draw_zeros(builder, strips(0).chain(strips(1)).collect());
    }

    /// Where a stale float could be NaN, gives zeros to the planes that fill up a last row, and to `also`.
    pub(super) fn draw_filler(&self, builder: &mut Builder<'_>, also: Range<usize>) {
        let planes =
            also.chain(self.count()..self.planes[0] * self.planes[1]).filter(|_| self.coding.cell != Cell::Unorm8);
        let of_item =
            |item| planes.clone().map(move |plane| Patch::new(self.corner(item, plane), self.image(), [0; 4]));
        self.draw_zeros(builder, (0..self.shape[0]).flat_map(of_item).collect());
    }

    fn draw_zeros(&self, builder: &mut Builder<'_>, patches: Vec<Patch>) {
        if patches.is_empty() {
            return;
        }
        let zero = if self.coding.cell == Cell::Unorm8 {
            [self.coding.zero_code() as u8; 4]
        } else {
            self.coding.zero_texel()
        };
        let mesh =
            builder.upload_mesh(&Vec::from_iter(patches.iter().map(|patch| patch.vertices(|_| Varyings::default()))));
        let pass = Pass::new(&fill_program(true, false), self.slot, 1.0)
            .uniform("colour", zero.map(|byte| f32::from(byte) / 255.0));
        builder.draw(Pass { mesh: Some(mesh), patches, ..pass });
    }
}
