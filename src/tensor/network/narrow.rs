//! Lets a convolution of tensors run as a model's layer does, under `Accuracy::Fast`.

use std::rc::Rc;

use crate::caps::Caps;
use crate::error::try_zeroed;
use crate::ops::network::constant::{Constant, Elements, Parameters};
use crate::{ErrorBound, Result, Tensor};

/// With fewer pixels, packing the weights on the host takes as long as the layer.
const FEWEST_PIXELS: usize = 16;
/// The largest value of the image, and the largest possible sum, must lie in this range for 16-bit floats to serve.
const SUITED: std::ops::Range<f64> = 0.0625..50_000.0;
/// What planes can lose of any value near zero, and the share of a value that one of them can lose.
const FLOOR: f64 = 1.0 / 4096.0;
const ROUNDING: f64 = 1.0 / 1024.0;

impl Tensor {
    /// Its values, if they came from the host and are finite. They are read back once, and then kept.
    fn constant(&self) -> Result<Option<Rc<Constant>>> {
        let known = self.known();
        if self.is_traced() || known.extent.is_none() || known.magnitude.is_none() || self.is_empty() {
            return Ok(None);
        }
        if self.data.constant.get().is_none() {
            let values = Constant::new(&[self.len()], Elements::Floats(self.to_vec()?))?;
            self.data.constant.get_or_init(|| values);
        }
        Ok(self.data.constant.get().cloned())
    }
}

/// The parameters with which a layer of so many pixels and outputs can run on planes, if there are any.
pub(super) fn parameters(
    image: &Tensor,
    (weights, bias): (&Tensor, Option<&Tensor>),
    [pixels, outputs]: [usize; 2],
    is_depthwise: bool,
) -> Result<Option<Parameters>> {
    let largest = image.known().magnitude;
    if pixels < FEWEST_PIXELS || largest.is_some_and(|largest| !SUITED.contains(&largest)) {
        return Ok(None);
    }
    let (Some(values), Some(bias)) =
        (weights.constant()?, bias.map_or(Ok(Some(None)), |bias| Ok::<_, crate::Error>(bias.constant()?.map(Some)))?)
    else {
        return Ok(None);
    };
    let (values, bias) = (values.values()?, bias.map_or_else(|| try_zeroed(outputs), |bias| bias.values())?);
    let mut sums = Vec::from_iter(bias.iter().map(|bias| f64::from(bias.abs())));
    for (at, weight) in values.iter().enumerate() {
        let output = if is_depthwise { at % outputs } else { at / (values.len() / outputs) };
        sums[output] += f64::from(weight.abs()) * largest.unwrap_or(1.0);
    }
    let suits = SUITED.contains(&sums.into_iter().fold(0.0, f64::max));
    let weights = Constant::new(&crate::format::padded::<4>(weights.shape()), Elements::Floats(values))?;
    Ok(suits.then_some(Parameters { weights, bias }))
}

/// Widens `bound` by what planes can add to sums of so many terms, whose factors are at most `image` and `weights`.
pub(super) fn widen(bound: &mut ErrorBound, caps: &Caps, terms: usize, [image, weights, bias]: [f64; 3]) {
    let (terms, unit) = (terms as f64, caps.precision.unit_roundoff());
    // In halves, each of four levels of the walk has a run of at most 64, and the codecs round a few times more.
    let roundings = if caps.half() { terms.min(256.0) + 24.0 } else { terms + 24.0 };
    let relative = 4.0 * ROUNDING + (roundings * unit).exp_m1();
    // A weight has 15 bits of the largest, and singles sum it with its zero point.
    let of_weight = FLOOR + if caps.half() { 0.0 } else { 2.0 * roundings * unit };
    let absolute = FLOOR + terms * weights * (FLOOR + image * of_weight);
    bound.relative += relative;
    bound.absolute += absolute;
    bound.max_error += absolute + relative * (terms * image * weights + bias);
}
