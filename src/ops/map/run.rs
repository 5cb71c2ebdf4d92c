//! Turns a map into a program for its arguments' strides and codings, and runs that.

use super::{Input, Map};
use crate::ElementType::{F32, U8};
use crate::caps::Caps;
use crate::expr::ir::{Kind, Op, Unary};
use crate::expr::{Call, Expr, Formula, GlslFunction, Scope};
use crate::format::{Array, Cell, Coding, HostCells, View};
use crate::ops::routine::Routine;
use crate::ops::{Moves, Node, Operation, Pattern, Progress};
use crate::plan::{Builder, Grid};
use crate::shader::Real;
use crate::signature::Bound;
use crate::{Parameter, Result};

/// Whether these are bytes with a code for zero, whose real values, and products of two, the arithmetic holds.
fn computes_on(coding: Coding, caps: &Caps) -> bool {
    let steps = if caps.half() { 0.5f64.powi(12)..=1.0 } else { 1e-15..=1e15 };

    coding.cell == Cell::Unorm8 && steps.contains(&coding.step()) && coding.has_code_for_zero()
}

/// Where each thread finds its element of `view`.
fn position<'a>(scope: &'a Scope, view: &View) -> Expr<'a> {
    let steps = scope.coordinates(&view.shape).into_iter().zip(&view.strides).rev().filter(|(_, stride)| **stride != 0);
    steps.fold(scope.size(view.offset), |sum, (along, &stride)| along * scope.size(stride) + sum)
}

impl Map {
    /// Its formula in a program's terms, with its parameters and its call. `arrays` has the view and the length of each
    /// tensor; with none, the tensor is an epilogue's argument.
    fn bound(&self, arrays: &[(View, usize)], shape: &[usize]) -> (Formula, Vec<Parameter>, Call) {
        let mut views: Vec<_> = arrays.iter().map(|(view, _)| view.clone()).chain([View::whole(shape)]).collect();
        View::merge(&mut views);
        let (scope, mut arrays) = (Scope::default(), arrays.iter().zip(&views));
        let (mut parameters, mut arguments, mut given) = (Vec::new(), Vec::new(), Vec::new());
        for (parameter, &input) in self.inputs.iter().enumerate() {
            let (element, array) = (input.element_type(), input.is_tensor().then(|| arrays.next()).flatten());
            let (op, bound) = match (input, array) {
                (Input::Number(_, bits), _) => {
                    (Op::Argument { parameter, component: 0 }, Bound::Value([bits, 0, 0, 0]))
                }
                (_, None) => (Op::Given(0), Bound::Value([0; 4])),
                (_, Some((&(_, len), view))) => {
                    let index = vec![position(&scope, view).id];
                    (Op::Load { parameter, index, component: 0 }, Bound::array(&[len], element))
                }
            };
            let name = char::from(b'a' + (parameter % 26) as u8).to_string();
            parameters.push(Parameter::new(&name, element.scalar_type(), 1, array.is_some().into()));
            given.push(scope.leaf(op, element.scalar_type().kind()));
            arguments.push(bound);
        }
        (self.formula.of(&given).finish(), parameters, Call::new(&views[views.len() - 1].shape, arguments))
    }

    /// As the sums before it do, it always keeps the range.
    pub(in crate::ops) fn function(&self, caps: &Caps, real: Real) -> Result<GlslFunction> {
        let (formula, parameters, call) = self.bound(&[], &[1]);
        GlslFunction::new(&formula.into_program(parameters, F32.scalar_type(), true).into(), &call, caps, real)
    }

