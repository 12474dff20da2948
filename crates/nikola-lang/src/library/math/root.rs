//! The cube root and the hypotenuse.

use super::coefficients::{CBRT, CBRT_2};
use super::exp::Exponent;
use super::format::{two_to, unless};
use super::split::Split;
use crate::trace::{Traced, Value};

pub fn cbrt(x: Value) -> Traced<Value> {
    let split = Split::new(x.abs(), 1.0)?;
    let exponent = split.exponent_times(x.like(1.0));
    let third = Exponent::nearest_product(exponent, 1.0 / 3.0);
    let left_over = third.value().mul_add(-3.0, exponent);
    let cube = split.mantissa * Exponent::nearest(left_over).power();

    // The guess has 16 good bits, and each of Newton's steps doubles them.
    let mut root = CBRT.at(split.mantissa) * CBRT_2.at(left_over);
    for _ in 0..x.by_type(1, 2) {
        let square = root * root;
        root = root + square.mul_add(-root, cube) / (3.0 * square);
    }
    Ok(exponent.is_finite().select((root * third.power()).times_sign_of(x), x))
}

pub fn hypot(x: Value, y: Value) -> Traced<Value> {
    // Not fused, so that the operands commute.
    let sum_of_squares = |x: Value, y: Value| x * x + y * y;
    let sum = sum_of_squares(x, y);
    let is_extreme = sum.is_outside(two_to(x.by_type(-100, -960)), x.largest());
    let [length] = unless(is_extreme, [sum.sqrt()], || {
        let shift = x.by_type(90, 600);
        let scale = sum.gt(1.0).select(x.like(two_to(-shift)), x.like(two_to(shift)));
        let length = sum_of_squares(x * scale, y * scale).sqrt() / scale;
        [(x.is_infinite() | y.is_infinite()).select(x.like(f64::INFINITY), length)]
    })?;
    Ok(length)
}
