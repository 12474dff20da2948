//! The streaming hardware back end of nikola. Use it through the `nikola` crate; nothing here is
//! public interface.

#![doc(hidden)]

mod ahead;
mod backend;
pub mod design;
mod files;
pub mod generate;
pub mod module;
pub mod operators;
mod ports;
mod simulate;
mod value;

pub use backend::{Plan, RtlBackend};
pub use files::{write_design, write_testbench};
pub use simulate::Bench;
