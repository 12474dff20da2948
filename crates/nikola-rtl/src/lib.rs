//! The hardware back end of nikola. Use it through the `nikola` crate; nothing here is public
//! interface.
//!
//! `lower` turns a function into a dataflow `graph`, `queues` joins its stages, and `schedule` writes
//! it as a `netlist` of fixed `parts` and `operators`. Three things are made that way:
//!
//! | What | Made by | Described by | Run by |
//! |---|---|---|---|
//! | A core, with streams | `generate` | `ports` | `backend`, through `simulate` |
//! | A kernel for a `card` | `kernel` | `layout` | `host` |
//! | A stream graph's top | `circuit` | `circuit` | `circuit::flow` |
//!
//! `files` writes a core or a kernel to a folder.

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
pub mod json;
pub mod kernel;
pub mod layout;
mod lower;
pub mod module;
pub mod names;
pub mod netlist;
pub mod operators;
pub mod parts;
pub mod plan;
pub mod ports;
mod queues;
mod rates;
mod schedule;
pub mod simulate;
pub mod value;

pub use backend::RtlBackend;
pub use files::{write_design, write_testbench};
pub use plan::Plan;
pub use simulate::Bench;
