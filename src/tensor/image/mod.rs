//! Images: `u8` tensors of height × width × channels.

mod blend;
mod boxes;
#[cfg(feature = "image")]
mod buffers;
mod color;
mod filters;
mod floats;
mod frames;
mod geometry;
mod placement;
mod tables;
mod warp;
mod yuv;

use std::rc::Rc;

pub use frames::YuvFrame;
pub use placement::Placement;
pub use yuv::{YuvColors, YuvLayout};

use super::{Tensor, Viewed};
use crate::format::{Coding, ElementType, HostCells, View, element_count};
pub use crate::ops::image::{BlendMode, Edge, ResizeFilter};
use crate::ops::image::{Effect, ImageOperation, ImageShape, MAX_SIDE};
use crate::{Device, Error, ErrorKind, Result};

/// The most that the absolute weights of one result may add up to, and the largest offset. Both keep fp16 finite.
const MAX_GAIN: f64 = 128.0;
const MAX_OFFSET: f32 = 16_384.0;

fn past_limit(message: String) -> Error {
    Error::new(ErrorKind::LimitExceeded, message)
}

/// The frame of `[height, width]` pixels, if it is within the limits.
fn checked_frame([height, width]: [usize; 2], channels: usize) -> Result<ImageShape> {
    if height.max(width) > MAX_SIDE {
        return Err(past_limit(format!(
            "an image {width} wide and {height} high is past the limit of {MAX_SIDE} pixels a side; cut it into parts"
        )));
    }
    element_count(&[height, width, channels]).map(|_| ImageShape { size: [width, height], channels })
}

/// Checks the weights and the offset of one result.
fn check_weights(operation: &str, weights: &[f32], offset: f32) -> Result<()> {
    if let Some(value) = weights.iter().chain([&offset]).find(|value| !value.is_finite()) {
        return Err(Error::invalid(format!("{operation} was given {value}; give finite weights and offsets")));
    }
    let gain: f64 = weights.iter().map(|weight| f64::from(weight.abs())).sum();
    if gain > MAX_GAIN || offset.abs() > MAX_OFFSET {
        return Err(past_limit(format!(
            "{operation}: absolute weights that add up to {gain}, with an offset of {offset}, are past the limits of \
             {MAX_GAIN} and {MAX_OFFSET}; divide the weights by their sum, or write a kernel"
        )));
    }
    Ok(())
}

impl Tensor {
    /// Its shape as an image, if it is one.
    fn frame(&self, operation: &str) -> Result<ImageShape> {
        self.check_element::<u8>(operation)?;
        match *self.shape() {
            [height, width] => checked_frame([height, width], 1),
            [height, width, channels @ 1..=4] | [1, height, width, channels @ 1..=4] => {
                checked_frame([height, width], channels)
            }
            _ => Err(Error::new(
                ErrorKind::ShapeMismatch,
                format!(
                    "{operation} needs an image, and shape {:?} is none; reshape it to height × width × 1 to 4 channels",
                    self.shape()
                ),
            )),
        }
    }

    /// All of an image, as an effect takes it.
    fn pixels(&self) -> Result<Viewed<'_>> {
        Ok(self.viewed(View::whole(&self.frame("an image operation")?.shape())))
    }

    /// The bytes that `effect` makes of this image.
    fn image_from(&self, effect: Effect, frame: ImageShape) -> Result<Self> {
        self.keeping_axes(run(&self.device, &[self.pixels()?], effect, None, frame)?)
    }

    /// A result of three axes, with a batch axis if this has one, and with two if both are grey and this has two.
    fn keeping_axes(&self, image: Self) -> Result<Self> {
        match self.shape.len() {
            4 => image.unsqueeze(0),
            2 if image.shape[2] == 1 => image.squeeze(2),
            _ => Ok(image),
        }
    }

    /// Refuses a second image that has another size, or not so many channels.
    fn check_alike(&self, operation: &str, other: &Self, channels: usize) -> Result<()> {
        self.device.check_same(&other.device, operation)?;
        let (wanted, found) = (ImageShape { channels, ..self.frame(operation)? }, other.frame(operation)?);
        if found == wanted {
            Ok(())
        } else {
            Err(Error::shapes(operation, &found.shape(), &wanted.shape(), "give the second"))
        }
    }
}

/// Applies `effect` to images, for a result of `frame`. With a `lookup` table that has the type of its cells.
fn run(
    device: &Device,
    sources: &[Viewed<'_>],
    effect: Effect,
    lookup: Option<HostCells>,
    frame: ImageShape,
) -> Result<Tensor> {
    let coding = lookup.as_ref().map_or(Coding::BYTES, |table| table.coding);
    let element = if coding == Coding::BYTES { ElementType::U8 } else { ElementType::F32 };
    let keeps_channels = sources[0].view.shape[2] == frame.channels;
    let operation = ImageOperation { effect: Rc::new(effect), lookup: lookup.map(Rc::new), keeps_channels };
    device.apply(operation, sources, device.picture_spec(&frame.shape(), element, coding)?)
}
