//! Between YUV and RGB, on the device.

use super::{ResizeFilter, checked_frame, run};
use crate::format::View;
use crate::names::spelled;
use crate::ops::image::{Chroma, ColorMatrix, Effect, ImageShape, PixelFunction};
use crate::tensor::Viewed;
use crate::{Device, Error, ErrorKind, Result, Tensor};

/// Which colours the bytes of a YUV frame stand for.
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

/// How the bytes of a YUV frame lie, with nothing between its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum YuvLayout {
    /// Rows of Y, then half as many of U and V in turn.
    Nv12,
    /// The same, with V first.
    Nv21,
    /// Rows of Y, then a plane of U and one of V, each of half the width and height.
    I420,
    /// The same, with V first.
    Yv12,
    /// `Y U Y V` for each two pixels of a row, as most webcams give. It is also called YUY2.
    Yuyv,
    /// `U Y V Y`.
    Uyvy,
}

spelled!(YuvLayout, "YUV layout", { Nv12 => "nv12", Nv21 => "nv21", I420 => "i420", Yv12 => "yv12", Yuyv => "yuyv", Uyvy => "uyvy" });

impl YuvLayout {
    /// The shape of a `u8` tensor with a frame of `[height, width]`, as OpenCV has it: `[height, width, 2]` for `Yuyv` and `Uyvy`, and
    /// otherwise `[height * 3 / 2, width]`.
    pub fn shape(self, [height, width]: [usize; 2]) -> Vec<usize> {
        if self.chroma().halves_rows { vec![height.saturating_add(height / 2), width] } else { vec![height, width, 2] }
    }

    pub(super) fn chroma(self) -> Chroma {
        let (is_planar, halves_rows, channels) = match self {
            Self::Nv12 => (false, true, [0, 0, 1]),
            Self::Nv21 => (false, true, [0, 1, 0]),
            Self::I420 | Self::Yv12 => (true, true, [0; 3]),
            Self::Yuyv => (false, false, [0, 1, 3]),
            Self::Uyvy => (false, false, [1, 0, 2]),
        };
        Chroma { is_planar, halves_rows, channels }
    }
}

impl YuvColors {
    /// The shares of red and blue in Y; the level of black; and the levels of RGB for one of Y, and for one of U or V.
    fn terms(self) -> [f64; 5] {
        let (red, blue) = if matches!(self, Self::Bt601 | Self::Bt601Full) { (0.299, 0.114) } else { (0.2126, 0.0722) };
        let full = matches!(self, Self::Bt601Full | Self::Bt709Full);
        if full { [red, blue, 0.0, 1.0, 1.0] } else { [red, blue, 16.0, 255.0 / 219.0, 255.0 / 224.0] }
    }

    /// From Y, U and V to opaque RGBA.
    fn to_rgb(self) -> ColorMatrix {
        let [red, blue, black, luma, chroma] = self.terms();
        let (v_in_red, u_in_blue) = (2.0 * (1.0 - red) * chroma, 2.0 * (1.0 - blue) * chroma);
        let green = 1.0 - red - blue;
        let row = |u: f64, v: f64| [luma, u, v, 0.0, -black * luma - 128.0 * (u + v)];
        let green_row = row(-u_in_blue * blue / green, -v_in_red * red / green);
        ColorMatrix([row(0.0, v_in_red), green_row, row(u_in_blue, 0.0), [0.0, 0.0, 0.0, 0.0, 255.0]])
    }

    /// The rows for Y, U and V, each with a factor for red, green and blue, and an offset.
    fn to_yuv(self) -> [[f64; 4]; 3] {
        let [red, blue, black, luma, chroma] = self.terms();
        let shares = [red, 1.0 - red - blue, blue];
        let difference = |own: usize| {
            let [r, g, b] = [0, 1, 2]
                .map(|channel| (f64::from(channel == own) - shares[channel]) / (2.0 * (1.0 - shares[own]) * chroma));
            [r, g, b, 128.0]
        };
        [[red / luma, shares[1] / luma, blue / luma, black], difference(2), difference(0)]
    }
}

pub(super) fn check_channels(channels: usize) -> Result<()> {
    if matches!(channels, 1 | 3 | 4) {
        return Ok(());
    }
    Err(Error::invalid(format!("YUV does not give {channels} channels; ask for 1 (Y alone), 3 (RGB) or 4 (RGBA)")))
}

