//! Operations: each a pure function from shapes and capabilities to a plan, and its CPU form.

mod activation;
pub(crate) mod boxes;
mod epilogue;
pub(crate) mod host_texture;
pub(crate) mod image;
pub(crate) mod indexed;
pub(crate) mod map;
pub(crate) mod matmul;
mod moves;
pub(crate) mod network;
pub(crate) mod remap;
pub(crate) mod routine;
pub(crate) mod stream;

use std::rc::Rc;

pub use activation::Activation;
pub(crate) use epilogue::Epilogue;
pub(crate) use map::Map;
pub(crate) use moves::Moves;
#[cfg(feature = "tflite")]
pub(crate) use moves::Recode;

use crate::format::{Array, HostCells, Stored, View};
use crate::plan::{Builder, Grid, Plan};
use crate::{Error, ErrorKind, Result};

/// Gets the fraction of the work that is done, and stops the work by failing.
pub(crate) type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

/// Something that fills arrays from others. Its caller has checked their shapes, and not all results are empty.
pub(crate) trait Operation {
    /// Adds the draws that fill `results`.
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()>;

    /// The same on the CPU, where `results` start as zeros.
    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        report: Progress<'_>,
    ) -> Result<()>;

    /// Whether its plan can read this view as an argument, in place of a copy of it.
    fn reads(&self, _argument: usize, _view: &View) -> bool {
        false
    }

    fn pattern(&self) -> Pattern<'_> {
        Pattern::Other
    }

    /// One node that does the work of its own and of `next`, the only reader of its result, if that is cheaper.
    fn join(&self, _own: &Node, _next: &Node) -> Option<Node> {
        None
    }

    /// Text that tells it from every other operation, if that is short. A repeated plain call is then planned once.
    fn options(&self) -> Option<String> {
        None
    }

    /// Whether its plan takes arrays that lie in a surface. For any other, those are copied from and to flat tiles.
    fn takes_surfaces(&self) -> bool {
        false
    }

    /// The host memory of its constants.
    fn held_bytes(&self) -> usize {
        0
    }
}

/// What an operation is to its neighbours in a graph.
pub(crate) enum Pattern<'a> {
    /// Its result holds the elements of its one argument.
    Copy,
    Map(&'a Map),
    Layer(&'a network::Layer),
    /// It samples its one argument at other places.
    Warp(&'a image::Warp, &'a image::ImageOperation),
    /// Each channel of a pixel depends only on that channel of its one argument.
    PerChannel,
    Other,
}

/// An array in a graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Value {
    pub id: usize,
    pub stored: Stored,
}

/// An operation in a graph.
#[derive(Clone)]
pub(crate) struct Node {
    pub operation: Rc<dyn Operation>,
    pub arguments: Vec<Array<Value>>,
    pub results: Vec<Array<Value>>,
    /// The part of a recording that its time counts towards.
    pub label: Option<usize>,
}

impl Node {
    /// A node in place of this and `next`.
    fn joined(&self, next: &Self, operation: impl Operation + 'static, arguments: Vec<Array<Value>>) -> Self {
        Self { operation: Rc::new(operation), arguments, results: next.results.clone(), label: self.label }
    }

    /// Whether `argument` is all of this node's result, in order.
    fn gives(&self, argument: &Array<Value>) -> bool {
        argument.data == self.results[0].data && argument.view.is_whole(self.results[0].view.len())
    }
}

/// What has been planned already: its input slots are the tiles of the arguments, and its output slots those of the results.
impl Operation for Plan {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let [inputs, outputs] =
            [arguments, results].map(|arrays| arrays.iter().flat_map(|array| &array.data.tiles).copied());
        builder.plan.append(self.clone(), inputs, outputs);
        Ok(())
    }

    fn takes_surfaces(&self) -> bool {
        true
    }

    fn compute(&self, _: &[Array<&HostCells>], _: &mut [Array<HostCells>], _: Progress<'_>) -> Result<()> {
        Err(Error::new(ErrorKind::Unsupported, "the CPU device runs no shaders; use a GL backend"))
    }
}
