//! The files of an exported program.

use crate::Result;
use crate::device::at_caller;
use nikola_core::export::Files;
use std::fmt;
use std::path::Path;

/// A program's header and source, as [`Export`](super::Export) made them.
#[derive(Clone)]
pub struct Exported {
    pub(super) files: Files,
}

impl Exported {
    /// The text of `name.h`, which says how to build and call the program.
    pub fn header(&self) -> &str {
        &self.files.header
    }

    /// The text of the source file, which includes the header.
    pub fn source(&self) -> &str {
        &self.files.source
    }

    /// Writes both files into `folder`, which it makes if need be. It does not touch a file that
    /// already has the right text.
    #[track_caller]
    pub fn write_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        at_caller(|| self.files.write_to(folder.as_ref()))
    }
}

impl fmt::Debug for Exported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Exported({}.{})", self.files.name, self.files.extension)
    }
}