impl Device {
    /// `sources` are the image with Y, and those with U and V.
    pub(super) fn rgb_of(
        &self,
        sources: &[Viewed<'_>],
        chroma: Chroma,
        colors: YuvColors,
        result: ImageShape,
    ) -> Result<Tensor> {
        run(self, sources, Effect::Pixel(PixelFunction::Color(colors.to_rgb(), Some(chroma))), None, result)
    }
}

impl Tensor {
    /// The image in a `u8` tensor of YUV, whose [shape](YuvLayout::shape) gives its size: 3 `channels` for RGB, 4 for opaque RGBA, or 1 for
    /// Y as it is. Unlike [`Device::tensor_from_yuv`], this can be recorded.
    ///
    /// ```
    /// use glesium::{Device, YuvColors, YuvLayout};
    ///
    /// let black_and_white = Device::new()?.tensor([1, 2, 2], &[16u8, 128, 235, 128])?;
    /// let image = black_and_white.yuv_to_rgb(YuvLayout::Yuyv, YuvColors::Bt601, 3)?;
    /// assert_eq!(image.to_vec::<u8>()?, [0, 0, 0, 255, 255, 255]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shape is that of no frame with an even width, and for 4:2:0 an even height; `channels` is another; or memory runs out.
    pub fn yuv_to_rgb(&self, layout: YuvLayout, colors: YuvColors, channels: usize) -> Result<Self> {
        self.check_element::<u8>("yuv_to_rgb").and_then(|()| check_channels(channels))?;
        let chroma = layout.chroma();
        let [height, width] = match *self.shape() {
            [rows, width] | [rows, width, 1] if chroma.halves_rows && rows % 3 == 0 && width % 2 == 0 => {
                [rows / 3 * 2, width]
            }
            [height, width, 2] if !chroma.halves_rows && width % 2 == 0 => [height, width],
            _ => {
                let (shape, example) = (self.shape(), layout.shape([480, 640]));
                let message = format!(
                    "shape {shape:?} is no {layout} frame of even sides; one of 640 × 480 has shape {example:?}"
                );
                return Err(Error::new(ErrorKind::ShapeMismatch, message));
            }
        };
        let result = checked_frame([height, width], channels)?;
        let part = |offset: usize, shape: [usize; 3]| self.viewed(View { offset, ..View::whole(&shape) });
        let (luma, plane) = (height * width, [height / 2, width / 2, 1]);
        let sources = match layout {
            YuvLayout::Nv12 | YuvLayout::Nv21 => {
                vec![part(0, [height, width, 1]), part(luma, [height / 2, width / 2, 2])]
            }
            YuvLayout::I420 => vec![part(0, [height, width, 1]), part(luma, plane), part(luma + luma / 4, plane)],
            YuvLayout::Yv12 => vec![part(0, [height, width, 1]), part(luma + luma / 4, plane), part(luma, plane)],
            YuvLayout::Yuyv | YuvLayout::Uyvy => vec![part(0, [height, width, 2]), part(0, [height, width / 2, 4])],
        };
        match usize::from(chroma.channels[0]) {
            own if channels == 1 => self.copy_of(sources[0].view.clone().slice(2, own..own + 1), &result.shape()),
            _ => self.device.rgb_of(&sources, chroma, colors, result),
        }
    }

    /// An RGB or RGBA image as a frame for an encoder, in a `u8` tensor of `[height * 3 / 2, width]`. U and V are those of the mean of each 2×2 pixels.
    ///
    /// # Errors
    /// If this is no such image with even sides, the layout is not one of 4:2:0, or memory runs out.
    pub fn rgb_to_yuv(&self, layout: YuvLayout, colors: YuvColors) -> Result<Self> {
        let ImageShape { size: [width, height], channels } = self.frame("rgb_to_yuv")?;
        if channels < 3 || width % 2 != 0 || height % 2 != 0 {
            let message =
                format!("rgb_to_yuv: shape {:?} is no RGB or RGBA image of even sides; crop it", self.shape());
            return Err(Error::new(ErrorKind::ShapeMismatch, message));
        }
        let planes: &[&[usize]] = match layout {
            YuvLayout::Nv12 => &[&[1, 2]],
            YuvLayout::Nv21 => &[&[2, 1]],
            YuvLayout::I420 => &[&[1], &[2]],
            YuvLayout::Yv12 => &[&[2], &[1]],
            _ => {
                return Err(Error::invalid(format!(
                    "rgb_to_yuv does not make {layout}; choose nv12, nv21, i420 or yv12"
                )));
            }
        };
        let rows = colors.to_yuv().map(|[r, g, b, offset]| [&[r, g, b, 0.0][..channels], &[offset]].concat());
        let mixed = |image: &Self, wanted: &[usize]| {
            let plane = image.color_matrix(&Vec::from_iter(
                wanted.iter().flat_map(|&row| &rows[row]).map(|&factor| factor as f32),
            ))?;
            plane.reshape([plane.len()])
        };
        // Halving between the nearest pixels takes the mean of four.
        let means = self.resize([height / 2, width / 2], ResizeFilter::BilinearAliased)?;
        let parts = [mixed(self, &[0])]
            .into_iter()
            .chain(planes.iter().map(|wanted| mixed(&means, wanted)))
            .collect::<Result<Vec<_>>>()?;
        Self::concat(&Vec::from_iter(&parts))?.reshape(layout.shape([height, width]))
    }
}
