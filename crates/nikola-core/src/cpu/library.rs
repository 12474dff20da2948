//! A program's machine code, once it is loaded.

use super::runtime::Worker;
use crate::loader::Loaded;
use nikola_lang::Result;
use nikola_lang::host::Argument;
use std::ffi::{c_int, c_void};

/// `nk_main`. It takes a [`Worker`].
pub type Entry = unsafe extern "C" fn(*mut c_void, *const Argument) -> c_int;

pub struct Library(Loaded<Entry>);

impl Library {
    /// # Safety
    /// `code` is a shared library that the CPU back end built.
    pub unsafe fn load(code: &[u8]) -> Result<Self> {
        // SAFETY: generated code has no initialisers, and `nk_main` has this type.
        unsafe { Loaded::load(code, "nk_main") }.map(Self)
    }

    /// Runs the program, and says whether it succeeded.
    ///
    /// # Safety
    /// `arguments` are as `Executable::run` demands.
    pub unsafe fn run(&self, worker: &mut Worker, arguments: &[Argument]) -> bool {
        // SAFETY: a `Worker` starts with the fields of `nk_worker`, and the caller vouches for the rest.
        unsafe { (self.0.entry)(std::ptr::from_mut(worker).cast(), arguments.as_ptr()) == 0 }
    }
}
