//! The macros of nikola. Use them through the `nikola` crate, whose paths they write.

mod elem;
#[cfg(feature = "precompile")]
mod precompile;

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

/// Compiles each `pub fn` of a module while the crate is built, so that the binary needs no compiler.
///
/// The module stays as it is, and gains a module for each target, with a function that loads each
/// program: for `#[nikola::precompile(cpu)] mod kernels { pub fn saxpy… }`, there is
/// `kernels::cpu::saxpy(&Cpu::new()?)`, which gives what `compile` would.
///
/// | Argument | Meaning |
/// |---|---|
/// | `cpu` | Machine code for each instruction set of the builder's kind of processor. This needs a C compiler |
/// | `cuda` | PTX. This needs NVRTC, but no GPU |
/// | `math = Fast` | The math mode, which is otherwise `Exact`. The loading device's has no effect |
/// | `architecture = 90` | The oldest GPU to run on, which is otherwise 75: compute capability 7.5 |
///
/// The module's Rust really runs, apart from the crate, so it sees only itself, `std` and the language
/// of `nikola`. Programs that need more use `nikola::build`.
#[cfg(feature = "precompile")]
#[proc_macro_attribute]
pub fn precompile(arguments: TokenStream, module: TokenStream) -> TokenStream {
    precompile::expand(arguments.into(), module.into()).into()
}
