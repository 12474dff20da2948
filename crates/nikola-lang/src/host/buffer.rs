//! An array that stays on its target between calls.

use super::column::{self, Column};
use super::flat::flat_shape;
use super::{Arguments, Home, Input, Memory, Outcome, Remote, Results};
use crate::table::ScalarType;
use crate::{Array, Dims, Elem, Rank, Result, Target, at_caller};
use std::marker::PhantomData;
use std::{fmt, ptr};

/// An array that is resident on target `B`, in that target's own layout.
///
/// `Device::upload`, `Device::zeros` and `Compiled::call_resident` make one. Passing it to a call
/// copies nothing, whatever its element type.
pub struct Buffer<B, T, const R: usize> {
    /// One for each field. One of the two lists is empty.
    columns: Vec<Column>,
    remotes: Vec<Box<dyn Remote>>,
    shape: [usize; R],
    types: PhantomData<fn() -> (B, T)>,
}

impl<B, T: Elem, const R: usize> Buffer<B, T, R> {
    fn new(shape: [usize; R], columns: Vec<Column>, remotes: Vec<Box<dyn Remote>>) -> Self {
        Self { columns, remotes, shape, types: PhantomData }
    }

    /// The next array of `results`, which brought no storage.
    pub(super) fn take(results: &mut Results) -> Self {
        let fields = results.take(T::VALUES);
        let shape = std::array::from_fn(|axis| fields[0].shape[axis] as usize);
        let columns = fields.iter_mut().filter_map(|field| field.column.take()).collect();
        Self::new(
            shape,
            columns,
            fields.iter_mut().filter_map(|field| field.remote.take()).collect(),
        )
    }

    pub(super) fn lend_columns(&self, arguments: &mut Arguments) -> Result<()> {
        self.remotes.iter().try_for_each(|column| arguments.push_remote(&**column, &self.shape))?;
        self.columns
            .iter()
            .try_for_each(|column| arguments.push_column(column.as_ptr(), &self.shape))
    }

    pub(super) fn offer_columns(&mut self, results: &mut Results) -> Result<()> {
        let (len, shape) = (self.shape.iter().product(), Some(&self.shape[..]));
        for column in &self.remotes {
            let data = ptr::without_provenance_mut(column.address() as usize);
            results.expect_column(Some((data, len)), shape)?;
            results.keep_at(column.home(), 1);
        }
        self.columns
            .iter()
            .try_for_each(|column| results.expect_column(Some((column.as_ptr(), len)), shape))
    }

    /// Takes the columns that were not written in place. They have the same shape.
    pub(super) fn receive_columns(&mut self, results: &mut Results) {
        for (field, Outcome { column, remote, .. }) in
            results.take(T::VALUES).iter_mut().enumerate()
        {
            match (column.take(), remote.take()) {
                (Some(column), _) => self.columns[field] = column,
                (_, Some(remote)) => self.remotes[field] = remote,
                _ => {}
            }
        }
    }
}

impl<B: Target, T: Elem, const R: usize> Buffer<B, T, R> {
    #[doc(hidden)]
    pub fn zeros(memory: Option<&dyn Memory>, shape: [usize; R]) -> Result<Self> {
        let len = flat_shape(&shape)?.1;
        Ok(match memory {
            None => Self::new(shape, column::columns_for::<T, _>(len, Column::zeroed)?, Vec::new()),
            Some(memory) => Self::new(
                shape,
                Vec::new(),
                column::columns_for::<T, _>(len, |ty, len| memory.zeros(ty, len))?,
            ),
        })
    }

    #[doc(hidden)]
    pub fn upload(memory: Option<&dyn Memory>, data: impl Input<B, Array<T, R>>) -> Result<Self> {
        let mut arguments = Arguments::default();
        data.lend(&mut arguments)?;
        let home = memory.map_or(Home::HOST, Memory::home);
        arguments.homes.iter().try_for_each(|source| source.check_reached_from(home))?;
        let shape = std::array::from_fn(|axis| arguments.as_slice()[0].shape[axis] as usize);
        let (len, mut fields) = (shape.iter().product(), arguments.as_slice().iter());
        let mut field = || fields.next().expect("an argument for each field");
        if let Some(memory) = memory {
            // SAFETY: the argument is a column of this type and shape, in reach of `memory`.
            let copy = |ty, len| unsafe { memory.copy_of(field(), ty, len) };
            return Ok(Self::new(shape, Vec::new(), column::columns_for::<T, _>(len, copy)?));
        }
        let columns = column::columns_for::<T, _>(len, Column::uninit)?;
        for column in &columns {
            // SAFETY: the argument is a column of this type and shape, and `column` is new.
            unsafe { ptr::copy_nonoverlapping(field().data, column.as_ptr(), column.bytes()) };
        }
        Ok(Self::new(shape, columns, Vec::new()))
    }

    /// Wraps the `len` scalars that `adopt` gives, once their shape is known to be right.
    ///
    /// # Safety
    /// `T` is a scalar, and the column has `len` of the type that `adopt` is told.
    #[doc(hidden)]
    pub unsafe fn adopt(
        shape: [usize; R],
        len: usize,
        adopt: impl FnOnce(ScalarType) -> Result<Box<dyn Remote>>,
    ) -> Result<Self> {
        super::flat::check_len(&shape, len)?;
        Ok(Self::new(shape, Vec::new(), vec![adopt(T::SCALAR.expect("it is a scalar"))?]))
    }

    #[doc(hidden)]
    pub fn into_remotes(self) -> Vec<Box<dyn Remote>> {
        self.remotes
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
        let downloaded: Result<Vec<_>> =
            self.remotes.iter().map(|column| column.download()).collect();
        let data = match self.remotes.is_empty() {
            true => column::copy_to_vec(&self.columns),
            false => downloaded.and_then(column::into_vec),
        };
        at_caller(|| Rank::<R>::host(self.shape, data?))
    }
}

impl<B, T, const R: usize> fmt::Debug for Buffer<B, T, R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Buffer").field("shape", &self.shape).finish_non_exhaustive()
    }
}
