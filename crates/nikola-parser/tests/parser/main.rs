//! Grammars, trees, and their hardware under Icarus, Verilator and Yosys.

mod calls;
mod card;
mod files;
mod grammars;
mod icarus;
mod random;
mod sentences;
mod tools;
mod trees;
mod vectors;

use nikola_lang::{ErrorKind, Result};
use nikola_parser::Grammar;
use std::fmt::Debug;

#[track_caller]
fn grammar(text: &str) -> Grammar {
    Grammar::new("test.y", text).unwrap()
}

/// More under `NIKOLA_SOAK`.
fn rounds(usual: u64) -> u64 {
    let is_soak = std::env::var_os("NIKOLA_SOAK").is_some_and(|value| value != "0");
    if is_soak { 30 * usual } else { usual }
}

#[track_caller]
fn assert_refused(result: Result<impl Debug>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(
        error.kind() == kind && error.to_string().contains(words),
        "{:?}: {error}",
        error.kind()
    );
}
