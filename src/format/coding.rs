//! The host's side of the codecs in `glsl/codec`.

use half::f16;

use super::{Cell, Layout, ValueRange, compact};

/// Times 2 to this power, the largest half is still a single.
const LARGEST_SCALE: i8 = 112;

/// How an array lies on a device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stored {
    pub layout: Layout,
    pub coding: Coding,
}

/// A cell with all that is needed to turn it into a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Coding {
    pub cell: Cell,
    /// Zero unless the cell is fixed point.
    pub range: ValueRange,
    /// Whether a `Split` cell is the kind for half arithmetic.
    half: bool,
    /// The power of two by which `Half` cells are multiplied.
    scale: i8,
}

impl Coding {
    pub const FLOAT: Self = Self::new(Cell::Float, ValueRange::ZERO);
    pub const WORD: Self = Self::new(Cell::Word, ValueRange::ZERO);

    /// Of `u8` elements.
    pub const BYTES: Self = Self::new(Cell::Unorm8, ValueRange::BYTES);

    pub const fn new(cell: Cell, range: ValueRange) -> Self {
        Self { cell, range, half: false, scale: 0 }
    }

    /// With no range or scale.
    pub const fn plain(cell: Cell) -> Self {
        Self::new(cell, ValueRange::ZERO)
    }

    /// A scaled cell for values in `range`. Halves are scaled so that its larger end lies in their top binade.
    pub fn spanning(cell: Cell, range: ValueRange) -> Self {
        if cell != Cell::Half {
            return Self::new(cell, range);
        }
        let exponent = (range.magnitude() / 65_520.0).log2().floor() + 1.0;
        Self::halves(if range.magnitude() > 0.0 { exponent.clamp(-126.0, LARGEST_SCALE.into()) as i8 } else { 0 })
    }

    pub const fn halves(scale: i8) -> Self {
        Self { scale, ..Self::new(Cell::Half, ValueRange::ZERO) }
    }

    /// A range from which [`spanning`](Self::spanning) gives this coding.
    pub fn span(&self) -> ValueRange {
        if self.cell == Cell::Half { ValueRange::around_zero(65_504.0 * self.exponent().exp2()) } else { self.range }
    }

    pub const fn split(half: bool) -> Self {
        Self { half, ..Self::new(Cell::Split, ValueRange::ZERO) }
    }

    /// The distance between two fixed-point values; zero for other cells.
    pub fn step(&self) -> f64 {
        (f64::from(self.range.max()) - f64::from(self.range.min())) / self.cell.last_code().max(1.0)
    }

    /// The code nearest to zero, which in a model's 8-bit tensors is its zero point.
    pub fn zero_code(&self) -> f64 {
        let steps = -f64::from(self.range.min()) / self.step();
        if self.step() > 0.0 { steps.round().clamp(0.0, self.cell.last_code()) } else { 0.0 }
    }

    /// Whether a code of fixed point stands for zero itself.
    pub fn has_code_for_zero(&self) -> bool {
        (f64::from(self.range.min()) / self.step() + self.zero_code()).abs() < 1e-3
    }

    /// The same cell, and if it is scaled, for another range.
    pub fn with_range(self, range: ValueRange) -> Self {
        if self.cell.is_scaled() { Self::spanning(self.cell, range) } else { self }
    }

    /// The RGBA8 texel that holds zero, or as good as.
    pub fn zero_texel(&self) -> [u8; 4] {
        match self.cell {
            Cell::Signed => [128, 0, 128, 0],
            _ if self.half => half_split(0.0),
            _ => [0; 4],
        }
    }

    /// Writes the cells of `values`, which must hold no NaN if they are fixed point.
    pub fn encode(&self, values: &[f32], cells: &mut [u8]) {
        let min = f64::from(self.range.min());
        let per_step = if self.step() > 0.0 { 1.0 / self.step() } else { 0.0 };
        // The casts below saturate at both ends.
        let code = |value: f32| (f64::from(value) - min) * per_step + 0.5;
        match self.cell {
            Cell::Float | Cell::Word => cells.copy_from_slice(bytemuck::cast_slice(values)),
            Cell::Half => {
                let factor = (-self.exponent()).exp2();
                let saturates = |value: f32| self.scale == LARGEST_SCALE && value.is_finite();
                let scaled = |value: f32| {
                    if saturates(value) { (value * factor).clamp(-65_504.0, 65_504.0) } else { value * factor }
                };
                write_cells(values, cells, |value| f16::from_f32(scaled(value)).to_ne_bytes());
            }
            Cell::Split if self.half => write_cells(values, cells, half_split),
            Cell::Split => write_cells(values, cells, single_split),
            Cell::Signed => write_cells(values, cells, compact::signed),
            Cell::Unsigned => write_cells(values, cells, compact::unsigned),
            Cell::Bounded => write_cells(values, cells, compact::bounded),
            Cell::Fixed16 => write_cells(values, cells, |value| (code(value) as u16).to_le_bytes()),
            Cell::Unorm8 => write_cells(values, cells, |value| [code(value) as u8]),
        }
    }

