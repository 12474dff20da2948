//! Rust's operators on `Exp`, between scalars, arrays and host numbers.

use super::scalars::{Bits, Host, HostInt, Lit, constant_of};
use crate::library::array::{identity, pointwise};
use crate::table::{Constant, ScalarOp, Type};
use crate::trace::{Traced, Value, note_eager_operands};
use crate::{Array, Exp, Float, Int, Num, Scalar, Target};
use std::{iter, ops};

/// The result of a binary operator: scalar with scalar, or either side an array.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "cannot combine a staged `{Self}` with a staged `{U}`",
    note = "element types and ranks must match; use `.cast::<T>()`"
)]
pub trait Pair<U> {
    type Out;
}

/// As [`Pair`], for shifts: as in Rust, the count may be of any integer type.
#[doc(hidden)]
#[diagnostic::on_unimplemented(message = "cannot shift a staged `{Self}` by a staged `{U}`")]
pub trait Count<U> {
    type Out;
}

macro_rules! pairings {
    ($Trait:ident [$($params:tt)*] $T:ident $U:ident) => {
        #[diagnostic::do_not_recommend]
        impl<$($params)*> $Trait<$U> for $T {
            type Out = $T;
        }
        #[diagnostic::do_not_recommend]
        impl<$($params)*, const R: usize> $Trait<Array<$U, R>> for $T {
            type Out = Array<$T, R>;
        }
        #[diagnostic::do_not_recommend]
        impl<$($params)*, const R: usize> $Trait<$U> for Array<$T, R> {
            type Out = Self;
        }
        #[diagnostic::do_not_recommend]
        impl<$($params)*, const R: usize> $Trait<Array<$U, R>> for Array<$T, R> {
            type Out = Self;
        }
    };
}
pairings!(Pair [T: Scalar] T T);
pairings!(Count [T: Int, U: Int] T U);

/// A scalar, or an array of scalars.
#[doc(hidden)]
#[diagnostic::on_unimplemented(message = "`{Self}` is not a scalar or an array of scalars")]
pub trait Lanes {
    type S: Scalar;
    type With<U>;
}

impl<T: Scalar> Lanes for T {
    type S = T;
    type With<U> = U;
}

impl<T: Scalar, const R: usize> Lanes for Array<T, R> {
    type S = T;
    type With<U> = Array<U, R>;
}

/// The other operand of `lt`, `min` and the like: the same type, a staged scalar, or a host number.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be combined with a staged `{T}` for target `{B}`",
    note = "targets and element types must match; use `.cast::<T>()` or `as`"
)]
pub trait Rhs<B, T> {
    #[doc(hidden)]
    fn operand(self) -> Traced<Value>;
}

#[diagnostic::do_not_recommend]
impl<B, T: Pair<U, Out = T>, U> Rhs<B, T> for Exp<B, U> {
    fn operand(self) -> Traced<Value> {
        self.value()
    }
}

#[diagnostic::do_not_recommend]
impl<B, T: Lanes, L: Host + Lit<T::S>> Rhs<B, T> for L {
    fn operand(self) -> Traced<Value> {
        Ok(self.constant().into())
    }
}

/// Applies `function` to two scalars, or along whichever operands are arrays.
#[track_caller]
pub(super) fn combine<B, T>(
    operands: impl FnOnce() -> Traced<[Value; 2]>,
    function: fn(Value, Value) -> Value,
) -> Exp<B, T> {
    Exp::stage(|| {
        let operands = operands()?;
        if operands[0].ty() == Type::BOOL {
            note_eager_operands(&operands);
        }
        pointwise(&operands, &|pair| function(pair[0], pair[1]))
    })
}

macro_rules! int_on_the_left {
    ($Op:ident $op:ident: $($host:ty)*) => {$(
        impl<B: Target> ops::$Op<Exp<B, $host>> for $host {
            type Output = Exp<B, $host>;
            #[track_caller]
            fn $op(self, right: Self::Output) -> Self::Output {
                combine(|| Ok([constant_of(self).into(), right.value()?]), ops::$Op::$op)
            }
        }

        impl<B: Target, const R: usize> ops::$Op<Exp<B, Array<$host, R>>> for $host {
            type Output = Exp<B, Array<$host, R>>;
            #[track_caller]
            fn $op(self, right: Self::Output) -> Self::Output {
                combine(|| Ok([constant_of(self).into(), right.value()?]), ops::$Op::$op)
            }
        }
    )*};
}

