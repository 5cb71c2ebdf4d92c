//! Images: `u8` tensors of height × width × channels.

#[cfg(feature = "image")]
mod buffers;
mod color;
mod filters;
mod geometry;
mod yuv;

use std::rc::Rc;

pub use yuv::{YuvColors, YuvFrame};

use super::Tensor;
use crate::format::{Coding, ElementType, HostCells, View, element_count};
pub use crate::ops::image::{Edge, ResizeFilter};
use crate::ops::image::{Effect, ImageOperation, ImageShape, MAX_SIDE};
use crate::{Error, ErrorKind, Result};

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
            [height, width, channels @ 1..=4] => checked_frame([height, width], channels),
            _ => Err(Error::new(
                ErrorKind::ShapeMismatch,
                format!(
                    "{operation} needs an image, and shape {:?} is none; reshape it to height × width × 1 to 4 channels",
                    self.shape()
                ),
            )),
        }
    }

    /// The bytes that `effect` makes of this image. A grey one with two axes keeps to two.
    fn image_from(&self, effect: Effect, frame: ImageShape) -> Result<Self> {
        self.keeping_axes(run(&[self], effect, None, frame)?)
    }

    fn keeping_axes(&self, image: Self) -> Result<Self> {
        image.reshape(&image.shape[..if image.shape[2] == 1 { self.shape.len() } else { 3 }])
    }
}

/// Applies `effect` to images, for a result of `frame`. With a `lookup` table that holds `f32`.
fn run(sources: &[&Tensor], effect: Effect, lookup: Option<HostCells>, frame: ImageShape) -> Result<Tensor> {
    let (element, coding) =
        lookup.as_ref().map_or((ElementType::U8, Coding::BYTES), |table| (ElementType::F32, table.coding));
    let images =
        sources.iter().map(|source| Ok(source.viewed(View::whole(&source.frame("an image operation")?.shape()))));
    let (device, operation) =
        (sources[0].device(), ImageOperation { effect: Rc::new(effect), lookup: lookup.map(Rc::new) });
    device.apply(operation, &images.collect::<Result<Vec<_>>>()?, device.spec(&frame.shape(), element, coding)?)
}
