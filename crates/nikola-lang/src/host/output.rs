//! Storage that the caller offers for results.

use super::flat::check_len;
use super::{Arguments, Buffer, Results, Tensor, column};
use crate::staged::for_tuples;
use crate::{Array, Elem, Result};

/// Storage that can receive a result of type `T`.
///
/// An element goes to a `&mut` of it. An array goes to a `&mut Vec<T>`, which is resized, or to
/// storage of its shape: `&mut [T]`, `&mut [T; N]`, `&mut Tensor`, `&mut Buffer`,
/// `(&mut [T], shape)`, a mutable ndarray view, or a `&mut` ndarray array. Storage of rank 1 may be
/// longer than the result. Several results go to a tuple of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot receive a result of type `{T}`",
    note = "pass `&mut` storage of the result's shape, or a tuple of them"
)]
pub trait Output<B, T> {
    /// Lists the storage. It must not be touched again before `receive`.
    #[doc(hidden)]
    fn offer(&mut self, results: &mut Results) -> Result<()>;

    /// Lends what the storage holds, as the state of an `update`. The caller keeps the storage
    /// borrowed for as long as `arguments` is in use.
    #[doc(hidden)]
    fn lend_state(&mut self, arguments: &mut Arguments) -> Result<()>;

    /// Takes its results, after a run that succeeded.
    #[doc(hidden)]
    fn receive(self, results: &mut Results) -> Result<()>;
}

#[diagnostic::do_not_recommend]
impl<B, T: Elem> Output<B, T> for &mut T {
    fn offer(&mut self, results: &mut Results) -> Result<()> {
        results.expect(T::VALUES);
        Ok(())
    }

    fn lend_state(&mut self, arguments: &mut Arguments) -> Result<()> {
        arguments.push_element(**self);
        Ok(())
    }

    fn receive(self, results: &mut Results) -> Result<()> {
        *self = results.take_element();
        Ok(())
    }
}

/// Lists an array of `T`. Only scalars can be written where they will stay.
pub(super) fn offer_array<T: Elem>(
    results: &mut Results,
    room: Option<(*mut T, usize)>,
    fixed_shape: Option<&[usize]>,
) -> Result<()> {
    let offer = room.filter(|_| T::SCALAR.is_some()).map(|(data, len)| (data.cast(), len));
    (0..T::VALUES).try_for_each(|_| results.expect_column(offer, fixed_shape))
}

/// Takes an array, and copies it to `places` unless it was written there.
pub(super) fn receive_array<'a, T: Elem, const R: usize>(
    results: &mut Results,
    places: impl Iterator<Item = &'a mut T>,
) {
    if let (_, Some(columns)) = results.take_array::<T, R>() {
        places.zip(column::join(&columns)).for_each(|(place, element)| *place = element);
    }
}

macro_rules! contiguous {
    ($([$($generics:tt)*] $Host:ty => $rank:tt, |$this:ident| $shape:expr, $data:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<B, T: Elem, $($generics)*> Output<B, Array<T, $rank>> for $Host {
            fn offer(&mut self, results: &mut Results) -> Result<()> {
                let $this = self;
                let (shape, data): (_, &mut [T]) = ($shape, $data);
                check_len(&shape, data.len())?;
                offer_array(results, Some((data.as_mut_ptr(), data.len())), Some(&shape))
            }

            fn lend_state(&mut self, arguments: &mut Arguments) -> Result<()> {
                let $this = self;
                let shape = $shape;
                arguments.push_unbound($data, &shape)
            }

            fn receive(self, results: &mut Results) -> Result<()> {
                let $this = self;
                receive_array::<T, $rank>(results, $data.iter_mut());
                Ok(())
            }
        }
    )*};
}
contiguous! {
    [] &mut [T] => 1, |slice| [slice.len()], slice;
    [const N: usize] &mut [T; N] => 1, |array| [N], array.as_mut_slice();
    [const R: usize] (&mut [T], [usize; R]) => R, |pair| pair.1, pair.0;
    [const R: usize] &mut Tensor<T, R> => R, |tensor| tensor.shape(), tensor.as_mut_slice();
}

#[diagnostic::do_not_recommend]
impl<B, T: Elem> Output<B, Array<T, 1>> for &mut Vec<T> {
    fn offer(&mut self, results: &mut Results) -> Result<()> {
        offer_array(results, Some((self.as_mut_ptr(), self.capacity())), None)
    }

    fn lend_state(&mut self, arguments: &mut Arguments) -> Result<()> {
        arguments.push_unbound(self, &[self.len()])
    }

    fn receive(self, results: &mut Results) -> Result<()> {
        match results.take_array::<T, 1>() {
            // SAFETY: the program wrote `len` elements, within the capacity that was offered.
            ([len], None) => unsafe { self.set_len(len) },
            ([len], Some(columns)) if len <= self.capacity() => {
                self.clear();
                self.extend(column::join::<T>(&columns));
            }
            (_, Some(columns)) => *self = column::into_vec(columns)?,
        }
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<B, T: Elem, const R: usize> Output<B, Array<T, R>> for &mut Buffer<B, T, R> {
    fn offer(&mut self, results: &mut Results) -> Result<()> {
        self.offer_columns(results)
    }

    fn lend_state(&mut self, arguments: &mut Arguments) -> Result<()> {
        self.lend_columns(arguments)
    }

    fn receive(self, results: &mut Results) -> Result<()> {
        self.receive_columns(results);
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<B, T, V: Output<B, T>, const N: usize> Output<B, [T; N]> for [V; N] {
    fn offer(&mut self, results: &mut Results) -> Result<()> {
        self.iter_mut().try_for_each(|item| item.offer(results))
    }

    fn lend_state(&mut self, arguments: &mut Arguments) -> Result<()> {
        self.iter_mut().try_for_each(|item| item.lend_state(arguments))
    }

    fn receive(self, results: &mut Results) -> Result<()> {
        self.into_iter().try_for_each(|item| item.receive(results))
    }
}

macro_rules! tuple {
    ($($T:ident $V:ident $v:ident),*) => {
        #[diagnostic::do_not_recommend]
        impl<B, $($T, $V: Output<B, $T>),*> Output<B, ($($T,)*)> for ($($V,)*) {
            fn offer(&mut self, results: &mut Results) -> Result<()> {
                let ($($v,)*) = self;
                $($v.offer(results)?;)*
                Ok(())
            }

            fn lend_state(&mut self, arguments: &mut Arguments) -> Result<()> {
                let ($($v,)*) = self;
                $($v.lend_state(arguments)?;)*
                Ok(())
            }

            fn receive(self, results: &mut Results) -> Result<()> {
                let ($($v,)*) = self;
                $($v.receive(results)?;)*
                Ok(())
            }
        }
    };
}
for_tuples!(tuple);
