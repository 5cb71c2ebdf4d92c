//! `+`, `-`, `*` and `/`, which give a `Result`.
//!
//! None takes an owned tensor on its left: with `std::ops::Add` in scope, that would capture calls of `x.add(..)`.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::table::Operator;
use crate::{Operand, Result, Tensor};

fn with_number_first(name: &str, number: Operand<'_>, tensor: &Tensor) -> Result<Tensor> {
    Operator::named(name).apply_to(tensor, &[number, tensor.into()])
}

macro_rules! symbols {
    ($($trait:ident $method:ident),*) => {$(
        impl<'a, T: Into<Operand<'a>>> $trait<T> for &Tensor {
            type Output = Result<Tensor>;

            fn $method(self, right: T) -> Self::Output {
                Tensor::$method(self, right)
            }
        }

        symbols!(@one $trait $method, &Tensor, Tensor, |left, right| Tensor::$method(left, &right));
        symbols!(@one $trait $method, &Tensor, Result<Tensor>, |left, right| Tensor::$method(left, &right?));
        symbols!(@one $trait $method, Result<Tensor>, &Tensor, |left, right| Tensor::$method(&left?, right));
        symbols!(@one $trait $method, Result<Tensor>, Tensor, |left, right| Tensor::$method(&left?, &right));
        // One type for each kind of literal, so that `1.0 - &a` needs no annotation.
        symbols!(@number $trait $method, f32);
        symbols!(@number $trait $method, i32);
    )*};
    (@number $trait:ident $method:ident, $number:ty) => {
        symbols!(@one $trait $method, $number, &Tensor, |left, right| with_number_first(stringify!($method), left.into(), right));
        symbols!(@one $trait $method, $number, Tensor, |left, right| with_number_first(stringify!($method), left.into(), &right));
    };
    (@one $trait:ident $method:ident, $left:ty, $right:ty, |$a:ident, $b:ident| $body:expr) => {
        impl $trait<$right> for $left {
            type Output = Result<Tensor>;

            fn $method(self, $b: $right) -> Self::Output {
                let $a = self;
                $body
            }
        }
    };
}

symbols!(Add add, Sub sub, Mul mul, Div div);

impl Neg for &Tensor {
    type Output = Result<Tensor>;

    fn neg(self) -> Self::Output {
        Tensor::neg(self)
    }
}
