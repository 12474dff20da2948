//! Reductions and folds.

use super::stage;
use super::types::{Values, flatten};
use crate::library::array;
use crate::table::ScalarOp;
use crate::trace::{Traced, Value};
use crate::{Array, Elem, Exp, IntoExp, Ix, Num, Staged, Target, Val, Vector};

/// A typed function of two values, as the library takes it.
pub(super) fn binary<B: Target, L: Staged<B>, R: Staged<B>, O: Staged<B>>(
    function: impl Fn(L, R) -> O,
) -> impl Fn(&[Value]) -> Traced<Vec<Value>> {
    move |params| {
        let mut params = Values::new(params);
        flatten(function(params.next(), params.next()))
    }
}

impl<B: Target, T: Elem, const R: usize> Exp<B, Array<T, R>> {
    /// Combines all elements, in parallel, in one fixed tree that is the same on every target.
    ///
    /// `op` must be associative; it need not commute. `init` is used once, leftmost, so it need
    /// not be neutral.
    #[track_caller]
    pub fn reduce(
        self,
        init: impl IntoExp<B, T>,
        op: impl Fn(Val<B, T>, Val<B, T>) -> Val<B, T>,
    ) -> Val<B, T> {
        stage(|| array::reduce(&self.columns()?, &init.values()?, &binary(op)))
    }

    /// Passes a state through `step`, element by element, strictly in row-major order.
    #[track_caller]
    pub fn fold<S: Staged<B>>(self, init: S, step: impl Fn(S, Val<B, T>) -> S) -> S {
        stage(|| array::fold(&self.columns()?, &flatten(init)?, &binary(step)))
    }
}

macro_rules! shorthands {
    ($T:ty: $($(#[$doc:meta])* $method:ident $op:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $method(self) -> Exp<B, $T> {
            Exp::stage(|| array::reduce_by(self.value()?, ScalarOp::$op))
        }
    )*};
}

impl<B: Target, T: Num, const R: usize> Exp<B, Array<T, R>> {
    shorthands! { T:
        /// The sum, from 0; for floats from -0.0, as Rust's is.
        sum Add;
        /// The product, from 1.
        product Mul;
        /// The least element, ignoring NaNs. Of nothing it is NaN, or an integer's `MAX`.
        reduce_min Min;
        /// The greatest element, ignoring NaNs. Of nothing it is NaN, or an integer's `MIN`.
        reduce_max Max;
    }
}

impl<B: Target, const R: usize> Exp<B, Array<bool, R>> {
    shorthands! { bool:
        /// Whether some element holds. Every element is evaluated.
        any Or;
        /// Whether every element holds. Every element is evaluated.
        all And;
    }
}

impl<B: Target, T: Num> Vector<B, T> {
    /// `(self * other).sum()`.
    #[track_caller]
    pub fn dot(self, other: Self) -> Exp<B, T> {
        (self * other).sum()
    }

    /// The index of the first least element that is not NaN, or 0 if all are. Of nothing, it fails.
    #[track_caller]
    pub fn argmin(self) -> Ix<B> {
        Exp::stage(|| array::arg_best(self.value()?, ScalarOp::Lt))
    }

    /// The index of the first greatest element that is not NaN, or 0 if all are. Of nothing, it
    /// fails.
    #[track_caller]
    pub fn argmax(self) -> Ix<B> {
        Exp::stage(|| array::arg_best(self.value()?, ScalarOp::Gt))
    }
}
