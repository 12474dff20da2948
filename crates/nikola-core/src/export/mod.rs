//! Programs as files for a C team: a header, and a source file that needs no Rust.
//!
//! Every back end's files have the same [`Entry`], the function that C calls. A source file is
//! [`Entry::prelude`], which checks arguments and words failures; then the back end's own code,
//! with its [`failure_table`] and the three functions that `include/call.h` declares; then
//! [`Entry::definition`].

pub mod c;
mod entry;
mod failures;
mod files;
mod header;
mod names;
mod spelling;

pub use entry::{Entry, names_that_follow_from};
pub use failures::failure_table;
pub use files::Files;
pub use names::{can_name_parameter, check_function as check_function_name};
pub use spelling::{c_type, comment, string_literal};

use crate::backend::Math;

/// What the user chose.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub name: String,
    pub math: Math,
    /// One for each flat parameter.
    pub parameter_names: Option<Vec<String>>,
    /// One for each flat result.
    pub result_names: Option<Vec<String>>,
    /// The only width that C is written for.
    pub vector_bytes: Option<usize>,
}
