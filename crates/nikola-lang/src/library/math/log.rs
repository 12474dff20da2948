//! Logarithms, from `x = 2^e (1 + f)` with `e` whole and `f` small.

use super::coefficients::{LN_2, LN_QUOTIENT, LN_SERIES, LOG2_E, LOG10_2, LOG10_E};
use super::format::Table;
use super::split::Split;
use crate::trace::{Traced, Value};
use std::f64::consts::FRAC_1_SQRT_2;

pub fn split(x: Value) -> Traced<Split> {
    Split::new(x, x.by_type(2.0 / 3.0, FRAC_1_SQRT_2))
}

/// `ln(1 + f) - f + small`.
fn tail(f: Value, small: Value) -> Value {
    if f.is_single() {
        return LN_SERIES.at(f).mul_add(f * f, small);
    }
    // A series in `f` would need three times the terms. As 2s = f - f^2/2 + s f^2/2, the rounding
    // of `s` touches only a small part of the result.
    let s = f / (f + 2.0);
    let (z, half) = (s * s, 0.5 * f);
    half.mul_add(-f, s.mul_add(LN_QUOTIENT.at(z).mul_add(z, half * f), small))
}

/// `ln(x) + small`, of the split of `x`.
fn ln_plus(x: &Split, small: Option<Value>) -> Value {
    let f = x.mantissa - 1.0;
    let [high, low] = LN_2.parts(f);
    let ln_mantissa = match (small, f.is_single()) {
        // The nearest `f32` to ln 2 happens to be close enough without its low part.
        (None, true) => tail(f, f),
        (Some(small), true) => f + tail(f, small),
        (None, false) => f + tail(f, x.exponent_times(low)),
        (Some(small), false) => f + tail(f, x.exponent_mul_add(low, small)),
    };
    x.exponent_mul_add(high, ln_mantissa)
}

pub fn ln(x: Value) -> Traced<Value> {
    Ok(ln_plus(&split(x)?, None))
}

/// `ln(x (1 + error))`, for the relative `error` of a rounded `x`. An `error` that is not small, as
/// when it comes of an infinite or zero `x`, is ignored.
pub fn ln_corrected(x: &Split, error: Value) -> Value {
    ln_plus(x, Some(error.abs().lt(1e-6).select(error, error.like(0.0))))
}

pub fn ln_1p(x: Value) -> Traced<Value> {
    let sum = x + 1.0;
    let logarithm = ln_corrected(&split(sum)?, (x - (sum - 1.0)) / sum);
    Ok(x.equals(0.0).select(x, logarithm))
}

/// `ln(mantissa) factor + small`.
fn scaled_ln(mantissa: Value, factor: &Table, small: Value) -> Value {
    let f = mantissa - 1.0;
    let [high, low] = factor.parts(f);
    f.mul_add(high, tail(f, f * (low / high)).mul_add(high, small))
}

pub fn log2(x: Value) -> Traced<Value> {
    let split = split(x)?;
    Ok(split.exponent_mul_add(x.like(1.0), scaled_ln(split.mantissa, &LOG2_E, x.like(0.0))))
}

pub fn log10(x: Value) -> Traced<Value> {
    let split = split(x)?;
    let [high, low] = LOG10_2.parts(x);
    Ok(split.exponent_mul_add(high, scaled_ln(split.mantissa, &LOG10_E, split.exponent_times(low))))
}
