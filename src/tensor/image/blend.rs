//! One image over another.

use super::{BlendMode, run};
use crate::ops::image::{Effect, PixelFunction};
use crate::{Error, ErrorKind, Result, Tensor};

impl Tensor {
    /// This RGBA image, blended onto `destination`. The result is exact with singles, and within a level in half arithmetic.
    ///
    /// ```
    /// use glesium::{BlendMode, Device};
    ///
    /// let gpu = Device::new()?;
    /// let (red, grey) = (gpu.tensor([1, 1, 4], &[200u8, 0, 0, 255])?, gpu.tensor([1, 1, 4], &[100u8; 4])?);
    /// assert_eq!(red.blend(&grey, BlendMode::Add)?.to_vec::<u8>()?, [255, 100, 100, 255]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the two are not RGBA images of one size on one device, or memory runs out.
    pub fn blend(&self, destination: &Self, mode: BlendMode) -> Result<Self> {
        let frame = self.frame("blend")?;
        if frame.channels != 4 {
            let message = format!("blend: shape {:?} is not RGBA; give images of 4 channels", self.shape());
            return Err(Error::new(ErrorKind::ShapeMismatch, message));
        }
        self.check_alike("blend", destination, 4)?;
        let sources = [self.pixels()?, destination.pixels()?];
        self.keeping_axes(run(&self.device, &sources, Effect::Pixel(PixelFunction::Blend(mode)), None, frame)?)
    }

    /// This image where the grey `mask` is 255, `background` where it is 0, and a mixture between, as Pillow's `Image.composite`.
    ///
    /// # Errors
    /// If the three are not images of one size on one device, with one channel in the mask and as many in the others; or memory runs out.
    pub fn composite(&self, background: &Self, mask: &Self) -> Result<Self> {
        let frame = self.frame("composite")?;
        self.check_alike("composite", background, frame.channels)?;
        self.check_alike("composite", mask, 1)?;
        let sources = [self.pixels()?, background.pixels()?, mask.pixels()?];
        self.keeping_axes(run(&self.device, &sources, Effect::Pixel(PixelFunction::Composite), None, frame)?)
    }
}
