//! The geometry and shaders that move pictures between tensors and the host's textures.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Operation, Progress};
use crate::Result;
use crate::format::{Array, Coding, HostCells, Layout};
use crate::plan::{Area, Builder, Grid, Pass, Patch, Plan, Program, Trial};
use crate::shader::{Shader, glsl};

/// Bytes in a pixel.
pub(crate) const RGBA: usize = 4;

/// The rectangles of a tile that are also rectangles of the RGBA picture in it: each as an area of the
/// tile, which measures `texels`, and of the picture.
pub(crate) fn pieces(layout: Layout, tile: usize, texels: [u32; 2], picture: [u32; 2]) -> Vec<[Area; 2]> {
    let (width, pitch) = (picture[0] as usize, layout.pitch / RGBA);
    let elements = layout.tile_range(tile);
    let (start, end) = (elements.start / RGBA, elements.end / RGBA);
    let mut pieces = Vec::new();
    let mut pixel = start;
    while pixel < end {
        let (in_tile, in_picture) = ([pixel % pitch, (pixel - start) / pitch], [pixel % width, pixel / width]);
        let size = if pitch == width {
            [width, (end - pixel) / width]
        } else {
            [(pitch - in_tile[0]).min(width - in_picture[0]), 1]
        };
        pieces.push([Area { at: in_tile, size, within: texels }, Area { at: in_picture, size, within: picture }]);
        pixel += size[0] * size[1];
    }
    pieces
}

fn copies_a_byte() -> Trial {
    Trial::expecting(Coding::BYTES, 77.0, 0.0).texture("source", Coding::BYTES, 77.0)
}

pub(crate) fn resample_program(external: bool) -> Rc<Program> {
    let mut shader = Shader::new("resample").flag("EXTERNAL", external).pieces([glsl!("ops/resample.glsl")]);
    shader.instructions = 2;
    if external {
        // There is no making an external texture with a known answer in it.
        return Program::new(shader.extension("GL_OES_EGL_image_external"), None);
    }
    Program::new(shader, Some(copies_a_byte()))
}

/// Turns a picture of one or three bytes a pixel into opaque RGBA.
pub(crate) struct Spread;

impl Operation for Spread {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        spread(&mut builder.plan, &arguments[0].data, &results[0].data, arguments[0].view.shape[2]);
        Ok(())
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        _: Progress<'_>,
    ) -> Result<()> {
        let pixels = arguments[0].data.as_slice::<u8>().chunks(arguments[0].view.shape[2]);
        for (to, from) in results[0].data.as_mut_slice::<[u8; RGBA]>().iter_mut().zip(pixels) {
            *to = [from[0], from[1 % from.len()], from[2 % from.len()], u8::MAX];
        }
        Ok(())
    }
}

fn spread(plan: &mut Plan, source: &Grid, target: &Grid, channels: usize) {
    let mut shader = Shader::new("spread_channel").pieces([glsl!("ops/spread_channel.glsl")]);
    shader.instructions = 16;
    let program = Program::new(shader, Some(copies_a_byte()));
    let mut passes: BTreeMap<_, Vec<Patch>> = BTreeMap::new();
    let pixels = source.layout.len / channels;
    for channel in 0..channels {
        let mut pixel = 0;
        while pixel < pixels {
            let (from_tile, from) = source.layout.locate(channels * pixel + channel);
            let (to_tile, to) = target.layout.locate(RGBA * pixel);
            let count = (source.layout.pitch - from[0])
                .div_ceil(channels)
                .min((target.layout.pitch - to[0]) / RGBA)
                .min(pixels - pixel);
            let patch = Patch::new([to[0] / RGBA, to[1]], [count, 1], [from[0], from[1], 0, 0]);
            passes.entry((to_tile, from_tile, channel)).or_default().push(patch);
            pixel += count;
        }
    }
    for tile in &target.tiles {
        plan.clear(*tile, [0, 0, 0, u8::MAX]);
    }
    for ((to_tile, from_tile, channel), patches) in passes {
        let mut pass = Pass::new(&program, target.tiles[to_tile], 2.0)
            .texture("source", source.tiles[from_tile])
            .uniform("stride", channels)
            .patches(patches);
        pass.channels = if channels == 1 { 0b0111 } else { 1 << channel };
        plan.draw(pass);
    }
}
