//! Programs as source files, for callers that are not in Rust.

#[cfg(feature = "cuda")]
mod cuda;
mod exported;

pub use exported::Exported;

use crate::{Cpu, Math, Program, Result};
use nikola_core::export::{Entry, Files, Settings, c};
use nikola_core::ir::Function;
use nikola_core::reify::reify;
use nikola_lang::at_caller;
use std::panic::Location;

/// How to turn a program into a header and a source file that need no Rust.
///
/// Names are checked when the program is given. One that C or C++ could not take is an error.
#[derive(Clone, Debug)]
pub struct Export {
    settings: Settings,
}

fn owned(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    names.into_iter().map(|name| name.as_ref().into()).collect()
}

impl Export {
    /// `name` is that of the C function, and of its files.
    pub fn new(name: &str) -> Self {
        Self { settings: Settings { name: name.into(), ..Settings::default() } }
    }

    /// Sets the math mode.
    #[must_use]
    pub fn with_math(mut self, math: Math) -> Self {
        self.settings.math = math;
        self
    }

    /// Names the parameters, in place of `parameter0` and so on. In C, each field of a tuple or
    /// struct is a parameter of its own, as is each field of an array's elements.
    #[must_use]
    pub fn with_parameters(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.settings.parameter_names = Some(owned(names));
        self
    }

    /// Names the results in the same way, in place of `result0` and so on.
    #[must_use]
    pub fn with_results(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.settings.result_names = Some(owned(names));
        self
    }

    /// Has [`c`](Self::c) write code only for vectors of 16, 32 or 64 bytes, which makes a shorter
    /// file. By default it writes all three, and the C compiler's flags choose. Either way the
    /// file builds for any processor, and in [`Math::Exact`] gives the same bits.
    #[must_use]
    pub fn with_vector_bytes(mut self, bytes: usize) -> Self {
        self.settings.vector_bytes = Some(bytes);
        self
    }

    /// Runs `program` once, to trace it, and gives `name.h` and `name.c`. It needs no C compiler.
    ///
    /// # Panics
    /// If `program` does.
    #[track_caller]
    pub fn c<Args>(&self, program: impl Program<Cpu, Args>) -> Result<Exported> {
        self.export(program, |function, entry| {
            c::files(&function, entry, self.settings.vector_bytes)
        })
    }

    /// Traces `program`, checks the names, and has a back end `write` its files.
    #[track_caller]
    fn export<B, Args, P: Program<B, Args>>(
        &self,
        program: P,
        write: impl FnOnce(Function, &Entry) -> Result<Files>,
    ) -> Result<Exported> {
        let site = Location::caller().into();
        at_caller(|| {
            let function = reify(&program.trace(site)?);
            let entry = Entry::new(&function, &P::ties(), &self.settings)?;
            Ok(Exported { files: write(function, &entry)? })
        })
    }
}
