//! The arrays of a workload. NumPy owns them all, so that they are allocated as the peers' are.

use std::ffi::{CStr, c_char, c_void};
use std::slice;

/// An element type that NumPy has too.
pub trait Dtype: Copy + 'static {
    const NAME: &CStr;
}

macro_rules! dtypes {
    ($($T:ty => $name:literal),*) => {
        $(impl Dtype for $T { const NAME: &CStr = $name; })*
    };
}
dtypes!(f32 => c"float32", i32 => c"int32", u32 => c"uint32", u8 => c"uint8");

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
}
