//! The members of the shader family, and the order in which to try them.

use super::kernel::Summing;
use super::{Product, Right};
use crate::caps::{Caps, Class, Family, Method, Variant};
use crate::format::Cell;

/// Below this many rows, the many small draws of [`Method::Uniforms`] cost more than they save.
const UNIFORMS_MIN_ROWS: usize = 1024;
/// On a fast GPU, this many multiply-adds take less time than the passes that pack and unpack them.
const BRIEF_WORK: usize = 1 << 23;
/// Fewer terms than this do not repay a long loop body.
const LONG_SUM: usize = 64;
/// Uniform vectors that the kernel needs besides its feed.
const RESERVED_UNIFORMS: u32 = 16;

impl Class {
    pub fn of(product: &Product, caps: &Caps) -> Self {
        if caps.float_targets && !product.b.needs_bytes() {
            let feeds = product.b.packed().is_some_and(|packed| packed.host_columns.is_some());
            return if feeds { Self::FloatLayer } else { Self::Float };
        }
        match product.on_bytes(false, caps).0.map(|operand| operand.coding.cell) {
            [Cell::Unorm8, Cell::Unorm8] => Self::Unorm8,
            [a, b] if a.is_fixed() && b.is_fixed() => Self::Fixed16,
            _ => Self::Rgba8,
        }
    }

    fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::FloatLayer)
    }
}

impl Variant {
    const fn new(method: Method, unroll: usize) -> Self {
        Self { method, unroll, looped: !matches!(method, Method::Uniforms { .. }) }
    }

    const fn unlooped(self) -> Self {
        Self { looped: false, ..self }
    }

    /// Whether a dense layer should keep its weights on the host too, to feed uniforms.
    pub fn feeds_uniforms(caps: &Caps) -> bool {
        caps.float_blending && caps.draw_buffers < 4 && Self::longest_feed(caps) >= 32
    }

    /// Steps of four terms whose weights fit the uniforms.
    fn longest_feed(caps: &Caps) -> usize {
        let steps = (caps.uniform_vectors.saturating_sub(RESERVED_UNIFORMS) / 4).min(caps.side / 4);
        steps.checked_ilog2().map_or(0, |bits| (1 << bits).min(super::weights::FEED_PADDING / 4))
    }

    /// What to try for `product`: the fastest first, then ever smaller shaders.
    pub fn ladder(product: &Product, caps: &Caps, tuned: Option<Self>) -> Vec<Self> {
        let class = Class::of(product, caps);
        let mut ladder = Vec::from_iter(tuned);
        if class.is_float() {
            let targets = if caps.draw_buffers >= 8 { 8 } else { 4 };
            // Elsewhere, staging a buffer from a texture may stall; `Device::tune` finds out.
            if caps.family == Family::Nvidia {
                // Grouped rows must be folded tall, so that neighbouring fragments read the same vector.
                let width = if product.dimensions.k <= super::kernel::SHORT_ROWS { 32 } else { 128 };
                ladder.push(Self::new(Method::Buffered { targets, width }, 2));
                ladder.push(Self::new(Method::Uniforms { width: 64 }, Self::longest_feed(caps).min(32)));
            }
            let one_row = Self::new(Method::Rows { targets: 1 }, 1);
            ladder.extend([
                Self::new(Method::Rows { targets }, 1),
                Self::new(Method::Rows { targets: 4 }, 1),
                Self::new(Method::Squares, if caps.family == Family::Software { 2 } else { 8 }),
                Self { unroll: if caps.family == Family::Software { 1 } else { 4 }, ..one_row },
                one_row,
                one_row.unlooped(),
            ]);
        }
        let (bytes, narrow) = (Method::Bytes { narrow: false }, Method::Bytes { narrow: true });
        // It is not among the variants that are tuned.
        ladder.insert(0, Self::new(Method::Halves, if caps.family == Family::Software { 4 } else { 8 }));
        let unrolls = (0..=Self::best_unroll(product, caps).ilog2()).rev();
        ladder.extend(unrolls.map(|bits| Self::new(bytes, 1 << bits)).chain([Self::new(narrow, 1)]));
        ladder.extend([Self::new(bytes, 4), Self::new(bytes, 1), Self::new(narrow, 1)].map(Self::unlooped));
        ladder.retain(|variant| variant.runs_on(caps) && variant.suits(product, class, caps));
        ladder.dedup();
        ladder
    }

