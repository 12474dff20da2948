//! An index as a linear function of its loop's.

use super::{Bound, Fact, Survey};
use crate::ir::{OpKind, ScalarOp, Type, ValueId};

/// How deeply an index may be nested, and how large its stride and constant may be.
pub const MAX_DEPTH: usize = 12;
const MAX_FACTOR: i64 = 1 << 30;

/// `stride * index + constant`, plus each term times its factor, wrapping.
#[derive(Clone, Default, PartialEq)]
pub struct Linear {
    pub stride: i64,
    pub constant: i64,
    pub terms: Vec<(ValueId, i64)>,
}

impl Linear {
    fn times(mut self, factor: i64) -> Self {
        self.terms.iter_mut().for_each(|(_, own)| *own = own.wrapping_mul(factor));
        let [stride, constant] = [self.stride, self.constant].map(|own| own.wrapping_mul(factor));
        Self { stride, constant, ..self }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            stride: self.stride.wrapping_add(other.stride),
            constant: self.constant.wrapping_add(other.constant),
            terms: [self.terms, other.terms].concat(),
        }
    }

    fn is_modest(&self) -> bool {
        [self.stride, self.constant].iter().all(|size| (-MAX_FACTOR..=MAX_FACTOR).contains(size))
            && self.terms.len() <= MAX_DEPTH
    }
}

/// The `min`s and `max`es that an index is only linear without.
pub type Clamps = Vec<(Fact, Linear, Bound)>;

impl Survey<'_> {
    pub(super) fn linear(
        &self,
        value: ValueId,
        depth: usize,
        clamps: &mut Clamps,
    ) -> Option<Linear> {
        let function = self.function;
        (function.ty(value) == Type::INDEX).then_some(())?;
        let linear = match function.as_constant(value) {
            Some(constant) => Linear { constant: constant.as_int() as i64, ..Linear::default() },
            None if value == self.of.index => Linear { stride: 1, ..Linear::default() },
            None if (self.of.is_term)(value) => {
                Linear { terms: vec![(value, 1)], ..Linear::default() }
            }
            None => self.result(value, depth.checked_sub(1)?, clamps)?,
        };
        linear.is_modest().then_some(linear)
    }

    fn result(&self, value: ValueId, depth: usize, clamps: &mut Clamps) -> Option<Linear> {
        use ScalarOp::{Add, Max, Min, Mul, Neg, Sub};
        let op = self.function.producer(value)?;
        let mut operand = |number: usize| self.linear(op.operands[number], depth, clamps);
        match op.kind {
            OpKind::Require(_) => operand(1),
            OpKind::Scalar(Add) => Some(operand(0)?.plus(operand(1)?)),
            OpKind::Scalar(Sub) => Some(operand(0)?.plus(operand(1)?.times(-1))),
            OpKind::Scalar(Neg) => Some(operand(0)?.times(-1)),
            OpKind::Scalar(Mul) => {
                let factor = self.function.as_constant(op.operands[1])?.as_int() as i64;
                Some(operand(0)?.times(factor))
            }
            OpKind::Scalar(clamp @ (Min | Max)) => {
                let side = (0..2).find(|side| (self.of.is_bound)(op.operands[1 - side]))?;
                let linear =
                    operand(side).filter(|linear| linear.stride != 0 && self.has_edges(linear))?;
                let bound = if clamp == Min { Bound::Below } else { Bound::AtLeast };
                clamps.push((
                    Fact::Picks(value, side),
                    linear.clone(),
                    bound(op.operands[1 - side]),
                ));
                Some(linear)
            }
            OpKind::If if self.holds(op.operands[0]) => {
                let yielded = self.function[op.regions[0]].yields[op.result_number(value)];
                self.linear(yielded, depth, clamps)
            }
            _ => None,
        }
    }
}
