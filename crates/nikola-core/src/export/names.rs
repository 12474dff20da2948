//! Which names a C function and its parameters can have, in a header that C and C++ include.

use crate::ir::ScalarType;
use nikola_lang::{Error, ErrorKind, Result};

/// With the suffix of an extent or a file, it must fit what compilers and file systems take.
const LONGEST: usize = 128;

fn is_listed(name: &str, list: &str) -> bool {
    let lines = list.lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).any(|word| word == name)
}

/// What is wrong with `name` wherever it stands.
fn objection(name: &str) -> Option<&'static str> {
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let lower_case = name.to_ascii_lowercase();
    let capitals = name.chars().filter(char::is_ascii_uppercase).count();
    Some(if !is_identifier {
        "it must be an ASCII letter, and then letters, digits and `_`"
    } else if name.len() > LONGEST {
        "it is longer than 128 characters"
    } else if is_listed(name, include_str!("names/keywords.txt")) {
        "it is a keyword or a macro in C or C++"
    } else if name.contains("__") || name.ends_with("_t") {
        "C or C++ reserves names that hold `__` or end in `_t`"
    } else if capitals > 1 && !name.contains(|c: char| c.is_ascii_lowercase()) {
        "a word in capitals may be a macro"
    } else if lower_case.starts_with("nk_") || lower_case.starts_with("nikola_") {
        "nikola keeps names that start with `nk_` or `nikola_`"
    } else {
        return None;
    })
}

/// Whether generated code may have a type or function of this name.
fn is_generated(name: &str) -> bool {
    let scalar = name.strip_prefix("loose_").unwrap_or(name);
    let routine = name.trim_end_matches(|c: char| c.is_ascii_digit());
    ScalarType::named(scalar.strip_prefix('v').unwrap_or(scalar)).is_some()
        || routine != name && ["kernel_", "part_", "branch_"].contains(&routine)
}

fn is_in_library(name: &str) -> bool {
    let is_there = |name| is_listed(name, include_str!("names/library.txt"));
    let is_math = |name| is_listed(name, include_str!("names/math.txt"));
    is_there(name)
        || is_math(name)
        || name.strip_suffix(['f', 'l']).is_some_and(is_math)
        || name.starts_with("omp_")
}

fn refusal(what: &str, name: &str, why: &str) -> Error {
    Error::new(ErrorKind::Program, format!("{what} cannot be called {name:?}: {why}"))
}

pub fn check_function(name: &str) -> Result<()> {
    let why = match objection(name) {
        Some(why) => why,
        None if is_in_library(name) => "the C library has a function or header of that name",
        None if is_generated(name) => "the generated code uses that name",
        None if name.ends_with("_free") => {
            "`_free` ends the name of each program's second function"
        }
        None => return Ok(()),
    };
    Err(refusal("an exported program", name, why))
}

/// The first parameter of every program.
pub const CONTEXT: &str = "context";

pub fn can_name_parameter(name: &str) -> bool {
    name != CONTEXT && objection(name).is_none()
}

/// `taken` has the names of the parameters that nikola adds.
pub fn check_parameters(names: &[&str], taken: Vec<String>) -> Result<()> {
    let mut taken: crate::ir::Set<_> = taken.iter().map(String::as_str).collect();
    for name in names {
        let clash = (!taken.insert(name)).then_some("the C function has another of that name");
        if let Some(why) = objection(name).or(clash) {
            return Err(refusal("a parameter or result", name, why));
        }
    }
    Ok(())
}
