//! Uploads through a mapped pixel buffer, which a GPU with its own memory then fetches by itself.

use glow::{HasContext, PixelUnpackData};

use super::{Current, Object};
use crate::Result;

impl Current<'_> {
    /// As [`upload`](Self::upload), a bufferful of rows at a time. The buffer holds at least one row.
    pub fn upload_through(
        &self,
        buffer: &Object,
        texture: &Object,
        top: u32,
        size: [u32; 2],
        bytes: &[u8],
    ) -> Result<()> {
        let channels = texture.transfer_type(top, size, bytes.len());
        let row_bytes = bytes.len() / size[1] as usize;
        let rows = buffer.allocation.bytes() / row_bytes;
        let gl = &self.gl.raw;
        // SAFETY: a mapping that is not null is as long as was asked for, and is written before it ends.
        // With a buffer bound, GL reads the rows from there.
        let mapped = unsafe {
            gl.bind_texture(glow::TEXTURE_2D, Some(texture.texture()));
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer.buffer()));
            let mapped = (top..).step_by(rows).zip(bytes.chunks(rows * row_bytes)).all(|(top, part)| {
                // Invalidating lets the driver hand out other memory while it still reads the last part.
                let access = glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_BUFFER_BIT;
                let mapping = gl.map_buffer_range(glow::PIXEL_UNPACK_BUFFER, 0, part.len() as i32, access);
                if !mapping.is_null() {
                    mapping.copy_from_nonoverlapping(part.as_ptr(), part.len());
                    gl.unmap_buffer(glow::PIXEL_UNPACK_BUFFER);
                    let [top, width, height] = [top as i32, size[0] as i32, (part.len() / row_bytes) as i32];
                    let data = PixelUnpackData::BufferOffset(0);
                    gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, top, width, height, glow::RGBA, channels, data);
                }
                !mapping.is_null()
            });
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
            mapped
        };
        if mapped { Ok(()) } else { Err(self.creation_error("mapping a buffer")) }
    }
}
