//! Fourier transforms, with NumPy's conventions. Complex numbers are floats with a last axis of 2: real, then imaginary.

mod passes;

use passes::{Direction, LONGEST};

use crate::ElementType::F32;
use crate::expr::Nodes;
use crate::expr::ir::Binary;
use crate::format::View;
use crate::ops::indexed::Source;
use crate::ops::map::{Input, Map};
use crate::{Error, ErrorKind, Result, Tensor};

fn check_length(operation: &str, len: usize) -> Result<()> {
    match len {
        0 => Err(Error::invalid(format!("{operation} of no points is undefined; give at least one"))),
        1..=LONGEST => Ok(()),
        _ => {
            let message =
                format!("{operation} of {len} points is past the limit of {LONGEST}; transform shorter parts");
            Err(Error::new(ErrorKind::LimitExceeded, message))
        }
    }
}

impl Tensor {
    /// Checks that it has `axes` to transform, of reals or of complex numbers, and gives the last of them.
    fn signal_axis(&self, operation: &str, axes: usize, is_complex: bool) -> Result<usize> {
        self.check_element::<f32>(operation)?;
        let signal = if is_complex { self.shape.strip_suffix(&[2]).unwrap_or(&[]) } else { &self.shape };
        let Some(first) = signal.len().checked_sub(axes) else {
            let pairs = if is_complex { ", and then one of 2 for the real and imaginary parts" } else { "" };
            let message = format!(
                "{operation} cannot take shape {:?}; give it at least {axes} axes of points{pairs}",
                self.shape
            );
            return Err(Error::new(ErrorKind::ShapeMismatch, message));
        };
        signal[first..].iter().try_for_each(|&len| check_length(operation, len))?;
        Ok(signal.len() - 1)
    }

    /// The discrete Fourier transform of complex numbers of shape `[.., n, 2]`, along `n`, which is any length up to 2^20.
    ///
    /// ```
    /// let wave = glesium::Device::new()?.tensor([4, 2], &[1.0, 0.0, 0.0, 1.0, -1.0, 0.0, 0.0, -1.0])?;
    /// let spectrum = wave.fft()?;
    /// assert_eq!(spectrum.to_vec::<f32>()?, [0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    /// assert_eq!(spectrum.ifft()?.to_vec::<f32>()?, wave.to_vec::<f32>()?);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the elements are not `f32`, the shape is another, `n` is 0 or past the limit, or memory runs out.
    pub fn fft(&self) -> Result<Self> {
        self.transformed(self.signal_axis("fft", 1, true)?, Direction::Forward)
    }

    /// The inverse of [`fft`](Self::fft), which divides by `n`.
    ///
    /// # Errors
    /// As for `fft`.
    pub fn ifft(&self) -> Result<Self> {
        self.transformed(self.signal_axis("ifft", 1, true)?, Direction::Inverse)
    }

    /// [`fft`](Self::fft) over the rows and columns of `[.., rows, columns, 2]`.
    ///
    /// # Errors
    /// As for `fft`.
    pub fn fft2(&self) -> Result<Self> {
        let columns = self.signal_axis("fft2", 2, true)?;
        self.fft()?.transformed(columns - 1, Direction::Forward)
    }

    /// The inverse of [`fft2`](Self::fft2).
    ///
    /// # Errors
    /// As for `fft2`.
    pub fn ifft2(&self) -> Result<Self> {
        let columns = self.signal_axis("ifft2", 2, true)?;
        self.ifft()?.transformed(columns - 1, Direction::Inverse)
    }

    /// The transform of reals of shape `[.., n]`, as its first half: `[.., n / 2 + 1, 2]`. The rest is the mirror image.
    ///
    /// # Errors
    /// As for [`fft`](Self::fft).
    pub fn rfft(&self) -> Result<Self> {
        let (axis, len) = (self.signal_axis("rfft", 1, false)?, self.len());
        let shape = [&self.shape[..], &[2]].concat();
        let complex = self.pairs(&[len], &[Source::Tensor(F32, &[len], 1)], &[], &shape, |thread| {
            [thread.load(0, &thread.at, 0), thread.size(0).to(F32.scalar_type().kind())]
        })?;
        complex.fft()?.slice(axis, 0..self.shape[axis] / 2 + 1)
    }

