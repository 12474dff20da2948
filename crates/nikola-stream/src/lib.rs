//! Stream graphs, placed on hardware by a mapping file. Use this crate as `nikola::stream`.
//!
//! Data goes one way. `filter` traces each firing as a `work`, and `pipeline` makes a tree of them,
//! whose `outline` is checked and balanced. A `mapping` places its actors, in groups. `merge` makes
//! each group one function, `engine` builds that for its node, and the `runtime` feeds it.
//! The actors of a `hardware` node become one Verilog top instead.

mod automatic;
mod engine;
mod failure;
pub mod filter;
mod graph;
#[cfg_attr(not(feature = "fpga"), path = "hardware/absent.rs")]
mod hardware;
#[doc(hidden)]
pub mod mapping;
mod merge;
mod network;
#[doc(hidden)]
pub mod outline;
mod packed;
mod pipeline;
mod placed;
mod ranks;
mod rate;
mod runtime;
mod sink;
mod source;
mod state;
mod verilog;
mod work;

pub use graph::Graph;
pub use mapping::{Mapping, Report, Resource, Usage};
pub use outline::{Measurement, Outline};
pub use pipeline::{Pipeline, duplicate, round_robin};
pub use placed::Placed;
pub use ranks::rank;
pub use rate::Rate;
pub use sink::Sink;
pub use source::Source;
pub use verilog::Verilog;

/// Whether it was built with MPI, for tests that build more with the same features.
#[doc(hidden)]
pub const HAS_MPI: bool = cfg!(feature = "mpi");

nikola_lang::declare_targets! {
    /// The target of a stream graph's filters, which are placed later.
    Later in later;
}
