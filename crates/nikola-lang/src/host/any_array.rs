//! A host array whose type and rank are known only at run time.

use super::flat::{check_len, flat_shape};
use super::{Argument, Column, Outcome, read_word};
use crate::table::{MAX_RANK, ScalarType, Type};
use crate::{Error, ErrorKind, Result, Scalar, at_caller};
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

/// A row-major array of any scalar type and rank, for programs that are read from a file. One of
/// rank 0 is a scalar. Clones share their elements.
#[derive(Clone)]
pub struct AnyArray {
    ty: ScalarType,
    shape: Vec<usize>,
    column: Arc<Column>,
}

impl AnyArray {
    /// A copy of `elements`, under `shape`. It fails unless the two have the same number of
    /// elements, or if the rank is over 6.
    #[track_caller]
    pub fn new<T: Scalar>(shape: &[usize], elements: &[T]) -> Result<Self> {
        // SAFETY: scalars have no padding.
        let bytes =
            unsafe { std::slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) };
        at_caller(|| Self::from_bytes(T::TYPE, shape, bytes))
    }

    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The name of its scalar type in Rust, such as `f32`.
    pub fn element_type(&self) -> &'static str {
        self.ty.name()
    }

    /// The elements, in row-major order. It fails unless they have the type `T`.
    #[track_caller]
    pub fn as_slice<T: Scalar>(&self) -> Result<&[T]> {
        if T::TYPE != self.ty {
            let message = format!("the array holds {}, not {}", self.ty, T::TYPE);
            return Err(Error::new(ErrorKind::Shape, message).at(Location::caller()));
        }
        // SAFETY: the column is fully written with that type, and each `bool` is 0 or 1.
        Ok(unsafe { std::slice::from_raw_parts(self.column.as_ptr().cast(), self.column.len()) })
    }

    /// From elements in this machine's byte order. Any byte but 0 is a true `bool`.
    #[doc(hidden)]
    pub fn from_bytes(ty: ScalarType, shape: &[usize], bytes: &[u8]) -> Result<Self> {
        if shape.len() <= MAX_RANK {
            check_len(shape, bytes.len() / ty.size())?;
        }
        Self::filled(ty, shape, |room| room.copy_from_slice(&bytes[..room.len()]))
    }

    /// The same, with no copy: `fill` writes over zeros.
    #[doc(hidden)]
    pub fn filled(ty: ScalarType, shape: &[usize], fill: impl FnOnce(&mut [u8])) -> Result<Self> {
        if shape.len() > MAX_RANK {
            let message = format!("the array has rank {}; the limit is {MAX_RANK}", shape.len());
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let column = Column::zeroed(ty, flat_shape(shape)?.1)?;
        // SAFETY: the column is new, and has this many bytes.
        let room = unsafe { std::slice::from_raw_parts_mut(column.as_ptr(), column.bytes()) };
        fill(room);
        if ty == ScalarType::Bool {
            // Pages that `fill` left alone then still take no memory.
            room.iter_mut().filter(|byte| **byte > 1).for_each(|byte| *byte = 1);
        }
        Ok(Self { ty, shape: shape.into(), column: column.into() })
    }

    /// Takes a result of type `ty`, which brought no storage, from a call that succeeded.
    pub(super) fn from_outcome(ty: Type, outcome: &mut Outcome) -> Result<Self> {
        if !ty.is_array() {
            return Self::from_bytes(
                ty.scalar,
                &[],
                &outcome.bits.to_le_bytes()[..ty.scalar.size()],
            );
        }
        let shape = outcome.shape[..ty.rank()].iter().map(|&extent| extent as usize).collect();
        let column = outcome.column.take().expect("the back end placed every array");
        Ok(Self { ty: ty.scalar, shape, column: column.into() })
    }

    #[doc(hidden)]
    pub fn ty(&self) -> Type {
        Type::new(self.ty, self.shape.len())
    }

    #[doc(hidden)]
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: the column is fully written.
        unsafe { std::slice::from_raw_parts(self.column.as_ptr(), self.column.bytes()) }
    }

    /// The bits of each element.
    #[doc(hidden)]
    pub fn words(&self) -> impl ExactSizeIterator<Item = u64> {
        // SAFETY: the column is fully written with that type.
        (0..self.column.len()).map(|at| unsafe { read_word(self.column.as_ptr(), self.ty, at) })
    }

    /// Itself as a back end takes it, for as long as it lives.
    #[doc(hidden)]
    pub fn as_argument(&self) -> Argument {
        let shape = flat_shape(&self.shape).expect("it was checked when it was made").0;
        match self.words().next().filter(|_| self.shape.is_empty()) {
            Some(bits) => Argument { bits, data: std::ptr::null(), shape },
            None => Argument { bits: 0, data: self.column.as_ptr(), shape },
        }
    }
}

/// Arrays are equal if their types, shapes and bits are.
impl PartialEq for AnyArray {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.shape == other.shape && self.as_bytes() == other.as_bytes()
    }
}

impl Eq for AnyArray {}

impl fmt::Debug for AnyArray {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{:?}", self.ty, self.shape)
    }
}
