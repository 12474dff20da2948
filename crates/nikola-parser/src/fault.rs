//! How a parse can fail.

use crate::design::Design;
use crate::simulate::breach;
use nikola_lang::{Error, ErrorKind};
use std::fmt;
use std::panic::Location;

/// As `nk_tree_serializer.v` numbers them. Zero is success.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    Syntax = 1,
    Stack,
    Memory,
    Records,
    /// This one is the card's, and not the serializer's.
    Bus,
}

impl Fault {
    pub fn all_of(design: &Design) -> impl Iterator<Item = Self> {
        let bus = design.settings.card.map(|_| Self::Bus);
        [Self::Syntax, Self::Stack, Self::Memory, Self::Records].into_iter().chain(bus)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Stack => "stack",
            Self::Memory => "memory",
            Self::Records => "records",
            Self::Bus => "bus",
        }
    }

    pub fn error(self, design: &Design, tokens: &[u16], position: usize) -> ParseError {
        let terminals = design.grammar.terminals();
        let place = match tokens.get(position).map(|&token| (token, terminals.get(token as usize)))
        {
            Some((_, Some(name))) => format!("token {position}, `{name}`"),
            Some((token, None)) => {
                format!("token {position}, whose number {token} is no terminal's")
            }
            None => format!("the end of the input, after {position} token(s)"),
        };
        let full = |what: String, setting: &str| {
            (ErrorKind::Limit, format!("{what} at {place}; `{setting}` allows more"))
        };
        let (settings, records) = (&design.settings, design.format.max_records());
        let (kind, message) = match self {
            Self::Syntax => (ErrorKind::Malformed, format!("syntax error at {place}")),
            Self::Stack => full(
                format!("the parser's stack of {} symbol(s) is full", settings.stack_depth),
                "with_stack_depth",
            ),
            Self::Memory => full(
                format!("the tree outgrows its {} byte(s) of memory", settings.memory_bytes),
                "with_memory_bytes",
            ),
            Self::Records => {
                full(format!("the tree outgrows {records} record(s)"), "with_max_records")
            }
            Self::Bus => return breach("a simulated channel refused its address".into()).into(),
        };
        ParseError { error: Error::new(kind, message), position: Some(position) }
    }
}

/// Why a call gave no tree. `?` turns it into nikola's [`Error`].
#[derive(Clone)]
pub struct ParseError {
    error: Error,
    position: Option<usize>,
}

impl ParseError {
    /// `Malformed` for a syntax error, and `Limit` if the stack or the memory is full.
    pub fn kind(&self) -> ErrorKind {
        self.error.kind()
    }

    /// The cause in words, without the place in the caller's source.
    pub fn message(&self) -> &str {
        self.error.message()
    }

    /// The token at which the parser stopped, counted from 0. At the end of the input it is the
    /// number of tokens. It is `None` if the tokens are not the cause, as when Verilator is missing.
    pub fn position(&self) -> Option<usize> {
        self.position
    }

    pub(crate) fn at(self, caller: &'static Location<'static>) -> Self {
        Self { error: self.error.at(caller), ..self }
    }
}

impl From<Error> for ParseError {
    fn from(error: Error) -> Self {
        Self { error, position: None }
    }
}

impl From<ParseError> for Error {
    fn from(failure: ParseError) -> Self {
        failure.error
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ParseError {}
