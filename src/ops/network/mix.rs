//! A large 1×1 convolution with its weights in a uniform buffer, which takes a third of the fetches.

use std::rc::Rc;

use super::constant::Parameters;
use super::convolve::is_long;
use super::filter::Coefficients;
use super::merge::{Parts, block_uniforms};
use super::numbers::Store;
use super::sheet::Maps;
use super::slide::Slide;
use crate::Result;
use crate::caps::{Caps, Family};
use crate::error::try_zeroed;
use crate::format::{Coding, Layout, pieces};
use crate::plan::{Builder, Feed, Pass, Patch, Program, Trial, Uniform, uniform};
use crate::shader::glsl;

/// Vectors in the uniform block.
const FEED_LEN: usize = 4096;
/// Texels in a row of the texture through which the weights reach their buffer.
const STAGING_WIDTH: usize = 1024;
/// With fewer pixels, too few neighbouring fragments share their weights.
const FEWEST_PIXELS: usize = 256;

pub(super) struct Buffered<'a> {
    filter: &'a Parameters,
    /// The columns and rows of a block of `glsl/network/mix_channels.glsl`.
    block: [usize; 2],
}

fn source_uniforms(inputs: usize, pixels_in_row: usize, pixels: usize) -> [Uniform; 3] {
    [uniform("source_groups", inputs / 4), uniform("pixels_in_row", pixels_in_row), uniform("last_pixel", pixels - 1)]
}

fn program(store: &Store, caps: &Caps) -> Rc<Program> {
    let mut shader = (store.shader("layer-mix-channels", 8, caps))
        .define("FEED_VECTORS", FEED_LEN)
        .repeat("EACH_TARGET", 8)
        .pieces([glsl!("network/mix_channels.glsl")])
        .longer(480);
    shader.loop_iterations = FEED_LEN as u32 / 32;
    let mut trial = Trial::expecting(Coding::FLOAT, 32.0 * 1.5 * -0.125 + 0.5, 0.0)
        .texture("source", Coding::FLOAT, 1.5)
        .texture("bias", Coding::FLOAT, 0.5)
        .uniforms(block_uniforms([1; 2], 1, 1))
        .uniforms(source_uniforms(32, 1, 4))
        .uniforms(store.uniforms(1.0, true));
    trial.feed = Some(([-0.125; 4], FEED_LEN, true));
    Program::new(shader, Some(trial))
}

/// For each block, group of inputs, half of the outputs and input, the weights of a group of outputs.
fn interleaved(weights: &[f32], inputs: usize, vectors: usize) -> Result<Vec<u8>> {
    let blocks = weights.len() / inputs / 8;
    let mut cells = try_zeroed::<u8>(16 * vectors)?;
    for (index, weight) in weights.iter().enumerate() {
        let (output, input) = (index / inputs, index % inputs);
        let (half, block) = (output / 4 / blocks, output / 4 % blocks);
        let vector = block * 2 * inputs + input / 4 * 8 + half * 4 + input % 4;
        cells[16 * vector + 4 * (output % 4)..][..4].copy_from_slice(&weight.to_ne_bytes());
    }
    Ok(cells)
}

impl Builder<'_> {
    /// As with products, only NVIDIA's GPUs are known to gain from a uniform buffer.
    pub(super) fn buffered<'a>(&self, slide: &Slide<'_>, coefficients: Coefficients<'a>) -> Option<Buffered<'a>> {
        let Coefficients::Known(filter) = coefficients else { return None };
        let (caps, side) = (self.caps, self.caps.side as usize);
        let (inputs, outputs) = (slide.input.shape[3], slide.output.shape[3]);
        let pixels = slide.output.len() / outputs;
        let in_whole_pixels = |Maps { data, view, shape }: &Maps| {
            data.coding == Coding::FLOAT
                && data.tiles.len() == 1
                && data.layout.pitch % shape[3] == 0
                && view.is_whole(data.layout.len)
        };
        let has_buffers = caps.native_integers && caps.pixel_buffers && caps.uniform_block_vectors as usize >= FEED_LEN;
        let suits = (caps.family == Family::Nvidia && has_buffers && caps.draw_buffers >= 8 && side >= STAGING_WIDTH)
            && (slide.is_pointwise() && is_long(slide, caps))
            && (inputs % 16 == 0 && 2 * inputs <= FEED_LEN && outputs % 8 == 0)
            && inputs * outputs / 4 + FEED_LEN <= STAGING_WIDTH * side
            && pixels >= FEWEST_PIXELS
            && (in_whole_pixels(slide.input) && in_whole_pixels(slide.output));
        // Sides that are multiples of four keep each group of neighbours that run together within one block.
        let blocks = (16..=side).step_by(4).map(|width| [width, pixels.div_ceil(4 * width).next_multiple_of(4)]);
        let fitting = blocks.take_while(|_| suits).filter(|[_, height]| height * outputs / 8 <= side);
        let block = fitting.min_by_key(|[width, height]| (width * height, width + height))?;
        Some(Buffered { filter, block })
    }

    pub(super) fn mix_channels(&mut self, slide: &Slide<'_>, buffered: &Buffered<'_>) -> Result<()> {
        let (Buffered { filter, block: [width, height] }, Slide { input, output, .. }) = (buffered, slide);
        let (inputs, outputs) = (input.shape[3], output.shape[3]);
        let (pixels, blocks) = (output.len() / outputs, outputs / 8);

        let row = Layout { len: outputs, pitch: outputs, tile_rows: 1 };
        let bias = self.constant(row, Coding::FLOAT, &filter.bias)?;
        // Each draw binds a whole block of vectors, so the last one needs room behind it.
        let vectors = (inputs * outputs / 4 + FEED_LEN).next_multiple_of(STAGING_WIDTH);
        let layout = Layout { len: 4 * vectors, pitch: 4 * STAGING_WIDTH, tile_rows: vectors / STAGING_WIDTH };
        let cells = interleaved(&filter.weights.values()?, inputs, vectors)?;
        let buffer = self.upload_buffer(layout, cells);

        let parts = Parts::new(self, 8, [*width, height * blocks]);
        let (block, store) = (
            block_uniforms([*width, *height], pixels.div_ceil(4), blocks),
            Store::new(self, Coding::FLOAT, slide.epilogue)?,
        );
        let together = FEED_LEN / (2 * inputs);
        let patches = pieces(0..blocks, together)
            .map(|run| Patch::new([0, run.start * height], [*width, run.len() * height], [run.start, 0, 0, 0]));
        let mut pass = Pass::new(&program(&store, self.caps), parts.slots[0], 16.0 + 2.0 * inputs as f64)
            .fetching(inputs + 2)
            .texture("source", input.data.tiles[0])
            .texture("bias", bias.tiles[0])
            .uniforms(block.clone())
            .uniforms(source_uniforms(inputs, input.data.layout.pitch / inputs, pixels))
            .uniforms(store.uniforms(1.0, false))
            .patches(patches);
        pass.feed = Feed::Buffer { slot: buffer, stride: together * 2 * inputs, len: FEED_LEN };
        self.draw(Pass { targets: parts.slots.clone(), ..pass });

        let patch = Patch { at: [0, 0], size: output.data.layout.tile_texels(0, 4), params: [0; 4] };
        let merge = parts
            .merge(output.data.tiles[0], true)
            .uniforms(block)
            .uniform("pixels_in_row", output.data.layout.pitch / outputs);
        self.draw(merge.patches([patch]));
        Ok(())
    }
}
