//! The value of each scalar operation. The interpreter and constant folding both come here.

use super::{Constant, ScalarOp, ScalarOp::*, ScalarType};
use std::cmp::Ordering;

impl ScalarOp {
    /// The result on well-typed operands. `None` for an integer division by zero, and for a math
    /// function, which has a value only through its definition.
    #[inline]
    pub fn evaluate(self, operands: &[Constant]) -> Option<Constant> {
        let a = operands[0];
        let b = *operands.get(1).unwrap_or(&a);
        let c = *operands.get(2).unwrap_or(&a);
        Some(match self {
            Math(_) => return None,
            Select => [c, b][a.bits() as usize],
            Bitcast(to) => Constant::from_bits(to, a.bits()),
            Cast(to) if a.ty().is_float() => Constant::from_float(to, a.as_float()),
            Cast(to) => Constant::from_int(to, a.as_int()),
            Within => Constant::bool((0..b.as_int()).contains(&a.as_int())),
            Lt | Le | Gt | Ge | Eq | Ne => Constant::bool(compare(self, a, b)),
            _ if a.ty() == ScalarType::F32 => on_f32(self, [a, b, c]),
            _ if a.ty() == ScalarType::F64 => on_f64(self, [a, b, c]),
            _ => return on_ints(self, a, b),
        })
    }
}

#[inline]
fn compare(op: ScalarOp, a: Constant, b: Constant) -> bool {
    let order = if a.ty().is_float() {
        a.as_float().partial_cmp(&b.as_float())
    } else {
        Some(a.as_int().cmp(&b.as_int()))
    };
    match op {
        Lt => order.is_some_and(Ordering::is_lt),
        Le => order.is_some_and(Ordering::is_le),
        Gt => order.is_some_and(Ordering::is_gt),
        Ge => order.is_some_and(Ordering::is_ge),
        Eq => order.is_some_and(Ordering::is_eq),
        _ => order.is_none_or(Ordering::is_ne),
    }
}

/// Computes in 128 bits and keeps the low ones, which is how every width wraps.
#[inline]
fn on_ints(op: ScalarOp, left: Constant, right: Constant) -> Option<Constant> {
    let ty = left.ty();
    let (a, b) = (left.as_int(), right.as_int());
    let shift = right.bits() as u32 % ty.bits();
    let value = match op {
        Neg => -a,
        Not => !a,
        Abs => a.abs(),
        CountOnes => left.bits().count_ones().into(),
        LeadingZeros => (left.bits().leading_zeros() - (64 - ty.bits())).into(),
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        Div => a.checked_div(b)?,
        Rem => a.checked_rem(b)?,
        Min => a.min(b),
        Max => a.max(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << shift,
        Shr => a >> shift,
        _ => unreachable!("`{}` takes no {ty}", op.name()),
    };
    Some(Constant::from_bits(ty, value as u64))
}

macro_rules! on_floats {
    ($name:ident $float:ident) => {
        #[inline]
        fn $name(op: ScalarOp, operands: [Constant; 3]) -> Constant {
            let [a, b, c] = operands.map(|operand| $float::from_bits(operand.bits() as _));
            let value = match op {
                Neg => -a,
                Abs => a.abs(),
                Sqrt => a.sqrt(),
                Floor => a.floor(),
                Ceil => a.ceil(),
                Trunc => a.trunc(),
                RoundEven => a.round_ties_even(),
                CanonicalNan => a,
                Add => a + b,
                Sub => a - b,
                Mul => a * b,
                Div => a / b,
                Rem => a % b,
                Min | Max if a.is_nan() => b,
                Min | Max if b.is_nan() => a,
                Min => std::cmp::min_by(a, b, $float::total_cmp),
                Max => std::cmp::max_by(a, b, $float::total_cmp),
                MulAdd => a.mul_add(b, c),
                _ => unreachable!("`{}` takes no float", op.name()),
            };
            Constant::from_bits(operands[0].ty(), value.to_bits().into())
        }
    };
}
on_floats!(on_f32 f32);
on_floats!(on_f64 f64);
