//! The inverse sine, cosine and tangent: each is some quarter turns plus an odd polynomial.

use super::coefficients::{ASIN, ATAN, HALF_PI, HALF_PI_COARSE};
use super::format::Table;
use crate::trace::Value;

/// `quarters pi/2 + v + v z P(z)`.
fn angle(quarters: Value, v: Value, z: Value, polynomial: &Table, half_pi: &Table) -> Value {
    let [high, low] = half_pi.parts(v);
    quarters.mul_add(high, v) + polynomial.at(z).mul_add(v * z, quarters * low)
}

/// Whether `|x|` is above 1/2, and the square of the sine to take instead: there
/// `acos |x| = 2 asin sqrt(z)`, and otherwise `z = x^2`.
fn half_angle(x: Value) -> (Value, Value) {
    let is_steep = x.abs().gt(0.5);
    (is_steep, is_steep.select(x.abs().mul_add(-0.5, 0.5), x * x))
}

pub fn asin(x: Value) -> Value {
    let (is_steep, z) = half_angle(x);
    let quarters = is_steep.select(x.like(1.0), x.like(0.0));
    let v = is_steep.select(-2.0 * z.sqrt(), x.abs());
    // `pi/2 + v` could be above 1, and so round coarsely, where the result is below 1.
    angle(quarters, v, z, &ASIN, &HALF_PI_COARSE).times_sign_of(x)
}

pub fn acos(x: Value) -> Value {
    let (is_steep, z) = half_angle(x);
    let sign = x.like(1.0).times_sign_of(x);
    let quarters = is_steep.select(1.0 - sign, x.like(1.0));
    angle(quarters, is_steep.select((sign + sign) * z.sqrt(), -x), z, &ASIN, &HALF_PI)
}

pub fn atan(x: Value) -> Value {
    let is_steep = x.abs().ge(1.0);
    let quarters = is_steep.select(x.like(1.0), x.like(0.0));
    let v = is_steep.select(-1.0 / x.abs(), x.abs());
    angle(quarters, v, v * v, &ATAN, &HALF_PI).times_sign_of(x)
}

pub fn atan2(y: Value, x: Value) -> Value {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise.ge(run) & rise.gt(0.0);
    let slope = is_steep.select(-run, rise) / is_steep.select(rise, run);
    // Two zeros lie along the axis, and two infinities along the diagonal.
    let slope = rise.equals(run).select(is_steep.select(x.like(-1.0), run), slope);
    let quarters = is_steep.select(x.like(1.0), 1.0 - x.like(1.0).times_sign_of(x));
    angle(quarters, slope.times_sign_of(x), slope * slope, &ATAN, &HALF_PI).times_sign_of(y)
}
