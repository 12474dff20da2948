//! Failures' wordings, as the `nk_failure` of `include/message.h`.

use super::string_literal;
use crate::interface::Interface;
use crate::ir::{Case, Check, Wording};
use nikola_lang::ErrorKind;

fn status(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Index => "NIKOLA_INDEX",
        ErrorKind::DivisionByZero => "NIKOLA_DIVISION_BY_ZERO",
        ErrorKind::Shape => "NIKOLA_SHAPE",
        ErrorKind::Size => "NIKOLA_SIZE",
        ErrorKind::Memory => "NIKOLA_MEMORY",
        ErrorKind::Assertion => "NIKOLA_ASSERTION",
        ErrorKind::Limit => "NIKOLA_LIMIT",
        ErrorKind::Unavailable => "NIKOLA_UNAVAILABLE",
        _ => "NIKOLA_INTERNAL",
    }
}

fn initialiser(wording: &Wording, place: &str) -> String {
    let split = wording.split.map_or("NK_MIDDLE".into(), |split| split.to_string());
    let (when, special) = match wording.special {
        None => ("NK_NEVER".into(), ""),
        Some((Case::Negative, text)) => ("NK_IF_NEGATIVE".into(), text),
        Some((Case::Falls(number), text)) => (number.to_string(), text),
    };
    let [place, text, special, tail] =
        [place, &wording.text, special, &wording.tail].map(string_literal);
    format!("{{{}, {split}, {when}, {place},\n   {text}, {special}, {tail}}}", status(wording.kind))
}

/// The failures that `include/call.h` reports for any program.
pub(super) fn common_failures() -> String {
    let define = |(name, check): (&str, Check)| {
        format!("static const nk_failure nk_{name} =\n  {};\n", initialiser(&check.wording(), ""))
    };
    [("bad_size", Check::Size), ("bad_shapes", Check::Shapes), ("no_memory", Check::Memory)]
        .map(define)
        .concat()
}

/// Defines `nk_failures`, which has an entry for each of the code's failure numbers.
pub fn failure_table(interface: &Interface) -> String {
    let sites = &interface.sites;
    let entry = |(check, site): &(Check, _)| {
        let place = sites.get(*site).to_string();
        format!("  {},\n", initialiser(&sites.wording(check, *site), &place))
    };
    let entries: String = interface.checks.iter().map(entry).collect();
    match entries.is_empty() {
        true => "static const nk_failure *const nk_failures = NULL;\n".into(),
        false => format!("static const nk_failure nk_failures[] = {{\n{entries}}};\n"),
    }
}
