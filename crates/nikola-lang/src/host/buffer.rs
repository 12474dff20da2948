//! An array that stays on its target between calls.

use super::column::{self, Column};
use super::flat::flat_shape;
use super::{Arguments, Input};
use crate::{Array, Dims, Elem, Rank, Result, Target, Ty};
use std::marker::PhantomData;
use std::panic::Location;
use std::{fmt, ptr};

/// An array that is resident on target `B`, in that target's own layout.
///
/// `Device::upload`, `Device::zeros` and `Compiled::call_resident` make one. Passing it to a call
/// copies nothing, whatever its element type.
pub struct Buffer<B, T, const R: usize> {
    pub(super) columns: Vec<Column>,
    pub(super) shape: [usize; R],
    types: PhantomData<fn() -> (B, T)>,
}

impl<B, T, const R: usize> Buffer<B, T, R> {
    pub(super) fn from_columns(shape: [usize; R], columns: Vec<Column>) -> Self {
        Self { columns, shape, types: PhantomData }
    }

    pub(super) fn lend_columns(&self, arguments: &mut Arguments) -> Result<()> {
        self.columns
            .iter()
            .try_for_each(|column| arguments.push_column(column.as_ptr(), &self.shape))
    }
}

impl<B: Target, T: Elem, const R: usize> Buffer<B, T, R> {
    #[doc(hidden)]
    pub fn zeros(shape: [usize; R]) -> Result<Self> {
        let columns = column::columns_for::<Array<T, R>>(flat_shape(&shape)?.1, Column::zeroed)?;
        Ok(Self::from_columns(shape, columns))
    }

    #[doc(hidden)]
    pub fn upload(data: impl Input<B, Array<T, R>>) -> Result<Self> {
        let mut arguments = Arguments::default();
        data.lend(&mut arguments)?;
        let fields = &arguments.as_slice()[..Array::<T, R>::VALUES];
        let shape = std::array::from_fn(|axis| fields[0].shape[axis] as usize);
        let columns = column::columns_for::<T>(shape.iter().product(), Column::uninit)?;
        for (column, field) in columns.iter().zip(fields) {
            // SAFETY: the argument is a column of this type and shape, and `column` is new.
            unsafe { ptr::copy_nonoverlapping(field.data, column.as_ptr(), column.bytes()) };
        }
        Ok(Self::from_columns(shape, columns))
    }

    /// The extent of each axis.
    pub fn shape(&self) -> [usize; R] {
        self.shape
    }

    /// Copies the array to the host: a `Vec` for rank 1, and a [`Tensor`](crate::Tensor) above.
    #[track_caller]
    pub fn download(&self) -> Result<<Rank<R> as Dims<R>>::Host<T>>
    where
        Rank<R>: Dims<R>,
    {
        let caller = Location::caller();
        let data = column::copy_to_vec(&self.columns).map_err(|error| error.at(caller))?;
        Rank::<R>::host(self.shape, data)
    }
}

impl<B, T, const R: usize> fmt::Debug for Buffer<B, T, R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Buffer").field("shape", &self.shape).finish_non_exhaustive()
    }
}
