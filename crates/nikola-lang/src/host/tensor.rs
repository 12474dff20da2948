//! A host array with a shape.

use super::flat::check_len;
use crate::{Result, at_caller};
use std::ops::{Index, IndexMut};

/// A row-major array of rank `R` on the host.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tensor<T, const R: usize> {
    data: Vec<T>,
    shape: [usize; R],
}

impl<T, const R: usize> Tensor<T, R> {
    /// Gives `data` a shape. It fails unless the two have the same number of elements.
    #[track_caller]
    pub fn new(shape: [usize; R], data: Vec<T>) -> Result<Self> {
        at_caller(|| check_len(&shape, data.len()))?;
        Ok(Self { data, shape })
    }

    /// The extent of each axis.
    pub fn shape(&self) -> [usize; R] {
        self.shape
    }

    /// The elements, in row-major order.
    pub fn as_slice(&self) -> &[T] {
        &self.data
    }

    /// The elements, in row-major order.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.data
    }

    /// The elements, in row-major order.
    pub fn into_vec(self) -> Vec<T> {
        self.data
    }

    #[track_caller]
    fn offset(&self, index: [usize; R]) -> usize {
        let inside = index.iter().zip(&self.shape).all(|(i, extent)| i < extent);
        assert!(inside, "index {index:?} is out of range for shape {:?}", self.shape);
        index.iter().zip(&self.shape).fold(0, |offset, (i, extent)| offset * extent + i)
    }
}

/// Panics if the index is out of range on any axis.
impl<T, const R: usize> Index<[usize; R]> for Tensor<T, R> {
    type Output = T;

    #[track_caller]
    fn index(&self, index: [usize; R]) -> &T {
        &self.data[self.offset(index)]
    }
}

/// Panics if the index is out of range on any axis.
impl<T, const R: usize> IndexMut<[usize; R]> for Tensor<T, R> {
    #[track_caller]
    fn index_mut(&mut self, index: [usize; R]) -> &mut T {
        let offset = self.offset(index);
        &mut self.data[offset]
    }
}
