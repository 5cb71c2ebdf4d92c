//! Linux's shared buffers.

use std::os::fd::{AsRawFd, BorrowedFd};

use super::SharedImage;
use crate::context::DmaBufLayout;
use crate::{Device, Error, Result, YuvColors};

/// The DRM formats with 8 bits for each of red, green and blue. The driver converts any other as it is sampled.
const PLAIN_FORMATS: [&[u8; 4]; 10] =
    [b"AB24", b"XB24", b"AR24", b"XR24", b"RA24", b"RX24", b"BA24", b"BX24", b"RG24", b"BG24"];

/// Describes a dma-buf as V4L2, libcamera and DRM do, for [`Device::import_dma_buf`]. It needs at least one [plane](Self::plane).
#[derive(Clone, Debug)]
#[must_use]
pub struct DmaBuf<'a> {
    size: [u32; 2],
    format: [u8; 4],
    modifier: Option<u64>,
    planes: Vec<(BorrowedFd<'a>, [u32; 2])>,
    colors: YuvColors,
}

impl<'a> DmaBuf<'a> {
    /// Of a width and height, and a DRM format such as `*b"NV12"`, `*b"YUYV"`, or `*b"AB24"` for the bytes R, G, B and A.
    pub fn new(size: [u32; 2], format: [u8; 4]) -> Self {
        Self { size, format, modifier: None, planes: Vec::new(), colors: YuvColors::default() }
    }

    /// Adds the next of up to three planes. `offset` and `stride` count bytes. The descriptor may be closed once this is imported.
    pub fn plane(mut self, descriptor: BorrowedFd<'a>, offset: u32, stride: u32) -> Self {
        self.planes.push((descriptor, [offset, stride]));
        self
    }

    /// Its DRM format modifier, where 0 is linear. Without one, the driver takes what it knows of the buffer.
    pub fn modifier(self, modifier: u64) -> Self {
        Self { modifier: Some(modifier), ..self }
    }

    /// Which colours its YUV stands for. Drivers may take this as a hint only.
    pub fn colors(self, colors: YuvColors) -> Self {
        Self { colors, ..self }
    }
}

impl Device {
    /// Shares a dma-buf, with no copy.
    ///
    /// # Errors
    /// If the device lacks `EGL_EXT_image_dma_buf_import`, the buffer has no plane or more than three, or the driver refuses it.
    pub fn import_dma_buf(&self, buffer: &DmaBuf<'_>) -> Result<SharedImage> {
        let DmaBuf { size, format, modifier, planes, colors } = buffer;
        let engine = self.sharing_engine(*size)?;
        let plane = |(descriptor, [offset, stride]): &(BorrowedFd<'_>, [u32; 2])| {
            Some([
                descriptor.as_raw_fd(),
                i32::try_from(*offset).ok()?,
                i32::try_from(*stride).ok().filter(|&stride| stride > 0)?,
            ])
        };
        let planes =
            planes.iter().map(plane).collect::<Option<Vec<_>>>().filter(|planes| (1..=3).contains(&planes.len()));
        let unfit = || {
            Error::invalid(
                "a dma-buf needs 1 to 3 planes, each with a stride and an offset below 2^31; add them with `plane`",
            )
        };
        let layout = DmaBufLayout {
            size: size.map(|side| side as i32),
            fourcc: i32::from_le_bytes(*format),
            modifier: *modifier,
            planes: planes.ok_or_else(unfit)?,
            colors: [
                matches!(colors, YuvColors::Bt709 | YuvColors::Bt709Full),
                matches!(colors, YuvColors::Bt601Full | YuvColors::Bt709Full),
            ],
        };
        Ok(SharedImage {
            texture: Some(engine.import_dma_buf(layout, !PLAIN_FORMATS.contains(&format))?),
            device: self.clone(),
        })
    }
}
