//! A layer's weights as the shaders of planes take them: in textures, or in uniforms.

use super::form::{Form, LOW_SHARE};
use crate::Result;
use crate::caps::Caps;
use crate::error::try_zeroed;
use crate::format::{Cell, Coding, Layout};
use crate::ops::network::constant::{Elements, Parameters};
use crate::ops::network::rounding::{nearest, round_together};
use crate::plan::{Builder, Slot};

/// Each weight is a digit, times a scale that an output channel shares.
pub(super) struct Filter {
    /// By output, tap and input. They are whole for bytes, and otherwise less than a half.
    digits: Vec<f32>,
    /// The taps, and the inputs that an output has at each.
    size: [usize; 2],
    pub scales: Vec<f64>,
    pub bias: Vec<f32>,
    /// The byte that stands for a digit of zero.
    pub zero: u8,
}

/// Where in a term of the walk each digit lies.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// The terms at each tap.
    pub planes: usize,
    /// Those of a texel.
    pub lanes: usize,
}

/// The weights of some planes of the result, in textures of one size.
pub(super) struct Sheets {
    pub slots: Vec<Slot>,
    pub size: [usize; 2],
    /// Of one plane.
    texels: usize,
}

impl Sheets {
    /// The texel at which the terms of the sheets' `plane`-th start.
    pub fn first_of(&self, plane: usize) -> [usize; 2] {
        let in_row = self.size[0] / self.texels;
        [plane % in_row * self.texels, plane / in_row]
    }

    /// The most planes that one set of them holds.
    pub fn capacity(form: &Form, caps: &Caps) -> usize {
        caps.side as usize / form.texels_in_term() / form.walk.terms() * caps.side as usize
    }
}

impl Filter {
    /// `None` if such weights do not go with a result in `cell`. In half arithmetic, `half_unit` is what a float of one is
    /// among the shader's terms.
    pub fn new(
        parameters: &Parameters,
        is_depthwise: bool,
        cell: Cell,
        taps: usize,
        half_unit: Option<f64>,
    ) -> Result<Option<Self>> {
        let (mut bias, outputs) = (parameters.bias.clone(), parameters.bias.len());
        let (mut values, mut scales, zero) = match (&parameters.weights.elements, cell) {
            (Elements::Codes { codes, zero, scales, .. }, Cell::Unorm8) => {
                let mut values = try_zeroed::<f32>(codes.len())?;
                values.iter_mut().zip(codes).for_each(|(value, &code)| *value = f32::from(code) - f32::from(*zero));
                (values, Vec::from_iter(scales.iter().cycle().take(outputs).map(|&scale| f64::from(scale))), *zero)
            }
            (_, Cell::Unorm8) => return Ok(None),
            _ => (parameters.weights.values()?, vec![1.0; outputs], 128),
        };
        if !values.iter().chain(&bias).all(|value| value.is_finite()) {
            return Ok(None);
        }
        let inputs = values.len() / outputs / taps;
        if cell == Cell::Half {
            round_together(&mut values, &mut bias, taps, if is_depthwise { outputs } else { inputs });
        }
        let mut digits = values;
        if is_depthwise {
            digits = Vec::from_iter((0..digits.len()).map(|at| digits[at % taps * outputs + at / taps]));
        }
        // Each channel is stretched over the codes, so that what sampling rounds off counts the least.
        for ((digits, scale), bias) in digits.chunks_mut(taps * inputs).zip(&mut scales).zip(&mut bias) {
            let [below, above] = [-1.0, 1.0]
                .map(|sign| f64::from(digits.iter().fold(0.0, |most, digit| (sign * digit).max(most)).abs()));
            let mut stretch = match cell {
                _ if below.max(above) == 0.0 => f64::INFINITY,
                Cell::Unorm8 => (f64::from(zero) / below).min(f64::from(255 - zero) / above).floor(),
                Cell::Half => (-below.max(above).log2().floor() - 2.0).exp2(),
                _ => 0.495 / below.max(above),
            };
            *scale /= stretch;
            // What half arithmetic would round off the gain and the bias goes into the digits, which have the room.
            if let Some(unit) = half_unit.filter(|_| cell.is_compact() && stretch.is_finite()) {
                let growth = if bias.is_normal() { f64::from(nearest(*bias)) / f64::from(*bias) } else { 1.0 };
                (*scale, *bias) = (f64::from(nearest((*scale / unit) as f32)) * unit, nearest(*bias));
                stretch = growth / *scale;
            }
            digits
                .iter_mut()
                .filter(|digit| **digit != 0.0)
                .for_each(|digit| *digit = (f64::from(*digit) * stretch) as f32);
        }
        Ok(Some(Self { digits, size: [taps, inputs], scales, bias, zero }))
    }

