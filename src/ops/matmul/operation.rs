//! A product as an operation on arrays.

use std::rc::Rc;

use super::{Dimensions, Packed, Product, Right, Variant, cpu};
use crate::Result;
use crate::format::{Array, HostCells, View};
use crate::ops::epilogue::real_map;
use crate::ops::{Epilogue, Node, Operation, Progress};
use crate::plan::{Builder, Grid};

/// How a dense layer's arguments make up a [`Packed`]: the sections, and then any anchors and gains.
#[derive(Clone, Debug)]
pub(crate) struct Packing {
    pub sections: usize,
    pub host_columns: Option<Rc<Vec<[f32; 4]>>>,
}

/// Its arguments are `A`, then `C` if there is a `beta`, then `B`, and then any copies.
/// Each matrix is a view of four axes, with no empty one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matmul {
    pub alpha: f32,
    pub beta: Option<f32>,
    pub epilogue: Epilogue,
    pub packing: Option<Packing>,
    /// Whether the host knows that no operand or partial sum is infinite or NaN.
    pub finite: bool,
    /// The sections in the copies of `A` and of `B`: see [`Product::copies`].
    pub copies: [usize; 2],
    /// The only variant to try, when it is being timed.
    pub variant: Option<Variant>,
}

impl Operation for Matmul {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let (arguments, copies) = arguments.split_at(arguments.len() - self.copies[0] - self.copies[1]);
        let copies = <[_; 2]>::from(copies.split_at(self.copies[0]))
            .map(|parts| parts.iter().map(|part| part.data.clone()).collect());
        let (a, b, output) =
            (arguments[0].clone(), &arguments[1 + usize::from(self.beta.is_some())..], results[0].data.clone());
        let b = self.packing.clone().map_or_else(
            || Right::Matrix(b[0].clone()),
            |Packing { sections, host_columns }| {
                let mut grids: Vec<_> = b.iter().map(|part| part.data.clone()).collect();
                let row_ranges = grids.split_off(sections).try_into().ok();
                Right::Packed(Packed { sections: grids, row_ranges, host_columns })
            },
        );
        let (dimensions, addend) =
            (Dimensions::new(&a.view, output.layout.len), self.beta.map(|beta| (beta, arguments[1].clone())));
        let Self { alpha, finite, variant, .. } = *self;
        Product {
            dimensions,
            a,
            b,
            alpha,
            addend,
            epilogue: self.epilogue.clone(),
            output,
            finite,
            narrows: builder.caps.gives_up_bits(),
            copies,
        }
        .plan(builder, variant)
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        report: Progress<'_>,
    ) -> Result<()> {
        let values = arguments.iter().map(|argument| argument.data.values()).collect::<Result<Vec<_>>>()?;
        let operand = |index: usize| arguments[index].of(&*values[index]);
        let (addend, n) = (self.beta.map(|beta| (beta, operand(1))), arguments[arguments.len() - 1].view.shape[3]);
        let finish = |row: usize, sums: &mut [f32]| {
            if let Some((beta, c)) = &addend {
                let (first, stride) = (c.view.position(row * n), c.view.strides[3]);
                sums.iter_mut()
                    .enumerate()
                    .for_each(|(at, sum)| *sum = self.alpha * *sum + beta * c.data[first + at * stride]);
            } else if self.alpha != 1.0 {
                sums.iter_mut().for_each(|sum| *sum *= self.alpha);
            }
            self.epilogue.activation.apply(sums);
        };
        results[0].data.fill(|output| cpu::product(&operand(0), &operand(arguments.len() - 1), output, finish, report))
    }

    fn options(&self) -> Option<String> {
        self.packing.as_ref().is_none_or(|packing| packing.host_columns.is_none()).then(|| format!("{self:?}"))
    }

    fn reads(&self, _: usize, _: &View) -> bool {
        true
    }

    /// Takes in a function of its result, or of that plus one row.
    fn join(&self, own: &Node, next: &Node) -> Option<Node> {
        if let Some(epilogue) = self.epilogue.with_node(own, next) {
            return Some(own.joined(next, Self { epilogue, ..self.clone() }, own.arguments.clone()));
        }
        let [sum, row] = &next.arguments[..] else { return None };
        let (sum, row) = if own.gives(sum) { (sum, row) } else { (row, sum) };
        let Dimensions { batch, m, n, .. } = Dimensions::new(&own.arguments[0].view, own.results[0].view.len());
        let view =
            View::whole(&[batch[0], batch[1], m, n]).after(&row.view).filter(|view| view.strides[..3] == [0; 3])?;
        let is_plain = self.beta.is_none() && self.epilogue.is_none() && own.gives(sum) && row.data != sum.data;
        let map = real_map(own, next).filter(|map| is_plain && map.is_real())?.of_sum()?;
        let epilogue = Epilogue { fused: (!map.is_identity()).then_some(map), ..Epilogue::default() };
        let mut arguments = own.arguments.clone();
        arguments.insert(1, Array { data: row.data, view });
        Some(own.joined(next, Self { beta: Some(1.0), epilogue, ..self.clone() }, arguments))
    }
}
