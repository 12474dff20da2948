//! Rust source with one token on each line, so that a line number in rustc's errors, in a panic or
//! in a trace leads back to the user's token.

use nikola_lang::trace::Site;
use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use syn::{Error, Expr, Result};

/// The name that rustc knows it by.
pub const FILE: &str = "nikola_helper.rs";

/// Macros whose value is not in the module's own tokens, which are all that the cache goes by.
const OUTWARD_MACROS: &[&str] = &[
    "include",
    "include_bytes",
    "include_str",
    "env",
    "option_env",
    "file",
    "line",
    "column",
    "module_path",
];

#[derive(Default)]
pub struct Listing {
    pub text: String,
    /// The token of each line.
    spans: Vec<Span>,
}

/// The place that `Location::caller` would give for a call at `span`.
pub fn site(span: Span) -> Site {
    let span = span.unwrap();
    Site { file: span.file().into(), line: span.line() as u32, column: span.column() as u32 }
}

impl Listing {
    pub fn append(&mut self, tokens: TokenStream) -> Result<()> {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (position, token) in tokens.iter().enumerate() {
            refuse_outward_macro(&tokens[position..])?;
            match token {
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::None if binds_loosely(group.stream()) => ("(", ")"),
                        Delimiter::None => ("", ""),
                    };
                    self.line(open, group.span_open());
                    self.append(group.stream())?;
                    self.line(close, group.span_close());
                }
                // It is the start of an operator or a lifetime, which no space may break.
                TokenTree::Punct(mark) if mark.spacing() == Spacing::Joint => {
                    self.text.push(mark.as_char())
                }
                token => self.line(&token.to_string(), token.span()),
            }
        }
        Ok(())
    }

    fn line(&mut self, token: &str, span: Span) {
        self.text.extend([token, "\n"]);
        self.spans.extend(token.split('\n').map(|_| span));
    }

    pub fn span_at(&self, line: usize) -> Option<Span> {
        self.spans.get(line.checked_sub(1)?).copied()
    }

    pub fn span_of(&self, site: &Site) -> Option<Span> {
        self.span_at(site.line as usize).filter(|_| site.file == FILE)
    }

    /// Where each token is in the user's files.
    pub fn places(&self) -> String {
        self.spans.iter().map(|&span| format!("{}\n", site(span))).collect()
    }
}

/// Whether what a `macro_rules` has substituted is an expression that needs parentheses in text.
fn binds_loosely(tokens: TokenStream) -> bool {
    use Expr::{Assign, Binary, Cast, Closure, Range, Reference, Unary};
    matches!(
        syn::parse2(tokens),
        Ok(Assign(_) | Binary(_) | Cast(_) | Closure(_) | Range(_) | Reference(_) | Unary(_))
    )
}

fn refuse_outward_macro(tokens: &[TokenTree]) -> Result<()> {
    match tokens {
        [TokenTree::Ident(name), TokenTree::Punct(mark), TokenTree::Group(_), ..]
            if mark.as_char() == '!' && OUTWARD_MACROS.iter().any(|outward| name == outward) =>
        {
            let message = format!(
                "`{name}!` looks outside the module, which is built by itself; use `nikola::build` \
                 for a program that needs files or the environment"
            );
            Err(Error::new(name.span(), message))
        }
        _ => Ok(()),
    }
}
