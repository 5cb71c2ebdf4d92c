//! Layers on planes: the form in which 8-bit activations, and floats under `Accuracy::Fast`, pass from layer to layer.
//!
//! Each plane of a result is one patch of a mesh, whose corners say where its terms start. The borders of the source
//! are stored, so a tap is a step of a cursor and a fetch.

mod atlas;
mod copies;
mod filter;
mod form;
mod sequel;
mod stage;
mod walk;

pub(crate) use atlas::Atlas;
pub(crate) use sequel::Sequel;

use self::stage::Stage;
use super::Layer;
use crate::Result;
use crate::caps::Caps;
use crate::format::{Cell, Coding};
use crate::plan::Builder;

/// With fewer pixels, most of the fragments that a GPU shades for a plane lie outside it.
const FEWEST_FLOAT_PIXELS: usize = 4;

impl Layer {
    /// The texels around a plane that it reads, across and down.
    pub fn border(&self) -> [usize; 2] {
        [1, 0].map(|axis| self.windows[axis].before.max(self.windows[axis].after))
    }

    /// How its arguments and then its result would lie in planes, given how they are stored and the result's shape.
    pub fn plane_codings(&self, stored: &[Coding], shape: &[usize], caps: &Caps) -> Option<Vec<Coding>> {
        let pixels: usize = shape.iter().rev().skip(1).product();
        if self.epilogue.limits().is_none() || self.kind.has_weights() != self.parameters.is_some() {
            return None;
        }
        if stored.iter().all(|coding| coding.cell == Cell::Unorm8 && coding.has_code_for_zero()) {
            return Some(stored.to_vec());
        }
        let repays = self.parameters.is_none() || pixels >= FEWEST_FLOAT_PIXELS;
        let narrow = if caps.half_targets { Coding::halves(0) } else { Coding::COMPACT };
        (self.narrows && repays && !stored[stored.len() - 1].cell.is_scaled()).then(|| vec![narrow; stored.len()])
    }

    /// Its result in planes with `border`, from the image and any skip connection.
    pub fn plan_on_planes(
        &self,
        builder: &mut Builder<'_>,
        arguments: &[Atlas],
        (shape, coding, border): (&[usize], Coding, [usize; 2]),
    ) -> Result<Atlas> {
        let target = Atlas::new(builder, shape, coding, border)?;
        Stage::new(self, arguments, &target)?.plan(builder)?;
        target.draw_filler(builder, 0..0);
        Ok(target)
    }
}
