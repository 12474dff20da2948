//! The arrays of a workload. NumPy owns them all, so that they are allocated as the peers' are.

use crate::outputs::Downloaded;
use nikola::Scalar;
use std::ffi::{CStr, c_char, c_void};
use std::slice;

/// An element type that NumPy has too.
pub trait Dtype: Scalar {
    /// NumPy's name for it.
    const NAME: &CStr;

    /// The bytes of `values`, as they lie in memory.
    fn bytes(values: &[Self]) -> Vec<u8>;
}

macro_rules! dtypes {
    ($($T:ty => $name:literal),*) => {
        $(impl Dtype for $T {
            const NAME: &CStr = $name;

            fn bytes(values: &[Self]) -> Vec<u8> {
                values.iter().map(|value| value.to_ne_bytes()).collect::<Vec<_>>().into_flattened()
            }
        })*
    };
}
dtypes!(f32 => c"float32", i32 => c"int32", u32 => c"uint32", u8 => c"uint8");

/// A workload's inputs on the host, by the names that its definition gives them.
pub trait Inputs {
    /// The input of rank 1 called `name`.
    fn vector<T: Dtype>(&self, name: &CStr) -> &[T];

    /// The input of rank 2 called `name`, with its shape.
    fn matrix<T: Dtype>(&self, name: &CStr) -> (&[T], [usize; 2]);
}

/// Two functions of the driver. Each gives a row-major array that outlives the job, or null.
#[repr(C)]
pub struct Data {
    /// Finds an input by its name, type and rank, and writes its shape.
    input: unsafe extern "C" fn(*const c_char, *const c_char, usize, *mut usize) -> *const c_void,
    /// Allocates the next output, given its type, rank and shape, and touches its pages.
    output: unsafe extern "C" fn(*const c_char, usize, *const usize) -> *mut c_void,
}

impl Data {
    /// The input called `name`, with its shape.
    pub fn array<T: Dtype, const R: usize>(&self, name: &CStr) -> (&'static [T], [usize; R]) {
        let mut shape = [0; R];
        // SAFETY: both strings are terminated, and `shape` has room for `R` extents.
        let data = unsafe { (self.input)(name.as_ptr(), T::NAME.as_ptr(), R, shape.as_mut_ptr()) };
        assert!(!data.is_null(), "there is no input {name:?} of type {:?} and rank {R}", T::NAME);
        // SAFETY: the driver checked the type, and keeps the array unchanged while the job lives.
        (unsafe { slice::from_raw_parts(data.cast(), shape.iter().product()) }, shape)
    }

    /// The input of rank 1 called `name`.
    pub fn vector<T: Dtype>(&self, name: &CStr) -> &'static [T] {
        self.array::<T, 1>(name).0
    }

    /// Storage for the next output. Ask for them in the order of the workload's definition.
    pub fn output<T: Dtype, const R: usize>(&self, shape: [usize; R]) -> &'static mut [T] {
        // SAFETY: the string is terminated, and `shape` holds `R` extents.
        let data = unsafe { (self.output)(T::NAME.as_ptr(), R, shape.as_ptr()) };
        assert!(!data.is_null(), "cannot allocate an output of shape {shape:?}");
        // SAFETY: the array is new and filled, and the driver reads it only between calls.
        unsafe { slice::from_raw_parts_mut(data.cast(), shape.iter().product()) }
    }

    /// Makes a copy of `array` the next output.
    pub fn deliver(&self, array: &Downloaded) {
        let Downloaded { dtype, shape, bytes } = array;
        // SAFETY: the string is terminated, and `shape` holds that many extents.
        let data = unsafe { (self.output)(dtype.as_ptr(), shape.len(), shape.as_ptr()) };
        assert!(!data.is_null(), "cannot allocate an output of shape {shape:?}");
        // SAFETY: the array is new, and has the type and shape that the bytes came from.
        unsafe { data.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
}

impl Inputs for Data {
    fn vector<T: Dtype>(&self, name: &CStr) -> &[T] {
        self.array::<T, 1>(name).0
    }

    fn matrix<T: Dtype>(&self, name: &CStr) -> (&[T], [usize; 2]) {
        self.array(name)
    }
}
