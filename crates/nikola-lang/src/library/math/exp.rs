//! Exponentials, as `2^n e^r` with `n` whole and `|r| <= ln(2) / 2`.

use super::coefficients::{EXP, EXP_M1, EXP2, LN_2};
use super::format::unless;
use super::wide::Wide;
use crate::trace::{Traced, Value};
use std::f64::consts::LOG2_E;

/// A whole number `n`, held in the low bits of a float as the exponent field of `2^n`.
#[derive(Clone, Copy)]
pub struct Exponent(Value);

impl Exponent {
    fn offset(like: Value) -> f64 {
        like.rounder() + like.bias() as f64
    }

    pub fn nearest(x: Value) -> Self {
        Self(x + Self::offset(x))
    }

    pub fn nearest_product(x: Value, factor: f64) -> Self {
        Self(x.mul_add(factor, Self::offset(x)))
    }

    pub fn value(self) -> Value {
        self.0 - Self::offset(self.0)
    }

    pub fn minus(self, whole: f64) -> Self {
        Self(self.0 - whole)
    }

    /// `2^n`, which must be a normal number.
    pub fn power(self) -> Value {
        (self.0.bits() << self.0.fraction_bits()).bitcast(self.0.scalar())
    }

    /// `fraction 2^n`, as the exponential of `x`. It is a normal number while `|x| <= normal`.
    fn scale(self, fraction: Value, x: Value, normal: f64) -> Traced<Value> {
        let [result] = unless(x.abs().gt(normal), [fraction * self.power()], || {
            // Each half is a normal number, so only the second product rounds.
            let half = Self::nearest_product(self.value(), 0.5);
            let scaled = fraction * half.power() * Self(self.0 - half.value()).power();
            let zero_or_infinity = x.at_least(0.0) * x.by_type(f32::MAX.into(), f64::MAX);
            [x.abs().gt(1.5 * normal).select(zero_or_infinity, scaled)]
        })?;
        Ok(result)
    }
}

/// `x` as `n ln 2 + r`.
pub struct Reduced {
    pub n: Exponent,
    /// Most of `r`, with no rounding error.
    pub exact: Value,
    /// `r` itself.
    pub r: Value,
}

impl Reduced {
    pub fn new(x: Value) -> Self {
        let n = Exponent::nearest_product(x, LOG2_E);
        let [high, low] = LN_2.parts(x);
        let exact = n.value().mul_add(-high, x);
        Self { n, exact, r: n.value().mul_add(-low, exact) }
    }

    /// `r - exact`.
    pub fn rest(&self) -> Value {
        let [_, low] = LN_2.parts(self.r);
        self.n.value() * -low
    }

    /// `e^r`.
    pub fn fraction(&self) -> Value {
        EXP.at(self.r).mul_add(self.r, 1.0).mul_add(self.r, 1.0)
    }

    fn exp(&self, x: Value) -> Traced<Value> {
        self.n.scale(self.fraction(), x, x.by_type(87.0, 708.0))
    }
}

pub fn exp(x: Value) -> Traced<Value> {
    Reduced::new(x).exp(x)
}

/// Where `x.high` is far out of range, `x.low` may be anything.
pub fn exp_of_wide(x: Wide) -> Traced<Value> {
    let reduced = Reduced::new(x.high);
    Reduced { r: reduced.exact + (reduced.rest() + x.low), ..reduced }.exp(x.high)
}

pub fn exp2(x: Value) -> Traced<Value> {
    let n = Exponent::nearest(x);
    let r = x - n.value();
    n.scale(EXP2.at(r).mul_add(r, 1.0), x, (x.bias() - 1) as f64)
}

pub fn exp_m1(x: Value) -> Value {
    let reduced = Reduced::new(x.at_least(-40.0).at_most(x.by_type(89.0, 710.0)));
    let Reduced { n, exact, r } = reduced;
    let tail = EXP_M1.at(r).mul_add(r * r, reduced.rest());
    // Half of the result comes first, since `2^n` may overflow where the result does not.
    let scale = n.minus(1.0).power();
    let half = scale.mul_add(tail, scale.mul_add(exact, scale - 0.5));
    (x * x).equals(0.0).select(x, half + half)
}
