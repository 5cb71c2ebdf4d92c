//! Camera frames.

use super::{checked_frame, run};
use crate::error::try_zeroed;
use crate::names::spelled;
use crate::ops::image::{ColorMatrix, Effect};
use crate::{Device, Error, Result, Tensor};

/// Which colours the bytes of a [`YuvFrame`] stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum YuvColors {
    /// BT.601 with Y from 16 to 235, as in standard video.
    #[default]
    Bt601,
    /// BT.601 with Y from 0 to 255, as in JPEG.
    Bt601Full,
    /// BT.709 with Y from 16 to 235, as in HD video.
    Bt709,
    /// BT.709 with Y from 0 to 255.
    Bt709Full,
}

spelled!(YuvColors, "YUV colours", {
    Bt601 => "bt601",
    Bt601Full => "bt601-full",
    Bt709 => "bt709",
    Bt709Full => "bt709-full",
});

impl YuvColors {
    /// From Y, U and V to opaque RGBA.
    fn matrix(self) -> ColorMatrix {
        let (red, blue) = if matches!(self, Self::Bt601 | Self::Bt601Full) { (0.299, 0.114) } else { (0.2126, 0.0722) };
        let full = matches!(self, Self::Bt601Full | Self::Bt709Full);
        let (black, luma, chroma) = if full { (0.0, 1.0, 1.0) } else { (16.0, 255.0 / 219.0, 255.0 / 224.0) };
        let (v_in_red, u_in_blue) = (2.0 * (1.0 - red) * chroma, 2.0 * (1.0 - blue) * chroma);
        let green = 1.0 - red - blue;
        let row = |u: f64, v: f64| [luma, u, v, 0.0, -black * luma - 128.0 * (u + v)];
        let green_row = row(-u_in_blue * blue / green, -v_in_red * red / green);
        ColorMatrix([row(0.0, v_in_red), green_row, row(u_in_blue, 0.0), [0.0, 0.0, 0.0, 0.0, 255.0]])
    }
}

/// A borrowed frame in YUV 4:2:0, for [`Device::tensor_from_yuv`].
///
/// Sizes are `[height, width]`, and strides count bytes. One U and one V serve each 2×2 pixels; an odd side has half as
/// many, rounded up.
#[derive(Clone, Copy)]
#[must_use]
pub struct YuvFrame<'a> {
    size: [usize; 2],
    planes: [&'a [u8]; 3],
    row_strides: [usize; 2],
    chroma_pixel_stride: usize,
    colors: YuvColors,
}

impl std::fmt::Debug for YuvFrame<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("YuvFrame")
            .field("size", &self.size)
            .field("row_strides", &self.row_strides)
            .field("chroma_pixel_stride", &self.chroma_pixel_stride)
            .field("colors", &self.colors)
            .finish_non_exhaustive()
    }
}

/// What follows `rows` rows, which is nothing if `data` ends early.
fn after(data: &[u8], rows: usize, stride: usize) -> &[u8] {
    data.get(rows.saturating_mul(stride)..).unwrap_or_default()
}

impl<'a> YuvFrame<'a> {
    /// Rows of Y, `row_stride` apart, then rows of V and U in turn, whose stride is that rounded up to even.
    pub fn nv21(size: [usize; 2], data: &'a [u8], row_stride: usize) -> Self {
        let chroma = after(data, size[0], row_stride);
        Self::planes(size, [data, after(chroma, 1, 1), chroma], [row_stride, row_stride.saturating_add(1) & !1], 2)
    }

    /// Rows of Y, `row_stride` apart, then rows of U and then rows of V, whose stride is half of that, rounded up.
    pub fn i420(size: [usize; 2], data: &'a [u8], row_stride: usize) -> Self {
        let (u, chroma_stride) = (after(data, size[0], row_stride), row_stride.div_ceil(2));
        Self::planes(size, [data, u, after(u, size[0].div_ceil(2), chroma_stride)], [row_stride, chroma_stride], 1)
    }

