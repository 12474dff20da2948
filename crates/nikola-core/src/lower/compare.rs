//! Comparisons of the lanes' own index with what is the same in all lanes. Done plainly, they
//! would fill vectors with 64-bit numbers.

use super::Lowerer;
use super::lanes::{Form, Lanes};
use crate::analysis::{Fact, unchecked};
use crate::ir::{Constant, Def, Op, ScalarOp, ScalarOp::*, ValueId};
use crate::kernel::{Expr, Kind, call};

impl Lowerer<'_> {
    pub(super) fn compare_index(&mut self, scalar: ScalarOp, op: &Op) -> Option<Lanes> {
        matches!(scalar, Lt | Le | Eq | Ne).then_some(())?;
        let (side, base) =
            (0..2).find_map(|side| Some((side, self.ramp_base(op.operands[side])?)))?;
        let other = self.lanes(op.operands[1 - side]).as_uniform()?.clone();
        let compare = |this: &mut Self, own: Lanes, other: Lanes| {
            this.apply(scalar, &if side == 0 { [own, other] } else { [other, own] })
        };

        if self.knows(Fact::Apart(op.result(0))) {
            return Some(match scalar {
                Eq | Ne => Lanes::constant(Constant::bool(scalar == Ne)),
                _ => compare(self, Lanes::index(base), Lanes::index(other)),
            });
        }
        let ty = self.mask_type();
        let gap = call("gap", &[], [base, other, self.group.lanes.into()]);
        let gap = self.name_uniform(ty, gap.cast(Kind::Scalar(ty)));
        let numbers = self.lane_numbers(ty);
        Some(compare(self, numbers, gap))
    }

    /// The first lane of `value`, if it is the lanes' index plus so little that it cannot wrap.
    fn ramp_base(&self, value: ValueId) -> Option<Expr> {
        let function = self.function;
        let is_small = |value| {
            function.as_constant(value).is_some_and(|step| i32::try_from(step.as_int()).is_ok())
        };
        let index = match function.scalar_producer(unchecked(function, value)) {
            Some((Add, &[index, step])) if is_small(step) => index,
            _ => value,
        };
        match (function.def(unchecked(function, index)), self.lanes(value).form) {
            (Def::Index { .. }, Form::Affine { base, stride: 1 }) => Some(base),
            _ => None,
        }
    }
}
