//! Loads machine code into this process.

use crate::cache::in_scratch_folder;
use nikola_lang::{Error, ErrorKind, Result};
use std::fs::{self, File};
use std::io;
use std::path::Path;

/// A shared library, and the one item that is taken from it.
pub struct Loaded<Entry> {
    pub entry: Entry,
    /// Keeps `entry` mapped.
    _code: libloading::Library,
    /// The loader knows a library by its path, so one that is named for a descriptor keeps that.
    _file: Option<File>,
}

impl<Entry: Copy> Loaded<Entry> {
    /// Loads from a private copy, so that nothing which happens to the cache can reach running code.
    ///
    /// # Safety
    /// `code` is a shared library that a back end built, in which `symbol` is an `Entry`.
    pub unsafe fn load(code: &[u8], symbol: &str) -> Result<Self> {
        let open = |path: &Path, _file| {
            fs::write(path, code)?;
            // SAFETY: the caller's promise.
            unsafe {
                let library = libloading::Library::new(path).map_err(io::Error::other)?;
                let entry = *library.get::<Entry>(symbol.as_bytes()).map_err(io::Error::other)?;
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
