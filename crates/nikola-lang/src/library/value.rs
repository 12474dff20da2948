//! The primitive scalar operations, as methods and operators.

use crate::table::{Check, Constant, MathFunction, OpKind, ScalarOp, ScalarType};
use crate::trace::{self, Origin, Value};
use std::ops;

/// A value, or a host number that takes the type of the value beside it.
pub trait Operand: Copy {
    fn beside(self, other: Value) -> Value;
}

impl Operand for Value {
    fn beside(self, _: Value) -> Value {
        self
    }
}

impl Operand for f64 {
    fn beside(self, other: Value) -> Value {
        Constant::from_float(other.scalar(), self).into()
    }
}

impl Operand for i128 {
    fn beside(self, other: Value) -> Value {
        Constant::from_int(other.scalar(), self).into()
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        trace::constant(constant)
    }
}

macro_rules! unary {
    ($($method:ident $op:ident),*) => {$(
        pub fn $method(self) -> Self {
            Self::apply(ScalarOp::$op, &[self])
        }
    )*};
}

macro_rules! binary {
    ($($method:ident $op:ident),*) => {$(
        pub fn $method(self, other: impl Operand) -> Self {
            Self::apply(ScalarOp::$op, &[self, other.beside(self)])
        }
    )*};
}

impl Value {
    pub fn apply(op: ScalarOp, operands: &[Self]) -> Self {
        trace::add_node(OpKind::Scalar(op), operands.to_vec(), Vec::new())[0]
    }

    pub fn math(function: MathFunction, operands: &[Self]) -> Self {
        Self::apply(ScalarOp::Math(function), operands)
    }

    /// An `i64` constant.
    pub fn index_constant(value: i64) -> Self {
        Constant::index(value).into()
    }

    pub fn scalar(self) -> ScalarType {
        self.ty().scalar
    }

    /// A constant of this value's scalar type.
    pub fn like(self, number: impl Operand) -> Self {
        number.beside(self)
    }

    pub fn as_constant(self) -> Option<Constant> {
        match trace::inspect(|trace| trace.origin(self)) {
            Origin::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The operation that computes it, and that one's operands.
    pub fn producer(self) -> Option<(OpKind, Vec<Self>)> {
        trace::inspect(|trace| {
            trace.producer(self).map(|node| (node.kind.clone(), node.operands.to_vec()))
        })
    }

    unary!(abs Abs, sqrt Sqrt, floor Floor, ceil Ceil, trunc Trunc, round_ties_even RoundEven);
    binary!(min Min, max Max, lt Lt, le Le, gt Gt, ge Ge, equals Eq, differs Ne, within Within);

    pub fn mul_add(self, factor: impl Operand, addend: impl Operand) -> Self {
        let (factor, addend) = (factor.beside(self), addend.beside(self));
        if self.scalar().is_float() {
            Self::apply(ScalarOp::MulAdd, &[self, factor, addend])
        } else {
            self * factor + addend
        }
    }

    pub fn select(self, yes: Self, no: Self) -> Self {
        Self::apply(ScalarOp::Select, &[self, yes, no])
    }

    pub fn cast(self, to: ScalarType) -> Self {
        if self.scalar() == to { self } else { Self::apply(ScalarOp::Cast(to), &[self]) }
    }

    /// The result must not depend on which encoding a NaN has; if it might, use `to_bits`.
    pub fn bitcast(self, to: ScalarType) -> Self {
        if self.scalar() == to { self } else { Self::apply(ScalarOp::Bitcast(to), &[self]) }
    }

    /// This value if `ok` holds, and otherwise a failure.
    pub fn require(self, ok: Self, check: Check, details: &[Self]) -> Self {
        trace::add_node(OpKind::Require(check), [&[ok, self], details].concat(), Vec::new())[0]
    }

    /// As `i64`. A `u64` that is too large stays too large, and does not turn negative.
    pub fn to_index(self) -> Self {
        let is_wide = self.scalar() == ScalarType::U64;
        if is_wide { self.min(i128::from(i64::MAX)) } else { self }.cast(ScalarType::I64)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<R: Operand> ops::$trait<R> for Value {
            type Output = Self;
            fn $method(self, other: R) -> Self {
                Self::apply(ScalarOp::$op, &[self, other.beside(self)])
            }
        }

        impl ops::$trait<Value> for f64 {
            type Output = Value;
            fn $method(self, other: Value) -> Value {
                Value::apply(ScalarOp::$op, &[self.beside(other), other])
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

// A count may be of any integer type. Only its low bits matter, and a cast keeps those.
macro_rules! shifts {
    ($($trait:ident $method:ident),*) => {$(
        impl<R: Operand> ops::$trait<R> for Value {
            type Output = Self;
            fn $method(self, count: R) -> Self {
                Self::apply(ScalarOp::$trait, &[self, count.beside(self).cast(self.scalar())])
            }
        }
    )*};
}
shifts!(Shl shl, Shr shr);

impl ops::Neg for Value {
    type Output = Self;
    fn neg(self) -> Self {
        Self::apply(ScalarOp::Neg, &[self])
    }
}

impl ops::Not for Value {
    type Output = Self;
    fn not(self) -> Self {
        Self::apply(ScalarOp::Not, &[self])
    }
}
