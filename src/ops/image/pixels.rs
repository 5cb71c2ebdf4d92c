//! Functions of the pixels at one place in one to three images.

use super::blocks::{Canvas, Image, ImagePlanner, Tract};
use super::cpu::nearest;
use super::programs::ImageShader;
use super::{BlendMode, TIE_BREAK};
use crate::plan::{Uniform, uniform};

/// A row for each channel of the result: a factor for each of four channels, and an offset.
#[derive(Clone, Copy)]
pub(crate) struct ColorMatrix(pub [[f64; 5]; 4]);

impl ColorMatrix {
    fn level(&self, channel: usize, pixel: [u8; 4]) -> f64 {
        let row = &self.0[channel];
        row.iter().zip(pixel).map(|(factor, byte)| factor * f64::from(byte)).sum::<f64>() + row[4] + TIE_BREAK
    }

    fn uniforms(&self) -> Vec<Uniform> {
        let row = |channel: usize| [0, 1, 2, 3].map(|column| self.0[channel][column] as f32);
        let middle = [0, 1, 2, 3].map(|channel| self.level(channel, [128; 4]) as f32);
        let all = [("row0", row(0)), ("row1", row(1)), ("row2", row(2)), ("row3", row(3)), ("middle", middle)];
        all.into_iter().map(|(name, value)| uniform(name, value)).collect()
    }
}

/// Where U and V lie, in images of half the width that follow that of Y.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Chroma {
    /// Whether each has an image of its own.
    pub is_planar: bool,
    /// Whether those have half the height too.
    pub halves_rows: bool,
    /// The channel of Y, U and V in their images.
    pub channels: [u8; 3],
}

#[derive(Clone, Copy)]
pub(crate) enum PixelFunction {
    Color(ColorMatrix, Option<Chroma>),
    /// Multiplies the other channels by this one, or divides them.
    Alpha {
        channel: usize,
        divides: bool,
    },
    /// The first source onto the second.
    Blend(BlendMode),
    /// The first source over the second, by the third.
    Composite,
}

impl PixelFunction {
    /// How many pixels of the first source share one of the others, along each axis.
    pub(super) fn sharing(&self) -> [usize; 2] {
        match self {
            Self::Color(_, Some(chroma)) => [2, if chroma.halves_rows { 2 } else { 1 }],
            _ => [1, 1],
        }
    }

    /// They tell it from every other.
    pub(super) fn numbers(&self) -> Vec<f64> {
        match *self {
            Self::Color(matrix, chroma) => {
                let layout =
                    chroma.map(|own| [own.is_planar.into(), own.halves_rows.into(), own.channels[0], own.channels[1]]);
                matrix.0.into_iter().flatten().chain(layout.into_iter().flatten().map(f64::from)).collect()
            }
            Self::Alpha { channel, divides } => vec![channel as f64, divides.into()],
            Self::Blend(mode) => vec![(mode as u8).into()],
            Self::Composite => Vec::new(),
        }
    }

    pub(super) fn apply(&self, [first, second, third]: [[u8; 4]; 3]) -> [u8; 4] {
        let each = |level: &dyn Fn(usize) -> f64| [0, 1, 2, 3].map(|channel| nearest(level(channel)));
        match *self {
            Self::Color(matrix, chroma) => {
                let pixel = chroma.map_or(first, |Chroma { is_planar, channels, .. }| {
                    let [y, u, v] = channels.map(usize::from);
                    [first[y], second[u], if is_planar { third[v] } else { second[v] }, 0]
                });
                each(&|channel| matrix.level(channel, pixel))
            }
            Self::Alpha { channel: last, divides } => {
                let ratio = match (f64::from(first[last]), divides) {
                    (alpha, false) => alpha / 255.0,
                    (0.0, true) => 1.0,
                    (alpha, true) => 255.0 / alpha,
                };
                each(&|channel| f64::from(first[channel]) * if channel == last { 1.0 } else { ratio })
            }
            Self::Blend(mode) => mode.apply(first, second),
            Self::Composite => {
                let share = f64::from(third[0]) / 255.0;
                each(&|channel| f64::from(first[channel]) * share + f64::from(second[channel]) * (1.0 - share))
            }
        }
    }

    fn shader(&self) -> (ImageShader, Vec<Uniform>) {
        match *self {
            Self::Color(matrix, chroma) => (ImageShader::Color(chroma), matrix.uniforms()),
            Self::Alpha { channel, divides } => (
                ImageShader::Alpha,
                vec![uniform("is_alpha", [0, 1, 2, 3].map(|own| own == channel)), uniform("divides", divides)],
            ),
            Self::Blend(mode) => (ImageShader::Blend { is_bitwise: mode == BlendMode::Xor }, mode.uniforms()),
            Self::Composite => (ImageShader::Composite, Vec::new()),
        }
    }
}

impl ImagePlanner<'_, '_> {
    pub(super) fn each_pixel(&mut self, function: &PixelFunction, sources: &[Image], block: Tract, canvas: Canvas) {
        let (places, (shader, uniforms)) = (self.alike(sources, function.sharing(), block), function.shader());
        let mut pass = self.pass(shader, canvas, 4.0).uniforms(uniforms);
        pass.textures.extend(
            ["source", "second", "third"].into_iter().zip(&places).map(|(name, place)| (name.into(), place.slot)),
        );
        self.draw_from(pass, places[0], block.size, canvas.place);
    }
}
