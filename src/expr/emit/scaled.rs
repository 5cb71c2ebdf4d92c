//! Chooses the powers of two by which a chip's own floats hold an operation's values, where any will do.

use super::Emitter;
use super::forms::{Form, shifted};
use crate::expr::ir::{Binary, Id};
use crate::format::HALF_RANGE;

/// The largest power of two whose inverse fp16 holds too.
const LONGEST_STEP: i32 = 14;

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
        let (x, mut y) = (self.get(a, Form::Float(left)), self.get(b, Form::Float(right)));
        let (mut by, literal) =
            (self.sizes(b, right, &y), self.lowered.nodes[b].known().filter(|_| self.is_literal(b)));
        if op == Binary::Div {
            by = [by[1].recip(), by[0].recip()];
        }
        if let Some(bits) = literal.filter(|_| self.may_fold_badly(&x, by[1])) {
            y = self.in_uniform(shifted(f32::from_bits(bits).into(), right) as f32);
        }
        let (expression, cost) = match op {
            Binary::Mul => (format!("{x} * {y}"), 1),
            _ if self.arithmetic.half || self.has_inverse(b, 0) => (format!("{x} / {y}"), 2),
            _ => (format!("safe_divide({x}, {y})"), 6),
        };
        let (own, product) = (self.sizes(a, left, &x), self.define(Form::Float(result), expression, cost));
        self.partial_products.insert(product.1.clone(), [own[0].min(by[0]), own[1].max(by[1])]);
        Some(product)
    }

    /// The least and greatest size of `value`, which holds `id` with `shift`, and of the parts of its product.
    fn sizes(&self, id: Id, shift: i32, value: &str) -> [f64; 2] {
        let reals = self.scales.reals[id];
        let [least, most] = [reals.least, reals.magnitude()].map(|size| shifted(size, shift));
        self.partial_products.get(value).map_or([least, most], |parts| [least.min(parts[0]), most.max(parts[1])])
    }

    /// Compilers move a literal factor to any part of a product, where fp16 may not hold what it gives.
    fn may_fold_badly(&self, value: &str, factor: f64) -> bool {
        let leaves = |size: &f64| !HALF_RANGE.contains(&((size * factor) as f32));
        self.extends
            && self.arithmetic.half
            && self.partial_products.get(value).is_some_and(|parts| parts.iter().any(leaves))
    }

    /// `value`, which holds `id` with one shift, with another.
    pub(super) fn rescaled(&mut self, id: Id, value: String, held: i32, wanted: i32) -> String {
        if (held - wanted).abs() > LONGEST_STEP {
            let extended = self.extend(id, &value, held);
            return self.reduce(id, &extended, wanted);
        }
        let (factor, [least, most]) = (shifted(1.0, wanted - held), self.sizes(id, held, &value));
        let by =
            if self.may_fold_badly(&value, factor) { self.in_uniform(factor as f32) } else { format!("{factor:?}") };
        let product = self.name("float", format!("{value} * {by}"), 1);
        self.partial_products.insert(product.clone(), [least.min(factor), most.max(factor)]);
        product
    }
}
