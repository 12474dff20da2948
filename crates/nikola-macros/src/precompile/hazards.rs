//! What would mean one thing in the crate and, with no error, another in the helper.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::visit::Visit;
use syn::{Error, Item, ItemMod, Result, UseTree};

pub fn refuse(module: &ItemMod, tokens: &TokenStream) -> Result<()> {
    let Some((braces, items)) = &module.content else { return Ok(()) };
    for item in items {
        if let Item::Use(import) = item
            && let UseTree::Path(path) = &import.tree
            && (path.ident == "super" || path.ident == "crate")
            && matches!(*path.tree, UseTree::Glob(_))
        {
            let message = "a precompiled module is built by itself, so this can bring nothing in; \
                           write `use nikola::prelude::*;`, and move what else it needs into it";
            return Err(Error::new_spanned(&import.tree, message));
        }
    }
    let mut locals = Locals(Vec::new());
    locals.visit_item_mod(module);
    refuse_namesakes(tokens.clone(), &locals.0, braces.span.join())
}

struct Locals(Vec<Ident>);

impl Visit<'_> for Locals {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.0.push(pattern.ident.clone());
        syn::visit::visit_pat_ident(self, pattern);
    }
}

fn lies_in(inner: Span, outer: Span) -> bool {
    let (inner, outer) = (inner.unwrap(), outer.unwrap());
    let place = |span: proc_macro::Span| (span.line(), span.column());
    inner.file() == outer.file()
        && (place(outer.start())..place(outer.end())).contains(&place(inner))
}

/// A `macro_rules` round the module keeps its own variables apart from those of its arguments, even
/// where they are spelt alike. Text cannot.
fn refuse_namesakes(tokens: TokenStream, locals: &[Ident], body: Span) -> Result<()> {
    let mut is_member = false;
    for token in tokens {
        match &token {
            TokenTree::Group(group) => refuse_namesakes(group.stream(), locals, body)?,
            TokenTree::Ident(name)
                if !is_member && name.to_string().starts_with(|c: char| !c.is_uppercase()) =>
            {
                let mut namesakes = locals.iter().filter(|&local| local == name);
                if namesakes.any(|local| lies_in(local.span(), body) != lies_in(name.span(), body))
                {
                    let message = format!(
                        "`{name}` is written both in a macro and in its arguments, and a \
                         precompiled module cannot tell the two apart; rename one"
                    );
                    return Err(Error::new(name.span(), message));
                }
            }
            _ => {}
        }
        is_member = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '.' && !is_member);
    }
    Ok(())
}
