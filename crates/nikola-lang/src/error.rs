//! The one error type.

use crate::trace::Site;
use std::fmt;
use std::panic::Location;

/// `Result` with nikola's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Runs `call`, and places any error that has no line yet at the user's.
#[doc(hidden)]
#[track_caller]
pub fn at_caller<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    let caller = Location::caller();
    call().map_err(|error| error.at(caller))
}

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An index was out of range.
    Index,
    /// An integer was divided by zero.
    DivisionByZero,
    /// Shapes that must agree did not.
    Shape,
    /// A size was negative, or too large to count.
    Size,
    /// Memory ran out.
    Memory,
    /// An `assert` in the program failed.
    Assertion,
    /// The program is ill-formed: a value escaped its trace or branch, or IR text is wrong.
    Program,
    /// The program is past one of the stated limits.
    Limit,
    /// A target, or a tool that it needs, is missing or does not work.
    Unavailable,
    /// A bug in nikola.
    Internal,
    /// Tokens break their grammar, or a file or records their format.
    Malformed,
    /// A file, a reader or a writer could not be read or written.
    Io,
}

impl ErrorKind {
    /// Every kind, at its own number.
    #[doc(hidden)]
    pub const ALL: [Self; 12] = [
        Self::Index,
        Self::DivisionByZero,
        Self::Shape,
        Self::Size,
        Self::Memory,
        Self::Assertion,
        Self::Program,
        Self::Limit,
        Self::Unavailable,
        Self::Internal,
        Self::Malformed,
        Self::Io,
    ];
}

/// A failure, with its cause and the place in the user's source that it belongs to.
///
/// Match on its [`kind`](Self::kind): the words of its message may change.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    site: Option<Site>,
}

impl Error {
    #[doc(hidden)]
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), site: None }))
    }

    /// Places the error, unless something closer to its cause already has.
    #[doc(hidden)]
    #[cold]
    pub fn at(mut self, site: impl Into<Site>) -> Self {
        self.0.site.get_or_insert_with(|| site.into());
        self
    }

    #[doc(hidden)]
    pub fn site(&self) -> Option<&Site> {
        self.0.site.as_ref()
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause in words, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The source file that the error belongs to. For a model, that names the node too.
    pub fn file(&self) -> Option<&str> {
        self.0.site.as_ref().map(|site| &*site.file)
    }

    /// The line of [`file`](Self::file), counted from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.site.as_ref().map(|site| site.line).filter(|&line| line > 0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(site) = &self.0.site {
            write!(f, "{site}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

// `unwrap` and a `main` that returns `Result` print this form, so it reads as the message does.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
