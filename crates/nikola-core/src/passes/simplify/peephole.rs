//! Local identities. Each keeps every bit of the result, and every failure that reaches it.

use crate::analysis::{implies_equal, is_in_window};
use crate::ir::{
    Constant, Def, Function, OpKind, ScalarOp, ScalarOp::*, ScalarType, ValueId, Values,
};
use nikola_lang::library::array::identity;

pub enum Rewritten {
    Value(ValueId),
    /// Another operation, which may be rewritten in turn. Each is simpler, so that ends.
    Op(ScalarOp, Values),
}

fn value(value: ValueId) -> Option<Rewritten> {
    Some(Rewritten::Value(value))
}

fn op(op: ScalarOp, operands: &[ValueId]) -> Option<Rewritten> {
    Some(Rewritten::Op(op, operands.into()))
}

pub fn rewrite(
    function: &mut Function,
    may_fail: &dyn Fn(ValueId) -> bool,
    kind: &OpKind,
    operands: &[ValueId],
) -> Option<Rewritten> {
    let mut rules = Peephole { function, may_fail };
    match (kind, operands) {
        (&OpKind::Extent(axis), &[array]) => value(rules.function.known_extent(array, axis)?),
        (OpKind::Require(_), &[ok, x, ..]) => rules.require(ok, x),
        (&OpKind::Scalar(scalar), &[x]) => rules.unary(scalar, x),
        (&OpKind::Scalar(scalar), &[x, y]) => rules.binary(scalar, x, y),
        (OpKind::Scalar(Select), &[condition, yes, no]) => rules.select(condition, yes, no),
        _ => None,
    }
}

struct Peephole<'a> {
    function: &'a mut Function,
    may_fail: &'a dyn Fn(ValueId) -> bool,
}

