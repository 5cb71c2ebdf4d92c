//! Tensors from a rule. Their values are worked out on the host and uploaded, so they are the same on every device.

use std::f64::consts::TAU;

use crate::error::try_zeroed;
use crate::format::element_count;
use crate::{Device, Element, ElementType, Error, Result, Tensor};

/// Output number `index` of the SplitMix64 generator, as 53 bits from 0 up to 1.
fn noise(seed: u64, index: usize) -> f64 {
    let mix = |z: u64| {
        let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    };
    let state = seed.wrapping_add((index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    (mix(state) >> 11) as f64 / 2f64.powi(53)
}

impl Device {
    /// `value` of each row-major position of `shape`.
    pub(super) fn tabulate<T: Element>(&self, shape: &[usize], value: impl Fn(usize) -> T) -> Result<Tensor> {
        let mut values = try_zeroed(element_count(shape)?)?;
        values.iter_mut().enumerate().for_each(|(at, place)| *place = value(at));
        self.tensor(shape, &values)
    }

    /// Floats that are all 0. [`full`](Self::full) makes other types.
    ///
    /// # Errors
    /// If the shape is past the limits, or memory runs out.
    pub fn zeros(&self, shape: impl AsRef<[usize]>) -> Result<Tensor> {
        self.full(shape, 0f32)
    }

    /// Floats that are all 1.
    ///
    /// # Errors
    /// As for [`zeros`](Self::zeros).
    pub fn ones(&self, shape: impl AsRef<[usize]>) -> Result<Tensor> {
        self.full(shape, 1f32)
    }

    /// The identity matrix of floats with `side` rows.
    ///
    /// # Errors
    /// As for [`zeros`](Self::zeros).
    pub fn eye(&self, side: usize) -> Result<Tensor> {
        self.tabulate(&[side, side], |at| f32::from(u8::from(at % (side + 1) == 0)))
    }

    /// A vector from `start`, in steps, up to but without `stop`.
    ///
    /// ```
    /// let gpu = glesium::Device::new()?;
    /// assert_eq!(gpu.arange(10, 0, -3)?.to_vec::<i32>()?, [10, 7, 4, 1]);
    /// assert_eq!(gpu.linspace(0.0, 1.0, 3)?.to_vec::<f32>()?, [0.0, 0.5, 1.0]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the step is zero or a number is not finite, and as for [`zeros`](Self::zeros).
    pub fn arange<T: Element + Into<f64>>(&self, start: T, stop: T, step: T) -> Result<Tensor> {
        let [start, stop, step] = [start, stop, step].map(Into::<f64>::into);
        let steps = (stop - start) / step;
        if !(steps + step).is_finite() {
            let message = format!(
                "arange cannot go from {start} to {stop} in steps of {step}; give finite numbers, and a step that is not zero"
            );
            return Err(Error::invalid(message));
        }
        // Floats such as 0.1 were rounded on their way here, which must not add an element.
        let steps = if T::TYPE == ElementType::F32 && steps < 1e6 { steps * (1.0 - 2e-7) } else { steps };
        let (shape, value) = ([steps.ceil() as usize], |at: usize| start + at as f64 * step);
        match T::TYPE {
            ElementType::F32 => self.tabulate(&shape, |at| value(at) as f32),
            ElementType::I32 => self.tabulate(&shape, |at| value(at) as i32),
            ElementType::U32 => self.tabulate(&shape, |at| value(at) as u32),
            ElementType::U8 => self.tabulate(&shape, |at| value(at) as u8),
        }
    }

    /// `count` evenly spaced floats from `first` to `last`, with both.
    ///
    /// # Errors
    /// If an end is not a finite `f32`, and as for [`zeros`](Self::zeros).
    pub fn linspace(&self, first: f64, last: f64, count: usize) -> Result<Tensor> {
        if ![first, last].iter().all(|&end| (end as f32).is_finite()) {
            return Err(Error::invalid(format!("linspace cannot go from {first} to {last}; give ends that f32 holds")));
        }
        let step = (last - first) / (count.max(2) - 1) as f64;
        self.tabulate(&[count], |at| if at > 0 && at + 1 == count { last } else { first + at as f64 * step } as f32)
    }

    /// Uniform noise from 0 up to but without 1. A seed gives the same values on every device, and in every release.
    ///
    /// # Errors
    /// As for [`zeros`](Self::zeros).
    pub fn uniform(&self, shape: impl AsRef<[usize]>, seed: u64) -> Result<Tensor> {
        const STEPS: f64 = 16_777_216.0;
        self.tabulate(shape.as_ref(), |at| ((noise(seed, at) * STEPS).floor() / STEPS) as f32)
    }

    /// Normal noise with a mean of 0 and a variance of 1, seeded as [`uniform`](Self::uniform) is.
    ///
    /// # Errors
    /// As for [`zeros`](Self::zeros).
    pub fn normal(&self, shape: impl AsRef<[usize]>, seed: u64) -> Result<Tensor> {
        let radius = |at: usize| (-2.0 * (1.0 - noise(seed, 2 * at)).ln()).sqrt();
        self.tabulate(shape.as_ref(), |at| (radius(at) * (TAU * noise(seed, 2 * at + 1)).cos()) as f32)
    }

    /// The periodic Hann window of `len` samples, for a [spectrogram](Tensor::spectrogram).
    ///
    /// # Errors
    /// As for [`zeros`](Self::zeros).
    pub fn hann(&self, len: usize) -> Result<Tensor> {
        self.tabulate(&[len], |at| (0.5 - 0.5 * (TAU * at as f64 / len as f64).cos()) as f32)
    }
}
