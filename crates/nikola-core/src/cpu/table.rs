//! The functions that generated code calls, as `runtime.h` lays them out, for any worker `W`.

use super::pool::Owner;
use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

pub(super) type Kernel<W> = unsafe extern "C" fn(&mut W, *mut c_void, i64) -> c_int;

/// `nk_runtime`.
#[repr(C)]
pub(super) struct Table<W> {
    pub threads: extern "C" fn(&mut W) -> i64,
    pub launch: unsafe extern "C" fn(&mut W, Kernel<W>, *mut c_void, i64) -> c_int,
    pub allocate: extern "C" fn(&mut W, i64, i64) -> Option<NonNull<Owner>>,
    pub free: extern "C" fn(&mut W, NonNull<Owner>),
    pub place_result: unsafe extern "C" fn(&mut W, i64, *const i64) -> *mut u8,
    pub set_result: extern "C" fn(&mut W, i64, u64),
    pub fail: unsafe extern "C" fn(&mut W, i64, *const i64, i64),
}