    pub fn decode(&self, cells: &[u8], values: &mut [f32]) {
        let (min, step) = (f64::from(self.range.min()), self.step());
        let value = |code: u16| ((min + f64::from(code) * step) as f32).min(self.range.max());
        match self.cell {
            Cell::Float | Cell::Word => bytemuck::cast_slice_mut(values).copy_from_slice(cells),
            Cell::Half => {
                let factor = self.exponent().exp2();
                read_cells(cells, values, |cell| f16::from_ne_bytes(cell).to_f32() * factor);
            }
            Cell::Split if self.half => read_cells(cells, values, from_half_split),
            Cell::Split => read_cells(cells, values, from_single_split),
            Cell::Signed => read_cells(cells, values, compact::from_signed),
            Cell::Unsigned => read_cells(cells, values, compact::from_unsigned),
            Cell::Bounded => read_cells(cells, values, compact::from_bounded),
            Cell::Fixed16 => read_cells(cells, values, |cell| value(u16::from_le_bytes(cell))),
            Cell::Unorm8 if cells.len() < 256 => read_cells(cells, values, |[code]| value(code.into())),
            Cell::Unorm8 => {
                let table: [f32; 256] = std::array::from_fn(|code| value(code as u16));
                read_cells(cells, values, |[code]| table[usize::from(code)]);
            }
        }
    }

    /// The power of two by which shaders scale fixed-point values into [-16, 16], or the scale of halves.
    pub fn exponent(&self) -> f32 {
        let magnitude = self.range.magnitude();
        if magnitude > 0.0 { magnitude.log2().ceil() as f32 - 4.0 } else { self.scale.into() }
    }

    /// The `range` of `glsl/codec/fixed.glsl`.
    pub fn range_uniform(&self) -> [f32; 4] {
        let (min, step, anchor) = (f64::from(self.range.min()), self.step(), self.zero_code());
        let codes_per_high_step = ((self.cell.last_code() + 1.0) / 256.0).max(1.0);
        let scale = f64::from(-self.exponent()).exp2();
        [
            (anchor / codes_per_high_step).floor(),
            anchor % codes_per_high_step,
            step * codes_per_high_step * scale,
            (min + anchor * step) * scale,
        ]
        .map(|part| part as f32)
    }

    /// The `scale` of `glsl/codec/fixed.glsl`.
    pub fn scale_uniform(&self, half: bool) -> [f32; 2] {
        // A range narrower than this is below the arithmetic's resolution anyway.
        let largest = if half { 16_384.0 } else { 1e30 };
        [(1.0 / self.range_uniform()[2]).min(largest), self.exponent()]
    }
}

/// `value` as the wide number of `glsl/lib/wide.glsl`.
pub(crate) fn wide(value: f32) -> [f32; 4] {
    if value.is_nan() {
        [0.0, 0.0, 1.0, 1.0]
    } else if value.is_infinite() {
        [value.signum(), 128.0, f32::from(value > 0.0), f32::from(value < 0.0)]
    } else if value == 0.0 {
        [0.0, -600.0, 0.0, 0.0]
    } else {
        // Through a double, so that a subnormal has an exponent too.
        let exponent = ((f64::from(value).to_bits() >> 52) & 0x7FF) as i32 - 1023;
        [(f64::from(value) * 0.5f64.powi(exponent)) as f32, exponent as f32, 0.0, 0.0]
    }
}

fn write_cells<const N: usize>(values: &[f32], cells: &mut [u8], cell: impl Fn(f32) -> [u8; N]) {
    for (to, &value) in cells.chunks_exact_mut(N).zip(values) {
        to.copy_from_slice(&cell(value));
    }
}

fn read_cells<const N: usize>(cells: &[u8], values: &mut [f32], value: impl Fn([u8; N]) -> f32) {
    for (from, to) in cells.chunks_exact(N).zip(values) {
        *to = value(std::array::from_fn(|byte| from[byte]));
    }
}

fn single_split(value: f32) -> [u8; 4] {
    let bits = value.to_bits();
    let top = (bits >> 16 & 0x7F) as u8;
    [bits as u8, (bits >> 8) as u8, if value.is_sign_negative() { 127 - top } else { 128 + top }, (bits >> 23) as u8]
}

fn from_single_split([low, middle, signed_top, field]: [u8; 4]) -> f32 {
    let (sign, top) = if signed_top < 128 { (1, 127 - signed_top) } else { (0, signed_top - 128) };
    let parts = [(low, 0), (middle, 8), (top, 16), (field, 23), (sign, 31)];
    f32::from_bits(parts.iter().map(|&(part, shift)| u32::from(part) << shift).sum())
}

fn half_split(value: f32) -> [u8; 4] {
    let size = value.abs().to_bits();
    let rounded = if value.is_finite() { size + 0x1000 } else { size };
    let field = (rounded >> 23) as u8;
    let mantissa = if field == 0 || value.is_nan() { 0 } else { 0x400 | (rounded >> 13) & 0x3FF } as i32;
    let signed = if value < 0.0 { -mantissa } else { mantissa };
    [((signed >> 4) + 128) as u8, (signed & 15) as u8, field, u8::from(field == 255)]
}

fn from_half_split([high, low, field, special]: [u8; 4]) -> f32 {
    let mantissa = ((f32::from(high) - 128.0) * 16.0 + f32::from(low)) / 1024.0;
    mantissa * if special == 0 { (f32::from(field) - 127.0).exp2() } else { f32::INFINITY }
}
