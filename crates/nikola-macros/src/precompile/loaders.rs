//! What the macro adds to the user's module.

use super::arguments::{Kind, Target};
use super::entries::Entry;
use super::{Job, Stored};
use nikola_core::ahead::refusal_of_other_platforms;
use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

/// `module`, token for token, with a module of loaders for each target at its end.
pub fn add(
    module: TokenStream,
    targets: &[Target],
    entries: &[Entry],
    jobs: &[Job],
    stored: &Stored,
) -> TokenStream {
    let signatures = entries.iter().map(signature);
    let modules = targets.iter().map(|target| {
        let own = jobs.iter().zip(stored).filter(|(job, _)| job.target.kind == target.kind);
        target_module(target, own.map(|(job, &stored)| loader(job, stored)).collect())
    });
    let mut tokens: Vec<_> = module.into_iter().collect();
    if let Some(TokenTree::Group(body)) = tokens.last_mut() {
        let (items, span) = (body.stream(), body.span());
        // Naming the variables has cargo build the crate again when one changes.
        *body = Group::new(
            Delimiter::Brace,
            quote! {
                #items #(#signatures)* #(#modules)*
                const _: [::core::option::Option<&str>; 2] =
                    [::core::option_env!("NIKOLA_CC"), ::core::option_env!("NIKOLA_NVRTC")];
            },
        );
        body.set_span(span);
    }
    tokens.into_iter().collect()
}

fn signature_name(entry: &Entry) -> Ident {
    format_ident!("__Signature_{}", entry.name, span = Span::call_site())
}

/// An alias for the entry's unstaged signature. It stands beside the entry, where its types have the
/// same names.
fn signature(entry: &Entry) -> TokenStream {
    let target = entry.parameter.clone().unwrap_or_else(|| format_ident!("__Target"));
    let unstaged =
        |ty: &syn::Type| quote_spanned!(ty.span()=> <#ty as ::nikola::Staged<#target>>::Ty);
    let (params, result) = (entry.params.iter().map(unstaged), unstaged(&entry.result));
    let (name, conditions) = (signature_name(entry), &entry.conditions);
    quote! {
        #(#conditions)*
        #[allow(non_camel_case_types, clippy::type_complexity)]
        type #name<#target> = fn(#(#params),*) -> #result;
    }
}

fn target_module(target: &Target, loaders: TokenStream) -> TokenStream {
    let (name, doc) =
        (target.module(), format!("The precompiled programs for `{}`.", target.tag()));
    let refusal = (target.kind == Kind::Cpu).then(refusal_of_other_platforms);
    let refusal: TokenStream = refusal.unwrap_or_default().parse().expect("it is Rust");
    quote! {
        #[doc = #doc]
        pub mod #name {
            // This module hides the one of aliases that `use nikola::*` brings.
            #[allow(unused_imports)]
            pub(super) use ::nikola::#name::*;
            #refusal
            #loaders
        }
    }
}

fn loader(Job { target, entry }: &Job, stored: Option<&[u8]>) -> TokenStream {
    let (name, conditions, tag) = (&entry.name, &entry.conditions, target.tag());
    let stored = match stored.map(Literal::byte_string) {
        Some(bytes) => quote!(#bytes),
        None => {
            let message = "a precompiled module is built with the crate's features, but for the \
                           builder and without `cfg(test)`, and so this entry was left out";
            quote_spanned!(name.span()=> ::core::compile_error!(#message))
        }
    };
    let (signature, function) = (signature_name(entry), entry.instance(&tag));
    let doc = format!("Loads the program that `{name}` was compiled to on `device`.");
    quote! {
        #(#conditions)*
        ::nikola::__loader!(#[doc = #doc] #name, #tag, super::#signature<::nikola::#tag>, {
            // The entry was used, though the binary never calls it.
            #[allow(deprecated)]
            let _ = super::#function;
            #stored
        });
    }
}
