//! Exponentials, as `2^n e^r` with `n` whole and `|r| <= ln(2) / 2`.

use super::coefficients::{EXP, LN_2};
use super::format::unless;
use crate::trace::{Traced, Value};
use std::f64::consts::LOG2_E;

/// A whole number `n`, held in the low bits of a float as the exponent field of `2^n`.
#[derive(Clone, Copy)]
struct Exponent(Value);

impl Exponent {
    fn offset(like: Value) -> f64 {
        like.rounder() + like.bias() as f64
    }

    /// The nearest to `x * factor`.
    fn nearest(x: Value, factor: f64) -> Self {
        Self(x.mul_add(factor, Self::offset(x)))
    }

    fn value(self) -> Value {
        self.0 - Self::offset(self.0)
    }

    /// `2^n`, which must be a normal number.
    fn power(self) -> Value {
        (self.0.bits() << self.0.fraction_bits()).bitcast(self.0.scalar())
    }

    /// `x 2^n`, rounded once, for `x` near 1 and `n` up to nearly twice the largest exponent.
    fn scale(self, x: Value) -> Value {
        let half = Self::nearest(self.value(), 0.5);
        x * half.power() * Self(self.0 - half.value()).power()
    }
}

/// `result`, or what it rounds to where `x` is so far out that its reduction means nothing.
fn saturated(x: Value, limit: f64, result: Value) -> Value {
    x.abs().gt(limit).select(x.at_least(0.0) * x.by_type(f32::MAX.into(), f64::MAX), result)
}

pub fn exp(x: Value) -> Traced<Value> {
    let n = Exponent::nearest(x, LOG2_E);
    let [high, low] = LN_2.parts(x);
    let r = n.value().mul_add(-low, n.value().mul_add(-high, x));
    let fraction = EXP.at(r).mul_add(r, 1.0).mul_add(r, 1.0);
    let is_extreme = x.abs().gt(x.by_type(87.0, 708.0));
    unless(is_extreme, fraction * n.power(), || {
        saturated(x, x.by_type(110.0, 750.0), n.scale(fraction))
    })
}
