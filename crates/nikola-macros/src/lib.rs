//! The macros of nikola. Use them through the `nikola` crate, whose paths they write.

mod elem;

use proc_macro::TokenStream;

/// Makes a struct with named fields an array element, a parameter and a result.
///
/// For `struct Body` it also defines `BodyExp<B>`, which has the same fields, staged. The struct
/// must be `Copy`, and each field must be an element itself. Arrays of it are stored as one array
/// for each scalar in it.
#[proc_macro_derive(Elem)]
pub fn derive_elem(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as syn::DeriveInput);
    elem::derive(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}
