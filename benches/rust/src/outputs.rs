//! Outputs that stay on a device until they are asked for.

use crate::data::Dtype;
use nikola::{Buffer, Result, Target};
use std::ffi::CStr;

/// A copy of one output on the host.
pub struct Downloaded {
    pub(crate) dtype: &'static CStr,
    pub(crate) shape: Vec<usize>,
    pub(crate) bytes: Vec<u8>,
}

impl Downloaded {
    fn new<T: Dtype>(values: &[T], shape: &[usize]) -> Self {
        Self { dtype: T::NAME, shape: shape.into(), bytes: T::bytes(values) }
    }

    /// Its elements, row by row.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// The storage that a job keeps for its results.
pub trait Outputs {
    /// Copies each to the host. A `length` says how much of the first was filled.
    fn to_host(&self, length: Option<usize>) -> Result<Vec<Downloaded>>;
}

impl Outputs for () {
    fn to_host(&self, _: Option<usize>) -> Result<Vec<Downloaded>> {
        Ok(Vec::new())
    }
}

impl Outputs for f32 {
    fn to_host(&self, _: Option<usize>) -> Result<Vec<Downloaded>> {
        Ok(vec![Downloaded::new(&[*self], &[])])
    }
}

impl<B: Target, T: Dtype> Outputs for Buffer<B, T, 1> {
    fn to_host(&self, length: Option<usize>) -> Result<Vec<Downloaded>> {
        let length = length.unwrap_or(self.shape()[0]);
        Ok(vec![Downloaded::new(&self.download()?[..length], &[length])])
    }
}

impl<B: Target, T: Dtype> Outputs for Buffer<B, T, 2> {
    fn to_host(&self, _: Option<usize>) -> Result<Vec<Downloaded>> {
        Ok(vec![Downloaded::new(self.download()?.as_slice(), &self.shape())])
    }
}

impl<First: Outputs, Second: Outputs> Outputs for (First, Second) {
    fn to_host(&self, length: Option<usize>) -> Result<Vec<Downloaded>> {
        Ok(self.0.to_host(length)?.into_iter().chain(self.1.to_host(None)?).collect())
    }
}
