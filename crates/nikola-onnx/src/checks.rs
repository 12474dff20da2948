//! Refusing a node: while importing if its fault is known by then, and otherwise in the call.

use crate::term::{Term, values};
use nikola_lang::ErrorKind;
use nikola_lang::library::{Traced, assertion};
use nikola_lang::table::Check;
use nikola_lang::trace::{Abandoned, refuse};

/// The node breaks ONNX's rules.
pub fn invalid(message: impl Into<String>) -> Abandoned {
    refuse(ErrorKind::Malformed, message)
}

/// The node may be right, but is past a limit of ours.
pub fn unsupported(message: impl Into<String>) -> Abandoned {
    refuse(ErrorKind::Limit, message)
}

pub fn ensure(condition: Term, message: impl FnOnce() -> String) -> Traced<()> {
    match condition.known() {
        Some(0) => return Err(refuse(ErrorKind::Shape, message())),
        Some(_) => {}
        None => assertion::assert(condition.value(), &message()),
    }
    Ok(())
}

/// As [`ensure`], in the words of one of the language's own checks.
pub fn check(condition: Term, check: Check, details: &[&[Term]]) -> Traced<()> {
    if condition.is(1) {
        return Ok(());
    }
    let details = details.concat();
    let known: Option<Vec<_>> = details.iter().map(|detail| detail.known()).collect();
    if let Some(details) = known.filter(|_| condition.is(0)) {
        let error = check.error(&details);
        return Err(refuse(error.kind(), error.message()));
    }
    assertion::insist(condition.value(), check, &values(&details));
    Ok(())
}

/// `shape`, which is refused if it has a negative extent.
pub fn counts(shape: &[Term]) -> Traced<Vec<Term>> {
    let is_valid = shape.iter().fold(Term::from(true), |all, extent| all & extent.ge(0));
    check(is_valid, Check::Size, &[shape])?;
    Ok(shape.iter().map(|&extent| extent.max(0)).collect())
}
