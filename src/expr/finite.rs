//! Whether an infinity or a NaN in a result can be anything but an overflow.

use super::evaluate::MATH;
use super::ir::{Binary, Id, Kind, Op, ScalarNode, Unary, live_nodes};
use super::{Call, ScalarProgram};

/// Whether exact arithmetic would give `roots` finite values only. `is_finite` tells that of each input's node.
pub(super) fn stays_finite(nodes: &[ScalarNode], roots: &[Id], is_finite: impl Fn(&Op) -> bool) -> bool {
    let constant = |id: usize| nodes[id].known().map(f32::from_bits);
    let mut floats =
        nodes.iter().zip(live_nodes(nodes, roots)).filter(|(node, live)| *live && node.kind == Kind::Float);
    floats.all(|(node, _)| match node.op {
        Op::Constant(bits) => f32::from_bits(bits).is_finite(),
        Op::Argument { .. } | Op::Load { .. } | Op::Given(_) => is_finite(&node.op),
        Op::Unary(Unary::Math(function), _) => MATH[function].is_finite_everywhere(),
        Op::Binary(Binary::Div | Binary::Rem, _, divisor) => constant(divisor).is_some_and(|by| by != 0.0),
        Op::Binary(Binary::Pow, _, exponent) => constant(exponent).is_some_and(|n| n >= 0.0 && n.fract() == 0.0),
        Op::Unary(Unary::Reinterpret, _) | Op::Native { .. } => false,
        _ => true,
    })
}

impl ScalarProgram {
    /// As [`stays_finite`], for an output. `is_finite` tells that of the tensor bound to a parameter.
    pub fn is_finite(&self, output: usize, call: &Call, is_finite: impl Fn(usize) -> bool) -> bool {
        stays_finite(&self.nodes, &self.outputs[output].values, |input| match *input {
            Op::Argument { parameter, component } => f32::from_bits(call.bits(parameter, component)).is_finite(),
            Op::Load { parameter, .. } => is_finite(parameter),
            _ => false,
        })
    }
}
