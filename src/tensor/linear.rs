//! Dense layers.

use std::fmt;
use std::rc::Rc;

use super::float_copy::upload_sections;
use super::product::{Multiplication, PackedWeights, SecondFactor};
use super::{Tensor, check_length};
use crate::caps::Variant;
use crate::format::{Format, Storage};
use crate::ops::Activation;
use crate::ops::matmul::weights::{Weights, quickest_storage};
use crate::ops::matmul::{Matmul, Packing, in_rows};
use crate::{Device, Error, Result};

enum Held {
    /// On the CPU device, or when there are none.
    Plain(Tensor),
    Packed(PackedWeights),
}

/// The map `y = activation(A · x + b)`, with `A` and `b` uploaded and packed once.
///
/// Fixed-point weights get a range for each row. Layers chain with no readback, and after its first
/// call with some shape, a layer allocates and compiles nothing.
///
/// ```
/// use glesium::{Activation, Device, Linear};
///
/// let gpu = Device::new()?;
/// let weights = [1.0, 2.0, 3.0, -4.0, -5.0, -6.0];
/// let layer = Linear::builder(&gpu, [2, 3], &weights).bias(&[0.5, 0.5]).activation(Activation::Relu).build()?;
/// let y = layer.apply(&gpu.tensor([3], &[1.0, 1.0, 1.0])?)?;
/// assert_eq!(y.to_vec::<f32>()?, [6.5, 0.0]);
/// # Ok::<(), glesium::Error>(())
/// ```
pub struct Linear {
    weights: Held,
    bias: Option<Tensor>,
    device: Device,
    shape: [usize; 2],
    storage: Storage,
    activation: Activation,
    output: Option<Format>,
    pub(super) variant: Option<Variant>,
}

/// Makes a [`Linear`].
#[derive(Clone, Debug)]
#[must_use]
pub struct LinearBuilder<'a> {
    device: &'a Device,
    shape: [usize; 2],
    weights: &'a [f32],
    bias: Option<&'a [f32]>,
    storage: Option<Storage>,
    activation: Activation,
    output: Option<Format>,
}

impl<'a> LinearBuilder<'a> {
    /// One value to add to each output. It is kept in floating point, whatever the weights' storage.
    pub fn bias(self, bias: &'a [f32]) -> Self {
        Self { bias: Some(bias), ..self }
    }

    /// The function applied to each output.
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }

    /// The storage of the weights, which is otherwise the device's.
    pub fn storage(self, storage: Storage) -> Self {
        Self { storage: Some(storage), ..self }
    }

    /// The storage of the results, which is otherwise `Float` or `Rgba8`.
    ///
    /// Give fixed point a range: taking one from the results makes each call wait for the GPU.
    pub fn output(self, format: impl Into<Format>) -> Self {
        Self { output: Some(format.into()), ..self }
    }

    /// Packs and uploads the weights and bias.
    ///
    /// # Errors
    /// If a slice has the wrong length, the device lacks a storage, memory runs out, a clamp's limits
    /// are out of order, or a fixed-point weight is not finite.
    pub fn build(self) -> Result<Linear> {
        let Self { device, shape, .. } = self;
        let storage = self.storage.unwrap_or(device.info().storage);
        device.check_storage(storage)?;
        let activation = self.activation.checked()?;
        let output = self.output.map(|format| device.checked_format(format)).transpose()?;
        let weights = store(device, shape, self.weights, storage)?;
        let mut layer =
            Linear { weights, bias: None, device: device.clone(), shape, storage, activation, output, variant: None };
        layer.set_bias(self.bias).map(|()| layer)
    }
}

fn store(device: &Device, shape: [usize; 2], values: &[f32], storage: Storage) -> Result<Held> {
    if check_length("the weights", &shape, values.len())? == 0 {
        return device.tensor(shape, values).map(Held::Plain);
    }
    let caps = device.caps();
    let storage = caps.filter(|_| storage == Storage::Rgba8).map_or(storage, |caps| quickest_storage(values, caps));
    let weights = Weights::new(values, shape[1], storage, caps)?;
    let Some(caps) = caps else {
        return device.tensor_as(shape, &weights.as_stored()?, Storage::Float).map(Held::Plain);
    };
    let (mut parts, largest_row_sum) = (upload_sections(device, &weights)?, weights.largest_row_sum());
    let feeds = storage == Storage::Float && Variant::feeds_uniforms(caps);
    let packing = Packing {
        sections: parts.len(),
        host_columns: feeds.then(|| weights.host_columns()).transpose()?.map(Rc::new),
    };
    if let Some((anchors, gains)) = weights.row_ranges() {
        parts.extend([
            device.tensor([shape[0]], &anchors)?.data,
            device.tensor_as([shape[0]], &gains, Storage::Rgba8)?.data,
        ]);
    }
    Ok(Held::Packed(PackedWeights { packing, parts, largest_row_sum }))
}

