//! Arrays with some elements changed, and histograms.

use super::reduce::binary;
use super::stage;
use crate::library::update;
use crate::{Array, Elem, Exp, Index, Int, IntoExp, Target, Val, Vector};

impl<B: Target, T: Elem, const R: usize> Exp<B, Array<T, R>> {
    /// The array with `value` at `index`. It takes constant time if nothing reads the old array
    /// afterwards, as with the state of a loop; a program's input is copied first, once.
    #[track_caller]
    pub fn set(self, index: impl Index<B, R>, value: impl IntoExp<B, T>) -> Self {
        stage(|| update::set(&self.columns()?, &index.axes()?, &value.values()?))
    }

    /// `self[at[i]] = op(self[at[i]], values[i])`, along the outer axis. `op` must be associative.
    /// It groups as [`reduce_by_index`](Self::reduce_by_index) does.
    #[track_caller]
    pub fn scatter_with<I: Int>(
        self,
        at: Vector<B, I>,
        values: Self,
        op: impl Fn(Val<B, T>, Val<B, T>) -> Val<B, T>,
    ) -> Self {
        stage(|| {
            update::scatter_with(&self.columns()?, at.value()?, &values.columns()?, &binary(op))
        })
    }

    /// A generalised histogram: bin `b` combines, from `init` and in order, what is at each outer
    /// index whose key is `b`. A key outside the bins fails.
    ///
    /// `op` must be associative. Within each aligned block of 4,096 keys a bin's values are folded
    /// left to right, and the blocks are combined as [`reduce`](Self::reduce) combines elements.
    #[track_caller]
    pub fn reduce_by_index<I: Int>(
        self,
        keys: Vector<B, I>,
        bins: impl Index<B, 1>,
        init: impl IntoExp<B, T>,
        op: impl Fn(Val<B, T>, Val<B, T>) -> Val<B, T>,
    ) -> Self {
        stage(|| {
            update::reduce_by_index(
                &self.columns()?,
                keys.value()?,
                bins.axes()?[0],
                &init.values()?,
                &binary(op),
            )
        })
    }
}

impl<B: Target, T: Elem> Vector<B, T> {
    /// `self[at[i]] = values[i]`. Of several writes to one place, the last wins. An index out of
    /// range fails.
    #[track_caller]
    pub fn scatter<I: Int>(self, at: Vector<B, I>, values: Self) -> Self {
        stage(|| update::scatter(&self.columns()?, at.value()?, &values.columns()?))
    }
}

impl<B: Target, T: Int> Vector<B, T> {
    /// How many elements equal each of `0..bins`. Any other element fails.
    #[track_caller]
    pub fn histogram(self, bins: impl Index<B, 1>) -> Vector<B, i64> {
        Exp::stage(|| update::histogram(self.value()?, bins.axes()?[0]))
    }
}