impl Peephole<'_> {
    /// `result`, where giving it means that `dropped` goes unused.
    fn without(&self, dropped: ValueId, result: ValueId) -> Option<Rewritten> {
        if (self.may_fail)(dropped) { None } else { value(result) }
    }

    fn constant_without(&mut self, dropped: ValueId, constant: Constant) -> Option<Rewritten> {
        let constant = self.function.constant(constant);
        self.without(dropped, constant)
    }

    fn runs_up_to(&self, index: ValueId, length: ValueId) -> bool {
        matches!(self.function.def(index), Def::Index { extent } if implies_equal(self.function, extent, |equal| equal == length))
    }

    fn require(&self, ok: ValueId, x: ValueId) -> Option<Rewritten> {
        let function = &*self.function;
        let is_repeat = function.producer(x).is_some_and(|inner| {
            matches!(inner.kind, OpKind::Require(_)) && inner.operands[0] == ok
        });
        if is_repeat || function.as_constant(ok) == Some(Constant::bool(true)) {
            return value(x);
        }
        let (Eq, &[a, b]) = function.scalar_producer(ok)? else { return None };
        let covers = |&(wide, narrow): &_| implies_equal(function, wide, |equal| equal == narrow);
        let is_shape_check = function.ty(a).scalar.is_int() && (x == a || x == b);
        value([(a, b), (b, a)].into_iter().filter(|_| is_shape_check).find(covers)?.0)
    }

    fn unary(&self, outer: ScalarOp, x: ValueId) -> Option<Rewritten> {
        let ty = self.function.ty(x).scalar;
        if [Cast(ty), Bitcast(ty)].contains(&outer)
            || outer == Abs && ty.is_int() && !ty.is_signed()
        {
            return value(x);
        }
        let (inner, &[source, ..]) = self.function.scalar_producer(x)? else { return None };
        let from = self.function.ty(source).scalar;
        match (outer, inner) {
            (Neg, Neg) | (Not, Not) => value(source),
            (Abs, Abs) | (CanonicalNan, CanonicalNan) => value(x),
            (Floor | Ceil | Trunc | RoundEven, Floor | Ceil | Trunc | RoundEven) => value(x),
            (CanonicalNan, Cast(_)) if !from.is_float() => value(x),
            (Abs, Neg) => op(Abs, &[source]),
            // A float in between would make a NaN's bits canonical.
            (Bitcast(_), Bitcast(_)) if ty.is_int() => op(outer, &[source]),
            (Cast(_), Cast(_)) if holds_all_of(ty, from) => op(outer, &[source]),
            _ => None,
        }
    }

    fn binary(&mut self, scalar: ScalarOp, x: ValueId, y: ValueId) -> Option<Rewritten> {
        let ty = self.function.ty(x).scalar;
        // Constants go right, and other operands go in order, so that equal operations look alike.
        let rank = |operand| (self.function.as_constant(operand).is_some(), operand);
        match scalar {
            Gt => return op(Lt, &[y, x]),
            Ge => return op(Le, &[y, x]),
            _ if scalar.commutes() && rank(x) > rank(y) => return op(scalar, &[y, x]),
            // The loop that `x` comes from has not started if either side has failed.
            Within
                if is_in_window(self.function, x, |length| length == y)
                    || self.runs_up_to(x, y) =>
            {
                return value(self.function.constant(Constant::bool(true)));
            }
            And | Or | Min | Max if x == y => return value(x),
            Sub | Xor if x == y && !ty.is_float() => {
                return self.constant_without(x, Constant::from_int(ty, 0));
            }
            Lt | Le | Eq | Ne if x == y && !ty.is_float() => {
                return self.constant_without(x, Constant::bool(matches!(scalar, Le | Eq)));
            }
            _ => {}
        }
        match (scalar, self.function.as_constant(y), self.function.scalar_producer(y)) {
            (_, Some(constant), _) => self.with_constant(scalar, x, constant),
            (Add, _, Some((Neg, &[negated]))) => op(Sub, &[x, negated]),
            (Sub, _, Some((Neg, &[negated]))) => op(Add, &[x, negated]),
            _ => None,
        }
    }

    fn with_constant(
        &mut self,
        scalar: ScalarOp,
        x: ValueId,
        constant: Constant,
    ) -> Option<Rewritten> {
        let ty = constant.ty();
        match scalar {
            _ if identity(scalar, ty) == Some(constant) => value(x),
            Div if constant.is(1) => value(x),
            Shl | Shr if constant.bits().is_multiple_of(ty.bits().into()) => value(x),
            Mul | And if !ty.is_float() && constant.is(0) => self.constant_without(x, constant),
            Or if constant.is(-1) => self.constant_without(x, constant),
            Sub => op(Add, &[x, self.function.constant(Neg.evaluate(&[constant])?)]),
            Div if ty.is_float() => {
                op(Mul, &[x, self.function.constant(exact_reciprocal(constant)?)])
            }
            Add | Mul | And | Or | Xor if !ty.is_float() => {
                let (inner, &[source, earlier]) = self.function.scalar_producer(x)? else {
                    return None;
                };
                let earlier = self.function.as_constant(earlier).filter(|_| inner == scalar)?;
                op(
                    scalar,
                    &[source, self.function.constant(scalar.evaluate(&[earlier, constant])?)],
                )
            }
            _ => None,
        }
    }

    fn select(&self, condition: ValueId, yes: ValueId, no: ValueId) -> Option<Rewritten> {
        let truth = |value| {
            self.function.as_constant(value).filter(|c| c.ty() == ScalarType::Bool).map(|c| c.is(1))
        };
        match (truth(condition), truth(yes), truth(no), self.function.scalar_producer(condition)) {
            _ if yes == no => self.without(condition, yes),
            (Some(true), ..) => self.without(no, yes),
            (Some(false), ..) => self.without(yes, no),
            (_, _, Some(false), _) => op(And, &[condition, yes]),
            (_, Some(true), ..) => op(Or, &[condition, no]),
            (.., Some((Not, &[negated]))) => op(Select, &[negated, no, yes]),
            _ => None,
        }
    }
}

/// Whether a cast from `narrow` to the integer `wide` keeps every value.
fn holds_all_of(wide: ScalarType, narrow: ScalarType) -> bool {
    let (inner, outer) = (narrow.range(), wide.range());
    wide.is_int() && narrow.is_int() && outer.0 <= inner.0 && inner.1 <= outer.1
}

/// `1 / divisor`, where that is a power of two, so that multiplying by it rounds as dividing does.
fn exact_reciprocal(divisor: Constant) -> Option<Constant> {
    let value = divisor.as_float();
    let reciprocal = Constant::from_float(divisor.ty(), value.recip());
    let is_power_of_two = value.is_normal() && value.to_bits() << 12 == 0;
    (is_power_of_two && reciprocal.as_float() * value == 1.0).then_some(reciprocal)
}
