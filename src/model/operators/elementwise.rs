//! Operators that work on each element by itself.

use super::{DEQUANTIZE, Row, Use};
use crate::expr::Expr;
use crate::model::codes::{BOOL, INT8};
use crate::model::constants::unsupported;
use crate::model::schema::{self, arithmetic, gelu, leaky_relu};
use crate::tensor::network::layers::{Ending, map_layer};
use crate::tensor::operators::Elementwise;
use crate::tensor::operators::table::{Operator, error_function};
use crate::{Activation, ElementType, Result, Tensor};

pub(super) const ROWS: &[Row] = &[
    ("ABS", None, |op| op.unary("abs")),
    ("ADD", schema::add::KIND, |op| op.binary("add")),
    ("CAST", None, |op| op.cast()),
    ("CEIL", None, |op| op.unary("ceil")),
    ("COS", None, |op| op.unary("cos")),
    (DEQUANTIZE, None, |op| op.activated(Activation::None)),
    ("DIV", schema::div::KIND, |op| op.partial(|op| op.binary("div"))),
    ("ELU", None, |op| op.map(1, |x| x[0].less(0.0).select(x[0].math("exp") - 1.0, x[0]))),
    ("EQUAL", None, |op| op.binary("equal")),
    ("EXP", None, |op| op.unary("exp")),
    ("FLOOR", None, |op| op.unary("floor")),
    ("FLOOR_DIV", None, |op| {
        if op.is_real() { op.partial(|op| op.map(2, |x| (x[0] / x[1]).math("floor"))) } else { op.floored_quotient() }
    }),
    ("FLOOR_MOD", None, |op| {
        if op.is_real() { op.partial(|op| op.map(2, |x| x[0] % x[1])) } else { op.floored_remainder() }
    }),
    ("GELU", gelu::KIND, |op| op.gelu()),
    ("GREATER", None, |op| op.binary("greater")),
    ("GREATER_EQUAL", None, |op| op.binary("greater_equal")),
    ("HARD_SWISH", None, |op| op.map(1, |x| x[0] * ((x[0] + 3.0).clamp(0.0, 6.0) * (1.0 / 6.0)))),
    ("LEAKY_RELU", leaky_relu::KIND, |op| {
        map_layer(&[&op.real(0)?], &[op.options.scalar(leaky_relu::ALPHA, 0.0)?], op.plain, leaky)
    }),
    ("LESS", None, |op| op.binary("less")),
    ("LESS_EQUAL", None, |op| op.binary("less_equal")),
    ("LOG", None, |op| op.partial(|op| op.unary("log"))),
    ("LOGICAL_AND", None, |op| op.binary("bit_and")),
    ("LOGICAL_NOT", None, |op| op.x.equal(0)),
    ("LOGICAL_OR", None, |op| op.binary("bit_or")),
    ("LOGISTIC", None, |op| op.activated(Activation::Sigmoid)),
    ("MAXIMUM", None, |op| op.binary("maximum")),
    ("MINIMUM", None, |op| op.binary("minimum")),
    ("MUL", schema::mul::KIND, |op| op.binary("mul")),
    ("NEG", None, |op| op.unary("neg")),
    ("NOT_EQUAL", None, |op| op.binary("not_equal")),
    ("POW", None, |op| op.partial(|op| op.binary("pow"))),
    ("PRELU", None, |op| op.map(2, leaky)),
    ("QUANTIZE", None, |op| op.activated(Activation::None)),
    ("RELU", None, |op| op.activated(Activation::Relu)),
    ("RELU6", None, |op| op.activated(Activation::Relu6)),
    ("RELU_N1_TO_1", None, |op| op.activated(Activation::Clamp { min: -1.0, max: 1.0 })),
    ("ROUND", None, |op| op.unary("round")),
    ("RSQRT", None, |op| op.partial(|op| op.unary("rsqrt"))),
    ("SELECT", None, |op| op.select(true)),
    ("SELECT_V2", None, |op| op.select(false)),
    ("SIN", None, |op| op.unary("sin")),
    ("SQRT", None, |op| op.partial(|op| op.unary("sqrt"))),
    ("SQUARE", None, |op| op.map(1, |x| x[0] * x[0])),
    ("SQUARED_DIFFERENCE", None, |op| op.map(2, |x| (x[0] - x[1]) * (x[0] - x[1]))),
    ("SUB", schema::sub::KIND, |op| op.binary("sub")),
    ("TANH", None, |op| op.activated(Activation::Tanh)),
];

fn leaky<'a>(x: &[Expr<'a>]) -> Expr<'a> {
    x[0].less(0.0).select(x[0] * x[1], x[0])
}

