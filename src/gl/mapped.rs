//! Transfers through mapped pixel buffers.
//!
//! A driver may refuse to map a buffer, or lose what a mapped one holds, as when the screen's mode changes.
//! Each transfer says whether it went through, so that its caller can make it again without the buffer.

use glow::{HasContext, PixelUnpackData};

use super::{Current, Object};

impl Current<'_> {
    /// Maps the first `len` bytes of the buffer that is bound to `target`, for the time of `transfer`.
    fn with_mapping(&self, target: u32, len: usize, access: u32, transfer: impl FnOnce(*mut u8)) -> bool {
        let Some(unmap) = self.gl.unmap else { return false };
        // SAFETY: the context is current and has pixel buffers, and GL checks the range.
        let mapping = unsafe { self.gl.raw.map_buffer_range(target, 0, len as i32, access) };
        if mapping.is_null() {
            return false;
        }
        transfer(mapping);
        // SAFETY: the buffer is mapped, and the mapping is not used again.
        unsafe { unmap(target) != 0 }
    }

    /// As [`upload`](Self::upload), a bufferful of rows at a time, which a GPU with its own memory then
    /// fetches by itself. The buffer holds at least one row.
    #[must_use]
    pub fn upload_through(&self, buffer: &Object, texture: &Object, top: u32, size: [u32; 2], bytes: &[u8]) -> bool {
        let [_, format, channels] = self.formats(texture.transferred(top, size, bytes.len()));
        let row_bytes = bytes.len() / size[1] as usize;
        let rows = buffer.allocation.bytes() / row_bytes;
        let gl = &self.gl.raw;
        // Invalidating lets the driver hand out other memory while it still reads the last part.
        let access = glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_BUFFER_BIT;
        // SAFETY: a mapping is as long as was asked for. With a buffer bound, GL reads the rows from there.
        unsafe {
            gl.bind_texture(glow::TEXTURE_2D, Some(texture.texture()));
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer.buffer()));
            let done = (top..).step_by(rows).zip(bytes.chunks(rows * row_bytes)).all(|(top, part)| {
                let fill = |mapping: *mut u8| mapping.copy_from_nonoverlapping(part.as_ptr(), part.len());
                let filled = self.with_mapping(glow::PIXEL_UNPACK_BUFFER, part.len(), access, fill);
                if filled {
                    let [top, width, height] = [top as i32, size[0] as i32, (part.len() / row_bytes) as i32];
                    let data = PixelUnpackData::BufferOffset(0);
                    gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, top, width, height, format, channels, data);
                }
                filled
            });
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
            done
        }
    }

    /// Reads the start of a buffer.
    #[must_use]
    pub fn read_buffer(&self, buffer: &Object, bytes: &mut [u8]) -> bool {
        assert!(bytes.len() <= buffer.allocation.bytes());
        let (gl, len) = (&self.gl.raw, bytes.len());
        // SAFETY: a mapping is as long as was asked for.
        unsafe {
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(buffer.buffer()));
            let drain = |mapping: *mut u8| mapping.copy_to_nonoverlapping(bytes.as_mut_ptr(), len);
            let done = self.with_mapping(glow::PIXEL_PACK_BUFFER, len, glow::MAP_READ_BIT, drain);
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            done
        }
    }
}
