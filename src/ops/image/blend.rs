//! The blend modes of RenderScript.

use crate::names::spelled;
use crate::plan::{Uniform, uniform};

/// How [`Tensor::blend`](crate::Tensor::blend) puts a source `s` onto a destination `d`, both RGBA with premultiplied alpha.
///
/// They are those of Android's RenderScript Intrinsics Replacement Toolkit, which divides by 256 and rounds down. Results saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendMode {
    /// `0`
    Clear,
    /// `s`
    Src,
    /// `d`
    Dst,
    /// `s + d * (255 - s.a) / 256`
    #[default]
    SrcOver,
    /// `d + s * (255 - d.a) / 256`
    DstOver,
    /// `s * d.a / 256`
    SrcIn,
    /// `d * s.a / 256`
    DstIn,
    /// `s * (255 - d.a) / 256`
    SrcOut,
    /// `d * (255 - s.a) / 256`
    DstOut,
    /// `(s * d.a + d * (255 - s.a)) / 256`, with the alpha of `d`.
    SrcAtop,
    /// `(d * s.a + s * (255 - d.a)) / 256`, with the alpha of `s`.
    DstAtop,
    /// `s ^ d`, bit by bit. This is not Porter and Duff's.
    Xor,
    /// `s * d / 256`
    Multiply,
    /// `d + s`
    Add,
    /// `d - s`
    Subtract,
}

spelled!(BlendMode, "blend mode", {
    Clear => "clear",
    Src => "src",
    Dst => "dst",
    SrcOver => "src-over",
    DstOver => "dst-over",
    SrcIn => "src-in",
    DstIn => "dst-in",
    SrcOut => "src-out",
    DstOut => "dst-out",
    SrcAtop => "src-atop",
    DstAtop => "dst-atop",
    Xor => "xor",
    Multiply => "multiply",
    Add => "add",
    Subtract => "subtract",
});

/// What one picture gives: its whole share, then 256ths: so many, and so many more for each level of the other's alpha and colour.
type Share = [i16; 4];

impl BlendMode {
    /// Those of the source and the destination.
    fn shares(self) -> [Share; 2] {
        let [none, whole, inside, outside]: [Share; 4] = [[0; 4], [1, 0, 0, 0], [0, 0, 1, 0], [0, 255, -1, 0]];
        match self {
            Self::Clear | Self::Xor => [none, none],
            Self::Src => [whole, none],
            Self::Dst => [none, whole],
            Self::SrcOver => [whole, outside],
            Self::DstOver => [outside, whole],
            Self::SrcIn => [inside, none],
            Self::DstIn => [none, inside],
            Self::SrcOut => [outside, none],
            Self::DstOut => [none, outside],
            Self::SrcAtop => [inside, outside],
            Self::DstAtop => [outside, inside],
            Self::Multiply => [[0, 0, 0, 1], none],
            Self::Add => [whole, whole],
            Self::Subtract => [[-1, 0, 0, 0], whole],
        }
    }

    pub(super) fn apply(self, source: [u8; 4], destination: [u8; 4]) -> [u8; 4] {
        std::array::from_fn(|channel| match (self, channel) {
            (Self::Xor, _) => source[channel] ^ destination[channel],
            (Self::SrcAtop, 3) => destination[3],
            (Self::DstAtop, 3) => source[3],
            _ => {
                let in_256ths = |share: Share, own: [u8; 4], other: [u8; 4]| {
                    let factors = [256, 1, other[3].into(), other[channel].into()];
                    i32::from(own[channel])
                        * share.into_iter().zip(factors).map(|(part, by)| i32::from(part) * by).sum::<i32>()
                };
                let [first, second] = self.shares();
                ((in_256ths(first, source, destination) + in_256ths(second, destination, source)) >> 8).clamp(0, 255)
                    as u8
            }
        })
    }

    pub(super) fn uniforms(self) -> Vec<Uniform> {
        let [source, second] = self.shares().map(|share| share.map(f32::from));
        let alpha_shares =
            [!matches!(self, Self::SrcAtop | Self::DstAtop), self == Self::DstAtop, self == Self::SrcAtop];
        let all = [uniform("of_source", source), uniform("of_second", second), uniform("alpha_shares", alpha_shares)];
        all.into_iter().filter(|_| self != Self::Xor).collect()
    }
}
