//! The pipelined operators. Each has the ports `clk`, `enable`, `a`, `b` and `c` as far as it has
//! operands, and `y`. It moves one step in each clock in which `enable` is high, and has no reset.

mod modules;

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

impl Operator {
    pub fn divides_ints(&self) -> bool {
        self.module.name == modules::DIVIDE_INTS.name
    }
}

/// `Add`, `Mul`, `Div`, `Sqrt`, `MulAdd`, `Floor`, `Ceil`, `Trunc` or `RoundEven` on the float `ty`,
/// or a `Cast` of it to any other number. A result that is NaN may be any NaN.
pub fn on_floats(op: ScalarOp, ty: ScalarType) -> Operator {
    let (exponent, fraction) = fields(ty);
    // The LUTs are those of `f32`, and then of `f64`, as `scripts/bench-rtl all` counts them.
    let operator = |module, more: &[(&'static str, u32)], latency, luts: [u32; 2]| Operator {
        module,
        parameters: [&[("EXPONENT", exponent), ("FRACTION", fraction)], more].concat(),
        latency,
        luts: luts[usize::from(ty == ScalarType::F64)],
        dsps: 0,
    };
    let integral = |mode, luts| operator(&modules::INTEGRAL, &[("MODE", mode)], 3, luts);
    let dsps = (fraction + 1).div_ceil(DSP_BITS).pow(2);
    match op {
        ScalarOp::Add => operator(&modules::ADD, &[], 6, [630, 1360]),
        ScalarOp::Mul => Operator { dsps, ..operator(&modules::MULTIPLY, &[], 7, [510, 1310]) },
        ScalarOp::MulAdd => {
            Operator { dsps, ..operator(&modules::MULTIPLY_ADD, &[], 9, [1740, 4170]) }
        }
        ScalarOp::Div => operator(&modules::DIVIDE, &[], fraction + 8, [2010, 7470]),
        ScalarOp::Sqrt => operator(&modules::SQRT, &[], fraction + 5, [1030, 3830]),
        ScalarOp::RoundEven => integral(0, [250, 510]),
        ScalarOp::Floor => integral(1, [190, 390]),
        ScalarOp::Ceil => integral(2, [190, 390]),
        ScalarOp::Trunc => integral(3, [70, 140]),
        ScalarOp::Cast(to) if to.is_int() => {
            let more = [("BITS", to.bits()), ("IS_SIGNED", to.is_signed().into())];
            operator(&modules::TO_INT, &more, 3, [50 + 11 * to.bits() / 2, 35 + 8 * to.bits()])
        }
        ScalarOp::Cast(to) if to.is_float() && to != ty => {
            let (to_exponent, to_fraction) = fields(to);
            let more = [("TO_EXPONENT", to_exponent), ("TO_FRACTION", to_fraction)];
            let (module, latency) =
                if to == ScalarType::F64 { (&modules::WIDEN, 3) } else { (&modules::NARROW, 5) };
            operator(module, &more, latency, [170, 240])
        }
        _ => panic!("there is no operator for {op:?} on {ty}"),
    }
}

/// The float of type `to` that is nearest to an integer of `bits`, from 1 to 64.
pub fn int_to_float(bits: u32, is_signed: bool, to: ScalarType) -> Operator {
    assert!((1..=64).contains(&bits), "there is no conversion from {bits} bits");
    let (exponent, fraction) = fields(to);
    Operator {
        module: &modules::FROM_INT,
        parameters: vec![
            ("EXPONENT", exponent),
            ("FRACTION", fraction),
            ("BITS", bits),
            ("IS_SIGNED", is_signed.into()),
        ],
        latency: 4,
        luts: 35 + bits * (8 + 2 * u32::from(is_signed)),
        dsps: 0,
    }
}

/// Unsigned division, of 1 to 64 bits each. `y` is the remainder, in `divisor_bits`, above the
/// quotient, in `dividend_bits`. After a division by zero it is any known value.
pub fn divide(dividend_bits: u32, divisor_bits: u32) -> Operator {
    assert!(
        (1..=64).contains(&dividend_bits) && (1..=64).contains(&divisor_bits),
        "there is no division of {dividend_bits} bits by {divisor_bits}"
    );
    Operator {
        module: &modules::DIVIDE_INTS,
        parameters: vec![("DIVIDEND_BITS", dividend_bits), ("DIVISOR_BITS", divisor_bits)],
        latency: dividend_bits,
        // A step subtracts and selects, as wide as the remainder can be by then.
        luts: (1..=dividend_bits)
            .map(|step| 2 * step.min(divisor_bits) + divisor_bits / 4 + 3)
            .sum(),
        dsps: 0,
    }
}

/// The width of a hard multiplier's operands: `LIMB` in `nk_float_product.v`.
const DSP_BITS: u32 = 18;

/// The bits of a float's exponent, and of its fraction.
fn fields(ty: ScalarType) -> (u32, u32) {
    match ty {
        ScalarType::F32 => (8, 23),
        ScalarType::F64 => (11, 52),
        _ => panic!("{ty} is not a float"),
    }
}
