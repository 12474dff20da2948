//! Takes a float apart into its exponent and its mantissa.

use super::format::{two_to, unless};
use crate::table::ScalarType;
use crate::trace::{Traced, Value};

/// `x` as `2^e m`, with `e` whole.
pub struct Split {
    /// `e`, in units of [`Split::unit`]. If `x` is not positive and finite, its logarithm.
    scaled_exponent: Value,
    /// `m`, which is finite whatever `x` is.
    pub mantissa: Value,
}

impl Split {
    /// The mantissa is from `least`, which is at most 1, to twice that.
    pub fn new(x: Value, least: f64) -> Traced<Self> {
        let is_abnormal = x.is_outside(two_to(1 - x.bias()), x.largest());
        let [scaled_exponent, mantissa] =
            unless(is_abnormal, Self::of_normal(x, least), || Self::of_abnormal(x, least))?;
        Ok(Self { scaled_exponent, mantissa })
    }

    /// An `f32`'s exponent is converted where it lies in the encoding, which saves a shift.
    fn unit(like: Value) -> f64 {
        like.by_type(two_to(-like.fraction_bits()), 1.0)
    }

    fn of_normal(x: Value, least: f64) -> [Value; 2] {
        let (ty, fraction_bits) = (x.scalar(), x.fraction_bits());
        if x.is_single() {
            let exponent = (x.bits() - x.bits_of(least)) & (-1 << fraction_bits);
            return [exponent.bitcast(ScalarType::I32).cast(ty), (x.bits() - exponent).bitcast(ty)];
        }
        // Few targets convert a 64-bit integer quickly, so it goes into the low bits of a float.
        let shifted = x.bits() + (x.bits_of(1.0) - x.bits_of(least));
        let biased = ((shifted >> fraction_bits) | x.bits_of(x.rounder())).bitcast(ty);
        let mantissa = (shifted & ((1 << fraction_bits) - 1)) + x.bits_of(least);
        [biased - (x.rounder() + x.bias() as f64), mantissa.bitcast(ty)]
    }

    fn of_abnormal(x: Value, least: f64) -> [Value; 2] {
        let boost = x.fraction_bits();
        let [exponent, mantissa] = Self::of_normal(x * two_to(boost), least);
        let exponent = x.lt(f64::INFINITY).select(exponent - boost as f64 / Self::unit(x), x);
        let exponent = x.equals(0.0).select(x.like(f64::NEG_INFINITY), exponent);
        [x.lt(0.0).select(x.like(f64::NAN), exponent), mantissa]
    }

    /// The split of `2x` where `condition` holds.
    pub fn doubled_if(self, condition: Value) -> Self {
        let raised = self.scaled_exponent + 1.0 / Self::unit(self.mantissa);
        Self { scaled_exponent: condition.select(raised, self.scaled_exponent), ..self }
    }

    /// `e factor`, for a constant factor.
    pub fn exponent_times(&self, factor: Value) -> Value {
        self.scaled_exponent * (factor * Self::unit(factor))
    }

    /// `e factor + addend`, for a constant factor.
    pub fn exponent_mul_add(&self, factor: Value, addend: Value) -> Value {
        self.scaled_exponent.mul_add(factor * Self::unit(factor), addend)
    }
}
