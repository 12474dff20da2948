//! The host forms of a program's results.

use super::{Buffer, Results, column};
use crate::staged::for_tuples;
use crate::{Array, Dims, Elem, Rank, Result, Scalar, Ty};

/// What a program can return, and the forms in which calls give it back.
pub trait Returns<B>: Ty {
    /// What `call_into` gives: `[usize; R]` for an array, and `()` for an element.
    type Shape;
    /// What `call` gives: a `Vec` or a [`Tensor`](crate::Tensor) for an array.
    type Host;
    /// What `call_resident` gives: a [`Buffer`] for an array.
    type Resident;

    #[doc(hidden)]
    fn shape(results: &mut Results) -> Self::Shape;
    #[doc(hidden)]
    fn host(results: &mut Results) -> Result<Self::Host>;
    #[doc(hidden)]
    fn resident(results: &mut Results) -> Self::Resident;
}

impl<B, T: Scalar> Returns<B> for T {
    type Shape = ();
    type Host = T;
    type Resident = T;

    fn shape(results: &mut Results) {
        results.take_element::<T>();
    }

    fn host(results: &mut Results) -> Result<T> {
        Ok(results.take_element())
    }

    fn resident(results: &mut Results) -> T {
        results.take_element()
    }
}

impl<B, T: Elem, const R: usize> Returns<B> for Array<T, R>
where
    Rank<R>: Dims<R>,
{
    type Shape = [usize; R];
    type Host = <Rank<R> as Dims<R>>::Host<T>;
    type Resident = Buffer<B, T, R>;

    fn shape(results: &mut Results) -> [usize; R] {
        results.take_array::<T, R>().0
    }

    fn host(results: &mut Results) -> Result<Self::Host> {
        let (shape, columns) = results.take_fresh::<T, R>();
        Rank::<R>::host(shape, column::into_vec(columns)?)
    }

    fn resident(results: &mut Results) -> Self::Resident {
        Buffer::take(results)
    }
}

impl<B, T: Returns<B>, const N: usize> Returns<B> for [T; N] {
    type Shape = [T::Shape; N];
    type Host = [T::Host; N];
    type Resident = [T::Resident; N];

    fn shape(results: &mut Results) -> Self::Shape {
        std::array::from_fn(|_| T::shape(results))
    }

    fn host(results: &mut Results) -> Result<Self::Host> {
        let mut items = (0..N).map(|_| T::host(results)).collect::<Result<Vec<_>>>()?.into_iter();
        Ok(std::array::from_fn(|_| items.next().expect("there are N items")))
    }

    fn resident(results: &mut Results) -> Self::Resident {
        std::array::from_fn(|_| T::resident(results))
    }
}

macro_rules! tuple {
    ($($T:ident $V:ident $v:ident),*) => {
        impl<B, $($T: Returns<B>),*> Returns<B> for ($($T,)*) {
            type Shape = ($($T::Shape,)*);
            type Host = ($($T::Host,)*);
            type Resident = ($($T::Resident,)*);

            fn shape(results: &mut Results) -> Self::Shape {
                ($($T::shape(results),)*)
            }

            fn host(results: &mut Results) -> Result<Self::Host> {
                Ok(($($T::host(results)?,)*))
            }

            fn resident(results: &mut Results) -> Self::Resident {
                ($($T::resident(results),)*)
            }
        }
    };
}
for_tuples!(tuple);