impl Use<'_, '_> {
    fn activated(&mut self, activation: Activation) -> Result<Tensor> {
        self.real(0)?.ended(Ending { activation, ..self.plain })
    }

    /// `formula` of its first `count` inputs.
    fn map(&mut self, count: usize, formula: Elementwise) -> Result<Tensor> {
        let inputs = (0..count).map(|position| self.real(position)).collect::<Result<Vec<_>>>()?;
        map_layer(&Vec::from_iter(&inputs), &[], self.plain, formula)
    }

    /// For an operator that can give NaN. Where its result has 8 bits, which cannot hold that, reading an output is then an error.
    fn partial(&mut self, apply: impl FnOnce(&mut Self) -> Result<Tensor>) -> Result<Tensor> {
        if self.plain.range.is_none() {
            return apply(self);
        }
        let rounded = std::mem::replace(&mut self.plain, Ending::REAL);
        let real = apply(self)?;
        real.ended(rounded)?.unless_nan_in(&real)
    }

    /// The tensors' own operator of this name.
    fn unary(&mut self, name: &str) -> Result<Tensor> {
        match Operator::named(name).of_reals().filter(|_| self.is_real()) {
            Some(formula) => self.map(1, formula),
            None => Operator::named(name).apply(&self.x, None),
        }
    }

    /// The same of two inputs, with the fused activation if there are options.
    fn binary(&mut self, name: &str) -> Result<Tensor> {
        let (operator, ending) = (Operator::named(name), self.fused(arithmetic::FUSED_ACTIVATION)?);
        if let Some(formula) = operator.of_reals().filter(|_| self.is_real()) {
            return map_layer(&[&self.real(0)?, &self.real(1)?], &[], ending, formula);
        }
        let other = self.value(1)?;
        let result = operator.apply(&self.x, Some((&other).into()))?;
        match ending.activation.limits().filter(|_| ending.activation != Activation::None) {
            Some([low, high]) => result.clamp(low as i32, high as i32),
            None => Ok(result),
        }
    }

    fn gelu(&mut self) -> Result<Tensor> {
        use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};
        if !self.options.flag(gelu::APPROXIMATE)? {
            return self.map(1, |x| x[0] * (error_function(x[0] * FRAC_1_SQRT_2) * 0.5 + 0.5));
        }
        self.map(1, |x| {
            let inside = x[0] * (x[0] * x[0] * 0.044715 + 1.0) * (FRAC_2_SQRT_PI * FRAC_1_SQRT_2);
            x[0] * (inside.math("tanh") * 0.5 + 0.5)
        })
    }

    fn floored_quotient(&mut self) -> Result<Tensor> {
        let divisor = self.value(1)?;
        let quotient = self.x.div(&divisor)?;
        let rest = self.x.sub(&quotient.mul(&divisor)?)?;
        let was_rounded_up = rest.not_equal(0)?.bit_and(&rest.bit_xor(&divisor)?.less(0)?)?;
        quotient.sub(&was_rounded_up.cast(quotient.element_type())?)
    }

    fn floored_remainder(&mut self) -> Result<Tensor> {
        let multiple = self.floored_quotient()?.mul(&self.value(1)?)?;
        self.x.sub(&multiple)
    }

    /// With `by_rows`, a vector of conditions runs along the first axis.
    fn select(&mut self, by_rows: bool) -> Result<Tensor> {
        let (chosen, other) = (self.value(1)?, self.value(2)?);
        let mut shape = self.x.shape().to_vec();
        if by_rows && shape.len() == 1 {
            shape.resize(chosen.shape().len().max(1), 1);
        }
        self.x.reshape(shape)?.select(&chosen, &other)
    }

    /// A cast takes 8-bit tensors for their codes, whatever those stand for.
    fn cast(&mut self) -> Result<Tensor> {
        let (source, mut x) = (self.importer.file.tensor(self.input(0)?)?, self.x.clone());
        if let Some(held) = x.range().and(source.quantization().ok().flatten()) {
            let zero = f32::from(held.zero) - if source.element == INT8 { 128.0 } else { 0.0 };
            x = map_layer(&[&x], &[held.scale.recip(), zero], Ending::REAL, |x| (x[0] * x[1] + x[2]).math("round"))?;
        }
        match self.result.element {
            BOOL => x.not_equal(0),
            _ if self.result.is_whole() => x.cast(ElementType::I32),
            _ if self.plain.range.is_some() => Err(unsupported("a result of 8 bits")),
            _ => x.cast(ElementType::F32),
        }
    }
}