    fn of_output(&self, output: usize) -> &[f32] {
        &self.digits[output * self.size[0] * self.size[1]..][..self.size[0] * self.size[1]]
    }

    pub fn sum(&self, output: usize) -> f64 {
        self.of_output(output).iter().map(|&digit| f64::from(digit)).sum()
    }

    /// The largest sum of an output's digits, without their signs.
    pub fn reach(&self) -> f64 {
        let size = |output| self.of_output(output).iter().map(|&digit| f64::from(digit.abs())).sum();
        (0..self.scales.len()).map(size).fold(0.0, f64::max)
    }

    /// What a digit of zero is sampled as, given how sampling moves the weights on average.
    pub fn sampled_zero(&self, cell: Cell, caps: &Caps) -> f64 {
        let zero = f64::from(self.zero);
        if cell != Cell::Unorm8 || !caps.half() {
            return zero / 255.0;
        }
        let shift = |&digit: &f32| caps.sampled((f64::from(digit) + zero) as u8) - (f64::from(digit) + zero) / 255.0;
        zero / 255.0 + self.digits.iter().map(shift).sum::<f64>() / self.digits.len() as f64
    }

    /// Zero past the last input or output.
    fn digit(&self, terms: Terms, output: usize, term: usize, lane: usize) -> f32 {
        let input = term % terms.planes * terms.lanes + lane;
        if output < self.scales.len() && input < self.size[1] {
            self.of_output(output)[term / terms.planes * self.size[1] + input]
        } else {
            0.0
        }
    }

    /// The uniforms of a plane's terms, with digits times `unit`.
    pub fn feed(&self, form: &Form, terms: Terms, plane: usize, unit: f32) -> impl Iterator<Item = [f32; 4]> {
        let (lanes, mixed) = (form.result_cell.lanes(), form.mixed_lanes());
        (0..form.walk.terms() * mixed).map(move |vector| {
            std::array::from_fn(|at| {
                unit * self.digit(terms, plane * lanes + at % lanes, vector / mixed, vector % mixed)
            })
        })
    }

    /// Uploads the weights of some planes.
    pub fn sheets(
        &self,
        builder: &mut Builder<'_>,
        form: &Form,
        terms: Terms,
        planes: std::ops::Range<usize>,
    ) -> Result<Sheets> {
        let (caps, count, lanes) = (builder.caps, form.walk.terms() * form.texels_in_term(), form.result_cell.lanes());
        let sizes = (1..=caps.side as usize / count)
            .map(|in_row| [in_row * count, planes.len().div_ceil(in_row)].map(|n| n as u32));
        let fitting = sizes.filter(|size| size[1] <= caps.side).map(|size| caps.texture_size(size).map(|n| n as usize));
        let size = fitting.min_by_key(|[width, height]| width * height).expect("they are within the capacity");
        let mut sheets = Sheets { slots: Vec::new(), size, texels: count };
        let coding = if form.result_cell == Cell::Half { Coding::halves(0) } else { Coding::BYTES };
        let (texel_size, zero) = (coding.cell.texel_type().size(), f64::from(self.zero));
        // The shader takes this off both bytes, and in half arithmetic it has eleven bits.
        let offset = if form.half { nearest(zero as f32 / 255.0).into() } else { zero / 255.0 };
        for sheet in 0..form.weight_fetches() / form.texels_in_term() {
            let mut cells = try_zeroed::<u8>(size[0] * size[1] * texel_size)?;
            for (index, plane) in planes.clone().enumerate() {
                let [x, y] = sheets.first_of(index);
                let texels = cells[(y * size[0] + x) * texel_size..].chunks_mut(texel_size).take(count);
                for (index, texel) in texels.enumerate() {
                    let (term, lane) = (index / form.texels_in_term(), sheet + index % form.texels_in_term());
                    let digits: [f32; 4] =
                        std::array::from_fn(|at| self.digit(terms, plane * lanes + at % lanes, term, lane));
                    match form.result_cell {
                        Cell::Half => coding.encode(&digits, texel),
                        Cell::Unorm8 => texel.copy_from_slice(&digits.map(|digit| (f64::from(digit) + zero) as u8)),
                        // The second byte also makes up for how the first is sampled.
                        _ => {
                            for (at, digit) in digits.into_iter().map(f64::from).take(2).enumerate() {
                                texel[at] = (digit * 255.0 + zero).round() as u8;
                                let rest = (digit - (caps.sampled(texel[at]) - offset)) / LOW_SHARE;
                                texel[at + 2] = (rest * 255.0 + zero).round() as u8;
                            }
                        }
                    }
                }
            }
            sheets.slots.push(builder.upload(Layout::of_texture([4 * size[0], size[1]]), coding, cells).tiles[0]);
        }
        Ok(sheets)
    }
}
