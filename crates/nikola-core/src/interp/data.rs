//! The interpreter's values.

use crate::ir::{Constant, Failure, ScalarType, Sites, Type};
use nikola_lang::host::{Argument, Column, Results, read_word, write_word};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

/// A value, or the failure that stands in its place.
pub type Fallible<T> = Result<T, Rc<Failure>>;

#[derive(Clone)]
pub enum Datum {
    Scalar(Constant),
    Array(Rc<Array>),
    Failed(Rc<Failure>),
}

/// An array's extents stand or fail one by one, and apart from its elements.
#[derive(Clone)]
pub struct Array {
    pub extents: Vec<Fallible<i64>>,
    pub elements: Fallible<Rc<Elements>>,
}

pub struct Elements {
    pub ty: ScalarType,
    pub len: usize,
    data: *const u8,
    /// Keeps `data` alive, unless that is borrowed.
    owner: Option<Column>,
    failed: BTreeMap<usize, Rc<Failure>>,
}

impl Elements {
    /// Zeros. `None` if there is no memory for them.
    pub fn new(ty: ScalarType, len: usize) -> Option<Self> {
        let column = Column::zeroed(ty, len).ok()?;
        Some(Self { ty, len, data: column.as_ptr(), owner: Some(column), failed: BTreeMap::new() })
    }

    /// Whether `set` may be called: the memory is not the caller's.
    pub fn is_own(&self) -> bool {
        self.owner.is_some()
    }

    pub fn get(&self, index: usize) -> Fallible<Constant> {
        assert!(index < self.len);
        if let Some(failure) = self.failed.get(&index) {
            return Err(failure.clone());
        }
        // SAFETY: `data` holds `len` elements of this type.
        let bits = unsafe { read_word(self.data, self.ty, index) };
        Ok(Constant::from_bits(self.ty, bits))
    }

    pub fn set(&mut self, index: usize, value: Fallible<Constant>) {
        let column = self.owner.as_ref().filter(|_| index < self.len).expect("the element is ours");
        match value {
            Ok(value) => {
                self.failed.remove(&index);
                // SAFETY: the column has that element, and nothing else refers to it.
                unsafe { write_word(column.as_ptr(), self.ty, index, value.bits()) };
            }
            Err(failure) => _ = self.failed.insert(index, failure),
        }
    }

    /// Sets the elements from `start` on to those of `source`.
    pub fn copy_from(&mut self, start: usize, source: &Self) {
        (0..source.len).for_each(|index| self.set(start + index, source.get(index)));
    }
}

impl From<Fallible<Constant>> for Datum {
    fn from(value: Fallible<Constant>) -> Self {
        value.map_or_else(Self::Failed, Self::Scalar)
    }
}

/// An array of rank 1.
impl From<Elements> for Datum {
    fn from(elements: Elements) -> Self {
        Self::Array(Rc::new(Array {
            extents: vec![Ok(elements.len as i64)],
            elements: Ok(Rc::new(elements)),
        }))
    }
}

impl Array {
    pub fn shape(&self) -> Fallible<Vec<i64>> {
        self.extents.iter().cloned().collect()
    }

    pub fn elements(&self) -> Fallible<&Elements> {
        self.elements.as_deref().map_err(Rc::clone)
    }
}

impl Datum {
    /// # Safety
    /// `argument` has type `ty`, and an array's data outlives the result.
    pub unsafe fn borrow(ty: Type, argument: &Argument) -> Self {
        if !ty.is_array() {
            return Self::Scalar(Constant::from_bits(ty.scalar, argument.bits));
        }
        let shape = &argument.shape[..ty.rank()];
        let len = shape.iter().product::<i64>() as usize;
        let elements = Elements {
            ty: ty.scalar,
            len,
            data: argument.data,
            owner: None,
            failed: BTreeMap::new(),
        };
        Self::Array(Rc::new(Array {
            extents: shape.iter().copied().map(Ok).collect(),
            elements: Ok(Rc::new(elements)),
        }))
    }

    #[inline]
    pub fn scalar(&self) -> Fallible<Constant> {
        match self {
            Self::Scalar(value) => Ok(*value),
            Self::Failed(failure) => Err(failure.clone()),
            Self::Array(_) => unreachable!("the verifier found a scalar here"),
        }
    }

    pub fn index(&self) -> Fallible<i64> {
        Ok(self.scalar()?.as_int() as i64)
    }

    pub fn array(&self) -> Fallible<&Array> {
        match self {
            Self::Array(array) => Ok(array),
            Self::Failed(failure) => Err(failure.clone()),
            Self::Scalar(_) => unreachable!("the verifier found an array here"),
        }
    }

    /// Hands it to the caller as result `number`.
    pub fn deliver(
        &self,
        number: usize,
        results: &mut Results,
        sites: &Sites,
    ) -> nikola_lang::Result<()> {
        let error = |failure: Rc<Failure>| sites.error(&failure);
        let Self::Array(array) = self else {
            results.set_scalar(number, self.scalar().map_err(error)?.bits());
            return Ok(());
        };
        let elements = array.elements().map_err(error)?;
        let place = results.place(number, elements.ty, &array.shape().map_err(error)?)?;
        for index in 0..elements.len {
            let bits = elements.get(index).map_err(error)?.bits();
            // SAFETY: `place` has room for the array's shape.
            unsafe { write_word(place, elements.ty, index, bits) };
        }
        Ok(())
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 32;
        let array = match self {
            Self::Scalar(value) => return write!(f, "{value}"),
            Self::Failed(failure) => {
                return write!(f, "<{}>", failure.check.error(&failure.details));
            }
            Self::Array(array) => array,
        };
        let (shape, elements) = match array.shape().and_then(|shape| Ok((shape, array.elements()?)))
        {
            Ok(sound) => sound,
            Err(failure) => return Self::Failed(failure).fmt(f),
        };
        let shown: Vec<_> = (0..elements.len.min(SHOWN))
            .map(|index| Self::from(elements.get(index)).to_string())
            .collect();
        write!(
            f,
            "[{}{}] of shape {shape:?}",
            shown.join(", "),
            if elements.len > SHOWN { ", …" } else { "" }
        )
    }
}
