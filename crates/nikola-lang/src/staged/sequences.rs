//! Scans, filters, segments and sorting: the operations of rank 1 that depend on order.

use super::reduce::binary;
use super::stage;
use super::types::{assemble, flatten};
use crate::library::{array, nest, scan, view};
use crate::{Elem, Exp, Index, Int, IntoExp, Ix, Num, Scalar, Staged, Target, Ty, Val, Vector};

impl<B: Target, T: Elem> Vector<B, T> {
    /// Element `i` is the [`reduce`](Self::reduce) of elements `0..=i`, to the bit.
    ///
    /// `op` must be associative; for any other recurrence use [`fold_map`](Self::fold_map). Each
    /// prefix is grouped in its own way, so a float scan of non-negative values can dip by a
    /// rounding error.
    #[track_caller]
    pub fn scan(
        self,
        init: impl IntoExp<B, T>,
        op: impl Fn(Val<B, T>, Val<B, T>) -> Val<B, T>,
    ) -> Self {
        stage(|| scan::scan(&self.columns()?, &init.values()?, true, &binary(op)))
    }

    /// As [`scan`](Self::scan), of elements `0..i`: the first is `init`.
    #[track_caller]
    pub fn scan_exclusive(
        self,
        init: impl IntoExp<B, T>,
        op: impl Fn(Val<B, T>, Val<B, T>) -> Val<B, T>,
    ) -> Self {
        stage(|| scan::scan(&self.columns()?, &init.values()?, false, &binary(op)))
    }

    /// Passes a state through `step` strictly left to right, as in an IIR filter or a state machine.
    /// Gives the last state, and the output of each step.
    #[track_caller]
    pub fn fold_map<S: Staged<B>, V: Staged<B, Ty: Elem>>(
        self,
        init: S,
        step: impl Fn(S, Val<B, T>) -> (S, V),
    ) -> (S, Vector<B, V::Ty>) {
        stage(|| {
            let mut outputs = Vec::new();
            V::Ty::append_types(0, &mut outputs);
            scan::fold_map(&self.columns()?, &flatten(init)?, &outputs, &binary(step))
        })
    }

    /// The elements for which `keep` holds, in order.
    #[track_caller]
    pub fn filter(self, keep: impl Fn(Val<B, T>) -> Exp<B, bool>) -> Self {
        stage(|| scan::filter(&self.columns()?, &|element| flatten(keep(assemble(element)))))
    }

    /// The elements for which `test` holds, and the others, each in order.
    #[track_caller]
    pub fn partition(self, test: impl Fn(Val<B, T>) -> Exp<B, bool>) -> (Self, Self) {
        stage(|| scan::partition(&self.columns()?, &|element| flatten(test(assemble(element)))))
    }

    /// For each element `x` in turn, `item(x, j)` for each `j` in `0..length(x)`. A negative length
    /// fails.
    #[track_caller]
    pub fn expand<N: Index<B, 1>, V: Staged<B, Ty: Elem>>(
        self,
        length: impl Fn(Val<B, T>) -> N,
        item: impl Fn(Val<B, T>, Ix<B>) -> V,
    ) -> Vector<B, V::Ty> {
        stage(|| {
            nest::expand(
                &self.columns()?,
                &|element| Ok(length(assemble(element)).axes()?.into()),
                &binary(item),
            )
        })
    }

    /// Reduces each segment `offsets[k]..offsets[k + 1]` as an array of its own, so `n + 1` offsets
    /// give `n` results. Offsets that decrease or leave the array fail.
    #[track_caller]
    pub fn reduce_segments<I: Int>(
        self,
        offsets: Vector<B, I>,
        init: impl IntoExp<B, T>,
        op: impl Fn(Val<B, T>, Val<B, T>) -> Val<B, T>,
    ) -> Self {
        stage(|| {
            let (seeds, op) = (init.values()?, binary(op));
            nest::reduce_segments(&self.columns()?, offsets.value()?, &|segment| {
                array::reduce(segment, &seeds, &op)
            })
        })
    }

    /// The inclusive [`scan`](Self::scan) of each segment, as an array of its own. The offsets must
    /// run from 0 to the length, and never decrease.
    #[track_caller]
    pub fn scan_segments<I: Int>(
        self,
        offsets: Vector<B, I>,
        init: impl IntoExp<B, T>,
        op: impl Fn(Val<B, T>, Val<B, T>) -> Val<B, T>,
    ) -> Self {
        stage(|| {
            let (seeds, op) = (init.values()?, binary(op));
            nest::map_segments(&self.columns()?, offsets.value()?, &|segment| {
                scan::scan(segment, &seeds, true, &op)
            })
        })
    }

    /// Sorts by ascending `key`, in the order of [`sort`](Self::sort). Equal keys keep their order.
    #[track_caller]
    pub fn sort_by_key<K: Scalar>(self, key: impl Fn(Val<B, T>) -> Exp<B, K>) -> Self {
        stage(|| {
            let columns = self.columns()?;
            let keys = array::map(&columns, &|element| flatten(key(assemble(element))))?;
            view::gather(&columns, scan::argsort(keys[0])?)
        })
    }
}

impl<B: Target, T: Num> Vector<B, T> {
    /// The elements in ascending order. Floats go -inf … -0, +0 … +inf, NaN.
    #[track_caller]
    pub fn sort(self) -> Self {
        Exp::stage(|| scan::sort(self.value()?))
    }

    /// The indices that would [`sort`](Self::sort) it. Equal elements keep their order.
    #[track_caller]
    pub fn argsort(self) -> Vector<B, i64> {
        Exp::stage(|| scan::argsort(self.value()?))
    }
}
