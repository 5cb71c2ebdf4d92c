//! Lookup tables, thresholds, and the histogram of a mixture of channels.

use std::rc::Rc;

use super::run;
use crate::format::{Coding, HostCells};
use crate::ops::image::{Cube, Effect};
use crate::{ElementType, Error, ErrorKind, Reduction, Result, Tensor};

impl Tensor {
    /// Replaces each level of an image by its entry in `table`: 256 bytes for all channels, or 256 for each, one channel after another.
    ///
    /// ```
    /// let inverse = Vec::from_iter((0..=255u8).rev());
    /// let image = glesium::Device::new()?.tensor([1, 2], &[0u8, 200])?;
    /// assert_eq!(image.lookup(&inverse)?.to_vec::<u8>()?, [255, 55]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this is no image, the table has another length, or memory runs out.
    pub fn lookup(&self, table: &[u8]) -> Result<Self> {
        let frame = self.frame("lookup")?;
        if table.len() != 256 && table.len() != 256 * frame.channels {
            let (given, each) = (table.len(), 256 * frame.channels);
            return Err(Error::invalid(format!(
                "a table of {given} bytes does not suit this image; give 256 or {each}"
            )));
        }
        let mut cells = HostCells::zeroed(256 * frame.channels, Coding::BYTES)?;
        for (index, cell) in cells.as_mut_slice::<u8>().iter_mut().enumerate() {
            *cell = table[(index % frame.channels * 256 + index / frame.channels) % table.len()];
        }
        self.keeping_axes(run(&self.device, &[self.pixels()?], Effect::None, Some(cells), frame)?)
    }

    /// 255 where a channel is above `level`, and 0 elsewhere: OpenCV's `THRESH_BINARY`.
    ///
    /// # Errors
    /// If this is no image, or memory runs out.
    pub fn threshold(&self, level: u8) -> Result<Self> {
        self.frame("threshold")?;
        self.lookup(&Vec::from_iter((0..=255).map(|own| if own > level { 255 } else { 0 })))
    }

    /// Looks each colour of an RGB or RGBA image up in a cube, between its eight nearest entries. Alpha stays as it is.
    ///
    /// `sides` are the entries along red, green and blue, and red changes fastest, as in a `.cube` file. An entry has three bytes,
    /// or four of which the last is not read.
    ///
    /// # Errors
    /// If this is no such image, a side is not from 2 to 256, the cube has another length, or memory runs out.
    pub fn lookup_3d(&self, cube: &[u8], sides: [usize; 3]) -> Result<Self> {
        let frame = self.frame("lookup_3d")?;
        if frame.channels < 3 {
            let message =
                format!("lookup_3d: shape {:?} has no colours; give an image of 3 or 4 channels", self.shape());
            return Err(Error::new(ErrorKind::ShapeMismatch, message));
        }
        if !sides.iter().all(|side| (2..=256).contains(side)) {
            return Err(Error::invalid(format!(
                "a cube cannot have sides of {sides:?}; give 2 to 256 entries along each"
            )));
        }
        let entries: usize = sides.iter().product();
        if cube.len() != 3 * entries && cube.len() != 4 * entries {
            let given = cube.len();
            return Err(Error::invalid(format!(
                "{given} bytes are no cube of {entries} entries; give 3 or 4 bytes for each"
            )));
        }
        let mut colors = crate::error::try_zeroed::<[u8; 3]>(entries)?;
        colors
            .iter_mut()
            .zip(cube.chunks(cube.len() / entries))
            .for_each(|(color, entry)| color.copy_from_slice(&entry[..3]));
        self.image_from(Effect::Cube(Rc::new(Cube { sides, colors })), frame)
    }

    /// How many pixels of an image have each of 256 levels, as `u32`, where a level is the dot product of a pixel and `weights`.
    ///
    /// As in RenderScript, each weight is rounded to 256ths. For luma, give `[0.299, 0.587, 0.114]`; channels with no weight do not count.
    /// [`channel_histograms`](Self::channel_histograms) counts each channel by itself.
    ///
    /// # Errors
    /// If this is no image, there are more weights than channels, one is negative, they add up to more than 1, or memory runs out.
    pub fn dot_histogram(&self, weights: &[f32]) -> Result<Self> {
        let frame = self.frame("dot_histogram")?;
        let is_mixture =
            weights.iter().all(|&weight| weight >= 0.0) && weights.iter().sum::<f32>() <= 1.0 + 4.0 * f32::EPSILON;
        if !is_mixture || weights.len() > frame.channels {
            return Err(Error::invalid(format!(
                "{weights:?} are no weights for {} channels; give at most so many, with none below 0 and a sum of at most 1",
                frame.channels
            )));
        }
        let mut steps = Vec::from_iter(weights.iter().map(|weight| (weight * 256.0 + 0.5) as u32));
        steps.resize(frame.channels, 0);
        let pixels = self.reshape([self.len() / frame.channels, frame.channels])?.cast(ElementType::U32)?;
        let sums =
            pixels.mul(&self.device.tensor([frame.channels], &steps)?)?.reduce_axis(Reduction::WrappingSum, 1)?;
        sums.add(127)?.shift_right(8)?.saturating_cast(ElementType::U8)?.histogram(256, 0.0..=256.0)
    }
}
