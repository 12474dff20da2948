//! Logarithms, from `x = 2^e (1 + f)` with `e` whole and `f` small.

use super::coefficients::{LN_2, LN_QUOTIENT, LN_SERIES};
use crate::library::control::cond;
use crate::table::ScalarType;
use crate::trace::{Traced, Value};
use std::f64::consts::FRAC_1_SQRT_2;

/// `x` as `2^e m`, where `m` is from `least` to twice that.
struct Split {
    /// `e`, in units of [`exponent_unit`]. If `x` is not positive and finite, its logarithm.
    exponent: Value,
    /// `m`, which is always finite.
    mantissa: Value,
}

/// An `f32`'s exponent is converted where it lies in the encoding, which saves a shift.
fn exponent_unit(x: Value) -> f64 {
    x.by_type(1.0 / f64::from(1 << 23), 1.0)
}

impl Split {
    fn of_normal(x: Value, least: f64) -> Self {
        let (ty, fraction_bits) = (x.scalar(), x.fraction_bits());
        if x.is_single() {
            let exponent = (x.bits() - x.bits_of(least)) & (-1 << fraction_bits);
            let mantissa = (x.bits() - exponent).bitcast(ty);
            return Self { exponent: exponent.bitcast(ScalarType::I32).cast(ty), mantissa };
        }
        // Few targets convert a 64-bit integer quickly, so it goes into the low bits of a float.
        let shifted = x.bits() + (x.bits_of(1.0) - x.bits_of(least));
        let biased = ((shifted >> fraction_bits) | x.bits_of(x.rounder())).bitcast(ty);
        Self {
            exponent: biased - (x.rounder() + x.bias() as f64),
            mantissa: ((shifted & ((1 << fraction_bits) - 1)) + x.bits_of(least)).bitcast(ty),
        }
    }

    fn of_abnormal(x: Value, least: f64) -> Self {
        let boost = x.fraction_bits();
        let Self { exponent, mantissa } = Self::of_normal(x * (1i128 << boost) as f64, least);
        let exponent = exponent - boost as f64 / exponent_unit(x);
        let exponent = x.lt(f64::INFINITY).select(exponent, x);
        let exponent = x.equals(0.0).select(x.like(f64::NEG_INFINITY), exponent);
        Self { exponent: x.lt(0.0).select(x.like(f64::NAN), exponent), mantissa }
    }

    fn new(x: Value, least: f64) -> Traced<Self> {
        // One more in the exponent field takes infinity and NaN past the largest signed integer.
        let step = 1 << x.fraction_bits();
        let is_abnormal = (x.bitcast(x.scalar().signed()) + step).lt(2 * step);
        let fields = |split: Self| Ok(vec![split.exponent, split.mantissa]);
        let normal = Self::of_normal(x, least);
        let chosen = cond(is_abnormal, &|_| fields(Self::of_abnormal(x, least)), &|_| {
            fields(Self { ..normal })
        })?;
        Ok(Self { exponent: chosen[0], mantissa: chosen[1] })
    }
}

pub fn ln(x: Value) -> Traced<Value> {
    let Split { exponent, mantissa } = Split::new(x, x.by_type(2.0 / 3.0, FRAC_1_SQRT_2))?;
    let [high, low] = LN_2.parts(x);
    let f = mantissa - 1.0;
    if x.is_single() {
        // The nearest `f32` to ln 2 happens to be close enough without its low part.
        return Ok(exponent.mul_add(high * exponent_unit(x), LN_SERIES.at(f).mul_add(f * f, f)));
    }
    // A series in `f` would need three times the terms. As 2s = f - f^2/2 + s f^2/2, the rounding
    // of `s` touches only a small part of the result.
    let s = f / (mantissa + 1.0);
    let (z, half_square) = (s * s, 0.5 * f * f);
    let tail = s.mul_add(LN_QUOTIENT.at(z).mul_add(z, half_square), exponent * low);
    Ok(exponent.mul_add(high, f + (0.5 * f).mul_add(-f, tail)))
}
