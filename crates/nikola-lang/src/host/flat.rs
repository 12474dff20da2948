//! The arguments and results of one call, as a back end sees them.

use super::{AnyArray, Column, Home, Remote};
use crate::table::{Check, Data, MAX_RANK, ScalarType, Type, element_count};
use crate::{Elem, Error, ErrorKind, Result};
use std::marker::PhantomData;

/// Extents, with zeros past the rank.
pub type Shape = [i64; MAX_RANK];

/// `shape` as back ends take it, and its number of elements.
pub(super) fn flat_shape(shape: &[usize]) -> Result<(Shape, usize)> {
    let mut flat = Shape::default();
    for (flat, &extent) in flat.iter_mut().zip(shape) {
        *flat = extent.try_into().unwrap_or(i64::MAX);
    }
    let extents = &flat[..shape.len().min(MAX_RANK)];
    let count = element_count(extents).ok_or_else(|| Check::Size.error(extents))?;
    Ok((flat, count))
}

/// Refuses data whose length is not that of `shape`.
pub(super) fn check_len(shape: &[usize], len: usize) -> Result<()> {
    let count = flat_shape(shape)?.1;
    if count == len {
        return Ok(());
    }
    let message = format!("the shape {shape:?} has {count} elements, but its data has {len}");
    Err(Error::new(ErrorKind::Shape, message))
}

/// A scalar's bits, or a column with its home and its shape. Generated C reads this layout.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Argument {
    pub bits: u64,
    pub data: *const u8,
    pub shape: Shape,
}

impl Argument {
    /// Where a column is.
    pub fn home(&self) -> Home {
        Home(self.bits)
    }

    /// A constant array, for as long as that lives.
    pub fn of_data(data: &Data) -> Self {
        let mut shape = Shape::default();
        shape[0] = data.elements().len() as i64;
        Self { bits: 0, data: data.as_ptr(), shape }
    }
}

/// Flat arguments, which point into data that is borrowed for `'a` or owned here.
#[derive(Default)]
pub struct Arguments<'a> {
    flat: Vec<Argument>,
    copies: Vec<Column>,
    /// The homes of the columns that are not on the host.
    pub homes: Vec<Home>,
    borrowed: PhantomData<&'a ()>,
}

impl<'a> Arguments<'a> {
    pub fn as_slice(&self) -> &[Argument] {
        &self.flat
    }

    pub fn push_element(&mut self, element: impl Elem) {
        let (data, shape) = (std::ptr::null(), Shape::default());
        element.split(&mut |_, bits| self.flat.push(Argument { bits, data, shape }));
    }

    /// Scalars are lent as they lie; other elements are copied, field by field.
    pub fn push_slice<T: Elem>(&mut self, data: &'a [T], shape: &[usize]) -> Result<()> {
        self.push_unbound(data, shape)
    }

    /// As `push_slice`, where the caller sees to it that `data` outlives the call.
    pub(super) fn push_unbound<T: Elem>(&mut self, data: &[T], shape: &[usize]) -> Result<()> {
        check_len(shape, data.len())?;
        match T::SCALAR {
            Some(_) => self.push_column(data.as_ptr().cast(), shape),
            None => self.push_owned(super::column::split(data.iter())?, shape),
        }
    }

    pub(super) fn push_owned(&mut self, columns: Vec<Column>, shape: &[usize]) -> Result<()> {
        columns.iter().try_for_each(|column| self.push_column(column.as_ptr(), shape))?;
        self.copies.extend(columns);
        Ok(())
    }

    pub(super) fn push_remote(&mut self, column: &dyn Remote, shape: &[usize]) -> Result<()> {
        let (home, data) = (column.home(), std::ptr::without_provenance(column.address() as usize));
        self.homes.push(home);
        self.flat.push(Argument { bits: home.0, data, shape: flat_shape(shape)?.0 });
        Ok(())
    }

    pub(super) fn push_column(&mut self, data: *const u8, shape: &[usize]) -> Result<()> {
        self.flat.push(Argument { bits: 0, data, shape: flat_shape(shape)?.0 });
        Ok(())
    }
}

/// Where the caller would have a result, and the number of scalars that fit there.
pub type Offer = Option<(*mut u8, usize)>;

/// One flat result: the storage that the caller offers for it, and then what the program gave.
#[derive(Debug, Default)]
pub struct Outcome {
    pub offer: Offer,
    /// Where the offer is, and where the result is to stay.
    pub home: Home,
    /// The shape that the caller's storage has. One of rank 1 may be longer than the result.
    fixed_shape: Option<Shape>,
    /// Whether even storage of rank 1 must have just the result's length.
    is_exact: bool,
    pub bits: u64,
    pub shape: Shape,
    /// The elements, unless they went where the caller offered.
    pub column: Option<Column>,
    /// The same, for a result that stays on a device.
    pub remote: Option<Box<dyn Remote>>,
}

