//! Layers that slide a window over an image: convolutions and pooling.
//!
//! Images are batch × height × width × channels. Layers of bytes, and of floats that may be narrowed, run on
//! [`planes`]. Any other, or one too large for that, reads and writes flat tensors: where they lie if it can, and
//! otherwise through strided copies. It is then a product, a window over each channel, or a direct convolution.

mod channelwise;
pub(crate) mod constant;
mod convolve;
mod cpu;
mod filter;
mod merge;
mod mix;
mod numbers;
pub(crate) mod planes;
mod rounding;
mod sheet;
mod slide;
mod unfold;
mod window;

use std::rc::Rc;

pub(crate) use channelwise::LONGEST_RUN;
pub(crate) use window::Window;

use self::channelwise::Tapping;
use self::constant::Parameters;
use self::filter::Coefficients;
use self::planes::{Atlas, Sequel};
use self::sheet::Maps;
use self::slide::Slide;
use super::{Activation, Epilogue, Node, Operation, Pattern, Progress};
use crate::Result;
use crate::format::{Array, Coding, HostCells, View};
use crate::plan::{Builder, Grid};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LayerKind {
    /// Weights are outputs × height × width × inputs. Padding reads as zero.
    Convolution,
    /// A convolution of 1×1 that is best done as a product.
    Dense,
    /// Weights are 1 × height × width × outputs. Output channel `c` reads input channel `c / (outputs / inputs)`.
    Depthwise,
    /// Over the taps inside the image, of which every window has one.
    Average,
    Max,
}

impl LayerKind {
    fn mixes_channels(self) -> bool {
        matches!(self, Self::Convolution | Self::Dense)
    }

    fn has_weights(self) -> bool {
        !matches!(self, Self::Average | Self::Max)
    }
}

/// Its first argument is the image. Without `parameters`, the weights and any bias follow.
#[derive(Clone)]
pub(crate) struct Layer {
    pub kind: LayerKind,
    /// For the height, then the width.
    pub windows: [Window; 2],
    /// A model's, which are packed once.
    pub parameters: Option<Rc<Parameters>>,
    pub epilogue: Epilogue,
    /// Whether its floats may be rounded to 16 bits.
    pub narrows: bool,
    /// What a recording has fused in, which only planes can do.
    pub sequel: Option<Sequel>,
}

impl Layer {
    pub fn new(
        kind: LayerKind,
        windows: [Window; 2],
        parameters: Option<Rc<Parameters>>,
        activation: Activation,
    ) -> Self {
        Self { kind, windows, parameters, epilogue: activation.into(), narrows: false, sequel: None }
    }

    /// With copies to planes and back.
    fn plan_through_planes(
        &self,
        builder: &mut Builder<'_>,
        arguments: &[Array<Grid>],
        result: &Array<Grid>,
        codings: &[Coding],
    ) -> Result<()> {
        let pack = |(argument, &coding)| Atlas::packed(builder, argument, coding, self.border());
        let sources = arguments.iter().zip(codings).map(pack).collect::<Result<Vec<_>>>()?;
        self.plan_on_planes(builder, &sources, (&result.view.shape, codings[sources.len()], [0; 2]))?
            .unpack(builder, result)
    }

    fn plan_flat(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        if self.sequel.is_some() {
            return Err(builder.too_large("a fused layer outside planes"));
        }
        let (input, output) = (&Maps::of(&arguments[0]), &Maps::of(&results[0]));
        let slide = Slide { input, output, windows: self.windows, epilogue: &self.epilogue };
        let resident = || Coefficients::Resident { weights: &arguments[1], bias: arguments.get(2) };
        let coefficients = || self.parameters.as_deref().map_or_else(resident, Coefficients::Known);
        match self.kind {
            LayerKind::Convolution => builder.convolve(slide, coefficients(), false),
            LayerKind::Dense => builder.convolve(slide, coefficients(), true),
            LayerKind::Average => builder.window(slide, Tapping::Average),
            LayerKind::Max => builder.window(slide, Tapping::Max),
            LayerKind::Depthwise => {
                let input = &builder.repeat_channels(input, output.shape[3])?;
                builder.window(Slide { input, ..slide }, Tapping::Weighted(coefficients()))
            }
        }
    }
}

impl Operation for Layer {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let stored = Vec::from_iter(arguments.iter().chain(results).map(|array| array.data.coding));
        let planes = self.plane_codings(&stored, &results[0].view.shape, builder.caps);
        builder.first_of(planes.map(Some).into_iter().chain([None]), |builder, planes| match planes {
            Some(codings) => self.plan_through_planes(builder, arguments, &results[0], &codings),
            None => self.plan_flat(builder, arguments, results),
        })
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        report: Progress<'_>,
    ) -> Result<()> {
        let shape = crate::format::padded(&results[0].view.shape);
        results[0].data.fill(|values| self.on_host(arguments, shape, values, report))
    }

    fn options(&self) -> Option<String> {
        self.parameters.is_none().then(|| format!("{:?}", (self.kind, self.windows, &self.epilogue, self.narrows)))
    }

    fn reads(&self, argument: usize, view: &View) -> bool {
        argument == 0 || view.is_run()
    }

    fn pattern(&self) -> Pattern<'_> {
        Pattern::Layer(self)
    }

    fn join(&self, own: &Node, next: &Node) -> Option<Node> {
        let suits_planes = self.kind.has_weights() == self.parameters.is_some();
        let (layer, skip) = match self.followed_by(&own.results[0], next).filter(|_| suits_planes) {
            Some(followed) => followed,
            // Planes gain more than an epilogue would.
            None if self.sequel.is_some() || (self.narrows && suits_planes) => return None,
            None => (Self { epilogue: self.epilogue.with_node(own, next)?, ..self.clone() }, None),
        };
        let mut joined = own.joined(next, layer, own.arguments.iter().cloned().chain(skip).collect());
        joined.results[0].view = own.results[0].view.clone();
        Some(joined)
    }

    fn held_bytes(&self) -> usize {
        self.parameters.as_ref().map_or(0, |parameters| parameters.weights.bytes())
    }
}
