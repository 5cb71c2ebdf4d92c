//! The function that ends a dense layer.

use std::fmt;
use std::str::FromStr;

use super::map::{Input, Map};
use crate::ElementType::F32;
use crate::expr::evaluate::sigmoid;
use crate::expr::ir::{Kind, Unary};
use crate::{Error, Precision, Result};

/// A function applied to each result of a [`Linear`](crate::Linear). NaN stays NaN.
///
/// As text: `none`, `relu`, `relu6`, `clamp:MIN:MAX`, `sigmoid` or `tanh`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Activation {
    /// The result as it is.
    #[default]
    None,
    /// `max(x, 0)`.
    Relu,
    /// `x` held between 0 and 6.
    Relu6,
    /// `x` held between two limits.
    Clamp {
        /// The lower limit.
        min: f32,
        /// The upper limit.
        max: f32,
    },
    /// `1 / (1 + exp(-x))`.
    Sigmoid,
    /// The hyperbolic tangent.
    Tanh,
}

impl Activation {
    /// The limits, if this is a kind of clamp.
    pub(crate) fn limits(self) -> Option<[f32; 2]> {
        match self {
            Self::Relu => Some([0.0, f32::INFINITY]),
            Self::Relu6 => Some([0.0, 6.0]),
            Self::Clamp { min, max } => Some([min, max]),
            _ => None,
        }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        match self {
            Self::Clamp { min, max } if min.is_nan() || max.is_nan() || min > max => Err(Error::invalid(format!(
                "cannot clamp between {min} and {max}; give two numbers, the smaller first"
            ))),
            _ => Ok(self),
        }
    }

    pub(crate) fn apply(self, values: &mut [f32]) {
        match (self, self.limits()) {
            (Self::Sigmoid, _) => values.iter_mut().for_each(|x| *x = sigmoid(*x)),
            (Self::Tanh, _) => values.iter_mut().for_each(|x| *x = x.tanh()),
            (_, Some([min, max])) => values.iter_mut().for_each(|x| *x = x.clamp(min, max)),
            (_, None) => {}
        }
    }

    /// Limits are inputs, so that all clamps share a shader.
    pub(crate) fn as_map(self) -> Map {
        let limits = self.limits().into_iter().flatten().map(Input::float);
        let map = Map::new([Input::Tensor(F32)].into_iter().chain(limits).collect(), F32, |x| match (self, x) {
            (Self::Sigmoid, _) => x[0].unary(Unary::Sigmoid, Kind::Float),
            (Self::Tanh, _) => x[0].math("tanh"),
            (_, &[x, low, high]) => x.clamp(low, high),
            _ => x[0],
        });
        Map { keeps_range: true, ..map }
    }

    /// The absolute error that it adds. GLSL promises nothing of `exp`; this allows 2^-16 of it in singles.
    pub(crate) fn error(self, precision: &Precision) -> f64 {
        let units = if precision.is_single() { 256.0 } else { 16.0 };
        if matches!(self, Self::Sigmoid | Self::Tanh) { units * precision.unit_roundoff() } else { 0.0 }
    }

    /// A bound on the size of the results, given a finite one on the arguments.
    pub(crate) fn magnitude(self, argument: f64) -> f64 {
        match self {
            Self::Sigmoid | Self::Tanh => 1.0,
            _ => self.limits().map_or(argument, |[min, max]| {
                let held = |x: f64| x.clamp(min.into(), max.into()).abs();
                held(argument).max(held(-argument))
            }),
        }
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.pad("none"),
            Self::Relu => f.pad("relu"),
            Self::Relu6 => f.pad("relu6"),
            Self::Clamp { min, max } => f.pad(&format!("clamp:{min}:{max}")),
            Self::Sigmoid => f.pad("sigmoid"),
            Self::Tanh => f.pad("tanh"),
        }
    }
}

impl FromStr for Activation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase();
        let clamp = || {
            let (min, max) = name.strip_prefix("clamp:")?.split_once(':')?;
            Some(Self::Clamp { min: min.parse().ok()?, max: max.parse().ok()? })
        };
        let plain = [Self::None, Self::Relu, Self::Relu6, Self::Sigmoid, Self::Tanh];
        match plain.into_iter().find(|known| known.to_string() == name).or_else(clamp) {
            Some(activation) => activation.checked(),
            None => Err(Error::invalid(format!(
                "unknown activation {text:?}; choose one of none, relu, relu6, clamp:MIN:MAX, sigmoid, tanh"
            ))),
        }
    }
}
