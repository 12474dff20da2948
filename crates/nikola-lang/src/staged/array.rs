//! Making and reading arrays.

use super::types::{assemble, flatten};
use super::{for_tuples, stage};
use crate::library::array;
use crate::trace::{Traced, Value};
use crate::{
    Array, Coords, Dims, Elem, Exp, Index, Ix, Rank, Rhs, Scalar, Staged, Target, Val, Vector,
};

/// The array of `element(index)` at each index of `shape`. A negative size fails.
#[track_caller]
pub fn generate<B: Target, const R: usize, V: Staged<B, Ty: Elem>>(
    shape: impl Index<B, R>,
    element: impl Fn(Coords<B, R>) -> V,
) -> Exp<B, Array<V::Ty, R>>
where
    Rank<R>: Dims<R>,
{
    stage(|| array::generate(&shape.axes()?, &|at| flatten(element(assemble(at)))))
}

/// `0, 1, …, len - 1`.
#[track_caller]
pub fn iota<B: Target>(len: impl Index<B, 1>) -> Vector<B, i64> {
    generate(len, |i| i)
}

/// One array of tuples from a tuple of arrays. It fails if their shapes differ.
#[track_caller]
pub fn zip<Z: Zip>(arrays: Z) -> Z::Out {
    arrays.zip_all()
}

#[doc(hidden)]
#[diagnostic::on_unimplemented(message = "`zip` takes a tuple of arrays of one rank, not `{Self}`")]
pub trait Zip {
    type Out;
    #[track_caller]
    fn zip_all(self) -> Self::Out;
}

macro_rules! zips {
    ($($T:ident $V:ident $v:ident),*) => {
        impl<B: Target, const R: usize, $($T: Elem),*> Zip for ($(Exp<B, Array<$T, R>>,)*) {
            type Out = Exp<B, Array<($($T,)*), R>>;

            fn zip_all(self) -> Self::Out {
                stage(|| array::zip(&flatten(self)?))
            }
        }

        impl<B: Target, const R: usize, $($T: Elem),*> Exp<B, Array<($($T,)*), R>> {
            /// A tuple of arrays from an array of tuples. It copies nothing.
            #[track_caller]
            pub fn unzip(self) -> ($(Exp<B, Array<$T, R>>,)*) {
                stage(|| self.columns())
            }
        }
    };
}
for_tuples!(zips);

impl<B: Target, T: Elem, const R: usize> Exp<B, Array<T, R>> {
    /// The number of elements, as in ndarray.
    #[track_caller]
    pub fn len(self) -> Ix<B> {
        Exp::stage(|| Ok(array::len(&self.columns()?)))
    }

    /// Whether there is no element.
    #[track_caller]
    pub fn is_empty(self) -> Exp<B, bool> {
        self.len().eq(0)
    }

    /// The extent of each axis.
    #[track_caller]
    pub fn shape(self) -> Coords<B, R>
    where
        Rank<R>: Dims<R>,
    {
        stage(|| Ok(array::shape(&self.columns()?)))
    }

    /// The element at `index`. It fails if that is out of range on any axis.
    #[track_caller]
    pub fn at(self, index: impl Index<B, R>) -> Val<B, T> {
        stage(|| Ok(array::load(&self.columns()?, &index.axes()?)))
    }

    /// The array of `function` of each element.
    #[track_caller]
    pub fn map<V: Staged<B, Ty: Elem>>(
        self,
        function: impl Fn(Val<B, T>) -> V,
    ) -> Exp<B, Array<V::Ty, R>> {
        stage(|| array::map(&self.columns()?, &|fields| flatten(function(assemble(fields)))))
    }

    /// The array of pairs. It fails if the shapes differ.
    #[track_caller]
    pub fn zip<U: Elem>(self, other: Exp<B, Array<U, R>>) -> Exp<B, Array<(T, U), R>> {
        zip((self, other))
    }
}

impl<B: Target, T: Elem> Vector<B, T> {
    /// Each element, after its index.
    #[track_caller]
    pub fn enumerate(self) -> Vector<B, (i64, T)> {
        stage(|| {
            let columns = self.columns()?;
            let numbered =
                |at: &[Value]| -> Traced<_> { Ok([at, &array::load(&columns, at)].concat()) };
            array::tabulate(&array::shape(&columns), &numbered)
        })
    }
}

impl<B: Target, const R: usize> Exp<B, Array<bool, R>> {
    /// `yes` where the mask holds, and `no` elsewhere. Each is an array, a scalar or a host number.
    #[track_caller]
    pub fn select<T: Scalar>(
        self,
        yes: impl Rhs<B, Array<T, R>>,
        no: impl Rhs<B, Array<T, R>>,
    ) -> Exp<B, Array<T, R>> {
        Exp::stage(|| {
            let operands = [self.value()?, yes.operand()?, no.operand()?];
            array::pointwise(&operands, &|v| v[0].select(v[1], v[2]))
        })
    }
}
