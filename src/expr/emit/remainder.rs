//! `mod` of floats. It is exact, so it cannot go through a quotient unless that is shown to lose nothing.

use super::Emitter;
use super::forms::Form;
use crate::expr::ir::{Id, Op, Unary};
use crate::expr::reals::binade;

/// The instructions of `remainder_step`.
const STEP_COST: u64 = 14;
/// The loop's count, which is more than any remainder needs and too many for a compiler to unroll.
const COUNT: u64 = 96;

impl Emitter<'_> {
    pub(super) fn remainder(&mut self, a: Id, b: Id, id: Id) -> (Form, String) {
        if self.quotient_is_exact(a, b) && self.fit(&[a, b, id]) {
            let (x, y) = (self.get(a, Form::FLOAT), self.get(b, Form::FLOAT));
            return self.define(Form::FLOAT, format!("short_mod({x}, {y})"), 14);
        }
        self.libraries.remainder = true;
        let half = self.arithmetic.half;
        let form = if half || !self.fit(&[a, b, id]) { Form::Extended } else { Form::FLOAT };
        let [x, y] = [a, b].map(|id| self.get(id, form));
        let [dividend, divisor] = [(a, &x), (b, &y)].map(|(id, value)| {
            let digits = match form {
                _ if half => self.word_of(id),
                Form::Extended => format!("{value}.x"),
                _ => value.clone(),
            };
            self.name("vec4", format!("remainder_operand({digits})"), 22)
        });
        let rest = self.long_division(&dividend, &divisor, self.most_steps(a, b));
        let exact = match form {
            _ if half => format!("extended_mod({x}, {y}, {rest}, {divisor})"),
            Form::Extended => format!("extended_mod({x}, {y}, long_mod({x}.x, {y}.x, {rest}, {divisor}))"),
            _ => format!("long_mod({x}, {y}, {rest}, {divisor})"),
        };
        self.define(form, exact, if half { 60 } else { 24 })
    }

    /// Whether `x - y * floor(x / y)` rounds nowhere but in the quotient, and that by less than one.
    fn quotient_is_exact(&self, a: Id, b: Id) -> bool {
        let (x, y) = (self.scales.reals[a], self.scales.reals[b]);
        let (whole, largest) = if self.arithmetic.half { (2048.0, 16_384.0) } else { (8_388_608.0, f32::MAX.into()) };
        let (quotient, is_power_of_two) =
            (x.magnitude() / y.nearest(), y.magnitude() == y.nearest() && y.grain == y.nearest());
        let by_scaling = is_power_of_two && (quotient <= largest || (y.grain >= 1.0 && !self.arithmetic.half));
        let in_steps = (x.magnitude() + y.magnitude()) / x.grain.min(y.grain) <= whole && quotient <= whole / 8.0;
        y.is_finite()
            && y.nearest() > 0.0
            && (by_scaling || in_steps)
            && (!self.arithmetic.half || y.magnitude() <= largest)
    }

    /// The texel of a float, with all of its bits if it was stored.
    fn word_of(&mut self, id: Id) -> String {
        match self.lowered.nodes[id].op {
            Op::Unary(Unary::Reinterpret, bits) => self.get(bits, Form::Texel),
            Op::Constant(_) | Op::Size(_) | Op::Argument { .. } => {
                format!("from_bytes({})", self.bytes_from_outside(id))
            }
            _ => {
                let value = self.get(id, Form::Extended);
                self.name("vec4", format!("word_from_extended({value})"), 18)
            }
        }
    }

    /// How often `remainder_step` may have to run.
    fn most_steps(&self, a: Id, b: Id) -> u64 {
        let (x, y) = (self.scales.reals[a], self.scales.reals[b]);
        let places =
            (binade(x.magnitude().min(f32::MAX.into())) / binade(y.nearest().max(f32::MIN_POSITIVE.into()))).log2();
        places as u64 / if self.arithmetic.half { 3 } else { 15 }
    }

    /// Gives the variable that holds what is left.
    fn long_division(&mut self, dividend: &str, divisor: &str, steps: u64) -> String {
        let rest = self.declare("vec4", &format!("remainder_start({dividend}, {divisor})"));
        let step = format!("{rest} = remainder_step({rest}, {divisor});");
        self.spend(2 * STEP_COST);
        // Inside a long loop, another would use up the iterations that a driver allows.
        if steps > 1 && (steps + 1).saturating_mul(self.repeats) <= u64::from(self.request.caps.loop_iterations) / 8 {
            self.line(&format!("for (int i = 0; i < {COUNT}; i++) {{ if ({rest}.w < 0.5) break; {step} }}"));
            self.spend_in_loop(STEP_COST + 6, 2 * STEP_COST, steps + 1);
        } else {
            (0..steps).for_each(|_| self.line(&step));
            self.spend(steps * STEP_COST);
        }
        rest
    }
}
