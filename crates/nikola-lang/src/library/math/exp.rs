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

    /// `fraction 2^n`, rounded once, for any `n`. Where `n` is far out of range, as it is when the
    /// argument was too large to reduce, `fraction` is ignored.
    fn scale(self, fraction: Value) -> Traced<Value> {
        let (offset, bias) = (Self::offset(fraction), fraction.bias() as f64);
        let is_extreme = self.0.is_outside(offset + 1.0 - bias, offset + bias);
        // The rare arm reads only what it replaces: anything more would be spilled from registers.
        let [rest, fraction] = unless(is_extreme, [self.0, fraction], || {
            let limit = (1.5 * bias).round();
            let capped = self.0.at_least(offset - limit).at_most(offset + limit);
            let half = Self(capped.mul_add(0.5, 0.5 * offset));
            let is_far = (capped - offset).abs().ge(limit);
            [capped - half.value(), is_far.select(fraction.like(1.0), fraction) * half.power()]
        })?;
        Ok(fraction * Self(rest).power())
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

    fn exp(&self) -> Traced<Value> {
        self.n.scale(self.fraction())
    }
}

pub fn exp(x: Value) -> Traced<Value> {
    Reduced::new(x).exp()
}

/// Where `x.high` is far out of range, `x.low` may be anything.
pub fn exp_of_wide(x: Wide) -> Traced<Value> {
    let reduced = Reduced::new(x.high);
    Reduced { r: reduced.exact + (reduced.rest() + x.low), ..reduced }.exp()
}

pub fn exp2(x: Value) -> Traced<Value> {
    let n = Exponent::nearest(x);
    let r = x - n.value();
    n.scale(EXP2.at(r).mul_add(r, 1.0))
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
