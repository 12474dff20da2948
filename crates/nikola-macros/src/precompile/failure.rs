//! Why a module cannot be precompiled, and when the user is told.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::Error;

pub enum Failure {
    /// Nothing but the macro can find it.
    Own(Error),
    /// rustc found it in the helper, and nearly always finds it again in the user's crate, where it
    /// explains it better.
    Echoed(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Own(error)
    }
}

impl Failure {
    /// An item that cannot be built.
    pub fn into_item(self) -> TokenStream {
        let error = match self {
            Self::Own(error) => return error.into_compile_error(),
            Self::Echoed(error) => error,
        };
        let message =
            format!("`precompile` builds this module by itself, where it has an error: {error}");
        // A generic function's constants are evaluated only once the crate has no other error.
        quote_spanned! {error.span()=>
            const _: () = {
                fn refuse<const LATE: bool>() {
                    const { ::core::assert!(!LATE, "{}", #message) }
                }
                #[used]
                static REFUSAL: fn() = refuse::<true>;
            };
        }
    }
}
