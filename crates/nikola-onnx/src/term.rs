//! A scalar that is either known while importing, or computed by the program. Arithmetic on shapes
//! folds away, and two extents that are the same term need no check and no broadcast.

use nikola_lang::library::{Traced, Value, control};
use nikola_lang::table::{Constant, MathFunction, OpKind, ScalarOp, ScalarOp::*, ScalarType};
use std::ops;

/// How far back through a term's operations a proof looks.
const PATIENCE: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Known(Constant),
    Staged(Value),
}

impl From<i64> for Term {
    fn from(index: i64) -> Self {
        Self::Known(Constant::index(index))
    }
}

impl From<bool> for Term {
    fn from(truth: bool) -> Self {
        Self::Known(Constant::bool(truth))
    }
}

impl From<Value> for Term {
    fn from(value: Value) -> Self {
        value.as_constant().map_or(Self::Staged(value), Self::Known)
    }
}

pub fn values(terms: &[Term]) -> Vec<Value> {
    terms.iter().map(|term| term.value()).collect()
}

pub fn terms(values: &[Value]) -> Vec<Term> {
    values.iter().map(|&value| value.into()).collect()
}

pub fn product(terms: &[Term]) -> Term {
    terms.iter().fold(1.into(), |product, &term| product * term)
}

macro_rules! binary {
    ($($method:ident $op:ident),*) => {$(
        pub fn $method(self, other: impl Into<Self>) -> Self {
            Self::apply($op, &[self, other.into()])
        }
    )*};
}

impl Term {
    pub fn number(ty: ScalarType, number: f64) -> Self {
        Self::Known(Constant::from_float(ty, number))
    }

    /// A constant of this term's type.
    pub fn like(self, number: f64) -> Self {
        Self::number(self.ty(), number)
    }

    pub fn ty(self) -> ScalarType {
        match self {
            Self::Known(constant) => constant.ty(),
            Self::Staged(value) => value.scalar(),
        }
    }

    pub fn value(self) -> Value {
        match self {
            Self::Known(constant) => constant.into(),
            Self::Staged(value) => value,
        }
    }

    pub fn constant(self) -> Option<Constant> {
        if let Self::Known(constant) = self { Some(constant) } else { None }
    }

    /// The value of a known integer or `bool`.
    pub fn known(self) -> Option<i64> {
        self.constant().filter(|known| !known.ty().is_float()).map(|known| known.as_int() as i64)
    }

    pub fn is(self, number: i64) -> bool {
        self.known() == Some(number)
    }

    pub fn apply(op: ScalarOp, operands: &[Self]) -> Self {
        let constants: Option<Vec<_>> = operands.iter().map(|term| term.constant()).collect();
        let folded = constants.and_then(|constants| op.evaluate(&constants)).map(Self::Known);
        folded
            .or_else(|| Self::by_identity(op, operands))
            .unwrap_or_else(|| Self::Staged(Value::apply(op, &values(operands))))
    }

