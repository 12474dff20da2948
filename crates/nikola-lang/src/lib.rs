//! The language of nikola. Use it through the `nikola` crate, which re-exports what is public.
//!
//! This crate needs `std` alone, and knows no target and no back end. From the bottom up:
//!
//! - `table`: the scalar types and the operations, each declared once with its meaning.
//! - `trace`: the hash-consed graph that running a user's function records.
//! - `library`: the language itself, written on untyped values.
//! - `staged`: [`Exp`], the thin typed layer that users write against.
//! - `host`: how host data enters and leaves a call.
//! - `packing`: how a trace or a built program gets from the build to the binary.

mod error;
#[doc(hidden)]
pub mod host;
#[doc(hidden)]
pub mod library;
#[doc(hidden)]
pub mod packing;
#[doc(hidden)]
pub mod staged;
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub mod trace;

#[doc(hidden)]
pub use error::at_caller;
pub use error::{Error, ErrorKind, Result};
pub use host::{AnyArray, Buffer, Input, Output, Returns, Tensor};
pub use staged::public::*;

/// The language's part of `nikola::prelude`.
#[doc(hidden)]
pub mod prelude {
    pub use crate::{
        Array, Boundary, Exp, Float, Int, Ix, Matrix, Num, Scalar, Target, Tensor, Val, Vector,
        cond, for_loop, generate, iota, lit, while_loop, zip,
    };
}

/// What `#[derive(Elem)]` names beside the public items.
#[doc(hidden)]
pub mod for_derive {
    pub use crate::host::{Arguments, Results};
    pub use crate::staged::{Stack, Values, stage_host};
    pub use crate::table::{ScalarType, Type};
    pub use crate::trace::{Traced, Value};
}

/// Every source file of this crate, as its path from the crate's root and its text.
#[cfg(source_gathered)]
#[doc(hidden)]
pub static SOURCE: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/source.rs"));
