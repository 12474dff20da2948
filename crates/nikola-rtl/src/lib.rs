//! The streaming hardware back end of nikola. Use it through the `nikola` crate; nothing here is
//! public interface.

#![doc(hidden)]

mod backend;
pub mod design;
pub mod generate;
pub mod module;
pub mod operators;
mod ports;
mod simulate;
mod value;

pub use backend::RtlBackend;
pub use simulate::Bench;
