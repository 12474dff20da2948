//! What a program keeps from one call to the next, on the host.

use crate::Later;
use crate::outline::SavedState;
use nikola_lang::host::{Argument, Arguments, Column, Outcome, Shape, read_word, write_word};
use nikola_lang::table::{ScalarType, Type};
use nikola_lang::{Input, Result, Ty};
use std::sync::Arc;

/// One scalar, or one array of scalars. An array is never changed, only replaced.
#[derive(Clone)]
pub(crate) struct Slot {
    pub ty: Type,
    bits: u64,
    shape: Shape,
    column: Option<Arc<Column>>,
}

impl Slot {
    /// A copy of a host value, as it lies flat.
    pub fn of<S: Ty>(value: impl Input<Later, S>) -> Result<Vec<Self>> {
        let (mut arguments, mut types) = (Arguments::default(), Vec::new());
        value.lend(&mut arguments)?;
        S::append_types(0, &mut types);
        let copy = |(&ty, &Argument { bits, data, shape }): (&Type, &Argument)| {
            let mut column = None;
            if ty.is_array() {
                let len = shape[..ty.rank()].iter().product::<i64>() as usize;
                let copy = Column::uninit(ty.scalar, len)?;
                // SAFETY: the argument has `len` such elements. No device makes a `Buffer` for
                // `Later`, so they are on the host.
                unsafe { copy.as_ptr().copy_from_nonoverlapping(data, copy.bytes()) };
                column = Some(Arc::new(copy));
            }
            Ok(Self { ty, bits, shape, column })
        };
        types.iter().zip(arguments.as_slice()).map(copy).collect()
    }

    pub fn extents(&self) -> Vec<usize> {
        self.shape[..self.ty.rank()].iter().map(|&extent| extent as usize).collect()
    }

    /// The bits of each element.
    pub fn words(&self) -> Vec<u64> {
        let Some(column) = &self.column else { return vec![self.bits] };
        // SAFETY: the column has this many elements, and all have been written.
        let word = |at| unsafe { read_word(column.as_ptr(), self.ty.scalar, at) };
        (0..column.bytes() / self.ty.scalar.size()).map(word).collect()
    }

    /// Itself, for a saved graph.
    pub fn saved(&self) -> SavedState {
        let bytes = |word: u64| word.to_le_bytes().into_iter().take(self.ty.scalar.size());
        SavedState {
            shape: self.extents(),
            bytes: self.words().into_iter().flat_map(bytes).collect(),
        }
    }

    /// What was [`saved`](Self::saved), unless that is no value of this type.
    pub fn restored(
        ty: Type,
        SavedState { shape: extents, bytes }: &SavedState,
    ) -> Result<Option<Self>> {
        let size = ty.scalar.size();
        let wanted = extents.iter().try_fold(size, |bytes, &extent| bytes.checked_mul(extent));
        let has_bad_bool = ty.scalar == ScalarType::Bool && bytes.iter().any(|&byte| byte > 1);
        if extents.len() != ty.rank() || wanted != Some(bytes.len()) || has_bad_bool {
            return Ok(None);
        }
        let word =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        if !ty.is_array() {
            return Ok(Some(Self { ty, bits: word(bytes), shape: Shape::default(), column: None }));
        }
        let (column, mut shape) =
            (Column::uninit(ty.scalar, bytes.len() / size)?, Shape::default());
        for (index, bytes) in bytes.chunks(size).enumerate() {
            // SAFETY: the column is new, and has room for each.
            unsafe { write_word(column.as_ptr(), ty.scalar, index, word(bytes)) };
        }
        shape.iter_mut().zip(extents).for_each(|(flat, &extent)| *flat = extent as i64);
        Ok(Some(Self { ty, bits: 0, shape, column: Some(Arc::new(column)) }))
    }

    /// A vector of zeros.
    pub fn zeros(ty: ScalarType, len: usize) -> Result<Self> {
        let column = Some(Arc::new(Column::zeroed(ty, len)?));
        Ok(Self { ty: Type::new(ty, 1), bits: 0, shape: vector_shape(len), column })
    }

    pub fn bytes(&self) -> usize {
        self.column.as_ref().map_or(self.ty.scalar.size(), |column| column.bytes())
    }

    /// Itself as an argument, for as long as it is not replaced.
    pub fn argument(&self) -> Argument {
        let data = self.column.as_ref().map_or(std::ptr::null(), |column| column.as_ptr());
        Argument { bits: self.bits, data, shape: self.shape }
    }

    /// Becomes a result that was offered no storage.
    pub fn replace(&mut self, result: &mut Outcome) {
        (self.bits, self.shape) = (result.bits, result.shape);
        self.column = result.column.take().map(Arc::new);
    }
}

pub(crate) fn vector_shape(len: usize) -> Shape {
    let mut shape = Shape::default();
    shape[0] = len as i64;
    shape
}
