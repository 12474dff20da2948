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
