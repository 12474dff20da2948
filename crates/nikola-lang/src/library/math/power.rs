//! Powers and logarithms of any base, from a logarithm of extra precision.
//!
//! `x^y = e^(y ln x)` multiplies the relative error of `ln x` by `y ln x`, which reaches 745.

use super::coefficients::{LN_2_SHORT, LN_PRECISE, TWO_THIRDS};
use super::exp::exp_of_wide;
use super::format::unless;
use super::split::Split;
use super::wide::Wide;
use crate::trace::{Traced, Value};
use std::f64::consts::FRAC_1_SQRT_2;

/// `ln x`, with some 11 bits to spare. If the high part is not finite, the low part is NaN.
fn precise_ln(x: Value) -> Traced<Wide> {
    let split = Split::new(x, FRAC_1_SQRT_2)?;
    let f = split.mantissa - 1.0;
    let reciprocal = (f + 2.0).recip();
    let s = f * reciprocal;
    let s_error = s.mul_add(-f, s.mul_add(-2.0, f)) * reciprocal;

    // ln(1 + f) = 2s + s^3 (2/3 + s^2 P(s^2)), and its slope in `s` is 2 (1 + s^2 + s^4 + …).
    let square = Wide::product(s, s);
    let (z, cube) = (square.high, square.times(s));
    let [high, low] = TWO_THIRDS.parts(x);
    let series = Wide::mul_add(z, LN_PRECISE.at(z), high).plus(low);
    let ln_mantissa = Wide::mul_add(cube.high, series.high, s + s);
    let cross = cube.high.mul_add(series.low, cube.low.mul_add(series.high, ln_mantissa.low));
    let rest = s_error.mul_add(z.mul_add(2.0, 2.0).mul_add(z, 2.0), cross);

    let [high, low] = LN_2_SHORT.parts(x);
    let sum = Wide::sum(split.exponent_times(high), ln_mantissa.high);
    Ok(sum.plus(split.exponent_mul_add(low, rest)))
}

pub fn powf(x: Value, y: Value) -> Traced<Value> {
    let magnitude = exp_of_wide(precise_ln(x.abs())?.times(y))?;
    let [power] = unless(x.le(0.0) | magnitude.is_nan(), [magnitude], || {
        // These multiply zero by infinity or NaN.
        let is_one = y.equals(0.0) | x.equals(1.0) | (x.equals(-1.0) & y.is_infinite());
        let magnitude = is_one.select(x.like(1.0), magnitude);
        let is_whole = |number: Value| number.trunc().equals(number);
        let is_odd = is_whole(y) & !is_whole(0.5 * y);
        let is_complex = x.lt(0.0) & x.is_finite() & !is_whole(y);
        let signed = is_odd.select(magnitude.times_sign_of(x), magnitude);
        [is_complex.select(x.like(f64::NAN), signed)]
    })?;
    Ok(power)
}

pub fn log(x: Value, base: Value) -> Traced<Value> {
    let (above, below) = (precise_ln(x)?, precise_ln(base)?);
    let (quotient, remainder) = above.divide(below);
    let correction = remainder / (below.high + below.low);
    // A quotient that is zero or not finite has a correction of zero or NaN, and needs none.
    Ok(correction.abs().gt(0.0).select(quotient + correction, quotient))
}
