//! Cuts JSON into tokens. It leaves the insides of strings and numbers to whoever reads them.

use nikola::parser::Grammar;
use std::ops::Range;

pub struct Tokens<'a> {
    text: &'a str,
    pub terminals: Vec<u16>,
    places: Vec<Range<usize>>,
}

/// The length of the string that starts `bytes`, with its quotes.
fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *bytes.get(at)? != b'"' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// The terminal and the length of the token that starts `text`.
fn first_token(text: &str) -> Result<(&str, usize), String> {
    let word_length = text.find(|c: char| !c.is_alphanumeric() && !"+-.".contains(c));
    let word = &text[..word_length.unwrap_or(text.len())];
    Ok(match (text.as_bytes()[0], word) {
        (b'[' | b']' | b'{' | b'}' | b',' | b':', _) => (&text[..1], 1),
        (b'"', _) => ("STRING", string_length(text.as_bytes()).ok_or("this string never ends")?),
        (b'-' | b'0'..=b'9', _) => ("NUMBER", word.len()),
        (_, "true") => ("TRUE", 4),
        (_, "false") => ("FALSE", 5),
        (_, "null") => ("NULL", 4),
        (_, "") => return Err(format!("{:?} is not JSON", &text[..text.ceil_char_boundary(1)])),
        _ => return Err(format!("{word:?} is not JSON")),
    })
}

impl<'a> Tokens<'a> {
    /// An error starts with its line and column.
    pub fn new(text: &'a str, grammar: &Grammar) -> Result<Self, String> {
        let mut tokens = Self { text, terminals: Vec::new(), places: Vec::new() };
        let mut at = 0;
        while let Some(spaces) = text[at..].find(|c| !matches!(c, ' ' | '\t' | '\n' | '\r')) {
            let start = at + spaces;
            let (name, length) = first_token(&text[start..])
                .map_err(|why| format!("{}: {why}", tokens.line_and_column(start)))?;
            at = start + length;
            tokens.terminals.push(grammar.terminal(name).expect("the grammar has every token"));
            tokens.places.push(start..at);
        }
        Ok(tokens)
    }

    pub fn text(&self, position: usize) -> &str {
        &self.text[self.places[position].clone()]
    }

    /// The line and column of a token, or of the end.
    pub fn place(&self, position: usize) -> String {
        self.line_and_column(self.places.get(position).map_or(self.text.len(), |place| place.start))
    }

    fn line_and_column(&self, byte: usize) -> String {
        let before = &self.text[..byte];
        let column = before.chars().rev().take_while(|&c| c != '\n').count();
        format!("{}:{}", before.matches('\n').count() + 1, column + 1)
    }
}
