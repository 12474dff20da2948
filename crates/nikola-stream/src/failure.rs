//! Errors that say which part of a graph they come from.

use nikola_lang::{Error, ErrorKind};
use std::any::Any;
use std::io;

/// `error`, as that of `culprit`.
pub(crate) fn blame(culprit: &str, error: &Error) -> Error {
    let blamed = Error::new(error.kind(), format!("{culprit}: {}", error.message()));
    match error.site() {
        Some(site) => blamed.at(site.clone()),
        None => blamed,
    }
}

/// The error for a panic that was caught.
pub(crate) fn panicked(payload: Box<dyn Any + Send>) -> Error {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let message = match text.or(payload.downcast_ref::<&str>().copied()) {
        Some(text) => format!("it panicked: {text}"),
        None => "it panicked".into(),
    };
    Error::new(ErrorKind::Program, message)
}

pub(crate) fn from_io(doing: &str, why: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot {doing}: {why}"))
}

pub(crate) fn no_thread(why: &io::Error) -> Error {
    Error::new(ErrorKind::Unavailable, format!("cannot start a thread: {why}"))
}
