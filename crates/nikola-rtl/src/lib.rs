//! The streaming hardware back end of nikola. Use it through the `nikola` crate; nothing here is
//! public interface.

#![doc(hidden)]

mod ahead;
pub mod backend;
pub mod card;
pub mod circuit;
pub mod design;
mod explain;
mod fault;
pub mod files;
pub mod generate;
mod graph;
pub mod host;
pub mod kernel;
pub mod layout;
mod lower;
pub mod module;
pub mod netlist;
pub mod operators;
pub mod parts;
pub mod ports;
mod queues;
mod rates;
mod schedule;
pub mod simulate;
pub mod value;

pub use backend::{Plan, RtlBackend};
pub use files::{write_design, write_testbench};
pub use simulate::Bench;
