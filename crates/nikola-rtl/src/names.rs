//! The names that users may give to modules.

use crate::ports::Port;
use nikola_lang::{Error, ErrorKind, Result};

/// Those of Verilog and of SystemVerilog, as which many tools read it.
const KEYWORDS: &str = include_str!("keywords.txt");

/// Starts the name of each fixed module.
const RESERVED_PREFIX: &str = "nk_";

pub fn is_word(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub fn check_name(name: &str, ports: &[Port]) -> Result<()> {
    let why = if !is_word(name) {
        "use an ASCII letter, and then letters, digits and `_`"
    } else if KEYWORDS.split_whitespace().any(|keyword| keyword == name) {
        "it is a keyword of Verilog or SystemVerilog"
    } else if name.to_ascii_lowercase().starts_with(RESERVED_PREFIX) {
        "names that start with `nk_` are those of nikola's own modules"
    } else if ports.iter().any(|port| port.name == name) {
        "it is the name of one of its ports"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Program, format!("{name:?} cannot name a design: {why}")))
}
