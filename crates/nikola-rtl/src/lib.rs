//! The streaming hardware back end of nikola. Use it through the `nikola` crate; nothing here is
//! public interface.

#![doc(hidden)]

pub mod design;
pub mod generate;
pub mod module;
pub mod operators;
