//! From text to tokens, on demand. Line ends mean nothing, and `//` or `#` starts a comment.

use crate::ir::Site;
use nikola_lang::{Error, ErrorKind, Result};

const SYMBOLS: [&str; 30] = [
    "->", "<<", ">>", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%", "&", "|", "^", "<", ">",
    "=", "!", "(", ")", "[", "]", "{", "}", ",", ":", "@", ";", "..",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Number,
    /// With its quotes and escapes.
    Text,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub line: u32,
    pub column: u32,
}

impl std::fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.kind {
            Kind::End => f.write_str("the end of the text"),
            _ => write!(f, "`{:.40}`", self.text),
        }
    }
}

pub struct Lexer<'t> {
    file: &'t str,
    rest: &'t str,
    line: u32,
    column: u32,
    pub token: Token<'t>,
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of the number that starts `text`, with its fraction, exponent and suffix.
fn number_length(text: &str) -> usize {
    let is_hex = text.starts_with("0x");
    let ends_here = |&(at, c): &(usize, char)| match c {
        '.' => text[at..].starts_with(".."),
        '+' | '-' => is_hex || !text[..at].ends_with(['e', 'E']),
        _ => !is_word_part(c),
    };
    text.char_indices().find(ends_here).map_or(text.len(), |(at, _)| at)
}

/// The length of the quoted text that starts `text`, if it ends on its line.
fn text_length(text: &str) -> Option<usize> {
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next()? {
            (at, '"') => return Some(at + 1),
            (_, '\n' | '\r') => return None,
            (_, '\\') => _ = chars.next(),
            _ => {}
        }
    }
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str, file: &'t str) -> Result<Self> {
        let token = Token { kind: Kind::End, text: "", line: 1, column: 1 };
        let mut lexer =
            Self { file, rest: text.trim_start_matches('\u{feff}'), line: 1, column: 1, token };
        lexer.advance()?;
        Ok(lexer)
    }

    pub fn site(&self, token: Token) -> Site {
        Site { file: self.file.to_owned().into(), line: token.line, column: token.column }
    }

    pub fn error(&self, token: Token, message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Program, message).at(self.site(token))
    }

    pub fn unexpected(&self, wanted: &str) -> Error {
        self.error(self.token, format!("expected {wanted}, found {}", self.token))
    }

    fn skip(&mut self, length: usize) -> &'t str {
        let (skipped, rest) = self.rest.split_at(length);
        for (at, c) in skipped.char_indices() {
            let ends_line = c == '\n' || c == '\r' && !self.rest[at + 1..].starts_with('\n');
            (self.line, self.column) =
                if ends_line { (self.line + 1, 1) } else { (self.line, self.column + 1) };
        }
        self.rest = rest;
        skipped
    }

    /// Gives the current token, and reads the next.
    pub fn advance(&mut self) -> Result<Token<'t>> {
        loop {
            self.skip(self.rest.len() - self.rest.trim_start().len());
            if !self.rest.starts_with("//") && !self.rest.starts_with('#') {
                break;
            }
            self.skip(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
        }
        let mut next = Token { kind: Kind::End, text: "", line: self.line, column: self.column };
        let (kind, length) = match self.rest.chars().next() {
            None => (Kind::End, 0),
            Some('0'..='9') => (Kind::Number, number_length(self.rest)),
            Some('"') => (
                Kind::Text,
                text_length(self.rest)
                    .ok_or_else(|| self.error(next, "this text has no closing `\"`"))?,
            ),
            Some(c) if is_word_part(c) => {
                (Kind::Word, self.rest.find(|c| !is_word_part(c)).unwrap_or(self.rest.len()))
            }
            Some(c) => match SYMBOLS.iter().find(|symbol| self.rest.starts_with(**symbol)) {
                Some(symbol) => (Kind::Symbol, symbol.len()),
                None => return Err(self.error(next, format!("unexpected character {c:?}"))),
            },
        };
        (next.kind, next.text) = (kind, self.skip(length));
        Ok(std::mem::replace(&mut self.token, next))
    }

    /// Whether the current token is this keyword or symbol.
    pub fn is(&self, text: &str) -> bool {
        self.token.text == text
    }

    pub fn accept(&mut self, text: &str) -> Result<bool> {
        let found = self.is(text);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn accept_before_number(&mut self, text: &str) -> Result<bool> {
        Ok(self.rest.trim_start().starts_with(|c: char| c.is_ascii_digit()) && self.accept(text)?)
    }

    pub fn expect(&mut self, text: &str) -> Result<Token<'t>> {
        if self.is(text) { self.advance() } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    /// A token of `kind`, as `read` understands it.
    pub fn read<T>(
        &mut self,
        kind: Kind,
        wanted: &str,
        read: impl FnOnce(&'t str) -> Option<T>,
    ) -> Result<T> {
        let value = Some(self.token.text).filter(|_| self.token.kind == kind).and_then(read);
        let value = value.ok_or_else(|| self.unexpected(wanted))?;
        self.advance()?;
        Ok(value)
    }

    pub fn whole_number<T: std::str::FromStr>(&mut self, wanted: &str) -> Result<T> {
        self.read(Kind::Number, wanted, |digits| digits.parse().ok())
    }

    /// Quoted text, with Rust's escapes.
    pub fn text(&mut self, wanted: &str) -> Result<String> {
        self.read(Kind::Text, wanted, |quoted| unescape(&quoted[1..quoted.len() - 1]))
    }
}

fn unescape(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        text += plain;
        let mut chars = escaped.chars();
        let letter = chars.next()?;
        rest = chars.as_str();
        text.push(match letter {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '0' => '\0',
            '\\' | '"' | '\'' => letter,
            'u' => {
                let digits;
                (digits, rest) = rest.strip_prefix('{')?.split_once('}')?;
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
            }
            _ => return None,
        });
    }
    Some(text + rest)
}
