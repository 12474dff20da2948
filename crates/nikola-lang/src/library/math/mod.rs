//! The math functions, defined from the primitive operations, so that every target agrees.
//!
//! Each reduces its argument to a short interval, and evaluates a polynomial there. Rare arguments
//! are put right in a branch, which a vector skips when none of its lanes needs it.
//!
//! Every rounding counts: nothing here is regrouped or fused, in either math mode. Targets encode
//! NaN differently, so the bits of a NaN may only flow into a result that is NaN whatever they are.

mod angle;
#[rustfmt::skip]
mod coefficients;
mod erf;
mod exp;
mod format;
mod hyperbolic;
mod inverse_trig;
mod log;
mod power;
mod root;
mod split;
mod trig;
mod wide;

use crate::table::MathFunction;
use crate::trace::{Traced, Value};

/// Traces the definition of `function` on scalar operands of one float type.
pub fn define(function: MathFunction, operands: &[Value]) -> Traced<Value> {
    use MathFunction::*;
    let x = operands[0];
    Ok(match function {
        Exp => exp::exp(x)?,
        Exp2 => exp::exp2(x)?,
        ExpM1 => exp::exp_m1(x),
        Ln => log::ln(x)?,
        Log2 => log::log2(x)?,
        Log10 => log::log10(x)?,
        Ln1p => log::ln_1p(x)?,
        Log => power::log(x, operands[1])?,
        Powf => power::powf(x, operands[1])?,
        Cbrt => root::cbrt(x)?,
        Hypot => root::hypot(x, operands[1])?,
        Sin => trig::sin(x)?,
        Cos => trig::cos(x)?,
        Tan => trig::tan(x)?,
        Asin => inverse_trig::asin(x),
        Acos => inverse_trig::acos(x),
        Atan => inverse_trig::atan(x),
        Atan2 => inverse_trig::atan2(x, operands[1]),
        Sinh => hyperbolic::sinh(x),
        Cosh => hyperbolic::cosh(x),
        Tanh => hyperbolic::tanh(x),
        Asinh => hyperbolic::asinh(x)?,
        Acosh => hyperbolic::acosh(x)?,
        Atanh => hyperbolic::atanh(x)?,
        Erf => erf::erf(x),
    })
}