impl Linear {
    /// Starts a layer from `weights` of shape `[outputs, inputs]`, in row-major order.
    pub fn builder<'a>(device: &'a Device, shape: [usize; 2], weights: &'a [f32]) -> LinearBuilder<'a> {
        LinearBuilder { device, shape, weights, bias: None, storage: None, activation: Activation::None, output: None }
    }

    /// The device that it is on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The length of a result vector.
    pub fn outputs(&self) -> usize {
        self.shape[0]
    }

    /// The length of an input vector.
    pub fn inputs(&self) -> usize {
        self.shape[1]
    }

    /// The memory that the weights and bias take on the device.
    pub fn size_in_bytes(&self) -> usize {
        let weights = match &self.weights {
            Held::Plain(tensor) => tensor.size_in_bytes(),
            Held::Packed(packed) => packed.parts.iter().map(|part| part.bytes()).sum(),
        };
        weights + self.bias.as_ref().map_or(0, Tensor::size_in_bytes)
    }

    /// Replaces the weights with others of the same shape.
    ///
    /// # Errors
    /// As for [`LinearBuilder::build`]. The layer is then unchanged.
    pub fn set_weights(&mut self, weights: &[f32]) -> Result<()> {
        self.weights = store(&self.device, self.shape, weights, self.storage)?;
        Ok(())
    }

    /// Replaces or removes the bias.
    ///
    /// # Errors
    /// As for [`LinearBuilder::build`]. The layer is then unchanged.
    pub fn set_bias(&mut self, bias: Option<&[f32]>) -> Result<()> {
        // In the storage of the kernel's sums, so that it is read in place.
        let storage = if self.storage.is_scaled() { Storage::Rgba8 } else { self.device.floating_storage() };
        let upload = |bias: &[f32]| {
            check_length("the bias", &[self.outputs()], bias.len())?;
            self.device.tensor_as([self.outputs()], bias, storage)
        };
        self.bias = bias.map(upload).transpose()?;
        Ok(())
    }

    /// Applies the layer along the last axis of `x`: to one vector, or to each of a batch. `x` may be in any storage.
    ///
    /// # Errors
    /// If that axis is not [`inputs`](Self::inputs) long, or as for [`Tensor::matmul_with`].
    pub fn apply(&self, x: &Tensor) -> Result<Tensor> {
        self.device.check_same(x.device(), "linear")?;
        x.check_element::<f32>("linear")?;
        let [n, k] = self.shape;
        let batch = x.shape().strip_suffix(&[k]).ok_or_else(|| {
            Error::shapes(
                "linear",
                &self.shape,
                x.shape(),
                &format!("the input's last axis must have the layer's {k} inputs"),
            )
        })?;
        let m = batch.iter().product();
        let b = match &self.weights {
            Held::Plain(weights) => SecondFactor::Matrix(weights.viewed(in_rows([n, k], k).transposed())),
            Held::Packed(packed) => SecondFactor::Packed(packed),
        };
        let (beta, addend) = self.bias.as_ref().map(|bias| (1.0, bias.viewed(in_rows([m, n], 0)))).unzip();
        let matmul =
            Matmul { alpha: 1.0, beta, epilogue: self.activation.into(), variant: self.variant, ..Matmul::default() };
        Multiplication {
            shape: &[batch, &[n]].concat(),
            a: x.viewed(in_rows([m, k], k)),
            b,
            addend,
            output: self.output,
        }
        .run(&self.device, matmul)
    }
}

impl fmt::Debug for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Linear");
        fields.field("shape", &self.shape).field("storage", &self.storage).field("activation", &self.activation);
        fields.finish_non_exhaustive()
    }
}