/// The flat results of a call. The caller lists them, a back end fills them, the caller takes them.
#[derive(Debug, Default)]
pub struct Results {
    outcomes: Vec<Outcome>,
    taken: usize,
}

impl Results {
    /// Lists `count` results that bring no storage.
    pub fn expect(&mut self, count: usize) {
        self.outcomes.extend(std::iter::repeat_with(Outcome::default).take(count));
    }

    /// Lists a column. `offer` must stay valid and unused until the results are taken.
    pub fn expect_column(&mut self, offer: Offer, fixed_shape: Option<&[usize]>) -> Result<()> {
        let fixed_shape = fixed_shape.map(flat_shape).transpose()?.map(|(shape, _)| shape);
        self.outcomes.push(Outcome { offer, fixed_shape, ..Outcome::default() });
        Ok(())
    }

    /// Has the last `count` results that were listed stay at `home`.
    pub fn keep_at(&mut self, home: Home, count: usize) {
        self.outcomes.iter_mut().rev().take(count).for_each(|outcome| outcome.home = home);
    }

    /// Readies the listed storage for an `update`, which also reads it: a result goes straight
    /// there only if `is_safe` says that nothing will be overwritten before it is read.
    pub fn share_with_arguments(&mut self, is_safe: impl Fn(usize) -> bool) {
        for (result, outcome) in self.outcomes.iter_mut().enumerate() {
            outcome.is_exact = true;
            outcome.offer = outcome.offer.filter(|_| is_safe(result));
        }
    }

    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    pub fn set_scalar(&mut self, result: usize, bits: u64) {
        self.outcomes[result].bits = bits;
    }

    pub fn set_remote(&mut self, result: usize, column: Box<dyn Remote>) {
        self.outcomes[result].remote = Some(column);
    }

    /// Sets the shape of an array result, unless its storage has another, and gives its length.
    pub fn set_shape(&mut self, result: usize, shape: &[i64]) -> Result<usize> {
        let outcome = &mut self.outcomes[result];
        let count = element_count(shape).ok_or_else(|| Check::Size.error(shape))?;
        if let Some(fixed) = &outcome.fixed_shape {
            let fixed = &fixed[..shape.len()];
            if fixed != shape && (shape.len() > 1 || outcome.is_exact || fixed[0] < shape[0]) {
                let message =
                    format!("the result has shape {shape:?}, but its storage has shape {fixed:?}");
                return Err(Error::new(ErrorKind::Shape, message));
            }
        }
        outcome.shape[..shape.len()].copy_from_slice(shape);
        Ok(count)
    }

    /// Storage for an array result, all of which the back end must write before it succeeds.
    pub fn place(&mut self, result: usize, ty: ScalarType, shape: &[i64]) -> Result<*mut u8> {
        let count = self.set_shape(result, shape)?;
        let outcome = &mut self.outcomes[result];
        match outcome.offer {
            Some((data, room)) if count <= room => Ok(data),
            _ => Ok(outcome.column.insert(Column::uninit(ty, count)?).as_ptr()),
        }
    }

    pub fn take_element<T: Elem>(&mut self) -> T {
        T::join(&mut |_| self.take(1)[0].bits)
    }

    /// The next result, which has the type `ty` and brought no storage.
    pub fn take_any(&mut self, ty: Type) -> Result<AnyArray> {
        AnyArray::from_outcome(ty, &mut self.take(1)[0])
    }

    pub fn take(&mut self, count: usize) -> &mut [Outcome] {
        self.taken += count;
        &mut self.outcomes[self.taken - count..self.taken]
    }

    /// The next array's shape, and its columns unless they went where the caller offered.
    pub(super) fn take_array<T: Elem, const R: usize>(
        &mut self,
    ) -> ([usize; R], Option<Vec<Column>>) {
        let fields = self.take(T::VALUES);
        let shape = std::array::from_fn(|axis| fields[0].shape[axis] as usize);
        (shape, fields.iter_mut().map(|field| field.column.take()).collect())
    }

    /// The shape of the next array, which brought no storage, and its columns.
    pub(super) fn take_fresh<T: Elem, const R: usize>(&mut self) -> ([usize; R], Vec<Column>) {
        let (shape, columns) = self.take_array::<T, R>();
        (shape, columns.expect("the back end placed every array"))
    }

    /// Starts taking from the first result again.
    pub fn rewind(&mut self) {
        self.taken = 0;
    }
}