    /// The same on the codes of 8-bit tensors, which takes a multiply-add for each where a codec takes dozens.
    fn on_codes(&self, arguments: &[Array<Grid>], result: Coding) -> Self {
        let as_bytes = |input: &Input| if input.is_tensor() { Input::Tensor(U8) } else { *input };
        let codings = arguments.iter().map(|argument| argument.data.coding);
        let scales = codings
            .map(|coding| [coding.zero_code(), coding.step()])
            .chain([[result.zero_code() + 0.5, result.step().recip()]]);
        let numbers = scales.flatten().map(|number| Input::float(number as f32));
        Self::new(self.inputs.iter().map(as_bytes).chain(numbers).collect(), U8, |given| {
            let (own, scales) = given.split_at(self.inputs.len());
            let mut reals = own.to_vec();
            for (tensor, scale) in scales.chunks(2).take(arguments.len()).enumerate() {
                let real = &mut reals[self.input_of(tensor)];
                *real = (real.to(Kind::Float) - scale[0]) * scale[1];
            }
            let scale = &scales[2 * arguments.len()..];
            (self.formula.of(&reals) * scale[1] + scale[0]).math("floor").unary(Unary::Byte, Kind::Uint)
        })
    }

    /// Reads the arguments where they lie, and tells whether finding their texels is slow.
    fn draw(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], result: &Array<Grid>) -> Result<bool> {
        let arrays: Vec<_> =
            arguments.iter().map(|argument| (argument.view.clone(), argument.data.layout.len)).collect();
        let (formula, parameters, call) = self.bound(&arrays, &result.view.shape);
        let routine =
            Routine::kept(builder, formula.into_program(parameters, self.gives.scalar_type(), self.keeps_range));
        Ok(routine.plan(builder, &call, arguments, 0, &result.data)?.long_addresses)
    }
}

impl Operation for Map {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let (result, caps, floating) = (&results[0], builder.caps, builder.target.floating);
        let layout = result.data.layout;
        if self.gives == F32 && result.data.coding.cell.is_scaled() {
            if self.is_between_floats()
                && arguments.iter().chain(results).all(|array| computes_on(array.data.coding, caps))
            {
                return self.on_codes(arguments, result.data.coding).plan(builder, arguments, results);
            }
            let reals = [result.of(builder.scratch(layout, floating))];
            self.plan(builder, arguments, &reals)?;
            return builder.copy(&reals[0], result);
        }
        if arguments.iter().all(|argument| argument.as_laid_out(layout).is_some()) {
            return self.draw(builder, arguments, result).map(drop);
        }
        #[derive(Clone, Copy, PartialEq)]
        enum Access {
            InPlaceIfQuick,
            /// A small chip may have room for the formula or for the arguments' addresses, but not for both.
            Copies,
            InPlace,
        }
        let readings = [Access::InPlaceIfQuick, Access::Copies, Access::InPlace];
        builder.first_of(readings, |builder, reading| {
            let mut arguments = arguments.to_vec();
            for argument in
                arguments.iter_mut().filter(|argument| reading == Access::Copies && argument.data.layout.len > 1)
            {
                *argument = result.of(builder.laid_out(argument, layout, argument.data.coding)?);
            }
            let has_room = builder.available / (arguments.len() + 1) >= 4 * layout.len;
            if self.draw(builder, &arguments, result)? && reading == Access::InPlaceIfQuick && has_room {
                return Err(builder.too_large("long addresses"));
            }
            Ok(())
        })
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        report: Progress<'_>,
    ) -> Result<()> {
        if self.gives == F32 && results[0].data.coding.cell.is_scaled() {
            let mut reals = [results[0].of(HostCells::zeroed(results[0].data.len, Coding::FLOAT)?)];
            self.compute(arguments, &mut reals, report)?;
            return Moves::COPY.compute(&[reals[0].of(&reals[0].data)], results, report);
        }
        let arrays: Vec<_> = arguments.iter().map(|argument| (argument.view.clone(), argument.data.len)).collect();
        let (formula, parameters, call) = self.bound(&arrays, &results[0].view.shape);
        Routine::new(formula.into_program(parameters, self.gives.scalar_type(), false).into())
            .compute(&call, arguments, results, report)
    }

    fn reads(&self, _: usize, _: &View) -> bool {
        true
    }

    fn pattern(&self) -> Pattern<'_> {
        Pattern::Map(self)
    }

    fn join(&self, own: &Node, next: &Node) -> Option<Node> {
        self.joined(own, next)
    }
}
