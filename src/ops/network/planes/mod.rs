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

use self::sequel::SequelKind;
use self::stage::Stage;
use super::Layer;
use crate::Result;
use crate::caps::Caps;
use crate::format::{Cell, Coding, MOST_BOUNDED};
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
        let narrow = Coding::plain(if caps.half_targets { Cell::Half } else { Cell::Signed });
        (self.narrows && repays && !stored[stored.len() - 1].cell.is_scaled()).then(|| vec![narrow; stored.len()])
    }

    /// The cell for a result of floats. Fixed point is the most exact where it serves, and halves are the quickest.
    fn float_cell(&self, arguments: &[Atlas], has_halves: bool) -> Cell {
        let source = arguments[0].coding.cell;
        let [least, most] = match self.sequel.as_ref().map(|sequel| &sequel.kind) {
            Some(SequelKind::Skip(limits)) => *limits,
            _ if self.epilogue.is_none() && !self.kind.has_weights() => return source,
            _ => self.epilogue.limits().expect("planes take only clamps"),
        };
        // A texel of the result goes with one of the skip connection, and unless channels are mixed, of the source.
        let tied =
            arguments.get(1).map(|skip| skip.coding.cell).or(Some(source).filter(|_| !self.kind.mixes_channels()));
        match tied {
            Some(Cell::Half) => Cell::Half,
            _ if least >= 0.0 && most <= MOST_BOUNDED => Cell::Bounded,
            None if has_halves => Cell::Half,
            _ if least >= 0.0 => Cell::Unsigned,
            _ => Cell::Signed,
        }
    }

    /// Its result in planes with `border`, from the image and any skip connection.
    pub fn plan_on_planes(
        &self,
        builder: &mut Builder<'_>,
        arguments: &[Atlas],
        (shape, coding, border): (&[usize], Coding, [usize; 2]),
    ) -> Result<Atlas> {
        let coding = if coding.cell == Cell::Unorm8 {
            coding
        } else {
            Coding::plain(self.float_cell(arguments, builder.caps.half_targets))
        };
        let target = Atlas::new(builder, shape, coding, border)?;
        Stage::new(self, arguments, &target, builder.caps)?.plan(builder)?;
        target.draw_filler(builder, 0..0);
        Ok(target)
    }
}
