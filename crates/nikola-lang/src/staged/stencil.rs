//! Stencils.

use super::stage;
use super::types::{assemble, flatten};
use crate::library::array;
use crate::library::stencil::{Boundary, Outside, tap};
use crate::trace::{Traced, Value};
use crate::{Array, Coords, Dims, Elem, Exp, IntoExp, Rank, Staged, Target, Val};
use std::fmt;
use std::rc::Rc;

/// What a stencil reads outside the array: a [`Boundary`], or a [`Fill`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an edge for an array of `{T}`",
    note = "pass a `Boundary`, or `Fill(value)` with a value of the element type"
)]
pub trait Edge<B, T> {
    #[doc(hidden)]
    fn outside(self) -> Traced<Outside>;
}

/// Outside the array, a stencil reads this value.
#[derive(Clone, Copy, Debug)]
pub struct Fill<V>(pub V);

impl<B, T> Edge<B, T> for Boundary {
    fn outside(self) -> Traced<Outside> {
        Ok(Outside::Boundary(self))
    }
}

impl<B, T, V: IntoExp<B, T>> Edge<B, T> for Fill<V> {
    fn outside(self) -> Traced<Outside> {
        Ok(Outside::Fill(self.0.values()?))
    }
}

/// The neighbourhood of one element. It is only ever lent to a stencil's closure.
pub struct Window<B, T, const R: usize> {
    array: Exp<B, Array<T, R>>,
    /// Held as `Exp`s, which notice if they are used from another trace.
    index: [Exp<B, i64>; R],
    outside: Rc<Outside>,
}

impl<B, T, const R: usize> fmt::Debug for Window<B, T, R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Window").field("array", &self.array).finish_non_exhaustive()
    }
}

impl<B: Target, T: Elem, const R: usize> Window<B, T, R>
where
    Rank<R>: Dims<R>,
{
    /// The element at a constant `offset` from the centre: an `i64` for rank 1, and a tuple above.
    #[track_caller]
    pub fn at(&self, offset: <Rank<R> as Dims<R>>::Offset) -> Val<B, T> {
        stage(|| {
            tap(
                &self.array.columns()?,
                &flatten(self.index)?,
                &Rank::<R>::offsets(offset),
                &self.outside,
            )
        })
    }

    /// The index of the centre.
    #[track_caller]
    pub fn index(&self) -> Coords<B, R> {
        stage(|| flatten(self.index))
    }
}

impl<B: Target, T: Elem, const R: usize> Exp<B, Array<T, R>> {
    /// The array of `function` of the window around each element.
    #[track_caller]
    pub fn stencil<V: Staged<B, Ty: Elem>>(
        self,
        edge: impl Edge<B, T>,
        function: impl Fn(&Window<B, T, R>) -> V,
    ) -> Exp<B, Array<V::Ty, R>> {
        stage(|| {
            let outside = Rc::new(edge.outside()?);
            let element = |at: &[Value]| {
                flatten(function(&Window {
                    array: self,
                    index: assemble(at),
                    outside: outside.clone(),
                }))
            };
            array::tabulate(&array::shape(&self.columns()?), &element)
        })
    }
}
