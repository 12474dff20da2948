//! A grammar's text, and the places in it.

use cfgrammar::Span;
use cfgrammar::yacc::YaccGrammarError;
use nikola_lang::trace::Site;
use nikola_lang::{Error, ErrorKind};

pub struct Source<'a> {
    file: &'a str,
    text: &'a str,
}

/// The length of `text` up to and with the first `end` past `from`, or all of it.
fn through(text: &str, from: usize, end: &str) -> usize {
    text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
}

/// The length of `text` up to and with the brace that closes its first.
fn through_braces(text: &str) -> usize {
    let mut depth = 0;
    let closes = |byte| {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        byte == b'}' && depth <= 0
    };
    text.bytes().position(closes).map_or(text.len(), |at| at + 1)
}

/// The length of the first thing in some declarations, and whether it is only about values.
fn first_piece(text: &str, first: char) -> (usize, bool) {
    match first {
        _ if text.starts_with("%{") => (through(text, 2, "%}"), true),
        _ if text.starts_with("%union") => (through_braces(text), true),
        // Its names may run over lines.
        _ if text.starts_with("%type") => {
            let mut ends = text.match_indices('\n').map(|(at, _)| at);
            let end = ends.find(|&at| text[at..].trim_start().starts_with(['%', '/']));
            (end.unwrap_or(text.len()), true)
        }
        '<' if text[..through(text, 1, "\n")].contains('>') => (through(text, 1, ">"), true),
        _ if text.starts_with("/*") => (through(text, 2, "*/"), false),
        _ if text.starts_with("//") => (through(text, 2, "\n"), false),
        '\'' | '"' => {
            let inside = text.chars().take(2).map(char::len_utf8).sum();
            (through(text, inside, &text[..1]), false)
        }
        _ => (first.len_utf8(), false),
    }
}

impl<'a> Source<'a> {
    pub fn new(file: &'a str, text: &'a str) -> Self {
        Self { file, text: text.strip_prefix('\u{feff}').unwrap_or(text) }
    }

    /// The text, with blanks for `%{ %}`, `%union`, `%type` and each `<type>`. They serve only
    /// actions, which hardware does not run, and `cfgrammar` refuses them.
    pub fn without_values(&self) -> String {
        let (mut kept, mut rest) = (String::new(), self.text);
        while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("%%")) {
            let (length, is_about_values) = first_piece(rest, first);
            let piece;
            (piece, rest) = rest.split_at(length);
            if is_about_values {
                kept.extend(piece.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
            } else {
                kept += piece;
            }
        }
        kept + rest
    }

    fn split_at(&self, span: Span) -> (&str, &str) {
        self.text.split_at(self.text.floor_char_boundary(span.start()))
    }

    pub fn site(&self, span: Span) -> Site {
        let before = self.split_at(span).0;
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.chars().rev().take_while(|&c| c != '\n').count();
        Site { file: self.file.to_owned().into(), line: line as u32, column: column as u32 }
    }

    pub fn error(&self, kind: ErrorKind, span: Span, message: impl Into<String>) -> Error {
        Error::new(kind, message).at(self.site(span))
    }

    /// What `cfgrammar` objects to, with the word at which it stopped.
    pub fn misreading(&self, span: Span, error: &YaccGrammarError) -> Error {
        let word = self.split_at(span).1.chars().take_while(|c| !c.is_whitespace());
        let word: String = word.take(24).collect();
        // An error with no place has an empty span at the start.
        let has_word = !word.is_empty() && (span.end() > 0 || !error.to_string().contains('\''));
        let place = if has_word { format!(" at {word:?}") } else { String::new() };
        self.error(ErrorKind::Program, span, format!("cannot read the grammar{place}: {error}"))
    }
}
