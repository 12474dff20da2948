//! Rust source with one token on each line, so that a line number in rustc's errors, in a panic or
//! in a trace leads back to the user's token.

use nikola_lang::trace::Site;
use proc_macro2::{Delimiter, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::Expr;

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
    pub fn append(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let mut rest = &tokens[..];
        while let Some(token) = rest.split_off_first() {
            match (token, rest) {
                (
                    TokenTree::Ident(name),
                    [TokenTree::Punct(mark), TokenTree::Group(_), after @ ..],
                ) if mark.as_char() == '!'
                    && OUTWARD_MACROS.iter().any(|outward| name == outward) =>
                {
                    // It is rustc that refuses it, unless a `cfg` leaves it out.
                    let message = format!(
                        "`{name}!` looks outside the module, which is built by itself; use \
                         `nikola::build` for a program that needs files or the environment"
                    );
                    self.append(quote_spanned!(name.span()=> compile_error!(#message)));
                    rest = after;
                }
                (TokenTree::Group(group), _) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::None if needs_parentheses(group.stream(), rest) => ("(", ")"),
                        Delimiter::None => ("", ""),
                    };
                    self.line(open, group.span_open());
                    self.append(group.stream());
                    self.line(close, group.span_close());
                }
                (TokenTree::Punct(mark), [next, ..]) if is_glued(mark, next) => {
                    self.text.push(mark.as_char())
                }
                _ => self.line(&token.to_string(), token.span()),
            }
        }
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

/// Whether `mark` starts a lifetime or an operator, which no space may break. What a `macro_rules`
/// has substituted may claim to, and `/` would then start a comment.
fn is_glued(mark: &Punct, next: &TokenTree) -> bool {
    mark.spacing() == Spacing::Joint
        && match (mark.as_char(), next) {
            ('\'', _) => true,
            ('/', TokenTree::Punct(next)) => next.as_char() == '=',
            (_, next) => matches!(next, TokenTree::Punct(_)),
        }
}

/// Whether what a `macro_rules` has substituted is an expression that would come apart in text.
fn needs_parentheses(tokens: TokenStream, after: &[TokenTree]) -> bool {
    use Expr::{Assign, Binary, Cast, Closure, Lit, Range, Reference, Unary};
    let is_negative = tokens.to_string().starts_with('-');
    let has_method =
        matches!(after, [TokenTree::Punct(dot), TokenTree::Ident(_), ..] if dot.as_char() == '.');
    match syn::parse2(tokens) {
        // A negative number may bound a range pattern, where it can have none.
        Ok(Lit(_)) => is_negative && has_method,
        Ok(Unary(unary)) if is_negative && matches!(*unary.expr, Lit(_)) => has_method,
        Ok(Assign(_) | Binary(_) | Cast(_) | Closure(_) | Range(_) | Reference(_) | Unary(_)) => {
            true
        }
        _ => false,
    }
}
