//! Nested parallelism: rows, axes, and stacking.

use super::reduce::binary;
use super::types::{assemble, flatten};
use super::{for_tuples, stage};
use crate::library::{array, nest, scan, view};
use crate::table::ScalarOp;
use crate::trace::{Handle, Traced, Value, refuse};
use crate::{
    Array, Elem, ErrorKind, Exp, Index, Int, IntoExp, Ix, Num, Scalar, Staged, Target, Ty, Val,
    Vector,
};
use std::marker::PhantomData;
use std::{any, fmt};

/// What many of a type make, along a new outer axis. A tuple stacks field by field, so a row may
/// give arrays and scalars together.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stacked",
    note = "a row function gives elements and arrays of rank 5 at most, or a tuple of those"
)]
pub trait Stack {
    type Out: Ty;
}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Stack for T {
    type Out = Array<T, 1>;
}

impl<T: Stack, const N: usize> Stack for [T; N] {
    type Out = [T::Out; N];
}

macro_rules! tuple {
    ($($T:ident $V:ident $v:ident),*) => {
        impl<$($T: Stack),*> Stack for ($($T,)*) {
            type Out = ($($T::Out,)*);
        }
    };
}
for_tuples!(tuple);

/// Puts elements, or arrays of one shape, along a new outer axis. There must be at least one.
#[track_caller]
pub fn stack<B: Target, V: Staged<B, Ty: Stack>>(
    items: impl IntoIterator<Item = V>,
) -> Val<B, <V::Ty as Stack>::Out> {
    stage(|| {
        let items = items.into_iter().map(flatten).collect::<Traced<Vec<_>>>()?;
        let fields = items
            .first()
            .ok_or_else(|| refuse(ErrorKind::Shape, "`stack` needs at least one item"))?
            .len();
        (0..fields)
            .map(|field| view::stack(&items.iter().map(|item| item[field]).collect::<Vec<_>>()))
            .collect()
    })
}

/// The outer axis of one or more arrays, whose items are `V`. [`map`](Self::map) runs over it.
#[must_use = "rows do nothing until `map`"]
pub struct Rows<B, V> {
    /// The array behind each part of an item; `None` for its index.
    parts: Vec<Option<Handle>>,
    types: PhantomData<Exp<B, V>>,
}

/// What [`Rows::zip`] takes: other rows, or a vector with one element for each row.
pub trait IntoRows<B> {
    /// What it has for each row.
    type Item;
    #[doc(hidden)]
    fn into_rows(self) -> Rows<B, Self::Item>;
}

impl<B, V> IntoRows<B> for Rows<B, V> {
    type Item = V;

    fn into_rows(self) -> Self {
        self
    }
}

impl<B: Target, T: Elem> IntoRows<B> for Vector<B, T> {
    type Item = Val<B, T>;

    fn into_rows(self) -> Rows<B, Self::Item> {
        Rows::new(vec![Some(self.handle())])
    }
}

impl<B, V> Rows<B, V> {
    fn new(parts: Vec<Option<Handle>>) -> Self {
        Self { parts, types: PhantomData }
    }
}

impl<B, V> Clone for Rows<B, V> {
    fn clone(&self) -> Self {
        Self::new(self.parts.clone())
    }
}

impl<B, V> fmt::Debug for Rows<B, V> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Rows<{}>", any::type_name::<V>())
    }
}

impl<B: Target, V: Staged<B>> Rows<B, V> {
    /// Stacks `function` of each row. It may hold any array operation; the arrays that it gives
    /// must have the same shape for every row.
    #[track_caller]
    pub fn map<U: Staged<B, Ty: Stack>>(
        self,
        function: impl Fn(V) -> U,
    ) -> Val<B, <U::Ty as Stack>::Out> {
        stage(|| {
            let open = |part: &Option<Handle>| part.map(Handle::values).transpose();
            let parts = self.parts.iter().map(open).collect::<Traced<Vec<_>>>()?;
            let counts = parts.iter().flatten().map(|columns| array::shape(columns)[..1].to_vec());
            let count =
                counts.reduce(|a, b| array::same_shape(&a, &b)).expect("rows come from an array");
            nest::stack_each(&count, &|at| {
                let item = |part: &Option<Vec<Value>>| {
                    part.as_ref().map_or(Ok(at.to_vec()), |columns| view::row(columns, at))
                };
                flatten(function(assemble(
                    &parts.iter().map(item).collect::<Traced<Vec<_>>>()?.concat(),
                )))
            })
        })
    }

    /// Each row, after its index.
    pub fn enumerate(self) -> Rows<B, (Ix<B>, V)> {
        Rows::new([vec![None], self.parts].concat())
    }

    /// Pairs of rows. `map` fails if the two differ in number.
    pub fn zip<O: IntoRows<B>>(self, other: O) -> Rows<B, (V, O::Item)> {
        Rows::new([self.parts, other.into_rows().parts].concat())
    }
}

macro_rules! ranks {
    ($($rank:literal $lower:literal),*) => {$(
        impl<T: Elem> Stack for Array<T, $lower> {
            type Out = Array<T, $rank>;
        }

        impl<B: Target, T: Elem> Exp<B, Array<T, $rank>> {
            /// What is at `index` on the outer axis. It fails if that is out of range.
            #[track_caller]
            pub fn row(self, index: impl Index<B, 1>) -> Exp<B, Array<T, $lower>> {
                stage(|| view::checked_row(&self.columns()?, index.axes()?[0]))
            }

            /// The outer axis, for nested parallelism.
            pub fn rows(self) -> Rows<B, Exp<B, Array<T, $lower>>> {
                Rows::new(vec![Some(self.handle())])
            }

            /// The row at each of `indices`.
            #[track_caller]
            pub fn gather<I: Int>(self, indices: Vector<B, I>) -> Self {
                stage(|| view::gather(&self.columns()?, indices.value()?))
            }

            /// Reduces each lane along `axis`, as an array of its own.
            #[track_caller]
            pub fn reduce_axis(
                self,
                axis: usize,
                init: impl IntoExp<B, T>,
                op: impl Fn(Val<B, T>, Val<B, T>) -> Val<B, T>,
            ) -> Exp<B, Array<T, $lower>> {
                stage(|| {
                    let (seeds, op) = (init.values()?, binary(op));
                    nest::reduce_axis(&self.columns()?, axis, &|lane| array::reduce(lane, &seeds, &op))
                })
            }
        }

        impl<B: Target, T: Num> Exp<B, Array<T, $rank>> {
            /// The sum of each lane along `axis`.
            #[track_caller]
            pub fn sum_axis(self, axis: usize) -> Exp<B, Array<T, $lower>> {
                stage(|| nest::reduce_axis(&self.columns()?, axis, &|lane| Ok(vec![array::reduce_by(lane[0], ScalarOp::Add)?])))
            }
        }
    )*};
}
ranks!(2 1, 3 2, 4 3, 5 4, 6 5);

impl<B: Target, T: Elem, const R: usize> Exp<B, Array<T, R>> {
    /// The inclusive [`scan`](Self::scan) of each lane along `axis`.
    #[track_caller]
    pub fn scan_axis(
        self,
        axis: usize,
        init: impl IntoExp<B, T>,
        op: impl Fn(Val<B, T>, Val<B, T>) -> Val<B, T>,
    ) -> Self {
        stage(|| {
            let (seeds, op) = (init.values()?, binary(op));
            nest::map_axis(&self.columns()?, axis, &|lane, _| scan::scan(lane, &seeds, true, &op))
        })
    }
}
