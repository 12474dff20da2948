//! ndarray's arrays and views as inputs and outputs. Those in standard layout are not copied.

use super::input::input;
use super::output::{offer_array, receive_array};
use super::{Arguments, Input, Output, Results, column};
use crate::{Array, Elem, Result};
use ndarray::{ArrayBase, ArrayView, ArrayViewMut, Data, DataMut, Dim, Dimension};

/// The caller keeps what `view` shows borrowed for as long as `arguments` is in use.
fn lend_view<T: Elem, D: Dimension>(
    view: ArrayView<T, D>,
    arguments: &mut Arguments,
) -> Result<()> {
    match view.to_slice() {
        Some(data) => arguments.push_unbound(data, view.shape()),
        None => arguments.push_owned(column::split(view.iter())?, view.shape()),
    }
}

fn offer_view<T: Elem, D: Dimension>(
    mut view: ArrayViewMut<T, D>,
    results: &mut Results,
) -> Result<()> {
    let room = view.as_slice_mut().map(|data| (data.as_mut_ptr(), data.len()));
    offer_array(results, room, Some(view.shape()))
}

// ndarray implements `Dimension` rank by rank.
macro_rules! ranks {
    ($($rank:literal)*) => {$(
        input!([T: Elem] ArrayView<'_, T, Dim<[usize; $rank]>> => Array<T, $rank>, |view, arguments| {
            lend_view(view, arguments)
        });
        input!([T: Elem, S: Data<Elem = T>] &ArrayBase<S, Dim<[usize; $rank]>> => Array<T, $rank>,
            |array, arguments| lend_view(array.view(), arguments));
        ranks!(@output $rank [] ArrayViewMut<'_, T, Dim<[usize; $rank]>>);
        ranks!(@output $rank [S: DataMut<Elem = T>] &mut ArrayBase<S, Dim<[usize; $rank]>>);
    )*};
    (@output $rank:literal [$($generics:tt)*] $Host:ty) => {
        #[diagnostic::do_not_recommend]
        impl<B, T: Elem, $($generics)*> Output<B, Array<T, $rank>> for $Host {
            fn offer(&mut self, results: &mut Results) -> Result<()> {
                offer_view(self.view_mut(), results)
            }

            fn lend_state(&mut self, arguments: &mut Arguments) -> Result<()> {
                lend_view(self.view(), arguments)
            }

            fn receive(self, results: &mut Results) -> Result<()> {
                receive_array::<T, $rank>(results, { self }.iter_mut());
                Ok(())
            }
        }
    };
}
ranks!(1 2 3 4 5 6);
