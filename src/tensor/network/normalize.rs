//! Softmax and layer norm.

use super::layers::{Ending, map_layer};
use crate::{Error, Reduction, Result, Tensor};

impl Tensor {
    /// Along an axis of floats, which are not empty: the peak, `exp(beta * (x - peak))`, and the sum of those.
    pub(super) fn exponentials(&self, beta: f32, axis: usize) -> Result<[Self; 3]> {
        let (streams, shape) = (self.axis("softmax", axis)?, self.shape_with(axis, 1));
        // The largest exponent is made zero, so that none overflows.
        let peak = self.reduce_briefly(if beta < 0.0 { Reduction::Min } else { Reduction::Max }, streams, &shape)?;
        let powers = map_layer(&[self, &peak], &[beta], Ending::REAL, |x| ((x[0] - x[1]) * x[2]).math("exp"))?;
        let sums = powers.reduce_briefly(Reduction::Sum, streams, &shape)?;
        Ok([peak, powers, sums])
    }

    /// Whether there is anything to normalise along `axis`.
    fn has_lines(&self, operation: &str, axis: usize) -> Result<bool> {
        self.check_element::<f32>(operation)?;
        self.axis(operation, axis).map(|_| !self.is_empty())
    }

    /// `exp(x) / sum(exp(x))` of floats along one axis. Large values do not overflow, and -Inf gives 0.
    ///
    /// ```
    /// let logits = glesium::Device::new()?.tensor([1, 3], &[500.0, f32::NEG_INFINITY, 500.0])?;
    /// assert_eq!(logits.softmax(1)?.to_vec::<f32>()?, [0.5, 0.0, 0.5]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the elements are not `f32`, there is no such axis, or memory runs out.
    pub fn softmax(&self, axis: usize) -> Result<Self> {
        if !self.has_lines("softmax", axis)? {
            return Ok(self.clone());
        }
        let [_, powers, sums] = self.exponentials(1.0, axis)?;
        powers.div(&sums)
    }

    /// The logarithm of [`softmax`](Self::softmax), which stays finite where that is too small for a float.
    ///
    /// # Errors
    /// As for `softmax`.
    pub fn log_softmax(&self, axis: usize) -> Result<Self> {
        if !self.has_lines("log_softmax", axis)? {
            return Ok(self.clone());
        }
        let [peak, _, sums] = self.exponentials(1.0, axis)?;
        self.of_floats("log_softmax", &[(&peak).into(), (&sums).into()], |x| (x[0] - x[1]) - x[2].math("log"))
    }

    /// `(x - mean) / sqrt(variance + epsilon) * scale + bias` of floats along the last axis. `scale` and `bias` broadcast.
    ///
    /// # Errors
    /// If `epsilon` is negative or not finite, and as for [`softmax`](Self::softmax) and [any operator](crate::Operand#errors).
    pub fn layer_norm(&self, scale: Option<&Self>, bias: Option<&Self>, epsilon: f32) -> Result<Self> {
        let last = self.shape.len().saturating_sub(1);
        if !(0.0..f32::INFINITY).contains(&epsilon) {
            return Err(Error::invalid(format!(
                "layer_norm cannot add {epsilon} to a variance; give a small number such as 1e-5"
            )));
        }
        if !self.has_lines("layer_norm", last)? {
            return Ok(self.clone());
        }
        let [means, variances] =
            self.moments(self.axis("layer_norm", last)?)?.map(|each| each.reshape(self.shape_with(last, 1)));
        let normal = map_layer(&[self, &means?, &variances?], &[epsilon], Ending::REAL, |x| {
            (x[0] - x[1]) * (x[2] + x[3]).math("inversesqrt")
        })?;
        let scaled = scale.map_or_else(|| Ok(normal.clone()), |scale| normal.mul(scale))?;
        bias.map_or_else(|| Ok(scaled.clone()), |bias| scaled.add(bias))
    }
}
