//! Images.

use std::ffi::c_char;

use super::arguments::{bytes, list, strings, text};
use super::operations::{call, doubles, named};
use super::tensor::making;
use super::types::{Device, Options, Tensor};
use crate::YuvFrame;
use crate::ffi::bridge::failure::{Failure, Outcome, Status};
use crate::ffi::bridge::{operations, yuv};

pub(super) unsafe fn optional<'a>(colors: *const c_char) -> Outcome<Option<&'a str>> {
    // SAFETY: the caller's contract is the same.
    (!colors.is_null()).then(|| unsafe { text(colors, "the colours") }).transpose()
}

/// Blurs an image, a `GLESIUM_U8` tensor of height, width and 1 to 4 channels, with a Gaussian of `sigma`
/// pixels. `edge` is `reflect`, `mirror`, `nearest`, `wrap` or `zero`. docs/images.md has the definitions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_blur(
    image: Tensor,
    sigma: f32,
    edge: *const c_char,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "blur", &[image], &[sigma.into()], Some(edge)) }
}

/// Resizes an image. `filter` is `nearest`, `bilinear`, `area`, `box`, `bilinear-aliased` or `bicubic`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_resize(
    image: Tensor,
    height: usize,
    width: usize,
    filter: *const c_char,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "resize", &[image], &[height as f64, width as f64], Some(filter)) }
}

/// Filters each channel with `rows` by `columns` weights, and adds `offset`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_convolve(
    image: Tensor,
    rows: usize,
    columns: usize,
    weights: *const f32,
    count: usize,
    offset: f32,
    edge: *const c_char,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            let numbers = [vec![rows as f64, columns as f64, offset.into()], doubles(weights, count)?];
            Ok(call("convolve", &[image], &numbers.concat(), Some(edge))?[0])
        })
    }
}

/// Mixes the channels. The matrix has a row for each of 1 to 4 new channels: a weight for each old one,
/// and then an offset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_color_matrix(
    image: Tensor,
    matrix: *const f32,
    count: usize,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { making(out, || Ok(call("color_matrix", &[image], &doubles(matrix, count)?, None)?[0])) }
}

/// Keeps the rows from `top` and the columns from `left`, up to but not including `bottom` and `right`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_crop(
    image: Tensor,
    top: usize,
    bottom: usize,
    left: usize,
    right: usize,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "crop", &[image], &[top, bottom, left, right].map(|side| side as f64), None) }
}

/// Turns an image by right angles. A negative number turns it clockwise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_quarter_turns(
    image: Tensor,
    counterclockwise: i32,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "quarter_turns", &[image], &[counterclockwise.into()], None) }
}

/// Multiplies the colours by alpha, as filters need where an image is partly transparent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_premultiply_alpha(image: Tensor, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "premultiply_alpha", &[image], &[], None) }
}

/// Divides the colours by alpha.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_unpremultiply_alpha(image: Tensor, out: *mut Tensor) -> Status {
    // SAFETY: the header's contract.
    unsafe { named(out, "unpremultiply_alpha", &[image], &[], None) }
}

/// Gives the floats `(byte - mean) / deviation` for the first `channels` channels, and drops the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_normalize(
    image: Tensor,
    mean: *const f32,
    deviation: *const f32,
    channels: usize,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            let numbers = [vec![channels as f64], doubles(mean, channels)?, doubles(deviation, channels)?];
            Ok(call("normalize", &[image], &numbers.concat(), None)?[0])
        })
    }
}

/// As `glesium_tensor_call` of `letterbox` or `turned_crop`. `matrix` gets six numbers: the two rows
/// that take the result's `(x, y, 1)` to the image's x and y, in pixels from the top left corner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_tensor_place(
    name: *const c_char,
    image: Tensor,
    numbers: *const f64,
    number_count: usize,
    words: Options,
    matrix: *mut f64,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            if matrix.is_null() {
                return Err(Failure::null("the pointer for the matrix"));
            }
            let (numbers, words) = (list(numbers, number_count, "the numbers")?, strings(words, "a word")?);
            let (made, rows) = operations::place(text(name, "the name")?, image.id, &numbers, &words)?;
            matrix.cast::<[[f64; 3]; 2]>().write_unaligned(rows);
            Ok(made)
        })
    }
}

/// Uploads a frame as an image of 1 (luma), 3 (RGB) or 4 (opaque RGBA) `channels`. `layout` is `nv12`,
/// `nv21`, `i420`, `yv12`, `yuyv` or `uyvy`, and `row_stride` is that of the first plane. `colors` is
/// `bt601`, `bt601-full`, `bt709`, `bt709-full`, or NULL for the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_tensor_from_yuv(
    device: Device,
    height: usize,
    width: usize,
    layout: *const c_char,
    data: *const u8,
    count: usize,
    row_stride: usize,
    colors: *const c_char,
    channels: usize,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            let frame =
                yuv::packed_frame(text(layout, "the layout")?, [height, width], bytes(data, count)?, row_stride)?;
            yuv::from_yuv(device.id, frame, optional(colors)?, channels)
        })
    }
}

/// As `glesium_device_tensor_from_yuv`, from three planes, which may overlap. The last two strides are
/// those of both U and V.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_device_tensor_from_yuv_planes(
    device: Device,
    height: usize,
    width: usize,
    y: *const u8,
    y_count: usize,
    u: *const u8,
    u_count: usize,
    v: *const u8,
    v_count: usize,
    row_stride: usize,
    chroma_row_stride: usize,
    chroma_pixel_stride: usize,
    colors: *const c_char,
    channels: usize,
    out: *mut Tensor,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        making(out, || {
            let planes = [bytes(y, y_count)?, bytes(u, u_count)?, bytes(v, v_count)?];
            let frame = YuvFrame::planes([height, width], planes, [row_stride, chroma_row_stride], chroma_pixel_stride);
            yuv::from_yuv(device.id, frame, optional(colors)?, channels)
        })
    }
}
