//! The math functions, defined from the primitive operations, so that every target agrees.

use crate::table::MathFunction;
use crate::trace::{Traced, Value};

/// Traces the definition of `function` on scalar operands of one float type.
pub fn define(function: MathFunction, operands: &[Value]) -> Traced<Value> {
    match function {
        MathFunction::Exp => Ok(1.0 + operands[0]),
    }
}
