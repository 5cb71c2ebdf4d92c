//! Chooses the powers of two by which a chip's own floats hold an operation's values, where any will do.

use super::Emitter;
use super::forms::{Form, shifted};
use crate::expr::ir::{Binary, Id};
use crate::format::HALF_RANGE;

/// The largest power of two whose inverse fp16 holds too.
const LONGEST_STEP: i32 = 14;

/// An operand of a sum or a product.
struct Term {
    value: String,
    /// The least that matters, and the greatest.
    sizes: [f64; 2],
}

impl Emitter<'_> {
    /// What it takes to have `id` with `shift`, in rough units.
    fn cost_of(&self, id: Id, shift: i32) -> u32 {
        match self.values.get(&id) {
            Some(&(Form::Float(held), _)) if (held - shift).abs() > LONGEST_STEP => 8,
            Some(&(Form::Float(held), _)) => (held != shift).into(),
            _ => 0,
        }
    }

    /// The best shift that suits all of `results` and `operands`.
    pub(super) fn shared_shift(&self, results: &[Id], operands: &[Id]) -> Option<i32> {
        if !self.extends {
            return Some(0);
        }
        let windows = results.iter().chain(operands).map(|&id| self.scales.shifts(id));
        let shared = windows.reduce(|a, b| *a.start().max(b.start())..=*a.end().min(b.end()))?;
        shared.min_by_key(|&shift| (operands.iter().map(|&id| self.cost_of(id, shift)).sum::<u32>(), shift.abs()))
    }

    /// Whether the chip's own floats hold all of `ids` as they are.
    pub(super) fn fit(&self, ids: &[Id]) -> bool {
        !self.extends || ids.iter().all(|&id| self.scales.shifts(id).contains(&0))
    }

    /// Whether a chip that divides by multiplying can hold the inverse of `id`, taken with `shift`.
    pub(super) fn has_inverse(&self, id: Id, shift: i32) -> bool {
        let largest = if self.arithmetic.half { LONGEST_STEP } else { f32::MAX_EXP - 2 };
        shifted(self.scales.reals[id].magnitude(), shift + largest) <= 1.0
    }

    /// The best shifts for the operands of a product or a quotient, and the one that it then has.
    fn product_shifts(&self, op: Binary, a: Id, b: Id, id: Id) -> Option<[i32; 3]> {
        if !self.extends {
            return Some([0; 3]);
        }
        let (sign, results) = (if op == Binary::Div { -1 } else { 1 }, self.scales.shifts(id));
        // Beyond the shifts that the operands have, only those at the ends of what is possible, or zero, can be best.
        let candidates = self.scales.shifts(a).flat_map(|left| {
            let held =
                self.values.get(&b).and_then(|(form, _)| if let Form::Float(held) = *form { Some(held) } else { None });
            let own = self.scales.shifts(b);
            let for_result = [0, *results.start(), *results.end()].map(|result| sign * (result - left));
            let rights = for_result.into_iter().chain(held).chain([0, *own.start(), own.start() + 2, *own.end()]);
            rights.filter(move |right| own.contains(right)).map(move |right| [left, right, left + sign * right])
        });
        let usable = |&[left, right, result]: &[i32; 3]| {
            let inverts = op == Binary::Mul || !self.arithmetic.half || self.has_inverse(b, right);
            results.contains(&result) && inverts && (a != b || left == right)
        };
        let cost = |&[left, right, result]: &[i32; 3]| {
            (self.cost_of(a, left) + self.cost_of(b, right), result.abs(), left.abs() + right.abs())
        };
        candidates.filter(usable).min_by_key(cost)
    }

    /// `a * b` or `a / b`, if the chip's own floats can hold all three.
    pub(super) fn scaled_product(&mut self, op: Binary, a: Id, b: Id, id: Id) -> Option<(Form, String)> {
        let [left, right, result] = self.product_shifts(op, a, b, id)?;
        let operands = [self.term(a, left), self.term(b, right)];
        Some((Form::Float(result), self.combined(op, operands)))
    }

    /// `a + b` or `a - b`, likewise.
    pub(super) fn scaled_sum(&mut self, op: Binary, a: Id, b: Id, id: Id) -> Option<(Form, String)> {
        let shift = self.shared_shift(&[id], &[a, b])?;
        let operands = [self.term(a, shift), self.term(b, shift)];
        Some((Form::Float(shift), self.combined(op, operands)))
    }

    /// `value`, which holds `id` with one shift, with another.
    pub(super) fn rescaled(&mut self, id: Id, value: String, held: i32, wanted: i32) -> String {
        if (held - wanted).abs() > LONGEST_STEP {
            let extended = self.extend(id, &value, held);
            return self.reduce(id, &extended, wanted);
        }
        let factor = shifted(1.0, wanted - held);
        let operands =
            [Term { value, sizes: self.sizes(id, held) }, Term { value: format!("{factor:?}"), sizes: [factor; 2] }];
        self.combined(Binary::Mul, operands)
    }

    fn sizes(&self, id: Id, shift: i32) -> [f64; 2] {
        [self.scales.least(id), self.scales.reals[id].magnitude()].map(|size| shifted(size, shift))
    }

    fn term(&mut self, id: Id, shift: i32) -> Term {
        Term { value: self.get(id, Form::Float(shift)), sizes: self.sizes(id, shift) }
    }

    /// Compilers regroup sums and products, and may apply a scale last. Where fp16 would not hold every such
    /// grouping, the operands first go through a `max`, which nothing is moved across.
    fn combined(&mut self, op: Binary, mut operands: [Term; 2]) -> String {
        let holds = |sizes: [f64; 2]| sizes.iter().all(|&size| HALF_RANGE.contains(&(size as f32)));
        if self.extends && self.arithmetic.half && !holds(self.regrouped(op, &operands)) {
            for Term { value, .. } in &mut operands {
                if self.regroupings.contains_key(value) {
                    let lowest = self.in_uniform(-HALF_RANGE.end());
                    *value = self.name("float", format!("max({value}, {lowest})"), 1);
                }
            }
        }
        let [Term { value: a, .. }, Term { value: b, sizes: [_, divisor] }] = &operands;
        let (expression, cost) = match op {
            Binary::Add => (format!("{a} + {b}"), 1),
            Binary::Sub => (format!("{a} - {b}"), 1),
            Binary::Mul => (format!("{a} * {b}"), 1),
            _ if self.arithmetic.half || *divisor * f64::from(f32::MIN_POSITIVE) <= 1.0 => (format!("{a} / {b}"), 2),
            _ => (format!("safe_divide({a}, {b})"), 6),
        };
        let result = self.name("float", expression, cost);
        self.regroupings.insert(result.clone(), self.regrouped(op, &operands));
        result
    }

    /// The least and greatest size of what can be made of the parts of `operands`, with any factors left out.
    fn regrouped(&self, op: Binary, operands: &[Term; 2]) -> [f64; 2] {
        let [a, b] =
            operands.each_ref().map(|Term { value, sizes: [least, most] }| match self.regroupings.get(value) {
                // An unrolled loop repeats its terms.
                Some(&[least, most]) if matches!(op, Binary::Add | Binary::Sub) => [least, most * self.repeats as f64],
                Some(&sizes) => sizes,
                None => [least.min(1.0), most.max(1.0)],
            });
        match op {
            Binary::Mul => [a[0] * b[0], a[1] * b[1]],
            Binary::Div => [a[0] / b[1], a[1] / b[0]],
            _ => [a[0].min(b[0]), a[1] + b[1]],
        }
    }
}
