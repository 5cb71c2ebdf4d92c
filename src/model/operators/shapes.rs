//! Operators that rearrange, repeat, join or pad.

use super::{Row, SHAPE, Use, axis, image, length};
use crate::format::padded;
use crate::model::codes::{COMPLEX64, INT32};
use crate::model::file::check_limit;
use crate::model::schema::{concatenation, depth_to_space, mirror_pad, pack, reshape, space_to_depth, squeeze};
use crate::model::table::damaged;
use crate::{Error, MAX_AXES, PadMode, Result, Tensor};

pub(super) const ROWS: &[Row] = &[
    ("BATCH_TO_SPACE_ND", None, |op| op.batch_to_space()),
    ("BROADCAST_TO", None, |op| op.x.broadcast_to(op.shape_in(1)?)),
    ("CONCATENATION", concatenation::KIND, |op| op.concatenation()),
    ("DEPTH_TO_SPACE", depth_to_space::KIND, |op| op.depth_to_space()),
    ("EXPAND_DIMS", None, |op| op.x.unsqueeze(axis(op.numbers(1, 1)?[0], op.x.shape().len() + 1)?)),
    ("FILL", None, |op| op.value(1)?.broadcast_to(op.shape_in(0)?)),
    ("MIRROR_PAD", mirror_pad::KIND, |op| {
        op.x.pad(op.widths(1)?, if op.options.flag(mirror_pad::MODE)? { PadMode::Symmetric } else { PadMode::Reflect })
    }),
    ("PACK", pack::KIND, |op| op.pack()),
    ("PAD", None, |op| op.padded(&op.widths(1)?)),
    ("PADV2", None, |op| op.padded_with_value()),
    ("RESHAPE", reshape::KIND, |op| op.reshape()),
    (SHAPE, None, |op| {
        op.importer.host.tensor([op.x.shape().len()], &Vec::from_iter(op.x.shape().iter().map(|&side| side as i32)))
    }),
    ("SPACE_TO_BATCH_ND", None, |op| op.space_to_batch()),
    ("SPACE_TO_DEPTH", space_to_depth::KIND, |op| op.space_to_depth()),
    ("SQUEEZE", squeeze::KIND, |op| op.squeeze()),
    ("TILE", None, |op| op.tile()),
    ("TRANSPOSE", None, |op| op.transpose()),
];

/// How many blocks of `block` make up `side`.
fn blocks(side: usize, block: usize) -> Result<usize> {
    let count = side.checked_div(block).filter(|count| count * block == side);
    count.ok_or_else(|| damaged(format_args!("{side} does not divide into blocks of {block}")))
}

impl Use<'_, '_> {
    fn reshaped(&self, shape: Vec<usize>) -> Result<Tensor> {
        if self.plain.range != self.x.range() {
            return Err(Error::invalid("reshaping cannot change values; keep the scale and zero point"));
        }
        self.x.reshape(shape)
    }

    /// With no axes given, all of length 1 go.
    fn squeeze(&self) -> Result<Tensor> {
        let shape = self.x.shape();
        let given = self
            .options
            .numbers::<i32>(squeeze::SQUEEZE_DIMS)?
            .map(|given| axis(given.into(), shape.len()))
            .collect::<Result<Vec<_>>>()?;
        let stays = |axis: &usize| if given.is_empty() { shape[*axis] != 1 } else { !given.contains(axis) };
        self.reshaped((0..shape.len()).filter(stays).map(|axis| shape[axis]).collect())
    }

    fn reshape(&self) -> Result<Tensor> {
        let parts = &[2][..usize::from(self.result.element == COMPLEX64)];
        self.reshaped([&self.new_shape(self.x.len() >> parts.len())?, parts].concat())
    }

    /// From the second input, or else the options, or else the result. One length may be -1, for the rest of `len`.
    fn new_shape(&self, len: usize) -> Result<Vec<usize>> {
        let given = self.input(1).ok().map(|index| self.importer.file.tensor(index)).transpose()?;
        let sides: Vec<i64> = match given {
            Some(tensor) if tensor.element == INT32 && (tensor.shape()?.len() == 1 || tensor.data.is_empty()) => {
                self.settings(1)?
            }
            _ if self.options.has(reshape::NEW_SHAPE)? => {
                let sides = self.options.numbers::<i32>(reshape::NEW_SHAPE)?;
                check_limit(sides.len(), MAX_AXES, "axes in a tensor")?;
                sides.map(i64::from).collect()
            }
            _ => return self.result.shape(),
        };
        // How early converters wrote the shape of a single number.
        if sides == [0] && len == 1 {
            return Ok(Vec::new());
        }
        let open = sides.iter().position(|&side| side == -1);
        let known = |(axis, &side): (usize, &i64)| if Some(axis) == open { Ok(1) } else { length(side) };
        let mut shape = sides.iter().enumerate().map(known).collect::<Result<Vec<_>>>()?;
        if let Some(axis) = open {
            shape[axis] = shape.iter().fold(len, |rest, &side| rest / side.max(1));
        }
        Ok(shape)
    }

    fn transpose(&self) -> Result<Tensor> {
        let order = self.settings(1)?.into_iter().map(|given| axis(given, self.x.shape().len()));
        self.x.permute(order.collect::<Result<Vec<_>>>()?)
    }