    /// The steps in a trip of [`Method::Bytes`], by the counts of `scripts/rigs/cost`.
    fn best_unroll(product: &Product, caps: &Caps) -> usize {
        let is_small = caps.has_short_shaders();
        match (product.on_bytes(false, caps).1, caps.family) {
            (Summing::Finite, Family::Nvidia) => 1,
            (_, Family::Nvidia) if !is_small => 4,
            _ if product.dimensions.k < LONG_SUM => 1,
            (Summing::Fixed, _) => 16,
            (Summing::Floats, _) => 4,
            (Summing::Finite, Family::Other) if !is_small => 4,
            _ => 1,
        }
    }

    /// Every variant worth timing for `class`.
    pub fn candidates(class: Class, caps: &Caps) -> Vec<Self> {
        let mut all = Vec::new();
        let mut add = |method, unrolls: &[usize]| all.extend(unrolls.iter().map(|&unroll| Self::new(method, unroll)));
        match class {
            Class::Float => {
                for targets in [8, 4] {
                    add(Method::Rows { targets }, &[1, 2]);
                }
                add(Method::Squares, &[2, 4, 8]);
                for width in [32, 128] {
                    add(Method::Buffered { targets: 8, width }, &[1, 2, 4]);
                }
            }
            Class::FloatLayer => {
                add(Method::Squares, &[2, 8]);
                for width in [32, 64, 256] {
                    add(Method::Uniforms { width }, &[32, 64, 128]);
                }
            }
            Class::Rgba8 => add(Method::Bytes { narrow: false }, &[1, 2, 4]),
            Class::Fixed16 | Class::Unorm8 => add(Method::Bytes { narrow: false }, &[2, 4, 8, 16]),
        }
        all.retain(|variant| variant.runs_on(caps));
        all
    }

    /// Also guards against nonsense from a tuning cache.
    pub fn runs_on(&self, caps: &Caps) -> bool {
        let has_targets = |targets: usize| [1, 4, 8].contains(&targets) && targets <= caps.draw_buffers as usize;
        let folds = |width: usize| width.is_power_of_two() && width <= caps.side as usize;
        let (possible, longest) = match self.method {
            Method::Rows { targets } => (has_targets(targets), 4),
            Method::Buffered { targets, width } => {
                let buffers = caps.uniform_block_vectors >= 1024 && caps.pixel_buffers && caps.side >= 1024;
                (has_targets(targets) && folds(width) && width >= 16 && buffers && self.looped, 4)
            }
            Method::Squares => (true, 8),
            Method::Uniforms { width } => {
                (caps.float_blending && folds(width) && !self.looped, Self::longest_feed(caps))
            }
            Method::Bytes { .. } => (true, 16),
            Method::Halves => (caps.half_targets && !caps.float_targets, 8),
        };
        possible
            && (caps.float_targets || matches!(self.method, Method::Bytes { .. } | Method::Halves))
            && (caps.loops() || !self.looped)
            && self.unroll.is_power_of_two()
            && self.unroll <= longest
    }

    fn suits(&self, product: &Product, class: Class, caps: &Caps) -> bool {
        let super::Dimensions { m, k, n, .. } = product.dimensions;
        let work = [m, k, n].into_iter().fold(product.dimensions.items(), usize::saturating_mul);
        let packed = matches!(product.b, Right::Packed(_));
        match self.method {
            // It cannot read weights in fixed point or in planes.
            Method::Bytes { narrow } => !(narrow && packed && (product.b.coding().cell.is_fixed() || caps.half())),
            Method::Halves => {
                let is_half = |cell| cell == Cell::Half || (cell == Cell::Word && product.narrows);
                let is_large = m >= if packed { 64 } else { 8 } && n >= 8 && product.dimensions.items() == 1;
                is_large && (0..2).all(|which| is_half(product.coding(which).cell))
            }
            _ if !class.is_float() => false,
            Method::Rows { targets: 1 } => true,
            _ if caps.family == Family::Nvidia && work <= BRIEF_WORK => false,
            Method::Rows { targets } => m >= targets,
            Method::Buffered { .. } => m >= 32 && k >= 32 && n >= 1024,
            // Repacking a layer's weights pays only for a batch.
            Method::Squares => m >= if packed { 64 } else { 4 },
            Method::Uniforms { .. } => class == Class::FloatLayer && m >= UNIFORMS_MIN_ROWS && k >= 4 * self.unroll,
        }
    }
}
