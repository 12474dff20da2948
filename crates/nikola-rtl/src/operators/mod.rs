//! The pipelined operators. Each has the ports `clk`, `enable`, `a`, `b` and `c` as far as it has
//! operands, and `y`. It moves one step in each clock in which `enable` is high, and has no reset.

use crate::module::Module;
use nikola_core::ir::{ScalarOp, ScalarType};

/// An instance of a module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operator {
    pub module: &'static Module,
    pub parameters: Vec<(&'static str, u32)>,
    /// The steps from its operands, which come from registers, to `y`, which is one. At least 1.
    pub latency: u32,
    /// About what it takes of an ECP5.
    pub luts: u32,
    pub dsps: u32,
}

/// `Add`, `Mul`, `Div`, `Sqrt`, `MulAdd`, `Floor`, `Ceil`, `Trunc` or `RoundEven` on the float `ty`,
/// or a `Cast` of it to any other number. A result that is NaN may be any NaN.
pub fn on_floats(op: ScalarOp, ty: ScalarType) -> Operator {
    todo!("{op:?} {ty}")
}

/// The float of type `to` that is nearest to an integer of `bits`, from 1 to 64.
pub fn int_to_float(bits: u32, is_signed: bool, to: ScalarType) -> Operator {
    todo!("{bits} {is_signed} {to}")
}

/// Unsigned division, of 1 to 64 bits each. `y` is the remainder, in `divisor_bits`, above the
/// quotient, in `dividend_bits`. After a division by zero it is any known value.
pub fn divide(dividend_bits: u32, divisor_bits: u32) -> Operator {
    todo!("{dividend_bits} {divisor_bits}")
}
