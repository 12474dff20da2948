//! Loads machine code into this process.

use super::in_scratch_folder;
use super::runtime::Worker;
use nikola_lang::host::Argument;
use nikola_lang::{Error, ErrorKind, Result};
use std::ffi::{c_int, c_void};
use std::{fs, io};

/// `nk_main`. It takes a [`Worker`].
pub type Entry = unsafe extern "C" fn(*mut c_void, *const Argument) -> c_int;

pub struct Library {
    entry: Entry,
    /// Keeps `entry` mapped.
    _code: libloading::Library,
}

impl Library {
    /// Loads from a private copy, so that nothing which happens to the cache can reach running code.
    ///
    /// # Safety
    /// `code` is a shared library that the CPU back end built.
    pub unsafe fn load(code: &[u8]) -> Result<Self> {
        let loaded = in_scratch_folder(|folder| {
            let path = folder.join("program.so");
            fs::write(&path, code)?;
            // SAFETY: generated code has no initialisers, and `nk_main` has this type.
            unsafe {
                let library = libloading::Library::new(&path).map_err(io::Error::other)?;
                let entry = *library.get::<Entry>(b"nk_main").map_err(io::Error::other)?;
                Ok(Self { entry, _code: library })
            }
        });
        loaded.map_err(|why| {
            let advice = "set TMPDIR to a folder that may be written and whose files may be run";
            Error::new(
                ErrorKind::Unavailable,
                format!("cannot load the compiled program ({why}); {advice}"),
            )
        })
    }

    /// Runs the program, and says whether it succeeded.
    ///
    /// # Safety
    /// `arguments` are as `Executable::run` demands.
    pub unsafe fn run(&self, worker: &mut Worker, arguments: &[Argument]) -> bool {
        // SAFETY: a `Worker` starts with the fields of `nk_worker`, and the caller vouches for the rest.
        unsafe { (self.entry)(std::ptr::from_mut(worker).cast(), arguments.as_ptr()) == 0 }
    }
}
