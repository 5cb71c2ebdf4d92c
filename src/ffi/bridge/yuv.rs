//! Camera frames.

use super::failure::Outcome;
use super::handles::Handle;
use super::{Home, call};
use crate::YuvFrame;

/// A frame whose planes lie in one buffer, in the order that `layout` names.
pub fn packed_frame<'a>(layout: &str, size: [usize; 2], data: &'a [u8], row_stride: usize) -> Outcome<YuvFrame<'a>> {
    Ok(YuvFrame::new(layout.parse()?, size, data, row_stride))
}

/// With no `colors`, the frame keeps its default.
pub fn from_yuv(device: Handle, frame: YuvFrame, colors: Option<&str>, channels: usize) -> Outcome<Handle> {
    let frame = match colors {
        Some(colors) => frame.colors(colors.parse()?),
        None => frame,
    };
    call(device, |gpu, _: &Home| gpu.add_tensor(gpu.tensor_from_yuv(&frame, channels)?))
}
