//! What may be passed to a call.

use super::{Arguments, Buffer, Tensor};
use crate::staged::for_tuples;
use crate::{Array, Elem, Result, Scalar};

/// A host value that can be passed for a parameter of type `T`.
///
/// Pass elements by value. Pass arrays as `&[T]`, `&Vec<T>`, `&[T; N]`, `&Tensor`, `&Buffer`,
/// `(&[T], shape)`, an ndarray view, or a reference to an ndarray array. Contiguous arrays of
/// scalars are read where they lie.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a parameter of type `{T}`",
    note = "pass scalars by value and arrays by reference: `&[T]`, `&Vec<T>`, `&Tensor`, an ndarray view, or a `&Buffer<{B}, ..>`"
)]
pub trait Input<B, T> {
    #[doc(hidden)]
    fn lend<'a>(self, arguments: &mut Arguments<'a>) -> Result<()>
    where
        Self: 'a;
}

/// Implements [`Input`], with `$body` as its one method.
macro_rules! input {
    ([$($generics:tt)*] $Host:ty => $Param:ty, |$this:pat_param, $arguments:ident| $body:expr) => {
        #[diagnostic::do_not_recommend]
        impl<B, $($generics)*> Input<B, $Param> for $Host {
            fn lend<'a>(self, $arguments: &mut Arguments<'a>) -> Result<()>
            where
                Self: 'a,
            {
                let $this = self;
                $body
            }
        }
    };
}
#[cfg(feature = "ndarray_0_17")]
pub(super) use input;

input!([T: Scalar] T => T, |scalar, arguments| {
    arguments.push_element(scalar);
    Ok(())
});
input!([T: Elem] &[T] => Array<T, 1>, |data, arguments| arguments.push_slice(data, &[data.len()]));
input!([T: Elem] &Vec<T> => Array<T, 1>, |data, arguments| arguments.push_slice(data, &[data.len()]));
input!([T: Elem, const N: usize] &[T; N] => Array<T, 1>, |data, arguments| {
    arguments.push_slice(data, &[N])
});
input!([T: Elem, const R: usize] (&[T], [usize; R]) => Array<T, R>, |(data, shape), arguments| {
    arguments.push_slice(data, &shape)
});
input!([T: Elem, const R: usize] &Tensor<T, R> => Array<T, R>, |tensor, arguments| {
    arguments.push_slice(tensor.as_slice(), &tensor.shape())
});
input!([T: Elem, const R: usize] &Buffer<B, T, R> => Array<T, R>, |buffer, arguments| {
    buffer.lend_columns(arguments)
});
input!([T, V: Input<B, T>, const N: usize] [V; N] => [T; N], |items, arguments| {
    items.into_iter().try_for_each(|item| item.lend(arguments))
});

macro_rules! tuple {
    ($($T:ident $V:ident $v:ident),*) => {
        input!([$($T, $V: Input<B, $T>),*] ($($V,)*) => ($($T,)*), |($($v,)*), arguments| {
            $($v.lend(arguments)?;)*
            Ok(())
        });
    };
}
for_tuples!(tuple);