    /// The Y, U and V planes of Android's `YUV_420_888`, which may overlap, as they do in NV12.
    ///
    /// `row_strides` has that of Y, then that of U and V. `chroma_pixel_stride` leads from one U to the next.
    pub fn planes(size: [usize; 2], yuv: [&'a [u8]; 3], row_strides: [usize; 2], chroma_pixel_stride: usize) -> Self {
        Self { size, planes: yuv, row_strides, chroma_pixel_stride, colors: YuvColors::default() }
    }

    /// Which colours the bytes stand for. The default is [`YuvColors::Bt601`].
    pub fn colors(self, colors: YuvColors) -> Self {
        Self { colors, ..self }
    }

    fn check_planes(&self) -> Result<()> {
        let (halved, [luma_stride, chroma_stride]) = (self.size.map(|side| side.div_ceil(2)), self.row_strides);
        let chroma = (halved, chroma_stride, self.chroma_pixel_stride);
        let layouts = [("Y", (self.size, luma_stride, 1)), ("U", chroma), ("V", chroma)];
        for ((name, ([rows, columns], row_stride, pixel_stride)), plane) in layouts.into_iter().zip(self.planes) {
            let row_len = (columns - 1).saturating_mul(pixel_stride).saturating_add(1);
            if pixel_stride == 0 || row_stride < row_len {
                return Err(Error::invalid(format!(
                    "the {name} plane's rows of {columns} samples overlap with a row stride of {row_stride} and a pixel \
                     stride of {pixel_stride}; count the strides in bytes"
                )));
            }
            let needed = (rows - 1).saturating_mul(row_stride).saturating_add(row_len);
            if plane.len() < needed {
                return Err(Error::invalid(format!(
                    "the {name} plane of a frame {} wide and {} high needs {needed} bytes, but has {}; check the size \
                     and the strides",
                    self.size[1],
                    self.size[0],
                    plane.len()
                )));
            }
        }
        Ok(())
    }

    /// U and V in turn, with no gaps.
    fn chroma(&self, [rows, columns]: [usize; 2]) -> Result<Vec<u8>> {
        let mut pairs = try_zeroed(2 * rows * columns)?;
        for (y, row) in pairs.chunks_exact_mut(2 * columns).enumerate() {
            let [u, v] = [1, 2].map(|plane| &self.planes[plane][y * self.row_strides[1]..]);
            for (x, pair) in row.chunks_exact_mut(2).enumerate() {
                (pair[0], pair[1]) = (u[x * self.chroma_pixel_stride], v[x * self.chroma_pixel_stride]);
            }
        }
        Ok(pairs)
    }
}

impl Device {
    /// Uploads a camera frame, and converts it on the device to an image of 3 `channels` (RGB) or 4 (opaque RGBA).
    ///
    /// ```
    /// use glesium::{Device, YuvFrame};
    ///
    /// let (luma, v, u) = ([16, 235, 235, 16], 128, 128);
    /// let data = [&luma[..], &[v, u]].concat();
    /// let image = Device::new()?.tensor_from_yuv(&YuvFrame::nv21([2, 2], &data, 2), 3)?;
    /// assert_eq!(image.to_vec::<u8>()?[..6], [0, 0, 0, 255, 255, 255]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a plane is too short for the size and strides, `channels` is not 3 or 4, the image is past the limits, or
    /// memory runs out.
    pub fn tensor_from_yuv(&self, frame: &YuvFrame<'_>, channels: usize) -> Result<Tensor> {
        if !(3..=4).contains(&channels) {
            return Err(Error::invalid(format!("YUV does not give {channels} channels; ask for 3 (RGB) or 4 (RGBA)")));
        }
        let result = checked_frame(frame.size, channels)?;
        if frame.size.contains(&0) {
            return self.tensor::<u8>(result.shape(), &[]);
        }
        frame.check_planes()?;
        let [height, width] = frame.size;
        let luma = if frame.row_strides[0] == width {
            self.tensor(frame.size, &frame.planes[0][..height * width])?
        } else {
            self.tensor_strided(frame.size, frame.planes[0], frame.row_strides[0])?
        };
        let halved = frame.size.map(|side| side.div_ceil(2));
        let chroma = self.tensor([halved[0], halved[1], 2], &frame.chroma(halved)?)?;
        run(&[&luma, &chroma], Effect::Color(frame.colors.matrix()), None, result)
    }
}
