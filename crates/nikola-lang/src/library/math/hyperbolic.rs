//! The hyperbolic functions and their inverses.

use super::coefficients::{EXP_M1, TANH};
use super::exp::{Exponent, Reduced};
use super::format::{horner, two_to};
use super::log::{ln_corrected, split};
use super::wide::Wide;
use crate::trace::{Traced, Value};

/// `|x|` as `n ln 2 + r`, so that `e^±|x| / 4` is `rising e^r` or `falling e^-r`.
///
/// Half of each result comes first, since `e^x / 2` may not overflow where `2^n / 2` does.
struct Halves {
    reduced: Reduced,
    rising: Value,
    falling: Value,
}

impl Halves {
    fn new(x: Value) -> Self {
        let reduced = Reduced::new(x.abs().at_most(x.by_type(89.5, 710.6)));
        // Beyond this the falling part is lost in the sum, and would soon underflow.
        let capped = reduced.n.value().at_most(60.0);
        let falling = Exponent::nearest(-2.0 - capped).power();
        Self { rising: reduced.n.minus(2.0).power(), falling, reduced }
    }

    /// `even (cosh r - 1) + odd (sinh r - exact) + small`, with `exact` most of `r`.
    fn tail(&self, even: Value, odd: Value, small: Value) -> Value {
        let (r, terms) = (self.reduced.r, EXP_M1.values(even));
        let every_other = |first: usize| {
            horner(&Vec::from_iter(terms[first..].iter().copied().step_by(2)), r * r)
        };
        let series = even.mul_add(every_other(0), odd * r * every_other(1));
        series.mul_add(r * r, odd.mul_add(self.reduced.rest(), small))
    }
}

pub fn sinh(x: Value) -> Value {
    let halves = Halves::new(x);
    let (sum, difference) = (halves.rising + halves.falling, halves.rising - halves.falling);
    let tail = halves.tail(difference, sum, x.like(0.0));
    let half = sum.mul_add(halves.reduced.exact, difference) + tail;
    x.is_tiny().select(x, (half + half).times_sign_of(x))
}

pub fn cosh(x: Value) -> Value {
    let halves = Halves::new(x);
    let (sum, difference) = (halves.rising + halves.falling, halves.rising - halves.falling);
    let tail = halves.tail(sum, difference, halves.falling);
    let half = halves.rising + difference.mul_add(halves.reduced.exact, tail);
    half + half
}

pub fn tanh(x: Value) -> Value {
    let size = x.abs();
    let small = TANH.at(x * x).mul_add(size * (x * x), size);
    let doubled = Reduced::new(2.0 * size.at_most(20.0));
    let large = 1.0 - 2.0 / doubled.fraction().mul_add(doubled.n.power(), 1.0);
    size.lt(0.625).select(small, large).times_sign_of(x)
}

/// `ln(x + sqrt(square))`, where `square` is `x^2 ± 1`. `add` adds `x` to the root exactly.
fn ln_plus_root(x: Value, square: Wide, add: impl Fn(Value) -> Wide) -> Traced<Value> {
    let root = (square.high + square.low).sqrt();
    let root_error = (root.mul_add(-root, square.high) + square.low) / (root + root);
    let sum = add(root).plus(root_error);
    // From here on the 1 is lost, and the sum is `2x`, which may overflow.
    let is_large = x.gt(two_to(x.by_type(11, 26)));
    let split = split(is_large.select(x, sum.high))?.doubled_if(is_large);
    Ok(ln_corrected(&split, is_large.select(x.like(0.0), sum.low / sum.high)))
}

pub fn asinh(x: Value) -> Traced<Value> {
    let size = x.abs();
    // The 1 need not be the larger: it is enough that subtracting it from the sum is exact.
    let square = Wide::mul_add(size, size, x.like(1.0));
    let logarithm = ln_plus_root(size, square, |root| Wide::sum(root, size))?;
    Ok(x.is_tiny().select(x, logarithm.times_sign_of(x)))
}

pub fn acosh(x: Value) -> Traced<Value> {
    let Wide { high, low } = Wide::product(x, x);
    let logarithm = ln_plus_root(x, Wide { high: high - 1.0, low }, |root| Wide::sum(x, root))?;
    Ok(x.lt(1.0).select(x.like(f64::NAN), logarithm))
}

/// `ln((1 + x) / (1 - x)) / 2`.
pub fn atanh(x: Value) -> Traced<Value> {
    let (above, below) = (Wide::sum(x.like(1.0), x.abs()), Wide::sum(x.like(1.0), -x.abs()));
    let (quotient, remainder) = above.divide(below);
    let logarithm = ln_corrected(&split(quotient)?, remainder / above.high);
    Ok(x.is_tiny().select(x, (0.5 * logarithm).times_sign_of(x)))
}