    fn by_identity(op: ScalarOp, operands: &[Self]) -> Option<Self> {
        let (a, b) = match *operands {
            [condition, yes, no] if op == Select => {
                return (yes == no)
                    .then_some(yes)
                    .or(condition.known().map(|is| [no, yes][is as usize]));
            }
            [a, b] if op.commutes() && a.known().is_some() => (b, a),
            [a, b] if !a.ty().is_float() => (a, b),
            _ => return None,
        };
        let (is_bool, is_index) = (a.ty() == ScalarType::Bool, a.ty() == ScalarType::I64);
        Some(match (op, b.known()) {
            (Add | Sub | Or, Some(0)) | (Mul | Div, Some(1)) => a,
            (Mul, Some(0)) if is_index && a.is_count() => b,
            (Min, Some(i64::MAX)) if is_index => a,
            (And, Some(1)) if is_bool => a,
            (Or, Some(1)) if is_bool => b,
            (Min | Max, _) if a == b => a,
            (Eq | Le | Ge | Lt | Gt | Ne, _) if a == b => matches!(op, Eq | Le | Ge).into(),
            (Max, Some(..=0)) if a.is_count() => a,
            (Lt | Ge, Some(..=0)) if a.is_count() => (op == Ge).into(),
            (Eq, Some(other)) if other < 0 && a.is_count() => false.into(),
            // A slice of a table of positions is as long as the sequence, or shorter: never 1 alone.
            (Eq, Some(1)) => match a.made_by()? {
                (Min, [x, y]) if x.known() > Some(1) => y.equals(b),
                (Min, [x, y]) if y.known() > Some(1) => x.equals(b),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn made_by(self) -> Option<(ScalarOp, [Self; 2])> {
        let Self::Staged(value) = self else { return None };
        match value.producer()? {
            (OpKind::Scalar(op), operands) => Some((op, terms(&operands).try_into().ok()?)),
            _ => None,
        }
    }

    /// Whether it is an index that cannot be negative.
    pub fn is_count(self) -> bool {
        self.ty() == ScalarType::I64 && self.is_proven_count(PATIENCE, false)
    }

    /// A sum or product could wrap, so its operands must also be `modest`: made from extents and
    /// small constants alone, and not from data.
    fn is_proven_count(self, patience: usize, modest: bool) -> bool {
        let Self::Staged(value) = self else {
            return self
                .known()
                .is_some_and(|known| known >= 0 && (!modest || known <= i32::MAX.into()));
        };
        let proves = |modest| {
            move |&value: &Value| {
                patience > 0 && Self::from(value).is_proven_count(patience - 1, modest)
            }
        };
        match value.producer() {
            Some((OpKind::Extent(_), _)) => true,
            Some((OpKind::Scalar(Add | Mul), all)) => all.iter().all(proves(true)),
            Some((OpKind::Scalar(Max), any)) if !modest => any.iter().any(proves(false)),
            Some((OpKind::Scalar(Div | Min | Max), all)) => all.iter().all(proves(modest)),
            Some((OpKind::Scalar(Select), arms)) => arms[1..].iter().all(proves(modest)),
            _ => false,
        }
    }

    /// Terms that multiply to it, none of them a product itself if that can be helped.
    pub fn factors(self) -> Vec<Self> {
        let mut factors = vec![self];
        for _ in 0..PATIENCE {
            let split = |&term: &Self| match term.made_by() {
                Some((Mul, sides)) => sides.to_vec(),
                _ => vec![term],
            };
            factors = factors.iter().flat_map(split).collect();
        }
        factors
    }

    binary!(min Min, max Max, lt Lt, gt Gt, ge Ge, equals Eq, differs Ne, within Within);

    pub fn unary(self, op: ScalarOp) -> Self {
        Self::apply(op, &[self])
    }

    pub fn math(self, function: MathFunction) -> Self {
        self.unary(Math(function))
    }

    pub fn select(self, yes: impl Into<Self>, no: impl Into<Self>) -> Self {
        Self::apply(Select, &[self, yes.into(), no.into()])
    }

    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        match self.ty().is_float() {
            true => Self::apply(MulAdd, &[self, factor, addend]),
            false => self * factor + addend,
        }
    }

    pub fn cast(self, to: ScalarType) -> Self {
        match to {
            _ if self.ty() == to => self,
            ScalarType::Bool => self.differs(self.like(0.0)),
            _ => self.unary(Cast(to)),
        }
    }

    /// Only the arm that is taken runs.
    pub fn branch(
        self,
        yes: impl Fn() -> Traced<Self>,
        no: impl Fn() -> Traced<Self>,
    ) -> Traced<Self> {
        match self {
            Self::Known(_) if self.is(1) => yes(),
            Self::Known(_) => no(),
            Self::Staged(condition) => {
                Ok(control::branch(condition, || Ok(yes()?.value()), || Ok(no()?.value()))?.into())
            }
        }
    }

    /// A loop of this many turns. `step` takes the turn's number and the state.
    pub fn times(self, start: Self, step: impl Fn(Self, Self) -> Traced<Self>) -> Traced<Self> {
        if self.is(1) {
            return step(0.into(), start);
        }
        let body = |params: &[Value]| Ok(vec![step(params[0].into(), params[1].into())?.value()]);
        Ok(control::for_loop(self.value(), &[start.value()], &body)?[0].into())
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<R: Into<Term>> ops::$trait<R> for Term {
            type Output = Self;
            fn $method(self, other: R) -> Self {
                Self::apply($op, &[self, other.into()])
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem);
operators!(BitAnd bitand And, BitOr bitor Or);

impl ops::Neg for Term {
    type Output = Self;
    fn neg(self) -> Self {
        self.unary(Neg)
    }
}
