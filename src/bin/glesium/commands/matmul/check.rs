//! `--check`: the result beside an f64 product from the CPU.

use std::fmt::{self, Display};

use glesium::{ErrorBound, ValueRange};
use serde::Serialize;

use super::product::Product;

#[derive(Serialize)]
pub struct Check {
    /// The Frobenius norm of the error over that of the exact result.
    relative_error: f64,
    max_error: f64,
    outside_bound: usize,
    pub passed: bool,
}

impl Check {
    /// `range` is where a fixed-point result saturates.
    pub fn run(product: &Product, result: &[f32], range: Option<ValueRange>, bound: &ErrorBound) -> Self {
        let (mut error_squares, mut exact_squares) = (0.0, 0.0);
        let (mut max_error, mut outside_bound) = (0.0f64, 0);
        for_each_exact(product, |index, exact, size_of_terms| {
            let exact = range.map_or(exact, |r| exact.clamp(r.min().into(), r.max().into()));
            let error = distance(result[index], exact);
            if error.is_infinite() || error > bound.relative * size_of_terms + bound.absolute {
                outside_bound += 1;
            }
            max_error = max_error.max(error);
            error_squares += error * error;
            if exact.is_finite() {
                exact_squares += exact * exact;
            }
        });
        let relative_error = match error_squares {
            0.0 => 0.0,
            _ => (error_squares / exact_squares).sqrt(),
        };
        Self { relative_error, max_error, outside_bound, passed: outside_bound == 0 }
    }
}

impl Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "against f64, the relative error is {:.2e} and the largest {:.2e}; ",
            self.relative_error, self.max_error
        )?;
        match self.outside_bound {
            0 => write!(f, "every element is within the bound"),
            count => write!(f, "elements outside the bound: {count}"),
        }
    }
}

/// Zero where both are the same special value, and infinite where only one is special.
fn distance(found: f32, exact: f64) -> f64 {
    if found.is_finite() && exact.is_finite() {
        (f64::from(found) - exact).abs()
    } else if found == exact as f32 || (found.is_nan() && exact.is_nan()) {
        0.0
    } else {
        f64::INFINITY
    }
}

/// Gives each element's position, its value and the sum of its terms' magnitudes. It works a row
/// at a time, so the exact result never has to fit in memory.
fn for_each_exact(product: &Product, mut visit: impl FnMut(usize, f64, f64)) {
    let [m, k, n] = product.sizes;
    let alpha = f64::from(product.alpha);
    let mut sums = vec![(0.0, 0.0); n];
    let mut index = 0;
    for (a, b) in product.pairs() {
        for row in 0..m {
            sums.fill((0.0, 0.0));
            for (step, &left) in a[row * k..][..k].iter().enumerate() {
                for ((sum, size), &right) in sums.iter_mut().zip(&b[step * n..][..n]) {
                    let term = f64::from(left) * f64::from(right);
                    *sum += term;
                    *size += term.abs();
                }
            }
            for &(sum, size) in &sums {
                let added = product.added(index);
                visit(index, alpha * sum + added, alpha.abs() * size + added.abs());
                index += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::product::Factor;
    use super::*;
    use crate::array::Array;

    #[test]
    fn a_result_outside_the_bound_fails() {
        let factor = |values: &[f32]| Factor {
            array: Array { shape: vec![2], values: values.to_vec() },
            transposed: false,
            name: String::new(),
        };
        // 1·4 − 2·6 = −8, from terms of size 16.
        let product = Product::new(factor(&[1.0, -2.0]), factor(&[4.0, 6.0]), 1.0, None).unwrap();
        let one = glesium::Device::cpu().full([1], 1.0f32).unwrap();
        let any_bound = one.matmul_error_bound(&one, &glesium::MatmulOptions::new()).unwrap();
        let passes = |value, relative, absolute| {
            let mut bound = any_bound;
            (bound.relative, bound.absolute) = (relative, absolute);
            Check::run(&product, &[value], None, &bound).passed
        };
        assert!(passes(-8.0, 0.0, 0.0));
        assert!(passes(-8.5, 1.0 / 64.0, 0.25));
        assert!(!passes(-8.5, 1.0 / 64.0, 0.0));
        assert!(!passes(-8.5, 0.0, 0.25));
        assert!(!passes(f32::NAN, 0.0, f64::INFINITY));
    }
}
