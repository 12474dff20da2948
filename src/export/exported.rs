//! The files of an exported program.

use crate::Result;
use nikola_core::export::{Files, c};
use nikola_lang::at_caller;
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

    /// The C as RISC-V assembly, for 64-bit Linux with the G and C extensions. `flags` go to clang
    /// after nikola's own, so they can choose another target or define `NIKOLA_NO_MALLOC`.
    ///
    /// It needs `clang`, or the one that `NIKOLA_CLANG` names, but no library for the target.
    #[track_caller]
    pub fn riscv_assembly(&self, flags: &[&str]) -> Result<String> {
        at_caller(|| c::riscv_assembly(&self.files, flags))
    }

    /// The C as the text of LLVM IR, for this machine unless `flags` have a `--target`. It needs
    /// clang, as [`riscv_assembly`](Self::riscv_assembly) does.
    #[track_caller]
    pub fn llvm_ir(&self, flags: &[&str]) -> Result<String> {
        at_caller(|| c::llvm_ir(&self.files, flags))
    }
}

impl fmt::Debug for Exported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Exported({}.{})", self.files.name, self.files.extension)
    }
}