macro_rules! binary {
    ($Class:ident: $($Op:ident $op:ident $Assign:ident $assign:ident,)*) => {$(
        impl<B: Target, T: Pair<U> + Lanes<S: $Class>, U> ops::$Op<Exp<B, U>> for Exp<B, T> {
            type Output = Exp<B, T::Out>;
            #[track_caller]
            fn $op(self, right: Exp<B, U>) -> Self::Output {
                combine(|| Ok([self.value()?, right.value()?]), ops::$Op::$op)
            }
        }

        impl<B: Target, T: Lanes<S: $Class>, L: Host + Lit<T::S>> ops::$Op<L> for Exp<B, T> {
            type Output = Self;
            #[track_caller]
            fn $op(self, right: L) -> Self {
                combine(|| Ok([self.value()?, right.constant().into()]), ops::$Op::$op)
            }
        }

        impl<B: Target, T: Lanes<S: $Class>, X: Rhs<B, T>> ops::$Assign<X> for Exp<B, T> {
            #[track_caller]
            fn $assign(&mut self, right: X) {
                *self = combine(|| Ok([self.value()?, right.operand()?]), ops::$Op::$op);
            }
        }

        int_on_the_left!($Op $op: i8 i16 i32 i64 u8 u16 u32 u64);
    )*};
}
binary! { Num:
    Add add AddAssign add_assign,
    Sub sub SubAssign sub_assign,
    Mul mul MulAssign mul_assign,
    Div div DivAssign div_assign,
    Rem rem RemAssign rem_assign,
}
binary! { Bits:
    BitAnd bitand BitAndAssign bitand_assign,
    BitOr bitor BitOrAssign bitor_assign,
    BitXor bitxor BitXorAssign bitxor_assign,
}

macro_rules! shifts {
    ($($Op:ident $op:ident $Assign:ident $assign:ident,)*) => {$(
        impl<B: Target, T: Count<U>, U> ops::$Op<Exp<B, U>> for Exp<B, T> {
            type Output = Exp<B, T::Out>;
            #[track_caller]
            fn $op(self, count: Exp<B, U>) -> Self::Output {
                combine(|| Ok([self.value()?, count.value()?]), ops::$Op::$op)
            }
        }

        impl<B: Target, T: Lanes<S: Int>, L: HostInt> ops::$Op<L> for Exp<B, T> {
            type Output = Self;
            #[track_caller]
            fn $op(self, count: L) -> Self {
                let count = Constant::from_int(T::S::TYPE, count.wide());
                combine(|| Ok([self.value()?, count.into()]), ops::$Op::$op)
            }
        }

        impl<B: Target, T, X> ops::$Assign<X> for Exp<B, T>
        where
            Self: ops::$Op<X, Output = Self>,
        {
            #[track_caller]
            fn $assign(&mut self, count: X) {
                *self = ops::$Op::$op(*self, count);
            }
        }

        int_on_the_left!($Op $op: i8 i16 i32 i64 u8 u16 u32 u64);
    )*};
}
shifts!(Shl shl ShlAssign shl_assign, Shr shr ShrAssign shr_assign,);

// Exactly one float type may stand on the left, or `(2.0 * x).exp()` stops inferring.
macro_rules! float_on_the_left {
    ($($Op:ident $op:ident),*) => {$(
        impl<B: Target, T: Lanes<S: Float>> ops::$Op<Exp<B, T>> for f64 {
            type Output = Exp<B, T>;
            #[track_caller]
            fn $op(self, right: Exp<B, T>) -> Exp<B, T> {
                let left = Constant::from_float(T::S::TYPE, self);
                combine(|| Ok([left.into(), right.value()?]), ops::$Op::$op)
            }
        }
    )*};
}
float_on_the_left!(Add add, Sub sub, Mul mul, Div div, Rem rem);

impl<B: Target, T: Lanes<S: Num>> ops::Neg for Exp<B, T> {
    type Output = Self;
    #[track_caller]
    fn neg(self) -> Self {
        self.each(|x| -x)
    }
}

impl<B: Target, T: Lanes<S: Bits>> ops::Not for Exp<B, T> {
    type Output = Self;
    #[track_caller]
    fn not(self) -> Self {
        self.each(|x| !x)
    }
}

macro_rules! accumulate {
    ($($Trait:ident $method:ident $op:ident),*) => {$(
        /// Left to right, unrolled while tracing.
        impl<B: Target, T: Num> iter::$Trait for Exp<B, T> {
            #[track_caller]
            fn $method<I: Iterator<Item = Self>>(mut items: I) -> Self {
                let seed = identity(ScalarOp::$op, T::TYPE).expect("sums and products have one");
                Self::stage(|| {
                    items.try_fold(seed.into(), |total, item| {
                        Ok(Value::apply(ScalarOp::$op, &[total, item.value()?]))
                    })
                })
            }
        }
    )*};
}
accumulate!(Sum sum Add, Product product Mul);
