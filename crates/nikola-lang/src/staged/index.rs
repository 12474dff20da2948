//! Indices and shapes of each rank.

use super::scalars::HostInt;
use crate::trace::{Traced, Value};
use crate::{Exp, Int, Ix, Result, Staged, Target, Tensor};

/// An index or a shape of rank `R`: any integer, staged or host, or a tuple of `R` of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an index or shape of rank {R}",
    note = "rank 1 takes an integer, rank 2 takes `(i, j)`, and so on"
)]
pub trait Index<B, const R: usize> {
    /// One `i64` for each axis.
    #[doc(hidden)]
    fn axes(self) -> Traced<[Value; R]>;
}

#[diagnostic::do_not_recommend]
impl<B, I: HostInt> Index<B, 1> for I {
    fn axes(self) -> Traced<[Value; 1]> {
        Ok([Value::index_constant(self.wide().try_into().unwrap_or(i64::MAX))])
    }
}

#[diagnostic::do_not_recommend]
impl<B, I: Int> Index<B, 1> for Exp<B, I> {
    fn axes(self) -> Traced<[Value; 1]> {
        Ok([self.value()?.to_index()])
    }
}

/// A rank, as a type. Write `where Rank<R>: Dims<R>` in code that is generic over the rank.
#[derive(Debug)]
pub struct Rank<const R: usize>;

mod sealed {
    pub trait Sealed {}
    impl<const R: usize> Sealed for super::Rank<R> {}
}

/// The types that go with rank `R`.
#[diagnostic::on_unimplemented(message = "nikola arrays have rank 1 to 6")]
pub trait Dims<const R: usize>: sealed::Sealed {
    /// A staged index: see [`Coords`].
    type Ix<B: Target>: Staged<B> + Index<B, R>;
    /// An array on the host: a `Vec` for rank 1, and a [`Tensor`] above.
    type Host<T>;
    /// A stencil's offset: an `i64` for rank 1, and a tuple of them above.
    type Offset;

    #[doc(hidden)]
    fn offsets(offset: Self::Offset) -> [i64; R];

    #[doc(hidden)]
    fn host<T>(shape: [usize; R], data: Vec<T>) -> Result<Self::Host<T>>;
}

/// A staged index of rank `R`: an [`Ix`] for rank 1, and a tuple of them above.
pub type Coords<B, const R: usize> = <Rank<R> as Dims<R>>::Ix<B>;

impl Dims<1> for Rank<1> {
    type Ix<B: Target> = Ix<B>;
    type Host<T> = Vec<T>;
    type Offset = i64;

    fn offsets(offset: i64) -> [i64; 1] {
        [offset]
    }

    fn host<T>(_: [usize; 1], data: Vec<T>) -> Result<Vec<T>> {
        Ok(data)
    }
}

macro_rules! rank {
    ($rank:literal: $($I:ident $axis:ident $i64:ty),*) => {
        #[diagnostic::do_not_recommend]
        impl<B, $($I: Index<B, 1>),*> Index<B, $rank> for ($($I,)*) {
            fn axes(self) -> Traced<[Value; $rank]> {
                let ($($axis,)*) = self;
                Ok([$($axis.axes()?[0]),*])
            }
        }

        impl Dims<$rank> for Rank<$rank> {
            type Ix<B: Target> = ($(Exp<B, $i64>,)*);
            type Host<T> = Tensor<T, $rank>;
            type Offset = ($($i64,)*);

            fn offsets(offset: Self::Offset) -> [i64; $rank] {
                offset.into()
            }

            fn host<T>(shape: [usize; $rank], data: Vec<T>) -> Result<Self::Host<T>> {
                Tensor::new(shape, data)
            }
        }
    };
}
rank!(2: I i i64, J j i64);
rank!(3: I i i64, J j i64, K k i64);
rank!(4: I i i64, J j i64, K k i64, L l i64);
rank!(5: I i i64, J j i64, K k i64, L l i64, M m i64);
rank!(6: I i i64, J j i64, K k i64, L l i64, M m i64, N n i64);
