//! A constant array.

use super::{Constant, ScalarType};
use crate::host::{read_word, write_word};
use std::fmt;

/// Elements as they lie in memory. A back end hands them to its code as a buffer, never as text.
#[derive(PartialEq, Eq, Hash)]
pub struct Data {
    ty: ScalarType,
    len: usize,
    /// Words, so that any scalar is aligned.
    words: Vec<u64>,
}

impl Data {
    /// The elements with these bits.
    pub fn new(ty: ScalarType, elements: &[u64]) -> Self {
        let mut words = vec![0u64; (elements.len() * ty.size()).div_ceil(8)];
        for (index, &bits) in elements.iter().enumerate() {
            // SAFETY: `words` has room for every element.
            unsafe {
                write_word(
                    words.as_mut_ptr().cast(),
                    ty,
                    index,
                    Constant::from_bits(ty, bits).bits(),
                )
            };
        }
        Self { ty, len: elements.len(), words }
    }

    /// The inverse of [`as_bytes`](Self::as_bytes).
    pub fn from_bytes(ty: ScalarType, bytes: &[u8]) -> Self {
        let mut words = vec![0u64; bytes.len().div_ceil(8)];
        // SAFETY: `words` has room for them.
        unsafe {
            words.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
        };
        Self { ty, len: bytes.len() / ty.size(), words }
    }

    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: `words` holds `len` elements of this type.
        unsafe { std::slice::from_raw_parts(self.as_ptr(), self.len * self.ty.size()) }
    }

    pub fn ty(&self) -> ScalarType {
        self.ty
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.words.as_ptr().cast()
    }

    pub fn elements(&self) -> impl ExactSizeIterator<Item = Constant> {
        // SAFETY: `words` holds `len` elements of this type.
        let word = |index| unsafe { read_word(self.as_ptr(), self.ty, index) };
        (0..self.len).map(move |index| Constant::from_bits(self.ty, word(index)))
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "[{}; {}]", self.ty, self.len)
    }
}