    fn tile(&self) -> Result<Tensor> {
        let repeated = |x: Tensor, (axis, count): (usize, usize)| {
            let [outer, inner] = [&x.shape()[..axis], &x.shape()[axis..]].map(|sides| sides.iter().product());
            x.reshape([outer, 1, inner])?
                .broadcast_to([outer, count, inner])?
                .reshape(x.shape_with(axis, x.shape()[axis] * count))
        };
        self.lengths(1, self.x.shape().len())?.into_iter().enumerate().try_fold(self.x.clone(), repeated)
    }

    fn concatenation(&mut self) -> Result<Tensor> {
        let parts = self.values()?;
        self.joined(
            &parts,
            axis(self.integer(concatenation::AXIS)?, self.x.shape().len())?,
            self.fused(concatenation::FUSED_ACTIVATION)?,
        )
    }

    fn pack(&mut self) -> Result<Tensor> {
        let axis = axis(self.integer(pack::AXIS)?, self.x.shape().len() + 1)?;
        let parts = self.values()?.iter().map(|part| part.unsqueeze(axis)).collect::<Result<Vec<_>>>()?;
        self.joined(&parts, axis, self.plain)
    }

    fn joined(&self, parts: &[Tensor], axis: usize, ending: super::Ending) -> Result<Tensor> {
        let parts = Vec::from_iter(parts);
        match parts.iter().all(|part| part.element_type() == crate::ElementType::F32) {
            true => Tensor::concatenation_layer(&parts, axis, ending),
            false => Tensor::concat_axis(&parts, axis),
        }
    }

    /// How much goes before and after each axis.
    fn widths(&self, position: usize) -> Result<Vec<[usize; 2]>> {
        Ok(bytemuck::cast_slice(&self.lengths(position, 2 * self.x.shape().len())?).to_vec())
    }

    fn padded(&self, widths: &[[usize; 2]]) -> Result<Tensor> {
        if self.is_real() { self.x.pad_layer(widths, self.plain) } else { self.x.pad(widths, PadMode::Constant(0.0)) }
    }

    fn padded_with_value(&mut self) -> Result<Tensor> {
        let value = self.importer.value_on_host(self.input(2)?)?;
        let number = if self.is_real() { value.to_scalar::<f32>()?.into() } else { value.to_scalar::<i32>()?.into() };
        self.x.pad(self.widths(1)?, PadMode::Constant(number))
    }

    fn depth_to_space(&self) -> Result<Tensor> {
        let ([batch, rows, columns, channels], block) =
            (image(self.x.shape())?, length(self.integer(depth_to_space::BLOCK_SIZE)?)?);
        let depth = blocks(blocks(channels, block)?, block)?;
        let cells = self.x.reshape([batch * rows, columns, block, block * depth])?;
        cells.permute([0, 2, 1, 3])?.reshape([batch, rows * block, columns * block, depth])
    }

    fn space_to_depth(&self) -> Result<Tensor> {
        let ([batch, rows, columns, channels], block) =
            (image(self.x.shape())?, length(self.integer(space_to_depth::BLOCK_SIZE)?)?);
        let (rows, columns) = (blocks(rows, block)?, blocks(columns, block)?);
        let cells = self.x.reshape([batch * rows, block, columns, block * channels])?;
        cells.permute([0, 2, 1, 3])?.reshape([batch, rows, columns, block * block * channels])
    }

    /// The rows and columns of a block, and the margins of each axis. A tensor of three axes counts as one row.
    fn blocks_and_margins(&self) -> Result<([usize; 2], Vec<[usize; 2]>)> {
        let rank @ 3..=4 = self.x.shape().len() else {
            return Err(damaged("the input should have three or four axes"));
        };
        let margins = [&[0, 0], &self.lengths(2, 2 * (rank - 2))?[..], &[0, 0]].concat();
        Ok((padded(&self.lengths(1, rank - 2)?), bytemuck::cast_slice(&margins).to_vec()))
    }

    fn space_to_batch(&self) -> Result<Tensor> {
        let ([tall, wide], margins) = self.blocks_and_margins()?;
        let x = self.padded(&margins)?;
        let (rank, batch, [rows, columns, channels]) = (margins.len(), x.shape()[0], padded(&x.shape()[1..]));
        let sides = [blocks(rows, tall)?, blocks(columns, wide)?, channels];
        let cells = x.reshape([batch, sides[0], tall, sides[1], wide, channels])?.permute([2, 4, 0, 1, 3, 5])?;
        cells.reshape([&[tall * wide * batch], &sides[4 - rank..]].concat())
    }

    fn batch_to_space(&self) -> Result<Tensor> {
        let ([tall, wide], margins) = self.blocks_and_margins()?;
        let (batch, [rows, columns, channels]) =
            (blocks(blocks(self.x.shape()[0], tall)?, wide)?, padded(&self.x.shape()[1..]));
        let cells = self.x.reshape([tall, wide, batch, rows, columns, channels])?.permute([2, 3, 0, 4, 1, 5])?;
        let whole =
            cells.reshape([&[batch], &[rows * tall, columns * wide, channels][4 - margins.len()..]].concat())?;
        let cropped = |x: Tensor, (axis, [before, after]): (usize, [usize; 2])| {
            x.slice(axis, before..x.shape()[axis].saturating_sub(after))
        };
        margins.into_iter().enumerate().try_fold(whole, cropped)
    }
}
