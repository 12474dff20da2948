//! Arguments and results whose types are data, for tests below the typed layer.

use nikola_lang::host::{Argument, Column, Outcome, Shape, read_word, write_word};
use nikola_lang::table::{Constant, ScalarType, Type};
use std::fmt;

/// A scalar or an array. Equality is by bits, so it tells the zeros apart, and the NaNs too.
#[derive(Clone, PartialEq, Eq)]
pub struct Data {
    pub scalar: ScalarType,
    /// Empty for a scalar.
    pub shape: Vec<i64>,
    pub words: Vec<u64>,
}

impl Data {
    pub fn scalar(scalar: ScalarType, word: u64) -> Self {
        Self { scalar, shape: Vec::new(), words: vec![word] }
    }

    pub fn vector(scalar: ScalarType, words: Vec<u64>) -> Self {
        Self { scalar, shape: vec![words.len() as i64], words }
    }

    pub fn ty(&self) -> Type {
        Type::new(self.scalar, self.shape.len())
    }

    /// The argument that stands for it, and the storage that this points into.
    pub fn lay_out(&self) -> (Argument, Column) {
        let column = Column::uninit(self.scalar, self.words.len()).unwrap();
        for (index, &word) in self.words.iter().enumerate() {
            // SAFETY: the column is new, and has an element for each word.
            unsafe { write_word(column.as_ptr(), self.scalar, index, word) };
        }
        let mut shape = Shape::default();
        shape[..self.shape.len()].copy_from_slice(&self.shape);
        let argument = match self.ty().is_array() {
            true => Argument { bits: 0, data: column.as_ptr(), shape },
            false => Argument { bits: self.words[0], data: std::ptr::null(), shape },
        };
        (argument, column)
    }

    /// # Safety
    /// `data` holds the elements of an array of this type and shape.
    pub unsafe fn read(scalar: ScalarType, shape: &[i64], data: *const u8) -> Self {
        let count = shape.iter().product::<i64>() as usize;
        // SAFETY: the caller's promise.
        let words = (0..count).map(|index| unsafe { read_word(data, scalar, index) }).collect();
        Self { scalar, shape: shape.to_vec(), words }
    }

    /// The result of a run that succeeded, and was offered no storage.
    pub fn from_outcome(ty: Type, outcome: &Outcome) -> Self {
        if !ty.is_array() {
            return Self::scalar(ty.scalar, outcome.bits & (u64::MAX >> (64 - ty.scalar.bits())));
        }
        let shape = &outcome.shape[..ty.rank()];
        let column = outcome.column.as_ref().expect("the back end placed the array");
        assert_eq!(column.bytes(), shape.iter().product::<i64>() as usize * ty.scalar.size());
        // SAFETY: the column has just been found to be of this size.
        unsafe { Self::read(ty.scalar, shape, column.as_ptr()) }
    }
}

/// A value, and its bits where the value does not tell them.
pub fn show(scalar: ScalarType, word: u64) -> String {
    let constant = Constant::from_bits(scalar, word);
    if constant.bits() == word { constant.to_string() } else { format!("{constant}({word:#x})") }
}

impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 40;
        let shown: Vec<_> =
            self.words.iter().take(SHOWN).map(|&word| show(self.scalar, word)).collect();
        let more = if self.words.len() > SHOWN { " …" } else { "" };
        write!(f, "{}{:?} {}{more}", self.scalar, self.shape, shown.join(" "))
    }
}

/// The first place where two lists of results differ.
pub fn first_difference(found: &[Data], wanted: &[Data]) -> Option<String> {
    if found.len() != wanted.len() {
        return Some(format!("there are {} results, not {}", found.len(), wanted.len()));
    }
    let (number, (found, wanted)) =
        found.iter().zip(wanted).enumerate().find(|(_, (found, wanted))| found != wanted)?;
    if (found.scalar, &found.shape) != (wanted.scalar, &wanted.shape) {
        return Some(format!("result {number} is {found:?}, not {wanted:?}"));
    }
    let differs = |&index: &usize| found.words[index] != wanted.words[index];
    let places: Vec<_> = (0..found.words.len()).filter(differs).collect();
    let [found_word, wanted_word] =
        [found, wanted].map(|data| show(data.scalar, data.words[places[0]]));
    Some(format!(
        "result {number}, a {}{:?}, differs in {} place(s); at {} it is {found_word}, not {wanted_word}",
        found.scalar,
        found.shape,
        places.len(),
        places[0],
    ))
}
