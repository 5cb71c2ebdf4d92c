//! Layers that slide a window over an image: convolutions and pooling.
//!
//! Images are batch × height × width × channels. A layer reads and writes them where they lie if it can, and otherwise
//! through strided copies. It is a product, or one of two shaders: a window over each channel, and a direct convolution.

mod channelwise;
pub(crate) mod constant;
mod convolve;
mod cpu;
mod filter;
mod merge;
mod mix;
mod numbers;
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
use self::sheet::Maps;
use self::slide::Slide;
use super::{Epilogue, Node, Operation, Progress};
use crate::Result;
use crate::format::{Array, HostCells, View};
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

/// Its first argument is the image. Without `parameters`, the weights and any bias follow.
#[derive(Clone)]
pub(crate) struct Layer {
    pub kind: LayerKind,
    /// For the height, then the width.
    pub windows: [Window; 2],
    /// A model's, which are packed once.
    pub parameters: Option<Rc<Parameters>>,
    pub epilogue: Epilogue,
}

impl Operation for Layer {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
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
        self.parameters.is_none().then(|| format!("{:?}", (self.kind, self.windows, &self.epilogue)))
    }

    fn reads(&self, argument: usize, view: &View) -> bool {
        argument == 0 || view.is_run()
    }

    fn join(&self, own: &Node, next: &Node) -> Option<Node> {
        let epilogue = self.epilogue.with_node(own, next)?;
        let mut joined = own.joined(next, Self { epilogue, ..self.clone() }, own.arguments.clone());
        joined.results[0].view = own.results[0].view.clone();
        Some(joined)
    }

    fn held_bytes(&self) -> usize {
        self.parameters.as_ref().map_or(0, |parameters| parameters.weights.bytes())
    }
}
