//! The sine, cosine and tangent.

use super::angle::Angle;
use super::coefficients::{COS, SIN, TAN};
use super::wide::Wide;
use crate::trace::{Traced, Value};

/// The square, rounded once.
fn square(Wide { high, low }: Wide) -> Value {
    high.mul_add(high, (high + high) * low)
}

/// An unsigned integer whose top bit is the bit of `quarters` at `place`.
fn to_top(quarters: Value, place: i128) -> Value {
    quarters << (i128::from(quarters.scalar().bits()) - 1 - place)
}

fn is_odd(quarters: Value) -> Value {
    to_top(quarters, 0).bitcast(quarters.scalar().signed()).lt(0)
}

/// The sine and cosine of what is left of an angle.
fn sin_cos(rest: Wide) -> (Value, Value) {
    let z = square(rest);
    (rest.high + SIN.at(z).mul_add(rest.high * z, rest.low), COS.at(z).mul_add(z, 1.0))
}

pub fn sin(x: Value) -> Traced<Value> {
    let Angle { quarters, rest } = Angle::new(x.abs())?;
    let (sin, cos) = sin_cos(rest);
    Ok(is_odd(quarters).select(cos, sin).times_sign_of(to_top(quarters, 1) ^ x.bits()))
}

pub fn cos(x: Value) -> Traced<Value> {
    let Angle { quarters, rest } = Angle::new(x.abs())?;
    let (sin, cos) = sin_cos(rest);
    Ok(is_odd(quarters).select(sin, cos).times_sign_of(to_top(quarters + 1, 1)))
}

pub fn tan(x: Value) -> Traced<Value> {
    let Angle { quarters, rest } = Angle::new(x.abs())?;
    let z = square(rest);
    let tan = Wide::sum(rest.high, TAN.at(z).mul_add(rest.high * z, rest.low));
    // A quarter turn on it is `-1 / tan`, which one of Newton's steps rids of `tan`'s rounding.
    let guess = -1.0 / tan.high;
    let error = guess.mul_add(tan.low, guess.mul_add(tan.high, 1.0));
    Ok(is_odd(quarters).select(guess.mul_add(error, guess), tan.high).times_sign_of(x))
}
