//! The math functions, defined from the primitive operations, so that every target agrees.
//!
//! Each reduces its argument to a short interval, and evaluates a polynomial there. Rare arguments
//! are put right in a branch, which a vector skips when none of its lanes needs it.
//!
//! Every rounding counts: nothing here is regrouped or fused, in either math mode. Targets encode
//! NaN differently, so the bits of a NaN may only flow into a result that is NaN whatever they are.

#[rustfmt::skip]
mod coefficients;
mod erf;
mod exp;
mod format;
mod log;

use crate::table::MathFunction;
use crate::trace::{Traced, Value};

/// Traces the definition of `function` on scalar operands of one float type.
pub fn define(function: MathFunction, operands: &[Value]) -> Traced<Value> {
    use MathFunction::*;
    let x = operands[0];
    match function {
        Exp => exp::exp(x),
        Ln => log::ln(x),
        Erf => Ok(erf::erf(x)),
    }
}
