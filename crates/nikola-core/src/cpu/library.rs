//! Loads machine code into this process.

use super::runtime::Worker;
use crate::cache::in_scratch_folder;
use nikola_lang::host::Argument;
use nikola_lang::{Error, ErrorKind, Result};
use std::ffi::{c_int, c_void};
use std::fs::{self, File};
use std::io;
use std::path::Path;

/// `nk_main`. It takes a [`Worker`].
pub type Entry = unsafe extern "C" fn(*mut c_void, *const Argument) -> c_int;

pub struct Library {
    entry: Entry,
    /// Keeps `entry` mapped.
    _code: libloading::Library,
    /// The loader knows a library by its path, so one that is named for a descriptor keeps that.
    _file: Option<File>,
}

impl Library {
    /// Loads from a private copy, so that nothing which happens to the cache can reach running code.
    ///
    /// # Safety
    /// `code` is a shared library that the CPU back end built.
    pub unsafe fn load(code: &[u8]) -> Result<Self> {
        let open = |path: &Path, _file| {
            fs::write(path, code)?;
            // SAFETY: generated code has no initialisers, and `nk_main` has this type.
            unsafe {
                let library = libloading::Library::new(path).map_err(io::Error::other)?;
                let entry = *library.get::<Entry>(b"nk_main").map_err(io::Error::other)?;
                Ok(Self { entry, _code: library, _file })
            }
        };
        let loaded = in_scratch_folder(|folder| open(&folder.join("program.so"), None));
        #[cfg(target_os = "linux")]
        let loaded = loaded.or_else(|error| {
            file_in_memory().and_then(|(path, file)| open(&path, Some(file)).ok()).ok_or(error)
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

/// An empty file and its path, for a machine with no folder that can be written.
#[cfg(target_os = "linux")]
fn file_in_memory() -> Option<(std::path::PathBuf, File)> {
    use std::os::fd::FromRawFd;
    // SAFETY: the name is a C string, and the new descriptor has no other owner.
    unsafe {
        let descriptor = libc::memfd_create(c"nikola".as_ptr(), libc::MFD_CLOEXEC);
        let path = format!("/proc/self/fd/{descriptor}").into();
        (descriptor >= 0).then(|| (path, File::from_raw_fd(descriptor)))
    }
}
