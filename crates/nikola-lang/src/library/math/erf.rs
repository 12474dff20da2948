//! The error function.

use super::coefficients::{ERF_LARGE, ERF_SMALL};
use crate::trace::Value;

/// Both pieces are common, so it computes both.
pub fn erf(x: Value) -> Value {
    let small = ERF_SMALL.at(x * x).mul_add(x, x);
    // The fourth root of `1 - erf` is tame enough for a polynomial, which spares an exponential.
    let beyond_one = x.abs() - 1.0;
    let root = ERF_LARGE.at(beyond_one.at_most(x.by_type(3.0, 5.0)));
    let square = root * root;
    let large = square.mul_add(-square, 1.0).times_sign_of(x);
    beyond_one.lt(0.0).select(small, large)
}
