//! Scalar operations across lanes.

use super::Lowerer;
use super::lanes::{Form, Lanes};
use crate::analysis::{Fact, can_fail};
use crate::ir::{
    Check, Constant, Function, Op, OpKind, ScalarOp, ScalarOp::*, ScalarType, ValueId,
};
use crate::kernel::{Expr, Kind, Writer, call};

impl Lowerer<'_> {
    pub(super) fn scalar_op(&mut self, scalar: ScalarOp, op: &Op) -> Lanes {
        let operands = self.all_lanes(&op.operands);
        if can_fail(self.function, op) {
            let zero = Lanes::constant(Constant::from_int(operands[1].ty, 0));
            let ok = self.apply(Ne, &[operands[1].clone(), zero]);
            self.check(&ok, &Check::Divisor, op.site, &[]);
        }
        let result = op.result(0);
        if scalar == Within
            && (self.knows(Fact::Holds(result)) || self.assume_within(&operands[0], &operands[1]))
        {
            return Lanes::constant(Constant::bool(true));
        }
        if let (Min | Max, Some(side)) =
            (scalar, (0..2).find(|&side| self.knows(Fact::Picks(result, side))))
        {
            return operands[side].clone();
        }
        self.compare_index(scalar, op)
            .or_else(|| self.half_of_product(op))
            .or_else(|| self.lesser_or_greater(scalar, op))
            .unwrap_or_else(|| self.apply(scalar, &operands))
    }

    /// `select(a < b, a, b)` on floats is one instruction, and so is its mirror image.
    fn lesser_or_greater(&mut self, scalar: ScalarOp, op: &Op) -> Option<Lanes> {
        let (Select, &[condition, yes, no]) = (scalar, &op.operands[..]) else { return None };
        let ty = self.function.ty(yes).scalar;
        self.lanes(condition).lane_type().filter(|_| ty.is_float())?;
        let name = match self.function.scalar_producer(condition)? {
            (Lt, sides) if sides == [yes, no] => "lesser",
            (Lt, sides) if sides == [no, yes] => "greater",
            _ => return None,
        };
        let (yes, no) = (self.parts(&self.lanes(yes), ty), self.parts(&self.lanes(no), ty));
        let parts =
            yes.into_iter().zip(no).map(|(yes, no)| call(name, &[Kind::Vector(ty)], [yes, no]));
        Some(self.name_parts(ty, ty, parts.collect()))
    }

    /// Either half of a product of `u32`s needs no wider lanes.
    fn half_of_product(&mut self, op: &Op) -> Option<Lanes> {
        let (factors, is_high) = half_of_product(self.function, op)?;
        self.lanes(op.operands[0]).lane_type()?;
        let [a, b] = factors.map(|factor| self.convert(&self.lanes(factor), ScalarType::U32));
        if !is_high {
            return Some(self.apply(Mul, &[a, b]));
        }
        let [a, b] = [a, b].map(|factor| self.parts(&factor, ScalarType::U32));
        let parts = a.into_iter().zip(b).map(|(a, b)| call("high_product", &[], [a, b]));
        Some(self.name_parts(ScalarType::U32, ScalarType::U32, parts.collect()))
    }

    /// An operation that makes no check.
    pub(super) fn apply(&mut self, op: ScalarOp, operands: &[Lanes]) -> Lanes {
        let is =
            |k: usize, truth: bool| operands[k].as_uniform() == Some(&Constant::bool(truth).into());
        match (op, operands) {
            (Cast(to), [value]) => self.convert(value, to),
            (Bitcast(to), [value]) => self.reinterpret(value, to),
            (Gt, [a, b]) => self.apply(Lt, &[b.clone(), a.clone()]),
            (Ge, [a, b]) => self.apply(Le, &[b.clone(), a.clone()]),
            (Not, [value]) if value.ty == ScalarType::Bool && value.as_uniform().is_some() => {
                self.name_uniform(value.ty, !value.scalar())
            }
            // What the fast copy has assumed is a constant only from here on.
            (And, [_, other]) if is(0, true) => other.clone(),
            (And, [other, _]) if is(1, true) => other.clone(),
            (Or, [_, other]) if is(0, false) => other.clone(),
            (Or, [other, _]) if is(1, false) => other.clone(),
            (Select, [_, yes, _]) if is(0, true) => yes.clone(),
            (Select, [_, _, no]) if is(0, false) => no.clone(),
            _ if operands.iter().all(|operand| operand.as_uniform().is_some()) => {
                let ty = operands[operands.len() - 1].ty;
                let value =
                    Expr::Apply(op, Kind::Scalar(ty), operands.iter().map(Lanes::scalar).collect());
                self.name_uniform(if op.is_comparison() { ScalarType::Bool } else { ty }, value)
            }
            // In a mask, true is -1, which reverses the order.
            (Lt | Le, [a, b]) if a.ty == ScalarType::Bool => {
                self.on_vectors(op, &[b.clone(), a.clone()])
            }
            (Div | Rem, [dividend, Lanes { ty, form: Form::Uniform(divisor) }])
                if ty.is_int() && divisor.as_constant().is_none() =>
            {
                let name = if op == Div { "div_by" } else { "rem_by" };
                let divide = |part| call(name, &[Kind::Vector(*ty)], [part, divisor.clone()]);
                let parts = self.parts(dividend, *ty).into_iter().map(divide).collect();
                self.name_parts(*ty, *ty, parts)
            }
            _ => self.on_affine(op, operands).unwrap_or_else(|| self.on_vectors(op, operands)),
        }
    }

    fn on_affine(&mut self, op: ScalarOp, operands: &[Lanes]) -> Option<Lanes> {
        let terms = operands.iter().map(Lanes::as_affine).collect::<Option<Vec<_>>>()?;
        let times = |stride: i64, factor: &Expr| {
            Some(stride.wrapping_mul(factor.as_constant()?.as_int() as i64))
        };
        let stride = match (op, &terms[..]) {
            (Neg, &[(_, stride)]) => stride.wrapping_neg(),
            (Add, &[(_, a), (_, b)]) => a.wrapping_add(b),
            (Sub, &[(_, a), (_, b)]) => a.wrapping_sub(b),
            (Mul, &[(_, stride), (factor, 0)] | &[(factor, 0), (_, stride)]) => {
                times(stride, factor)?
            }
            _ => return None,
        };
        let bases = terms.iter().map(|(base, _)| (*base).clone()).collect();
        let base = self.declare_index("x", Expr::Apply(op, Kind::INDEX, bases)).into();
        let form = if stride == 0 { Form::Uniform(base) } else { Form::Affine { base, stride } };
        Some(Lanes { ty: ScalarType::I64, form })
    }

    fn on_vectors(&mut self, op: ScalarOp, operands: &[Lanes]) -> Lanes {
        let last = &operands[operands.len() - 1];
        let lane_type = match last.ty {
            ScalarType::Bool => {
                operands.iter().find_map(Lanes::lane_type).unwrap_or(last.natural_type())
            }
            ty => ty,
        };
        let type_of = |operand: &Lanes| {
            if operand.ty == ScalarType::Bool { lane_type.signed() } else { lane_type }
        };
        let parts: Vec<_> =
            operands.iter().map(|operand| self.parts(operand, type_of(operand))).collect();
        let part = |k: usize| {
            Expr::Apply(
                op,
                Kind::Vector(lane_type),
                parts.iter().map(|parts| parts[k].clone()).collect(),
            )
        };
        let results = (0..parts[0].len()).map(part).collect();
        match op.is_comparison() {
            true => self.name_parts(ScalarType::Bool, lane_type.signed(), results),
            false => self.name_parts(last.ty, lane_type, results),
        }
    }

    pub(super) fn select(&mut self, condition: &Lanes, yes: &Lanes, no: &Lanes) -> Lanes {
        self.apply(Select, &[condition.clone(), yes.clone(), no.clone()])
    }

    pub(super) fn negated(&mut self, condition: &Lanes) -> Lanes {
        self.apply(Not, std::slice::from_ref(condition))
    }

    /// `value` as a result must hold it.
    pub(super) fn canonical(&mut self, value: &Lanes) -> Lanes {
        if value.ty.is_float() {
            self.apply(CanonicalNan, std::slice::from_ref(value))
        } else {
            value.clone()
        }
    }
}

/// If `op` takes a half of the 64-bit product of two `u32`s: those, and whether it is the high half.
fn half_of_product(function: &Function, op: &Op) -> Option<([ValueId; 2], bool)> {
    (op.kind == OpKind::Scalar(Cast(ScalarType::U32))).then_some(())?;
    let (product, is_high) = match function.scalar_producer(op.operands[0])? {
        (Shr, &[product, by]) if function.as_constant(by)?.is(32) => (product, true),
        _ => (op.operands[0], false),
    };
    let narrow =
        |factor: ValueId| match (function.as_constant(factor), function.scalar_producer(factor)) {
            (Some(constant), _) => u32::try_from(constant.as_int()).is_ok().then_some(factor),
            (_, Some((Cast(_), &[source]))) => {
                (function.ty(source).scalar == ScalarType::U32).then_some(source)
            }
            _ => None,
        };
    let (Mul, &[a, b]) = function.scalar_producer(product)? else { return None };
    (function.ty(product).scalar == ScalarType::U64).then_some(([narrow(a)?, narrow(b)?], is_high))
}
