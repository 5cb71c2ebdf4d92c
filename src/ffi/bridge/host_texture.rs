//! The host's textures and framebuffers.

use super::failure::Outcome;
use super::handles::Handle;
use super::tensor::using;
use super::{Home, call};
use crate::{ElementType, HostTexture};

pub fn describe(name: u32, size: [u32; 2], external: bool, transform: Option<[f32; 16]>) -> HostTexture {
    let texture = if external { HostTexture::external(name, size) } else { HostTexture::new(name, size) };
    transform.map_or(texture, |matrix| texture.transform(matrix))
}

pub fn wrap(device: Handle, texture: HostTexture, of: ElementType) -> Outcome<Handle> {
    call(device, |gpu, _: &Home| gpu.add_tensor(gpu.wrap_texture(texture, of)?))
}

pub fn to_texture(tensor: Handle) -> Outcome<u32> {
    using(tensor, |_, tensor| Ok(tensor.to_texture()?))
}

pub fn draw(tensor: Handle, framebuffer: u32, at: [i32; 2], size: [u32; 2]) -> Outcome<()> {
    using(tensor, |_, tensor| Ok(tensor.draw(framebuffer, at, size)?))
}
