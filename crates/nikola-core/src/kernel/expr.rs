//! Variables and expressions. Rust's operators on them write C's, for arithmetic on sizes and
//! positions that cannot overflow; the program's own arithmetic goes through [`Expr::Apply`].

use crate::ir::{Constant, ScalarOp, ScalarType};
use std::ops;

/// The type of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Scalar(ScalarType),
    /// As many lanes as fill the machine's vector. A mask is a vector of signed integers.
    Vector(ScalarType),
    Pointer(ScalarType),
    /// A counted reference to an allocation, or null for memory that belongs to someone else.
    Owner,
    /// In CUDA, whatever type its value has.
    Inferred,
    /// In CUDA, a closure's parameter that stands for its argument.
    Reference,
}
nikola_lang::packed!(
    enum Kind {
        Scalar(ty),
        Vector(ty),
        Pointer(ty),
        Owner,
        Inferred,
        Reference,
    }
);

impl Kind {
    pub const INDEX: Self = Self::Scalar(ScalarType::I64);
    pub const BOOL: Self = Self::Scalar(ScalarType::Bool);

    /// The type of its lanes or elements.
    pub fn scalar(self) -> ScalarType {
        match self {
            Self::Scalar(ty) | Self::Vector(ty) | Self::Pointer(ty) => ty,
            Self::Owner | Self::Inferred | Self::Reference => unreachable!("it has no elements"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var {
    pub id: u32,
    pub kind: Kind,
    /// What it is for, which starts its name.
    pub role: &'static str,
}
nikola_lang::packed!(struct Var { id, kind, role });

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Var(Var),
    Constant(Constant),
    Null,
    /// The worker that is running this code.
    Worker,
    Infix(&'static str, Box<[Expr; 2]>),
    Not(Box<Expr>),
    /// An operation of the table, with all of its rules, on operands of this kind. It cannot fail.
    Apply(ScalarOp, Kind, Vec<Expr>),
    /// A function of the dialect's header, by its name and the kinds that end that name.
    Call(&'static str, Vec<Kind>, Vec<Expr>),
    /// In CUDA, a template of the header: its name, its types and sizes, and its arguments.
    Instance(&'static str, Box<(Vec<Kind>, Vec<usize>)>, Vec<Expr>),
    /// Converts a scalar or a pointer as C does, and reinterprets a vector.
    Cast(Kind, Box<Expr>),
    /// An element through a pointer, or a lane of a vector.
    Index(Box<[Expr; 2]>),
    /// A vector of these lanes and then zeros, or a pointer to these elements.
    List(Kind, Vec<Expr>),
    /// The lanes with these numbers, counted through two vectors.
    Shuffle(ScalarType, Box<[Expr; 2]>, Vec<usize>),
}
nikola_lang::packed!(
    enum Expr {
        Var(var),
        Constant(constant),
        Null,
        Worker,
        Infix(symbol, pair),
        Not(operand),
        Apply(op, kind, operands),
        Call(name, kinds, arguments),
        Instance(name, parameters, arguments),
        Cast(kind, operand),
        Index(pair),
        List(kind, items),
        Shuffle(ty, pair, lanes),
    }
);

pub fn call(name: &'static str, kinds: &[Kind], arguments: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::Call(name, kinds.to_vec(), arguments.into_iter().collect())
}

pub fn instance(
    name: &'static str,
    kinds: &[Kind],
    sizes: &[usize],
    arguments: impl IntoIterator<Item = Expr>,
) -> Expr {
    Expr::Instance(
        name,
        Box::new((kinds.to_vec(), sizes.to_vec())),
        arguments.into_iter().collect(),
    )
}

impl Expr {
    pub fn reads(&self, visit: &mut impl FnMut(Var)) {
        let operands = match self {
            Self::Var(var) => return visit(*var),
            Self::Constant(_) | Self::Null | Self::Worker => return,
            Self::Not(operand) | Self::Cast(_, operand) => std::slice::from_ref(&**operand),
            Self::Infix(_, pair) | Self::Index(pair) | Self::Shuffle(_, pair, _) => &pair[..],
            Self::Apply(_, _, list)
            | Self::Call(_, _, list)
            | Self::Instance(_, _, list)
            | Self::List(_, list) => list,
        };
        operands.iter().for_each(|operand| operand.reads(visit));
    }

    /// Replaces each of its operands, and then itself, with what `change` makes of it.
    pub fn rewrite(&mut self, change: &impl Fn(Self) -> Self) {
        let operands = match self {
            Self::Var(_) | Self::Constant(_) | Self::Null | Self::Worker => &mut [],
            Self::Not(operand) | Self::Cast(_, operand) => std::slice::from_mut(&mut **operand),
            Self::Infix(_, pair) | Self::Index(pair) | Self::Shuffle(_, pair, _) => &mut pair[..],
            Self::Apply(_, _, list)
            | Self::Call(_, _, list)
            | Self::Instance(_, _, list)
            | Self::List(_, list) => list,
        };
        operands.iter_mut().for_each(|operand| operand.rewrite(change));
        *self = change(std::mem::replace(self, Self::Null));
    }

    pub fn zero(kind: Kind) -> Self {
        match kind {
            Kind::Scalar(ty) => Constant::from_int(ty, 0).into(),
            Kind::Vector(ty) => Self::List(kind, vec![Self::zero(Kind::Scalar(ty))]),
            _ => Self::Null,
        }
    }

    pub fn product(factors: &[Self]) -> Self {
        factors.iter().fold(1.into(), |product: Self, factor| product * factor)
    }

    pub fn as_constant(&self) -> Option<Constant> {
        if let Self::Constant(constant) = self { Some(*constant) } else { None }
    }

    pub fn cast(self, kind: Kind) -> Self {
        Self::Cast(kind, Box::new(self))
    }

    fn element(self, index: Self) -> Self {
        match self {
            Self::Infix("+", sum) if index == 0.into() => Self::Index(sum),
            pointer => Self::Index(Box::new([pointer, index])),
        }
    }

    fn infix(self, symbol: &'static str, right: Self) -> Self {
        let is = |expr: &Self, value| expr.as_constant() == Some(Constant::index(value));
        match symbol {
            "+" | "-" | ">>" | "<<" if is(&right, 0) => self,
            "*" if is(&right, 1) => self,
            "+" if is(&self, 0) => right,
            "*" if is(&self, 1) => right,
            "*" if is(&self, 0) => self,
            _ => Self::Infix(symbol, Box::new([self, right])),
        }
    }
}

impl From<Var> for Expr {
    fn from(var: Var) -> Self {
        Self::Var(var)
    }
}

impl From<Constant> for Expr {
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}

impl From<usize> for Expr {
    fn from(count: usize) -> Self {
        Constant::index(count as i64).into()
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Self) -> Self {
        expr.clone()
    }
}

macro_rules! methods {
    ($($Self:ty: $this:ident $own:expr;)*) => {$(
        impl $Self {
            methods!(@infix $this $own; lt "<", le "<=", ge ">=", equals "==", differs "!=", and "&&", or "||");

            pub fn at(&self, index: impl Into<Expr>) -> Expr {
                let $this = self;
                $own.element(index.into())
            }

            pub fn min(&self, other: impl Into<Expr>) -> Expr {
                let $this = self;
                Expr::Apply(ScalarOp::Min, Kind::INDEX, vec![$own, other.into()])
            }

            pub fn max(&self, other: impl Into<Expr>) -> Expr {
                let $this = self;
                Expr::Apply(ScalarOp::Max, Kind::INDEX, vec![$own, other.into()])
            }
        }
    )*};
    (@infix $this:ident $own:expr; $($method:ident $symbol:literal),*) => {$(
        pub fn $method(&self, right: impl Into<Expr>) -> Expr {
            let $this = self;
            $own.infix($symbol, right.into())
        }
    )*};
}
methods! {
    Var: var Expr::from(*var);
    Expr: expr expr.clone();
}

macro_rules! operators {
    ($($Left:ty),*) => {$(
        operators!(@each $Left; Add add "+", Sub sub "-", Mul mul "*", Div div "/", Rem rem "%");
        operators!(@each $Left; BitAnd bitand "&", BitOr bitor "|", Shl shl "<<", Shr shr ">>");

        impl ops::Not for $Left {
            type Output = Expr;
            fn not(self) -> Expr {
                Expr::Not(Box::new(self.into()))
            }
        }
    )*};
    (@each $Left:ty; $($Trait:ident $method:ident $symbol:literal),*) => {$(
        impl<R: Into<Expr>> ops::$Trait<R> for $Left {
            type Output = Expr;
            fn $method(self, right: R) -> Expr {
                Expr::from(self).infix($symbol, right.into())
            }
        }
    )*};
}
operators!(Var, Expr, &Expr);
