//! EGLImages and dma-bufs.
#![allow(unsafe_code)]

use super::failure::Outcome;
use super::handles::{Handle, Object};
use super::{Call, Home, call};
use crate::{EglImageHandle, Kept, SharedImage};

pub struct SharedImageObject(Kept<SharedImage>);

impl Object for SharedImageObject {
    const KIND: &str = "shared image";
}

fn using<R: Send>(image: Handle, body: impl FnOnce(&Call, &mut SharedImage) -> Outcome<R> + Send) -> Outcome<R> {
    call(image, |gpu, SharedImageObject(kept)| gpu.lend(kept, |image| body(gpu, image)))
}

pub fn add(gpu: &Call, image: SharedImage) -> Outcome<Handle> {
    gpu.add(SharedImageObject(gpu.keep(image)))
}

/// As an address.
pub fn egl_display(device: Handle) -> Outcome<usize> {
    call(device, |gpu, _: &Home| Ok(gpu.egl_display()? as usize))
}

/// # Safety
/// As for [`EglImageHandle::new`].
pub unsafe fn import_egl_image(device: Handle, address: usize, size: [u32; 2], is_yuv: bool) -> Outcome<Handle> {
    call(device, |gpu, _: &Home| {
        // SAFETY: the caller's contract is the same.
        let image = unsafe { EglImageHandle::new(address as _) };
        add(gpu, gpu.import_egl_image(if is_yuv { image.external() } else { image }, size)?)
    })
}

/// A dma-buf as a foreign caller describes it.
pub struct Described<'a> {
    pub size: [u32; 2],
    pub fourcc: u32,
    /// DRM's invalid modifier stands for none.
    pub modifier: u64,
    /// The descriptor, offset and stride of each plane.
    pub planes: &'a [[i64; 3]],
    pub colors: Option<&'a str>,
}

/// # Safety
/// The descriptors must stay open during the call.
#[cfg(any(target_os = "linux", target_os = "android"))]
pub unsafe fn import_dma_buf(device: Handle, described: &Described<'_>) -> Outcome<Handle> {
    const NO_MODIFIER: u64 = (1 << 56) - 1;
    let mut buffer = crate::DmaBuf::new(described.size, described.fourcc.to_le_bytes());
    for plane in described.planes {
        let [Some(descriptor), Some(offset), Some(stride)] = plane.map(|n| i32::try_from(n).ok().filter(|&n| n >= 0))
        else {
            let message = format!("{plane:?} is no plane; give a descriptor, an offset and a stride from 0 to 2^31");
            return Err(super::failure::Failure::invalid(message));
        };
        // SAFETY: it is not -1, and the caller keeps it open.
        buffer = buffer.plane(unsafe { std::os::fd::BorrowedFd::borrow_raw(descriptor) }, offset as u32, stride as u32);
    }
    if described.modifier != NO_MODIFIER {
        buffer = buffer.modifier(described.modifier);
    }
    if let Some(colors) = described.colors {
        buffer = buffer.colors(colors.parse()?);
    }
    call(device, |gpu, _: &Home| add(gpu, gpu.import_dma_buf(&buffer)?))
}

/// # Safety
/// It needs nothing, and has the signature of its twin.
#[cfg(not(any(target_os = "linux", target_os = "android")))]
pub unsafe fn import_dma_buf(_: Handle, described: &Described<'_>) -> Outcome<Handle> {
    let Described { size: _size, fourcc: _fourcc, modifier: _modifier, planes: _planes, colors: _colors } = described;
    Err(crate::Error::new(crate::ErrorKind::Unsupported, "only Linux has dma-bufs; upload the bytes").into())
}

pub fn to_tensor(image: Handle) -> Outcome<Handle> {
    using(image, |gpu, image| gpu.add_tensor(image.to_tensor()?))
}

pub fn write(image: Handle, picture: Handle) -> Outcome<()> {
    using(image, |gpu, image| Ok(image.write(&gpu.operand(picture)?)?))
}
