//! Colour matrices, alpha, and a network's input.

use super::{check_weights, run};
use crate::format::HostCells;
use crate::ops::image::{ColorMatrix, Effect, ImageShape, PixelFunction};
use crate::{Error, ErrorKind, Result, Tensor};

/// Within these, no normalised byte overflows or is flushed to zero.
const MAX_MEAN: f32 = 1e12;
const DEVIATIONS: std::ops::RangeInclusive<f32> = 1e-12..=1e12;

impl Tensor {
    /// Mixes the channels of an image. `matrix` has a row for each channel of the result, from one to four: a factor
    /// for each channel of this image, then an offset in levels. For RGBA that is Android's 4×5 `ColorMatrix`.
    ///
    /// Results are rounded, and saturate at 0 and 255.
    ///
    /// ```
    /// let rgb = glesium::Device::new()?.tensor([1, 2, 3], &[255u8, 0, 0, 10, 200, 30])?;
    /// let grey = rgb.color_matrix(&[0.299, 0.587, 0.114, 0.0])?;
    /// assert_eq!((grey.shape(), grey.to_vec::<u8>()?), (&[1, 2, 1][..], vec![76, 124]));
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image, `matrix` is not one to four such rows, a row's absolute factors add up to more than 128,
    /// an offset is beyond ±16,384, or memory runs out.
    pub fn color_matrix(&self, matrix: &[f32]) -> Result<Self> {
        let frame = self.frame("color_matrix")?;
        let (inputs, outputs) = (frame.channels, matrix.len() / (frame.channels + 1));
        if matrix.len() % (inputs + 1) != 0 || !(1..=4).contains(&outputs) {
            return Err(Error::invalid(format!(
                "{} numbers are no colour matrix for {inputs} channels; give 1 to 4 rows of {}, each with its offset last",
                matrix.len(),
                inputs + 1
            )));
        }
        let mut rows = [[0.0; 5]; 4];
        for (row, given) in rows.iter_mut().zip(matrix.chunks(inputs + 1)) {
            check_weights("color_matrix", &given[..inputs], given[inputs])?;
            row.iter_mut().zip(&given[..inputs]).for_each(|(factor, &given)| *factor = given.into());
            row[4] = given[inputs].into();
        }
        self.image_from(
            Effect::Pixel(PixelFunction::Color(ColorMatrix(rows), None)),
            ImageShape { channels: outputs, ..frame },
        )
    }

    /// Multiplies an image's colours by its alpha, which is the last of two or four channels.
    ///
    /// Filters treat each channel alone. That is right for premultiplied alpha, as in Android's bitmaps, but with
    /// straight alpha, as in PNG files, the colours of invisible pixels would show. So filter those between this and
    /// [`unpremultiply_alpha`](Self::unpremultiply_alpha).
    ///
    /// ```
    /// use glesium::{Device, ResizeFilter};
    ///
    /// let red_and_invisible_green = Device::new()?.tensor([1, 2, 4], &[255u8, 0, 0, 200, 0, 255, 0, 0])?;
    /// let mixed = red_and_invisible_green.premultiply_alpha()?.resize([1, 1], ResizeFilter::Area)?;
    /// assert_eq!(mixed.unpremultiply_alpha()?.to_vec::<u8>()?, [255, 0, 0, 100]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image with alpha, or memory runs out.
    pub fn premultiply_alpha(&self) -> Result<Self> {
        self.scale_by_alpha("premultiply_alpha", false)
    }

    /// Divides an image's colours by its alpha, saturating at 255. Where alpha is zero they stay as they are.
    ///
    /// # Errors
    /// As for [`premultiply_alpha`](Self::premultiply_alpha).
    pub fn unpremultiply_alpha(&self) -> Result<Self> {
        self.scale_by_alpha("unpremultiply_alpha", true)
    }

    fn scale_by_alpha(&self, operation: &str, divides: bool) -> Result<Self> {
        let frame = self.frame(operation)?;
        if frame.channels % 2 != 0 {
            return Err(Error::new(
                ErrorKind::ShapeMismatch,
                format!("{operation}: shape {:?} has no alpha; give an image of 2 or 4 channels", self.shape()),
            ));
        }
        self.image_from(Effect::Pixel(PixelFunction::Alpha { channel: frame.channels - 1, divides }), frame)
    }

    /// An image as a network's input: `(byte - mean) / deviation` in an `f32` tensor of height × width × channels.
    ///
    /// There is a mean and a deviation, in levels, for each channel of the result. Later channels, such as alpha, are
    /// dropped. Each value has single precision on every device.
    ///
    /// ```
    /// let rgba = glesium::Device::new()?.tensor([1, 1, 4], &[0u8, 64, 192, 255])?;
    /// assert_eq!(rgba.normalize(&[128.0; 3], &[128.0; 3])?.to_vec::<f32>()?, [-1.0, -0.5, 0.5]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image, the slices differ in length or are longer than a pixel, a mean is beyond ±10^12, a
    /// deviation's size is not from 10^-12 to 10^12, or memory runs out.
    pub fn normalize(&self, mean: &[f32], deviation: &[f32]) -> Result<Self> {
        let frame = self.frame("normalize")?;
        if mean.len() != deviation.len() || !(1..=frame.channels).contains(&mean.len()) {
            return Err(Error::invalid(format!(
                "normalize was given {} means and {} deviations; give one of each for 1 to {} channels",
                mean.len(),
                deviation.len(),
                frame.channels
            )));
        }
        if !mean.iter().zip(deviation).all(|(mean, by)| mean.abs() <= MAX_MEAN && DEVIATIONS.contains(&by.abs())) {
            return Err(Error::invalid(format!(
                "cannot normalize by means {mean:?} and deviations {deviation:?}; keep both within ±{MAX_MEAN:e}, \
                 and deviations at least {:e} from zero",
                DEVIATIONS.start()
            )));
        }
        let mut table = HostCells::zeroed(256 * mean.len(), self.device.floating_coding())?;
        for (index, value) in table.as_mut_slice::<f32>().iter_mut().enumerate() {
            let (level, channel) = (index / mean.len(), index % mean.len());
            *value = ((level as f64 - f64::from(mean[channel])) / f64::from(deviation[channel])) as f32;
        }
        let largest = table.as_slice::<f32>().iter().fold(0f32, |largest, value| largest.max(value.abs()));
        let result = ImageShape { channels: mean.len(), ..frame };
        let values =
            run(&self.device, &[self.pixels()?], Effect::None, Some(table), result)?.at_most(Some(largest.into()));
        if self.shape.len() == 4 { values.unsqueeze(0) } else { Ok(values) }
    }
}
