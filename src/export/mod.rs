//! Programs as source files, for callers that are not in Rust.

#[cfg(feature = "cuda")]
mod cuda;
mod exported;

pub use exported::Exported;

use crate::device::at_caller;
use crate::{Math, Program, Result};
use nikola_core::export::{Entry, Files, Settings};
use nikola_core::ir::Function;
use nikola_core::reify::reify;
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