    /// The `len` reals whose [`rfft`](Self::rfft) this is. As in NumPy, further points are dropped and missing ones are zero.
    ///
    /// # Errors
    /// As for [`fft`](Self::fft).
    pub fn irfft(&self, len: usize) -> Result<Self> {
        let axis = self.signal_axis("irfft", 1, true)?;
        check_length("irfft", len)?;
        let (given, shape) = ([self.shape[..axis].iter().product(), self.shape[axis]], self.shape_with(axis, len));
        let whole = self.pairs(&[given[0], len], &[Source::Tensor(F32, &given, 2)], &[], &shape, |thread| {
            let (at, mirrored) = (thread.at[1], thread.size(len) - thread.at[1]);
            let [re, im] = [0, 1].map(|part| thread.load(0, &[thread.at[0], at.binary(Binary::Min, mirrored)], part));
            [re, mirrored.less(at).select(im.with(Nodes::negate), im)]
        })?;
        whole.ifft()?.slice(axis + 1, 0..1)?.squeeze(axis + 1)
    }

    /// The transform over the rows and columns of reals: `[.., rows, columns / 2 + 1, 2]`.
    ///
    /// # Errors
    /// As for [`fft`](Self::fft).
    pub fn rfft2(&self) -> Result<Self> {
        let columns = self.signal_axis("rfft2", 2, false)?;
        self.rfft()?.transformed(columns - 1, Direction::Forward)
    }

    /// The reals with so many `columns` whose [`rfft2`](Self::rfft2) this is.
    ///
    /// # Errors
    /// As for [`fft`](Self::fft).
    pub fn irfft2(&self, columns: usize) -> Result<Self> {
        check_length("irfft2", columns)?;
        self.transformed(self.signal_axis("irfft2", 2, true)? - 1, Direction::Inverse)?.irfft(columns)
    }

    /// The short-time transform of reals of shape `[.., samples]`: the [`rfft`](Self::rfft) of each frame times `window`.
    ///
    /// A frame is as long as the window, and one starts every `hop` samples. Only whole frames count, as in TensorFlow's `stft`.
    /// The result is `[.., frames, window / 2 + 1, 2]`.
    ///
    /// # Errors
    /// If `window` is not a vector of `f32` on this device, `hop` is zero, and as for [`fft`](Self::fft).
    pub fn stft(&self, window: &Self, hop: usize) -> Result<Self> {
        self.device.check_same(&window.device, "stft")?;
        self.check_element::<f32>("stft").and(window.check_element::<f32>("stft"))?;
        let (&[ref batch @ .., samples], &[len], 1..) = (self.shape(), window.shape(), hop) else {
            let remedy = "give samples along the last axis, a vector as the window, and a hop of at least 1";
            return Err(Error::shapes("stft", &self.shape, &window.shape, remedy));
        };
        check_length("stft", len)?;
        let shape = [batch, &[samples.checked_sub(len).map_or(0, |room| room / hop + 1), len]].concat();
        let spec = self.device.spec(&shape, F32, self.device.floating_coding())?;
        let frames =
            View::new(0, &shape, &[&View::whole(&self.shape).strides[..batch.len()], &[hop.min(samples), 1]].concat());
        let weights = View::new(0, &shape, &[vec![0; batch.len() + 1], vec![1]].concat());
        let product = Map::new(vec![Input::Tensor(F32); 2], F32, |x| x[0] * x[1]);
        self.device.apply(product, &[self.viewed(frames), window.viewed(weights)], spec)?.rfft()
    }

    /// The squared magnitudes of [`stft`](Self::stft): `[.., frames, window / 2 + 1]`.
    ///
    /// ```
    /// let gpu = glesium::Device::new()?;
    /// let tone = gpu.arange(0.0, 1024.0, 1.0)?.mul(std::f32::consts::TAU / 8.0)?.sin()?;
    /// let power = tone.spectrogram(&gpu.hann(256)?, 256)?;
    /// assert_eq!(power.argmax(1)?.to_vec::<u32>()?, [32; 4]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `stft`.
    pub fn spectrogram(&self, window: &Self, hop: usize) -> Result<Self> {
        let spectra = self.stft(window, hop)?;
        let spec = self.device.spec(&spectra.shape[..spectra.shape.len() - 1], F32, self.device.floating_coding())?;
        let strides = &View::whole(&spectra.shape).strides[..spec.shape.len()];
        let parts = [0, 1].map(|part| spectra.viewed(View::new(part, &spec.shape, strides)));
        let power = Map::new(vec![Input::Tensor(F32); 2], F32, |x| x[0] * x[0] + x[1] * x[1]);
        Ok(self.device.apply(power, &parts, spec)?.of_kernel())
    }
}
