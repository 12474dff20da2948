//! The compiler of nikola. Use it through the `nikola` crate; nothing here is public interface.
//!
//! Data goes one way: `reify` turns a trace into the `ir`, `passes` improve that, and a `backend`
//! makes it runnable. The `interp` back end defines what a program means.

#[doc(hidden)]
pub mod ahead;
#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod backend;
#[doc(hidden)]
pub mod cache;
#[doc(hidden)]
pub mod cpu;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod interface;
#[doc(hidden)]
pub mod interp;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod kernel;
#[doc(hidden)]
pub mod loader;
mod lower;
#[doc(hidden)]
pub mod passes;
#[doc(hidden)]
pub mod profile;
#[doc(hidden)]
pub mod reify;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod tool;
#[doc(hidden)]
pub mod untyped;

pub use backend::Math;
pub use profile::{KernelTime, Profile};
