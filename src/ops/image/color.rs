//! Functions of one pixel.

use super::TIE_BREAK;

/// A row for each channel of the result: a factor for each of four channels, and an offset.
pub(crate) struct ColorMatrix(pub [[f64; 5]; 4]);

impl ColorMatrix {
    pub(super) fn level(&self, channel: usize, pixel: [u8; 4]) -> f64 {
        let row = &self.0[channel];
        row.iter().zip(pixel).map(|(factor, byte)| factor * f64::from(byte)).sum::<f64>() + row[4] + TIE_BREAK
    }

    pub(super) fn uniforms(&self) -> [(&'static str, [f32; 4]); 5] {
        let row = |channel: usize| [0, 1, 2, 3].map(|column| self.0[channel][column] as f32);
        let middle = [0, 1, 2, 3].map(|channel| self.level(channel, [128; 4]) as f32);
        [("row0", row(0)), ("row1", row(1)), ("row2", row(2)), ("row3", row(3)), ("middle", middle)]
    }
}
